"""What a run asks a person about events: "Cancelled?" and "Moved?". The answers are in upkeep/events.py."""

from collections.abc import Collection, Sequence
from datetime import date

from crawlers import Extractor
from crawlers.facts import Facts, last_day
from webapp.models import Crawler, SourceRow
from webapp.models.records import CANCELLED, MOVED
from webapp.services.runs.changes import Changes, record_of
from webapp.services.runs.matching import Pair

CANCELLED_REASON = "It is still to come, but has vanished from the middle of the source."
MOVED_REASON = "One left the source as the other came. Until you answer, the new one is not published."


def ask_if_cancelled(
    crawler: Crawler, leaving: Sequence[SourceRow], extractor: Extractor, today: date, changes: Changes
) -> None:
    """Rows at either end of a list drop off it in the ordinary way."""
    keys = {stored.key for stored in leaving}
    staying = [place for place, key in enumerate(crawler.order) if key not in keys]
    middle = set(crawler.order[staying[0] : staying[-1]]) if staying else set()
    perhaps_moved = {stored.moved_from for stored in changes.rows.values() if stored.cause == MOVED}
    for stored in leaving:
        record = record_of(stored)
        if record and not record.withdrawn and stored.key in middle and stored.key not in perhaps_moved:
            day = last_day(Facts(*record.published), extractor.all_types)
            if day and day > today:
                changes.hold(stored, CANCELLED, CANCELLED_REASON)


def ask_if_moved(pairs: Sequence[Pair], rows: Sequence[SourceRow], today: date, changes: Changes) -> None:
    """Hold the new rows that may be known records, and release those that have turned out to be others."""
    listed = {stored.key for stored in rows}
    for pair, stored in zip(pairs, rows, strict=True):
        if move := pair.possible_move:
            changes.hold(stored, MOVED, MOVED_REASON)
            stored.moved_from = move.earlier.key
            # What a person has withdrawn must not come back by default.
            stored.waits_until = None if move.earlier.record.withdrawn else move.ends_on
        elif stored.cause == MOVED:
            has_waited = stored.waits_until is not None and stored.waits_until <= today
            if has_waited or stored.moved_from in listed:
                changes.hold(stored, "", "")


def moved_back(leaving: Sequence[SourceRow], listed_keys: Collection[str]) -> list[SourceRow]:
    """The rows that waited as a record's new date, and left as the record returned."""
    return [stored for stored in leaving if stored.cause == MOVED and stored.moved_from in listed_keys]


def first_release(rows: Sequence[SourceRow]) -> date | None:
    """The first day on which a row stops waiting by itself."""
    return min((stored.waits_until for stored in rows if stored.cause == MOVED and stored.waits_until), default=None)
