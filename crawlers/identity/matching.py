"""Decides which of a document's rows are known already, and which known rows it lacks.

A row that is paired with a known one keeps that row's record, and so its id. Any other becomes a new record.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from crawlers.digests import content_key, key_or_blank
from crawlers.extractor import Extractor
from crawlers.facts import Facts
from crawlers.formats import Document, Row
from crawlers.formats.data.volatile import says_the_same
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.identity.data_rows import are_numbered, have_lasting_ids
from crawlers.identity.field_links import find_field_tokens, without_any_tokens, without_field_tokens
from crawlers.identity.items import Item, ItemReader, content_of
from crawlers.identity.known import UNTRUSTED, CrawlerState, KnownRow, RowKeys
from crawlers.identity.links import find_tokens, is_same_address
from crawlers.identity.occurrences import FetchContext, doubt_ends_on, is_same_date
from crawlers.identity.pairing import find_unchanged, pair_items
from crawlers.identity.recognition import Stated, recognise, recognise_unread
from crawlers.results import Result

# A source counts as redesigned or reworded when half of its rows are, and a short list as if it had this many.
FEWEST_ROWS_FOR_A_REDESIGN = 3
FEWEST_ROWS_FOR_A_REWORDING = 4

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class PossibleMove:
    """A new row may be this known one on another date."""

    earlier: KnownRow
    # From this day it is taken for another occurrence, if nobody has answered.
    ends_on: date | None


@dataclass(frozen=True, slots=True)
class Pair:
    """One of the document's rows, with the known row that it is."""

    row: Row
    known: KnownRow | None
    # The page that the row is from. None if the source was not fetched again.
    origin: FetchedDocument | None
    # It is new, or its text, its link or an attribute that is read has changed. A new token in a link is no change.
    is_rewritten: bool
    possible_move: PossibleMove | None = None

    @property
    def is_trusted(self) -> bool:
        """An unchanged row that has been read keeps its record, whatever doubts the others now raise."""
        return self.known is not None and not self.is_rewritten and not self.known.cause

    @property
    def known_facts(self) -> Facts | None:
        if self.known is None:
            return None
        return self.known.facts


@dataclass(frozen=True, slots=True)
class Matching:
    extractor: Extractor
    document: Document
    # Each row with the time at which its text was first fetched, so that its "tomorrow" stays the same day.
    dated: Document
    # What is read from those rows.
    result: Result
    pairs: list[Pair]
    # The listed rows that the document lacks. They have left only if it is the whole list.
    missing: list[KnownRow]
    is_whole: bool
    # Rows that were never published, and have turned out to be a known record in a new guise.
    doubles: list[KnownRow]
    link_tokens: list[str]
    items: ItemReader

    @property
    def today(self) -> date:
        return self.items.moment.date()

    def missing_not_over(self) -> list[KnownRow]:
        """Return the missing rows without the events that are over, which leave a list by themselves."""
        types = self.extractor.all_types
        return [known for known in self.missing if not known.is_over(types, self.today)]


def match_rows(
    state: CrawlerState,
    extractor: Extractor,
    document: Document,
    origins: Sequence[FetchedDocument] = (),
    is_whole: bool = True,
) -> Matching:
    """Read a document's rows, and pair each with the known row that it is. `origins` has the page of each."""
    found = find_unchanged(document.rows, state.listed)
    # Pairing needs the rows read, and reading needs their dates. Equal text is nearly always the same row.
    likely_dates = _first_fetched(document.rows, _with_equal_texts(document.rows, found, state.listed))
    dated = _dated(document, likely_dates)
    result = extractor.read(dated)

    items = ItemReader(extractor, document, state.seen_at)
    matcher = _RowMatcher(state, items, result, found)
    # A row that was kept during an alarm may yet turn out to be a known record.
    has_strangers = any(known is None or known.cause == UNTRUSTED for known in found)
    if state.seen_at and (has_strangers or len(found) < len(state.listed)):
        matcher.pair_the_others(_has_binding_guids(document, origins))

    if extractor.attributes:
        matcher.find_tokens_in_fields()
    if extractor.list_path:
        matcher.find_tokens_in_data()

    actual_dates = _first_fetched(document.rows, matcher.found)
    if actual_dates != likely_dates:
        dated = _dated(document, actual_dates)
        result = extractor.read(dated)
    return Matching(
        extractor=extractor,
        document=document,
        dated=dated,
        result=result,
        pairs=matcher.pairs(origins),
        missing=matcher.missing(),
        is_whole=is_whole,
        doubles=matcher.doubles,
        link_tokens=matcher.link_tokens,
        items=items,
    )


class _RowMatcher:
    """Fills in `found`, which has the known row for each of the document's."""

    def __init__(self, state: CrawlerState, items: ItemReader, result: Result, found: list[KnownRow | None]) -> None:
        self.found = found
        self.doubles: list[KnownRow] = []
        self.link_tokens = state.link_tokens
        self._state = state
        self._items = items
        self._rows = items.document.rows
        self._result = result
        self._possible_moves: dict[int, PossibleMove] = {}

    def pair_the_others(self, has_binding_guids: bool) -> None:
        """Pair the rows that have changed or come back: by their identifiers and words, and then by their records."""
        fresh = self._items.of_result(self._result)
        gone = self._state.past.find_gone(self._keys_of_strangers(fresh))
        if not (gone or self.missing()):
            return
        candidates = sorted([*self._state.listed, *gone], key=lambda known: known.number)
        row_of = dict(zip(self._items.of_known(candidates), candidates, strict=True))
        is_lasting = self._has_lasting_ids(candidates)
        pairing = pair_items(fresh, list(row_of), self._items.moment, self.link_tokens, has_binding_guids, is_lasting)
        self.link_tokens = sorted(pairing.link_tokens)
        for number, new in enumerate(fresh):
            self.found[number] = None
            if new in pairing.same:
                self.found[number] = row_of[pairing.same[new]]
            elif new in pairing.unsure:
                old = pairing.unsure[new]
                self._doubt(number, PossibleMove(row_of[old], doubt_ends_on(new, old, pairing.fetch)))

        self._recognise(self.missing(), fresh, pairing.fetch)
        if self._is_redesigned():
            self._recognise_unread()
            taken = set(self.found)
            lately_gone = [known for known in self._state.past.lately_gone() if known not in taken]
            self._recognise(lately_gone, fresh, pairing.fetch)

    def find_tokens_in_fields(self) -> None:
        attributes = self._items.extractor.attributes
        changes = [(attributes.read(before), attributes.read(row)) for row, before in self._rows_then_and_now()]
        self.link_tokens = sorted({*self.link_tokens, *find_field_tokens(changes)})

    def find_tokens_in_data(self) -> None:
        """Name the tokens in the addresses that are read, and in those of the records' pictures."""
        read = self._items.extractor.parts_read
        changed = [(row, before) for row, before in self._rows_then_and_now() if row.parts != before.parts]
        if 2 * len(changed) < len(self._rows_then_and_now()):
            return
        fields = [({part: before.parts.get(part, "") for part in read}, row.parts) for row, before in changed]
        pictures = [(before.image, row.image) for row, before in changed if before.image and row.image]
        # A folder of that number would be taken out of the records' links too.
        in_pictures = {name for name in find_tokens(pictures) if name.startswith("?")}
        self.link_tokens = sorted({*self.link_tokens, *find_field_tokens(fields), *in_pictures})

    def pairs(self, origins: Sequence[FetchedDocument]) -> list[Pair]:
        pairs = []
        for number, (row, known) in enumerate(zip(self._rows, self.found, strict=True)):
            origin = origins[number] if origins else None
            if known is None:
                pairs.append(Pair(row, None, origin, True, self._possible_moves.get(number)))
            else:
                is_rewritten = self._is_rewritten(row, known.row) or self._has_other_attributes(row, known.row)
                pairs.append(Pair(row, known, origin, is_rewritten))
        return pairs

    def missing(self) -> list[KnownRow]:
        taken = set(self.found)
        return [known for known in self._state.listed if known not in taken]

    def _has_lasting_ids(self, candidates: Sequence[KnownRow]) -> bool:
        extractor = self._items.extractor
        if not extractor.list_path:
            return False
        if are_numbered(self._rows):
            # A number that a record left to another is a place, even on a day when nothing has shifted.
            in_use = {known.row.guid for known in self._state.listed}
            if any(known.record and known.row.guid in in_use for known in self._state.past.lately_gone()):
                return False
        return have_lasting_ids([known.row for known in candidates], self._rows, extractor.parts_read)

    def _keys_of_strangers(self, fresh: Sequence[Item]) -> list[RowKeys]:
        """Return what finds the gone rows that a new or changed row may be, or be the next occurrence of."""
        guids = Counter(row.guid for row in self._rows)
        links = Counter(row.link for row in self._rows)
        keys = []
        for row, item, known in zip(self._rows, fresh, self.found, strict=True):
            if known is not None:
                continue
            guid_key = link_key = ""
            if guids[row.guid] == 1:
                guid_key = key_or_blank(row.guid)
            if links[row.link] == 1:
                link_key = key_or_blank(row.link)
            keys.append(RowKeys(content_key(row), guid_key, link_key, item.name_key))
        return keys

    def _doubt(self, number: int, move: PossibleMove) -> None:
        if move.earlier.facts and not self._items.extractor.for_each:
            self._possible_moves[number] = move
        else:
            # There is no record that could be overwritten. Those of a list's items are paired by themselves.
            self.found[number] = move.earlier

    def _recognise(self, candidates: list[KnownRow], fresh: list[Item], fetch: FetchContext) -> None:
        """Pair rows that have no record with the records that they state, however they are now written."""
        extractor = self._items.extractor
        if not extractor.patterns.fields:
            return
        marked_types = extractor.types_in_text
        leaving = {}
        for index, candidate in enumerate(candidates):
            facts = candidate.facts and candidate.facts.only(marked_types)
            if facts and facts.text:
                leaving[index] = Stated(candidate.row, facts)
        if not leaving:
            return
        counted = self._result.counted
        in_text = extractor.types.keys() - extractor.attributes.fields.keys()
        arriving = {}
        for number, (new, known) in enumerate(zip(fresh, self.found, strict=True)):
            if number in counted and not (known and known.record):
                arriving[number] = Stated(new.row, Facts(dict(new.text), dict(new.values)).only(in_text))

        recognised = recognise(leaving, arriving, self._items.document.language, self._is_reworded())
        olds = self._items.of_known([candidates[index] for index in recognised.values()])
        for (number, index), old in zip(recognised.items(), olds, strict=True):
            new = fresh[number]
            is_next_occurrence = new.when.text == old.when.text and not is_same_date(new, old, fetch)
            if is_next_occurrence:
                continue
            unpublished = self.found[number]
            if unpublished:
                self.doubles.append(unpublished)
            self.found[number] = candidates[index]

    def _recognise_unread(self) -> None:
        missing = self.missing()
        unread = {index: known.row for index, known in enumerate(missing) if known.cause and not known.record}
        new = {number: self._rows[number] for number, known in enumerate(self.found) if known is None}
        for number, index in recognise_unread(unread, new).items():
            self.found[number] = missing[index]

    def _is_rewritten(self, row: Row, before: Row) -> bool:
        return self._says_otherwise(row, before) or not is_same_address(before.link, row.link, self.link_tokens)

    def _says_otherwise(self, row: Row, before: Row) -> bool:
        extractor = self._items.extractor
        if row.parts == before.parts:
            return False
        return not (extractor.list_path and says_the_same(row, before, extractor.parts_read, self._is_same_in_field))

    def _is_same_in_field(self, one: str, other: str) -> bool:
        return without_any_tokens(one, self.link_tokens) == without_any_tokens(other, self.link_tokens)

    def _has_other_attributes(self, row: Row, before: Row) -> bool:
        attributes = self._items.extractor.attributes
        if not attributes or row.attributes == before.attributes:
            return False
        now = without_field_tokens(attributes.read(row), attributes.fields, self.link_tokens)
        return now != without_field_tokens(attributes.read(before), attributes.fields, self.link_tokens)

    def _is_redesigned(self) -> bool:
        if None not in self.found:
            return False
        rewritten = sum(self._is_rewritten(row, before) for row, before in self._rows_then_and_now())
        return 2 * rewritten >= max(len(self._state.listed), FEWEST_ROWS_FOR_A_REDESIGN)

    def _is_reworded(self) -> bool:
        """Whether most known rows have changed in more than their numbers, so that the others may have too."""
        changed = [(row, before) for row, before in self._rows_then_and_now() if self._says_otherwise(row, before)]
        reworded = sum(_without_digits(row) != _without_digits(before) for row, before in changed)
        return 2 * reworded >= max(len(self._state.listed), FEWEST_ROWS_FOR_A_REWORDING)

    def _rows_then_and_now(self) -> list[tuple[Row, Row]]:
        return [(row, known.row) for row, known in zip(self._rows, self.found, strict=True) if known]


def _has_binding_guids(document: Document, origins: Sequence[FetchedDocument]) -> bool:
    """Tell whether the rows are finished records whose guids name them for good, as a calendar's UIDs do."""
    if origins:
        document = origins[0].document
    return bool(document.fields) and document.page is None


def _with_equal_texts(
    rows: Sequence[Row], found: list[KnownRow | None], listed: Sequence[KnownRow]
) -> list[KnownRow | None]:
    """Fill the gaps in `found` with any listed row of the same text, whatever its link."""
    if None not in found:
        return found
    by_text = {tuple(known.row.parts.items()): known for known in listed}
    return [known or by_text.get(tuple(row.parts.items())) for row, known in zip(rows, found, strict=True)]


def _first_fetched(rows: Sequence[Row], found: Sequence[KnownRow | None]) -> dict[int, datetime]:
    """Return, by row number, when each text that is known was first fetched."""
    moments = {}
    for number, known in enumerate(found):
        if known and known.row.parts == rows[number].parts:
            moments[number] = known.fetched_at
    return moments


def _dated(document: Document, moments: dict[int, datetime]) -> Document:
    rows = list(document.rows)
    for number, moment in moments.items():
        rows[number] = replace(rows[number], fetched_at=moment)
    return replace(document, rows=rows)


def _without_digits(row: Row) -> list[str]:
    return [_DIGITS.sub("", text) for _, text in content_of(row)]
