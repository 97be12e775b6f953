"""Makes one date of a day's number and a month that stand apart, and a date and a time of a column that has both."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from crawlers.suggestions.naming.clues import Clues
from crawlers.suggestions.tables import Cell
from crawlers.values import find_values
from crawlers.values.context import DATE_TYPES

LAST_DAY = 31


def with_joined_date(columns: Sequence[Clues]) -> list[Clues]:
    """Join a column of days with those of their months and years, unless there is a whole date."""
    month = next((clues for clues in columns if clues.calendar_part == "month"), None)
    day = next(filter(_is_day, columns), None)
    if not (month and day and day.is_on_page) or any(clues.type in DATE_TYPES for clues in columns):
        return list(columns)
    parts = [day, month, *[clues for clues in columns if clues.calendar_part == "year" and not clues.caption][:1]]
    cells = {}
    for row in day.column.cells:
        if row in month.column.cells:
            pieces = [part.column.cells[row] for part in parts if row in part.column.cells]
            first, *further = sorted(pieces, key=attrgetter("start"))
            cells[row] = replace(first, further=tuple(further))
    if not cells:
        return list(columns)
    joined = Clues(day.table, replace(day.column, cells=cells, heading="", label="", markup_names=("date",)))
    if joined.type != "date":
        return list(columns)
    return [joined, *(clues for clues in columns if clues not in parts)]


def _is_day(clues: Clues) -> bool:
    numbers = [text.rstrip(".") for text in clues.texts]
    is_unnamed = not clues.caption or any(meaning == "date" for meaning, _ in clues.stated_meanings)
    return is_unnamed and all(len(one) <= 2 and one.isdecimal() and 0 < int(one) <= LAST_DAY for one in numbers)


def as_date_and_time(clues: Clues) -> list[Clues]:
    """Give a date's and a time's column for one of moments. Nothing if the two cannot be taken apart."""
    column = clues.column
    if clues.type != "datetime" or column.is_list:
        return []
    if clues.table.document.list_path:
        # One value of data can serve two fields.
        return [Clues(clues.table, replace(column, type=type)) for type in ("date", "time")]
    cells: dict[str, dict[int, Cell]] = {"date": {}, "time": {}}
    for row, cell in column.cells.items():
        found = find_values(cell.text, clues.table.document.language)
        is_plain = [value.type for value in found] == ["date", "time"] and found[-1].end == len(cell.text)
        # In UTC the day is not the local one.
        if not is_plain or cell.further or cell.text.endswith(("Z", "GMT", "UTC", "+0000", "+00:00")):
            return []
        for start, end, type in found:
            cells[type][row] = Cell(cell.part, cell.start + start, cell.start + end, cell.text[start:end])
    return [Clues(clues.table, replace(column, cells=own, type=type)) for type, own in cells.items()]
