"""Finds, among the requests that a page made, those that may have given its list, and how it asked for later pages.

This needs no marks. Each candidate is only a guess until `proof.py` has made it again and compared the records.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice, pairwise
from urllib.parse import urlsplit

from crawlers.direct.moments import MomentFinder
from crawlers.direct.series import (
    ENCODINGS,
    WHOLE_ANSWER,
    ListAnswer,
    ListPlace,
    PageCounter,
    PageCursor,
    RequestSeries,
    last_values,
    tree_in,
)
from crawlers.errors import FieldmarkError
from crawlers.formats import Document
from crawlers.formats.data.json_reader import parse_json
from crawlers.formats.data.lists import data_lists, tree_of
from crawlers.formats.data.ranking import find_lists
from crawlers.formats.text import html_to_text, plain_line
from crawlers.sources import Fetched
from crawlers.sources.browser.rendered import DataExchange

MOST_CANDIDATES = 6
MOST_LISTS = 8
MOST_OTHER_TEXTS = 20_000
SAMPLED = 24
FEWEST_SHOWN = 2
# A shorter value stands on many a page by chance.
SHORTEST_TELLING_TEXT = 4
# The browser or the fetcher sets these, or they would make the answer partial.
_LEFT_OUT_HEADERS = re.compile(r":|sec-|if-|range|priority|user-agent|host|connection|accept-encoding|content-length")
_NAMED_NUMBER = re.compile(
    r"""(?P<name>[A-Za-z_][\w$]*)(?:\]|%5D|\\?"|%22)?\s*(?:[=:/-]|%3A)\s*"?(?P<number>\d{1,7})\b(?![-.:]\d)"""
)
_PAGE_NAME = re.compile(r"p|pg|.*(?:page|pagina|seite)(?:d|_?(?:no|nr|num|number|index))?", re.IGNORECASE)
_OFFSET_NAME = re.compile(r"offset|start|skip|from", re.IGNORECASE)
_CURSOR_NAME = re.compile(r"after|before|cursor|since|last|id$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ListExchange:
    """A request whose answer has records that the page shows."""

    exchange: DataExchange
    place: ListPlace
    answer: ListAnswer
    # How much of its text the page shows.
    weight: int

    @property
    def text(self) -> str:
        """The request as `RequestSeries` holds it, but with no placeholder yet."""
        return f"{self.exchange.url}\n{(self.exchange.payload.body or b'').decode()}".replace("$", "$$")


def find_candidates(
    document: Document, exchanges: Sequence[DataExchange], now: datetime, loads_more: bool
) -> list[RequestSeries]:
    """Give the requests that may have a rendering's list, those with most of its text first."""
    assert document.page
    text = plain_line(document.page.text).casefold()
    weighed = []
    for found in _by_service(exchanges, text, now):
        others = _other_texts(found, exchanges, text)
        # The first requests may have been for another tab, or for before a field was filled in.
        for start in range(min(len(found), MOST_CANDIDATES)):
            weight = sum(one.weight for one in found[start:])
            for series in _paged_series(found[start:], now, loads_more):
                weighed.append((weight, replace(series, other_texts=others)))
            alone = replace(_series(found[start], now), may_go_on=loads_more, other_texts=others)
            weighed.append((found[start].weight, alone))
    for one in data_lists(document)[:MOST_LISTS]:
        place = ListPlace(one.path)
        weight = _weight(place.read_tree(tree_of(document), {}, now), text)
        if weight:
            weighed.append(
                (weight, RequestSeries(place, may_go_on=loads_more, other_texts=_other_texts([], exchanges, text)))
            )
    weighed.sort(key=lambda pair: -pair[0])
    return [series for _, series in weighed[:MOST_CANDIDATES]]


def service_of(method: str, url: str) -> tuple[str, str, str]:
    """Give what the requests for all pages of one list have in common."""
    address = urlsplit(url)
    return method, address.netloc, re.sub(r"\$\{\w+\}|\d[\d-]*", "", address.path)


def _by_service(exchanges: Sequence[DataExchange], text: str, now: datetime) -> Iterator[list[ListExchange]]:
    groups: dict[object, dict[str, ListExchange]] = defaultdict(dict)
    for exchange in exchanges:
        # An answer that is no data, or a body that is no text.
        with suppress(FieldmarkError, RecursionError, UnicodeDecodeError):
            for place, answer in _lists_in(exchange.answer, now):
                found = ListExchange(exchange, place, answer, _weight(answer, text))
                if found.weight:
                    groups[service_of(exchange.payload.method, exchange.url), place].setdefault(found.text, found)
    return (list(group.values()) for group in groups.values())


def _other_texts(own: Sequence[ListExchange], exchanges: Sequence[DataExchange], text: str) -> tuple[str, ...] | None:
    """Give the texts that a page shows of the answers from other services. None if it had no data from any."""
    services = {service_of(one.exchange.payload.method, one.exchange.url) for one in own}
    trees = []
    for exchange in exchanges:
        if service_of(exchange.payload.method, exchange.url) not in services:
            with suppress(FieldmarkError):
                trees.append(parse_json(exchange.answer.data.decode(errors="replace")))
    if not any(trees):
        return None
    found = set()
    while trees:
        tree = trees.pop()
        if isinstance(tree, dict | list):
            trees += tree.values() if isinstance(tree, dict) else tree
        elif isinstance(tree, str) and len(tree) >= SHORTEST_TELLING_TEXT:
            found.add(plain_line(tree).casefold())
    return tuple(sorted(one for one in islice(found, MOST_OTHER_TEXTS) if one and one in text))


def _lists_in(fetched: Fetched, now: datetime) -> Iterator[tuple[ListPlace, ListAnswer]]:
    tree = tree_in(fetched)
    if not tree:
        place = ListPlace(markup_key=WHOLE_ANSWER)
        answers = [(place, place.read(fetched, now))]
    else:
        places = [ListPlace(found.path) for found in find_lists(tree)[:MOST_LISTS]]
        places += [ListPlace(markup_key=key) for key, value in last_values(tree) if "</" in value and "*" not in key]
        answers = [(place, place.read_tree(tree, fetched.headers, now)) for place in places]
    return ((place, answer) for place, answer in answers if answer)


def _weight(answer: ListAnswer | None, text: str) -> int:
    """Estimate how much of an answer's text a page shows. Nothing, unless that is so of several of its records."""
    if answer is None:
        return 0
    records = [list(entry.values.values()) for entry in answer.entries]
    records += [[line] for line in html_to_text(answer.markup).splitlines() if len(line) >= SHORTEST_TELLING_TEXT]
    sample = records[:: max(1, len(records) // SAMPLED)]
    shown = []
    for values in sample:
        texts = (plain_line(html_to_text(value)).casefold() for value in values)
        shown.append(sum(len(value) for value in texts if len(value) >= SHORTEST_TELLING_TEXT and value in text))
    if not sample or sum(map(bool, shown)) < min(FEWEST_SHOWN, len(sample)):
        return 0
    return sum(shown) * len(records) // len(sample)


def _series(first: ListExchange, now: datetime, text: str = "", later: str = "") -> RequestSeries:
    payload = first.exchange.payload
    headers = {name: value for name, value in payload.headers.items() if not _LEFT_OUT_HEADERS.match(name.lower())}
    finder = MomentFinder(now)
    text = finder.replace(text or first.text)
    later = finder.replace(later)
    return RequestSeries(first.place, payload.method, headers, text, later, moments=tuple(finder.found))


def _paged_series(found: Sequence[ListExchange], now: datetime, loads_more: bool) -> Iterator[RequestSeries]:
    if len(found) == 1 and not loads_more:
        return
    first = found[0]
    sample = found[min(1, len(found) - 1)].text
    for match in _NAMED_NUMBER.finditer(sample):
        counter = _counter_for(match["name"], found)
        if counter:
            later = f"{sample[: match.start('number')]}${{page}}{sample[match.end('number') :]}"
            yield replace(_series(first, now, later=later), paging=counter)
            # The list's first page may have come with the page itself.
            before = counter.second - 2 * counter.step
            if before >= 0:
                series = _series(first, now, later.replace("${page}", str(before)), later)
                yield replace(series, paging=replace(counter, second=counter.second - counter.step))
            return
    if len(found) > 1:
        for cursor, later in _cursors(found):
            yield replace(_series(first, now, later=later), paging=cursor)
            return


def _counter_for(name: str, found: Sequence[ListExchange]) -> PageCounter | None:
    """Tell how the number of this name counts the pages, if it does."""
    first, *later = (_number_in(one.text, name) for one in found)
    if None in later or _CURSOR_NAME.search(name):
        return None
    numbers = [number for number in (first, *later) if number is not None]
    size = len(found[0].answer.entries)
    if len(numbers) > 1:
        step = numbers[1] - numbers[0]
    elif _PAGE_NAME.fullmatch(name):
        step = 1
    elif _OFFSET_NAME.fullmatch(name) and (numbers[0] or later):
        step = numbers[0]
    else:
        return None
    is_even = all(after - before == step for before, after in pairwise(numbers))
    if step <= 0 or not is_even or (size and step not in (1, size) and later):
        return None
    return PageCounter(numbers[0] if first is None else first + step, step)


def _number_in(text: str, name: str) -> int | None:
    return next((int(match["number"]) for match in _NAMED_NUMBER.finditer(text) if match["name"] == name), None)


def _cursors(found: Sequence[ListExchange]) -> Iterator[tuple[PageCursor, str]]:
    """Give the values of each answer that the next request has, with that request. Those named for it come first."""
    first, second, *_ = found
    beside = first.answer.beside
    for key in sorted(beside, key=lambda key: (not re.search("next|cursor", key, re.IGNORECASE), -len(beside[key]))):
        for encoding, encode in ENCODINGS.items():
            places = [_place_of(encode(one.answer.beside.get(key, "")), after.text) for one, after in pairwise(found)]
            place = places[0]
            if place and all(places) and not _place_of(encode(beside[key]), first.text):
                yield PageCursor(key, encoding), f"{second.text[: place.start()]}${{page}}{second.text[place.end() :]}"


def _place_of(value: str, text: str) -> re.Match[str] | None:
    if not value:
        return None
    return re.search(rf"(?:(?<![\w.-])|(?=\W)){re.escape(value.replace('$', '$$'))}(?![\w.-])", text)
