"""Targets that read a file: feeds, calendars, pages, data, stories, lists of sources, archives and documents."""

import atexit
import gzip
import zipfile
from functools import cache
from io import BytesIO
from itertools import pairwise
from random import Random

import crawlers
from benchmarks.fuzz.corpus import DATA, FEEDS, NOW, PAGES, URL, Corpus
from benchmarks.fuzz.invariants import (
    as_stored,
    check_document,
    check_plain,
    check_storable,
    check_value,
    checked_result,
    no_refusal,
)
from benchmarks.fuzz.mutation import mutated_bytes, mutated_file
from crawlers.addresses import normalised
from crawlers.archive.files import read_archive
from crawlers.archive.records import Archived
from crawlers.archive.streams import FilePosition
from crawlers.archive.texts import TextReader
from crawlers.formats import advertised_feeds, obstacle
from crawlers.formats.data.lists import data_lists, in_list
from crawlers.pages import next_link
from crawlers.pages.likeliest import likeliest_list
from crawlers.source_lists import ListedSource, read_list
from crawlers.sources import Fetched, clean_address
from crawlers.spider import reading
from crawlers.spider.links import FEED, PAGE, SITEMAP
from crawlers.training import TrainingSet, extractor_of
from crawlers.viewing.view import describe
from tests.support import archives as warc
from tests.support.documents import docx, paragraph, pdf

CONTENT_TYPES = (None, None, None, "text/html", "text/xml; charset=utf-8", "text/plain; charset=latin-1", "a; charset=")


def feeds(chance: Random, corpus: Corpus) -> None:
    _read(chance, mutated_file(chance, corpus.files(*FEEDS)))


def calendars(chance: Random, corpus: Corpus) -> None:
    _read(chance, mutated_file(chance, corpus.files(".ics")))


def pages(chance: Random, corpus: Corpus) -> None:
    document = _read(chance, mutated_file(chance, corpus.files(*PAGES)))
    if page := document.page:
        with no_refusal():
            obstacle(document)
            next_link.propose(page, URL)
            check_storable(*(feed.url for feed in advertised_feeds(page)))
            assert all(0 <= row.start <= row.end <= len(page.text) for row in likeliest_list(page))
            as_stored(describe(page, lambda *_: "/asset"))


def lists_of_data(chance: Random, corpus: Corpus) -> None:
    document = _read(chance, mutated_file(chance, corpus.files(*DATA)))
    for found in data_lists(document):
        listed = in_list(document, found.path)
        check_document(listed)
        if listed.rows:
            with no_refusal():
                extractor = extractor_of(TrainingSet.start(listed), "UTC")
            assert checked_result(extractor, document).counted == set(range(len(listed.rows))), "a row was lost"


def _read(chance: Random, data: bytes) -> crawlers.Document:
    document = crawlers.read(data, URL, chance.choice(CONTENT_TYPES), NOW)
    check_document(document)
    if document.rows:
        with no_refusal():
            result = crawlers.learn(document, []).extract(document)
        assert result.counted == set(range(len(document.rows))), "a row was lost"
    return document


def stories(chance: Random, corpus: Corpus) -> None:
    role, endings = chance.choice([(PAGE, PAGES)] * 4 + [(FEED, FEEDS), (SITEMAP, (".sitemap",))])
    fetched = Fetched(URL, mutated_file(chance, corpus.files(*endings)), "text/html", "", "", False, NOW)
    found = reading.read(fetched, role, verdict=chance.choice([None, True]))
    for link in [*found.links, *found.feeds]:
        assert normalised(link.url) == link.url, f"{link.url!r} is not in its normal form"
        check_storable(link.url, link.text)
    as_stored(found.signs)
    if found.story:
        check_plain(found.story.title)
        check_plain(found.story.text)
        check_value(found.story.date or "2027-01-01", "date")


def source_lists(chance: Random, corpus: Corpus) -> None:
    data = mutated_file(chance, corpus.files(".opml", ".csv"))
    lines = read_list(data, chance.choice(["", "sources.csv"]))
    assert all(one.line <= other.line for one, other in pairwise(lines))
    for line in lines:
        if isinstance(line, ListedSource):
            with no_refusal():
                assert clean_address(line.url) == line.url
            check_storable(line.url, line.name, *line.tags)
        else:
            assert line.reason.isprintable(), repr(line.reason)


def archives(chance: Random, corpus: Corpus) -> None:
    """Sound records that stand before a damaged one must come out, and reading must be able to resume anywhere."""
    body, packing = warc.page("Quay"), chance.choice(["plain", "members", "whole"])
    records = [
        warc.response(URL, body),
        warc.response(URL, gzip.compress(body, mtime=0), http={"Content-Encoding": "gzip"}),
        warc.response(URL, b"4\r\nQuay\r\n0\r\n\r\n", http={"Transfer-Encoding": "chunked"}),
        warc.revisit(URL, body, "2020-04-01T10:00:00Z"),
        warc.record("response", URL, mutated_file(chance, [warc.http_message(body, http={"Location": "/a"})])),
        warc.arc_record(URL, warc.http_message(body)),
    ]
    damaged = mutated_file(chance, [chance.choice(records)])
    rest = warc.packed([damaged, chance.choice(records)], packing)
    rest = chance.choice([rest, rest, mutated_bytes(chance, rest)])
    if others := corpus.files(".warc", ".warc.gz", ".arc", ".arc.gz"):
        rest = chance.choice([rest, mutated_bytes(chance, chance.choice(others))])
    data = warc.packed(records[:2], packing.replace("whole", "members")) + rest
    steps = list(read_archive(BytesIO(data), FilePosition()))
    assert isinstance(steps[0].found, Archived), steps[0]
    assert steps[0].found.data == body
    assert all(one.resume_at <= other.resume_at for one, other in pairwise(steps))
    for found in (step.found for step in steps if isinstance(step.found, Archived)):
        check_storable(found.url, found.content_type, found.location, found.etag, found.last_modified)
        assert found.fetched_at.tzinfo
    stop = chance.randrange(len(steps))
    resumed = read_archive(BytesIO(data), steps[stop].resume_at)
    assert [step.found for step in resumed] == [step.found for step in steps[stop + 1 :]], "resuming differs"


def documents(chance: Random, corpus: Corpus) -> None:
    match chance.randrange(4):
        case 0:
            data = mutated_bytes(chance, pdf("Minutes of 3 May 2019", Title="Minutes", CreationDate="D:20190506"))
        case 1:
            data = _with_mutated_part(chance, docx(paragraph("Minutes of ", "3 May 2019")))
        case _:
            data = mutated_file(chance, corpus.files(*PAGES, *FEEDS, ".csv"))
    found = _text_reader().read(data, URL, chance.choice(CONTENT_TYPES), NOW)
    check_plain(found.title)
    check_plain(found.text)
    check_storable(found.language, *found.captions, *found.captions.values())


def _with_mutated_part(chance: Random, package: bytes) -> bytes:
    with zipfile.ZipFile(BytesIO(package)) as old, zipfile.ZipFile(file := BytesIO(), "w") as new:
        changed = chance.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, mutated_file(chance, [old.read(name)]) if name == changed else old.read(name))
    return file.getvalue()


@cache
def _text_reader() -> TextReader:
    atexit.register((reader := TextReader()).close)
    return reader
