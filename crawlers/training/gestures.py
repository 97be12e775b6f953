"""What one gesture on the marking screen does to a training set: it adds marks to a record, or takes one away.

A feed's row and a record's own page are one record. On a listing page, `belonging` decides which record is meant.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from crawlers.errors import FieldmarkError
from crawlers.patterns.marks import Example, Mark, check_example, quote, within_limit
from crawlers.training.belonging import (
    Answers,
    Evidence,
    choose_for_guess,
    choose_records,
    fields_of_headings,
    is_shown_in,
    name_of,
    trusted_guesses,
)
from crawlers.training.editing import add_mark, has_room_for, with_edited_example
from crawlers.training.suggested import Correction, with_correction
from crawlers.training.training_set import Markable, Place, Snapshot, TrainingExample, TrainingSet
from crawlers.values import parse_column
from crawlers.values.context import DATE_TYPES

LONGEST_NAMED_TEXT = 40
LEAP_YEAR = 2024

# As in "9", "Sun 9" and "9th".
_BARE_DAY = re.compile(r"\D*\d{1,2}\D*")
_ONE_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Gesture:
    marked_on: Markable
    # With none, the row's guesses alone become its marks.
    marks: Sequence[Mark]
    # The row that the screen showed there: its place, on a page, and what was guessed in it.
    place: Place | None = None
    guesses: Sequence[Mark] = ()
    # The mark or guess that is changed or removed.
    replaces: Mark | None = None
    # The new marks stand beside their field's others.
    is_piece: bool = False
    # The new mark is a guess that was clicked.
    is_click: bool = False
    # The record has no other fields.
    is_complete: bool = False
    # Marks that are taken away first, as if they had never been made.
    taken_back: Sequence[Mark] = ()
    answers: Answers = field(default_factory=Answers)


class WhichRecord(FieldmarkError):
    """The gesture has to be made again, with an answer about this record."""

    def __init__(self, record: TrainingExample) -> None:
        texts = record.texts
        text = texts.get("title") or max(texts.values(), key=len)
        super().__init__(f"Is this part of the same record as {quote(text, LONGEST_NAMED_TEXT)}?")
        self.record_name = name_of(record)


def apply_gesture(training_set: TrainingSet, gesture: Gesture) -> TrainingSet:
    """Raises WhichRecord if a person has to say which record is meant."""
    row = TrainingExample(gesture.marked_on, (*gesture.marks, *gesture.guesses)).row
    for mark in [*gesture.marks, *gesture.guesses]:
        check_example(Example(row, (mark,)))
    training_set = _without_taken_back(training_set, gesture)
    on_text = [example for example in training_set.examples if example.marked_on.parts == gesture.marked_on.parts]
    shown = {*gesture.guesses, *(mark for example in on_text for mark in example.marks)}
    correction = Correction.of(gesture.marks, gesture.replaces, shown)
    if gesture.is_piece:
        correction = replace(correction, moved=set())
    return with_correction(training_set, _apply(training_set, gesture), correction)


def _apply(training_set: TrainingSet, gesture: Gesture) -> TrainingSet:
    marked_on = gesture.marked_on
    if isinstance(marked_on, Snapshot) and not marked_on.is_detail:
        return _apply_on_list(training_set, gesture, marked_on)
    if isinstance(marked_on, Snapshot):
        records = _records_on(training_set, marked_on)[-1:]
    else:
        records = [example for example in training_set.examples if example.marks and example.is_about(marked_on)]
    if records:
        return _edit_record(training_set, gesture, records[0])
    return _begin_record(training_set, gesture, unknown=set())


def _apply_on_list(training_set: TrainingSet, gesture: Gesture, snapshot: Snapshot) -> TrainingSet:
    records = _records_on(training_set, snapshot)
    chosen = [record for record in records if gesture.replaces in record.marks]
    if not (chosen or gesture.marks):
        chosen = [record for record in records if is_shown_in(record, gesture.place, gesture.guesses)][:1]

    unknown: set[str] = set()
    if gesture.marks:
        last = max(gesture.marks, key=lambda mark: mark.start)
        is_further = gesture.is_piece or last.field in training_set.many
        evidence = Evidence(snapshot.page, records, last, gesture.place, gesture.guesses, is_further)
        with_list = _records_with_list(evidence, training_set.many)
        if with_list and not chosen:
            chosen = with_list
        elif gesture.is_click:
            chosen = choose_for_guess(evidence)
        elif not chosen:
            gesture, chosen = _choose(training_set, gesture, evidence)
        trusted = trusted_guesses(evidence)
        unknown = _fields_left_open(training_set, evidence, trusted)
        gesture = replace(gesture, guesses=trusted)

    if not chosen:
        return _begin_record(training_set, gesture, unknown)
    chosen_marks = [record.marks for record in chosen]
    for marks in chosen_marks:
        # Each is looked up afresh, since a new field in one record changes what the others leave unknown.
        for record in _records_on(training_set, snapshot):
            if record.marks == marks:
                training_set = _edit_record(training_set, gesture, record)
    return training_set


def _records_with_list(evidence: Evidence, many: Collection[str]) -> list[TrainingExample]:
    """Find the record that a further item belongs to: the one whose single fields the item's row was shown with."""
    name = evidence.mark.field
    if name not in many or not evidence.is_within_row:
        return []
    for record in evidence.records:
        single = [mark for mark in record.marks if mark.field not in many]
        has_same_fields = bool(single) and set(single) <= set(evidence.guesses)
        if name in record.fields and (has_same_fields or evidence.is_in_row_of(record)):
            return [record]
    return []


def _choose(training_set: TrainingSet, gesture: Gesture, evidence: Evidence) -> tuple[Gesture, list[TrainingExample]]:
    """Choose the records for a new mark. The gesture is given back as it was meant."""
    mark = evidence.mark
    overlapped = next((old for record in evidence.records for old in record.marks if old.overlaps(mark)), None)
    owners = [record for record in evidence.records if overlapped in record.marks]
    if overlapped == mark:
        # Marking a heading again gives it to the records below it that lack it.
        lacking = [record for record in evidence.records if mark.field not in record.fields]
        evidence = replace(evidence, records=[*owners[:1], *lacking])
    elif owners:
        return gesture, owners

    if not evidence.is_further and training_set.types.get(mark.field) in DATE_TYPES:
        completed = _completed_dates(training_set, evidence, gesture.answers)
        if completed:
            return replace(gesture, is_piece=True), completed
    if owners:
        gesture = replace(gesture, answers=_with_ruled_out(gesture.answers, owners[0]))
    choice = choose_records(evidence, gesture.answers)
    if choice.doubtful:
        raise WhichRecord(choice.doubtful)
    return gesture, choice.records or owners


def _with_ruled_out(answers: Answers, record: TrainingExample) -> Answers:
    return replace(answers, apart=answers.apart | {name_of(record)})


def _completed_dates(training_set: TrainingSet, evidence: Evidence, answers: Answers) -> list[TrainingExample]:
    """Find the records whose date is whole only with the new mark, as a day is with its month's heading."""
    text = evidence.page.text
    mark = evidence.mark
    language = training_set.language or training_set.document.language
    incomplete = []
    for record in evidence.records:
        pieces = sorted([mark, *(old for old in record.marks if old.field == mark.field)], key=lambda one: one.start)
        if len(pieces) == 2 and _make_one_date([text[one.start : one.end] for one in pieces], language):
            incomplete.append(record)
    return choose_records(replace(evidence, records=incomplete, is_further=True), answers).records


def _make_one_date(pieces: list[str], language: str | None) -> bool:
    """Tell whether one is a day and the other a month, and neither names a single day without the other."""
    if not any(_BARE_DAY.fullmatch(piece) for piece in pieces) or all(piece.isdecimal() for piece in pieces):
        return False
    *alone, together = [_is_one_day(text, language) for text in [*pieces, " ".join(pieces)]]
    return together and not any(alone)


def _is_one_day(text: str, language: str | None) -> bool:
    """Without a year, a day may have no value until more is known, so one is lent."""
    values = [parse_column([tried], "date", language)[0] for tried in (text, f"{text} {LEAP_YEAR}")]
    return any(_ONE_DAY.fullmatch(value or "") for value in values)


def _fields_left_open(training_set: TrainingSet, evidence: Evidence, trusted: list[Mark]) -> set[str]:
    """Give the fields that a new record may have, although no guess for them becomes a mark."""
    fields = {name for example in training_set.examples_of(is_detail=False) for name in example.fields}
    if evidence.place is None or evidence.mark.field not in fields:
        return fields
    return {guess.field for guess in evidence.guesses if guess not in trusted} | fields_of_headings(evidence)


def _records_on(training_set: TrainingSet, snapshot: Snapshot) -> list[TrainingExample]:
    return [example for example in training_set.examples if example.marks and example.marked_on == snapshot]


def _without_taken_back(training_set: TrainingSet, gesture: Gesture) -> TrainingSet:
    """A record goes too if all that is left of it is another's, like a heading."""
    taken_back = set(gesture.taken_back)
    on_text = [example for example in training_set.examples if example.marked_on.parts == gesture.marked_on.parts]
    of_others = {mark for example in on_text if taken_back.isdisjoint(example.marks) for mark in example.marks}
    for record in on_text:
        kept = tuple(mark for mark in record.marks if mark not in taken_back)
        if kept == record.marks:
            continue
        if of_others.issuperset(kept):
            training_set = training_set.without_examples([record])
        else:
            unknown = record.unknown | record.fields
            training_set = training_set.with_example(replace(record, marks=kept, unknown=unknown), replacing=record)
    return training_set


def _begin_record(training_set: TrainingSet, gesture: Gesture, unknown: set[str]) -> TrainingSet:
    """The row's guesses become marks too, so that correcting one field never means marking the others again."""
    there = [example for example in training_set.examples if example.is_about(gesture.marked_on, gesture.place)]
    training_set = training_set.without_examples(example for example in there if not example.marks)
    begun = TrainingExample(gesture.marked_on, tuple(gesture.guesses), frozenset(unknown))
    return _with_changed_marks(training_set, gesture, begun, replacing=None)


def _edit_record(training_set: TrainingSet, gesture: Gesture, record: TrainingExample) -> TrainingSet:
    """The guesses for fields that came after the record was marked become marks too, unless they are of another row."""
    edited = replace(record, marked_on=gesture.marked_on)
    if record.is_detail or is_shown_in(record, gesture.place, gesture.guesses):
        newer = [guess for guess in gesture.guesses if guess.field in record.unknown]
        newer = [guess for guess in newer if has_room_for(record.row, guess, record.marks)]
        unknown = record.unknown - {guess.field for guess in newer}
        edited = replace(edited, marks=(*record.marks, *newer), unknown=unknown)
    return _with_changed_marks(training_set, gesture, edited, replacing=record)


def _with_changed_marks(
    training_set: TrainingSet, gesture: Gesture, record: TrainingExample, replacing: TrainingExample | None
) -> TrainingSet:
    row = replace(record, marks=(*record.marks, *gesture.marks)).row
    marks = [mark for mark in record.marks if mark != gesture.replaces]
    for mark in gesture.marks:
        marks = add_mark(row, marks, mark, as_piece=gesture.is_piece or mark.field in training_set.many)
    marks = within_limit(row, marks, training_set.many)
    check_example(Example(row, tuple(marks)))
    if not marks:
        return training_set.without_examples([replacing] if replacing else [])

    record = replace(record, marks=tuple(marks))
    if gesture.is_complete:
        record = replace(record, unknown=frozenset())
    if isinstance(record.marked_on, Snapshot):
        training_set = _without_parts_of(training_set, record, record.marked_on, replacing)
    return with_edited_example(training_set, record, replacing)


def _without_parts_of(
    training_set: TrainingSet, record: TrainingExample, snapshot: Snapshot, replacing: TrainingExample | None
) -> TrainingSet:
    """Drop what was marked as a record and is only a part of this one, like its heading."""
    others = [other for other in _records_on(training_set, snapshot) if other != replacing]
    return training_set.without_examples(other for other in others if set(other.marks) <= set(record.marks))
