"""The ways in which a container's content falls apart into rows: by element, by run of siblings, or by lines.

A row is an Element of our own making, whose children are the page's elements that lie within it.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from crawlers.formats import Element, Page
from crawlers.pages.columns import Columns
from crawlers.pages.markup import (
    ROW_TAG,
    PathStep,
    TextShape,
    are_akin,
    follow,
    has_text,
    likeness,
    own_children,
    path_to,
    without_states,
)
from crawlers.patterns.tokens import DIGIT, kinds, outline

# A run may have this many siblings more than the marked one had.
SPARE_SIBLINGS = 6
# A line opens with a number if there is one among its first tokens, which are looked for in so many characters.
OPENING_TOKENS = 8
OPENING_CHARACTERS = 40
# What it adds to the distance between two siblings' shapes if they are built differently, and takes off if they
# begin with the same label.
OTHER_BUILD_COST = 1.5
SAME_LABEL_GAIN = 1.5
# Shapes this far apart are not taken for each other.
CLEAR_DISTANCE = 1.0
LEAST_DIVIDED_RUNS = 3

_LABEL = re.compile(r"[^\d\n:：]{1,30}(?=[\n:：])")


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
class Build:
    """What tells siblings with the same tag and classes apart, beside the shape of their text."""

    # The tags around its first character, or for a table row, those of its cells.
    tags: tuple[str, ...]
    # The words that it begins with, before a colon or the end of a line.
    label: str

    @classmethod
    def of(cls, page: Page, element: Element) -> Self:
        if element.tag == "tr":
            tags = tuple(cell.tag for cell in element.children)
        else:
            tags = _markup_at(element, element.start)
        label = _LABEL.match(page.text, element.start, element.end)
        return cls(tags, label[0] if label else "")

    def distance(self, other: "Build") -> float:
        distance = 0.0
        if self.tags != other.tags:
            distance += OTHER_BUILD_COST
        if self.label and self.label == other.label:
            distance -= SAME_LABEL_GAIN
        return distance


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
    # One for each of the looks. Older layouts have none.
    builds: tuple[Build, ...] = ()
    # Whether each run begins with the first one's label, so that nothing else opens one.
    is_labelled: bool = False
    # As in `follow`. An older layout has none, so that its crawler does not suddenly find more.
    has_sequels: bool = False
    # Where only text tells siblings apart: which of the looks shows a run, since the first is too like another.
    telling: int = 0
    # Whether a run of like siblings begins after each rule or empty paragraph, and nowhere else.
    is_divided: bool = False

    @classmethod
    def like(cls, page: Page, container: Element, elements: Sequence[Element]) -> Self:
        first = elements[0]
        same_tag = [element for element in elements[1:] if element.tag == first.tag and has_text(element)]
        own = without_states(first.classes)
        twins = [element for element in same_tag if without_states(element.classes) == own]
        others = dict.fromkeys(element.classes for element in same_tag if element not in twins)
        rule = cls(path_to(container), PathStep.of(first), len(elements), others=tuple(others), has_sequels=True)
        if not twins:
            return rule
        if _is_divided_evenly(container, elements):
            return replace(rule, is_divided=True)
        looks = tuple(TextShape.of(page.text_of(element)) for element in [first, *twins])
        builds = tuple(Build.of(page, element) for element in [first, *twins])
        rule = replace(rule, looks=looks, builds=builds, is_labelled=_opens_with_label(page, rule, builds))
        if rule.is_told_by_text and len(looks) == len(elements):
            return replace(rule, telling=rule.clearest_look() or 0)
        return rule

    def clearest_look(self) -> int | None:
        """Give the number of a look that is unlike all the others. One with digits is also unlike unmarked words."""
        for number, look in sorted(enumerate(self.looks), key=lambda pair: not pair[1].digits):
            others = [*self.looks[:number], *self.looks[number + 1 :]]
            if min(map(look.distance, others)) >= CLEAR_DISTANCE:
                return number
        return None

    @property
    def has_runs(self) -> bool:
        return self.length > 1

    @property
    def is_told_by_text(self) -> bool:
        """Whether nothing but the shape of its text says where a run begins."""
        if self.is_labelled or not self.looks:
            return False
        return not self.builds or any(build.tags == self.builds[0].tags for build in self.builds[1:])

    def rows(self, page: Page) -> Iterator[Element]:
        opens_row = self._opens_run if self.has_runs else self._is_item
        longest = self.length + SPARE_SIBLINGS if self.has_runs else 1
        for container in containers_of(page, self):
            children = own_children(container)
            starts = [number for number, child in enumerate(children[self.telling :]) if opens_row(page, child)]
            for start, following in pairwise([*starts, len(children)]):
                yield row_of(container, children[start : min(following, start + longest)])

    def is_familiar(self, row: Element) -> bool:
        """Tell whether its markup alone makes it one of the list. Otherwise its cells have to."""
        return are_akin(row.children[0].classes, self.first.classes)

    def _is_item(self, page: Page, child: Element) -> bool:
        if child.tag != self.first.tag or not has_text(child):
            return False
        return child.column == self.first.column or self.first.is_marked_up_like(child)

    def _opens_run(self, page: Page, child: Element) -> bool:
        if child.tag != self.first.tag or not are_akin(child.classes, self.first.classes):
            return False
        if self.is_divided:
            return has_text(child) and follows_divider(child)
        like_first = likeness(child.classes, self.first.classes)
        if any(likeness(child.classes, other) > like_first for other in self.others):
            return False
        if not self.looks:
            return True
        if not has_text(child):
            return False
        shape = TextShape.of(page.text_of(child))
        distances = [shape.distance(look) for look in self.looks]
        if self.builds:
            build = Build.of(page, child)
            if self.is_labelled:
                return build.label == self.builds[0].label
            distances = [apart + build.distance(other) for apart, other in zip(distances, self.builds, strict=True)]
        return distances[self.telling] <= min(distances)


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
    has_sequels = False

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
        for container in containers_of(page, self):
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
ListRule = Siblings | Lines | Columns


def containers_of(page: Page, rule: Siblings | Lines) -> list[Element]:
    """Give the elements in which a rule looks for rows. Learning asks many times."""
    known: dict[object, list[Element]] = page.derived.setdefault(containers_of, {})
    key = rule.path, rule.has_sequels
    if key not in known:
        known[key] = follow(page.root, rule.path, rule.has_sequels)
    return known[key]


def is_same_list(one: ListRule, other: ListRule) -> bool:
    """Tell whether two rules cut the same containers at the same kind of element."""
    if not (isinstance(one, Siblings) and isinstance(other, Siblings)) or one.looks or other.looks:
        return one == other
    ways = [[(step.tag, without_states(step.classes)) for step in (*rule.path, rule.first)] for rule in (one, other)]
    return ways[0] == ways[1] and one.has_runs == other.has_runs


def follows_divider(element: Element) -> bool:
    """Tell whether it is its parent's first text, or stands after a rule or an empty paragraph."""
    parent = element.parent
    if parent is None or element.start == parent.start:
        return True
    number = bisect_left(parent.children, element.end, key=lambda child: child.end)
    return number > 0 and _is_divider(parent.children[number - 1])


def _is_divider(element: Element) -> bool:
    return element.tag == "hr" or (element.tag == "p" and not has_text(element) and not element.children)


def _is_divided_evenly(container: Element, run: Sequence[Element]) -> bool:
    """Tell whether dividers part the container's children into several runs, all as long as this one."""
    lines = list(filter(has_text, own_children(container)))
    length = sum(map(has_text, run))
    if len(lines) < LEAST_DIVIDED_RUNS * length or not follows_divider(run[0]):
        return False
    return all(follows_divider(line) == (number % length == 0) for number, line in enumerate(lines))


def _opens_with_label(page: Page, rule: Siblings, builds: Sequence[Build]) -> bool:
    """Tell whether each sibling of a run has a label of its own, and the first recurs as often as any."""
    labels = [build.label for build in builds]
    if not all(labels) or len(set(labels)) < len(labels):
        return False
    children = [child for container in containers_of(page, rule) for child in own_children(container)]
    counts = Counter(Build.of(page, child).label for child in children if child.tag == rule.first.tag)
    return counts[labels[0]] >= max(2, *(counts[label] for label in labels))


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
