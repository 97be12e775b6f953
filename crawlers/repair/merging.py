"""Joins a person's unsaved marks with what has been taught since they began.

Throughout, `base` is the training set that they began from, `mine` is their draft, and `theirs` is the one in use.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from crawlers.errors import FieldmarkError
from crawlers.facts import Facts
from crawlers.formats import Document, Row
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import Mark, texts_by_field
from crawlers.repair.relearning import relearn
from crawlers.training import Snapshot, TrainingSet, list_extractor_of
from crawlers.training.editing import renamed_fields

Value = TypeVar("Value")
# A field and the text that is marked for it. The field is blank for a row that is not a record.
Marked = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Merged:
    training_set: TrainingSet
    # The person's marks that it lacks.
    lost: list[Marked]


@dataclass(frozen=True, slots=True)
class _OnPage:
    """A record or a dismissal, in a form that is the same in every training_set that has it."""

    copy: Snapshot
    # With blank parts. A dismissal has one mark, without a field.
    marks: tuple[Mark, ...]

    def overlaps(self, other: "_OnPage") -> bool:
        is_same_page = self.copy.page.text == other.copy.page.text
        return is_same_page and any(mark.overlaps(another) for mark in self.marks for another in other.marks)


def merge(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet) -> Merged:
    """For lessons on one layout. Where both have changed a thing, the person's stands."""
    for old, new in renamed_fields(base, theirs).items():
        if new not in mine.marked_fields:
            base, mine = base.renamed(old, new), mine.renamed(old, new)
    base, theirs = _with_my_fields(base, mine, base), _with_my_fields(base, mine, theirs)
    mine = replace(mine, sample=replace(mine.sample, fields=mine.sample.fields | theirs.sample.fields))
    training_set = _with_their_rows(base, mine, theirs)
    training_set = _with_their_records(base, training_set, theirs, is_detail=False)
    return _finished(training_set, base, mine, theirs)


def carry_over(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet, later: TrainingSet, timezone: str) -> Merged:
    """For `theirs` on a new layout, and `later` on that layout too. The person's marks are placed on it anew."""
    base, theirs, later = (_with_my_fields(base, mine, training_set) for training_set in (base, theirs, later))
    lost = unsaved(base, mine, is_detail=False)
    is_changed = bool(lost or unsaved(mine, base, is_detail=False))
    placed = _placed_anew(mine, theirs.document, timezone) if is_changed else None
    if placed:
        training_set, lost = placed, []
    else:
        on_list = _without_records(theirs, is_detail=True)
        training_set = _with_their_records(on_list, on_list, mine, is_detail=True)
    first = _finished(training_set, base, mine, theirs)
    second = merge(theirs, first.training_set, later)
    return Merged(second.training_set, lost + first.lost + second.lost)


def unsaved(base: TrainingSet, mine: TrainingSet, is_detail: bool) -> list[Marked]:
    """What is marked in `mine` and not in `base`, on the list or on records' own pages."""
    known = set(_marked(base, is_detail))
    return list(dict.fromkeys(marked for marked in _marked(mine, is_detail) if marked not in known))


def _marked(training_set: TrainingSet, is_detail: bool) -> list[Marked]:
    found: list[Marked] = []
    for example in [] if is_detail else training_set.examples:
        texts = texts_by_field(example.row, example.marks)
        found += texts.items() if texts else [("", next(iter(example.row.parts.values()), ""))]
    for record in _on_pages(training_set, is_detail):
        found += texts_by_field(Row({"": record.copy.page.text}), record.marks).items()
    return found


def _finished(training_set: TrainingSet, base: TrainingSet, mine: TrainingSet, theirs: TrainingSet) -> Merged:
    """Give `training_set`, which has the person's marks on records' own pages, the others' and the merged settings."""
    lost: list[Marked] = []
    old_pages, new_pages = ({record.copy for record in _on_pages(side, is_detail=True)} for side in (base, theirs))
    if old_pages and new_pages and not old_pages & new_pages:
        # Those pages have been learned again, and marks on their old design would spoil that.
        lost, training_set = unsaved(base, mine, is_detail=True), _without_records(training_set, is_detail=True)
    training_set = _with_their_records(base, training_set, theirs, is_detail=True)
    answers = _merged_by_key(base.answers, mine.answers, theirs.answers)
    training_set = replace(
        training_set,
        types=_merged_by_key(base.types, mine.types, theirs.types),
        # Those that were worked out for a new layout go first.
        answers=_merged_by_key(mine.answers, training_set.answers, answers),
        language=_changed(base.language, mine.language, theirs.language),
        keeps_own_fields=_changed(base.keeps_own_fields, mine.keeps_own_fields, theirs.keeps_own_fields),
        removed_fields=_changed(base.removed_fields, mine.removed_fields, theirs.removed_fields),
        next_link=_next_link(base.next_link, mine.next_link, theirs.next_link),
    )
    return Merged(training_set, lost)


def _placed_anew(mine: TrainingSet, document: Document, timezone: str) -> TrainingSet | None:
    """The person's marks, repaired as a saved crawler's would be. None if that cannot be proved."""
    marked = [record.copy for record in _on_pages(mine, is_detail=False)]
    before = marked[-1].document if marked else mine.sample
    try:
        extractor = list_extractor_of(mine, timezone)
    except FieldmarkError:
        return None
    known = [Facts.of(record, extractor.types) for record in extractor.extract(before).records]
    repair = relearn(mine, extractor, known, document, before)
    return None if repair.objection else repair.training_set


def _with_my_fields(base: TrainingSet, mine: TrainingSet, training_set: TrainingSet) -> TrainingSet:
    """The training set with the names that the person has given, and without the fields that they have removed."""
    renamed = renamed_fields(base, mine)
    for old, new in renamed.items():
        training_set = training_set.renamed(old, new)
    removed = base.marked_fields - mine.marked_fields - renamed.keys()
    training_set = training_set.with_each_mark(lambda mark: None if mark.field in removed else mark)
    return replace(training_set, types={name: type for name, type in training_set.types.items() if name not in removed})


def _with_their_rows(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet) -> TrainingSet:
    before, own, other = ({_key(one.row): one for one in side.examples} for side in (base, mine, theirs))
    training_set, added_fields = mine, mine.marked_fields - base.marked_fields
    for key, example in (before | other).items():
        marks_before, own_marks, their_marks = (
            side[key].marks if key in side else None for side in (before, own, other)
        )
        if own_marks == marks_before and their_marks != marks_before:
            training_set = training_set.with_rows([example.row])
            number = training_set.find(example.row)
            training_set = training_set.with_marks(number, their_marks)
            unknown = (example.unknown | added_fields) - {mark.field for mark in their_marks or ()}
            if their_marks and unknown:
                training_set = replace(training_set, unknown=training_set.unknown | {number: unknown})
    return training_set


def _key(row: Row) -> Hashable:
    return tuple(row.parts.items()), row.link


def _with_their_records(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet, is_detail: bool) -> TrainingSet:
    before, other = _on_pages(base, is_detail), _on_pages(theirs, is_detail)
    training_set, added_fields = mine, mine.marked_fields - theirs.marked_fields
    for record in before:
        if record not in other:
            training_set = _without(training_set, record)
    own = _on_pages(training_set, is_detail)
    for record, unknown in other.items():
        if record in before or any(map(record.overlaps, own)):
            continue
        training_set, copy = training_set.with_copy(record.copy)
        marks = tuple(replace(mark, part=str(copy)) for mark in record.marks)
        if not marks[0].field:
            training_set = replace(training_set, dismissed=training_set.dismissed + marks)
            continue
        training_set = training_set.with_record(marks)
        if unknown or added_fields:
            number = max(training_set.page_marks)
            training_set = replace(
                training_set, page_unknown=training_set.page_unknown | {number: unknown | added_fields}
            )
    return training_set


def _on_pages(training_set: TrainingSet, is_detail: bool) -> dict[_OnPage, frozenset[str]]:
    """Each with the fields that were added after it was marked."""
    found = {
        _on_page(training_set, marks): training_set.page_unknown.get(n, frozenset())
        for n, marks in training_set.page_marks.items()
    }
    found |= {_on_page(training_set, (mark,)): frozenset() for mark in training_set.dismissed}
    return {record: unknown for record, unknown in found.items() if record.copy.is_detail == is_detail}


def _on_page(training_set: TrainingSet, marks: tuple[Mark, ...]) -> _OnPage:
    return _OnPage(training_set.copy_of(marks[0]), tuple(replace(mark, part="") for mark in marks))


def _without(training_set: TrainingSet, record: _OnPage) -> TrainingSet:
    for number, marks in training_set.page_marks.items():
        if _on_page(training_set, marks) == record:
            return training_set.with_page_marks(number, ())
    return replace(
        training_set,
        dismissed=tuple(mark for mark in training_set.dismissed if _on_page(training_set, (mark,)) != record),
    )


def _without_records(training_set: TrainingSet, is_detail: bool) -> TrainingSet:
    for record in _on_pages(training_set, is_detail):
        training_set = _without(training_set, record)
    return training_set


def _next_link(base: NextLink | None, mine: NextLink | None, theirs: NextLink | None) -> NextLink | None:
    if not (base and mine and theirs):
        return _changed(base, mine, theirs)
    link = _changed(base, replace(mine, most_pages=base.most_pages), theirs)
    return replace(link, most_pages=_changed(base.most_pages, mine.most_pages, theirs.most_pages))


def _merged_by_key(
    base: Mapping[str, Value], mine: Mapping[str, Value], theirs: Mapping[str, Value]
) -> dict[str, Value]:
    merged = {key: _changed(base.get(key), mine.get(key), theirs.get(key)) for key in {**mine, **theirs}}
    return {key: value for key, value in merged.items() if value is not None}


def _changed(base: Value, mine: Value, theirs: Value) -> Value:
    return theirs if mine == base else mine
