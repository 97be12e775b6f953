"""The links of a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from urllib.parse import urljoin

from lxml.html import HtmlElement

from crawlers.addresses import normalised, origin_of
from crawlers.spider.duplicates import key_of

PAGE, FEED, SITEMAP = "page", "feed", "sitemap"
MOST_A_PAGE = 10_000


@dataclass(slots=True)
class Link:
    url: str
    text: str = ""
    role: str = PAGE
    # The day that a feed or sitemap gives for it.
    day: date | None = None


def base_of(tree: HtmlElement, url: str) -> str:
    stated = next((base.get("href") for base in tree.iter("base") if base.get("href")), "")
    return resolved(stated, url) or url


def resolved(href: str, base: str) -> str | None:
    """`base` is a normalised address."""
    href = href.strip()
    # A site's menus are the same on every page, so with the base cut short they are worked out only once.
    return _resolved(href, origin_of(base) if href.startswith(("/", "http://", "https://")) else base)


@lru_cache(maxsize=4096)
def _resolved(href: str, base: str) -> str | None:
    try:
        return normalised(urljoin(base, href))
    except ValueError:
        return None


def anchors(part: HtmlElement, base: str) -> Iterator[tuple[HtmlElement, str]]:
    for anchor in part.iter("a", "area"):
        href = anchor.get("href")
        if href and not href.startswith("#") and (url := resolved(href, base)):
            yield anchor, url


def links_in(part: HtmlElement, base: str) -> list[Link]:
    links = []
    for anchor, url in anchors(part, base):
        text = "".join(anchor.itertext()) if len(anchor) else anchor.text
        links.append(Link(url, (text or anchor.get("title") or "").strip()[:200]))
        if len(links) == MOST_A_PAGE:
            break
    return links


def canonical_of(tree: HtmlElement, base: str) -> str | None:
    stated = (link.get("href") for link in tree.iter("link") if link.get("rel", "").lower() == "canonical")
    return resolved(href, base) if (href := next(stated, None)) else None


# A longer wait is a page that reloads itself, or one that ends a session.
_LONGEST_REFRESH_WAIT = 30

_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


def refresh_target(tree: HtmlElement, url: str) -> str | None:
    for meta in tree.iter("meta"):
        found = meta.get("http-equiv", "").lower() == "refresh" and _REFRESH.match(meta.get("content", ""))
        # One inside <noscript> leads to a request to turn scripts on.
        if found and int(found[1]) <= _LONGEST_REFRESH_WAIT and next(meta.iterancestors("noscript"), None) is None:
            target = resolved(found[2], base_of(tree, url))
            if target and (origin_of(target) != origin_of(url) or _differs(target, url)):
                return target
    return None


def _differs(target: str, url: str) -> bool:
    """A stub at "/" may well send on to "/index.php", though the two count as one page."""
    return target != url and (key_of(target) != key_of(url) or len(target) > len(url))


def advertised_feeds(tree: HtmlElement, base: str) -> list[Link]:
    hrefs = (link.get("href", "") for link in tree.iter("link") if link.get("type", "").lower().startswith(_FEED_TYPES))
    urls = (resolved(href, base) for href in hrefs if href and "comments" not in href)
    return [Link(url, role=FEED) for url in urls if url][:MOST_FEEDS]


MOST_FEEDS = 10


_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
