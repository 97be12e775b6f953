"""What the rest of a row says about one of its dates or times."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, tzinfo
from typing import NamedTuple, Protocol

from crawlers.formats.document import REPEATED, WHOLE, Row
from crawlers.values.column import Context
from crawlers.values.zones import continuation

DATE_TYPES = frozenset(("date", "datetime"))
# Enough for the end of a range and a zone's full name.
_FOLLOWING = 60
# A calendar's and a schema.org record's times, which their readers write on the 24-hour clock.
_EXACT_PARTS = ("time", "end time")
_NO_CONTEXT = Context()
_EXACT = Context(is_exact=True)
_ENDS_IN_TIME = re.compile(r"(?:\d[:.h]\d\d|\d ?[ap]\.?m|\d ?h|noon)[^\d]{0,5}$", re.IGNORECASE)

_SECONDS = re.compile(r"(?<=\d\d:\d\d):\d\d")
_NORMAL_OFFSET = re.compile(r"(?<=:\d\d)(?:Z|[+-]\d\d:\d\d)")


class MarkedSpan(Protocol):
    @property
    def part(self) -> str: ...

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class FieldText(NamedTuple):
    row: Row
    text: str
    # Empty for a field that is one of the row's parts as it stands.
    marks: Sequence[MarkedSpan]
    # For a time, the day that it is on.
    day: date | None
    # The normal form that was published for this text.
    earlier: str | None


def build_contexts(fields: Sequence[FieldText], type: str, zone: tzinfo) -> list[Context]:
    """Give the context of each text. The items of one row stand together, and its cells are looked for only once."""
    contexts = []
    row = None
    starts: dict[str, int] = {}
    for field in fields:
        if field.row is not row and type in ("time", "datetime"):
            row = field.row
            starts = cell_starts(row) if row.place and WHOLE in row.parts else {}
        contexts.append(_build_context(field, type, zone, starts))
    return contexts


def _build_context(field: FieldText, type: str, zone: tzinfo, starts: Mapping[str, int]) -> Context:
    row = field.row
    if type == "time":
        is_exact = field.text[:2].isdigit() and all(mark.part in _EXACT_PARTS for mark in field.marks)
        return Context(following=_following(field, starts), day=field.day, is_exact=is_exact)
    if type in ("number", "price") and not field.marks:
        return _EXACT
    if type not in DATE_TYPES or not field.marks:
        return _NO_CONTEXT
    if type == "date" and not (row.headings or row.published or field.earlier):
        return _NO_CONTEXT
    published = None
    if row.published:
        published = datetime.fromisoformat(row.published).astimezone(zone).date()
    following = ""
    if type == "datetime":
        following = _following(field, starts)
    return Context(following, row.headings, published, earlier=_first_day(field.earlier))


def find_day(values: Mapping[str, str], types: Mapping[str, str], time_field: str) -> date | None:
    """Give the date that goes with a time: that of the last date field before it, or else of the first."""
    found = None
    is_passed = time_field not in types
    for name, type in types.items():
        is_passed = is_passed or name == time_field
        if type in DATE_TYPES and name in values and not (found and is_passed):
            found = _first_day(values[name])
    return found


def _first_day(value: str | None) -> date | None:
    if not value:
        return None
    try:
        return date.fromisoformat(value[:10])
    except ValueError:
        return None  # It was published as another type.


def collect_time_suffixes(row: Row) -> str:
    """List the cells that "pm" or a zone follows, with that suffix, for a row that keeps no more of its page."""
    times = {part: text for part, text in row.parts.items() if part != WHOLE and _ENDS_IN_TIME.search(text[-20:])}
    if not times:
        return ""
    starts = cell_starts(row)
    lines = []
    for part, text in times.items():
        if part not in starts:
            continue
        end = starts[part] + len(text)
        rest = continuation(text, row.parts[WHOLE][end : end + _FOLLOWING], reads_period=True)
        if rest:
            lines.append(f"{text} {' '.join(rest.split())}")
    return "\n".join(lines)


def _following(field: FieldText, starts: Mapping[str, int]) -> str:
    """Give the text after the field's last mark. On a page that may lie beyond the mark's own cell."""
    if not field.marks or field.marks[-1].part in field.row.attributes:
        return ""
    row = field.row
    mark = field.marks[-1]
    if mark.part in starts:
        end = starts[mark.part] + mark.end
        return row.parts[WHOLE][end : end + _FOLLOWING]
    return row.parts[mark.part][mark.end : mark.end + _FOLLOWING]


def cell_starts(row: Row) -> dict[str, int]:
    """Find each cell in the row's whole text. A row has its cells in the page's order, but not their places."""
    starts = {}
    position = 0
    # The items of a list lie within the cell before them.
    item_position = 0
    for part, text in row.parts.items():
        is_item = REPEATED in part
        start = _find_whole(row.parts[WHOLE], text, item_position if is_item else position)
        if part == WHOLE or start < 0:
            continue
        starts[part] = start
        position = max(position, start + len(text))
        item_position = start + len(text) if is_item else start
    return starts


def _find_whole(whole: str, text: str, position: int) -> int:
    """Find a cell's text. A bare day is not looked for within a time or a year."""
    if text.isdecimal() and len(text) <= 2:
        alone = re.compile(rf"(?<![\d:]){text}(?![\d:])").search(whole, position)
        if alone:
            return alone.start()
    return whole.find(text, position)


def add_offset(value: str, row: Row, parts: Sequence[str]) -> str:
    """Give the normal form of a time or a datetime that was read from these parts, with the offset that they have."""
    offsets = [row.offsets[part] for part in parts if part in row.offsets] or _offsets_of_same_times(value, row)
    if not offsets:
        return value
    ends = zip(strip_offset(value).split("/"), (offsets[0], offsets[-1]), strict=False)
    return "/".join(end + offset if ":" in end else end for end, offset in ends)


def strip_offset(value: str) -> str:
    return _NORMAL_OFFSET.sub("", value)


def to_the_minute(value: str) -> str:
    """Give the normal form of a moment without its seconds and its offset."""
    return _SECONDS.sub("", strip_offset(value))


def _offsets_of_same_times(value: str, row: Row) -> list[str]:
    """Give the offsets for a time marked elsewhere in the row. Any but the source's own may be in another zone."""
    if value != strip_offset(value):
        return []
    start, *end = value.split("/")
    offset = _offset_at(start, row, "") or _offset_at(start, row, "end ")
    if offset is None:
        return []
    if not end:
        return [offset]
    return [offset, _offset_at(end[0], row, "end ") or offset]


def _offset_at(moment: str, row: Row, prefix: str) -> str | None:
    day, _, clock = moment.rpartition("T")
    is_same_clock = clock[:5] == row.parts.get(f"{prefix}time", "")[:5]
    is_same_day = day in ("", row.parts.get(f"{prefix}date", row.parts.get("date")))
    if is_same_clock and is_same_day:
        return row.offsets.get(f"{prefix}time")
    return None
