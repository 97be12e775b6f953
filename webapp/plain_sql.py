"""Reads and writes many objects in plain SQL, in a fraction of the time that Django takes for each value."""

import json
from collections.abc import Sequence
from datetime import UTC
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import DateField, DateTimeField, JSONField, Model
from django.db.models.base import ModelState

from webapp.batching import batches
from webapp.models.fields import SealedJSONField

Stored = TypeVar("Stored", bound=Model)


def select_objects(model: type[Stored], ending: str, parameters: Sequence[Any], deferred: str = "") -> list[Stored]:
    fields = [each for each in model._meta.concrete_fields if each.name != deferred]
    found = execute_sql(f"SELECT {_columns(fields)} FROM {model._meta.db_table} {ending}", parameters)
    if not found:
        return []
    names = [each.attname for each in fields]
    columns = map(_from_database, fields, zip(*found, strict=True))
    objects = []
    for values in zip(*columns, strict=True):
        # As unpickling does. The constructor would add a tenth to the time of a run.
        stored = model.__new__(model)
        stored.__dict__.update(zip(names, values, strict=True), _state=ModelState())
        _mark_as_saved(stored)
        objects.append(stored)
    return objects


def _mark_as_saved(stored: Model) -> None:
    stored._state.adding = False
    stored._state.db = DEFAULT_DB_ALIAS


def _from_database(of_field: Any, values: Sequence[Any]) -> Sequence[Any]:
    """Convert a column's values as Django would. Its drivers leave JSON unparsed, and give times in UTC."""
    if isinstance(of_field, SealedJSONField):
        return [of_field.opened(stored) for stored in parse_json(values)]
    if isinstance(of_field, JSONField):
        return parse_json(values)
    if isinstance(of_field, DateTimeField):
        return [moment and moment.replace(tzinfo=UTC) for moment in values]
    return values


def parse_json(texts: Sequence[str | None]) -> list[Any]:
    """Parse a whole column in one call, which takes a third of the time."""
    return list(json.loads(f"[{','.join([text or 'null' for text in texts])}]"))


def execute_sql(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        if cursor.description is None:
            return []
        return list(cursor.fetchall())


def insert_new(objects: Sequence[Model]) -> None:
    """Insert objects that have no primary key yet, and give them theirs."""
    for batch in batches(objects):
        fields = [each for each in batch[0]._meta.concrete_fields if not each.primary_key]
        # Keys are given out in the order of the rows, whatever order they come back in.
        keys = sorted(insert(batch, fields, "RETURNING id"))
        for stored, (key,) in zip(batch, keys, strict=True):
            stored.pk = key
            _mark_as_saved(stored)


def insert(objects: Sequence[Model], fields: Sequence[Any], ending: str) -> list[tuple[Any, ...]]:
    return insert_values(type(objects[0]), fields, _parameters(objects, fields), ending)


def insert_values(
    model: type[Model], fields: Sequence[Any], rows: Sequence[tuple[Any, ...]], ending: str = ""
) -> list[tuple[Any, ...]]:
    """Insert a batch of rows, whose values are as the database takes them."""
    values = ", ".join([placeholders(fields)] * len(rows))
    parameters = [value for row in rows for value in row]
    return execute_sql(f"INSERT INTO {model._meta.db_table} ({_columns(fields)}) VALUES {values} {ending}", parameters)


def update_columns(objects: Sequence[Model], names: tuple[str, ...]) -> None:
    """Write these columns of stored objects. Call it in a transaction that has locked their crawler or collection."""
    if not objects:
        return
    meta = objects[0]._meta
    fields = fields_of(type(objects[0]), names)
    assignments = ", ".join(f'"{each.column}" = %s' for each in fields)
    with connection.cursor() as cursor:
        sql = f"UPDATE {meta.db_table} SET {assignments} WHERE {meta.pk.column} = %s"
        cursor.executemany(sql, _parameters(objects, [*fields, meta.pk]))


def _parameters(objects: Sequence[Model], fields: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Return the values of these fields for each object, as the database takes them."""
    database = connections[DEFAULT_DB_ALIAS]
    columns = []
    for each in fields:
        values = [getattr(stored, each.attname) for stored in objects]
        if isinstance(each, DateField):
            # The rows of a batch share their times.
            prepared = {value: each.get_db_prep_save(value, database) for value in set(values)}
            values = [prepared[value] for value in values]
        elif isinstance(each, JSONField):
            values = [each.get_db_prep_save(value, database) for value in values]
        columns.append(values)
    return list(zip(*columns, strict=True))


@cache
def fields_of(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


def _columns(fields: Sequence[Any]) -> str:
    return ", ".join([f'"{each.column}"' for each in fields])


def placeholders(values: Sequence[object]) -> str:
    return f"({', '.join(['%s'] * len(values))})"
