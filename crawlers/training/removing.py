"""Removes a field without harm to the others.

Where several fields are cut from one text, each shows where its neighbours end. One that they need stays marked, under
a name such as "city (removed)", and is cut but not published.
"""

from collections import Counter
from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.field_names import is_removed, removed_name
from crawlers.training.excerpts import shortened
from crawlers.training.extractors import list_extractor_of
from crawlers.training.training_set import TrainingSet


def with_field_removed(training_set: TrainingSet, name: str) -> TrainingSet:
    """Take away its marks, and those of fields that were removed before, as far as the other fields can do without."""
    without = training_set.without_fields({name})
    earlier = set(filter(is_removed, without.marked_fields))
    without_any = without.without_fields(earlier)
    others = without_any.marked_fields
    if not others:
        return without_any
    try:
        before = _count_records(training_set, others)
        if _is_harmless(before, _count_records(without_any, others)):
            return without_any
        if not _can_stay(training_set, name) or (earlier and _is_harmless(before, _count_records(without, others))):
            return without
    except FieldmarkError:
        return without
    return replace(training_set.renamed(name, removed_name(name)), rules=without.rules)


def _can_stay(training_set: TrainingSet, name: str) -> bool:
    """Only single texts of the list can."""
    examples = training_set.examples_of(is_detail=False)
    marks = [mark for example in examples for mark in example.marks if mark.field == name]
    is_plain = name not in training_set.many and not any(mark.is_on_attribute for mark in marks)
    return bool(marks) and is_plain and removed_name(name) not in training_set.marked_fields


def _count_records(training_set: TrainingSet, names: set[str]) -> Counter[tuple[str | None, ...]]:
    short, _ = shortened(training_set)
    records = list_extractor_of(short, "UTC").read(short.document).records
    return Counter(tuple(map(record.text.get, sorted(names))) for record in records)


def _is_harmless(before: Counter[tuple[str | None, ...]], after: Counter[tuple[str | None, ...]]) -> bool:
    """A field may be removed because it holds rows. To set those free makes up for as many that change."""
    freed = max(0, after.total() - before.total())
    return (before - after).total() <= freed
