"""Takes HTTP's encodings off a payload. Many crawlers store the decoded bytes under the old headers, so those stay."""

import io
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress

from crawlers.archive.files.model import MAX_RECORD_BYTES, Spoilt

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,12})[ \t]*(?:;[^\r\n]*)?\r?\n")
_BLANK = re.compile(rb"\s*")
_ENOUGH = MAX_RECORD_BYTES + 1
_MOST_LAYERS = 3
_DAMAGED = "its content is compressed, and cannot be unpacked"


def without_chunks(sent: bytes) -> bytes:
    joined, position = io.BytesIO(), 0
    while size := _CHUNK_SIZE.match(sent, position):
        if not (length := int(size[1], 16)):
            return joined.getvalue()
        position = size.end() + length
        joined.write(memoryview(sent)[size.end() : position])
    # A transfer that broke off still gives what arrived.
    return joined.getvalue() if position and _BLANK.fullmatch(sent, position) else sent


def decoded(data: bytes, content_encoding: str) -> bytes | None:
    """None if it is over the limit, beyond which nothing is unpacked."""
    for name in reversed(content_encoding.lower().split(",")[-_MOST_LAYERS:]):
        if len(data) < _ENOUGH and (decode := _DECODERS.get(name.strip())):
            data = decode(data)
    return data if len(data) < _ENOUGH else None


def _gzip(data: bytes) -> bytes:
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, _ENOUGH) if data[:2] == b"\x1f\x8b" else data
    except zlib.error:
        raise Spoilt(_DAMAGED) from None


def _deflate(data: bytes) -> bytes:
    # Servers send it with and without zlib's wrapper.
    for bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        with suppress(zlib.error):
            unpacker = zlib.decompressobj(bits)
            if len(unpacked := unpacker.decompress(data, _ENOUGH)) == _ENOUGH or unpacker.eof:
                return unpacked
    return data


def _brotli(data: bytes) -> bytes:
    import brotli

    with suppress(brotli.error):
        unpacker = brotli.Decompressor()
        unpacked: bytes = unpacker.process(data, output_buffer_limit=_ENOUGH)
        if len(unpacked) >= _ENOUGH or unpacker.is_finished():
            return unpacked
    return data


def _zstd(data: bytes) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        return zstd.ZstdDecompressor().decompress(data, _ENOUGH) if data[:4] == b"\x28\xb5\x2f\xfd" else data
    except zstd.ZstdError:
        raise Spoilt(_DAMAGED) from None


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
