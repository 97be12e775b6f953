"""Finds the lists of records in a tree, and puts the likeliest first."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from crawlers.field_names import words_of
from crawlers.formats.data.records import Flattener, by_name
from crawlers.formats.data.roles import DataPart, Role, ranked_parts, word_set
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
    child_of,
    content_of,
    has_ids_as_keys,
    items_of,
    keyed_entries,
    keys_of_records,
    opened,
)
from crawlers.formats.limits import MAX_DATA_NESTING, data_too_deep

# So many of the nodes at one place show what shape it has, and so many records what a list is worth.
SAMPLED_NODES = 200
SAMPLED_RECORDS = 12
# Bounds the work on a tree that has thousands of different keys.
MOST_PLACES = 20_000
MOST_LISTS = 300
# An object with so many values of one shape is a list, whatever its keys are.
FEWEST_NAMED_ITEMS = 3

_WORTH = {Role.TITLE: 3, Role.MOMENT: 3, Role.LINK: 2, Role.PROSE: 1.5, Role.PLACE: 1.5, Role.TEXT: 1, Role.PICTURE: 1}
_WORTH_OF_OTHERS = 0.3
_WORTH_OF_AN_EMPTY_LIST = 3.5
# A title or a date, and in XML any text.
_LEAST_RICHNESS_ALONE = 3
_LEAST_RICHNESS_IN_XML = 1
# A title and a link.
_RICHNESS_OF_A_RECORD = 5
_MOST_DETAILS = 5
_MOST_SINGLE_RECORDS = 3
# More arrays than this at one place are groups of one list. Fewer are of several kinds if they share few keys.
_MOST_KINDS = 30
_LEAST_SHARED_KEYS = 0.4
# What is left of the worth of a list that describes the others, or that is a detail of each record in another.
_SIDE_LIST = 0.1
_SIDE_WORDS = word_set("""facet facets aggregations buckets filters included includes links menu menus nav
    navigation navigators breadcrumbs columns errors warnings meta pagination translations locales languages
    schema fields headers past""")
_LIST_WORDS = word_set("data items results records rows hits events entries value docs edges nodes features d")
_SELECTIONS = word_set("past previous archive archived featured highlights related popular recommended latest all")
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(r"[a-z][a-zA-Z_]*|[A-Z_]+")

_Lists = Iterator[tuple[ListPath, list[Tree]]]


@dataclass(frozen=True, slots=True)
class Candidate:
    path: ListPath
    count: int
    worth: float


def find_lists(tree: Tree) -> list[Candidate]:
    """Give a tree's lists, the likeliest first."""
    found = dict(islice(_Search().lists_in([tree], [None], ()), MOST_LISTS))
    described = {path: _described(records) for path, records in found.items()}
    richness = {path: _richness(parts) if found[path] else _WORTH_OF_AN_EMPTY_LIST for path, parts in described.items()}
    counts = {path: len(records) for path, records in found.items()}
    least_richness: float = _LEAST_RICHNESS_IN_XML
    if not isinstance(tree, XmlElement):
        least_richness = max([_LEAST_RICHNESS_ALONE, *(own + 1 for own in richness.values())])
    for path, own in _single_records(tree, least_richness):
        richness.setdefault(path, own)
        counts.setdefault(path, 1)
    candidates = []
    for path, count in counts.items():
        worth = richness[path] ** 2 * math.log2(2 + count)
        outer = [path[:end] for end in range(1, len(path)) if path[:end] in found]
        if any(_is_detail(described.get(path, []), described[other]) for other in outer):
            worth *= _SIDE_LIST
        if _is_named_as_side_list(path, count) or _joins_unlike_lists(path, found):
            worth *= _SIDE_LIST
        if path not in found and _is_envelope(path, counts):
            worth = 0
        candidates.append(Candidate(path, count, worth))
    return sorted(candidates, key=lambda candidate: -candidate.worth)


def _is_detail(inner: list[DataPart], outer: list[DataPart]) -> bool:
    """Tell a list inside each record, such as its files, from the records inside each group, such as a day's."""
    has_title, outer_has_title = (any(part.role is Role.TITLE for part in parts) for parts in (inner, outer))
    if outer_has_title and not has_title and _richness(outer) >= _RICHNESS_OF_A_RECORD:
        return True
    return _richness(outer) > _richness(inner) + 1


def _is_envelope(path: ListPath, counts: dict[ListPath, int]) -> bool:
    """Tell an object that has a title and a date for its list from one record that has a few details."""
    keys = path[:-1]
    fewest = _MOST_DETAILS if keys else 1
    return any(count > fewest for other, count in counts.items() if other[: len(keys)] == keys and other != path)


def _is_named_as_side_list(path: ListPath, count: int) -> bool:
    if any(not _SIDE_WORDS.isdisjoint(words_of(step)) for step in path if not step.startswith(HAVING)):
        return True
    return not count and len(path) > 1 and path[-2].lower() not in _LIST_WORDS


def _joins_unlike_lists(path: ListPath, found: Collection[ListPath]) -> bool:
    """Tell whether it joins lists such as "upcoming" and "past", and not those of several days or halls."""
    if any(other[:-2] == path[:-1] and other[-2].startswith(HAVING) for other in found if len(other) == len(path) + 1):
        return True
    if KEYED not in path[-2:]:
        return False
    holder = path[:-1] if path[-1] == KEYED else path[:-2]
    keys = [other[-2] for other in found if other[:-2] == holder and len(other) == len(holder) + 2]
    return any(not _SELECTIONS.isdisjoint(words_of(key)) for key in keys)


def _single_records(tree: Tree, least_richness: float) -> list[tuple[ListPath, float]]:
    """Find the objects outside all lists that are like a record, since a list of one may be written as its item."""
    best = []
    waiting: list[tuple[ListPath, Tree]] = [((), tree)]
    for path, node in islice(waiting, MOST_LISTS):
        if not isinstance(node, dict):
            continue
        waiting += [((*path, key), value) for key, value in node.items() if isinstance(value, dict)]
        is_root_element = isinstance(node, XmlElement) and len(path) < 2
        richness = _richness(_described([_without_lists(node, depth=1)]))
        if richness >= least_richness and not is_root_element:
            best.append(((*path, EACH), richness))
    return sorted(best, key=lambda single: -single[1])[:_MOST_SINGLE_RECORDS]


def _described(records: list[Tree]) -> list[DataPart]:
    flattener = Flattener()
    return ranked_parts([flattener.flatten(_without_lists(one)).parts for one in _spread(records, SAMPLED_RECORDS)])


def _richness(parts: list[DataPart]) -> float:
    """Tell how much a list's records say by themselves. Each further value of one kind adds less."""
    counts = dict.fromkeys(Role, 0)
    richness = 0.0
    for part in parts:
        counts[part.role] += 1
        richness += part.filled * _WORTH.get(part.role, _WORTH_OF_OTHERS) / counts[part.role] ** 2
    return richness


def _without_lists(node: Tree, depth: int = 6) -> Tree:
    if isinstance(node, list):
        return by_name(node[:SAMPLED_NODES])
    if not isinstance(node, dict):
        return node
    if not depth or (has_ids_as_keys(node) and _is_keyed(node)):
        return None
    return {key: _without_lists(value, depth - 1) for key, value in islice(node.items(), SAMPLED_NODES)}


def _spread(nodes: list[Tree], most: int) -> list[Tree]:
    return nodes[:: len(nodes) // most + 1]


class _Search:
    """Goes down a tree one place at a time, with all the nodes that a path leads to."""

    def __init__(self) -> None:
        self._places_left = MOST_PLACES

    def lists_in(self, nodes: list[Tree], parents: list[Tree], path: ListPath) -> _Lists:
        if len(path) > MAX_DATA_NESTING:
            raise data_too_deep()
        self._places_left -= 1
        if self._places_left < 0:
            return
        step = _step_for(_spread(nodes, SAMPLED_NODES))
        if step == EACH and len(nodes) > 1:
            for key, own in _kinds_of_arrays(nodes).items():
                yield from self._lists_by(step, own, [None] * len(own), (*path, HAVING + key))
        if step:
            yield from self._lists_by(step, nodes, parents, path)
        has_names_as_keys = step == KEYED and not any(
            has_ids_as_keys(keyed_entries(node)) for node in nodes[:1] if isinstance(node, dict)
        )
        is_also_an_object = step == EACH and len(nodes) <= _MOST_KINDS and XmlElement not in map(type, nodes)
        if not step or has_names_as_keys or is_also_an_object:
            yield from self._lists_under_keys(nodes, path)

    def _lists_by(self, step: str, nodes: list[Tree], parents: list[Tree], path: ListPath) -> _Lists:
        is_inner = not set(path).isdisjoint(STEPS)
        items = [item for node in nodes for item in items_of(node, step, keeps_arrays=True) or ()]
        sample = _spread(items, SAMPLED_NODES)
        if step == EACH and len(nodes) == 1 and _has_unlike_items(items):
            for number, item in enumerate(nodes[0]):
                yield from self.lists_in([opened(item)], [None], (*path, str(number)))
            return
        path = (*path, step)
        if step == KEYED:
            sample = [content_of(item) for item in sample]
        if any(map(_holds_records, sample)):
            inner = [content_of(item) for item in items] if step == KEYED else items
            yield from self.lists_in(inner, [None] * len(inner), path)
            return
        if step != KEYED and any(isinstance(item, list) for item in sample):
            tables = zip(nodes, parents, strict=True)
            items = [item for node, parent in tables for item in items_of(node, step, parent) or ()]
        has_objects = any(isinstance(item, dict) for item in _spread(items, SAMPLED_NODES))
        if not is_inner or (has_objects and not by_name(items[:SAMPLED_RECORDS])):
            yield path, items
        if has_objects:
            yield from self._lists_under_keys(items, path)

    def _lists_under_keys(self, nodes: list[Tree], path: ListPath) -> _Lists:
        objects = [node for node in nodes if isinstance(node, dict)]
        keys: dict[str, None] = {}
        for node in _spread(objects, SAMPLED_NODES):
            keys.update((key, None) for key in node if isinstance(child_of(node, key), dict | list))
        for key in islice(keys, SAMPLED_NODES * 5):
            if key not in STEPS:
                holders = [node for node in objects if key in node]
                yield from self.lists_in([child_of(node, key) for node in holders], holders, (*path, key))


def _step_for(nodes: list[Tree]) -> str:
    """Say in which way these nodes hold several items. Blank if they do not."""
    arrays = [node for node in nodes if isinstance(node, list)]
    if arrays:
        return HEADED if _has_header(arrays[0]) else EACH
    objects = [node for node in nodes if isinstance(node, dict) and node]
    if not objects:
        return ""
    if all(map(_is_keyed, objects)):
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
    by_key = {}
    for kind in kinds if len(kinds) > 1 else ():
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
    if len(items) > MOST_PLACES_IN_AN_ARRAY or not any(
        isinstance(item, list) and _holds_records(item) for item in items
    ):
        return False
    return not all(isinstance(item, list) for item in items)


def _holds_records(item: Tree) -> bool:
    """Tell whether an item of a list is itself a list of records, and no record."""
    if isinstance(item, list):
        return bool(item) and isinstance(item[0], dict)
    return isinstance(item, dict) and has_ids_as_keys(item) and _is_keyed(item)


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
    fewest = 2 if is_of_lists and not stands_among_others else FEWEST_NAMED_ITEMS
    return sum(map(bool, values)) >= fewest and _are_alike(values)


def _are_alike(values: list[Tree]) -> bool:
    """Tell whether objects, or the first objects of arrays, have most of their keys in common."""
    firsts = [value[0] if isinstance(value, list) else value for value in values if value]
    if not firsts or not all(isinstance(first, dict) for first in firsts):
        return False
    shared = set(firsts[0]).intersection(*firsts)
    return len(shared) >= 2 and all(2 * len(shared) > len(first) for first in firsts)


def _has_columns(node: dict[str, Tree]) -> bool:
    columns = [value for value in node.values() if isinstance(value, list)]
    if len(columns) < 2 or 2 * len(columns) <= len(node) or len(set(map(len, columns))) > 1:
        return False
    return len(columns[0]) > 1 and not any(isinstance(column[0], dict | list) for column in columns)
