"""Keeps a crawler from running twice at once. A lease expires, so a killed run frees its crawler by itself."""

import logging
import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from webapp.database import releasing_connection
from webapp.models import Crawler, statements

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
    """Of those that are free, by one conditional update."""
    if not crawler_ids:
        return {}
    token, moment = secrets.token_hex(16), now()
    free = f"id IN {statements.places(crawler_ids)} AND NOT is_removed AND coalesce(leased_until <= %s, TRUE)"
    condition, times = (f"{free} AND next_run_at <= %s", [moment] * 2) if only_if_due else (free, [moment])
    # In one order, so that on PostgreSQL two processes cannot wait for each other. A locked one stays due, and waiting
    # for it would hold up the rest.
    chosen = f"SELECT id FROM webapp_crawler WHERE {condition} ORDER BY id {statements.locking(only_if_due)}"
    claim = f"UPDATE webapp_crawler SET lease = %s, leased_until = %s WHERE id IN ({chosen}) RETURNING id"
    return {pk: Lease(pk, token) for (pk,) in statements.fetch(claim, token, moment + DURATION, *crawler_ids, *times)}


def release(leases: Iterable[Lease]) -> None:
    for lease in leases:
        lease.crawlers.update(lease="", leased_until=None)


@contextmanager
def kept_alive(lease: Lease) -> Iterator[None]:
    global _renewer
    with _lock:
        _alive[lease] = time.monotonic() + RENEW_EVERY
        if _renewer is None:
            _renewer = threading.Thread(target=_renew, daemon=True)
            _renewer.start()
    try:
        yield
    finally:
        with _lock:
            del _alive[lease]


def _renew() -> None:
    """One thread for all of this process's runs, since most end long before their first renewal."""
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
    """One whose crawler is locked is tried again in a moment, and holds up no other."""
    held = f"SELECT id FROM webapp_crawler WHERE id = %s AND lease = %s {statements.locking(skip_locked=True)}"
    extension = f"UPDATE webapp_crawler SET leased_until = %s WHERE id IN ({held})"
    for lease in due:
        if statements.execute(extension, now() + DURATION, lease.crawler_id, lease.token):
            with _lock:
                if lease in _alive:
                    _alive[lease] = time.monotonic() + RENEW_EVERY
