"""What is done for the queue in the background: fetching sources ahead, and saving those that need no person.

Any process may do it. A source that is being fetched is leased, and a host has one such source at a time.
"""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.formats import obstacle
from crawlers.formats.html.reader import BOT_WALL
from crawlers.gathering.expectations import Expectation
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources import Source
from crawlers.training import TrainingSet
from webapp.background import BackgroundTasks
from webapp.models import Workspace
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers import crawlers, importing
from webapp.services.marking import drafts, queue, queued_tables, saving
from webapp.services.sources import sources

MOST_FETCHES = 16
# Longer than a fetch can take, so it is never renewed. After a kill, the source is taken up again when it is over.
LEASE = timedelta(minutes=5)

logger = logging.getLogger(__name__)

_tasks = BackgroundTasks[object](2 * MOST_FETCHES)
_lock = threading.Lock()
# One source of a host at a time: more would only wait for that host's delay, and keep other hosts waiting.
_busy_hosts: set[str] = set()
# Suggesting needs the processor, so several at once would only make the first table come later.
_suggesting = threading.Lock()


class _NoLongerQueued(Exception):
    pass


def start_waiting(batch: str | None = None) -> None:
    """Start to fetch as many queued sources as there is room for. Each thread goes on until none is left for it."""
    while entry := _take(batch):
        _tasks.start(object(), _fetch_one_after_another, entry, batch)


def stand_in() -> None:
    """Do that in the web application only if nothing else does, since it slows the pages down."""
    if _to_fetch(None).exists() and not Workspace.get().crawler_process_is_alive:
        start_waiting()


def finish(batch: str | None = None, url: str | None = None) -> None:
    """Work until all have been dealt with, here or in another process, or until the one with that address has."""
    save_accepted()
    awaited = _to_fetch(batch)
    if url:
        awaited = awaited.filter(url=url)
    while awaited.exists():
        start_waiting(batch)
        time.sleep(0.1)


def _to_fetch(batch: str | None) -> QuerySet[QueuedSource]:
    entries = QueuedSource.objects.filter(queue.IS_UNFETCHED)
    if batch:
        return entries.filter(batch=batch)
    return entries


def _take(batch: str | None) -> QueuedSource | None:
    """Lease the next source whose host is not busy."""
    free = _to_fetch(batch).filter(Q(leased_until=None) | Q(leased_until__lte=now()))
    with _lock:
        while len(_busy_hosts) < MOST_FETCHES:
            entry = free.exclude(host__in=_busy_hosts).order_by("pk").first()
            if entry is None:
                break
            if free.filter(pk=entry.pk).update(leased_until=now() + LEASE):
                _busy_hosts.add(entry.host)
                return entry
    return None


def _fetch_one_after_another(entry: QueuedSource | None, batch: str | None) -> None:
    try:
        while entry:
            try:
                _fetch_or_note_why_not(entry)
            finally:
                with _lock:
                    _busy_hosts.remove(entry.host)
            entry = _take(batch)
    except DatabaseError as error:
        logger.warning("A queued source was not stored: %s", error)
    finally:
        connection.close()


def _fetch_or_note_why_not(entry: QueuedSource) -> None:
    stored = QueuedSource.objects.filter(pk=entry.pk)
    try:
        first = sources.first_page(Source(entry.url), expected=Expectation())
        if obstacle(first.document) == BOT_WALL:
            raise FieldmarkError(BOT_WALL)
        needs_marks = first.document.page and not first.document.rows
        if entry.is_saving and not needs_marks:
            with suppress(_NoLongerQueued):
                _save_unmarked(entry, first)
        else:
            with _suggesting:
                queue.prepare(entry, first)
    except Exception as error:
        # Any error must end the try, or it would be repeated for ever.
        stored.filter(draft=None).update(is_saving=False, error=_reason_for(error))
    # If it was saved, it is no longer there.
    stored.update(leased_until=None)


def _reason_for(error: Exception) -> str:
    if isinstance(error, FieldmarkError):
        return str(error)
    logger.error("Adding a source stopped on an unexpected error: %r", error)
    return f"Adding it stopped on an unexpected error ({type(error).__name__}). Try again."


def _save_unmarked(entry: QueuedSource, first: FetchedDocument) -> None:
    settings = importing.settings_of(entry, Source(entry.url), first.document.title)

    def take_from_queue() -> None:
        # Meanwhile someone may have removed it, or begun to mark it.
        if not QueuedSource.objects.filter(pk=entry.pk, is_saving=True).delete()[0]:
            raise _NoLongerQueued
        _refuse_followed(settings.source)

    try:
        crawlers.create(settings, TrainingSet.start(first.document), first, take_from_queue)
    except crawlers.NameInUse:
        # Another source with the same title was saved while this one was being read.
        _save_unmarked(entry, first)


def _refuse_followed(source: Source) -> None:
    followers = crawlers.find_followers(source)
    if followers:
        raise FieldmarkError(f"The crawler “{followers[0].name}” follows this address already.")


# Accepted tables


def save_accepted() -> None:
    """Make crawlers of the tables that have been accepted. The person has gone on to the next one meanwhile."""
    accepted = QueuedSource.objects.filter(is_accepted=True)
    while entry := accepted.select_related("draft").order_by("pk").first():
        try:
            _save_as_seen(entry)
        except (_NoLongerQueued, drafts.DraftGone, ObjectDoesNotExist):
            # Unless it has been saved elsewhere, its marks have changed since, and it is shown again.
            accepted.filter(pk=entry.pk).update(is_accepted=False)
        except crawlers.NameInUse:
            continue
        except DatabaseError:
            raise
        except Exception as error:
            accepted.filter(pk=entry.pk).update(is_accepted=False, error=_reason_for(error))


def _save_as_seen(entry: QueuedSource) -> None:
    draft = entry.draft
    if draft is None or entry.table["revision"] != queued_tables.revision_of(draft):
        raise _NoLongerQueued

    def check_unchanged() -> None:
        as_seen = QueuedSource.objects.filter(pk=entry.pk, is_accepted=True, draft__updated_at=draft.updated_at)
        if not as_seen.select_for_update().exists():
            raise _NoLongerQueued
        _refuse_followed(draft.source)

    saving.save_as_new(draft, saving.proposed_settings(draft), check_unchanged)
