"""Gives every PostgreSQL column the type that its field declares.

Release 0.1.0 had a backend of its own, which made `text` of JSON, `bigint` of small numbers and `varchar` without a
length. SQLite treats the old and the new types alike, so its tables are not rebuilt.
"""

from typing import Any

from django.db import migrations, models
from django.db.migrations.recorder import MigrationRecorder

from webapp.models.fields import OrderedJSONField

JSON_FIELDS: list[tuple[str, tuple[str, ...], dict[str, Any]]] = [
    ("archivefile", ("oversized", "unread"), {"default": dict}),
    ("archivefile", ("problems",), {"default": list}),
    ("crawler", ("fixed", "history", "link_tokens", "list_pages", "order"), {"default": list}),
    ("crawler", ("settled",), {"default": dict}),
    ("draft", ("history",), {"default": list}),
    ("draft", ("teaching",), {}),
    ("queuedsource", ("tags",), {"default": list}),
    ("record", ("corrections",), {"default": dict}),
    ("record", ("text", "values"), {}),
    ("run", ("errors",), {"default": dict}),
    ("runtotals", ("sums",), {"default": dict}),
    ("site", ("area", "progress", "rule"), {"null": True}),
    ("site", ("walked_as", "yields"), {"default": dict}),
    ("sitepage", ("signs",), {"null": True}),
    ("sourcerow", ("data",), {}),
    ("sourcerow", ("detail", "detail_check"), {"null": True}),
    ("topic", ("questions", "words"), {"default": list}),
    ("version", ("fields", "teaching"), {}),
]
TO_ORDERED_JSON = [
    migrations.AlterField(model, name, OrderedJSONField(**options))
    for model, names, options in JSON_FIELDS
    for name in names
]
# Nothing in Fieldmark limits what goes into these.
WIDENED = [
    migrations.AlterField("crawler", "every", models.CharField()),
    migrations.AlterField("crawler", "language", models.CharField(blank=True)),
    migrations.AlterField("host", "name", models.CharField(primary_key=True, serialize=False)),
    migrations.AlterField("queuedsource", "every", models.CharField()),
    migrations.AlterField("receiver", "service", models.CharField()),
    migrations.AlterField("robotsfile", "origin", models.CharField(primary_key=True, serialize=False)),
    migrations.AlterField("run", "links", models.PositiveBigIntegerField(default=0)),
    migrations.AlterField("run", "outside_links", models.PositiveBigIntegerField(default=0)),
    migrations.AlterField("signinattempt", "source", models.CharField(db_index=True)),
]
LARGEST = {"smallint": 2**15 - 1, "integer": 2**31 - 1}
COLUMN_TYPES = """
    SELECT attname, replace(format_type(atttypid, atttypmod), 'character varying', 'varchar')
    FROM pg_attribute WHERE attrelid = %s::regclass
"""


def convert_columns(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    if connection.vendor != "postgresql":
        return
    for model in [*apps.get_models(), MigrationRecorder.Migration]:
        table = model._meta.db_table
        with connection.cursor() as cursor:
            cursor.execute(COLUMN_TYPES, [table])
            present = dict(cursor.fetchall())
            changes = []
            for field in model._meta.local_concrete_fields:
                declared = str(field.db_type(connection))
                if declared != present[field.column] and _fits(cursor, table, str(field.column), declared):
                    changes.append(f'ALTER "{field.column}" TYPE {declared} USING "{field.column}"::{declared}')
            if changes:
                # In one statement, so that the table is rewritten only once.
                cursor.execute(f'ALTER TABLE "{table}" {", ".join(changes)}')


def _fits(cursor: Any, table: str, column: str, declared: str) -> bool:
    """A column with a value that its declared type cannot hold stays as wide as it is, so that nothing is cut off."""
    if declared in LARGEST:
        too_large = f'"{column}" > {LARGEST[declared]}'
    elif declared.startswith("varchar("):
        too_large = f'length("{column}") > {declared.removeprefix("varchar")}'
    else:
        return True
    cursor.execute(f'SELECT 1 FROM "{table}" WHERE {too_large} LIMIT 1')
    return cursor.fetchone() is None


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0008_undo_from_edits"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("sessions", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[*TO_ORDERED_JSON, *WIDENED]),
        migrations.RunPython(convert_columns),
    ]
