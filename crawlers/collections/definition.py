"""A collection as a definition file. It names crawlers and topics, which only the workspace can look up."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from crawlers.collections.meanings import meaning_of
from crawlers.collections.view import CollectionColumn, CollectionView, check_view
from crawlers.definition import clean_name, clean_tags
from crawlers.definition_file import COLLECTION, load_object, value_of
from crawlers.errors import FieldmarkError, parse_each
from crawlers.field_meanings import meanings_of
from crawlers.learning import check_type
from crawlers.patterns.marks import quote
from crawlers.values.comparing import FieldFilter

# By key: the attribute that it sets, and the kind of its value.
Keys = Mapping[str, tuple[str, type]]

_VIEW_KEYS: Keys = {
    "upcoming": ("upcoming", bool),
    "from": ("first_day", str),
    "to": ("last_day", str),
    "next_days": ("days_ahead", int),
    "last_days": ("days_back", int),
    "words": ("words", str),
    "sort": ("sort", str),
    "descending": ("is_descending", bool),
    "link": ("shows_link", bool),
    "image": ("shows_image", bool),
    "merge": ("merge", bool),
}
_FILTER_KEYS: Keys = {
    "field": ("field", str),
    "is": ("equals", str),
    "is_not": ("is_not", str),
    "contains": ("contains", str),
    "is_empty": ("is_empty", bool),
    "from": ("lowest", str),
    "to": ("highest", str),
}
_COLUMN_KEYS: Keys = {
    "name": ("name", str),
    "type": ("type", str),
    "meaning": ("meaning", str),
    "list": ("is_list", bool),
    "shown": ("is_chosen", bool),
    "fields": ("fields", dict),
}
_SOURCE_KEYS = ("tags", "crawlers", "topics", "prefer")
KEYS = ("name", "kind", *_SOURCE_KEYS, *_VIEW_KEYS, "status", "filters", "columns", "alerts")
MOST_ITEMS = 2_000

_KINDS = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    str: "text in quotes",
    dict: "an object in { }",
}


@dataclass(frozen=True, slots=True)
class CollectionDefinition:
    name: str
    tags: tuple[str, ...]
    crawlers: tuple[str, ...]
    topics: tuple[str, ...]
    prefer: tuple[str, ...]
    # Its columns have their `fields` by crawler name. One whose type is blank takes it from the proposals.
    view: CollectionView
    # None for no alerts, blank for alerts as records come, or else the time of the daily digest.
    alerts_at: str | None = None


def is_collection(data: bytes) -> bool:
    """Tell whether a definition is a collection's. One that cannot be read is left to be refused as a crawler's."""
    try:
        return load_object(data).get("kind") == COLLECTION
    except FieldmarkError:
        return False


def parse_collection(data: bytes) -> CollectionDefinition:
    given = load_object(data)
    _check_keys(given, KEYS)
    if not value_of(given, "name", "").strip():
        raise FieldmarkError('The definition needs a "name".')
    view = CollectionView(
        **_attributes(given, _VIEW_KEYS),
        statuses=tuple(status.lower() for status in _names(given, "status")),
        filters=parse_each(_items(given, "filters"), _filter, "Filter {}:"),
        columns=parse_each(_items(given, "columns"), _column, "Column {}:"),
    )
    if view.sort.startswith("-"):
        view = replace(view, sort=view.sort[1:], is_descending=True)
    check_view(view)
    definition = CollectionDefinition(
        name=clean_name(given["name"]),
        tags=clean_tags(",".join(_names(given, "tags"))),
        crawlers=_names(given, "crawlers"),
        topics=_names(given, "topics"),
        prefer=_names(given, "prefer"),
        view=view,
        alerts_at=_alerts_at(given.get("alerts")),
    )
    if not (definition.tags or definition.crawlers or definition.topics):
        raise FieldmarkError('A collection needs "tags", "crawlers" or "topics" to take its records from.')
    return definition


def describe_collection(definition: CollectionDefinition) -> dict[str, Any]:
    """Give the keys of the file, without those that say what goes without saying."""
    view = definition.view
    keys: dict[str, Any] = {"name": definition.name, "kind": COLLECTION}
    keys |= {key: list(getattr(definition, key)) for key in _SOURCE_KEYS}
    keys |= _described(view, CollectionView(), _VIEW_KEYS)
    keys["merge"] = view.merge
    keys["status"] = list(view.statuses)
    keys["filters"] = [_described(each, FieldFilter(""), _FILTER_KEYS) for each in view.filters]
    keys["columns"] = [_described_column(column) for column in view.columns]
    if definition.alerts_at is not None:
        keys["alerts"] = definition.alerts_at or True
    return {key: value for key, value in keys.items() if value != []}


def did_you_mean(given: str, known: Collection[str]) -> str:
    """Give a sentence to put after a refusal, or nothing if no known name is close."""
    by_lower = {name.lower(): name for name in known}
    meant = get_close_matches(given.lower(), by_lower, n=1)
    if not meant:
        return ""
    return f" Did you mean {quote(by_lower[meant[0]])}?"


def _alerts_at(given: Any) -> str | None:
    if given is None or given is False:
        return None
    if given is True:
        return ""
    try:
        return time.strftime("%H:%M", time.strptime(str(given), "%H:%M"))
    except ValueError:
        raise FieldmarkError('"alerts" must be true, false, or the time of a daily digest such as "07:00".') from None


def _filter(given: Any) -> FieldFilter:
    if not isinstance(given, dict) or not given.get("field"):
        raise FieldmarkError('It must name a "field", as in {"field": "genre", "is": "jazz"}.')
    _check_keys(given, _FILTER_KEYS)
    numbers = {key: str(given[key]) for key in ("is", "is_not", "from", "to") if type(given.get(key)) in (int, float)}
    wanted = FieldFilter(**_attributes(given | numbers, _FILTER_KEYS))
    if wanted == FieldFilter(wanted.field):
        raise FieldmarkError('It needs one of "is", "is_not", "contains", "is_empty", "from" and "to".')
    return wanted


def _column(given: Any) -> CollectionColumn:
    if isinstance(given, str):
        given = {"name": given}
    if not isinstance(given, dict) or not given.get("name"):
        raise FieldmarkError('It must be a name in quotes, or an object with a "name".')
    _check_keys(given, _COLUMN_KEYS)
    column = replace(CollectionColumn("", type=""), **_attributes(given, _COLUMN_KEYS))
    if column.type:
        check_type(column.name, column.type)
    if column.type and "meaning" not in given:
        column = replace(column, meaning=meaning_of(column.name, column.type))
    if column.meaning and meanings_of(column.meaning)[:1] != (column.meaning,):
        raise FieldmarkError(f'There is no meaning {quote(column.meaning)}. Use one such as "title" or "location".')
    if not all(isinstance(field, str) for field in column.fields.values()):
        raise FieldmarkError('"fields" must give a field for each crawler, as in {"club": "Ort"}, or "" for none.')
    return column


def _check_keys(given: dict[str, Any], known: Collection[str]) -> None:
    """A filter that is passed over would publish more than was meant, so no unknown key is."""
    for key in given:
        if key not in known:
            advice = did_you_mean(key, known) or f" Use one of: {', '.join(known)}."
            raise FieldmarkError(f"The key {quote(key)} is unknown in a collection.{advice}")


def _attributes(given: dict[str, Any], keys: Keys) -> dict[str, Any]:
    attributes = {}
    for key, (attribute, kind) in keys.items():
        value = given.get(key)
        if value is None:
            continue
        if type(value) is not kind:
            raise FieldmarkError(f'"{key}" must be {_KINDS[kind]}.')
        attributes[attribute] = value.strip() if isinstance(value, str) else value
    return attributes


def _described(thing: object, usual: object, keys: Keys) -> dict[str, Any]:
    return {
        key: getattr(thing, name) for key, (name, _) in keys.items() if getattr(thing, name) != getattr(usual, name)
    }


def _described_column(column: CollectionColumn) -> dict[str, Any]:
    usual = CollectionColumn("", "", meaning=meaning_of(column.name, column.type))
    return _described(column, usual, _COLUMN_KEYS)


def _items(given: dict[str, Any], key: str) -> list[Any]:
    items: list[Any] = value_of(given, key, [])
    if len(items) > MOST_ITEMS:
        raise FieldmarkError(f'"{key}" can have at most {MOST_ITEMS:,} items.')
    return items


def _names(given: dict[str, Any], key: str) -> tuple[str, ...]:
    names = [given[key]] if isinstance(given.get(key), str) else _items(given, key)
    if not all(isinstance(name, str) for name in names):
        raise FieldmarkError(f'"{key}" must be a list of names in quotes.')
    return tuple(dict.fromkeys(" ".join(name.split()) for name in names))
