"""Times as software writes them: a row's publication time, and the offsets from UTC in `Row.offsets`."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache

_TIME = r"""(?P<hour>\d\d?)[:.]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,]\d+)?)?
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?\ ?(?P<zone>[a-z+-][a-z0-9:+\ -]*?)?"""
_THEN_TIME = rf"(?:(?:,?\ (?:at\ |-\ )?|t){_TIME})?"
_WEEKDAY = r"(?:[^\W\d]+\.?(?:,\ ?|\ ))?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH_NAME = r"(?P<month>[^\W\d]{3,})\.?"
_COMMENT = r"(?:\ ?\([^()]*\))?"
_LAYOUTS = [
    re.compile(layout + _COMMENT, re.VERBOSE)
    for layout in (
        rf"{_WEEKDAY}{_DAY}[\ -]?{_MONTH_NAME},?[\ -]?(?P<year>\d{{4}}|\d\d){_THEN_TIME}",
        rf"{_WEEKDAY}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_THEN_TIME}z?",
        rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d){_THEN_TIME}",
        rf"{_WEEKDAY}{_MONTH_NAME}\ {_DAY},?\ (?P<year>\d{{4}}){_THEN_TIME}",
        rf"{_WEEKDAY}{_MONTH_NAME}\ {_DAY}\ {_TIME}\ (?P<year>\d{{4}})",
    )
]
_LONGEST_TIMESTAMP = 100
# By RFC 5322, a lower year of two digits is of this century.
_FIRST_YEAR_OF_1900S = 50
_OFFSET = re.compile(r"(?:gmt|utc?)? ?([+-])(\d\d?)(?::?([0-5]\d))?(?: [a-z]+)?")

# RFC 822's zones, then common ones with one usual meaning. "IST", for one, has three.
_ZONES_BY_HOURS = {
    0: "z ut utc gmt wet",
    -4: "edt",
    -5: "est cdt",
    -6: "cst mdt",
    -7: "mst pdt",
    -8: "pst akdt",
    -9: "akst",
    -10: "hst",
    -3: "adt brt",
    1: "cet met mez west bst",
    2: "cest mest mesz eet sast",
    3: "eest msk",
    8: "awst hkt sgt",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {name: timedelta(hours=hours) for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}

_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {form: number for number, name in enumerate(_ENGLISH.split(), 1) for form in (name, name[:3], name[:4])}
# Servers that format RFC 822 dates in their own locale. No name has two meanings among these.
_OTHER_LANGUAGES = ("da", "de", "es", "fr", "it", "nb", "nl", "pl", "pt", "ru", "sv", "tr")

_WRITTEN_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(0?[0-9]|1[0-4]):?([0-5][0-9])?(?::00)?")


def parse_timestamp(written: str) -> str | None:
    """Give `2027-01-01T12:00:00Z`, or None where the day or the zone would be a guess. No zone at all means UTC."""
    if len(written) > _LONGEST_TIMESTAMP:
        return None
    written = written.lower()
    for layout in _LAYOUTS:
        match = layout.fullmatch(written)
        if match:
            try:
                return _moment(match).isoformat() + "Z"
            except (KeyError, ValueError, OverflowError):
                return None
    return None


def _moment(match: re.Match[str]) -> datetime:
    year, month, day, hour, minute, second, half, zone = match.group(
        "year", "month", "day", "hour", "minute", "second", "half", "zone"
    )
    midnight = datetime(_year(year), _month(month), int(day))  # noqa: DTZ001 (the offset is taken off below)
    if not hour:
        return midnight
    return midnight + _time_of_day(hour, minute, second, half) - _offset(zone)


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    if year < _FIRST_YEAR_OF_1900S:
        return 2000 + year
    return 1900 + year


def _month(written: str) -> int:
    if written.isdigit():
        return int(written)
    return _MONTHS.get(written) or _other_months()[written]


def _time_of_day(hour: str, minute: str, second: str | None, half: str | None) -> timedelta:
    hours = int(hour)
    minutes = int(minute)
    seconds = int(second or 0)
    if half and hours <= 12:
        hours %= 12
        if half == "p":
            hours += 12
    # ISO 8601 allows 24:00 and leap seconds.
    if (hours, minutes, seconds) > (24, 0, 0) or minutes > 59 or seconds > 60:
        raise ValueError("not a time of day")
    return timedelta(seconds=hours * 3600 + minutes * 60 + seconds)


@lru_cache(maxsize=64)
def _offset(zone: str | None) -> timedelta:
    match = _OFFSET.fullmatch(zone or "+0")
    if not match:
        return _ZONES[zone or ""]
    if int(match[2]) > 23:
        raise ValueError("not an offset")
    return _signed_offset(match)


@cache
def _other_months() -> dict[str, int]:
    from babel.dates import get_month_names  # Slow to load, and seldom needed.

    return {
        name.lower().rstrip("."): number
        for language in _OTHER_LANGUAGES
        for names in (get_month_names("abbreviated", locale=language), get_month_names("wide", locale=language))
        for number, name in names.items()
    }


def offset_zone(written: str) -> tzinfo | None:
    """Read "+02:00", "-5" or "GMT+0200" as a zone, and give None for anything else."""
    match = _WRITTEN_OFFSET.fullmatch(written)
    if match is None:
        return None
    return timezone(_signed_offset(match))


def _signed_offset(match: re.Match[str]) -> timedelta:
    sign, hours, minutes = match.groups()
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return -offset if sign == "-" else offset


def offsets_of(start: date | None, end: date | None) -> dict[str, str]:
    """Give `Row.offsets` for a row with this start and end."""
    offsets = {}
    for part, moment in (("time", start), ("end time", end)):
        if not isinstance(moment, datetime):
            continue
        offset = moment.utcoffset()
        if moment.tzinfo is UTC:
            offsets[part] = "Z"
        elif offset is not None:
            offsets[part] = format_offset(offset)
    return offsets


def format_offset(offset: timedelta) -> str:
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    sign = "-" if offset < timedelta() else "+"
    return f"{sign}{hours:02}:{minutes:02}"
