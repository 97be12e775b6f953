"""What is told of runs: each one's report, and the totals of all.

Totals are added up in batches, by any process, and not by the runs, which would then all wait for one row. A run has a
flag rather than the totals a cursor, because on PostgreSQL runs do not commit in the order of their ids.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from crawlers.gathering.gatherer import Gatherer
from crawlers.sources.sign_in.account import SignInError
from webapp.batching import BATCH, JOB_SECONDS, work_off
from webapp.models import Crawler, Run
from webapp.models.workspace import RunTotals
from webapp.services.runs.store import Plan
from webapp.wording import counted

# Of the histograms' buckets, in seconds. They are part of the stored keys.
BOUNDS = (0.1, 0.5, 1, 2, 5, 15, 30, 60, 300, 900, 3600, 14400, math.inf)
LEFT_OUT_CAUSES = {
    "rule": "by rules",
    "dismissed": "as not a record",
    "copy": "as a copy of another",
    "table": "as titles, totals or notes",
}


def list_run(crawler: Crawler, plan: Plan | None, gatherer: Gatherer, is_source_new: bool, has_moved: bool) -> Run:
    """Describe a list's run, once its plan is written. Without a plan, there was nothing to read."""
    run = Run(status="unchanged", fetched=1 + gatherer.fetched, errors=dict(gatherer.errors))
    if not crawler.is_suspended:
        run.left_out = sum(crawler.left_out.values())
    remarks = ["The source has not changed."]
    if plan is None:
        run.held = _count_still_held(crawler)
    else:
        run.new = plan.changes.count("new")
        run.changed = plan.changes.count("changed")
        run.held = plan.held
        if plan.has_effect or is_source_new:
            run.status = "ok"
            remarks = _describe_changes(run, plan) + describe_left_out(crawler.left_out)
        if plan.own_pages_waiting and gatherer.fetched:
            remarks.append(f"The own pages of {counted(plan.own_pages_waiting, 'more record')} wait for the next run.")
    if has_moved:
        remarks.append("The source has moved for good, and is fetched from its new address from now on.")
    run.message = " ".join(filter(None, [*remarks, crawler.notice]))
    if crawler.alarm:
        run.status = "attention"
        run.message = crawler.alarm
    return run


def _describe_changes(run: Run, plan: Plan) -> list[str]:
    remarks = []
    if plan.repair:
        remarks.append(plan.repair.origin)
    remarks.append(f"{counted(run.new, 'new record')}, {run.changed} changed, {run.held} not read.")
    if plan.health:
        remarks.append(plan.health.broke_off)
    return remarks


def describe_left_out(counts: Mapping[str, int]) -> list[str]:
    return [f"{counted(count, 'row')} left out {LEFT_OUT_CAUSES[cause]}." for cause, count in counts.items()]


def _count_still_held(crawler: Crawler) -> int:
    if crawler.is_suspended:
        return crawler.runs.filter(status="attention").values_list("held", flat=True).order_by("pk").last() or 0
    if crawler.held_count:
        return crawler.rows.filter(listed=True).exclude(cause="").count()
    return 0


def failed_run(kind: str, message: str) -> Run:
    return Run(status="failed", message=message, errors={kind: 1})


def failed_sign_in(error: SignInError) -> Run:
    """It is an alarm at once, since it will not pass by itself as an outage does."""
    return Run(status="attention", message=f"{error} Nothing was published or removed.", errors={error.kind: 1})


def report(run: Run) -> dict[str, Any]:
    """Return the run as the command line and the API give it."""
    return {
        "crawler": run.crawler.name,
        "status": run.status,
        "message": run.message,
        "new": run.new,
        "changed": run.changed,
        "held": run.held,
        "left_out": run.left_out,
        "fetched": run.fetched,
        "links": run.links,
        "distinct_urls": run.distinct_urls,
        "outside_links": run.outside_links,
        "errors": run.errors,
        "failed_pages": run.failed_pages,
        "seconds": round(run.seconds, 3),
    }


@dataclass(frozen=True, slots=True)
class Totals:
    sums: dict[str, float]

    def by_label(self, name: str) -> dict[str, float]:
        prefix = f"{name}:"
        return {key.removeprefix(prefix): value for key, value in self.sums.items() if key.startswith(prefix)}

    def of(self, name: str, label: object = "sum") -> float:
        return self.sums.get(f"{name}:{label}", 0)


def read_totals() -> Totals:
    return Totals(RunTotals.objects.values_list("sums", flat=True).first() or {})


def count_finished_runs() -> None:
    work_off(count_batch, JOB_SECONDS)


def count_batch() -> bool:
    """Add a batch of finished runs to the totals, and return whether there may be more."""
    waiting = Run.objects.filter(awaits_counting=True).order_by("pk")
    # Not `exists`, for which PostgreSQL reads the whole table when its statistics are stale.
    if waiting.values("pk").first() is None:
        return False
    with transaction.atomic():
        totals = RunTotals.objects.select_for_update().get_or_create(pk=1)[0]
        batch = list(waiting.defer("message")[:BATCH])
        totals.sums = defaultdict(float, totals.sums)
        for run in batch:
            for key, amount in _amounts(run):
                totals.sums[key] += amount
        totals.save()
        Run.objects.filter(pk__in=[run.pk for run in batch]).update(awaits_counting=False)
    return len(batch) == BATCH


def _amounts(run: Run) -> Iterator[tuple[str, float]]:
    yield f"status:{run.status}", 1
    yield "new:sum", run.new
    yield from ((f"error:{kind}", count) for kind, count in run.errors.items())
    yield from _observed("duration", run.seconds)
    if run.delay is not None:
        yield from _observed("delay", run.delay)


def _observed(name: str, seconds: float) -> Iterator[tuple[str, float]]:
    # A clock that was set back during the run must not lower a sum.
    yield f"{name}:sum", max(0, seconds)
    yield from ((f"{name}:{bound}", 1) for bound in BOUNDS if seconds <= bound)
