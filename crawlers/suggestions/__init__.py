"""Suggests a source's list and its fields before anything is marked.

The source's lists are lined up as tables, texts that share a template are cut, and the useful columns get names and
types. A few rows are then marked as a person would mark them, and learned like any other marks.
"""

from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.formats import Document, obstacle
from crawlers.suggestions.cutting.templates import cut_columns
from crawlers.suggestions.data_tables import data_tables
from crawlers.suggestions.feed_tables import feed_tables
from crawlers.suggestions.naming.fields import choose_fields
from crawlers.suggestions.neighbours import mark_wanted
from crawlers.suggestions.pages.tables import page_tables
from crawlers.suggestions.tables import FieldNames, Table
from crawlers.training import TrainingSet

__all__ = ["FieldNames", "NoList", "Table", "require_marks", "suggest_marks", "tables_of"]


class NoList(FieldmarkError):
    """The source has nothing to suggest."""


def suggest_marks(document: Document, names: FieldNames, table: Table | None = None) -> TrainingSet | None:
    """Mark a few rows of one of the document's tables, by default the likeliest that has any fields."""
    for tried in [table] if table else tables_of(document):
        cut = cut_columns(tried)
        others = choose_fields(cut, FieldNames()) if names.wanted else []
        training_set = mark_wanted(cut, choose_fields(cut, names), others)
        if training_set:
            return training_set
    return None


def require_marks(document: Document, language: str | None, list_path: tuple[str, ...] = ()) -> TrainingSet:
    """Give the marks that `"examples": "suggested"` stands for, or say why there are none."""
    document = replace(document, language=language or document.language)
    tables = [table for table in tables_of(document) if not list_path or table.document.list_path == list_path]
    training_set = next(filter(None, (suggest_marks(document, FieldNames(), table) for table in tables)), None)
    if training_set is None:
        raise NoList(
            obstacle(document) or "No list was found in this source, so there is nothing to suggest. Mark a row."
        )
    return replace(training_set, language=language or "")


def tables_of(document: Document) -> list[Table]:
    """Give the document's lists, the likeliest first."""
    if document.page:
        return page_tables(document)
    if document.tree is not None or document.list_path:
        return data_tables(document)
    return feed_tables(document)
