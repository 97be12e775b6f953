"""One record of an ARC or WARC file: its header, and the capture that its block holds.

An ARC record's line is given the names that WARC has for its parts. HTTP's encodings are taken off a payload where they
are really there: many crawlers store the decoded bytes under the old headers.
"""

import base64
import hashlib
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import urljoin

from crawlers.archive.streams import CUT_OFF, DamagedRecordError, Stream

# As much as a crawler can fetch, so that every export can be imported whole.
MAX_RECORD_BYTES = 100_000_000


MAX_HEAD_BYTES = 1 << 18
YEARS = range(1970, 3000)

_WARC_LINE = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_ARC_LINE = re.compile(
    rb"(?>(?P<url>[a-zA-Z][a-zA-Z0-9+.-]{1,20}:\S.*?) (?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]*+:[\da-f:]++|-|0) "
    rb"(?P<date>\S++) )(?P<type>\S*+)(?: \S++)*? (?P<length>\d{1,18})\r?\n"
)
_CONTROL = re.compile("[\x00-\x1f\x7f]")

# By lower-case name.
Fields = dict[str, str]


_STATUS_LINE = re.compile(rb"\s{0,8}HTTP/[\d.]+ +([1-9]\d\d)", re.IGNORECASE)
_HEAD_END = re.compile(rb"\n\r?\n")
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
# Look-ups, and Browsertrix's notes and screenshots, by which each page would be counted several times.
_NOTES = ("dns:", "urn:pageinfo:", "urn:thumbnail:", "urn:view:", "urn:fullPage")


_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,12})[ \t]*(?:;[^\r\n]*)?\r?\n")
_BLANK = re.compile(rb"\s*")
_ENOUGH = MAX_RECORD_BYTES + 1
_MOST_LAYERS = 3
_DAMAGED = "its content is compressed, and cannot be unpacked"


@dataclass(frozen=True, slots=True)
class Original:
    """What a revisit record says of the record that holds its content."""

    url: str
    fetched_at: datetime | None


@dataclass(frozen=True, slots=True)
class Archived:
    """What an address gave at one time, without transfer and content encodings."""

    url: str
    fetched_at: datetime
    data: bytes
    content_type: str = ""
    # None for a revisit that leaves it to its original.
    status: int | None = 200
    location: str = ""
    etag: str = ""
    last_modified: str = ""
    # As "sha1:HEX", of the payload as it was sent.
    payload_digest: str | None = None
    # Only a revisit has one, and has no data.
    original: Original | None = None


@dataclass(frozen=True, slots=True)
class Oversized:
    media_type: str


def starts_record(line: bytes) -> bool:
    return bool(_WARC_LINE.fullmatch(line) or _ARC_LINE.fullmatch(line))


def leads_to_record(line: bytes) -> bool:
    """Also if the rest of a record that was cut short stands before it on the line."""
    return bool(_WARC_LINE.search(line, max(0, len(line) - 12)) or _ARC_LINE.fullmatch(line))


def read_head(first_line: bytes, stream: Stream) -> Fields:
    if arc := _ARC_LINE.fullmatch(first_line):
        return {
            "warc-type": "filedesc" if arc["url"].startswith(b"filedesc:") else "response",
            "warc-target-uri": _text(arc["url"]),
            "warc-date": _text(arc["date"]),
            "content-type": _text(arc["type"]),
            "content-length": _text(arc["length"]),
        }
    lines, size = [], 0
    while (line := stream.line()).strip():
        lines.append(line)
        if (size := size + len(line)) > MAX_HEAD_BYTES or leads_to_record(line):
            raise DamagedRecordError("its header has no end")
    if not line:
        raise DamagedRecordError(CUT_OFF)
    return fields_of(lines)


def fields_of(lines: Iterable[bytes]) -> Fields:
    fields, name = Fields(), ""
    for line in lines:
        if name and line.startswith((b" ", b"\t")):
            fields[name] = f"{fields[name]} {_text(line)}".strip()
        else:
            name, _, value = _text(line).partition(":")
            fields[name := name.strip().lower()] = value.strip()
    return fields


def length_in(head: Fields) -> int:
    if not re.fullmatch("[0-9]{1,18}", length := head.get("content-length", "")):
        raise DamagedRecordError("it states no length")
    return int(length)


def address_in(head: Fields, name: str = "warc-target-uri") -> str:
    # WARC 1.0's grammar has angle brackets, which only some crawlers write.
    address = head.get(name, "")
    return address[1:-1] if address.startswith("<") and address.endswith(">") else address


def moment_of(text: str) -> datetime | None:
    if re.fullmatch("[0-9]{12,17}", text):
        text = f"{text[:8]}T{text[8:14]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) if moment.year in YEARS else None


def _text(data: bytes) -> str:
    return _CONTROL.sub("", data.decode(errors="replace")).strip()


def is_capture(head: Fields) -> bool:
    is_note = address_in(head).startswith(_NOTES)
    return head.get("warc-type", "").lower() in ("response", "resource", "revisit") and not is_note


def oversized(head: Fields, start_of_block: bytes) -> Oversized:
    return _oversized(_split(head, start_of_block)[1])


def _oversized(http: Fields) -> Oversized:
    return Oversized(http.get("content-type", "").partition(";")[0].strip().lower())


def capture_of(head: Fields, block: io.BytesIO) -> Archived | Oversized:
    """Uses the block up."""
    url, date = address_in(head), head.get("warc-date", "")
    if not url:
        raise DamagedRecordError("it names no address")
    if not (fetched_at := moment_of(date)):
        raise DamagedRecordError(f"its date, “{date[:40]}”, cannot be read")
    status, http, start = _split(head, block.getvalue())
    digest, original = _digest_in(head, "warc-payload-digest"), None
    data: bytes | None = b""
    if head["warc-type"].lower() == "revisit":
        referred_to = address_in(head, "warc-refers-to-target-uri")
        original = Original(referred_to or url, moment_of(head.get("warc-refers-to-date", "")))
        if status == HTTPStatus.NOT_MODIFIED or "not-modified" in head.get("warc-profile", ""):
            # Its digest, if any, may be that of the empty answer.
            status, http, digest = None, {}, None
    else:
        _check(block_digest := _digest_in(head, "warc-block-digest"), block.getvalue())
        sent = _rest_of(block, start)
        is_chunked = "chunked" in http.get("transfer-encoding", "").lower()
        joined = without_chunks(sent) if is_chunked else sent
        if not (block_digest or "warc-segment-number" in head or "warc-truncated" in head):
            # Crawlers take it with or without the chunk sizes.
            _check(digest, sent, joined)
        whole = f"bytes 0-{len(joined) - 1}/{len(joined)}"
        if status == HTTPStatus.PARTIAL_CONTENT and http.get("content-range") == whole:
            # A browser asks for a PDF or a film by range, and often gets all of it.
            status = 200
        status, digest = status or 200, digest or f"sha1:{hashlib.sha1(sent).hexdigest()}"
        data = decoded(joined, http.get("content-encoding", ""))
    if data is None:
        return _oversized(http)
    content_type, validators = http.get("content-type", ""), (http.get("etag", ""), http.get("last-modified", ""))
    return Archived(url, fetched_at, data, content_type, status, _location(url, http), *validators, digest, original)


def _split(head: Fields, block: bytes) -> tuple[int | None, Fields, int]:
    """The status, the HTTP headers, and where the payload starts."""
    status, http, start = None, Fields(), 0
    is_resource = head["warc-type"].lower() == "resource"
    # "100 Continue" comes before the real answer.
    while not is_resource and (status or 0) < 200 and (line := _STATUS_LINE.match(block, start)):
        end = _HEAD_END.search(block, line.end(), MAX_HEAD_BYTES)
        if end is None and len(block) > MAX_HEAD_BYTES:
            raise DamagedRecordError("its HTTP header has no end")
        start = end.end() if end else len(block)
        status, http = int(line[1]), fields_of(block[line.end() : start].splitlines()[1:])
    if status is None and not head.get("content-type", "").startswith("application/http"):
        http["content-type"] = head.get("content-type", "")
    return status, http, start


def _rest_of(block: io.BytesIO, start: int) -> bytes:
    """Moved in place, since a slice would hold a large record twice."""
    with block.getbuffer() as view:
        size = len(view) - start
        view[:size] = view[start:]
    block.truncate(size)
    return block.getvalue()


def _location(url: str, http: Fields) -> str:
    try:
        return urljoin(url, http["location"]) if http.get("location") else ""
    except ValueError:
        return ""


def _check(digest: str | None, *candidates: bytes) -> None:
    if digest:
        algorithm, expected = digest.split(":")
        if not any(hashlib.new(algorithm, each).hexdigest() == expected for each in candidates):
            raise DamagedRecordError("its content does not match its digest")


def _digest_in(head: Fields, name: str) -> str | None:
    """In hexadecimal, however it was written. None if there is none that can be checked."""
    label, _, value = head.get(name, "").partition(":")
    if (algorithm := label.lower().replace("-", "")) not in _ALGORITHMS:
        return None
    size, value = hashlib.new(algorithm).digest_size, value.rstrip("=")
    with suppress(ValueError):
        if len(value) == 2 * size:
            return f"{algorithm}:{bytes.fromhex(value).hex()}"
        if len(value) * 5 // 8 == size:
            return f"{algorithm}:{base64.b32decode(value + '=' * (-len(value) % 8), casefold=True).hex()}"
        if len(value) * 6 // 8 == size:
            return f"{algorithm}:{base64.urlsafe_b64decode(value + '==').hex()}"
    return None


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
        raise DamagedRecordError(_DAMAGED) from None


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
        raise DamagedRecordError(_DAMAGED) from None


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
