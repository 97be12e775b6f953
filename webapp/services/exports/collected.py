"""Reads a collection's records as they are published: all that are in it, in its order, or what changed since a cursor.

It reads what is stored, so bring the collection up to date first.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from crawlers.exports import ExportedRecord
from webapp.batching import batches
from webapp.database import release_connection
from webapp.models.collections import Collection, MergedRecord
from webapp.services.exports.records import RecordPage


def chosen_records(collection: Collection, since: int | None) -> QuerySet[MergedRecord]:
    """Give the records of an export. One that was never in the collection has no change, and so is in none."""
    if since is not None:
        return collection.records.filter(change__gt=since).order_by("pk")
    direction = F("sort_key").desc if collection.view.is_descending else F("sort_key").asc
    return collection.records.filter(is_in=True).order_by(direction(nulls_last=True), "pk")


def read_records(collection: Collection, since: int | None) -> Iterator[ExportedRecord]:
    """Read the records of an export. However they move meanwhile, each comes at most once."""
    keys = list(chosen_records(collection, since).values_list("pk", flat=True))
    for batch in batches(keys):
        found = MergedRecord.objects.defer("words").in_bulk(batch)
        release_connection()
        for record in filter(None, map(found.get, batch)):
            if record.is_in or since is not None:
                yield _as_published(record)


def page_of_collection(collection: Collection, since: int | None, after: str, limit: int) -> RecordPage:
    """Read a page. Records that come in or move while a program is paging follow at the end, so none is missed."""
    position = _Position.parse(after)
    # An edit may have turned the order round, so the pages then begin again.
    if position is None or position.revision != collection.revision:
        position = _Position(collection.revision, collection.change)
    records = chosen_records(collection, since).defer("words")
    if since is None:
        parts = _parts_after(records, position, collection.view.is_descending)
    else:
        parts = [records.filter(pk__gt=position.pk)]
    found: list[MergedRecord] = []
    for part in parts:
        found += part[: limit + 1 - len(found)]
    page = [_as_published(record) for record in found[:limit]]
    if len(found) <= limit:
        return RecordPage(page, None)
    last = found[limit - 1]
    return RecordPage(page, str(position._replace(placed=last.placed_change, pk=last.pk, sort_key=last.sort_key)))


class _Position(NamedTuple):
    """How far a program has paged."""

    # The collection's revision and change at the first page.
    revision: int
    start: int
    # Of the last record, as it was then.
    placed: int = 0
    pk: int = 0
    sort_key: bytes | memoryview | None = None

    @classmethod
    def parse(cls, text: str) -> "_Position | None":
        if not text:
            return None
        numbers, has_sort_key, sort_key = text.partition(".")
        revision, start, placed, pk = map(int, numbers.split("-"))
        return cls(revision, start, placed, pk, bytes.fromhex(sort_key) if has_sort_key else None)

    def __str__(self) -> str:
        numbers = f"{self.revision}-{self.start}-{self.placed}-{self.pk}"
        if self.sort_key is None:
            return numbers
        return f"{numbers}.{self.sort_key.hex()}"


def _parts_after(records: QuerySet[MergedRecord], last: _Position, is_descending: bool) -> list[QuerySet[MergedRecord]]:
    """Give what is left of the records that have kept their places since the first page, and then of the others."""
    kept = records.filter(placed_change__lte=last.start)
    moved = records.filter(placed_change__gt=last.start).order_by("placed_change", "pk")
    is_later = Q(pk__gt=last.pk)
    if not last.pk:
        return [kept, moved]
    if last.placed > last.start:
        return [moved.filter(Q(placed_change__gt=last.placed) | Q(is_later, placed_change=last.placed))]
    if last.sort_key is None:
        return [kept.filter(is_later, sort_key=None), moved]
    is_further = Q(sort_key__lt=last.sort_key) if is_descending else Q(sort_key__gt=last.sort_key)
    return [kept.filter(is_further | Q(is_later, sort_key=last.sort_key) | Q(sort_key=None)), moved]


def _as_published(stored: MergedRecord) -> ExportedRecord:
    """Of one that has left, tell only its id and why. What it says by now may be the very reason for keeping it out."""
    record = stored.exported
    if stored.is_in:
        return record
    return ExportedRecord(
        id=record.id,
        link=None,
        image=None,
        state="withdrawn",
        first_seen=record.first_seen,
        last_seen=record.updated,
        updated=record.updated,
        text={},
        values={},
        types={},
        change=record.change,
        left_because=record.left_because,
        merged_into=record.merged_into,
    )
