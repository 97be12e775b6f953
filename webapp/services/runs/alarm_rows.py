"""Keeps the rows that come during an alarm, so that one which leaves again before it ends can wait in Review."""

from collections import defaultdict
from dataclasses import dataclass

from crawlers import Row
from crawlers.facts import Facts
from crawlers.gathering import FetchedDocument
from crawlers.health.recognition import Stated, stating
from crawlers.identity.items import Item, KnownItem
from crawlers.identity.pairing import pair_rows
from crawlers.pages.layout import Found, as_rows
from crawlers.pages.likeliest import likeliest_list
from webapp.models import Crawler, SourceRow
from webapp.models.records import UNTRUSTED
from webapp.services.runs.matching import Matching, Pair, facts_of

REASON = "It came while the source was not as usual, so its reading is not trusted."


@dataclass(frozen=True, slots=True)
class Traffic:
    # Rows that are no known record, and were not there at the last run.
    came: list[Pair]
    # Rows that came earlier in the alarm, and are there no longer.
    left: list[SourceRow]


def traffic(matching: Matching, first: FetchedDocument) -> Traffic:
    records = _ListedRecords(matching)
    counted = [matching.pairs[number] for number in sorted(matching.result.counted)]
    strangers = [pair for pair in counted if pair.stored is None]
    if len(counted) < len(matching.missing) / 2:
        strangers += [Pair(row, None, first, True) for row in _rows_of_new_layout(matching, first, records)]
    strangers = [pair for pair in strangers if not records.mentioned_in(pair.row)]
    kept = [stored for stored in matching.missing if stored.cause == UNTRUSTED]
    rows, earlier = [pair.row for pair in strangers], [stored.row for stored in kept]
    numbers = pair_rows(rows, earlier, matching.items.moment, matching.document.language)
    staying = set(numbers)
    return Traffic(
        came=[pair for pair, number in zip(strangers, numbers, strict=True) if number is None],
        left=[stored for number, stored in enumerate(kept) if number not in staying],
    )


def twins(crawler: Crawler, matching: Matching) -> list[SourceRow]:
    """The kept rows that the source, now that it reads again, states in its usual way."""
    kept = [stored for stored in matching.missing if stored.cause == UNTRUSTED]
    if crawler.is_suspended:
        paired = {pair.stored for pair in matching.pairs}
        kept += [stored for stored in crawler.rows.filter(cause=UNTRUSTED, listed=False) if stored not in paired]
    if not kept:
        return []
    result = matching.result
    read = {record.row: Stated(result.rows[record.row], Facts(record.text)) for record in result.records}
    unread = {number: Stated(stored.row, Facts({})) for number, stored in enumerate(kept)}
    return [kept[number] for number in stating(read, unread, matching.document.language)]


class _ListedRecords:
    """Tells whether a row that cannot be trusted is a listed record in a new guise."""

    def __init__(self, matching: Matching) -> None:
        self._items = matching.items
        self._by_word: dict[str, list[KnownItem]] = defaultdict(list)
        for old in self._items.of_stored([stored for stored in matching.missing if facts_of(stored)]):
            if old.name:
                self._by_word[max(sorted(old.name), key=len)].append(old)

    def mentioned_in(self, row: Row) -> bool:
        new = self._items.of_row(row)
        namesakes = (old for word in new.words for old in self._by_word.get(word, ()) if old.name <= new.words)
        return any(_may_share_a_day(new, old) for old in namesakes)


def _rows_of_new_layout(matching: Matching, first: FetchedDocument, records: _ListedRecords) -> list[Row]:
    """The likeliest list on a page where the marks find little, if it looks like the source's list."""
    page, items = first.document.page, matching.items
    if page is None or items.extractor.layout is None:
        return []
    found = [row.place for row in matching.document.rows if row.place]
    elements = [
        element
        for element in likeliest_list(page)
        if not any(start < element.end and element.start < end for start, end in found)
    ]
    rows = as_rows(page, [Found(element) for element in elements])
    if any(map(records.mentioned_in, rows)):
        return rows
    has_dates = any(type in ("date", "datetime") for type in items.extractor.types.values())
    dated = sum(bool(items.of_row(row).when.text) for row in rows) if has_dates else 0
    return rows if 2 * dated > len(rows) else []


def _may_share_a_day(new: Item, old: KnownItem) -> bool:
    if not (new.when.first and old.when.first):
        return True
    # A year may have been left out, and a day and a month may be either way round.
    return {new.when.first.day, new.when.first.month} == {old.when.first.day, old.when.first.month}
