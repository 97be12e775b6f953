"""Works out what a document does to the stored rows and their records, and writes that."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from crawlers import Document, Extractor, Result, Row
from crawlers.digests import content_key, digest
from crawlers.gathering import FetchedDocument, Gatherer
from crawlers.training import row_from_data, row_to_data
from crawlers.values.years import find_period
from webapp.models import Capture, Crawler, SourceRow, statements
from webapp.models.records import UNTRUSTED
from webapp.services.captures import captures
from webapp.services.runs import alarm_rows, changes, details, questions
from webapp.services.runs.changes import Changes
from webapp.services.runs.matching import Matching, Pair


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
    fresh: list[tuple[SourceRow, FetchedDocument]] = field(default_factory=list)
    details: list[tuple[SourceRow, FetchedDocument]] = field(default_factory=list)
    # All the sheets that the document's rows are from, and whether those that differ from their last capture are kept.
    sheets: list[FetchedDocument] = field(default_factory=list)
    is_worth_keeping: bool = True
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
    today, tokens = matching.items.moment.date(), matching.link_tokens
    questions.ask_if_moved(matching.pairs, planned.rows, today, planned.changes)
    changes.compare(planned.changes, planned.rows, result, extractor, extractor.all_types, trusted, link_tokens=tokens)
    if matching.is_whole:
        _see_off(crawler, planned, matching, today)
    planned.held = sum(bool(row.cause) for row in planned.rows)
    if day := questions.first_release(planned.rows):
        # The same document will then publish more.
        ends = [datetime.combine(day, time(), matching.items.moment.tzinfo), planned.document.valid_until]
        planned.document = replace(planned.document, valid_until=min(filter(None, ends)))
    language = (planned.document.language or "")[:40]
    planned.columns |= {"language": language, "settled": result.settled, "link_tokens": tokens}
    # A page with a new token or advertisement says nothing new. After new marks, any of it may have been read.
    has_other_rows = bool(planned.fresh) or planned.columns.get("order", crawler.order) != crawler.order
    planned.is_worth_keeping = has_other_rows or crawler.is_suspended or not crawler.digest
    return planned


def _see_off(crawler: Crawler, planned: Plan, matching: Matching, today: date) -> None:
    """Deal with the listed rows that the whole list lacks."""
    order = [row.key for row in planned.rows]
    moved_back = questions.moved_back(matching.missing, set(order))
    doubles = {*matching.doubles, *alarm_rows.twins(crawler, matching), *moved_back}
    leaving = [stored for stored in matching.missing if stored not in doubles]
    planned.changes.doubles = list(doubles)
    _unlist(planned, matching, leaving, crawler.seen_at)
    questions.ask_if_cancelled(crawler, leaving, matching.items.extractor, today, planned.changes)
    planned.columns["order"] = order


def _sheets_of(matching: Matching) -> list[FetchedDocument]:
    return list(dict.fromkeys(pair.origin for pair in matching.pairs if pair.origin))


def plan_in_doubt(crawler: Crawler, matching: Matching, result: Result, first: FetchedDocument) -> Plan:
    """Leaves all that is known as it is. New rows are kept unpublished, since they may soon be gone."""
    planned = Plan(matching.document, sheets=_sheets_of(matching))
    planned.held = sum(not matching.pairs[number].is_trusted for number in result.counted)
    traffic = alarm_rows.traffic(matching, first)
    for pair in traffic.came:
        planned.changes.hold(_stored(crawler, planned, pair), UNTRUSTED, alarm_rows.REASON)
    _unlist(planned, matching, traffic.left, crawler.last_run_at)
    if first.document.page and crawler.is_suspended:
        planned.is_worth_keeping = captures.shows_other_words(first, crawler)
    return planned


def _stored(crawler: Crawler, planned: Plan, pair: Pair) -> SourceRow:
    stored = pair.stored or statements.new(SourceRow, crawler_id=crawler.pk, first_seen=planned.document.fetched_at)
    row = pair.row
    has_new_heading = _has_new_heading(row, stored, planned.document.language)
    if has_new_heading:
        planned.changes.under_new_heading.add(stored.pk)
    if pair.is_rewritten:
        assert pair.origin
        if not stored.pk or stored.row.parts != row.parts:
            stored.fetched_at = planned.document.fetched_at
        planned.fresh.append((stored, pair.origin))
    elif (stored.capture_id is None or has_new_heading) and pair.origin:
        # Its capture has expired, or would give it the old heading when it is cut out again.
        planned.fresh.append((stored, pair.origin))
    else:
        # Its place is the one in its own capture, wherever it has moved since.
        known = row_from_data(stored.data)
        if (row := replace(row, place=known.place)) == known and stored.listed:
            return stored
    fill(stored, row)
    if not stored.listed:
        planned.changes.returned.append(stored)
    stored.listed, stored.last_seen = True, None
    planned.changes.touch(stored)
    return stored


def _has_new_heading(row: Row, stored: SourceRow, language: str | None) -> bool:
    """Other words for the same period do not count."""
    if not (stored.pk and row.headings):
        return False
    return find_period(row.headings, language) != find_period(stored.row.headings, language)


def fill(stored: SourceRow, row: Row) -> None:
    stored.data, stored.content_key = row_to_data(row, is_dated=False), content_key(row)
    stored.guid_key = digest(row.guid) if row.guid else ""
    stored.link_key = digest(row.link) if row.link else ""


def _unlist(planned: Plan, matching: Matching, leaving: list[SourceRow], last_seen: datetime | None) -> None:
    for stored, item in zip(leaving, matching.items.of_stored(leaving), strict=True):
        stored.listed, stored.last_seen, stored.left_at = False, last_seen, planned.document.fetched_at
        stored.name_key = item.name_key
    planned.changes.left = leaving


def write(crawler: Crawler, planned: Plan, first: FetchedDocument | None, moment: datetime) -> None:
    """Call it in a transaction that has locked the crawler. `first` is the source itself, if it was fetched."""
    kept: dict[FetchedDocument, Capture] = {}

    def keep(sheet: FetchedDocument) -> Capture:
        if sheet is first and sheet not in kept:
            kept[sheet] = captures.keep_source(sheet, crawler)
        elif sheet not in kept:
            kept[sheet] = captures.keep(sheet.fetched, crawler, is_source=False)
        return kept[sheet]

    for row, sheet in planned.fresh:
        row.capture_id = keep(sheet).pk
    for row, sheet in planned.details:
        row.detail_capture_id = keep(sheet).pk
    sheets = filter(None, [first, *planned.sheets]) if planned.is_worth_keeping else ()
    for sheet in dict.fromkeys(sheets):
        if sheet not in kept and captures.has_changed(sheet.fetched, crawler, is_source=sheet is first):
            keep(sheet)
    if first and first not in kept and first.document.page and captures.shows_other_words(first, crawler):
        captures.keep_source(first, crawler, is_temporary=True)
    changes.write(crawler, planned.changes, moment)
    if planned.columns:
        statements.assign(crawler, **planned.columns)
