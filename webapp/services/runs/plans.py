"""Works out what a document does to the stored rows and their records, and writes that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time

from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row
from crawlers.gathering import FetchedDocument, Gatherer, detail_row
from crawlers.health.diagnosis import Health, mostly_unread
from crawlers.sources import Fetched
from crawlers.training import row_from_data, row_to_data
from crawlers.values.years import find_period
from webapp.models import Crawler, SourceRow
from webapp.models.records import UNTRUSTED
from webapp.services.captures import captures
from webapp.services.runs import alarm_rows, changes, details, questions
from webapp.services.runs.changes import Changes, fill
from webapp.services.runs.health import Examination, examine
from webapp.services.runs.matching import Matching, Pair, match
from webapp.services.runs.store import Plan, current_extractor


def plan_first_run(crawler: Crawler, extractor: Extractor, source: FetchedDocument) -> Plan:
    """Plan a new crawler's first run from the document that it was marked on. The crawler need not be saved yet."""
    return plan_stored_source(crawler, extractor.resumed(crawler.zone_name, {}), source)


def plan_stored_source(crawler: Crawler, extractor: Extractor, source: FetchedDocument) -> Plan:
    """Plan a run from a document that is already fetched. No further page is asked for."""
    document = extractor.in_rows(source.document)
    matched = match(crawler, extractor, document, [source] * len(document.rows), not extractor.next_link)
    examined = examine(crawler, extractor, matched, source.document)
    if examined.alarm:
        return plan_suspension(crawler, examined, source)
    return plan_publication(crawler, extractor, examined, source, None)


def plan_new_rows(crawler: Crawler, found: Sequence[tuple[Row, Fetched]]) -> Plan:
    """Plan to add rows that are known to be new and are each a page of their own, as a site's stories are."""
    plan = Plan()
    if not found:
        return plan
    extractor = current_extractor(crawler)
    language = None
    for row, page in found:
        stored = SourceRow(first_seen=page.fetched_at, fetched_at=page.fetched_at)
        fill(stored, row)
        if extractor.detail:
            language = _cut_marked_cells(stored, page, extractor) or language
        plan.rows.append(stored)
        plan.changes.touch(stored)
        plan.row_pages.append((stored, page))
        plan.own_pages.append((stored, page))
    document = Document([stored.row for stored in plan.rows], crawler.source, now(), language=language)
    result = extractor.extract(document, changes.details_of(plan.rows))
    changes.compare(plan.changes, plan.rows, result, extractor, extractor.all_types)
    if result.settled != crawler.settled:
        plan.columns["settled"] = result.settled
    return plan


def _cut_marked_cells(stored: SourceRow, page: Fetched, extractor: Extractor) -> str | None:
    """Give the row its page's cells, and return the page's language. One that cannot be read is left without."""
    try:
        document = FetchedDocument.of(page).document
    except FieldmarkError:
        return None
    if document.page:
        stored.detail = row_to_data(detail_row(document, extractor))
    return document.language


def plan_publication(
    crawler: Crawler,
    extractor: Extractor,
    examined: Examination,
    source: FetchedDocument | None,
    gatherer: Gatherer | None,
    renews_details: bool = False,
) -> Plan:
    matching, result = examined.matching, examined.result
    planned = Plan(changes=Changes(doubles=matching.doubles), source=source, valid_until=matching.document.valid_until)
    planned.rows = [_stored(matching.document, planned, pair) for pair in matching.pairs]
    trusted = {number for number, pair in enumerate(matching.pairs) if pair.is_trusted}
    details.make_due([row for row, _ in planned.row_pages], planned.changes)
    if renews_details:
        details.forget_cells(planned.rows, planned.changes)
    refresh = details.refresh(crawler, planned.rows, matching.dated, result, extractor, gatherer, planned.changes)
    result, trusted = refresh.result, trusted - refresh.changed.keys()
    planned.own_pages = [(planned.rows[number], sheet.fetched) for number, sheet in refresh.changed.items()]
    planned.own_pages_waiting = refresh.waiting
    planned.columns["details_due_at"] = refresh.due_at
    today, tokens = matching.items.moment.date(), matching.link_tokens
    questions.ask_if_moved(matching.pairs, planned.rows, today, planned.changes)
    changes.compare(planned.changes, planned.rows, result, extractor, extractor.all_types, trusted, link_tokens=tokens)
    if matching.is_whole:
        _see_off(crawler, planned, matching, today)
    planned.held = sum(bool(row.cause) for row in planned.rows)
    if day := questions.first_release(planned.rows):
        # The same document will then publish more.
        ends = [datetime.combine(day, time(), matching.items.moment.tzinfo), planned.valid_until]
        planned.valid_until = min(filter(None, ends))
    language = (matching.document.language or "")[:40]
    planned.columns |= {"language": language, "settled": result.settled, "link_tokens": tokens}
    # A page with a new token or advertisement says nothing new. After new marks, any of it may have been read.
    has_other_rows = bool(planned.row_pages) or planned.columns.get("order", crawler.order) != crawler.order
    if has_other_rows or crawler.is_suspended or not crawler.digest:
        planned.list_pages = _pages_of(matching, source)
    is_telling = matching.is_whole or not crawler.history
    notice = details.failure_notice(planned.rows) if extractor.detail else ""
    planned.health = Health(examined.vitals if is_telling else None, mostly_unread(examined.vitals), notice=notice)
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


def _pages_of(matching: Matching, source: FetchedDocument | None) -> list[Fetched]:
    documents = dict.fromkeys([source, *(pair.origin for pair in matching.pairs)])
    return [document.fetched for document in documents if document]


def plan_suspension(crawler: Crawler, examined: Examination, first: FetchedDocument, objection: str = "") -> Plan:
    matching, result = examined.matching, examined.result
    alarm = " ".join(filter(None, [examined.alarm, objection, "Nothing was published or removed."]))
    planned = Plan(
        source=first, valid_until=matching.document.valid_until, health=Health(alarm=alarm, is_suspended=True)
    )
    planned.held = sum(not matching.pairs[number].is_trusted for number in result.counted)
    traffic = alarm_rows.traffic(matching, first)
    for pair in traffic.came:
        planned.changes.hold(_stored(matching.document, planned, pair), UNTRUSTED, alarm_rows.REASON)
    _unlist(planned, matching, traffic.left, crawler.last_run_at)
    if not (first.document.page and crawler.is_suspended) or captures.shows_other_words(first, crawler):
        planned.list_pages = _pages_of(matching, first)
    return planned


def _stored(document: Document, planned: Plan, pair: Pair) -> SourceRow:
    stored = pair.stored or SourceRow(first_seen=document.fetched_at)
    row = pair.row
    has_new_heading = _has_new_heading(row, stored, document.language)
    if has_new_heading:
        planned.changes.under_new_heading.add(stored.pk)
    if pair.is_rewritten:
        assert pair.origin
        if not stored.pk or stored.row.parts != row.parts:
            stored.fetched_at = document.fetched_at
        planned.row_pages.append((stored, pair.origin.fetched))
    elif (stored.capture_id is None or has_new_heading) and pair.origin:
        # Its capture has expired, or would give it the old heading when it is cut out again.
        planned.row_pages.append((stored, pair.origin.fetched))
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


def _unlist(planned: Plan, matching: Matching, leaving: list[SourceRow], last_seen: datetime | None) -> None:
    for stored, item in zip(leaving, matching.items.of_stored(leaving), strict=True):
        stored.listed, stored.last_seen, stored.left_at = False, last_seen, matching.document.fetched_at
        stored.name_key = item.name_key
    planned.changes.left = leaving
