"""One run of a crawler, from top to bottom: claim, fetch, read, compare, check, store.

A list's run commits whole or not at all. A site's differs in how its rows are found, and stores them batch by batch.
"""

import logging
import traceback
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError
from crawlers.direct.doubts import InDoubt, MarksOutdated, Rebuilt, refuse_doubts
from crawlers.formats import UnreadableDocument
from crawlers.gathering.expectations import MarkedList
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.gathering.months import follow_source, main_page
from crawlers.health.examination import Examination, examine, examine_form
from crawlers.health.months import account_for_months
from crawlers.health.paging import account_for_later_pages, account_for_total
from crawlers.identity.matching import match_rows
from crawlers.sources import NO_VALIDATORS, Fetched, FetchError, Session, Validators
from crawlers.sources.sign_in.account import SignInError
from crawlers.values.locales import load_time_zone
from webapp.models import Capture, Crawler, Run
from webapp.models.sites import Site
from webapp.services.captures import captures
from webapp.services.runs import details, editing, leases, moves, plans, repairs, reports, slots, store, upgrading, ways
from webapp.services.runs.leases import Lease
from webapp.services.runs.store import LeaseLost, Plan, StoredRows
from webapp.services.sources import sources
from webapp.services.versions import NewVersion

logger = logging.getLogger(__name__)


class NotAsUsual(Exception):
    """What one of a source's two addresses gave would raise the alarm."""


@dataclass(frozen=True, slots=True)
class SourceResponse:
    """What the source gave at the address that was asked."""

    session: Session
    address: str
    fetched: Fetched
    # Even if it has not changed.
    must_be_read: bool = False

    def has_changed(self, crawler: Crawler) -> bool:
        return not self.fetched.unchanged and captures.digest_of(self.fetched.data) != crawler.digest

    def needs_reading(self, crawler: Crawler) -> bool:
        return self.must_be_read or self.has_changed(crawler)


def run_crawler(lease: Lease) -> Run:
    """Run the crawler that the lease is for, and give the lease up."""
    started = now()
    retry_after = None
    columns: dict[str, Any] = {}
    try:
        # 1. Claim: the caller has taken the lease, which keeps every other process off this crawler.
        with leases.kept_alive(lease):
            crawler = store.get_leased(lease)
            if crawler.is_site:
                return _run_site(lease, crawler, started)
            return _run_list(lease, crawler, started)
    except (LeaseLost, OperationalError, InterfaceError):
        # A database that restarts or is full is not the source's failure. The crawler stays due, as after a kill.
        raise
    except SignInError as error:
        run = reports.failed_sign_in(error)
        # Without these the next run might find the source unchanged, and leave the alarm standing.
        columns = {"alarm": run.message, "digest": "", **NO_VALIDATORS._asdict()}
    except FetchError as error:
        run = reports.failed_run(error.kind, str(error))
        retry_after = error.retry_after
    except FieldmarkError as error:
        run = reports.failed_run("unreadable", str(error))
    except Exception as error:
        # Anything else must still end the run in good order, or the crawler would be tried again at once, for ever.
        place = traceback.extract_tb(error.__traceback__)[-1]
        logger.error("A run stopped on an unexpected error: %r in %s, line %s", error, place.filename, place.lineno)
        message = f"The run stopped on an unexpected error ({type(error).__name__}). Nothing was lost."
        run = reports.failed_run("internal", message)
    with transaction.atomic():
        return _finish(store.lock_leased(lease), run, started, columns, retry_after)


# Which way a list is asked for


def _run_list(lease: Lease, crawler: Crawler, started: datetime) -> Run:
    """Run a feed, data or a page."""
    if upgrading.upgrade_page(crawler):
        crawler = store.get_leased(lease)
    language = crawler.version.marks.get("language") or ""
    # While it waits for a page, another run may read.
    with sources.open_session(crawler.source, crawler.zone_name, slots.given_up, language) as session:
        way = ways.way_of(crawler)
        if way and way.request:
            return _run_direct_list(lease, crawler, session, started)
        return _run_from_address(lease, crawler, session, started)


def _run_direct_list(lease: Lease, crawler: Crawler, session: Session, started: datetime) -> Run:
    """Run a JavaScript page by its direct request. It is rendered to check that now and then, and in any doubt."""
    way = ways.way_of(crawler)
    assert way
    if way.is_due(now()):
        try:
            return _run_from_address(lease, crawler, session, started)
        except (MarksOutdated, FetchError, UnreadableDocument) as outcome:
            way = ways.pass_over_check(crawler, way, outcome)
    try:
        rebuilt = ways.fetch_directly(crawler, way, session)
        response = SourceResponse(session, moves.current_address(crawler), rebuilt, _has_expired(crawler))
        return _read_and_store(lease, crawler, response, started)
    except InDoubt as doubt:
        logger.info("%s is read in a browser this time. %s", crawler.name, doubt)
    return _run_from_address(lease, crawler, session, started)


def _run_from_address(lease: Lease, crawler: Crawler, session: Session, started: datetime) -> Run:
    if crawler.moved_to:
        return _run_moved_list(lease, crawler, session, started)
    return _read_and_store(lease, crawler, _fetch(crawler, session, crawler.url), started)


def _run_moved_list(lease: Lease, crawler: Crawler, session: Session, started: datetime) -> Run:
    """Run a list that has moved, and so has two addresses. The first that reads well is taken."""
    responses: dict[str, SourceResponse] = {}
    errors: dict[str, FieldmarkError] = {}
    for address in moves.addresses_to_try(crawler):
        try:
            responses[address] = _fetch(crawler, session, address)
            return _read_and_store(lease, crawler, responses[address], started, has_other_address=True)
        except (FetchError, UnreadableDocument) as error:
            errors[address] = error
        except NotAsUsual:
            continue
    # If neither did, the run tells what is wrong where the source was last read.
    address = moves.current_address(crawler)
    if address in errors:
        raise errors[address]
    return _read_and_store(lease, crawler, responses[address], started)


# The steps of a list's run


def _fetch(crawler: Crawler, session: Session, address: str) -> SourceResponse:
    """Fetch the list's first page. If it is always rendered, the browser waits for the crawler's rows."""
    # 2. Fetch: with validators, unless the same bytes may mean something else by now, or later pages may have changed.
    must_be_read = (
        _has_expired(crawler) or crawler.is_paged or session.has_moved_on(crawler.seen_at) or ways.is_due(crawler)
    )
    validators = Validators(crawler.etag, crawler.last_modified, crawler.validators_from)
    if must_be_read:
        validators = NO_VALIDATORS
    is_always_rendered = session.source.browser or session.source.steps
    count_rows = _expected_list(crawler).row_counter if is_always_rendered else None
    with session.expecting(count_rows):
        return SourceResponse(session, address, session.fetch_source(validators, address), must_be_read)


def _read_and_store(
    lease: Lease, crawler: Crawler, response: SourceResponse, started: datetime, has_other_address: bool = False
) -> Run:
    """Plan the run and store it. If the crawler was changed in between, plan it again from the same pages."""
    has_further_pages = crawler.is_paged or crawler.details_due_at is not None
    with slots.for_reading(len(response.fetched.data), has_further_pages):
        gatherer = Gatherer(response.session, [address for address, _ in crawler.list_pages])
        response, changed_source = _read(crawler, response, gatherer)

        while True:
            if changed_source or crawler.details_due_at:
                crawler = _wait_for_edits(lease, crawler)
            if changed_source and upgrading.upgrade_feed(crawler, changed_source.document):
                crawler = store.get_leased(lease)
            plan = _plan(crawler, changed_source, gatherer)
            response.session.require_signed_in()
            if _ends_suspended(crawler, plan):
                if has_other_address:
                    raise NotAsUsual
            elif changed_source and upgrading.adopt_new_fields(crawler, changed_source.document):
                crawler = store.get_leased(lease)
                continue
            if plan:
                ways.review(crawler, plan, _ends_suspended(crawler, plan))
            # 6. Store.
            with transaction.atomic():
                locked = store.lock_leased(lease)
                if locked.revision == crawler.revision:
                    locked.version = crawler.version
                    return _store(locked, plan, response, gatherer, started)
            crawler = locked


def _read(
    crawler: Crawler, response: SourceResponse, gatherer: Gatherer
) -> tuple[SourceResponse, FetchedDocument | None]:
    """Give the response, which is rendered if its page needs that, and its document if that has to be read."""
    # 3. Read: the bytes become a document, unless they are the same as last time.
    if not response.needs_reading(crawler):
        return response, None
    source = FetchedDocument.of(response.fetched)
    if source.document.page is None or isinstance(source.fetched, Rebuilt):
        return response, source
    source = gatherer.complete(source, _expected_list(crawler))
    response = replace(response, fetched=source.fetched)
    if not response.needs_reading(crawler):
        return response, None
    return response, source


def _plan(crawler: Crawler, source: FetchedDocument | None, gatherer: Gatherer) -> Plan | None:
    """Work out what the run will write, repairing the list if need be. None if there is nothing to do.

    An unchanged source, which is not given, may still have records whose own pages are due.
    """
    if source is None and (crawler.is_suspended or not details.are_due(crawler)):
        return None
    stored = StoredRows(crawler)
    if source and isinstance(source.fetched, Rebuilt):
        examined = _examine(stored, ways.kept_extractor(crawler), source, gatherer)
        refuse_doubts(examined, crawler.source.sign_in is not None)
        return _plan_publication(stored, examined, source, gatherer)
    examined = _examine(stored, store.current_extractor(crawler), source, gatherer)
    if source is None or not examined.alarm:
        return _plan_publication(stored, examined, source, gatherer)
    if not examined.is_repairable:
        return plans.plan_suspension(stored, examined)

    with slots.for_long_work():
        repair, objection = repairs.repair_list(crawler, examined.matching.extractor, examined.source or source)
    if repair:
        repaired = _examine(stored, repair.extractor, source, gatherer)
        if not repaired.alarm:
            return _plan_publication(stored, repaired, source, gatherer, repair)
    return plans.plan_suspension(stored, examined, objection)


def _examine(
    stored: StoredRows, extractor: Extractor, source: FetchedDocument | None, gatherer: Gatherer
) -> Examination:
    """Take the run's decisions, all of which are the engine's."""
    state = stored.state
    if source is None:
        return examine(state, match_rows(state, extractor, stored.listed_document()), None)
    lacking = examine_form(state, extractor, source)
    if lacking:
        return lacking
    listing = follow_source(gatherer, source, extractor)
    # 4. Compare: which rows are known, and so keep their record's id, and which known rows have left.
    matching = match_rows(state, extractor, listing.document, listing.origins)
    if listing.months:
        matching, paging = account_for_months(state, listing, matching)
    else:
        matching, paging = account_for_later_pages(state, listing, matching, gatherer)
    matching, paging = account_for_total(state, listing, matching, paging)
    paging.has_moved_on = gatherer.session.has_moved_on(state.seen_at)
    # 5. Check: whether it reads as it did.
    return examine(state, matching, main_page(listing) if listing.months else source, paging)


def _plan_publication(
    stored: StoredRows,
    examined: Examination,
    source: FetchedDocument | None,
    gatherer: Gatherer,
    list_repair: NewVersion | None = None,
) -> Plan:
    """Plan to publish a list that reads well. Its records' own pages, or its next link, may still need a repair."""
    crawler = stored.crawler
    plan = plans.plan_publication(stored, examined, gatherer, list_repair)

    repair = repairs.repair_own_pages(crawler, examined.matching.extractor, plan, gatherer)
    if repair:
        # The first plan has changed the rows in memory, and their cells were cut by a layout that is gone.
        stored = StoredRows(crawler)
        examined = _examine(stored, repair.extractor, source, gatherer)
        plan = plans.plan_publication(stored, examined, gatherer, repair, cuts_own_pages_anew=True)
    if examined.paging and examined.paging.new_link:
        plan.repair = repairs.repair_next_link(crawler, examined.paging.new_link, plan.repair)
    return plan


def _store(crawler: Crawler, plan: Plan | None, response: SourceResponse, gatherer: Gatherer, started: datetime) -> Run:
    """Write the plan, what the next run needs to know of this fetch, and the run's report."""
    fetched = response.fetched
    columns: dict[str, Any] = {}
    # Whoever cleared the digest during the run wants the source read again, which validators would prevent.
    if crawler.digest or (plan and plan.source):
        columns |= Validators.of(fetched)._asdict()
    if plan:
        store.write_plan(crawler, plan)
    if plan and plan.source:
        columns |= {"digest": captures.digest_of(fetched.data), "valid_until": plan.valid_until}
    if not crawler.is_suspended:
        columns |= moves.after_good_run(crawler, response.address, fetched, plan.rows if plan else None)
        columns["seen_at"] = fetched.fetched_at

    is_source_new = plan is not None and (response.has_changed(crawler) or crawler.is_paged)
    has_moved = columns.get("moved_to") not in (None, "", crawler.moved_to)
    run = reports.list_run(crawler, plan, gatherer, is_source_new, has_moved)
    return _finish(crawler, run, started, columns, has_more_to_do=bool(plan and plan.own_pages_waiting))


def _finish(
    crawler: Crawler,
    run: Run,
    started: datetime,
    columns: dict[str, Any],
    retry_after: float | None = None,
    has_more_to_do: bool = False,
) -> Run:
    """End any run: save its report, set the time of the next, and give up the lease. The crawler must be locked."""
    run.crawler = crawler
    run.started_at = started
    run.seconds = (now() - started).total_seconds()
    run.awaits_counting = True
    if crawler.next_run_at and crawler.next_run_at <= started:
        run.delay = (started - crawler.next_run_at).total_seconds()

    if run.status == "failed":
        crawler.failures += 1
        crawler.error = run.message
    else:
        crawler.failures = 0
        crawler.error = ""
    due = next_run(crawler)
    if crawler.next_run_at and started < crawler.next_run_at <= now():
        # Someone pressed "Run now" while this run was under way, and may be waiting for what it came too early for.
        due = crawler.next_run_at
    elif due and has_more_to_do:
        due = now()
    elif due and retry_after is not None:
        due = max(due, now() + timedelta(seconds=retry_after))

    columns |= {"failures": crawler.failures, "error": crawler.error, "last_run_at": started, "next_run_at": due}
    store.update_crawler(crawler, columns | {"lease": "", "leased_until": None})
    if crawler.is_site:
        Site.objects.filter(crawler=crawler).update(progress=None)
    store.write_run(run)
    return run


# Runs that take only some of those steps


def _run_site(lease: Lease, crawler: Crawler, started: datetime) -> Run:
    """Run a site. Its rows are the stories that a crawl finds new or edited, and they are stored batch by batch."""
    # Their libraries are slow to load.
    from webapp.services.runs.crawling.crawl import Crawl
    from webapp.services.runs.crawling.diagnosis import report_crawl

    if upgrading.upgrade_site(crawler):
        crawler = store.get_leased(lease)
    crawl = Crawl(lease, crawler)
    with closing(crawl.batches()) as batches:
        for batch in batches:
            while True:
                plan = plans.plan_new_rows(crawler, batch.rows)
                edits = plans.plan_story_edits(crawler, batch.edits, batch.doubles)
                edits.list_pages = batch.further_pages
                with transaction.atomic():
                    current = store.lock_leased(lease)
                    if current.revision == crawler.revision:
                        if plan.rows:
                            store.write_plan(crawler, plan)
                        if edits.rows or batch.doubles or batch.further_pages:
                            store.write_plan(crawler, edits)
                        crawl.write(batch, plan, edits)
                        break
                crawler = current

    report = report_crawl(crawl, store.get_leased(lease))
    columns: dict[str, Any] = {"alarm": report.alarm}
    if report.run.status != "failed":
        columns["seen_at"] = now()
    with transaction.atomic():
        return _finish(store.lock_leased(lease), report.run, started, columns, report.retry_after)


def write_first_run(crawler: Crawler, plan: Plan) -> Run:
    """Store a plan from `plans.plan_first_run`. Call it in the transaction that saves the crawler and its version."""
    assert plan.source
    with sources.open_session(crawler.source, crawler.zone_name) as session:
        run = _store(crawler, plan, SourceResponse(session, crawler.url, plan.source.fetched), Gatherer(session), now())
    if crawler.is_paged:
        Crawler.objects.filter(pk=crawler.pk).update(next_run_at=now())
    return run


# What the steps ask about the crawler


def next_run(crawler: Crawler, after: datetime | None = None) -> datetime | None:
    """Return when the crawler is next due by its schedule and its failures, or None if it is paused."""
    if crawler.paused:
        return None
    return crawler.schedule.next_after(after or now(), load_time_zone(crawler.zone_name), crawler.failures)


def _has_expired(crawler: Crawler) -> bool:
    return crawler.valid_until is not None and crawler.valid_until <= now()


def _expected_list(crawler: Crawler) -> MarkedList:
    def load_earlier() -> Document | None:
        with suppress(Capture.DoesNotExist, FieldmarkError):
            return captures.latest_source(crawler).document
        return None

    return MarkedList(crawler.version.extractor, load_earlier)


def _wait_for_edits(lease: Lease, crawler: Crawler) -> Crawler:
    """Let an edit that is still being written end first, or the run would compare with half-changed rows."""
    while editing.prepare_for_run(crawler, slots.given_up):
        crawler = store.get_leased(lease)
    return crawler


def _ends_suspended(crawler: Crawler, plan: Plan | None) -> bool:
    if plan and plan.health:
        return plan.health.is_suspended
    return crawler.is_suspended
