"""The request that gives a page's list, with those for its later pages, and how they are made without the page."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from html import unescape
from string import Template
from typing import Any
from urllib.parse import quote, urlsplit

from w3lib.encoding import html_to_unicode

from crawlers.direct.doubts import InDoubt
from crawlers.direct.entries import DataEntry
from crawlers.direct.moments import MovingMoment
from crawlers.direct.references import SideTables
from crawlers.formats import UnreadableDocument
from crawlers.formats.data.answers import refuse_error
from crawlers.formats.data.json_reader import parse_json
from crawlers.formats.data.lists import NO_LIST, tree_of
from crawlers.formats.data.trees import ListPath, Tree, records_at
from crawlers.formats.limits import data_too_deep
from crawlers.formats.text import TAG, attributes_of
from crawlers.paging.signs import Signs
from crawlers.sources import Fetched, FetchError, Payload, Session
from crawlers.sources.address import may_share_secrets
from crawlers.sources.errors import PAST_THE_END
from crawlers.sources.request import SourceRequest

MOST_PAGES = 200
# The key of the markup in an answer that is nothing else.
WHOLE_ANSWER = "."
# How a cursor is written into a request.
ENCODINGS: dict[str, Callable[[str], str]] = {
    "address": lambda value: quote(value, safe="", errors="replace"),
    "json": lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    "plain": str,
}

_PAGE_SIZE = re.compile(r"(?:limit|size|per_?page|first|count|rows|take|top)\W{1,4}(\d{1,6})\b", re.IGNORECASE)

# Makes a request through the source's session, without a browser. A blank address is the source's own.
Send = Callable[[str, Payload], Fetched]


@dataclass(frozen=True, slots=True)
class PageCounter:
    second: int
    step: int


@dataclass(frozen=True, slots=True)
class PageCursor:
    # Where an answer has the cursor of the next.
    key: str
    encoding: str


@dataclass(frozen=True, slots=True)
class ListAnswer:
    """One page of the list: entries, or else markup."""

    entries: list[DataEntry]
    markup: str
    # All its values by key, of each list only those of the last item. Of markup, the last value of each attribute.
    beside: dict[str, str]
    signs: Signs

    @property
    def contents(self) -> list[object]:
        if self.markup:
            return [self.markup]
        return [tuple(entry.values.items()) for entry in self.entries]

    def says_more(self, page_count: int, entry_count: int) -> bool | None:
        """Whether the list goes on after so many pages and entries, if the answer tells."""
        if self.signs.has_more is not None:
            return self.signs.has_more
        if self.signs.page_count is not None:
            return page_count < self.signs.page_count
        # A number that is no more than this page has may be that page's count.
        totals = [total for total in self.signs.totals.values() if total > len(self.entries)]
        if totals and self.entries:
            return entry_count < totals[0]
        return None

    def may_be_partial(self, request: str) -> bool:
        """Whether there is any sign that a first page is not the whole list."""
        if self.signs.has_more is not None:
            return self.signs.has_more
        count = len(self.entries)
        is_full = any(count >= int(size) for size in _PAGE_SIZE.findall(request))
        return is_full or bool(self.says_more(1, count)) or any(self.signs.onward.values())


@dataclass(frozen=True, slots=True)
class ListPlace:
    """Where an answer has its records, or else its markup."""

    path: ListPath = ()
    markup_key: str = ""

    def read(self, fetched: Fetched, now: datetime) -> ListAnswer | None:
        """None if the answer does not have the list."""
        if self.markup_key == WHOLE_ANSWER:
            _, markup = html_to_unicode(fetched.content_type or "text/html; charset=utf-8", fetched.data)
            return ListAnswer([], markup.strip(), _last_attributes(markup), Signs.of(None, (), fetched.headers))
        try:
            return self.read_tree(tree_in(fetched), fetched.headers, now)
        except RecursionError:
            raise data_too_deep() from None

    def read_tree(self, tree: Tree, headers: Mapping[str, str], now: datetime) -> ListAnswer | None:
        signs = Signs.of(tree, self.path or ("", ""), headers)
        beside = {".".join(keys): value for keys, value in signs.onward.items()} | dict(last_values(tree))
        if self.markup_key in beside:
            return ListAnswer([], beside[self.markup_key], beside, signs)
        arrays = list(records_at(tree, self.path)) if self.path else []
        if not arrays:
            return None
        tables = SideTables.beside(tree, self.path)
        entries = []
        for records, groups in arrays:
            around = {f"^{group.name}": _without(group.item, group.key) for group in groups}
            for record in records:
                if around and isinstance(record, dict):
                    record = record | around
                entries.append(DataEntry.of(tables.resolved(record), now))
        return ListAnswer(entries, "", beside, signs)


@dataclass(frozen=True, slots=True)
class RequestSeries:
    """A request is one text for `string.Template`: its address, a line break, and its body."""

    place: ListPlace
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    # Blank for the source's own page.
    first: str = field(default="", repr=False)
    # With `$page` for the number or the cursor.
    later: str = field(default="", repr=False)
    paging: PageCounter | PageCursor | None = None
    moments: tuple[MovingMoment, ...] = ()
    # The page was made to load more, but had no more. So it is not known how it asks for that.
    may_go_on: bool = False
    # If the page fetched other data too: the texts that it shows of that alone.
    other_texts: tuple[str, ...] | None = field(default=None, repr=False)

    def fetch(self, send: Send, now: datetime, row_sign: str = "") -> Iterator[ListAnswer]:
        """Give each page of the list, without what earlier ones had. Markup without `row_sign` has no rows."""
        answer = self.place.read(self._send(send, self.first, now), now)
        if answer is None:
            raise UnreadableDocument(NO_LIST)
        if self.may_go_on and answer.may_be_partial(self.first):
            raise InDoubt("The list may have grown to a second page.")
        yield answer
        size = len(answer.entries)
        seen = set(answer.contents)
        for number in range(MOST_PAGES):
            last = answer
            page = self._page_after(last, number)
            if not page:
                return
            answer = self._fetch_later(send, page, now)
            if answer is None or not answer.contents:
                # A total may count a few records that are never shown, so a short page outweighs it.
                is_short = len(last.entries) < size
                if last.signs.has_more or (last.says_more(number + 1, len(seen)) and not is_short):
                    raise InDoubt("A later page of the list is missing.")
                return
            if seen.issuperset(answer.contents) or row_sign not in answer.markup:
                return
            new = [
                entry for entry, content in zip(answer.entries, answer.contents, strict=False) if content not in seen
            ]
            yield replace(answer, entries=new)
            seen.update(answer.contents)
        raise InDoubt(f"The list goes on after {MOST_PAGES} pages.")

    def _page_after(self, last: ListAnswer, number: int) -> str:
        """Give the number or the cursor of the next page. Blank if there is none."""
        if self.paging is None or last.signs.has_more is False:
            return ""
        if isinstance(self.paging, PageCounter):
            return str(self.paging.second + number * self.paging.step)
        cursor = last.beside.get(self.paging.key, "")
        if last.signs.has_more and not cursor:
            raise InDoubt("The list goes on, but no longer says where.")
        return ENCODINGS[self.paging.encoding](cursor)

    def _fetch_later(self, send: Send, page: str, now: datetime) -> ListAnswer | None:
        """None if the server has no such page."""
        try:
            fetched = self._send(send, self.later, now, page)
        except FetchError as error:
            if error.kind in PAST_THE_END and isinstance(self.paging, PageCounter):
                return None
            raise
        if not fetched.data.strip():
            return None
        answer = self.place.read(fetched, now)
        if answer is None:
            refuse_error(tree_in(fetched), ())
        return answer

    def _send(self, send: Send, request: str, now: datetime, page: str = "") -> Fetched:
        moments = {f"moment{number}": moment.at(now) for number, moment in enumerate(self.moments)}
        url, _, body = Template(request).substitute(moments, page=page).partition("\n")
        if urlsplit(url)[:2] != urlsplit(self.first.partition("\n")[0])[:2]:
            raise InDoubt("The list's next page is on another site.")
        return send(url, Payload(self.method, body.encode(errors="replace") or None, self.headers))


def send_through(session: Session, url: str, payload: Payload) -> Fetched:
    """Make a request as a page of the session's source would, though only if robots.txt allows it."""
    source = session.source
    if not url:
        return session.fetch_plainly(source.url, request=source.request)
    headers = dict(payload.headers)
    if may_share_secrets(source.url, url):
        headers |= source.request.secret_headers
    request = SourceRequest(payload.method, (payload.body or b"").decode()).with_headers(headers.items())
    return session.fetch_plainly(url, request=request)


def tree_in(fetched: Fetched) -> Tree:
    """Give the data in an answer: JSON, XML, or what a page has in its scripts."""
    tree = parse_json(fetched.as_raw().text)
    if tree is None:
        return tree_of(fetched.read())
    return tree


def last_values(tree: Tree, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(tree, dict):
        for name, below in tree.items():
            yield from last_values(below, f"{key}.{name}")
    elif isinstance(tree, list):
        for item in tree[-1:]:
            yield from last_values(item, f"{key}.*")
    elif isinstance(tree, bool):
        yield key, str(tree).lower()
    else:
        yield key, str(tree or "")


def _last_attributes(markup: str) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for tag in TAG.finditer(markup):
        attributes |= {name: unescape(value) for name, value in attributes_of(tag).items()}
    return attributes


def _without(item: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name != key}
