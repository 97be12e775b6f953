"""A page's lists as tables, the likeliest first.

page_lists     all that may be a list: alike elements, runs of siblings, lines
page_pieces    the texts that a visitor sees in a row, and their labels
page_columns   those pieces, lined up
page_headings  the heads of columns, the headings of groups, and captions
page_ranking   which of the possible lists hold records
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from crawlers.formats import Document, Element, Page
from crawlers.patterns.marks import PAGE
from crawlers.suggestions.page_columns import PieceColumn, line_up
from crawlers.suggestions.page_headings import caption_of, carry_down, find_head_rows, head_of, heading_columns
from crawlers.suggestions.page_pieces import Piece, pieces_of_rows
from crawlers.suggestions.page_ranking import CORE_SHARE, ranked_lists
from crawlers.suggestions.tables import Cell, Column, Table

MOST_TABLES = 6
# A column that fewer of the rows have is left out.
LEAST_FULLNESS = 0.05


def page_tables(document: Document) -> list[Table]:
    page = document.page
    assert page
    lists = [one for one in ranked_lists(page) if not one.is_in_margin]
    return [_table_of(document, page, one.rows) for one in lists[:MOST_TABLES]]


def _table_of(document: Document, page: Page, rows: list[Element]) -> Table:
    by_row = pieces_of_rows(page, rows)
    heads = find_head_rows(rows, by_row)
    head_row = by_row[min(heads)] if heads else []
    kept = [number for number in range(len(rows)) if number not in heads]
    columns = line_up(page, [by_row[number] for number in kept])
    records = _records_among(columns, len(kept))
    rows = [rows[kept[number]] for number in records]
    for column in columns:
        column.pieces = {new: column.pieces[old] for new, old in enumerate(records) if old in column.pieces}
    columns = [column for column in columns if len(column.pieces) > LEAST_FULLNESS * len(rows)]
    if columns:
        carry_down(page, columns[0], len(rows))
    above = heading_columns(page, rows)
    finished = [_finish(page, column, "") for column in above]
    for column in columns:
        number, pieces = next(iter(column.pieces.items()))
        finished.append(_finish(page, column, head_of(page, pieces[0], rows[number], head_row)))
    return Table(document, len(rows), finished, caption_of(page, rows, [column.firsts[0] for column in above]))


def _records_among(columns: Sequence[PieceColumn], row_count: int) -> list[int]:
    """Give the rows that have at least half the columns that most rows have. The others are headings or notes."""
    core = [column for column in columns if len(column.pieces) >= CORE_SHARE * row_count]
    counts = Counter(number for column in core for number in column.pieces)
    least = min(2, len(core)) if len(core) > 2 else 1
    return [number for number in range(row_count) if counts[number] >= least or not core]


def _finish(page: Page, column: PieceColumn, heading: str) -> Column:
    cells = {number: _cell_of(pieces) for number, pieces in column.pieces.items()}
    [(label, _)] = Counter(piece.label for piece in column.firsts).most_common(1)
    [(way, _)] = Counter(piece.way for piece in column.firsts).most_common(1)
    typical = next(piece for piece in column.firsts if piece.way == way)
    around = islice(typical.element.ancestors(), max(1, len(way)))
    names = [name for outer in around for name in outer.get("class").split()]
    is_list = any(cell.further for cell in cells.values())
    return Column(cells, heading, label, tuple(dict.fromkeys(names)), is_list=is_list)


def _cell_of(pieces: Sequence[Piece]) -> Cell:
    first, *further = pieces
    return Cell(PAGE, first.start, first.end, first.text, tuple(_cell_of([piece]) for piece in further))
