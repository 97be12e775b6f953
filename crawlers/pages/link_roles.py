"""What one of a row's links is for: the record itself, or its category, its author or some action."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.formats.page import HEADING_TAGS
from crawlers.pages.cells import Spot
from crawlers.pages.markup import length_of

LONGEST_PROMPT = 40
_NEAR_LEVELS = 3

_TITLE_NAME = re.compile(r"(?<!sub)(?<!sub-)(?<!unter)(?:title|titel|titre|titulo|titolo|headline)")
_GROUP = (
    r"tags?|categor(?:y|ies|ia|ias|ie)|kategori\w*|rubri\w+|topics?|themen|thema|genres?|etiquetas?"
    r"|authors?|autor(?:e|es|en)?|auteurs?"
)
_GROUP_ADDRESS = re.compile(rf"/(?:{_GROUP})/[^/]+/?$|[?&](?:{_GROUP}|cat)(?:_?id)?=[^&]*$")
_GROUP_NAME = re.compile(rf"(?<![a-z])(?:{_GROUP}|cat|byline|kicker|avatar)(?![a-z])")
_ACTION_ADDRESS = re.compile(
    r"/sharer?(?:\.php|/sharer|\?)|/intent/(?:tweet|post)|/sharearticle|/pin/create|//wa\.me/|whatsapp\.com/send"
    r"|calendar\.google\.|google\.\w+/(?:maps|calendar)|//maps\.|[?&]add[-_]to[-_](?:cart|wishlist)="
)
_MORE = re.compile(
    r"\b(?:read|more|details?|continue|mehr|weiter\w*|lesen|meer|lees|verder|lire|suite|savoir|détails|leer|más|detalles"
    r"|leggi|continua|dettagli|scopri|mais|läs|mer|læs|mere|lisää|więcej|czytaj|více|tovább|devamı|подробнее|далее)\b"
    r"|^(?:view|ver|veja|voir|vedi|zobacz|bekijk)\b|\bansehen\b"
    r"|पढ|अधिक|विवरण|المزيد|περισσότερα|selengkapnya|xem thêm|อ่านต่อ|докладніше|detalii|saiba|szczegóły"
    r"|詳細|詳しく|続き|详情|更多|자세히|^\W*[→›»>]\W*$"
)
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|ics|mp[34]|jpe?g|png)(?:$|[?#])", re.IGNORECASE)
_OWN_NAME = re.compile(r"bookmark|permalink|stretched-link|read-?more|more-link")


class LinkRole(IntEnum):
    """In the order of how likely a link is to be the row's own."""

    # To a category, an author or a network's page for sharing.
    ASIDE = 0
    PLAIN = 1
    # On a marked text that may not be the title.
    MARKED = 2
    # It says "Read more", or is the row's picture.
    PROMPT = 3
    TITLE = 4


def is_document(page: Page, anchor: Element, address: str) -> bool:
    return bool(_FILE.search(address) or "pdf" in page.text[anchor.start : anchor.end].lower().split())


def may_be_aside(anchor: Element, address: str) -> bool:
    """Tell quickly whether `role_of` could find that the link is not the row's own."""
    address = address.lower()
    names = _names_of(anchor) + _names_of(anchor.parent or anchor)
    return bool(_ACTION_ADDRESS.search(address) or _GROUP_ADDRESS.search(address) or _GROUP_NAME.search(names))


class RowRoles:
    """Judges the links of one row by its cells."""

    def __init__(self, page: Page, row: Element, spots: Collection[Spot]) -> None:
        self._page = page
        self._row = row
        self._spots = [spot for spot in spots if spot.start >= row.start]

    @cached_property
    def _headings(self) -> list[Spot]:
        return [spot for spot in self._spots if self._is_in_heading(spot)]

    def role_of(self, anchor: Element, address: str, is_on_cell: bool, is_shared: bool) -> LinkRole:
        """`is_shared` says that links in such markup lead from several rows to one page, as those to venues do."""
        touched = [spot for spot in self._spots if spot.start < anchor.end and anchor.start < spot.end]
        if _ACTION_ADDRESS.search(address.lower()):
            return LinkRole.ASIDE
        # In a list of authors or of categories, such a link is on the title.
        if self._is_of_group(anchor, address) and not self._has_title(touched):
            return LinkRole.ASIDE
        if is_on_cell and any(map(self._is_in_heading, touched)):
            return LinkRole.TITLE
        if is_on_cell and not (is_shared or self._headings):
            return LinkRole.TITLE
        if not is_shared and self._is_prompt(anchor, address, bool(touched)):
            return LinkRole.PROMPT
        if is_on_cell and not (is_shared and self._headings):
            return LinkRole.MARKED
        return LinkRole.PLAIN

    def _is_of_group(self, anchor: Element, address: str) -> bool:
        """The classes of a whole row often name its category too, so only those of a small part count."""
        if _GROUP_ADDRESS.search(address.lower()):
            return True
        small = [one for one in islice(anchor.ancestors(), 2) if 2 * length_of(one) <= length_of(self._row)]
        return any(_GROUP_NAME.search(_names_of(element)) for element in small)

    def _has_title(self, spots: list[Spot]) -> bool:
        """Tell whether one of these is the likeliest title: a heading, or else the cell with most letters."""
        if not spots:
            return False
        return max(self._headings or self._spots, key=self._count_letters) in spots

    def _is_prompt(self, anchor: Element, address: str, is_on_marked_text: bool) -> bool:
        if _OWN_NAME.search(_names_of(anchor)):
            return True
        if is_on_marked_text:
            return False
        text = self._page.text[anchor.start : min(anchor.end, anchor.start + LONGEST_PROMPT)]
        if text:
            return _MORE.search(text.lower()) is not None
        return not _FILE.search(address) and any(
            inner.tag == "img" for inner in islice(anchor.descendants(), _NEAR_LEVELS + 1)
        )

    def _is_in_heading(self, spot: Spot) -> bool:
        for element in islice(self._page.around(spot.start, spot.end).ancestors(), _NEAR_LEVELS + 1):
            if element.tag in HEADING_TAGS:
                return True
            if length_of(element) >= length_of(self._row):
                return False
            if _TITLE_NAME.search(element.get("class").lower()):
                return True
        return False

    def _count_letters(self, spot: Spot) -> int:
        return sum(map(str.isalpha, self._page.text[spot.start : spot.end]))


def _names_of(element: Element) -> str:
    return f"{element.get('class')} {element.get('rel')} {element.get('itemprop')} ".lower()
