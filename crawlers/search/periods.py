"""Stretches of days: as people type them, as a chart counts by them, and in words."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from crawlers.errors import FieldmarkError

MOST_BARS = 40
# Years beyond these are mistakes, and leave no room to count on from.
EARLIEST, LATEST = date(1000, 1, 1), date(2999, 12, 31)

_TYPED = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Period(NamedTuple):
    # Both are included.
    first: date
    last: date

    def __str__(self) -> str:
        start, end = self._ends()
        return start if start == end else f"{start.removesuffix(f' {self.last.year}')} – {end}"

    @property
    def beginning(self) -> str:
        return self._ends()[0]

    def _ends(self) -> list[str]:
        first, last = self
        if first.day != 1 or last.day != monthrange(last.year, last.month)[1]:
            return [day_in_words(day) for day in self]
        is_years = (first.month, last.month) == (1, 12)
        return [str(day.year) if is_years else f"{_MONTHS[day.month - 1]} {day.year}" for day in self]


def day_in_words(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def parse_period(typed: str) -> Period:
    """A day, a month or a year."""
    refusal = FieldmarkError(f"“{typed[:40]}” is not a date. Write it as 1941-12-07, 1941-12 or 1941.")
    if not (found := _TYPED.fullmatch(typed.strip())):
        raise refusal
    year, month, day = found.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise refusal from None
    if not EARLIEST <= first <= LATEST:
        raise FieldmarkError(f"Dates go from the year {EARLIEST.year} to {LATEST.year}, so not to {year}.")
    return Period(first, first if day else _after_months(first, 1 if month else 12) - timedelta(1))


def periods_over(span: Period) -> list[Period]:
    """Days, weeks, months, quarters, years and so on: the shortest of which a chart has room for enough."""
    choices = (_days(span, 1), _days(span, 7), *(_months(span, count) for count in (1, 3, 12, 60, 120, 1200)))
    return next(found for choice in choices if len(found := list(islice(choice, MOST_BARS + 1))) <= MOST_BARS)


def _days(span: Period, count: int) -> Iterator[Period]:
    first = span.first - timedelta(span.first.weekday() % count)
    while first <= span.last:
        yield Period(first, first + timedelta(count - 1))
        first += timedelta(count)


def _months(span: Period, count: int) -> Iterator[Period]:
    first = _after_months(span.first, -((span.first.year * 12 + span.first.month - 1) % count))
    while first <= span.last:
        yield Period(first, (following := _after_months(first, count)) - timedelta(1))
        first = following


def _after_months(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, 1)
