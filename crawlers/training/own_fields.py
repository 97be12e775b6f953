"""The fields that rows bring themselves: a feed's title, and all those of a calendar or of schema.org records.

They stay beside the marked fields until a person replaces or removes them.
"""

from dataclasses import replace

from crawlers.extractor import Extractor
from crawlers.field_names import TITLES
from crawlers.formats import Document
from crawlers.pages.described import STATUS
from crawlers.patterns.marks import PAGE
from crawlers.training.training_set import AUTOMATIC, TrainingSet


def available_own_fields(training_set: TrainingSet) -> dict[str, str]:
    """Give each own field with its type, whether it is kept or not."""
    sample = training_set.sample
    if sample.fields:
        return dict(sample.fields)
    has_titles = training_set.list_snapshot is None and any("title" in row.parts for row in sample.rows)
    if has_titles and training_set.has_list_marks and "title" not in training_set.marked_fields:
        return {"title": "text"}
    return {}


def kept_own_fields(training_set: TrainingSet) -> dict[str, str]:
    """Give the own fields that records have, each with its type."""
    available = available_own_fields(training_set)
    if _keeps_only_status(training_set):
        available = {name: type for name, type in available.items() if name == STATUS}
    elif not _keeps_own_fields(training_set):
        return {}
    return {name: type for name, type in available.items() if name not in training_set.removed_fields}


def _keeps_only_status(training_set: TrainingSet) -> bool:
    """Marks that describe a page's records from the start must not hide that its data calls one cancelled."""
    is_undecided = training_set.keeps_own_fields is None
    return is_undecided and bool(training_set.sample.fields) and not _keeps_own_fields(training_set)


def _keeps_own_fields(training_set: TrainingSet) -> bool:
    """Unless a person has chosen, they stay until a title is marked: that describes the records from the start."""
    if not training_set.has_list_marks:
        return True
    if training_set.keeps_own_fields is not None:
        return training_set.keeps_own_fields
    marks = [mark for example in training_set.examples_of(is_detail=False) for mark in example.marks]
    parts_with_title = {mark.part for mark in marks if mark.field.lower() in TITLES}
    if training_set.list_snapshot:
        return PAGE not in parts_with_title
    return bool(training_set.sample.fields) or "title" not in parts_with_title


def with_own_fields(extractor: Extractor, training_set: TrainingSet) -> Extractor:
    """Add the kept own fields to an extractor that was learned from the training set's marks alone."""
    own = kept_own_fields(training_set)
    if _keeps_only_status(training_set):
        added = {name: type for name, type in own.items() if name not in extractor.types}
        return replace(extractor, types=extractor.types | added, own_fields=tuple(own), takes_status_and_offsets=True)
    if not own:
        return extractor
    for name in own:
        if training_set.types.get(name, AUTOMATIC) != AUTOMATIC:
            own[name] = training_set.types[name]
    if not extractor.has_marks:
        return replace(extractor, types=own)
    added = {name: type for name, type in extractor.types.items() if name not in own}
    has_finished_rows = bool(training_set.sample.fields)
    return replace(extractor, types=own | added, own_fields=tuple(own), has_finished_rows=has_finished_rows)


def without_own_field(training_set: TrainingSet, name: str) -> TrainingSet:
    if name in training_set.removed_fields:
        return training_set
    return replace(training_set, removed_fields=(*training_set.removed_fields, name))


def with_own_field(training_set: TrainingSet, name: str) -> TrainingSet:
    """Bring back one own field, and leave the others as they are."""
    if name == STATUS and _keeps_only_status(training_set):
        removed = tuple(other for other in training_set.removed_fields if other != name)
        return replace(training_set, removed_fields=removed)
    kept = {*kept_own_fields(training_set), name}
    removed = tuple(other for other in available_own_fields(training_set) if other not in kept)
    return replace(training_set, keeps_own_fields=True, removed_fields=removed)


def with_own_fields_as_in(training_set: TrainingSet, old: TrainingSet) -> TrainingSet:
    """Carry the choice over to a redesigned source, whose records must keep the fields that they had."""
    training_set = replace(training_set, removed_fields=old.removed_fields)
    if _keeps_only_status(old):
        undecided = replace(training_set, keeps_own_fields=None)
        if _keeps_only_status(undecided):
            return undecided
        return replace(training_set, keeps_own_fields=False)
    if training_set.has_list_marks or old.sample.fields:
        return replace(training_set, keeps_own_fields=bool(kept_own_fields(old)))
    return replace(training_set, keeps_own_fields=old.keeps_own_fields)


def with_new_own_fields(training_set: TrainingSet, document: Document) -> TrainingSet | None:
    """Add the fields that the document's records are the first to have. None if that changes no record."""
    known = training_set.sample.fields
    new = document.fields.keys() - known.keys()
    if _keeps_only_status(training_set):
        changes_records = STATUS in new
    elif training_set.has_list_marks:
        changes_records = bool(new and known) and _keeps_own_fields(training_set)
    else:
        changes_records = bool(new)
    if not changes_records:
        return None
    return training_set.with_sample_fields(document.fields)
