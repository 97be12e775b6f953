"""Finds the lists of records in a tree, and puts the likeliest first."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crawlers.field_names import words_of
from crawlers.formats.data.records import Flattener
from crawlers.formats.data.roles import Role, ranked_parts, word_set
from crawlers.formats.data.trees import (
    COLUMNS,
    EACH,
    HEADED,
    KEYED,
    STEPS,
    TEXT,
    ListPath,
    Tree,
    XmlElement,
    child_of,
    has_ids_as_keys,
    items_of,
)
from crawlers.formats.limits import MAX_DATA_NESTING, data_too_deep

# So many of the nodes at one place show what shape it has, and so many records what a list is worth.
SAMPLED_NODES = 200
SAMPLED_RECORDS = 12
# Bounds the work on a tree that has thousands of different keys.
MOST_PLACES = 20_000
MOST_LISTS = 300
# An object with so many values of one shape is a list, whatever its keys are.
FEWEST_NAMED_ITEMS = 4

_WORTH = {Role.TITLE: 3, Role.MOMENT: 3, Role.LINK: 2, Role.PROSE: 1.5, Role.PLACE: 1.5, Role.TEXT: 1, Role.PICTURE: 1}
_WORTH_OF_OTHERS = 0.3
_WORTH_OF_AN_EMPTY_LIST = 2.5
_LEAST_RICHNESS_ALONE = 3
# What is left of the worth of a list that describes the others, or that is a detail of each record in another.
_SIDE_LIST = 0.2
_SIDE_WORDS = word_set("""facet facets aggregations buckets filters included includes links menu menus nav
    navigation navigators breadcrumbs columns errors warnings meta pagination translations locales languages schema""")
_LIST_WORDS = word_set("""data items results records rows hits events entries value docs edges nodes features
    d""")
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(r"[a-z][a-zA-Z_]*|[A-Z_]+")


@dataclass(frozen=True, slots=True)
class Candidate:
    path: ListPath
    count: int
    worth: float


def find_lists(tree: Tree) -> list[Candidate]:
    """Give a tree's lists, the likeliest first."""
    found = dict(islice(_Search().lists_in([tree], [None], ()), MOST_LISTS))
    richness = {path: _richness(records) for path, records in found.items()}
    candidates = []
    for path, records in found.items():
        worth = richness[path] * math.log2(2 + len(records))
        words = {word for step in path for word in words_of(step)}
        if not words.isdisjoint(_SIDE_WORDS):
            worth *= _SIDE_LIST
        if not records and path[-2:-1] and path[-2].lower() not in _LIST_WORDS:
            worth *= _SIDE_LIST
        outer = [path[:end] for end in range(1, len(path)) if path[:end] in found]
        if any(richness[other] > richness[path] + 1 for other in outer):
            worth *= _SIDE_LIST
        candidates.append(Candidate(path, len(records), worth))
    if isinstance(tree, XmlElement) or not candidates:
        candidates += _single_record(tree)
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _single_record(tree: Tree) -> list[Candidate]:
    """Find the object outside all lists that is most like a record, since a list of one may be written as its item."""
    best = []
    most: float = _LEAST_RICHNESS_ALONE
    waiting: list[tuple[ListPath, Tree]] = [((), tree)]
    for path, node in islice(waiting, MOST_LISTS):
        if not isinstance(node, dict):
            continue
        waiting += [((*path, key), value) for key, value in node.items() if isinstance(value, dict)]
        is_root_element = isinstance(node, XmlElement) and len(path) < 2
        richness = _richness([_without_lists(node, depth=1)])
        if richness > most and not is_root_element:
            most = richness
            best = [Candidate((*path, EACH), 1, richness)]
    return best


def _richness(records: list[Tree]) -> float:
    """Tell how much a list's records say by themselves. Each further value of one kind adds less."""
    if not records:
        return _WORTH_OF_AN_EMPTY_LIST
    flattener = Flattener()
    rows = [flattener.flatten(_without_lists(record)).parts for record in _spread(records, SAMPLED_RECORDS)]
    counts = dict.fromkeys(Role, 0)
    richness = 0.0
    for part in ranked_parts(rows):
        counts[part.role] += 1
        richness += part.filled * _WORTH.get(part.role, _WORTH_OF_OTHERS) / counts[part.role] ** 2
    return richness


def _without_lists(node: Tree, depth: int = 6) -> Tree:
    if not isinstance(node, dict):
        return node
    if not depth or (has_ids_as_keys(node) and _is_keyed(node)):
        return None
    entries = islice(node.items(), SAMPLED_NODES)
    return {key: _without_lists(value, depth - 1) for key, value in entries if not isinstance(value, list)}


def _spread(nodes: list[Tree], most: int) -> list[Tree]:
    return nodes[:: len(nodes) // most + 1]


class _Search:
    """Goes down a tree one place at a time, with all the nodes that a path leads to."""

    def __init__(self) -> None:
        self._places_left = MOST_PLACES

    def lists_in(self, nodes: list[Tree], parents: list[Tree], path: ListPath) -> Iterator[tuple[ListPath, list[Tree]]]:
        if len(path) > MAX_DATA_NESTING:
            raise data_too_deep()
        self._places_left -= 1
        if self._places_left < 0:
            return
        step = _step_for(_spread(nodes, SAMPLED_NODES), path)
        if step:
            yield from self._lists_by(step, nodes, parents, path)
        if not step or (step == KEYED and len(nodes) == 1 and not has_ids_as_keys(nodes[0])):
            yield from self._lists_under_keys(nodes, path)

    def _lists_by(
        self, step: str, nodes: list[Tree], parents: list[Tree], path: ListPath
    ) -> Iterator[tuple[ListPath, list[Tree]]]:
        path = (*path, step)
        items = [item for node in nodes for item in items_of(node, step, keeps_arrays=True) or ()]
        inner = items
        if step == KEYED:
            inner = [item.get(TEXT) for item in items]
        arrays = [item for item in inner if isinstance(item, list)]
        if any(isinstance(item, dict) for array in _spread(arrays, SAMPLED_NODES) for item in array[:1]):
            yield from self.lists_in(arrays, [None] * len(arrays), path)
            return
        if arrays and step != KEYED:
            items = [
                item for pair in zip(nodes, parents, strict=True) for item in items_of(pair[0], step, pair[1]) or ()
            ]
        is_inner = not set(path[:-1]).isdisjoint(STEPS)
        has_objects = any(isinstance(item, dict) for item in _spread(items, SAMPLED_NODES))
        if has_objects or not is_inner:
            yield path, items
        if has_objects:
            yield from self._lists_under_keys(items, path)

    def _lists_under_keys(self, nodes: list[Tree], path: ListPath) -> Iterator[tuple[ListPath, list[Tree]]]:
        objects = [node for node in nodes if isinstance(node, dict)]
        keys: dict[str, None] = {}
        for node in _spread(objects, SAMPLED_NODES):
            keys.update((key, None) for key in node if isinstance(child_of(node, key), dict | list))
        for key in islice(keys, SAMPLED_NODES * 5):
            if key not in STEPS:
                holders = [node for node in objects if key in node]
                yield from self.lists_in([child_of(node, key) for node in holders], holders, (*path, key))


def _step_for(nodes: list[Tree], path: ListPath) -> str:
    """Say in which way these nodes hold several items. Blank if they do not."""
    arrays = [node for node in nodes if isinstance(node, list)]
    if arrays:
        return HEADED if _has_header(arrays[0]) else EACH
    objects = [node for node in nodes if isinstance(node, dict) and node]
    if not objects:
        return ""
    if all(map(_is_keyed, objects)):
        return KEYED
    if all(map(_has_columns, objects)):
        return COLUMNS
    return ""


def _has_header(array: list[Tree]) -> bool:
    """A header has only names: words above a column of numbers or dates, or words as a program writes them."""
    rows = array[:SAMPLED_RECORDS]
    if not rows or not all(isinstance(row, list) and row for row in rows):
        return False
    names, *others = rows
    if not all(isinstance(name, str) and name[:1].isalpha() for name in names) or len(set(names)) < len(names):
        return False
    if not others:
        return not any(map(_DIGIT.search, names))
    for name, *values in zip(*rows, strict=False):
        if not _DIGIT.search(name) and all(_DIGIT.search(str(value)) for value in values if value) and any(values):
            return True
    return all(map(_IDENTIFIER.fullmatch, names)) and not all(_IDENTIFIER.fullmatch(str(one)) for one in others[0])


def _is_keyed(node: dict[str, Tree]) -> bool:
    values = [value for value in islice(node.values(), SAMPLED_RECORDS) if value is not None]
    if isinstance(node, XmlElement) or not values or not all(isinstance(value, dict | list) for value in values):
        return False
    if has_ids_as_keys(node):
        return True
    firsts = [value[0] if isinstance(value, list) else value for value in values if value]
    if not all(isinstance(first, dict) for first in firsts):
        return False
    is_of_lists = all(isinstance(value, list) for value in values)
    if len(firsts) < (2 if is_of_lists else FEWEST_NAMED_ITEMS):
        return False
    shared = set(firsts[0]).intersection(*firsts)
    return len(shared) >= 2 and all(3 * len(shared) >= 2 * len(first) for first in firsts)


def _has_columns(node: dict[str, Tree]) -> bool:
    columns = [value for value in node.values() if isinstance(value, list)]
    if len(columns) < 2 or 2 * len(columns) <= len(node) or len(set(map(len, columns))) > 1:
        return False
    return len(columns[0]) > 1 and not any(isinstance(column[0], dict | list) for column in columns)
