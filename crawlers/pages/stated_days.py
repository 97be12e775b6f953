"""The days and times that a row's text states, compared with those of a record that the page describes."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum
from functools import lru_cache

from crawlers.formats import Row
from crawlers.values import find_values, parse_column

MonthAndDay = tuple[int, int]

_NUMBER_PAIR = re.compile(r"(?<![\d.,:/-])(\d\d?)(\. ?|[/-])(\d\d?)(?![\d:])(\.?)")
_SMALL_NUMBER = re.compile(r"(?<![\d.,:])\d\d?(?![\d:])")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# What starts earlier is often listed under the evening before.
_MORNING = "06:00"


class Agreement(IntEnum):
    OTHER_DAY = 0
    UNKNOWN = 1
    NEARLY = 2
    SAME_DAY = 3
    SAME_TIME = 4


@dataclass(frozen=True, slots=True)
class StatedDays:
    """Without years, which rows seldom state."""

    days: frozenset[MonthAndDay]
    spans: tuple[tuple[MonthAndDay, MonthAndDay], ...]
    # "12.10" may as well be a price or a time.
    possible_days: frozenset[MonthAndDay]
    times: frozenset[str]
    numbers: frozenset[int]

    @classmethod
    def read(cls, text: str, language: str | None, near: date) -> "StatedDays":
        days: set[MonthAndDay] = set()
        possible_days: set[MonthAndDay] = set()
        spans, times = [], set()
        for found in find_values(text, language):
            ends = _ends_of(text[found.start : found.end], found.type, language, near) if found.type != "price" else ()
            if ends and found.type == "time":
                times.add(ends[0][:5])
            elif stated := [_month_and_day(day) for day in map(_day_in, ends) if day]:
                days.add(stated[0])
                spans.append((stated[0], stated[-1]))
        for first, sign, second, last_dot in _NUMBER_PAIR.findall(text):
            readings = [(int(second), int(first))] + ([(int(first), int(second))] if sign in "/-" else [])
            is_date = sign == "/" or (sign != "-" and last_dot)
            (days if is_date else possible_days).update((m, d) for m, d in readings if 0 < m <= 12 and 0 < d <= 31)
        numbers = frozenset(map(int, _SMALL_NUMBER.findall(text)))
        return cls(frozenset(days), tuple(spans), frozenset(possible_days), frozenset(times), numbers)

    def agreement(self, described: Row) -> Agreement:
        start = first_day(described)
        if not start:
            return Agreement.UNKNOWN
        day, time = _month_and_day(start), described.parts.get("time", "")[:5]
        if day in (self.days or self.possible_days):
            return Agreement.SAME_TIME if time in self.times else Agreement.SAME_DAY
        first = _month_and_day(start - timedelta(days=1)) if "" < time < _MORNING and start > date.min else day
        last = _month_and_day(_day_in(described.parts.get("end date", "")) or start)
        if any(_is_within(day, *span) for span in self.spans) or any(_is_within(d, first, last) for d in self.days):
            return Agreement.NEARLY
        return Agreement.OTHER_DAY if self.days else Agreement.UNKNOWN

    def has_day_number_of(self, described: Row) -> bool:
        """As "Sat 15" has. So has "Room 15", so it proves little."""
        start = first_day(described)
        return start is not None and start.day in self.numbers


def first_day(described: Row) -> date | None:
    return _day_in(described.parts.get("date", ""))


@lru_cache(maxsize=1024)
def _ends_of(text: str, type: str, language: str | None, near: date) -> tuple[str, ...]:
    [value] = parse_column([text], type, language, near)
    return tuple(value.split("/")) if value else ()


def _day_in(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if _ISO_DAY.match(text) else None
    except ValueError:
        return None


def _month_and_day(day: date) -> MonthAndDay:
    return day.month, day.day


def _is_within(day: MonthAndDay, first: MonthAndDay, last: MonthAndDay) -> bool:
    return first <= day <= last if first <= last else not last < day < first
