"""Reads a column in which each row has a list of values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate

from crawlers.list_fields import split_items
from crawlers.values.column import Column
from crawlers.values.context import DATE_TYPES, FieldText
from crawlers.values.shared_parts import with_shared_parts
from crawlers.values.year_readings import AROUND

# A list of dates runs forwards. One that seems to lie further before the last than this is in the next year.
FURTHEST_BACK = timedelta(days=90)

# Reads texts as one column, with this much more settled.
Read = Callable[[list[FieldText], dict[str, str]], Column]


def item_texts(whole: FieldText, type: str, language: str | None) -> list[FieldText]:
    """Give each item of a list its text in full, its mark, and the normal form that was published for it."""
    texts = with_shared_parts(split_items(whole.text), type, language)
    earlier = dict(zip(texts, (whole.earlier or "").split("\n"), strict=False))
    return [
        whole._replace(text=text, marks=whole.marks[index : index + 1], earlier=earlier.get(text) or None)
        for index, text in enumerate(texts)
    ]


def read_lists(lists: Sequence[list[FieldText]], type: str, read: Read) -> Column:
    """Read all items as one column, row after row.

    The order of a column tells the years of its dates, and only the rows' first dates stand in the source's order. So
    those are placed first, and each other date then follows the one before it.
    """
    cells = [cell for items in lists for cell in items]
    if type not in DATE_TYPES or len(lists) in (1, len(cells)):
        return read(cells, {})
    rough = read(cells, {"years": AROUND})
    firsts = read([items[0] for items in lists], _spelling(rough.settled))
    starts = list(accumulate(map(len, lists), initial=0))

    placed = []
    for row, items in enumerate(lists):
        values = [firsts.values[row] or rough.values[starts[row]], *rough.values[starts[row] + 1 : starts[row + 1]]]
        placed += _with_years(items, values)
    column = read(placed, firsts.settled | {"years": AROUND})

    values = list(column.values)
    doubts = dict(column.doubts)
    for row, reason in firsts.doubts.items():
        values[starts[row]] = None
        doubts[starts[row]] = reason
    unanswered = column.unanswered.union(starts[row] for row in firsts.unanswered)
    question = firsts.question
    if question is None and column.question:
        options = [(label, firsts.settled | _spelling(settled)) for label, settled in column.question.options]
        question = replace(column.question, options=options)
    return Column(values, doubts, firsts.settled, question, unanswered)


def _spelling(settled: dict[str, str]) -> dict[str, str]:
    """Leave out what is about years, for which the rough readings had a stand-in."""
    return {key: choice for key, choice in settled.items() if key not in ("years", "reach")}


def _with_years(items: list[FieldText], values: list[str | None]) -> list[FieldText]:
    """Pass each item the date that it has if it follows the one before. That counts only where it states no year."""
    placed = []
    last = None
    for item, value in zip(items, values, strict=True):
        if value is None:
            placed.append(item)
            continue
        day = date.fromisoformat(value[:10])
        if last and not item.earlier and str(day.year) not in item.text:
            day = _following(day, last)
        placed.append(item._replace(earlier=day.isoformat()))
        last = day
    return placed


def _following(day: date, last: date) -> date:
    earliest = last - FURTHEST_BACK
    for year in range(earliest.year, earliest.year + 2):
        try:
            moved = day.replace(year=year)
        except ValueError:
            continue
        if moved >= earliest:
            return moved
    return day
