"""The ways in which a container's content falls apart into rows: by element, by run of siblings, or by lines.

A row is an Element of our own making, whose children are the page's elements that lie within it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from crawlers.formats import Element, Page
from crawlers.pages.markup import PathStep, TextShape, are_akin, follow, has_text, likeness, own_children, path_to
from crawlers.patterns.tokens import DIGIT, kinds, outline

ROW_TAG = "#row"
# A run may have this many siblings more than the marked one had.
SPARE_SIBLINGS = 6
# A line opens with a number if there is one among its first tokens, which are looked for in so many characters.
OPENING_TOKENS = 8
OPENING_CHARACTERS = 40


def row_of(container: Element, elements: Sequence[Element]) -> Element:
    """Make a row of some of a container's children."""
    with_text = [element for element in elements if element.start < element.end] or elements
    return Element(ROW_TAG, {}, container, start=with_text[0].start, end=with_text[-1].end, children=list(elements))


def row_of_text(container: Element, start: int, end: int) -> Element:
    """Make a row of a stretch of a container's text."""
    return Element(ROW_TAG, {}, container, start=start, end=end, children=list(_within(container, start, end)))


def row_of_page(page: Page) -> Element:
    """Make a row of a page that is one record."""
    return row_of(page.root, [page.root])


def _within(element: Element, start: int, end: int) -> Iterator[Element]:
    for child in element.children_between(start, end):
        if start <= child.start and child.end <= end:
            yield child
        else:
            yield from _within(child, start, end)


@dataclass(frozen=True, slots=True)
class Siblings:
    """A list in which each row is one child of the container, or a run: a child and those after it."""

    path: tuple[PathStep, ...]
    first: PathStep
    # How many siblings the marked row had.
    length: int
    # Where later elements of the marked row were marked up like its first: the shapes of the first and of those.
    looks: tuple[TextShape, ...] = ()
    # The other classes that its later elements with the same tag had.
    others: tuple[frozenset[str], ...] = ()

    @classmethod
    def like(cls, page: Page, container: Element, elements: Sequence[Element]) -> Self:
        first = elements[0]
        same_tag = [element for element in elements[1:] if element.tag == first.tag and has_text(element)]
        twins = [element for element in same_tag if element.classes == first.classes]
        shapes = [TextShape.of(page.text_of(element)) for element in [first, *twins]] if twins else []
        others = dict.fromkeys(element.classes for element in same_tag if element.classes != first.classes)
        return cls(path_to(container), PathStep.of(first), len(elements), tuple(shapes), tuple(others))

    @property
    def has_runs(self) -> bool:
        return self.length > 1

    def rows(self, page: Page) -> Iterator[Element]:
        opens_row = self._opens_run if self.has_runs else self._is_item
        longest = self.length + SPARE_SIBLINGS if self.has_runs else 1
        for container in follow(page.root, self.path):
            children = own_children(container)
            starts = [number for number, child in enumerate(children) if opens_row(page, child)]
            for start, following in pairwise([*starts, len(children)]):
                yield row_of(container, children[start : min(following, start + longest)])

    def is_familiar(self, row: Element) -> bool:
        """Tell whether its markup alone makes it one of the list. Otherwise its cells have to."""
        return are_akin(row.children[0].classes, self.first.classes)

    def _is_item(self, page: Page, child: Element) -> bool:
        if child.tag != self.first.tag or not has_text(child):
            return False
        return child.column == self.first.column or bool(child.classes and child.classes == self.first.classes)

    def _opens_run(self, page: Page, child: Element) -> bool:
        if child.tag != self.first.tag or not are_akin(child.classes, self.first.classes):
            return False
        like_first = likeness(child.classes, self.first.classes)
        if any(likeness(child.classes, other) > like_first for other in self.others):
            return False
        if not self.looks:
            return True
        if not has_text(child):
            return False
        first, *later = self.looks
        shape = TextShape.of(page.text_of(child))
        return shape.distance(first) <= min(map(shape.distance, later))


@dataclass(frozen=True, slots=True)
class Lines:
    """A list in which each row begins with a line like the marked one, and runs to the next such line or a blank."""

    path: tuple[PathStep, ...]
    # The line's outline up to its first number, or failing that, its markup and whether it follows a blank line.
    opening: str
    markup: tuple[str, ...] | None
    opens_paragraph: bool
    spans_paragraphs: bool

    has_runs = False

    @classmethod
    def like(cls, page: Page, row: Element) -> Self:
        container = row.parent
        assert container
        path = path_to(container)
        first_line, *later_lines = lines_of(page, row)
        spans_paragraphs = any(start in page.paragraphs for start, _ in later_lines)
        shape = _outline_of_line(page, *first_line)
        number_at = shape.find(DIGIT, 0, OPENING_TOKENS)
        if number_at >= 0:
            # With the token after the number, which tells "16 Jan" from "16:30".
            return cls(path, shape[: number_at + 2], None, False, spans_paragraphs)
        # The container's first line follows no blank line, so there the one after the row has to show it.
        is_set_apart = row.start > container.start or row.end + 1 in page.paragraphs
        opens_paragraph = row.start in page.paragraphs and is_set_apart
        return cls(path, "", _markup_at(container, row.start), opens_paragraph, spans_paragraphs)

    def rows(self, page: Page) -> Iterator[Element]:
        for container in follow(page.root, self.path):
            row_start = None
            for start, end in lines_of(page, container):
                opens_row = self._opens_row(page, container, start, end)
                follows_blank = start in page.paragraphs and not self.spans_paragraphs
                if row_start is not None and (opens_row or follows_blank):
                    yield row_of_text(container, row_start, start - 1)
                    row_start = None
                if opens_row:
                    row_start = start
            if row_start is not None:
                yield row_of_text(container, row_start, container.end)

    def is_familiar(self, row: Element) -> bool:
        return True

    def _opens_row(self, page: Page, container: Element, start: int, end: int) -> bool:
        if self.opening:
            return _outline_of_line(page, start, end).startswith(self.opening)
        if self.opens_paragraph and start not in page.paragraphs:
            return False
        return _markup_at(container, start) == self.markup


# How a list on a page falls apart into rows.
ListRule = Siblings | Lines


def lines_of(page: Page, element: Element) -> Iterator[tuple[int, int]]:
    """Give the start and end of each line of an element's text."""
    if not has_text(element):
        return
    start = element.start
    for line in page.text_of(element).split("\n"):
        yield start, start + len(line)
        start += len(line) + 1


def _outline_of_line(page: Page, start: int, end: int) -> str:
    return outline(kinds(page.text[start : min(end, start + OPENING_CHARACTERS)]))


def _markup_at(container: Element, position: int) -> tuple[str, ...]:
    """Give the tags around the first character of a line."""
    tags: list[str] = []
    element = container
    while True:
        inner = next(filter(has_text, element.children_between(position, position + 1)), None)
        if inner is None:
            return tuple(tags)
        tags.append(inner.tag)
        element = inner
