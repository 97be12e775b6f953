"""Hits over time: the periods that people type and charts count by, and a sentence on what the counts show."""

import math
import re
from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from crawlers.errors import FieldmarkError

MOST_BARS = 40
# Years beyond these are mistakes, and leave no room to count on from.
EARLIEST, LATEST = date(1000, 1, 1), date(2999, 12, 31)

_TYPED = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

# A change counts once it is this many standard errors, and this large a part of the earlier share.
SURE, NOTABLE = 2.0, 0.2
LEAST_HITS_TO_COMPARE = 10

# Numbers of documents by their own date. None stands for the undated.
Tally = Mapping[date | None, int]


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


class TrendPoint(NamedTuple):
    period: Period
    hits: int
    documents: int

    @property
    def share(self) -> float:
        return self.hits / self.documents if self.documents else 0


@dataclass(frozen=True, slots=True)
class Trend:
    points: list[TrendPoint]
    first_seen: date | None
    undated: int
    total: int


def trends_of(tallies: Sequence[Tally], documents: Tally, today: date, within: Period | None = None) -> list[Trend]:
    """All over the same periods: from the first hit to the latest document, so that a subject can be seen to fade."""
    days = [day for tally in tallies for day in tally if day]
    past = (day for day in documents if day and day <= today)
    periods = periods_over(Period(min(days), max([*days, *past]))) if days else []
    if within:
        periods = [Period(max(first, within.first), min(last, within.last)) for first, last in periods]
    totals = _summed(documents, periods)
    return [
        Trend(
            list(map(TrendPoint, periods, _summed(tally, periods), totals)),
            first_seen=min(filter(None, tally), default=None),
            undated=tally.get(None, 0),
            total=sum(tally.values()),
        )
        for tally in tallies
    ]


def _summed(tally: Tally, periods: Sequence[Period]) -> list[int]:
    sums, ends = [0] * len(periods), [period.last for period in periods]
    for day, count in tally.items():
        if day and periods and periods[0].first <= day <= ends[-1]:
            sums[bisect_left(ends, day)] += count
    return sums


def sentence(trend: Trend, by_share: bool = False) -> str:
    """It goes on from the term, which is its subject."""
    if trend.first_seen is None:
        return "is only in undated documents." if trend.undated else "is in no document."
    clauses = [f"is first seen on {day_in_words(trend.first_seen)}"]
    points = [point for point in trend.points if point.documents and point.period.last >= trend.first_seen]
    heights = [(point.share if by_share else 0, point.hits) for point in points]
    if len(points) > 1 and heights.count(max(heights)) == 1:
        peak = points[heights.index(max(heights))]
        when = "on" if peak.period.first == peak.period.last else "in"
        clauses.append(f"peaks {when} {peak.period} with {peak.hits:,} of {peak.documents:,} documents")
    clauses += filter(None, [_direction(points)])
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}." if len(clauses) > 1 else f"{clauses[0]}."


def _direction(points: Sequence[TrendPoint]) -> str:
    """The share in the last third of the time against that before it. Counts would rise with every source added."""
    if len(points) < 3 or sum(point.hits for point in points) < LEAST_HITS_TO_COMPARE:
        return ""
    turn = len(points) - len(points) // 3
    (earlier_hits, earlier), (later_hits, later) = (
        (sum(point.hits for point in part), sum(point.documents for point in part))
        for part in (points[:turn], points[turn:])
    )
    pooled, change = (earlier_hits + later_hits) / (earlier + later), later_hits / later - earlier_hits / earlier
    error = math.sqrt(max(0, pooled * (1 - pooled)) * (1 / earlier + 1 / later))
    if abs(change) <= max(SURE * error, NOTABLE * earlier_hits / earlier):
        return "is neither clearly rising nor falling"
    return f"is {'rising' if change > 0 else 'falling'} as a share of all documents"
