"""The fields that rows bring themselves: a feed's title, and all those of a calendar or of schema.org records.

They stay beside the marked fields until a person replaces or removes them.
"""

from dataclasses import replace

from crawlers.exports.roles import TITLES
from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.pages.described import STATUS
from crawlers.training.training_set import AUTOMATIC, TrainingSet


def available_own_fields(training_set: TrainingSet) -> dict[str, str]:
    """Each with its type, whether it is kept or not."""
    if training_set.sample.fields:
        return dict(training_set.sample.fields)
    has_titles = training_set.list_copy is None and any("title" in row.parts for row in training_set.sample.rows)
    if has_titles and training_set.has_list_marks and "title" not in training_set.marked_fields:
        return {"title": "text"}
    return {}


def kept_own_fields(training_set: TrainingSet) -> dict[str, str]:
    available = available_own_fields(training_set)
    if _keeps_only_status(training_set):
        available = {name: type for name, type in available.items() if name == STATUS}
    elif not _keeps_own_fields(training_set):
        return {}
    return {name: type for name, type in available.items() if name not in training_set.removed_fields}


def _keeps_only_status(training_set: TrainingSet) -> bool:
    """Marks that describe a page's records from the start must not hide that its data calls one cancelled."""
    is_described_page = training_set.list_copy is not None and bool(training_set.sample.fields)
    return is_described_page and training_set.keeps_own_fields is None and not _keeps_own_fields(training_set)


def _keeps_own_fields(training_set: TrainingSet) -> bool:
    if not training_set.has_list_marks:
        return True
    if training_set.keeps_own_fields is not None:
        return training_set.keeps_own_fields
    marks = [mark for row in training_set.marks.values() for mark in row]
    if training_set.list_copy is not None:
        # Whoever marks a title on the page describes its records from the start.
        marks = [
            mark for row in training_set.page_marks.values() for mark in row if not training_set.copy_of(mark).is_detail
        ]
        return not any(mark.field.lower() in TITLES for mark in marks)
    if training_set.sample.fields:
        return True
    return not any(mark.part == "title" and mark.field.lower() in TITLES for mark in marks)


def with_own_fields(extractor: Extractor, training_set: TrainingSet) -> Extractor:
    """`extractor` was learned from the training set's marks alone."""
    own = kept_own_fields(training_set)
    if _keeps_only_status(training_set):
        added = {name: type for name, type in own.items() if name not in extractor.types}
        return replace(extractor, types=extractor.types | added, own_fields=tuple(own), takes_status_and_offsets=True)
    if not own:
        return extractor
    for name in own:
        if training_set.types.get(name, AUTOMATIC) != AUTOMATIC:
            own[name] = training_set.types[name]
    if not extractor.patterns.fields:
        return replace(extractor, types=own)
    added = {name: type for name, type in extractor.types.items() if name not in own}
    return replace(
        extractor, types=own | added, own_fields=tuple(own), has_finished_rows=bool(training_set.sample.fields)
    )


def without_own_field(training_set: TrainingSet, name: str) -> TrainingSet:
    return replace(training_set, removed_fields=tuple(dict.fromkeys([*training_set.removed_fields, name])))


def with_own_field(training_set: TrainingSet, name: str) -> TrainingSet:
    """Brings back that one, and leaves the others as they are."""
    if name == STATUS and _keeps_only_status(training_set):
        return replace(
            training_set, removed_fields=tuple(other for other in training_set.removed_fields if other != name)
        )
    kept = {*kept_own_fields(training_set), name}
    removed = tuple(other for other in available_own_fields(training_set) if other not in kept)
    return replace(training_set, keeps_own_fields=True, removed_fields=removed)


def with_own_fields_as_in(training_set: TrainingSet, old: TrainingSet) -> TrainingSet:
    """For the training set of a redesigned source, whose records must keep the fields that they had."""
    if _keeps_only_status(old):
        undecided = replace(training_set, keeps_own_fields=None, removed_fields=old.removed_fields)
        return undecided if _keeps_only_status(undecided) else replace(undecided, keeps_own_fields=False)
    keeps = bool(kept_own_fields(old)) if training_set.has_list_marks or old.sample.fields else old.keeps_own_fields
    return replace(training_set, keeps_own_fields=keeps, removed_fields=old.removed_fields)


def with_new_own_fields(training_set: TrainingSet, document: Document) -> TrainingSet | None:
    """With the fields that the document's records are the first to have. None if that changes no record."""
    if _keeps_only_status(training_set):
        if STATUS in training_set.sample.fields or STATUS not in document.fields:
            return None
    elif training_set.has_list_marks and not (training_set.sample.fields and _keeps_own_fields(training_set)):
        return None
    if document.fields.keys() <= training_set.sample.fields.keys():
        return None
    return replace(
        training_set, sample=replace(training_set.sample, fields=training_set.sample.fields | document.fields)
    )
