"""Presents a crawler's rows, fetched or stored, as the items that pairing compares."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from crawlers import Document, Extractor, Result, Row
from crawlers.facts import Facts
from crawlers.identity.items import Item, KnownItem
from crawlers.values.locales import load_time_zone
from webapp.models import Crawler, SourceRow
from webapp.services.runs.changes import record_of


class Items:
    def __init__(self, crawler: Crawler, extractor: Extractor, document: Document) -> None:
        self._crawler, self.extractor, self.document = crawler, extractor, document
        self._language = extractor.language or document.language
        self._zone = load_time_zone(extractor.timezone or crawler.zone_name)
        self.moment = document.fetched_at.astimezone(self._zone)

    def of_result(self, result: Result) -> list[Item]:
        read = self._readings(result)
        return [self.of_row(row, read.get(number)) for number, row in enumerate(result.rows)]

    def of_row(self, row: Row, read: Facts | None = None) -> Item:
        day = self._day(row.fetched_at or self.moment)
        if read is None:
            return Item(row, day, self._language)
        return Item(row, day, self._language, read.text, read.values, self.extractor.types)

    def of_stored(self, rows: Sequence[SourceRow]) -> list[KnownItem]:
        """A row that waits for a person has no record or an outdated one, so it is read anew."""
        waiting = [stored for stored in rows if stored.cause or not record_of(stored)]
        guesses = {}
        if waiting:
            result = self.extractor.extract(replace(self.document, rows=[stored.row for stored in waiting]))
            guesses = {waiting[number].pk: facts for number, facts in self._readings(result).items()}
        return [self._known(stored, guesses.get(stored.pk)) for stored in rows]

    def _known(self, stored: SourceRow, guess: Facts | None) -> KnownItem:
        record = record_of(stored)
        if record and (guess is None or guess.text.items() <= record.text.items()):
            read = Facts(record.text, record.values).only(self.extractor.types)
        else:
            read = guess or Facts({})
        return KnownItem(
            stored.row,
            self._day(stored.fetched_at),
            self._language,
            read.text,
            read.values,
            self.extractor.types,
            first_seen=self._day(stored.first_seen),
            last_seen=self._day(stored.last_seen or self._crawler.seen_at or stored.first_seen),
            is_listed=stored.listed,
            left_on=self._day(stored.left_at) if stored.left_at else None,
        )

    def _readings(self, result: Result) -> dict[int, Facts]:
        read = {held.row: Facts(held.text) for held in result.held}
        return read | {record.row: Facts.of(record, self.extractor.types) for record in result.records}

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()
