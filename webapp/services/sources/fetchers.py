"""The fetchers that a process's threads share, with their queues and open connections."""

import threading
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils.timezone import now

from crawlers.sources import Fetcher, Limits
from webapp.database import releasing_connection
from webapp.models import Host, RobotsFile

# Without it, threads that start together would each make their own, and each ask for robots.txt.
_lock = threading.Lock()


def shared(delay: float, limits: Limits) -> Fetcher:
    with _lock:
        return _made(tuple(settings.PRIVATE_HOSTS), delay, limits)


@cache
def _made(private_hosts: tuple[str, ...], delay: float, limits: Limits) -> Fetcher:
    return Fetcher(StoredHostBook(), private_hosts, delay, limits)


class StoredHostBook:
    """Each method gives its connection back, since the fetcher goes on to wait for the host."""

    @releasing_connection()
    def take_turn(self, host: str, delay: float, longest_wait: float) -> float:
        # With no delay there is nothing to reserve, and so nothing to write.
        if not delay:
            return _wait(Host.objects.filter(name=host).first())
        with transaction.atomic():
            wait = _wait(stored := _locked(host))
            if wait <= longest_wait:
                stored.next_turn_at = now() + timedelta(seconds=wait + delay)
                stored.save()
        return wait

    @releasing_connection()
    def postpone(self, host: str, seconds: float) -> None:
        with transaction.atomic():
            stored = _locked(host)
            stored.next_turn_at = max(stored.next_turn_at, now() + timedelta(seconds=seconds))
            stored.save()

    @releasing_connection()
    def robots(self, origin: str) -> str | None:
        return RobotsFile.objects.filter(origin=origin, expires_at__gt=now()).values_list("text", flat=True).first()

    @releasing_connection()
    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        # PostgreSQL cannot store a NUL.
        file = RobotsFile(origin, text.replace("\0", ""), now() + timedelta(seconds=seconds))
        RobotsFile.objects.bulk_create(
            [file], update_conflicts=True, unique_fields=["origin"], update_fields=["text", "expires_at"]
        )


def _locked(host: str) -> Host:
    return Host.objects.select_for_update().get_or_create(name=host, defaults={"next_turn_at": now()})[0]


def _wait(host: Host | None) -> float:
    return max(0.0, (host.next_turn_at - now()).total_seconds()) if host else 0.0
