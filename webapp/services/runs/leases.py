"""Keeps a crawler from running twice at once. A lease expires, so a killed run frees its crawler by itself."""

import logging
import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from webapp.database import releasing_connection
from webapp.models import Crawler

DURATION = timedelta(seconds=30)
RENEW_EVERY = 7.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Lease:
    crawler_id: int
    token: str

    @property
    def crawlers(self) -> QuerySet[Crawler]:
        """The crawler, for as long as nobody else has taken it over."""
        return Crawler.objects.filter(pk=self.crawler_id, lease=self.token)


# When each lease of a run under way is to be renewed.
_alive: dict[Lease, float] = {}
_lock = threading.Lock()
_renewer: threading.Thread | None = None


def free_crawlers() -> QuerySet[Crawler]:
    return Crawler.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now()))


def due_crawlers() -> QuerySet[Crawler]:
    return free_crawlers().filter(next_run_at__lte=now())


def take(crawler_id: int, only_if_due: bool = False) -> Lease | None:
    return take_all([crawler_id], only_if_due).get(crawler_id)


def take_all(crawler_ids: Sequence[int], only_if_due: bool) -> dict[int, Lease]:
    """Lease those of these crawlers that are free, and return their leases by id."""
    if not crawler_ids:
        return {}
    token = secrets.token_hex(16)
    candidates = due_crawlers() if only_if_due else free_crawlers()
    # In one order, so that two processes cannot wait for each other. A due crawler that is locked stays due, and
    # waiting for it would hold up the rest.
    locked = (
        candidates.filter(pk__in=crawler_ids).order_by("pk").select_for_update(skip_locked=only_if_due, no_key=True)
    )
    with transaction.atomic():
        granted = list(locked.values_list("pk", flat=True))
        Crawler.objects.filter(pk__in=granted).update(lease=token, leased_until=now() + DURATION)
    return {pk: Lease(pk, token) for pk in granted}


def release(leases: Iterable[Lease]) -> None:
    for lease in leases:
        lease.crawlers.update(lease="", leased_until=None)


@contextmanager
def kept_alive(lease: Lease) -> Iterator[None]:
    """Renew the lease for as long as the block lasts."""
    global _renewer
    with _lock:
        _alive[lease] = time.monotonic() + RENEW_EVERY
        if _renewer is None or not _renewer.is_alive():
            _renewer = threading.Thread(target=_renew, daemon=True)
            _renewer.start()
    try:
        yield
    finally:
        with _lock:
            del _alive[lease]


def _renew() -> None:
    """Renew the leases of all this process's runs, until there are none. Most end before their first renewal."""
    global _renewer
    while True:
        time.sleep(min(1, RENEW_EVERY))
        with _lock:
            if not _alive:
                _renewer = None
                connection.close()
                return
            due = [lease for lease, moment in _alive.items() if moment <= time.monotonic()]
        try:
            _extend(due)
        except Error as error:
            logger.warning("A lease could not be renewed: %s", error)
            connection.close()


@releasing_connection()
def _extend(due: Iterable[Lease]) -> None:
    """Renew these leases. One whose crawler is locked is tried again in a moment, and holds up no other."""
    for lease in due:
        with transaction.atomic():
            if not lease.crawlers.select_for_update(skip_locked=True, no_key=True).values_list("pk"):
                continue
            lease.crawlers.update(leased_until=now() + DURATION)
        with _lock:
            if lease in _alive:
                _alive[lease] = time.monotonic() + RENEW_EVERY
