"""Which of a document's rows are stored already, and which stored rows have left it. Nothing is changed here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import F, QuerySet

from crawlers import Document, Extractor, Row
from crawlers.gathering import Sheet
from crawlers.health.facts import Facts
from crawlers.health.recognition import Stated, recognise, recognise_unread
from crawlers.identity import content_key, digest, match_rows
from webapp.batching import batches
from webapp.models import Crawler, Record, SourceRow, statements
from webapp.services.running.changes import record_of

MOST_RETURNING_ROWS = 5000
MOST_LATELY_GONE = 100


@dataclass(frozen=True, slots=True)
class Pair:
    row: Row
    stored: SourceRow | None
    # The sheet that the row is from. None if the source was not fetched again.
    origin: Sheet | None
    is_rewritten: bool

    @property
    def is_trusted(self) -> bool:
        """An unchanged row that has been read keeps its record, whatever doubts the others now raise."""
        return not (self.is_rewritten or self.stored is None or self.stored.cause)


@dataclass(frozen=True, slots=True)
class Matching:
    document: Document
    pairs: list[Pair]
    # The listed rows that the document lacks. They have left only if it is the whole list.
    missing: list[SourceRow]
    is_whole: bool
    # Rows that were never published, and have turned out to be a known record in a new guise.
    doubles: list[SourceRow]

    @property
    def dated(self) -> Document:
        """Each row with the time at which its text was first fetched, so that its "tomorrow" stays the same day."""
        rows = [
            replace(pair.row, fetched_at=pair.stored.fetched_at) if pair.stored and not pair.is_rewritten else pair.row
            for pair in self.pairs
        ]
        return replace(self.document, rows=rows)


def stored_rows(crawler: Crawler) -> QuerySet[SourceRow]:
    return SourceRow.objects.filter(crawler=crawler).select_related("record").order_by("pk")


def _listed(crawler: Crawler) -> list[SourceRow]:
    return _with_records("WHERE crawler_id = %s AND listed ORDER BY id", crawler.pk)


def _with_records(clause: str, *parameters: object) -> list[SourceRow]:
    if rows := statements.select(SourceRow, clause, *parameters):
        of_rows = f"WHERE row_id IN (SELECT id FROM webapp_sourcerow {clause})"
        records = {record.pk: record for record in statements.select(Record, of_rows, *parameters)}
        for row in rows:
            SourceRow.record.related.set_cached_value(row, records.get(row.pk))
    return rows


def facts_of(stored: SourceRow | None) -> Facts | None:
    """What was last read from the row, without a person's corrections."""
    record = record_of(stored) if stored else None
    if record is None or record.withdrawn > record.withdrawn_by_hand:
        return None
    return Facts(record.text, record.values)


def listed_in_order(crawler: Crawler) -> list[SourceRow]:
    places = {key: place for place, key in enumerate(crawler.order)}
    return sorted(_listed(crawler), key=lambda stored: places.get(stored.key, 0))


def listed_document(crawler: Crawler) -> Document:
    """The source as it was last stored."""
    rows = [replace(stored.row, fetched_at=None) for stored in listed_in_order(crawler)]
    return Document(rows, crawler.source, crawler.seen_at or crawler.created_at, language=crawler.language or None)


def match(
    crawler: Crawler, extractor: Extractor, document: Document, origins: Sequence[Sheet], is_whole: bool = True
) -> Matching:
    listed = _listed(crawler)
    known = [*listed, *_returning(crawler, document.rows, listed)]
    known_rows, keys = [stored.row for stored in known], [stored.content_key for stored in known]
    matches = match_rows(document.rows, known_rows[: len(listed)], known_rows[len(listed) :], document.language, keys)
    found = [None if index is None else known[index] for index in matches]
    missing = {index: listed[index] for index in sorted(set(range(len(listed))).difference(matches))}
    recognised = _recognised(extractor, document, found, missing)
    doubles = [stored for number in recognised if (stored := found[number])]
    for number, index in recognised.items():
        found[number] = missing.pop(index)
    rewritten = (
        stored.content_key != content_key(row) for row, stored in zip(document.rows, found, strict=True) if stored
    )
    if None in found and 2 * sum(rewritten) >= max(len(listed), 3):
        unread = {index: stored.row for index, stored in missing.items() if stored.cause and not record_of(stored)}
        new = {number: document.rows[number] for number, stored in enumerate(found) if stored is None}
        for number, index in recognise_unread(unread, new).items():
            found[number] = missing.pop(index)
        lately = (
            stored_rows(crawler)
            .filter(listed=False)
            .order_by(F("last_seen").desc(nulls_last=True), "pk")[:MOST_LATELY_GONE]
        )
        taken = set(found)
        gone = dict(enumerate(stored for stored in lately if stored not in taken))
        for number, index in _recognised(extractor, document, found, gone).items():
            doubles += filter(None, [found[number]])
            found[number] = gone[index]
    pairs = [
        Pair(row, stored, origins[number] if origins else None, not stored or stored.content_key != content_key(row))
        for number, (row, stored) in enumerate(zip(document.rows, found, strict=True))
    ]
    return Matching(document, pairs, list(missing.values()), is_whole, doubles)


def _recognised(
    extractor: Extractor, document: Document, found: list[SourceRow | None], missing: dict[int, SourceRow]
) -> dict[int, int]:
    leaving = {
        index: Stated(stored.row, facts)
        for index, stored in missing.items()
        if (known := facts_of(stored)) and (facts := known.only(extractor.types)).text
    }
    numbers = [number for number, stored in enumerate(found) if stored is None or record_of(stored) is None]
    if not (leaving and numbers and extractor.patterns.fields):
        return {}
    result = extractor.extract(replace(document, rows=[document.rows[number] for number in numbers]))
    read = {held.row: Facts(held.text) for held in result.held}
    read |= {record.row: Facts.of(record, extractor.types) for record in result.records}
    arriving = {numbers[index]: Stated(result.rows[index], facts) for index, facts in read.items()}
    return recognise(leaving, arriving, document.language)


def _returning(crawler: Crawler, rows: list[Row], listed: list[SourceRow]) -> list[SourceRow]:
    """The gone rows that one of the document's may be."""
    if not crawler.seen_at:
        return []
    present = Counter(stored.content_key for stored in listed)
    strangers = []
    for row in rows:
        present[key := content_key(row)] -= 1
        if present[key] < 0:
            strangers.append((key, row))
    guids, links = Counter(row.guid for row in rows), Counter(row.link for row in rows)
    keys = {
        "content_key": [key for key, _ in strangers],
        "guid_key": [digest(row.guid) for _, row in strangers if row.guid and guids[row.guid] == 1],
        "link_key": [digest(row.link) for _, row in strangers if row.link and links[row.link] == 1],
    }
    found = {
        stored.pk: stored
        for column, values in keys.items()
        for batch in batches(values)
        for stored in _gone(crawler, column, batch)
    }
    return list(found.values())


def _gone(crawler: Crawler, column: str, keys: Sequence[str]) -> list[SourceRow]:
    # The sum keeps the database from walking through the whole table for the sake of the order.
    clause = f"WHERE crawler_id = %s AND {column} IN {statements.places(keys)} AND NOT listed ORDER BY id + 0 DESC"
    return _with_records(f"{clause} LIMIT {MOST_RETURNING_ROWS}", crawler.pk, *keys)
