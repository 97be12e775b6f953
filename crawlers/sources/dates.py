"""Dates in an address or a request that move with the calendar, such as `{year}` and `{month}`.

A placeholder names a part of today's date. It may shift the date first and say how the part is written:
`{day+14d}`, `{month:short}`, `{month+1m:name:nl}`.
"""

import re
from calendar import monthrange
from datetime import date, timedelta
from urllib.parse import quote, unquote

MOST_MONTHS = 24

PLACEHOLDER = re.compile(
    r"\{(?P<part>year|month|day|last_day)(?:(?P<shift>[+-][0-9]{1,3})(?P<unit>[dm]))?"
    r"(?::(?:(?P<form>short|number)|(?P<case>name|Name):(?P<language>[a-z]{2,3})))?\}"
)
_ESCAPED_BRACES = re.compile(r"%7B[\w%:+-]{3,40}?%7D", re.IGNORECASE)
_QUOTED_NUMBER = re.compile(r'(?<!\\)"(\{[\w+-]+:number\})"')


def has_dates(text: str) -> bool:
    return "{" in text and PLACEHOLDER.search(text) is not None


def with_date(text: str, day: date) -> str:
    """Fill in the placeholders."""
    return PLACEHOLDER.sub(lambda placeholder: _written(placeholder, day), text)


def json_with_date(text: str, day: date) -> str:
    """Fill in the placeholders of a JSON text. A string that is only `{month:number}` or the like becomes a number."""
    return with_date(_QUOTED_NUMBER.sub(r"\1", text), day)


def escaped_with_date(text: str, day: date) -> str:
    """Fill in the placeholders of an address or a form, where a month's name has to be escaped."""
    return PLACEHOLDER.sub(lambda placeholder: quote(_written(placeholder, day)), text)


def with_written_placeholders(escaped: str, written: str) -> str:
    """Take back the escaping of the placeholders in an address or a form. One that was written escaped is none."""
    placeholders = {found[0] for found in PLACEHOLDER.finditer(written)}

    def restore(found: re.Match[str]) -> str:
        plain = unquote(found[0])
        return plain if plain in placeholders else found[0]

    return _ESCAPED_BRACES.sub(restore, escaped)


def month_starts(today: date, count: int) -> list[date]:
    """Return today, and the first day of each following month, so that no day between them is passed over."""
    return [today, *(months_later(today.replace(day=1), number) for number in range(1, count))]


def months_later(day: date, count: int) -> date:
    """Return the same day of a later month, or that month's last if it is shorter."""
    year, month_index = divmod(day.year * 12 + day.month - 1 + count, 12)
    first = date(year, month_index + 1, 1)
    return first.replace(day=min(day.day, last_day_of(first)))


def last_day_of(day: date) -> int:
    _, length = monthrange(day.year, day.month)
    return length


def month_name(month: int, language: str) -> str:
    """Return the month's name in lower case. A language that is not known has the English one."""
    from babel import Locale, localedata  # Slow to load, and seldom needed.

    locale = Locale(language if localedata.exists(language) else "en")
    return str(locale.months["stand-alone"]["wide"][month]).lower()


def _written(placeholder: re.Match[str], day: date) -> str:
    if placeholder["unit"] == "d":
        day += timedelta(days=int(placeholder["shift"]))
    elif placeholder["unit"] == "m":
        day = months_later(day, int(placeholder["shift"]))
    if placeholder["language"]:
        name = month_name(day.month, placeholder["language"])
        return name.capitalize() if placeholder["case"] == "Name" else name
    parts = {"year": day.year, "month": day.month, "day": day.day, "last_day": last_day_of(day)}
    number = parts[placeholder["part"]]
    if placeholder["form"] == "short":
        return str(number % 100)
    if placeholder["form"] == "number":
        return str(number)
    return f"{number:02}"
