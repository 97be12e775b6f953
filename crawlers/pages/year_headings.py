"""Finds the headings that state a year for the rows under them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.page import elements_with_text
from crawlers.pages.markup import length_of
from crawlers.values.years import LONGEST_HEADING, STATED_YEAR, read_heading

_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
# A line such as "March 2028" heads rows whatever its tag is.
_LINE_RANK = 7
_LONGEST_LINE = 30
_BESIDE_THE_LIST = frozenset(("nav", "aside", "footer", "select"))
# A box with this much text beside its heading is a section of its own.
_LONGEST_INTRODUCTION = 300
_MOST_HEADINGS = 3


class _YearHeading(NamedTuple):
    start: int
    # Where the element ends that holds both it and its rows.
    reach: int
    rank: int
    # Empty if it states no year. It still ends the section of the heading before it.
    text: str


class _RowPlaces:
    """Where the rows stand in the page's text."""

    def __init__(self, rows: Sequence[Element]) -> None:
        self.starts = sorted(row.start for row in rows)
        self.ends = sorted(row.end for row in rows)

    def overlap(self, start: int, end: int) -> bool:
        return bisect_left(self.starts, end) > bisect_right(self.ends, start)


def year_headings(page: Page, rows: Sequence[Element]) -> list[tuple[str, ...]]:
    """Give for each row the headings above it that state a year, nearest first. Text in a row is no heading."""
    places = _RowPlaces(rows)
    lines = list(_lines_with_a_year(page, places))
    if not lines:
        return [()] * len(rows)
    waiting = sorted([*_tagged_headings(page, places), *_untagged_headings(page, places, lines)], reverse=True)
    open_headings: list[_YearHeading] = []
    by_start = {}
    for start in places.starts:
        while waiting and waiting[-1].start < start:
            heading = waiting.pop()
            open_headings = [earlier for earlier in open_headings if not _is_ended_by(earlier, heading)]
            open_headings.append(heading)
        by_start[start] = _in_force([heading for heading in open_headings if start < heading.reach])
    return [by_start[row.start] for row in rows]


def _is_ended_by(earlier: _YearHeading, heading: _YearHeading) -> bool:
    if earlier.reach <= heading.start:
        return True
    return earlier.reach <= heading.reach and _outranks(heading, earlier)


def _outranks(heading: _YearHeading, earlier: _YearHeading) -> bool:
    if earlier.rank == _LINE_RANK:
        return bool(heading.text) or heading.rank <= _RANKS["h2"]
    # Pages often have several h1, none of which ends another.
    return heading.rank <= earlier.rank and (earlier.rank > _RANKS["h1"] or bool(heading.text))


def _in_force(headings: list[_YearHeading]) -> tuple[str, ...]:
    nearer: list[_YearHeading] = []
    for heading in reversed(headings):
        if not any(_outranks(other, heading) for other in nearer):
            nearer.append(heading)
    return tuple(heading.text for heading in nearer if heading.text)[:_MOST_HEADINGS]


def _lines_with_a_year(page: Page, rows: _RowPlaces) -> Iterator[tuple[int, int]]:
    for gap_start, gap_end in zip([0, *rows.ends], rows.starts, strict=False):
        start = gap_start
        for line in page.text[gap_start:gap_end].split("\n"):
            if len(line) <= LONGEST_HEADING and STATED_YEAR.search(line):
                yield start, start + len(line)
            start += len(line) + 1


def _tagged_headings(page: Page, rows: _RowPlaces) -> Iterator[_YearHeading]:
    for element in page.derive(elements_with_text):
        if element.tag not in _RANKS or rows.overlap(element.start, element.end):
            continue
        rank = _RANKS[element.tag]
        text = " ".join(page.text_of(element).split())
        container = _container(page.around(element.start, element.end), rank, rows)
        if text and container:
            states_year = len(text) <= LONGEST_HEADING and STATED_YEAR.search(text)
            yield _YearHeading(element.start, container.end, rank, text if states_year else "")


def _untagged_headings(page: Page, rows: _RowPlaces, lines: list[tuple[int, int]]) -> Iterator[_YearHeading]:
    for start, end in lines:
        if end - start > _LONGEST_LINE:
            continue
        element = page.around(start, end)
        text = page.text[start:end]
        if any(above.tag in _RANKS for above in element.ancestors()):
            continue
        container = _container(element, _LINE_RANK, rows)
        if container is None:
            continue
        period = read_heading(text, None)
        if period and period.is_certain:
            yield _YearHeading(start, container.end, _LINE_RANK, text)


def _container(heading: Element, rank: int, rows: _RowPlaces) -> Element | None:
    """Find the nearest element around a heading that holds rows. None if the heading belongs to something else."""
    for element in heading.ancestors():
        if rows.overlap(element.start, element.end):
            return element
        leads_elsewhere = element.tag == "a" and not element.get("href").startswith("#")
        if leads_elsewhere or element.tag in _BESIDE_THE_LIST:
            return None
        if rank > _RANKS["h1"] and _is_own_section(element, heading):
            return None
    return None


def _is_own_section(box: Element, heading: Element) -> bool:
    """Tell whether it is a sidebar or a menu, and no mere wrapper of the heading."""
    if length_of(box) - length_of(heading) > _LONGEST_INTRODUCTION:
        return True
    is_menu = box.tag in ("ul", "ol") and len(box.children) > 1
    return is_menu or any(child.tag in ("ul", "ol", "table") for child in box.children)
