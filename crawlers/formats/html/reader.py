"""What a web page says about itself: its title, its language, its records and the feeds that it advertises."""

from datetime import datetime

from crawlers.formats.document import AdvertisedFeed, Document
from crawlers.formats.html.parsing import parse_page
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.page import Element, Page
from crawlers.formats.records import fields_of
from crawlers.formats.schema_records import schema_rows
from crawlers.formats.text import plain_line

# The general JSON and XML types need more evidence: pages offer their programming interfaces under those too.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")


def read_page(source: str, url: str, fetched_at: datetime) -> Document:
    page = parse_page(source, url)
    title = next((text for element, text in page.raw.items() if element.tag == "title"), "")
    language = plain_line(page.root.get("lang") or page.root.get("xml:lang")) or None
    rows = schema_rows(page)
    return Document(rows, url, fetched_at, plain_line(title), language, page=page, fields=fields_of(rows))


def find_advertised_feeds(page: Page) -> list[AdvertisedFeed]:
    feeds: dict[str, AdvertisedFeed] = {}
    for link in filter(_offers_feed, page.elements("link")):
        address = resolve_url(link.get("href"), page.base)
        if address and is_web_address(address):
            feeds.setdefault(address, AdvertisedFeed(address, plain_line(link.get("title"))))
    return list(feeds.values())


def _offers_feed(link: Element) -> bool:
    if "alternate" not in link.get("rel").lower().split():
        return False
    kind = link.get("type").partition(";")[0].strip().lower()
    if kind in ("application/json", "application/xml", "text/xml"):
        words = f"{link.get('title')} {link.get('href')}".lower()
        return "wp-json" not in words and any(word in words for word in ("feed", "rss", "atom"))
    return kind in _FEED_TYPES
