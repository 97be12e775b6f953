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

from crawlers.fetching import DAY, Limits
from crawlers.sources import errors
from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError, duration_in_words
from crawlers.sources.transport import BOT_NAME, Response

_PAUSE_IF_UNSTATED = 60.0
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")

MAX_ROBOTS_BYTES = 512 * 1024

Download = Callable[[Address], Response]


class HostStore(Protocol):
    """What is remembered about hosts between fetches, shared by everything that fetches.

    A `host` is a host name, with the port unless that is the default.
    """

    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        """Return the seconds until the host may be asked again, zero if it may be now.

        If that is at most `longest_wait`, reserve the request in the same atomic step. The next may come `delay` after
        it.
        """

    def postpone(self, host: str, seconds: float) -> None:
        """Make the host's next request come no sooner than `seconds` from now."""

    def robots(self, origin: str) -> str | None:
        """Return the kept robots.txt, which may be empty, or None if there is none or it has expired."""

    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        """Keep a robots.txt for `seconds`."""


class MemoryHostStore:
    """A HostStore for the threads of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_requests: dict[str, float] = {}
        self._robots: dict[str, tuple[str, float]] = {}

    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        with self._lock:
            now = time.monotonic()
            wait = max(0.0, self._next_requests.get(host, now) - now)
            if wait <= longest_wait:
                self._next_requests[host] = now + wait + delay
            return wait

    def postpone(self, host: str, seconds: float) -> None:
        with self._lock:
            earliest = time.monotonic() + seconds
            self._next_requests[host] = max(earliest, self._next_requests.get(host, earliest))

    def robots(self, origin: str) -> str | None:
        if origin not in self._robots:
            return None
        text, expires_at = self._robots[origin]
        if time.monotonic() >= expires_at:
            return None
        return text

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
    def wait_for(self, host: str, delay: float) -> Iterator[None]:
        """Wait until one request may be made to the host."""
        self._wait_in_line(host, delay)
        try:
            yield
        finally:
            # Connecting takes time, so a delay counted only from the start would look shorter to the server.
            if delay:
                self._hosts.postpone(host, delay)

    def _wait_in_line(self, host: str, delay: float) -> None:
        give_up_at = time.monotonic() + self._limits.longest_wait
        with self._queues_lock:
            queue = self._queues.setdefault(host, threading.Lock())
        if not queue.acquire(timeout=self._limits.longest_wait):
            raise _busy(host, max(delay, self._limits.longest_wait))
        try:
            self._wait_for_delay(host, delay, give_up_at)
        finally:
            queue.release()

    def _wait_for_delay(self, host: str, delay: float, give_up_at: float) -> None:
        # A request reserved ahead would miss a Retry-After or Crawl-delay that arrives during the wait.
        while (wait := self._hosts.reserve_request(host, delay, 0)) > 0:
            if wait > delay + self._limits.longest_pause or time.monotonic() + wait > give_up_at:
                raise _busy(host, wait)
            self._sleep(wait)


def _busy(host: str, wait: float) -> FetchError:
    message = f"Fieldmark has to leave time between its visits to {host}; try again in {duration_in_words(wait)}."
    return FetchError("busy", message, retry_after=wait)


def requested_pause(response: Response) -> float | None:
    """Return the seconds for which a site asks to be left alone, or None if it does not ask."""
    if response.status not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return None
    seconds = _stated_pause(response)
    if seconds is not None:
        return min(max(seconds, 0), DAY)
    if response.status == HTTPStatus.TOO_MANY_REQUESTS:
        return _PAUSE_IF_UNSTATED
    return None


def _stated_pause(response: Response) -> float | None:
    value = response.header("Retry-After")
    if _SECONDS.fullmatch(value):
        return float(value)
    until = _read_date(value)
    if not until:
        return None
    # By the server's own clock, which may differ from ours.
    now = _read_date(response.header("Date")) or datetime.now(UTC)
    return (until - now).total_seconds()


def _read_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC)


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
        if text is None:
            text = self._download_once(_robots_address(address), download)
        return _rules(text)

    def _download_once(self, address: Address, download: Download) -> str:
        mine: Future[str] = Future()
        with self._lock:
            shared = self._downloads.setdefault(address.origin, mine)
        if shared is mine:
            try:
                # Another thread may have finished its download since this one looked.
                text = self._hosts.robots(address.origin)
                if text is None:
                    text = self._download(address, download)
                mine.set_result(text)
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
        # The delay goes first, so that nobody who can see the rules makes a request too soon.
        crawl_delay = _rules(text).crawl_delay
        if crawl_delay:
            self._hosts.postpone(address.host, crawl_delay)
        self._hosts.keep_robots(address.origin, text, DAY)


def robots_text(body: bytes) -> str:
    """Decode a robots.txt, up to the last whole line within the limit."""
    if len(body) > MAX_ROBOTS_BYTES:
        # Half a rule would cover more than the whole one.
        start = body[:MAX_ROBOTS_BYTES]
        body = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    # The byte order mark may be broken. PostgreSQL cannot store NUL.
    return body.decode(errors="replace").lstrip("\ufeff\ufffd").replace("\0", "")


def _robots_address(address: Address) -> Address:
    return replace(address, target="/robots.txt", userinfo="")
