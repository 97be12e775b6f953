"""Inputs of any size for benchmarks/limits.py: those that pass a limit, and the costliest shapes below the limits."""

import gzip
import json
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from operator import methodcaller
from typing import Any

import crawlers
from benchmarks.fuzz.corpus import NOW, URL
from benchmarks.venue import acts
from crawlers.archive.files import read_archive
from crawlers.archive.streams import FilePosition
from crawlers.archive.texts import TextReader
from crawlers.definition import parse_definition
from crawlers.pages.likeliest import likeliest_list
from crawlers.search.mentions import mentioned_periods
from crawlers.search.query import parse_query
from crawlers.source_lists import read_list
from crawlers.sources import Fetcher, MemoryHostStore
from crawlers.spider.sitemaps import sitemap_links
from crawlers.stories import parse_html
from crawlers.training import extractor_of, training_set_of
from crawlers.values import find_values
from tests.support import archives, documents
from tests.support.server import SourceServer

MB = 1_000_000
FIRST = {"date": "Sat 16 Jan 2027", "time": "20:30", "title": "The Opening", "hall": "Cellar"}


@dataclass(frozen=True, slots=True)
class Shape:
    size: int
    make: Callable[[int], Any]
    read: Callable[[Any], object]


@dataclass(frozen=True, slots=True)
class Limit(Shape):
    """`size` is the most that is allowed."""

    # What the refusal must say.
    words: str
    # Ten times as much, unless that would be more than can be fetched.
    far: int = 10


def numbered(template: str, count: int, separator: str = "") -> str:
    return separator.join(template.replace("#", str(number)) for number in range(count))


def rss(items: str, prolog: str = "") -> bytes:
    return f"{prolog}<rss><channel><language>en</language>{items}</channel></rss>".encode()


def item(content: str) -> bytes:
    return rss(f"<item>{content}</item>")


def titled(titles: Iterable[str]) -> bytes:
    return rss("".join(f"<item><title>{title}</title></item>" for title in titles))


def agenda(rows: int, words: int = 3) -> bytes:
    return titled("{} {} - {} - {}".format(*act) for act in acts(rows, words))


def json_feed(items: str) -> bytes:
    return f'{{"version": "https://jsonfeed.org/version/1.1", "items": [{items}]}}'.encode()


def page(body: str) -> bytes:
    return f"<!doctype html><html><body>{body}".encode()


def listing(rows: int) -> bytes:
    return page("".join("<div><b>{}</b> <i>{}</i><h3>{}</h3><p>{}</p></div>".format(*act) for act in acts(rows)))


def calendar(events: str) -> bytes:
    return f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n".encode()


def event(lines: str = "") -> str:
    return f"BEGIN:VEVENT\nUID:#\nSUMMARY:Quiz\nDTSTART:20270105T203000\n{lines}END:VEVENT\n"


def definition(**keys: object) -> bytes:
    return json.dumps({"name": "club", "url": URL} | keys).encode()


def read(data: bytes) -> crawlers.Document:
    return crawlers.read(data, URL, fetched_at=NOW)


def learn_from(given: tuple[bytes, list[Any]]) -> object:
    document = read(given[0])
    return extractor_of(training_set_of(parse_definition(definition(examples=given[1])), document, _no_page), "UTC")


def _no_page(url: str) -> crawlers.Document:
    raise NotImplementedError(url)


def learn_and_extract(data: bytes) -> object:
    document = read(data)
    return crawlers.learn(document, [{"marks": FIRST}]).extract(document)


def extract(data: bytes) -> object:
    return _agenda_extractor().extract(read(data))


@cache
def _agenda_extractor() -> crawlers.Extractor:
    return crawlers.learn(read(agenda(100)), [{"marks": FIRST}])


def text_of(content_type: str, data: bytes) -> object:
    with TextReader() as reader:
        return reader.read(data, URL, content_type)


def steps_of(data: bytes) -> int:
    return sum(1 for _ in read_archive(BytesIO(data), FilePosition()))


def _words(count: int) -> bytes:
    return titled([numbered("w#x", count, " ")])


def _fields(count: int) -> tuple[bytes, list[Any]]:
    return _words(count), [{"marks": {f"f{n}": f"w{n}x" for n in range(count)}}]


def _pieces(count: int) -> tuple[bytes, list[Any]]:
    return _words(count), [{"marks": {"title": [f"w{n}x" for n in range(count)]}}]


def _examples(count: int) -> tuple[bytes, list[Any]]:
    return agenda(count), [{"row": n, "marks": dict(zip(FIRST, act, strict=True))} for n, act in enumerate(acts(count))]


def _page_examples(count: int) -> tuple[bytes, list[Any]]:
    return listing(count), [{"marks": {"date": act[0], "title": act[2]}} for act in acts(count)]


def _separators(count: int) -> bytes:
    return titled(["Sat 16 Jan 2027 20:30" + " - x" * count])


def _json_ld(count: int) -> bytes:
    events = numbered('{"@type": "Event", "name": "Quiz #", "startDate": "2027-01-16"}', count, ",")
    return page(f'<script type="application/ld+json">[{events}]</script>')


def _entities(size: int) -> bytes:
    return rss(
        f"<item><title>{'&e;' * -(-size // 1000)}</title></item>", f'<!DOCTYPE rss [<!ENTITY e "{"a" * 1000}">]>'
    )


def _repeated_text(size: int) -> bytes:
    return calendar(event(f"RRULE:FREQ=DAILY;COUNT=250\nDESCRIPTION:{'a' * (size // 250)}\n"))


def _steps(count: int) -> bytes:
    """Each event looks at every hour of two years, and none of them counts."""
    return calendar(numbered(event("RRULE:FREQ=HOURLY;BYSETPOS=2\n"), count // 17_000 + 1))


def _packed_zeros(size: int) -> bytes:
    return gzip.compress(bytes(size % MB)) + gzip.compress(bytes(MB)) * (size // MB)


def _fetch_packed(data: bytes) -> object:
    with SourceServer() as server:
        server.routes["/0"] = lambda exchange: exchange.respond(data, headers={"Content-Encoding": "gzip"})
        return _fetch(server.url("/0"))


def _fetch_redirected(count: int) -> object:
    with SourceServer() as server:
        for number in range(count):
            server.routes[f"/{number}"] = methodcaller("respond", status=302, headers={"Location": f"/{number + 1}"})
        server.routes[f"/{count}"] = methodcaller("respond", rss(""))
        return _fetch(server.url("/0"))


def _fetch(url: str) -> object:
    with closing(Fetcher(MemoryHostStore(), ("127.0.0.1",), 0)) as fetcher:
        return fetcher.fetch(url)


def _office(size: int) -> bytes:
    return bytes(documents.package({"word/document.xml": b"<t>a</t>".ljust(size)}))


LIMITS = {
    "Rows of an XML feed": Limit(100_000, lambda n: rss("<item><title>a</title></item>" * n), read, "100,000 rows"),
    "Rows of a JSON feed": Limit(100_000, lambda n: json_feed(numbered('{"id": #}', n, ",")), read, "100,000 rows"),
    "Events of a calendar": Limit(100_000, lambda n: calendar(numbered(event(), n)), read, "100,000 events"),
    "Tags of an XML feed": Limit(5 * MB, lambda n: item("<a/>" * (n - 8)), read, "5,000,000 tags", 5),
    "Values of a JSON feed": Limit(5 * MB, lambda n: json_feed('{"a":[' + "0," * (n - 5) + "0]}"), read, "5,000,000"),
    "Lines of a calendar": Limit(2 * MB, lambda n: calendar("A:b\n" * (n - 2)), read, "2,000,000 lines"),
    "Parts of a row": Limit(1_000, lambda n: item(numbered("<p#>a</p#>", n)), read, "1,000 parts", 1000),
    "Nesting in XML": Limit(256, lambda n: item("<a>" * (n - 3) + "</a>" * (n - 3)), read, "256 levels", 1000),
    "Nesting in JSON": Limit(256, lambda n: json_feed('{"a":' * n + "{}" + "}" * n), read, "256 levels", 1000),
    "One text in XML": Limit(10 * MB, lambda n: titled(["a" * n]), read, "10 MB", 9),
    "A part's name": Limit(1_000, lambda n: item(f"<{'a' * n}>a</{'a' * n}>"), read, "1,000 characters", 1000),
    "Text from entities": Limit(MB, _entities, read, "1,000,000 characters", 1000),
    "Text of a calendar": Limit(50 * MB, _repeated_text, read, "50,000,000 characters"),
    "Steps of a calendar's rules": Limit(MB, _steps, read, "1,000,000 steps", 1000),
    "Tags of a page": Limit(MB, lambda n: page("<br>" * (n - 3)), read, "1,000,000 tags"),
    "Nesting in a page": Limit(5_000, lambda n: page("<br>" * 5000 + "<div>" * (n - 2)), read, "5,000 deep", 100),
    "Attributes of a page's tag": Limit(
        1_000, lambda n: page(f"<p {numbered('data-#', n, ' ')}>"), read, "1,000 attr", 1000
    ),
    "Attributes of a whole page": Limit(
        5 * MB, lambda n: page(f"<br{' a' * 100}>" * (n // 100) + f"<p{' a' * (n % 100 + 1)}>"), read, "5,000,000 at", 9
    ),
    "Bytes of a story": Limit(10 * MB, lambda n: page("a").ljust(n), parse_html, "10 MB"),
    "Tags of a story": Limit(100_000, lambda n: page("<br>" * (n - 3)), parse_html, "100,000 tags"),
    "Nesting in a story": Limit(2_048, lambda n: page("<div>" * (n - 2)), parse_html, "2,048 deep"),
    "Attributes in a story": Limit(500, lambda n: page(f"<p {numbered('a#', n, ' ')}>"), parse_html, "500 attr", 1000),
    "Bytes of a sitemap": Limit(50 * 2**20, _packed_zeros, partial(sitemap_links, url=URL), "50 MB", 100),
    "Bytes of a document": Limit(50 * MB, lambda n: b"a" * n, partial(text_of, "text/plain"), "50 MB", 2),
    "Unpacked office file": Limit(200 * MB, _office, partial(text_of, ""), "200 MB", 3),
    "Fields": Limit(50, _fields, learn_from, "50 fields", 2),
    "Marks in a row": Limit(100, _pieces, learn_from, "100 marks", 100),
    "Marked rows": Limit(1_000, _examples, learn_from, "1,000 marked rows", 100),
    "A field's name": Limit(
        60, lambda n: (_words(1), [{"marks": {"a" * n: "w0x"}}]), learn_from, "60 characters", 1000
    ),
    "Bytes of a definition": Limit(100 * MB, lambda n: definition().ljust(n), parse_definition, "100 MB", 3),
    "Values of a definition": Limit(5 * MB, lambda n: b"[" + b"0," * (n - 1) + b"0]", parse_definition, "5,000,000", 9),
    "A crawler's name": Limit(100, lambda n: definition(name="a" * n), parse_definition, "100 visible", 1000),
    "A tag": Limit(100, lambda n: definition(tags=["a" * n]), parse_definition, "100 visible", 1000),
    "Days between runs": Limit(366, lambda n: definition(every=f"{n}d"), parse_definition, "a year"),
    "Pages of a list": Limit(200, lambda n: definition(max_pages=n), parse_definition, "to 200"),
    "Days of retention": Limit(36_500, lambda n: definition(keep_days=n), parse_definition, "to 36500"),
    "Bytes of a list of sources": Limit(5 * MB, lambda n: b"example.org".ljust(n, b"\n"), read_list, "5 MB"),
    "Sources in a list": Limit(10_000, lambda n: numbered("example.org/#\n", n).encode(), read_list, "10,000 sources"),
    "Characters of a search": Limit(500, lambda n: "a" * n, parse_query, "500 characters", 1000),
    "Words of a search": Limit(60, lambda n: "a " * n, parse_query, "60 words", 4),
    "Bytes of a fetch": Limit(100 * MB, _packed_zeros, _fetch_packed, "100 MB", 100),
    "Redirects": Limit(10, int, _fetch_redirected, "10 times", 100),
    "Topics": Limit(100, lambda n: [(f"word{t}", f"t{t}") for t in range(n)], crawlers.learn_topics, "100 topics"),
}

SHAPES = {
    "Feed: rows that need mending": Shape(2_000, lambda n: titled(["R&B &eacute; <b>late"] * n), read),
    "Feed: comments that never end": Shape(20_000, lambda n: item(f"<title>{'&lt;!--&lt;a ' * n}</title>"), read),
    "Feed: undeclared prefixes": Shape(500, lambda n: rss(numbered("<item><p#:a>a</p#:a></item>", n)), read),
    "Feed: one element repeated": Shape(10_000, lambda n: item(numbered("<category>#</category><a>#</a>", n)), read),
    "Feed: attributes of one tag": Shape(5_000, lambda n: item("<title " + numbered('a#="" ', n) + ">a</title>"), read),
    "Calendar: events": Shape(500, lambda n: calendar(numbered(event(), n)), read),
    "Calendar: events with one UID": Shape(
        300, lambda n: calendar(event("RECURRENCE-ID:20270105T203000\n").replace("#", "a") * n), read
    ),
    "Calendar: parameters of a line": Shape(5_000, lambda n: calendar(event(f"URL{numbered(';A#=b', n)}:a\n")), read),
    "Page: cells that span rows": Shape(500, lambda n: page("<table>" + "<tr><td rowspan=0>a" * n), read),
    "Page: text astray in a table": Shape(5_000, lambda n: page("<table>" + "<tr>a<b>b</b>" * n), read),
    "Page: finding the likeliest list": Shape(
        500,
        lambda n: (
            read(page(numbered("<ul class=c#x>" + "<li><a href=#>On 3 May</a> at the hall" * 3 + "</ul>", n))).page
        ),
        likeliest_list,
    ),
    "Page: records in JSON-LD": Shape(1_000, _json_ld, read),
    "Page: rows, learned and read": Shape(300, listing, learn_and_extract),
    "Story: paragraphs": Shape(
        200,
        lambda n: page("<article><h1>The wall</h1>" + numbered("<p>On # May the council voted to rebuild it.</p>", n)),
        partial(crawlers.read_story, url=URL),
    ),
    "Marks: examples on a feed": Shape(100, _examples, learn_from),
    "Marks: examples on a page": Shape(10, _page_examples, learn_from),
    "Marks: fields": Shape(5, _fields, learn_from),
    "Marks: pieces of a field": Shape(10, _pieces, learn_from),
    "Marks: places where the text stands": Shape(
        2_000, lambda n: (titled(["a - " * n]), [{"marks": {"x": "a", "y": "a"}}]), learn_from
    ),
    "Marks: length of a mark": Shape(
        1_000, lambda n: (_words(n), [{"marks": {"x": numbered("w#x", n, " ")}}]), learn_from
    ),
    "Rows: words in a title": Shape(100, partial(agenda, 20), extract),
    "Rows: separators in a title": Shape(1_000, _separators, extract),
    "Rows: separators in a huge title": Shape(25_000, _separators, extract),
    "Values: dates without years": Shape(
        1_000, lambda n: [act[0][4:-5] for act in acts(n)], partial(crawlers.parse_column, type="date", language="en")
    ),
    "Values: numbers in a text": Shape(500, lambda n: numbered("# - ", n), partial(find_values, language="en")),
    "Mentions: days in a text": Shape(
        2_000, lambda n: "3 May, " * n + "2019", partial(mentioned_periods, language="en", written_on=None)
    ),
    "Definition: unknown keys": Shape(
        2_000, lambda n: definition(**{f"key{k}": 1 for k in range(n)}), parse_definition
    ),
    "List: blank lines": Shape(100_000, lambda n: b"\n" * n + b"example.org", read_list),
    "Archive: records of a wrong length": Shape(
        300, lambda n: archives.record("resource", URL, b"a" * 500, headers={"Content-Length": 10**7}) * n, steps_of
    ),
    "Archive: folded header lines": Shape(
        5_000, lambda n: archives.record("resource", URL, b"a", headers={"A": "a\n " * n + "a"}), steps_of
    ),
}
