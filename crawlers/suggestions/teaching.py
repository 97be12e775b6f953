"""Marks a few rows of a table as a person would: typical ones first, and then those that are not yet read right."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from crawlers.errors import FieldmarkError
from crawlers.formats.limits import spread
from crawlers.patterns.marks import Mark
from crawlers.results import Result
from crawlers.suggestions.tables import Field, Table
from crawlers.training import SAMPLE_ROWS, TrainingExample, TrainingSet, list_extractor_of
from crawlers.training.excerpts import excerpt_of
from crawlers.values import parse_column

MOST_MARKED_ROWS = 5
# So many rows may be tried in vain.
MOST_FAILURES = 2
# Of a long page, only the first rows and some further ones are read while marks are tried.
FIRST_TRIED_ROWS = 30
FURTHER_TRIED_ROWS = 20
# The fields after these are not worth it if they hold such a share of the rows.
MAIN_FIELDS = 3
MOST_HELD = 0.15
# If more of a column's values are not understood, they wait for one answer and are no exceptions.
MOST_DOUBTFUL = 0.3

_STATED_ORDER = re.compile(r"\b(?:(?P<mdy>mm[/.-]dd)|(?P<dmy>dd[/.-]mm))[/.-]yy", re.IGNORECASE)

# A field's name, and its text without white space.
Value = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Trial:
    """What comes of marking some rows."""

    marked: tuple[int, ...]
    result: Result
    # The share of values on which the table and the records agree.
    agreement: float
    # By row: the fields whose values in the table no record has.
    missed: dict[int, frozenset[str]]


def mark_rows(table: Table, fields: Sequence[Field]) -> TrainingSet | None:
    """Give marks from which the table's fields are learned. None if nothing can be learned from them."""
    if not fields:
        return None
    teacher = _Teacher(table, fields)
    if not teacher.to_mark:
        return teacher.unmarked
    best = teacher.best_trial()
    if best is None:
        return None

    troublesome = teacher.troublesome_fields(best)
    if troublesome:
        plainer = _Teacher(table, _without_trouble(fields, troublesome, best.result))
        retried = plainer.best_trial()
        if retried and len(retried.result.records) > len(best.result.records):
            teacher = plainer
            best = retried
    training_set = teacher.marked(best.marked)
    unmarked = {field.name for field in teacher.to_mark} - training_set.marked_fields
    return replace(training_set.without_fields(unmarked), answers=_stated_answers(table, best.result))


class _Teacher:
    def __init__(self, table: Table, fields: Sequence[Field]) -> None:
        self._table = table
        self._fields = fields
        self.to_mark = [field for field in fields if field.name != field.column.own_field]
        own = [field.name for field in fields if field.name == field.column.own_field]
        # Finished records are marked as rows, also on a page, if a field is to have another name than its own.
        self._has_finished_rows = any(field.column.own_field for field in fields)
        removed = tuple(name for name in table.document.fields if name not in own)
        self.unmarked = TrainingSet.start(
            table.document,
            types={field.name: field.type for field in fields},
            keeps_field_order=True,
            many=tuple(field.name for field in fields if field.column.is_list),
            keeps_own_fields=True if self._has_finished_rows else None,
            removed_fields=removed if self._has_finished_rows else (),
        )

        numbers = sorted({number for field in self.to_mark for number in field.column.cells})
        snapshot = self._snapshot = None if self._has_finished_rows else self.unmarked.list_snapshot
        self._excerpt = None
        if snapshot:
            some = numbers[:FIRST_TRIED_ROWS] + spread(numbers[FIRST_TRIED_ROWS:], FURTHER_TRIED_ROWS)
            self._excerpt = excerpt_of(snapshot, [(mark.start, mark.end) for one in some for mark in self._marks(one)])
            if self._excerpt:
                numbers = some
        else:
            numbers = [number for number in numbers if number < SAMPLE_ROWS]
        self._values = {number: self._values_in(number) for number in numbers}
        self._expected = Counter(value for values in self._values.values() for value in values)

    def best_trial(self) -> Trial | None:
        """Mark two typical rows, so that a person can take one back, and then more for as long as that helps."""
        missed = {number: frozenset(name for name, _ in values) for number, values in self._values.items()}
        doubtful = self._doubtful_rows()
        tried: set[int] = set()
        best = None
        failures = 0
        while failures < MOST_FAILURES or (best is None and failures < MOST_MARKED_ROWS):
            rows = _rows_to_mark(missed, tried | doubtful)
            if not rows:
                break
            chosen = rows[:1]
            if not tried and len(rows) > 2:
                chosen.append(rows[len(rows) // 2])
            tried.update(chosen)
            trial = self._try((*(best.marked if best else ()), *chosen))
            if trial is None or trial.agreement <= (best.agreement if best else 0):
                failures += 1
                continue
            best = trial
            missed = trial.missed
            if len(best.marked) == MOST_MARKED_ROWS:
                break
        return best

    def marked(self, numbers: Sequence[int]) -> TrainingSet:
        training_set = self.unmarked
        names = frozenset(field.name for field in self.to_mark)
        for number in numbers:
            marked_on = self._snapshot or self._table.document.rows[number]
            training_set = training_set.with_example(TrainingExample(marked_on, self._marks(number), suggested=names))
        return training_set

    def troublesome_fields(self, trial: Trial) -> set[str]:
        """Name the lesser fields for which many rows are held. A question that one answer settles does not count."""
        blamed: Counter[str] = Counter()
        for held in trial.result.held:
            if held.row in trial.result.unanswered:
                continue
            if held.doubted:
                blamed.update(held.doubted)
            elif held.field:
                blamed[held.field] += 1
            else:
                blamed.update(name for name, text in held.text.items() if _value(name, text) not in self._expected)
        lesser = [field.name for field in islice(self._fields, MAIN_FIELDS, None) if blamed[field.name]]
        if sum(blamed[name] for name in lesser) < MOST_HELD * len(trial.result.counted):
            return set()
        return set(lesser)

    def _doubtful_rows(self) -> set[int]:
        """Find the rows that lack the first field or most of the usual ones, or have a value that is not understood.

        A marked row is never held, so these are left for a person.
        """
        numbers = self._values.keys()
        usual = [field for field in self.to_mark if 2 * len(numbers & field.column.cells.keys()) > len(numbers)]
        doubtful = {one for one in numbers if 2 * sum(one in field.column.cells for field in usual) < len(usual)}
        if self._fields[0] in usual:
            doubtful |= numbers - self._fields[0].column.cells.keys()
        for field in self.to_mark:
            if field.type in ("text", "link") or field.column.is_list:
                continue
            cells = {number: cell for number, cell in field.column.cells.items() if number in numbers}
            texts = [cell.whole_text for cell in cells.values()]
            forms = parse_column(texts, field.type, self._table.document.language)
            failed = {number for number, form in zip(cells, forms, strict=True) if form is None}
            if len(failed) < MOST_DOUBTFUL * len(cells):
                doubtful |= {number for number in failed if any(map(str.isdecimal, cells[number].whole_text))}
        if doubtful == numbers:
            return set()
        return doubtful

    def _marks(self, number: int) -> tuple[Mark, ...]:
        marks = []
        for field in self.to_mark:
            cell = field.column.cells.get(number)
            if cell:
                marks += [Mark(field.name, piece.part, piece.start, piece.end) for piece in (cell, *cell.further)]
        return tuple(marks)

    def _values_in(self, number: int) -> list[Value]:
        """An address is not compared, since the table has only the words that lead to it."""
        values = []
        for field in self.to_mark:
            cell = field.column.cells.get(number)
            if cell:
                values.append(_value(field.name, "" if field.column.is_address else cell.whole_text))
        return values

    def _try(self, numbers: tuple[int, ...]) -> Trial | None:
        try:
            training_set = self.marked(numbers)
            if self._excerpt:
                examples = tuple(map(self._excerpt.in_excerpt, training_set.examples))
                training_set = replace(training_set, snapshots=(self._excerpt.snapshot,), examples=examples)
            result = list_extractor_of(training_set, "UTC").read(training_set.document)
        except FieldmarkError:
            return None
        # A row that waits only for a value has been cut right, and marking it would not help.
        records = [*result.records, *(held.record for held in result.held if held.record)]
        read: Counter[Value] = Counter()
        for field in self.to_mark:
            texts = [record.text[field.name] for record in records if field.name in record.text]
            read.update(_value(field.name, "" if field.column.is_address else text) for text in texts)
        agreement = 2 * (read & self._expected).total() / (read.total() + self._expected.total())
        missed = {}
        for number, values in self._values.items():
            names = frozenset(name for name, text in values if (name, text) not in read)
            if names:
                missed[number] = names
        return Trial(numbers, result, agreement, missed)


def _value(name: str, text: str) -> Value:
    return name, "".join(text.split())


def _rows_to_mark(missed: dict[int, frozenset[str]], tried: Collection[int]) -> list[int]:
    """Give the rows of the kind in which most values are missed."""
    kinds: dict[frozenset[str], list[int]] = {}
    for number, names in missed.items():
        if number not in tried:
            kinds.setdefault(names, []).append(number)
    if not kinds:
        return []
    return kinds[max(kinds, key=lambda names: len(names) * len(kinds[names]))]


def _without_trouble(fields: Sequence[Field], troublesome: set[str], result: Result) -> list[Field]:
    """A field whose values are not understood becomes text. One that cannot be cut out safely is left out."""
    mistyped = {name for held in result.held for name in held.doubted}
    kept = []
    for field in fields:
        if field.name not in troublesome:
            kept.append(field)
        elif field.name in mistyped:
            kept.append(replace(field, type="text"))
    return kept


def _stated_answers(table: Table, result: Result) -> dict[str, dict[str, str]]:
    """Answer "3 April or 4 March?" if the page says how it writes dates, as a search form's "MM/DD/YYYY" does."""
    page = table.document.page
    if page is None or not result.questions:
        return {}
    orders = {str(found.lastgroup) for found in _STATED_ORDER.finditer(page.text)}
    if len(orders) != 1:
        return {}
    answers = {}
    for name, question in result.questions.items():
        for _, answer in question.options:
            if answer.get("order") in orders:
                answers[name] = answer
    return answers
