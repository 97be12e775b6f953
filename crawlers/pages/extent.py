"""Decides how far a marked record extends: which of the things around its marks is the one that repeats."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.cells import Cell
from crawlers.pages.layout import Found, Layout
from crawlers.pages.runs import Lines, Siblings, lines_of, row_of, row_of_text
from crawlers.pages.steps import Look
from crawlers.patterns.marks import Mark

LEAST_COVERAGE = 0.5
MOST_UNLIKENESS = 1.0
LONGEST_PLAIN_ITEM = 100

_ITEMS = frozenset(("li", "tr", "dd", "article"))


@dataclass(frozen=True, slots=True)
class Extent:
    """One answer, with all the rows that it would find."""

    row: Element
    items: Siblings | Lines
    marks: list[Mark]
    cells: int
    rows: list[Found]


def holds(row: Element, mark: Mark) -> bool:
    """A table row also holds the cells that reach down into it."""
    cells = [cell for element in row.children if element.tag == "tr" for cell in element.children]
    return any(element.start <= mark.start and mark.end <= element.end for element in [row, *cells])


def choose_extent(
    page: Page, marks: Sequence[Mark], foreign: Sequence[Mark], stray: Element | None = None
) -> tuple[Element, Siblings | Lines]:
    """Goes outwards for as long as that splits up no list.

    `foreign` has a mark of each other record. `stray` is the stray row that the marks are in, if they are in one.
    """
    chosen: Extent | None = None
    for row, items in sorted(_candidates(page, marks), key=lambda pair: pair[0].end - pair[0].start):
        if chosen and any(row.start <= mark.start < row.end for mark in foreign):
            break
        if stray and (row.start < stray.start or row.end > stray.end):
            continue
        wider = _try(page, row, items, marks)
        if wider is None:
            continue
        if stray:
            # Look-alikes of one field within a stray row are its other fields, and no list under a heading.
            if len(wider.marks) == 1 and sum(holds(stray, mark) for mark in marks) > 1:
                continue
            wider = replace(wider, rows=[one for one in wider.rows if stray.start <= one.element.start < stray.end])
        if chosen is None or (len(wider.rows) > 1 and not _is_list_within(page, chosen, wider, marks)):
            chosen = wider
        elif len(wider.rows) > 1:
            break
        elif (stray or len(wider.marks) > len(chosen.marks)) and not _is_list(chosen, marks):
            # The page has a single record for now.
            chosen = wider
    if chosen is None:
        element = page.around(marks[0].start, marks[-1].end)
        return row_of(element.parent or element, [element]), Siblings.like(page, element.parent or element, [element])
    return chosen.row, chosen.items


def _candidates(page: Page, marks: Sequence[Mark]) -> Iterator[tuple[Element, Siblings | Lines]]:
    """Headings come before what they govern, so the last mark is surely the record's own."""
    innermost = page.around(marks[-1].start, marks[-1].end)
    block = next((element for element in innermost.ancestors() if element.tag in BLOCKS), page.root)
    lines = list(lines_of(page, block))
    end = next(end for _, end in lines if end >= marks[-1].end)
    for start in dict.fromkeys(
        max(s for s, _ in lines if s <= mark.start) for mark in reversed(marks) if mark.start >= block.start
    ):
        row = row_of_text(block, start, end)
        if (start, end) != (block.start, block.end) and not any(child.tag in BLOCKS for child in row.children):
            yield row, Lines.like(page, row)
    for element in innermost.ancestors():
        if (container := element.parent) is None or element.tag == "body":
            break
        siblings = [child for child in container.children if child.parent is container]
        last = siblings.index(element)
        marked = [
            n for n, child in enumerate(siblings[:last]) if any(child.start <= m.start < child.end for m in marks)
        ]
        for first in [last, *reversed(marked if element.column is None else [])]:
            elements = siblings[first : last + 1]
            yield row_of(container, elements), Siblings.like(page, container, elements)


def _try(page: Page, row: Element, items: Siblings | Lines, marks: Sequence[Mark]) -> Extent | None:
    """None if the answer does not even find the marked row itself."""
    own = [mark for mark in marks if holds(row, mark)]
    around = [Cell.around(page, row, mark) for mark in own]
    cells: dict[str, tuple[Cell, ...]] = {str(spot.start): (cell.without_label(),) for cell, spot in around}
    rows = Layout((items,), cells, required=tuple(cells)).find_without_headings(page)
    again = next((found.element for found in rows if found.element.start == row.start), None)
    return Extent(again, items, own, len(cells), rows) if again and again.end >= row.end else None


def _is_list(extent: Extent, marks: Sequence[Mark]) -> bool:
    """Whether there are other rows, and they are not just the marked record's other fields."""
    others = [mark for mark in marks if mark not in extent.marks]
    fields = [found for found in extent.rows if any(holds(found.element, mark) for mark in others)]
    return len(extent.rows) > 1 and (not fields or len(extent.marks) > 1)


def _is_list_within(page: Page, inner: Extent, outer: Extent, marks: Sequence[Mark]) -> bool:
    """Whether the inner rows are records that the outer ones group, rather than look-alike fields of one record."""
    starts = [found.element.start for found in outer.rows]
    groups: list[list[Element]] = [[] for _ in outer.rows]
    for found in inner.rows:
        index = bisect_right(starts, found.element.start) - 1
        is_whole = len(found.spots) >= inner.cells
        if is_whole and index >= 0 and found.element.start < outer.rows[index].element.end:
            groups[index].append(found.element)
    counts = [len(group) for group in groups if group]
    if max(counts, default=0) < 2 or not _is_list(inner, marks):
        return False
    is_steady = len(set(counts)) == 1 and len(counts) > 2
    size = sum(found.element.end - found.element.start for found in outer.rows)
    covers = sum(row.end - row.start for group in groups for row in group) >= LEAST_COVERAGE * size
    if len(inner.marks) > 1 and covers:
        return True
    if inner.cells > 1:
        # A run of siblings that only their text tells apart is weak evidence of a list.
        return not (is_steady or (isinstance(inner.items, Siblings) and inner.items.looks))
    look = Look.of(page.text_of(inner.row))
    unlikeness = fmean(look.distance(Look.of(page.text_of(row))) for group in groups for row in group)
    return covers and unlikeness < MOST_UNLIKENESS and _is_item(inner, is_steady)


def _is_item(extent: Extent, is_steady: bool) -> bool:
    """Whether a row with a single marked field is marked up as an item of a list would be."""
    row = extent.row
    if isinstance(extent.items, Lines):
        return not is_steady and sum(found.element.parent is row.parent for found in extent.rows) > 2
    first = row.children[0]
    if any(element.tag in ("a", "img") for element in first.descendants()):
        return True
    return not is_steady and (first.tag in _ITEMS or row.end - row.start <= LONGEST_PLAIN_ITEM)
