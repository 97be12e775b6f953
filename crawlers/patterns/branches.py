"""Turns marked rows into node-lists, sorted into branches: runs of fields that are looked for together.

A label, such as "Where:" or "size=", opens a branch, which runs until the next label.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crawlers.patterns.corpus import PartCorpus, mask_numbers
from crawlers.patterns.marks import Mark
from crawlers.patterns.nodes import GAP, SKIP, Branch, Slot
from crawlers.patterns.tokens import trailing_separator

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
