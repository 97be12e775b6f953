"""The offset from UTC that a calendar or a schema.org record gives for a time. `Row.offsets` holds it."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

_WRITTEN_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(0?[0-9]|1[0-4]):?([0-5][0-9])?(?::00)?")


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


def _normal_form(offset: timedelta) -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return f"{sign}{hours:02}:{minutes:02}"
