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

from crawlers.date_wording import day_in_words, month_in_words
from crawlers.errors import FieldmarkError

MOST_BARS = 40
_MONTHS_A_BAR = (1, 3, 12, 60, 120, 1200)
# Years beyond these are mistakes, and leave no room to count on from.
EARLIEST = date(1000, 1, 1)
LATEST = date(2999, 12, 31)

_TYPED = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")

# A change counts once it is this many standard errors, and this large a part of the earlier share.
SURE = 2.0
NOTABLE = 0.2
LEAST_HITS_TO_COMPARE = 10

# Numbers of documents by their own date. None stands for the undated.
Tally = Mapping[date | None, int]


class Period(NamedTuple):
    """A stretch of days."""

    # Both are included.
    first: date
    last: date

    def __str__(self) -> str:
        start, end = self._ends()
        if start == end:
            return start
        return f"{start.removesuffix(f' {self.last.year}')} – {end}"

    @property
    def beginning(self) -> str:
        return self._ends()[0]

    def _ends(self) -> list[str]:
        """Write the first and the last day as days, or as months or years if the period has only whole ones."""
        first, last = self
        if first.day != 1 or last.day != monthrange(last.year, last.month)[1]:
            return [day_in_words(day) for day in self]
        if first.month == 1 and last.month == 12:
            return [str(day.year) for day in self]
        return [month_in_words(day) for day in self]


def parse_period(typed: str) -> Period:
    """Read a day, a month or a year."""
    refusal = FieldmarkError(f"“{typed[:40]}” is not a date. Write it as 1941-12-07, 1941-12 or 1941.")
    found = _TYPED.fullmatch(typed.strip())
    if not found:
        raise refusal
    year, month, day = found.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise refusal from None
    if not EARLIEST <= first <= LATEST:
        raise FieldmarkError(f"Dates go from the year {EARLIEST.year} to {LATEST.year}, so not to {year}.")
    if day:
        return Period(first, first)
    if month:
        return Period(first, _after_months(first, 1) - timedelta(1))
    return Period(first, date(first.year, 12, 31))


def periods_over(span: Period) -> list[Period]:
    """Divide a span into days, weeks, months, quarters, years or more: the shortest for which a chart has room."""
    divisions = [_days(span, 1), _days(span, 7), *(_months(span, count) for count in _MONTHS_A_BAR)]
    for division in divisions:
        periods = list(islice(division, MOST_BARS + 1))
        if len(periods) <= MOST_BARS:
            break
    return periods


def _days(span: Period, count: int) -> Iterator[Period]:
    first = span.first - timedelta(span.first.weekday() % count)
    while first <= span.last:
        yield Period(first, first + timedelta(count - 1))
        first += timedelta(count)


def _months(span: Period, count: int) -> Iterator[Period]:
    months_into_period = (span.first.year * 12 + span.first.month - 1) % count
    first = _after_months(span.first, -months_into_period)
    while first <= span.last:
        following = _after_months(first, count)
        yield Period(first, following - timedelta(1))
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
        if not self.documents:
            return 0
        return self.hits / self.documents


@dataclass(frozen=True, slots=True)
class Trend:
    points: list[TrendPoint]
    first_seen: date | None
    undated: int
    total: int
    # The points are those of some dates only, while `first_seen` is of all.
    is_narrowed: bool = False
    undated_left_out: int = 0


def trends_of(tallies: Sequence[Tally], documents: Tally, today: date, within: Period | None = None) -> list[Trend]:
    """Count each tally over the same periods.

    They run from the first hit to the latest document, so that a subject can be seen to fade.
    """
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
    sums = [0] * len(periods)
    ends = [period.last for period in periods]
    for day, count in tally.items():
        if day and periods and periods[0].first <= day <= ends[-1]:
            sums[bisect_left(ends, day)] += count
    return sums


def sentence(trend: Trend, by_share: bool = False) -> str:
    """Say what a trend shows, in a sentence that goes on from the term as its subject."""
    if trend.first_seen is None:
        if trend.undated or trend.undated_left_out:
            return "is only in undated documents."
        return "is in no document."
    points = [point for point in trend.points if point.documents and point.period.last >= trend.first_seen]
    beginning = f"is first seen on {day_in_words(trend.first_seen)}"
    findings = list(filter(None, [_peak(points, by_share), _direction(points)]))
    if not findings:
        return f"{beginning}."
    if trend.is_narrowed:
        return f"{beginning}. In the chosen dates it {' and '.join(findings)}."
    *clauses, last = [beginning, *findings]
    return f"{', '.join(clauses)} and {last}."


def _peak(points: Sequence[TrendPoint], by_share: bool) -> str:
    """Name the highest point, if there is just one."""
    heights = [(point.share if by_share else 0, point.hits) for point in points]
    if len(points) < 2 or heights.count(max(heights)) > 1:
        return ""
    peak = points[heights.index(max(heights))]
    when = "on" if peak.period.first == peak.period.last else "in"
    return f"peaks {when} {peak.period} with {peak.hits:,} of {peak.documents:,} documents"


def _direction(points: Sequence[TrendPoint]) -> str:
    """Compare the share in the last third of the time with that before it. Counts would rise with each source added."""
    if len(points) < 3 or sum(point.hits for point in points) < LEAST_HITS_TO_COMPARE:
        return ""
    last_third = len(points) - len(points) // 3
    earlier = _joined(points[:last_third])
    later = _joined(points[last_third:])
    overall = _joined(points).share
    standard_error = math.sqrt(max(0, overall * (1 - overall)) * (1 / earlier.documents + 1 / later.documents))
    change = later.share - earlier.share
    if abs(change) <= max(SURE * standard_error, NOTABLE * earlier.hits / earlier.documents):
        return "is neither clearly rising nor falling"
    if change > 0:
        return "is rising as a share of all documents"
    return "is falling as a share of all documents"


def _joined(points: Sequence[TrendPoint]) -> TrendPoint:
    period = Period(points[0].period.first, points[-1].period.last)
    return TrendPoint(period, sum(point.hits for point in points), sum(point.documents for point in points))
