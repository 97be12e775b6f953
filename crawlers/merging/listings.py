"""What matching needs to know of a record, in a form that is stored."""

from dataclasses import dataclass, replace
from datetime import datetime

from crawlers.exports.events import span_of
from crawlers.exports.records import ExportedRecord, place_of, timestamp, title_of


@dataclass(frozen=True, slots=True)
class ListingSource:
    """The crawler that a record is from."""

    id: int
    name: str
    url: str = ""
    is_site: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    """One source's account of a thing. It is stored with `crawlers.serialization`."""

    # The record's.
    id: str
    source: int
    is_listed: bool
    title: str
    place: str = ""
    start: str = ""
    # What its source said before, the latest first, and when the source last moved it.
    former: "tuple[Listing, ...]" = ()
    moved_at: str = ""


def listing_of(record: ExportedRecord, source: ListingSource) -> Listing:
    """Describe a record whose fields are lined up."""
    span = span_of(record)
    start = span.start.isoformat() if span else ""
    title = title_of(record).casefold()
    return Listing(record.id, source.id, record.state == "listed", title, place_of(record).casefold(), start)


def revised(old: Listing, new: Listing, at: datetime) -> Listing:
    """Give the new listing what has to be remembered of the old one. `at` is when the record changed."""
    if old.start == new.start:
        return replace(new, former=old.former, moved_at=old.moved_at)
    return replace(new, former=(replace(old, former=()), *old.former), moved_at=timestamp(at))
