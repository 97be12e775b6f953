import gzip
import random
import tracemalloc
import zlib

import pytest

# Larger than one read, also when compressed.
DOCUMENT = random.Random(1).randbytes(100_000).hex().encode()
GZIPPED = gzip.compress(DOCUMENT)


def chunked(data, size):
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    return b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in [*pieces, b""])


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        pytest.param("gzip", GZIPPED, id="gzip"),
        pytest.param("X-GZIP", GZIPPED, id="x-gzip"),
        pytest.param("gzip", gzip.compress(DOCUMENT[:9]) + gzip.compress(DOCUMENT[9:]), id="two streams"),
        pytest.param("gzip", GZIPPED + b"\n<!-- cached -->", id="padding"),
        pytest.param("deflate", zlib.compress(DOCUMENT), id="deflate"),
        pytest.param("deflate", zlib.compress(DOCUMENT, wbits=-15), id="bare deflate"),
        pytest.param("UTF-8", DOCUMENT, id="not a coding"),
    ],
)
def test_a_compressed_body_is_unpacked(coding, body, server, fetcher):
    assert fetcher.fetch(server.serve("/feed", body, headers={"Content-Encoding": coding})).data == DOCUMENT


def test_a_compressed_body_may_arrive_a_byte_at_a_time(server, fetcher):
    body = chunked(gzip.compress(b"first ") + gzip.compress(b"second"), 1)
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert fetcher.fetch(server.route("/feed", lambda exchange: exchange.send_raw(head + body))).data == b"first second"


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        pytest.param("gzip", GZIPPED[:5000], id="cut"),
        pytest.param("gzip", GZIPPED[:-1], id="last byte missing"),
        pytest.param("gzip", GZIPPED + GZIPPED[:50], id="second stream cut"),
        pytest.param("gzip", GZIPPED[:-8] + bytes(8), id="wrong checksum"),
        pytest.param("gzip", b"", id="empty"),
        pytest.param("deflate", zlib.compress(DOCUMENT, wbits=-15)[:5000], id="bare deflate cut"),
        pytest.param("br", b"never asked for", id="brotli"),
    ],
)
def test_a_body_that_does_not_unpack_to_its_end_is_a_failure(coding, body, server, failure):
    assert failure(server.serve("/feed", body, headers={"Content-Encoding": coding})).kind == "damaged"


@pytest.mark.parametrize(("coding", "body"), [("identity", DOCUMENT), ("gzip", GZIPPED)], ids=["plain", "gzip"])
def test_the_size_limit_is_exact_and_counts_unpacked_bytes(coding, body, server, make_fetcher, failure):
    url = server.serve("/feed", body, headers={"Content-Encoding": coding})
    assert make_fetcher(max_bytes=len(DOCUMENT)).fetch(url).data == DOCUMENT
    assert failure(url, make_fetcher(max_bytes=len(DOCUMENT) - 1)).kind == "too_large"


def test_a_decompression_bomb_is_never_unpacked_whole(server, make_fetcher, failure):
    url = server.serve("/feed", gzip.compress(bytes(30_000_000)), headers={"Content-Encoding": "gzip"})
    fetcher = make_fetcher(max_bytes=100_000)
    tracemalloc.start()
    try:
        assert failure(url, fetcher).kind == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_a_long_podcast_feed_fits_the_default_limit(server, fetcher):
    assert len(fetcher.fetch(server.serve("/feed", bytes(25_000_000))).data) == 25_000_000
