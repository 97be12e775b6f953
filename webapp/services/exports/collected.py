"""Reads a collection's records as they are published: all that are in it, in its order, or what changed since a cursor.

It reads what is stored, so bring the collection up to date first.
"""

from collections.abc import Iterator, Sequence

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


def read_records(keys: Sequence[int], tells_leaving: bool) -> Iterator[ExportedRecord]:
    """Read the records with these primary keys. However they move meanwhile, each comes at most once."""
    for batch in batches(keys):
        found = MergedRecord.objects.defer("words").in_bulk(batch)
        release_connection()
        for record in filter(None, map(found.get, batch)):
            if record.is_in or tells_leaving:
                yield _as_published(record)


def page_of_collection(collection: Collection, since: int | None, after: str, limit: int) -> RecordPage:
    """Read a page. `after` holds the last record's sort key too, since that record may have moved by now."""
    records = chosen_records(collection, since)
    if after:
        key, has_sort_key, sort_key = after.partition(".")
        is_later = Q(pk__gt=int(key))
        if since is None and has_sort_key:
            place = bytes.fromhex(sort_key)
            is_further = Q(sort_key__lt=place) if collection.view.is_descending else Q(sort_key__gt=place)
            is_later = is_further | Q(is_later, sort_key=place) | Q(sort_key=None)
        elif since is None:
            is_later &= Q(sort_key=None)
        records = records.filter(is_later)
    found = list(records.defer("words")[: limit + 1])
    page = [_as_published(record) for record in found[:limit]]
    if len(found) <= limit:
        return RecordPage(page, None)
    last = found[limit - 1]
    if last.sort_key is None:
        return RecordPage(page, str(last.pk))
    return RecordPage(page, f"{last.pk}.{last.sort_key.hex()}")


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
