"""Takes in the lists and definitions that a person sends from the browser."""

from __future__ import annotations

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from django.db import DatabaseError, connection
from django.db.models import Q
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from crawlers.formats import find_obstacle
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.schedule import Schedule
from crawlers.scope import Scope
from crawlers.source_lists import Line, Source, Unusable, is_definition, read_list
from crawlers.training import TrainingSet
from webapp.background import BackgroundTasks
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Crawler
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers import crawlers, definitions
from webapp.services.sources import sources


@dataclass(slots=True)
class ImportReport:
    added: list[definitions.Added] = field(default_factory=list)
    queued: int = 0
    sites: int = 0
    # Where, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)
    # About definitions that can be used all the same.
    warnings: list[str] = field(default_factory=list)


def import_file(data: bytes, file_name: str, choices: ImportChoices, report: ImportReport) -> None:
    name = file_name or "The pasted text"
    try:
        if is_definition(data, file_name):
            definition = parse_definition(data)
            report.warnings += [f"{name}: {warning}" for warning in definition.warnings]
            report.added.append(definitions.add_crawler(definition, with_further_pages=False))
            return
        receipt = enqueue(read_list(data, file_name), choices)
    except FieldmarkError as error:
        report.problems.append((name, str(error)))
    else:
        report.queued += len(receipt.queued)
        report.sites += len(receipt.sites)
        place = f"{file_name}, line" if file_name else "Line"
        report.problems += [(f"{place} {unusable.line}", unusable.reason) for unusable in receipt.unusable]


MOST_FETCHES = 16
# Longer than a fetch can take, so it is never renewed. After a kill, the source is taken up again when it is over.
LEASE = timedelta(minutes=5)

logger = logging.getLogger(__name__)

_tasks = BackgroundTasks[object](2 * MOST_FETCHES)
_lock = threading.Lock()
# One source of a host at a time: more would only wait for their turns there, and keep other hosts waiting.
_busy_hosts: set[str] = set()


def start_waiting(batch: str | None = None) -> None:
    """Starts as many as there is room for, and returns at once. Each thread goes on until none is left for it."""
    while entry := _take(batch):
        _tasks.start(object(), _work, entry, batch)


def finish(batch: str | None = None, url: str | None = None) -> None:
    """Works until all have been dealt with, here or in another process, or until the one with that address has."""
    awaited = QueuedSource.objects.filter(_in_batch(batch), Q(url=url) if url else Q(), is_saving=True)
    while awaited.exists():
        start_waiting(batch)
        time.sleep(0.1)


def _in_batch(batch: str | None) -> Q:
    return Q(batch=batch) if batch else Q()


def _take(batch: str | None) -> QueuedSource | None:
    free = QueuedSource.objects.filter(
        _in_batch(batch), Q(leased_until=None) | Q(leased_until__lte=now()), is_saving=True
    )
    with _lock:
        while len(_busy_hosts) < MOST_FETCHES and (entry := free.exclude(host__in=_busy_hosts).order_by("pk").first()):
            if free.filter(pk=entry.pk).update(leased_until=now() + LEASE):
                _busy_hosts.add(entry.host)
                return entry
    return None


def _work(entry: QueuedSource | None, batch: str | None) -> None:
    try:
        while entry:
            try:
                _settle(entry)
            finally:
                with _lock:
                    _busy_hosts.remove(entry.host)
            entry = _take(batch)
    except DatabaseError as error:
        logger.warning("A queued source was not stored: %s", error)
    finally:
        connection.close()


def _settle(entry: QueuedSource) -> None:
    reason = ""
    try:
        _save_if_unmarked(entry)
    except FieldmarkError as error:
        reason = str(error)
    except Exception as error:
        # Anything else must take it out of the line too, or it would be tried again for ever.
        logger.error("Adding a source stopped on an unexpected error: %r", error)
        reason = f"Adding it stopped on an unexpected error ({type(error).__name__}). Try again."
    # If it was saved, it is no longer there.
    QueuedSource.objects.filter(pk=entry.pk).update(
        is_saving=False, leased_until=None, needs_marks=not reason, error=reason
    )


def _save_if_unmarked(entry: QueuedSource) -> None:
    first = FetchedDocument.of(sources.fetch(entry.url))
    document = first.document
    if reason := find_obstacle(document):
        raise FieldmarkError(reason)
    if document.page and not document.rows:
        return
    with suppress(_NoLongerQueued):
        _save_unmarked(entry, first)


def _save_unmarked(entry: QueuedSource, first: FetchedDocument) -> None:
    document = first.document
    name = crawlers.free_name(entry.name) if entry.name else crawlers.name_for(document.title, entry.url)
    settings = crawlers.Settings(name, entry.url, entry.schedule, "", tuple(entry.tags))

    def take_from_queue() -> None:
        # Meanwhile someone may have removed it, or begun to mark it.
        if not QueuedSource.objects.filter(pk=entry.pk, is_saving=True).delete()[0]:
            raise _NoLongerQueued
        other = Crawler.objects.filter(url=entry.url).only("name").first()
        if other:
            raise FieldmarkError(f"The crawler “{other.name}” follows this address already.")

    try:
        crawlers.create(settings, TrainingSet.start(document), first, take_from_queue)
    except crawlers.NameInUse:
        # Another source with the same title was saved while this one was being read.
        _save_unmarked(entry, first)


class _NoLongerQueued(Exception):
    pass


HOURLY = Schedule("1h")


@dataclass(frozen=True, slots=True)
class ImportChoices:
    """What goes for a whole list. A line's own schedule comes first, and its own tags are kept."""

    saves_unmarked: bool = True
    schedule: Schedule = HOURLY
    tags: tuple[str, ...] = ()
    # For lines that name no kind.
    are_sites: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    batch: str
    queued: list[Source]
    unusable: list[Unusable]
    # They need no marks, and so no place in the queue.
    sites: list[Crawler]


def enqueue(lines: Sequence[Line], choices: ImportChoices) -> Receipt:
    receipt, listed_sites = _enqueue(lines, choices)
    # Each in a transaction of its own, so that runs can be stored in between.
    for source in listed_sites:
        name = crawlers.free_name(source.name) if source.name else crawlers.name_for("", source.url)
        schedule = source.schedule or (crawlers.DAILY if choices.schedule == HOURLY else choices.schedule)
        settings = crawlers.Settings(
            name, source.url, schedule, "", tuple(dict.fromkeys([*source.tags, *choices.tags]))
        )
        receipt.sites.append(crawlers.create_site(settings, Scope()))
    return receipt


@exclusive_transaction(AdvisoryLock.QUEUEING)
def _enqueue(lines: Sequence[Line], choices: ImportChoices) -> tuple[Receipt, list[Source]]:
    """A source that is waiting already takes what the new list says, so that a list can be mended and added again."""
    receipt, listed_sites = Receipt(secrets.token_hex(16), [], [], []), list[Source]()
    followed = dict(Crawler.objects.values_list("url", "name"))
    waiting = {url: (pk, draft) for pk, url, draft in QueuedSource.objects.values_list("pk", "url", "draft")}
    listed = {line.url for line in lines if isinstance(line, Source)}
    names = set(Crawler.objects.values_list("name", flat=True))
    names |= {name for url, name in QueuedSource.objects.values_list("url", "name") if url not in listed}
    first_lines: dict[str, int] = {}
    for line in lines:
        if isinstance(line, Unusable):
            receipt.unusable.append(line)
        elif reason := _clash(line, followed, first_lines, names):
            receipt.unusable.append(Unusable(line.line, reason))
        elif line.url in waiting and waiting[line.url][1]:
            receipt.unusable.append(Unusable(line.line, "It is in the queue already, and its marking has begun."))
        else:
            is_site = line.kind == "site" or (choices.are_sites and not line.kind)
            (listed_sites if is_site else receipt.queued).append(line)
            first_lines[line.url] = line.line
            names.add(line.name)
    QueuedSource.objects.filter(pk__in=[waiting[url][0] for url in first_lines if url in waiting]).delete()
    QueuedSource.objects.bulk_create(_entry(source, choices, receipt.batch) for source in receipt.queued)
    return receipt, listed_sites


def _clash(source: Source, followed: dict[str, str], first_lines: dict[str, int], names: set[str]) -> str:
    if source.url in followed:
        return f"The crawler “{followed[source.url]}” follows this address already."
    if source.url in first_lines:
        return f"The same address is on line {first_lines[source.url]}."
    if source.is_name_chosen and source.name in names:
        return f"The name “{source.name}” is in use. Choose another, or leave it out."
    return ""


def _entry(source: Source, choices: ImportChoices, batch: str) -> QueuedSource:
    schedule = source.schedule or choices.schedule
    return QueuedSource(
        url=source.url,
        host=urlsplit(source.url).netloc.rpartition("@")[2],
        name=source.name,
        every=schedule.every,
        at=schedule.at,
        on=schedule.on,
        tags=list(dict.fromkeys([*source.tags, *choices.tags])),
        batch=batch,
        is_saving=choices.saves_unmarked,
    )
