"""The unpacked bytes of a plain or gzipped file, with positions to come back to."""

import copy
import io
import math
import re
import zlib
from typing import IO, NamedTuple, Self

CHUNK = 1 << 16
GZIP_START = b"\x1f\x8b\x08"
CUT_OFF = "the file ends before this record does"

_PLAIN_SIGN = re.compile(rb"WARC/[01]|filedesc:|HTTP/1")


class FilePosition(NamedTuple):
    """An offset in the file. In a gzipped one that is where a member starts, and `inner` counts its unpacked bytes."""

    offset: int = 0
    inner: int = 0


class DamagedRecordError(Exception):
    """A record cannot be used. The message says why, as a clause."""


class DamagedMemberError(DamagedRecordError):
    """The gzip member that starts at `offset` cannot be unpacked."""

    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


class Stream:
    """A plain file. It seeks before each read, so copies of it are independent."""

    def __init__(self, file: IO[bytes], start: FilePosition) -> None:
        self._file = file
        self._chunk = b""
        self._used = 0
        self.bytes_read = start.offset
        # The most bytes that can be left, once a read has met the end. Copies share it, so none goes there again.
        self._left = [math.inf]

    @property
    def position(self) -> FilePosition:
        return FilePosition(self.bytes_read - len(self._chunk) + self._used)

    def copy(self) -> Self:
        return copy.copy(self)

    def has_more(self) -> bool:
        if self._used == len(self._chunk):
            self._set_chunk(self._next_chunk())
        return bool(self._chunk)

    def line(self, within_member: bool = False) -> bytes:
        """Return the next line, which is empty at the end. A very long line comes in parts."""
        line = b""
        while len(line) < CHUNK and not line.endswith(b"\n"):
            if (line and within_member and self._ends_member()) or not self.has_more():
                break
            end = self._chunk.find(b"\n", self._used) + 1 or len(self._chunk)
            # Where a long line is parted must not depend on where reading began.
            line += self._take(min(end - self._used, CHUNK - len(line)))
        return line

    def read(self, length: int, keep: int) -> io.BytesIO:
        """Move past `length` bytes, and return the first `keep` of them."""
        if length > self._left[0]:
            raise DamagedRecordError(CUT_OFF)
        kept = io.BytesIO()
        passed = 0
        while passed < length:
            if not self.has_more():
                self._left[0] = passed
                raise DamagedRecordError(CUT_OFF)
            piece = self._take(length - passed)
            kept.write(piece[: keep - kept.tell()])
            passed += len(piece)
        return kept

    def skip_damaged_member(self) -> None:
        """Do nothing, since only a gzipped file has members."""

    def _ends_member(self) -> bool:
        return False

    def _set_chunk(self, chunk: bytes) -> None:
        self._chunk = chunk
        self._used = 0

    def _take(self, most: int) -> bytes:
        piece = self._chunk[self._used : self._used + most]
        self._used += len(piece)
        return piece

    def _next_chunk(self) -> bytes:
        self._file.seek(self.bytes_read)
        chunk = self._file.read(CHUNK)
        self.bytes_read += len(chunk)
        return chunk


class GzipStream(Stream):
    """Any number of members, each with any number of records. A chunk never spans two members."""

    def __init__(self, file: IO[bytes], start: FilePosition) -> None:
        super().__init__(file, start)
        self._packed = b""
        self._begin_member()
        self._to_skip = start.inner

    @property
    def position(self) -> FilePosition:
        if self._ends_member():
            return FilePosition(self.bytes_read - len(self._packed))
        return FilePosition(self._member, self._unpacked - len(self._chunk) + self._used + self._to_skip)

    def copy(self) -> Self:
        copied = super().copy()
        # Python cannot copy an unpacker that has finished, which no longer changes anyway.
        if not self._unpacker.eof:
            copied._unpacker = self._unpacker.copy()
        return copied

    def skip_damaged_member(self) -> None:
        """Go to the next bytes that look like the start of a member, or to the end."""
        self.bytes_read = self._member + 1
        window = super()._next_chunk()
        while GZIP_START not in window and len(window) == CHUNK:
            # The start may lie across two windows.
            self.bytes_read -= len(GZIP_START) - 1
            window = super()._next_chunk()
        _, member_start, rest = window.partition(GZIP_START)
        self._packed = member_start + rest
        self._set_chunk(b"")
        self._begin_member()

    def _begin_member(self) -> None:
        self._member = self.bytes_read - len(self._packed)
        self._unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
        self._unpacked = self._to_skip = 0

    def _ends_member(self) -> bool:
        return self._unpacker.eof and self._used == len(self._chunk)

    def _next_chunk(self) -> bytes:
        while True:
            if self._unpacker.eof:
                self._set_chunk(b"")
                self._begin_member()
            self._packed = self._packed or super()._next_chunk()
            is_at_end = not self._packed
            if self.bytes_read - len(self._packed) == self._member:
                if is_at_end:
                    return b""
                if self._packed[0] in b"\0\r\n":
                    # Padding between members.
                    self._packed = self._packed.lstrip(b"\0\r\n")
                    self._begin_member()
                    continue
            chunk = self._unpack(is_at_end)
            if chunk:
                return chunk

    def _unpack(self, is_at_end: bool) -> bytes:
        try:
            chunk = self._unpacker.decompress(self._packed, CHUNK)
        except zlib.error:
            raise DamagedMemberError("its gzip compression is damaged", self._member) from None
        if is_at_end and not chunk and not self._unpacker.eof:
            raise DamagedMemberError(CUT_OFF, self._member)
        self._packed = self._unpacker.unused_data if self._unpacker.eof else self._unpacker.unconsumed_tail
        self._unpacked += len(chunk)
        skipped = min(self._to_skip, len(chunk))
        self._to_skip -= skipped
        return chunk[skipped:]


def open_stream(file: IO[bytes], start: FilePosition) -> Stream:
    """Open a file at a position, as plain or gzipped according to its first bytes."""
    file.seek(0)
    first = file.read(CHUNK)
    # If its first member is damaged, a later one gives it away.
    if first.startswith(GZIP_START) or (GZIP_START in first and not _PLAIN_SIGN.search(first)):
        return GzipStream(file, start)
    return Stream(file, start)
