"""Turns a record of a tree into parts: plain texts, each named by the keys that lead to it, joined by dots.

The items of a list inside a record share their names. The first has the bare name, as `dates.start`, so that nothing
changes when a single value becomes a list. The others add their number, as `dates.start<TAB>1`, and for a list within
a list `<TAB>1.2`. Parts keep the order of the source, so the values of one item stand together.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from crawlers.field_names import words_of
from crawlers.formats.attributes import is_attribute
from crawlers.formats.data.trees import TEXT, Decimals, Group, Tree, has_ids_as_keys, opened
from crawlers.formats.document import REPEATED, Row
from crawlers.formats.limits import (
    MAX_DATA_NESTING,
    MAX_NAME_LENGTH,
    MAX_PARTS,
    MAX_RECORD_TEXT,
    Allowance,
    data_past_limit,
    data_too_deep,
)
from crawlers.formats.text import decode_reference, decode_references, html_to_text, is_html, plain_line, plain_lines

# A group's values are copied into each of its rows.
MOST_GROUP_PARTS = 30
_DIGITS_IN_A_GROUP = 3

# The keys under which a row of a table has its cells, which are then named by their places.
CELL_KEYS = frozenset(("c", "f", "cell", "cells", "Cell", "Cells", "col", "td"))
_NAME_KEYS = frozenset(("name", "key", "label", "field", "fieldname"))
_VALUE_KEYS = frozenset(("value", "values", "val", TEXT))
_OTHER_PAIR_KEYS = frozenset(("id", "type"))
_TRAILING_ZEROS = re.compile(r"(?:\.0)+$")
_OPENING_TAG = r"(?:p|div|ul|ol|h[1-6]|span|figure|!--)"
_OPENS_AS_HTML = re.compile(rf"\s*+<{_OPENING_TAG}[\s>]")
_ESCAPED_HTML = re.compile(rf"\s*+&lt;{_OPENING_TAG}(?:\s|&gt;)")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});")
_NEEDS_CARE = re.compile(r"[<&]|  |\A[\s\[{]")


@dataclass(slots=True)
class Flattened:
    parts: dict[str, str] = field(default_factory=dict)
    # By part: the HTML whose text it is.
    html: dict[str, str] = field(default_factory=dict)
    # As in `Row.decimals`.
    decimals: tuple[str, ...] = ()


class Flattener:
    """Flattens the records of one list, whose rows then share the texts of their parts' names."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, str]] = {}
        self._numbered: dict[tuple[str, tuple[int, ...]], str] = {}
        self._name_text = Allowance(MAX_RECORD_TEXT, data_past_limit("too many different names of values"))

    def flatten(self, record: Tree) -> Flattened:
        flat = Flattened()
        if isinstance(record, dict):
            self._add_object(flat, record, "", (), 1)
        else:
            self._add(flat, record, TEXT, (), 1)
        return flat

    def of_groups(self, groups: tuple[Group, ...]) -> dict[str, str]:
        """Give the values that groups have beside their lists, each under its group's name."""
        flat = Flattened()
        for group in reversed(groups):
            own = {key: value for key, value in group.item.items() if key != group.key and not isinstance(value, list)}
            self._add_object(flat, own, self._name("", group.name), (), 1)
        single = [(part, text) for part, text in flat.parts.items() if REPEATED not in part]
        return dict(single[:MOST_GROUP_PARTS])

    def _add_object(self, flat: Flattened, node: dict[str, Tree], name: str, item: tuple[int, ...], depth: int) -> None:
        names = self._names.setdefault(name, {})
        parts = flat.parts
        for key, value in node.items():
            part = names.get(key) or self._name(name, key)
            # Most values are short plain texts.
            if type(value) is str and not item and value.isprintable() and not _NEEDS_CARE.search(value):
                if value:
                    parts[part] = value.rstrip()
            elif value is not None:
                self._add(flat, value, part, item, depth + 1)

    def _add(
        self, flat: Flattened, value: Tree, name: str, item: tuple[int, ...], depth: int, is_item: bool = False
    ) -> None:
        if depth > MAX_DATA_NESTING:
            raise data_too_deep()
        value = opened(value)
        if isinstance(value, dict) and has_ids_as_keys(value) and all(type(one) is dict for one in value.values()):
            value = list(value.values())
        elif isinstance(value, list) and name in CELL_KEYS and not by_name(value):
            value = {str(number): cell for number, cell in enumerate(value)}
        # Pairs of a name and a value are there under their names, and also as they stand, since the names may be data.
        if isinstance(value, list) and not is_item:
            self._add_object(flat, by_name(value), name, item, depth)
        elif isinstance(value, dict) and TEXT in value and not is_item:
            self._add_object(flat, by_name([value]), name, item, depth)

        if isinstance(value, dict):
            self._add_object(flat, value, name, item, depth)
        elif isinstance(value, list):
            for number, inner in enumerate(value):
                if not _is_geometry(inner):
                    self._add(flat, inner, name, (*item, number), depth + 1, is_item=True)
        elif value is not None:
            self._add_text(flat, value, self._with_number(name, item))

    def _add_text(self, flat: Flattened, value: Any, part: str) -> None:
        if isinstance(value, bool):
            text = str(value).lower()
        elif isinstance(value, Decimals) or not isinstance(value, str):
            text = str(value)
            if len(text.partition(".")[2]) == _DIGITS_IN_A_GROUP and len(flat.decimals) < MAX_PARTS:
                flat.decimals += (part,)
        else:
            text, html = read_text(value)
            if html:
                flat.html[part] = html
        if text:
            flat.parts[part] = text

    def _name(self, parent: str, key: str) -> str:
        names = self._names.setdefault(parent, {})
        if key not in names:
            name = plain_line(key) or "_"
            if is_attribute(name):
                name = name.removeprefix("#")
            if parent:
                name = parent if key == TEXT else f"{parent}.{name}"
            if len(name) > MAX_NAME_LENGTH:
                raise data_past_limit(f"a name of more than {MAX_NAME_LENGTH:,} characters")
            self._name_text.spend(len(name))
            names[key] = name
        return names[key]

    def _with_number(self, name: str, item: tuple[int, ...]) -> str:
        if not any(item):
            return name
        if (name, item) not in self._numbered:
            self._name_text.spend(len(name) + len(item))
            self._numbered[name, item] = name + REPEATED + _TRAILING_ZEROS.sub("", ".".join(map(str, item)))
        return self._numbered[name, item]


def read_text(value: str) -> tuple[str, str]:
    """Give a value's plain text, and its HTML if it is any. A "<" or a "&" in other text stays as it is."""
    if _ESCAPED_HTML.match(value):
        value = decode_references(value)
    if _OPENS_AS_HTML.match(value) or is_html(value):
        return html_to_text(value), value
    return plain_lines(_REFERENCE.sub(lambda found: decode_reference(found[0]), value)), ""


def family_of(part: str) -> str:
    """Give the name that a part shares with those of its list's other items."""
    return part.partition(REPEATED)[0]


def families_of(rows: Sequence[Row]) -> set[str]:
    return set(map(family_of, set().union(*(row.parts for row in rows))))


def texts_by_family(row: Row) -> dict[str, tuple[str, ...]]:
    texts = defaultdict(list)
    for part, text in row.parts.items():
        texts[family_of(part)].append(text)
    return {family: tuple(own) for family, own in texts.items()}


def by_name(items: list[Tree]) -> dict[str, Tree]:
    """Read a list such as `[{"name": "Hall", "value": "Foyer"}]` as an object. It is empty for any other list."""
    named: dict[str, list[Tree]] = {}
    for item in items:
        if not isinstance(item, dict) or len(item) > len(_OTHER_PAIR_KEYS) + 2:
            return {}
        keys = {key.lower(): key for key in item if key.lower() not in _OTHER_PAIR_KEYS}
        names = [item[keys.pop(key)] for key in _NAME_KEYS.intersection(keys)]
        if len(names) != 1 or not isinstance(names[0], str) or len(keys) > 1 or not _VALUE_KEYS.issuperset(keys):
            return {}
        values = [item[key] for key in keys.values()]
        # A choice such as {"label": "Free jazz", "value": "free-jazz"} says one thing twice.
        if not any(
            isinstance(value, str) and len(value) <= 2 * len(names[0]) and words_of(value) == words_of(names[0])
            for value in values
        ):
            named.setdefault(names[0], []).extend(values)
    return named if any(named.values()) else {}


def _is_geometry(item: Tree) -> bool:
    """An array of arrays of numbers outlines a shape, in thousands of values that nobody marks."""
    while isinstance(item, list) and item:
        item = item[0]
        if not isinstance(item, list | dict):
            return str(item).lstrip("-").replace(".", "", 1).isdigit()
    return False
