"""Puts a tree's lists in order: the one that a person most likely wants to follow comes first."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from crawlers.field_names import words_of
from crawlers.formats.data.finding import MOST_LISTS, SAMPLED_NODES, SAMPLED_RECORDS, is_keyed, records_by_path
from crawlers.formats.data.records import CELL_KEYS, Flattener, by_name
from crawlers.formats.data.roles import DataPart, Role, ranked_parts, word_set
from crawlers.formats.data.trees import EACH, HAVING, KEYED, ListPath, Tree, XmlElement, has_ids_as_keys
from crawlers.formats.limits import spread

_RICHNESS = {
    Role.TITLE: 3,
    Role.MOMENT: 3,
    Role.LINK: 2,
    Role.PROSE: 1.5,
    Role.PLACE: 1.5,
    Role.TEXT: 1,
    Role.PICTURE: 1,
}
_RICHNESS_OF_OTHERS = 0.3
_RICHNESS_OF_AN_EMPTY_LIST = 3.5
# That of a title and a link.
_RICHNESS_OF_A_RECORD = 5
# An object that stands alone needs a title or a date to count as a list of one, and in XML any text.
_LEAST_RICHNESS_ALONE = 3
_LEAST_RICHNESS_IN_XML = 1
_MOST_SINGLE_RECORDS = 3
# With a longer list than this inside it, such an object is only that list's envelope.
_MOST_DETAILS = 5
_JUDGED_DEPTH = 6

# What is left of the worth of a list that describes the others, or that is a detail of each record in another.
_SIDE_LIST = 0.1
_SIDE_WORDS = word_set("""facet facets aggregations buckets filters included includes links menu menus nav
    navigation navigators breadcrumbs columns cols errors warnings meta pagination translations locales languages
    schema fields headers past""")
_LIST_WORDS = word_set("data items results records rows hits events entries value docs edges nodes features d")
_SELECTIONS = word_set("past previous archive archived featured highlights related popular recommended latest all")


@dataclass(frozen=True)
class Candidate:
    path: ListPath
    count: int
    # The values that its records have outside their own lists.
    parts: list[DataPart]

    @classmethod
    def of(cls, path: ListPath, records: list[Tree], depth: int = _JUDGED_DEPTH) -> "Candidate":
        flattener = Flattener()
        rows = [flattener.flatten(_without_lists(one, depth)).parts for one in spread(records, SAMPLED_RECORDS)]
        return cls(path, len(records), ranked_parts(rows))

    @cached_property
    def richness(self) -> float:
        """How much its records say. Each further value of one kind adds less."""
        if not self.count:
            return _RICHNESS_OF_AN_EMPTY_LIST
        counts = dict.fromkeys(Role, 0)
        richness = 0.0
        for part in self.parts:
            counts[part.role] += 1
            richness += part.filled * _RICHNESS.get(part.role, _RICHNESS_OF_OTHERS) / counts[part.role] ** 2
        return richness

    @property
    def has_title(self) -> bool:
        return any(part.role is Role.TITLE for part in self.parts)


def find_lists(tree: Tree) -> list[Candidate]:
    """Give a tree's lists, the likeliest first."""
    lists = {path: Candidate.of(path, records) for path, records in records_by_path(tree).items()}
    singles = [single for single in _single_records(tree, lists) if single.path not in lists]
    return sorted([*lists.values(), *singles], key=lambda candidate: -_worth(candidate, lists))


def _worth(candidate: Candidate, lists: dict[ListPath, Candidate]) -> float:
    path = candidate.path
    if path not in lists and _is_envelope(path, lists):
        return 0
    worth = candidate.richness**2 * math.log2(2 + candidate.count)
    outer = [lists[path[:end]] for end in range(1, len(path)) if path[:end] in lists]
    if any(_is_detail(candidate, other) for other in outer):
        worth *= _SIDE_LIST
    if _is_named_as_side_list(candidate) or _joins_unlike_lists(path, lists):
        worth *= _SIDE_LIST
    return worth


def _is_detail(inner: Candidate, outer: Candidate) -> bool:
    """Tell a list inside each record, such as its files, from the records inside each group, such as a day's."""
    if outer.has_title and not inner.has_title and outer.richness >= _RICHNESS_OF_A_RECORD:
        return True
    return outer.richness > inner.richness + 1


def _is_envelope(path: ListPath, lists: dict[ListPath, Candidate]) -> bool:
    """Tell an object that has a title and a date for its list from one record that has a few details."""
    keys = path[:-1]
    longest = max((other.count for other in lists.values() if other.path[: len(keys)] == keys), default=0)
    is_root = not keys
    return longest > _MOST_DETAILS or (is_root and longest > 1)


def _is_named_as_side_list(candidate: Candidate) -> bool:
    path = candidate.path
    if any(not _SIDE_WORDS.isdisjoint(words_of(step)) for step in path if not step.startswith(HAVING)):
        return True
    return not candidate.count and len(path) > 1 and path[-2].lower() not in _LIST_WORDS


def _joins_unlike_lists(path: ListPath, lists: dict[ListPath, Candidate]) -> bool:
    """Tell whether it joins lists of several kinds, or such as "upcoming" and "past", rather than those of days."""
    if any(step.startswith(HAVING) for step in _steps_to_lists_in(path[:-1], lists)):
        return True
    if KEYED not in path[-2:]:
        return False
    holder = path[:-2]
    if path[-1] == KEYED:
        holder = path[:-1]
    return any(not _SELECTIONS.isdisjoint(words_of(key)) for key in _steps_to_lists_in(holder, lists))


def _steps_to_lists_in(holder: ListPath, lists: dict[ListPath, Candidate]) -> list[str]:
    return [path[-2] for path in lists if len(path) == len(holder) + 2 and path[:-2] == holder]


def _single_records(tree: Tree, lists: dict[ListPath, Candidate]) -> list[Candidate]:
    """Find the objects outside all lists that are like a record, since a list of one may be written as its item."""
    least_richness: float = _LEAST_RICHNESS_IN_XML
    if not isinstance(tree, XmlElement):
        least_richness = max([_LEAST_RICHNESS_ALONE, *(other.richness + 1 for other in lists.values())])
    singles = []
    waiting: list[tuple[ListPath, Tree]] = [((), tree)]
    for path, node in islice(waiting, MOST_LISTS):
        if not isinstance(node, dict):
            continue
        waiting += [((*path, key), value) for key, value in node.items() if isinstance(value, dict)]
        is_root_element = isinstance(node, XmlElement) and len(path) < 2
        single = Candidate.of((*path, EACH), [node], depth=1)
        if single.richness >= least_richness and not is_root_element:
            singles.append(single)
    return sorted(singles, key=lambda single: -single.richness)[:_MOST_SINGLE_RECORDS]


def _without_lists(node: Tree, depth: int) -> Tree:
    if isinstance(node, list):
        return by_name(node[:SAMPLED_NODES])
    if not isinstance(node, dict):
        return node
    if not depth or (has_ids_as_keys(node) and is_keyed(node)):
        return None
    own = dict(islice(node.items(), SAMPLED_NODES))
    return own | {key: _without_lists(value, depth - 1) for key, value in own.items() if key not in CELL_KEYS}
