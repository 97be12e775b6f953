"""What code that runs on both databases needs to know about connections and locks."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.db import connection


class AdvisoryLock(IntEnum):
    """The keys of PostgreSQL's advisory locks, which are per database."""

    MIGRATING = 0x464D_0002
    LEADING = 0x464D_0003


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
