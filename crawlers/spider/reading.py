"""What one fetched document holds for a crawl."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from lxml.html import HtmlElement

from crawlers import formats
from crawlers.addresses import normalised
from crawlers.errors import FieldmarkError
from crawlers.sources import Fetched
from crawlers.spider import links, sitemaps
from crawlers.spider.area import Area, find_area
from crawlers.spider.links import FEED, PAGE, SITEMAP, Link, base_of, canonical_of, links_in, refresh_target
from crawlers.stories import Story, is_story, parse_html, signs_of, story_of

_PAGE_TYPES = ("", "text/html", "application/xhtml+xml")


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


def read(
    fetched: Fetched, role: str, rule: Any = None, verdict: bool | None = None, area: Area | None = None
) -> PageContents:
    """`verdict` says whether a page is a story, if that is settled already."""
    url = normalised(fetched.url) or fetched.url
    kind = (fetched.content_type or "").partition(";")[0].strip().lower()
    if role == SITEMAP or (kind not in _PAGE_TYPES and sitemaps.is_sitemap(fetched.data)):
        return PageContents(SITEMAP, sitemaps.sitemap_links(fetched.data, url))
    if role == FEED:
        return PageContents(FEED, feed_links(fetched))
    if kind in _PAGE_TYPES:
        return _read_page(parse_html(fetched.data, fetched.content_type), url, fetched, rule, verdict, area)
    try:
        return PageContents(FEED, feed_links(fetched)) if kind.endswith(("xml", "feed+json")) else PageContents()
    except FieldmarkError:
        return PageContents()


def _read_page(
    tree: HtmlElement, url: str, fetched: Fetched, rule: Any, verdict: bool | None, area: Area | None
) -> PageContents:
    if target := refresh_target(tree, url):
        return PageContents(sends_on_to=target)
    base, signs = base_of(tree, url), signs_of(tree, url)
    reading = PageContents(PAGE, links_in(tree, base), signs=signs)
    if is_story(signs, rule) if verdict is None else verdict:
        reading.canonical = canonical_of(tree, base)
        # Last, because it may alter the tree.
        reading.story = story_of(tree, url, fetched.fetched_at)
        reading.title = reading.story.title
        return reading
    reading.title = " ".join((tree.findtext(".//title") or "").split())[:300]
    reading.feeds = links.advertised_feeds(tree, base)
    if area and (part := find_area(tree, area)) is not None:
        reading.area_links = links_in(part, base)
    return reading


def feed_links(fetched: Fetched) -> list[Link]:
    return [
        Link(
            url, row.parts.get("title", "")[:200], day=date.fromisoformat(row.published[:10]) if row.published else None
        )
        for row in formats.read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at).rows
        if row.link and (url := normalised(row.link))
    ]


# The arguments of `read`.
Job = tuple[Fetched, str, Any, bool | None, Area | None]

logger = logging.getLogger(__name__)


def attempt(job: Job) -> PageContents | None:
    try:
        return read(*job)
    except FieldmarkError:
        return None
    except Exception as error:
        # One odd page that trips a library would otherwise head the frontier, and end every run.
        logger.warning("A page could not be read: %r", error)
        return None


def attempt_all(jobs: Sequence[Job]) -> list[PageContents | None]:
    return [attempt(job) for job in jobs]
