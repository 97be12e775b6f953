"""Times of day: what a text says of them, and the half of the day and the zone that their column supplies."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from crawlers.formats.timestamps import format_offset
from crawlers.values import grammar, spellings
from crawlers.values.column import Question, ValueDoubt, two_ways
from crawlers.values.grammar import ClockSlots, MomentLayout
from crawlers.values.locales import counts_24_hours, stated_region
from crawlers.values.vocabulary import Vocabulary

# What a column can prove: it has a 19:30 or a 07:30, or else it says "am" or "pm" of some hours.
TWENTY_FOUR = "24"
TWELVE = "12"
# What a person can answer.
AS_WRITTEN = "as written"
AFTER_NOON = "after noon"
DAYTIME = "daytime"
CLOCK_ANSWERS = (AS_WRITTEN, AFTER_NOON, DAYTIME)
# Among evening shows, one at 11:00 is as likely a matinee, so it has a question of its own.
ELEVEN_ANSWERS = ("am", "pm")
_FIRST_DAYTIME_HOUR = 7
_MEANINGS = {
    AFTER_NOON: "after noon",
    AS_WRITTEN: "24-hour clock",
    DAYTIME: "office hours",
}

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


class Clock(NamedTuple):
    hour: int  # 24 is the end of the day
    minute: int
    second: int | None = None
    offset: str = ""
    # How the hour is known: "period" (8 pm), "digits" (20:00, 08:00), "name" (noon), "form" (10:30:00 or 10:30+02:00,
    # as software writes it), or "" (8:00 may be either).
    known_by: str = "digits"

    def written(self) -> str:
        seconds = "" if self.second is None else f":{self.second:02}"
        return f"{self.hour % 24:02}:{self.minute:02}{seconds}{self.offset}"

    @property
    def is_real(self) -> bool:
        is_in_day = self.hour < 24 or (self.hour == 24 and self.minute == 0)
        return is_in_day and self.minute < 60 and (self.second or 0) < 60


def written_offset(is_west: bool, hours: int, minutes: int) -> str | None:
    """Write an offset from UTC, or give None for one that no place has."""
    if hours > 14 or minutes not in (0, 30, 45):
        return None
    sign = "-" if is_west else "+"
    return f"{sign}{hours:02}:{minutes:02}"


def _offset(slots: ClockSlots, values: list[int], symbols: str) -> str | None:
    """Give the offset that a time states, "" if it states none, and None if it is impossible."""
    if slots.sign >= 0:
        hours = values[slots.offset_hour]
        minutes = grammar.value_at(values, slots.offset_minute) or 0
        if symbols[slots.offset_hour] == grammar.FOUR_DIGITS:
            hours, minutes = divmod(hours, 100)
        return written_offset(values[slots.sign] < 0, hours, minutes)
    if slots.zone < 0 or values[slots.zone] == grammar.NO_OFFSET:
        return ""
    if symbols[slots.zone] == grammar.UTC:
        return "Z"
    minutes_east = values[slots.zone]
    return written_offset(minutes_east < 0, *divmod(abs(minutes_east), 60))


def _hour_in_period(hour: int, period: int) -> int | None:
    """Give the 24-hour reading that lies in the period, or else near it: people say "5 in the evening"."""
    if hour > 12:
        return hour if period & grammar.PM else None
    choices = (hour % 12, hour % 12 + 12)
    for _ in range(4):
        inside = [choice for choice in choices if period >> choice & 1]
        if len(inside) > 1:
            return None
        if inside:
            return inside[0]
        # Widened by an hour on each side, around the clock.
        period |= period << 1 | period >> 1 | period >> 23 & 1 | (period & 1) << 23
    return None


def _clock(slots: ClockSlots, values: list[int], symbols: str) -> Clock | None:
    """Fill one time's slots, or give None if there is no such time."""
    hour = values[slots.hour]
    minute = grammar.value_at(values, slots.minute) or 0
    if slots.minute >= 0 and symbols[slots.minute] == grammar.HALF_PAST:
        minute = 30
    if symbols[slots.hour] == grammar.FOUR_DIGITS:
        hour, minute = divmod(hour, 100)
    period = grammar.value_at(values, slots.period)
    if period is None and grammar.TONIGHT in symbols and hour < 12:
        period = grammar.EVENING
    if period is None:
        known_by = _how_hour_is_known(slots, symbols[slots.hour], hour)
    else:
        in_period = _hour_in_period(hour, period)
        if in_period is None:
            return None
        hour = in_period
        known_by = "period"
    offset = _offset(slots, values, symbols)
    if offset is None:
        return None
    clock = Clock(hour, minute, grammar.value_at(values, slots.second), offset, known_by)
    if not clock.is_real:
        return None
    return clock


def _how_hour_is_known(slots: ClockSlots, written_as: str, hour: int) -> str:
    """Give `Clock.known_by` for a time without a period."""
    if written_as == grammar.NAMED_HOUR:
        return "name"
    has_offset = slots.sign >= 0 or grammar.UTC in slots.symbols
    if slots.second >= 0 or (written_as == grammar.TWO_DIGITS and has_offset):
        return "form"
    if written_as != grammar.FOUR_DIGITS and (10 <= hour <= 12 or (hour and written_as == grammar.ONE_DIGIT)):
        return ""
    return "digits"


def _closest(clock: Clock, other: Clock, direction: int) -> Clock:
    """Of a clock's two readings, choose the one that makes the shorter range with `other`."""

    def length(hour: int) -> int:
        return (direction * ((hour - other.hour) * 60 + clock.minute - other.minute) - 1) % 1440

    return clock._replace(hour=min(clock.hour % 12, clock.hour % 12 + 12, key=length), known_by="period")


def _share_period_and_offset(first: Clock, last: Clock) -> tuple[Clock, Clock]:
    """Let what one end of a range says hold for the other too: "11-1 pm EST"."""
    if not first.known_by and last.known_by in ("period", "name") and last.hour != 24:
        first = _closest(first, last, -1)
    elif not last.known_by and first.known_by in ("period", "name"):
        last = _closest(last, first, 1)
    if last.offset and not first.offset:
        first = first._replace(offset=last.offset)
    elif first.offset and not last.offset:
        last = last._replace(offset=first.offset)
    return first, last


def read_clocks(layout: MomentLayout, values: list[int]) -> tuple[Clock, ...] | None:
    """Give the layout's times, or None if one of them does not exist."""
    if not layout.clocks:
        return ()
    first = _clock(layout.clocks[0], values, layout.symbols)
    if first is None or len(layout.clocks) == 1:
        return first and (first,)
    last = _clock(layout.clocks[1], values, layout.symbols)
    return last and _share_period_and_offset(first, last)


Clocks = tuple[Clock, ...]


def _settle_clock(column: Iterable[Clocks], settled: dict[str, str]) -> dict[str, str]:
    """Give `settled`, with what the column shows of its clock."""
    ways = [clock.known_by for clocks in set(column) for clock in clocks]
    if settled.get("clock") in CLOCK_ANSWERS:
        has_changed_clock = ways.count("digits") > max(len(ways) / 2, 2)
        if has_changed_clock and settled["clock"] != AS_WRITTEN:
            return settled | {"clock": TWENTY_FOUR}
        return settled
    if "digits" in ways:
        return settled | {"clock": TWENTY_FOUR}
    if "period" in ways:
        return settled | {"clock": TWELVE}
    return settled


def _resolve_hours(clocks: Clocks, locales: Sequence[str], settled: dict[str, str]) -> Clocks | None:
    """Give a text's times on the 24-hour clock, or None if they can be meant in two ways."""
    if any(clock.known_by for clock in clocks):
        return clocks
    first = clocks[0]
    way = settled.get("clock")
    if way in (TWENTY_FOUR, AS_WRITTEN):
        return clocks
    if way == AFTER_NOON and first.hour == 11:
        if "eleven" not in settled:
            return None
        return _starting(clocks, after_noon=settled["eleven"] == "pm")
    if way in (AFTER_NOON, DAYTIME):
        return _starting(clocks, after_noon=way == AFTER_NOON or not _FIRST_DAYTIME_HOUR <= first.hour < 12)
    if first.hour == 12:
        return _starting(clocks, after_noon=True)
    is_habit = way != TWELVE and bool(locales) and all(map(counts_24_hours, locales))
    if is_habit and first.hour <= clocks[-1].hour:
        return clocks
    return None


def _starting(clocks: Clocks, after_noon: bool) -> Clocks:
    hour = clocks[0].hour % 12
    if after_noon:
        hour += 12
    first = clocks[0]._replace(hour=hour)
    return (first, *(_closest(last, first, 1) for last in clocks[1:]))


def _both_ways(clocks: Clocks) -> list[str]:
    return [_label(_starting(clocks, after_noon)) for after_noon in (False, True)]


def _label(clocks: Clocks) -> str:
    return " to ".join(clock._replace(offset="").written() for clock in clocks)


def _clock_question(text: str, clocks: Clocks, settled: dict[str, str]) -> Question:
    morning, evening = _both_ways(clocks)
    if settled.get("clock") == AFTER_NOON:
        options = [(morning, settled | {"eleven": "am"}), (evening, settled | {"eleven": "pm"})]
        return Question(f"{morning} or {evening}?", text, options)
    options = []
    for answer, meaning in _MEANINGS.items():
        chosen = settled | {"clock": answer}
        if answer == AFTER_NOON and clocks[0].hour == 11:
            chosen["eleven"] = "pm"
        options.append((f"{_label(_resolve_hours(clocks, (), chosen) or clocks)} ({meaning})", chosen))
    return Question(f"{morning} or {evening}?", text, options)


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


def _settle_zones(names: set[str], settled: dict[str, str]) -> dict[str, str]:
    """Give `settled`, with what the column's names show of each other."""
    shown = {name: offset for (name, companion), offset in _COMPANIONS.items() if {name, companion} <= names}
    return shown | settled


def _offset_of_zone(
    name: str, clock: Clock, day: date, home: tzinfo | None, region: str, settled: dict[str, str]
) -> str:
    """Give the offset of a named zone at that time, or "" if the name has several meanings and nothing chooses.

    `home` is the crawler's own zone, and `region` the country of the source's language.
    """
    moment = datetime.combine(day, time(clock.hour % 24, clock.minute))
    if name in _SEASONAL:
        return format_offset(ZoneInfo(_SEASONAL[name]).utcoffset(moment) or timedelta())
    if name in AMBIGUOUS_ZONES and name in settled:
        return settled[name]
    if home:
        at_home = _offset_at_home(name, moment, home, is_exact=clock.second is not None)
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


# A text's times as far as the text itself tells, and the name of their zone or "".
Timed = tuple[Clocks, str]


class TimeColumn:
    """Completes each time of a column with its half of the day and its offset."""

    def __init__(
        self, column: Iterable[Timed], vocabulary: Vocabulary, home: tzinfo | None, settled: dict[str, str]
    ) -> None:
        distinct = set(column)
        self.settled = _settle_clock((clocks for clocks, _ in distinct), settled)
        self.settled = _settle_zones({name for _, name in distinct}, self.settled)
        self._locales = vocabulary.locales
        self._home = home
        self._region = ""
        if len(self._locales) == 1:
            self._region = stated_region(self._locales[0])

    def complete(self, text: str, timed: Timed, start: date, end: date) -> Clocks | ValueDoubt:
        """Complete one text's times. `start` and `end` are the days of the first time and the last."""
        written, name = timed
        clocks = _resolve_hours(written, self._locales, self.settled)
        if clocks is None:
            doubt = two_ways(text, _both_ways(written))
            return ValueDoubt(doubt.reason, lambda settled: _clock_question(text, written, settled))
        if not name or clocks[0].offset:
            return clocks
        end = day_of_last_time(clocks, start, end)
        offsets = [
            _offset_of_zone(name, clock, day, self._home, self._region, self.settled)
            for clock, day in zip(clocks, (start, end), strict=False)
        ]
        if not all(offsets):
            return _unknown_zone(text, name)
        return tuple(clock._replace(offset=offset) for clock, offset in zip(clocks, offsets, strict=True))


def _unknown_zone(text: str, name: str) -> ValueDoubt:
    def question(settled: dict[str, str]) -> Question:
        return _zone_question(text, name, settled)

    labels = " or ".join(meaning.label for meaning in AMBIGUOUS_ZONES[name])
    return ValueDoubt(f"The zone of “{text}”, {name.upper()}, could be {labels}.", question)


def day_of_last_time(clocks: Clocks, start: date, end: date) -> date:
    """Give the day on which a range ends. Under one date, "22:00-02:00" ends on the next."""
    first = clocks[0]
    last = clocks[-1]
    if start == end and (last.hour, last.minute) < (first.hour, first.minute):
        return shifted(end, 1) or end
    return end


def shifted(day: date, days: int) -> date | None:
    """Add days to a date, or give None past either end of the calendar."""
    try:
        return day + timedelta(days=days)
    except OverflowError:
        return None
