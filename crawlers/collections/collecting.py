"""All that a collection holds about one group of records. Storing and previewing both come here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from crawlers.collections.combining import GroupMember, combine
from crawlers.collections.filtering import Admission, judge, sort_key
from crawlers.collections.lining_up import chosen_part
from crawlers.collections.view import CollectionView
from crawlers.exports.events import spans_of
from crawlers.exports.records import ExportedRecord
from crawlers.values.comparing import comparable
from crawlers.values.locales import load_time_zone


@dataclass(frozen=True, slots=True)
class CollectedRecord:
    # Only what may leave.
    record: ExportedRecord
    admission: Admission
    sort_key: bytes | None
    # These three are of the chosen columns alone, so that looking for a day or a word gives nothing else away.
    first_day: date | None
    last_day: date | None
    words: str


def collect(members: Sequence[GroupMember], view: CollectionView, now: datetime) -> CollectedRecord:
    """Combine and judge a group, of which the most preferred comes first. The view must have its columns."""
    combined = combine(members)
    shown = chosen_part(combined, view)
    first_day, last_day = _days_of(shown)
    words = comparable(" ".join(shown.text.values()))
    return CollectedRecord(shown, judge(combined, view, now), sort_key(combined, view, now), first_day, last_day, words)


def _days_of(record: ExportedRecord) -> tuple[date | None, date | None]:
    """Give the first and the last day of a record's event, in its own zone."""
    zone = load_time_zone(record.timezone)
    days = []
    for span in spans_of(record):
        if isinstance(span.start, datetime):
            days.append(span.start.astimezone(zone).date())
        else:
            days.append(span.start)
        if isinstance(span.end, datetime):
            days.append((span.end - timedelta.resolution).astimezone(zone).date())
        elif span.end:
            days.append(span.end - timedelta(days=1))
    return min(days, default=None), max(days, default=None)
