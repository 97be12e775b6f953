"""Fills a layout's clock slots: times of day, with their periods and offsets."""

from typing import NamedTuple

from crawlers.values import symbols as s
from crawlers.values.grammar import ClockSlots, Layout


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
        return (self.hour < 24 or self[:2] == (24, 0)) and self.minute < 60 and (self.second or 0) < 60


def written_offset(sign: int, hours: int, minutes: int) -> str | None:
    return f"{'-' if sign < 0 else '+'}{hours:02}:{minutes:02}" if hours <= 14 and minutes in (0, 30, 45) else None


def _offset(slots: ClockSlots, values: list[int], symbols: str) -> str | None:
    """ "" if the text gives none, and None if it gives an impossible one."""
    if slots.sign >= 0:
        hours, minutes = values[slots.offset_hour], values[slots.offset_minute] if slots.offset_minute >= 0 else 0
        if symbols[slots.offset_hour] == s.FOUR_DIGITS:
            hours, minutes = divmod(hours, 100)
        return written_offset(values[slots.sign], hours, minutes)
    if slots.zone < 0 or values[slots.zone] == s.NO_OFFSET:
        return ""
    east = values[slots.zone]
    return "Z" if symbols[slots.zone] == s.UTC else written_offset(east, *divmod(abs(east), 60))


def _hour_in_period(hour: int, period: int) -> int | None:
    """The 24-hour reading that lies in the period, or else near it: people say "5 in the evening"."""
    if hour > 12:
        return hour if period >> 12 else None
    choices = (hour % 12, hour % 12 + 12)
    for _ in range(4):
        inside = [choice for choice in choices if period >> choice & 1]
        if inside:
            return inside[0] if len(inside) == 1 else None
        period |= period << 1 | period >> 1 | period >> 23 & 1 | (period & 1) << 23
    return None


def _clock(slots: ClockSlots, values: list[int], symbols: str) -> Clock | None:
    hour, minute, written_as = values[slots.hour], 0, symbols[slots.hour]
    if slots.minute >= 0:
        minute = 30 if symbols[slots.minute] == s.HALF_PAST else values[slots.minute]
    if written_as == s.FOUR_DIGITS:
        hour, minute = divmod(hour, 100)
    if slots.period >= 0 or (s.TONIGHT in symbols and hour < 12):
        in_period = _hour_in_period(hour, values[slots.period] if slots.period >= 0 else s.EVENING)
        if in_period is None:
            return None
        hour, known_by = in_period, "period"
    elif written_as == s.NAMED_HOUR:
        known_by = "name"
    elif slots.second >= 0 or (written_as == s.TWO_DIGITS and (slots.sign >= 0 or s.UTC in slots.symbols)):
        known_by = "form"
    elif written_as != s.FOUR_DIGITS and (10 <= hour <= 12 or (hour and written_as == s.ONE_DIGIT)):
        known_by = ""
    else:
        known_by = "digits"
    offset = _offset(slots, values, symbols)
    if offset is None:
        return None
    second = values[slots.second] if slots.second >= 0 else None
    clock = Clock(hour, minute, second, offset, known_by)
    return clock if clock.is_real else None


def closest(clock: Clock, other: Clock, direction: int) -> Clock:
    """Of a clock's two readings, the one that makes the shorter range with `other`."""

    def length(hour: int) -> int:
        return (direction * ((hour - other.hour) * 60 + clock.minute - other.minute) - 1) % 1440

    return clock._replace(hour=min(clock.hour % 12, clock.hour % 12 + 12, key=length), known_by="period")


def _shared(first: Clock, last: Clock) -> tuple[Clock, Clock]:
    """What one end of a range says holds for the other too: "11-1 pm EST"."""
    if not first.known_by and last.known_by in ("period", "name") and last.hour != 24:
        first = closest(first, last, -1)
    elif not last.known_by and first.known_by in ("period", "name"):
        last = closest(last, first, 1)
    if last.offset and not first.offset:
        first = first._replace(offset=last.offset)
    elif first.offset and not last.offset:
        last = last._replace(offset=first.offset)
    return first, last


def read_clocks(layout: Layout, values: list[int]) -> tuple[Clock, ...] | None:
    """The layout's times, or None if one of them does not exist."""
    first = _clock(layout.clocks[0], values, layout.symbols)
    if first is None or len(layout.clocks) == 1:
        return first and (first,)
    last = _clock(layout.clocks[1], values, layout.symbols)
    return last and _shared(first, last)
