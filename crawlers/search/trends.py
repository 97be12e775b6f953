"""Hits over time, and a sentence on what they show."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from crawlers.search.periods import Period, day_in_words, periods_over

# A change counts once it is this many standard errors, and this large a part of the earlier share.
SURE, NOTABLE = 2.0, 0.2
LEAST_HITS_TO_COMPARE = 10

# Numbers of documents by their own date. None stands for the undated.
Tally = Mapping[date | None, int]


class Point(NamedTuple):
    period: Period
    hits: int
    documents: int

    @property
    def share(self) -> float:
        return self.hits / self.documents if self.documents else 0


@dataclass(frozen=True, slots=True)
class Trend:
    points: list[Point]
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
            list(map(Point, periods, _summed(tally, periods), totals)),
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


def _direction(points: Sequence[Point]) -> str:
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
