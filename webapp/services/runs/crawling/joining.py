"""Joins the pages of a story. The first has the row, and its later pages have none.

They are fetched at once. If one fails, or the run ends before it, the story is published as far as it goes, and that
page waits in the frontier with the key of the first.
"""

from dataclasses import replace

from crawlers.spider import edits, overlap, paging
from crawlers.spider.duplicates import key_of
from crawlers.spider.paging import Pager, StoryPage
from crawlers.spider.priority import PATIENCE_WITH_HEADLINES
from crawlers.spider.reading import PageContents
from crawlers.stories.text import CUT_SHORT, NO_TEXT
from webapp.models.sites import SitePage
from webapp.services.runs.crawling.fetching import CrawlStopped
from webapp.services.runs.crawling.story_pages import StoryPages, version_of
from webapp.services.runs.crawling.visits import Visit
from webapp.services.runs.plans import StoryEdit


def join_pages(pages: StoryPages, visit: Visit) -> None:
    """Give the visit's story the text of its further pages."""
    story = visit.contents.story
    assert story
    texts = _read_on(pages, visit, heading_of(visit))
    if texts or not visit.is_whole:
        title = visit.page.title = paging.without_page_number(story.title)
        text = paging.joined([story.text, *texts])
        visit.contents.story = replace(story, title=title, text=text, doubt=_doubt_after(story.doubt, texts))


def add_missing_page(pages: StoryPages, missing: SitePage) -> None:
    """Add a page that an earlier run could not get, and those after it, to their stored story."""
    first = pages.with_key(missing.first_key)
    if not (first and first.row_id):
        return
    before = Visit(first, is_first=False, contents=PageContents(paging=Pager(next=missing.url)))
    texts = _read_on(pages, before, stored_heading(pages, first))
    row = pages.row_of(first).row
    if texts and overlap.are_alike(texts[0], row.parts.get("text", "")):
        # The story has moved, and kept the text of its old pages. A look takes all the new ones together.
        first.look_at = first.fetched_at
        pages.keep(first)
    elif texts:
        parts = row.parts | {"text": paging.joined([row.parts.get("text", ""), *texts])}
        pages.edit(first, StoryEdit(replace(row, parts=parts, doubt=_doubt_after(row.doubt, texts))))
        pages.batch.further_pages += before.further_pages


def heading_of(visit: Visit) -> StoryPage:
    story = version_of(visit)
    return StoryPage(story.url, story.title, story.date, visit.contents.window_title, visit.contents.canonical)


def stored_heading(pages: StoryPages, page: SitePage) -> StoryPage:
    story = pages.stored(page)
    return StoryPage(story.url, story.title, story.date)


def _doubt_after(doubt: str, further_texts: list[str]) -> str:
    # A first page is shorter than its markup says that the story is.
    if doubt == CUT_SHORT and further_texts:
        return ""
    return doubt


def _read_on(pages: StoryPages, visit: Visit, heading: StoryPage) -> list[str]:
    """Return the texts of the pages that follow. The single-page view stands in for any that cannot be had."""
    texts = []
    first = visit.page
    seen = {first.key}
    single = visit.contents.paging.single
    url = visit.contents.paging.next or single
    while url and key_of(url) not in seen and len(seen) < paging.MOST_PAGES:
        seen.add(key_of(url))
        page = pages.at(url, first)
        is_in_story = page.state == SitePage.LATER_PAGE or page.row_id is not None
        if _is_known_as_other(pages, page, heading):
            break
        later = _read_later_page(pages, page)
        if later is None:
            if not is_in_story:
                page.first_key = first.key
                page.patience = PATIENCE_WITH_HEADLINES
                pages.keep(page)
            visit.is_whole = False
            url = single
            continue
        story = later.contents.story
        if not (later.fetched and story and paging.continues(heading, heading_of(later))):
            break
        _make_later_page(pages, later.page, first)
        if story.doubt == NO_TEXT or edits.is_barrier(story.text):
            visit.is_whole = False
            break
        texts.append(story.text)
        visit.further_pages.append(later.fetched)
        url = None if url == single else later.contents.paging.next
    return texts


def _is_known_as_other(pages: StoryPages, page: SitePage, heading: StoryPage) -> bool:
    """Tell without a request that it is another story, or a list, as a pager in the side column leads to."""
    if page.row_id:
        return not paging.continues(heading, stored_heading(pages, page)._replace(window_title=heading.title))
    if page.state == SitePage.INDEX and not page.first_key:
        return not paging.names_story(page.title, heading)
    return False


def _read_later_page(pages: StoryPages, page: SitePage) -> Visit | None:
    """Fetch what may be a further page, or return None if it cannot be had now."""
    try:
        visit = pages.visit(page)
    except CrawlStopped as stop:
        pages.source.stop = stop
        return None
    if visit.page.error:
        return None
    if visit.fetched and not visit.contents.story:
        # A last page may be too short to pass for a story.
        return replace(visit, contents=pages.source.read_story(visit.fetched, True))
    return visit


def _make_later_page(pages: StoryPages, page: SitePage, first: SitePage) -> None:
    if page.row_id and not first.row_id:
        # It was stored before the first page could be had, and the whole story keeps that id.
        first.row_id = page.row_id
        page.row_id = None
    pages.retire(page, SitePage.LATER_PAGE)
