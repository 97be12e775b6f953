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
from dataclasses import dataclass, replace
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
_PAST_LIMIT = MAX_RECORD_BYTES + 1
_MOST_LAYERS = 3
_CANNOT_UNPACK = "its content is compressed, and cannot be unpacked"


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
    """A capture that is too large to import."""

    media_type: str


def starts_record(line: bytes) -> bool:
    """Tell whether a line is the first of an ARC or WARC record."""
    return bool(_WARC_LINE.fullmatch(line) or _ARC_LINE.fullmatch(line))


def leads_to_record(line: bytes) -> bool:
    """Tell whether a record starts on a line, perhaps after the rest of one that was cut short."""
    return bool(_WARC_LINE.search(line, max(0, len(line) - 12)) or _ARC_LINE.fullmatch(line))


def read_head(first_line: bytes, stream: Stream) -> Fields:
    """Read the header of the record that starts with this line."""
    arc = _ARC_LINE.fullmatch(first_line)
    if arc:
        return {
            "warc-type": "filedesc" if arc["url"].startswith(b"filedesc:") else "response",
            "warc-target-uri": _text(arc["url"]),
            "warc-date": _text(arc["date"]),
            "content-type": _text(arc["type"]),
            "content-length": _text(arc["length"]),
        }
    lines = []
    size = 0
    while (line := stream.line()).strip():
        lines.append(line)
        size += len(line)
        if size > MAX_HEAD_BYTES or leads_to_record(line):
            raise DamagedRecordError("its header has no end")
    if not line:
        raise DamagedRecordError(CUT_OFF)
    return _parse_fields(lines)


def _parse_fields(lines: Iterable[bytes]) -> Fields:
    fields = Fields()
    name = ""
    for line in lines:
        if name and line.startswith((b" ", b"\t")):
            fields[name] = f"{fields[name]} {_text(line)}".strip()
        else:
            written_name, _, value = _text(line).partition(":")
            name = written_name.strip().lower()
            fields[name] = value.strip()
    return fields


def length_in(head: Fields) -> int:
    length = head.get("content-length", "")
    if not re.fullmatch("[0-9]{1,18}", length):
        raise DamagedRecordError("it states no length")
    return int(length)


def address_in(head: Fields, name: str = "warc-target-uri") -> str:
    address = head.get(name, "")
    # WARC 1.0's grammar has angle brackets, which only some crawlers write.
    if address.startswith("<") and address.endswith(">"):
        return address[1:-1]
    return address


def _parse_moment(text: str) -> datetime | None:
    if re.fullmatch("[0-9]{12,17}", text):
        text = f"{text[:8]}T{text[8:14]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.year not in YEARS:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def _text(data: bytes) -> str:
    return _CONTROL.sub("", data.decode(errors="replace")).strip()


def is_capture(head: Fields) -> bool:
    is_note = address_in(head).startswith(_NOTES)
    return head.get("warc-type", "").lower() in ("response", "resource", "revisit") and not is_note


def oversized(head: Fields, start_of_block: bytes) -> Oversized:
    """Describe a capture that is too large, from the start of its block."""
    _, http, _ = _split(head, start_of_block)
    return _oversized(http)


def _oversized(http: Fields) -> Oversized:
    return Oversized(http.get("content-type", "").partition(";")[0].strip().lower())


def capture_of(head: Fields, block: io.BytesIO) -> Archived | Oversized:
    """Make a capture of a record. The block is used up."""
    url = address_in(head)
    if not url:
        raise DamagedRecordError("it names no address")
    written_date = head.get("warc-date", "")
    fetched_at = _parse_moment(written_date)
    if not fetched_at:
        raise DamagedRecordError(f"its date, “{written_date[:40]}”, cannot be read")
    status, http, payload_start = _split(head, block.getvalue())
    capture = Archived(
        url,
        fetched_at,
        data=b"",
        content_type=http.get("content-type", ""),
        status=status,
        location=_location(url, http),
        etag=http.get("etag", ""),
        last_modified=http.get("last-modified", ""),
        payload_digest=_digest_in(head, "warc-payload-digest"),
    )
    if head["warc-type"].lower() == "revisit":
        return _as_revisit(capture, head)
    return _with_payload(capture, head, http, block, payload_start)


def _as_revisit(capture: Archived, head: Fields) -> Archived:
    referred_to = address_in(head, "warc-refers-to-target-uri")
    original = Original(referred_to or capture.url, _parse_moment(head.get("warc-refers-to-date", "")))
    if capture.status == HTTPStatus.NOT_MODIFIED or "not-modified" in head.get("warc-profile", ""):
        # Its headers and its digest, if any, may be those of the empty answer.
        return Archived(capture.url, capture.fetched_at, b"", status=None, original=original)
    return replace(capture, original=original)


def _with_payload(capture: Archived, head: Fields, http: Fields, block: io.BytesIO, start: int) -> Archived | Oversized:
    """Check the payload against the record's digests, decode it, and add it to the capture."""
    block_digest = _digest_in(head, "warc-block-digest")
    _check_digest(block_digest, block.getvalue())
    sent = _rest_of(block, start)
    joined = sent
    if "chunked" in http.get("transfer-encoding", "").lower():
        joined = _without_chunks(sent)
    if not (block_digest or "warc-segment-number" in head or "warc-truncated" in head):
        # Crawlers take it with or without the chunk sizes.
        _check_digest(capture.payload_digest, sent, joined)
    status = capture.status or 200
    whole_range = f"bytes 0-{len(joined) - 1}/{len(joined)}"
    if status == HTTPStatus.PARTIAL_CONTENT and http.get("content-range") == whole_range:
        # A browser asks for a PDF or a film by range, and often gets all of it.
        status = 200
    data = _decoded(joined, http.get("content-encoding", ""))
    if data is None:
        return _oversized(http)
    digest = capture.payload_digest or f"sha1:{hashlib.sha1(sent).hexdigest()}"
    return replace(capture, data=data, status=status, payload_digest=digest)


def _split(head: Fields, block: bytes) -> tuple[int | None, Fields, int]:
    """Return the status, the HTTP headers, and where the payload starts."""
    status: int | None = None
    http = Fields()
    start = 0
    is_resource = head["warc-type"].lower() == "resource"
    # "100 Continue" comes before the real answer.
    while not is_resource and (status is None or status < HTTPStatus.OK):
        line = _STATUS_LINE.match(block, start)
        if not line:
            break
        end = _HEAD_END.search(block, line.end(), MAX_HEAD_BYTES)
        if end is None and len(block) > MAX_HEAD_BYTES:
            raise DamagedRecordError("its HTTP header has no end")
        start = end.end() if end else len(block)
        status = int(line[1])
        http = _parse_fields(block[line.end() : start].splitlines()[1:])
    if status is None and not head.get("content-type", "").startswith("application/http"):
        http["content-type"] = head.get("content-type", "")
    return status, http, start


def _rest_of(block: io.BytesIO, start: int) -> bytes:
    """Return a block from `start` on. It is moved in place, since a slice would hold a large record twice."""
    with block.getbuffer() as view:
        size = len(view) - start
        view[:size] = view[start:]
    block.truncate(size)
    return block.getvalue()


def _location(url: str, http: Fields) -> str:
    if http.get("location"):
        with suppress(ValueError):
            return urljoin(url, http["location"])
    return ""


def _check_digest(digest: str | None, *candidates: bytes) -> None:
    if digest:
        algorithm, expected = digest.split(":")
        if not any(hashlib.new(algorithm, each).hexdigest() == expected for each in candidates):
            raise DamagedRecordError("its content does not match its digest")


def _digest_in(head: Fields, name: str) -> str | None:
    """Return a digest in hexadecimal, however it was written, or None if there is none that can be checked."""
    label, _, value = head.get(name, "").partition(":")
    algorithm = label.lower().replace("-", "")
    if algorithm not in _ALGORITHMS:
        return None
    size = hashlib.new(algorithm).digest_size
    value = value.rstrip("=")
    # The length tells base 16, 32 and 64 apart.
    with suppress(ValueError):
        if len(value) == 2 * size:
            return f"{algorithm}:{bytes.fromhex(value).hex()}"
        if len(value) * 5 // 8 == size:
            return f"{algorithm}:{base64.b32decode(value + '=' * (-len(value) % 8), casefold=True).hex()}"
        if len(value) * 6 // 8 == size:
            return f"{algorithm}:{base64.urlsafe_b64decode(value + '==').hex()}"
    return None


def _without_chunks(sent: bytes) -> bytes:
    """Join the chunks of a payload, or return it as it is if it has none."""
    joined = io.BytesIO()
    position = 0
    while size := _CHUNK_SIZE.match(sent, position):
        length = int(size[1], 16)
        if not length:
            return joined.getvalue()
        position = size.end() + length
        joined.write(memoryview(sent)[size.end() : position])
    # A transfer that broke off still gives what arrived.
    if position and _BLANK.fullmatch(sent, position):
        return joined.getvalue()
    return sent


def _decoded(data: bytes, content_encoding: str) -> bytes | None:
    """Decompress a payload, or return None if it is over the limit, beyond which nothing is unpacked."""
    for name in reversed(content_encoding.lower().split(",")[-_MOST_LAYERS:]):
        decode = _DECODERS.get(name.strip())
        if decode and len(data) < _PAST_LIMIT:
            data = decode(data)
    if len(data) >= _PAST_LIMIT:
        return None
    return data


def _gzip(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, _PAST_LIMIT)
    except zlib.error:
        raise DamagedRecordError(_CANNOT_UNPACK) from None


def _deflate(data: bytes) -> bytes:
    # Servers send it with and without zlib's wrapper.
    for bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        with suppress(zlib.error):
            unpacker = zlib.decompressobj(bits)
            unpacked = unpacker.decompress(data, _PAST_LIMIT)
            if len(unpacked) == _PAST_LIMIT or unpacker.eof:
                return unpacked
    return data


def _brotli(data: bytes) -> bytes:
    import brotli

    with suppress(brotli.error):
        unpacker = brotli.Decompressor()
        unpacked: bytes = unpacker.process(data, output_buffer_limit=_PAST_LIMIT)
        if len(unpacked) >= _PAST_LIMIT or unpacker.is_finished():
            return unpacked
    return data


def _zstd(data: bytes) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    if not data.startswith(b"\x28\xb5\x2f\xfd"):
        return data
    try:
        return zstd.ZstdDecompressor().decompress(data, _PAST_LIMIT)
    except zstd.ZstdError:
        raise DamagedRecordError(_CANNOT_UNPACK) from None


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
