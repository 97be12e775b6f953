"""Plain SQL for what every run reads and writes. The ORM takes ten times as long to build a statement as to run it.

Names are those of fields. A clause is always written in the source, and values only ever go in as parameters.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BooleanField, DateTimeField, Model
from django.db.models.base import ModelState

from webapp.batching import batches
from webapp.models.fields import OrderedJSONField

Stored = TypeVar("Stored", bound=Model)
Names = tuple[str, ...] | None
Conversion = Callable[[Any], Any]


def execute(sql: str, *parameters: Any) -> int:
    """Returns how many rows it changed."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, _adapted(parameters))
        return int(cursor.rowcount)


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, _adapted(parameters))
        return list(cursor.fetchall())


def places(values: Collection[object]) -> str:
    """For an IN."""
    return f"({', '.join(['%s'] * len(values))})"


def locking(skip_locked: bool = False) -> str:
    """For the end of a clause. On SQLite a transaction has locked everything."""
    if not connections[DEFAULT_DB_ALIAS].features.has_select_for_update:
        return ""
    return "FOR UPDATE SKIP LOCKED" if skip_locked else "FOR UPDATE"


def values(model: type[Model], names: Names, clause: str, *parameters: Any) -> list[Sequence[Any]]:
    fields = _fields(model, names)
    found = fetch(f"SELECT {_listed(fields)} FROM {model._meta.db_table} {clause}", *parameters)
    columns = zip(fields, zip(*found, strict=True), strict=True) if found else ()
    return list(zip(*(_read(type(field), column) for field, column in columns), strict=True))


def select(model: type[Stored], clause: str, *parameters: Any, names: Names = None) -> list[Stored]:
    """Fields that are not named are deferred."""
    attributes, objects = [field.attname for field in _fields(model, names)], []
    for row in values(model, names, clause, *parameters):
        objects.append(stored := _instance(model, dict(zip(attributes, row, strict=True))))
        stored._state.adding, stored._state.db = False, DEFAULT_DB_ALIAS
    return objects


def new(model: type[Stored], **given: Any) -> Stored:
    """As the model's constructor, in a tenth of the time. It takes ids, and not related objects."""
    constants, makers = _defaults(model)
    return _instance(model, constants | {name: make() for name, make in makers.items()} | given)


def insert(objects: Sequence[Model], overwriting: Names = None) -> None:
    """Objects without an id learn theirs. Of one that is there already, the fields in `overwriting` are written."""
    if not objects:
        return
    meta, is_new = objects[0]._meta, objects[0].pk is None
    fields = tuple(field for field in _fields(type(objects[0]), None) if not (is_new and field.primary_key))
    ending = f"RETURNING {meta.pk.column}" if is_new else f"ON CONFLICT ({meta.pk.column}) DO NOTHING"
    if overwriting:
        written = (f'"{field.column}" = excluded."{field.column}"' for field in _fields(type(objects[0]), overwriting))
        ending = ending.replace("NOTHING", f"UPDATE SET {', '.join(written)}")
    for batch in batches(objects):
        rows = ", ".join([places(fields)] * len(batch))
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            parameters = [value for row in _rows(batch, fields) for value in row]
            cursor.execute(f"INSERT INTO {meta.db_table} ({_listed(fields)}) VALUES {rows} {ending}", parameters)
            if is_new:
                # Ids are given out in the order of the rows, whatever order they come back in.
                for stored, (key,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                    stored.pk, stored._state.adding, stored._state.db = key, False, DEFAULT_DB_ALIAS


def update(objects: Sequence[Model], names: tuple[str, ...]) -> None:
    if objects:
        model = type(objects[0])
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.executemany(_assigning(model, names), list(_rows(objects, (*_fields(model, names), model._meta.pk))))


def assign(stored: Model, **given: Any) -> None:
    """Sets the fields, and writes only them."""
    stored.__dict__.update(given)
    update([stored], tuple(given))


@cache
def _fields(model: type[Model], names: Names) -> tuple[Any, ...]:
    return tuple(map(model._meta.get_field, names) if names else model._meta.concrete_fields)


@lru_cache(maxsize=256)
def _assigning(model: type[Model], names: tuple[str, ...]) -> str:
    assignments = ", ".join(f'"{field.column}" = %s' for field in _fields(model, names))
    return f"UPDATE {model._meta.db_table} SET {assignments} WHERE {model._meta.pk.column} = %s"


def _listed(fields: Iterable[Any]) -> str:
    return ", ".join([f'"{field.column}"' for field in fields])


def _rows(objects: Sequence[Model], fields: Sequence[Any]) -> Iterable[tuple[Any, ...]]:
    states = [stored.__dict__ for stored in objects]
    columns = (_converted(_WRITERS.get(type(field)), [state[field.attname] for state in states]) for field in fields)
    return zip(*columns, strict=True)


def _converted(convert: Conversion | None, column: Sequence[Any]) -> Sequence[Any]:
    return [None if value is None else convert(value) for value in column] if convert else column


@lru_cache(maxsize=16)
def _moment(moment: datetime) -> Any:
    """The rows of a run share their times."""
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(moment)


def _adapted(parameters: Sequence[Any]) -> list[Any]:
    return [_moment(value) if type(value) is datetime else value for value in parameters]


def _instance(model: type[Stored], attributes: dict[str, Any]) -> Stored:
    """As unpickling does."""
    stored = model.__new__(model)
    stored.__dict__ = attributes
    stored._state = ModelState()
    return stored


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], dict[str, Callable[[], Any]]]:
    fields = _fields(model, None)
    makers = {field.attname: field.default for field in fields if field.has_default() and callable(field.default)}
    return {field.attname: field.get_default() for field in fields}, makers


def _read(kind: type, column: Sequence[Any]) -> Sequence[Any]:
    """Both databases give JSON as text, and times in UTC."""
    if kind is OrderedJSONField:
        return list(json.loads(f"[{','.join([text or 'null' for text in column])}]"))
    return _converted(_READERS.get(kind), column)


_READERS: dict[type, Conversion] = {BooleanField: bool, DateTimeField: lambda moment: moment.replace(tzinfo=UTC)}
_WRITERS: dict[type, Conversion] = {
    OrderedJSONField: lambda data: "{}" if data == {} else json.dumps(data),
    DateTimeField: _moment,
}
