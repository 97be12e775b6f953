"""Finds a page's lists, and lines up the cells of their rows."""

from collections import defaultdict

from crawlers.formats import Document
from crawlers.pages.likeliest import likeliest_list
from crawlers.pages.lists import lines_of
from crawlers.patterns.marks import PAGE
from crawlers.suggestions.tables import Cell, Column, Table


def page_tables(document: Document) -> list[Table]:
    page = document.page
    assert page
    rows = likeliest_list(page)
    if not rows:
        return []
    cells: dict[int, dict[int, Cell]] = defaultdict(dict)
    for number, row in enumerate(rows):
        for line, (start, end) in enumerate(lines_of(page, row)):
            cells[line][number] = Cell(PAGE, start, end, page.text[start:end])
    return [Table(document, len(rows), [Column(own) for own in cells.values()])]
