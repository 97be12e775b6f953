"""The database's own full-text index over EntryText, and the keys by which stored captures are found."""

from typing import Any

from django.db import migrations

from crawlers.addresses import archive_key

_ADD = """INSERT INTO webapp_fulltext (rowid, title_terms, text_terms)
    VALUES (new.entry_id, new.title_terms, new.text_terms)"""
_DROP = """INSERT INTO webapp_fulltext (webapp_fulltext, rowid, title_terms, text_terms)
    VALUES ('delete', old.entry_id, old.title_terms, old.text_terms)"""

STATEMENTS = {
    "sqlite": (
        """CREATE VIRTUAL TABLE webapp_fulltext USING fts5(
            title_terms, text_terms, content=webapp_entrytext, content_rowid=entry_id, tokenize=ascii)""",
        f"CREATE TRIGGER index_new_text AFTER INSERT ON webapp_entrytext BEGIN {_ADD}; END",
        f"CREATE TRIGGER index_changed_text AFTER UPDATE ON webapp_entrytext BEGIN {_DROP}; {_ADD}; END",
        f"CREATE TRIGGER index_removed_text AFTER DELETE ON webapp_entrytext BEGIN {_DROP}; END",
    ),
    "postgresql": (
        """ALTER TABLE webapp_entrytext ADD vector tsvector GENERATED ALWAYS AS
            (setweight(to_tsvector('simple', title_terms), 'A') || to_tsvector('simple', text_terms)) STORED""",
        # A search visits the row of every hit, so all that is long is kept outside it. It ranks by thousands of
        # vectors, and unpacking them would double that time.
        "ALTER TABLE webapp_entrytext SET (toast_tuple_target = 128), ALTER vector SET STORAGE EXTERNAL",
        "CREATE INDEX webapp_fulltext ON webapp_entrytext USING gin (vector)",
    ),
}


def make_index(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def key_captures(apps: Any, schema_editor: Any) -> None:
    captures, last = apps.get_model("webapp", "Capture").objects.using(schema_editor.connection.alias), 0
    while batch := list(captures.filter(pk__gt=last).order_by("pk").values_list("pk", "url")[:1000]):
        for last, url in batch:
            captures.filter(pk=last).update(url_key=archive_key(url))


class Migration(migrations.Migration):
    dependencies = [("webapp", "0002_archive_and_search")]
    operations = [migrations.RunPython(make_index), migrations.RunPython(key_captures)]
