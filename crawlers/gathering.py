"""Fetches all that one run needs: the source, the pages that continue its list, and its records' own pages."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol
from urllib.parse import urldefrag, urlsplit

from crawlers.documents import Document, Row, UnreadableDocument, obstacle, read
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor, Result
from crawlers.fetching import Fetched, FetchError, with_credentials_of, without_credentials
from crawlers.identity import content_key
from crawlers.pages.layout import WHOLE


class Fetch(Protocol):
    def __call__(self, url: str, *, etag: str, last_modified: str, validators_from: str) -> Fetched: ...


class Validators(NamedTuple):
    """What lets a server answer that a document has not changed, and the address that gave it."""

    etag: str = ""
    last_modified: str = ""
    validators_from: str = ""

    @classmethod
    def of(cls, fetched: Fetched) -> "Validators":
        if not (fetched.etag or fetched.last_modified):
            return cls()
        return cls(fetched.etag, fetched.last_modified, fetched.url)


NO_VALIDATORS = Validators()


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """One fetched document."""

    fetched: Fetched
    document: Document

    @classmethod
    def of(cls, fetched: Fetched) -> "Sheet":
        return cls(fetched, read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at))


@dataclass(slots=True)
class Gatherer:
    """Remembers what it has fetched, so that working a run out again costs no request."""

    fetch: Fetch
    # The source's address. Its user name and password go to further pages at the same origin, and to no others.
    source: str = ""
    errors: Counter[str] = field(default_factory=Counter)
    # Why the list could not be followed to its end. The rows beyond that point have not left it.
    broke_off: str = ""
    # Why the list ended at a "next" link that led to no rows. On some sites the last page always has one.
    dead_end: str = ""
    _sheets: dict[str, Sheet | FieldmarkError] = field(default_factory=dict)
    # The conditional requests that were answered with "not modified".
    _unchanged: set[tuple[str, Validators]] = field(default_factory=set)

    @property
    def fetched(self) -> int:
        return len(self._unchanged) + sum(isinstance(sheet, Sheet) for sheet in self._sheets.values())

    def rows(self, first: Sheet, extractor: Extractor, most_pages: int | None = None) -> tuple[Document, list[Sheet]]:
        """The whole list as one document, and the sheet that each of its rows is from."""
        document, self.broke_off, self.dead_end = extractor.in_rows(first.document), "", ""
        if first.document.page and not document.rows and (reason := obstacle(first.document)):
            raise UnreadableDocument(reason)
        rows, origins = list(document.rows), [first] * len(document.rows)
        seen, sheet = set(map(content_key, rows if extractor.next_link else ())), first
        for number in range(1, min(most_pages or 10**9, extractor.next_link.most_pages) if extractor.next_link else 1):
            following = self._next(sheet, extractor, number)
            found = extractor.in_rows(following.document).rows if following else []
            if following and not found:
                self.dead_end = f"No rows were found on page {number + 1} of the list."
            # A page that adds nothing is the end of the list, or the start of a loop.
            if following is None or not (more := [row for row in found if content_key(row) not in seen]):
                break
            seen.update(map(content_key, more))
            rows, origins, sheet = rows + more, origins + [following] * len(more), following
        return replace(document, rows=rows), origins

    def read(self, link: str) -> Document:
        """Fetch and read one further page, or raise FieldmarkError."""
        return self.sheet(link).document

    def sheet(self, link: str) -> Sheet:
        """Fetch one further page, or raise FieldmarkError."""
        sheet = self._sheet_if_changed(link, NO_VALIDATORS)
        assert sheet
        return sheet

    def own_page(self, link: str, validators: Validators = NO_VALIDATORS) -> Sheet | None:
        """Fetch a record's own page, or raise FieldmarkError. None if it still matches the validators."""
        sheet = self._sheet_if_changed(link, validators)
        if sheet and sheet.document.page is None:
            raise UnreadableDocument("The link does not lead to a web page.")
        return sheet

    def detail(self, link: str, extractor: Extractor) -> tuple[Sheet, Row] | None:
        """A record's own page with its cells. None if it cannot be had."""
        try:
            sheet = self.own_page(link)
        except FieldmarkError:
            return None
        assert sheet
        return sheet, detail_row(sheet.document, extractor)

    def extract(
        self, first: Sheet, extractor: Extractor, most_pages: int | None = None, most_details: int | None = None
    ) -> Result:
        """A whole run of which nothing is stored."""
        document, _ = self.rows(first, extractor, most_pages)
        linked = [(number, row.link) for number, row in enumerate(document.rows) if row.link and extractor.detail]
        details = {
            number: found[1] for number, link in linked[:most_details] if (found := self.detail(link, extractor))
        }
        return extractor.extract(document, details)

    def _next(self, sheet: Sheet, extractor: Extractor, number: int) -> Sheet | None:
        page, url = sheet.document.page, sheet.document.url
        found = extractor.next_link.find(page, url, number) if page and extractor.next_link else None
        if found is None or urlsplit(found[1]).hostname != urlsplit(url).hostname:
            return None
        try:
            return self.sheet(found[1])
        except FieldmarkError as error:
            reason = f"Page {number + 1} of the list could not be read. {error}"
            if isinstance(error, FetchError) and error.kind == "not_found":
                self.dead_end = reason
            else:
                self.broke_off = reason
            return None

    def _sheet_if_changed(self, link: str, validators: Validators) -> Sheet | None:
        address = urldefrag(link).url
        if address not in self._sheets and (address, validators) not in self._unchanged:
            self._request(address, validators)
        answer = self._sheets.get(address)
        if isinstance(answer, FieldmarkError):
            raise answer
        return answer

    def _request(self, address: str, validators: Validators) -> None:
        try:
            fetched = self.fetch(self._with_credentials(address), **validators._asdict())
            if fetched.unchanged:
                self._unchanged.add((address, validators))
            else:
                self._sheets[address] = Sheet.of(fetched)
        except FieldmarkError as error:
            self._sheets[address] = error
            self.errors[error.kind if isinstance(error, FetchError) else "unreadable"] += 1

    def _with_credentials(self, address: str) -> str:
        if self.source == without_credentials(self.source):
            return address
        return with_credentials_of(address, self.source)


def detail_row(document: Document, extractor: Extractor) -> Row:
    """The cells of a record's own page, without the rest of its text."""
    assert extractor.detail
    [row] = extractor.detail.in_rows(document).rows
    parts = {part: text for part, text in row.parts.items() if part != WHOLE}
    return Row(parts, fetched_at=document.fetched_at, place=row.place, doubt=row.doubt)
