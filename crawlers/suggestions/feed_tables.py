"""A feed's or a calendar's rows as a table, with a column for each part that a person may want."""

from collections import defaultdict

from crawlers.formats import Document
from crawlers.formats.parts import MAIN_PARTS
from crawlers.suggestions.tables import Cell, Column, Table

# These are one thing each, or a list of such, whatever signs they have.
WHOLE_PARTS = ("categories", "published")


def feed_tables(document: Document) -> list[Table]:
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)
    for number, row in enumerate(document.rows):
        for part, text in row.parts.items():
            if text.strip():
                cells[part][number] = Cell(part, 0, len(text), text)
    if not cells:
        return []
    parts = list(document.fields) or list(dict.fromkeys([*MAIN_PARTS, *cells]))
    columns = [_column(document, part, cells[part]) for part in parts if part in cells]
    return [Table(document, len(document.rows), columns)]


def _column(document: Document, part: str, cells: dict[int, Cell]) -> Column:
    if document.fields:
        return Column(cells, markup_names=(part,), own_field=part, is_whole=part != "description")
    # The texts of an element that an item has several times are joined by line breaks.
    is_repeated = part not in MAIN_PARTS and any("\n" in cell.text for cell in cells.values())
    return Column(cells, markup_names=(part,), is_whole=part in WHOLE_PARTS or is_repeated)
