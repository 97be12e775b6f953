import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0022_collections"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="MergeDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sides", webapp.models.fields.OrderedJSONField()),
                ("is_same", models.BooleanField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "person",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(model_name="mergeanswer", name="one_merge_answer"),
        migrations.RemoveField(model_name="mergeanswer", name="answered_at"),
        migrations.AlterField(
            model_name="mergeanswer", name="one", field=models.CharField(db_index=True, max_length=24)
        ),
        migrations.AddField(
            model_name="mergeanswer",
            name="decision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="webapp.mergedecision"
            ),
        ),
        migrations.AddField(
            model_name="doubtfulpair", name="key", field=models.CharField(db_index=True, max_length=49)
        ),
        migrations.AddField(
            model_name="mergedrecord", name="status", field=models.CharField(blank=True, max_length=12)
        ),
        migrations.AddIndex(
            model_name="mergedrecord",
            index=models.Index(
                fields=["collection", "left_because", "status", "has_disagreements", "source_count", "first_day"],
                name="merged_record_kinds",
            ),
        ),
    ]
