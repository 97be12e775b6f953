"""Times of day: what a text says of them, and the half of the day and the zone that their column supplies."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from crawlers.values import grammar
from crawlers.values.column import Question, ValueDoubt, two_ways
from crawlers.values.grammar import ClockSlots, MomentLayout
from crawlers.values.locales import counts_24_hours, stated_region
from crawlers.values.vocabulary import Vocabulary
from crawlers.values.zones import offset_of_zone, settle_zones, unknown_zone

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


# A text's times as far as the text itself tells, and the name of their zone or "".
Timed = tuple[Clocks, str]


class TimeColumn:
    """Completes each time of a column with its half of the day and its offset."""

    def __init__(
        self, column: Iterable[Timed], vocabulary: Vocabulary, home: tzinfo | None, settled: dict[str, str]
    ) -> None:
        distinct = set(column)
        self.settled = _settle_clock((clocks for clocks, _ in distinct), settled)
        self.settled = settle_zones({name for _, name in distinct}, self.settled)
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
        offsets = [self._offset(name, clock, day) for clock, day in zip(clocks, (start, end), strict=False)]
        if not all(offsets):
            return unknown_zone(text, name)
        return tuple(clock._replace(offset=offset) for clock, offset in zip(clocks, offsets, strict=True))

    def _offset(self, name: str, clock: Clock, day: date) -> str:
        moment = datetime.combine(day, time(clock.hour % 24, clock.minute))
        is_exact = clock.second is not None
        return offset_of_zone(name, moment, is_exact, self._home, self._region, self.settled)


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
