"""What calendars and schema.org records share: their fields, and how a day and a time are written."""

from datetime import UTC, date, datetime

from crawlers.formats.document import Row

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


def in_field_order(parts: dict[str, str]) -> dict[str, str]:
    return {name: parts[name] for name in FIELD_TYPES if parts.get(name)}


def fields_of(rows: list[Row]) -> dict[str, str]:
    used = {name for row in rows for name in row.parts}
    return {name: kind for name, kind in FIELD_TYPES.items() if name in used}


def moment_parts(moment: date, prefix: str = "") -> dict[str, str]:
    """The time is the one on the clock. Its offset goes in `Row.offsets`."""
    if not isinstance(moment, datetime):
        return {f"{prefix}date": moment.isoformat()}
    clock = moment.time().isoformat("seconds" if moment.second else "minutes")
    return {f"{prefix}date": moment.date().isoformat(), f"{prefix}time": clock + "Z" * (moment.tzinfo is UTC)}
