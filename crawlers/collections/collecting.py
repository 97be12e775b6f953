"""All that a collection holds about one group of records."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from crawlers.collections.agenda.days import days_text
from crawlers.collections.combining import GroupMember, combine
from crawlers.collections.filtering import Admission, judge, sort_key
from crawlers.collections.lining_up import chosen_part
from crawlers.collections.occurrences import occurrences_of
from crawlers.collections.view import CollectionView
from crawlers.exports.records import ExportedRecord
from crawlers.studies.fields import with_answers
from crawlers.values.comparing import comparable


@dataclass(frozen=True, slots=True)
class CollectedRecord:
    # Only what may leave.
    record: ExportedRecord
    admission: Admission
    sort_key: bytes | None
    # These three are of the chosen columns alone, so that looking for a day or a word gives nothing else away.
    first_day: date | None
    days: str
    words: str


def collect(members: Sequence[GroupMember], view: CollectionView, now: datetime) -> CollectedRecord:
    """Combine and judge a group, of which the most preferred comes first. The view must have its columns."""
    combined = combine(members)
    answered = [member.answers for member in members if member.answers]
    latest = max(answered, key=lambda answers: answers.changed_at, default=None)
    shown = with_answers(chosen_part(combined, view), latest)
    occurrences = occurrences_of(shown)
    first_day = min((occurrence.first_day for occurrence in occurrences), default=None)
    days = days_text(occurrences)
    words = comparable(" ".join(shown.text.values()))
    return CollectedRecord(shown, judge(combined, view, now), sort_key(combined, view, now), first_day, days, words)
