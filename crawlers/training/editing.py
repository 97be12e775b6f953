"""How one mark more changes the marks of a record, and what an edit has done to the fields."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from crawlers.formats import Row
from crawlers.patterns.marks import Mark
from crawlers.training.training_set import Marks, TrainingSet, Unknown

SEPARATORS = " \n-–—|,;:@·•/"


def add_mark(row: Row, marks: Iterable[Mark], new: Mark, as_piece: bool = False) -> list[Mark]:
    """The new mark replaces its field's old one, unless it is a further piece. Marks that it overlaps give way."""
    kept = [new]
    for mark in marks:
        if mark.field == new.field and (mark.overlaps(new) or not as_piece):
            continue
        if not mark.overlaps(new):
            kept.append(mark)
            continue
        rests = [replace(mark, end=new.start), replace(mark, start=new.end)]
        rest = max((_trimmed(row, rest) for rest in rests), key=lambda rest: rest.end - rest.start)
        if any(map(str.isalnum, rest.text(row))):
            kept.append(rest)
    return kept


def _trimmed(row: Row, mark: Mark) -> Mark:
    text = mark.text(row)
    start = mark.start + len(text) - len(text.lstrip(SEPARATORS + ")]"))
    return replace(mark, start=start, end=mark.start + len(text.rstrip(SEPARATORS + "([")))


def with_new_fields_unknown(old: TrainingSet, new: TrainingSet) -> TrainingSet:
    """After an edit that adds a field: the records that were marked before it say nothing about that field."""
    for is_detail in (False, True):
        before, after = _page_records(old, is_detail), _page_records(new, is_detail)
        new = replace(new, page_unknown=new.page_unknown | _newly_unknown(before, after, new.page_unknown))
    return replace(new, unknown=new.unknown | _newly_unknown(old.marks, new.marks, new.unknown))


def with_fields_known(training_set: TrainingSet, number: int, fields: Collection[str], is_on_page: bool) -> TrainingSet:
    """From now on, the record lacks those of these fields that it has no mark for."""
    unknown = dict(training_set.page_unknown if is_on_page else training_set.unknown)
    if left := unknown.pop(number, frozenset()).difference(fields):
        unknown[number] = left
    return replace(training_set, page_unknown=unknown) if is_on_page else replace(training_set, unknown=unknown)


def _page_records(training_set: TrainingSet, is_detail: bool) -> dict[int, Marks]:
    return {
        n: marks
        for n, marks in training_set.page_marks.items()
        if training_set.copy_of(marks[0]).is_detail == is_detail
    }


def _newly_unknown(before: dict[int, Marks], after: dict[int, Marks], unknown: Unknown) -> Unknown:
    added = {mark.field for marks in after.values() for mark in marks}
    added -= {mark.field for marks in before.values() for mark in marks}
    if not added:
        return {}
    untouched = [number for number, marks in after.items() if marks and marks == before.get(number)]
    return {number: unknown.get(number, frozenset()) | added for number in untouched}


def renamed_fields(old: TrainingSet, new: TrainingSet) -> dict[str, str]:
    """The fields that have gone from a training set while one of their marks lives on under a new name."""
    gone, come = old.marked_fields - new.marked_fields, new.marked_fields - old.marked_fields
    if not (gone and come):
        return {}
    before, after = _fields_by_stretch(old), _fields_by_stretch(new)
    pairs = {after[stretch]: name for stretch, name in before.items() if name in gone and after.get(stretch) in come}
    return {name: new_name for new_name, name in pairs.items()}


def _fields_by_stretch(training_set: TrainingSet) -> dict[tuple[int, str], str]:
    return {(mark.start, mark.text(one.row)): mark.field for one in training_set.all_examples for mark in one.marks}
