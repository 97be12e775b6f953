"""The names of time zones: finding one beside a time, and the offset that it stands for on a given day."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from crawlers.formats.timestamps import format_offset
from crawlers.values import spellings
from crawlers.values.column import Question, ValueDoubt

# The grammar knows the most common abbreviations too, so that a time is found together with its zone.
_FIXED = {name: f"{hours:+03}:00" for hours, names in spellings.ZONES_BY_HOURS.items() for name in names.split()} | {
    "gmt": "Z",
    "ndt": "-02:30",
    "nst": "-03:30",
    "adt": "-03:00",
    "brt": "-03:00",
    "wet": "+00:00",
    "west": "+01:00",
    "wat": "+01:00",
    "cat": "+02:00",
    "eat": "+03:00",
    "idt": "+03:00",
    "pkt": "+05:00",
    "npt": "+05:45",
    "ict": "+07:00",
    "pht": "+08:00",
    "myt": "+08:00",
    "acst": "+09:30",
    "acdt": "+10:30",
    "мск": "+03:00",
    "central standard time": "-06:00",
}
# Their offset depends on the day.
_SEASONAL = {
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
    "aet": "Australia/Sydney",
    "uk time": "Europe/London",
    "central european time": "Europe/Berlin",
}

# A column that has the second name shows which zone it means by the first.
_COMPANIONS = {("cst", "cdt"): "-06:00", ("bst", "gmt"): "+01:00", ("ast", "adt"): "-04:00", ("ist", "idt"): "+02:00"}

_AMERICAN = {"eastern": "et", "central": "ct", "mountain": "mt", "pacific": "pt"}
_SPELLED_OUT = {
    **_AMERICAN,
    **{f"{region} time": name for region, name in _AMERICAN.items()},
    "eastern standard time": "est",
    "eastern daylight time": "edt",
    "central daylight time": "cdt",
    "mountain standard time": "mst",
    "mountain daylight time": "mdt",
    "pacific standard time": "pst",
    "pacific daylight time": "pdt",
    "central european summer time": "cest",
    "greenwich mean time": "gmt",
    "british summer time": "uk time",
}

# Words in some language, or the beginning of a name. They need capitals, or an "am" or "pm" before them.
_ALSO_WORDS = frozenset(("et", "ct", "mt", "pt", "est", "ist", "ast", "wet", "west", "wat", "cat", "eat", *_AMERICAN))
_AMERICAN_ABBREVIATIONS = frozenset(("et", "ct", "mt", "pt", "est"))

_NUMERIC = r"(?:UTC|GMT)(?: ?[+−-] ?\d\d?(?::?\d\d)?)?"
_PERIOD = r"[ap]\.? ?m\b\.?"
_SUFFIX = r"(?:uhr|uur|hrs?|hs|h|u)\b\.?"

_ENDS_IN_PERIOD = re.compile(rf"(?:{_PERIOD}|noon)$", re.IGNORECASE)
# French "10H ET 14H"
_TIME_FOLLOWS = re.compile(r" ?\d\d?[:hH]")
_WORD_FOLLOWS = re.compile(r"[ '’.-]?[^\W\d]")


class ZoneMeaning(NamedTuple):
    label: str
    offset: str
    # The countries in which the abbreviation means this.
    regions: str = ""


AMBIGUOUS_ZONES = {
    "cst": (
        ZoneMeaning("US Central Standard Time", "-06:00", "CA MX"),
        ZoneMeaning("China Standard Time", "+08:00", "CN TW"),
        ZoneMeaning("Cuba Standard Time", "-05:00", "CU"),
    ),
    "ist": (
        ZoneMeaning("India Standard Time", "+05:30", "IN"),
        ZoneMeaning("Irish Standard Time", "+01:00", "IE"),
        ZoneMeaning("Israel Standard Time", "+02:00", "IL"),
    ),
    "bst": (
        ZoneMeaning("British Summer Time", "+01:00", "GB"),
        ZoneMeaning("Bangladesh Standard Time", "+06:00", "BD"),
    ),
    "ast": (
        ZoneMeaning("Atlantic Standard Time", "-04:00", "CA PR"),
        ZoneMeaning("Arabia Standard Time", "+03:00", "SA QA"),
    ),
    "gst": (ZoneMeaning("Gulf Standard Time", "+04:00", "AE OM"), ZoneMeaning("Guam Standard Time", "+10:00", "GU")),
}


_ALL_NAMES = frozenset((*_FIXED, *_SEASONAL, *AMBIGUOUS_ZONES, *_SPELLED_OUT))
_NAMES = "|".join(sorted(_ALL_NAMES, key=lambda name: (-len(name), name)))
_NAME = rf"(?P<name>{_NAMES})\b(?!(?<=gmt) ?[+−-] ?\d)"
_NAME_IN_TEXT = (
    re.compile(
        rf"(?:\d|noon|midnight) ?(?:(?P<period>{_PERIOD})|{_SUFFIX})?(?P<zone>[ ,]*[(\[]?{_NAME}[)\]]?)", re.IGNORECASE
    ),
    re.compile(rf"(?P<period>(?!))?(?P<zone>\b{_NAME} ?)\d\d?:\d\d", re.IGNORECASE),
)
_AFTER_MARK = re.compile(
    rf"(?P<rest> ?(?:(?P<period>{_PERIOD})|{_SUFFIX})?"
    rf"(?: ?(?:[-–—]|to|until|bis|tot) ?\d\d?(?:[:.h]\d\d)? ?(?:(?P<end_period>{_PERIOD})|{_SUFFIX})?)?)"
    rf"(?:(?P<gap>[ ,\n]*[(\[]?)(?P<zone>{_NUMERIC}\b|(?:{_NAMES})\b|(?<=\()\+\d\d:?\d\d\b))?",
    re.IGNORECASE,
)


def continuation(text: str, following: str, reads_period: bool) -> str:
    """Give what of the text after a marked time still belongs to it: "pm", the end of its range, its zone."""
    match = _AFTER_MARK.match(following.replace("\xa0", " ").replace("\u202f", " "))
    if not match or not match[0].strip():
        return ""
    has_period = bool(match["period"] or match["end_period"])
    if has_period and not reads_period:
        return ""  # German "12:30 am Markt"
    if match["zone"] and _is_zone(match, has_period or bool(_ENDS_IN_PERIOD.search(text))):
        return f"{match['rest']} {match['zone']}"
    if has_period:
        return match["rest"]
    return ""


def _is_zone(match: re.Match[str], has_period: bool) -> bool:
    """Tell whether what follows a time is its zone, and not the "WEST" of "WEST SIDE STORY"."""
    name, gap = match.group("zone", "gap")
    ends_phrase = not _WORD_FOLLOWS.match(match.string, match.end())
    if "\n" in gap and not ends_phrase:
        return False
    if name.lower() in _AMERICAN:
        return has_period and ends_phrase and gap.strip() in ("", "(") and "\n" not in gap
    if name.lower() not in _ALSO_WORDS:
        return True
    if has_period and name.lower() in _AMERICAN_ABBREVIATIONS:
        return name.isupper() or ends_phrase
    return name.isupper() and ends_phrase and not _TIME_FOLLOWS.match(match.string, match.end())


@lru_cache(maxsize=8192)
def split_zone_name(text: str) -> tuple[str, str]:
    """Give the text without the name of its zone, and that name's abbreviation, or "" unless it names just one zone."""
    spaced = " ".join(text.split())
    matches = [match for pattern in _NAME_IN_TEXT for match in pattern.finditer(spaced) if _is_name(match)]
    names = {_SPELLED_OUT.get(match["name"].lower(), match["name"].lower()) for match in matches}
    if len(names) != 1:
        return text, ""
    for start, end in sorted({match.span("zone") for match in matches if match.re is matches[0].re}, reverse=True):
        spaced = f"{spaced[:start]} {spaced[end:]}"
    return spaced.strip(), names.pop()


def _is_name(match: re.Match[str]) -> bool:
    name = match["name"]
    if name.lower() not in _ALSO_WORDS:
        # A pattern that ignores case also takes the Turkish "İ" for an "i".
        return name.lower() in _ALL_NAMES
    if _TIME_FOLLOWS.match(match.string, match.end("zone")) and not match["period"]:
        return False
    return name.isupper() or bool(match["period"]) or name.lower() in ("eastern", "pacific")


def settle_zones(names: set[str], settled: dict[str, str]) -> dict[str, str]:
    """Give `settled`, with what the column's names show of each other."""
    shown = {name: offset for (name, companion), offset in _COMPANIONS.items() if {name, companion} <= names}
    return shown | settled


def offset_of_zone(
    name: str, moment: datetime, is_exact: bool, home: tzinfo | None, region: str, settled: dict[str, str]
) -> str:
    """Give the offset of a named zone at that time, or "" if the name has several meanings and nothing chooses.

    `is_exact` says that software wrote the time. `home` is the crawler's own zone, and `region` the country of the
    source's language.
    """
    if name in _SEASONAL:
        return format_offset(ZoneInfo(_SEASONAL[name]).utcoffset(moment) or timedelta())
    if name in AMBIGUOUS_ZONES and name in settled:
        return settled[name]
    if home:
        at_home = _offset_at_home(name, moment, home, is_exact)
        if at_home:
            return at_home
    if name in AMBIGUOUS_ZONES:
        return next((meaning.offset for meaning in AMBIGUOUS_ZONES[name] if region in meaning.regions.split()), "")
    return _FIXED[name]


def _offset_at_home(name: str, moment: datetime, home: tzinfo, is_exact: bool) -> str:
    """Read a name as the crawler's own zone. People write its winter name all year, like "CET" in a Dutch July."""
    for month in (1, 7):
        then = moment.replace(month=month, day=15)
        if (home.tzname(then) or "").lower() != name:
            continue
        if is_exact or home.dst(then):
            moment = then
        offset = home.utcoffset(moment) or timedelta()
        if name == "gmt" and not offset:
            return "Z"
        return format_offset(offset)
    return ""


def _zone_question(text: str, name: str, settled: dict[str, str]) -> Question:
    options = [(meaning.label, settled | {name: meaning.offset}) for meaning in AMBIGUOUS_ZONES[name]]
    return Question("in " + " or ".join(label for label, _ in options) + "?", text, options)


def unknown_zone(text: str, name: str) -> ValueDoubt:
    def question(settled: dict[str, str]) -> Question:
        return _zone_question(text, name, settled)

    labels = " or ".join(meaning.label for meaning in AMBIGUOUS_ZONES[name])
    return ValueDoubt(f"The zone of “{text}”, {name.upper()}, could be {labels}.", question)
