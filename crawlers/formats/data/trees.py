"""Trees of data, and the paths that lead to their records.

A tree is made of dicts, lists, texts, numbers, booleans and None, whatever format it was parsed from. A path is a
sequence of keys and of the steps named below, and ends at the records: `("data", "events", EACH)`.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

Tree = Any
ListPath = tuple[str, ...]

# Each item of an array. XML and some services write a list of one as that item alone.
EACH = "[]"
# Each value of an object whose keys are ids or dates.
KEYED = "{}"
# Each array of an array but the first, which names the columns.
HEADED = "[header]"
# Each position in an object's arrays of equal length.
COLUMNS = "[columns]"
STEPS = (EACH, KEYED, HEADED, COLUMNS)
# Begins a step that keeps only the arrays whose records have a certain key, where one place has lists of several kinds.
HAVING = "?"
# A number picks one item of a short array whose items are unlike, as a total and then the records.
MOST_PLACES_IN_AN_ARRAY = 10

# Where a record has the key that it stands under, and an XML element or an item that is no object its text.
KEY = "(key)"
TEXT = "(text)"


class Decimals(str):
    """A number with a fraction, as it was written."""

    __slots__ = ()


# Numbers stay as written, and a raw line break inside a string is let through.
DECODER = json.JSONDecoder(parse_int=str, parse_float=Decimals, parse_constant=lambda _: None, strict=False)

_EMBEDDED_JSON = re.compile(r'\s*+(?:\{\s*+"|\[\s*+(?:[{\["]|\]\s*+\Z))')
# A number, a date, a random id, or a word and a number with a sign between them. "address1" is none of these.
_ID_KEY = re.compile(
    r"\d[\d\s./:TZ+-]*+|(?=.*\d.*\d)[\w-]{12,}+(?<![a-z]{8})|[^\W\d]++[:_/#-]\d{2,}+|-[\w-]{19}|.{0,20}\b20\d\d"
)
_HEADER_KEYS = ("columns", "fields", "headers", "header", "cols", "columnnames", "column_names", "columnheaders")
_COLUMN_NAME_KEYS = ("fieldName", "name", "label", "title", "id")
_GROUP_KEYS = frozenset(("date", "day", "datum", "name", "Date", "Day", "Name"))
_HEADER_DEPTH = 2
_KEYS_COMPARED = 20


class XmlElement(dict[str, Any]):
    """An element's attributes and children. Unlike JSON, it cannot tell an empty list from none."""


class Group(NamedTuple):
    """An item of an outer list, such as a day, whose values hold for all the records inside it."""

    name: str
    item: dict[str, Tree]
    # The key under which the records stand.
    key: str


class Found(NamedTuple):
    """The records of one array, and the groups around it from the outermost."""

    records: list[Tree]
    groups: tuple[Group, ...]


def records_at(tree: Tree, path: ListPath) -> Iterator[Found]:
    """Yield each array that a path leads to, also an empty one. It yields nothing if the tree has no such place."""
    if path == (EACH,) and _wraps_a_list(tree):
        return iter(())
    return _follow(opened(tree), None, path, "group", ())


def _wraps_a_list(tree: Tree) -> bool:
    """Tell an object that has taken the place of an array from one line of JSON Lines, which is a record."""
    if not isinstance(tree, dict) or not any(isinstance(one, list) and keys_of_records(one) for one in tree.values()):
        return False
    return not any(isinstance(value, str) and not value.isdecimal() and " " in value for value in tree.values())


def _follow(node: Tree, parent: Tree, path: ListPath, name: str, groups: tuple[Group, ...]) -> Iterator[Found]:
    step = path[0]
    rest = path[1:]
    if step in STEPS:
        items = items_of(node, step, parent, keeps_arrays=bool(rest))
        if items is None:
            return
        if not (rest and items):
            yield Found(items, groups)
            return
        for item in items:
            yield from _follow_item(item, rest, name, groups)
    elif isinstance(node, dict) and step in node:
        if _names_its_content(node, parent):
            groups = (*groups, Group(name, node, step))
        yield from _follow(child_of(node, step), node, rest, step, groups)
    elif step.startswith(HAVING):
        if not node or step.removeprefix(HAVING) in keys_of_records(node):
            yield from _follow(node, parent, rest, name, groups)
    elif isinstance(node, list) and step in map(str, range(min(len(node), MOST_PLACES_IN_AN_ARRAY))):
        yield from _follow(opened(node[int(step)]), None, rest, name, groups)
    elif isinstance(node, list):
        # What stood alone when the path was found may be one of several now.
        for item in node:
            if isinstance(item, dict):
                yield from _follow_item(item, path, name, groups)


def _follow_item(item: Tree, path: ListPath, name: str, groups: tuple[Group, ...]) -> Iterator[Found]:
    if not isinstance(item, dict):
        return _follow(item, None, path, name, groups)
    if path[0] not in STEPS:
        return _follow(item, None, path, name, (*groups, Group(name, item, path[0])))
    own = {key: value for key, value in item.items() if key == KEY}
    return _follow(content_of(item), None, path, f"{name}.inner", (*groups, Group(name, own, TEXT)))


def _names_its_content(node: dict[str, Tree], parent: Tree) -> bool:
    """Tell whether an element that stands alone is a group all the same, as the only day of a schedule is."""
    return isinstance(node, XmlElement) and parent is not None and not _GROUP_KEYS.isdisjoint(node)


def content_of(item: dict[str, Tree]) -> Tree:
    """Give what stood under an item's key."""
    if KEY in item and TEXT in item:
        return item[TEXT]
    return {key: value for key, value in item.items() if key != KEY}


def keys_of_records(array: Tree) -> set[str]:
    return {key for item in as_list(array)[:_KEYS_COMPARED] if isinstance(item, dict) for key in item}


def as_list(value: Tree) -> list[Tree]:
    if isinstance(value, list):
        return value
    return [value]


def items_of(node: Tree, step: str, parent: Tree = None, keeps_arrays: bool = False) -> list[Tree] | None:
    """Take one of the steps that lead to several items. None if the node is not of that shape.

    An item that is an array becomes an object by the names of its columns, unless `keeps_arrays`.
    """
    if not node:
        return []
    if isinstance(node, dict):
        if step == KEYED and isinstance(node, XmlElement):
            return [_with_key(name, one) for name in node for one in as_list(node[name]) if isinstance(one, dict)]
        if step == KEYED:
            return [_with_key(key, opened(value)) for key, value in keyed_entries(node).items()]
        if step == COLUMNS:
            return _transposed(node)
        return [node] if step == EACH else None
    if not isinstance(node, list):
        return None
    items = [opened(item) for item in node if item is not None]
    if keeps_arrays or not items or not isinstance(items[0], list):
        return items
    if step == HEADED:
        names = [str(name) for name in items.pop(0)]
    else:
        names = _column_names(parent, len(items[0]), _HEADER_DEPTH)
    return [_by_column(item, names) for item in items]


def keyed_entries(node: dict[str, Tree]) -> dict[str, Tree]:
    """Give the entries of an object that are items, without a total or an index that stands among them."""
    entries = {key: value for key, value in node.items() if value is not None}
    if has_ids_as_keys(entries) and _ID_KEY.fullmatch(next(reversed(entries))):
        return entries
    objects = {key: value for key, value in entries.items() if isinstance(value, dict)}
    arrays = {key: value for key, value in entries.items() if isinstance(value, list)}
    return max(objects, arrays, key=len)


def _with_key(key: str, value: Tree) -> dict[str, Tree]:
    if isinstance(value, dict):
        return {KEY: key, **value}
    return {KEY: key, TEXT: value}


def _transposed(node: dict[str, Tree]) -> list[Tree] | None:
    columns = {key: value for key, value in node.items() if isinstance(value, list)}
    if len(set(map(len, columns.values()))) != 1:
        return None
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _by_column(item: Tree, names: list[str]) -> Tree:
    if not isinstance(item, list):
        return item
    record: dict[str, Tree] = {}
    for number, value in enumerate(item):
        has_name = number < len(names) and names[number] and names[number] not in record
        if has_name:
            record[names[number]] = value
        else:
            record[str(number)] = value
    return record


def _column_names(holder: Tree, count: int, depth: int) -> list[str]:
    """Find the names of a table's columns beside it, or in the metadata beside it."""
    if not isinstance(holder, dict) or depth < 0:
        return []
    for key, value in holder.items():
        if key.lower() in _HEADER_KEYS and isinstance(value, list) and len(value) == count:
            return [_column_name(column) for column in value]
    for value in islice(holder.values(), _KEYS_COMPARED):
        names = _column_names(value, count, depth - 1)
        if names:
            return names
    return []


def _column_name(column: Tree) -> str:
    if isinstance(column, dict):
        return str(next(filter(None, map(column.get, _COLUMN_NAME_KEYS)), ""))
    return str(column)


def child_of(node: dict[str, Tree], key: str) -> Tree:
    """Give a key's value. JSON inside a text is parsed once, and then takes the text's place."""
    node[key] = opened(node[key])
    return node[key]


def opened(value: Tree) -> Tree:
    """Parse a text that is itself JSON, and give any other value as it is."""
    if not isinstance(value, str) or not _EMBEDDED_JSON.match(value):
        return value
    try:
        return DECODER.decode(value)
    except (ValueError, RecursionError):
        return value


def has_ids_as_keys(node: dict[str, Tree]) -> bool:
    return bool(node) and all(map(_ID_KEY.fullmatch, islice(node, _KEYS_COMPARED)))
