"""Gives the bare days of a list the month that stands above them, as in "May" over "3", "4" and "10"."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from crawlers.for_each import is_from_page, item_positions, part_starts
from crawlers.formats import Row
from crawlers.formats.document import REPEATED, WHOLE
from crawlers.list_fields import join_items, split_items
from crawlers.patterns.marks import Mark
from crawlers.values.context import cell_starts
from crawlers.values.finding import fits
from crawlers.values.shared_parts import BARE_DAY, is_dated, with_shared_parts

# One word and perhaps a year, which end a line or stand before a colon.
_HEADING = re.compile(
    r"(?:^|(?<=[|;,–—] ))(?:[^\W\d_]{3,12}\.?(?:,? (?:de |del )?\d{4})?|(?:\d{4}[年년] ?)?\d{1,2}[月월])(?= ?[:：]|$)",
    re.MULTILINE,
)
# The parts in which an own page keeps its months begin so.
_KEPT = "month "


def with_months_from_headings(row: Row, marks: Sequence[Mark], text: str, type: str, language: str | None) -> str:
    """Give the text of a list of dates with each bare day's month. It stays as it is if any month is in doubt."""
    items = split_items(text)
    if len(items) != len(marks) or not any(map(BARE_DAY.fullmatch, items)):
        return text
    lacking = [not is_dated(item, language) for item in with_shared_parts(items, type, language)]
    if not any(lacking):
        return text
    name = marks[0].field
    starts = item_positions(row, marks, [name])[name]
    months = _months_of_row(row, language)
    month_starts = [start for start, _ in months]
    # With a month after the last day, each may follow its day, as on the leaf of a calendar.
    if not months or month_starts[0] > starts[0] or month_starts[-1] > starts[-1]:
        return text
    completed = []
    last_days: dict[int, int] = {}
    for item, start, lacks_month in zip(items, starts, lacking, strict=True):
        bare = BARE_DAY.fullmatch(item)
        if not (bare and lacks_month):
            completed.append(item)
            continue
        heading = bisect_right(month_starts, start) - 1
        day = int(bare[2])
        # A month has begun whose heading was not understood.
        if day < last_days.get(heading, 0):
            return text
        last_days[heading] = day
        completed.append(_in_month(item, months[heading][1]))
    return join_items(completed)


def cells_with_months(row: Row, language: str | None) -> dict[str, str]:
    """Give the cells of a page's row. If a list has bare days, the months that stand among them come too."""
    cells = {part: text for part, text in row.parts.items() if part != WHOLE}
    if not any(REPEATED in part and BARE_DAY.fullmatch(text.partition(",")[0]) for part, text in cells.items()):
        return cells
    starts = cell_starts(row)
    if starts.keys() != cells.keys():
        return cells
    placed = [(starts[part], part, text) for part, text in cells.items()]
    for number, (start, month) in enumerate(_months_in(row.parts[WHOLE], language)):
        placed.append((start, f"{_KEPT}{number}", month))
    return {part: text for _, part, text in sorted(placed, key=lambda one: one[0])}


def _months_of_row(row: Row, language: str | None) -> list[tuple[int, str]]:
    """Give the headings with their places, which count as those of items do."""
    if is_from_page(row):
        return _months_in(row.parts[WHOLE], language)
    months = []
    for part, offset in part_starts(row.parts).items():
        is_around_list = f"{part}{REPEATED}1" in row.parts
        if not is_around_list:
            months += [(offset + start, month) for start, month in _months_in(row.parts[part], language)]
    return months


def _months_in(text: str, language: str | None) -> list[tuple[int, str]]:
    return [(found.start(), found[0]) for found in _HEADING.finditer(text) if is_month(found[0], language)]


@lru_cache(maxsize=1024)
def is_month(text: str, language: str | None) -> bool:
    return all(fits(_in_month(day, text), "date", language) for day in ("13", "14"))


def _in_month(item: str, month: str) -> str:
    bare = BARE_DAY.fullmatch(item)
    if bare is None:
        return item
    _, day, _, rest = bare.groups("")
    if month[-1] in "月월":
        return f"{month}{day}{'日' if month[-1] == '月' else '일'}{rest}"
    return f"{item.removesuffix(rest)} {month}{rest}"
