from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

# As much as a crawler can fetch, so that every export can be imported whole.
MAX_RECORD_BYTES = 100_000_000


class Place(NamedTuple):
    """An offset in the file. In a gzipped one that is where a member starts, and `inner` counts its unpacked bytes."""

    offset: int = 0
    inner: int = 0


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


@dataclass(frozen=True, slots=True)
class Damage:
    place: Place
    reason: str
    url: str = ""

    def __str__(self) -> str:
        inner = f" (unpacked byte {self.place.inner})" if self.place.inner else ""
        address = f", {self.url[:200]}" if self.url else ""
        return f"At offset {self.place.offset}{inner}{address}: {self.reason}."


@dataclass(frozen=True, slots=True)
class Step:
    # None for a sound record that is no capture, such as a request.
    found: Archived | Oversized | Damage | None
    # Where reading can be taken up again after it, and about how much of the file has been read.
    resume_at: Place
    bytes_read: int


class Spoilt(Exception):
    """A record cannot be used. The message says why, as a clause."""
