"""Suggests a source's list and its fields before anything is marked.

The source's lists are lined up as tables, texts that share a template are cut, and the useful columns get names and
types. A few rows are then marked as a person would mark them, and learned like any other marks.
"""

from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.suggestions.data_tables import data_tables
from crawlers.suggestions.feed_tables import feed_tables
from crawlers.suggestions.fields import choose_fields
from crawlers.suggestions.page_tables import page_tables
from crawlers.suggestions.tables import FieldNames, Table
from crawlers.suggestions.teaching import mark_rows
from crawlers.suggestions.templates import cut_columns
from crawlers.training import TrainingSet, extractor_of

__all__ = ["FieldNames", "Table", "suggest", "suggest_marks", "tables_of"]


def suggest(document: Document) -> Extractor | None:
    """Give an extractor for the document's list, with no example. None if it has no list."""
    training_set = suggest_marks(document, FieldNames())
    if training_set is None:
        return None
    return extractor_of(training_set, "UTC")


def suggest_marks(document: Document, names: FieldNames, table: Table | None = None) -> TrainingSet | None:
    """Mark a few rows of one of the document's tables, by default the likeliest that has any fields."""
    for tried in [table] if table else tables_of(document):
        cut = cut_columns(tried)
        training_set = mark_rows(cut, choose_fields(cut, names))
        if training_set:
            return training_set
    return None


def tables_of(document: Document) -> list[Table]:
    """Give the document's lists, the likeliest first."""
    if document.page:
        return page_tables(document)
    if document.tree is not None or document.list_path:
        return data_tables(document)
    return feed_tables(document)
