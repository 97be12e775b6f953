"""Chooses the columns that are worth a field, and gives them their names, their types and their order."""

from crawlers.suggestions.tables import Field, FieldNames, Table
from crawlers.values import guess_type

MOST_FIELDS = 12


def choose_fields(table: Table, names: FieldNames) -> list[Field]:
    varying = [column for column in table.columns if len(set(column.texts)) > 1]
    return [
        Field(f"column {number}", guess_type(column.texts, table.document.language), column)
        for number, column in enumerate(varying[:MOST_FIELDS], 1)
    ]
