from typing import Any

from django.db import migrations


def keep_whole_sites(apps: Any, schema_editor: Any) -> None:
    """Whatever its address, a site without a section has been crawled whole, and must not lose stories unasked."""
    sites = apps.get_model("webapp", "Site").objects.filter(section="")
    sites.filter(crawler__url__regex=r"://[^/?]+(/[^?]|/?[?].)").update(whole_site=True)


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0023_stories_topics_and_studies"),
    ]

    operations = [
        migrations.RunPython(keep_whole_sites, migrations.RunPython.noop),
        # Every topic is learned again from its words and ticks. Until then its records stay as they are filed.
        migrations.RunSQL("DELETE FROM webapp_topicclassifier", migrations.RunSQL.noop),
        migrations.RunSQL("UPDATE webapp_topic SET revision = revision + 1", migrations.RunSQL.noop),
    ]
