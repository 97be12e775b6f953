"""Joins the marked rows, marked page records and dismissed page rows of versions and drafts into one list."""

from typing import Any

from django.db import migrations

JOINED_KEYS = ("marks", "unknown", "page_marks", "page_unknown", "dismissed")
BATCH = 200


def join_examples(old: dict[str, Any]) -> dict[str, Any]:
    """A mark on a page had the number of that page's copy as its part. Its offsets stay as they are."""
    unknown = dict(old.get("unknown", ()))
    page_unknown = dict(old.get("page_unknown", ()))
    examples = []
    for row, marks in old["marks"]:
        examples.append({"row": row, "marks": marks, "unknown": unknown.get(row, []), "place": None})
    for key, marks in old["page_marks"]:
        examples.append(
            {
                "copy": int(marks[0]["part"]),
                "marks": [mark | {"part": "page"} for mark in marks],
                "unknown": page_unknown.get(key, []),
                "place": None,
            }
        )
    for mark in old["dismissed"]:
        examples.append({"copy": int(mark["part"]), "marks": [], "unknown": [], "place": [mark["start"], mark["end"]]})
    return {"examples": examples} | {key: value for key, value in old.items() if key not in JOINED_KEYS}


def convert(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    versions = apps.get_model("webapp", "Version")._base_manager.using(database)
    ids = list(versions.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        for pk, marks in list(versions.filter(pk__in=ids[start : start + BATCH]).values_list("pk", "marks")):
            versions.filter(pk=pk).update(marks=join_examples(marks))

    drafts = apps.get_model("webapp", "Draft")._base_manager.using(database)
    for pk, marks, history in list(drafts.values_list("pk", "marks", "history")):
        drafts.filter(pk=pk).update(marks=join_examples(marks), history=[join_examples(step) for step in history])


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0009_column_types"),
    ]

    operations = [
        migrations.RenameField(model_name="version", old_name="teaching", new_name="marks"),
        migrations.RenameField(model_name="draft", old_name="teaching", new_name="marks"),
        migrations.RunPython(convert),
    ]
