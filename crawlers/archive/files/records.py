"""Walks through the records of a file, and finds the next one after damage.

warcio is not used here, because it can neither go on after damage nor start in the middle of a gzip member.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from crawlers.archive.files import heads, payloads
from crawlers.archive.files.model import MAX_RECORD_BYTES, Archived, Damage, Oversized, Place, Spoilt, Step
from crawlers.archive.files.streams import BadMember, Stream, open_stream

_NAME = re.compile(r"\.w?arc(\.gz)?(\.open)?$", re.IGNORECASE)
_WARC_RECORD_END = b"\r\n\r\n"


@dataclass(frozen=True, slots=True)
class _Line:
    place: Place
    # Empty at the end of the file, and if it could not be unpacked.
    text: bytes
    error: BadMember | None = None
    # The blank lines before it, as far as they could be a record's end.
    gap: bytes = b""


def is_archive(file: IO[bytes], name: str) -> bool:
    """Told by content. The name only speaks for a file whose very start is damaged."""
    first = _next_line(open_stream(file, Place())).text
    return heads.starts_record(first.removeprefix(b"\xef\xbb\xbf")) or bool(_NAME.search(name))


def read_archive(file: IO[bytes], start: Place) -> Iterator[Step]:
    """A step for each record from `start` on, and for each stretch of damage. It holds one record at a time."""
    stream = open_stream(file, start)
    line = _next_line(stream)
    while line.text or line.error:
        # The last record is let go before the next is read.
        found: Archived | Oversized | Damage | None = None
        head: heads.Fields = {}
        place, before = line.place, stream.copy()
        try:
            if not heads.leads_to_record(line.text):
                raise line.error or Spoilt("what stands here is no record")
            head = heads.read_head(line.text, stream)
            found, line = _read_block(head, stream, place)
        except Spoilt as error:
            found = Damage(place, str(error), heads.address_in(head))
            # A wrong length may have swallowed sound records.
            stream = before
            line = _next_record(stream, place)
        yield Step(found, line.place, stream.bytes_read)


def _read_block(head: heads.Fields, stream: Stream, start: Place) -> tuple[Archived | Oversized | None, _Line]:
    length = heads.length_in(head)
    if head.get("warc-type") == "filedesc":
        # Writers of ARC disagree on what the length of this record includes.
        return None, _next_record(stream, None)
    is_capture, fits = payloads.is_capture(head), length <= MAX_RECORD_BYTES + heads.MAX_HEAD_BYTES
    block = stream.read(length, (length if fits else heads.MAX_HEAD_BYTES) if is_capture else 0)
    following = _next_line(stream)
    if following.error and following.error.offset == start.offset and not start.inner:
        # The member's checksum comes after its record.
        raise following.error
    if following.text and following.gap != _WARC_RECORD_END and not heads.starts_record(following.text):
        raise Spoilt("it is not as long as it states")
    if not is_capture:
        return None, following
    return payloads.capture_of(head, block) if fits else payloads.oversized(head, block.getvalue()), following


def _next_line(stream: Stream) -> _Line:
    gap = b""
    while True:
        place = stream.place
        try:
            text = stream.line()
        except BadMember as error:
            return _Line(max(place, Place(error.offset)), b"", error, gap)
        if not text or text.strip(b"\r\n\0 "):
            return _Line(place, text, gap=gap)
        gap = (gap + text)[: len(_WARC_RECORD_END)]


def _next_record(stream: Stream, reported: Place | None) -> _Line:
    """Stops early at a damaged member that is not the one reported, so that this is reported too."""
    is_guessing = False
    while True:
        place = stream.place
        try:
            text = stream.line(within_member=True)
        except BadMember as error:
            if not is_guessing and (reported is None or error.offset != reported.offset):
                return _Line(Place(error.offset), b"", error)
            # Compressed bytes can look like the start of a member by chance.
            is_guessing = True
            stream.pass_bad_member()
        else:
            if not text or heads.leads_to_record(text):
                return _Line(place, text)
