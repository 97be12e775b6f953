"""The fetchers that a process's threads share, with their queues and open connections."""

import threading
from functools import cache

from django.conf import settings

from crawlers.sources import Fetcher, Limits
from webapp.services.sources.hosts import StoredHostBook

# Without it, threads that start together would each make their own, and each ask for robots.txt.
_lock = threading.Lock()


def shared(delay: float, limits: Limits) -> Fetcher:
    with _lock:
        return _made(tuple(settings.PRIVATE_HOSTS), delay, limits)


@cache
def _made(private_hosts: tuple[str, ...], delay: float, limits: Limits) -> Fetcher:
    return Fetcher(StoredHostBook(), private_hosts, delay, limits)
