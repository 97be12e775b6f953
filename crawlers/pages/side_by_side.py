"""Tables that are only a layout: each line has several records, in a cell each or under heads that repeat."""

from collections.abc import Iterator, Sequence
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.pages.markup import has_text, language_of, own_children
from crawlers.patterns.marks import Mark
from crawlers.visible.struck import value_types_in

COMPARED_RECORDS = 12
LEAST_RECORDS = 3
COMPARED_LINES = 8


def width_side_by_side(page: Page, cell: Element, marks: Sequence[Mark]) -> int:
    """Give how many cells a record takes, if the cell with the last mark is in such a table. Else give 0."""
    if cell.column is None or cell.parent is None or len(cell.parent.children) < 2:
        return 0
    table = table_of(cell)
    width = _width_of_heads(page, table)
    if width:
        first = cell.parent.children[::width][cell.parent.children.index(cell) // width]
        return width if first.start <= marks[0].start else 0
    if len(marks) > 1 and cell.start <= marks[0].start and _has_like_cells(page, table, cell):
        return 1
    return 0


def records_side_by_side(table: Element, width: int) -> Iterator[list[Element]]:
    """Yield the cells of each record. Heads are none, and records of several cells always have them."""
    for line in islice(_lines_of(table), int(width > 1), None):
        for first in range(0, len(line.children), width):
            cells = line.children[first : first + width]
            if any(cell.tag == "td" and has_text(cell) for cell in cells):
                yield cells


def table_of(cell: Element) -> Element:
    return next((above for above in cell.ancestors() if above.tag == "table"), cell)


def types_in(page: Page, cell: Element) -> list[frozenset[str]]:
    """Give the types of the values in each of a cell's first lines."""
    lines = page.text_of(cell).split("\n", COMPARED_LINES)[:COMPARED_LINES]
    return [value_types_in(line, language_of(page)) for line in lines]


def _lines_of(table: Element) -> Iterator[Element]:
    return (line for section in table.children for line in own_children(section) if line.tag == "tr")


def _width_of_heads(page: Page, table: Element) -> int:
    """Give after how many cells the first line's words come again, as in "Name, Day, Name, Day"."""
    head = next(_lines_of(table), table)
    texts = [page.text_of(cell) for cell in head.children]
    if not all(any(map(str.isalpha, text)) for text in texts) or any(
        "colspan" in cell.attributes for cell in head.children
    ):
        return 0
    width = len(set(texts))
    is_repeated = 1 < width < len(texts) and texts == texts[:width] * (len(texts) // width)
    return width if is_repeated else 0


def _has_like_cells(page: Page, table: Element, marked: Element) -> bool:
    """Tell whether all cells have the marked one's lines: words in some, and a date or the like in the same others."""
    types = types_in(page, marked)
    if all(types) or not any(types):
        return False
    cells = [cell for [cell] in islice(records_side_by_side(table, 1), COMPARED_RECORDS)]
    has_columns = len({cell.column for cell in cells}) > 1
    return has_columns and len(cells) >= LEAST_RECORDS and all(types_in(page, cell) == types for cell in cells)
