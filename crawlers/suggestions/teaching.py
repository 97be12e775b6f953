"""Marks a few rows of a table as a person would: a typical one first, and then those that are not yet read right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from crawlers.errors import FieldmarkError
from crawlers.patterns.marks import Mark
from crawlers.suggestions.tables import Field, Table
from crawlers.training import TrainingExample, TrainingSet, list_extractor_of

MOST_MARKED_ROWS = 5
MOST_TRIALS = 7

# A field's name, and its text without white space.
Value = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Trial:
    """What comes of marking some rows."""

    marked: tuple[int, ...]
    training_set: TrainingSet
    # The share of values on which the table and the records agree.
    agreement: float
    # By row: the fields whose values in the table no record has.
    missed: dict[int, frozenset[str]]


def mark_rows(table: Table, fields: Sequence[Field]) -> TrainingSet | None:
    """Give marks from which the table's fields are learned. None if nothing can be learned from them."""
    if not fields:
        return None
    unmarked = _without_marks(table, fields)
    to_mark = [field for field in fields if field.name != field.column.own_field]
    if not to_mark:
        return unmarked

    values = _values_by_row(to_mark)
    missed = {number: frozenset(name for name, _ in own) for number, own in values.items()}
    best = Trial((), unmarked, 0.0, missed)
    tried: set[int] = set()
    while len(tried) < MOST_TRIALS and len(best.marked) < MOST_MARKED_ROWS:
        number = _row_to_mark(best.missed, tried)
        if number is None:
            break
        tried.add(number)
        try:
            training_set = best.training_set.with_example(_example(table, to_mark, number, unmarked))
            trial = _try(training_set, (*best.marked, number), values)
        except FieldmarkError:
            continue
        if trial.agreement > best.agreement:
            best = trial
    if not best.marked:
        return None
    return best.training_set.without_fields({field.name for field in to_mark} - best.training_set.marked_fields)


def _without_marks(table: Table, fields: Sequence[Field]) -> TrainingSet:
    own = [field.name for field in fields if field.name == field.column.own_field]
    return TrainingSet.start(
        table.document,
        types={field.name: field.type for field in fields},
        keeps_field_order=True,
        many=tuple(field.name for field in fields if field.column.is_list),
        keeps_own_fields=True if own else None,
        removed_fields=tuple(name for name in table.document.fields if own and name not in own),
    )


def _values_by_row(fields: Sequence[Field]) -> dict[int, list[Value]]:
    values: dict[int, list[Value]] = {}
    for field in fields:
        for number, cell in field.column.cells.items():
            values.setdefault(number, []).append(_value(field.name, cell.whole_text))
    return dict(sorted(values.items()))


def _value(name: str, text: str) -> Value:
    return name, "".join(text.split())


def _row_to_mark(missed: dict[int, frozenset[str]], tried: Iterable[int]) -> int | None:
    """Choose a row of the kind in which most values are missed."""
    candidates = {number: names for number, names in missed.items() if number not in tried}
    counts = Counter(candidates.values())
    return max(candidates, key=lambda number: counts[candidates[number]] * len(candidates[number]), default=None)


def _example(table: Table, fields: Sequence[Field], number: int, unmarked: TrainingSet) -> TrainingExample:
    marks = []
    for field in fields:
        cell = field.column.cells.get(number)
        if cell:
            marks += [Mark(field.name, piece.part, piece.start, piece.end) for piece in (cell, *cell.further)]
    return TrainingExample(
        unmarked.list_snapshot or table.document.rows[number],
        tuple(marks),
        suggested=frozenset(field.name for field in fields),
    )


def _try(training_set: TrainingSet, marked: tuple[int, ...], values: dict[int, list[Value]]) -> Trial:
    extractor = list_extractor_of(training_set, "UTC")
    extractor = replace(extractor, types=dict.fromkeys(extractor.types, "text"))
    records = extractor.read(training_set.document).records
    read = Counter(_value(name, text) for record in records for name, text in record.text.items())
    expected = Counter(value for own in values.values() for value in own)
    agreement = 2 * (read & expected).total() / (read.total() + expected.total())
    missed = {
        number: frozenset(name for name, text in own if (name, text) not in read) for number, own in values.items()
    }
    return Trial(marked, training_set, agreement, {number: names for number, names in missed.items() if names})
