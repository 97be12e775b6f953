"""Bar charts, as numbers for a template to draw: counts, a crawler's runs, a search's trends and answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from django.http import QueryDict

from crawlers.search.trends import Period, Trend, TrendPoint, sentence
from webapp.forms.search import UNDATED
from webapp.services.crawlers.overview import RECENT_RUNS, RecentRun
from webapp.wording import counted

MOST_BAR_LABELS = 10
MOST_SPACED_LABELS = 4
MOST_AXIS_STEPS = 4
ROUND_STEPS = (1, 2, 5, 10)
# In hundredths of the axis. A lower one could not be seen, or in a trend could not be clicked.
LOWEST_BAR = 2
LOWEST_TREND_BAR = 3

# The chart of runs, in the units of its SVG.
RUN_WIDTH = 5
BASELINE = 16
LEAST_RISE = 2
DEPTHS = {"failed": 7, "attention": 3}
OUTCOMES = {"ok": "read", "unchanged": "unchanged", "attention": "needed a look", "failed": "failed"}


@dataclass(frozen=True, slots=True)
class ValueAxis:
    """Even steps of a round size, from zero to the top of a chart."""

    step: float
    steps: int
    unit: str = ""

    @property
    def labels(self) -> list[str]:
        """From the top down."""
        return [f"{self.step * number:,.10g}{self.unit}" for number in range(self.steps, -1, -1)]

    def height_of(self, value: float, lowest: int) -> float:
        """In hundredths of the axis."""
        if not value:
            return 0
        return max(round(100 * value / (self.step * self.steps), 1), lowest)


def draw_value_axis(highest: float, unit: str = "") -> ValueAxis:
    """Choose the smallest round step of which a few reach the highest value. Without a unit, steps are whole."""
    least_step = (highest or 1) / MOST_AXIS_STEPS
    if not unit:
        least_step = max(least_step, 1)
    magnitude = 10 ** floor(log10(least_step))
    step = next(factor * magnitude for factor in ROUND_STEPS if factor * magnitude >= least_step)
    return ValueAxis(step, max(ceil(highest / step), 1), unit)


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: int
    height: float
    shows_label: bool


@dataclass(frozen=True, slots=True)
class BarChart:
    bars: list[Bar]
    axis: ValueAxis

    @property
    def labels_every_bar(self) -> bool:
        return all(bar.shows_label for bar in self.bars)


def draw_bar_chart(values: Sequence[tuple[str, int]]) -> BarChart:
    """Draw a bar for each label and value. Of many bars, only some have room for their label."""
    axis = draw_value_axis(max((value for _, value in values), default=0))
    has_room = len(values) <= MOST_BAR_LABELS
    bars = [
        Bar(label, value, axis.height_of(value, LOWEST_BAR), has_room or _has_label(number, len(values)))
        for number, (label, value) in enumerate(values)
    ]
    return BarChart(bars, axis)


def _has_label(number: int, count: int) -> bool:
    step = ceil(count / MOST_SPACED_LABELS)
    has_room_to_the_right = count - number > step // 2
    return number % step == 0 and has_room_to_the_right


@dataclass(frozen=True, slots=True)
class StackedSeries:
    label: str
    # A class of the style sheet.
    colour: str
    # One for each period.
    values: Sequence[float]

    @property
    def total(self) -> str:
        return f"{sum(self.values):,.15g}"


@dataclass(frozen=True, slots=True)
class StackedBar:
    label: str
    shows_label: bool
    words: str
    # The colour and the height of each, from the bottom up.
    parts: list[tuple[str, float]]


@dataclass(frozen=True, slots=True)
class StackedChart:
    series: Sequence[StackedSeries]
    bars: list[StackedBar]
    axis: ValueAxis


def draw_stacked_chart(periods: Sequence[Period], series: Sequence[StackedSeries]) -> StackedChart:
    axis = draw_value_axis(max(map(sum, zip(*(each.values for each in series), strict=True))))
    bars = []
    for number, period in enumerate(periods):
        values = [(each, each.values[number]) for each in series if each.values[number]]
        words = "\n".join([str(period), *(f"{each.label}: {value:,.15g}" for each, value in values)])
        parts = [(each.colour, axis.height_of(value, lowest=0)) for each, value in values]
        bars.append(StackedBar(period.beginning, _has_label(number, len(periods)), words, parts))
    return StackedChart(series, bars, axis)


@dataclass(frozen=True, slots=True)
class RunChart:
    # An SVG path of bars for each status.
    paths: list[tuple[str, str]]
    description: str
    # The records that a bar of full height stands for.
    top: int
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
    return RunChart(list(paths.items()), _in_words(runs), most)


def _in_words(runs: Sequence[RecentRun]) -> str:
    statuses = Counter(run.status for run in runs)
    records = sum(run.records for run in runs)
    outcomes = ", ".join(f"{statuses[status]} {words}" for status, words in OUTCOMES.items() if statuses[status])
    period = f"Last {len(runs)} runs" if len(runs) > 1 else "One run"
    return f"{period}: {outcomes}. {counted(records, 'new or changed record')}."


@dataclass(frozen=True, slots=True)
class TrendBar:
    point: TrendPoint
    height: float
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
    axis: ValueAxis


def draw_trend_chart(terms: Sequence[str], trends: Sequence[Trend], parameters: QueryDict) -> TrendChart:
    """Draw the trend of each term on one scale, so that they can be compared."""
    by_share = parameters.get("show") == "share"
    highest = max((_measure(point, by_share) for trend in trends for point in trend.points), default=0)
    axis = draw_value_axis(highest, "%" if by_share else "")
    series = []
    for term, trend in zip(terms, trends, strict=True):
        bars = [
            TrendBar(
                point,
                height=axis.height_of(_measure(point, by_share), LOWEST_TREND_BAR),
                address=_narrowed_search(parameters, terms, term, f"{point.period.first}..{point.period.last}"),
                shows_label=_has_label(number, len(trend.points)),
            )
            for number, point in enumerate(trend.points)
        ]
        undated_address = _narrowed_search(parameters, terms, term, UNDATED)
        series.append(TrendSeries(term, sentence(trend, by_share), bars, trend.undated, undated_address))
    return TrendChart(series, by_share, highest, axis)


def _measure(point: TrendPoint, by_share: bool) -> float:
    if by_share:
        return 100 * point.share
    return point.hits


def _narrowed_search(parameters: QueryDict, terms: Sequence[str], term: str, written: str) -> str:
    """Return the address of a search for one of the terms in one period, still compared with the others."""
    narrowed = parameters.copy()
    narrowed.pop("page", None)
    narrowed["q"] = term
    narrowed["written"] = written
    if term != terms[0]:
        narrowed["compare"] = ", ".join(other for other in terms if other and other != term)
    return f"?{narrowed.urlencode()}"
