import gzip
import random
import sys
import tracemalloc

import brotli
import pytest

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Several pieces long both before and after packing, with a stretch that swells.
DOCUMENT = random.Random(1).randbytes(150_000) + bytes(900_000) + random.Random(2).randbytes(150_000)
PACKERS = {"br": lambda data: brotli.compress(data, quality=4), "zstd": zstd.compress}

each_coding = pytest.mark.parametrize("coding", PACKERS)


def serve(server, coding, body):
    return server.serve("/feed", body, headers={"Content-Encoding": coding})


@each_coding
@pytest.mark.parametrize("document", [DOCUMENT, b"rows", b""], ids=["long", "short", "empty"])
def test_a_coding_that_was_not_asked_for_is_read(coding, document, server, fetcher):
    assert fetcher.fetch(serve(server, coding, PACKERS[coding](document))).data == document


def test_all_frames_of_zstd_are_read(server, fetcher):
    assert fetcher.fetch(serve(server, "zstd", zstd.compress(DOCUMENT) + zstd.compress(b"!"))).data == DOCUMENT + b"!"


@each_coding
def test_layers_are_taken_off_from_the_last(coding, server, fetcher):
    assert fetcher.fetch(serve(server, f"gzip, {coding}", PACKERS[coding](gzip.compress(DOCUMENT)))).data == DOCUMENT


@each_coding
@pytest.mark.parametrize("kept", [0, 3, 200_000, -1])
def test_a_body_that_stops_early_is_damaged(coding, kept, server, failure):
    assert failure(serve(server, coding, PACKERS[coding](DOCUMENT)[:kept])).kind == "damaged"


@each_coding
def test_the_size_limit_is_exact(coding, server, make_fetcher, failure):
    url = serve(server, coding, PACKERS[coding](DOCUMENT))
    assert make_fetcher(max_bytes=len(DOCUMENT)).fetch(url).data == DOCUMENT
    assert failure(url, make_fetcher(max_bytes=len(DOCUMENT) - 1)).kind == "too_large"


@each_coding
def test_a_huge_body_is_never_unpacked_whole(coding, server, make_fetcher, failure):
    url = serve(server, coding, PACKERS[coding](bytes(30_000_000)))
    fetcher = make_fetcher(max_bytes=100_000)
    tracemalloc.start()
    try:
        assert failure(url, fetcher).kind == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
