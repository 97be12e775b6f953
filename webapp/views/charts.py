"""Bar charts, as numbers for a template to draw: plain counts, a crawler's recent runs, and a search's trends."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from django.http import QueryDict

from crawlers.search.trends import Trend, TrendPoint, sentence
from webapp.forms.search import UNDATED
from webapp.services.crawlers.overview import RECENT_RUNS, RecentRun
from webapp.wording import counted

MOST_BAR_LABELS = 10
MOST_TREND_LABELS = 4
# In hundredths of the highest bar. A lower one could not be seen, or in a trend could not be clicked.
LOWEST_BAR = 2
LOWEST_TREND_BAR = 3

# The chart of runs, in the units of its SVG.
RUN_WIDTH = 5
BASELINE = 16
LEAST_RISE = 2
DEPTHS = {"failed": 7, "attention": 3}
OUTCOMES = {"ok": "read", "unchanged": "unchanged", "attention": "needed a look", "failed": "failed"}


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: int
    # In hundredths of the highest.
    height: int
    shows_label: bool
    shows_value: bool


def draw_bars(values: Sequence[tuple[str, int]]) -> list[Bar]:
    """Draw a bar for each label and value. Of many bars, only some have room for their words."""
    if not values:
        return []
    counts = [value for _, value in values]
    highest = max(counts)
    peak = counts.index(highest)
    last = len(values) - 1
    has_room = len(values) <= MOST_BAR_LABELS
    label_step = 2 * ceil(len(values) / MOST_BAR_LABELS)
    return [
        Bar(
            label,
            value,
            height=_height(value, highest, LOWEST_BAR),
            shows_label=has_room or (last - number) % label_step == 0,
            shows_value=has_room or number in (peak, last),
        )
        for number, (label, value) in enumerate(values)
    ]


def _height(value: float, highest: float, lowest: int) -> int:
    if not value:
        return 0
    return max(round(100 * value / highest), lowest)


@dataclass(frozen=True, slots=True)
class RunChart:
    # An SVG path of bars for each status.
    paths: list[tuple[str, str]]
    description: str
    view_box: str = f"0 0 {RECENT_RUNS * RUN_WIDTH} {BASELINE + max(DEPTHS.values())}"


def draw_run_chart(runs: Sequence[RecentRun]) -> RunChart | None:
    """Draw bars that rise with new and changed records. Trouble hangs down, so colour is not its only sign."""
    if not runs:
        return None
    most = max(1, *(run.records for run in runs))
    paths: dict[str, str] = defaultdict(str)
    for place, run in enumerate(runs, RECENT_RUNS - len(runs)):
        rise = LEAST_RISE + round((BASELINE - LEAST_RISE) * run.records / most)
        length = DEPTHS.get(run.status, -rise)
        paths[run.status] += f"M{place * RUN_WIDTH} {BASELINE}h{RUN_WIDTH - 1}v{length}h-{RUN_WIDTH - 1}z"
    return RunChart(list(paths.items()), _in_words(runs))


def _in_words(runs: Sequence[RecentRun]) -> str:
    statuses = Counter(run.status for run in runs)
    records = sum(run.records for run in runs)
    outcomes = ", ".join(f"{statuses[status]} {words}" for status, words in OUTCOMES.items() if statuses[status])
    period = f"Last {len(runs)} runs" if len(runs) > 1 else "One run"
    return f"{period}: {outcomes}. {counted(records, 'new or changed record')}."


@dataclass(frozen=True, slots=True)
class TrendBar:
    point: TrendPoint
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
class TrendSeries:
    term: str
    sentence: str
    bars: list[TrendBar]
    undated: int
    undated_address: str


@dataclass(frozen=True, slots=True)
class TrendChart:
    series: list[TrendSeries]
    by_share: bool
    highest: float


def draw_trend_chart(terms: Sequence[str], trends: Sequence[Trend], parameters: QueryDict) -> TrendChart:
    """Draw the trend of each term on one scale, so that they can be compared."""
    by_share = parameters.get("show") == "share"
    highest = max((_measure(point, by_share) for trend in trends for point in trend.points), default=0)
    series = []
    for term, trend in zip(terms, trends, strict=True):
        bars = [
            TrendBar(
                point,
                height=_height(_measure(point, by_share), highest, LOWEST_TREND_BAR),
                address=_narrowed_search(parameters, terms, term, f"{point.period.first}..{point.period.last}"),
                shows_label=_has_trend_label(number, len(trend.points)),
            )
            for number, point in enumerate(trend.points)
        ]
        undated_address = _narrowed_search(parameters, terms, term, UNDATED)
        series.append(TrendSeries(term, sentence(trend, by_share), bars, trend.undated, undated_address))
    return TrendChart(series, by_share, highest)


def _measure(point: TrendPoint, by_share: bool) -> float:
    if by_share:
        return 100 * point.share
    return point.hits


def _has_trend_label(number: int, count: int) -> bool:
    step = ceil(count / MOST_TREND_LABELS)
    has_room_to_the_right = count - number > step // 2
    return number % step == 0 and has_room_to_the_right


def _narrowed_search(parameters: QueryDict, terms: Sequence[str], term: str, written: str) -> str:
    """Return the address of a search for one of the terms in one period, still compared with the others."""
    narrowed = parameters.copy()
    narrowed.pop("page", None)
    narrowed["q"] = term
    narrowed["written"] = written
    if term != terms[0]:
        narrowed["compare"] = ", ".join(other for other in terms if other and other != term)
    return f"?{narrowed.urlencode()}"
