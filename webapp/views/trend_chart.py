"""Trends, as numbers and addresses for a template to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict

from crawlers.search.trends import Point, Trend, sentence
from webapp.forms.search import UNDATED
from webapp.wording import counted

MOST_LABELS = 4


@dataclass(frozen=True, slots=True)
class Bar:
    point: Point
    # In hundredths of the chart's highest.
    height: int
    address: str
    shows_label: bool

    @property
    def label(self) -> str:
        return self.point.period.beginning

    @property
    def words(self) -> str:
        period, hits, documents = self.point
        return f"{period}: {hits:,} of {counted(documents, 'document')}, {100 * self.point.share:.3g}%"


@dataclass(frozen=True, slots=True)
class Series:
    term: str
    sentence: str
    bars: list[Bar]
    undated: int
    undated_address: str


@dataclass(frozen=True, slots=True)
class Chart:
    series: list[Series]
    by_share: bool
    highest: float


def chart_of(terms: Sequence[str], trends: Sequence[Trend], parameters: QueryDict) -> Chart:
    """The terms share one scale, so that they can be compared."""
    by_share = parameters.get("show") == "share"

    def measure(point: Point) -> float:
        return 100 * point.share if by_share else point.hits

    highest = max((measure(point) for trend in trends for point in trend.points), default=0)

    def narrowed(term: str, written: str) -> str:
        changed = parameters.copy()
        changed.pop("page", None)
        changed["q"], changed["written"] = term, written
        if term != terms[0]:
            changed["compare"] = ", ".join(other for other in terms if other and other != term)
        return f"?{changed.urlencode()}"

    def series(term: str, trend: Trend) -> Series:
        step = -(-len(trend.points) // MOST_LABELS)
        bars = [
            Bar(
                point,
                height=max(round(100 * measure(point) / highest), 3) if point.hits else 0,
                address=narrowed(term, f"{point.period.first}..{point.period.last}"),
                shows_label=number % step == 0 and (step == 1 or len(trend.points) - number > step // 2),
            )
            for number, point in enumerate(trend.points)
        ]
        return Series(term, sentence(trend, by_share), bars, trend.undated, narrowed(term, UNDATED))

    return Chart(list(map(series, terms, trends)), by_share, highest)
