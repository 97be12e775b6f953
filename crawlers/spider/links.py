"""The links of a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from urllib.parse import urljoin

from lxml.html import HtmlElement

from crawlers.addresses import normalised, origin_of
from crawlers.formats.timestamps import parse_timestamp
from crawlers.spider.duplicates import key_of

# What a link is taken to lead to.
PAGE = "page"
FEED = "feed"
SITEMAP = "sitemap"

MOST_A_PAGE = 10_000
MOST_FEEDS = 10
LONGEST_TEXT = 200

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
# A longer wait is a page that reloads itself, or one that ends a session.
_LONGEST_REFRESH_WAIT = 30
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


@dataclass(slots=True)
class Link:
    url: str
    text: str = ""
    role: str = PAGE
    # The day that a feed or sitemap gives for it.
    day: date | None = None
    # When they say that it last changed.
    changed_at: datetime | None = None
    # It leads to a later page or a feed of the section that the crawl keeps to.
    is_section_list: bool = False


def moment_of(written: str) -> datetime | None:
    """Read the time of a change, as feeds and sitemaps write it."""
    moment = parse_timestamp(written.strip())
    return datetime.fromisoformat(moment) if moment else None


def base_of(tree: HtmlElement, url: str) -> str:
    stated = next((base.get("href") for base in tree.iter("base") if base.get("href")), "")
    return resolved(stated, url) or url


def resolved(href: str, base: str) -> str | None:
    """Return the normalised address that a link leads to. `base` must be normalised."""
    href = href.strip()
    # A site's menus are the same on every page, so with the base cut short they are worked out only once.
    if href.startswith(("/", "http://", "https://")):
        base = origin_of(base)
    return _resolved(href, base)


@lru_cache(maxsize=4096)
def _resolved(href: str, base: str) -> str | None:
    try:
        return normalised(urljoin(base, href))
    except ValueError:
        return None


def anchors(part: HtmlElement, base: str) -> Iterator[tuple[HtmlElement, str]]:
    for anchor in part.iter("a", "area"):
        href = anchor.get("href")
        url = href and not href.startswith("#") and resolved(href, base)
        if url:
            yield anchor, url


def links_in(part: HtmlElement, base: str) -> list[Link]:
    links = []
    for anchor, url in anchors(part, base):
        text = "".join(anchor.itertext()) if len(anchor) else anchor.text
        links.append(Link(url, (text or anchor.get("title") or "").strip()[:LONGEST_TEXT]))
        if len(links) == MOST_A_PAGE:
            break
    return links


def canonical_of(tree: HtmlElement, base: str) -> str | None:
    stated = (link.get("href") for link in tree.iter("link") if link.get("rel", "").lower() == "canonical")
    href = next(stated, None)
    if not href:
        return None
    return resolved(href, base)


def refresh_target(tree: HtmlElement, url: str) -> str | None:
    """Return the address that the page sends its visitors on to with a meta refresh, if any."""
    for meta in tree.iter("meta"):
        found = meta.get("http-equiv", "").lower() == "refresh" and _REFRESH.match(meta.get("content", ""))
        # One inside <noscript> leads to a request to turn scripts on.
        if found and int(found[1]) <= _LONGEST_REFRESH_WAIT and next(meta.iterancestors("noscript"), None) is None:
            target = resolved(found[2], base_of(tree, url))
            if target and _is_other_page(target, url):
                return target
    return None


def _is_other_page(target: str, url: str) -> bool:
    # A stub at "/" may well send on to "/index.php", though the two have one key.
    return origin_of(target) != origin_of(url) or key_of(target) != key_of(url) or len(target) > len(url)


def feed_links(tree: HtmlElement, base: str) -> list[Link]:
    feeds = []
    for link in tree.iter("link"):
        href = link.get("href")
        if href and "comments" not in href and link.get("type", "").lower().startswith(_FEED_TYPES):
            url = resolved(href, base)
            if url:
                feeds.append(Link(url, role=FEED))
    return feeds[:MOST_FEEDS]
