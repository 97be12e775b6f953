"""Makes a database large by copying rows that the application wrote."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any


def copy(model: Any, first: int, last: int, where: str = "TRUE", **changed: str) -> None:
    """Copies the rows that meet the condition, once for each `n` from `first` to `last`."""
    from django.db import connection

    columns = [field.column for field in model._meta.concrete_fields if field.column != "id" or "id" in changed]
    with connection.cursor() as cursor:
        cursor.execute(_copying(model._meta.db_table, columns, first, last, where, changed))


def multiply(path: Path, count: int) -> str:
    """In another process's database, copies the first record until there are `count`. Returns the crawler's secret."""
    changed = {
        "webapp_sourcerow": {"id": "n", "key": "printf('%024x', n)", "data": "'{}'"},
        "webapp_record": {"row_id": "n", "text": "json_set(text, '$.title', 'The Lanterns ' || n)"},
    }
    with closing(sqlite3.connect(path)) as database, database:
        for table, values in changed.items():
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            [(there,)] = database.execute(f"SELECT count(*) FROM {table}")
            database.execute(_copying(table, columns, there + 1, count, "rowid = 1", values))
        return str(database.execute("SELECT secret FROM webapp_crawler").fetchone()[0])


def _copying(table: str, columns: Sequence[str], first: int, last: int, where: str, changed: Mapping[str, str]) -> str:
    quoted = [f'"{column}"' for column in columns]
    return (
        f"WITH RECURSIVE numbers(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n < {last}), "
        f"original AS MATERIALIZED (SELECT * FROM {table} WHERE {where}) "
        f"INSERT INTO {table} ({', '.join(quoted)}) SELECT {', '.join(map(changed.get, columns, quoted))} "
        "FROM numbers CROSS JOIN original"
    )
