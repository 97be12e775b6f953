"""Finds today, this month or this year in a pasted address or request, and offers to let it move with the calendar."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, NamedTuple
from urllib.parse import quote

from crawlers.sources.dates import PLACEHOLDER, last_day_of, month_name, months_later
from crawlers.sources.source import Source

USUAL_MONTHS = 3
# The end of a range that lies further off stands for "without end".
MOST_DAYS_OFF = 999
# A longer request is no search that a person made, and is looked through at every view of its settings.
LONGEST_SEARCHED = 20_000

_START = r"(?:(?<![0-9%])(?<!%[0-9])|(?<=%[0-9]{2}))"
_END = r"(?![0-9])"
_SEPARATOR = r"(?:[-/._]|%2[Ff]|\\/)"
_ORDERS = {
    "ymd": rf"(?P<year>20\d\d){_SEPARATOR}(?P<month>\d\d?){_SEPARATOR}(?P<day>\d\d?)",
    "compact": r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    "dmy": rf"(?P<day>\d\d?){_SEPARATOR}(?P<month>\d\d?){_SEPARATOR}(?P<year>20\d\d)",
    "mdy": rf"(?P<month>\d\d?){_SEPARATOR}(?P<day>\d\d?){_SEPARATOR}(?P<year>20\d\d)",
}
_MONTHS = (
    rf"(?P<year>20\d\d){_SEPARATOR}(?P<month>\d\d?)",
    rf"(?P<month>\d\d?){_SEPARATOR}(?P<year>20\d\d)",
    r"(?P<year>20\d\d)(?P<month>\d\d)",
)
_BEFORE_VALUE = r"""(?:\]|%5D)?(?:[=/:-]|\\?"\s?:\s?\\?"?)"""
_NAMES = {
    "month": r"month|monat|maand|mois|mese|maned|manad|miesiac|mesic|kuukausi|(?<![a-z])(?:mes|mon|mnd|mo|mm?)",
    "day": r"(?<![a-z])(?:day|dag|jour|dia|giorno|dd?)",
}
# A year counts between words, but not inside a key or as an id.
_YEAR = re.compile(rf"""(?<![Ii][Dd]=)(?<![?&]p=)(?<![Ii]d":){_START}20[0-9][0-9]{_END}""")
# A season does not change when the year does.
_SEASON = re.compile(rf"{_START}20[0-9][0-9]{_SEPARATOR}20[0-9][0-9]{_END}")
_KEY = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*+[0-9]++[A-Za-z]++[0-9])[A-Za-z0-9]{16,}+")


@dataclass(frozen=True, slots=True)
class DateOffer:
    # With placeholders. Today it asks for exactly what was pasted.
    source: Source
    period: Literal["day", "month", "year"]


class _Change(NamedTuple):
    start: int
    end: int
    placeholder: str


def offer_dates(source: Source, today: date, language: str = "") -> DateOffer | None:
    """Return the source with its dates as placeholders, or None if it has none. `language` is that of its page."""
    if source.has_dates or len(source.url) + len(source.request.body) > LONGEST_SEARCHED:
        return None
    url = source.url
    origin_end = url.find("/", len("https://"))
    if origin_end < 0:
        return None
    # One text, since the year may stand in the address and the month in the form.
    text = f"{url[origin_end:]}\n{source.request.body}"
    changes = _find_changes(_KEY.sub(lambda key: "x" * len(key[0]), text), today, language or "en")
    if not changes:
        return None
    for change in sorted(changes, reverse=True):
        placeholder = change.placeholder
        if source.request.is_json and _is_json_number(text, change):
            placeholder = f'"{placeholder.removesuffix("}").removesuffix(":short")}:number}}"'
        text = text[: change.start] + placeholder + text[change.end :]
    target, _, body = text.partition("\n")
    dated = replace(source, url=url[:origin_end] + target, request=replace(source.request, body=body))
    is_json_whole = source.request.json is None or dated.request.json is not None
    if dated.on(today) != source or not is_json_whole:
        return None
    parts = {found["part"] for found in PLACEHOLDER.finditer(text)}
    if "day" in parts:
        return DateOffer(dated, "day")
    if "month" in parts:
        return DateOffer(replace(dated, months=USUAL_MONTHS), "month")
    return DateOffer(dated, "year")


def _find_changes(text: str, today: date, language: str) -> list[_Change]:
    """Try whole dates, then a month with its year, then parts that stand alone."""
    orders = ["ymd", "compact", "dmy", "mdy"]
    if language.lower() in ("en", "en-us"):
        orders = ["ymd", "compact", "mdy", "dmy"]
    has_whole_date = False
    for order in orders:
        written = _whole_dates(text, order)
        has_whole_date = has_whole_date or bool(written)
        placeholders = _for_dates(sorted({day for _, day in written}), today)
        if placeholders:
            return [change for found, day in written for change in _changes_in(found, placeholders.get(day, {}))]
    if has_whole_date:
        return []

    changes: list[_Change] = []
    for pattern in _MONTHS:
        for found in re.finditer(_START + pattern + _END, text):
            if (int(found["year"]), int(found["month"])) == (today.year, today.month):
                changes += _changes_in(found, {"year": "year", "month": "month"})
        if changes:
            return changes
    return _separate_parts(text, today, language.partition("-")[0].lower())


def _whole_dates(text: str, order: str) -> list[tuple[re.Match[str], date]]:
    written = []
    for found in re.finditer(_START + _ORDERS[order] + _END, text):
        with suppress(ValueError):
            written.append((found, date(int(found["year"]), int(found["month"]), int(found["day"]))))
    return written


def _for_dates(days: list[date], today: date) -> dict[date, dict[str, str]]:
    """Say what stands for each part of each date: of today, of this month, or of a range around today."""
    month_start = today.replace(day=1)
    year_start = month_start.replace(month=1)
    this_month = {"year": "year", "month": "month"}
    whole_periods = [
        {month_start: this_month, today.replace(day=last_day_of(today)): this_month | {"day": "last_day"}},
        {month_start: this_month, months_later(month_start, 1): {"year": "year+1m", "month": "month+1m"}},
        {year_start: {"year": "year"}, today.replace(month=12, day=31): {"year": "year"}},
        {year_start: {"year": "year"}, months_later(year_start, 12): {"year": "year+12m"}},
    ]
    for period in whole_periods:
        if days == sorted(period):
            return period
    if days == [month_start] and today != month_start:
        return {month_start: this_month}
    if not days or not days[0] <= today <= days[-1]:
        return {}
    placeholders = {}
    for day in days:
        offset = (day - today).days
        if abs(offset) <= MOST_DAYS_OFF:
            shift = f"{offset:+}d" if offset else ""
            placeholders[day] = {part: part + shift for part in ("year", "month", "day")}
    return placeholders


def _changes_in(found: re.Match[str], placeholders: dict[str, str]) -> Iterator[_Change]:
    """A number of two digits is taken to be written as its neighbour is."""
    numbers = found.groupdict()
    is_short = any(len(number) == 1 for number in numbers.values())
    for part, placeholder in placeholders.items():
        if is_short and part != "year":
            yield _as_written(found, part, placeholder)
        else:
            yield _Change(*found.span(part), f"{{{placeholder}}}")


def _as_written(found: re.Match[str], group: str | int, placeholder: str) -> _Change:
    """Return the change for a month or a day that has a leading zero only if it has one now."""
    if not found[group].startswith("0"):
        placeholder += ":short"
    return _Change(*found.span(group), f"{{{placeholder}}}")


def _separate_parts(text: str, today: date, language: str) -> list[_Change]:
    years = _years(text, today)
    months = _named_numbers(text, "month", today.month)
    if months is None:
        return []
    if years and not months:
        months = _month_names(text, today, language)
    if not months:
        return years if years and not _has_any_month(text, language) else []
    days = _named_numbers(text, "day", today.day)
    return [*years, *months, *(days or [])]


def _years(text: str, today: date) -> list[_Change]:
    """Find this year, and with it the one before or after, as in "from=2026&to=2027"."""
    placeholders = {today.year - 1: "{year-12m}", today.year: "{year}", today.year + 1: "{year+12m}"}
    found = [year for year in _YEAR.finditer(text) if int(year[0]) in placeholders]
    if _SEASON.search(text) or all(int(year[0]) != today.year for year in found):
        return []
    return [_Change(*year.span(), placeholders[int(year[0])]) for year in found]


def _named_numbers(text: str, part: str, wanted: int) -> list[_Change] | None:
    """Find the likes of "month=7". None if all have other numbers. Zero stands for "any"."""
    named = list(re.finditer(rf"(?:{_NAMES[part]}){_BEFORE_VALUE}(0?[1-9]|[1-3][0-9])(?!\w)", text, re.IGNORECASE))
    changes = [_as_written(found, 1, part) for found in named if int(found[1]) == wanted]
    if named and not changes:
        return None
    return changes


def _month_names(text: str, today: date, language: str) -> list[_Change]:
    changes = []
    for found in _find_name(text, today.month, language):
        case = "name" if found[0].islower() else "Name"
        changes.append(_Change(*found.span(), f"{{month:{case}:{language}}}"))
    return changes


def _has_any_month(text: str, language: str) -> bool:
    has_number = any(re.search(_START + pattern + _END, text) for pattern in _MONTHS[:2])
    return has_number or any(_find_name(text, month, language) for month in range(1, 13))


def _find_name(text: str, month: int, language: str) -> list[re.Match[str]]:
    name = re.escape(quote(month_name(month, language)))
    return list(re.finditer(rf"(?<![a-z]){name}(?![a-z])", text, re.IGNORECASE))


def _is_json_number(text: str, change: _Change) -> bool:
    before = text[max(0, change.start - 4) : change.start].rstrip()
    return before.endswith('":') and not before.endswith('\\":') and text[change.end : change.end + 1] in ",} \n"
