"""Suggested marks on a new crawler's draft: beginning with them, doing without them, and having them back."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from crawlers import Document, FieldmarkError
from crawlers.suggestions import FieldNames, Table, suggest_marks, tables_of
from crawlers.training import AUTOMATIC, TrainingSet
from crawlers.training.editing import OFFERED
from webapp.models import Draft
from webapp.models.crawlers import QueuedSource
from webapp.services.marking.fields import list_field_names

LONGEST_SAMPLE = 160


@dataclass(frozen=True, slots=True)
class PageList:
    """A list that a page shows, as it is offered."""

    number: int
    label: str
    count: int
    sample: str
    is_current: bool


def training_set_for(document: Document, wanted: Mapping[str, str]) -> TrainingSet:
    """Begin with the suggested marks, or with none if there is no suggestion. `wanted` has the only fields to give."""
    with suppress(FieldmarkError):
        suggestion = suggest_marks(document, field_names(wanted))
        if suggestion:
            return suggestion
    return TrainingSet.start(document)


def field_names(wanted: Mapping[str, str]) -> FieldNames:
    return FieldNames({field.name: field.type for field in list_field_names()}, dict(wanted))


def with_types(names: Sequence[str]) -> dict[str, str]:
    """Give chosen fields the types that their names usually have."""
    if not names:
        return {}
    usual = OFFERED | {field.name: field.type for field in list_field_names()}
    return {name: usual.get(name, AUTOMATIC) for name in names}


def wanted_for(draft: Draft) -> dict[str, str]:
    """Give the fields that were chosen for a source in the queue. Any other has none."""
    return with_types(QueuedSource.objects.filter(draft=draft).values_list("wanted", flat=True).first() or ())


def without_marks(training_set: TrainingSet) -> TrainingSet:
    """Keep only what is known of the source itself: its sample, its further pages and its language."""
    return TrainingSet(
        training_set.sample, training_set.snapshots, next_link=training_set.next_link, language=training_set.language
    )


def on_same_list(document: Document, wanted: Mapping[str, str]) -> TrainingSet:
    """Begin with a suggestion for the very page or list of data that a person has chosen, or with no marks."""
    unmarked = TrainingSet.start(document)
    with suppress(FieldmarkError):
        return with_suggestion(unmarked, wanted)
    return unmarked


def with_suggestion(
    training_set: TrainingSet, wanted: Mapping[str, str], table_number: int | None = None
) -> TrainingSet:
    """Put a suggestion in the place of all marks: for one of the page's lists, or for the likeliest."""
    tables = _tables_in(training_set)
    if table_number is not None:
        tables = [tables[table_number]]
    names = field_names(wanted)
    for table in tables:
        suggestion = suggest_marks(training_set.document, names, table)
        if suggestion:
            return replace(
                suggestion,
                sample=training_set.sample,
                snapshots=training_set.snapshots,
                next_link=training_set.next_link,
                language=training_set.language,
            )
    raise FieldmarkError("Fieldmark finds no columns to suggest here. Mark the fields of one row yourself.")


def list_page_lists(training_set: TrainingSet) -> list[PageList]:
    """Give the lists that the page shows, the likeliest first."""
    examples = [example for example in training_set.examples if example.marked_on == training_set.list_snapshot]
    marked = {(mark.part, mark.start) for example in examples for mark in example.marks}
    found = []
    for number, table in enumerate(_tables_in(training_set)):
        cells = (cell for column in table.columns for cell in column.cells.values())
        is_current = any((cell.part, cell.start) in marked for cell in cells)
        first_row = " · ".join(column.cells[0].text for column in table.columns if 0 in column.cells)
        found.append(PageList(number, table.label, table.row_count, first_row[:LONGEST_SAMPLE], is_current))
    return found


def _tables_in(training_set: TrainingSet) -> list[Table]:
    """Another list of data has other rows, so marks alone cannot lead there."""
    return [table for table in tables_of(training_set.document) if table.document.list_path == training_set.list_path]
