"""The offset from UTC that a calendar or a schema.org record gives for a time. `Row.offsets` holds it."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from crawlers.formats.model import Row

_WRITTEN_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(0?[0-9]|1[0-4]):?([0-5][0-9])?(?::00)?")
_NORMAL_OFFSET = re.compile(r"(?<=:\d\d)(?:Z|[+-]\d\d:\d\d)")


def offset_zone(written: str) -> tzinfo | None:
    """From "+02:00", "-5" or "GMT+0200". None for anything else."""
    match = _WRITTEN_OFFSET.fullmatch(written)
    if match is None:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def offsets_of(start: date | None, end: date | None) -> dict[str, str]:
    """For a row with this start and end."""
    offsets = {}
    for part, moment in (("time", start), ("end time", end)):
        offset = moment.utcoffset() if isinstance(moment, datetime) else None
        if offset is not None:
            assert isinstance(moment, datetime)
            offsets[part] = "Z" if moment.tzinfo is UTC else _normal_form(offset)
    return offsets


def with_offset(value: str, row: Row, parts: Sequence[str]) -> str:
    """The normal form of a time or a datetime that was read from these parts, with the offset that they have."""
    offsets = [row.offsets[part] for part in parts if part in row.offsets] or _offsets_of_same_times(value, row)
    if not offsets:
        return value
    ends = zip(without_offset(value).split("/"), (offsets[0], offsets[-1]), strict=False)
    return "/".join(end + offset if ":" in end else end for end, offset in ends)


def _offsets_of_same_times(value: str, row: Row) -> list[str]:
    """For a time that was marked elsewhere in the row. Any other time than the source's own may be in another zone."""
    if value != without_offset(value):
        return []
    start, *end = value.split("/")
    offset = _offset_at(start, row, "") or _offset_at(start, row, "end ")
    if offset is None:
        return []
    return [offset, _offset_at(end[0], row, "end ") or offset] if end else [offset]


def _offset_at(moment: str, row: Row, prefix: str) -> str | None:
    day, _, clock = moment.rpartition("T")
    is_same_clock = clock[:5] == row.parts.get(f"{prefix}time", "")[:5]
    is_same_day = day in ("", row.parts.get(f"{prefix}date", row.parts.get("date")))
    return row.offsets.get(f"{prefix}time") if is_same_clock and is_same_day else None


def without_offset(value: str) -> str:
    return _NORMAL_OFFSET.sub("", value)


def _normal_form(offset: timedelta) -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return f"{sign}{hours:02}:{minutes:02}"
