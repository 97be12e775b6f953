"""Adds finished runs to the totals, a batch at a time. Any process may do so at any moment.

It is not part of a run, since all runs would then wait for one row. A run has a flag rather than the totals a cursor,
because on PostgreSQL runs do not commit in the order of their ids.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction

from webapp.batching import BATCH, TURN_SECONDS, work_off
from webapp.models import Run
from webapp.models.metrics import RunTotals

# Of the histograms' buckets, in seconds. They are part of the stored keys.
BOUNDS = (0.1, 0.5, 1, 2, 5, 15, 30, 60, 300, 900, 3600, 14400, math.inf)


@dataclass(frozen=True, slots=True)
class Totals:
    sums: dict[str, float]

    def by_label(self, name: str) -> dict[str, float]:
        prefix = f"{name}:"
        return {key.removeprefix(prefix): value for key, value in self.sums.items() if key.startswith(prefix)}

    def of(self, name: str, label: object = "sum") -> float:
        return self.sums.get(f"{name}:{label}", 0)


def read() -> Totals:
    return Totals(RunTotals.objects.values_list("sums", flat=True).first() or {})


def take_turn() -> None:
    work_off(add_batch, TURN_SECONDS)


def add_batch() -> bool:
    """Returns whether there may be more."""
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
