import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def note_existing_addresses(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Nobody knows who made them. A tag without crawlers goes, and its address with it."""
    apps.get_model("webapp", "Tag").objects.filter(crawlers=None).delete()
    holder = apps.get_model("webapp", "AddressHolder")
    for name in ("Crawler", "Tag", "Topic", "SavedSearch"):
        secrets = apps.get_model("webapp", name).objects.exclude(secret=None).values_list("secret", flat=True)
        holder.objects.bulk_create([holder(secret=secret, is_maker=True) for secret in secrets], batch_size=200)


def index_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Entries may hold a source's key. Only those that differ without it are written anew."""
    if apps.get_model("webapp", "Crawler").objects.filter(url__contains="?").exists():
        apps.get_model("webapp", "IndexedUpTo").objects.update(change=0, row=0)


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0005_drafts_and_edits"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FormerAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                (
                    "crawler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_addresses",
                        to="webapp.crawler",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AddressHolder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret", models.CharField(max_length=32)),
                ("is_maker", models.BooleanField()),
                ("noted_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "person",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="held_addresses",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("secret", "person"), name="one_holding_a_person")],
            },
        ),
        migrations.RunPython(note_existing_addresses, migrations.RunPython.noop),
        migrations.RunPython(index_again, migrations.RunPython.noop),
    ]
