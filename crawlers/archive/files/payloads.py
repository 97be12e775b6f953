"""Makes a capture of a record's block."""

import base64
import hashlib
import io
import re
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urljoin

from crawlers.archive.files import encodings
from crawlers.archive.files.heads import MAX_HEAD_BYTES, Fields, address_in, fields_of, moment_of
from crawlers.archive.files.model import Archived, Original, Oversized, Spoilt

_STATUS_LINE = re.compile(rb"\s{0,8}HTTP/[\d.]+ +([1-9]\d\d)", re.IGNORECASE)
_HEAD_END = re.compile(rb"\n\r?\n")
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
# Look-ups, and Browsertrix's notes and screenshots, by which each page would be counted several times.
_NOTES = ("dns:", "urn:pageinfo:", "urn:thumbnail:", "urn:view:", "urn:fullPage")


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
        raise Spoilt("it names no address")
    if not (fetched_at := moment_of(date)):
        raise Spoilt(f"its date, “{date[:40]}”, cannot be read")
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
        joined = encodings.without_chunks(sent) if is_chunked else sent
        if not (block_digest or "warc-segment-number" in head or "warc-truncated" in head):
            # Crawlers take it with or without the chunk sizes.
            _check(digest, sent, joined)
        whole = f"bytes 0-{len(joined) - 1}/{len(joined)}"
        if status == HTTPStatus.PARTIAL_CONTENT and http.get("content-range") == whole:
            # A browser asks for a PDF or a film by range, and often gets all of it.
            status = 200
        status, digest = status or 200, digest or f"sha1:{hashlib.sha1(sent).hexdigest()}"
        data = encodings.decoded(joined, http.get("content-encoding", ""))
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
            raise Spoilt("its HTTP header has no end")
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
            raise Spoilt("its content does not match its digest")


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
