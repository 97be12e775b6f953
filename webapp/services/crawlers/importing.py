"""Takes in lists of sources and definition files, and saves the queued sources that need no marks."""

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from crawlers.formats import obstacle
from crawlers.formats.html.reader import BOT_WALL
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.schedule import Schedule
from crawlers.scope import Scope
from crawlers.source_definition import NO_SECRETS, LeftOutSecrets
from crawlers.source_lists import ListedSource, ListLine, UnusableLine, is_definition, read_list
from crawlers.sources import Source
from crawlers.training import TrainingSet
from webapp.background import BackgroundTasks
from webapp.batching import batches
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Crawler
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers import access, crawlers, definitions
from webapp.services.sources import sources

HOURLY = Schedule("1h")
MOST_FETCHES = 16
# Longer than a fetch can take, so it is never renewed. After a kill, the source is taken up again when it is over.
LEASE = timedelta(minutes=5)

logger = logging.getLogger(__name__)

_tasks = BackgroundTasks[object](2 * MOST_FETCHES)
_lock = threading.Lock()
# One source of a host at a time: more would only wait for that host's delay, and keep other hosts waiting.
_busy_hosts: set[str] = set()


@dataclass(frozen=True, slots=True)
class ImportChoices:
    """What goes for a whole list. A line's own schedule comes first, and its own tags are kept."""

    saves_unmarked: bool = True
    schedule: Schedule = HOURLY
    tags: tuple[str, ...] = ()
    # For lines that name no kind.
    are_sites: bool = False
    # These are for one definition: its secrets, and the administrator who excepts its address from robots.txt.
    left_out: LeftOutSecrets = NO_SECRETS
    excepted_by: User | None = None


@dataclass(slots=True)
class ImportReport:
    added: list[definitions.Added] = field(default_factory=list)
    queued: int = 0
    sites: int = 0
    # Where, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)
    # About definitions that can be used all the same.
    warnings: list[str] = field(default_factory=list)
    has_failed_definition: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of the lines of one list."""

    batch: str
    queued: list[ListedSource] = field(default_factory=list)
    unusable: list[UnusableLine] = field(default_factory=list)
    # They need no marks, and so no place in the queue.
    sites: list[Crawler] = field(default_factory=list)


class _NoLongerQueued(Exception):
    pass


def import_file(data: bytes, file_name: str, choices: ImportChoices, report: ImportReport) -> None:
    """Add a definition's crawler or queue a list's sources, and note in the report how that went."""
    name = file_name or "The pasted text"
    is_one_crawler = is_definition(data, file_name)
    try:
        if is_one_crawler:
            definition = parse_definition(data, choices.left_out)
            if choices.excepted_by and not definition.scope:
                source = access.with_robots_exception(definition.source, choices.excepted_by, definition.source.url)
                definition = replace(definition, source=source)
            definition = replace(definition, tags=_with_tags(definition.tags, choices))
            report.warnings += [f"{name}: {warning}" for warning in definition.warnings]
            report.added.append(definitions.add_crawler(definition, with_further_pages=False))
            return
        receipt = enqueue(read_list(data, file_name), choices)
    except FieldmarkError as error:
        report.problems.append((name, str(error)))
        report.has_failed_definition = report.has_failed_definition or is_one_crawler
    else:
        report.queued += len(receipt.queued)
        report.sites += len(receipt.sites)
        place = f"{file_name}, line" if file_name else "Line"
        report.problems += [(f"{place} {unusable.line}", unusable.reason) for unusable in receipt.unusable]


def enqueue(lines: Sequence[ListLine], choices: ImportChoices) -> Receipt:
    """Queue a list's feeds and pages, and save its sites.

    A source that is waiting already takes what the new list says, so a list can be mended and added again.
    """
    receipt = Receipt(secrets.token_hex(16))
    sites = []
    for source in _usable_sources(lines, receipt.unusable):
        if source.kind == "site" or (choices.are_sites and not source.kind):
            sites.append(source)
        else:
            receipt.queued.append(source)

    for some in batches(receipt.queued):
        entries = [_queue_entry(source, choices, receipt.batch) for source in some]
        with exclusive_transaction(AdvisoryLock.QUEUEING):
            _dequeue(some)
            QueuedSource.objects.bulk_create(entries)
    for some in batches(sites):
        _dequeue(some)
    for source in sites:
        receipt.sites.append(crawlers.create_site(_site_settings(source, choices), Scope()))
    return receipt


def _usable_sources(lines: Sequence[ListLine], unusable: list[UnusableLine]) -> list[ListedSource]:
    """Return the sources that can be added, and note why each other line cannot."""
    followed = {crawlers.address_key(url): name for url, name in Crawler.objects.values_list("url", "name")}
    being_marked = set(QueuedSource.objects.exclude(draft=None).values_list("url", flat=True))
    listed = {line.url for line in lines if isinstance(line, ListedSource)}
    names = set(Crawler.objects.values_list("name", flat=True))
    names.update(name for url, name in QueuedSource.objects.values_list("url", "name") if url not in listed)
    usable: dict[str, ListedSource] = {}
    for line in lines:
        if isinstance(line, UnusableLine):
            unusable.append(line)
            continue
        key = crawlers.address_key(line.url)
        if key in followed:
            reason = f"The crawler “{followed[key]}” follows this address already."
        elif key in usable:
            reason = f"The same address is on line {usable[key].line}."
        elif line.is_name_chosen and line.name in names:
            reason = f"The name “{line.name}” is in use. Choose another, or leave it out."
        elif line.url in being_marked:
            reason = "It is in the queue already, and its marking has begun."
        else:
            usable[key] = line
            names.add(line.name)
            continue
        unusable.append(UnusableLine(line.line, reason))
    return list(usable.values())


def _dequeue(listed: Sequence[ListedSource]) -> None:
    QueuedSource.objects.filter(url__in=[source.url for source in listed], draft=None).delete()


def _queue_entry(source: ListedSource, choices: ImportChoices, batch: str) -> QueuedSource:
    schedule = source.schedule or choices.schedule
    return QueuedSource(
        url=source.url,
        host=urlsplit(source.url).netloc.rpartition("@")[2],
        name=source.name,
        every=schedule.every,
        at=schedule.at,
        on=schedule.on,
        tags=list(_with_tags(source.tags, choices)),
        batch=batch,
        is_saving=choices.saves_unmarked,
    )


def _site_settings(source: ListedSource, choices: ImportChoices) -> crawlers.Settings:
    schedule = choices.schedule
    if schedule == HOURLY:
        schedule = crawlers.DAILY
    name = _name_for(source.name, "", source.url)
    tags = _with_tags(source.tags, choices)
    return crawlers.Settings(name, Source(source.url), source.schedule or schedule, "", tags)


def _with_tags(own: Sequence[str], choices: ImportChoices) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*own, *choices.tags]))


def _name_for(chosen: str, title: str, url: str) -> str:
    if chosen:
        return crawlers.free_name(chosen)
    return crawlers.name_for(title, url)


# Saving what is in the queue


def start_waiting(batch: str | None = None) -> None:
    """Start to save as many queued sources as there is room for. Each thread goes on until none is left for it."""
    while entry := _take(batch):
        _tasks.start(object(), _save_one_after_another, entry, batch)


def finish(batch: str | None = None, url: str | None = None) -> None:
    """Work until all have been dealt with, here or in another process, or until the one with that address has."""
    awaited = _to_save(batch)
    if url:
        awaited = awaited.filter(url=url)
    while awaited.exists():
        start_waiting(batch)
        time.sleep(0.1)


def _to_save(batch: str | None) -> QuerySet[QueuedSource]:
    entries = QueuedSource.objects.filter(is_saving=True)
    if batch:
        return entries.filter(batch=batch)
    return entries


def _take(batch: str | None) -> QueuedSource | None:
    """Lease the next source whose host is not busy."""
    free = _to_save(batch).filter(Q(leased_until=None) | Q(leased_until__lte=now()))
    with _lock:
        while len(_busy_hosts) < MOST_FETCHES:
            entry = free.exclude(host__in=_busy_hosts).order_by("pk").first()
            if entry is None:
                break
            if free.filter(pk=entry.pk).update(leased_until=now() + LEASE):
                _busy_hosts.add(entry.host)
                return entry
    return None


def _save_one_after_another(entry: QueuedSource | None, batch: str | None) -> None:
    try:
        while entry:
            try:
                _save_or_note_why_not(entry)
            finally:
                with _lock:
                    _busy_hosts.remove(entry.host)
            entry = _take(batch)
    except DatabaseError as error:
        logger.warning("A queued source was not stored: %s", error)
    finally:
        connection.close()


def _save_or_note_why_not(entry: QueuedSource) -> None:
    reason = ""
    try:
        first = sources.first_page(Source(entry.url))
        # A page that scripts fill is rendered when someone comes to mark it.
        reason = BOT_WALL if obstacle(first.document) == BOT_WALL else ""
        needs_marks = first.document.page and not first.document.rows
        if not (reason or needs_marks):
            with suppress(_NoLongerQueued):
                _save_unmarked(entry, first)
    except FieldmarkError as error:
        reason = str(error)
    except Exception as error:
        # Anything else must end its saving too, or it would be tried again for ever.
        logger.error("Adding a source stopped on an unexpected error: %r", error)
        reason = f"Adding it stopped on an unexpected error ({type(error).__name__}). Try again."
    # If it was saved, it is no longer there.
    QueuedSource.objects.filter(pk=entry.pk).update(
        is_saving=False, leased_until=None, needs_marks=not reason, error=reason
    )


def _save_unmarked(entry: QueuedSource, first: FetchedDocument) -> None:
    name = _name_for(entry.name, first.document.title, entry.url)
    settings = crawlers.Settings(name, Source(entry.url), entry.schedule, "", tuple(entry.tags))

    def take_from_queue() -> None:
        # Meanwhile someone may have removed it, or begun to mark it.
        if not QueuedSource.objects.filter(pk=entry.pk, is_saving=True).delete()[0]:
            raise _NoLongerQueued
        other = Crawler.objects.filter(url=entry.url).only("name").first()
        if other:
            raise FieldmarkError(f"The crawler “{other.name}” follows this address already.")

    try:
        crawlers.create(settings, TrainingSet.start(first.document), first, take_from_queue)
    except crawlers.NameInUse:
        # Another source with the same title was saved while this one was being read.
        _save_unmarked(entry, first)
