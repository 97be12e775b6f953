"""A site's feeds, as lists of links."""

from datetime import date

from lxml.html import HtmlElement

from crawlers.formats import read
from crawlers.sources import Fetched
from crawlers.spider.addresses import normalised
from crawlers.spider.links import FEED, Link, resolved

MOST_FEEDS = 10
TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")


def advertised(tree: HtmlElement, base: str) -> list[Link]:
    hrefs = (link.get("href", "") for link in tree.iter("link") if link.get("type", "").lower().startswith(TYPES))
    urls = (resolved(href, base) for href in hrefs if href and "comments" not in href)
    return [Link(url, role=FEED) for url in urls if url][:MOST_FEEDS]


def feed_links(fetched: Fetched) -> list[Link]:
    return [
        Link(
            url, row.parts.get("title", "")[:200], day=date.fromisoformat(row.published[:10]) if row.published else None
        )
        for row in read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at).rows
        if row.link and (url := normalised(row.link))
    ]
