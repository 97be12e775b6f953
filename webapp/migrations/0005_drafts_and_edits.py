from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import webapp.models.fields


def find_bases(apps: Any, schema_editor: Any) -> None:
    """A draft builds on the last version from before its last change, and of its own layout if there is one."""
    drafts, versions = apps.get_model("webapp", "Draft").objects, apps.get_model("webapp", "Version").objects
    for draft in drafts.exclude(crawler=None).values("pk", "crawler", "since", "updated_at"):
        earlier = versions.filter(crawler=draft["crawler"], created_at__lte=draft["updated_at"])
        numbers = earlier.order_by("number").values_list("number", flat=True)
        drafts.filter(pk=draft["pk"]).update(based_on=numbers.filter(since=draft["since"]).last() or numbers.last())


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0004_refreshing"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="based_on",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="notice",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("from_version", models.PositiveIntegerField()),
                ("to_version", models.PositiveIntegerField()),
                ("before", webapp.models.fields.PackedField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="edit", to="webapp.crawler"
                    ),
                ),
            ],
        ),
        migrations.RunPython(find_bases, migrations.RunPython.noop),
    ]
