from typing import Any

from django.db import migrations


def drop_job_column(apps: Any, schema_editor: Any) -> None:
    """The first worker used to add it. Procrastinate's queueing lock now says whether a crawler is queued."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ALTER TABLE webapp_crawler DROP COLUMN IF EXISTS job_id")


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0012_edits_in_batches"),
    ]

    operations = [
        migrations.RenameField(model_name="run", old_name="drought", new_name="empty_reason"),
        migrations.RunPython(drop_job_column, migrations.RunPython.noop),
    ]
