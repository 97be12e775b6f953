"""Suggested marks on a new crawler's draft: beginning with them, doing without them, and having them back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from crawlers import Document, FieldmarkError
from crawlers.suggestions import FieldNames, suggest_marks, tables_of
from crawlers.training import TrainingSet
from webapp.services.marking.fields import list_field_names


def training_set_for(document: Document, wanted: Mapping[str, str] | None = None) -> TrainingSet:
    """Begin with the suggested marks, or with none if there is no suggestion. `wanted` has the only fields to give."""
    with suppress(FieldmarkError):
        suggestion = suggest_marks(document, field_names(wanted))
        if suggestion:
            return suggestion
    return TrainingSet.start(document)


def field_names(wanted: Mapping[str, str] | None = None) -> FieldNames:
    return FieldNames({field.name: field.type for field in list_field_names()}, dict(wanted or {}))


def without_marks(training_set: TrainingSet) -> TrainingSet:
    """Keep only what is known of the source itself: its sample, its further pages and its language."""
    return TrainingSet(
        training_set.sample, training_set.snapshots, next_link=training_set.next_link, language=training_set.language
    )


def with_suggestion(training_set: TrainingSet, table_number: int | None = None) -> TrainingSet:
    """Put a suggestion in the place of all marks: for one of the page's lists, or for the likeliest."""
    document = training_set.document
    table = None
    if table_number is not None:
        table = tables_of(document)[table_number]
    suggestion = suggest_marks(document, field_names(), table)
    if suggestion is None:
        raise FieldmarkError("Fieldmark finds no columns to suggest here. Mark the fields of one row yourself.")
    return replace(
        suggestion,
        sample=training_set.sample,
        snapshots=training_set.snapshots,
        next_link=training_set.next_link,
        language=training_set.language,
    )
