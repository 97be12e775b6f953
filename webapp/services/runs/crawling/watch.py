"""Whether a crawl may go on, and word of how far it is."""

import time
from collections.abc import Callable

from crawlers.spider.counts import CrawlCounts
from webapp.database import release_connection
from webapp.models import Crawler
from webapp.models.sites import Site
from webapp.services.captures import disk
from webapp.services.runs.leases import Lease
from webapp.wording import counted

CHECK_EVERY = 1.0
# A list crawler that waits for the same turn at a host wakes first.
COURTESY = 0.005


class Stop(Exception):
    """Ends a run in good order. Its text says why."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Watch:
    def __init__(self, lease: Lease, crawler: Crawler, counts: CrawlCounts, lost: Callable[[], Exception]) -> None:
        self._lease, self._counts, self._lost = lease, counts, lost
        self._site = crawler.site
        # A paused crawler can still be run by name.
        self._was_paused, self._minutes = crawler.paused, crawler.site.max_minutes
        self._ends_at, self._checked_at = time.monotonic() + self._minutes * 60, float("-inf")

    def crawler(self, lock: bool = False) -> Crawler:
        crawler = (self._lease.crawlers.select_for_update() if lock else self._lease.crawlers).first()
        if crawler is None:
            raise self._lost()
        return crawler

    def locked_revision(self) -> int:
        for revision in self._lease.crawlers.select_for_update().values_list("revision", flat=True):
            return revision
        raise self._lost()

    def check(self) -> None:
        if time.monotonic() > self._ends_at:
            raise Stop(f"It stopped at its limit of {counted(self._minutes, 'minute')}.")
        if time.monotonic() - self._checked_at < CHECK_EVERY:
            return
        self._checked_at = time.monotonic()
        if self.crawler().paused and not self._was_paused:
            raise Stop("It stopped because the crawler was paused.")
        if disk.is_full():
            raise Stop("It stopped because the disk is nearly full.")
        sites = Site.objects.filter(crawler__in=self._lease.crawlers)
        sites.update(progress=self._counts.to_data())
        # A person may have corrected a page meanwhile.
        self._site.rule = sites.values_list("rule", flat=True).first()

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds + COURTESY
        while (left := until - time.monotonic()) > 0:
            release_connection()
            time.sleep(min(left, CHECK_EVERY))
            self.check()
        release_connection()
