"""The reader of web pages, with the feeds that a page advertises and the obstacles that may stand in its place."""

import re
from datetime import datetime

from w3lib.encoding import html_to_unicode

from crawlers.formats.document import AdvertisedFeed, Document, UnreadableDocument
from crawlers.formats.html.frames import embedded_lists
from crawlers.formats.html.items import items_of
from crawlers.formats.html.parsing import parse_page
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.page import Element, Page
from crawlers.formats.parts import fields_of
from crawlers.formats.raw import RawDocument, Signature
from crawlers.formats.schema_org.reader import schema_rows
from crawlers.formats.text import plain_line

# The general JSON and XML types need more evidence: pages offer their programming interfaces under those too.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")

BOT_WALL = "The site shows a check against robots instead of the page: look for a feed, or ask its owner for access."
NEEDS_JAVASCRIPT = (
    "The page is empty until JavaScript fills it: allow the browser in the list's settings, or look for a feed instead."
)
STAYS_EMPTY = "The page stays empty even when its JavaScript is run: check it in your browser, or look for a feed."
# The attribute that the root of a rendered page has, so that captures and snapshots tell how they came about.
RENDERING_NOTE = "data-fieldmark-unanswered"

# In characters. A page with more text than this has content, whatever else it says.
_MOST_WALL_TEXT = 1200
_MOST_SHELL_TEXT = 200
_NEXT_TO_NO_TEXT = 20

_WALL_WORDING = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure|making sure) (?:that )?"
    r"you(?: are|['’]re) (?:a human|human|not a (?:ro)?bot)"
    r"|are you a (?:robot|human)\?|checking (?:your browser|if the site connection is secure)"
    r"|enable javascript and cookies to continue|unusual traffic from your|you have been blocked"
    r"|complete the security check|made us think you were a bot|incapsula incident|the requested url was rejected",
    re.IGNORECASE,
)
_WALL_TITLE = re.compile(
    r"(?:just a moment|one moment, please|access denied|security check|(?:human|bot) verification|robot check"
    r"|client challenge|ddos-guard|pardon our interruption|access to this page has been denied)\W*",
    re.IGNORECASE,
)
# Ordinary pages load these too, to guard a form or to watch visitors. So they count only where nothing else is shown.
_CHALLENGE_SCRIPT = re.compile(r"captcha|_cf_chl_opt|challenges\.cloudflare|_incapsula_resource|awswaf", re.IGNORECASE)
_SCRIPT_NOTICE = re.compile(r"javascript|\benable js\b", re.IGNORECASE)
_LOADING = re.compile(r"(?:loading|please wait)[\w ]{0,30}\W*", re.IGNORECASE)
_APP_ROOTS = frozenset(("app", "root", "app-root", "__next", "__nuxt", "___gatsby", "q-app", "react-root", "svelte"))
_MENU_TAGS = frozenset(("header", "footer", "nav", "noscript"))


def read_html(raw: RawDocument) -> Document | None:
    if raw.signature is not Signature.PAGE:
        return None
    _, source = html_to_unicode(raw.content_type, raw.data)
    return read_page(source, raw.url, raw.fetched_at)


def read_page(source: str, url: str, fetched_at: datetime) -> Document:
    page = parse_page(source, url)
    language = plain_line(page.root.get("lang") or page.root.get("xml:lang")) or None
    rows, valid_until = schema_rows(page, fetched_at, items_of)
    title = plain_line(_title(page))
    return Document(rows, url, fetched_at, title, language, page=page, fields=fields_of(rows), valid_until=valid_until)


def _title(page: Page) -> str:
    return next((text for element, text in page.raw.items() if element.tag == "title"), "")


def advertised_feeds(page: Page) -> list[AdvertisedFeed]:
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


def obstacle(document: Document) -> str | None:
    """Give a sentence for the user if the document is not the page that a browser would end up showing."""
    page = document.page
    if page is None or document.rows or len(page.text) > _MOST_WALL_TEXT:
        return None
    if _is_wall(page):
        return BOT_WALL
    if _is_shell(page):
        return STAYS_EMPTY if RENDERING_NOTE in page.root.attributes else NEEDS_JAVASCRIPT
    return None


def refuse_obstacle(document: Document) -> None:
    reason = obstacle(document)
    if reason:
        raise UnreadableDocument(reason)


def is_bot_wall(text: str) -> bool:
    """Tell whether the HTML that came with an error status is a check against robots."""
    try:
        page = parse_page(text, "")
    except UnreadableDocument:
        return False
    return len(page.text) <= _MOST_WALL_TEXT and _is_wall(page)


def _is_wall(page: Page) -> bool:
    title = _title(page)
    if _WALL_TITLE.fullmatch(title.strip()) or _WALL_WORDING.search(" ".join(f"{title} {page.text}".split())):
        return True
    is_bare = len(_content(page)) <= _NEXT_TO_NO_TEXT and not _has_empty_app_root(page)
    return is_bare and _CHALLENGE_SCRIPT.search(page.source) is not None


def _is_shell(page: Page) -> bool:
    if not any(element.tag == "script" and "ld+json" not in element.get("type") for element in page.raw):
        return False
    content = _content(page)
    if _has_empty_app_root(page):
        return len(content) <= _MOST_SHELL_TEXT
    # A menu with nothing under it may be a programme that is empty today.
    is_announced = not page.text or _SCRIPT_NOTICE.search(page.text) or _LOADING.fullmatch(page.text)
    return bool(is_announced) and not content and not embedded_lists(page)


def _content(page: Page) -> str:
    """Give the text without menus, and without notices about scripts and loading."""
    menu_lines: set[str] = set()
    for element in page.root.descendants():
        if element.tag in _MENU_TAGS:
            menu_lines.update(page.text_of(element).split("\n"))
    return " ".join(line for line in page.text.split("\n") if line not in menu_lines and not _is_notice(line))


def _is_notice(line: str) -> bool:
    asks = re.search(r"enabl|requir|need|turn on|activ|aktiv|support", line, re.IGNORECASE)
    return bool(_LOADING.fullmatch(line) or (asks and _SCRIPT_NOTICE.search(line)))


def _has_empty_app_root(page: Page) -> bool:
    roots = (element for element in page.root.descendants() if {element.tag, element.get("id")} & _APP_ROOTS)
    return any(all(map(_is_notice, page.text_of(root).splitlines())) for root in roots)
