"""Writes the entries that searches run on, for records and for imported documents.

Records are indexed a batch at a time, by any process at any moment. It is no part of a run, and holds up no record.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from crawlers.digests import digest
from crawlers.exports import ExportedRecord
from crawlers.exports.events import DATED_TYPES
from crawlers.exports.records import title_of
from crawlers.search.terms import composed, language_for, terms_of, words_of
from crawlers.search.trends import EARLIEST, LATEST
from crawlers.source_keys import public_address
from crawlers.sources import without_credentials
from webapp.batching import BATCH, JOB_SECONDS
from webapp.database import keep_from_deletion
from webapp.models import Crawler, Record, SourceRow
from webapp.models.changes import ChangePosition, changes_after
from webapp.models.search import Entry, EntryText, IndexedUpTo, Mention
from webapp.services.captures import disk
from webapp.services.exports.records import RecordReader

RECORDS_A_BATCH = 200
# What was just crawled is found by a search, and a long backlog is left to the crawler application.
SECONDS_BEFORE_A_SEARCH = 0.3
MAX_TITLE_LENGTH = 500
MAX_TEXT_LENGTH = 1_000_000


@dataclass(frozen=True, slots=True)
class PreparedEntry:
    """An entry with its text and mentions, ready to be written."""

    entry: Entry
    written: EntryText
    mentions: set[tuple[date, date]]


class _RowDates(NamedTuple):
    fetched_at: datetime
    published: str | None


def catch_up(seconds: float = math.inf) -> bool:
    """Index changed records, and return whether that is done. On a nearly full disk nothing is written."""
    deadline = time.monotonic() + seconds
    while True:
        reached = _reached()
        positions = changes_after(reached, RECORDS_A_BATCH)
        if not positions:
            return True
        if time.monotonic() > deadline or disk.is_full():
            return False
        _index_batch(reached, positions)


def index_new_records() -> None:
    """Catch up for a few seconds, as a periodic job."""
    catch_up(JOB_SECONDS)


def count_waiting(most: int | None = None) -> int:
    change, row = _reached()
    return Record.objects.filter(Q(change__gt=change) | Q(pk__gt=row), change__gte=change)[:most].count()


def _reached() -> ChangePosition:
    stored = IndexedUpTo.objects.first() or IndexedUpTo()
    return ChangePosition(stored.change, stored.row)


def _index_batch(reached: ChangePosition, positions: Sequence[ChangePosition]) -> None:
    rows = [position.row for position in positions]
    prepared = _prepare_outdated(rows)
    crawler_ids = set(Record.objects.filter(pk__in=rows).values_list("crawler", flat=True))
    with transaction.atomic():
        progress, _ = IndexedUpTo.objects.select_for_update().get_or_create(pk=1)
        if ChangePosition(progress.change, progress.row) != reached:
            # Another process has indexed this batch.
            return
        progress.change, progress.row = positions[-1]
        progress.save()
        keep_from_deletion(Crawler, crawler_ids)
        # A record that has changed since it was read comes by again.
        published = set(Record.objects.filter(pk__in=rows, withdrawn=False).values_list("pk", flat=True))
        Entry.objects.filter(record__in=set(rows) - published).delete()
        _write([document for row, document in prepared.items() if row in published], known_by="record")


def _prepare_outdated(rows: Sequence[int]) -> dict[int, PreparedEntry]:
    """Prepare the entries that would differ. A record also counts as changed when it only leaves its source."""
    indexed = dict(EntryText.objects.filter(entry__record__in=rows).values_list("entry__record", "made_from"))
    dates_by_crawler: dict[int, dict[int, _RowDates]] = defaultdict(dict)
    stored = SourceRow.objects.filter(pk__in=rows, record__withdrawn=False)
    for crawler_id, row, fetched_at, data in stored.values_list("crawler", "pk", "fetched_at", "data"):
        dates_by_crawler[crawler_id][row] = _RowDates(fetched_at, data.get("published"))
    prepared = {}
    for crawler in Crawler.objects.filter(pk__in=dates_by_crawler).defer("history", "order", "settled"):
        dates = dates_by_crawler[crawler.pk]
        for row, record in RecordReader(crawler, None).of_rows(dates).items():
            document = _prepare_record(crawler, record, dates[row], indexed.get(row))
            if document:
                document.entry.record_id = row
                prepared[row] = document
    return prepared


def _prepare_record(
    crawler: Crawler, record: ExportedRecord, dates: _RowDates, indexed_from: str | None
) -> PreparedEntry | None:
    """Return None if the record's entry was made from the same."""
    # When a record was published is shown beside it, and is no date that it mentions.
    if crawler.is_site:
        entry_type = "story"
        published_field = "date"
    else:
        entry_type = "record"
        published_field = "published"
    url = without_credentials(record.link or public_address(crawler.url))
    title = title_of(record)
    text = _text_of(record, title, published_field)
    dated = {name: value for name, type, _, value in record.fields() if type in DATED_TYPES and value}
    own_days = _parse_days([dated.get(published_field, ""), dates.published or "", *dated.values()])
    day = next(iter(own_days), None)
    # Date fields are mentions as they were read, since "tomorrow" names no day by itself.
    named_days = []
    for name, value in dated.items():
        if name != published_field:
            named_days += _parse_days(value.replace("\n", "/").split("/"))

    made_from = digest(repr((url, title, text, day, named_days, crawler.language)))
    if made_from == indexed_from:
        return None
    document = prepare(url, entry_type, title, text, day, crawler.language, dates.fetched_at, named_days)
    document.entry.crawler_id = crawler.pk
    document.written.made_from = made_from
    return document


def _text_of(record: ExportedRecord, title: str, published_field: str) -> str:
    parts = []
    for name, type, text, _ in record.fields():
        is_publication_date = name == published_field and type in DATED_TYPES
        line = record.in_one_line(name, text)
        if line != title and not is_publication_date:
            parts.append(line)
    return " · ".join(parts)


def _parse_days(values: Iterable[str]) -> list[date]:
    """Return the day with which each value begins, and leave out those that begin with none."""
    days = []
    for value in values:
        try:
            days.append(date.fromisoformat(value[: len("YYYY-MM-DD")]))
        except ValueError:
            continue
    return days


def prepare(
    url: str,
    type: str,
    title: str,
    text: str,
    day: date | None,
    language: str | None,
    crawled_at: datetime,
    named_days: Iterable[date] = (),
) -> PreparedEntry:
    """Stem a document's words and find the dates that it mentions. It is slow, so call it outside transactions."""
    from crawlers.search.mentions import mentioned_periods  # Its patterns are slow to compile.

    if len(title) > MAX_TITLE_LENGTH:
        text = f"{title}\n{text}"
        title = f"{title[: MAX_TITLE_LENGTH - 1]}…"
    title = composed(title)
    text = composed(text[:MAX_TEXT_LENGTH])
    if day and not EARLIEST <= day <= LATEST:
        day = None
    title_words = words_of(title)
    text_words = words_of(text)
    code = language_for(title_words + text_words, language)
    # The declared language also has the region, which settles the order of day and month.
    if not (language and language.lower().startswith(code)):
        language = code
    written = EntryText(
        language=code,
        url=url,
        title=title,
        title_terms=terms_of(title_words, code),
        text=text,
        text_terms=terms_of(text_words, code),
    )
    mentions = mentioned_periods(f"{title}\n{text}", language, day) | {(named, named) for named in named_days}
    return PreparedEntry(Entry(type=type, crawled_at=crawled_at, day=day), written, mentions)


def write_imported(documents: Mapping[str, PreparedEntry]) -> dict[str, int]:
    """Create or rewrite the entry with each key, and return their ids. Call it in a transaction."""
    known = dict(Entry.objects.filter(key__in=documents).values_list("key", "crawled_at"))
    for key, document in documents.items():
        document.entry.key = key
        if key in known:
            document.entry.crawled_at = min(document.entry.crawled_at, known[key])
    _write(list(documents.values()), known_by="key")
    return {key: document.entry.pk for key, document in documents.items()}


def _write(documents: Sequence[PreparedEntry], known_by: str) -> None:
    """Write entries in place of any that have the same value in the column `known_by`."""
    entries = [document.entry for document in documents]
    for entry in entries:
        # An attempt that was rolled back has left one.
        entry.pk = None
    columns = ["type", "crawled_at", "day"]
    Entry.objects.bulk_create(entries, BATCH, update_conflicts=True, update_fields=columns, unique_fields=[known_by])
    mentions = []
    for document in documents:
        entry_id = document.entry.pk
        document.written.entry_id = entry_id
        mentions += [Mention(entry_id=entry_id, first=first, last=last) for first, last in document.mentions]
    entry_ids = [entry.pk for entry in entries]
    EntryText.objects.filter(entry__in=entry_ids).delete()
    Mention.objects.filter(entry__in=entry_ids).delete()
    EntryText.objects.bulk_create([document.written for document in documents], BATCH)
    Mention.objects.bulk_create(mentions, BATCH)
