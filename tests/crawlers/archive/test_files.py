import gzip
import io
import random
import tracemalloc
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.archive import files, records
from crawlers.archive.files import Damage, is_archive, read_archive
from crawlers.archive.records import Archived, Oversized
from crawlers.archive.streams import FilePosition
from tests.support.archives import arc_head, arc_record, http_message, packed, record, resource, response

PACKINGS = ("members", "whole", "plain")
A, B, C = (response(f"http://example.org/{name}", f"page {name} ".encode() * 20) for name in "abc")


def steps(data, start=(0, 0)):
    return list(read_archive(io.BytesIO(data), FilePosition(*start)))


def found(data):
    return [step.found for step in steps(data) if step.found]


def outline(data):
    return "".join("!" if isinstance(each, Damage) else each.url[-1] for each in found(data))


def of_length(length):
    return response("http://example.org/b", b"line\n" * 40, headers={"Content-Length": length})


@pytest.mark.parametrize("packing", PACKINGS)
def test_responses_and_resources_are_read_and_requests_are_not(packing):
    request = record("request", "http://example.org/a", b"GET /a HTTP/1.1\r\n\r\n")
    page, log = found(packed([request, A, resource("<metadata://log>", b"HTTP/1.1 404 quoted")], packing))
    assert (page.data, page.content_type) == (b"page a " * 20, "text/html; charset=utf-8")
    assert (log.url, log.data, log.status) == ("metadata://log", b"HTTP/1.1 404 quoted", 200)


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("end", [b"\n", b""])
def test_arc_is_read_with_or_without_a_line_break_between_records(packing, end):
    pages = [arc_record(f"http://example.org/x y/{name}", http_message(b"text"), end=end) for name in "ab"]
    first, second = found(packed([arc_head(), *pages], packing))
    assert (first.data, second.url) == (b"text", "http://example.org/x y/b")
    assert second.fetched_at.isoformat() == "2020-03-01T10:00:00+00:00"


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (of_length(100), "not as long"),
        (of_length(330), "not as long"),
        (of_length(10**12), "file ends"),
        (of_length("many"), "no length"),
        (response("http://example.org/b", b"x", date="2020-13-45"), "date"),
        (B.replace(b"page b", b"page x"), "digest"),
        (B[:-60], "not as long"),
        (B[:50], "no end"),
        (b"stray words\n", "no record"),
    ],
    ids=range(9),
)
def test_a_damaged_record_is_told_with_its_offset_and_the_rest_go_on(packing, bad, reason):
    data = packed([A, bad, C, A], packing)
    assert outline(data) == "a!ca"
    damage = found(data)[1]
    assert reason in damage.reason
    assert damage.place == ((0, len(A)) if packing == "whole" else (len(packed([A], packing)), 0))


@pytest.mark.parametrize("spoilt", [0, 2, 40, -6, -2])
def test_a_bad_gzip_member_costs_only_its_own_record(spoilt):
    member = bytearray(packed([B]))
    member[spoilt] ^= 0xFF
    data = packed([A]) + member + packed([C])
    assert outline(data) == "a!c"
    assert found(data)[1].place.offset == len(packed([A]))
    assert outline(member + packed([C])) == "!c"


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_that_is_cut_off_gives_what_came_before(packing):
    noise = response("http://example.org/c", random.Random(1).randbytes(5000))
    assert outline(packed([A, B, noise], packing)[:-2000]) == "ab!"


def test_records_may_span_gzip_members_with_padding_after_them():
    data = A + B + C
    assert outline(packed([data[start : start + 7] for start in range(0, len(data), 7)]) + bytes(600)) == "abc"


@given(st.sampled_from(PACKINGS), st.lists(st.tuples(st.floats(0, 0.999), st.binary(max_size=4)), max_size=3))
def test_reading_can_be_taken_up_after_any_record_whatever_the_damage(packing, edits):
    large = response("http://example.org/d", random.Random(1).randbytes(70_000))
    data = bytearray(packed([A, B, large, C, A], packing))
    for share, replacement in edits:
        start = 3 + int(share * 1500) if share < 0.5 else len(data) - int(share * 900)
        data[start : start + 2] = replacement
    whole = steps(bytes(data))
    for number, step in enumerate(whole, 1):
        later, expected = steps(bytes(data), step.resume_at), whole[number:]
        assert [s.found for s in later if isinstance(s.found, Archived)] == [
            s.found for s in expected if isinstance(s.found, Archived)
        ]


@pytest.mark.parametrize(
    ("name", "encode"),
    [("gzip", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress), ("gzip", bytes), ("br", bytes)],
)
def test_encodings_are_removed_unless_the_crawler_has_done_so(name, encode):
    body = encode(b"<p>Plain words</p>")
    chunked = b"3\r\n%b\r\n%x;note\r\n%b\r\n0\r\n\r\n" % (body[:3], len(body) - 3, body[3:])
    http = {"Content-Encoding": name, "Transfer-Encoding": "chunked"}
    data = b"".join(response("http://example.org/", sent, http=http) for sent in (chunked, body))
    assert [each.data for each in found(data)] == [b"<p>Plain words</p>"] * 2


def test_huge_records_and_bombs_are_passed_in_little_memory(monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD_BYTES", 100_000)
    monkeypatch.setattr(records, "_PAST_LIMIT", 100_001)
    zeros = bytes(20_000_000)
    bombs = [
        response("http://example.org/x", squeezed, "text/plain", http={"Content-Encoding": name})
        for name, squeezed in (("gzip", gzip.compress(zeros)), ("br", brotli.compress(zeros, quality=1)))
    ]
    data = packed([response("http://example.org/film", zeros, "video/mp4"), *bombs, C])
    tracemalloc.start()
    *passed, last = found(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert passed == [Oversized("video/mp4"), Oversized("text/plain"), Oversized("text/plain")]
    assert last.url.endswith("/c")
    assert peak < 3_000_000


def test_an_archive_is_told_by_its_content():
    assert is_archive(io.BytesIO(packed([A])), "notes.txt")
    assert not is_archive(io.BytesIO(gzip.compress(b"Notes on\nWARC/1.0\n")), "notes.gz")
