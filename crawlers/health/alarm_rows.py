"""Follows the rows that come during an alarm, so that one which leaves again before it ends can wait in Review."""

from collections import defaultdict

from crawlers.facts import Facts
from crawlers.formats import Row
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.identity.items import Item, KnownItem
from crawlers.identity.known import UNTRUSTED, CrawlerState, KnownRow
from crawlers.identity.matching import Matching, Pair
from crawlers.identity.pairing import pair_rows
from crawlers.identity.recognition import Stated, find_stating_rows
from crawlers.pages.likeliest import likeliest_list
from crawlers.pages.rows import FoundRow, as_rows


def find_come_and_gone(matching: Matching, source: FetchedDocument) -> tuple[list[Pair], list[KnownRow]]:
    """Return the new rows that are no known record, and those that came earlier in the alarm and are now gone."""
    records = _ListedRecords(matching)
    counted = [matching.pairs[number] for number in sorted(matching.result.counted)]
    strangers = [pair for pair in counted if pair.known is None]
    if len(counted) < len(matching.missing) / 2:
        strangers += [Pair(row, None, source, True) for row in _rows_of_new_layout(matching, source, records)]
    strangers = [pair for pair in strangers if not records.are_mentioned_in(pair.row)]

    kept = [known for known in matching.missing if known.cause == UNTRUSTED]
    rows = [pair.row for pair in strangers]
    numbers = pair_rows(rows, [known.row for known in kept], matching.items.moment, matching.document.language)
    staying = set(numbers)
    come = [pair for pair, number in zip(strangers, numbers, strict=True) if number is None]
    gone = [known for number, known in enumerate(kept) if number not in staying]
    return come, gone


def find_restated(state: CrawlerState, matching: Matching) -> list[KnownRow]:
    """Return the rows kept during an alarm that the source, now that it reads again, states in its usual way."""
    kept = [known for known in matching.missing if known.cause == UNTRUSTED]
    if state.is_suspended:
        paired = {pair.known for pair in matching.pairs}
        kept += [known for known in state.past.gone_during_alarm() if known not in paired]
    if not kept:
        return []
    result = matching.result
    read = {record.row: Stated(result.rows[record.row], Facts(record.text)) for record in result.records}
    unread = {number: Stated(known.row, Facts({})) for number, known in enumerate(kept)}
    return [kept[number] for number in find_stating_rows(read, unread, matching.document.language)]


class _ListedRecords:
    """Tells whether a row that cannot be trusted is a listed record in a new guise."""

    def __init__(self, matching: Matching) -> None:
        self._items = matching.items
        self._by_longest_word: dict[str, list[KnownItem]] = defaultdict(list)
        for old in self._items.of_known([known for known in matching.missing if known.facts]):
            if old.name:
                self._by_longest_word[max(sorted(old.name), key=len)].append(old)

    def are_mentioned_in(self, row: Row) -> bool:
        new = self._items.of_row(row)
        for word in new.words:
            for old in self._by_longest_word.get(word, ()):
                if old.name <= new.words and _may_share_a_day(new, old):
                    return True
        return False


def _rows_of_new_layout(matching: Matching, source: FetchedDocument, records: _ListedRecords) -> list[Row]:
    """Return the likeliest list on a page where the marks find little, if it looks like the source's list."""
    page = source.document.page
    if page is None or matching.extractor.layout is None:
        return []
    places = [row.place for row in matching.document.rows if row.place]
    unmarked = []
    for element in likeliest_list(page):
        if not any(start < element.end and element.start < end for start, end in places):
            unmarked.append(FoundRow(element))
    rows = as_rows(page, unmarked)
    if any(map(records.are_mentioned_in, rows)):
        return rows
    has_dates = any(type in ("date", "datetime") for type in matching.extractor.types.values())
    if has_dates and 2 * sum(bool(matching.items.of_row(row).when.text) for row in rows) > len(rows):
        return rows
    return []


def _may_share_a_day(new: Item, old: KnownItem) -> bool:
    if not (new.when.first and old.when.first):
        return True
    # A year may have been left out, and a day and a month may be either way round. A list may lose its first.
    return any({new.when.first.day, new.when.first.month} == {day.day, day.month} for day in old.when.days)
