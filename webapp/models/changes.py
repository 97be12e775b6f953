"""Change numbers, and the cursors with which exports, the search index and topics follow changes.

A transaction stamps the records that it changes with a number from a sequence. On PostgreSQL, transactions commit in
any order, so a number may become visible after a higher one. Each writer therefore marks its lowest number with a
shared advisory lock, which blocks nobody and ends with the transaction, and a cursor stops below every such mark.
SQLite has one writer at a time, so there the last number is the cursor.
"""

from typing import NamedTuple

from django.db import connection, models, transaction

from webapp.models.records import Record

# A mark's key is this plus the highest number that had been given out before its transaction took one.
_FIRST_MARK = 1 << 62

_LAST_ON_SQLITE = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'webapp_changenumber'"
_LAST_ON_POSTGRESQL = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM webapp_changenumber_id_seq"
# The mark is set before the number is taken, so no number is ever out without one. A setting that lasts as long as the
# transaction remembers it, since the server has room for only so many locks.
_MARK_AND_TAKE = f"""
    WITH marked AS MATERIALIZED (
        SELECT pg_advisory_xact_lock_shared({_FIRST_MARK} + set_config(
            'fieldmark.mark',
            coalesce(nullif(current_setting('fieldmark.mark', true), ''), ({_LAST_ON_POSTGRESQL})::text),
            true
        )::bigint)
    )
    SELECT nextval('webapp_changenumber_id_seq') FROM marked
"""
# A transaction sees its own changes, so its own mark does not count.
_LOWEST_MARK = f"""
    SELECT min(key) - {_FIRST_MARK} FROM (
        SELECT classid::bigint << 32 | objid::bigint AS key FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND pid <> pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ) held WHERE key >= {_FIRST_MARK}
"""


class ChangeNumber(models.Model):
    """A table that stays empty. The sequence of its ids gives the change numbers, on either database."""


class ChangePosition(NamedTuple):
    """A place in the order in which records are followed: by their change number, and then by their row."""

    change: int
    row: int


def next_change_number() -> int:
    """Take a number for changes that the current transaction makes.

    Lock the crawler or topic that changes first, so that its own numbers only ever rise.
    """
    if not connection.in_atomic_block:
        raise transaction.TransactionManagementError("A change number can only be taken in a transaction.")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_MARK_AND_TAKE)
            return int(cursor.fetchone()[0])
        cursor.execute("INSERT INTO webapp_changenumber DEFAULT VALUES")
        number = int(cursor.lastrowid)
        cursor.execute("DELETE FROM webapp_changenumber")
        return number


def last_change_number() -> int:
    """Return the highest number that has been given out. No cursor of this installation lies beyond it."""
    with connection.cursor() as cursor:
        cursor.execute(_LAST_ON_POSTGRESQL if connection.vendor == "postgresql" else _LAST_ON_SQLITE)
        return int(cursor.fetchone()[0])


def current_cursor() -> int:
    """Return a number up to which every change is visible to the queries that follow. Later ones may be visible too."""
    # In this order: whoever took a number up to the last one has either ended by now, or still holds a mark below it.
    last = last_change_number()
    if connection.vendor != "postgresql":
        return last
    with connection.cursor() as cursor:
        cursor.execute(_LOWEST_MARK)
        [lowest_mark] = cursor.fetchone()
    if lowest_mark is None:
        return last
    return min(last, int(lowest_mark))


def changes_after(reached: ChangePosition, count: int) -> list[ChangePosition]:
    """List the records that come next for a follower. No change can still be committed before the last of them."""
    settled = current_cursor()
    positions = Record.objects.order_by("change", "pk").values_list("change", "pk")
    found: list[tuple[int, int]] = []
    # Two queries, since one with an OR would walk through all that was done of a large change.
    if reached.change <= settled:
        found += positions.filter(change=reached.change, pk__gt=reached.row)[:count]
    found += positions.filter(change__gt=reached.change, change__lte=settled)[: count - len(found)]
    return [ChangePosition(*position) for position in found]
