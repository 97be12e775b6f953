"""Fetches a source, be it on the network or the bundled example, and remembers what each host has asked for."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils.timezone import now

from crawlers import Document
from crawlers.fetching import Limits
from crawlers.gathering.expectations import Expectation
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.sources import Fetched, Fetcher, Session, Source
from crawlers.sources.browser.rendered import BrowserSettings
from crawlers.sources.client import Waiting
from crawlers.sources.route import Proxy
from webapp.database import release_connection, releasing_connection
from webapp.models import Host, RobotsFile, Workspace
from webapp.services.sources import example
from webapp.services.sources.sessions import DatabaseSessionStore

# Without it, threads that start together would each make their own fetcher, and each ask for robots.txt.
_lock = threading.Lock()


def open_session(source: Source, timezone: str = "", waiting: Waiting = nullcontext, language: str = "") -> Session:
    """Begin a visit to a source. With no time zone it is the workspace's. `language` is for the browser."""

    @contextmanager
    def without_connection() -> Iterator[None]:
        release_connection()
        with waiting():
            yield

    kind = example.ExampleSession if source.url == example.URL else Session
    fetcher = shared_fetcher(settings.HOST_DELAY, Limits())
    browser_settings = BrowserSettings(settings.BROWSER, settings.BROWSERS, settings.DATA_FOLDER / "browsers")
    zone = timezone or Workspace.get().timezone
    session = kind(source, fetcher, zone, without_connection, browser_settings, DatabaseSessionStore())
    session.language = language
    return session


def first_page(source: Source, expected: Expectation | None = None) -> FetchedDocument:
    """Fetch and read a source, in a visit of its own. It is rendered if it lacks what is expected."""
    with open_session(source) as session:
        return Gatherer(session).first_page(expected=expected)


def read(link: str, source: Source) -> Document:
    """Fetch and read one further page of a source, in a visit of its own."""
    with open_session(source) as session:
        return Gatherer(session).get(link).document


def fetch_asset(url: str, source: Source | None, delay: float, limits: Limits) -> Fetched:
    """Fetch a picture, a font or a style sheet of a source's page, in its session if it has secrets."""
    fetcher = shared_fetcher(delay, limits)
    if source is None or not source.has_secrets:
        return fetcher.fetch(url)
    with Session(source, fetcher, store=DatabaseSessionStore()) as session:
        return session.fetch_asset(url)


def shared_fetcher(delay: float, limits: Limits) -> Fetcher:
    """Return the fetcher that this process's threads share, with its queues and open connections."""
    with _lock:
        return _make_fetcher(tuple(settings.PRIVATE_HOSTS), settings.PROXY, delay, limits)


@cache
def _make_fetcher(private_hosts: tuple[str, ...], proxy: Proxy | None, delay: float, limits: Limits) -> Fetcher:
    return Fetcher(DatabaseHostStore(), private_hosts, delay, limits, proxy=proxy)


class DatabaseHostStore:
    """What all processes know of hosts. Each method gives its connection back, since a wait for the host follows."""

    @releasing_connection()
    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        # With no delay there is nothing to reserve, and so nothing to write.
        if not delay:
            times = Host.objects.filter(name=host).values_list("next_request_at", flat=True)
            return max(map(_seconds_until, times), default=0.0)
        with transaction.atomic():
            stored = _lock_host(host)
            wait = _seconds_until(stored.next_request_at)
            if wait <= longest_wait:
                stored.next_request_at = now() + timedelta(seconds=wait + delay)
                stored.save()
        return wait

    @releasing_connection()
    def postpone(self, host: str, seconds: float) -> None:
        with transaction.atomic():
            stored = _lock_host(host)
            stored.next_request_at = max(stored.next_request_at, now() + timedelta(seconds=seconds))
            stored.save()

    @releasing_connection()
    def robots(self, origin: str) -> str | None:
        for text, expires_at in RobotsFile.objects.filter(origin=origin).values_list("text", "expires_at"):
            if expires_at > now():
                return text
        return None

    @releasing_connection()
    def keep_robots(self, origin: str, text: str, seconds: float) -> None:
        file = RobotsFile(origin, text, now() + timedelta(seconds=seconds))
        RobotsFile.objects.bulk_create(
            [file], update_conflicts=True, unique_fields=["origin"], update_fields=["text", "expires_at"]
        )


def _lock_host(name: str) -> Host:
    host, _ = Host.objects.select_for_update().get_or_create(name=name, defaults={"next_request_at": now()})
    return host


def _seconds_until(moment: datetime) -> float:
    return max(0.0, (moment - now()).total_seconds())
