"""The loop: the front page, then the best of the frontier, until it is empty or a limit is reached."""

import time
from contextlib import closing
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils.timezone import now

from crawlers.addresses import host_of, is_media, normalised, origin_of, target_of
from crawlers.sources import Fetched, FetchError
from crawlers.spider.bounds import Bounds
from crawlers.spider.counts import CrawlCounts
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import PAGE, SITEMAP, Link, resolved
from crawlers.spider.reading import PageContents, attempt, read
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.captures import captures
from webapp.services.runs.crawling import revisits, stories, taking
from webapp.services.runs.crawling.downloading import Downloader, ends_the_run
from webapp.services.runs.crawling.frontier import Frontier
from webapp.services.runs.crawling.pipeline import Pipeline
from webapp.services.runs.crawling.visits import Visit
from webapp.services.runs.crawling.watch import Stop, Watch
from webapp.wording import counted

# Stories are committed together up to any of these. Other pages are committed at once, as they change the frontier.
BATCH_PAGES, BATCH_SECONDS, BATCH_BYTES = 100, 0.5, 4_000_000
# A crawl so quick that its commits count takes several index pages at a time.
QUICK_BATCH_INDEXES = 5
MOST_REFRESHES = 5
MOST_NAMED_SITEMAPS = 50
USUAL_SITEMAP = "/sitemap.xml"
# So many pages in a row without any answer mean that the site is down, not those pages.
MOST_SILENCES = 10
SILENCES = ("connection", "dns", "timeout", "tls")


class _LeadsNowhereNew(Exception):
    """A redirect to another site, or to a page that needs no fetching."""


class Crawl:
    def __init__(self, crawler: Crawler, counts: CrawlCounts, watch: Watch) -> None:
        self.site, self.counts, self._watch, self._crawler = crawler.site, counts, watch, crawler
        self._started, self._today = now(), crawler.day_of(now())
        with transaction.atomic():
            revisits.start_afresh_if_changed(watch.crawler(lock=True), self.site)
        self.frontier = Frontier(self.site, self._today)
        self._given = normalised(crawler.url) or crawler.source
        self._settle_at(self.site.home or self._given)
        self._downloader = Downloader(crawler, self._given, watch)
        self._pipeline = Pipeline()
        # The crawler as it was when its rows or marks last changed.
        self._planner = crawler
        self._visits: list[Visit] = []
        self._skipped: list[SitePage] = []
        self._requests = self._silences = 0
        self._has_robots_sitemaps = False
        # The front page's visit, once it has answered.
        self.front: Visit | None = None

    def run(self) -> None:
        """Raises FieldmarkError if the front page cannot be had, and Stop if the frontier is not worked off."""
        with closing(self._downloader), closing(self._pipeline):
            self._watch.check()
            self._visit_front()
            try:
                while (pages := self._next_pages()) or self._pipeline.visits:
                    self._work_on(pages)
                    self._advance()
            except Stop:
                self._advance()
                self._advance()
                raise

    def _next_pages(self) -> list[SitePage]:
        return self.frontier.best(BATCH_PAGES, [visit.page.pk for visit in self._pipeline.visits])

    def _advance(self) -> None:
        for visit, reading in self._pipeline.advance():
            self._take(visit, reading)
            self._visits.append(visit)
        self._commit()
        self._pipeline.open_if_worthwhile(self.counts.fetched, (now() - self._started).total_seconds())

    def _settle_at(self, home: str) -> None:
        earliest = self._today - timedelta(days=self.site.max_days) if self.site.max_days else None
        hosts = frozenset(map(host_of, (self._given, self.site.home or home, home)))
        self.bounds = Bounds(home, hosts, self.site.section, earliest)

    def _visit_front(self) -> None:
        try:
            fetched, reading = self._read_front(self._given)
        except FetchError as error:
            # The old address of a site that has moved is given up in the end.
            if not self.site.home or error.kind == "busy":
                raise
            fetched, reading = self._read_front(self.site.home)
        home = normalised(fetched.url) or self._given
        self._settle_at(home)
        self.site.home = "" if home == self._given else home
        page = self.frontier.page_at(home)
        self.front = Visit(page, page.fetched_at is None, is_front=True)
        page.url, page.fetched_at = home, fetched.fetched_at
        if not fetched.unchanged:
            self.front.fetched = fetched
            self._take(self.front, reading)
            # It is never a story, so there is nothing to correct about it.
            page.signs = None
        seeds = self._seeds()
        with transaction.atomic():
            self._watch.crawler(lock=True)
            Site.objects.filter(pk=self.site.pk).update(home=self.site.home)
            self.frontier.pages.filter(key=page.key).update(depth=0)
            page.depth = 0
            revisits.queue(self.frontier, self.site, self.bounds, self._today)
            self.frontier.seed(seeds)
            if not fetched.unchanged and captures.has_changed(fetched, self._crawler, is_source=True):
                captures.keep(fetched, self._crawler)
        self._visits.append(self.front)
        self._commit()

    def _read_front(self, url: str) -> tuple[Fetched, PageContents]:
        for _ in range(MOST_REFRESHES):
            page = self.frontier.page_at(url)
            # An alarm is lifted only by a fresh look.
            is_known = url == page.url == self.bounds.home and not self._crawler.alarm
            fetched = self._downloader.fetch(url, page if is_known else None, self.bounds)
            self.counts.fetched += 1
            self._requests += 1
            reading = PageContents() if fetched.unchanged else read(fetched, PAGE, verdict=False, area=self.site.area)
            if not reading.sends_on_to:
                return fetched, reading
            url = reading.sends_on_to
        raise FetchError("redirects", "The front page keeps sending on; use the address that a browser ends up at.")

    def _seeds(self) -> list[Link]:
        home = self.bounds.home
        if self.site.area:
            return []
        named = [url for written in self._downloader.sitemaps(home) if (url := resolved(written, home))]
        self._has_robots_sitemaps = bool(named)
        urls = named[:MOST_NAMED_SITEMAPS] or [origin_of(home) + USUAL_SITEMAP]
        seeds = [Link(self.bounds.at_home(url), role=SITEMAP) for url in urls]
        if self.site.section and (section := resolved(self.site.section, home)) and key_of(section) != key_of(home):
            seeds.append(Link(section))
        return seeds

    def _work_on(self, pages: list[SitePage]) -> None:
        until, size = time.monotonic() + BATCH_SECONDS, 0
        indexes_left = QUICK_BATCH_INDEXES if self._pipeline.is_open else 1
        for page in pages:
            self._watch.check()
            if self.frontier.skips(page):
                self._skipped.append(page)
                continue
            if self._requests >= (most := self.site.max_pages):
                raise Stop(f"It stopped at its limit of {counted(most, 'page')}.")
            visit = self._visit(page)
            size += len(visit.fetched.data) if visit.fetched else 0
            was_redirected = visit.page is not page
            indexes_left -= self._read(visit, may_lag=not was_redirected)
            if self._silences >= MOST_SILENCES:
                raise Stop("It stopped because the site no longer answered.")
            if was_redirected or not indexes_left or size > BATCH_BYTES or time.monotonic() > until:
                return

    def _visit(self, page: SitePage) -> Visit:
        visit = Visit(page, page.signs is None and page.state != SitePage.INDEX)
        url, known = self.bounds.at_home(page.url), page if page.state == SitePage.INDEX else None
        try:
            fetched = self._downloader.fetch(url, known, self.bounds, page.role, partial(self._vet, page))
            visit = self._arrived(visit, fetched)
        except _LeadsNowhereNew:
            page.state, page.fetched_at, page.error = SitePage.OTHER, now(), ""
        except FetchError as error:
            if ends_the_run(error, url, self.bounds, page.role):
                self.counts.errors[error.kind] += 1
                raise Stop("It stopped because the site asked for a pause.", error.retry_after) from None
            self._requests += error.kind != "robots" and not self._is_guess(page)
            self._note_failure(visit, error.kind)
            return visit
        self._silences = 0
        self.counts.fetched += 1
        self._requests += 1
        return visit

    def _read(self, visit: Visit, may_lag: bool) -> bool:
        """Returns whether it was a page other than a story, and so is likely to change the frontier."""
        page = visit.page
        if visit.fetched:
            # A page of the menu stays an index on a day when it opens with a long piece.
            is_section = page.state == SitePage.INDEX and page.depth <= 1 and page.patience == 1
            verdict = False if is_section and page.is_story_by_hand is None else page.is_story_by_hand
            job = (visit.fetched, page.role, self.site.rule, verdict, self.site.area)
            if may_lag and self._pipeline.is_open and self.frontier.expects_story(page):
                self._pipeline.add(visit, job)
                return False
            self._take(visit, attempt(job))
        self._visits.append(visit)
        return visit.fetched is not None and page.state != SitePage.STORY

    def _is_guess(self, page: SitePage) -> bool:
        """It is no error if there is no sitemap in the usual place."""
        is_usual = page.role == SITEMAP and target_of(page.url) == USUAL_SITEMAP
        return is_usual and page.state != SitePage.INDEX and not self._has_robots_sitemaps

    def _vet(self, page: SitePage, redirect: str) -> None:
        url = normalised(redirect)
        if url is None or (page.role == PAGE and (is_media(url) or not self.bounds.is_inside(url))):
            raise _LeadsNowhereNew
        if page.patience != 1 and page.role == PAGE and key_of(url) == key_of(self.bounds.home) != page.key:
            raise FetchError("not_found", "A story's address led back to the front page.")
        if key_of(url) != page.key:
            pending = (visit.page for visit in self._visits + self._pipeline.visits if visit.page.key == key_of(url))
            other = next(pending, None) or self.frontier.page_at(url)
            if other.state == SitePage.STORY or (other.fetched_at and other.fetched_at >= self._started):
                raise _LeadsNowhereNew

    def _arrived(self, visit: Visit, fetched: Fetched) -> Visit:
        """After a redirect, the visit is that of the page where it ended."""
        page, url = visit.page, normalised(fetched.url) or visit.page.url
        if key_of(url) != page.key and page.role == PAGE and not page.row_id and not fetched.unchanged:
            page.state, page.fetched_at = SitePage.OTHER, fetched.fetched_at
            self._visits.append(visit)
            page = self.frontier.page_at(url, depth=page.depth, via=page.via, is_archive=page.is_archive)
            visit = Visit(page, page.fetched_at is None)
        if page.role != PAGE:
            # A feed or sitemap that redirects only for now may lead elsewhere next time.
            url = normalised(fetched.moved_to) or self.bounds.at_home(page.url)
        if url != page.url:
            page.etag = page.last_modified = ""
        page.url, page.fetched_at, page.tries, page.error = url, fetched.fetched_at, 0, ""
        visit.fetched = None if fetched.unchanged else fetched
        return visit

    def _take(self, visit: Visit, reading: PageContents | None) -> None:
        if reading is None:
            visit.fetched = None
            self._note_failure(visit, "unreadable")
        else:
            taking.take(visit, reading, self.site, self.bounds, self.counts)

    def _note_failure(self, visit: Visit, kind: str) -> None:
        page = visit.page
        page.fetched_at, page.error = now(), kind
        if self._is_guess(page):
            page.state = SitePage.OTHER
            return
        taking.take_failure(page, kind, self.counts)
        if kind != "robots":
            self._silences = self._silences + 1 if kind in SILENCES else 0

    def _commit(self) -> None:
        fresh = stories.sift(self.site.crawler_id, self._visits)
        while True:
            planned = stories.plan(self._planner, fresh)
            with transaction.atomic():
                if self._watch.locked_revision() == self._planner.revision:
                    stories.write(self._planner, fresh, planned)
                    self.frontier.write(self._visits, self._skipped)
                    Site.objects.filter(pk=self.site.pk).update(yields=self.frontier.yields.to_data())
                    break
            self._planner = self._watch.crawler()
        self.counts.new += planned.changes.count("new")
        self.counts.held += planned.changes.held
        self._visits, self._skipped = [], []
