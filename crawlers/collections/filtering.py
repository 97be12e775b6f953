"""Whether a record is in a collection at a moment, and where it stands in its order."""

from dataclasses import dataclass
from datetime import UTC, datetime, time

from crawlers.collections.view import CollectionView
from crawlers.exports.events import span_of
from crawlers.exports.records import ExportedRecord

ENDED = "ended"
GONE = "gone"
WITHDRAWN = "withdrawn"
FILTERED = "filtered"
# For whoever stores the records: it was merged into another, or none of its sources is collected any more.
MERGED = "merged"
REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Admission:
    # Blank for a record that is in.
    left_because: str = ""
    # When time alone next changes this, or the record's sort key.
    until: datetime | None = None


def judge(record: ExportedRecord, view: CollectionView, now: datetime) -> Admission:
    """Judge a combined record, which still has all its fields."""
    if record.state == "withdrawn":
        return Admission(WITHDRAWN)
    if not view.upcoming:
        return Admission()
    span = span_of(record)
    if span is None:
        return Admission(FILTERED)
    end = span.end or span.start
    if not isinstance(end, datetime):
        end = datetime.combine(end, time(), UTC)
    if end <= now:
        return Admission(ENDED)
    if record.state == "gone":
        return Admission(GONE)
    return Admission(until=end)


def sort_key(record: ExportedRecord, view: CollectionView, now: datetime) -> bytes | None:
    """Give what a combined record is sorted by, byte by byte. None comes last in either direction."""
    span = span_of(record)
    return span.start.isoformat().encode() if span and view.sort else None
