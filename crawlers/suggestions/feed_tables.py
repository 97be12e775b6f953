"""A feed's or a calendar's rows as a table."""

from collections import defaultdict

from crawlers.formats import Document
from crawlers.suggestions.tables import Cell, Column, Table


def feed_tables(document: Document) -> list[Table]:
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)
    for number, row in enumerate(document.rows):
        for part, text in row.parts.items():
            if text.strip():
                cells[part][number] = Cell(part, 0, len(text), text)
    columns = [Column(own, markup_names=(part,)) for part, own in cells.items()]
    return [Table(document, len(document.rows), columns)]
