"""Reads a body. Decompression is done here because urllib3 accepts a compressed stream that stops halfway."""

import io
import sys
import zlib
from collections.abc import Callable, Generator, Iterator

from urllib3 import BaseHTTPResponse

ACCEPT_ENCODING = "gzip, deflate"

_PIECE_BYTES = 64 * 1024
_MOST_CODINGS = 3
_GZIP_FIRST_BYTE = 0x1F
# Added to zlib's window bits, this accepts a gzip header as well as a zlib one.
_DETECT_HEADER = 32


class DamagedBodyError(Exception):
    """The body cannot be decompressed to its end."""


def read_body(response: BaseHTTPResponse, max_bytes: int) -> bytes:
    """Return the decompressed body. Reading stops soon after `max_bytes`, so a longer result is only its start."""
    body = io.BytesIO()
    for piece in _decompressed(response):
        body.write(piece)
        if body.tell() > max_bytes:
            break
    return body.getvalue()


def _decompressed(response: BaseHTTPResponse) -> Iterator[bytes]:
    """Yield the body in pieces. Codings that were not asked for are read too, since caches send them on."""
    named = [coding.strip() for coding in response.headers.get("Content-Encoding", "").lower().split(",")]
    # Servers also put "none" or a character set in this header, and a proxy may repeat the header.
    codings = [coding for coding in dict.fromkeys(named) if coding in _DECOMPRESSORS]
    if "compress" in named or len(codings) > _MOST_CODINGS:
        raise DamagedBodyError
    pieces: Iterator[bytes] = response.stream(_PIECE_BYTES, decode_content=False)
    for coding in reversed(codings):
        # To a decompressor, an empty piece is the end of its input.
        pieces = _DECOMPRESSORS[coding](filter(None, pieces))
    return pieces


def _inflate(pieces: Iterator[bytes]) -> Iterator[bytes]:
    data = yield from _inflate_stream(next(pieces, b""), pieces)
    # A gzip file can hold several streams. Anything else after the end is padding, which browsers ignore too.
    while (data := data or next(pieces, b"")) and data[0] == _GZIP_FIRST_BYTE:
        data = yield from _inflate_stream(data, pieces)


def _inflate_stream(data: bytes, pieces: Iterator[bytes]) -> Generator[bytes, None, bytes]:
    """Inflate the stream that starts with `data`, and return what was read beyond its end."""
    inflater = zlib.decompressobj(_window_bits(data))
    while not inflater.eof:
        data = data or next(pieces, b"")
        try:
            piece = inflater.decompress(data, _PIECE_BYTES)
        except zlib.error as error:
            raise DamagedBodyError from error
        if not (data or piece or inflater.eof):
            raise DamagedBodyError
        yield piece
        data = inflater.unconsumed_tail
    return inflater.unused_data


def _window_bits(start: bytes) -> int:
    """Tell zlib whether a gzip or zlib header comes first: "deflate" is sent both with and without one."""
    has_header = start and (start[0] == _GZIP_FIRST_BYTE or start[0] & 0x0F == zlib.DEFLATED)
    if has_header:
        return _DETECT_HEADER + zlib.MAX_WBITS
    return -zlib.MAX_WBITS


def _unpack_brotli(pieces: Iterator[bytes]) -> Iterator[bytes]:
    import brotli

    decompressor = brotli.Decompressor()
    while not decompressor.is_finished():
        data = next(pieces, b"") if decompressor.can_accept_more_data() else b""
        try:
            piece = decompressor.process(data, output_buffer_limit=_PIECE_BYTES)
        except brotli.error as error:
            raise DamagedBodyError from error
        if not (data or piece or decompressor.is_finished()):
            raise DamagedBodyError
        yield piece
    if next(pieces, b""):
        raise DamagedBodyError


def _unpack_zstd(pieces: Iterator[bytes]) -> Iterator[bytes]:
    data = yield from _unpack_zstd_frame(next(pieces, b""), pieces)
    while data := data or next(pieces, b""):
        data = yield from _unpack_zstd_frame(data, pieces)


def _unpack_zstd_frame(data: bytes, pieces: Iterator[bytes]) -> Generator[bytes, None, bytes]:
    """Unpack the frame that starts with `data`, and return what was read beyond its end."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    decompressor = zstd.ZstdDecompressor()
    while not decompressor.eof:
        if decompressor.needs_input:
            data = data or next(pieces, b"")
            if not data:
                raise DamagedBodyError
        try:
            piece = decompressor.decompress(data, _PIECE_BYTES)
        except zstd.ZstdError as error:
            raise DamagedBodyError from error
        yield piece
        data = b""
    return decompressor.unused_data


_DECOMPRESSORS: dict[str, Callable[[Iterator[bytes]], Iterator[bytes]]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unpack_brotli,
    "zstd": _unpack_zstd,
}
