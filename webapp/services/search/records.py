"""Keeps the entries of records up to date, a batch at a time. Any process may do so at any moment.

It is not part of a run, so that indexing holds up no record.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from django.db import transaction
from django.db.models import Q

from crawlers.digests import digest
from crawlers.exports import ExportedRecord
from crawlers.exports.events import DATED_TYPES
from crawlers.exports.roles import title_of
from crawlers.source_keys import public_address
from crawlers.sources import without_credentials
from webapp.batching import JOB_SECONDS
from webapp.models import Crawler, Record, SourceRow
from webapp.models.changes import ChangePosition, changes_after
from webapp.models.search import Entry, EntryText, IndexedUpTo
from webapp.services.captures import disk
from webapp.services.exports.exported_records import RecordReader
from webapp.services.search import index

BATCH = 200
# Before a search: what was just crawled is found, and a long backlog is left to the crawler application.
MOMENT = 0.3


def catch_up(seconds: float = float("inf")) -> bool:
    """Returns whether all are indexed. On a nearly full disk, what is indexed can still be searched."""
    deadline = time.monotonic() + seconds
    while keys := changes_after(ChangePosition(*(reached := _reached())), BATCH):
        if time.monotonic() > deadline or disk.is_full():
            return False
        _index(reached, keys)
    return True


def take_turn() -> None:
    catch_up(JOB_SECONDS)


def count_waiting(most: int | None = None) -> int:
    change, row = _reached()
    return Record.objects.filter(Q(change__gt=change) | Q(pk__gt=row), change__gte=change)[:most].count()


def _reached() -> tuple[int, int]:
    return IndexedUpTo.objects.values_list("change", "row").first() or (0, 0)


def _index(reached: tuple[int, int], keys: Sequence[tuple[int, int]]) -> None:
    rows = [row for _, row in keys]
    documents = dict(_outdated(rows))
    with transaction.atomic():
        cursor = IndexedUpTo.objects.select_for_update().get_or_create(pk=1)[0]
        if (cursor.change, cursor.row) != reached:
            return
        cursor.change, cursor.row = keys[-1]
        cursor.save()
        # A record that has changed since it was read comes by again.
        published = set(Record.objects.filter(pk__in=rows, withdrawn=False).values_list("pk", flat=True))
        Entry.objects.filter(record__in=set(rows) - published).delete()
        index.write([document for row, document in documents.items() if row in published], "record")


def _outdated(rows: Sequence[int]) -> Iterator[tuple[int, index.Prepared]]:
    """A record also counts as changed when it only leaves its source, which is nothing to its entry."""
    written = EntryText.objects.filter(entry__record__in=rows)
    indexed = dict(written.values_list("entry__record", "made_from"))
    sources: dict[int, dict[int, tuple[datetime, str | None]]] = defaultdict(dict)
    stored = SourceRow.objects.filter(pk__in=rows, record__withdrawn=False)
    for crawler_id, row, fetched_at, data in stored.values_list("crawler", "pk", "fetched_at", "data"):
        sources[crawler_id][row] = fetched_at, data.get("published")
    for crawler in Crawler.objects.filter(pk__in=sources).defer("history", "order", "settled"):
        for row, record in RecordReader(crawler, None).of_rows(sources[crawler.pk]).items():
            fetched_at, published = sources[crawler.pk][row]
            url, title = without_credentials(record.link or public_address(crawler.url)), title_of(record)
            stamp = "date" if crawler.is_site else "published"
            text, day, days = _text(record, title, stamp), _own_day(record, published, stamp), _days(record, stamp)
            made_from = digest(repr((url, title, text, day, days, crawler.language)))
            if indexed.get(row) != made_from:
                type = "story" if crawler.is_site else "record"
                document = index.prepare(url, type, title, text, day, crawler.language, fetched_at, days)
                document.entry.record_id, document.entry.crawler_id = row, crawler.pk
                document.written.made_from = made_from
                yield row, document


def _text(record: ExportedRecord, title: str, stamp: str) -> str:
    """The field `stamp` says when it was published. That is shown beside it, and is no date that it mentions."""
    return " · ".join(
        text for name, type, text, _ in record.fields() if text != title and (name != stamp or type not in DATED_TYPES)
    )


def _own_day(record: ExportedRecord, published: str | None, stamp: str) -> date | None:
    """When it was published. Where its source does not say, its first date."""
    dated = dict(_dated(record))
    return next(filter(None, map(_day, (dated.get(stamp, ""), published or "", *dated.values()))), None)


def _days(record: ExportedRecord, stamp: str) -> list[date]:
    """Its date fields are mentions too, as they were read: "tomorrow" names no day by itself."""
    ends = (end for name, value in _dated(record) if name != stamp for end in value.split("/"))
    return list(filter(None, map(_day, ends)))


def _dated(record: ExportedRecord) -> list[tuple[str, str]]:
    return [(name, value) for name, type, _, value in record.fields() if type in DATED_TYPES and value]


def _day(value: str) -> date | None:
    try:
        return date.fromisoformat(value[:10])
    except ValueError:
        return None
