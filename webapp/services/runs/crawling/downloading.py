"""A crawl's requests: with the site's password and validators, and with the pauses that it asks for."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings

from crawlers.addresses import normalised, origin_of
from crawlers.sources import Fetched, Fetcher, FetchError, Limits
from crawlers.sources.limits import DAY
from crawlers.spider import sitemaps
from crawlers.spider.bounds import Bounds
from crawlers.spider.links import PAGE
from webapp.database import release_connection
from webapp.models import Crawler
from webapp.models.sites import SitePage
from webapp.services.runs.crawling.hosts import CrawlHostBook
from webapp.services.runs.crawling.watch import Watch

MOST_PAGE_BYTES = 10_000_000
# A pause that the site asks for is waited out if it is no longer than this, and so many times for one page.
LONGEST_PAUSE, MOST_PAUSES = 120, 3


class Downloader:
    def __init__(self, crawler: Crawler, given: str, watch: Watch) -> None:
        self._given, self._userinfo, self._watch = given, urlsplit(crawler.url).netloc.rpartition("@")[0], watch
        limits = Limits(longest_wait=2 * DAY)
        self._fetcher = Fetcher(CrawlHostBook(), settings.PRIVATE_HOSTS, settings.HOST_DELAY, limits, watch.sleep)
        self.sitemaps, self.close = self._fetcher.sitemaps, self._fetcher.close

    def fetch(
        self,
        url: str,
        known: SitePage | None,
        bounds: Bounds,
        role: str = PAGE,
        vet: Callable[[str], None] | None = None,
    ) -> Fetched:
        if self._userinfo and origin_of(url) == origin_of(self._given):
            url = url.replace("://", f"://{self._userinfo}@", 1)
        etag, modified, giver = (known.etag, known.last_modified, known.url) if known else ("", "", "")
        most, pauses = MOST_PAGE_BYTES if role == PAGE else sitemaps.MOST_BYTES, 0
        release_connection()
        while True:
            try:
                return self._fetcher.fetch(
                    url, etag=etag, last_modified=modified, validators_from=giver, max_bytes=most, on_redirect=vet
                )
            except FetchError as error:
                pause, pauses = _pause_asked(error, url, bounds, role), pauses + 1
                if pause is None or pause > LONGEST_PAUSE or pauses > MOST_PAUSES:
                    raise
                self._watch.sleep(pause)


def ends_the_run(error: FetchError, url: str, bounds: Bounds, role: str) -> bool:
    return (_pause_asked(error, url, bounds, role) or 0) > LONGEST_PAUSE


def _pause_asked(error: FetchError, url: str, bounds: Bounds, role: str) -> float | None:
    """A feed or a sitemap on another host does not speak for the site."""
    return error.retry_after if role == PAGE or bounds.is_inside(normalised(url) or url) else None
