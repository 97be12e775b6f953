"""The names and order of a row's parts: those of a feed's items, and the fields of finished records."""

from datetime import UTC, date, datetime

from crawlers.formats.document import Row
from crawlers.formats.limits import MAX_NAME_LENGTH, MAX_PARTS, name_too_long, too_many_parts

MAIN_PARTS = ("title", "summary", "content", "categories", "author", "published")

# The texts found under each name, in the order of the source.
OtherTexts = dict[str, list[str]]

# The fields that calendars and schema.org records share, in order, with their types.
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


def main_parts(title: str, summary: str, content: str, categories: str, author: str, published: str) -> dict[str, str]:
    if not summary or content == summary:
        summary = content
        content = ""
    texts = (title, summary, content, categories, author, published)
    return {name: text for name, text in zip(MAIN_PARTS, texts, strict=True) if text}


def listed(texts: list[str]) -> str:
    return ", ".join(filter(None, dict.fromkeys(texts)))


def with_commas(texts: list[str]) -> tuple[str, ...]:
    """Give the texts that could be taken for several once they are listed."""
    return tuple(text for text in texts if ", " in text)


def nested_name(parent: str, name: str) -> str:
    if len(parent) + len(name) >= MAX_NAME_LENGTH:
        raise name_too_long()
    return f"{parent}/{name}" if parent else name


def add_other_parts(parts: dict[str, str], others: OtherTexts) -> None:
    for name, texts in others.items():
        text = "\n".join(filter(None, texts))
        if text and name in MAIN_PARTS:
            parts[f"other:{name}"] = text
        elif text:
            parts[name] = text
    if len(parts) > MAX_PARTS:
        raise too_many_parts()


def in_field_order(parts: dict[str, str]) -> dict[str, str]:
    return {name: parts[name] for name in FIELD_TYPES if parts.get(name)}


def fields_of(rows: list[Row]) -> dict[str, str]:
    used = {name for row in rows for name in row.parts}
    return {name: kind for name, kind in FIELD_TYPES.items() if name in used}


def moment_parts(moment: date, prefix: str = "") -> dict[str, str]:
    """Write a date, and the time on the clock if it has one. Its offset goes in `Row.offsets`."""
    if not isinstance(moment, datetime):
        return {f"{prefix}date": moment.isoformat()}
    clock = moment.time().isoformat("seconds" if moment.second else "minutes")
    if moment.tzinfo is UTC:
        clock += "Z"
    return {f"{prefix}date": moment.date().isoformat(), f"{prefix}time": clock}
