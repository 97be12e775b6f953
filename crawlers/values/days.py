"""Fills a layout's date slots, and turns what they say into days of the calendar."""

from datetime import date
from typing import NamedTuple

from crawlers.values import symbols as s
from crawlers.values.grammar import DateSlots, Layout
from crawlers.values.locales import cldr

_MONTH_LENGTHS = (0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_BUDDHIST_LEAD = 543


class Day(NamedTuple):
    """A date as the text gives it. With no month, it is a relative word or a bare weekday."""

    year: int | None  # below 100 if written with two digits
    month: int
    day: int
    weekdays: int = 0  # a bit for each weekday that the text allows; 0 if it names none
    from_today: int | None = None

    def allows(self, day: date) -> bool:
        return not self.weekdays or bool(self.weekdays >> day.weekday() & 1)

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            return None


def _day(slots: DateSlots, values: list[int], symbols: str, buddhist: bool) -> Day | None:
    weekdays = values[slots.weekday] if slots.weekday >= 0 else 0
    if slots.day < 0:
        return Day(None, 0, 0, weekdays, values[slots.relative] if slots.relative >= 0 else None)
    month, day = values[slots.month], values[slots.day]
    if not (1 <= month <= 12 and 1 <= day <= _MONTH_LENGTHS[month]):
        return None
    if slots.year < 0:
        return Day(None, month, day, weekdays)
    year = values[slots.year]
    if symbols[slots.year] == s.FOUR_DIGITS:
        if buddhist and year > 2400:
            year -= _BUDDHIST_LEAD
        # In digits, a year around 1400 belongs to the Persian or the Islamic calendar.
        if not (1000 if symbols[slots.month] == s.MONTH else 1600) <= year < 2200:
            return None
    elif buddhist and 50 <= year < 90:
        year += 2500 - _BUDDHIST_LEAD
    found = Day(year, month, day, weekdays)
    return found if day < 29 or found.in_year(year if year > 99 else 2000 + year) else None


def read_days(layout: Layout, values: list[int], buddhist: bool) -> tuple[Day, ...] | None:
    """The layout's dates, or None if one does not exist or a range runs backwards."""
    if len(layout.dates) == 1:
        only = _day(layout.dates[0], values, layout.symbols, buddhist)
        return only and (only,)
    start, end = layout.dates
    shares_month = start.day >= 0 and min(start.month, end.month) < 0
    if shares_month:
        month = max(start.month, end.month)
        start, end = start._replace(month=month), end._replace(month=month)
    first, last = _day(start, values, layout.symbols, buddhist), _day(end, values, layout.symbols, buddhist)
    if first is None or last is None:
        return None
    if first.month and last.month:
        wraps = (first.month, first.day) > (last.month, last.day)
        if wraps and first.month == last.month and None in (first.year, last.year):
            return None
        if first.year is None and last.year is not None:
            first = first._replace(year=last.year - wraps if last.year else 99 * wraps)
        elif first.year and last.year and first.year > 99 and last.year > 99 and first[:3] > last[:3]:
            return None
    return first, last


def full_year(year: int, today: date) -> int:
    """Two digits name a year from 79 years ago to 20 years ahead."""
    latest = today.year + 20
    return year if year > 99 else latest - (latest - year) % 100


def nearby(day: Day, today: date, reach: int) -> list[date]:
    """The dates within `reach` days of today that a day and month can be, nearest first."""
    dates = (day.in_year(year) for year in range(today.year + 2, today.year - 3, -1))
    close = [each for each in dates if each and abs((each - today).days) <= reach]
    return sorted(close, key=lambda each: abs((each - today).days))


def end_of_range(start: date, last: Day, today: date) -> date | None:
    if last.from_today is not None:
        end = shifted(today, last.from_today)
    elif last.year is not None:
        end = last.in_year(full_year(last.year, today))
    else:
        end = last.in_year(start.year + ((last.month, last.day) < (start.month, start.day)))
    return end if end and end >= start else None


def in_words(day: date) -> str:
    return f"{day.day} {cldr('en')['months']['format']['wide'][day.month]} {day.year}"


def shifted(day: date, days: int) -> date | None:
    ordinal = day.toordinal() + days
    return date.fromordinal(ordinal) if 1 <= ordinal <= date.max.toordinal() else None
