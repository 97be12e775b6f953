"""Which of a document's rows are stored already, and which stored rows have left it. Nothing is changed here."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.db.models import F, Window
from django.db.models.functions import RowNumber

from crawlers import Document, Extractor, Result, Row
from crawlers.digests import content_key, digest
from crawlers.facts import Facts
from crawlers.gathering import FetchedDocument
from crawlers.health.recognition import Stated, recognise, recognise_unread
from crawlers.identity.items import Item, content_of
from crawlers.identity.links import is_same_address
from crawlers.identity.occurrences import doubt_ends_on, is_same_date
from crawlers.identity.pairing import Pairing, pair_items
from webapp.batching import batches
from webapp.models import Crawler, SourceRow
from webapp.models.records import UNTRUSTED, facts_of, record_of
from webapp.services.runs.items import Items
from webapp.services.runs.store import listed_in_order, stored_rows

MOST_RETURNING_ROWS = 5000
# Enough to know a show that repeats, without loading every evening that it has had.
GONE_ROWS_A_KEY = 20
MOST_LATELY_GONE = 100

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class PossibleMove:
    """A new row may be this known one on another date."""

    earlier: SourceRow
    # From this day it is taken for another occurrence, if nobody has answered.
    ends_on: date | None


@dataclass(frozen=True, slots=True)
class Pair:
    row: Row
    stored: SourceRow | None
    # The sheet that the row is from. None if the source was not fetched again.
    origin: FetchedDocument | None
    # It is new, or its text or its link has changed. A new token in the link is no change.
    is_rewritten: bool
    possible_move: PossibleMove | None = None

    @property
    def is_trusted(self) -> bool:
        """An unchanged row that has been read keeps its record, whatever doubts the others now raise."""
        return not (self.is_rewritten or self.stored is None or self.stored.cause)


@dataclass(frozen=True, slots=True)
class Matching:
    document: Document
    # Each row with the time at which its text was first fetched, so that its "tomorrow" stays the same day.
    dated: Document
    # What is read from those rows.
    result: Result
    pairs: list[Pair]
    # The listed rows that the document lacks. They have left only if it is the whole list.
    missing: list[SourceRow]
    is_whole: bool
    # Rows that were never published, and have turned out to be a known record in a new guise.
    doubles: list[SourceRow]
    link_tokens: list[str]
    items: Items


def listed_document(crawler: Crawler) -> Document:
    """The source as it was last stored."""
    rows = [replace(stored.row, fetched_at=None) for stored in listed_in_order(crawler)]
    return Document(rows, crawler.source, crawler.seen_at or crawler.created_at, language=crawler.language or None)


def match(
    crawler: Crawler,
    extractor: Extractor,
    document: Document,
    origins: Sequence[FetchedDocument],
    is_whole: bool = True,
) -> Matching:
    listed = _listed(crawler)
    found = _unchanged(document.rows, listed)
    # Pairing needs the rows read, and reading needs their dates. Equal text is nearly always the same row.
    first_fetched = {_text_of(stored): stored.fetched_at for stored in listed} if None in found else {}
    likely = [
        stored.fetched_at if stored else first_fetched.get(tuple(row.parts.items()))
        for row, stored in zip(document.rows, found, strict=True)
    ]
    dated = _dated(document, likely)
    result = extractor.extract(dated)

    items = Items(crawler, extractor, document)
    matcher = _Matcher(crawler, items, result, listed, found)
    # A row that was kept during an alarm may yet turn out to be a known record.
    has_strangers = any(stored is None or stored.cause == UNTRUSTED for stored in found)
    if crawler.seen_at and (has_strangers or len(found) < len(listed)):
        source = origins[0].document if origins else document
        matcher.pair_the_others(is_calendar=bool(source.fields) and source.page is None)
    pairs = [
        matcher.pair(number, row, origins[number] if origins else None) for number, row in enumerate(document.rows)
    ]

    actual = [
        stored.fetched_at if stored and _text_of(stored) == tuple(row.parts.items()) else None
        for row, stored in zip(document.rows, found, strict=True)
    ]
    if actual != likely:
        dated = _dated(document, actual)
        result = extractor.extract(dated)
    missing, doubles = matcher.missing, matcher.doubles
    return Matching(document, dated, result, pairs, missing, is_whole, doubles, matcher.link_tokens, items)


class _Matcher:
    """Fills in `found`, which has the stored row for each of the document's."""

    def __init__(
        self,
        crawler: Crawler,
        items: Items,
        result: Result,
        listed: list[SourceRow],
        found: list[SourceRow | None],
    ) -> None:
        self._crawler, self._items, self._result = crawler, items, result
        self._extractor, self._document = items.extractor, items.document
        self._listed, self._found = listed, found
        self._possible_moves: dict[int, PossibleMove] = {}
        self.doubles: list[SourceRow] = []
        self.link_tokens: list[str] = crawler.link_tokens

    @property
    def missing(self) -> list[SourceRow]:
        taken = {stored.pk for stored in self._found if stored}
        return [stored for stored in self._listed if stored.pk not in taken]

    def pair(self, number: int, row: Row, origin: FetchedDocument | None) -> Pair:
        stored = self._found[number]
        if stored is None:
            return Pair(row, None, origin, True, self._possible_moves.get(number))
        return Pair(row, stored, origin, self._is_rewritten(row, stored))

    def pair_the_others(self, is_calendar: bool) -> None:
        items = self._items
        fresh = items.of_result(self._result)
        gone = _returning(self._crawler, fresh, self._found)
        if not (gone or self.missing):
            return
        candidates = sorted([*self._listed, *gone], key=lambda stored: stored.pk)
        stored_of = dict(zip(items.of_stored(candidates), candidates, strict=True))
        pairing = pair_items(fresh, list(stored_of), items.moment, self.link_tokens, is_calendar)
        self.link_tokens = sorted(pairing.link_tokens)
        for number, new in enumerate(fresh):
            old = pairing.same.get(new)
            self._found[number] = stored_of[old] if old else None
            if old := pairing.unsure.get(new):
                self._doubt(number, PossibleMove(stored_of[old], doubt_ends_on(new, old, pairing.fetch)))
        self._recognise(self.missing, fresh, pairing)
        if self._is_redesigned():
            self._recognise_unread()
            self._recognise(self._lately_gone(), fresh, pairing)

    def _doubt(self, number: int, move: PossibleMove) -> None:
        if facts_of(move.earlier):
            self._possible_moves[number] = move
        else:
            # There is no record that could be overwritten.
            self._found[number] = move.earlier

    def _is_rewritten(self, row: Row, stored: SourceRow) -> bool:
        if stored.content_key == content_key(row):
            return False
        known = stored.row
        return known.parts != row.parts or not is_same_address(known.link, row.link, self.link_tokens)

    def _is_redesigned(self) -> bool:
        if None not in self._found:
            return False
        known = zip(self._document.rows, self._found, strict=True)
        rewritten = sum(self._is_rewritten(row, stored) for row, stored in known if stored)
        return 2 * rewritten >= max(len(self._listed), 3)

    def _is_reworded(self) -> bool:
        """Whether most known rows have changed in more than their numbers, so that the others may have too."""
        known = zip(self._document.rows, self._found, strict=True)
        changed = [(row, stored.row) for row, stored in known if stored and stored.content_key != content_key(row)]
        reworded = sum(_without_digits(row) != _without_digits(before) for row, before in changed)
        return 2 * reworded >= max(len(self._listed), 4)

    def _recognise(self, candidates: list[SourceRow], fresh: list[Item], pairing: Pairing) -> None:
        """Pair rows that have no record with the records that they state, however they are now written."""
        leaving = {
            index: Stated(stored.row, facts)
            for index, stored in enumerate(candidates)
            if (known := facts_of(stored)) and (facts := known.only(self._extractor.marked_types)).text
        }
        if not (leaving and self._extractor.patterns.fields):
            return
        counted = self._result.counted
        arriving = {
            number: Stated(new.row, Facts(dict(new.text), dict(new.values)))
            for number, (new, stored) in enumerate(zip(fresh, self._found, strict=True))
            if number in counted and not (stored and record_of(stored))
        }
        recognised = recognise(leaving, arriving, self._document.language, self._is_reworded())
        olds = self._items.of_stored([candidates[index] for index in recognised.values()])
        for (number, index), old in zip(recognised.items(), olds, strict=True):
            new = fresh[number]
            is_next_occurrence = new.when.text == old.when.text and not is_same_date(new, old, pairing.fetch)
            if not is_next_occurrence:
                self.doubles += filter(None, [self._found[number]])
                self._found[number] = candidates[index]

    def _recognise_unread(self) -> None:
        missing = self.missing
        unread = {index: stored.row for index, stored in enumerate(missing) if stored.cause and not record_of(stored)}
        new = {number: self._document.rows[number] for number, stored in enumerate(self._found) if stored is None}
        for number, index in recognise_unread(unread, new).items():
            self._found[number] = missing[index]

    def _lately_gone(self) -> list[SourceRow]:
        gone = stored_rows(self._crawler).filter(listed=False).order_by(F("last_seen").desc(nulls_last=True), "pk")
        taken = set(self._found)
        return [stored for stored in gone[:MOST_LATELY_GONE] if stored not in taken]


def _unchanged(rows: Iterable[Row], listed: Sequence[SourceRow]) -> list[SourceRow | None]:
    waiting: dict[tuple[str, str | None], list[SourceRow]] = {}
    for stored in reversed(listed):
        waiting.setdefault((stored.content_key, stored.data.get("guid")), []).append(stored)
    equals = (waiting.get((content_key(row), row.guid or None)) for row in rows)
    return [found.pop() if found else None for found in equals]


def _without_digits(row: Row) -> list[str]:
    return [_DIGITS.sub("", text) for _, text in content_of(row)]


def _text_of(stored: SourceRow) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, stored.data["parts"]))


def _dated(document: Document, moments: Sequence[datetime | None]) -> Document:
    dated = zip(document.rows, moments, strict=True)
    return replace(document, rows=[replace(row, fetched_at=moment) if moment else row for row, moment in dated])


def _listed(crawler: Crawler) -> list[SourceRow]:
    return list(stored_rows(crawler).filter(listed=True)) if crawler.pk else []


def _returning(crawler: Crawler, fresh: Sequence[Item], found: Sequence[SourceRow | None]) -> list[SourceRow]:
    """The gone rows that a new or changed row may be, or be the next occurrence of."""
    strangers = [item for item, stored in zip(fresh, found, strict=True) if stored is None]
    rows = [item.row for item in strangers]
    guids, links = Counter(item.row.guid for item in fresh), Counter(item.row.link for item in fresh)
    keys = {
        "content_key": {content_key(row) for row in rows},
        "guid_key": {digest(row.guid) for row in rows if row.guid and guids[row.guid] == 1},
        "link_key": {digest(row.link) for row in rows if row.link and links[row.link] == 1},
        "name_key": {item.name_key for item in strangers} - {""},
    }
    gone = {
        stored.pk: stored
        for column, values in keys.items()
        for batch in batches(sorted(values))
        for stored in _gone(crawler, column, batch)
    }
    return list(gone.values())


def _gone(crawler: Crawler, column: str, keys: Sequence[str]) -> list[SourceRow]:
    # Rows with equal text are told apart by nothing else, so any number of them may be needed.
    most = MOST_RETURNING_ROWS if column == "content_key" else GONE_ROWS_A_KEY
    recency = Window(RowNumber(), partition_by=column, order_by="-pk")
    gone = stored_rows(crawler).filter(listed=False, **{f"{column}__in": keys})
    return list(gone.annotate(recency=recency).filter(recency__lte=most))
