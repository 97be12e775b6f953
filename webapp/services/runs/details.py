"""The pages that records link to: which are due, and whether they still read as they did."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

from django.db.models import F
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Result, Row
from crawlers.digests import digest
from crawlers.facts import Facts, Haystack, last_day
from crawlers.gathering import NO_VALIDATORS, FetchedDocument, Gatherer, Validators, detail_row
from crawlers.patterns.marks import quote
from crawlers.refreshing import PageCheck, was_replaced
from crawlers.serialization import to_data
from crawlers.training import row_from_data, row_to_data
from webapp.batching import batches
from webapp.models import Capture, Crawler, SourceRow
from webapp.models.records import DETAIL
from webapp.services.captures import captures
from webapp.services.runs.changes import Changes, details_of
from webapp.services.runs.matching import facts_of
from webapp.wording import counted

MOST_A_RUN = 100
# The due time of a page that has not been read for its row as it now stands. It sorts before all others.
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Refresh:
    """What came of fetching the own pages that were due."""

    # With the fields of the rows' own pages.
    result: Result
    # By the row's place: the pages that say something else than before, and so are kept as captures.
    changed: dict[int, FetchedDocument] = field(default_factory=dict)
    # When the first page is due again.
    due_at: datetime | None = None
    # How many were due, but had to be left to the next run.
    waiting: int = 0


def refresh(
    crawler: Crawler,
    rows: Sequence[SourceRow],
    document: Document,
    result: Result,
    extractor: Extractor,
    gatherer: Gatherer | None,
    changes: Changes,
) -> Refresh:
    """Fetch the pages that are due, and add their fields to `result`, which was read from `rows`.

    Without a gatherer, the pages wait for the next run.
    """
    if extractor.detail is None:
        return Refresh(result)
    layout = _layout_digest(extractor.detail)
    linked = [number for number in sorted(result.counted) if rows[number].link_key]
    moment = now()
    today = crawler.day_of(moment)
    days = {number: _day_of(facts_of(rows[number]), extractor) for number in linked}
    due_times = {number: _due_at(crawler, rows[number], layout, days[number], today) for number in linked}
    due = sorted((number for number in linked if due_times[number] <= moment), key=due_times.__getitem__)

    changed: dict[int, FetchedDocument] = {}
    asked = due[:MOST_A_RUN] if gatherer else []
    for number in asked:
        assert gatherer
        sheet = _fetch(crawler, rows[number], layout, gatherer)
        if sheet and _take_cells(rows[number], sheet, extractor):
            changed[number] = sheet
        changes.touch(rows[number])

    result = extractor.with_details(result, document, details_of(rows))
    result = _doubted(result, rows, changed, extractor)
    # A page may have brought its record's date, or a new one.
    read = {record.row: Facts(record.text, record.values) for record in result.records}
    for number in asked:
        due_times[number] = _due_at(crawler, rows[number], layout, _day_of(read.get(number), extractor), today)
    return Refresh(result, changed, min(due_times.values(), default=None), len(due) - len(asked))


def request_refresh(crawlers: Iterable[Crawler]) -> None:
    """Make all their records' own pages due, because a person has asked for a run."""
    for keys in batches([crawler.pk for crawler in crawlers]):
        Crawler.objects.filter(pk__in=keys).exclude(details_due_at=None).update(
            details_due_at=AT_ONCE, refresh_requests=F("refresh_requests") + 1, revision=F("revision") + 1
        )


def make_due(rows: Iterable[SourceRow], changes: Changes) -> None:
    """For rows that have changed, since their pages may have too. Their records keep what the pages gave."""
    for stored in rows:
        if stored.detail_check:
            check = PageCheck.from_data(stored.detail_check)
            stored.detail_check = replace(check, checked_at=AT_ONCE).to_data()
            changes.touch(stored)


def forget_cells(rows: Iterable[SourceRow], changes: Changes) -> None:
    """For cells that were cut by a layout which the pages no longer have."""
    for stored in rows:
        stored.detail, stored.detail_check = None, None
        changes.touch(stored)


def failure_notice(rows: Collection[SourceRow]) -> str:
    """Tell how many of the rows' own pages failed when they were last asked for. Blank if none did."""
    errors = [stored.detail_error for stored in rows if stored.detail_error]
    if not errors:
        return ""
    return (
        f"The own page of {counted(len(errors), 'record')} could not be fetched, so fields from there may be missing "
        f"or out of date. {errors[0]} Fieldmark keeps trying."
    )


def _layout_digest(detail: Extractor) -> str:
    return digest(json.dumps(to_data(detail.layout), sort_keys=True))


def _day_of(facts: Facts | None, extractor: Extractor) -> date | None:
    return last_day(facts, extractor.all_types) if facts else None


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


def _fetch(crawler: Crawler, stored: SourceRow, layout: str, gatherer: Gatherer) -> FetchedDocument | None:
    """Ask for the row's page, and note how that went. None if it failed or has not changed."""
    before = PageCheck.from_data(stored.detail_check) if stored.detail_check else None
    has_cells = stored.detail is not None and stored.detail_capture_id is not None
    validators = before.validators if before and before.layout == layout and has_cells else NO_VALIDATORS
    check = PageCheck(now(), layout, crawler.refresh_requests, validators)
    sheet = None
    try:
        sheet = gatherer.own_page(stored.row.link or "", validators)
    except FieldmarkError as error:
        failures = before.failures if before else 0
        check = replace(check, failures=failures + 1, error=str(error))
    if sheet:
        check = replace(check, validators=Validators.of(sheet.fetched))
    stored.detail_check = check.to_data()
    return sheet


def _take_cells(stored: SourceRow, sheet: FetchedDocument, extractor: Extractor) -> bool:
    """Give the row the page's cells, unless the same would be read from them. Return whether it did."""
    assert extractor.detail
    cells = detail_row(sheet.document, extractor)
    if stored.detail is not None and stored.detail_capture_id is not None:
        known = row_from_data(stored.detail)
        if (known.parts, known.doubt) == (cells.parts, cells.doubt):
            return False
        if _reading(known, sheet.document, extractor.detail) == _reading(cells, sheet.document, extractor.detail):
            return False
    stored.detail = row_to_data(cells)
    return True


def _reading(cells: Row, document: Document, detail: Extractor) -> list[tuple[dict[str, str], str]]:
    """The text that is read from the cells, with the cause of any doubt."""
    result = detail.extract(replace(document, rows=[cells], page=None))
    return [(record.text, "") for record in result.records] + [(held.text, held.cause) for held in result.held]


def _doubted(
    result: Result, rows: Sequence[SourceRow], changed: dict[int, FetchedDocument], extractor: Extractor
) -> Result:
    """Leave out the fields of pages that still say what they said, but are now read otherwise."""
    records = []
    unread = dict(result.unread_details)
    for record in result.records:
        stored = rows[record.row]
        sheet = changed.get(record.row)
        reason = "" if record.row in unread else _doubt(stored, Facts(record.text), sheet, extractor)
        if reason:
            unread[record.row] = reason
            listed = Facts(record.text, record.values).only(extractor.types)
            record = replace(record, text=listed.text, values=listed.values)
        records.append(record)
    return replace(result, records=records, unread_details=unread)


def _doubt(stored: SourceRow, read: Facts, sheet: FetchedDocument | None, extractor: Extractor) -> str:
    """Why the fields that were read from a row's own page are not trusted. `sheet` is the page, if it has changed."""
    assert extractor.detail
    known = facts_of(stored)
    if known is None:
        return ""
    if sheet is None:
        # A doubt lasts until the page changes again or a person answers it.
        if stored.cause != DETAIL:
            return ""
        is_as_known = all(known.agrees(read, name) for name in known.only(extractor.detail.types).text)
        return "" if is_as_known else stored.reason
    reason = misreading(stored, read, sheet.document, extractor)
    return f"The record's own page was not read. {reason}" if reason else ""


def misreading(stored: SourceRow, read: Facts, document: Document, extractor: Extractor) -> str:
    """Name a value of the row's record that its page still states, but that is no longer read. Blank if none."""
    assert extractor.detail
    known = facts_of(stored) or Facts({})
    page = Haystack(document.page.text if document.page else "")
    for name, value in known.only(extractor.detail.types).text.items():
        new_value = read.text.get(name, "")
        if known.agrees(read, name) or Haystack(new_value).has(value) or not page.has(value):
            continue
        is_other_field = new_value in known.text.values()
        if new_value and not is_other_field and was_replaced(value, new_value, _captured_text(stored), page.text):
            continue
        outcome = f"be read as {quote(new_value)}" if new_value else "be left out"
        return f"The {name} {quote(value)} still stands on it, but would now {outcome}."
    return ""


def _captured_text(stored: SourceRow) -> str:
    """The text of the last capture of the row's own page."""
    capture = Capture.objects.filter(pk=stored.detail_capture_id or 0).first()
    page = captures.sheet_of(capture).document.page if capture else None
    return page.text if page else ""
