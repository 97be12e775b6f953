"""Waiting for a turn at a host."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from crawlers.sources.errors import FetchError, duration_in_words
from crawlers.sources.hosts import HostBook
from crawlers.sources.limits import Limits


class Turns:
    """Queues this process's threads by host, so that only the first in line keeps asking the HostBook."""

    def __init__(self, hosts: HostBook, limits: Limits, sleep: Callable[[float], None] = time.sleep) -> None:
        self._sleep = sleep
        self._hosts = hosts
        self._limits = limits
        self._queues: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._queues_lock = threading.Lock()

    @contextmanager
    def take(self, host: str, delay: float) -> Iterator[None]:
        """Wait until one request may be made to the host."""
        self._queue_up(host, delay)
        try:
            yield
        finally:
            # Connecting takes time, so a delay counted only from the start would look shorter to the server.
            if delay:
                self._hosts.postpone(host, delay)

    def _queue_up(self, host: str, delay: float) -> None:
        give_up_at = time.monotonic() + self._limits.longest_wait
        with self._queues_lock:
            queue = self._queues.setdefault(host, threading.Lock())
        if not queue.acquire(timeout=self._limits.longest_wait):
            raise _busy(host, max(delay, self._limits.longest_wait))
        try:
            self._wait_for_turn(host, delay, give_up_at)
        finally:
            queue.release()

    def _wait_for_turn(self, host: str, delay: float, give_up_at: float) -> None:
        # A turn reserved ahead would miss a Retry-After or Crawl-delay that arrives during the wait.
        while (wait := self._hosts.take_turn(host, delay, 0)) > 0:
            if wait > delay + self._limits.longest_pause or time.monotonic() + wait > give_up_at:
                raise _busy(host, wait)
            self._sleep(wait)


def _busy(host: str, wait: float) -> FetchError:
    message = f"Fieldmark has to leave time between its visits to {host}; try again in {duration_in_words(wait)}."
    return FetchError("busy", message, retry_after=wait)
