"""The loop: the front page, then the best of the frontier, until it is empty or a limit is reached."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.addresses import host_of, is_media, normalised, origin_of, target_of
from crawlers.site_starts import STORY
from crawlers.sources import Fetched, FetchError
from crawlers.spider.bounds import Bounds
from crawlers.spider.counts import CrawlCounts
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import PAGE, SITEMAP, Link, resolved
from crawlers.spider.pipeline import ReadingPipeline
from crawlers.spider.priority import BACKLOG
from crawlers.spider.reading import PageContents, PageToRead, read, try_to_read
from webapp.models import Crawler
from webapp.models.sites import Site, SitePage
from webapp.services.captures import captures
from webapp.services.runs import store
from webapp.services.runs.crawling import looks, revisits, visits
from webapp.services.runs.crawling.fetching import CrawlMonitor, CrawlStopped, Downloader, asks_for_long_pause
from webapp.services.runs.crawling.frontier import Frontier
from webapp.services.runs.crawling.start import CrawlStart, OpenedSection
from webapp.services.runs.crawling.stories import StoryKeeper
from webapp.services.runs.crawling.story_pages import StoryPages
from webapp.services.runs.crawling.updates import RecentStories
from webapp.services.runs.crawling.visits import CrawlBatch, Visit
from webapp.services.runs.leases import Lease
from webapp.wording import counted

# A batch of stories ends at any of these. Any other page ends it at once, as it changes the frontier.
BATCH_PAGES = 100
BATCH_SECONDS = 0.5
BATCH_BYTES = 4_000_000
# A crawl so quick that its commits count takes several index pages at a time.
QUICK_BATCH_INDEXES = 5
MOST_NAMED_SITEMAPS = 50
USUAL_SITEMAP = "/sitemap.xml"
# So many pages in a row without any answer mean that the site is down, not those pages.
MOST_UNANSWERED = 10
NO_ANSWER = ("connection", "dns", "proxy", "timeout", "tls")


class _LeadsNowhereNew(Exception):
    """A redirect that is not followed: to another site, or to a page that needs no fetching."""


class Crawl:
    """One run's walk over a site."""

    def __init__(self, lease: Lease, crawler: Crawler) -> None:
        self.site = crawler.site
        self.counts = CrawlCounts()
        # The front page's visit once it has answered, or why it could not be had.
        self.front: Visit | None = None
        self.front_error: FieldmarkError | None = None
        self.opened = OpenedSection()
        # Why the frontier was not worked off.
        self.stop: CrawlStopped | None = None

        self._lease = lease
        self._crawler = crawler
        self.started = now()
        self.day_of = crawler.day_of
        self._today = self.day_of(now())
        self._address = normalised(crawler.url) or crawler.shown_url
        with transaction.atomic():
            revisits.start_afresh_if_changed(store.lock_leased(lease), self.site)
        self.frontier = Frontier(self.site, self._today)
        self.bounds = self._bounds_at(self.site.home or self._address)
        self._earlier_hosts = self.bounds.hosts

        self._monitor = CrawlMonitor(lease, crawler, self.counts)
        self._downloader = Downloader(crawler, self._address, self._monitor)
        self._pipeline = ReadingPipeline[Visit]()
        self._recent = RecentStories(self)
        self._begin_batch()
        self._is_caught_up = bool(crawler.record_count) and not self.frontier.queued.exists()
        self._requests = 0
        self._requests_for_looks = 0
        self._unanswered = 0
        self._has_named_sitemaps = False

    @property
    def has_just_moved(self) -> bool:
        return host_of(self.bounds.home) not in self._earlier_hosts

    @property
    def has_lost_contact(self) -> bool:
        """Whether the site has stopped answering, and not only at pages where it never did."""
        return (
            self._unanswered >= MOST_UNANSWERED and self.counts.failed_pages.count_fresh(NO_ANSWER) >= MOST_UNANSWERED
        )

    def batches(self) -> Generator[CrawlBatch, None, None]:
        """Crawl the site. Each batch must be stored, with `write`, before the next is asked for."""
        with closing(self._downloader), closing(self._pipeline):
            try:
                yield from self._walk()
            except CrawlStopped as stop:
                self.stop = stop
                # What has been fetched is still read and stored.
                while self._batch.visits or self._batch.skipped or self._pipeline.waiting:
                    yield self._end_batch()

    def write(self, batch: CrawlBatch, plan: store.Plan, edits: store.Plan) -> None:
        """Write a batch's pages. Call it in the transaction that has written the plans for new and edited rows."""
        for visit, row in zip(batch.new_stories, plan.rows, strict=True):
            visit.page.row_id = row.pk
        self.frontier.write(batch.visits, batch.skipped)
        self.counts.new += plan.changes.count("new") + edits.changes.count("new")
        self.counts.changed += edits.changes.count("changed")
        self.counts.doubles += len(edits.changes.left)
        self.counts.held += plan.changes.held

    def _walk(self) -> Iterator[CrawlBatch]:
        self._monitor.check()
        try:
            self._visit_front()
        except store.LeaseLost:
            raise
        except FieldmarkError as error:
            self.front_error = error
            return
        looks.upgrade_stories(self._lease, self.frontier.pages, self._today)
        yield self._end_batch()
        while True:
            pages = self.frontier.best(BATCH_PAGES, under_way=[visit.page.pk for visit in self._pipeline.waiting])
            # Today's links come first, then stored stories, and then what earlier runs have left.
            of_today = [page for page in pages if (page.priority or 0) > -BACKLOG / 2]
            due = [] if of_today else self._due_looks(has_backlog=bool(pages))
            if not (pages or due or self._pipeline.waiting):
                return
            if not due:
                self._fill_batch(of_today or pages)
            elif not self._pipeline.waiting:
                self._look_again(due)
            yield self._end_batch()
            if self.stop:
                raise self.stop
            self._pipeline.open_if_worthwhile(self.counts.fetched, (now() - self.started).total_seconds())

    def _begin_batch(self) -> None:
        self._batch = CrawlBatch()
        self._keeper = StoryKeeper(StoryPages(self, self._batch), self._recent, self._today)

    def _end_batch(self) -> CrawlBatch:
        batch = self._batch
        self._take_from_pipeline()
        if any(map(_leads_to_further_pages, batch.visits)):
            # Those pages may be among the ones that are still being read.
            self._take_from_pipeline()
        self._keeper.settle_batch(self._is_caught_up)
        self._begin_batch()
        return batch

    def _take_from_pipeline(self) -> None:
        for visit, contents in self._pipeline.advance():
            self._note_contents(visit, contents)
            self._batch.visits.append(visit)

    # The front page

    def _visit_front(self) -> None:
        start = CrawlStart(self._crawler, self._address, self.frontier, self._fetch_start_page)
        fetched, contents = start.read_first_page()
        self.opened = start.open_section(fetched)
        home = normalised(fetched.url) or self._address
        self.bounds = self._bounds_at(home)
        self.site.home = "" if home == self._address else home

        self.front = self._note_start_page(fetched, contents, is_front=True)
        started_at = [self.front]
        section_page = self.opened.fetched
        if section_page:
            started_at.append(self._note_start_page(section_page, read(section_page, PAGE, verdict=False)))

        seeds = self._find_seeds()
        with transaction.atomic():
            store.lock_leased(self._lease)
            Site.objects.filter(pk=self.site.pk).update(home=self.site.home)
            self.frontier.pages.filter(key__in=[visit.page.key for visit in started_at]).update(depth=0)
            revisits.queue_revisits(self.frontier, self.site, self.bounds, self._today)
            self.frontier.seed(seeds)
            looks.make_latest_due(self._crawler, self._today)
            if not fetched.unchanged and captures.has_changed(fetched, self._crawler, is_source=True):
                captures.keep(fetched, self._crawler)
        self._batch.visits += started_at

    def _note_start_page(self, fetched: Fetched, contents: PageContents, is_front: bool = False) -> Visit:
        url = normalised(fetched.url) or self._address
        page = self.frontier.page_at(url)
        visit = Visit(page, is_first=page.fetched_at is None, is_front=is_front)
        page.url = url
        page.fetched_at = fetched.fetched_at
        page.depth = 0
        if not fetched.unchanged:
            visit.fetched = fetched
            self._note_contents(visit, contents)
            # It is never a story, so there is nothing to correct about it.
            page.signs = None
        return visit

    def _fetch_start_page(self, url: str, known: SitePage | None) -> Fetched:
        fetched = self._downloader.fetch(url, known, self.bounds)
        self.counts.fetched += 1
        self._requests += 1
        return fetched

    def _bounds_at(self, home: str) -> Bounds:
        earliest = None
        if self.site.max_days:
            earliest = self._today - timedelta(days=self.site.max_days)
        hosts = frozenset(map(host_of, (self._address, self.site.home or home, home)))
        return Bounds(home, hosts, self.opened.section, earliest)

    def _find_seeds(self) -> list[Link]:
        """Return where else to begin: at the sitemaps, and at the story whose address the site was added by."""
        if self.site.area:
            return []
        home = self.bounds.home
        named = list(filter(None, (resolved(written, home) for written in self._downloader.sitemaps(home))))
        self._has_named_sitemaps = bool(named)
        sitemaps = named[:MOST_NAMED_SITEMAPS] or [origin_of(home) + USUAL_SITEMAP]
        seeds = [Link(self.bounds.at_home(url), role=SITEMAP) for url in sitemaps]
        if self.site.address_kind == STORY and not self.site.section:
            seeds.append(Link(self._address))
        return seeds

    # The other pages

    def _fill_batch(self, pages: list[SitePage]) -> None:
        """Visit these pages in order, until the batch is full or the frontier is likely to have changed."""
        deadline = time.monotonic() + BATCH_SECONDS
        size = 0
        indexes_left = QUICK_BATCH_INDEXES if self._pipeline.is_open else 1
        for page in pages:
            self._monitor.check()
            if self.frontier.skips(page):
                self._batch.skipped.append(page)
                continue
            self._check_limits()
            visit = self._fetch(page)
            was_redirected = visit.page is not page
            if visit.fetched:
                size += len(visit.fetched.data)
            if visit.fetched and self._pipeline.is_open and not was_redirected and self.frontier.expects_story(page):
                self._pipeline.add(visit, self._to_read(visit))
            else:
                self._read_now(visit)
                if visit.fetched and visit.page.state != SitePage.STORY:
                    indexes_left -= 1
            self._check_answers()
            has_changed_frontier = was_redirected or not indexes_left or _leads_to_further_pages(visit)
            if has_changed_frontier or size > BATCH_BYTES or time.monotonic() > deadline:
                return

    def _check_limits(self) -> None:
        if self.stop:
            raise self.stop
        if self._requests >= self.site.max_pages:
            raise CrawlStopped(f"It stopped at its limit of {counted(self.site.max_pages, 'page')}.")

    def _check_answers(self) -> None:
        if self._unanswered >= MOST_UNANSWERED:
            raise CrawlStopped("It stopped because the site no longer answered.")

    def _download(self, page: SitePage, is_conditional: bool, check_redirect: Callable[[str], None]) -> Fetched | None:
        """Make a request and count it. Return None if `check_redirect` finds that it leads nowhere new."""
        url = self.bounds.at_home(page.url)
        fetched = None
        try:
            with suppress(_LeadsNowhereNew):
                known = page if is_conditional else None
                fetched = self._downloader.fetch(url, known, self.bounds, page.role, check_redirect)
        except FetchError as error:
            if asks_for_long_pause(error, url, self.bounds, page.role):
                self.counts.add_failure(url, error.kind, str(error))
                raise CrawlStopped("It stopped because the site asked for a pause.", error.retry_after) from None
            if error.kind != "robots" and not self._is_guessed_sitemap(page):
                self._requests += 1
                self._unanswered = self._unanswered + 1 if error.kind in NO_ANSWER else 0
            raise
        self._unanswered = 0
        self.counts.fetched += 1
        self._requests += 1
        return fetched

    def _fetch(self, page: SitePage) -> Visit:
        visit = Visit(page, is_first=page.signs is None and page.state != SitePage.INDEX)
        try:
            fetched = self._download(page, page.state == SitePage.INDEX, partial(self._check_redirect, page))
        except FetchError as error:
            self._note_failure(page, error.kind, str(error))
            return visit
        if fetched:
            return self._note_arrival(visit, fetched)
        page.state = SitePage.OTHER
        page.fetched_at = now()
        page.error = ""
        return visit

    def _check_redirect(self, page: SitePage, redirect: str) -> None:
        """Raise an error if the redirect is not worth following."""
        url = normalised(redirect)
        if url is None or (page.role == PAGE and (is_media(url) or not self.bounds.is_inside(url))):
            raise _LeadsNowhereNew
        key = key_of(url)
        if key == page.key:
            return
        if page.role == PAGE and visits.looks_like_story(page) and key == key_of(self.bounds.home):
            raise FetchError("not_found", "A story's address led back to the front page.")
        unstored = (visit.page for visit in self._batch.visits + self._pipeline.waiting if visit.page.key == key)
        target = next(unstored, None) or self.frontier.page_at(url)
        if target.state == SitePage.STORY or (target.fetched_at and target.fetched_at >= self.started):
            raise _LeadsNowhereNew

    def _note_arrival(self, visit: Visit, fetched: Fetched) -> Visit:
        """Note a good answer. After a redirect, the visit that is returned is that of the page where it ended."""
        page = visit.page
        url = normalised(fetched.url) or page.url
        if key_of(url) != page.key and page.role == PAGE and not page.row_id and not fetched.unchanged:
            page.state = SitePage.OTHER
            page.fetched_at = fetched.fetched_at
            self._batch.visits.append(visit)
            page = self.frontier.page_at(url, depth=page.depth, via=page.via, is_archive=page.is_archive)
            visit = Visit(page, is_first=page.fetched_at is None)
        if page.role != PAGE:
            # A feed or sitemap that redirects only for now may lead elsewhere next time.
            url = normalised(fetched.moved_to) or self.bounds.at_home(page.url)
        if url != page.url:
            page.etag = page.last_modified = ""
        page.url = url
        page.fetched_at = fetched.fetched_at
        if fetched.unchanged:
            page.tries = 0
            page.error = ""
        else:
            visit.fetched = fetched
        return visit

    def _read_now(self, visit: Visit) -> None:
        if visit.fetched:
            self._note_contents(visit, try_to_read(self._to_read(visit)))
        self._batch.visits.append(visit)

    def _to_read(self, visit: Visit) -> PageToRead:
        assert visit.fetched
        page = visit.page
        verdict = page.is_story_by_hand
        # A page of the menu stays an index on a day when it opens with a long piece.
        if verdict is None and page.state == SitePage.INDEX and page.depth <= 1 and not visits.looks_like_story(page):
            verdict = False
        return PageToRead(visit.fetched, page.role, self.site.rule, verdict, self.site.area, self._crawler.zone_name)

    def _note_contents(self, visit: Visit, contents: PageContents | None) -> None:
        if contents is None:
            visit.fetched = None
            self._note_failure(visit.page, "unreadable")
        else:
            visit.page.tries = 0
            visit.page.error = ""
            visits.note_contents(visit, contents, self.site, self.bounds, self.counts)

    def _note_failure(self, page: SitePage, kind: str, reason: str = "") -> None:
        page.fetched_at = now()
        if self._is_guessed_sitemap(page):
            page.error = kind
            page.state = SitePage.OTHER
        else:
            visits.note_failure(page, kind, reason, self.counts)

    def _is_guessed_sitemap(self, page: SitePage) -> bool:
        """Return whether it is only the usual place for a sitemap, where it is no error to find none."""
        is_usual = page.role == SITEMAP and target_of(page.url) == USUAL_SITEMAP
        return is_usual and page.state != SitePage.INDEX and not self._has_named_sitemaps

    # Stored stories, and the requests that `StoryKeeper` needs

    def _due_looks(self, has_backlog: bool) -> list[SitePage]:
        room = self.site.max_pages - self._requests
        if has_backlog:
            room = min(room, self.site.max_pages // looks.PAGES_A_LOOK - self._requests_for_looks)
        if room <= 0:
            return []
        return looks.due(self.frontier.pages, self.started, min(room, BATCH_PAGES))

    def _look_again(self, pages: list[SitePage]) -> None:
        """Look at these stories until one needs more than a request, or the batch is full."""
        deadline = time.monotonic() + BATCH_SECONDS
        size = 0
        for page in pages:
            before = self._requests
            visit = self._keeper.look(page)
            self._requests_for_looks += self._requests - before
            self._check_answers()
            if visit.fetched:
                size += len(visit.fetched.data)
            is_simple = self._requests - before <= 1 and self._batch.visits[-1] is visit
            if not is_simple or size > BATCH_BYTES or time.monotonic() > deadline:
                return

    def visit(self, page: SitePage) -> Visit:
        self._check_limits()
        self._monitor.check()
        visit = self._fetch(page)
        self._read_now(visit)
        return visit

    def fetch_again(self, page: SitePage, is_conditional: bool, stop_at: str = "") -> Fetched | None:
        self._check_limits()
        self._monitor.check()
        try:
            return self._download(page, is_conditional, partial(self._check_move, stop_at))
        except FetchError as error:
            # A story that has been removed or closed since is no fault of the run.
            if error.kind not in looks.CLOSED_STORY_ERRORS:
                self.counts.add_failure(self.bounds.at_home(page.url), error.kind, str(error), page.tries)
            raise

    def _check_move(self, stop_at: str, redirect: str) -> None:
        url = normalised(redirect)
        if url is None or is_media(url) or not self.bounds.is_inside(url) or key_of(url) == key_of(self.bounds.home):
            raise FetchError("not_found", "A story's address led away from the site's stories.")
        if key_of(url) == stop_at:
            raise _LeadsNowhereNew

    def read_story(self, fetched: Fetched, verdict: bool | None) -> PageContents:
        page = PageToRead(fetched, PAGE, self.site.rule, verdict, None, self._crawler.zone_name)
        return try_to_read(page) or PageContents()


def _leads_to_further_pages(visit: Visit) -> bool:
    return bool(visit.contents.paging or visit.page.first_key)
