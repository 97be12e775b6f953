"""Finds the dates and times that a page states for machines, as in `<time datetime>`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from datetime import UTC, datetime

from crawlers.formats import Element, Page
from crawlers.formats.document import StatedMoment
from crawlers.formats.page import elements_with_text
from crawlers.visible.text import VisibleText

# An element with more text than this is about more than its moment.
LONGEST_WORDING = 100
_LONGEST_VALUE = 60

_ATTRIBUTES = ("datetime", "value", "content", "data-datetime", "data-date", "data-time", "data-utc", "title")
_SECONDS_ATTRIBUTES = ("data-timestamp", "data-utime", "data-epoch")
_ALL_ATTRIBUTES = frozenset((*_ATTRIBUTES, *_SECONDS_ATTRIBUTES))
_STANDARD = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d.*)?|\d{8}T\d{4}.*")
_CLOCK = re.compile(r"\d\d:\d\d.*")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_SECONDS = re.compile(r"([12]\d{9})(?:\d{3})?")


class _StatedMoments:
    """All of a page's, in its order."""

    def __init__(self, page: Page) -> None:
        self.found: list[tuple[Element, str]] = []
        for element in page.derive(elements_with_text):
            if not _ALL_ATTRIBUTES.isdisjoint(element.attributes) and element.end - element.start <= LONGEST_WORDING:
                value = _value_of(element)
                if value:
                    self.found.append((element, value))
        self.found.sort(key=lambda entry: entry[0].start)
        self.starts = [element.start for element, _ in self.found]


def stated_moments(
    page: Page, row: Element | None, cells: Mapping[str, VisibleText]
) -> dict[str, tuple[StatedMoment, ...]]:
    """Give by part the moments that are stated for the words of a row's cells, with their places in those."""
    if not page.derive(_StatedMoments).found:
        return {}
    by_part = {part: _moments_in(page, row, cell) for part, cell in cells.items()}
    return {part: moments for part, moments in by_part.items() if moments}


def _moments_in(page: Page, row: Element | None, cell: VisibleText) -> tuple[StatedMoment, ...]:
    moments = page.derive(_StatedMoments)
    first = bisect_left(moments.starts, cell.start - LONGEST_WORDING)
    found = []
    for element, value in moments.found[first : bisect_right(moments.starts, cell.end)]:
        # On a whole row, `data-date` may be any of its dates.
        is_whole_row = row and element.start <= row.start and row.end <= element.end and element.tag != "time"
        if element.end <= cell.start or cell.end <= element.start or is_whole_row:
            continue
        start, end = cell.from_page(max(element.start, cell.start), min(element.end, cell.end))
        if start < end:
            found.append(StatedMoment(start, end, value))
    return tuple(found)


def _value_of(element: Element) -> str | None:
    for name in filter(element.attributes.get, _ATTRIBUTES):
        given = element.get(name).strip()
        if not given or len(given) > _LONGEST_VALUE:
            continue
        if _STANDARD.fullmatch(given) or (name == "datetime" and _CLOCK.fullmatch(given)):
            return given
        # A date that is spelt out, to be shown when pointed at.
        if element.tag in ("abbr", "time") and _YEAR.search(given):
            return given
    for name in filter(element.attributes.get, _SECONDS_ATTRIBUTES):
        seconds = _SECONDS.fullmatch(element.get(name))
        if seconds:
            return datetime.fromtimestamp(int(seconds[1]), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return None
