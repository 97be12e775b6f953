"""What stands around a list's rows: the heads of its columns, the headings of its groups, and its caption."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, pairwise, takewhile

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import appearance_of
from crawlers.formats.page import HEADING_TAGS
from crawlers.pages.lists import row_of_text
from crawlers.pages.markup import covers, has_text, language_of, without_states
from crawlers.pages.side_by_side import table_of
from crawlers.suggestions.pages.columns import PieceColumn, cell_around, table_column
from crawlers.suggestions.pages.joining import join_values
from crawlers.suggestions.pages.pieces import Piece, PieceReader
from crawlers.values import fits
from crawlers.visible.text import visible_text_of

# Headings are looked for in so many characters before a row, and are among the last pieces there.
HEADING_REACH = 600
MOST_PIECES_ABOVE = 8
LONGEST_HEADING = 100
MOST_HEADING_COLUMNS = 3
LONGEST_CAPTION = 60
# A caption stands within so many characters before its list. With more after it in a box of its own, it is that box's.
CAPTION_REACH = 1500
LONGEST_INTRODUCTION = 120

GROUP_HEADING_TAGS = HEADING_TAGS | {"caption", "summary", "legend"}
_HEADING_NAME = re.compile(r"head|title|titel|date|datum", re.IGNORECASE)
_HEAD_ATTRIBUTES = ("data-label", "data-title", "data-th")


# The heads of columns


def head_of(page: Page, column: PieceColumn, head_row: Sequence[Piece]) -> str:
    """Give what the page calls a column. `head_row` has the pieces of the row that names the columns."""
    piece = column.typical
    stated = {_stated_head(one) for one in column.sample}
    if len(stated) == 1 and stated != {""}:
        return stated.pop()
    cell = cell_around(piece)
    if cell is None:
        return _head_in_grid(piece, head_row)
    head = _head_cell(cell)
    if head:
        return " ".join(visible_text_of(page, head).split()).rstrip(" :")
    return " ".join(head.text for head in head_row if table_column(head.way) == cell.column)


def _stated_head(piece: Piece) -> str:
    """Give the head that an attribute repeats for small screens."""
    within = islice(piece.element.ancestors(), len(piece.way))
    heads = (outer.get(attribute).strip(" :") for outer in within for attribute in _HEAD_ATTRIBUTES)
    return next(filter(None, heads), "")


def _head_cell(cell: Element) -> Element | None:
    """Give the header cell above a table cell. In a table with a record in each column, it is beside it."""
    table = table_of(cell)
    is_gathered = cell.parent is not None and cell.parent.parent is table
    if is_gathered:
        own_lines = [line for section in table.children for line in section.children_between(cell.start, cell.end)]
        firsts = (line.children[0] for line in own_lines)
        return next((first for first in firsts if first.end <= cell.start), None)
    lines = [line for section in table.children[:3] for line in section.children[:3] if line.end <= cell.start]
    for line in reversed(lines):
        is_head = line.parent is not None and line.parent.tag == "thead"
        if len(line.children) > 1 and (is_head or all(one.tag == "th" for one in line.children[1:])):
            return next((one for one in line.children if covers(one, cell.column)), None)
    return None


def _head_in_grid(piece: Piece, head_row: Sequence[Piece]) -> str:
    """Give the head of the box that a piece is in, where boxes are laid out as a table."""
    if not head_row or not piece.way:
        return ""
    *_, box = islice(piece.element.ancestors(), len(piece.way))
    boxes = [one for one in box.parent.children if one.tag == box.tag] if box.parent else []
    return head_row[boxes.index(box)].text if len(boxes) == len(head_row) else ""


# The headings of groups


def heading_columns(page: Page, rows: Sequence[Element]) -> list[PieceColumn]:
    """Give a column for each kind of heading that stands above groups of the rows, the outermost first."""
    by_markup: dict[Hashable, list[tuple[int, Piece]]] = defaultdict(list)
    reader = PieceReader(page, set())
    previous_end = 0
    for number, row in enumerate(rows):
        last_of_kind = {_markup_of(piece): piece for piece in _pieces_above(page, reader, previous_end, row)}
        for markup, piece in last_of_kind.items():
            by_markup[markup].append((number, piece))
        previous_end = row.end
    columns = [_spread_over_rows(headings, rows) for headings in by_markup.values() if _are_headings(page, headings)]
    columns = [column for column in columns if 2 * len(column.pieces) > len(rows)]
    columns = join_values(page, sorted(columns, key=lambda column: column.firsts[0].start))
    columns.sort(key=lambda column: (not _is_marked_up_as_heading(column.firsts[0]), column.firsts[0].start))
    return sorted(columns[:MOST_HEADING_COLUMNS], key=lambda column: column.firsts[0].start)


def _pieces_above(page: Page, reader: PieceReader, limit: int, row: Element) -> list[Piece]:
    start = max(limit, row.start - HEADING_REACH)
    if row.start - start < 2:
        return []
    if start > limit:
        start = page.text.find("\n", start, row.start) + 1 or row.start
    pieces = reader.read(row_of_text(page.around(start, row.end), start, row.start))
    located = []
    for piece in pieces:
        piece.element = page.around(piece.start, piece.end)
        is_seen = not appearance_of(page).is_hidden(piece.element)
        if len(piece.text) <= LONGEST_HEADING and is_seen and not _is_among_heads(piece):
            located.append(piece)
    return located[-MOST_PIECES_ABOVE:]


def _is_among_heads(piece: Piece) -> bool:
    cell = next((frame for frame in _frames_of(piece) if frame.tag == "th"), None)
    return cell is not None and cell.parent is not None and sum(map(has_text, cell.parent.children)) > 2


def _frames_of(piece: Piece) -> Iterator[Element]:
    """Yield the element that holds a piece, and those around it that hold no more."""
    for outer in piece.element.ancestors():
        if (outer.start, outer.end) != (piece.element.start, piece.element.end):
            return
        yield outer


def _markup_of(piece: Piece) -> Hashable:
    frames = [frame for frame in _frames_of(piece) if frame.tag != "a"] or [piece.element]
    depth = sum(1 for _ in frames[0].ancestors())
    return depth, frames[0].tag, frames[0].column, without_states(frames[0].classes)


def _are_headings(page: Page, headings: Sequence[tuple[int, Piece]]) -> bool:
    """Tell whether the first row has one and they differ. One that holds for the whole list counts if it is a date."""
    texts = [piece.text for _, piece in headings]
    if len(set(texts)) > 1:
        number, first = headings[0]
        # A linked title between the rows is a teaser's.
        is_linked = any(frame.tag == "a" for frame in _frames_of(first))
        return number == 0 or (_is_marked_up_as_heading(first) and not is_linked)
    # A calendar's month, too.
    is_dated = any(map(str.isdecimal, texts[0])) and any(
        fits(text, "date", language_of(page)) for text in (texts[0], f"13 {texts[0]}")
    )
    return is_dated and any(frame.tag in GROUP_HEADING_TAGS for frame in _frames_of(headings[0][1]))


def _is_marked_up_as_heading(piece: Piece) -> bool:
    return any(
        frame.tag in GROUP_HEADING_TAGS or _HEADING_NAME.search(frame.get("class")) for frame in _frames_of(piece)
    )


def _spread_over_rows(headings: Sequence[tuple[int, Piece]], rows: Sequence[Element]) -> PieceColumn:
    """Give each row the last heading above it, within the element that holds that heading and its first row."""
    column = PieceColumn()
    limits = [*(number for number, _ in headings[1:]), len(rows)]
    for (first, piece), limit in zip(headings, limits, strict=True):
        scope = next(outer for outer in piece.element.ancestors() if outer.end >= rows[first].end)
        for number in range(first, limit):
            if rows[number].end <= scope.end:
                column.pieces[number] = [piece]
    return column


def carry_down(page: Page, column: PieceColumn, row_count: int) -> None:
    """Fill the gaps in a list's first column, if it has a date or a term only where that changes."""
    pieces = column.firsts
    if 0 not in column.pieces or not 1 < len(pieces) < row_count:
        return
    if any(one.text == other.text for one, other in pairwise(pieces)):
        return
    is_term = any(step.tag in ("dt", "th") for step in pieces[0].way)
    if is_term or all(fits(piece.text, "date", language_of(page)) for piece in column.sample):
        carried = {0: column.pieces[0]}
        for number in range(1, row_count):
            carried[number] = column.pieces.get(number, carried[number - 1])
        column.pieces = carried


# The caption


def caption_of(page: Page, rows: Sequence[Element], group_headings: Sequence[Piece]) -> str:
    """Give the nearest heading above a list that is not one of its groups'. Blank if there is none."""
    headings = page.derive(_headings_of)
    start = min([rows[0].start, *(piece.start for piece in group_headings)])
    index = bisect_left(headings, start + 1, key=lambda heading: heading.end) - 1
    if index < 0 or start - headings[index].end > CAPTION_REACH:
        return ""
    heading = headings[index]
    boxes = takewhile(lambda outer: outer.end <= start, heading.ancestors())
    if any(outer.end - heading.end > LONGEST_INTRODUCTION for outer in boxes):
        return ""
    text = " ".join(visible_text_of(page, heading).split()).rstrip(":")
    return text if len(text) <= LONGEST_CAPTION else ""


def _headings_of(page: Page) -> list[Element]:
    headings = [element for element in page.root.descendants() if element.tag in GROUP_HEADING_TAGS]
    shown = [one for one in headings if one.start < one.end and not appearance_of(page).is_hidden(one)]
    return sorted(shown, key=lambda heading: heading.end)
