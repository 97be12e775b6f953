"""Turns what a run has decided into a plan: the rows to write, their records, and the questions for a person.

Nothing here writes, and nothing needs a transaction. `store.write_plan` carries a plan out.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from typing import NamedTuple

from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError, Row
from crawlers.facts import Facts, last_day
from crawlers.gathering.gatherer import FetchedDocument, Gatherer, detail_row
from crawlers.health import alarm_rows
from crawlers.health.diagnosis import Health
from crawlers.health.examination import Examination, examine
from crawlers.identity.known import CANCELLED, MOVED, UNTRUSTED, KnownRow
from crawlers.identity.matching import Matching, Pair, match_rows
from crawlers.identity.pairing import as_whole
from crawlers.sources import Fetched
from crawlers.training import row_to_data
from crawlers.values.years import find_period
from webapp.models import Crawler, SourceRow, Version
from webapp.models.records import record_of
from webapp.services.captures import captures
from webapp.services.runs import children, details
from webapp.services.runs.changes import RecordPlanner, details_of, fill
from webapp.services.runs.records import plan_record_changes
from webapp.services.runs.store import Plan, StoredRows, current_extractor, stored_rows
from webapp.services.versions import NewVersion

LONGEST_LANGUAGE = 40

CANCELLED_REASON = "Its date has not passed yet, but it has vanished from the source."
MOVED_REASON = "One left the source just as the other appeared. Until you answer, the new one is not published."
UNTRUSTED_REASON = "It arrived while the source looked wrong, so it may have been misread."


class StoryEdit(NamedTuple):
    """What a stored story's row becomes. Without a page it keeps its capture."""

    row: Row
    page: Fetched | None = None


def plan_publication(
    stored: StoredRows,
    examined: Examination,
    gatherer: Gatherer | None = None,
    repair: NewVersion | None = None,
    cuts_own_pages_anew: bool = False,
) -> Plan:
    """Plan a run that raised no alarm. Without a gatherer, the records' own pages wait for the next run."""
    crawler = stored.crawler
    matching = examined.matching
    extractor = matching.extractor
    plan = Plan(source=examined.source, repair=repair, valid_until=matching.document.valid_until)
    plan.rows = [_plan_row(plan, stored, pair, matching.document) for pair in matching.pairs]
    plan.changes.doubles = [stored.model_of(known) for known in matching.doubles]

    if cuts_own_pages_anew:
        details.forget_cells(plan)
    refresh = details.fetch_own_pages(crawler, plan, examined, gatherer)
    trusted = {number for number, pair in enumerate(matching.pairs) if pair.is_trusted} - refresh.changed
    if trusted and not crawler.digest and crawler.version.kind == Version.REVIEWED:
        # This is the first run after an answer, which was tried only on a sample of the rows.
        trusted -= {held.row for held in refresh.result.held if held.cause != "value"}
    _ask_if_moved(plan, matching)
    types = extractor.all_types
    rules = extractor.rules_for(matching.dated, refresh.result)
    tokens = sorted({*matching.link_tokens, *refresh.link_tokens})
    planner = RecordPlanner(
        plan.changes, extractor, rules, types, link_tokens=tokens, is_edit=gatherer is None, seen_at=crawler.seen_at
    )
    plan_record_changes(planner, plan.rows, refresh.result, trusted)
    _withdraw_with_their_whole(plan, matching)
    if matching.is_whole:
        _plan_missing_rows(plan, stored, examined)

    plan.held = sum(bool(row.cause) for row in plan.rows)
    plan.health = examined.health(repair is not None, refresh.notice)
    plan.columns |= {
        "language": (matching.document.language or "")[:LONGEST_LANGUAGE],
        "settled": refresh.result.settled,
        "link_tokens": tokens,
    }
    left_out = _count_left_out(plan, examined, crawler)
    if left_out != crawler.left_out:
        plan.columns["left_out"] = left_out
    if examined.paging and not examined.paging.broke_off:
        plan.columns["list_pages"] = [list(page) for page in examined.paging.pages]
    # A page with a new token or advertisement says nothing new. After new marks, any of it may have been read.
    has_other_rows = bool(plan.row_pages) or plan.columns.get("order", crawler.order) != crawler.order
    if has_other_rows or crawler.is_suspended or not crawler.digest:
        plan.list_pages = _pages_of(examined)
    return plan


def _withdraw_with_their_whole(plan: Plan, matching: Matching) -> None:
    """A product or an event that a person has withdrawn does not come back as its variants or dates."""
    withdrawn = set()
    for pair, row in zip(matching.pairs, plan.rows, strict=True):
        if pair.row.one_of and pair.known and pair.is_rewritten and as_whole(pair.known.row) == pair.row.one_of:
            record = record_of(row)
            if record and record.withdrawn_by_hand:
                withdrawn.add(pair.row.one_of)
    if not withdrawn:
        return
    members = {id(row) for pair, row in zip(matching.pairs, plan.rows, strict=True) if pair.row.one_of in withdrawn}
    for index, change in enumerate(plan.changes.records):
        if id(change.row) in members and change.before is None and change.after:
            change.after.withdrawn = change.after.withdrawn_by_hand = True
            plan.changes.records[index] = replace(change, kind="changed")


def _count_left_out(plan: Plan, examined: Examination, crawler: Crawler) -> dict[str, int]:
    """Count by cause. What a page's layout leaves out is not stored, so only the source itself can tell."""
    counts = Counter(found.cause for found in examined.result.left_out)
    if examined.source is None:
        counts = Counter(crawler.left_out)
    counts["rule"] = sum(bool(row.skipped) for row in plan.rows)
    if examined.matching.extractor.for_each:
        counts["rule"] += children.count_skipped(crawler, plan.changes)
    return {cause: count for cause, count in counts.items() if count}


def plan_suspension(stored: StoredRows, examined: Examination, objection: str = "") -> Plan:
    """Plan a run that raised the alarm. All that is known stays, and new rows are kept unpublished."""
    crawler = stored.crawler
    matching = examined.matching
    source = examined.source
    assert source
    alarm = " ".join(filter(None, [examined.alarm, objection, "Nothing was published or removed."]))
    plan = Plan(source=source, health=Health(alarm=alarm, is_suspended=True), valid_until=matching.document.valid_until)
    plan.held = sum(not matching.pairs[number].is_trusted for number in examined.result.counted)
    come, gone = alarm_rows.find_come_and_gone(matching, source)
    for pair in come:
        plan.changes.hold(_plan_row(plan, stored, pair, matching.document), UNTRUSTED, UNTRUSTED_REASON)
    _unlist(plan, stored, matching, gone, crawler.last_run_at)
    if not (source.document.page and crawler.is_suspended) or captures.shows_other_words(source, crawler):
        plan.list_pages = _pages_of(examined)
    return plan


def plan_stored_source(
    crawler: Crawler, extractor: Extractor, source: FetchedDocument, listed: Sequence[SourceRow] | None = None
) -> Plan:
    """Plan a run from a document that is already fetched. No further page is asked for.

    `listed` stands in for the crawler's listed rows, and is changed as the plan would change them.
    """
    stored = StoredRows(crawler, listed)
    document = extractor.in_rows(source.document)
    origins = [source] * len(document.rows)
    is_whole = not (extractor.next_link or crawler.has_months)
    matching = match_rows(stored.state, extractor, document, origins, is_whole=is_whole)
    examined = examine(stored.state, matching, source)
    if examined.alarm:
        return plan_suspension(stored, examined)
    return plan_publication(stored, examined)


def plan_first_run(crawler: Crawler, extractor: Extractor, source: FetchedDocument) -> Plan:
    """Plan a new crawler's first run from the document that it was marked on. The crawler need not be saved yet."""
    return plan_stored_source(crawler, extractor.resumed(crawler.zone_name, {}), source, listed=[])


def plan_new_rows(crawler: Crawler, found: Sequence[tuple[Row, Fetched]]) -> Plan:
    """Plan to add rows that are known to be new and are each a page of their own, as a site's stories are."""
    new = [(SourceRow(first_seen=page.fetched_at), StoryEdit(row, page)) for row, page in found]
    return _plan_stories(crawler, new)


def plan_story_edits(crawler: Crawler, edits: Mapping[int, StoryEdit], doubles: Collection[int]) -> Plan:
    """Plan to update a site's rows, by their primary keys. `doubles` are gone, since other rows have their stories."""
    if not (edits or doubles):
        return Plan()
    rows = stored_rows(crawler).in_bulk([*edits, *doubles])
    plan = _plan_stories(crawler, [(rows[key], edit) for key, edit in edits.items()])
    for key in set(doubles):
        plan.changes.unlist(rows[key], crawler.seen_at, now())
    return plan


def _plan_stories(crawler: Crawler, stories: Sequence[tuple[SourceRow, StoryEdit]]) -> Plan:
    plan = Plan()
    if not stories:
        return plan
    extractor = current_extractor(crawler)
    language = None
    for planned, (row, page) in stories:
        fill(planned, row)
        plan.rows.append(planned)
        plan.changes.touch(planned)
        if page is None:
            continue
        planned.fetched_at = page.fetched_at
        if extractor.detail:
            language = _cut_marked_cells(planned, page, extractor) or language
        plan.row_pages.append((planned, page))
        plan.own_pages.append((planned, page))
    document = Document([planned.row for planned in plan.rows], crawler.shown_url, now(), language=language)
    result = extractor.read(document, details_of(plan.rows))
    rules = extractor.rules_for(document, result)
    planner = RecordPlanner(plan.changes, extractor, rules, extractor.all_types, fetches_own_pages=False)
    plan_record_changes(planner, plan.rows, result)
    if result.settled != crawler.settled:
        plan.columns["settled"] = result.settled
    return plan


def _cut_marked_cells(planned: SourceRow, page: Fetched, extractor: Extractor) -> str | None:
    """Give the row its page's cells, and return the page's language. One that cannot be read is left without."""
    try:
        document = FetchedDocument.of(page).document
    except FieldmarkError:
        return None
    if document.page:
        planned.detail = row_to_data(detail_row(document, extractor))
    return document.language


def _plan_row(plan: Plan, stored: StoredRows, pair: Pair, document: Document) -> SourceRow:
    """Return the row to store for one of the document's."""
    if pair.known:
        return _plan_known_row(plan, stored.model_of(pair.known), pair, document)
    # A new record's id is made here, as the default of `SourceRow.key`.
    planned = SourceRow(first_seen=document.fetched_at, fetched_at=document.fetched_at)
    fill(planned, pair.row)
    assert pair.origin
    plan.row_pages.append((planned, pair.origin.fetched))
    plan.changes.touch(planned)
    return planned


def _plan_known_row(plan: Plan, planned: SourceRow, pair: Pair, document: Document) -> SourceRow:
    assert pair.known
    row = pair.row
    before = pair.known.row
    has_new_heading = _has_new_heading(row, before, document.language)
    if has_new_heading:
        plan.changes.under_new_heading.add(planned.pk)
    # Its capture may also have expired, or would give it the old heading when it is cut out again.
    if pair.origin and (pair.is_rewritten or planned.capture_id is None or has_new_heading):
        plan.row_pages.append((planned, pair.origin.fetched))
    else:
        # Its place is the one in its own capture, wherever it has moved since.
        row = replace(row, place=before.place, fetched_at=before.fetched_at)
        if row == before and planned.listed:
            return planned
    if row.parts != before.parts:
        planned.fetched_at = document.fetched_at
    fill(planned, row)
    if not planned.listed:
        plan.changes.returned.append(planned)
    planned.listed = True
    planned.last_seen = None
    plan.changes.touch(planned)
    return planned


def _has_new_heading(row: Row, before: Row, language: str | None) -> bool:
    """Whether the row now stands under another period. Other words for the same period do not count."""
    return bool(row.headings) and find_period(row.headings, language) != find_period(before.headings, language)


def _plan_missing_rows(plan: Plan, stored: StoredRows, examined: Examination) -> None:
    """Unlist the rows that the whole list lacks, and forget those that were only doubles of others."""
    matching = examined.matching
    order = [row.key for row in plan.rows]
    listed_keys = set(order)
    doubles = {*matching.doubles, *alarm_rows.find_restated(stored.state, matching)}
    for known in matching.missing:
        # It waited as a record's new date, and left as the record returned.
        if known.cause == MOVED and stored.model_of(known).moved_from in listed_keys:
            doubles.add(known)
    plan.changes.doubles = [stored.model_of(known) for known in doubles]
    leaving = [known for known in matching.missing if known not in doubles]
    _unlist(plan, stored, matching, leaving, stored.state.seen_at)
    _ask_if_cancelled(plan, stored.state.order, matching)
    if examined.paging:
        order += [known.key for known in examined.paging.beyond_cap]
    plan.columns["order"] = order


def _unlist(
    plan: Plan, stored: StoredRows, matching: Matching, leaving: list[KnownRow], last_seen: datetime | None
) -> None:
    for known, item in zip(leaving, matching.items.of_known(leaving), strict=True):
        row = stored.model_of(known)
        row.name_key = item.name_key
        plan.changes.unlist(row, last_seen, matching.document.fetched_at)


def _ask_if_moved(plan: Plan, matching: Matching) -> None:
    """Hold the new rows that may be known records, and release those that have turned out to be others."""
    listed_keys = {row.key for row in plan.rows}
    for pair, row in zip(matching.pairs, plan.rows, strict=True):
        move = pair.possible_move
        if move and not move.earlier.is_skipped:
            plan.changes.hold(row, MOVED, MOVED_REASON)
            row.moved_from = move.earlier.key
            # What a person has withdrawn must not come back by default.
            if not move.earlier.is_withdrawn:
                row.waits_until = move.ends_on
        elif row.cause == MOVED:
            has_waited = row.waits_until is not None and row.waits_until <= matching.today
            if has_waited or row.moved_from in listed_keys:
                plan.changes.hold(row, "", "")
        if row.cause == MOVED and row.waits_until:
            _read_again_on(plan, row.waits_until, matching)


def _read_again_on(plan: Plan, day: date, matching: Matching) -> None:
    """Have the same document read again on the day on which it will publish more."""
    midnight = datetime.combine(day, time(), matching.items.moment.tzinfo)
    plan.valid_until = min(midnight, plan.valid_until or midnight)


def _ask_if_cancelled(plan: Plan, order: list[str], matching: Matching) -> None:
    """Ask about coming events that left the middle of the list. Rows at either end drop off in the ordinary way."""
    leaving_keys = {row.key for row in plan.changes.left}
    staying = [place for place, key in enumerate(order) if key not in leaving_keys]
    if not staying:
        return
    perhaps_moved = {row.moved_from for row in plan.changes.rows.values() if row.cause == MOVED}
    left_the_middle = leaving_keys.intersection(order[staying[0] : staying[-1]]) - perhaps_moved
    for row in plan.changes.left:
        record = record_of(row)
        # A date that leaves by itself has been asked about already.
        is_in_the_middle = (row.parent or row).key in left_the_middle
        if record and not record.withdrawn and is_in_the_middle:
            day = last_day(Facts(*record.published), matching.extractor.all_types)
            if day and day > matching.today:
                plan.changes.hold(row, CANCELLED, CANCELLED_REASON)


def _pages_of(examined: Examination) -> list[Fetched]:
    documents = dict.fromkeys([examined.source, *(pair.origin for pair in examined.matching.pairs)])
    return [document.fetched for document in documents if document]
