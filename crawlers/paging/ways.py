"""The ways in which a list of data goes on: by a next address, a page number, an offset or a cursor.

`likely_ways` guesses them from the first answer. None is stored: each run tries them, beginning with the one that led
on last time, so a source that changes its way needs no repair.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urldefrag, urlsplit

from crawlers.digests import digest
from crawlers.formats import Document, Row
from crawlers.formats.data.trees import STEPS, records_at
from crawlers.formats.links import resolve_url
from crawlers.pages import next_link
from crawlers.paging.parameters import PageRequest, Place
from crawlers.paging.signs import Keys, Signs, is_address, name_of, plain_name
from crawlers.sources import Fetched

# An answer with more records, and no word of others, is a whole file. A guess would only fetch it again.
LONGEST_PAGE = 1_000

_NUMBER = re.compile(
    r"(current|cur|start|tx\w+)?(page|paged|p|pg|pn|seite|pagina|página|strona|sida|side|sivu|oldal)"
    r"(number|num|no|nr|nummer|index|idx)?|number|numpage"
)
_OFFSET = re.compile(
    r"(page|result|row)?(offset|skip)(count)?|(i?display|row)?start(at|index|row|record|position|pos|item)?"
    r"|from|first(result|row)|desde|vanaf"
)
_END = re.compile(r"to|(end|stop|last)(row|index|record|result)?|bis")
_CURSOR = re.compile(r".*(cursor|cursormark|after|afterid|pagetoken|nexttoken|marker|bookmark|maxid)|continu.*")
_SIZE = re.compile(
    r"(page|result)?(limit|size|length|count)|(items|results|hits|posts|rows)?perpage|rows|top|take|first|max(results)?"
    r"|resultrecordcount|anzahl"
)
# The parameters that usually go with one for the size of a page, beside "page" and "offset".
_COMPANIONS = {
    "top": ("skip",),
    "$top": ("$skip",),
    "take": ("skip",),
    "limit": ("skip", "start"),
    "$limit": ("$offset", "$skip"),
    "_limit": ("_page", "_start"),
    "rows": ("start",),
    "length": ("start",),
    "size": ("from", "number"),
    "pageSize": ("pageNumber", "pageIndex"),
    "PageSize": ("PageNumber", "PageIndex"),
    "maxResults": ("startAt",),
    "page[size]": ("page[number]",),
    "page[limit]": ("page[offset]",),
    "resultRecordCount": ("resultOffset",),
}


@dataclass(frozen=True, slots=True)
class Answer:
    """One page of a list, with the request that gave it."""

    request: PageRequest
    document: Document
    rows: list[Row]
    signs: Signs
    # How many records it has as the source counts them. One of those may be a group of rows.
    size: int
    # Counted from 1.
    number: int = 1

    @classmethod
    def of(cls, request: PageRequest, fetched: Fetched, whole: Document, listed: Document, number: int = 1) -> Self:
        """`listed` is the document in the rows of its list."""
        signs = Signs.of(listed.tree, listed.list_path, fetched.headers)
        return cls(request, whole, listed.rows, signs, _count_records(listed), number)

    @property
    def is_all(self) -> bool:
        """Whether it states a total that it has by itself. A mere "count" may be that of the page."""
        totals = self.signs.totals
        has_total = any("total" in name_of(keys) for keys in totals)
        return has_total and max(totals.values()) <= self.size and not self.signs.has_more


@dataclass(frozen=True, slots=True)
class ByAddress:
    """The answer has the next page's address."""

    keys: Keys

    def after(self, answer: Answer) -> PageRequest | None:
        written = answer.signs.onward.get(self.keys, "")
        address = is_address(written) and resolve_url(written, answer.document.url)
        if not address:
            return None
        here = urlsplit(answer.document.url)
        there = urlsplit(address)
        if there.path.rstrip("/") != here.path.rstrip("/"):
            return PageRequest(urldefrag(address).url)
        # Behind a proxy, a server may give the name and the scheme that it has there.
        return replace(answer.request, url=here._replace(path=there.path, query=there.query, fragment="").geturl())


@dataclass(frozen=True, slots=True)
class ByLink:
    """The data stands in a page, which has a link to the next."""

    def after(self, answer: Answer) -> PageRequest | None:
        page = answer.document.page
        if page is None:
            return None
        proposed = next_link.propose(page, answer.document.url)
        for link in next_link.links(page, answer.document.url):
            if link.anchor is proposed:
                return PageRequest(urldefrag(link.address).url)
        return None


@dataclass(frozen=True, slots=True)
class ByCursor:
    """A value of the answer is sent back. Without keys, it is the last record's cursor or id."""

    place: Place
    keys: Keys = ()

    def after(self, answer: Answer) -> PageRequest | None:
        value = answer.signs.onward.get(self.keys)
        if not self.keys and answer.rows:
            value = answer.rows[-1].parts.get("cursor") or answer.rows[-1].guid or answer.rows[-1].parts.get("id")
        if not value:
            return None
        if _as_count(value) is not None and _counts(self.place[-1]):
            return answer.request.with_parameter(self.place, int(value))
        return answer.request.with_parameter(self.place, value)


@dataclass(frozen=True, slots=True)
class ByCounting:
    """A parameter counts pages or records."""

    place: Place
    # Its value for the second page.
    second: int
    is_offset: bool = False
    # Nothing in the request or the answer names it as the way on.
    is_guess: bool = False
    # The parameter for the last record of a page, which moves along with an offset.
    end: Place = ()

    def after(self, answer: Answer) -> PageRequest | None:
        step = answer.size if self.is_offset else 1
        if not step:
            return None
        given = answer.request.parameters()
        request = answer.request
        if self.end:
            request = request.with_parameter(self.end, int(given[self.end]) + step)
        if answer.number == 1:
            return request.with_parameter(self.place, self.second)
        return request.with_parameter(self.place, int(given[self.place]) + step)


PagingWay = ByAddress | ByLink | ByCursor | ByCounting


def likely_ways(first: Answer, named: str = "") -> list[PagingWay]:
    """Give the ways that are worth trying, the likeliest first. `named` is a parameter that a definition names."""
    ways: dict[str, PagingWay] = {}
    for way in _Guesser(first, named).ways():
        request = way.after(first)
        if request and request.key != first.request.key:
            ways.setdefault(request.key, way)
    return list(ways.values())


def tag_of(way: PagingWay) -> str:
    """Give what is added to the stored address of a page that the way has led to."""
    return f"#way-{digest(repr(way))[:8]}"


def count_skipped(first: Answer) -> int:
    """Give the least number of records that stand before the first answer, if its request is that of a later page."""
    size = first.size
    for way in _Guesser(first, "").given_counters():
        if way.is_offset:
            return (way.second - size) // max(1, size) * size
        return max(0, way.second - 2) * size
    return 0


class _Guesser:
    def __init__(self, first: Answer, named: str) -> None:
        self._first = first
        self._named = named
        self._given = first.request.parameters()
        self._sizes = [place for place in self._given if _is(_SIZE, place[-1]) and _as_count(self._given[place])]

    def ways(self) -> Iterator[PagingWay]:
        signs = self._first.signs
        if self._named:
            yield from self._by_name(self._place_of(self._named))
        yield from (ByAddress(keys) for keys in signs.onward)
        yield ByLink()
        cursors = [place for place in self._given if _is(_CURSOR, place[-1])]
        counted = self.given_counters()
        tokens = {keys: text for keys, text in signs.onward.items() if text and not is_address(text)}
        for keys in tokens:
            yield from (ByCursor(place, keys) for place in cursors)
        yield from counted
        for keys in tokens:
            yield from (ByCursor(self._place_of(name), keys) for name in _parameters_for(keys))
        yield from map(ByCursor, cursors)
        is_file = self._first.size > LONGEST_PAGE and not (self._sizes or signs.totals or signs.has_more)
        if counted or is_file or self._first.is_all:
            return
        yield from self._guesses()
        if signs.has_more:
            yield from (ByCursor(self._place_of(name)) for name in ("starting_after", "after"))

    def given_counters(self) -> list[ByCounting]:
        return [way for place in self._given for way in self._by_given(place)]

    def _by_name(self, place: Place) -> Iterator[PagingWay]:
        yield from (ByCursor(place, keys) for keys, text in self._first.signs.onward.items() if not is_address(text))
        yield from self._counting(place, is_offset=_is(_OFFSET, place[-1]))
        yield from self._counting(place, is_offset=True)
        yield ByCursor(place)

    def _by_given(self, place: Place) -> Iterator[ByCounting]:
        value = self._given[place]
        count = _as_count(value)
        if count is None and value not in (None, ""):
            return
        # With a number such as 2027, "start" and "from" mean a time.
        if _is(_OFFSET, place[-1]) and (count or 0) % max(1, self._first.size) <= 1:
            yield from self._counting(place, is_offset=True)
        elif _is(_NUMBER, place[-1]):
            yield from self._counting(place, is_offset=False)

    def _guesses(self) -> Iterator[ByCounting]:
        """Guess at the counters that the answer repeats, at the usual ones, and at others that stand at a beginning."""
        signs = self._first.signs
        names = [keys[-1] for keys in (*signs.numbers(_OFFSET), *signs.numbers(_NUMBER)) if keys[0] != "header"]
        places = [self._place_of(name.lstrip("@")) for name in names if name != "number"]
        companions = [name for size in self._sizes for name in _COMPANIONS.get(size[-1], ())]
        usual = [self._place_of(name) for name in ("page", "offset", *companions)]
        places += [place for place in usual if place not in self._given]
        if signs.totals:
            # It may as well choose a venue, which a second page that does not fit the total then shows.
            places += [place for place, value in self._given.items() if str(value) in ("0", "1")]
        for place in places:
            for way in self._counting(place, is_offset=_is(_OFFSET, place[-1])):
                yield replace(way, is_guess=True)

    def _counting(self, place: Place, is_offset: bool) -> Iterator[ByCounting]:
        value = _as_count(self._given.get(place)) or 0
        if is_offset:
            beside = [other for other in self._given if other[:-1] == place[:-1] and _is(_END, other[-1])]
            ends = [other for other in beside if 0 < (_as_count(self._given[other]) or 0) - value <= self._first.size]
            yield ByCounting(place, value + self._first.size, is_offset=True, end=next(iter(ends), ()))
            return
        # Pages may be counted from 0, so 2 is the second only if 1 gives the first again.
        yield ByCounting(place, value + 1)
        if value == 0:
            yield ByCounting(place, 2)

    def _place_of(self, name: str) -> Place:
        """Find the parameter of that name, or else where it would stand: beside the size of a page, if there is one."""
        for place in self._given:
            if plain_name(place[-1]) == plain_name(name):
                return place
        for place in self._sizes:
            if place[0] != "path":
                return (*place[:-1], name)
        if isinstance(self._first.request.body, dict):
            return ("body", name)
        return ("query", name)


def _count_records(listed: Document) -> int:
    """Count the items of the outermost list, unless that only holds the one answer to a batch of queries."""
    path = listed.list_path
    for end in [place for place, step in enumerate(path, 1) if step in STEPS][:-1]:
        groups = sum(len(found.records) for found in records_at(listed.tree, path[:end]))
        if groups != 1:
            return groups
    return len(listed.rows)


def _parameters_for(keys: Keys) -> list[str]:
    """Guess what a cursor is sent back as: "nextPageToken" as "pageToken", "next_page" as "page"."""
    key = keys[-1]
    if name_of(keys) != plain_name(key):
        key = keys[-2]
    bare = re.sub(r"^(x-)?(next|end)[_-]?", "", key, flags=re.IGNORECASE)
    if key[:1].islower():
        bare = bare[:1].lower() + bare[1:]
    return [name for name in (bare, key, "cursor", "after", "page") if name]


def _is(names: re.Pattern[str], name: str) -> bool:
    """Tell a parameter by its name, or by the last of several in brackets, as in "events[page]"."""
    last = name.rpartition("[")[2]
    return bool(names.fullmatch(plain_name(name)) or names.fullmatch(plain_name(last)))


def _counts(name: str) -> bool:
    return _is(_NUMBER, name) or _is(_OFFSET, name)


def _as_count(value: Any) -> int | None:
    if re.fullmatch(r"[0-9]{1,9}", str(value)):
        return int(value)
    return None
