"""What a page should show. That decides whether it is rendered, how long it is waited for, and whether it is whole.

Many pages have a request that always fails, such as a tracker's. A failure therefore counts only if rows are missing
with it, and if the last good rendering did not have it too.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crawlers.extractor import Extractor
from crawlers.facts import Haystack
from crawlers.formats import Document, Page, obstacle
from crawlers.formats.data.lists import data_lists
from crawlers.formats.html.reader import BOT_WALL
from crawlers.pages import scripting
from crawlers.pages.likeliest import LEAST_ROWS, likeliest_list
from crawlers.patterns.marks import MarkError
from crawlers.patterns.quotes import parse_marks
from crawlers.sources.browser.rendered import Rendered, RequestFailure, RowCounter
from crawlers.sources.errors import FetchError
from crawlers.visible.text import has_notice_of_none, visible_text

# Scripts that add fewer characters have drawn a menu or a notice at most.
_LEAST_ADDED_TEXT = 60
_SOUGHT_RECORDS = 20
# A year, or seconds since 1970.
_DATE = re.compile(r"(?<!\d)(?:20\d\d|[12]\d{9}(?:\d{3})?)(?!\d)")


class Expectation:
    """Some list, on a page that nobody has marked yet. The subclasses know more."""

    @property
    def row_counter(self) -> RowCounter | None:
        """What tells the browser that a page has what is wanted."""
        return None

    def may_need_browser(self, served: Document, page: Page) -> bool:
        is_unfinished = obstacle(served) is not None or scripting.awaits_content(page)
        return is_unfinished and not _has_records_in_scripts(served, page)

    def needs_browser(self, served: Document, page: Page) -> bool:
        """Tell whether the page is of no use as it was served."""
        return obstacle(served) is not None and not data_lists(served)

    def can_do_without(self, error: FetchError) -> bool:
        """Tell whether a page that only may need the browser is taken as it was served, if rendering fails so."""
        return True

    def is_improved(self, served: Page, shown: Page, rendered: Rendered) -> bool:
        known = set(served.text.splitlines())
        return sum(len(line) for line in shown.text.splitlines() if line not in known) >= _LEAST_ADDED_TEXT

    def check(self, document: Document, page: Page, rendered: Rendered) -> None:
        """Raise FetchError if the rendered page lacks what it should have had."""
        _refuse(failure for failure in rendered.failures.values() if failure.is_missing_part)
        reason = obstacle(document)
        if reason:
            _refuse(rendered.failures.values())
            # With data that arrived, it may be a list that is empty today.
            if reason == BOT_WALL or not rendered.exchanges:
                raise FetchError("browser", reason)


class AnyOwnPage(Expectation):
    """A record's own page that nobody has marked yet. That it has no list means nothing."""

    def may_need_browser(self, served: Document, page: Page) -> bool:
        return obstacle(served) is not None or scripting.shows_placeholders(page)


class _Countable(Expectation, ABC):
    @abstractmethod
    def count(self, document: Document) -> int:
        """Tell how much of what is wanted the page has."""

    @property
    def row_counter(self) -> RowCounter:
        return lambda shown: self.count(shown.read())


@dataclass(frozen=True)
class QuotedTexts(_Countable):
    """The texts that a definition's examples quote."""

    examples: Sequence[Any]

    def may_need_browser(self, served: Document, page: Page) -> bool:
        return self._found_on(page) < len(self._texts)

    def count(self, document: Document) -> int:
        """Count the texts, if the page has most of them. A few may be misspelt."""
        found = self._found_on(document.page) if document.page else 0
        return found if 2 * found >= len(self._texts) else 0

    def is_improved(self, served: Page, shown: Page, rendered: Rendered) -> bool:
        return self._found_on(shown) > self._found_on(served)

    def check(self, document: Document, page: Page, rendered: Rendered) -> None:
        super().check(document, page, rendered)
        if not self.count(document):
            # Many pages have an error in some script, which must not hide that an example is misspelt.
            failures = [failure for failure in rendered.failures.values() if failure.error.kind != "script"]
            _refuse(failure for failure in failures if failure.is_own)

    def _found_on(self, page: Page) -> int:
        return sum(map(Haystack(page.text).has, self._texts))

    @cached_property
    def _texts(self) -> list[str]:
        texts = []
        for example in self.examples:
            # Placing the example reports what is wrong with it.
            with suppress(MarkError):
                texts += [quote.text for quote in parse_marks(example) if not quote.attribute]
        return texts


@dataclass(frozen=True)
class MarkedList(_Countable):
    """The rows that an extractor finds on its list's first page."""

    extractor: Extractor
    # Gives that page as the last run read it.
    load_earlier: Callable[[], Document | None] = lambda: None

    def may_need_browser(self, served: Document, page: Page) -> bool:
        if self.extractor.is_marked_as_rendered:
            return True
        if self._row_count(served):
            return not self.count(served)
        if self.needs_browser(served, page):
            return True
        return not self._has_earlier_records(page) and not (self._earlier and self._says_none(page))

    def needs_browser(self, served: Document, page: Page) -> bool:
        if self.extractor.is_marked_as_rendered or self._row_count(served):
            return True
        was_rendered = self._earlier_page is not None and scripting.is_rendered(self._earlier_page)
        return was_rendered or obstacle(served) is not None or scripting.shows_placeholders(page)

    def can_do_without(self, error: FetchError) -> bool:
        return error.kind == "no_browser"

    def count(self, document: Document) -> int:
        """Rows that stand among placeholders count for none."""
        layout = self.extractor.layout
        page = document.page
        if layout and page and scripting.are_unfinished(page, [found.element for found in layout.find(page)]):
            return 0
        return self._row_count(document)

    def is_improved(self, served: Page, shown: Page, rendered: Rendered) -> bool:
        # A list that is fetched may be empty today, and can change while the served page stays the same.
        return bool(rendered.exchanges) or super().is_improved(served, shown, rendered)

    def check(self, document: Document, page: Page, rendered: Rendered) -> None:
        super().check(document, page, rendered)
        count = self.count(document)
        if not count and self._row_count(document):
            _refuse(rendered.failures.values())
            raise FetchError("timeout", "Only a part of the page's list arrived; try again later.")
        if not rendered.failures:
            return
        usual = scripting.unanswered_requests(self._earlier_page) if self._earlier_page else []
        new = [failure for key, failure in rendered.failures.items() if key not in usual]
        if not count and not self._has_earlier_records(page):
            _refuse(failure for failure in new if failure.is_own or self._earlier or not self._says_none(page))
        elif count and self._earlier and count < self._row_count(self._earlier):
            _refuse(failure for failure in new if failure.is_own)

    def _row_count(self, document: Document) -> int:
        if self.extractor.layout and document.page:
            return len(self.extractor.layout.find(document.page))
        return len(self.extractor.in_rows(document).rows)

    @cached_property
    def _earlier(self) -> Document | None:
        return self.load_earlier()

    @property
    def _earlier_page(self) -> Page | None:
        return self._earlier.page if self._earlier else None

    def _says_none(self, page: Page) -> bool:
        """Tell whether it has a line such as "No events", which it did not have beside its rows."""
        lines = set(visible_text(page, 0, len(page.text)).text.splitlines())
        if self._earlier and self._earlier_page and self._row_count(self._earlier):
            lines -= set(self._earlier_page.text.splitlines())
        return has_notice_of_none("\n".join(lines))

    def _has_earlier_records(self, page: Page) -> bool:
        """Tell whether the list is there, in a new layout that a repair can find."""
        if self._earlier is None:
            return False
        records = self.extractor.read(self.extractor.in_rows(self._earlier)).records[-_SOUGHT_RECORDS:]
        texts = [max(record.text.values(), key=len, default="") for record in records]
        return 2 * sum(map(Haystack(page.text).has, texts)) > len(texts)


@dataclass(frozen=True)
class LaterPage(MarkedList):
    """A further page of a list. Its last page is often empty, which is no reason for a browser."""

    follows_rendered_page: bool = False

    def may_need_browser(self, served: Document, page: Page) -> bool:
        return self.needs_browser(served, page)

    def needs_browser(self, served: Document, page: Page) -> bool:
        if self._row_count(served):
            return self.extractor.is_marked_as_rendered or not self.count(served)
        return self.follows_rendered_page or super().needs_browser(served, page)


@dataclass(frozen=True)
class MarkedOwnPage(_Countable):
    """The cells that an extractor finds on a record's own page."""

    detail: Extractor

    def may_need_browser(self, served: Document, page: Page) -> bool:
        return self.needs_browser(served, page)

    def needs_browser(self, served: Document, page: Page) -> bool:
        count = self.count(served)
        if self.detail.is_marked_as_rendered:
            return count < self._wanted_count or scripting.shows_placeholders(page)
        return not count and (obstacle(served) is not None or scripting.shows_placeholders(page))

    def count(self, document: Document) -> int:
        assert self.detail.layout
        [row] = self.detail.in_rows(document).rows
        return sum(scripting.is_real_text(row.parts.get(name, "")) for name in self.detail.layout.cells)

    def check(self, document: Document, page: Page, rendered: Rendered) -> None:
        super().check(document, page, rendered)
        count = self.count(document)
        if count < self._wanted_count:
            failures = [failure for failure in rendered.failures.values() if failure.is_own]
            _refuse(failure for failure in failures if failure.is_passing or not count)

    @property
    def _wanted_count(self) -> int:
        assert self.detail.layout
        return len(self.detail.layout.cells)


def _has_records_in_scripts(served: Document, page: Page) -> bool:
    """Tell whether its list can be marked as data. Scripts also hold menus and settings, which have no dates."""
    lists = [] if likeliest_list(page) else data_lists(served)
    rows = lists[0].first_rows(LEAST_ROWS) if lists else []
    dated = [row for row in rows if any(map(_DATE.search, row.parts.values()))]
    return len(dated) == LEAST_ROWS


def _refuse(failures: Iterable[RequestFailure]) -> None:
    """Raise the most telling of these failures, if there are any."""
    failure = min(failures, key=lambda failure: (failure.error.kind == "script", not failure.is_own), default=None)
    if failure:
        error = failure.error
        # As "not found" it would pass for the end of a list.
        kind = "browser" if error.kind == "not_found" else error.kind
        raise FetchError(kind, f"Not all of the page arrived. {error}", error.retry_after)
