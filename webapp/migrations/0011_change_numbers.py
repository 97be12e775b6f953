"""Change numbers come from a sequence. It goes on from the workspace's counter, so that cursors stay valid."""

from typing import Any

from django.core.management.color import no_style
from django.db import migrations, models


def continue_from_counter(apps: Any, schema_editor: Any) -> None:
    last = apps.get_model("webapp", "Workspace").objects.values_list("change", flat=True).first()
    if last:
        numbers = apps.get_model("webapp", "ChangeNumber")
        numbers.objects.create(pk=last)
        for statement in schema_editor.connection.ops.sequence_reset_sql(no_style(), [numbers]):
            schema_editor.execute(statement)
        numbers.objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("webapp", "0010_one_kind_of_example")]

    operations = [
        migrations.CreateModel(
            "ChangeNumber",
            [("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"))],
        ),
        migrations.RunPython(continue_from_counter),
        migrations.RemoveField("workspace", "change"),
    ]
