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
from psycopg import DataError

from crawlers import FieldmarkError
from webapp import data_folder
from webapp.models import Workspace
from webapp.models.workspace import Disk, SharedKey
from webapp.postgresql import storable

# Merely starting Fieldmark fills these.
MADE_BY_STARTING = (ContentType, Permission, Workspace, Disk, SharedKey)
# The driver buffers whatever the server has not taken yet, until a COPY ends.
COPY_BYTES = 4_000_000

# By PostgreSQL's column type: the value that it will give back for what SQLite holds.
_READERS: dict[str, Callable[[Any], object]] = {
    "timestamp with time zone": lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
    "date": date.fromisoformat,
    "boolean": bool,
    "uuid": UUID,
    "text": storable,
    "varchar": storable,
}

Row = tuple[object, ...]


@dataclass(slots=True)
class Checksum:
    """A sum that is equal for the same rows in any order."""

    rows: int = 0
    digest: int = 0

    def add(self, row: Row) -> int:
        """Add a row, and return about how many bytes the row has."""
        parts = [value if isinstance(value, bytes) else repr(value).encode() for value in row]
        self.rows += 1
        self.digest += int.from_bytes(hashlib.sha256(b"\0".join(parts)).digest())
        return sum(map(len, parts))


def move(report: Callable[[str, int], None]) -> int:
    """Copy every table, report each with its number of rows, and return their sum."""
    path = data_folder.sqlite_file()
    marker = data_folder.moved_marker()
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
            count = _copy(source, cursor, model)
            total += count
            _continue_ids(source, cursor, model)
            report(model._meta.db_table, count)
        if key := data_folder.secret_key():
            SharedKey(pk=1, key=key).save()
        connection.check_constraints()
        cursor.execute(f"ANALYZE {tables}")
    return total


def _copy(source: sqlite3.Connection, cursor: Any, model: type[Model]) -> int:
    table = model._meta.db_table
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    # Qualified, since SQLite takes a quoted name that it does not know for a string.
    select = "SELECT " + ", ".join(f'source."{field.column}"' for field in fields) + f' FROM "{table}" source'
    rows = _converted(source.execute(select), [str(field.db_type(connection)) for field in fields])
    sent = Checksum()
    try:
        while _send_some(cursor, f'COPY "{table}" ({columns}) FROM STDIN', rows, sent):
            pass
    except DataError as error:
        cause = " ".join(str(error).split())
        raise FieldmarkError(f"PostgreSQL cannot hold a value of {table} ({cause}), so nothing was moved.") from None
    stored = Checksum()
    for row in cursor.stream(select):
        stored.add(row)
    if stored != sent:
        raise FieldmarkError(f"The copy of the table {table} differs from the original, so nothing was moved.")
    return sent.rows


def _converted(rows: Iterable[Row], types: list[str]) -> Iterator[Row]:
    # "varchar(80)" is read as "varchar".
    names = [type.partition("(")[0] for type in types]
    readers = {column: _READERS[name] for column, name in enumerate(names) if name in _READERS}
    for row in rows:
        values = list(row)
        for column, read in readers.items():
            if values[column] is not None:
                values[column] = read(values[column])
        yield tuple(values)


def _send_some(cursor: Any, statement: str, rows: Iterator[Row], sent: Checksum) -> bool:
    """Send rows in one COPY, and return whether there may be more."""
    size = 0
    with cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
            size += sent.add(row)
            if size > COPY_BYTES:
                return True
    return False


def _continue_ids(source: sqlite3.Connection, cursor: Any, model: type[Model]) -> None:
    """Go on from the last id that was ever given, so that the id of something removed never means something else."""
    table = model._meta.db_table
    for (last,) in source.execute("SELECT seq FROM sqlite_sequence WHERE name = ? AND seq > 0", [table]):
        cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last])
