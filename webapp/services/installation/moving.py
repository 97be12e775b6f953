"""Copies the data folder's SQLite database into the PostgreSQL database in use, whole or not at all."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from crawlers import FieldmarkError
from webapp import data_folder
from webapp.models import Workspace
from webapp.models.alerts import Disk
from webapp.models.workspace import SharedKey
from webapp.services.installation import shared_key

# Merely starting Fieldmark fills these.
MADE_BY_STARTING = (ContentType, Permission, Workspace, Disk, SharedKey)
# The driver buffers whatever the server has not taken yet, until a COPY ends.
COPY_BYTES = 4_000_000

# By PostgreSQL's column type: the value that it will give back for what SQLite holds.
_READERS: dict[str | None, Callable[[Any], object]] = {
    "timestamp with time zone": lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
    "date": date.fromisoformat,
    "boolean": bool,
    "uuid": UUID,
}

Row = tuple[object, ...]


@dataclass(slots=True)
class Tally:
    """Equal for the same rows in any order."""

    rows: int = 0
    digest: int = 0

    def add(self, row: Row) -> int:
        """Returns about how many bytes the row has."""
        parts = [value if isinstance(value, bytes) else repr(value).encode() for value in row]
        self.rows += 1
        self.digest += int.from_bytes(hashlib.sha256(b"\0".join(parts)).digest())
        return sum(map(len, parts))


def move(report: Callable[[str, int], None]) -> int:
    """Reports each table with its number of rows, and returns their sum."""
    path, marker = data_folder.sqlite_file(), data_folder.moved_marker()
    if not (path.is_file() and path.stat().st_size):
        raise FieldmarkError(f"There is no {path} to move; set FIELDMARK_DATA to the installation's data folder.")
    models = [model for model in apps.get_models(include_auto_created=True) if _has_own_table(model)]
    with data_folder.sqlite_alone(), closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as source:
        was_marked = marker.exists()
        try:
            # Nothing is written. It fixes what is read, and keeps other programs from writing meanwhile.
            source.execute("BEGIN IMMEDIATE")
            _require_same_version(source, models)
            with transaction.atomic():
                total = _fill(source, models, report)
                # Before the commit, so that there is no moment at which both databases can be used.
                marker.write_text("Fieldmark refuses to use fieldmark.sqlite3 while this file is here.\n")
        except BaseException as error:
            if not was_marked:
                marker.unlink(missing_ok=True)
            if isinstance(error, sqlite3.Error):
                raise FieldmarkError(f"{path} cannot be read ({error}), so nothing was moved.") from None
            raise
    return total


def _has_own_table(model: type[Model]) -> bool:
    return model._meta.managed and not model._meta.proxy


def _require_same_version(source: sqlite3.Connection, models: list[type[Model]]) -> None:
    labels = {model._meta.app_label for model in models}
    here = {key for key in MigrationRecorder(connection).applied_migrations() if key[0] in labels}
    there = set(source.execute("SELECT app, name FROM django_migrations"))
    if there - here:
        raise FieldmarkError("The SQLite database was last used by a newer Fieldmark; upgrade to move it.")
    if here - there:
        raise FieldmarkError(
            "The SQLite database is from an older Fieldmark; "
            "run `fieldmark backup` without FIELDMARK_DATABASE_URL, which brings it up to date, and try again."
        )


def _fill(source: sqlite3.Connection, models: list[type[Model]], report: Callable[[str, int], None]) -> int:
    tables = ", ".join(f'"{model._meta.db_table}"' for model in models)
    total = 0
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"LOCK TABLE {tables} IN EXCLUSIVE MODE")
        if any(model._base_manager.exists() for model in models if model not in MADE_BY_STARTING):
            raise FieldmarkError(
                f"The database “{connection.settings_dict['NAME']}” holds data already, so nothing was moved; "
                "give FIELDMARK_DATABASE_URL an empty one."
            )
        cursor.execute(f"TRUNCATE {tables}")
        for model in models:
            total += (count := _copy(source, cursor, model))
            _continue_ids(source, cursor, model)
            report(model._meta.db_table, count)
        if key := data_folder.secret_key():
            shared_key.replace(key)
        connection.check_constraints()
        cursor.execute(f"ANALYZE {tables}")
    return total


def _copy(source: sqlite3.Connection, cursor: Any, model: type[Model]) -> int:
    table = model._meta.db_table
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    # Qualified, since SQLite takes a quoted name that it does not know for a string.
    select = "SELECT " + ", ".join(f'source."{field.column}"' for field in fields) + f' FROM "{table}" source'
    rows = _converted(source.execute(select), [field.db_type(connection) for field in fields])
    sent, stored = Tally(), Tally()
    while _send_some(cursor, f'COPY "{table}" ({columns}) FROM STDIN', rows, sent):
        pass
    for row in cursor.stream(select):
        stored.add(row)
    if stored != sent:
        raise FieldmarkError(f"The copy of the table {table} differs from the original, so nothing was moved.")
    return sent.rows


def _converted(rows: Iterable[Row], types: list[str | None]) -> Iterator[Row]:
    from webapp.postgresql import storable  # The driver is optional.

    by_type = _READERS | {"text": storable, "varchar": storable}
    readers = [by_type.get(str(type).partition("(")[0]) for type in types]
    for row in rows:
        yield tuple(
            read(value) if read and value is not None else value for read, value in zip(readers, row, strict=True)
        )


def _send_some(cursor: Any, statement: str, rows: Iterator[Row], sent: Tally) -> bool:
    """Whether there may be more."""
    size = 0
    with cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
            if (size := size + sent.add(row)) > COPY_BYTES:
                return True
    return False


def _continue_ids(source: sqlite3.Connection, cursor: Any, model: type[Model]) -> None:
    """From the last that was ever given, so that the id of something removed never comes to mean something else."""
    table = model._meta.db_table
    for (last,) in source.execute("SELECT seq FROM sqlite_sequence WHERE name = ? AND seq > 0", [table]):
        cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last])
