"""Decides which of the records marked on a listing page a new mark belongs to, or that a person has to say.

There are two kinds of evidence. The markup around the marks (`same_record`) does not depend on what is marked so far.
The row that the screen showed does, so it counts in full only where it had guessed the new mark's field rightly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product

from crawlers.formats import Page
from crawlers.patterns.marks import Mark
from crawlers.training.same_record import Belonging, compare_marks
from crawlers.training.training_set import Place, TrainingExample
from crawlers.training.twins import are_twins

# A click stays quick, however many records and fields are marked.
MOST_COMPARED_RECORDS = 12
MOST_COMPARED_MARKS = 8
# How many records a person is asked about who says that a mark is in the wrong one.
MOST_OFFERED_RECORDS = 2


@dataclass(frozen=True, slots=True)
class Answers:
    """What a person has said about a mark's record. Records are named by `name_of`."""

    same: int | None = None
    apart: frozenset[int] = frozenset()
    # They want to be asked, whatever the evidence.
    wants_to_choose: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    # A heading belongs to several. With none, the mark begins a record.
    records: list[TrainingExample] = field(default_factory=list)
    # The record that a person must be asked about first.
    doubtful: TrainingExample | None = None


@dataclass(frozen=True)
class Evidence:
    """A new mark on a page, and all that is known around it."""

    page: Page
    records: Sequence[TrainingExample]
    mark: Mark
    # The row that the screen showed there, if any, and what was guessed in it.
    place: Place | None = None
    guesses: Sequence[Mark] = ()
    # It is a further piece or item, and does not replace its field's mark.
    is_further: bool = False

    @cached_property
    def known_orders(self) -> list[tuple[str, str]]:
        pairs = [pair for record in self.records for pair in combinations(record.marks, 2)]
        return list({(earlier.field, later.field) for earlier, later in pairs})

    @property
    def was_guessed(self) -> bool:
        return any(guess.field == self.mark.field and guess.overlaps(self.mark) for guess in self.guesses)

    @property
    def is_within_row(self) -> bool:
        """It is not, if the screen knew it only as the row's heading."""
        return self.place is not None and self.place[0] <= self.mark.start <= self.place[1]

    def is_in_row_of(self, record: TrainingExample) -> bool:
        return is_shown_in(record, self.place, self.guesses)

    def is_row_proven_for(self, record: TrainingExample) -> bool:
        """Tell whether the rows were learned from this field beside the record's, and then found it in this row."""
        pair = record.marks[-1].field, self.mark.field
        were_learned_together = pair in self.known_orders or pair[::-1] in self.known_orders
        return were_learned_together and self.was_guessed and self.is_within_row

    def compare_with(self, other: Mark) -> Belonging:
        # The pieces of one value stand to each other as fields do.
        mark = replace(self.mark, field="") if other.field == self.mark.field else self.mark
        return compare_marks(self.page, other, mark, self.known_orders)


def choose_records(evidence: Evidence, answers: Answers) -> Choice:
    """Choose the records that a mark joins. It overlaps none of their marks."""
    mark = evidence.mark
    told = [record for record in evidence.records if name_of(record) == answers.same]
    if told:
        return Choice(told)
    nearest = sorted(evidence.records, key=lambda record: _distance(record.marks[-1], mark))
    if answers.wants_to_choose:
        lacking_first = sorted(nearest, key=lambda record: mark.field in record.fields and not evidence.is_further)
        left = [record for record in lacking_first[:MOST_OFFERED_RECORDS] if name_of(record) not in answers.apart]
        return Choice(doubtful=next(iter(left), None))

    same = []
    doubtful = []
    for record in nearest[:MOST_COMPARED_RECORDS]:
        verdict = Belonging.APART if name_of(record) in answers.apart else _judge(evidence, record)
        if verdict is Belonging.SAME:
            same.append(record)
        elif verdict is Belonging.UNSURE:
            doubtful.append(record)
    if same:
        return Choice(_best_of(evidence, same))
    # A record that is further away than one which the person has ruled out is no likelier.
    if doubtful and len(answers.apart) < MOST_OFFERED_RECORDS:
        return Choice(doubtful=doubtful[0])
    return Choice()


def choose_for_guess(evidence: Evidence) -> list[TrainingExample]:
    """Choose the records for a guess that was clicked. It replaces no mark, and its row stands where there is doubt."""
    lacking = [record for record in evidence.records if evidence.mark.field not in record.fields]
    # A marked row can have guesses for the further items of a list.
    in_row = [record for record in evidence.records if record.is_about(record.marked_on, evidence.place)]
    in_row += [record for record in lacking if evidence.is_in_row_of(record)]
    return in_row[:1] or choose_records(replace(evidence, records=lacking), Answers()).records


def _best_of(evidence: Evidence, records: list[TrainingExample]) -> list[TrainingExample]:
    """Take the record of the mark's row, else all that it is a heading of, else the nearest."""
    in_row = [record for record in records if evidence.is_within_row and evidence.is_in_row_of(record)]
    below = [record for record in records if evidence.mark.start < record.marks[-1].start]
    if len(in_row) == 1:
        return in_row
    return below or records[:1]


def is_shown_in(record: TrainingExample, place: Place | None, guesses: Sequence[Mark]) -> bool:
    """Tell whether a row on the screen has a record's last mark, within itself or as a heading."""
    if record.is_about(record.marked_on, place):
        return True
    guessed = {guess.field for guess in guesses}
    return record.marks[-1] in guesses and all(mark in guesses for mark in record.marks if mark.field in guessed)


def name_of(record: TrainingExample) -> int:
    """Name a record by where its last mark starts. Its earlier marks may be headings that others share."""
    return record.marks[-1].start


def trusted_guesses(evidence: Evidence) -> list[Mark]:
    """Give the row's guesses that may become marks along with the new one. The others stay guesses.

    The row may be cut wrongly, so the markup must agree: a guess is in this record, and where its field was marked.
    """
    mark = evidence.mark
    marked = [other for record in evidence.records for other in record.marks]
    trusted = []
    for name in dict.fromkeys(guess.field for guess in evidence.guesses):
        guesses = [guess for guess in evidence.guesses if guess.field == name]
        models = [other for other in marked if other.field == name][:MOST_COMPARED_MARKS]
        is_touched = name == mark.field or any(map(mark.overlaps, guesses))
        if is_touched or _is_borne_out(evidence, guesses[:MOST_COMPARED_MARKS], models):
            trusted += guesses
    return trusted


def fields_of_headings(evidence: Evidence) -> set[str]:
    """Give the fields that the nearest record above has in what may be a heading of the new mark too."""
    above = [record for record in evidence.records if record.marks[0].start < evidence.mark.start]
    if not above:
        return set()
    nearest = max(above, key=name_of)
    earlier = [mark for mark in nearest.marks[:MOST_COMPARED_MARKS] if mark.field != evidence.mark.field]
    return {mark.field for mark in earlier if evidence.compare_with(mark) is not Belonging.APART}


def _is_borne_out(evidence: Evidence, guesses: list[Mark], models: list[Mark]) -> bool:
    verdict = evidence.compare_with(guesses[-1])
    if verdict is Belonging.APART or (verdict is Belonging.UNSURE and not evidence.was_guessed):
        return False
    # A heading alone would be learned as a row. And the field may have been marked on another copy of the page.
    is_heading = evidence.was_guessed and not evidence.is_within_row
    if is_heading or not models:
        return True
    return any(model == guess or are_twins(evidence.page, model, guess) for model, guess in product(models, guesses))


def _judge(evidence: Evidence, record: TrainingExample) -> Belonging:
    own = [mark for mark in record.marks if mark.field == evidence.mark.field]
    others = [mark for mark in record.marks if mark.field != evidence.mark.field]
    if not own:
        return _judge_new_field(evidence, record, others)
    is_twin = any(are_twins(evidence.page, mark, evidence.mark) for mark in own[-MOST_COMPARED_MARKS:])
    if not evidence.is_further:
        return _judge_correction(evidence, record, others, is_twin)
    if is_twin:
        return _judge_item(evidence, record, others)
    return _judge_new_field(evidence, record, record.marks)


def _judge_new_field(evidence: Evidence, record: TrainingExample, marks: Sequence[Mark]) -> Belonging:
    verdict = _by_markup(evidence, marks)
    is_proven = evidence.is_row_proven_for(record)
    if evidence.is_in_row_of(record):
        if verdict is Belonging.APART and not is_proven:
            return Belonging.UNSURE
        return Belonging.SAME
    if verdict is Belonging.UNSURE and is_proven:
        return Belonging.APART
    return verdict


def _judge_correction(evidence: Evidence, record: TrainingExample, others: list[Mark], is_twin: bool) -> Belonging:
    """The record has the field already. The new mark is a better one, or else the same field of another record."""
    if not evidence.is_in_row_of(record):
        if (
            others
            and not is_twin
            and not _is_far_below(evidence, record)
            and _by_markup(evidence, others) is Belonging.SAME
        ):
            return Belonging.UNSURE
        return Belonging.APART
    if not is_twin:
        return Belonging.SAME
    # The row may be a box of several records, and what stands before both marks its heading.
    verdict = _by_markup(evidence, others) if others else Belonging.UNSURE
    if verdict is Belonging.SAME and record.marks[-1].field == evidence.mark.field:
        return Belonging.UNSURE
    return verdict


def _is_far_below(evidence: Evidence, record: TrainingExample) -> bool:
    """Tell whether more lines lie between the record and the new mark than the record has itself."""
    text = evidence.page.text
    start = record.marks[0].start
    end = record.marks[-1].end
    return text.count("\n", end, evidence.mark.start) > text.count("\n", start, end) + 1


def _judge_item(evidence: Evidence, record: TrainingExample, others: list[Mark]) -> Belonging:
    """Items of one list look alike, as do those of two records, so only the record's other fields can tell."""
    if others:
        return _judge_new_field(evidence, record, others)
    if evidence.is_in_row_of(record):
        return Belonging.SAME
    if evidence.compare_with(record.marks[-1]) is Belonging.APART:
        return Belonging.APART
    return Belonging.UNSURE


def _by_markup(evidence: Evidence, marks: Sequence[Mark]) -> Belonging:
    """A heading goes with any mark below it, so agreement counts only with the last mark, which is the record's own."""
    *earlier, last = marks[-MOST_COMPARED_MARKS:]
    verdict = evidence.compare_with(last)
    if verdict is not Belonging.APART and any(evidence.compare_with(mark) is Belonging.APART for mark in earlier):
        return Belonging.APART if verdict is Belonging.UNSURE else Belonging.UNSURE
    return verdict


def _distance(one: Mark, other: Mark) -> int:
    return max(one.start - other.end, other.start - one.end)
