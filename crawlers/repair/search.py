"""Looks for the few known records that, once taught, bring back most of the others."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from crawlers.errors import FieldmarkError
from crawlers.facts import Facts
from crawlers.patterns.tokens import kinds, outline
from crawlers.repair.evidence import Sighting
from crawlers.training import TrainingSet

ENOUGH_EXAMPLES = 7
MOST_EXAMPLES = 12
MOST_STEPS = 20
FRESH_STARTS = 4
PLACES_TRIED = 2


class ReadRecord(NamedTuple):
    # The number of a feed's row, or that of a page and the stretch of its text.
    where: int
    place: tuple[int, int] | None
    facts: Facts


@dataclass(frozen=True, slots=True)
class RepairAttempt:
    """A training set, and the known records by what it makes of them."""

    training_set: TrainingSet
    taught: frozenset[int]
    reproduced: frozenset[int]
    misread: frozenset[int]
    # How many readings repeat a known record.
    doubles: int

    @property
    def merit(self) -> int:
        return len(self.reproduced) - len(self.misread) - self.doubles


@dataclass(frozen=True)
class ExampleSearch:
    known: Sequence[Facts]
    # For each known record.
    sightings: Sequence[list[Sighting]]
    blank: TrainingSet
    teach: Callable[[TrainingSet, Sighting], TrainingSet]
    read: Callable[[TrainingSet], list[ReadRecord]]
    # All that the source stated before, some of it perhaps twice.
    earlier: Sequence[Facts] = ()
    # The records that a person marked, who will have had a reason to.
    marked: Sequence[dict[str, str]] = ()

    @cached_property
    def whole(self) -> list[int]:
        """The records that stand in the new document with all their fields, the most telling first."""
        found = [number for number, places in enumerate(self.sightings) if places and places[0].is_whole]
        return sorted(found, key=lambda n: (-len(set(self.known[n].text.values())), self._rivals(n)))

    def _rivals(self, number: int) -> int:
        return sum(sighting.is_whole for sighting in self.sightings[number])

    def best(self) -> RepairAttempt | None:
        best = None
        for number, sighting in islice(self._starts(), FRESH_STARTS):
            first = self.attempt(self.teach(self.blank, sighting), frozenset([number]))
            trial = first and self._grown(first)
            if trial and (best is None or trial.merit > best.merit):
                best = trial
            if best and best.merit >= len(self.whole):
                break
        return best

    def attempt(self, training_set: TrainingSet, taught: frozenset[int]) -> RepairAttempt | None:
        try:
            readings = self.read(training_set)
        except FieldmarkError:
            return None
        counts = Counter(key for reading in readings for key in reading.facts.signatures())
        times = {number: max(map(counts.__getitem__, self.known[number].signatures())) for number in self.whole}
        reproduced = frozenset(number for number, count in times.items() if count)
        is_read = _coverage(readings)
        misread = frozenset(n for n in self.whole if n not in reproduced and is_read(self.sightings[n][0]))
        doubles = sum(count > self._twins[self.known[number].signatures()[0]] for number, count in times.items())
        # A feed has no teasers, so what stands in it twice is meant to.
        return RepairAttempt(training_set, taught, reproduced, misread, doubles if training_set.snapshots else 0)

    @cached_property
    def _twins(self) -> Counter[object]:
        known, earlier = (Counter(facts.signatures()[0] for facts in side) for side in (self.known, self.earlier))
        return known | earlier

    @cached_property
    def _instructive(self) -> list[int]:
        """Marked records first, and then one of each shape in turn, since new rows will be as varied."""
        seen, turns = Counter[object](), {}
        for number in _spread(self.whole):
            shape = frozenset((name, *_signs(text)) for name, text in self.known[number].text.items())
            turns[number], seen[shape] = seen[shape], seen[shape] + 1
        return sorted(turns, key=lambda number: (self.known[number].text not in self.marked, turns[number]))

    def _starts(self) -> Iterator[tuple[int, Sighting]]:
        """Spread over the list, since its first rows are often special."""
        for number in _spread(self.whole[: max(FRESH_STARTS, len(self.whole) // 2)]):
            yield from ((number, sighting) for sighting in self._places(number))

    def _places(self, number: int) -> list[Sighting]:
        return [sighting for sighting in self.sightings[number] if sighting.is_whole][:PLACES_TRIED]

    def _grown(self, trial: RepairAttempt) -> RepairAttempt:
        # At least half stay untaught, to test on.
        room, tried = min(MOST_EXAMPLES, len(self.whole) // 2), set(trial.taught)
        for _ in range(MOST_STEPS):
            left = [number for number in self._instructive if number not in tried]
            left.sort(key=lambda number: (number not in trial.misread, number in trial.reproduced))
            if not left or len(trial.taught) >= (min(room, ENOUGH_EXAMPLES) if left[0] in trial.reproduced else room):
                break
            tried.add(left[0])
            for sighting in self._places(left[0]):
                grown = self.attempt(self.teach(trial.training_set, sighting), trial.taught | {left[0]})
                if grown and grown.merit >= trial.merit:
                    trial = grown
                    break
        return trial


def _signs(text: str) -> list[str]:
    return sorted(set(outline(kinds(text))))


def _spread(numbers: list[int]) -> list[int]:
    """In an order of which every beginning is spread evenly over the list."""
    return [numbers[index] for index in sorted(range(len(numbers)), key=lambda index: f"{index:016b}"[::-1])]


def _coverage(readings: list[ReadRecord]) -> Callable[[Sighting], bool]:
    places = defaultdict(list)
    for reading in readings:
        places[reading.where].append(reading.place or (0, 0))

    def is_read(sighting: Sighting) -> bool:
        if sighting.row is not None:
            return sighting.row in places
        last = sighting.marks[-1]
        index = bisect_right(places[sighting.page], last.start, key=lambda place: place[0]) - 1
        return index >= 0 and last.start < places[sighting.page][index][1]

    return is_read
