"""The one way in which screens and messages write dates: 16 Jan 2027, and 16 Jan 2027, 20:30.

Exports and normal forms are for programs, and keep to ISO 8601.
"""

import re
from datetime import date, datetime

# Not from `strftime`, whose names follow the machine's language.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NORMAL_FORM = re.compile(r"(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d\S*))?")
_TIME_OR_PRICE = re.compile(r"\d\d:\d\d\S*|[\d.]+ [A-Z]{3}")
_NO_SECONDS = re.compile(r"(?<=\d\d:\d\d):00")


def day_in_words(day: date) -> str:
    return date_in_words(day.day, day.month, day.year)


def moment_in_words(moment: datetime) -> str:
    """Write a moment by the clock of its own time zone."""
    return f"{day_in_words(moment)}, {moment:%H:%M}"


def month_in_words(day: date) -> str:
    return date_in_words(None, day.month, day.year)


def normal_form_in_words(normal_form: str) -> str:
    """Write the normal form of a date, a time, a price or a range of them. Any other value stays as it is."""
    ends = []
    for end in _NO_SECONDS.sub("", normal_form).split("/"):
        if _TIME_OR_PRICE.fullmatch(end):
            ends.append(end)
            continue
        match = _NORMAL_FORM.fullmatch(end)
        if not match:
            return normal_form
        written_day, clock = match.groups()
        try:
            words = day_in_words(date.fromisoformat(written_day))
        except ValueError:
            return normal_form
        ends.append(f"{words}, {clock.replace('Z', ' UTC')}" if clock else words)
    return " – ".join(ends)


def date_in_words(day: int | None, month: int, year: int | None = None) -> str:
    """Write a date that may lack its day or its year."""
    return " ".join(str(part) for part in (day, _MONTHS[month - 1], year) if part)
