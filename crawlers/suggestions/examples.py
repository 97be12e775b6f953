"""Marks a few rows of a table as a person would: typical ones first, and then those that are not yet read right."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from crawlers.errors import FieldmarkError
from crawlers.formats.limits import spread
from crawlers.patterns.marks import Mark
from crawlers.results import Result
from crawlers.suggestions.tables import Field, Table
from crawlers.training import SAMPLE_ROWS, TrainingExample, TrainingSet, list_extractor_of
from crawlers.training.excerpts import Excerpt, excerpt_of
from crawlers.training.training_set import Snapshot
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
class _Target:
    """The values that marks should give, and the rows in which they are looked for."""

    table: Table
    # The fields that need marks.
    fields: list[Field]
    unmarked: TrainingSet
    # The page, unless the marks are made on rows. Of a long page only an excerpt is read.
    snapshot: Snapshot | None
    excerpt: Excerpt | None
    # By row.
    values: dict[int, list[Value]]

    @property
    def counts(self) -> Counter[Value]:
        return Counter(value for values in self.values.values() for value in values)


@dataclass(frozen=True, slots=True)
class _Attempt:
    """What comes of marking some rows."""

    training_set: TrainingSet
    result: Result
    # The share of values on which the table and the records agree.
    agreement: float
    # By row: the fields whose values in the table no record has.
    missed: dict[int, frozenset[str]]


def mark_rows(table: Table, fields: Sequence[Field]) -> TrainingSet | None:
    """Give marks from which the table's fields are learned. None if nothing can be learned from them."""
    if not fields:
        return None
    target = _target_for(table, fields)
    if not target.fields:
        return target.unmarked
    best = _best_attempt(target, fields[0])
    if best is None:
        return None

    troublesome = _troublesome_fields(fields[MAIN_FIELDS:], target.counts, best.result)
    if troublesome:
        plainer = _target_for(table, _without_trouble(fields, troublesome, best.result))
        retried = _best_attempt(plainer, fields[0])
        if retried and len(retried.result.records) > len(best.result.records):
            target = plainer
            best = retried
    never_marked = {field.name for field in target.fields} - best.training_set.marked_fields
    return replace(best.training_set.without_fields(never_marked), answers=_stated_answers(table, best.result))


# What is to be learned


def _target_for(table: Table, fields: Sequence[Field]) -> _Target:
    unmarked = TrainingSet.start(
        table.document,
        types={field.name: field.type for field in fields},
        keeps_field_order=True,
        many=tuple(field.name for field in fields if field.column.is_list),
    )
    snapshot = unmarked.list_snapshot
    # Finished records are marked as rows, also on a page, if a field is to have another name than its own.
    if any(field.column.own_field for field in fields):
        kept = [field.name for field in fields if field.name == field.column.own_field]
        removed = tuple(name for name in table.document.fields if name not in kept)
        unmarked = replace(unmarked, keeps_own_fields=True, removed_fields=removed)
        snapshot = None

    to_mark = [field for field in fields if field.name != field.column.own_field]
    rows = sorted({row for field in to_mark for row in field.column.cells})
    excerpt = None
    if snapshot:
        some = rows[:FIRST_TRIED_ROWS] + spread(rows[FIRST_TRIED_ROWS:], FURTHER_TRIED_ROWS)
        excerpt = excerpt_of(snapshot, [(mark.start, mark.end) for row in some for mark in _marks_in(row, to_mark)])
        if excerpt:
            rows = some
    else:
        rows = [row for row in rows if row < SAMPLE_ROWS]
    return _Target(table, to_mark, unmarked, snapshot, excerpt, {row: _values_in(row, to_mark) for row in rows})


def _marks_in(row: int, fields: Sequence[Field]) -> tuple[Mark, ...]:
    marks = []
    for field in fields:
        cell = field.column.cells.get(row)
        if cell:
            marks += [Mark(field.name, piece.part, piece.start, piece.end) for piece in (cell, *cell.further)]
    return tuple(marks)


def _values_in(row: int, fields: Sequence[Field]) -> list[Value]:
    return [_value(field, field.column.cells[row].whole_text) for field in fields if row in field.column.cells]


def _value(field: Field, text: str) -> Value:
    """An address is not compared, since the table has only the words that lead to it."""
    if field.column.is_address:
        return field.name, ""
    return field.name, _without_spaces(text)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


# Choosing the rows


def _best_attempt(target: _Target, main_field: Field) -> _Attempt | None:
    """Mark two typical rows, so that a person can take one back, and then more for as long as that helps."""
    missed = {row: frozenset(name for name, _ in values) for row, values in target.values.items()}
    doubtful = _doubtful_rows(target, main_field)
    tried: set[int] = set()
    marked: tuple[int, ...] = ()
    best = None
    failures = 0
    while failures < MOST_FAILURES or (best is None and failures < MOST_MARKED_ROWS):
        rows = _rows_to_mark(missed, tried | doubtful)
        if not rows or len(marked) == MOST_MARKED_ROWS:
            break
        chosen = rows[:1]
        if not tried and len(rows) > 2:
            chosen.append(rows[len(rows) // 2])
        tried.update(chosen)
        attempt = _attempt(target, (*marked, *chosen))
        if attempt is None or (best and attempt.agreement <= best.agreement):
            failures += 1
        else:
            best = attempt
            marked += tuple(chosen)
            missed = attempt.missed
    return best


def _attempt(target: _Target, rows: Sequence[int]) -> _Attempt | None:
    """Mark the rows, learn, and compare the records with the table. None if none of its values comes out."""
    try:
        training_set = _with_examples(target, rows)
        result = _learn_and_read(training_set, target.excerpt)
    except FieldmarkError:
        return None
    # A row that waits only for a value has been cut right, and marking it would not help.
    records = [*result.records, *(held.record for held in result.held if held.record)]
    read: Counter[Value] = Counter()
    for field in target.fields:
        read.update(_value(field, record.text[field.name]) for record in records if field.name in record.text)
    expected = target.counts
    agreement = 2 * (read & expected).total() / (read.total() + expected.total())
    if not agreement:
        return None
    missed = {}
    for row, values in target.values.items():
        names = frozenset(name for name, text in values if (name, text) not in read)
        if names:
            missed[row] = names
    return _Attempt(training_set, result, agreement, missed)


def _with_examples(target: _Target, rows: Sequence[int]) -> TrainingSet:
    training_set = target.unmarked
    names = frozenset(field.name for field in target.fields)
    for row in rows:
        marked_on = target.snapshot or target.table.document.rows[row]
        example = TrainingExample(marked_on, _marks_in(row, target.fields), suggested=names)
        training_set = training_set.with_example(example)
    return training_set


def _learn_and_read(training_set: TrainingSet, excerpt: Excerpt | None) -> Result:
    if excerpt:
        examples = tuple(map(excerpt.in_excerpt, training_set.examples))
        training_set = replace(training_set, snapshots=(excerpt.snapshot,), examples=examples)
    return list_extractor_of(training_set, "UTC").read(training_set.document)


def _doubtful_rows(target: _Target, main_field: Field) -> set[int]:
    """Find the rows that lack the main field or most of the usual ones, or have a value that is not understood.

    A marked row is never held, so these are left for a person.
    """
    rows = set(target.values)
    usual = [field for field in target.fields if 2 * len(rows & field.column.cells.keys()) > len(rows)]
    doubtful = {row for row in rows if 2 * sum(row in field.column.cells for field in usual) < len(usual)}
    if main_field in usual:
        doubtful |= rows - main_field.column.cells.keys()
    for field in target.fields:
        doubtful |= _rows_not_understood(field, rows, target.table.document.language)
    if doubtful == rows:
        return set()
    return doubtful


def _rows_not_understood(field: Field, rows: set[int], language: str | None) -> set[int]:
    """Find the few rows in which a typed field has digits and still no value."""
    if field.type in ("text", "link") or field.column.is_list:
        return set()
    texts = {row: cell.whole_text for row, cell in field.column.cells.items() if row in rows}
    forms = parse_column(list(texts.values()), field.type, language)
    failed = [row for row, form in zip(texts, forms, strict=True) if form is None]
    if len(failed) >= MOST_DOUBTFUL * len(texts):
        return set()
    return {row for row in failed if any(map(str.isdecimal, texts[row]))}


def _rows_to_mark(missed: dict[int, frozenset[str]], tried: Collection[int]) -> list[int]:
    """Give the rows of the kind in which most values are missed."""
    kinds: dict[frozenset[str], list[int]] = {}
    for row, names in missed.items():
        if row not in tried:
            kinds.setdefault(names, []).append(row)
    if not kinds:
        return []
    return kinds[max(kinds, key=lambda names: len(names) * len(kinds[names]))]


# Fields that cause rows to be held


def _troublesome_fields(lesser: Sequence[Field], expected: Collection[Value], result: Result) -> set[str]:
    """Name the lesser fields for which many rows are held."""
    blamed: Counter[str] = Counter()
    for held in result.held:
        if held.doubted:
            blamed.update(held.doubted)
        elif held.field:
            blamed[held.field] += 1
        else:
            blamed.update(name for name, text in held.text.items() if (name, _without_spaces(text)) not in expected)
    names = {field.name for field in lesser if blamed[field.name]}
    if sum(blamed[name] for name in names) < MOST_HELD * len(result.counted):
        return set()
    return names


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
