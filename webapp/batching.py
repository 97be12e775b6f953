"""Long work in short steps, so that no statement grows with the job and nobody waits long for the database."""

import time
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

BATCH = 500
# How long a background job works at a time. It is short, since a stopping process waits for its jobs.
JOB_SECONDS = 3.0

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int = BATCH) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_key_order(
    rows: QuerySet[Any, Item], size: int = BATCH, key: Callable[[Item], object] = attrgetter("pk")
) -> Iterator[list[Item]]:
    """Yield the rows in batches. Each is a query of its own, so the rows may be changed or deleted in between."""
    rows = rows.order_by("pk")
    rest = rows
    while batch := list(rest[:size]):
        rest = rows.filter(pk__gt=key(batch[-1]))
        yield batch


def update_all(objects: Sequence[Model], fields: Sequence[str]) -> None:
    """Write these fields of objects that are stored already. Hold the lock that keeps them from being deleted.

    It is an upsert, since `bulk_update` builds an expression for every single value.
    """
    if objects:
        model = type(objects[0])
        distinct = {stored.pk: stored for stored in objects}.values()
        model._base_manager.bulk_create(
            distinct, BATCH, update_conflicts=True, unique_fields=["pk"], update_fields=fields
        )


def work_off(step: Callable[[], object], seconds: float) -> None:
    """Take at least one step, and more while the last one says that there may be more and time is left."""
    deadline = time.monotonic() + seconds
    while step() and time.monotonic() < deadline:
        pass
