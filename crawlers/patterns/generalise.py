"""Turns marked rows into node-lists, generalises those, and compiles all that result into the pattern graph.

Node-lists are sorted into branches: runs of fields that are looked for together. A label, such as "Where:" or "size=",
opens a branch, which runs until the next label. Within a branch, rows swap the text between their fields, fields change
places or are left out, and `connectors` loosens each text.
"""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, takewhile
from typing import NamedTuple

from crawlers.patterns.brackets import CLOSING
from crawlers.patterns.connectors import (
    FieldSummary,
    attached_prefix,
    connectors_behind_label,
    connectors_between,
    connectors_to_end_of_line,
)
from crawlers.patterns.dafsa import DIGITS, GAP, SKIP, WILDCARDS, Branch, Dafsa, Node, Slot, Weight
from crawlers.patterns.marks import Mark
from crawlers.patterns.tokens import PartCorpus, mask_numbers, trailing_separator

# More words than this before a mark are a sentence.
MOST_LABEL_WORDS = 5
# A value that stands further than this many separators from its label is not found by counting them.
MOST_SKIPS = 2
# Fewer rows than this cannot show which words are labels.
LEAST_ROWS_FOR_LABELS = 3

# No label is longer, so the expressions need look no further back.
_LONGEST_LABEL = 50
_LINE_LABEL = re.compile(r"\n[^\w\n]{0,4}[^\W\d_][^\n\x01\x02]{0,38}\n?\Z")
_INLINE_LABEL = re.compile(r"(?:(?<=[|;•·] )|(?<= [-–—/] ))[^\W\d_][^\n\x01\x02|;•·:=]{0,30}[:：] ?\Z")
_LABELLED_LINE = re.compile(r"(\n[^\W\d_][^\n\x01\x02:]{0,30}: )([^\n\x02:]{1,80})")
_KEY = re.compile(r""" [^\W\d_][\w.-]{0,30}=["']?\Z""")
_ENDS_IN_COLON_OR_EQUALS = re.compile(r"""[:：=][\s"']?\Z""")
_ENDS_IN_DASH = re.compile(r" [-–] \Z")

# The marks of one part, in reading order.
SlotMarks = list[tuple[Slot, Mark]]

# A parse that finds a field is preferred to one that does without it.
OMISSION_COST = 3.0
# Paths past more neighbouring fields than this would make the graph grow with the square of their number.
MOST_OMITTED = 2
# A shorter text between two fields, such as a comma, stands anywhere. A longer one is prose, and will not recur.
TELLING_SEPARATOR_LENGTHS = range(3, 21)

_ATTACHES_TO_LEFT = re.compile(rf"""[\w{DIGITS}%°”"'{re.escape(CLOSING)}]""")

# Two slots that follow each other. None is the edge of the part.
_SlotPair = tuple[Slot | None, Slot | None]
# The texts seen between each pair, in rows whose fields come in compatible orders.
_Arrangement = dict[_SlotPair, list[str]]


@dataclass(frozen=True, slots=True)
class NodeList:
    """One marked row as a branch sees it."""

    slots: tuple[Slot, ...]
    # The text before, between and after the slots, with numbers masked and a gap for each mark of another branch.
    texts: tuple[str, ...]


def sort_into_branches(
    part: str, marked: Sequence[tuple[str, SlotMarks]], corpus: PartCorpus
) -> dict[Branch, list[NodeList]]:
    """Give each branch a node-list for each row. `marked` has the text and the marks that each row has in the part."""
    rows = [(text, marks, _branch_labels(text, marks, corpus)) for text, marks in marked if text]
    branches = {}
    for label in dict.fromkeys(label for _, _, labels in rows for label in labels):
        branches[Branch(part, label)] = [_node_list(text, marks, labels, label) for text, marks, labels in rows]
    return branches


def interchangeable_slots(node_lists: Sequence[NodeList]) -> set[Slot]:
    """Find the fields that marked rows have in the very same place, so that only their values tell them apart."""
    by_surroundings: dict[tuple[tuple[Slot, ...], ...], set[Slot]] = {}
    for node_list in node_lists:
        for index, slot in enumerate(node_list.slots):
            surroundings = (node_list.slots[:index], node_list.slots[index + 1 :])
            by_surroundings.setdefault(surroundings, set()).add(slot)
    return {slot for slots in by_surroundings.values() if len(slots) > 1 for slot in slots}


def _node_list(text: str, marks: SlotMarks, labels: list[str], own_label: str) -> NodeList:
    slots = []
    texts = [""]
    position = 0
    for (slot, mark), label in zip(marks, labels, strict=True):
        texts[-1] += mask_numbers(text[position : mark.start])
        position = mark.end
        if label == own_label:
            slots.append(slot)
            texts.append("")
        else:
            texts[-1] += GAP
    texts[-1] += mask_numbers(text[position:])
    return NodeList(tuple(slots), tuple(texts))


def _branch_labels(text: str, marks: SlotMarks, corpus: PartCorpus) -> list[str]:
    """Give for each mark the label of its branch, which is blank until the first label."""
    if not marks:
        return []
    starts = [0, *(mark.end for _, mark in marks)]
    befores = [mask_numbers(text[start : mark.start]) for start, (_, mark) in zip(starts, marks, strict=False)]
    befores[0] = "\n" + befores[0]

    is_form = _is_form(befores, corpus)
    found = [_label_before(before, corpus, is_form) for before in befores]
    if _is_opening_phrase(text, found):
        found[0] = ""
    labels: list[str] = []
    current = ""
    for label in found:
        if label and label not in labels:
            current = label
        labels.append(current)
    return labels


def _is_form(befores: list[str], corpus: PartCorpus) -> bool:
    """Whether the row is made of labelled values, so that even a label which no other row has counts."""
    if len(corpus.texts) < LEAST_ROWS_FOR_LABELS:
        return True
    return sum(bool(_label_before(before, corpus, is_form=True)) for before in befores) > 1


def _is_opening_phrase(text: str, labels: list[str]) -> bool:
    """The first words of a one-line text are part of its layout, unless more labels follow."""
    first, *others = labels
    return first.startswith("\n") and "\n" not in text and not any(others)


def _label_before(before: str, corpus: PartCorpus, is_form: bool) -> str:
    return _adjacent_label(before, corpus, is_form) or _label_of_line(before, corpus)


def _adjacent_label(before: str, corpus: PartCorpus, is_form: bool) -> str:
    """Find the label that the text ends with. The less it looks like one, the more rows must have it."""
    end = before[-_LONGEST_LABEL:]
    match = _KEY.search(end) or _LINE_LABEL.search(end) or _INLINE_LABEL.search(end)
    if match is None or len(match.group().split()) > MOST_LABEL_WORDS:
        return ""
    label = match.group()
    if _ENDS_IN_COLON_OR_EQUALS.search(label):
        is_label = is_form or corpus.recurs(label)
    elif _ENDS_IN_DASH.search(label):
        is_label = is_form or corpus.is_common(label)
    else:
        is_label = corpus.is_common(label)
    return label if is_label else ""


def _label_of_line(before: str, corpus: PartCorpus) -> str:
    """Find a label with unmarked words between it and the mark, as in "Date: Monday <date>"."""
    line_start = before.rfind("\n")
    if line_start < 0 or not corpus.has_lines:
        return ""
    match = _LABELLED_LINE.fullmatch(before, line_start)
    if match is None:
        return ""
    label, words = match.groups()
    separator = trailing_separator(words)
    if not separator or corpus.count(label) < LEAST_ROWS_FOR_LABELS or words.count(separator) > MOST_SKIPS:
        return ""
    return label + (SKIP + separator) * words.count(separator)


# From node-lists to the graph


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
    for node_list in [*node_lists, *_with_fields_exchanged(node_lists)]:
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


def _with_fields_exchanged(node_lists: Sequence[NodeList]) -> Iterator[NodeList]:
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
    separators = dict.fromkeys(one.text for one in seen if one.left and one.right and _is_telling_separator(one.text))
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
                foreign = [text for text in separators if text not in interval.text and text not in weight.unexpected]
                weight = weight._replace(unexpected=(*weight.unexpected, *foreign))
            cost = weight.cost + OMISSION_COST * len(interval.omits) - corpus.evidence(connector)
            weight = weight._replace(cost=round(cost, 2), omits=interval.omits, may_hide_field=interval.may_hide_field)
            yield interval, connector, weight


def _is_telling_separator(text: str) -> bool:
    """Whether a gap that holds this text, which parts two other fields, has probably run past those fields."""
    return bool(text.strip()) and len(text) in TELLING_SEPARATOR_LENGTHS and WILDCARDS.keys().isdisjoint(text)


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
    suffix = ""
    prefix = ""
    if not at_end:
        prefix = attached_prefix(text)
    rest = text.removesuffix(prefix)
    if not at_start:
        suffix = _attached_suffix(rest)
    return suffix, rest.removeprefix(suffix), prefix


def _attached_suffix(text: str) -> str:
    """Find what belongs to the field before the text, like "kg" or a closing bracket."""
    return "".join(takewhile(_ATTACHES_TO_LEFT.match, text))
