"""What is owed to a host: a delay between requests, the pause that it asks for, and its robots.txt (RFC 9309)."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from http import HTTPStatus
from typing import Protocol
from weakref import WeakValueDictionary

from protego import Protego

from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError, duration_in_words
from crawlers.sources.limits import DAY, Limits
from crawlers.sources.transport import BOT_NAME, Response

_PAUSE_IF_UNSTATED = 60.0
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")

MAX_ROBOTS_BYTES = 512 * 1024

Download = Callable[[Address], Response]


class HostStore(Protocol):
    """Shared by everything that fetches. A `host` is a host name, with the port unless that is the default."""

    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        """Return the seconds until the host may be asked again, zero if it may be now.

        If that is at most `longest_wait`, reserve that turn in the same atomic step: the next comes `delay` after it.
        """

    def postpone(self, host: str, seconds: float) -> None:
        """Make the host's next turn come no sooner than `seconds` from now."""

    def robots(self, origin: str) -> str | None:
        """The kept robots.txt, which may be empty, or None if there is none or it has expired."""

    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        """Keep a robots.txt for `seconds`."""


class MemoryHostStore:
    """A HostStore for the threads of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_turns: dict[str, float] = {}
        self._robots: dict[str, tuple[str, float]] = {}

    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        with self._lock:
            now = time.monotonic()
            wait = max(0.0, self._next_turns.get(host, now) - now)
            if wait <= longest_wait:
                self._next_turns[host] = now + wait + delay
            return wait

    def postpone(self, host: str, seconds: float) -> None:
        with self._lock:
            turn = time.monotonic() + seconds
            self._next_turns[host] = max(turn, self._next_turns.get(host, turn))

    def robots(self, origin: str) -> str | None:
        kept = self._robots.get(origin)
        return kept[0] if kept and time.monotonic() < kept[1] else None

    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        self._robots[origin] = (text, time.monotonic() + seconds)


class HostQueue:
    """Queues this process's threads by host, so that only the first in line keeps asking the HostStore."""

    def __init__(self, hosts: HostStore, limits: Limits, sleep: Callable[[float], None] = time.sleep) -> None:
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
        while (wait := self._hosts.reserve_request(host, delay, 0)) > 0:
            if wait > delay + self._limits.longest_pause or time.monotonic() + wait > give_up_at:
                raise _busy(host, wait)
            self._sleep(wait)


def _busy(host: str, wait: float) -> FetchError:
    message = f"Fieldmark has to leave time between its visits to {host}; try again in {duration_in_words(wait)}."
    return FetchError("busy", message, retry_after=wait)


def requested_pause(response: Response) -> float | None:
    if response.status not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return None
    seconds = _stated_pause(response)
    if seconds is None:
        return _PAUSE_IF_UNSTATED if response.status == HTTPStatus.TOO_MANY_REQUESTS else None
    return min(max(seconds, 0), DAY)


def _stated_pause(response: Response) -> float | None:
    value = response.header("Retry-After")
    if _SECONDS.fullmatch(value):
        return float(value)
    until = _read_date(value)
    # By the server's own clock, which may differ from ours.
    now = _read_date(response.header("Date")) or datetime.now(UTC)
    return (until - now).total_seconds() if until else None


def _read_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


class RobotsRules:
    """What one robots.txt asks of Fieldmark."""

    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(text)
        self.crawl_delay = min(self._parsed.crawl_delay(BOT_NAME) or 0, DAY)
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, address: Address) -> bool:
        return self._parsed.can_fetch(address.url, BOT_NAME)


_rules = lru_cache(maxsize=128)(RobotsRules)


class RobotsCache:
    """Finds a site's rules. Threads that need the same robots.txt share one download, and its failure."""

    def __init__(self, hosts: HostStore) -> None:
        self._hosts = hosts
        self._downloads: dict[str, Future[str]] = {}
        self._lock = threading.Lock()

    def rules_for(self, address: Address, download: Download) -> RobotsRules:
        text = self._hosts.robots(address.origin)
        return _rules(self._download_once(_robots_address(address), download) if text is None else text)

    def _download_once(self, address: Address, download: Download) -> str:
        mine: Future[str] = Future()
        with self._lock:
            shared = self._downloads.setdefault(address.origin, mine)
        if shared is mine:
            try:
                # Another thread may have finished its download since this one looked.
                kept = self._hosts.robots(address.origin)
                mine.set_result(self._download(address, download) if kept is None else kept)
            except BaseException as error:
                mine.set_exception(error)
            del self._downloads[address.origin]
        return shared.result()

    def _download(self, address: Address, download: Download) -> str:
        try:
            response = download(address)
        except FetchError as error:
            # Redirects that lead nowhere count as having no robots.txt.
            if error.kind != "redirects":
                raise
            self._keep(address, "")
            return ""
        if response.status >= 500:
            raise errors.robots_unavailable(response.status, address.name)
        text = robots_text(response.body or b"")
        self._keep(address, text)
        # A site that has moved redirects its pages too, so the rules at its new address are needed next.
        final = response.request.address
        if final != address and final == _robots_address(final):
            self._keep(final, text)
        return text

    def _keep(self, address: Address, text: str) -> None:
        # The delay goes first, so that nobody who can see the rules gets a turn too soon.
        if crawl_delay := _rules(text).crawl_delay:
            self._hosts.postpone(address.host, crawl_delay)
        self._hosts.keep_robots(address.origin, text, DAY)


def robots_text(body: bytes) -> str:
    if len(body) > MAX_ROBOTS_BYTES:
        # Half a rule would cover more than the whole one.
        start = body[:MAX_ROBOTS_BYTES]
        body = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    # The byte order mark may be broken. PostgreSQL cannot store NUL.
    return body.decode(errors="replace").lstrip("\ufeff\ufffd").replace("\0", "")


def _robots_address(address: Address) -> Address:
    return replace(address, target="/robots.txt", userinfo="")
