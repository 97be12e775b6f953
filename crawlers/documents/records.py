"""What calendars and schema.org records share: their fields, and how a day and a time are written."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from crawlers.documents.model import Row

FIELD_TYPES = {
    "title": "text",
    "date": "date",
    "time": "time",
    "location": "text",
    "end date": "date",
    "end time": "time",
    "address": "text",
    "company": "text",
    "brand": "text",
    "price": "price",
    "salary": "price",
    "salary period": "text",
    "employment type": "text",
    "performer": "text",
    "organizer": "text",
    "status": "text",
    "availability": "text",
    "product code": "text",
    "rating": "number",
    "categories": "text",
    "description": "text",
}

_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(0?[0-9]|1[0-4]):?([0-5][0-9])?(?::00)?")


def in_field_order(parts: dict[str, str]) -> dict[str, str]:
    return {name: parts[name] for name in FIELD_TYPES if parts.get(name)}


def fields_of(rows: list[Row]) -> dict[str, str]:
    used = {name for row in rows for name in row.parts}
    return {name: kind for name, kind in FIELD_TYPES.items() if name in used}


def moment_parts(moment: date, prefix: str = "") -> dict[str, str]:
    """The day and the time on the clock at the event, with its offset if the source gives a zone."""
    if not isinstance(moment, datetime):
        return {f"{prefix}date": moment.isoformat()}
    clock = moment.time().isoformat("seconds" if moment.second else "minutes")
    return {f"{prefix}date": moment.date().isoformat(), f"{prefix}time": clock + _offset_text(moment)}


def offset_zone(written: str) -> tzinfo | None:
    """From "+02:00", "-5" or "GMT+0200". None for anything else."""
    match = _OFFSET.fullmatch(written)
    if match is None:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def _offset_text(moment: datetime) -> str:
    """With "UTC" before it, since "20:30-05:00" would be read as a range."""
    offset = moment.utcoffset()
    if offset is None:
        return ""
    if moment.tzinfo is UTC:
        return "Z"
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return f" UTC{sign}{hours:02}:{minutes:02}"
