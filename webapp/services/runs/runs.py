"""One run of a crawler: fetch, read, store and plan the next. A list's run commits whole or not at all."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, transaction
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.formats import UnreadableDocument
from crawlers.gathering import FetchedDocument, Gatherer, Validators
from crawlers.sources import Fetched, FetchError
from crawlers.training import extractor_of
from crawlers.training.own_fields import with_new_own_fields
from crawlers.values.locales import load_time_zone
from webapp.models import Crawler, Run, statements
from webapp.models.sites import Site
from webapp.postgresql.turns import out_of_turn
from webapp.services.captures import captures
from webapp.services.runs import leases, moves, outcomes, readers, rereading, storing
from webapp.services.runs.leases import Lease
from webapp.services.runs.outcomes import Outcome
from webapp.services.sources import sources
from webapp.services.versions import NewVersion
from webapp.wording import counted

logger = logging.getLogger(__name__)


class LeaseLost(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("The crawler was removed, changed or taken over during the run, so nothing more was stored.")


class NotAsUsual(Exception):
    """What one of a source's two addresses gave would raise the alarm."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What the source gave at the address that was asked."""

    address: str
    fetched: Fetched
    # Even if it has not changed.
    must_be_read: bool = False

    def has_changed(self, crawler: Crawler) -> bool:
        return not self.fetched.unchanged and captures.digest_of(self.fetched.data) != crawler.digest


@dataclass(frozen=True, slots=True)
class Failure:
    kind: str
    message: str
    retry_after: float | None = None


def run(lease: Lease) -> Run:
    """Runs the crawler that the lease is for, and gives the lease up."""
    started = now()
    try:
        with leases.kept_alive(lease):
            crawler = _leased(lease)
            return _run_site(lease, crawler, started) if crawler.is_site else _run(lease, crawler, started)
    except (LeaseLost, OperationalError, InterfaceError):
        # A database that restarts or is full is not the source's failure. The crawler stays due, as after a kill.
        raise
    except FetchError as error:
        failure = Failure(error.kind, str(error), error.retry_after)
    except FieldmarkError as error:
        failure = Failure("unreadable", str(error))
    except Exception as error:
        # Anything else must still end the run in good order, or the crawler would be tried again at once, for ever.
        logger.error("A run stopped on an unexpected error: %r", error)
        failure = Failure(
            "internal", f"The run stopped on an unexpected error ({type(error).__name__}). Nothing was lost."
        )
    with out_of_turn():
        return _record_failure(_leased(lease, lock=True), failure, started)


def _run(lease: Lease, crawler: Crawler, started: datetime) -> Run:
    """Read the source. One that has moved has two addresses, and the first that reads well is taken."""
    answers: dict[str, Answer | FieldmarkError] = {}
    for address in moves.addresses_to_try(crawler):
        try:
            answers[address] = answer = _ask(crawler, address)
            return _take_in(lease, crawler, answer, started, may_raise_alarm=False)
        except (FetchError, UnreadableDocument) as error:
            answers[address] = error
        except NotAsUsual:
            continue
    # If neither did, the run tells what is wrong where the source was last read.
    address = moves.current_address(crawler)
    last = answers.get(address) or _ask(crawler, address)
    if isinstance(last, FieldmarkError):
        raise last
    return _take_in(lease, crawler, last, started)


def _ask(crawler: Crawler, address: str) -> Answer:
    has_expired = crawler.valid_until is not None and crawler.valid_until <= now()
    # Later pages of a list can change while its first does not.
    if has_expired or crawler.version.is_paged:
        return Answer(address, sources.fetch(address), must_be_read=True)
    return Answer(address, sources.fetch(address, crawler.etag, crawler.last_modified, crawler.validators_from))


def _take_in(lease: Lease, crawler: Crawler, answer: Answer, started: datetime, may_raise_alarm: bool = True) -> Run:
    with readers.occupied():
        gatherer = Gatherer(_fetch_more, crawler.url)
        first = FetchedDocument.of(answer.fetched) if answer.must_be_read or answer.has_changed(crawler) else None
        while True:
            crawler = _with_new_fields(crawler, first) if first else crawler
            outcome = outcomes.work_out(crawler, first, gatherer)
            if not may_raise_alarm and (outcome or crawler).is_suspended:
                raise NotAsUsual
            # Without an outcome, only the crawler's own row and the report are written.
            with transaction.atomic() if outcome else out_of_turn():
                revision, crawler = crawler.revision, _leased(lease, lock=True)
                if crawler.revision == revision:
                    return _record_success(crawler, answer, first, outcome, gatherer, started)


def _fetch_more(url: str, **validators: str) -> Fetched:
    with readers.vacated():
        return sources.fetch(url, **validators)


def _run_site(lease: Lease, crawler: Crawler, started: datetime) -> Run:
    from webapp.services.runs.crawling.outcome import crawl  # Its libraries are slow to load.

    outcome = crawl(lease, crawler, LeaseLost)
    with transaction.atomic():
        crawler, run = _leased(lease, lock=True), outcome.run
        has_failed = run.status == "failed"
        crawler.failures = crawler.failures + 1 if has_failed else 0
        columns: dict[str, Any] = {"error": run.message} if has_failed else {"error": "", "seen_at": now()}
        return _finish(crawler, run, started, _due(crawler, outcome.retry_after), alarm=outcome.alarm, **columns)


def _with_new_fields(crawler: Crawler, first: FetchedDocument) -> Crawler:
    """A calendar that keeps its own fields gains a field as soon as one of its events has it."""
    if first.document.fields.keys() <= dict(crawler.version.fields).keys():
        return crawler
    training_set = with_new_own_fields(crawler.version.training_set, first.document)
    if training_set is None:
        return crawler
    origin = "The source brought a new field."
    rereading.teach(
        crawler.pk,
        NewVersion(training_set, extractor_of(training_set, crawler.zone_name), origin, crawler.version.since),
    )
    return Crawler.objects.get(pk=crawler.pk)


def first_run(crawler: Crawler, first: FetchedDocument) -> Run:
    """Publishes a new crawler's records from the document that it was taught on. Call it in a transaction."""
    outcome = outcomes.of_stored(crawler, storing.current_extractor(crawler), first)
    run = _record_success(crawler, Answer(crawler.url, first.fetched), first, outcome, Gatherer(sources.fetch), now())
    if crawler.version.is_paged:
        Crawler.objects.filter(pk=crawler.pk).update(next_run_at=now())
    return run


def _leased(lease: Lease, lock: bool = False) -> Crawler:
    clause = f"WHERE id = %s AND lease = %s {statements.locking() * lock}"
    if not (found := statements.select(Crawler, clause, lease.crawler_id, lease.token)):
        raise LeaseLost
    return found[0]


def _record_success(
    crawler: Crawler,
    answer: Answer,
    first: FetchedDocument | None,
    outcome: Outcome | None,
    gatherer: Gatherer,
    started: datetime,
) -> Run:
    run = Run(status="unchanged", fetched=1 + gatherer.fetched, errors=dict(gatherer.errors))
    crawler.failures = 0
    due = next_run(crawler)
    remarks = ["The source has not changed."]
    if outcome:
        outcomes.write(crawler, outcome, first)
        planned = outcome.planned
        run.new, run.changed, run.held = planned.changes.count("new"), planned.changes.count("changed"), planned.held
        if outcome.has_effect or answer.has_changed(crawler) or crawler.version.is_paged:
            run.status, remarks = "ok", _remarks(run, outcome)
        if planned.details_waiting and gatherer.fetched:
            remarks.append(f"The own pages of {counted(planned.details_waiting, 'more record')} wait for the next run.")
        if due and planned.details_waiting:
            due = now()
    elif crawler.is_suspended:
        run.held = crawler.runs.filter(status="attention").values_list("held", flat=True).order_by("pk").last() or 0
    elif crawler.held_count:
        run.held = crawler.rows.filter(listed=True).exclude(cause="").count()

    columns = _source_columns(crawler, answer, first, outcome)
    if columns.get("moved_to") not in (None, "", crawler.moved_to):
        remarks.append("The source has moved for good, and is fetched from its new address from now on.")
    run.message = " ".join(filter(None, [*remarks, crawler.notice]))
    if crawler.alarm:
        run.status, run.message = "attention", crawler.alarm
    return _finish(crawler, run, started, due, error="", **columns)


def _remarks(run: Run, outcome: Outcome) -> list[str]:
    repaired = outcome.repair.origin if outcome.repair else ""
    counts = f"{counted(run.new, 'new record')}, {run.changed} changed, {run.held} not read."
    return [repaired, counts, outcome.broke_off]


def _source_columns(
    crawler: Crawler, answer: Answer, first: FetchedDocument | None, outcome: Outcome | None
) -> dict[str, Any]:
    """What the next run needs to know of this fetch."""
    fetched = answer.fetched
    columns: dict[str, Any] = {}
    # Whoever cleared the digest during the run wants the source read again, which validators would prevent.
    if first or crawler.digest:
        columns |= Validators.of(fetched)._asdict()
    if first and outcome:
        columns |= {"digest": captures.digest_of(fetched.data), "valid_until": outcome.planned.document.valid_until}
    if not crawler.is_suspended:
        columns |= moves.after_good_run(crawler, answer.address, fetched, outcome.planned.rows if outcome else None)
        columns["seen_at"] = fetched.fetched_at
    return columns


def _record_failure(crawler: Crawler, failure: Failure, started: datetime) -> Run:
    run = Run(status="failed", message=failure.message, errors={failure.kind: 1})
    crawler.failures += 1
    return _finish(crawler, run, started, _due(crawler, failure.retry_after), error=failure.message)


def _due(crawler: Crawler, retry_after: float | None) -> datetime | None:
    due = next_run(crawler)
    return max(due, now() + timedelta(seconds=retry_after)) if due and retry_after is not None else due


def next_run(crawler: Crawler, after: datetime | None = None) -> datetime | None:
    if crawler.paused:
        return None
    return crawler.schedule.next_after(after or now(), load_time_zone(crawler.zone_name), crawler.failures)


def _finish(crawler: Crawler, run: Run, started: datetime, due: datetime | None, **columns: Any) -> Run:
    # Someone pressed "Run now" while this run was under way, and may be waiting for what it came too early for.
    is_asked_again = crawler.next_run_at is not None and started < crawler.next_run_at <= now()
    run.crawler, run.started_at, run.seconds = crawler, started, (now() - started).total_seconds()
    if crawler.next_run_at and crawler.next_run_at <= started:
        run.delay = (started - crawler.next_run_at).total_seconds()
    run.awaits_counting = True
    columns |= {"next_run_at": crawler.next_run_at if is_asked_again else due, "last_run_at": started}
    statements.assign(crawler, failures=crawler.failures, lease="", leased_until=None, **columns)
    if crawler.is_site:
        Site.objects.filter(crawler=crawler).update(progress=None)
    statements.insert([run])
    return run


def report(run: Run) -> dict[str, Any]:
    counts = {"new": run.new, "changed": run.changed, "held": run.held, "fetched": run.fetched}
    links = {"links": run.links, "distinct_urls": run.distinct_urls, "outside_links": run.outside_links}
    about = {"crawler": run.crawler.name, "status": run.status, "message": run.message}
    return {**about, **counts, **links, "errors": run.errors, "seconds": round(run.seconds, 3)}
