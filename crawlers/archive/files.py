"""Reads ARC and WARC files record by record, going on after damage, and writes WARC 1.1.

warcio only writes, because it can neither read on after damage nor start in the middle of a gzip member.
"""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from http.client import responses
from typing import IO, Any

from crawlers.archive import records
from crawlers.archive.records import MAX_RECORD_BYTES, Archived, Oversized
from crawlers.archive.streams import DamagedMemberError, DamagedRecordError, FilePosition, Stream, open_stream
from crawlers.version import __version__

_ARCHIVE_NAME = re.compile(r"\.w?arc(\.gz)?(\.open)?$", re.IGNORECASE)
_WARC_RECORD_END = b"\r\n\r\n"

_REBUILT_NOTE = (
    "The HTTP headers of these records are rebuilt from the few that Fieldmark keeps, and are not those that the "
    "server sent. Payloads are as received, with transfer and content encodings removed."
)


@dataclass(frozen=True, slots=True)
class Damage:
    """A stretch of a file that cannot be read."""

    place: FilePosition
    reason: str
    url: str = ""

    def __str__(self) -> str:
        where = f"At offset {self.place.offset}"
        if self.place.inner:
            where += f" (unpacked byte {self.place.inner})"
        if self.url:
            where += f", {self.url[:200]}"
        return f"{where}: {self.reason}."


@dataclass(frozen=True, slots=True)
class ArchiveStep:
    """What one record or stretch of damage gave, and how far reading has come."""

    # None for a sound record that is no capture, such as a request.
    found: Archived | Oversized | Damage | None
    # Where reading can be taken up again after it, and about how much of the file has been read.
    resume_at: FilePosition
    bytes_read: int


@dataclass(frozen=True, slots=True)
class _FileLine:
    place: FilePosition
    # Empty at the end of the file, and if it could not be unpacked.
    text: bytes
    error: DamagedMemberError | None = None
    # The blank lines before it, as far as they could be a record's end.
    gap: bytes = b""


def is_archive(file: IO[bytes], name: str) -> bool:
    """Tell by its content whether a file is an archive. The name only speaks for one whose start is damaged."""
    first = _next_line(open_stream(file, FilePosition())).text
    return records.starts_record(first.removeprefix(b"\xef\xbb\xbf")) or bool(_ARCHIVE_NAME.search(name))


def read_archive(file: IO[bytes], start: FilePosition) -> Iterator[ArchiveStep]:
    """Yield a step for each record from `start` on, and for each stretch of damage.

    Only one record is held in memory at a time.
    """
    stream = open_stream(file, start)
    line = _next_line(stream)
    while line.text or line.error:
        # The last record is let go before the next is read.
        found: Archived | Oversized | Damage | None = None
        head: records.Fields = {}
        place = line.place
        before = stream.copy()
        try:
            if not records.leads_to_record(line.text):
                raise line.error or DamagedRecordError("what stands here is no record")
            head = records.read_head(line.text, stream)
            found, line = _read_block(head, stream, place)
        except DamagedRecordError as error:
            found = Damage(place, str(error), records.address_in(head))
            # A wrong length may have swallowed sound records.
            stream = before
            line = _next_record(stream, place)
        yield ArchiveStep(found, line.place, stream.bytes_read)


def _read_block(
    head: records.Fields, stream: Stream, start: FilePosition
) -> tuple[Archived | Oversized | None, _FileLine]:
    """Read the block that follows a header. Return its capture, if it is one, and the line after it."""
    length = records.length_in(head)
    if head.get("warc-type") == "filedesc":
        # Writers of ARC disagree on what the length of this record includes.
        return None, _next_record(stream, None)
    is_capture = records.is_capture(head)
    fits = length <= MAX_RECORD_BYTES + records.MAX_HEAD_BYTES
    if not is_capture:
        bytes_to_keep = 0
    elif fits:
        bytes_to_keep = length
    else:
        bytes_to_keep = records.MAX_HEAD_BYTES
    block = stream.read(length, bytes_to_keep)
    following = _next_line(stream)
    if following.error and following.error.offset == start.offset and not start.inner:
        # The member's checksum comes after its record.
        raise following.error
    if following.text and following.gap != _WARC_RECORD_END and not records.starts_record(following.text):
        raise DamagedRecordError("it is not as long as it states")
    if not is_capture:
        return None, following
    if not fits:
        return records.oversized(head, block.getvalue()), following
    return records.capture_of(head, block), following


def _next_line(stream: Stream) -> _FileLine:
    """Return the next line that is not blank."""
    gap = b""
    while True:
        place = stream.position
        try:
            text = stream.line()
        except DamagedMemberError as error:
            return _FileLine(max(place, FilePosition(error.offset)), b"", error, gap)
        if not text or text.strip(b"\r\n\0 "):
            return _FileLine(place, text, gap=gap)
        gap = (gap + text)[: len(_WARC_RECORD_END)]


def _next_record(stream: Stream, reported: FilePosition | None) -> _FileLine:
    """Return the next line that leads to a record.

    It stops early at a damaged member that is not the one reported, so that this is reported too.
    """
    is_guessing = False
    while True:
        place = stream.position
        try:
            text = stream.line(within_member=True)
        except DamagedMemberError as error:
            if not is_guessing and (reported is None or error.offset != reported.offset):
                return _FileLine(FilePosition(error.offset), b"", error)
            # Compressed bytes can look like the start of a member by chance.
            is_guessing = True
            stream.skip_damaged_member()
        else:
            if not text or records.leads_to_record(text):
                return _FileLine(place, text)


def write_warc(title: str, captures: Iterable[Archived], is_gzipped: bool) -> Iterator[bytes]:
    """Yield a WARC file record by record, plain or with each record as a gzip member of its own."""
    from warcio.warcwriter import WARCWriter

    output = io.BytesIO()
    writer = WARCWriter(output, gzip=is_gzipped, warc_version="1.1")

    def written(record: Any) -> bytes:
        output.seek(0)
        output.truncate()
        writer.write_record(record)
        return output.getvalue()

    about = {"software": f"Fieldmark/{__version__}", "format": "WARC File Format 1.1", "isPartOf": _one_line(title)}
    about["description"] = _REBUILT_NOTE
    lines = "".join(f"{name}: {value}\r\n" for name, value in about.items()).encode()
    yield written(writer.create_warc_record("", "warcinfo", io.BytesIO(lines), len(lines)))
    for capture in captures:
        yield written(_response(writer, capture))


def _response(writer: Any, capture: Archived) -> Any:
    from warcio.statusandheaders import StatusAndHeaders

    headers = {
        "Content-Type": capture.content_type,
        "Content-Length": str(len(capture.data)),
        "Location": capture.location,
        "ETag": capture.etag,
        "Last-Modified": capture.last_modified,
    }
    status = capture.status or 200
    return writer.create_warc_record(
        _one_line(capture.url),
        "response",
        io.BytesIO(capture.data),
        len(capture.data),
        warc_headers_dict={"WARC-Date": capture.fetched_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")},
        http_headers=StatusAndHeaders(
            f"{status} {responses.get(status, 'Unknown')}",
            [(name, _one_line(value)) for name, value in headers.items() if value],
            protocol="HTTP/1.1",
        ),
    )


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
