"""Keeps a crawler from running twice at once. A lease expires, so a killed run frees its crawler by itself."""

import logging
import secrets
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import Error, connection
from django.db.models import Q, QuerySet
from django.utils.timezone import now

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
    free = f"id IN {statements.places(crawler_ids)} AND coalesce(leased_until <= %s, TRUE)"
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
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_EVERY):
            try:
                lease.crawlers.update(leased_until=now() + DURATION)
            except Error as error:
                logger.warning("A lease could not be renewed: %s", error)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
