"""Works out what a document does to the stored rows and their records, and writes that."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from crawlers import Document, Extractor, Result, Row
from crawlers.gathering import Gatherer, Sheet
from crawlers.health.facts import Facts
from crawlers.health.recognition import Stated, stating
from crawlers.identity import content_key, digest
from crawlers.lessons import row_from_data, row_to_data
from webapp.models import Capture, Crawler, SourceRow, statements
from webapp.models.records import UNTRUSTED
from webapp.services.keeping import captures
from webapp.services.running import cancellations, changes, details
from webapp.services.running.changes import Changes
from webapp.services.running.matching import Matching, Pair

UNTRUSTED_REASON = "It came while the source was not as usual, so its reading is not trusted."


@dataclass(slots=True)
class Plan:
    """Made outside any transaction, and good for as long as the crawler's revision stays the same."""

    document: Document
    # The document's rows as they will be stored.
    rows: list[SourceRow] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    # The crawler's own columns that change with them.
    columns: dict[str, object] = field(default_factory=dict)
    # Rows whose text is new, and rows with a new detail page, each with the sheet to keep for it.
    fresh: list[tuple[SourceRow, Sheet]] = field(default_factory=list)
    details: list[tuple[SourceRow, Sheet]] = field(default_factory=list)
    # All the sheets that the document's rows are from.
    sheets: list[Sheet] = field(default_factory=list)
    # How many of the document's rows are not published as they stand.
    held: int = 0
    # How many records' own pages were due, but are left to the next run.
    details_waiting: int = 0


def current_extractor(crawler: Crawler) -> Extractor:
    return crawler.version.extractor.resumed(crawler.zone_name, crawler.settled)


def plan(
    crawler: Crawler,
    extractor: Extractor,
    matching: Matching,
    result: Result,
    gatherer: Gatherer | None,
    renews_details: bool = False,
) -> Plan:
    """`result` is what was read from the matching's rows. Without a gatherer, detail pages wait for the next run."""
    planned = Plan(matching.document, changes=Changes(doubles=matching.doubles), sheets=_sheets_of(matching))
    planned.rows = [_stored(crawler, planned, pair) for pair in matching.pairs]
    trusted = {number for number, pair in enumerate(matching.pairs) if pair.is_trusted}
    details.make_due([row for row, _ in planned.fresh], planned.changes)
    if renews_details:
        details.forget_cells(planned.rows, planned.changes)
    refresh = details.refresh(crawler, planned.rows, matching.dated, result, extractor, gatherer, planned.changes)
    result, trusted = refresh.result, trusted - refresh.changed.keys()
    planned.details = [(planned.rows[number], sheet) for number, sheet in refresh.changed.items()]
    planned.details_waiting = refresh.waiting
    planned.columns["details_due_at"] = refresh.due_at
    changes.compare(planned.changes, planned.rows, result, extractor, extractor.all_types, trusted)
    if matching.is_whole:
        twins = _twins(matching, result)
        planned.changes.doubles = [*matching.doubles, *twins]
        _unlist(crawler, planned, [stored for stored in matching.missing if stored not in twins], extractor)
    planned.held = sum(bool(row.cause) for row in planned.rows)
    planned.columns |= {"language": (planned.document.language or "")[:40], "settled": result.settled}
    return planned


def _sheets_of(matching: Matching) -> list[Sheet]:
    return list(dict.fromkeys(pair.origin for pair in matching.pairs if pair.origin))


def _twins(matching: Matching, result: Result) -> set[SourceRow]:
    """Rows that were kept during an alarm, and that the recovered source states in its usual way."""
    kept = [stored for stored in matching.missing if stored.cause == UNTRUSTED]
    if not kept:
        return set()
    read = {record.row: Stated(result.rows[record.row], Facts(record.text)) for record in result.records}
    unread = {number: Stated(stored.row, Facts({})) for number, stored in enumerate(kept)}
    return {kept[number] for number in stating(read, unread, matching.document.language)}


def plan_in_doubt(crawler: Crawler, matching: Matching, result: Result) -> Plan:
    """Leaves all that is known as it is. A feed's new rows are kept unpublished, since they may soon be gone."""
    planned = Plan(matching.document, sheets=_sheets_of(matching))
    for pair in (matching.pairs[number] for number in sorted(result.counted)):
        planned.held += not pair.is_trusted
        if pair.stored is None and pair.row.place is None:
            planned.changes.hold(_stored(crawler, planned, pair), UNTRUSTED, UNTRUSTED_REASON)
    return planned


def _stored(crawler: Crawler, planned: Plan, pair: Pair) -> SourceRow:
    stored = pair.stored or statements.new(SourceRow, crawler_id=crawler.pk, first_seen=planned.document.fetched_at)
    row = pair.row
    if pair.is_rewritten:
        assert pair.origin
        stored.fetched_at = planned.document.fetched_at
        planned.fresh.append((stored, pair.origin))
    elif stored.capture_id is None and pair.origin:
        # It has come back after its capture expired.
        planned.fresh.append((stored, pair.origin))
    else:
        # Its place is the one in its own capture, wherever it has moved since.
        known = row_from_data(stored.data)
        if (row := replace(row, place=known.place)) == known and stored.listed:
            return stored
    fill(stored, row)
    planned.changes.returned += [stored] * (not stored.listed)
    stored.listed, stored.last_seen = True, None
    planned.changes.touch(stored)
    return stored


def fill(stored: SourceRow, row: Row) -> None:
    stored.data, stored.content_key = row_to_data(row, is_dated=False), content_key(row)
    stored.guid_key = digest(row.guid) if row.guid else ""
    stored.link_key = digest(row.link) if row.link else ""


def _unlist(crawler: Crawler, planned: Plan, leaving: list[SourceRow], extractor: Extractor) -> None:
    for stored in leaving:
        stored.listed, stored.last_seen = False, crawler.seen_at
    planned.changes.left = leaving
    cancellations.ask(crawler, leaving, extractor, planned.document, planned.changes)
    planned.columns["order"] = [row.key for row in planned.rows]


def write(crawler: Crawler, planned: Plan, first: Sheet | None, moment: datetime) -> None:
    """Call it in a transaction that has locked the crawler. `first` is the source itself, if it was fetched."""
    kept: dict[Sheet, Capture] = {}

    def keep(sheet: Sheet) -> Capture:
        if sheet not in kept:
            kept[sheet] = captures.keep(sheet.fetched, crawler, is_source=sheet is first)
        return kept[sheet]

    for row, sheet in planned.fresh:
        row.capture_id = keep(sheet).pk
    for row, sheet in planned.details:
        row.detail_capture_id = keep(sheet).pk
    for sheet in dict.fromkeys(filter(None, [first, *planned.sheets])):
        if sheet not in kept and captures.has_changed(sheet.fetched, crawler, is_source=sheet is first):
            keep(sheet)
    changes.write(crawler, planned.changes, moment)
    if planned.columns:
        statements.assign(crawler, **planned.columns)
