"""Decides which of the rows that name a title shows which of the described records with that title."""

from collections.abc import Mapping, Sequence
from datetime import date

from crawlers.formats import Document, Row
from crawlers.pages.stated_days import Agreement, StatedDays, first_day

MOST_DATED_TWINS = 400


class _Series:
    """The described records with one title, and the rows that name it. Both go by their numbers."""

    def __init__(self, document: Document, records: Sequence[int], texts: Mapping[int, str]) -> None:
        self.records: dict[int, Row] = {number: document.rows[number] for number in records}
        self.texts = texts
        self.stated: dict[int, StatedDays] = {}
        first = next(filter(None, map(first_day, self.records.values())), None)
        if first and len(records) <= MOST_DATED_TWINS:
            near = date(first.year, first.month, 1)
            self.stated = {row: StatedDays.read(text, document.language, near) for row, text in texts.items()}

    def agreement(self, record: int, row: int) -> Agreement:
        return self.stated[row].agreement(self.records[record]) if self.stated else Agreement.UNKNOWN

    def pairs_by_day(self) -> dict[int, int]:
        claims = []
        for row in self.stated:
            agreements = {record: self.agreement(record, row) for record in self.records}
            best = max(agreements.values())
            records = [record for record, agreement in agreements.items() if agreement == best]
            if best > Agreement.UNKNOWN and len(records) == 1:
                claims.append((best, records[0], row))
        pairs: dict[int, int] = {}
        for _, record, row in sorted(claims, key=lambda claim: -claim[0]):
            pairs.setdefault(record, row)
        return pairs

    def pairs_by_order(self, paired: Mapping[int, int]) -> dict[int, int]:
        """Of those that are left, if they are equally many and no row's text speaks against it."""
        records = [record for record in self.records if record not in paired]
        taken = set(paired.values())
        rows = [row for row in self.texts if row not in taken and not self._is_of_another_day(row)]
        if len(records) == 1 and len({self.texts[row] for row in rows}) == 1:
            rows = rows[:1]
        if len(records) != len(rows):
            return {}
        pairs = dict(zip(records, rows, strict=True))
        return {} if any(self._speaks_against(record, row) for record, row in pairs.items()) else pairs

    def _is_of_another_day(self, row: int) -> bool:
        return all(self.agreement(record, row) == Agreement.OTHER_DAY for record in self.records)

    def _speaks_against(self, record: int, row: int) -> bool:
        if not self.stated:
            return False
        agreement = self.agreement(record, row)
        if agreement != Agreement.UNKNOWN:
            return agreement == Agreement.OTHER_DAY
        has_number_of = self.stated[row].has_day_number_of
        return not has_number_of(self.records[record]) and any(map(has_number_of, self.records.values()))


def pair_nights(document: Document, claims: Mapping[tuple[int, ...], Mapping[int, str]]) -> dict[int, int]:
    """For each described record its row, or none where that would be a guess.

    `claims` has, for the numbers of the records that share a title, the text of each row that names it.
    """
    all_series = [_Series(document, records, texts) for records, texts in claims.items()]
    pairs = {record: row for series in all_series for record, row in series.pairs_by_day().items()}
    unopposed = {
        (record, row): series.agreement(record, row)
        for series in all_series
        if len(series.records) == len(series.texts) == 1
        for record in series.records
        for row in series.texts
    }
    # Rows may show another kind of day than the records have, such as a job's closing date.
    days_count = len(pairs) >= list(unopposed.values()).count(Agreement.OTHER_DAY)
    for (record, row), agreement in unopposed.items():
        if agreement != Agreement.OTHER_DAY or not days_count:
            pairs.setdefault(record, row)

    rows = [pairs[record] for record in sorted(pairs)]
    is_in_order = rows == sorted(rows)
    for series in all_series:
        guessed = series.pairs_by_order({record: pairs[record] for record in series.records if record in pairs})
        if is_in_order or len(guessed) == 1:
            pairs |= guessed
    return pairs
