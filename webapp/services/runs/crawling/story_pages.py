"""A batch's pages and stored stories while its stories are settled, with the further requests that this takes.

A page must be one object throughout a batch, or what is written last would undo the rest.
"""

from datetime import date, datetime
from typing import Protocol

from crawlers.sources import Fetched
from crawlers.spider.bounds import Bounds
from crawlers.spider.edits import StoryVersion
from crawlers.spider.reading import PageContents
from crawlers.stories.text import UNRELATED
from webapp.models import SourceRow
from webapp.models.sites import Site, SitePage
from webapp.services.runs.changes import fill
from webapp.services.runs.crawling import looks, visits
from webapp.services.runs.crawling.fetching import CrawlStopped
from webapp.services.runs.crawling.frontier import Frontier
from webapp.services.runs.crawling.visits import CrawlBatch, Visit
from webapp.services.runs.plans import StoryEdit


class PageSource(Protocol):
    """The crawl, through which all requests go. Both ways to fetch raise CrawlStopped at its limits."""

    bounds: Bounds
    frontier: Frontier
    site: Site
    started: datetime
    # Once this is set, no further request is made, and the crawl ends with the batch.
    stop: CrawlStopped | None

    def day_of(self, moment: datetime) -> date:
        """Return the day in the site's time zone."""

    def visit(self, page: SitePage) -> Visit:
        """Fetch and read a page as if it were its turn, and add it to the batch."""

    def fetch_again(self, page: SitePage, is_conditional: bool, stop_at: str = "") -> Fetched | None:
        """Fetch a page and leave it as it is, or raise FetchError. Give None if it redirects to the key `stop_at`."""

    def read_story(self, fetched: Fetched, verdict: bool | None) -> PageContents:
        """Read a page. `verdict` says whether it is a story, if that is settled already."""


class StoryPages:
    """Nothing here writes. It adds to the batch."""

    def __init__(self, source: PageSource, batch: CrawlBatch) -> None:
        self.source = source
        self.batch = batch
        self._rows: dict[int, SourceRow] = {}

    def at(self, url: str, near: SitePage) -> SitePage:
        """Return the page at an address that `near` leads to."""
        return self.current(self.source.frontier.page_at(url, depth=near.depth, via=near.via))

    def with_key(self, key: str | None) -> SitePage | None:
        page = self.source.frontier.pages.filter(key=key).first()
        return page and self.current(page)

    def current(self, page: SitePage) -> SitePage:
        """Return the batch's object for a page that was just loaded, if it has one."""
        visit = self.visit_in_batch(page)
        return visit.page if visit else page

    def keep(self, page: SitePage) -> None:
        """Have the page written with the batch."""
        if not self.visit_in_batch(page):
            self.batch.visits.append(Visit(page, is_first=False))

    def visit_in_batch(self, page: SitePage) -> Visit | None:
        return next((visit for visit in reversed(self.batch.visits) if visit.page.key == page.key), None)

    def visit(self, page: SitePage) -> Visit:
        """Return the page's visit, which is made now if need be. If the crawl must stop, the next run begins there."""
        visit = self.visit_in_batch(page)
        if visit and visit.fetched:
            return visit
        if page.error and self.was_asked_for(page):
            return Visit(page, is_first=False)
        page.etag = page.last_modified = ""
        try:
            return self.source.visit(page)
        except CrawlStopped:
            self.keep(page)
            raise

    def was_asked_for(self, page: SitePage) -> bool:
        """Tell whether this run has fetched the page, or tried to."""
        return page.fetched_at is not None and page.fetched_at >= self.source.started

    def row_of(self, page: SitePage) -> SourceRow:
        """Return the page's row, with the edits of this batch."""
        assert page.row_id
        if page.row_id not in self._rows:
            self._rows[page.row_id] = SourceRow.objects.get(pk=page.row_id)
        return self._rows[page.row_id]

    def stored(self, page: SitePage) -> StoryVersion:
        return looks.stored_version(page.url, self.row_of(page))

    def edit(self, page: SitePage, edit: StoryEdit) -> None:
        row = self.row_of(page)
        earlier = self.batch.edits.get(row.pk, edit)
        self.batch.edits[row.pk] = StoryEdit(edit.row, edit.page or earlier.page)
        fill(row, edit.row)
        page.announcements = 0
        page.title = edit.row.parts.get("title", "")

    def retire(self, page: SitePage, state: str) -> None:
        """Give up a page whose story another record has. If it has a record too, that is gone from now on."""
        if page.row_id:
            self.batch.doubles.append(page.row_id)
        visits.forget_story(page, state)


def version_of(visit: Visit) -> StoryVersion:
    """Return the story that was read, without a date or a text that cannot be relied on."""
    story = visit.contents.story
    assert story
    day = "" if story.has_relative_date else story.date or ""
    # A text that only seems unrelated to a new headline can still be compared with the stored one.
    text = story.text if story.doubt in ("", UNRELATED) else ""
    return StoryVersion(visit.page.url, story.title, day, text)
