"""Decides which of the rows that name a title shows which of the described records with that title.

The day that a row's text states decides, and failing that the order. Records and rows go by their numbers.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import IntEnum
from functools import lru_cache
from typing import Self

from crawlers.formats import Document, Row
from crawlers.values import find_values, parse_column

# Each row of a series is compared with each of its records, so a longer one goes by order alone.
LONGEST_DATED_SERIES = 400
# What starts earlier is often listed under the evening before.
MORNING = "06:00"

_NUMBER_PAIR = re.compile(r"(?<![\d.,:/-])(\d\d?)(\. ?|[/-])(\d\d?)(?![\d:])(\.?)")
_SMALL_NUMBER = re.compile(r"(?<![\d.,:])\d\d?(?![\d:])")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

# Without a year, which rows seldom state.
MonthAndDay = tuple[int, int]


class Agreement(IntEnum):
    OTHER_DAY = 0
    UNKNOWN = 1
    NEARLY = 2
    SAME_DAY = 3
    SAME_TIME = 4


def pair_series(document: Document, claims: Mapping[tuple[int, ...], Mapping[int, str]]) -> dict[int, int]:
    """Give each described record its row, or none where that would be a guess.

    `claims` has, for the numbers of the records that share a title, the text of each row that names it.
    """
    all_series = [_Series(document, records, texts) for records, texts in claims.items()]
    pairs: dict[int, int] = {}
    unopposed: dict[tuple[int, int], Agreement] = {}
    for series in all_series:
        pairs |= series.pair_by_day()
        if len(series.records) == len(series.texts) == 1:
            [record] = series.records
            [row] = series.texts
            unopposed[record, row] = series.agreement(record, row)

    # Rows may show another kind of day than the records have, such as a job's closing date.
    are_days_telling = len(pairs) >= list(unopposed.values()).count(Agreement.OTHER_DAY)
    for (record, row), agreement in unopposed.items():
        if agreement != Agreement.OTHER_DAY or not are_days_telling:
            pairs.setdefault(record, row)

    rows = [pairs[record] for record in sorted(pairs)]
    is_in_order = rows == sorted(rows)
    for series in all_series:
        guessed = series.pair_by_order(pairs)
        if is_in_order or len(guessed) == 1:
            pairs |= guessed
    return pairs


class _Series:
    """The described records with one title, and the rows that name it."""

    def __init__(self, document: Document, records: Sequence[int], texts: Mapping[int, str]) -> None:
        self.records = {number: document.rows[number] for number in records}
        self.texts = texts
        self._stated: dict[int, _StatedDays] = {}
        first = next(filter(None, map(_first_day, self.records.values())), None)
        if first and len(records) <= LONGEST_DATED_SERIES:
            near = first.replace(day=1)
            self._stated = {row: _StatedDays.read(text, document.language, near) for row, text in texts.items()}

    def agreement(self, record: int, row: int) -> Agreement:
        if not self._stated:
            return Agreement.UNKNOWN
        return self._stated[row].agreement(self.records[record])

    def pair_by_day(self) -> dict[int, int]:
        """Pair each row with the one record that agrees best with it. Of several such rows, the best stands."""
        claims = []
        for row in self._stated:
            agreements = {record: self.agreement(record, row) for record in self.records}
            best = max(agreements.values())
            records = [record for record, agreement in agreements.items() if agreement == best]
            if best > Agreement.UNKNOWN and len(records) == 1:
                claims.append((best, records[0], row))
        pairs: dict[int, int] = {}
        for _, record, row in sorted(claims, key=lambda claim: -claim[0]):
            pairs.setdefault(record, row)
        return pairs

    def pair_by_order(self, paired: Mapping[int, int]) -> dict[int, int]:
        """Pair the records and rows that are left, if they are equally many and no row's text speaks against it."""
        records = [record for record in self.records if record not in paired]
        taken = {paired[record] for record in self.records if record in paired}
        rows = [row for row in self.texts if row not in taken and not self._is_of_another_day(row)]
        is_shown_repeatedly = len(records) == 1 and len({self.texts[row] for row in rows}) == 1
        if is_shown_repeatedly:
            rows = rows[:1]
        if len(records) != len(rows):
            return {}
        pairs = dict(zip(records, rows, strict=True))
        if any(self._speaks_against(record, row) for record, row in pairs.items()):
            return {}
        return pairs

    def _is_of_another_day(self, row: int) -> bool:
        return all(self.agreement(record, row) == Agreement.OTHER_DAY for record in self.records)

    def _speaks_against(self, record: int, row: int) -> bool:
        if not self._stated:
            return False
        agreement = self.agreement(record, row)
        if agreement != Agreement.UNKNOWN:
            return agreement == Agreement.OTHER_DAY
        has_number_of = self._stated[row].has_day_number_of
        return not has_number_of(self.records[record]) and any(map(has_number_of, self.records.values()))


@dataclass(slots=True)
class _StatedDays:
    """The days and times that a row's text states."""

    numbers: set[int]
    days: set[MonthAndDay] = field(default_factory=set)
    spans: list[tuple[MonthAndDay, MonthAndDay]] = field(default_factory=list)
    # "12.10" may as well be a price or a time.
    possible_days: set[MonthAndDay] = field(default_factory=set)
    times: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, text: str, language: str | None, near: date) -> Self:
        stated = cls(numbers=set(map(int, _SMALL_NUMBER.findall(text))))
        for value in find_values(text, language):
            if value.type == "price":
                continue
            ends = _ends_of(text[value.start : value.end], value.type, language, near)
            days = [_month_and_day(day) for day in map(_day_in, ends) if day]
            if ends and value.type == "time":
                stated.times.add(_to_the_minute(ends[0]))
            elif days:
                stated.days.add(days[0])
                stated.spans.append((days[0], days[-1]))
        for first, sign, second, last_dot in _NUMBER_PAIR.findall(text):
            readings = _days_of_pair(int(first), sign, int(second))
            is_surely_date = sign == "/" or (sign != "-" and last_dot)
            if is_surely_date:
                stated.days.update(readings)
            else:
                stated.possible_days.update(readings)
        return stated

    def agreement(self, described: Row) -> Agreement:
        start = _first_day(described)
        if not start:
            return Agreement.UNKNOWN
        day = _month_and_day(start)
        time = _to_the_minute(described.parts.get("time", ""))
        if day in (self.days or self.possible_days):
            return Agreement.SAME_TIME if time in self.times else Agreement.SAME_DAY
        first = day
        if time and time < MORNING and start > date.min:
            first = _month_and_day(start - timedelta(days=1))
        last = _month_and_day(_day_in(described.parts.get("end date", "")) or start)
        is_in_stated_span = any(_is_within(day, *span) for span in self.spans)
        if is_in_stated_span or any(_is_within(stated, first, last) for stated in self.days):
            return Agreement.NEARLY
        return Agreement.OTHER_DAY if self.days else Agreement.UNKNOWN

    def has_day_number_of(self, described: Row) -> bool:
        """Tell whether it has the record's day of the month, as "Sat 15" has. So has "Room 15", so it proves little."""
        start = _first_day(described)
        return start is not None and start.day in self.numbers


def _days_of_pair(first: int, sign: str, second: int) -> Iterator[MonthAndDay]:
    """Read two numbers as a day and a month, and unless a dot parts them, the other way round too."""
    readings = [(second, first)]
    if sign in "/-":
        readings.append((first, second))
    return ((month, day) for month, day in readings if 1 <= month <= 12 and 1 <= day <= 31)


@lru_cache(maxsize=1024)
def _ends_of(text: str, type: str, language: str | None, near: date) -> tuple[str, ...]:
    """Give a value's normal form, or the two of a range."""
    [value] = parse_column([text], type, language, near)
    if not value:
        return ()
    return tuple(value.split("/"))


def _first_day(described: Row) -> date | None:
    return _day_in(described.parts.get("date", ""))


def _day_in(text: str) -> date | None:
    match = _ISO_DAY.match(text)
    if match is None:
        return None
    try:
        return date.fromisoformat(match[0])
    except ValueError:
        return None


def _to_the_minute(time: str) -> str:
    return time[: len("hh:mm")]


def _month_and_day(day: date) -> MonthAndDay:
    return day.month, day.day


def _is_within(day: MonthAndDay, first: MonthAndDay, last: MonthAndDay) -> bool:
    if first <= last:
        return first <= day <= last
    # The span runs over the new year.
    return day >= first or day <= last
