"""What code that runs on both databases needs to know about connections and locks."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from django.db import connection
from django.db.models import Model

from webapp.batching import short_transaction


class AdvisoryLock(IntEnum):
    """The keys of PostgreSQL's advisory locks, which are per database."""

    MIGRATING = 0x464D_0002
    LEADING = 0x464D_0003
    # Imports compare each capture with those of all other imports, so their writes exclude each other.
    IMPORTING = 0x464D_0004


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
