"""A bar chart, as numbers for a template to draw."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict

from crawlers.search.trends import Point, Trend, sentence
from webapp.forms.search import UNDATED
from webapp.services.crawlers.overview import RECENT_RUNS, RecentRun
from webapp.wording import counted

MOST_BAR_LABELS = 10


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: int
    # In hundredths of the highest.
    height: int
    shows_label: bool
    shows_value: bool


def draw_bars(values: Sequence[tuple[str, int]]) -> list[Bar]:
    """Of many bars, only some have room for their words."""
    most, step = max((value for _, value in values), default=0), -(-len(values) // MOST_BAR_LABELS)
    peak = next((number for number, (_, value) in enumerate(values) if value == most), 0)
    return [
        Bar(
            label,
            value,
            height=max(round(100 * value / most), 2) if value else 0,
            shows_label=step == 1 or (len(values) - 1 - number) % (2 * step) == 0,
            shows_value=step == 1 or number in (peak, len(values) - 1),
        )
        for number, (label, value) in enumerate(values)
    ]


STEP, BASELINE, DEPTH, LEAST = 5, 16, 7, 2
OUTCOMES = {"ok": "read", "unchanged": "unchanged", "attention": "needed a look", "failed": "failed"}


@dataclass(frozen=True, slots=True)
class RunChart:
    # An SVG path of bars for each status.
    paths: list[tuple[str, str]]
    description: str
    view_box: str = f"0 0 {RECENT_RUNS * STEP} {BASELINE + DEPTH}"


def draw_run_chart(runs: Sequence[RecentRun]) -> RunChart | None:
    """Bars rise with new and changed records. Trouble hangs below the line, so that colour is not the only sign."""
    if not runs:
        return None
    most = max(1, *(run.records for run in runs))
    paths: dict[str, str] = defaultdict(str)
    for place, run in enumerate(runs, RECENT_RUNS - len(runs)):
        rise = LEAST + round((BASELINE - LEAST) * run.records / most)
        length = {"failed": DEPTH, "attention": DEPTH // 2}.get(run.status, -rise)
        paths[run.status] += f"M{place * STEP} {BASELINE}h{STEP - 1}v{length}h-{STEP - 1}z"
    return RunChart(list(paths.items()), _in_words(runs))


def _in_words(runs: Sequence[RecentRun]) -> str:
    statuses, records = Counter(run.status for run in runs), sum(run.records for run in runs)
    outcomes = ", ".join(f"{statuses[status]} {words}" for status, words in OUTCOMES.items() if statuses[status])
    period = f"Last {len(runs)} runs" if len(runs) > 1 else "One run"
    return f"{period}: {outcomes}. {counted(records, 'new or changed record')}."


MOST_LABELS = 4


@dataclass(frozen=True, slots=True)
class TrendBar:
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
    bars: list[TrendBar]
    undated: int
    undated_address: str


@dataclass(frozen=True, slots=True)
class TrendChart:
    series: list[Series]
    by_share: bool
    highest: float


def draw_trend_chart(terms: Sequence[str], trends: Sequence[Trend], parameters: QueryDict) -> TrendChart:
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
            TrendBar(
                point,
                height=max(round(100 * measure(point) / highest), 3) if point.hits else 0,
                address=narrowed(term, f"{point.period.first}..{point.period.last}"),
                shows_label=number % step == 0 and (step == 1 or len(trend.points) - number > step // 2),
            )
            for number, point in enumerate(trend.points)
        ]
        return Series(term, sentence(trend, by_share), bars, trend.undated, narrowed(term, UNDATED))

    return TrendChart(list(map(series, terms, trends)), by_share, highest)
