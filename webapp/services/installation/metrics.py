"""The whole installation's state, for Prometheus."""

from collections.abc import Iterator, Mapping
from typing import get_args

from django.db.models import Count, Min, Q, Sum
from django.utils.timezone import now
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from crawlers.sources.errors import FetchErrorKind
from webapp.models import Crawler, Workspace
from webapp.services.captures import disk
from webapp.services.crawlers import overview
from webapp.services.review import pairs
from webapp.services.runs import leases, reports
from webapp.services.runs.reports import BOUNDS, Totals
from webapp.services.search import index

# These are listed from the start, since Prometheus sees no increase in a series' first sample.
STATUSES = ("ok", "unchanged", "attention", "failed")
ERROR_KINDS = (*get_args(FetchErrorKind), "unreadable", "internal")
# Those of `overview.STATES` of which a crawler has exactly one.
STATES = ("ok", "retrying", "attention", "failed", "paused")
MOST_BACKLOG_COUNTED = 100_000


class _Collector:
    def collect(self) -> Iterator[Metric]:
        yield from _of_queue()
        yield from _of_runs(reports.read_totals())
        yield from _of_crawlers()
        yield from _of_background_work()


def exposition() -> bytes:
    # Runs from the command line are counted too where no crawler process does it.
    if not disk.is_full():
        reports.count_batch()
    return generate_latest(_Collector())


def _of_queue() -> Iterator[Metric]:
    due = leases.due_crawlers().aggregate(count=Count("pk"), oldest=Min("next_run_at"))
    waited = (now() - due["oldest"]).total_seconds() if due["oldest"] else 0
    yield GaugeMetricFamily("fieldmark_queue_waiting", "Crawlers that are due and not running.", due["count"])
    yield GaugeMetricFamily("fieldmark_queue_delay_seconds", "How long the oldest due crawler has waited.", waited)


def _of_runs(totals: Totals) -> Iterator[Metric]:
    runs = CounterMetricFamily("fieldmark_runs", "Finished runs.", labels=["status"])
    yield _filled(runs, dict.fromkeys(STATUSES, 0.0) | totals.by_label("status"))
    errors = CounterMetricFamily("fieldmark_errors", "Failed fetches and other errors of runs.", labels=["kind"])
    yield _filled(errors, dict.fromkeys(ERROR_KINDS, 0.0) | totals.by_label("error"))
    yield CounterMetricFamily("fieldmark_new_records", "Records that runs have added.", totals.of("new"))
    for name, meaning in (("delay", "How long after they were due runs started."), ("duration", "How long runs took.")):
        buckets = [(floatToGoString(bound), totals.of(name, bound)) for bound in BOUNDS]  # type: ignore[no-untyped-call]
        yield HistogramMetricFamily(f"fieldmark_run_{name}_seconds", meaning, buckets, totals.of(name))


def _of_crawlers() -> Iterator[Metric]:
    counts = overview.counts()
    crawlers = GaugeMetricFamily("fieldmark_crawlers", "Crawlers by how their last runs went.", labels=["state"])
    yield _filled(crawlers, {state: counts[state] for state in STATES})
    found = Crawler.objects.aggregate(
        running=Count("pk", filter=Q(leased_until__gt=now())), held=Sum("held_count", default=0)
    )
    yield GaugeMetricFamily("fieldmark_running", "Runs under way.", found["running"])
    yield GaugeMetricFamily("fieldmark_held_rows", "Rows that wait for a person.", found["held"])
    yield GaugeMetricFamily(
        "fieldmark_doubtful_pairs", "Pairs of records that wait for a person.", pairs.count_waiting()
    )


def _of_background_work() -> Iterator[Metric]:
    heartbeat = Workspace.get().heartbeat_at
    yield GaugeMetricFamily(
        "fieldmark_heartbeat_timestamp_seconds",
        "When a crawler process last gave a sign of life; 0 if it has stopped or never started.",
        heartbeat.timestamp() if heartbeat else 0,
    )
    yield GaugeMetricFamily(
        "fieldmark_search_backlog",
        f"Records that wait for the search index, counted up to {MOST_BACKLOG_COUNTED}.",
        index.count_waiting(MOST_BACKLOG_COUNTED),
    )


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[str, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family
