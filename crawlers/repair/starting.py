"""The training set that a redesigned source starts from."""

from collections.abc import Iterable
from dataclasses import replace

from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.patterns.marks import Mark
from crawlers.training import TrainingSet


def start_afresh(old: TrainingSet, extractor: Extractor, document: Document) -> TrainingSet:
    """The new document, unmarked, with what the old set says about fields, paging and records' own pages."""
    types, details = old.types | extractor.all_types, keeping(old, is_detail=True)
    training_set = TrainingSet.start(
        document, types=types, language=old.language, answers=extractor.settled, keeps_own_fields=False
    )
    for marks in details.page_marks.values():
        training_set, number = training_set.with_copy(details.copy_of(marks[0]))
        training_set = training_set.with_record([replace(mark, part=str(number)) for mark in marks])
    return replace(training_set, next_link=old.next_link if document.page else None)


def keeping(training_set: TrainingSet, is_detail: bool) -> TrainingSet:
    """With only the copies of one kind of page, and the marks on them."""
    kept = [number for number, copy in enumerate(training_set.snapshots) if copy.is_detail == is_detail]
    numbers = {str(old): str(new) for new, old in enumerate(kept)}

    def moved(marks: Iterable[Mark]) -> tuple[Mark, ...]:
        return tuple(replace(mark, part=numbers[mark.part]) for mark in marks if mark.part in numbers)

    records = {number: moved(marks) for number, marks in training_set.page_marks.items() if moved(marks)}
    copies = tuple(training_set.snapshots[number] for number in kept)
    return replace(training_set, snapshots=copies, page_marks=records, dismissed=moved(training_set.dismissed))
