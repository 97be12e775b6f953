"""Decides whether a column's plain hours, such as 7:30, are before or after noon."""

from collections.abc import Iterable, Sequence

from crawlers.values.clocks import Clock, closest
from crawlers.values.column import Question
from crawlers.values.locales import counts_24_hours

Clocks = tuple[Clock, ...]

# What a column can prove: it has a 19:30 or a 07:30, or else it says "am" or "pm" of some hours.
TWENTY_FOUR, TWELVE = "24", "12"
AS_WRITTEN, AFTER_NOON, DAYTIME = "as written", "after noon", "daytime"
ANSWERS = (AS_WRITTEN, AFTER_NOON, DAYTIME)
# Among evening shows, one at 11:00 is as likely a matinee, so it has a question of its own.
ELEVEN = ("am", "pm")
_FIRST_DAYTIME_HOUR = 7
_MEANINGS = {
    AFTER_NOON: "after noon",
    AS_WRITTEN: "24-hour clock",
    DAYTIME: "office hours",
}


def proven(column: Iterable[Clocks], settled: dict[str, str]) -> dict[str, str]:
    """`settled`, with what the column shows of its clock."""
    ways = [clock.known_by for clocks in set(column) for clock in clocks]
    if settled.get("clock") in ANSWERS:
        has_changed_clock = ways.count("digits") > max(len(ways) / 2, 2)
        return settled | {"clock": TWENTY_FOUR} if has_changed_clock and settled["clock"] != AS_WRITTEN else settled
    if "digits" in ways:
        return settled | {"clock": TWENTY_FOUR}
    if "period" in ways:
        return settled | {"clock": TWELVE}
    return settled


def resolve(clocks: Clocks, locales: Sequence[str], settled: dict[str, str]) -> Clocks | None:
    """A text's times on the 24-hour clock, or None if they can be meant in two ways."""
    if any(clock.known_by for clock in clocks):
        return clocks
    first, way = clocks[0], settled.get("clock")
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
    return clocks if is_habit and first.hour <= clocks[-1].hour else None


def _starting(clocks: Clocks, after_noon: bool) -> Clocks:
    first = clocks[0]._replace(hour=clocks[0].hour % 12 + (12 if after_noon else 0))
    return (first, *(closest(last, first, 1) for last in clocks[1:]))


def both_ways(clocks: Clocks) -> list[str]:
    return [_label(_starting(clocks, after_noon)) for after_noon in (False, True)]


def _label(clocks: Clocks) -> str:
    return " to ".join(clock._replace(offset="").written() for clock in clocks)


def question(text: str, clocks: Clocks, settled: dict[str, str]) -> Question:
    morning, evening = both_ways(clocks)
    if settled.get("clock") == AFTER_NOON:
        options = [(morning, settled | {"eleven": "am"}), (evening, settled | {"eleven": "pm"})]
        return Question(f"{morning} or {evening}?", text, options)
    options = []
    for answer, meaning in _MEANINGS.items():
        chosen = settled | {"clock": answer}
        if answer == AFTER_NOON and clocks[0].hour == 11:
            chosen["eleven"] = "pm"
        options.append((f"{_label(resolve(clocks, (), chosen) or clocks)} ({meaning})", chosen))
    return Question(f"{morning} or {evening}?", text, options)
