"""Reads stored records as they are published: corrected, with their crawler's fixed fields, and without its keys."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from crawlers.exports import ExportedRecord
from crawlers.source_keys import SourceKeys
from crawlers.studies.fields import with_answers
from webapp.batching import BATCH, in_key_order
from webapp.database import release_connection
from webapp.models import Crawler, Record
from webapp.models.records import with_corrections
from webapp.models.studies import StudyStory
from webapp.models.topics import Filing, Topic
from webapp.services.exports.answers import SettledAnswers
from webapp.services.exports.selection import placed_records

_RECORD_COLUMNS = ("pk", "link", "image", "withdrawn", "updated_at", "text", "values", "corrections", "change")
_ROW_COLUMNS = ("row__key", "row__listed", "row__first_seen", "row__last_seen", "row__left_at", "row__capture__url")
_COLUMNS = (*_RECORD_COLUMNS, "version_id", *_ROW_COLUMNS)

_keys_in = lru_cache(maxsize=256)(SourceKeys)


class RecordPage(NamedTuple):
    records: list[ExportedRecord]
    # The `after` of the next page, or None if this is the last.
    next_after: int | str | None


class _Fields(NamedTuple):
    types: dict[str, str]
    many: list[str]


def load_stored(rows: Collection[int]) -> list[Any]:
    """Load the columns that a reader needs of these records, which may be of many crawlers, in one query."""
    return list(Record.objects.filter(pk__in=rows).order_by("pk").values(*_COLUMNS))


class RecordReader:
    """Reads one crawler's records: all in the source's order, or those that changed after the cursor `since`."""

    def __init__(
        self, crawler: Crawler, since: int | None, keeps_withdrawn: bool = False, names_crawler: bool = False
    ) -> None:
        self._crawler = crawler
        self._since = since
        self._keeps_withdrawn = keeps_withdrawn
        self._name = crawler.name if names_crawler else None
        self._zone = crawler.zone_name
        self._addresses = addresses_of(crawler)
        self._fields_by_version: dict[int, _Fields] = {}

    def __iter__(self) -> Iterator[ExportedRecord]:
        """Read in batches, so that no connection is held while a slow reader takes its time."""
        if self._since is None and not self._crawler.is_site:
            return self._in_source_order()
        return self._in_pages()

    def _in_source_order(self) -> Iterator[ExportedRecord]:
        """Let the listed records change places among themselves. However they change meanwhile, each comes once."""
        placed = placed_records(self._crawler)
        movable = set(placed)
        in_order = iter(placed)
        for batch in in_key_order(self._crawler.records.values_list("pk", flat=True), BATCH, key=int):
            keys = [next(in_order) if key in movable else key for key in batch]
            found = self.of_rows(keys)
            release_connection()
            for record in filter(None, map(found.get, keys)):
                if self._keeps_withdrawn or record.state != "withdrawn":
                    yield record

    def _in_pages(self) -> Iterator[ExportedRecord]:
        after: Any = 0
        while after is not None:
            records, after = self.page(after, BATCH)
            release_connection()
            yield from records

    def page(self, after: int, limit: int) -> RecordPage:
        rows = list(self._chosen().filter(pk__gt=after).order_by("pk").values(*_COLUMNS)[: limit + 1])
        records = [self._exported(row) for row in rows[:limit]]
        if len(rows) > limit:
            return RecordPage(records, rows[limit - 1]["pk"])
        return RecordPage(records, None)

    def of_rows(self, rows: Collection[int]) -> dict[int, ExportedRecord]:
        """Read the records of these rows, which must be the crawler's own."""
        return self.of_stored(load_stored(rows))

    def of_stored(self, stored: Iterable[Any]) -> dict[int, ExportedRecord]:
        """Read what `load_stored` has given of the crawler's own records."""
        return {row["pk"]: self._exported(row) for row in stored}

    def _chosen(self) -> QuerySet[Record]:
        records = Record.objects.filter(crawler=self._crawler)
        if self._since is not None:
            changed = records.filter(change__gt=self._since)
            # A few changes are found by their own index, which spares a walk through all the records.
            few = list(changed.values_list("pk", flat=True)[: BATCH + 1])
            if len(few) <= BATCH:
                return Record.objects.filter(pk__in=few)
            return changed
        if self._keeps_withdrawn:
            return records
        return records.filter(withdrawn=False)

    def _exported(self, row: Any) -> ExportedRecord:
        text, values = with_corrections(row["text"], row["values"], row["corrections"])
        types, many = self._fields(row["version_id"])
        if row["corrections"]:
            # A person corrects the fields that the crawler has now, which an older record may lack.
            current = self._fields(self._crawler.version.pk)
            types = types | {name: type for name, type in current.types.items() if name in row["corrections"]}
            many = [*many, *(name for name in current.many if name in row["corrections"])]
        fixed = {name: value for name, value in self._crawler.fixed if name not in text or name not in types}
        if fixed:
            text = text | fixed
            types = types | dict.fromkeys(fixed, "text")
        first_seen = row["row__first_seen"]
        record = ExportedRecord(
            id=row["row__key"],
            link=row["link"] or None,
            image=row["image"] or None,
            state=_state_of(row),
            first_seen=first_seen,
            last_seen=max(first_seen, row["row__last_seen"] or self._crawler.seen_at or first_seen),
            updated=row["updated_at"],
            text=text,
            values=values,
            types=types,
            timezone=self._zone,
            change=row["change"],
            crawler=self._name,
            left_at=row["row__left_at"],
            many=many,
        )
        return self._keys(row["row__capture__url"]).strip_record(record)

    def _keys(self, captured_url: str | None) -> SourceKeys:
        # A list's links were resolved against the address where redirects ended. A story's capture is its own page.
        if captured_url and not self._crawler.is_site:
            return _keys_in(*self._addresses, captured_url)
        return _keys_in(*self._addresses)

    def _fields(self, version_id: int) -> _Fields:
        if version_id not in self._fields_by_version:
            version = self._crawler.versions.only("crawler", "fields", "marks").get(pk=version_id)
            types = dict(version.fields)
            # A person may have moved the fields since.
            in_order = {name: types[name] for name, _ in self._crawler.version.fields if name in types}
            self._fields_by_version[version_id] = _Fields(in_order | types, version.many)
        return self._fields_by_version[version_id]


class TopicReader(RecordReader):
    """Reads one crawler's records in a topic. One that has left is told as withdrawn, and only with a cursor."""

    def __init__(
        self, topic: Topic, answers: SettledAnswers, crawler: Crawler, since: int | None, keeps_withdrawn: bool
    ) -> None:
        super().__init__(crawler, since, keeps_withdrawn, names_crawler=True)
        self._answers = answers
        self._filings = _wanted_filings(topic, since, keeps_withdrawn).filter(crawler=crawler)

    def __iter__(self) -> Iterator[ExportedRecord]:
        return self._in_pages()

    def page(self, after: int, limit: int) -> RecordPage:
        filings = list(self._filings.filter(row__gt=after).order_by("row")[:limit])
        records = list(self.of_filings(filings).values())
        if len(filings) == limit:
            return RecordPage(records, filings[-1].row_id)
        return RecordPage(records, None)

    def of_filings(self, filings: Iterable[Filing]) -> dict[int, ExportedRecord]:
        by_row = {filing.row_id: filing for filing in filings}
        answers = self._answers.of_rows(by_row)
        records = {}
        for row, stored in self.of_rows(by_row).items():
            record = with_answers(stored, answers.get(row))
            filing = by_row[row]
            state = record.state if filing.is_in else "withdrawn"
            records[row] = replace(record, state=state, change=max(record.change, filing.change))
        return records


def page_of_topic(topic: Topic, answers: SettledAnswers, since: int | None, after: int, limit: int) -> RecordPage:
    """Read a page of a topic's records, of all its crawlers, in the order in which they were first seen."""
    found = list(
        _wanted_filings(topic, since, keeps_withdrawn=False).filter(row__gt=after).order_by("row")[: limit + 1]
    )
    by_crawler = defaultdict(list)
    for filing in found[:limit]:
        by_crawler[filing.crawler_id].append(filing)
    by_row: dict[int, ExportedRecord] = {}
    for crawler in Crawler.objects.filter(pk__in=by_crawler).defer("history", "order", "settled"):
        reader = TopicReader(topic, answers, crawler, since, keeps_withdrawn=False)
        by_row |= reader.of_filings(by_crawler[crawler.pk])
    records = [by_row[row] for row in sorted(by_row)]
    if len(found) > limit:
        return RecordPage(records, found[limit - 1].row_id)
    return RecordPage(records, None)


def _wanted_filings(topic: Topic, since: int | None, keeps_withdrawn: bool) -> QuerySet[Filing]:
    if since is not None:
        answered = StudyStory.objects.filter(study__topic=topic, change__gt=since).values("row")
        has_changed = Q(row__record__change__gt=since) | Q(row__in=answered)
        return topic.filings.filter(Q(change__gt=since) | Q(has_changed, is_in=True))
    if keeps_withdrawn:
        return topic.filings.filter(is_in=True)
    return topic.filings.filter(is_in=True, row__record__withdrawn=False)


def keys_of(crawler: Crawler) -> SourceKeys:
    """Return the keys in a crawler's addresses, which must stay out of all that is published about it."""
    return SourceKeys(*addresses_of(crawler))


def addresses_of(crawler: Crawler) -> list[str]:
    # Those it had before count too, since old records hold their keys, which may still be valid.
    former = [address.url for address in crawler.former_addresses.all()]
    return [url for url in (crawler.url, crawler.moved_to, *former) if url]


def _state_of(row: Any) -> str:
    if row["withdrawn"]:
        return "withdrawn"
    if row["row__listed"]:
        return "listed"
    return "gone"
