"""Finds a newer field in rows that were marked before it existed. Those rows are no proof that it is absent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from crawlers.formats import Row
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.marks import Example, Mark, in_reading_order
from crawlers.patterns.model import Patterns
from crawlers.patterns.tokens import mask_numbers, visible_tokens

# Each example whose values are put in the place of another's costs a reading, and a source can have 1,000.
MOST_SUBSTITUTES = 60

Learn = Callable[[Sequence[Example]], Patterns]


def add_newer_fields(examples: Sequence[Example], learn: Learn) -> list[Example]:
    """Mark in each example the fields that it says nothing about, where the other examples show them beyond doubt."""
    fields = dict.fromkeys(mark.field for example in examples for mark in example.marks)
    examples = [replace(example, unknown=example.unknown.intersection(fields)) for example in examples]
    # Fields that were added together are unknown in the same examples, and are looked for together.
    groups: dict[frozenset[int], set[str]] = {}
    for field in fields:
        older = frozenset(number for number, example in enumerate(examples) if field in example.unknown)
        if older:
            groups.setdefault(older, set()).add(field)
    for older in sorted(groups, key=len):
        examples = _complete_examples(examples, groups[older], learn)
    return examples


def _complete_examples(examples: list[Example], fields: set[str], learn: Learn) -> list[Example]:
    """Add the fields to the older examples, in rounds: each that gains them can show where they stand in another."""
    while any(fields <= example.unknown for example in examples):
        newer = [example for example in examples if example.marks and not fields <= example.unknown]
        if fields.isdisjoint(_marked_fields(newer)):
            break
        finder = _FieldFinder(newer, fields, learn)
        completed = [finder.complete(example) for example in examples]
        if completed == examples:
            break
        examples = completed
    return examples


class _FieldFinder:
    """Looks for some fields with the help of the examples that know them."""

    def __init__(self, newer: Sequence[Example], fields: set[str], learn: Learn) -> None:
        self._newer = newer
        self._fields = fields
        self._surroundings = _Surroundings(newer)
        self._learn = learn
        self._all_fields_cutter = Cutter(learn(newer))

    @cached_property
    def _new_fields_cutter(self) -> Cutter:
        """It is seldom needed, and slow to learn, since nothing bounds a field that has no marked neighbours."""
        narrowed = [replace(example, marks=self._wanted(example.marks)) for example in self._newer]
        return Cutter(self._learn([example for example in narrowed if example.marks]))

    def complete(self, example: Example) -> Example:
        """Add the fields if they are read without doubt, beside the example's marks, and between usual neighbours."""
        if not self._fields <= example.unknown:
            return example
        for cut in self._candidate_cuts(example):
            new = self._wanted(cut.marks)
            if not new or cut.doubt or any(mark.overlaps(old) for mark in new for old in example.marks):
                continue
            marks = tuple(in_reading_order(example.row, [*example.marks, *new]))
            if all(self._surroundings.are_usual(example.row, marks, mark) for mark in new):
                return Example(example.row, marks, example.unknown - {mark.field for mark in new})
        return example

    def _wanted(self, marks: Sequence[Mark]) -> tuple[Mark, ...]:
        return tuple(mark for mark in marks if mark.field in self._fields)

    def _candidate_cuts(self, example: Example) -> Iterator[Cut]:
        yield from self._all_fields_cutter.cut([example.row]).values()
        # A row is often marked because one of its values is unusual. With a usual one in its place, the rest reads.
        for other in self._newer[:MOST_SUBSTITUTES]:
            if self._wanted(other.marks):
                yield _cut_with_values_of(other, example, self._all_fields_cutter)
        yield self._new_fields_cutter.guess(example.row)


def _cut_with_values_of(other: Example, example: Example, cutter: Cutter) -> Cut:
    """Cut a row with another's values in place of its marked ones, and give the marks that lie between those."""
    values = {slot: mark.text(other.row) for slot, mark in other.slots()}
    parts = dict(example.row.parts)
    # Where each value now stands, and how much longer it is than the one that it replaced.
    growths: dict[Mark, int] = {}
    for slot, mark in example.slots():
        value = values.get(slot, mark.text(example.row))
        shift = sum(growth for earlier, growth in growths.items() if earlier.part == mark.part)
        start = mark.start + shift
        text = parts[mark.part]
        parts[mark.part] = text[:start] + value + text[mark.end + shift :]
        growths[replace(mark, start=start, end=start + len(value))] = len(value) - (mark.end - mark.start)

    cut = cutter.guess(replace(example.row, parts=parts))
    between = []
    for mark in cut.marks:
        if not any(map(mark.overlaps, growths)):
            shift = sum(growth for one, growth in growths.items() if one.part == mark.part and one.end <= mark.start)
            between.append(replace(mark, start=mark.start - shift, end=mark.end - shift))
    return Cut(tuple(between), cut.doubt)


def _marked_fields(examples: Sequence[Example]) -> set[str]:
    return {mark.field for example in examples for mark in example.marks}


class _Surroundings:
    """What stands right beside each field where it was marked. A value with other neighbours may be any number."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._seen: set[tuple[str, ...]] = set()
        for example in examples:
            for mark in example.marks:
                self._seen.update(_neighbours(example.row, example.marks, mark))

    def are_usual(self, row: Row, marks: Sequence[Mark], mark: Mark) -> bool:
        return not self._seen.isdisjoint(_neighbours(row, marks, mark))


def _neighbours(row: Row, marks: Sequence[Mark], mark: Mark) -> list[tuple[str, ...]]:
    """Give the word or sign on either side of a mark. There is none at the end of the text, or next to another mark."""
    text = row.parts[mark.part]
    others = [other for other in marks if other.part == mark.part]
    start = max((other.end for other in others if other.end <= mark.start), default=0)
    end = min((other.start for other in others if other.start >= mark.end), default=len(text))
    before = visible_tokens(mask_numbers(text[start : mark.start]))
    after = visible_tokens(mask_numbers(text[mark.end : end]))
    return [(mark.field, "before", *before[-1:]), (mark.field, "after", *after[:1])]
