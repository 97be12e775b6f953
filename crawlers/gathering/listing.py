"""A list that runs over several pages or months, with the rows of all of them as one document."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from crawlers.digests import content_key
from crawlers.formats import Document, Row
from crawlers.formats.data.volatile import record_key
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.pages.links import PageLink
from crawlers.pages.next_link import NextLink
from crawlers.paging.parameters import PageRequest
from crawlers.sources.browser.rendered import Rendered


class ListPage(NamedTuple):
    address: str
    source: FetchedDocument
    rows: list[Row]
    # For data.
    request: PageRequest | None = None


@dataclass(slots=True)
class Month:
    day: date
    # Each with the number of its rows that no earlier page had. Empty if the month could not be read.
    pages: list[tuple[ListPage, int]] = field(default_factory=list)


@dataclass(slots=True)
class Listing:
    """A list as far as its pages were followed."""

    # The rows of all its pages as one document.
    document: Document
    # The link to the next page, as the first page has it now.
    next_link: NextLink | None
    pages: list[ListPage] = field(default_factory=list)
    # The page that each of the document's rows is from.
    origins: list[FetchedDocument] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    # How many of the last pages brought no new row.
    idle_pages: int = 0
    # It goes on beyond the number of pages that may be read.
    is_capped: bool = False
    # Why it could not be followed to its end. The rows beyond that point have not left it.
    broke_off: str = ""
    # Why it ended at a link that led to no rows. On some sites the last page always has one.
    dead_end: str = ""
    # For a source of several months.
    months: list[Month] = field(default_factory=list)
    # For data: the parts that are read, and how many records the source says that it has beyond those that it gave.
    parts_read: Collection[str] = ()
    shortfall: int = 0
    _keys: set[Hashable] = field(default_factory=set)
    _steps_notice: str = ""

    @property
    def cap_notice(self) -> str:
        if not self.is_capped:
            return ""
        if self._steps_notice:
            return self._steps_notice
        return f"The list goes on after page {len(self.pages)}, which is the last that is read."

    def add(self, address: str, source: FetchedDocument, rows: list[Row], request: PageRequest | None = None) -> None:
        if isinstance(source.fetched, Rendered) and source.fetched.cap_notice:
            self.is_capped = True
            self._steps_notice = source.fetched.cap_notice
        new = rows
        if self.pages:
            new = self.unseen(rows)
        else:
            self.document = replace(self.document, rows=[])
        if self.next_link or self.months:
            self._keys.update(map(self._key, new))
        self.document.rows.extend(new)
        self.origins += [source] * len(new)
        if new:
            self.idle_pages = 0
        else:
            self.idle_pages += 1
        self.pages.append(ListPage(address, source, rows, request))
        self.visited |= {address, source.document.url}

    def unseen(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if self._key(row) not in self._keys]

    def insert(self, page: ListPage, source: FetchedDocument, rows: list[Row]) -> None:
        """Add what a second fetch of a page has more, after that page's rows."""
        new = self.unseen(rows)
        end = len(self.origins) - self.origins[::-1].index(page.source)
        self._keys.update(map(self._key, new))
        self.document.rows[end:end] = new
        self.origins[end:end] = [source] * len(new)
        self.shortfall = max(0, self.shortfall - len(new))

    def _key(self, row: Row) -> Hashable:
        if self.document.list_path:
            return record_key(row, self.parts_read)
        return content_key(row)

    def repeats(self, source: FetchedDocument, rows: list[Row]) -> bool:
        """Whether it is a page that was read already. Two months can have the same rows, but not the same text."""
        if not rows or self.unseen(rows):
            return False
        return any(_text_of(page.source) == _text_of(source) for page in self.pages)

    def find_link(self, marked: NextLink) -> PageLink | None:
        """Find the link from the last page to the next: by its looks, now or as marked, or else by its address."""
        last = self.pages[-1]
        number = len(self.pages)
        page = last.source.document.page
        url = last.source.document.url
        if page is None or self.next_link is None:
            return None
        own_links = {row.link for row in last.rows}
        link = self.next_link.find(page, url, number, own_links)
        if link is None and self.next_link != marked:
            link = marked.find(page, url, number, own_links)
        return link or self.next_link.find_by_address(page, url, number, own_links)

    def adopt(self, link: PageLink) -> None:
        """Take on the looks of the first page's link, if it is not the one that was marked."""
        first = self.pages[0]
        page = first.source.document.page
        assert page
        assert self.next_link
        if self.next_link.find(page, first.source.document.url, 1, {row.link for row in first.rows}) != link:
            self.next_link = NextLink.like(page, link.anchor, self.next_link.most_pages)


def _text_of(source: FetchedDocument) -> str | bytes:
    if source.document.page:
        return source.document.page.text
    return source.fetched.data
