"""Generalises the node-lists of the marked rows, and compiles all that result into the pattern graph.

Rows swap the text between their fields, fields change places or are left out, and `connectors` loosens each text.
"""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, takewhile
from typing import NamedTuple

from crawlers.patterns.branches import NodeList
from crawlers.patterns.connectors import (
    FieldSummary,
    attached_prefix,
    connectors_behind_label,
    connectors_between,
    connectors_to_end_of_line,
)
from crawlers.patterns.corpus import PartCorpus
from crawlers.patterns.dafsa import Dafsa
from crawlers.patterns.nodes import DIGITS, GAP, WILDCARDS, Branch, Node, Slot, Weight
from crawlers.patterns.tokens import CLOSING

# A parse that finds a field is preferred to one that does without it.
OMISSION_COST = 3.0
# Paths past more neighbouring fields than this would make the graph grow with the square of their number.
MOST_OMITTED = 2

_ATTACHES_TO_LEFT = re.compile(rf"""[\w{DIGITS}%°”"'{re.escape(CLOSING)}]""")

# Two slots that follow each other. None is the edge of the part.
_SlotPair = tuple[Slot | None, Slot | None]
# The texts seen between each pair, in rows whose fields come in compatible orders.
_Arrangement = dict[_SlotPair, list[str]]


class _Interval(NamedTuple):
    """A text that stands, or could stand, between two slots."""

    left: Slot | None
    text: str
    right: Slot | None
    omits: tuple[Slot, ...] = ()
    may_hide_field: bool = False


def build_graph(
    branches: Mapping[Branch, Sequence[NodeList]],
    fields: Mapping[Slot, FieldSummary],
    corpora: Mapping[str, PartCorpus],
) -> Dafsa[Node]:
    """Build the minimal DAFSA of all node-lists that those of the marked rows give rise to."""
    steps: list[tuple[Hashable, list[Node], Hashable]] = []
    for branch, node_lists in branches.items():
        weights: dict[tuple[Slot | None, str, Slot | None], Weight] = {}
        found = []
        for number, arrangement in enumerate(_arrangements(node_lists)):
            steps.append(("start", [branch], (branch, number, None)))
            for interval, connector, weight in _connectors(arrangement, branch.label, fields, corpora[branch.part]):
                key = (interval.left, connector, interval.right)
                if key in weights:
                    weight = _merge_weights(weights[key], weight)
                weights[key] = weight
                found.append((number, key))
        for number, (left, connector, right) in dict.fromkeys(found):
            nodes: list[Node] = [*connector, weights[left, connector, right]]
            if right:
                steps.append(((branch, number, left), [*nodes, right], (branch, number, right)))
            else:
                steps.append(((branch, number, left), nodes, "end"))
    return Dafsa.from_paths(steps, "start", "end")


def _merge_weights(one: Weight, other: Weight) -> Weight:
    """Give a connector that was arrived at in two ways the more lenient weight."""
    best = min(one, other, key=lambda weight: (weight.departures, weight.cost))
    if bool(one.departures) != bool(other.departures):
        return best
    return best._replace(
        unexpected=tuple(text for text in one.unexpected if text in other.unexpected),
        has_long_gap=one.has_long_gap or other.has_long_gap,
        is_fallback=one.is_fallback and other.is_fallback,
    )


def _arrangements(node_lists: Sequence[NodeList]) -> list[_Arrangement]:
    """Group the rows that can swap their texts, which all can unless they put fields in opposite orders."""
    arrangements: list[_Arrangement] = []
    for node_list in [*node_lists, *_exchanged(node_lists)]:
        if not node_list.slots:
            continue
        pairs: list[_SlotPair] = list(pairwise([None, *node_list.slots, None]))
        arrangement = next((known for known in arrangements if _is_acyclic([*known, *pairs])), None)
        if arrangement is None:
            arrangement = {}
            arrangements.append(arrangement)
        for pair, text in zip(pairs, node_list.texts, strict=True):
            if text not in arrangement.setdefault(pair, []):
                arrangement[pair].append(text)
    return arrangements


def _exchanged(node_lists: Sequence[NodeList]) -> Iterator[NodeList]:
    """Two fields that can each take the other's place alone may also come together in either order."""
    orders = {node_list.slots for node_list in node_lists}
    for node_list in node_lists:
        for index, (one, other) in enumerate(pairwise(node_list.slots)):
            before = node_list.slots[:index]
            after = node_list.slots[index + 2 :]
            if (*before, one, *after) in orders and (*before, other, *after) in orders:
                yield NodeList((*before, other, one, *after), node_list.texts)


def _is_acyclic(pairs: list[_SlotPair]) -> bool:
    order = TopologicalSorter[Slot]()
    for left, right in pairs:
        if left and right:
            order.add(right, left)
    try:
        order.prepare()
    except CycleError:
        return False
    return True


def _connectors(
    arrangement: _Arrangement, label: str, fields: Mapping[Slot, FieldSummary], corpus: PartCorpus
) -> Iterator[tuple[_Interval, str, Weight]]:
    """Loosen each text of an arrangement into connectors, and give each its full weight."""
    seen = [_Interval(left, text, right) for (left, right), texts in arrangement.items() for text in texts]
    landmarks = dict.fromkeys(one.text for one in seen if one.left and one.right and _is_landmark(one.text))
    for interval in [*seen, *_omissions(arrangement, fields, keeps_first=bool(label))]:
        left = interval.left and fields[interval.left]
        right = interval.right and fields[interval.right]
        if label and not left:
            found = connectors_behind_label(label, right, corpus)
        elif label and left and not right:
            found = connectors_to_end_of_line(interval.text, label, left, corpus)
        else:
            found = connectors_between(interval.text, left, right, corpus)
        for connector, weight in found:
            if _is_far_fetched(interval, weight):
                continue
            if GAP in connector and not weight.has_long_gap:
                strange = [text for text in landmarks if text not in interval.text and text not in weight.unexpected]
                weight = weight._replace(unexpected=(*weight.unexpected, *strange))
            cost = weight.cost + OMISSION_COST * len(interval.omits) - corpus.evidence(connector)
            weight = weight._replace(cost=round(cost, 2), omits=interval.omits, may_hide_field=interval.may_hide_field)
            yield interval, connector, weight


def _is_landmark(between: str) -> bool:
    return len(between.strip()) > 0 and 2 < len(between) <= 20 and WILDCARDS.keys().isdisjoint(between)


def _is_far_fetched(interval: _Interval, weight: Weight) -> bool:
    """A connector that drops a field and allows any text in its place would fit every row."""
    return bool(interval.omits) and weight.allows_extra_text


def _omissions(
    arrangement: _Arrangement, fields: Mapping[Slot, FieldSummary], keeps_first: bool
) -> Iterator[_Interval]:
    """Make up the texts that would stand between two fields in a row that lacks those in between."""
    pending: list[tuple[Slot | None, str, tuple[Slot, ...]]] = []
    for (left, right), texts in arrangement.items():
        if right and (left or not keeps_first):
            pending.append((left, texts[0], (right,)))
    # The list grows as it is walked: an omission is extended by the field that follows it.
    for left, before, omitted in pending:
        for (source, right), (after, *_) in arrangement.items():
            if source != omitted[-1] or (left is None and right is None):
                continue
            if (left, right) not in arrangement:
                may_hide = _may_hide(omitted, left, before, fields) or _may_hide(omitted, right, after, fields)
                for text in _close_up(before, after, at_start=left is None, at_end=right is None):
                    yield _Interval(left, text, right, omitted, may_hide)
            if right and len(omitted) < MOST_OMITTED:
                pending.append((left, before, (*omitted, right)))


def _may_hide(
    omitted: tuple[Slot, ...], neighbour: Slot | None, separator: str, fields: Mapping[Slot, FieldSummary]
) -> bool:
    """Free text can take in other free text unnoticed, and anything that only a space parts from it."""
    if neighbour is None or fields[neighbour].rigid:
        return False
    return not separator.strip(" ") or not all(fields[slot].rigid for slot in omitted)


def _close_up(before: str, after: str, at_start: bool, at_end: bool) -> list[str]:
    """Join the texts around a field that is left out. It takes one of its two separators with it."""
    suffix, first, _ = _split_interval(before, at_start, at_end=False)
    _, second, prefix = _split_interval(after, at_start=False, at_end=at_end)
    if at_start:
        return [first + prefix]
    if at_end:
        return [suffix + second]
    texts = dict.fromkeys([suffix + first + prefix, suffix + second + prefix])
    return [text for text in texts if text]


def _split_interval(text: str, at_start: bool, at_end: bool) -> tuple[str, str, str]:
    """Split a text into what belongs to the field on its left, a separator, and what belongs to that on its right."""
    suffix = prefix = ""
    if not at_end:
        prefix = attached_prefix(text)
    rest = text.removesuffix(prefix)
    if not at_start:
        suffix = _attached_suffix(rest)
    return suffix, rest.removeprefix(suffix), prefix


def _attached_suffix(text: str) -> str:
    """Find what belongs to the field before the text, like "kg" or a closing bracket."""
    return "".join(takewhile(_ATTACHES_TO_LEFT.match, text))
