"""How suggested marks give way to a person's.

A correction means one of two things. Either the row is an exception, and the suggestion still holds for the others; or
the suggestion took the wrong text for a field, and then its marks would contradict the person's for ever.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from crawlers.errors import FieldmarkError
from crawlers.patterns.marks import Mark
from crawlers.results import Held, Record
from crawlers.training.excerpts import shortened
from crawlers.training.extractors import list_extractor_of
from crawlers.training.training_set import Snapshot, TrainingExample, TrainingSet, sample_key


@dataclass(frozen=True, slots=True)
class Correction:
    """What a gesture says about the fields of one row."""

    # It marks them otherwise than the screen showed them, or takes text from them.
    changed: set[str]
    # Those of them that it finds in another part of the row.
    moved: set[str]
    # It says that they are right.
    confirmed: set[str]

    @classmethod
    def of(cls, marks: Sequence[Mark], replaced: Mark | None, shown: Collection[Mark]) -> Self:
        """With no marks and nothing replaced, a gesture confirms all that is shown."""
        new = [mark for mark in marks if mark not in shown]
        overlapped = [mark for mark in shown if any(map(mark.overlaps, new))]
        changed = {mark.field for mark in [*new, *overlapped, replaced] if mark}
        moved = set()
        for mark in new:
            parts = {other.part for other in shown if other.field == mark.field and not other.is_on_attribute}
            if parts and mark.part not in parts:
                moved.add(mark.field)
        confirmed = marks if marks or replaced else shown
        return cls(changed, moved, {mark.field for mark in confirmed})


def with_correction(before: TrainingSet, after: TrainingSet, correction: Correction) -> TrainingSet:
    """Settle what a gesture that led from `before` to `after` does to the suggested marks."""
    suggested = frozenset(name for example in before.examples for name in example.suggested)
    if not suggested:
        return after
    old_keys = {example.key for example in before.examples}
    is_new_record = len(after.examples) > len(before.examples)
    for record in after.examples_of(is_detail=False):
        if record.marks and record.key not in old_keys:
            # A new record takes the row's guesses as its marks, and those are still Fieldmark's.
            left = suggested if is_new_record else record.suggested
            left -= correction.changed | correction.confirmed
            after = after.with_example(replace(record, suggested=left), replacing=record)
    after = _without_suggested(after, after.examples, correction.moved)
    after = _without_contradicted(after, correction.changed)
    return _without_incomplete(after, correction.changed - before.marked_fields)


def _without_incomplete(training_set: TrainingSet, added: set[str]) -> TrainingSet:
    """Drop the suggested rows in which a new field is not found, if it is cut from a text that they are marked in.

    They would teach that its text is there to be skipped, and rows would be published without it.
    """
    added = {name for example in training_set.examples for name in added if _shares_a_line(example, name)}
    if not added:
        return training_set
    for example, text in _read_examples(training_set, forgotten=set()):
        without = training_set.without_examples([example])
        if example.is_suggested and not added <= text.keys() and without.marked_fields == training_set.marked_fields:
            training_set = without
    return training_set


def _shares_a_line(example: TrainingExample, name: str) -> bool:
    marks = [mark for mark in example.marks if not mark.is_on_attribute]
    for one, other in pairwise(marks):
        is_beside_another = one.part == other.part and (one.field == name) != (other.field == name)
        if is_beside_another and "\n" not in example.marked_on.parts[one.part][one.end : other.start]:
            return True
    return False


def _without_contradicted(training_set: TrainingSet, names: set[str]) -> TrainingSet:
    """Take the fields out of each suggested row that the person's marks alone read otherwise."""
    if not any(example.suggested & names for example in training_set.examples):
        return training_set
    contradicted = []
    for example, text in _read_examples(training_set, forgotten=names):
        if _differs(example, text, names & (example.suggested | example.unknown)):
            contradicted.append(example)
    return _without_suggested(training_set, contradicted, names)


def _without_suggested(training_set: TrainingSet, examples: Sequence[TrainingExample], names: set[str]) -> TrainingSet:
    def take_out(example: TrainingExample) -> TrainingExample:
        if example not in examples:
            return example
        gone = example.suggested & names
        marks = tuple(mark for mark in example.marks if mark.field not in gone)
        return replace(example, marks=marks, unknown=example.unknown | gone, suggested=example.suggested - gone)

    return training_set.with_each_example(take_out)


def _read_examples(training_set: TrainingSet, forgotten: set[str]) -> list[tuple[TrainingExample, dict[str, str]]]:
    """Learn without some fields' suggested marks, and give the texts that are read or guessed in each example's row."""
    # Only the marked rows need reading, so of a long page an excerpt will do.
    short, _ = shortened(training_set)
    pairs = list(zip(training_set.examples, short.examples, strict=True))
    try:
        extractor = list_extractor_of(_without_suggested(short, short.examples, forgotten), "UTC")
    except FieldmarkError:
        return []
    documents = {}
    for example in short.examples_of(is_detail=False):
        if isinstance(example.marked_on, Snapshot):
            documents[sample_key(example.marked_on)] = example.marked_on.document
        else:
            documents[sample_key(example.marked_on)] = replace(short.sample, rows=[example.marked_on])
    readings = []
    for key, document in documents.items():
        result = extractor.read(document)
        there = [(whole, one) for whole, one in pairs if sample_key(one.marked_on) == key]
        found: list[Record | Held] = [*result.records, *result.held]
        for read in found:
            place = result.rows[read.row].place
            readings += [(whole, read.text) for whole, one in there if one.is_about(one.marked_on, place)]
    return readings


def _differs(example: TrainingExample, read: dict[str, str], names: Iterable[str]) -> bool:
    marked = example.texts
    return any(name in read and read[name].split() != marked.get(name, "").split() for name in names)
