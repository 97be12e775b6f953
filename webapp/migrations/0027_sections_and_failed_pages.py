from typing import Any

from django.db import migrations, models

import webapp.models.fields


def keep_whole_sites(apps: Any, schema_editor: Any) -> None:
    """Whatever its address, a site without a section has been crawled whole, and must not lose stories unasked."""
    sites = apps.get_model("webapp", "Site").objects.filter(section="")
    sites.filter(crawler__url__regex=r"://[^/?]+(/[^?]|/?[?].)").update(whole_site=True)


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0026_topic_words"),
    ]

    operations = [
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
            name="whole_site",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sitepage",
            name="is_section_list",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(keep_whole_sites, migrations.RunPython.noop),
    ]
