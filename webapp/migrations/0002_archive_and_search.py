import django.db.models.deletion
from django.db import migrations, models

import webapp.models.crawlers


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ArchiveFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32, null=True, unique=True)),
                ("type", models.CharField(max_length=8)),
                ("crawled_at", models.DateTimeField(db_index=True)),
                ("day", models.DateField(db_index=True, null=True)),
                (
                    "crawler",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="webapp.crawler",
                    ),
                ),
                (
                    "record",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="entry", to="webapp.record"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IndexedUpTo",
            fields=[
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="indexed",
                        serialize=False,
                        to="webapp.crawler",
                    ),
                ),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("row", models.PositiveBigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.DateField()),
                ("last", models.DateField()),
            ],
        ),
        migrations.CreateModel(
            name="SavedSearch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("parameters", models.TextField()),
                ("secret", models.CharField(default=webapp.models.crawlers.new_secret, max_length=32, unique=True)),
            ],
        ),
        migrations.AddField(
            model_name="capture",
            name="location",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="capture",
            name="status",
            field=models.PositiveSmallIntegerField(default=200),
        ),
        migrations.AddField(
            model_name="capture",
            name="url_key",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="capture",
            name="archive",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="captures", to="webapp.archivefile"
            ),
        ),
        migrations.CreateModel(
            name="EntryText",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="written",
                        serialize=False,
                        to="webapp.entry",
                    ),
                ),
                ("language", models.CharField(db_index=True, max_length=2)),
                ("url", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("title_terms", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("text_terms", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="capture",
            name="entry",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="captures",
                to="webapp.entry",
            ),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(fields=["url_key", "fetched_at"], name="webapp_capt_url_key_8fb933_idx"),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(
                condition=models.Q(("entry__isnull", False)), fields=["entry", "fetched_at"], name="searchable"
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="mentions", to="webapp.entry"
            ),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(fields=["first", "last", "entry"], name="webapp_ment_first_4e75c1_idx"),
        ),
    ]
