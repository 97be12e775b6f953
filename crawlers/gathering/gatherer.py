"""Fetches all that one run needs: the source, the pages that continue its list, and its records' own pages."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple
from urllib.parse import urlsplit

from crawlers.data_pages import as_own_page
from crawlers.digests import content_key
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row, read, refuse_obstacle
from crawlers.formats.data.volatile import record_key
from crawlers.formats.links import without_anchor
from crawlers.gathering.expectations import Expectation, LaterPage, MarkedOwnPage
from crawlers.own_page_cells import own_page_cells
from crawlers.pages import scripting
from crawlers.pages.links import PageLink
from crawlers.pages.next_link import MOST_PAGES, NextLink
from crawlers.paging.pager import DataPager
from crawlers.paging.parameters import PageRequest
from crawlers.paging.ways import Answer, tag_of
from crawlers.results import Result
from crawlers.sources import NO_VALIDATORS, Fetched, FetchError, Session, Validators
from crawlers.sources.browser.rendered import Rendered, is_renderable
from crawlers.visible.text import searchable_text, visible_text

# A list goes on past pages without new rows, such as empty months. But some sites have a next page for ever.
MOST_IDLE_PAGES = 7
# After so many, the last page that may be read is taken for the list's end.
IDLE_PAGES_AT_AN_END = 3
# What some services answer past the end of their list.
_NOTHING = (b"", b"{}", b"null", b"false", b"0")


@dataclass(frozen=True, slots=True, eq=False)
class FetchedDocument:
    """A response, and the document that was read from it."""

    fetched: Fetched
    document: Document

    @classmethod
    def of(cls, fetched: Fetched) -> "FetchedDocument":
        return cls(fetched, read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at))

    @property
    def page_text(self) -> str:
        """The text of a web page. Blank for any other document."""
        if self.document.page is None:
            return ""
        return self.document.page.text

    @property
    def visible_text(self) -> str:
        """What a visitor sees of a web page. Blank for any other document."""
        page = self.document.page
        if page is None:
            return ""
        return visible_text(page, 0, len(page.text)).text

    @property
    def searched_text(self) -> str:
        """All in which a row's values may stand: a page's text as it is seen, and with what is hidden."""
        page = self.document.page
        if page is None or not searchable_text(page).changes:
            return self.page_text
        return f"{searchable_text(page).text}\n{page.text}"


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


Detour = Callable[[Listing], PageLink | None]


@dataclass(slots=True)
class Gatherer:
    """Remembers what it has fetched, so that working a run out again costs no request."""

    session: Session
    # The addresses of the list's pages when it was last followed.
    known_pages: Collection[str] = ()
    errors: Counter[str] = field(default_factory=Counter)
    # By month too, since a site that remembers the search gives every month's second page the same address.
    _responses: dict[tuple[date, str], FetchedDocument | FieldmarkError] = field(default_factory=dict)
    # The conditional requests that were answered with "not modified".
    _unchanged: set[tuple[str, Validators]] = field(default_factory=set)
    _month_pages: dict[date, FetchedDocument | None] = field(default_factory=dict)

    @property
    def fetched(self) -> int:
        read_pages = sum(isinstance(each, FetchedDocument) for each in self._responses.values())
        return len(self._unchanged) + len(self._month_pages) + read_pages

    def first_page(self, address: str = "", expected: Expectation | None = None) -> FetchedDocument:
        """Fetch and read the source, or raise FieldmarkError. `address` is where it has moved to, if anywhere."""
        with self.expecting(expected):
            fetched = self.session.fetch_source(NO_VALIDATORS, address)
        return self.complete(FetchedDocument.of(fetched), expected)

    def month_page(self, expected: Expectation) -> FetchedDocument | None:
        """Fetch the first page of the month that the session has turned to, or raise FieldmarkError. None if blank."""
        month = self.session.month
        if month not in self._month_pages:
            with self.expecting(expected):
                fetched = self.session.fetch_month()
            is_blank = not fetched.data.strip()
            self._month_pages[month] = None if is_blank else self.complete(FetchedDocument.of(fetched), expected)
        return self._month_pages[month]

    def expecting(self, expected: Expectation | None) -> AbstractContextManager[None]:
        return self.session.expecting(expected.row_counter if expected else None)

    def complete(self, source: FetchedDocument, expected: Expectation | None) -> FetchedDocument:
        """Give a page as a browser shows it, if it needs one. Raise FetchError if it is rendered and is not whole."""
        page = source.document.page
        if page is None or expected is None:
            return source
        if isinstance(source.fetched, Rendered):
            expected.check(source.document, page, source.fetched)
            return source
        if self.session.source.browser is False or not scripting.has_scripts(page):
            return source
        if not (expected.may_need_browser(source.document, page) and is_renderable(source.fetched)):
            return source
        is_needed = expected.needs_browser(source.document, page)
        try:
            rendered = self.session.render(source.fetched, expected.row_counter)
            shown = self.complete(FetchedDocument.of(rendered), expected)
        except FetchError as error:
            if is_needed or not expected.can_do_without(error):
                raise
            return source
        if is_needed or (shown.document.page and expected.is_improved(page, shown.document.page, rendered)):
            return shown
        return source

    def follow_list(self, first: FetchedDocument, extractor: Extractor, most_pages: int = MOST_PAGES) -> Listing:
        """Read a list from its first page to its end."""
        listing = Listing(extractor.in_rows(first.document), extractor.next_link, parts_read=extractor.parts_read)
        if not (listing.document.rows or isinstance(first.fetched, Rendered)):
            refuse_obstacle(first.document)
        if listing.document.list_path:
            self._follow_data(listing, first, extractor, most_pages)
            return listing
        listing.add(first.document.url, first, listing.document.rows)
        if extractor.next_link:
            self.go_on(listing, extractor, most_pages)
        return listing

    def _follow_data(self, listing: Listing, first: FetchedDocument, extractor: Extractor, most_pages: int) -> None:
        def ask(request: PageRequest, number: int) -> Answer:
            source = sources[number, request.key] = self._get_data(request)
            return Answer.of(request, source.fetched, source.document, extractor.in_rows(source.document), number)

        given = self.session.source
        is_redirected_form = given.request.method != "GET" and not first.fetched.moved_to
        request = PageRequest(given.shown_url if is_redirected_form else first.fetched.url, given.request)
        sources = {(1, request.key): first}
        pager = DataPager(Answer.of(request, first.fetched, first.document, listing.document), ask, listing.parts_read)
        link = extractor.next_link
        if link:
            # The words of a link that was marked on a page name no parameter.
            named = "" if link.address else link.text
            pager.follow(min(most_pages, link.most_pages), named, self.known_pages)
        else:
            pager.follow(1)
        tag = tag_of(pager.way) if pager.way else ""
        for page in pager.pages:
            listing.add(page.request.key + tag, sources[page.number, page.request.key], page.rows, page.request)
        listing.is_capped = pager.is_capped and link is not None
        listing.broke_off = pager.broke_off
        listing.dead_end = pager.dead_end
        listing.shortfall = pager.shortfall
        if pager.failure:
            self._count_error(pager.failure)

    def look_again(self, listing: Listing, page: ListPage, extractor: Extractor) -> None:
        """Fetch a page of data once more, for the rows that have moved up into it while the list was being read."""
        assert page.request
        try:
            source = self._get_data(page.request, is_repeat=True)
            listing.insert(page, source, extractor.in_rows(source.document).rows)
        except FieldmarkError as error:
            self._count_error(error)
            listing.broke_off = f"The list changed while it was being read, and could not be read again. {error}"

    def _get_data(self, request: PageRequest, is_repeat: bool = False) -> FetchedDocument:
        """Fetch a page of data, or raise FieldmarkError. That may be the list's end, and is not counted as an error."""
        key = (self.session.month, f"{request.key} {'again' if is_repeat else 'as data'}")
        if key not in self._responses:
            try:
                self._responses[key] = _read_data(self.session.fetch(request.url, request=request.request))
            except FieldmarkError as error:
                self._responses[key] = error
        answer = self._responses[key]
        if isinstance(answer, FieldmarkError):
            raise answer
        return answer

    def go_on(
        self, listing: Listing, extractor: Extractor, most_pages: int = MOST_PAGES, detour: Detour | None = None
    ) -> None:
        """Add the pages that follow the listing's last. `detour` is asked for a way on where the link gives none."""
        assert extractor.next_link
        most_pages = min(most_pages, extractor.next_link.most_pages)
        while not listing.broke_off and listing.idle_pages < MOST_IDLE_PAGES:
            link = listing.find_link(extractor.next_link)
            if len(listing.pages) >= most_pages:
                listing.is_capped = link is not None and listing.idle_pages < IDLE_PAGES_AT_AN_END
                break
            if link and self._follow_link(listing, link, extractor):
                continue
            if detour is None or listing.broke_off:
                break
            link = detour(listing)
            if link is None or not self._follow_link(listing, link, extractor):
                break

    def _follow_link(self, listing: Listing, link: PageLink, extractor: Extractor) -> bool:
        """Add the page that the link leads to. Return whether the list may go on from there."""
        assert extractor.next_link
        address = without_anchor(link.address)
        number = len(listing.pages) + 1
        if urlsplit(address).hostname != urlsplit(listing.pages[-1].source.document.url).hostname:
            listing.dead_end = f"The link to page {number} of the list leads to another site."
            return False
        if address in listing.visited:
            return False
        listing.visited.add(address)
        try:
            source = self.get(address, later_page(extractor, listing.pages[0].source))
        except FieldmarkError as error:
            reason = f"Page {number} of the list could not be read. {error}"
            if is_not_found(error):
                listing.dead_end = reason
            else:
                listing.broke_off = reason
            return False
        cut = extractor.in_rows(source.document)
        rows = cut.rows
        if listing.repeats(source, rows):
            # Many sites answer with the first or the last page for one that they do not have.
            listing.dead_end = f"Page {number} of the list only repeats an earlier one."
            return False
        if number == 2:
            listing.adopt(link)
        listing.add(address, source, rows)
        listing.document = replace(listing.document, left_out=listing.document.left_out + cut.left_out)
        listing.dead_end = ""
        if not rows and listing.find_link(extractor.next_link) is None:
            listing.dead_end = f"No rows were found on page {number} of the list."
        return True

    def get(self, link: str, expected: Expectation | None = None) -> FetchedDocument:
        """Fetch one further page, or raise FieldmarkError."""
        source = self._get_if_changed(link, NO_VALIDATORS, expected)
        assert source
        return source

    def probe(self, link: str, expected: Expectation) -> FetchedDocument:
        """Fetch a page that may well not exist. Its failure is not counted among the errors."""
        errors = self.errors.copy()
        try:
            return self.get(link, expected)
        finally:
            self.errors = errors

    def own_page(
        self, link: str, extractor: Extractor, validators: Validators = NO_VALIDATORS
    ) -> FetchedDocument | None:
        """Fetch a record's own page, or raise FieldmarkError. None if it still matches the validators."""
        assert extractor.detail
        source = self._get_if_changed(link, validators, MarkedOwnPage(extractor.detail))
        if source:
            source = replace(source, document=as_own_page(source.document, self.session.timezone))
            source.document.require_page("The link does not lead to a web page.")
        return source

    def detail(self, link: str, extractor: Extractor) -> tuple[FetchedDocument, Row] | None:
        """Fetch a record's own page, and cut out its cells. None if it cannot be had."""
        try:
            source = self.own_page(link, extractor)
        except FieldmarkError:
            return None
        assert source
        return source, detail_row(source.document, extractor)

    def extract(self, listing: Listing, extractor: Extractor, most_details: int | None = None) -> Result:
        """Read the list's records, with their own pages. Nothing is stored."""
        details = {}
        if extractor.detail:
            listed = extractor.read(listing.document)
            skipped = extractor.rules_for(listing.document, listed).skipped_by_list(listed)
            links = extractor.own_page_links(listed)
            linked = [(number, link) for number, link in links.items() if number not in skipped]
            for number, link in linked[:most_details]:
                found = self.detail(link, extractor)
                if found:
                    details[number] = found[1]
        return extractor.extract(listing.document, details)

    def _get_if_changed(
        self, link: str, validators: Validators, expected: Expectation | None
    ) -> FetchedDocument | None:
        address = without_anchor(link)
        key = (self.session.month, address)
        if key not in self._responses and (address, validators) not in self._unchanged:
            self._request(address, validators, expected)
        answer = self._responses.get(key)
        if isinstance(answer, FieldmarkError):
            raise answer
        return answer

    def _request(self, address: str, validators: Validators, expected: Expectation | None) -> None:
        try:
            with self.expecting(expected):
                fetched = self.session.fetch(address, validators)
            if fetched.unchanged:
                self._unchanged.add((address, validators))
            else:
                self._responses[self.session.month, address] = self.complete(FetchedDocument.of(fetched), expected)
        except FieldmarkError as error:
            self._responses[self.session.month, address] = error
            self._count_error(error)

    def _count_error(self, error: FieldmarkError) -> None:
        self.errors[error.kind if isinstance(error, FetchError) else "unreadable"] += 1


def later_page(extractor: Extractor, first: FetchedDocument) -> LaterPage:
    page = first.document.page
    return LaterPage(extractor, follows_rendered_page=page is not None and scripting.is_rendered(page))


def _read_data(fetched: Fetched) -> FetchedDocument:
    if fetched.data.strip() in _NOTHING:
        return FetchedDocument(fetched, Document([], fetched.url, fetched.fetched_at))
    return FetchedDocument.of(fetched)


def is_not_found(error: FieldmarkError) -> bool:
    return isinstance(error, FetchError) and error.kind == "not_found"


def _text_of(source: FetchedDocument) -> str | bytes:
    if source.document.page:
        return source.document.page.text
    return source.fetched.data


def detail_row(document: Document, extractor: Extractor) -> Row:
    """Return the cells of a record's own page, without the rest of its text."""
    assert extractor.detail
    return own_page_cells(document, extractor.detail)
