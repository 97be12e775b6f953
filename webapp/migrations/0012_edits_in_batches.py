import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from webapp.models.fields import OrderedJSONField


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0011_change_numbers"),
    ]

    operations = [
        # Its rows only served an Undo within the hour, and restoring a version remains.
        migrations.DeleteModel(name="Edit"),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "crawler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="edits", to="webapp.crawler"
                    ),
                ),
                ("kind", models.CharField(max_length=9)),
                ("from_version", models.PositiveIntegerField()),
                ("to_version", models.PositiveIntegerField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.PositiveBigIntegerField(null=True)),
                ("work", OrderedJSONField(default=dict)),
                ("is_finished", models.BooleanField(default=False)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("is_followed_by_run", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [models.Index(condition=models.Q(is_finished=False), fields=["id"], name="unfinished_edits")]
            },
        ),
        migrations.CreateModel(
            name="UndoBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="undo_batches", to="webapp.edit"
                    ),
                ),
                ("row_count", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Resend",
            fields=[
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="resend",
                        serialize=False,
                        to="webapp.crawler",
                    ),
                ),
                ("after", models.PositiveBigIntegerField(default=0)),
                ("done", models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
