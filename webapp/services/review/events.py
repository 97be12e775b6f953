"""Answers to "Cancelled?" and "Moved?", and taking them back. They are about one event, and teach nothing."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypedDict

from django.db import transaction
from django.db.models import F, Q
from django.utils.timezone import now

from crawlers import Document, FieldmarkError, Result
from crawlers.identity.known import CANCELLED, MOVED
from webapp.models import Crawler, Record, SourceRow
from webapp.services.crawlers import corrections, snapshots
from webapp.services.runs import changes, store
from webapp.services.runs.changes import Changes
from webapp.services.runs.store import listed_in_order, stored_rows

# All that a row knows of the source. Its key and its first sight stay with its record.
SOURCE_COLUMNS = (
    *("data", "capture_id", "fetched_at", "content_key", "guid_key", "link_key", "name_key"),
    *("listed", "last_seen", "left_at", "detail", "detail_capture_id", "detail_check"),
)


class Undo(TypedDict):
    """What it takes to undo an answer. It is plain data, to be kept in a session."""

    crawler: int
    # The crawler's, after the answer.
    revision: int
    # A snapshot of the rows that the question was about.
    rows: list[str]
    # The row whose record the answer withdrew, if any.
    withdrawn: int | None


def withdraw_as_cancelled(stored: SourceRow) -> Undo:
    def withdraw(crawler: Crawler, row: SourceRow) -> None:
        corrections.set_withdrawn(row.record, True, while_gone=True)

    return _answer(stored, CANCELLED, withdraw) | {"withdrawn": stored.pk}


def keep(stored: SourceRow) -> Undo:
    return _answer(stored, CANCELLED, lambda crawler, row: corrections.stop_asking(row))


def take_as_moved(stored: SourceRow) -> Undo:
    return _answer(stored, MOVED, _move)


def take_as_another(stored: SourceRow) -> Undo:
    def publish(crawler: Crawler, row: SourceRow) -> None:
        found = Changes()
        found.hold(row, "", "")
        _read_into(crawler, row, row, found)

    return _answer(stored, MOVED, publish)


def earlier_row(stored: SourceRow) -> SourceRow | None:
    """The row whose record a waiting row may be."""
    return stored_rows(stored.crawler).filter(key=stored.moved_from).exclude(record=None).first()


@transaction.atomic
def undo(answer: Undo) -> None:
    crawler = Crawler.objects.select_for_update().filter(pk=answer["crawler"], revision=answer["revision"]).first()
    if crawler is None:
        raise FieldmarkError(
            "The crawler has run or been changed since, so that answer can no longer be undone. "
            "Choose “Correct” beside the record to change, withdraw or publish it."
        )
    if answer["withdrawn"]:
        corrections.set_withdrawn(Record.objects.get(pk=answer["withdrawn"]), False)
    snapshots.put_back(crawler, answer["rows"], added=[])
    Crawler.objects.filter(pk=crawler.pk).update(revision=F("revision") + 1)


@transaction.atomic
def _answer(asked: SourceRow, cause: str, carry_out: Callable[[Crawler, SourceRow], None]) -> Undo:
    crawler = Crawler.objects.select_for_update().get(pk=asked.crawler_id)
    stored = stored_rows(crawler).filter(pk=asked.pk, cause=cause).first()
    if stored is None:
        raise FieldmarkError("That question has been settled already.")
    before = snapshots.take(crawler, Q(key__in=[stored.key, stored.moved_from]))
    carry_out(crawler, stored)
    crawler.refresh_from_db(fields=["revision"])
    return Undo(crawler=crawler.pk, revision=crawler.revision, rows=list(before.rows.values()), withdrawn=None)


def _move(crawler: Crawler, waiting: SourceRow) -> None:
    """Give the earlier row the waiting row's text, so that its record keeps its id and its corrections."""
    earlier = earlier_row(waiting)
    if earlier is None:
        raise FieldmarkError("The earlier record is no longer there, so this can only be another one.")
    found = Changes(doubles=[waiting])
    if waiting.listed:
        found.returned.append(earlier)
    else:
        found.left.append(earlier)
    for column in SOURCE_COLUMNS:
        setattr(earlier, column, getattr(waiting, column))
    found.hold(earlier, "", "")
    found.touch(earlier)
    _read_into(crawler, waiting, earlier, found)
    order = [earlier.key if key == waiting.key else key for key in crawler.order if key != earlier.key]
    Crawler.objects.filter(pk=crawler.pk).update(order=order)


def _read_into(crawler: Crawler, source: SourceRow, target: SourceRow, found: Changes) -> None:
    """Read `source` among the listed rows, from which a date may take its year, and write it as `target`'s record."""
    rows = listed_in_order(crawler)
    if source not in rows:
        rows.append(source)
    extractor = store.current_extractor(crawler)
    document = Document([stored.row for stored in rows], crawler.source, now(), "", crawler.language or None)
    result = _only(extractor.extract(document, changes.details_of(rows)), rows.index(source))
    changes.compare(found, [target], result, extractor, extractor.all_types, link_tokens=crawler.link_tokens)
    store.write_changes(crawler, found)


def _only(result: Result, number: int) -> Result:
    """As if that row had been the only one."""
    unread = {0: result.unread_details[number]} if number in result.unread_details else {}
    return replace(
        result,
        rows=[result.rows[number]],
        records=[replace(record, row=0) for record in result.records if record.row == number],
        held=[replace(held, row=0) for held in result.held if held.row == number],
        unread_details=unread,
    )
