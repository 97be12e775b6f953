"""What runs remember of a source's move and expiry, of a list's pages, and of records' own pages."""

from typing import Any

from django.db import migrations, models


def expire_sources(apps: Any, schema_editor: Any) -> None:
    """Have each source read in full once, which tells when it expires and when its records' own pages are due."""
    crawlers = apps.get_model("webapp", "Crawler").objects.using(schema_editor.connection.alias)
    crawlers.filter(kind="list").update(valid_until=models.F("created_at"))


class Migration(migrations.Migration):
    dependencies = (("webapp", "0003_full_text"),)

    operations = (
        migrations.AddField("crawler", "details_due_at", models.DateTimeField(null=True)),
        migrations.AddField("crawler", "link_tokens", models.JSONField(default=list)),
        migrations.AddField("crawler", "list_pages", models.JSONField(default=list)),
        migrations.AddField("crawler", "move_checked_at", models.DateTimeField(null=True)),
        migrations.AddField("crawler", "moved_to", models.TextField(blank=True, default="")),
        migrations.AddField("crawler", "notice", models.TextField(blank=True, default="")),
        migrations.AddField("crawler", "refresh_requests", models.PositiveIntegerField(default=0)),
        migrations.AddField("crawler", "valid_until", models.DateTimeField(null=True)),
        migrations.AddField("crawler", "validators_from", models.TextField(blank=True, default="")),
        migrations.AddField("sourcerow", "detail_check", models.JSONField(null=True)),
        migrations.RemoveField("sourcerow", "detail_tries"),
        migrations.RunPython(expire_sources, migrations.RunPython.noop),
    )
