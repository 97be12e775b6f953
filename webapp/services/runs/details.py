"""The pages that records link to: which are due, and whether they still read as they did."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Any

from django.db.models import F
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Result, Row
from crawlers.digests import digest
from crawlers.facts import Facts, Haystack, next_day
from crawlers.gathering.gatherer import FetchedDocument, Gatherer, detail_row
from crawlers.gathering.own_pages import PageCheck, was_replaced
from crawlers.health.examination import Examination
from crawlers.health.lost_links import find_lost_link
from crawlers.health.misreading import describe_reading
from crawlers.identity.field_links import find_field_tokens
from crawlers.identity.known import DETAIL
from crawlers.identity.links import is_same_address
from crawlers.list_fields import pair_items
from crawlers.patterns.marks import quote
from crawlers.rules.rule_set import AWAITS_OWN_PAGE
from crawlers.serialization import to_data
from crawlers.sources import Validators
from crawlers.training import row_from_data, row_to_data
from crawlers.values.context import DATE_TYPES
from webapp.batching import batches
from webapp.models import Capture, Crawler, SourceRow
from webapp.models.records import facts_of, record_of
from webapp.services.captures import captures
from webapp.services.runs.changes import details_of
from webapp.services.runs.ruling import corrected_texts
from webapp.services.runs.store import Plan
from webapp.wording import counted

MOST_A_RUN = 100
# The due time of a page that has not been read for its row as it now stands. It sorts before all others.
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Refresh:
    """What came of fetching the own pages that were due."""

    # With the fields of the rows' own pages.
    result: Result
    # The places of the rows whose pages say something else than before.
    changed: set[int] = field(default_factory=set)
    # What a person should know of pages that fail.
    notice: str = ""
    # The tokens that were found in the pages' links.
    link_tokens: set[str] = field(default_factory=set)


def fetch_own_pages(crawler: Crawler, plan: Plan, examined: Examination, gatherer: Gatherer | None) -> Refresh:
    """Fetch the own pages of the plan's rows that are due, add them to the plan, and read their fields.

    Without a gatherer, the pages wait for the next run.
    """
    extractor = examined.matching.extractor
    if extractor.detail is None:
        plan.columns["details_due_at"] = None
        return Refresh(examined.result)
    _make_changed_rows_due(plan)
    rows = plan.rows
    layout = _cutting_digest(extractor)
    moment = now()
    today = crawler.day_of(moment)

    def due_at(number: int, facts: Facts | None) -> datetime:
        return _due_at(crawler, rows[number], layout, next_day(facts, extractor.all_types, today), today)

    links = extractor.own_page_links(examined.result)
    linked = list(links)
    if extractor.rules:
        rules = extractor.rules_for(examined.matching.dated, examined.result)
        skipped = rules.skipped_by_list(examined.result, dict(enumerate(map(corrected_texts, rows))))
        linked = [number for number in linked if number not in skipped]
    due_times = {number: due_at(number, facts_of(rows[number])) for number in linked}
    due = sorted((number for number in linked if due_times[number] <= moment), key=due_times.__getitem__)
    asked = []
    changed = {}
    earlier_cells = {}
    if gatherer:
        asked = due[:MOST_A_RUN]
        earlier_cells = {number: rows[number].detail for number in asked}
        for number in asked:
            page = _fetch(crawler, rows[number], links[number], extractor, layout, gatherer)
            if page and _take_cells(rows[number], page, extractor):
                changed[number] = page
                plan.own_pages.append((rows[number], page.fetched))
            plan.changes.touch(rows[number])

    result = extractor.with_details(examined.result, examined.matching.dated, details_of(rows))
    result = _without_misread_pages(result, rows, changed, extractor)
    # A page may have brought its record's date, or a new one.
    read = {record.row: Facts(record.text, record.forms) for record in result.records}
    due_times |= {number: due_at(number, read.get(number)) for number in asked}
    plan.columns["details_due_at"] = min(due_times.values(), default=None)
    plan.own_pages_waiting = len(due) - len(asked)
    tokens = _find_tokens(extractor.detail, [(cells, rows[number].detail) for number, cells in earlier_cells.items()])
    return Refresh(result, set(changed), _failure_notice(rows), tokens)


def own_page_link(stored: SourceRow) -> str:
    record = record_of(stored)
    if record is None:
        return stored.row.link or ""
    return record.link


def _cutting_digest(extractor: Extractor) -> str:
    """Give a key that changes with the pages that are read, and with what is cut out of them."""
    assert extractor.detail
    cutting = to_data(extractor.detail.layout)
    if extractor.own_page or extractor.detail.attributes:
        cutting = [cutting, extractor.own_page, to_data(extractor.detail.attributes)]
    return digest(json.dumps(cutting, sort_keys=True))


def _find_tokens(detail: Extractor, cells: Sequence[tuple[Any, Any]]) -> set[str]:
    """`cells` has the stored cells of some pages, as they were and as they are now."""
    if not detail.attributes:
        return set()
    read = detail.attributes.read
    return find_field_tokens((read(row_from_data(old)), read(row_from_data(new))) for old, new in cells if old and new)


def are_due(crawler: Crawler) -> bool:
    return crawler.details_due_at is not None and crawler.details_due_at <= now()


def request_refresh(crawlers: Iterable[Crawler]) -> None:
    """Make all their records' own pages due, because a person has asked for a run."""
    for keys in batches([crawler.pk for crawler in crawlers]):
        Crawler.objects.filter(pk__in=keys).exclude(details_due_at=None).update(
            details_due_at=AT_ONCE, refresh_requests=F("refresh_requests") + 1, revision=F("revision") + 1
        )


def forget_cells(plan: Plan) -> None:
    """Forget the cells of the plan's rows, because they were cut by a layout which the pages no longer have."""
    for stored in plan.rows:
        stored.detail = None
        stored.detail_check = None
        plan.changes.touch(stored)


def _make_changed_rows_due(plan: Plan) -> None:
    """Ask again for the pages of rows that have changed. Until then their records keep what the pages gave."""
    for stored, _ in plan.row_pages:
        if stored.detail_check:
            check = PageCheck.from_data(stored.detail_check)
            stored.detail_check = replace(check, checked_at=AT_ONCE).to_data()


def _failure_notice(rows: Collection[SourceRow]) -> str:
    """Tell how many of the rows' own pages failed when they were last asked for. Blank if none did."""
    errors = [stored.detail_error for stored in rows if stored.detail_error and not _is_skipped_anyway(stored)]
    if not errors:
        return ""
    return (
        f"The own page of {counted(len(errors), 'record')} could not be fetched, so fields from there may be missing "
        f"or out of date. {errors[0]} Fieldmark keeps trying."
    )


def _is_skipped_anyway(stored: SourceRow) -> bool:
    return stored.skipped not in ("", AWAITS_OWN_PAGE)


def _due_at(crawler: Crawler, stored: SourceRow, layout: str, day: date | None, today: date) -> datetime:
    if stored.detail_check is None:
        return AT_ONCE
    check = PageCheck.from_data(stored.detail_check)
    if check.layout != layout:
        return AT_ONCE
    if check.refresh_requests != crawler.refresh_requests:
        # Those that have waited longest go first.
        return min(check.checked_at, crawler.seen_at or AT_ONCE)
    return check.due_at(day, today)


def _fetch(
    crawler: Crawler, stored: SourceRow, link: str, extractor: Extractor, layout: str, gatherer: Gatherer
) -> FetchedDocument | None:
    """Ask for the row's page, and note how that went. None if it failed or has not changed."""
    check = PageCheck(now(), layout, crawler.refresh_requests)
    before = check
    if stored.detail_check:
        before = PageCheck.from_data(stored.detail_check)
    is_same_page = is_same_address(own_page_link(stored), link, crawler.link_tokens)
    if before.layout == layout and _has_cells(stored) and is_same_page:
        check = replace(check, validators=before.validators)
    page = None
    try:
        page = gatherer.own_page(link, extractor, check.validators)
    except FieldmarkError as error:
        check = replace(check, failures=before.failures + 1, error=str(error))
    if page:
        check = replace(check, validators=Validators.of(page.fetched))
    stored.detail_check = check.to_data()
    return page


def _has_cells(stored: SourceRow) -> bool:
    return stored.detail is not None and stored.detail_capture_id is not None


def _take_cells(stored: SourceRow, page: FetchedDocument, extractor: Extractor) -> bool:
    """Give the row the page's cells, unless the same would be read from them. Return whether it did."""
    assert extractor.detail
    cells = detail_row(page.document, extractor)
    known = row_from_data(stored.detail) if stored.detail and _has_cells(stored) else None
    if known and (known.list_with_notices, known.badges) == (cells.list_with_notices, cells.badges):
        if (known.parts, known.doubt, known.attributes) == (cells.parts, cells.doubt, cells.attributes):
            return False
        has_same_links = extractor.detail.attributes.read(known) == extractor.detail.attributes.read(cells)
        before, after = (_reading(row, page.document, extractor.detail) for row in (known, cells))
        if has_same_links and before == after:
            return False
    stored.detail = row_to_data(cells)
    return True


def _reading(cells: Row, document: Document, detail: Extractor) -> list[tuple[dict[str, str], str]]:
    """Return the text that is read from the cells, with the cause of any doubt."""
    result = detail.extract(replace(document, rows=[cells], page=None))
    return [(record.text, "") for record in result.records] + [(held.text, held.cause) for held in result.held]


def _without_misread_pages(
    result: Result, rows: Sequence[SourceRow], changed: dict[int, FetchedDocument], extractor: Extractor
) -> Result:
    """Leave out the fields of pages that still say what they said, but are now read otherwise."""
    assert extractor.detail
    records = []
    unread = dict(result.unread_details)
    for record in result.records:
        reason = ""
        if record.row not in unread:
            reason = _doubt(
                rows[record.row], Facts(record.text, record.forms), changed.get(record.row), extractor.detail
            )
        if reason:
            unread[record.row] = reason
            listed = Facts(record.text, record.forms).only(extractor.types)
            record = replace(record, text=listed.text, forms=listed.values)
        records.append(record)
    return replace(result, records=records, unread_details=unread)


def _doubt(stored: SourceRow, read: Facts, changed_page: FetchedDocument | None, detail: Extractor) -> str:
    """Say why the fields that were read from a row's own page are not trusted. Blank if they are."""
    known = facts_of(stored)
    if known is None:
        return ""
    if changed_page:
        reason = find_lost_value(stored, read, changed_page, detail)
        return reason and f"The record's own page was not read. {reason}"
    # A doubt lasts until the page changes again or a person answers it.
    if stored.cause == DETAIL and not all(known.agrees(read, name) for name in known.only(detail.types).text):
        return stored.reason
    return ""


def find_lost_value(stored: SourceRow, read: Facts, page: FetchedDocument, detail: Extractor) -> str:
    """Name a value of the row's record that its page still states, but that is no longer read. Blank if none."""
    known = facts_of(stored) or Facts({})
    text = Haystack(page.visible_text)
    for name, value in known.only(detail.types_in_text).text.items():
        new_value = read.text.get(name, "")
        if name in detail.many:
            # Items come and go, and past dates may stay on the page. Only the loss of all is a fault.
            items = _items_not_past(known, name, detail.types[name], page.document.fetched_at.date())
            if items and not new_value and (text.has(value) or all(map(text.has, items))):
                return f"The {name} {quote(', '.join(items))} are still on it, but would now be left out."
            continue
        if known.agrees(read, name) or Haystack(new_value).has(value) or not text.has(value):
            continue
        is_other_field = new_value in known.text.values()
        if new_value and not is_other_field and was_replaced(value, new_value, _captured_text(stored), text.text):
            continue
        return f"The {name} {quote(value)} is still on it, but would now {describe_reading(new_value)}."
    return find_lost_link(detail, known, read, Row({}), page.document.page)


def _items_not_past(known: Facts, name: str, type: str, today: date) -> list[str]:
    items = pair_items(known.text[name], known.values.get(name))
    if type not in DATE_TYPES:
        return [item for item, _ in items]
    return [item for item, form in items if form is None or form >= today.isoformat()]


def _captured_text(stored: SourceRow) -> str:
    """Return the text of the last capture of the row's own page."""
    capture = Capture.objects.filter(pk=stored.detail_capture_id or 0).first()
    if capture is None:
        return ""
    return captures.document_of(capture).visible_text
