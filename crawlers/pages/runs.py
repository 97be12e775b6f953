"""The ways in which a container's content falls apart into rows: by element, by run of siblings, or by lines.

A row is an Element of our own making, whose children are the page's elements that lie within it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from crawlers.formats import Element, Page
from crawlers.pages.steps import Look, Step, are_akin, follow, likeness, path_to
from crawlers.patterns.tokens import DIGIT, kinds, outline

SPARE_SIBLINGS = 6
LONGEST_OPENING = 8


def row_of(container: Element, elements: Sequence[Element]) -> Element:
    texts = [element for element in elements if element.start < element.end] or elements
    return Element("#row", {}, container, start=texts[0].start, end=texts[-1].end, children=list(elements))


def row_of_text(container: Element, start: int, end: int) -> Element:
    return Element("#row", {}, container, start=start, end=end, children=list(_within(container, start, end)))


def _within(element: Element, start: int, end: int) -> Iterator[Element]:
    for child in element.children_between(start, end):
        if start <= child.start and child.end <= end:
            yield child
        else:
            yield from _within(child, start, end)


@dataclass(frozen=True, slots=True)
class Siblings:
    """Each row is one child of the container, or begins with one and takes in those after it."""

    path: tuple[Step, ...]
    first: Step
    length: int
    # Where later elements of the marked row were marked up like its first: the looks of the first and of those.
    looks: tuple[Look, ...] = ()
    others: tuple[frozenset[str], ...] = ()

    @classmethod
    def like(cls, page: Page, container: Element, elements: Sequence[Element]) -> Self:
        first = elements[0]
        rest = [element for element in elements[1:] if element.tag == first.tag and element.start < element.end]
        twins = [first, *(element for element in rest if element.classes == first.classes)]
        looks = tuple(Look.of(page.text_of(twin)) for twin in twins) if len(twins) > 1 else ()
        others = tuple({element.classes: None for element in rest if element.classes != first.classes})
        return cls(path_to(container), Step.of(first), len(elements), looks, others)

    def rows(self, page: Page) -> Iterator[Element]:
        for container in follow(page.root, self.path):
            children = [child for child in container.children if child.parent is container]
            starts = [number for number, child in enumerate(children) if self._opens(page, child)]
            most = 1 if self.length == 1 else self.length + SPARE_SIBLINGS
            for start, following in zip(starts, [*starts[1:], len(children)], strict=False):
                yield row_of(container, children[start : min(following, start + most)])

    def is_familiar(self, row: Element) -> bool:
        """Whether its markup alone makes it one of the list. Else its cells have to."""
        return are_akin(row.children[0].classes, self.first.classes)

    def _opens(self, page: Page, child: Element) -> bool:
        if child.tag != self.first.tag or (child.start == child.end and self.length == 1):
            return False
        if self.length == 1:
            return child.column == self.first.column or bool(child.classes and child.classes == self.first.classes)
        own = likeness(child.classes, self.first.classes)
        if not are_akin(child.classes, self.first.classes) or any(
            likeness(child.classes, o) > own for o in self.others
        ):
            return False
        if not self.looks or child.start == child.end:
            return not self.looks
        look = Look.of(page.text_of(child))
        return look.distance(self.looks[0]) <= min(map(look.distance, self.looks[1:]))


@dataclass(frozen=True, slots=True)
class Lines:
    """Each row begins with a line that opens as the marked one did, and runs on to the next such line or a blank."""

    path: tuple[Step, ...]
    # Its outline up to the first number, or failing that, its markup and whether it follows a blank line.
    opening: str
    markup: tuple[str, ...] | None
    opens_paragraph: bool
    spans_paragraphs: bool

    @classmethod
    def like(cls, page: Page, row: Element) -> Self:
        assert row.parent
        shape = outline(kinds(page.text[row.start : row.end].partition("\n")[0][:40]))
        digit = shape.find(DIGIT, 0, LONGEST_OPENING)
        opening = shape[: digit + 2] if digit >= 0 else ""
        breaks = [n + 1 for n in range(row.start, row.end) if page.text[n] == "\n"]
        is_apart = row.start in page.paragraphs and (row.start > row.parent.start or row.end + 1 in page.paragraphs)
        return cls(
            path_to(row.parent),
            opening,
            markup=None if opening else _markup_at(row.parent, row.start),
            opens_paragraph=not opening and is_apart,
            spans_paragraphs=not page.paragraphs.isdisjoint(breaks),
        )

    def rows(self, page: Page) -> Iterator[Element]:
        for container in follow(page.root, self.path):
            start = end = None
            for line_start, line_end in lines_of(page, container):
                opens = self._opens(page, container, line_start, line_end)
                if start is not None and (opens or (line_start in page.paragraphs and not self.spans_paragraphs)):
                    yield row_of_text(container, start, line_start - 1)
                    start = None
                start, end = line_start if opens else start, line_end
            if start is not None and end is not None:
                yield row_of_text(container, start, end)

    def is_familiar(self, row: Element) -> bool:
        return True

    def _opens(self, page: Page, container: Element, start: int, end: int) -> bool:
        if self.opening:
            return outline(kinds(page.text[start : min(end, start + 40)])).startswith(self.opening)
        return (start in page.paragraphs or not self.opens_paragraph) and _markup_at(container, start) == self.markup


def lines_of(page: Page, element: Element) -> Iterator[tuple[int, int]]:
    start = element.start
    for line in page.text_of(element).split("\n") if element.start < element.end else ():
        yield start, start + len(line)
        start += len(line) + 1


def _markup_at(container: Element, position: int) -> tuple[str, ...]:
    """The tags around the first character of a line."""
    tags, element = [], container
    while inner := next((c for c in element.children_between(position, position + 1) if c.start < c.end), None):
        tags.append(inner.tag)
        element = inner
    return tuple(tags)
