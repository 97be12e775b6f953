from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.utils.timezone import now

from crawlers import Row
from crawlers.identity.items import Item

BATCH = 500


def name_gone_rows(apps: Any, schema_editor: Any) -> None:
    """Let a row that left within the last year be known by its title when it returns.

    The digest comes from the engine, and not from a copy here, since it must be the one that runs will look for.
    """
    rows = apps.get_model("webapp", "SourceRow").objects
    gone = rows.filter(listed=False, last_seen__gt=now() - timedelta(days=366)).exclude(record=None)
    versions = apps.get_model("webapp", "Version").objects
    types = {pk: dict(fields) for pk, fields in versions.values_list("pk", "fields")}
    keys = list(gone.values_list("pk", flat=True))
    for start in range(0, len(keys), BATCH):
        batch = list(rows.filter(pk__in=keys[start : start + BATCH]).select_related("record"))
        for stored in batch:
            record = stored.record
            row = Row(dict(stored.data["parts"]))
            item = Item(row, stored.fetched_at.date(), None, record.text, record.values, types[record.version_id])
            stored.name_key = item.name_key
        rows.bulk_update(batch, ["name_key"])


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0006_sharing"),
    ]

    operations = [
        migrations.AddField(
            model_name="capture",
            name="is_temporary",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="capture",
            name="wording",
            field=models.CharField(blank=True, db_default="", default="", max_length=32),
        ),
        migrations.AddField(
            model_name="record",
            name="withdrawn_while_gone",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sourcerow",
            name="left_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="sourcerow",
            name="moved_from",
            field=models.CharField(blank=True, default="", max_length=24),
        ),
        migrations.AddField(
            model_name="sourcerow",
            name="name_key",
            field=models.CharField(blank=True, default="", max_length=32),
        ),
        migrations.AddField(
            model_name="sourcerow",
            name="waits_until",
            field=models.DateField(null=True),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(condition=models.Q(("listed", False)), fields=["crawler", "name_key"], name="gone_rows"),
        ),
        migrations.RunPython(name_gone_rows, migrations.RunPython.noop),
    ]
