"""A page's lists as tables, the likeliest first. Those in its scripts compete with those that it shows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from crawlers.attributes.pages import mark_on
from crawlers.formats import Document, Element, Page
from crawlers.formats.limits import spread
from crawlers.pages.signs import signs_of
from crawlers.patterns.marks import PAGE
from crawlers.suggestions.data_tables import data_tables
from crawlers.suggestions.pages.columns import PieceColumn
from crawlers.suggestions.pages.headings import (
    LONGEST_CAPTION,
    caption_of,
    carry_down,
    head_of,
    heading_columns,
)
from crawlers.suggestions.pages.joining import line_up
from crawlers.suggestions.pages.links import link_columns
from crawlers.suggestions.pages.pieces import NEARLY_ALL, Piece, read_rows
from crawlers.suggestions.pages.ranking import CORE_SHARE, RankedList, is_story_page, ranked_lists
from crawlers.suggestions.tables import Cell, Column, Table
from crawlers.values import guess_type

MOST_TABLES = 6
# A column is left out unless more of the rows have it than this share, or than this number.
LEAST_FULLNESS = 0.05
ENOUGH_CELLS = 10
# A list in a script comes first if it has this many times the rows of the one that is shown.
MOST_UNSHOWN = 3
SHORTEST_FILLED_PAGE = 2000
TYPED_TEXTS = 10
NAMED_ROWS = 2

# Where classes are generated, the names for tests still say what an element is.
_NAMING_ATTRIBUTES = ("data-hook", "data-testid", "data-test", "data-qa", "data-cy", "class")
# What the icon before a text says that it is.
_ICONS = {
    "location": re.compile(r"\b(?:map|marker|pin|location|geo|place)\b"),
    "price": re.compile(r"\b(?:euro?|usd|dollar|gbp|money|coins|price)\b"),
}


def page_tables(document: Document) -> list[Table]:
    """Give no table for a page without a list, such as a story or a form."""
    page = document.page
    assert page
    lists = ranked_lists(page)[:MOST_TABLES]
    if is_story_page(document.url, page, lists):
        return []
    shown = [_table_of(document, page, one.rows) for one in lists]
    tables = [table for table in shown if table.columns]
    # Scripts also hold menus and settings, which have no dates. Those count only where next to nothing is shown.
    is_empty = not lists and len(page.text) < SHORTEST_FILLED_PAGE
    in_data = [table for table in data_tables(document) if is_empty or table.document is document or _is_dated(table)]
    if in_data and not (lists and _is_likelier(lists[0], in_data[0])):
        tables.insert(0, in_data.pop(0))
    for table in in_data:
        if not any(_has_same_records(table, other) for other in tables):
            tables.append(table)
    return _with_distinct_labels(tables[:MOST_TABLES])


def _is_likelier(shown: RankedList, in_data: Table) -> bool:
    """Tell whether a list that the page shows is likelier than one that it has for programs."""
    row_count = len(shown.rows)
    if in_data.row_count < 2:
        return True
    if shown.is_dated or not _is_dated(in_data):
        return row_count * (MOST_UNSHOWN if shown.is_main else 1) > in_data.row_count
    return shown.is_main and shown.width > 1 and row_count >= in_data.row_count


def _has_same_records(table: Table, other: Table) -> bool:
    """Tell whether another table has nearly all its rows, by a column in which each has a text of its own."""
    known = {text for column in other.columns for text in column.texts}
    distinct = (set(column.texts) for column in table.columns)
    return any(len(texts & known) >= NEARLY_ALL * table.row_count for texts in distinct)


def _is_dated(table: Table) -> bool:
    full = [column for column in table.columns if len(column.cells) >= CORE_SHARE * table.row_count]
    samples = (spread(column.texts, TYPED_TEXTS) for column in full)
    return any(guess_type(texts, table.document.language) in ("date", "datetime") for texts in samples)


def _with_distinct_labels(tables: Sequence[Table]) -> list[Table]:
    labelled: list[Table] = []
    for table in tables:
        if not table.label or any(other.label == table.label for other in labelled):
            table = replace(table, label=_first_names(table))
        labelled.append(table)
    return labelled


def _first_names(table: Table) -> str:
    """Call a list by its first rows, as the first column has them whose texts are words and differ most."""

    def is_telling(column: Column) -> tuple[bool, float]:
        texts = spread(column.texts, TYPED_TEXTS)
        are_words = not column.is_address and all(2 * sum(map(str.isalpha, text)) > len(text) for text in texts)
        return are_words, round(len(set(column.texts)) / table.row_count)

    names = " ".join(", ".join(max(table.columns, key=is_telling).texts[:NAMED_ROWS]).split())
    return names[:LONGEST_CAPTION].rstrip(", ") + "…"


# One list


def _table_of(document: Document, page: Page, rows: list[Element]) -> Table:
    rows, by_row, head_row = read_rows(page, rows)
    columns = line_up(page, by_row)

    records = _records_among(columns, len(rows))
    rows = [rows[number] for number in records]
    for column in columns:
        column.pieces = {new: column.pieces[old] for new, old in enumerate(records) if old in column.pieces}
    columns = _full_enough(columns, rows)
    if not columns:
        return Table(document, 0, [])
    carry_down(page, columns[0], len(rows))

    above = heading_columns(page, rows)
    _remove_overlaps([*columns, *above], len(rows))
    above = _full_enough(above, rows)
    columns = _full_enough(columns, rows)
    finished = [_text_column(page, column, "") for column in above]
    finished += [_text_column(page, column, head_of(page, column, head_row)) for column in columns]
    for column in _full_enough(link_columns(page, rows), rows):
        finished.append(_link_column(page, column, head_of(page, column, head_row)))
    return Table(document, len(rows), finished, caption_of(page, rows, [column.firsts[0] for column in above]))


def _records_among(columns: Sequence[PieceColumn], row_count: int) -> list[int]:
    """Leave out the rows with next to none of the columns that most rows have. They are headings or notes."""
    core = [column for column in columns if len(column.pieces) >= CORE_SHARE * row_count]
    counts = Counter(number for column in core for number in column.pieces)
    least = 2 if len(core) > 2 else min(1, len(core))
    return [number for number in range(row_count) if counts[number] >= least]


def _remove_overlaps(columns: Sequence[PieceColumn], row_count: int) -> None:
    """A text can be marked only once, though it may be both a heading and a cell that reaches down into the row."""
    for number in range(row_count):
        reached = 0
        own = [column for column in columns if number in column.pieces]
        for column in sorted(own, key=lambda column: column.pieces[number][0].start):
            pieces = column.pieces[number]
            if pieces[0].start < reached:
                del column.pieces[number]
            else:
                reached = pieces[-1].end


def _full_enough(columns: Sequence[PieceColumn], rows: Sequence[Element]) -> list[PieceColumn]:
    return [column for column in columns if len(column.pieces) > min(ENOUGH_CELLS, LEAST_FULLNESS * len(rows))]


def _text_column(page: Page, column: PieceColumn, heading: str) -> Column:
    cells = {number: _cell_of(pieces) for number, pieces in column.pieces.items()}
    is_list = any(cell.further for cell in cells.values())
    return Column(cells, heading, column.label, _class_names(page, column), is_list=is_list, is_whole=column.is_whole)


def _cell_of(pieces: Sequence[Piece]) -> Cell:
    first, *further = pieces
    return Cell(PAGE, first.start, first.end, first.text, tuple(_cell_of([piece]) for piece in further))


def _link_column(page: Page, column: PieceColumn, heading: str) -> Column:
    cells = {}
    for number, [piece] in column.pieces.items():
        mark = mark_on(page, piece.element, "href", "")
        cells[number] = Cell(mark.part, mark.start, mark.end, piece.text)
    return Column(cells, heading, column.label, _class_names(page, column), is_address=True)


def _class_names(page: Page, column: PieceColumn) -> tuple[str, ...]:
    piece = column.typical
    around = islice(piece.element.ancestors(), max(1, len(piece.way)))
    names = " ".join(outer.get(attribute) for outer in around for attribute in _NAMING_ATTRIBUTES)
    icon = signs_of(page, piece.start, piece.end).name
    shown = [meaning for meaning, pictures in _ICONS.items() if pictures.search(icon)]
    return tuple(dict.fromkeys([*shown, *names.split()]))
