"""What one fetched document holds for a crawl."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from crawlers import formats
from crawlers.addresses import normalised
from crawlers.errors import FieldmarkError
from crawlers.sources import Fetched
from crawlers.spider import links, sitemaps
from crawlers.spider.area import Area, find_area
from crawlers.spider.links import FEED, PAGE, SITEMAP, Link, base_of, canonical_of, links_in, refresh_target
from crawlers.spider.paging import Pager, paging_of
from crawlers.stories import Story, is_story, parse_html
from crawlers.stories.outline import outline_of
from crawlers.stories.reading import story_in
from crawlers.stories.signs import signs_in
from crawlers.values.locales import load_time_zone

LONGEST_TITLE = 300
_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")
_CHANGE_PARTS = ("updated", "atom:updated", "modified", "dcterms:modified", "date_modified", "published")

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class PageContents:
    # Blank for a document that is of no use to a crawl.
    role: str = ""
    links: list[Link] = field(default_factory=list)
    # Those inside the part that was pointed at. None if there is no such part.
    area_links: list[Link] | None = None
    feeds: list[Link] = field(default_factory=list)
    title: str = ""
    signs: dict[str, Any] | None = None
    story: Story | None = None
    canonical: str | None = None
    sends_on_to: str | None = None
    # Of a story: its other pages, and its `<title>`.
    paging: Pager = field(default_factory=Pager)
    window_title: str = ""


class PageToRead(NamedTuple):
    """The arguments of `read`."""

    fetched: Fetched
    role: str
    rule: Any
    verdict: bool | None
    area: Area | None
    timezone: str | None = None


def try_to_read(page: PageToRead) -> PageContents | None:
    """Read a document, or return None if it cannot be read."""
    try:
        return read(*page)
    except FieldmarkError:
        return None
    except Exception as error:
        # One odd page that trips a library would otherwise head the frontier, and end every run.
        logger.warning("A page could not be read: %r", error)
        return None


def read(
    fetched: Fetched,
    role: str,
    rule: Any = None,
    verdict: bool | None = None,
    area: Area | None = None,
    timezone: str | None = None,
) -> PageContents:
    """Read a page, a feed or a sitemap. `verdict` says whether a page is a story, if that is settled already."""
    url = normalised(fetched.url) or fetched.url
    kind = _media_type(fetched.content_type)
    if role == SITEMAP or (kind not in _PAGE_TYPES and sitemaps.is_sitemap(fetched.data)):
        return PageContents(SITEMAP, sitemaps.sitemap_links(fetched.data, url))
    if role == FEED:
        return PageContents(FEED, feed_links(fetched, timezone))
    if kind in _PAGE_TYPES:
        return _read_page(parse_html(fetched.data, fetched.content_type), url, fetched, rule, verdict, area, timezone)
    if kind.endswith(("xml", "feed+json")):
        with suppress(FieldmarkError):
            return PageContents(FEED, feed_links(fetched, timezone))
    return PageContents()


def is_page_type(content_type: str | None) -> bool:
    return _media_type(content_type) in _PAGE_TYPES


def _media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def _read_page(
    tree: HtmlElement,
    url: str,
    fetched: Fetched,
    rule: Any,
    verdict: bool | None,
    area: Area | None,
    timezone: str | None,
) -> PageContents:
    target = refresh_target(tree, url)
    if target:
        return PageContents(sends_on_to=target)
    base = base_of(tree, url)
    outline = outline_of(tree, url)
    signs = signs_in(outline, tree)
    contents = PageContents(PAGE, links_in(tree, base), signs=signs)
    if verdict is None:
        verdict = is_story(signs, rule)
    contents.title = " ".join((tree.findtext(".//title") or "").split())[:LONGEST_TITLE]
    if verdict:
        contents.window_title = contents.title
        contents.paging = paging_of(tree, url, base)
        contents.canonical = canonical_of(tree, base)
        # Last, because it may alter the tree.
        contents.story = story_in(outline, tree, fetched.fetched_at, timezone)
        contents.title = contents.story.title
        return contents
    contents.feeds = links.feed_links(tree, base)
    part = find_area(tree, area) if area else None
    if part is not None:
        contents.area_links = links_in(part, base)
    return contents


def feed_links(fetched: Fetched, timezone: str | None) -> list[Link]:
    found = []
    for row in formats.read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at).rows:
        url = row.link and normalised(row.link)
        if url:
            link = Link(url, row.parts.get("title", "")[: links.LONGEST_TEXT])
            if row.published:
                link.day = _local_day(row.published, timezone)
            link.changed_at = links.moment_of(next(filter(None, map(row.parts.get, _CHANGE_PARTS)), ""))
            found.append(link)
    return found


def _local_day(published: str, timezone: str | None) -> date:
    moment = datetime.fromisoformat(published)
    # Midnight in UTC is how a day without a time is written.
    if moment.time() == time() or moment.year in (date.min.year, date.max.year):
        return moment.date()
    return moment.astimezone(load_time_zone(timezone or "UTC")).date()
