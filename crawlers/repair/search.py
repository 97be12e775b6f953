"""Looks for the few known records that, once marked where they now stand, bring back most of the others.

The search is greedy: it starts from one record, and keeps each further one that does not make the outcome worse.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from crawlers.errors import FieldmarkError
from crawlers.facts import Facts
from crawlers.health.misreading import items_not_in
from crawlers.list_fields import split_items
from crawlers.patterns.tokens import kinds, outline
from crawlers.repair.sightings import Sighting
from crawlers.training import TrainingSet

# Records that are already read right are added up to the first number, for the sake of rows to come.
ENOUGH_EXAMPLES = 7
MOST_EXAMPLES = 12
# Each try costs a learning, so these bound the first examples, the further ones, and the sightings of each.
MOST_STARTS = 4
MOST_STEPS = 20
MOST_SIGHTINGS = 2


class ReadRecord(NamedTuple):
    # The number of the row or page that it was read from, and the stretch that it takes up there.
    where: int
    place: tuple[int, int]
    facts: Facts


@dataclass(frozen=True, slots=True)
class RepairAttempt:
    """A training set, and the numbers of the known records by what it makes of them."""

    training_set: TrainingSet
    marked: frozenset[int]
    reproduced: frozenset[int]
    misread: frozenset[int]
    # How many known records are read more often than they were listed.
    doubles: int

    @property
    def score(self) -> int:
        return len(self.reproduced) - len(self.misread) - self.doubles


@dataclass(frozen=True)
class ExampleSearch:
    known: Sequence[Facts]
    # For each known record.
    sightings: Sequence[list[Sighting]]
    # The training set to which examples are added.
    blank: TrainingSet
    read: Callable[[TrainingSet], list[ReadRecord]]
    # All that the source stated before, some of it perhaps twice.
    earlier: Sequence[Facts] = ()
    # The records that a person marked, who will have had a reason to.
    marked_before: Sequence[dict[str, str]] = ()
    # The lists of dates, times and prices. Their items come and go, also on the day of a redesign.
    typed_lists: Collection[str] = ()

    def find_best(self) -> RepairAttempt | None:
        best = None
        for number, sighting in islice(self._starts(), MOST_STARTS):
            attempt = self.test(self.blank.with_example(sighting.example), frozenset([number]))
            if attempt is None:
                continue
            attempt = self._add_examples(attempt)
            if best is None or attempt.score > best.score:
                best = attempt
            if best.score >= len(self.whole):
                break
        return best

    def test(self, training_set: TrainingSet, marked: frozenset[int]) -> RepairAttempt | None:
        """Learn from a training set, and compare what it reads with the known records. None if it cannot be learned."""
        try:
            records = self.read(training_set)
        except FieldmarkError:
            return None
        counts = Counter(signature for record in records for signature in record.facts.signatures())
        by_where = defaultdict(list)
        for record in records:
            by_where[record.where].append(record)

        reproduced = set()
        misread = set()
        doubles = 0
        for number in self.whole:
            by_spelling, by_value = self.known[number].signatures()
            count = max(counts[by_spelling], counts[by_value])
            in_its_place = _record_around(self.sightings[number][0], by_where)
            if count or (in_its_place and self._has_only_other_items(number, in_its_place.facts)):
                reproduced.add(number)
            elif in_its_place:
                misread.add(number)
            # A feed has no teasers, so what stands in it twice is meant to.
            if training_set.snapshots and count > self._listed_counts[by_spelling]:
                doubles += 1
        return RepairAttempt(training_set, marked, frozenset(reproduced), frozenset(misread), doubles)

    def _has_only_other_items(self, number: int, read: Facts) -> bool:
        """Tell whether a record is read as before, but for dates and the like that its lists have gained or lost."""
        known = self.known[number]
        lists = known.text.keys() & read.text.keys() & set(self.typed_lists)
        if not (lists and known.only(known.text.keys() - lists).is_same(read.only(read.text.keys() - lists))):
            return False
        standing = Counter(mark.field for mark in self.sightings[number][0].marks)
        kept = {name: len(split_items(known.text[name])) - len(items_not_in(read, known, name)) for name in lists}
        return all(kept[name] >= standing[name] for name in lists)

    @cached_property
    def whole(self) -> list[int]:
        """The records that stand in the new document with all their fields, the most telling first."""

        def rank(number: int) -> tuple[int, int]:
            distinct_values = set(self.known[number].text.values())
            return -len(distinct_values), len(self._whole_sightings(number))

        found = [number for number, sightings in enumerate(self.sightings) if sightings and sightings[0].is_whole]
        return sorted(found, key=rank)

    def _starts(self) -> Iterator[tuple[int, Sighting]]:
        """Spread the first examples over the list, since its first rows are often special."""
        better_half = self.whole[: max(MOST_STARTS, len(self.whole) // 2)]
        for number in _spread(better_half):
            for sighting in self._whole_sightings(number)[:MOST_SIGHTINGS]:
                yield number, sighting

    def _add_examples(self, attempt: RepairAttempt) -> RepairAttempt:
        tried = set(attempt.marked)
        for _ in range(MOST_STEPS):
            number = self._choose_next(attempt, tried)
            if number is None:
                break
            tried.add(number)
            for sighting in self._whole_sightings(number)[:MOST_SIGHTINGS]:
                larger = self.test(attempt.training_set.with_example(sighting.example), attempt.marked | {number})
                if larger and larger.score >= attempt.score:
                    attempt = larger
                    break
        return attempt

    def _choose_next(self, attempt: RepairAttempt, tried: set[int]) -> int | None:
        """Choose a record that is misread, else one that is not read, else any; None if there are enough examples."""
        untried = [number for number in self._by_variety if number not in tried]
        if not untried:
            return None
        chosen = min(untried, key=lambda number: (number not in attempt.misread, number in attempt.reproduced))
        # At least half stay unmarked, to test on.
        limit = min(MOST_EXAMPLES, len(self.whole) // 2)
        if chosen in attempt.reproduced:
            limit = min(limit, ENOUGH_EXAMPLES)
        if len(attempt.marked) >= limit:
            return None
        return chosen

    def _whole_sightings(self, number: int) -> list[Sighting]:
        return [sighting for sighting in self.sightings[number] if sighting.is_whole]

    @cached_property
    def _listed_counts(self) -> Counter[Hashable]:
        """How often the source listed each record, by its spelling."""
        known = Counter(facts.signatures()[0] for facts in self.known)
        earlier = Counter(facts.signatures()[0] for facts in self.earlier)
        return known | earlier

    @cached_property
    def _by_variety(self) -> list[int]:
        """Records that a person marked first, and then one of each shape, since new rows will be as varied."""
        shape_counts: Counter[Hashable] = Counter()
        ranks = {}
        for number in _spread(self.whole):
            texts = self.known[number].text
            shape = frozenset((name, frozenset(outline(kinds(text)))) for name, text in texts.items())
            ranks[number] = (texts not in self.marked_before, shape_counts[shape])
            shape_counts[shape] += 1
        return sorted(ranks, key=ranks.__getitem__)


def _spread(numbers: list[int]) -> list[int]:
    """Order a list so that every beginning is spread evenly over it, by reversing the bits of each index."""
    indexes = sorted(range(len(numbers)), key=lambda index: f"{index:016b}"[::-1])
    return [numbers[index] for index in indexes]


def _record_around(sighting: Sighting, by_where: Mapping[int, list[ReadRecord]]) -> ReadRecord | None:
    """`by_where` has the records that were read, by their row or page."""
    position = sighting.marks[-1].start
    records = by_where.get(sighting.where, [])
    index = bisect_right(records, position, key=lambda record: record.place[0])
    if index == 0 or position >= records[index - 1].place[1]:
        return None
    return records[index - 1]
