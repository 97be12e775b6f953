"""How suggested marks give way to a person's.

A correction means one of two things. Either the row is an exception, and the suggestion still holds for the others; or
the suggestion took the wrong text for a field, and then its marks would contradict the person's for ever.
"""

from collections.abc import Iterable
from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.training.excerpts import shortened
from crawlers.training.extractors import list_extractor_of
from crawlers.training.training_set import Snapshot, TrainingExample, TrainingSet


def with_correction(before: TrainingSet, after: TrainingSet, corrected: set[str], confirmed: set[str]) -> TrainingSet:
    """Settle what a gesture that led from `before` to `after` does to the suggested marks.

    It changed the `corrected` fields of a record, and said that the `confirmed` ones are right.
    """
    suggested = frozenset(name for example in before.examples for name in example.suggested)
    if not suggested:
        return after
    old_keys = {example.key for example in before.examples}
    is_new_record = len(after.examples) > len(before.examples)
    for record in after.examples_of(is_detail=False):
        if record.marks and record.key not in old_keys:
            # A new record takes the row's guesses as its marks, and those are still Fieldmark's.
            left = suggested if is_new_record else record.suggested
            after = after.with_example(replace(record, suggested=left - corrected - confirmed), replacing=record)
    return _without_contradicted(after, corrected & suggested)


def _without_contradicted(training_set: TrainingSet, names: set[str]) -> TrainingSet:
    """Take the fields out of each suggested row that the person's marks alone read otherwise, and without doubt."""
    if not any(example.suggested & names for example in training_set.examples):
        return training_set
    # Only the marked rows need reading, so of a long page an excerpt will do.
    short, _ = shortened(training_set)
    doubted = [example for example in short.examples if example.suggested & names]
    try:
        readings = _read(_without_suggested(short, doubted, names), doubted)
    except FieldmarkError:
        return training_set
    contradicted = [example for example, text in readings if _differs(example, text, example.suggested & names)]
    in_whole = [training_set.examples[short.examples.index(example)] for example in contradicted]
    return _without_suggested(training_set, in_whole, names)


def _without_suggested(training_set: TrainingSet, examples: list[TrainingExample], names: set[str]) -> TrainingSet:
    def take_out(example: TrainingExample) -> TrainingExample:
        if example not in examples:
            return example
        gone = example.suggested & names
        marks = tuple(mark for mark in example.marks if mark.field not in gone)
        return replace(example, marks=marks, unknown=example.unknown | gone, suggested=example.suggested - gone)

    return training_set.with_each_example(take_out)


def _read(training_set: TrainingSet, examples: list[TrainingExample]) -> list[tuple[TrainingExample, dict[str, str]]]:
    """Give each example whose row becomes a record, with that record's texts."""
    extractor = list_extractor_of(training_set, "UTC")
    readings = []
    for marked_on in dict.fromkeys(one.marked_on for one in examples if isinstance(one.marked_on, Snapshot)):
        result = extractor.read(marked_on.document)
        for record in [*result.records, *result.held]:
            place = result.rows[record.row].place
            readings += [(example, record.text) for example in examples if example.is_about(marked_on, place)]
    on_rows = [example for example in examples if not isinstance(example.marked_on, Snapshot)]
    rows = [example.marked_on for example in on_rows if not isinstance(example.marked_on, Snapshot)]
    if rows:
        result = extractor.read(replace(training_set.sample, rows=rows))
        readings += [(on_rows[record.row], record.text) for record in [*result.records, *result.held]]
    return readings


def _differs(example: TrainingExample, read: dict[str, str], names: Iterable[str]) -> bool:
    marked = example.texts
    return any(name in read and read[name].split() != marked.get(name, "").split() for name in names)
