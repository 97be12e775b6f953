"""Follows a list of data from its first answer to its end, and says whether that was all of it."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from urllib.parse import urlsplit

from crawlers.errors import FieldmarkError
from crawlers.formats import Row
from crawlers.formats.data.volatile import read_values, record_key
from crawlers.paging.parameters import PageRequest
from crawlers.paging.signs import Keys
from crawlers.paging.ways import Answer, ByAddress, ByCounting, ByCursor, PagingWay, count_skipped, likely_ways, tag_of
from crawlers.sources.fetcher import RefusalError

MOST_TRIED_WAYS = 8
# A list that says there is more goes on past so many pages without new rows.
MOST_IDLE_PAGES = 3
# A total may change by this share between two pages, and still be that of the same list.
TOTAL_DRIFT = 0.02

# What servers answer when asked for a page past the end, or with a parameter that they do not know.
_NO_SUCH_PAGE = (
    HTTPStatus.NO_CONTENT,
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.GONE,
    HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
)


@dataclass
class DataPager:
    first: Answer
    # Fetches the page with this number, or raises FieldmarkError.
    ask: Callable[[PageRequest, int], Answer]
    # The parts from which fields are read.
    read: Collection[str] = ()

    pages: list[Answer] = field(default_factory=list, init=False)
    way: PagingWay | None = field(default=None, init=False)
    # These three are as in a listing.
    is_capped: bool = field(default=False, init=False)
    broke_off: str = field(default="", init=False)
    dead_end: str = field(default="", init=False)
    # The error at which it broke off.
    failure: FieldmarkError | None = field(default=None, init=False)
    _seen: set[Hashable] = field(default_factory=set, init=False)
    _count: int = field(default=0, init=False)
    _idle_pages: int = field(default=0, init=False)
    # The last request failed otherwise than for want of such a page.
    _has_failed: bool = field(default=False, init=False)

    def follow(self, most_pages: int, named: str = "", known: Collection[str] = ()) -> None:
        """Read the pages. `named` is as for `likely_ways`, and `known` has the last run's addresses."""
        self.pages = [self.first]
        self._count = self.first.size
        if not (self._says_more() or (self.first.rows and not self._has_ended())):
            return
        if most_pages == 1:
            self.is_capped = self._says_more() or not self.first.is_all
            return
        self._seen.update(record_key(row, self.read) for row in self.first.rows)
        self._find_way(named, known)
        while self.way and not self._has_ended():
            request = self.way.after(self._last)
            if request is None:
                self.dead_end = f"Page {len(self.pages)} of the list does not say where it goes on."
                break
            if len(self.pages) >= most_pages:
                self.is_capped = self._says_more() or not self._is_short
                return
            answer = self._fetch(request)
            if answer is None or not self._continues(answer):
                break
            self._add(answer)
        self._judge_end()

    @property
    def total(self) -> int | None:
        """How many records the source says that the list has, from the first page on."""
        if self._total_keys is None:
            return None
        stated = [page.signs.totals.get(self._total_keys) for page in self.pages if page.rows]
        total = next((count for count in reversed(stated) if count is not None), 0)
        return total - self._skipped

    @property
    def shortfall(self) -> int:
        """How many of those were not found."""
        return max(0, (self.total or 0) - self._count)

    def _find_way(self, named: str, known: Collection[str]) -> None:
        """Try the ways until one leads to further rows, which are then the second page."""
        ways = likely_ways(self.first, named)
        self.dead_end = "No way to the list's second page was found."
        failed = set()
        first_end = ""
        proven = [way for way in ways if any(tag_of(way) in address for address in known)]
        for way in list(dict.fromkeys([*proven, *ways]))[:MOST_TRIED_WAYS]:
            is_guess = isinstance(way, ByCounting) and way.is_guess and way not in proven
            # If 1 has failed, 2 may be the third page.
            if isinstance(way, ByCounting) and way.place in failed:
                continue
            request = way.after(self.first)
            assert request
            answer = self._fetch(request, is_guess)
            if self.broke_off:
                return
            if answer is None:
                if isinstance(way, ByCounting) and self._has_failed:
                    failed.add(way.place)
            elif self._continues(answer) and (not is_guess or self._is_same_list(answer)):
                self.way = way
                self._add(answer)
                return
            elif not (answer.rows or is_guess or self._says_more()):
                return
            # What became of the likeliest way tells more than the guesses after it.
            first_end = first_end or self.dead_end
            self.dead_end = first_end

    def _fetch(self, request: PageRequest, is_guess: bool = False) -> Answer | None:
        """Fetch the next page. If that fails, note whether the list may simply have ended."""
        number = len(self.pages) + 1
        self._has_failed = False
        own_hosts = {urlsplit(url).hostname for url in (self.first.request.url, self._last.document.url)}
        if urlsplit(request.url).hostname not in own_hosts:
            self.dead_end = f"The address of page {number} of the list is at another site."
            return None
        try:
            return self.ask(request, number)
        except FieldmarkError as error:
            reason = f"Page {number} of the list could not be read. {error}"
            self._has_failed = not (isinstance(error, RefusalError) and error.answer.status in _NO_SUCH_PAGE)
            may_have_ended = is_guess or (self._is_short and not self._says_more())
            if self._has_failed and not may_have_ended:
                self.broke_off = reason
                self.failure = error
            else:
                self.dead_end = reason
            return None

    def _continues(self, answer: Answer) -> bool:
        """Whether the answer is a further page. Many servers give the first or the last for one that they lack."""
        if not answer.rows:
            self.dead_end = f"No rows were found on page {answer.number} of the list."
            is_cursor = any(answer.signs.onward.values()) and self._says_more()
            return bool(answer.signs.has_more or is_cursor) and self._idle_pages < MOST_IDLE_PAGES
        if self._repeats(answer):
            self.dead_end = f"Page {answer.number} of the list only repeats an earlier one."
            return False
        # So many new records may have come meanwhile that a page has only rows of the one before.
        return bool(self._count_new(answer)) or (self.way is not None and self._idle_pages < 1)

    def _repeats(self, answer: Answer) -> bool:
        def keys(rows: list[Row]) -> list[Hashable]:
            values = [read_values(row, self.read) for row in rows]
            # Ids that are drawn at each fetch make any page look new. Fields tell more, unless they are all alike.
            if len(set(values)) > max(1, len(values) / 2):
                return values
            return [record_key(row, self.read) for row in rows]

        own = keys(answer.rows)
        alike = [page for page in (self.first, self._last) if len(page.rows) == len(own)]
        return any(keys(page.rows) == own for page in alike)

    def _is_same_list(self, answer: Answer) -> bool:
        """Whether a guess has given the next page, and neither another selection nor a slight shift of the first."""
        if 2 * self._count_new(answer) < len(answer.rows):
            return False
        for keys, total in self.first.signs.totals.items():
            if total > self.first.size:
                drift = max(1, TOTAL_DRIFT * total)
                is_same_total = abs(answer.signs.totals.get(keys, 0) - total) <= drift
                return is_same_total and self._count + answer.size <= total + drift
        return True

    def _add(self, answer: Answer) -> None:
        keys = [record_key(row, self.read) for row in answer.rows]
        new = sum(key not in self._seen for key in keys)
        self._seen.update(keys)
        is_grouped = answer.size != len(keys)
        self._count += answer.size if is_grouped else new
        self._idle_pages += 1
        if new:
            self._idle_pages = 0
        self.pages.append(answer)
        self.dead_end = ""

    def _has_ended(self) -> bool:
        """Whether the source says that the last page that was read is the list's last."""
        signs = self._last.signs
        if signs.has_more is not None:
            return not signs.has_more
        if isinstance(self.way, ByAddress | ByCursor) and self.way.keys:
            has_reached_total = self.total is not None and self._count == self.total
            return not signs.onward.get(self.way.keys) or (has_reached_total and isinstance(self.way, ByCursor))
        if self.total is not None and self._count >= self.total:
            # Some totals stop at a round number, however many records there are.
            return self._count == self.total or self._is_short
        if signs.page_count is not None:
            return self._page_number >= signs.page_count
        return self.way is None and bool(signs.onward) and not any(signs.onward.values())

    def _says_more(self) -> bool:
        signs = self._last.signs
        if signs.has_more is not None:
            return signs.has_more
        if self.total is not None:
            return self._count < self.total
        if signs.page_count is not None:
            return self._page_number < signs.page_count
        return isinstance(self.way, ByAddress) and bool(signs.onward.get(self.way.keys))

    def _judge_end(self) -> None:
        """Tell a list's true end from a page that is missing."""
        has_all = self._count in self._last.signs.totals.values() and self._count != self._last.size
        has_all = has_all or (self.way is None and self.first.is_all)
        if self.broke_off or has_all or self._has_ended() or (self._is_short and not self._says_more()):
            self.dead_end = ""
        # A total may count a few records that are never shown.
        is_within_total = self.total is not None and self.shortfall < self.first.size and self._is_short
        if self.dead_end and self._says_more() and not is_within_total:
            self.broke_off = f"{self.dead_end} {describe_shortfall(self._count, self.shortfall)}"

    @cached_property
    def _total_keys(self) -> Keys | None:
        """Where the total stands. A number that is no more than the first page has may be that page's count."""
        totals = self.first.signs.totals
        return next((keys for keys, total in totals.items() if total > self.first.size), None)

    @cached_property
    def _skipped(self) -> int:
        return count_skipped(self.first)

    @property
    def _page_number(self) -> int:
        return len(self.pages) + self._skipped // max(1, self.first.size)

    @property
    def _last(self) -> Answer:
        return self.pages[-1]

    @property
    def _is_short(self) -> bool:
        return 0 < self._last.size < self.first.size

    def _count_new(self, answer: Answer) -> int:
        return sum(record_key(row, self.read) not in self._seen for row in answer.rows)


def describe_shortfall(count: int, shortfall: int) -> str:
    if not shortfall:
        return "The source says that there is more."
    return f"The source says that it has {count + shortfall:,} records, but gave {count:,}."
