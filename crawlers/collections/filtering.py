"""Whether a record is in a collection at a moment, and where it stands in its order."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from crawlers.collections.occurrences import Occurrence, is_only_published, occurrences_of, start_of_day
from crawlers.collections.view import BY_DATE, FIRST_SEEN, SCHEDULED, CollectionView
from crawlers.exports.records import ExportedRecord, title_of
from crawlers.search.query import in_terms, parse_query
from crawlers.search.terms import composed, language_for, terms_of, words_of
from crawlers.values.comparing import FieldFilter, ValueOrder
from crawlers.values.locales import load_time_zone

ENDED = "ended"
GONE = "gone"
WITHDRAWN = "withdrawn"
FILTERED = "filtered"
# These two are for whoever stores the records: it was merged into another, or its sources are no longer collected.
MERGED = "merged"
REMOVED = "removed"

_ALWAYS = datetime.min.replace(tzinfo=UTC)
_NEVER = datetime.max.replace(tzinfo=UTC)
# Of its title, to order the events that start together.
_TITLE_BYTES = 24


@dataclass(frozen=True, slots=True)
class Admission:
    # Blank for a record that is in.
    left_because: str = ""
    # When time alone next changes this, or the record's sort key.
    until: datetime | None = None


class _AdmittedInterval(NamedTuple):
    """The time during which one occurrence keeps its record in a collection."""

    enters: datetime
    leaves: datetime
    start: datetime


def judge(record: ExportedRecord, view: CollectionView, now: datetime) -> Admission:
    """Judge a combined record, which still has all its fields."""
    if record.state == "withdrawn":
        return Admission(WITHDRAWN)
    if not _passes_filters(record, view):
        return Admission(FILTERED)
    if not _goes_by_dates(view):
        return Admission()
    intervals = _intervals_of(record, view)
    if not intervals:
        return Admission(FILTERED)
    changes = [moment for interval in intervals for moment in (interval.enters, interval.leaves) if moment > now]
    if not changes:
        return Admission(ENDED)
    if view.upcoming and record.state == "gone":
        return Admission(GONE)
    until = min((moment for moment in changes if moment != _NEVER), default=None)
    if any(interval.enters <= now < interval.leaves for interval in intervals):
        return Admission(until=until)
    return Admission(FILTERED, until)


def _passes_filters(record: ExportedRecord, view: CollectionView) -> bool:
    if view.statuses and (record.status or SCHEDULED) not in view.statuses:
        return False
    for wanted in view.filters:
        passes = _test_for(wanted, record.types.get(wanted.field, "text"), record.timezone)
        if not passes(record.text.get(wanted.field, ""), record.values.get(wanted.field, "")):
            return False
    return not view.words or _has_words(record, view.words)


@lru_cache(maxsize=256)
def _test_for(wanted: FieldFilter, type: str, zone_name: str) -> Callable[[str, str], bool]:
    return ValueOrder(type, load_time_zone(zone_name)).test_for(wanted)


def _has_words(record: ExportedRecord, typed: str) -> bool:
    """Look for words as Search does: whatever their case, accents and endings. No phrase runs over two fields."""
    fields = [words_of(composed(text)) for text in record.text.values()]
    language = language_for([word for words in fields for word in words], None)
    terms = "".join(terms_of(words, language) for words in fields)
    wanted, excluded = _query_in_terms(typed, language)
    has_all = all(any(phrase in terms for phrase in group) for group in wanted)
    return has_all and not any(phrase in terms for phrase in excluded)


@lru_cache(maxsize=256)
def _query_in_terms(typed: str, language: str) -> tuple[list[list[str]], list[str]]:
    query = parse_query(typed)
    return [in_terms(group, [language]) for group in query.groups], in_terms(query.excluded, [language])


def _goes_by_dates(view: CollectionView) -> bool:
    return view.upcoming or bool(view.first_day or view.last_day) or _moves_with_today(view)


def _moves_with_today(view: CollectionView) -> bool:
    return view.days_ahead is not None or view.days_back is not None


def _intervals_of(record: ExportedRecord, view: CollectionView) -> list[_AdmittedInterval]:
    if view.upcoming and is_only_published(record):
        return []
    intervals = []
    for occurrence in occurrences_of(record):
        is_too_early = occurrence.last_day.isoformat() < view.first_day
        is_too_late = bool(view.last_day) and occurrence.first_day.isoformat() > view.last_day
        interval = _interval_of(occurrence, view)
        if not (is_too_early or is_too_late) and interval.enters < interval.leaves:
            intervals.append(interval)
    return intervals


def _interval_of(occurrence: Occurrence, view: CollectionView) -> _AdmittedInterval:
    enters = _ALWAYS
    leaves = _NEVER
    if _moves_with_today(view):
        enters = start_of_day(occurrence.first_day - timedelta(view.days_ahead or 0), occurrence.zone)
        day_after = occurrence.last_day + timedelta((view.days_back or 0) + 1)
        leaves = max(start_of_day(day_after, occurrence.zone), occurrence.end)
    if view.upcoming:
        leaves = occurrence.end
    return _AdmittedInterval(enters, leaves, occurrence.start)


# The order


def sort_key(record: ExportedRecord, view: CollectionView, now: datetime) -> bytes | None:
    """Give what a combined record is sorted by, byte by byte. None comes last in either direction."""
    if not view.sort:
        return None
    if view.sort == FIRST_SEEN:
        return _moment_key(record.first_seen)
    if view.sort == BY_DATE or record.meanings.get(view.sort) == "date":
        return _start_key(record, view, now)
    type = next((column.type for column in view.columns if column.name == view.sort), "text")
    order = ValueOrder(type, load_time_zone(record.timezone))
    key = order.sort_key(record.text.get(view.sort, ""), record.values.get(view.sort, ""))
    if key is None:
        return None
    if isinstance(key, str):
        return _text_key(key)
    return b"\x00".join(_text_key(point) if isinstance(point, str) else _number_key(point) for point in key)


def _start_key(record: ExportedRecord, view: CollectionView, now: datetime) -> bytes | None:
    """An event with several dates stands at the first that still keeps it in the collection."""
    starts: Sequence[datetime] = [occurrence.start for occurrence in occurrences_of(record)]
    if not starts:
        return None
    if len(starts) > 1:
        starts = [interval.start for interval in _intervals_of(record, view) if interval.leaves > now] or starts[-1:]
    title = ValueOrder("text", UTC).sort_key(title_of(record), "")
    return _moment_key(starts[0]) + _text_key(str(title or ""))[:_TITLE_BYTES]


def _moment_key(moment: datetime) -> bytes:
    return ((moment - _ALWAYS) // timedelta(seconds=1)).to_bytes(5, "big")


def _text_key(text: str) -> bytes:
    return text.encode(errors="replace")


def _number_key(number: float) -> bytes:
    """The bytes of floats order as the numbers do, once those of a negative one are inverted and the sign is."""
    packed = struct.pack(">d", abs(number))
    if number < 0:
        return b"-" + bytes(byte ^ 0xFF for byte in packed)
    return b"0" + packed
