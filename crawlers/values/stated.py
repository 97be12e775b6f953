"""Holds the dates and times that a page shows against those that it states for machines, as in `<time datetime>`.

A stated moment supplies what the words leave open: the year of "Dec 2", the day of "2 months ago", the order of 03/04.
It never overrules them, since templates are known to state the day of publishing, or one day for every row.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from crawlers.date_wording import day_in_words
from crawlers.values.ages import DAYS_IN_UNITS, find_age
from crawlers.values.column import Column, ValueDoubt
from crawlers.values.context import FieldText
from crawlers.values.locales import cldr, locale_of
from crawlers.values.parsing import read_column

_TYPES = ("date", "time", "datetime")

_DAY = timedelta(days=1)
_WEEK = timedelta(days=7)
# A page that is built ahead of time may go on saying "2 days ago" for so long.
_STALE_DAYS = 45
# Software gives such years for "no date".
_REAL_YEARS = range(1971, 2200)

_NUMBER = re.compile(r"\d{1,9}")
_IN_UTC = re.compile(r"\d(?:Z|\+00:?00)\Z")
_CLOCK = re.compile(r"\d[:.h]\d\d\b(?![./])|\d ?(?:[ap]\.?m|h|uhr|uur)\b|^\d\d?$", re.IGNORECASE)
_MONTH = re.compile(r"\D+(?:\d{4})?")
_HALF_DAY = re.compile(r"(?<![a-z])[ap]\.? ?m\b|^\D*0\d", re.IGNORECASE)
_NOT_YET_KNOWN = re.compile(
    r"\b(?:t\.?b\.?[acd]|to be|coming|soon|unknown|ongoing|n\.n|n\.t\.b|folgt|offen|demnächst|volgt|binnenkort|venir"
    r"|bientôt|confirm\w+|determin\w+|defini\w+|próximamente)\b",
    re.IGNORECASE,
)


class _Moment(NamedTuple):
    """What is stated. A time without a day has a day all the same, which means nothing."""

    form: str
    written: datetime
    has_day: bool
    has_clock: bool


@dataclass(frozen=True)
class MomentReader:
    type: str
    language: str | None
    zone: tzinfo

    def refine(self, column: Column, cells: Sequence[FieldText], todays: Sequence[date]) -> Column:
        """Give the column with what the stated moments add. A doubt that they settle is gone."""
        if self.type not in _TYPES or not any(cell.row.moments or cell.row.attributes for cell in cells):
            return column
        stated = [_stated_for(cell) for cell in cells]
        fixed = self._stated_for_unlike_texts(column, stated)
        values = list(column.values)
        doubts = dict(column.doubts)
        settled_rows = set()
        for row, cell in enumerate(cells):
            moments = [_parse(given, self.language) for given in stated[row] if given not in fixed]
            usable = [moment for moment in moments if moment and self._has_use_for(moment)]
            result = usable and self._read(cell.text, values[row], usable, todays[row])
            if self.type == "date" and any(mark.part in cell.row.attributes for mark in cell.marks):
                result = self._local_day(cell.text)
            if isinstance(result, ValueDoubt):
                values[row] = None
                doubts[row] = result.reason
            elif result:
                values[row] = result
                doubts.pop(row, None)
                settled_rows.add(row)
        question = column.question
        if settled_rows and not doubts:
            question = None
        return replace(
            column, values=values, doubts=doubts, question=question, unanswered=column.unanswered - settled_rows
        )

    def _has_use_for(self, moment: _Moment) -> bool:
        if self.type == "time":
            return moment.has_clock
        return moment.has_day

    def _stated_for_unlike_texts(self, column: Column, stated: list[list[str]]) -> set[str]:
        """Find what is stated alike for several shown days, and so says nothing of any."""
        days = defaultdict(set)
        for value, given in zip(column.values, stated, strict=True):
            if value and len(given) == 1 and self.type != "time":
                days[given[0]].add(value[:10])
        return {given for given, shown in days.items() if len(shown) > 1}

    def _read(self, text: str, shown: str | None, moments: list[_Moment], today: date) -> str | ValueDoubt | None:
        """Give None if the moments add nothing."""
        if "/" in (shown or "") or len(moments) > 1:
            return self._read_range(text, shown, moments)
        [moment] = moments
        if self.type == "time":
            return self._read_clock(text, shown, moment, today)
        day = self._read_day(text, shown, moment, today)
        if not isinstance(day, date):
            return day
        if self.type == "date":
            return day.isoformat()
        return self._with_clock(text, day, shown, moment)

    # Days

    def _local_day(self, given: str) -> str | None:
        """Give the day of a moment in UTC that was itself marked, as an attribute."""
        moment = _parse(given, self.language) if _IN_UTC.search(given) else None
        return moment and self._local_times(moment)[0].date().isoformat()

    def _read_day(self, text: str, shown: str | None, moment: _Moment, today: date) -> date | ValueDoubt | None:
        days = [local.date() for local in self._local_times(moment)]
        shown_day = date.fromisoformat(shown[:10]) if shown else None
        if shown_day and shown_day == days[0]:
            return shown_day
        age = _stated_age(text, self.language)
        if shown_day and self._is_relative(text, today):
            age = _Age((today - shown_day).days, 1)
        if age:
            if age.admits((today - days[0]).days):
                return days[0]
            return ValueDoubt(f"The page says “{text}”, but gives {day_in_words(days[0])} as its hidden date.")
        # A month and a year become a date with the stated day before them.
        forms = self._readings_near(text, days[0])
        if not forms and _MONTH.fullmatch(text):
            forms = self._readings_near(f"{days[0].day} {text}", days[0])
        readings = [date.fromisoformat(form[:10]) for form in forms]
        for reading in readings:
            # The site's own zone may be another than the crawler's, and then the words know the day best.
            if reading in days or (moment.written.tzinfo and abs(reading - days[0]) <= _DAY):
                return reading
        if readings or shown or not _may_stand_for(text, self._local_times(moment), today):
            return None
        weekday = _named_weekday(text, self.language)
        return next((day for day in days if weekday in (None, day.weekday())), None)

    def _read_range(self, text: str, shown: str | None, moments: list[_Moment]) -> str | None:
        """Take the words' own range, in the years in which it begins or ends as stated."""
        if self.type == "time":
            return None
        first_days = [local.date() for local in self._local_times(moments[0])]
        last_days = [local.date() for local in self._local_times(moments[-1])]
        for form in [*filter(None, [shown]), *self._readings_near(text, first_days[0], self.type)]:
            start, _, end = form.partition("/")
            if date.fromisoformat(start[:10]) in first_days or date.fromisoformat((end or start)[:10]) in last_days:
                return form
        return None

    def _readings_near(self, text: str, day: date, type: str = "date") -> list[str]:
        """Read the words as someone would on the eve of a day, with day and month in either order."""
        forms = [self._read_alone(text, type, day - _DAY, order) for order in ("", "dmy", "mdy")]
        return list(dict.fromkeys(filter(None, forms)))

    def _is_relative(self, text: str, today: date) -> bool:
        now = self._read_alone(text, "date", today)
        later = self._read_alone(text, "date", today + _WEEK)
        return bool(now and later and date.fromisoformat(later[:10]) - date.fromisoformat(now[:10]) == _WEEK)

    def _read_alone(self, text: str, type: str, today: date, order: str = "") -> str | None:
        settled = {"order": order} if order else {}
        return read_column(
            [text], type, language=self.language, todays=[today], settled=settled, zone=self.zone
        ).values[0]

    # Times

    def _read_clock(self, text: str, shown: str | None, moment: _Moment, today: date) -> str | None:
        local_times = self._local_times(moment)
        numbers = [int(number) for number in _NUMBER.findall(text)]
        if shown and (_HALF_DAY.search(text) or shown[:5] in [f"{local:%H:%M}" for local in local_times]):
            return None
        if not (shown or _CLOCK.search(text) or _is_midnight(moment)) and _may_stand_for(text, local_times, today):
            return f"{local_times[0]:%H:%M}"
        if not numbers:
            return None
        for local in local_times:
            is_hour = numbers[0] in (local.hour, local.hour - 12) and not _HALF_DAY.search(text)
            # Where the crawler's zone is not set, twelve hours may be the zone's doing.
            is_local = not (shown and local.utcoffset() == timedelta(0))
            if is_hour and is_local and (numbers[1:] or [0]) == [local.minute]:
                return f"{local:%H:%M}"
        return None

    def _with_clock(self, text: str, day: date, shown: str | None, moment: _Moment) -> str | None:
        """Give a datetime: the stated one if the words have no time or the same, else their time on that day."""
        local = self._local_times(moment)[0]
        shown_clock = (shown or "").partition("T")[2]
        if not shown_clock:
            has_unread_clock = shown is None and _CLOCK.search(text)
            if has_unread_clock and f"{local:%M}" not in text:
                return None
            if not moment.has_clock or _is_midnight(moment):
                if has_unread_clock:
                    return None
                return day.isoformat()
            return moment.form
        is_unset_zone = local.utcoffset() == timedelta(0) and self.zone.utcoffset(local) == timedelta(0)
        if moment.has_clock and local.date() == day and f"{local:%H:%M}" == shown_clock[:5] and not is_unset_zone:
            return moment.form
        return f"{day.isoformat()}T{shown_clock}"

    def _local_times(self, moment: _Moment) -> list[datetime]:
        """Give what the clock may show at that moment where the source is, the likeliest first."""
        written = moment.written
        if written.tzinfo is None or not moment.has_day:
            return [written]
        in_zone = written.astimezone(self.zone)
        # An offset is the source's own, and midnight in UTC is how software writes a day without a time.
        if written.utcoffset() or _is_midnight(moment):
            return [written, in_zone]
        return [in_zone, written]


def _stated_for(cell: FieldText) -> list[str]:
    """Give the moments that are stated for a field's words. Of two for the same words, the inner one counts."""
    by_start = {}
    for mark in cell.marks:
        for moment in cell.row.moments.get(mark.part, ()):
            if moment.start < mark.end and mark.start < moment.end:
                by_start[mark.part, max(moment.start, mark.start)] = moment.value
    return list(dict.fromkeys(by_start.values()))


@lru_cache(maxsize=1024)
def _parse(given: str, language: str | None) -> _Moment | None:
    if re.match(r"\d\d:\d\d", given) and not re.search(r"\d{4}", given[:-5]):
        try:
            return _Moment(given, datetime.combine(date(2000, 1, 1), time.fromisoformat(given)), False, True)
        except ValueError:
            return None
    for type in ("datetime", "date"):
        [form] = read_column([given], type, language=language, todays=[date(2000, 1, 1)], zone=UTC).values
        if form and "/" not in form and int(form[:4]) in _REAL_YEARS:
            return _Moment(form, datetime.fromisoformat(form), True, "T" in form)
    return None


def _is_midnight(moment: _Moment) -> bool:
    return moment.written.time() == time()


class _Age(NamedTuple):
    """How many days ago the words put something, give or take their unit."""

    days: float
    unit: float

    def admits(self, days: int) -> bool:
        slack = max(self.unit, 1)
        return self.days - slack <= days <= self.days + slack + _STALE_DAYS


def _stated_age(text: str, language: str | None) -> _Age | None:
    """Read "2 months ago" or "in 3 weeks"."""
    if len(_NUMBER.findall(text)) != 1:
        return None
    age = find_age(text, language or "en")
    if age is None or age.is_day_name:
        return None
    return _Age(age.days, age.unit)


def _named_weekday(text: str, language: str | None) -> int | None:
    names = cldr(locale_of(language) or "en")["days"]["format"]["wide"]
    return next((number for number, name in names.items() if name.casefold() in text.casefold()), None)


def _may_stand_for(text: str, local_times: list[datetime], today: date) -> bool:
    """Tell whether words that are no date by themselves, such as "last month" or "12", can mean this moment."""
    if _NOT_YET_KNOWN.search(text):
        return False
    numbers = {int(number) for number in _NUMBER.findall(text)}
    for local in local_times:
        parts = {local.year, local.year % 100, local.month, local.day, local.hour, local.hour % 12, local.minute}
        if numbers <= parts:
            return True
    if len(numbers) > 1 or text.strip(". ").isdecimal():
        return False
    [number] = numbers
    days = abs((today - local_times[0].date()).days)
    return any(abs(days - number * unit) <= max(unit, 1) for unit in DAYS_IN_UNITS.values())
