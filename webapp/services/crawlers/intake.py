"""Fetches the queued sources that are to be saved without marks, and makes crawlers of those that need none."""

import logging
import threading
import time
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import Q
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.formats import find_obstacle
from crawlers.gathering import FetchedDocument
from crawlers.training import TrainingSet
from webapp.models import Crawler
from webapp.models.queue import QueuedSource
from webapp.services.crawlers import crawlers
from webapp.services.sources import sources

MOST_FETCHES = 16
# Longer than a fetch can take, so it is never renewed. After a kill, the source is taken up again when it is over.
LEASE = timedelta(minutes=5)

logger = logging.getLogger(__name__)

_lock = threading.Lock()
# One source of a host at a time: more would only wait for their turns there, and keep other hosts waiting.
_busy_hosts: set[str] = set()


def start_waiting(batch: str | None = None) -> None:
    """Starts as many as there is room for, and returns at once. Each thread goes on until none is left for it."""
    while entry := _take(batch):
        threading.Thread(target=_work, args=[entry, batch], daemon=True).start()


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
    with transaction.atomic():
        # Meanwhile someone may have removed it, or begun to mark it.
        if QueuedSource.objects.filter(pk=entry.pk, is_saving=True).delete()[0]:
            if other := Crawler.objects.filter(url=entry.url).only("name").first():
                raise FieldmarkError(f"The crawler “{other.name}” follows this address already.")
            name = crawlers.free_name(entry.name) if entry.name else crawlers.name_for(document.title, entry.url)
            settings = crawlers.Settings(name, entry.url, entry.schedule, "", tuple(entry.tags))
            crawlers.create(settings, TrainingSet.start(document), first)
