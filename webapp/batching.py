"""Long work in short steps, so that no statement grows with the job and nobody waits long for the database."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model, QuerySet

BATCH = 500
# How long a background job works at a time. It is short, since a stopping process waits for its jobs.
JOB_SECONDS = 3.0
# The processor time that a request spends on long work, before it leaves the rest to the background.
REQUEST_SECONDS = 1.0

# SQLite has no queue of writers. One that waits looks again after about as long as it has waited, and at most this.
LONGEST_RETRY_SECONDS = 0.11
# A thread gives up the interpreter lock at every row that it loads, and beside a busy one waits this long to get it
# back. Python's own is 5 ms.
SWITCH_INTERVAL = 0.0002
_USUAL_SWITCH_INTERVAL = sys.getswitchinterval()

Item = TypeVar("Item")

_this_thread = threading.local()


class Budget:
    """Seconds of this thread's processor time. Unlike the clock, it allows the same work on a busy machine."""

    def __init__(self, seconds: float) -> None:
        self._end = time.thread_time() + seconds

    @property
    def is_spent(self) -> bool:
        return time.thread_time() >= self._end


@contextmanager
def giving_way() -> Iterator[None]:
    """Keep long work in this thread from slowing down the process's other threads."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        yield
    finally:
        # Not what it was before, which another thread may have set.
        sys.setswitchinterval(_USUAL_SWITCH_INTERVAL)


@contextmanager
def short_transaction() -> Iterator[None]:
    """Open one of a series of transactions. On SQLite it first lets in any writer that waited for the one before."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    time.sleep(max(0, getattr(_this_thread, "may_write_at", 0) - time.monotonic()))
    with transaction.atomic():
        started = time.monotonic()
        yield
    ended = time.monotonic()
    _this_thread.may_write_at = ended + min(ended - started, LONGEST_RETRY_SECONDS)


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
