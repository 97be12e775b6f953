"""The ways to read a string of symbols as dates and times.

Each word of a text becomes a symbol, with a whole number as its value. The grammar sees no values, only shapes such as
"WNMYN:N". A column has few shapes, so each is worked out once. A slot is the place of a symbol in the string, or -1
where the text has no such part.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

ONE_DIGIT = "n"
TWO_DIGITS = "N"
FOUR_DIGITS = "Y"
OTHER_DIGITS = "X"
DIGITS = "nNYX"

MONTH = "M"  # 1 to 12
ROMAN_MONTH = "V"
WEEKDAY = "W"  # a bit for each day that the word can name; Monday is the lowest
RELATIVE = "R"  # days from today
TONIGHT = "E"  # today, with its times in the EVENING
DAY_SUFFIX = "o"  # th, er, 日
YEAR_SUFFIX = "y"  # г., 年

PERIOD = "P"  # pm, abends: a bit for each hour that it covers
AM = 0xFFF
PM = 0xFFF << 12
EVENING = 0x7F << 17
NAMED_HOUR = "O"  # noon, midnight
CLOCK_PREFIX = "K"  # kl., godz.
HOUR_SUFFIX = "H"  # h, Uhr, 時
MINUTE_SUFFIX = "I"  # min, 分, 秒
HALF_PAST = "F"  # 半
UTC = "U"
ZONE = "Z"  # minutes east of UTC, or NO_OFFSET
NO_OFFSET = 9999

FILLER = "_"  # de, at, the
UNTIL = "~"  # to, bis, t/m
UNKNOWN = "?"
UNSUPPORTED = "!"  # changes the value in a way that is not read, so it cannot be skipped as a label

# "-" is a hyphen between two tokens and "=" any other dash; ";" is a dot before a space.
PUNCTUATION = {
    **{mark: mark for mark in "./:-+'*~,"},
    **dict.fromkeys(("–", " –", "– ", " – ", " -", "- ", " - "), "="),
    **dict.fromkeys((": ", ".,", ";", "(", ")", "[", "]", "@"), ","),
    ". ": ";",
    "|": "*",
}
SEPARATORS = ",*;./=-"


_MOST_CHOICES = 256
# Of the layouts that give a real date, the cheapest win.
_RANGE = 1
_UNUSUAL = 2
# Punctuation or a filler at an edge.
_RAGGED = 8


class DateSlots(NamedTuple):
    year: int = -1
    month: int = -1
    day: int = -1
    weekday: int = -1
    relative: int = -1
    order: str = ""  # what a date in digits takes for granted: "dmy", "mdy" or "ymd"
    cost: int = 0


class ClockSlots(NamedTuple):
    hour: int
    minute: int
    second: int
    period: int
    zone: int
    sign: int
    offset_hour: int
    offset_minute: int
    symbols: str

    @property
    def is_bare(self) -> bool:
        """A lone number is an hour only as one end of a range: the 7 of "7-9 pm"."""
        return self.symbols.rstrip(";") in ("n", "N", "Y")


class MomentLayout(NamedTuple):
    """One way to divide a string of symbols into dates and times."""

    cost: int
    dates: tuple[DateSlots, ...]  # none, one, or the ends of a range
    clocks: tuple[ClockSlots, ...]
    symbols: str = ""
    picks: tuple[tuple[int, str], ...] = ()  # for each slot, the word and the symbol that it is taken as

    @property
    def is_tight(self) -> bool:
        return self.cost < _RAGGED

    @property
    def order(self) -> str:
        if not self.dates:
            return ""
        return self.dates[0].order or self.dates[-1].order


def value_at(values: list[int], slot: int) -> int | None:
    """Give the value in a slot, or None if the text has no such part."""
    if slot < 0:
        return None
    return values[slot]


def _compile(template: str) -> re.Pattern[str]:
    parts = {
        "DAY": "(?P<day>[nN])(?:[-:.;,]?o){0,2}",
        "MONTH": "(?P<month>M)",
        "YEAR": "(?P<year>Y)(?:[-;,]{0,2}y){0,2}",
        "GAP": "[,*;./=-]*",
    }
    return re.compile(re.sub("DAY|MONTH|YEAR|GAP", lambda name: parts[name[0]], template).replace(" ", ""))


_DATE_FORMS = [
    (_compile(template), orders.split(" "), cost)
    for template, orders, cost in (
        ("DAY GAP MONTH (?:GAP YEAR | [,;]?'(?P<short>N))?", "", 0),
        ("MONTH GAP DAY (?:GAP YEAR | [,;]?'(?P<short>N))?", "", 0),
        ("YEAR GAP MONTH GAP DAY", "", 0),
        ("YEAR GAP DAY GAP MONTH", "", 0),
        ("MONTH GAP YEAR GAP DAY", "", 0),
        ("DAY GAP YEAR GAP MONTH", "", 0),
        ("DAY [;./-]? (?P<month>V) [;./-]? YEAR", "", 0),
        ("YEAR [;./-]? (?P<month>V) [;./-]? DAY", "", 0),
        ("(?P<short>N)y MONTH DAY", "", 0),
        ("DAY (?P<mark>[-/*]) MONTH (?P=mark) (?P<short>N)", "", 0),
        ("MONTH (?P<mark>[-/]) DAY (?P=mark) (?P<short>N)", "", 0),
        ("DAY [;.]? MONTH (?P<short>N)y?", "", _UNUSUAL),
        ("YEAR (?P<mark>[./;*=-]?) (?P<month>[nN]) (?P=mark) DAY", "", 0),
        ("(?P<a>[nN]) [./;*-]? (?P<b>[nN]) [,./;*-]{0,2} YEAR", "dmy mdy", 0),
        ("(?P<a>[nN]) = (?P<b>[nN]) = YEAR", "dmy mdy", 0),
        ("(?P<a>[nN]) (?P<mark>[./*-]) (?P<b>[nN]) (?P=mark) (?P<c>[nN])y?", "dmy mdy ymd", 0),
        ("(?P<a>[nN]) [./;-] (?P<b>[nN]) [./;-]?' (?P<c>N)", "dmy mdy", 0),
        ("(?P<a>[nN]) (?P<mark>;?) (?P<b>[nN]) (?P=mark) (?P<c>[nN])y?", "dmy mdy ymd", _UNUSUAL),
        ("(?P<a>[nN]) [./;*-] (?P<b>[nN])", "dmy mdy", 0),
        ("(?P<a>[nN]) (?P<b>[nN])", "dmy mdy", _RAGGED),
        # One end of a range may leave the month to the other.
        ("DAY (?:[,;/]? YEAR)?", "", 0),
        ("YEAR [,;]? DAY", "", 0),
    )
]
_CLOCK = re.compile(
    r"""(?P<early_zone>[UZ])? K* (?P<early_period>P)? K*
    (?: (?P<named>O)
      | (?P<hour>[nN])
        (?: (?:[:.]|\*+|(?<=KN),) (?P<minute>N) (?:[:.](?P<second>N) (?:\.[nNYX])?)? (?:-?H|I){0,2}
          | H (?P<spelled_minute>[nNF]) (?:I (?:(?P<spelled_second>[nN])I)?)?
          | -?H )?
      | (?P<compact>Y) H? )
    (?: (?P<period>P) P? H? )?
    (?: ,? (?P<zone>[UZ])?
        (?: (?P<sign> \+ | (?<=U)- | [-=](?=Y) | (?<=:N:N)[-=](?=N:N) )
            (?P<offset_hour>[nNY]) (?:[:.](?P<offset_minute>N))? (?(zone)|(?:,?[UZ])?) )? )
    ;?""",
    re.VERBOSE,
)
# For each of ClockSlots' places, the groups that can fill it.
_CLOCK_GROUPS = (
    "hour named compact",
    "minute spelled_minute",
    "second spelled_second",
    "period early_period",
    "zone early_zone",
    "sign",
    "offset_hour",
    "offset_minute",
)


def _slot(match: re.Match[str], start: int, *names: str) -> int:
    """Give the place of the first of these groups that matched, or -1."""
    for name in names:
        if name in match.re.groupindex and match[name]:
            return start + match.start(name)
    return -1


def _slot_of_symbol(symbols: str, start: int, symbol: str) -> int:
    if symbol not in symbols:
        return -1
    return start + symbols.index(symbol)


def _single_dates(symbols: str, start: int) -> Iterator[DateSlots]:
    if symbols.count(WEEKDAY) > 1 or symbols.count(RELATIVE) > 1 or symbols[:1] in "-=" or symbols[-1] in "-=.":
        return
    weekday = _slot_of_symbol(symbols, start, WEEKDAY)
    relative = _slot_of_symbol(symbols, start, RELATIVE)
    # A weekday may stand anywhere, and "today" beside a date adds nothing.
    blanked = symbols.replace(WEEKDAY, ",").replace(RELATIVE, ",")
    core = blanked.strip(SEPARATORS)
    start += len(blanked) - len(blanked.lstrip(SEPARATORS))
    if not core and relative >= 0:
        yield DateSlots(weekday=weekday, relative=relative)
    elif not core and weekday >= 0:
        yield DateSlots(weekday=weekday, cost=_UNUSUAL)
    for form, orders, cost in _DATE_FORMS:
        match = form.fullmatch(core)
        if not match:
            continue
        for order in orders:
            year, month, day = _date_slots(match, start, order)
            has_year_of_one_digit = match.groupdict().get("c") and core[year - start] == ONE_DIGIT
            if not has_year_of_one_digit:
                yield DateSlots(year, month, day, weekday, -1, order, cost)


def _date_slots(match: re.Match[str], start: int, order: str) -> tuple[int, int, int]:
    """Give the slots of the year, the month and the day. In digits, `order` tells which of a, b and c is which."""
    if not order:
        return _slot(match, start, "year", "short"), _slot(match, start, "month"), _slot(match, start, "day")
    groups = dict(zip(order, "abc", strict=True))
    return _slot(match, start, groups["y"], "year"), _slot(match, start, groups["m"]), _slot(match, start, groups["d"])


def _halves(symbols: str) -> Iterator[tuple[str, str, int]]:
    """Give each way to cut a range in two: left, right, and where the right begins."""
    for place in range(1, len(symbols) - 1):
        if symbols[place] in "-=~":
            yield symbols[:place].removesuffix("."), symbols[place + 1 :], place + 1


def _is_whole(date: DateSlots) -> bool:
    return date.day < 0 or date.month >= 0


def _can_pair(first: DateSlots, last: DateSlots) -> bool:
    if first.day < 0 or last.day < 0:
        return first.relative >= 0 and _is_whole(last) and max(last.relative, last.day) >= 0
    if first.month < 0:  # 5-7 January
        return first.year < first.day and last.day < last.month
    if last.month < 0:  # January 5-7
        return first.month < first.day and not 0 <= last.year < last.day
    if first.order and last.order:
        return first.order == last.order
    return (first.day < first.month) == (last.day < last.month)


@lru_cache(maxsize=4096)
def _dates(symbols: str, start: int) -> list[tuple[DateSlots, ...]]:
    found: list[tuple[DateSlots, ...]] = [(date,) for date in _single_dates(symbols, start) if _is_whole(date)]
    for left, right, cut in _halves(symbols):
        pairs = product(_single_dates(left, start), _single_dates(right, start + cut))
        found += [pair for pair in pairs if _can_pair(*pair)]
    return found


def _single_clock(symbols: str, start: int) -> ClockSlots | None:
    match = _CLOCK.fullmatch(symbols)
    if not match or (match["compact"] and not re.fullmatch("K+Y|Y|YH[UZ]?", symbols)):
        return None
    if match["early_period"] and re.fullmatch("P[nN];?", symbols):
        return None  # "A10", and German "am 5."
    before_offset = symbols
    if match["sign"]:
        before_offset = symbols[: match.start("sign")]
    if match["hour"] and not re.search("[:.*HKP]|^[nN];?$", before_offset):
        return None
    return ClockSlots._make([*(_slot(match, start, *names.split()) for names in _CLOCK_GROUPS), symbols])


@lru_cache(maxsize=4096)
def _clocks(symbols: str, start: int) -> list[tuple[ClockSlots, ...]]:
    single = _single_clock(symbols, start)
    found: list[tuple[ClockSlots, ...]] = []
    if single and not single.is_bare:
        found.append((single,))
    for left, right, cut in _halves(symbols):
        first = _single_clock(left, start)
        last = _single_clock(right, start + cut)
        if not first or not last or (first.is_bare and last.is_bare):
            continue
        if last.is_bare and symbols[cut - 1] != "-" and not re.search("[KP]", left):
            continue  # The 5 of "20:30 - 5 bands" is no hour.
        # "1900-2100 hrs" is a range of times; "2027 - 20:30" is not.
        may_be_year = FOUR_DIGITS in (first.symbols, last.symbols)
        if not may_be_year or (FOUR_DIGITS in left and FOUR_DIGITS in right):
            found.append((first, last))
    return found


def _layout(dates: tuple[DateSlots, ...], clocks: tuple[ClockSlots, ...], cost: int = 0) -> MomentLayout:
    return MomentLayout(
        cost + sum(date.cost for date in dates) + _RANGE * (max(len(dates), len(clocks)) - 1), dates, clocks
    )


@lru_cache(maxsize=4096)
def _dates_with_clocks(symbols: str, start: int) -> list[MomentLayout]:
    found = []
    for cut in re.finditer("(?<=[^,*=/.:-])[,*=/-]{0,3}(?=[^,*=/.:;-])", symbols):
        left = symbols[: cut.start()]
        right = symbols[cut.end() :]
        after = start + cut.end()
        # "16.01 - 18.01" is sooner two dates than a date and a time.
        cost = _UNUSUAL if cut[0] in ("-", "=", "/") else 0
        clocks = _clocks(right, after)
        if clocks:
            found += [_layout(*pair, cost) for pair in product(_dates(left, start), clocks)]
        clocks = _clocks(left, start)
        if clocks:
            found += [_layout(*pair, cost + _UNUSUAL) for pair in product(_dates(right, after), clocks)]
    return found


def _layouts_of(symbols: str) -> Iterator[MomentLayout]:
    yield from (_layout(dates, ()) for dates in _dates(symbols, 0))
    yield from (_layout((), clocks) for clocks in _clocks(symbols, 0))
    yield from _dates_with_clocks(symbols, 0)
    for left, right, cut in _halves(symbols):
        for first, last in product(_dates_with_clocks(left, 0), _dates_with_clocks(right, cut)):
            dates = first.dates + last.dates
            clocks = first.clocks + last.clocks
            if len(dates) == len(clocks) == 2 and _can_pair(*dates):
                yield MomentLayout(first.cost + last.cost + _RANGE, dates, clocks)
    # The year comes last in C's and Unix's form.
    if re.fullmatch("W?,?M[nN]N:N(?::N)?[UZ]?(?:[+=]Y)?Y", symbols):
        for layout in _dates_with_clocks(symbols[:-1], 0):
            yield layout._replace(dates=(layout.dates[0]._replace(year=len(symbols) - 1),))


def _trimmed(choice: tuple[str, ...]) -> tuple[list[tuple[int, str]], int]:
    """Drop fillers, and punctuation at the edges. Also gives the cost of what was dropped at the edges."""
    picks = [(place, symbol) for place, symbol in enumerate(choice) if symbol != FILLER]
    while picks and picks[0][1] in SEPARATORS + UNTIL:
        del picks[0]
    while picks and picks[-1][1] in SEPARATORS:
        del picks[-1]
    # A final dot may belong to the date ("16.1."), and so may a bracket ("16日(土)"); `fits` looks at which.
    is_ragged = not picks or picks[0][0] > 0 or "".join(choice[picks[-1][0] + 1 :]) not in ("", ";", ",")
    if is_ragged:
        return picks, _RAGGED
    return picks, 0


@lru_cache(maxsize=4096)
def layouts(shape: tuple[str, ...]) -> list[MomentLayout]:
    """Give every layout of these words, cheapest first. Each item of `shape` holds the symbols that a word can be."""
    if prod(map(len, shape)) > _MOST_CHOICES:
        return []
    found = []
    for choice in product(*shape):
        picks, cost = _trimmed(choice)
        symbols = "".join(symbol for _, symbol in picks)
        if symbols:
            found += [
                MomentLayout(each.cost + cost, each.dates, each.clocks, symbols, tuple(picks))
                for each in _layouts_of(symbols.replace(TONIGHT, RELATIVE))
            ]
    return sorted(found, key=lambda layout: layout.cost)
