"""Finds the way to a list's later pages when the link that was marked no longer leads there.

A link's words can change to anything. The evidence is its address, and the known records on the page that it leads to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import urlsplit

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.facts import Haystack, whole_text
from crawlers.formats import Document, Element, Page, Row
from crawlers.formats.links import without_anchor
from crawlers.gathering.following import is_not_found, later_page
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.gathering.listing import Listing, ListPage
from crawlers.pages import next_link
from crawlers.pages.links import PageLink

# Of the links on one page, and of the records that are looked for at a time.
MOST_TRIED_LINKS = 6
MOST_SOUGHT = 200
# How many characters from the list's rows a link or a button still belongs to it.
NEAR = 200
# A page on which no rows are found is taken to have this many.
ROWS_OF_AN_UNREAD_PAGE = 4


class Sought(NamedTuple):
    """A known record that was not on the pages that were read."""

    link: str | None
    # The values that it is recognised by.
    texts: tuple[str, ...]


@dataclass
class PageSearch:
    """The search of one run. Give `find_way` to `Gatherer.go_on` as its detour."""

    gatherer: Gatherer
    extractor: Extractor
    # In the list's order.
    sought: list[Sought]
    # The addresses of the list's later pages when it was last followed.
    known_addresses: Sequence[str]
    # The pages that the list was marked on. What they had already is not the link in a new guise.
    marked: Sequence[Document]
    # Why a link that may have been the way on could not be followed.
    failure: str = ""
    # A linked page has the sought records, but no rows are found on it.
    has_unread_page: bool = False
    _pages_seen: int = field(default=0, init=False)

    def find_way(self, listing: Listing) -> PageLink | None:
        """Find the link that leads to the rest of the list."""
        if self._pages_seen:
            for page in listing.pages[self._pages_seen :]:
                found = set(self._found_on(page.source, page.rows))
                self.sought = [record for place, record in enumerate(self.sought) if place not in found]
        self._pages_seen = len(listing.pages)
        ways: list[tuple[int, PageLink]] = []
        candidates = self._candidates(listing, listing.pages[-1])
        filled = [page for page in listing.pages if page.rows]
        if filled and not listing.pages[-1].rows:
            # The link that was marked may have led astray.
            candidates = chain(self._candidates(listing, filled[-1]), candidates)
        for link in islice(candidates, MOST_TRIED_LINKS):
            place = self._try(link, listing)
            if place == 0:
                return link
            if place is not None:
                ways.append((place, link))
        # Page 3 has known records too, but page 2 has earlier ones.
        _, earliest = min(ways, key=lambda way: way[0], default=(0, None))
        return earliest

    def is_still_served(self, listing: Listing) -> bool:
        """Whether the page that used to come next still has sought records, although nothing leads to it."""
        address = next((address for address in self.known_addresses if address not in listing.visited), None)
        if address is None:
            return False
        try:
            source = self.gatherer.probe(address, later_page(self.extractor, listing.pages[0].source))
        except FieldmarkError:
            return False
        rows = self.extractor.in_rows(source.document).rows
        return source.document.url not in listing.visited and self._continues(listing, source, rows) is not None

    def has_new_button(self, listing: Listing) -> bool:
        """Whether something to press, which is no link that can be followed, has come to stand below the list."""
        last = listing.pages[-1]
        page = last.source.document.page
        extent = _extent(last)
        if page is None or extent is None:
            return False
        _, end = extent
        usual = {name for document in self.marked for name in _button_names(document)}
        below = [element for element in page.root.descendants() if end < element.start <= end + NEAR]
        return any(_is_button(element) and _button_name(page, element) not in usual for element in below)

    def _candidates(self, listing: Listing, last: ListPage) -> Iterator[PageLink]:
        """Yield the links on a page that may be the way on, the likeliest first."""
        page = last.source.document.page
        url = last.source.document.url
        if page is None:
            return
        excluded = listing.visited | {row.link for row in last.rows} | {record.link for record in self.sought}
        by_address: dict[str, list[PageLink]] = {}
        for link in next_link.links(page, url):
            address = without_anchor(link.address)
            if not {address, link.address} & excluded and urlsplit(address).hostname == urlsplit(url).hostname:
                by_address.setdefault(address, []).append(link)

        # What the first page links to as well is part of the site's frame, such as an archive of past events.
        on_first_page: set[str] = set()
        if last is not listing.pages[0]:
            on_first_page = _addresses_on(listing.pages[0].source.document)
        ranked = []
        extent = _extent(last)
        for address, same_way in by_address.items():
            is_known = address in self.known_addresses
            is_second = next_link.is_second_page(url, address)
            likelihood = max(next_link.likelihood(page, url, link) for link in same_way)
            distance = min(_distance(link.anchor, extent) for link in same_way)
            is_new = address not in self._marked_addresses and address not in on_first_page
            is_beside = urlsplit(address).path.startswith(urlsplit(url).path.rstrip("/"))
            if not self.sought:
                # With no records to go by, both the words and the address must speak for it.
                is_candidate = is_second and likelihood > 0
            else:
                is_candidate = is_known or is_second or (is_new and (likelihood > 0 or is_beside or distance <= NEAR))
            if is_candidate:
                rank = (not is_known, not is_second, -likelihood, not is_beside, distance)
                ranked.append((rank, next_link.best_named(page, same_way)))
        for _, link in sorted(ranked, key=lambda entry: entry[0]):
            yield link

    @cached_property
    def _marked_addresses(self) -> set[str]:
        return {address for document in self.marked for address in _addresses_on(document)}

    def _try(self, link: PageLink, listing: Listing) -> int | None:
        """Return the place of the first sought record behind a link, or None if the list does not go on there."""
        is_known = without_anchor(link.address) in self.known_addresses
        try:
            source = self.gatherer.probe(link.address, later_page(self.extractor, listing.pages[0].source))
        except FieldmarkError as error:
            if not is_not_found(error):
                self.failure = f"A link that may lead to the rest of the list could not be followed. {error}"
            return None
        rows = self.extractor.in_rows(source.document).rows
        if listing.repeats(source, rows):
            return None
        place = self._continues(listing, source, rows)
        if place is not None and not rows:
            self.has_unread_page = True
            return None
        # A month that was a page of the list stays one while it is empty.
        if place is None and (is_known or (not self.sought and listing.unseen(rows))):
            return 0
        return place

    def _continues(self, listing: Listing, source: FetchedDocument, rows: list[Row]) -> int | None:
        """Return the place of the first sought record on a page, if that page is the list's continuation."""
        unseen = listing.unseen(rows)
        # "Show more" may repeat all that came before. A page that repeats only some is a selection, such as a genre.
        repeated = len(rows) - len(unseen)
        if (rows and not unseen) or len(unseen) < repeated < len(listing.document.rows):
            return None
        found = self._found_on(source, unseen)
        if not found or 2 * len(found) < min(len(unseen) or ROWS_OF_AN_UNREAD_PAGE, len(self.sought)):
            return None
        return found[0]

    def _found_on(self, source: FetchedDocument, rows: list[Row]) -> list[int]:
        return places_on(source, rows, self.sought[:MOST_SOUGHT])


def places_on(source: FetchedDocument, rows: list[Row], records: Sequence[Sought]) -> list[int]:
    """Return the places of the records that stand in these rows of a page, or anywhere on it if it has no rows."""
    text = Haystack(source.searched_text)
    if rows:
        text = Haystack("\n".join(whole_text(row).text for row in rows))
    return [place for place, record in enumerate(records) if record.texts and all(map(text.has, record.texts))]


def _addresses_on(document: Document) -> set[str]:
    if document.page is None:
        return set()
    return {without_anchor(link.address) for link in next_link.links(document.page, document.url)}


def _extent(page: ListPage) -> tuple[int, int] | None:
    """Return where the first and the last of a page's rows begin and end in its text."""
    places = [row.place for row in page.rows if row.place]
    if not places:
        return None
    start, _ = places[0]
    _, end = places[-1]
    return start, end - 1


def _distance(anchor: Element, extent: tuple[int, int] | None) -> int:
    if extent is None:
        return 0
    start, end = extent
    if anchor.start >= end:
        return anchor.start - end
    if anchor.end <= start:
        # More often than not, the way on is below the list.
        return NEAR // 2 + start - anchor.end
    return NEAR + 1


def _is_button(element: Element) -> bool:
    for outer in islice(element.ancestors(), 2):
        is_disabled = "disabled" in outer.attributes or outer.get("aria-disabled") == "true"
        if is_disabled or any("disabled" in name for name in outer.classes):
            return False
    if any(outer.tag == "footer" for outer in element.ancestors()):
        return False
    if element.tag == "a":
        target = element.get("href").strip()
        return target == "#" or target.startswith("javascript:") or (not target and "onclick" in element.attributes)
    is_submit = element.tag == "input" and element.get("type") in ("submit", "button")
    return is_submit or element.tag == "button" or element.get("role") == "button"


def _button_names(document: Document) -> Iterator[tuple[str, str]]:
    if document.page is None:
        return
    for element in document.page.root.descendants():
        if element.tag in ("a", "button", "input") or element.get("role") == "button":
            yield _button_name(document.page, element)


def _button_name(page: Page, element: Element) -> tuple[str, str]:
    return element.tag, page.text_of(element) or element.get("value") or next_link.label_of(page, element)
