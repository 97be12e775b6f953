"""Completes a column's times of day: their half of the day, and their zone."""

from collections.abc import Iterable
from datetime import date, tzinfo

from crawlers.values import hours, zones
from crawlers.values.column import Doubt, Question, two_ways
from crawlers.values.days import shifted
from crawlers.values.hours import Clocks
from crawlers.values.locales import stated_region
from crawlers.values.vocabulary import Vocabulary

# A text's times as far as the text itself tells, and the name of their zone or "".
Timed = tuple[Clocks, str]


class Times:
    def __init__(
        self, column: Iterable[Timed], vocabulary: Vocabulary, home: tzinfo | None, settled: dict[str, str]
    ) -> None:
        distinct = set(column)
        self.settled = hours.proven((clocks for clocks, _ in distinct), settled)
        self.settled = zones.proven({name for _, name in distinct}, self.settled)
        self._locales, self._home = vocabulary.locales, home
        self._region = stated_region(self._locales[0]) if len(self._locales) == 1 else ""

    def complete(self, text: str, timed: Timed, start: date, end: date) -> Clocks | Doubt:
        """`start` and `end` are the days of the first time and the last."""
        written, name = timed
        clocks = hours.resolve(written, self._locales, self.settled)
        if clocks is None:
            doubt = two_ways(text, hours.both_ways(written))
            return Doubt(doubt.reason, lambda settled: hours.question(text, written, settled))
        if not name or clocks[0].offset:
            return clocks
        if start == end and clocks[-1][:2] < clocks[0][:2]:
            end = shifted(end, 1) or end
        offsets = [
            zones.offset_of(name, clock, day, self._home, self._region, self.settled)
            for clock, day in zip(clocks, (start, end), strict=False)
        ]
        if not all(offsets):
            return _unknown_zone(text, name)
        return tuple(clock._replace(offset=offset) for clock, offset in zip(clocks, offsets, strict=True))


def _unknown_zone(text: str, name: str) -> Doubt:
    def question(settled: dict[str, str]) -> Question:
        return zones.question(text, name, settled)

    labels = " or ".join(meaning.label for meaning in zones.AMBIGUOUS[name])
    return Doubt(f"The zone of “{text}”, {name.upper()}, could be {labels}.", question)
