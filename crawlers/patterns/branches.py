"""Sorts the marks of one part into strands: runs of fields that are looked for together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crawlers.patterns.corpus import Corpus, mask_numbers
from crawlers.patterns.joints import separator_before
from crawlers.patterns.marks import Mark
from crawlers.patterns.nodes import GAP, SKIP, Branch, Slot

LONGEST_LABEL = 50
MOST_LABEL_WORDS = 5
MOST_SKIPS = 2

_LINE_LABEL = re.compile(r"\n[^\w\n]{0,4}[^\W\d_][^\n\x01\x02]{0,38}\n?\Z")
_INLINE_LABEL = re.compile(r"(?:(?<=[|;•·] )|(?<= [-–—/] ))[^\W\d_][^\n\x01\x02|;•·:=]{0,30}[:：] ?\Z")
_LABELLED_LINE = re.compile(r"(\n[^\W\d_][^\n\x01\x02:]{0,30}: )([^\n\x02:]{1,80})")
_KEY = re.compile(r""" [^\W\d_][\w.-]{0,30}=["']?\Z""")
_ASSIGNS = re.compile(r"""(?:[:：=][\s"']?| [-–] )\Z""")

Marks = list[tuple[Slot, Mark]]


@dataclass(frozen=True, slots=True)
class Chain:
    """One marked row as a strand sees it: its slots, and the generalised text before, between and after them."""

    slots: tuple[Slot, ...]
    betweens: tuple[str, ...]


def sort_into_strands(part: str, marked: Sequence[tuple[str, Marks]], corpus: Corpus) -> dict[Branch, list[Chain]]:
    """A label opens a strand, which runs until the next label. `marked` has each row's text and its marks in order."""
    rows = [(text, marks, _strand_labels(text, marks, corpus)) for text, marks in marked if text]
    return {
        Branch(part, label): [_chain(text, marks, [own == label for own in labels]) for text, marks, labels in rows]
        for label in dict.fromkeys(label for _, _, labels in rows for label in labels)
    }


def _strand_labels(text: str, marks: Marks, corpus: Corpus) -> list[str]:
    """For each mark, the label of its strand: "" until the first label."""
    padded, ends = f"\n{text}", [0, *(mark.end + 1 for _, mark in marks)]
    befores = [mask_numbers(padded[end : mark.start + 1]) for end, (_, mark) in zip(ends, marks, strict=False)]
    is_form = len(corpus.texts) < 3 or sum(bool(_label(before, corpus, True)) for before in befores) > 1
    found = [_label(before, corpus, is_form) for before in befores]
    # The first words of a one-line text are part of its layout, unless more labels follow.
    if found and found[0].startswith("\n") and "\n" not in text and not any(found[1:]):
        found[0] = ""
    labels: list[str] = []
    for label in found:
        labels.append(label if label and label not in labels else labels[-1] if labels else "")
    return labels


def _label(before: str, corpus: Corpus, is_form: bool) -> str:
    """The label that ends the text before a mark. One that no other row has counts only among other labels."""
    return _adjacent_label(before, corpus, is_form) or _label_of_line(before, corpus)


def _label_of_line(before: str, corpus: Corpus) -> str:
    """A label with unmarked words between it and the mark, as in "Date: Monday <date>"."""
    match = _LABELLED_LINE.fullmatch(before, before.rfind("\n")) if "\n" in before else None
    if match is None or corpus.count(match[1]) < 3 or not corpus.has_lines:
        return ""
    separator = separator_before(match[2])
    count = match[2].count(separator) if separator else 0
    return match[1] + (SKIP + separator) * count if 0 < count <= MOST_SKIPS else ""


def _adjacent_label(before: str, corpus: Corpus, is_form: bool) -> str:
    end = before[-LONGEST_LABEL:]
    match = _KEY.search(end) or _LINE_LABEL.search(end) or _INLINE_LABEL.search(end)
    if match is None or len(match.group().split()) > MOST_LABEL_WORDS:
        return ""
    label = match.group()
    if _ASSIGNS.search(label):
        return label if is_form or corpus.share(label) >= (0.5 if label.endswith(("- ", "– ")) else 0.01) else ""
    return label if corpus.share(label) >= 0.5 else ""


def _chain(text: str, marks: Marks, belongs: list[bool]) -> Chain:
    slots, betweens, position = [], [""], 0
    for (slot, mark), is_own in zip(marks, belongs, strict=True):
        betweens[-1] += mask_numbers(text[position : mark.start])
        position = mark.end
        if is_own:
            slots.append(slot)
            betweens.append("")
        else:
            betweens[-1] += GAP
    betweens[-1] += mask_numbers(text[position:])
    return Chain(tuple(slots), tuple(betweens))


def alternatives(chains: Sequence[Chain]) -> set[Slot]:
    """Fields that marked rows have in the very same place, so that only their values tell them apart."""
    places: dict[tuple[tuple[Slot, ...], ...], set[Slot]] = {}
    for chain in chains:
        for index, slot in enumerate(chain.slots):
            places.setdefault((chain.slots[:index], chain.slots[index + 1 :]), set()).add(slot)
    return {slot for slots in places.values() if len(slots) > 1 for slot in slots}
