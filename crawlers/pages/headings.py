"""Cells that stand above the rows and hold for all that follow, such as the day above that day's events."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.cells import CellRule, Spot
from crawlers.pages.lists import Build, Lines, ListRule, Siblings, lines_of, row_of, row_of_text
from crawlers.pages.markup import TextShape
from crawlers.pages.rows import FoundRow
from crawlers.pages.ways import encloses
from crawlers.patterns.marks import Mark


class FoundHeading(NamedTuple):
    spot: Spot
    # It holds for the rows after it within this element.
    container: Element


@dataclass(frozen=True, slots=True)
class HeadingCell:
    """Where one marked row had a cell outside itself. The headings of a page are a list of their own."""

    items: ListRule
    cell: CellRule
    # It stood in an earlier record, as a category does that is printed only once for a run of them.
    is_carried: bool
    # The shapes of the look-alikes that stood between it and the marked row.
    passed: tuple[TextShape, ...] = ()
    # How the marked row was built, if that alone set it apart from its heading.
    row_tags: tuple[str, ...] = ()

    @classmethod
    def around(cls, page: Page, row: Element, mark: Mark) -> tuple[Self, Spot]:
        """Learn the heading that holds a mark above a row, and give its spot too."""
        assert row.parent
        container = next(element for element in row.parent.ancestors() if element.start <= mark.start)
        child = next((one for one in container.children_between(mark.start, mark.end) if encloses(one, mark)), None)
        items: ListRule
        row_tags: tuple[str, ...] = ()
        if child and child.end <= row.start and (child.tag in BLOCKS or "\n" not in page.text_of(child)):
            item = row_of(container, [child])
            items = Siblings.like(page, container, [child])
            row_tags = _telling_tags(page, row, child)
        else:
            lines = [(start, end) for start, end in lines_of(page, container) if start < mark.end and mark.start < end]
            item = row_of_text(container, lines[0][0], lines[-1][1])
            items = Lines.like(page, item)
        cell, spot = CellRule.around(page, item, mark)
        return cls(items, cell.without_label(), is_carried=False, row_tags=row_tags), spot

    def fitted(self, page: Page, rows: list[FoundRow], marked_row: Element, spot: Spot) -> Self:
        """Adjust it to the page's rows, so that the marked row gets the marked spot and no look-alike between."""
        is_carried = any(found.element.start <= spot.start < found.element.end for found in rows)
        tried = replace(self, is_carried=is_carried)
        between = [other for other, _ in tried.find(page, rows) if spot.end <= other.start < marked_row.start]
        passed = dict.fromkeys(TextShape.of(page.text[other.start : other.end]) for other in between)
        return replace(tried, passed=tuple(passed))

    def find(self, page: Page, rows: list[FoundRow]) -> Iterator[FoundHeading]:
        """Find each heading of this kind on the page."""
        starts = [found.element.start for found in rows]
        for item in self.items.rows(page):
            if item.parent is None or not self.items.is_familiar(item):
                continue
            if self.row_tags and Build.of(page, item.children[0]).tags == self.row_tags:
                continue
            spot = self.cell.choose(page, item, self.cell.spots(page, item))
            if spot is None or self._is_look_alike(page, spot):
                continue
            index = bisect_right(starts, spot.start) - 1
            is_in_record = index >= 0 and spot.start < _own_end(rows[index], item)
            if self.is_carried or not is_in_record:
                yield FoundHeading(spot, item.parent)

    def _is_look_alike(self, page: Page, spot: Spot) -> bool:
        if not self.passed:
            return False
        shape = TextShape.of(page.text[spot.start : spot.end])
        return min(map(shape.distance, self.passed)) < shape.distance(self.cell.traits.look)


def _telling_tags(page: Page, row: Element, heading: Element) -> tuple[str, ...]:
    if not row.children or row.parent is not heading.parent or row.children[0].tag != heading.tag:
        return ()
    tags = Build.of(page, row.children[0]).tags
    if tags == Build.of(page, heading).tags:
        return ()
    return tags


def _own_end(found: FoundRow, heading: Element) -> int:
    """A run of siblings takes in the heading of the next rows, which stands after all its cells."""
    row = found.element
    if heading.parent is row.parent and len(row.children) > 1 and found.spots:
        return max(spot.end for spot in found.spots.values())
    return row.end


def without_headings(rows: list[FoundRow], headings: list[FoundHeading]) -> list[FoundRow]:
    """Leave out what has passed for a row, and says nothing but a heading."""
    places = {heading.spot.place for heading in headings}
    return [found for found in rows if found.place not in places]


def apply_headings(rows: list[FoundRow], part: str, headings: list[FoundHeading], is_carried: bool) -> None:
    """Give each row the nearest heading above it as a cell. Its own cell stands, and of two headings the nearer."""
    headings = sorted(headings, key=lambda heading: heading.spot.start)
    starts = [heading.spot.start for heading in headings]
    for found in rows:
        start = found.element.start
        if is_carried and part not in found.spots:
            # The first row of a run has the value itself, before its other cells.
            start = min((spot.start for spot in found.spots.values() if spot.start >= start), default=start)
        index = bisect_left(starts, start) - 1
        if index < 0 or headings[index].container.end < found.element.end:
            continue
        spot = headings[index].spot
        present = found.spots.get(part)
        if present is None or present.start < spot.start:
            found.spots[part] = spot
