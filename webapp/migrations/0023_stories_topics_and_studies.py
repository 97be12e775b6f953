import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("webapp", "0022_collections"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reader_name", models.TextField()),
                ("place", models.PositiveSmallIntegerField(null=True)),
                ("answers", webapp.models.fields.OrderedJSONField(default=dict)),
                ("draft", webapp.models.fields.OrderedJSONField(default=dict)),
                ("taken_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                ("is_incomplete", models.BooleanField(default=False)),
                ("is_skipped", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ReaderAccount",
            fields=[
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reader_account",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SentenceModelStatus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("state", models.CharField(max_length=12)),
                ("problem", models.TextField(blank=True)),
                ("is_retry_wanted", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="SentenceVector",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("vector", models.BinaryField()),
                ("used_on", models.DateField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("question_data", webapp.models.fields.OrderedJSONField(default=list)),
                ("instructions", models.TextField(blank=True)),
                ("readers_per_story", models.PositiveSmallIntegerField(default=2)),
                ("is_open", models.BooleanField(default=True)),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("updated_to", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StudyStory",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("record_id", models.CharField(max_length=24)),
                ("source", models.TextField()),
                ("link", models.TextField(blank=True)),
                ("day", models.DateField()),
                ("title", models.TextField()),
                ("state", models.CharField(default="open", max_length=11)),
                ("is_disputed", models.BooleanField(default=False)),
                ("decisions", webapp.models.fields.OrderedJSONField(default=dict)),
                ("settled", webapp.models.fields.OrderedJSONField(default=dict)),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("changed_at", models.DateTimeField(null=True)),
                ("taught", webapp.models.fields.OrderedJSONField(default=list)),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="makes_reader",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="failed_pages",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
        migrations.AddField(
            model_name="site",
            name="address_kind",
            field=models.CharField(blank=True, max_length=7),
        ),
        migrations.AddField(
            model_name="site",
            name="incomplete_stories",
            field=models.CharField(blank=True, max_length=7),
        ),
        migrations.AddField(
            model_name="site",
            name="whole_site",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="announced_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="announcements",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="first_key",
            field=models.CharField(max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="is_section_list",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="look_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="lookup_key",
            field=models.CharField(max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="topic",
            name="excluded",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
        migrations.AddField(
            model_name="topic",
            name="learned_with_words",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="topic",
            name="refile_until",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="topic",
            name="required",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
        migrations.AddField(
            model_name="topic",
            name="sentence_model",
            field=models.CharField(blank=True, default="", max_length=32),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(
                condition=models.Q(("row__isnull", False)), fields=["crawler", "lookup_key"], name="story_pages"
            ),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(
                condition=models.Q(("look_at__isnull", False)), fields=["crawler", "look_at"], name="young_stories"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="reader",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="assignments",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="collection",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="study", to="webapp.collection"
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="readers",
            field=models.ManyToManyField(related_name="studies", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="study",
            name="topic",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="study", to="webapp.topic"
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="study",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="invitations", to="webapp.study"
            ),
        ),
        migrations.AddField(
            model_name="studystory",
            name="crawler",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="study_stories",
                to="webapp.crawler",
            ),
        ),
        migrations.AddField(
            model_name="studystory",
            name="row",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="study_stories",
                to="webapp.sourcerow",
            ),
        ),
        migrations.AddField(
            model_name="studystory",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="stories", to="webapp.study"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="story",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="webapp.studystory",
            ),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.CheckConstraint(
                condition=models.Q(("topic", None), ("collection", None), _connector="XOR"), name="study_of_one_subject"
            ),
        ),
        migrations.AddIndex(
            model_name="studystory",
            index=models.Index(fields=["study", "state", "is_disputed"], name="webapp_stud_study_i_ed1ec5_idx"),
        ),
        migrations.AddIndex(
            model_name="studystory",
            index=models.Index(fields=["study", "is_disputed"], name="webapp_stud_study_i_776aa2_idx"),
        ),
        migrations.AddIndex(
            model_name="studystory",
            index=models.Index(fields=["study", "change"], name="webapp_stud_study_i_c04104_idx"),
        ),
        migrations.AddConstraint(
            model_name="studystory",
            constraint=models.UniqueConstraint(fields=("study", "row"), name="one_story_a_record"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["reader", "finished_at"], name="webapp_assi_reader__b5d1e6_idx"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("story", "place"), name="one_reader_a_place"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("story", "reader"), name="one_place_a_reader"),
        ),
    ]
