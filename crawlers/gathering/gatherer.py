"""Fetches and reads each page that one run needs, once, and in a browser where it lacks what is expected of it."""

from collections import Counter
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import date

from crawlers.data_pages import as_own_page
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row
from crawlers.formats.links import without_anchor
from crawlers.gathering.expectations import Expectation, MarkedOwnPage
from crawlers.own_page_cells import own_page_cells
from crawlers.pages import scripting
from crawlers.paging.parameters import PageRequest
from crawlers.results import Result
from crawlers.sources import NO_VALIDATORS, Fetched, FetchError, Session, Validators
from crawlers.sources.browser.rendered import Rendered, is_renderable
from crawlers.visible.text import searchable_text, visible_text

# What some services answer past the end of their list.
_NOTHING = (b"", b"{}", b"null", b"false", b"0")


@dataclass(frozen=True, slots=True, eq=False)
class FetchedDocument:
    """A response, and the document that was read from it."""

    fetched: Fetched
    document: Document

    @classmethod
    def of(cls, fetched: Fetched) -> "FetchedDocument":
        return cls(fetched, fetched.read())

    @property
    def warning(self) -> str:
        """Why a rendered list may not be whole. On a first reading there is no earlier one that would show it."""
        if not isinstance(self.fetched, Rendered):
            return ""
        for failure in self.fetched.failures.values():
            if failure.is_own and failure.is_passing:
                return f"The list may not be whole. {failure.error}"
        return self.fetched.cap_notice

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

    def get_data(self, request: PageRequest, is_repeat: bool = False) -> FetchedDocument:
        """Fetch a page of data, or raise FieldmarkError. That may be the list's end, and is not counted as an error."""
        purpose = "again" if is_repeat else "as data"
        key = (self.session.month, f"{request.key} {purpose}")
        if key not in self._responses:
            try:
                self._responses[key] = _read_data(self.session.fetch(request.url, request=request.request))
            except FieldmarkError as error:
                self._responses[key] = error
        answer = self._responses[key]
        if isinstance(answer, FieldmarkError):
            raise answer
        return answer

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

    def extract(self, document: Document, extractor: Extractor, most_details: int | None = None) -> Result:
        """Read the list's records, with their own pages. Nothing is stored."""
        details = {}
        if extractor.detail:
            listed = extractor.read(document)
            skipped = extractor.rules_for(document, listed).skipped_by_list(listed)
            links = extractor.own_page_links(listed)
            linked = [(number, link) for number, link in links.items() if number not in skipped]
            for number, link in linked[:most_details]:
                found = self.detail(link, extractor)
                if found:
                    details[number] = found[1]
        return extractor.extract(document, details)

    def count_error(self, error: FieldmarkError) -> None:
        self.errors[error.kind if isinstance(error, FetchError) else "unreadable"] += 1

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
            self.count_error(error)


def _read_data(fetched: Fetched) -> FetchedDocument:
    if fetched.data.strip() in _NOTHING:
        return FetchedDocument(fetched, Document([], fetched.url, fetched.fetched_at))
    return FetchedDocument.of(fetched)


def detail_row(document: Document, extractor: Extractor) -> Row:
    """Return the cells of a record's own page, without the rest of its text."""
    assert extractor.detail
    return own_page_cells(document, extractor.detail)
