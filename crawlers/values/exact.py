"""Reads the values of data that software wrote, and that so leave nothing to guess: moments, numbers and addresses."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import starmap

from crawlers.formats import Row
from crawlers.formats.links import resolve_url
from crawlers.formats.timestamps import format_offset, offset_zone
from crawlers.values.column import Column
from crawlers.values.context import FieldText
from crawlers.values.links import read_link

# What a column has settled once it shows a time of day: its midnights in UTC are then no mere days.
MOMENTS = "moments"
TIMED = "timed"

_NO_OFFSET = timedelta(0)
_EPOCH_START = datetime(1970, 1, 1, tzinfo=UTC)
# Software gives years outside these for "no date".
_REAL_YEARS = range(1754, 2999)
_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?:\[[\w/+-]+\])?)?",
    re.ASCII,
)
_COMPACT = re.compile(r"(\d{8})T(\d{6}Z)|(20\d\d[01]\d[0-3]\d)(\d{4}|\d{6})", re.ASCII)
# XML gives even a plain day its offset.
_DAY_WITH_OFFSET = re.compile(r"^(\d{4}-\d\d-\d\d)(?:Z|\+\d\d:\d\d|-0\d:00)$", re.ASCII)
_HTTP_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|\+0000)", re.ASCII)
_DOT_NET = re.compile(r"\\?/?Date\((-?\d{1,15})([+-]\d{4})?\)\\?/?", re.ASCII)
# Digits that read as a year, a month and a day are a date that is written without signs.
_EPOCH = re.compile(r"(?!20\d\d(?:0[1-9]|1[0-2])[0-3]\d)(-?\d{9,13}|\d{16}|\d{19})(?:\.\d+)?", re.ASCII)
_DIGITS_OF_SECONDS = 10
_DIGITS_OF_MILLISECONDS = 13
_ALL_DAY = re.compile(r"(?:all|whole|full|entire)[_ -]?day(?:_?event)?$", re.IGNORECASE)
_END = re.compile(r"(?:\b|_)(?:[Ee]nd|END)|[a-z]End")
_JUDGED_ROWS = 100
_LONGEST_EVENING = timedelta(hours=8)

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d\d?)?", re.ASCII)
# People write a thousand so in many languages.
_MAY_BE_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}", re.ASCII)
_RELATIVE = re.compile(r"(?:\.{0,2}/|\?)\S.*|[\w%.~-]+/\S*[\w/]{2}|[^:]*\w\.[a-z]\w{1,4}(?:[?#]\S*)?", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?:com|org|net|gov|edu|info|(?!js|gz|md)[a-z]{2})(?:[/?#]\S*)?")

_ReadColumn = Callable[[list[FieldText], dict[str, str]], Column]


def read_exact_column(
    cells: list[FieldText],
    type: str,
    zone: tzinfo,
    url: str,
    settled: dict[str, str],
    read_others: _ReadColumn,
) -> Column:
    """Read a field of rows of data. `read_others` is given the texts that people wrote."""
    if type == "text":
        return read_others(cells, settled)
    if type == "link":
        return read_others([_with_absolute_address(cell, url) for cell in cells], settled)
    if type in ("number", "price"):
        return _read_numbers(cells, settled, read_others)
    values, has_times = _exact_moments(cells, type, zone, MOMENTS in settled)
    if has_times and type == "date":
        settled = settled | {MOMENTS: TIMED}
    return _completed(values, cells, settled, read_others)


def _with_absolute_address(cell: FieldText, base: str) -> FieldText:
    if cell.row.markup:
        base = cell.row.markup.base
    return cell._replace(text=absolute_address(cell.text, base))


def _read_numbers(cells: list[FieldText], settled: dict[str, str], read_others: _ReadColumn) -> Column:
    read = cache(_exact_number)
    values = [read(cell.text, _is_given_as_number(cell)) for cell in cells]
    if all(values):
        return Column(values, {}, settled)
    # Texts that people wrote may need the plain ones among them to tell their decimal mark.
    certain: list[str | None] = [None] * len(cells)
    for row, cell in enumerate(cells):
        if _is_given_as_number(cell):
            certain[row] = values[row]
    return _completed(certain, cells, settled, read_others)


def _completed(
    values: list[str | None], cells: list[FieldText], settled: dict[str, str], read_others: _ReadColumn
) -> Column:
    """Read the cells that have no value yet as a column of their own."""
    rows = [row for row, value in enumerate(values) if value is None]
    if not rows:
        return Column(values, {}, settled)
    others = read_others([cells[row] for row in rows], settled)
    for row, value in zip(rows, others.values, strict=True):
        values[row] = value
    doubts = {rows[index]: doubt for index, doubt in others.doubts.items()}
    return replace(
        others, values=values, doubts=doubts, unanswered=frozenset(rows[index] for index in others.unanswered)
    )


def _is_given_as_number(cell: FieldText) -> bool:
    if cell.marks:
        return cell.marks[0].part in cell.row.decimals
    return any(cell.row.parts.get(part) == cell.text for part in cell.row.decimals)


def _whole_moment(cell: FieldText) -> str:
    """Give the text to read. The day or the hour that is cut out of a moment in UTC is not the local one."""
    if len(cell.marks) != 1:
        return cell.text
    whole = cell.row.parts.get(cell.marks[0].part, cell.text)
    if whole == cell.text:
        return whole
    moment = exact_moment(whole)
    if moment and (moment.utcoffset() == _NO_OFFSET or _DOT_NET.fullmatch(whole)):
        return whole
    return cell.text


def _exact_moments(cells: list[FieldText], type: str, zone: tzinfo, is_timed: bool) -> tuple[list[str | None], bool]:
    """Give the normal form of each text that software wrote, and whether the column is known to have times of day.

    As a date or a time, a moment in UTC comes out in `zone`. A midnight in UTC is a plain day if its row lasts all day,
    or if nothing shows that the column has times.
    """
    texts = [_without_offset_of_day(_whole_moment(cell)) for cell in cells]
    moments = {text: moment for text in dict.fromkeys(texts) if (moment := exact_moment(text))}
    in_utc = {text: moment for text, moment in moments.items() if moment.utcoffset() == _NO_OFFSET}
    midnights = {text: moment for text, moment in in_utc.items() if type == "date" and moment.time() == time()}
    rows = [(cell.row, midnights[text]) for cell, text in zip(cells, texts, strict=True) if text in midnights]
    has_times = len(midnights) < len(in_utc) or any(starmap(_ends_soon_after, rows[:_JUDGED_ROWS]))
    forms = {text: _form(text, moment, type, zone) for text, moment in moments.items()}
    values = list(map(forms.get, texts))
    for number, text in enumerate(texts):
        if text in midnights and (not (is_timed or has_times) or _lasts_all_day(cells[number].row)):
            values[number] = midnights[text].date().isoformat()
    return values, has_times


def _without_offset_of_day(text: str) -> str:
    day = _DAY_WITH_OFFSET.match(text)
    return day[1] if day else text


def _lasts_all_day(row: Row) -> bool:
    return any(text in ("true", "1") and _ALL_DAY.search(part) for part, text in row.parts.items())


def _ends_soon_after(row: Row, start: datetime) -> bool:
    """Tell whether a midnight in UTC is the start of an evening, as it is every day somewhere in America."""
    ends = [exact_moment(text) for part, text in row.parts.items() if _END.search(part)]
    return any(end and end.tzinfo and start < end <= start + _LONGEST_EVENING for end in ends)


def exact_moment(text: str) -> datetime | None:
    try:
        moment = _parse(text)
    except (ValueError, OverflowError):
        return None
    if moment is None or moment.year not in _REAL_YEARS or moment == _EPOCH_START:
        return None
    return moment


def _parse(text: str) -> datetime | None:
    iso = _ISO.fullmatch(text)
    if iso:
        day, clock, offset = iso.groups("")
        return datetime.fromisoformat(f"{day}T{clock or '00:00'}{offset.replace('UTC', 'Z')}")
    dot_net = _DOT_NET.fullmatch(text)
    if dot_net:
        moment = _EPOCH_START + timedelta(seconds=int(dot_net[1]) // 1000)
        return moment.astimezone(offset_zone(dot_net[2] or "") or UTC)
    epoch = _EPOCH.fullmatch(text)
    if epoch:
        digits = len(epoch[1].lstrip("-"))
        fraction = 0
        if digits > _DIGITS_OF_SECONDS:
            fraction = max(digits, _DIGITS_OF_MILLISECONDS) - _DIGITS_OF_SECONDS
        return _EPOCH_START + timedelta(seconds=int(epoch[1]) // 10**fraction)
    compact = _COMPACT.fullmatch(text)
    if compact:
        return datetime.fromisoformat("T".join(filter(None, compact.groups())))
    if _HTTP_DATE.fullmatch(text):
        return parsedate_to_datetime(text)
    return None


def _form(text: str, moment: datetime, type: str, zone: tzinfo) -> str | None:
    is_in_utc = moment.utcoffset() == _NO_OFFSET
    iso = (type == "datetime" or not is_in_utc) and _ISO.fullmatch(text)
    if iso:
        return _as_written(iso, moment, type)
    if is_in_utc:
        moment = moment.astimezone(zone)
    if type == "date":
        return moment.date().isoformat()
    clock = moment.time().isoformat("seconds").removesuffix(":00")
    if type == "datetime":
        return f"{moment.date()}T{clock}{_offset_of(moment)}"
    if is_in_utc or moment.utcoffset() == moment.astimezone(zone).utcoffset():
        return clock
    return clock + _offset_of(moment)


def _as_written(iso: re.Match[str], moment: datetime, type: str) -> str | None:
    """Keep the seconds and the offset as the source gives them."""
    day, clock, offset = iso.groups("")
    if offset in ("Z", "UTC"):
        clock += "Z"
    else:
        clock += _offset_of(moment)
    if type == "time":
        return clock or None
    if type == "date" or not clock:
        return day
    return f"{day}T{clock}"


def _offset_of(moment: datetime) -> str:
    offset = moment.utcoffset()
    return "" if offset is None else format_offset(offset)


def _exact_number(text: str, is_certain: bool) -> str | None:
    """Give the normal form of a number as programs write it. `is_certain` says that it was not given as a text."""
    if not _NUMBER.fullmatch(text) or (_MAY_BE_GROUPED.fullmatch(text) and not is_certain):
        return None
    return f"{Decimal(text):f}"


def exact_type(text: str, may_be_epoch: bool = False) -> str:
    """Say whether software wrote a text as a "number", a "date" or a "datetime". Blank if it is none of these."""
    moment = exact_moment(text)
    if _NUMBER.fullmatch(text) and not (may_be_epoch and moment):
        return "number"
    if moment is None:
        return ""
    return "date" if moment.time() == time() else "datetime"


def absolute_address(text: str, base: str) -> str:
    """Resolve a value that looks like a relative address. Any other text, such as "TBA", stays as it is."""
    if read_link(text):
        return text
    if _BARE_HOST.fullmatch(text):
        return f"https://{text}"
    if _RELATIVE.fullmatch(text):
        return resolve_url(text, base) or text
    return text
