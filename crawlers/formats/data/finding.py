"""Finds the lists of records in a tree, by the shapes that its places have."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from crawlers.formats.data.records import CELL_KEYS, by_name
from crawlers.formats.data.trees import (
    COLUMNS,
    EACH,
    HAVING,
    HEADED,
    KEYED,
    MOST_PLACES_IN_AN_ARRAY,
    STEPS,
    ListPath,
    Tree,
    XmlElement,
    as_list,
    child_of,
    content_of,
    has_ids_as_keys,
    items_of,
    keyed_entries,
    keys_of_records,
    opened,
)
from crawlers.formats.limits import MAX_DATA_NESTING, data_too_deep, spread

# So many of the nodes at one place show what shape it has, and so many records what a list is worth.
SAMPLED_NODES = 200
SAMPLED_RECORDS = 12
# Bounds the work on a tree that has thousands of different keys.
MOST_PLACES = 20_000
MOST_LISTS = 300
_MOST_KEYS = 1_000
# An object with so many values of one shape is a list, whatever its keys are.
FEWEST_NAMED_ITEMS = 3

# More arrays than this at one place are groups of one list. Fewer are of several kinds if they share few keys.
_MOST_KINDS = 30
_LEAST_SHARED_KEYS = 0.4

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d\d")
_IDENTIFIER = re.compile(r"[a-z][a-zA-Z_]*|[A-Z_]+")

_Lists = Iterator[tuple[ListPath, list[Tree]]]


def records_by_path(tree: Tree) -> dict[ListPath, list[Tree]]:
    """Give the records of each list by its path."""
    return dict(islice(_ListSearch().lists_in([tree], [None], ()), MOST_LISTS))


class _ListSearch:
    """Goes down a tree one place at a time, with all the nodes that a path leads to."""

    def __init__(self) -> None:
        self._places_left = MOST_PLACES

    def lists_in(self, nodes: list[Tree], parents: list[Tree], path: ListPath) -> _Lists:
        if len(path) > MAX_DATA_NESTING:
            raise data_too_deep()
        self._places_left -= 1
        if self._places_left < 0:
            return
        step = _step_for(spread(nodes, SAMPLED_NODES))
        if step == EACH and len(nodes) > 1:
            for key, own in _kinds_of_arrays(nodes).items():
                yield from self._lists_by(step, own, [None] * len(own), (*path, HAVING + key))
        if step:
            yield from self._lists_by(step, nodes, parents, path)
        first = next((node for node in nodes if isinstance(node, dict)), {})
        has_names_as_keys = step == KEYED and not has_ids_as_keys(keyed_entries(first))
        is_also_an_object = step == EACH and len(nodes) <= _MOST_KINDS and XmlElement not in map(type, nodes)
        if not step or has_names_as_keys or is_also_an_object:
            yield from self._lists_under_keys(nodes, path)

    def _lists_by(self, step: str, nodes: list[Tree], parents: list[Tree], path: ListPath) -> _Lists:
        is_inner = not set(path).isdisjoint(STEPS)
        items = [item for node in nodes for item in items_of(node, step, keeps_arrays=True) or ()]
        if step == EACH and len(nodes) == 1 and _has_unlike_items(items):
            for number, item in enumerate(nodes[0]):
                yield from self.lists_in([opened(item)], [None], (*path, str(number)))
            return
        path = (*path, step)
        contents = items
        if step == KEYED:
            contents = [content_of(item) for item in items]
        sample = spread(contents, SAMPLED_NODES)
        if any(map(_holds_records, sample)):
            yield from self.lists_in(contents, [None] * len(contents), path)
            return
        if step != KEYED and any(isinstance(item, list) for item in sample):
            tables = zip(nodes, parents, strict=True)
            items = [item for node, parent in tables for item in items_of(node, step, parent) or ()]
        has_objects = any(isinstance(item, dict) for item in spread(items, SAMPLED_NODES))
        if not is_inner or (has_objects and not by_name(items[:SAMPLED_RECORDS])):
            yield path, items
        if has_objects:
            yield from self._lists_under_keys(items, path)

    def _lists_under_keys(self, nodes: list[Tree], path: ListPath) -> _Lists:
        objects = [node for node in nodes if isinstance(node, dict)]
        keys: dict[str, None] = {}
        for node in spread(objects, SAMPLED_NODES):
            keys.update((key, None) for key in node if isinstance(child_of(node, key), dict | list))
        is_in_a_record = path[-1:] == (EACH,)
        for key in islice(keys, _MOST_KEYS):
            if key not in STEPS and not (is_in_a_record and key in CELL_KEYS):
                holders = [node for node in objects if key in node]
                yield from self.lists_in([child_of(node, key) for node in holders], holders, (*path, key))


def _step_for(nodes: list[Tree]) -> str:
    """Say in which way these nodes hold several items. Blank if they do not."""
    arrays = [node for node in nodes if isinstance(node, list)]
    if arrays and _has_header(arrays[0]):
        return HEADED
    if arrays:
        return EACH
    objects = [node for node in nodes if isinstance(node, dict) and node]
    if not objects:
        return ""
    if all(map(is_keyed, objects)):
        return KEYED
    if len(nodes) == 1 and len(objects[0]) >= FEWEST_NAMED_ITEMS and has_ids_as_keys(objects[0]):
        return KEYED
    if all(map(_has_columns, objects)):
        return COLUMNS
    return ""


def _kinds_of_arrays(nodes: list[Tree]) -> dict[str, list[Tree]]:
    """Sort the arrays at one place into kinds, each under a key that only its records have. Empty if all are alike."""
    if len(nodes) > _MOST_KINDS:
        return {}
    kinds: list[list[set[str]]] = []
    for keys in filter(None, map(keys_of_records, nodes)):
        alike = (kind for kind in kinds if len(kind[0] & keys) >= _LEAST_SHARED_KEYS * len(kind[0] | keys))
        kind = next(alike, None)
        if kind is None:
            kinds.append([keys])
        else:
            kind.append(keys)
    if len(kinds) < 2:
        return {}
    by_key = {}
    for kind in kinds:
        others = [keys for other in kinds if other is not kind for keys in other]
        telling = set.intersection(*kind).difference(*others)
        if telling:
            records = [record for node in nodes if isinstance(node, list) for record in node[:SAMPLED_RECORDS]]
            uses = Counter(key for record in records for key in keys_of_records(record) & telling)
            key = min(telling, key=lambda key: (-uses[key], len(key), key))
            by_key[key] = [node for node in nodes if key in keys_of_records(node)]
    return by_key


def _has_unlike_items(items: list[Tree]) -> bool:
    """Tell whether a short array has a list of records beside other things."""
    arrays = [item for item in items[:MOST_PLACES_IN_AN_ARRAY] if isinstance(item, list)]
    return len(arrays) < len(items) <= MOST_PLACES_IN_AN_ARRAY and any(map(_holds_records, arrays))


def _holds_records(item: Tree) -> bool:
    """Tell whether an item of a list is itself a list of records, and no record."""
    if isinstance(item, list):
        return bool(item) and isinstance(item[0], dict)
    return isinstance(item, dict) and has_ids_as_keys(item) and is_keyed(item)


def _has_header(array: list[Tree]) -> bool:
    """A header has only names: words above a column of numbers or dates, or words as a program writes them."""
    rows = array[:SAMPLED_RECORDS]
    if not rows or not all(isinstance(row, list) and row for row in rows):
        return False
    names, *others = rows
    if not all(isinstance(name, str) and name[:1].isalpha() for name in names) or len(set(names)) < len(names):
        return False
    if any(map(_NUMBER.search, names)):
        return False
    if not others:
        return not any(map(_DIGIT.search, names))
    for name, *values in zip(*rows, strict=False):
        if not _DIGIT.search(name) and all(_DIGIT.search(str(value)) for value in values if value) and any(values):
            return True
    return all(map(_IDENTIFIER.fullmatch, names)) and not all(_IDENTIFIER.fullmatch(str(one)) for one in others[0])


def is_keyed(node: dict[str, Tree]) -> bool:
    opening = dict(islice(node.items(), SAMPLED_RECORDS))
    if isinstance(node, XmlElement):
        # Elements of several names, such as concerts and plays.
        children = [value for value in opening.values() if isinstance(value, dict | list)]
        is_several = len(children) >= FEWEST_NAMED_ITEMS or (len(children) > 1 and list in map(type, children))
        return is_several and _are_alike(children)
    entries = keyed_entries(opening)
    values = list(entries.values())
    if not all(isinstance(value, dict | list) for value in values):
        return False
    if has_ids_as_keys(entries):
        return 2 * len(entries) >= len(opening)
    stands_among_others = len(entries) < len(opening)
    is_of_lists = all(isinstance(value, list) for value in values)
    if stands_among_others and not is_of_lists:
        return False
    fewest = FEWEST_NAMED_ITEMS
    if is_of_lists and not stands_among_others:
        fewest = 2
    return sum(map(bool, values)) >= fewest and _are_alike(values)


def _are_alike(values: list[Tree]) -> bool:
    """Tell whether objects, or the first objects of arrays, have most of their keys in common."""
    firsts = [as_list(value)[0] for value in values if value]
    if not firsts or not all(isinstance(first, dict) for first in firsts):
        return False
    shared = set(firsts[0]).intersection(*firsts)
    return len(shared) >= 2 and all(2 * len(shared) > len(first) for first in firsts)


def _has_columns(node: dict[str, Tree]) -> bool:
    columns = [value for value in node.values() if isinstance(value, list)]
    if len(columns) < 2 or 2 * len(columns) <= len(node) or len(set(map(len, columns))) > 1:
        return False
    return len(columns[0]) > 1 and not any(isinstance(column[0], dict | list) for column in columns)
