"""Whether a record's event goes ahead, in iCalendar's terms.

It depends on the record alone, never on today's date, so that it changes only with the record's SEQUENCE and cursor.
"""

import re
from datetime import datetime
from functools import lru_cache

from crawlers.exports.events import EventSpan
from crawlers.exports.records import ExportedRecord
from crawlers.field_names import PLACES, TITLES, words_of
from crawlers.lazy_patterns import lazy_pattern
from crawlers.notices import finding
from crawlers.notices.vocabulary import (
    CANCELLED_WORDS,
    HEDGE_WORDS,
    POSTPONED_WORDS,
    REASON_WORDS,
    STATUS_FIELD_WORDS,
    SUBJECT_WORDS,
    UNCONFIRMED_WORDS,
    folded,
)
from crawlers.values.locales import load_time_zone

CONFIRMED = "CONFIRMED"
TENTATIVE = "TENTATIVE"
CANCELLED = "CANCELLED"
# Beside those of `notices.finding`, a status that a source may state.
UNCONFIRMED = "unconfirmed"

# A notice is short, or stands at the start.
_READ_LENGTH = 200
_CLAUSE_END = re.compile(r"[.,;:!¡|/()\[\]*\n–—•·。【】]|\s-\s")
# In a title a comma or a full stop sets nothing apart: "Signed, Sealed, Cancelled".
_SET_APART = re.compile(r"[:!¡|/()\[\]*+\n–—•·【】]|\s-|-\s")
_LONGEST_LABEL = 80
_ANY_STATUS = lazy_pattern(f"{CANCELLED_WORDS}|{POSTPONED_WORDS}|{UNCONFIRMED_WORDS}")
_CANCELLED = lazy_pattern(CANCELLED_WORDS)
_POSTPONED = lazy_pattern(POSTPONED_WORDS)
# Not "to be confirmed", which in another field is about that field.
_NOTICE = lazy_pattern(
    rf"\W*(?:{SUBJECT_WORDS}\W*)*(?:{CANCELLED_WORDS}|{POSTPONED_WORDS})"
    rf"(?:\W*{SUBJECT_WORDS})*(?:\W+{REASON_WORDS}.*)?[^\w?]*"
)
_HEDGE = lazy_pattern(rf"{HEDGE_WORDS}|\?")
_STATUS_FIELD = lazy_pattern(STATUS_FIELD_WORDS)


def status_of(record: ExportedRecord, span: EventSpan) -> str:
    """Tell whether an event is confirmed, tentative or cancelled."""
    if record.state == "withdrawn":
        return CANCELLED
    # A collection has weighed what its sources say, also in columns that it does not show.
    stated = {record.status} if record.sources else stated_statuses(record)
    if finding.CANCELLED in stated:
        return CANCELLED
    # Leaving is no proof of a cancellation: a feed may only have room for its newest items.
    if finding.POSTPONED in stated or UNCONFIRMED in stated or _has_left_early(record, span):
        return TENTATIVE
    return CONFIRMED


def stated_statuses(record: ExportedRecord) -> set[str | None]:
    """Return what the record's texts say: that it is cancelled, postponed or unconfirmed."""
    texts = [(record.meanings.get(name, name), text) for name, type, text, _ in record.fields() if type == "text"]
    return {_stated_status(name, text[:_READ_LENGTH]) for name, text in texts}


def _has_left_early(record: ExportedRecord, span: EventSpan) -> bool:
    if record.state != "gone":
        return False
    left_at = record.left_at or record.last_seen
    if isinstance(span.start, datetime):
        return left_at < span.start
    return left_at.astimezone(load_time_zone(record.timezone)).date() < span.start


@lru_cache(maxsize=4096)
def _stated_status(name: str, text: str) -> str | None:
    """Return the status that a field states, if any.

    A field that is named as a status may say it anywhere. In any other, a clause must be just such a notice.
    """
    text = folded(text)
    if not _ANY_STATUS().search(text):
        return None
    if any(_STATUS_FIELD().fullmatch(folded(word)) for word in words_of(name)):
        statements = [clause for clause in _split(text, _CLAUSE_END) if _is_statement(clause)]
    else:
        statements = [clause for clause in _possible_notices(name, text) if _NOTICE().fullmatch(clause)]
    if not statements:
        return None
    if any(map(_CANCELLED().search, statements)):
        return finding.CANCELLED
    if any(map(_POSTPONED().search, statements)):
        return finding.POSTPONED
    return UNCONFIRMED


def _possible_notices(name: str, text: str) -> list[str]:
    """Return the parts of a field's text in which a notice would be about the event itself."""
    pieces = _split(text, _SET_APART)
    if name.lower() in TITLES:
        # A play may be called "Cancelled".
        if len(pieces) < 2:
            return []
        return pieces
    clauses = _split(text, _CLAUSE_END)
    if name.lower() in PLACES:
        return [*clauses, *pieces]
    # Further on in running text, or after a colon, it may be about something else: "Support act: cancelled".
    is_label = len(text) <= _LONGEST_LABEL and ":" not in text and not _HEDGE().search(text)
    if is_label:
        return [*clauses[:1], *pieces]
    return clauses[:1]


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    return [piece for piece in separator.split(text) if piece.strip()]


def _is_statement(clause: str) -> bool:
    """Tell whether a clause states a status, unlike "not cancelled" or "refunds if cancelled"."""
    if _NOTICE().fullmatch(clause):
        return True
    rest, found = _ANY_STATUS().subn(" ", clause)
    return found > 0 and not _HEDGE().search(rest)
