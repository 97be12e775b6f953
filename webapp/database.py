"""Connections and locks, for code that runs on both databases.

SQLite has one writer at a time, so there a transaction needs no locks. On PostgreSQL it takes them in this order:

1. Accounts, or the one row that says how far the index or the alerts have come.
2. Studies, by id. Whoever deletes a topic, a collection or records locks their studies first.
3. Crawlers, by id. Whoever writes what is a crawler's own locks it with `no_key=True`. Whoever only refers to its
   records calls `keep_from_deletion`, which lets runs go on. Only purging a crawler deletes records, with a full lock.
4. An `AdvisoryLock`, a topic, or collections, by id.
5. Anything else.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from webapp.batching import batches, short_transaction


class AdvisoryLock(IntEnum):
    """The keys of PostgreSQL's advisory locks, which are per database."""

    MIGRATING = 0x464D_0002
    LEADING = 0x464D_0003
    # Imports compare each capture with those of all other imports, so their writes exclude each other.
    IMPORTING = 0x464D_0004
    # A tag is made with its first crawler and deleted with its last.
    TAGGING = 0x464D_0005
    # An address waits in the queue of sources only once.
    QUEUEING = 0x464D_0006


def release_connection() -> None:
    """Give this thread's connection back to the pool. Call it before waiting for anything but the database.

    The next query takes one again. SQLite has no pool, and a transaction keeps its connection.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


@contextmanager
def releasing_connection() -> Iterator[None]:
    """Release the connection after a block, or after each call of a decorated function.

    Every task of a thread needs this, since the pool never gets back what an idle or ended thread holds.
    """
    try:
        yield
    finally:
        release_connection()


@contextmanager
def exclusive_transaction(lock: AdvisoryLock) -> Iterator[None]:
    """Open a transaction that excludes all others with this lock. On SQLite, every transaction does that."""
    with short_transaction():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [lock.value])
        yield


def keep_from_deletion(model: type[Model], keys: Collection[Any]) -> set[Any]:
    """Return those of these primary keys that exist, and keep their rows until the transaction ends.

    Others can still update the rows, or lock them with `no_key=True`. A plain `select_for_update()` waits.
    """
    found = model._base_manager.filter(pk__in=keys).order_by("pk").values_list("pk", flat=True)
    if connection.vendor != "postgresql" or not keys:
        return set(found)
    query, parameters = found.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"{query} FOR KEY SHARE", parameters)
        return {key for (key,) in cursor.fetchall()}


@transaction.atomic
def lock_and_delete(rows: QuerySet[Any]) -> int:
    """Delete those of these rows that still match once they are locked, and return how many that were.

    Django's `delete` first collects rows and then deletes them by key, and so misses what is committed in between.
    """
    locked = list(rows.order_by("pk").select_for_update(of=["self"]).values_list("pk", flat=True))
    count = 0
    for keys in batches(locked):
        _, deleted = rows.filter(pk__in=keys).delete()
        count += deleted.get(rows.model._meta.label, 0)
    return count
