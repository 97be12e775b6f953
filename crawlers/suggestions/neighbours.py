"""Marks the fields that a person wants, and the columns beside them if it takes those to cut them right."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crawlers.field_names import removed_name
from crawlers.suggestions.examples import mark_rows
from crawlers.suggestions.tables import Cell, Field, Table
from crawlers.training import SAMPLE_ROWS, TrainingSet, list_extractor_of

# Cells are neighbours if at most so many characters stand between them.
WIDEST_GAP = 12


def mark_wanted(table: Table, wanted: Sequence[Field], others: Sequence[Field]) -> TrainingSet | None:
    """Neighbours are taken from the `others`. They are marked as removed fields, which are not published."""
    plain = mark_rows(table, wanted)
    # A page's elements mostly part its columns already.
    if plain is None or table.document.page:
        return plain
    neighbours = [replace(field, name=removed_name(field.name)) for field in others if _is_neighbour(field, wanted)]
    mistakes = _count_mistakes(plain, wanted) if neighbours else 0
    if not mistakes:
        return plain
    helped = mark_rows(table, [*wanted, *neighbours])
    if helped and _count_mistakes(helped, wanted) < mistakes:
        return helped
    return plain


def _is_neighbour(other: Field, wanted: Sequence[Field]) -> bool:
    column = other.column
    if column.is_list or column.is_address or column.own_field:
        return False
    gaps = []
    for field in wanted:
        for row in column.cells.keys() & field.column.cells.keys():
            one = column.cells[row]
            if one.part == field.column.cells[row].part:
                gaps.append(_gap(one, field.column.cells[row]))
    return bool(gaps) and 0 <= min(gaps) <= WIDEST_GAP


def _gap(one: Cell, other: Cell) -> int:
    """It is negative if they overlap."""
    return max(one.start - other.end, other.start - one.end)


def _count_mistakes(training_set: TrainingSet, wanted: Sequence[Field]) -> int:
    """Count the table's values that no record has, and the records' values that the table has not."""
    result = list_extractor_of(training_set, "UTC").read(training_set.document)
    records = [*result.records, *(held.record for held in result.held if held.record)]
    mistakes = 0
    for field in wanted:
        cells = [cell for row, cell in field.column.cells.items() if row < SAMPLE_ROWS]
        values = Counter(tuple(cell.whole_text.split()) for cell in cells)
        values.subtract(tuple(record.text[field.name].split()) for record in records if field.name in record.text)
        mistakes += sum(map(abs, values.values()))
    return mistakes
