"""Excerpts of long pages: short pages with the same markup, on which marks can be tried at once.

Learning and reading take time for every row. An excerpt keeps the rows around the marks and those that a person is
looking at. No extractor that is learned from it is stored.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape, unescape
from itertools import pairwise

from crawlers.attribute_values.elements import element_numbers, page_elements
from crawlers.formats import Element, Page
from crawlers.formats.attributes import attribute_part, split_part
from crawlers.formats.html.parsing import VOID_TAGS
from crawlers.formats.page import TextNode
from crawlers.patterns.marks import Mark
from crawlers.training.training_set import Place, Snapshot, TrainingExample, TrainingSet

# All in characters of the page's text. A shorter page is read whole.
LONG_PAGE = 24_000
# An element with less text is kept whole or not at all.
LONG_ELEMENT = 3000
# How much is kept at the start of a long element, and on each side of what is asked for.
OPENING = 500
MARGIN = 200

# Of how many kinds the nearest earlier sibling is kept, as a possible heading.
MOST_HEADINGS = 6
# In siblings.
LONGEST_ROW = 16
# A page that describes more records in schema.org terms keeps only those that the excerpt names.
MOST_DESCRIBED = 100

# Unlike a record, a venue or a performer that the text does not name has none of these.
_KEYS_OF_RECORDS = frozenset({"startDate", "offers", "datePublished", "datePosted"})

_Node = Element | TextNode


@dataclass(frozen=True)
class Excerpt:
    snapshot: Snapshot
    # The stretches of the whole page's text that it has, and where each starts in its own.
    stretches: list[Place]
    starts: list[int]
    # For each of its elements, the number that it has in the whole page.
    numbers: list[int]

    def in_excerpt(self, example: TrainingExample) -> TrainingExample:
        marks = []
        for mark in example.marks:
            start, end = self._place_in_excerpt(mark.start, mark.end)
            part = mark.part
            if mark.is_on_attribute:
                number, attribute = split_part(part)
                part = attribute_part(bisect_left(self.numbers, number), attribute)
            marks.append(Mark(mark.field, part, start, end))
        place = example.place and self._place_in_excerpt(*example.place)
        return replace(example, marked_on=self.snapshot, marks=tuple(marks), place=place)

    def _place_in_excerpt(self, start: int, end: int) -> Place:
        index = max(0, bisect_right(self.stretches, start, key=lambda stretch: stretch[0]) - 1)
        shift = self.starts[index] - self.stretches[index][0]
        return start + shift, end + shift

    def mark_in_whole(self, mark: Mark) -> Mark:
        part = mark.part
        if mark.is_on_attribute:
            number, attribute = split_part(part)
            part = attribute_part(self.numbers[number], attribute)
        return Mark(mark.field, part, *self.place_in_whole(mark.start, mark.end))

    def place_in_whole(self, start: int, end: int) -> Place:
        index = self._index_at(start)
        shift = self.stretches[index][0] - self.starts[index]
        return start + shift, end + shift

    def is_beside_cut(self, start: int, end: int) -> bool:
        """Tell whether text was left out in or next to a place. A row there may be part of one, or parts of two."""
        return self._index_at(start - 2) != self._index_at(end + 1)

    def _index_at(self, offset: int) -> int:
        return max(0, bisect_right(self.starts, offset) - 1)


def shortened(
    training_set: TrainingSet, in_view: Mapping[Snapshot, Place] | None = None
) -> tuple[TrainingSet, dict[Snapshot, Excerpt]]:
    """Put excerpts in the place of the long snapshots, and give those too. The examples keep their order."""
    excerpts = {}
    for snapshot in training_set.snapshots:
        examples = [example for example in training_set.examples if example.marked_on == snapshot]
        wanted = [(stretch.start, stretch.end) for example in examples for stretch in example.stretches]
        if in_view and snapshot in in_view:
            wanted.append(in_view[snapshot])
        excerpt = excerpt_of(snapshot, wanted)
        if excerpt:
            excerpts[snapshot] = excerpt
    examples = []
    for example in training_set.examples:
        if isinstance(example.marked_on, Snapshot) and example.marked_on in excerpts:
            example = excerpts[example.marked_on].in_excerpt(example)
        examples.append(example)
    snapshots = [excerpts[one].snapshot if one in excerpts else one for one in training_set.snapshots]
    return replace(training_set, snapshots=tuple(snapshots), examples=tuple(examples)), excerpts


def excerpt_of(snapshot: Snapshot, wanted: Iterable[Place]) -> Excerpt | None:
    """Keep the wanted stretches of a listing page. None if it is short, or if that would save too little."""
    page = snapshot.page
    if snapshot.is_detail or len(page.text) < LONG_PAGE:
        return None
    writer = _ExcerptWriter(page, [(start - MARGIN, end + MARGIN) for start, end in wanted])
    writer.write(page.root)
    if 2 * sum(end - start for start, end in writer.stretches) > len(page.text):
        return None
    if len(snapshot.document.rows) > MOST_DESCRIBED:
        writer.describe_only_named()
    short = replace(snapshot, source="<!doctype html>" + "".join(writer.markup))

    # Markup that was broken at first may be parsed in another way the second time.
    numbers = element_numbers(page)
    elements = [element for element in writer.elements if element in numbers]
    if [element.tag for element in elements] != [element.tag for element in page_elements(short.page)]:
        return None
    starts = []
    position = 0
    for start, end in writer.stretches:
        position = short.page.text.find(page.text[start:end], position, position + 1 + end - start)
        if position < 0:
            return None
        starts.append(position)
        position += end - start
    if writer.stretches[-1][1] < len(page.text):
        # An empty stretch, so that the text that is left out at the end counts as a cut too.
        writer.stretches.append((len(page.text), len(page.text)))
        starts.append(position + 1)
    return Excerpt(short, writer.stretches, starts, [numbers[element] for element in elements])


class _ExcerptWriter:
    """Writes a page's tree as HTML, without the children of long elements that are far from what is wanted."""

    def __init__(self, page: Page, wanted: list[Place]) -> None:
        self._page = page
        self._wanted = wanted
        self.markup: list[str] = []
        self.elements: list[Element] = []
        self.stretches: list[Place] = []
        # Where in the markup the blocks of JSON-LD stand.
        self._blocks: list[int] = []

    def write(self, node: _Node) -> None:
        if isinstance(node, TextNode):
            self._write_text(node)
            return
        self.elements.append(node)
        attributes = "".join(f' {name}="{escape(value or "")}"' for name, value in node.attributes.items())
        self.markup.append(f"<{node.tag}{attributes}>")
        is_block = node.tag == "script" and "ld+json" in node.get("type")
        if is_block:
            self._blocks.append(len(self.markup))
        if is_block or node.tag != "script":
            self.markup.append(self._page.raw.get(node, ""))
        content = node.content
        if _is_long(node):
            content = self._kept_content(node)
        for inner in content:
            self.write(inner)
        if node.tag not in VOID_TAGS:
            self.markup.append(f"</{node.tag}>")

    def describe_only_named(self) -> None:
        """Take the records out of the JSON-LD whose names are not in the written text."""
        text = "\n".join(self._page.text[start:end] for start, end in self.stretches)

        def if_named(node: dict[str, object]) -> object:
            name = node.get("name") or node.get("headline") or node.get("title")
            is_record = not _KEYS_OF_RECORDS.isdisjoint(node)
            if is_record and isinstance(name, str) and unescape(name).strip() not in text:
                return None
            return node

        for number in self._blocks:
            with suppress(ValueError, RecursionError):
                block = json.loads(self.markup[number], object_hook=if_named)
                self.markup[number] = json.dumps(block).replace("<", "\\u003c")

    def _write_text(self, node: TextNode) -> None:
        self.markup.append(escape(node.text, quote=False))
        if node.text.isspace():
            return
        start = node.start + node.text.startswith(" ")
        end = node.start + len(node.text.rstrip())
        if self.stretches and start - self.stretches[-1][1] <= 1:
            start, _ = self.stretches.pop()
        self.stretches.append((start, end))

    def _kept_content(self, element: Element) -> list[_Node]:
        content = element.content
        kept: set[int] = set()
        firsts = []
        for start, end in [(element.start, element.start + OPENING), *self._wanted]:
            if end < element.start or element.end < start:
                continue
            # Whole lines, since a row may be no more than a line.
            start = self._page.text.rfind("\n", max(0, start - MARGIN), max(0, start)) + 1 or start
            end = max(end, self._page.text.find("\n", end, end + MARGIN))
            first = max(0, bisect_left(content, start, key=_start_of) - 1)
            kept.update(range(first, bisect_right(content, end + 1, key=_start_of)))
            firsts.append(first)
        kept_kinds = {_kind_of(content[number]) for number in kept}
        for first in firsts:
            kept.update(_possible_headings(_numbers_by_kind(self._page, element), first, kept_kinds))
        kept.update(_rest_of_rows(content, sorted(kept)))
        # A style sheet may stand anywhere, and says what is hidden.
        kept.update(number for number, node in enumerate(content) if node in self._page.raw)
        return [content[number] for number in sorted(kept)]


def _possible_headings(by_kind: Mapping[Hashable, list[int]], before: int, kept_kinds: set[Hashable]) -> list[int]:
    """Give the nearest earlier sibling of several kinds, since rows may take their date from one.

    A marked heading is of a kind that is kept, and without the nearest of those a row would get another's date.
    """
    nearest = {}
    for kind, numbers in by_kind.items():
        earlier = bisect_right(numbers, before)
        if earlier:
            nearest[kind] = numbers[earlier - 1]
    like_kept = [number for kind, number in nearest.items() if kind in kept_kinds]
    return like_kept + sorted(nearest.values())[-MOST_HEADINGS:]


def _numbers_by_kind(page: Page, element: Element) -> dict[Hashable, list[int]]:
    """Number the short children of a long element. The page keeps that for the next click."""
    known: dict[Element, dict[Hashable, list[int]]] = page.derived.setdefault(_numbers_by_kind, {})
    if element not in known:
        by_kind: dict[Hashable, list[int]] = {}
        for number, node in enumerate(element.content):
            if isinstance(node, Element) and not _is_long(node):
                by_kind.setdefault(_kind_of(node), []).append(number)
        known[element] = by_kind
    return known[element]


def _rest_of_rows(content: Sequence[_Node], kept: list[int]) -> Iterator[int]:
    """Go on up to a sibling like the one after the cut, so that rows of several siblings stay in step."""
    elements = [number for number in kept if isinstance(content[number], Element)]
    for before, after in pairwise([*elements, *elements[:1]]):
        following = range(before + 1, min(len(content), before + LONGEST_ROW))
        alike = (number for number in following if _kind_of(content[number]) == _kind_of(content[after]))
        rest = range(before + 1, next(alike, before))
        if not any(_is_long(content[number]) for number in rest):
            yield from rest


def _kind_of(node: _Node) -> Hashable:
    if isinstance(node, TextNode):
        return None
    return node.tag, min(node.classes, default=""), len(node.children)


def _is_long(node: _Node) -> bool:
    return isinstance(node, Element) and node.end - node.start > LONG_ELEMENT


def _start_of(node: _Node) -> int:
    return node.start
