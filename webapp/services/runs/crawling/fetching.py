"""A crawl's requests, with the site's password and the pauses that it asks for, and whether the crawl may go on."""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings

from crawlers.addresses import normalised, origin_of
from crawlers.fetching import DAY, Limits
from crawlers.sources import Fetched, Fetcher, FetchError
from crawlers.sources.secrets import Secrets
from crawlers.spider import sitemaps
from crawlers.spider.bounds import Bounds
from crawlers.spider.counts import CrawlCounts
from crawlers.spider.links import PAGE
from webapp.database import release_connection
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.captures import disk
from webapp.services.runs import store
from webapp.services.runs.leases import Lease
from webapp.services.sources.sources import DatabaseHostStore
from webapp.wording import counted

MOST_PAGE_BYTES = 10_000_000
# A pause that the site asks for is waited out if it is no longer than this, and so many times for one page.
LONGEST_PAUSE_SECONDS = 120
MOST_PAUSES = 3

CHECK_EVERY = 1.0
# Added to every wait, so that a list crawler which waits for the same host wakes first.
COURTESY_SECONDS = 0.005

# For how long a crawl remembers a robots.txt, and that a host needs no waiting for.
ROBOTS_SECONDS = 60.0
CLEAR_SECONDS = 0.25


class CrawlStopped(Exception):
    """Ends a crawl in good order. Its text says why."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class CrawlMonitor:
    """Stops a crawl when it must, and publishes how far it is."""

    def __init__(self, lease: Lease, crawler: Crawler, counts: CrawlCounts) -> None:
        self._lease = lease
        self._counts = counts
        self._site = crawler.site
        # A paused crawler can still be run by name.
        self._was_paused = crawler.paused
        self._ends_at = time.monotonic() + self._site.max_minutes * 60
        self._checked_at = float("-inf")

    def check(self) -> None:
        """Raise CrawlStopped or LeaseLost if the crawl may not go on."""
        if time.monotonic() > self._ends_at:
            raise CrawlStopped(f"It stopped at its limit of {counted(self._site.max_minutes, 'minute')}.")
        if time.monotonic() - self._checked_at < CHECK_EVERY:
            return
        self._checked_at = time.monotonic()
        if store.get_leased(self._lease).paused and not self._was_paused:
            raise CrawlStopped("It stopped because the crawler was paused.")
        if disk.is_full():
            raise CrawlStopped("It stopped because the disk is nearly full.")
        sites = Site.objects.filter(crawler__in=self._lease.crawlers)
        sites.update(progress=self._counts.to_data())
        # A person may have corrected a page meanwhile.
        self._site.rule = sites.values_list("rule", flat=True).first()

    def sleep(self, seconds: float) -> None:
        """Wait, and keep checking meanwhile."""
        until = time.monotonic() + seconds + COURTESY_SECONDS
        while (left := until - time.monotonic()) > 0:
            release_connection()
            time.sleep(min(left, CHECK_EVERY))
            self.check()
        release_connection()


class Downloader:
    """Fetches the pages of one site, for one thread."""

    def __init__(self, crawler: Crawler, address: str, monitor: CrawlMonitor) -> None:
        self._origin = origin_of(address)
        self._credentials = urlsplit(crawler.url).netloc.rpartition("@")[0]
        self._secrets = Secrets(crawler.source)
        self._monitor = monitor
        limits = Limits(longest_wait=2 * DAY)
        self._fetcher = Fetcher(
            _CachedHostStore(), settings.PRIVATE_HOSTS, settings.HOST_DELAY, limits, monitor.sleep, settings.PROXY
        )

    def fetch(
        self,
        url: str,
        known: SitePage | None,
        bounds: Bounds,
        role: str = PAGE,
        on_redirect: Callable[[str], None] | None = None,
    ) -> Fetched:
        """Fetch a page, with the validators of `known`, and wait out the short pauses that the site asks for."""
        if self._credentials and origin_of(url) == self._origin:
            url = url.replace("://", f"://{self._credentials}@", 1)
        pauses = 0
        while True:
            try:
                return self._secrets.hidden_in(self._fetch_once(url, known, role, on_redirect))
            except FetchError as error:
                pause = _pause_asked(error, url, bounds, role)
                pauses += 1
                if pause is None or pause > LONGEST_PAUSE_SECONDS or pauses > MOST_PAUSES:
                    raise
                self._monitor.sleep(pause)

    def sitemaps(self, url: str) -> list[str]:
        """Return the sitemaps that the site's robots.txt names."""
        return list(self._fetcher.sitemaps(url))

    def close(self) -> None:
        self._fetcher.close()

    def _fetch_once(
        self, url: str, known: SitePage | None, role: str, on_redirect: Callable[[str], None] | None
    ) -> Fetched:
        release_connection()
        max_bytes = MOST_PAGE_BYTES if role == PAGE else sitemaps.MOST_BYTES
        if known is None:
            return self._fetcher.fetch(url, max_bytes=max_bytes, on_redirect=on_redirect)
        return self._fetcher.fetch(
            url,
            etag=known.etag,
            last_modified=known.last_modified,
            validators_from=known.url,
            max_bytes=max_bytes,
            on_redirect=on_redirect,
        )


def asks_for_long_pause(error: FetchError, url: str, bounds: Bounds, role: str) -> bool:
    return (_pause_asked(error, url, bounds, role) or 0) > LONGEST_PAUSE_SECONDS


def _pause_asked(error: FetchError, url: str, bounds: Bounds, role: str) -> float | None:
    # A feed or a sitemap on another host does not speak for the site.
    if role != PAGE and not bounds.is_inside(normalised(url) or url):
        return None
    return error.retry_after


class _CachedHostStore(DatabaseHostStore):
    """The shared host book, asked less often. A crawl would otherwise query it twice for every page."""

    def __init__(self) -> None:
        self._robots_origin = ""
        self._robots_text: str | None = None
        self._robots_until = 0.0
        self._clear_host = ""
        self._clear_until = 0.0

    def robots(self, origin: str) -> str | None:
        if origin != self._robots_origin or self._robots_text is None or time.monotonic() > self._robots_until:
            self._robots_text = super().robots(origin)
            self._robots_origin = origin
            self._robots_until = time.monotonic() + ROBOTS_SECONDS
        return self._robots_text

    def reserve_request(self, host: str, delay: float, longest_wait: float) -> float:
        if not delay and host == self._clear_host and time.monotonic() < self._clear_until:
            return 0.0
        wait = super().reserve_request(host, delay, longest_wait)
        if not wait:
            self._clear_host = host
            self._clear_until = time.monotonic() + CLEAR_SECONDS
        return wait

    def postpone(self, host: str, seconds: float) -> None:
        self._clear_until = 0.0
        super().postpone(host, seconds)
