"""Tables with a record in each column, timetables with one in each cell, and grids of boxes that are laid out so.

Such a record's cells do not follow each other in the page's text. They are gathered in a table row of our own making,
in which each line of the table is a column, so that cells are found in it as in any other. The row's place is that of
one of its cells.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple, Self

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import column_span
from crawlers.pages.markup import (
    ROW_TAG,
    PathStep,
    TextShape,
    are_akin,
    follow,
    has_text,
    kind_of,
    own_children,
    path_to,
)
from crawlers.pages.side_by_side import records_side_by_side, table_of, types_in, width_side_by_side
from crawlers.patterns.marks import Mark

LEAST_COLUMNS = 3
MOST_COLUMNS = 200
# The cells along a line are one field if their shapes are on average this near. Boxes, being no table, need more.
MOST_DISTANCE_ALONG = 1.0
MOST_DISTANCE_OF_BOXES = 0.6
MOST_DISTANCE_IN_TIMETABLE = 1.2
# With one marked line, the cells below the marked one must be this much further from it than those beside it.
CLEAR_LEAD = 0.3
COMPARED_CELLS = 8
MOST_LINES_IN_BLOCK = 8
# More letters than in "9 Uhr" or "2 p.m."
SHORTEST_WORD = 3

# One line of a grid: its cells by column. A cell that spans columns is in each.
_Line = dict[int, Element]


class _MarkedCell(NamedTuple):
    line: int
    column: int
    element: Element


@dataclass(frozen=True, slots=True)
class Columns:
    """A list in which each row is a column of a grid. In a timetable it is one cell, with its two heads."""

    path: tuple[PathStep, ...]
    # The text of each line's first cell. Empty if the first column is a record too.
    labels: tuple[str, ...]
    # The last marked line. Its cells are the rows' places, unless it has gaps.
    last_line: int
    is_timetable: bool = False
    # In a timetable whose cells hold several records: the markup of one.
    item: PathStep | None = None
    # Where records stand side by side in each line: how many cells one takes.
    width: int = 0

    has_runs = False

    @classmethod
    def around(cls, page: Page, marks: Sequence[Mark], foreign: Sequence[Mark] = ()) -> tuple[Element, Self] | None:
        """Give the row and the rule, if the marks stand below each other in a grid whose columns are alike.

        `foreign` has a mark of each other record.
        """
        for cell in page.around(marks[-1].start, marks[-1].end).ancestors():
            grid = _grid_around(cell)
            rule = grid and cls._like(page, grid, cell, marks, foreign)
            width = 0 if rule else width_side_by_side(page, cell, marks)
            if width:
                grid = table_of(cell)
                rule = cls(path_to(grid), (), 0, width=width)
            if grid and rule:
                own = [mark for mark in marks if mark.start >= grid.start]
                for row in rule._rows_in(page, grid):
                    if all(_has_cell_with(row, mark) for mark in own):
                        return row, rule
        return None

    @classmethod
    def _like(
        cls, page: Page, grid: Element, last: Element, marks: Sequence[Mark], foreign: Sequence[Mark]
    ) -> Self | None:
        if _has_marks_beside(last, marks) or (last.column is None and marks[0].start >= _start_of_line(last)):
            return None
        # Each click on the marking screen asks about the same grid many times.
        known: dict[Element, list[_Line]] = page.derived.setdefault(_lines_of, {})
        if grid not in known:
            known[grid] = _lines_of(grid)
        lines = known[grid]
        marked = _find_marked_cells(lines, marks)
        if not marked or marked[-1].element is not last:
            return None
        # A card's tags and its list of dates stand below each other too, but are not the lines of one grid.
        if len({cell.element.parent.tag for cell in marked if cell.element.parent}) > 1:
            return None
        own = marked[-1]
        rule = cls(path_to(grid), tuple(_text_at(page, line, 0) for line in lines), own.line)
        timetable = rule._as_timetable(page, lines, marked, marks)
        if timetable:
            return timetable
        column = max(cell.column for cell in marked)
        if any(lines[cell.line].get(column) is not cell.element for cell in marked):
            return None
        # What spans a whole line says nothing about the columns.
        marked = [cell._replace(column=column) for cell in marked if _peers(lines, cell)]
        has_record_beside = any(
            cell.line == own.line and cell.element is not last for cell in _find_marked_cells(lines, foreign)
        )
        if not marked or not _has_records_in_columns(page, lines, marked, has_record_beside):
            return None
        if len(follow(page.root, rule.path)) > 1 and not _are_clearly_peers(page, lines, marked):
            return None
        if column == 0 or _has_record_first(page, lines, marked):
            return replace(rule, labels=())
        return rule

    def _as_timetable(
        self, page: Page, lines: list[_Line], marked: list[_MarkedCell], marks: Sequence[Mark]
    ) -> Self | None:
        """Take it for a timetable if a cell is marked with the head of its column, and all other cells are like it."""
        if not _is_marked_with_heads(lines, marked):
            return None
        head, *_, own = marked
        corner, *labels = self.labels
        has_labels = own.column > 0 and not _has_digit(corner) and (len(marked) > 2 or _are_times(labels))
        has_labels = has_labels and (len(marked) > 2 or not _is_like(page, lines[own.line].get(0), own.element))
        if not (has_labels or (corner and _is_like(page, lines[own.line].get(0), own.element))):
            return None
        if _distance(page, head, _peers(lines, head)) >= MOST_DISTANCE_IN_TIMETABLE:
            return None
        cells = [cell for line in lines[1:] for column, cell in line.items() if column or not has_labels]
        rule = replace(self, is_timetable=True, labels=self.labels if has_labels else ())
        item = _repeated_item(page, own.element, cells, marks)
        if item:
            return replace(rule, item=PathStep.of(item))
        below = [cell for cell in cells if cell.parent is not own.element.parent]
        is_headed = has_labels or head.element.tag != own.element.tag
        return rule if is_headed and _distance(page, own, below) < MOST_DISTANCE_IN_TIMETABLE else None

    def rows(self, page: Page) -> Iterator[Element]:
        # What cells find in a row is remembered by its elements, so these must stay the same.
        if self not in page.derived:
            rows = [row for grid in follow(page.root, self.path) for row in self._rows_in(page, grid)]
            page.derived[self] = sorted(rows, key=lambda row: row.start)
        yield from page.derived[self]

    def is_familiar(self, row: Element) -> bool:
        return True

    def _rows_in(self, page: Page, grid: Element) -> Iterator[Element]:
        if self.width:
            for record in records_side_by_side(grid, self.width):
                yield _gather(grid, dict(enumerate(record)), replace(record[0], end=record[-1].end))
            return
        lines = _lines_of(grid)
        if self.is_timetable:
            yield from self._timetable_rows(grid, lines)
            return
        for block in self._numbered_blocks(page, lines):
            columns = sorted({column for line in block.values() for column in line if _begins_at(line, column)})
            if self.labels and 0 in columns:
                columns.remove(0)
            # With their places in one line, the rows are in the order of the columns.
            gaps = {number: sum(not _begins_at(line, column) for column in columns) for number, line in block.items()}
            preferred = sorted(
                block, key=lambda number: (gaps[number], number > self.last_line, abs(number - self.last_line))
            )
            for column in columns:
                cells = {number: line[column] for number, line in block.items() if column in line}
                place = next(number for number in preferred if _begins_at(block[number], column))
                yield _gather(grid, cells, cells[place])

    def _timetable_rows(self, grid: Element, lines: list[_Line]) -> Iterator[Element]:
        """Give a row for each cell with text. One that spans lines or columns is a record once, where it begins."""
        seen = set()
        for line in lines[1:]:
            for column, cell in line.items():
                if cell in seen or not has_text(cell) or column not in lines[0] or (self.labels and not column):
                    continue
                seen.add(cell)
                heads = {0: lines[0][column]}
                if self.labels and 0 in line:
                    heads[1] = line[0]
                for own in self._records_in(cell):
                    yield _gather(grid, {**heads, 2: own}, own)

    def _records_in(self, cell: Element) -> list[Element]:
        """Give a timetable's cell once for each record in it, as it would be with that one alone."""
        items = _items_in(cell, self.item) if self.item else []
        return [replace(cell, start=item.start, end=item.end, children=[item]) for item in items] or [cell]

    def _numbered_blocks(self, page: Page, lines: list[_Line]) -> list[dict[int, _Line]]:
        """Number the lines by their labels, as the marked ones were. Where the first recurs, new records begin."""
        labels = [_text_at(page, line, 0) for line in lines]
        known = set(filter(None, self.labels))
        if not self.labels:
            height = _height_of_blocks(page, lines)
            return [dict(enumerate(lines[first : first + height])) for first in range(0, len(lines), height)]
        if known.isdisjoint(labels):
            return [dict(enumerate(lines))] if len(lines) == len(self.labels) else []
        numbers = {label: number for number, label in reversed(list(enumerate(self.labels)))}
        gone = known.difference(labels)
        blocks: list[dict[int, _Line]] = []
        for position, (label, line) in enumerate(zip(labels, lines, strict=True)):
            number = numbers.get(label, len(self.labels) + position)
            if label not in numbers and position < len(self.labels) and self.labels[position] in gone:
                number = position
            if not blocks or (label and label == labels[0]):
                blocks.append({})
            if number in blocks[-1]:
                number = len(self.labels) + position
            blocks[-1][number] = line
        return blocks


def _grid_around(cell: Element) -> Element | None:
    """Give the table of a cell, or the element in which a box is one of several in one of several lines."""
    line = cell.parent
    if line is None or line.parent is None or len(line.children) < LEAST_COLUMNS:
        return None
    if cell.column is not None:
        return line.parent.parent
    if cell.tag == "tr" or len(line.parent.children) < 2:
        return None
    return line.parent


def _height_of_blocks(page: Page, lines: list[_Line]) -> int:
    """Give after how many unlabelled lines further records begin: where titles, and the values under them, recur."""
    if not all(lines):
        return len(lines)
    firsts = [next(iter(line.values())) for line in lines]
    builds = [(cell.tag, [child.tag for child in cell.children], types_in(page, cell)) for cell in firsts]
    for height in range(2, min(len(lines) // 2, MOST_LINES_IN_BLOCK) + 1):
        is_periodic = len(lines) % height == 0 and builds[height:] == builds[:-height]
        is_title_told = all(build[:2] != builds[0][:2] for build in builds[1:height])
        if is_periodic and is_title_told:
            return height
    return max(1, len(lines))


def _start_of_line(cell: Element) -> int:
    assert cell.parent
    return cell.parent.start


def _has_marks_beside(cell: Element, marks: Sequence[Mark]) -> bool:
    """Tell whether its line has a mark in another cell than the first, as the row of an ordinary table does."""
    assert cell.parent
    return any(cell.parent.children[0].end <= mark.start < cell.start for mark in marks)


def _lines_of(grid: Element) -> list[_Line]:
    if grid.tag != "table":
        return [dict(enumerate(line.children[:MOST_COLUMNS])) for line in grid.children if has_text(line)]
    lines = []
    for section in grid.children:
        for row in own_children(section):
            if row.tag == "tr" and row.children:
                lines.append({column: cell for cell in row.children for column in _columns_of(cell)})
    return lines


def _columns_of(cell: Element) -> range:
    first = cell.column or 0
    return range(first, min(first + column_span(cell), MOST_COLUMNS))


def _begins_at(line: _Line, column: int) -> bool:
    """Tell whether a line has a cell with text that is this column's own, and no earlier one's."""
    return column in line and has_text(line[column]) and line.get(column - 1) is not line[column]


def _text_at(page: Page, line: _Line, column: int) -> str:
    return page.text_of(line[column]) if column in line else ""


def _find_marked_cells(lines: list[_Line], marks: Sequence[Mark]) -> list[_MarkedCell]:
    found: dict[Element, _MarkedCell] = {}
    starts = sorted(mark.start for mark in marks)
    for number, line in enumerate(lines):
        for column, cell in line.items():
            if bisect_left(starts, cell.start) < bisect_left(starts, cell.end):
                found.setdefault(cell, _MarkedCell(number, column, cell))
    return list(found.values())


def _has_cell_with(row: Element, mark: Mark) -> bool:
    return any(cell.start <= mark.start < cell.end for cell in row.children[0].children)


def _is_marked_with_heads(lines: list[_Line], marked: list[_MarkedCell]) -> bool:
    """Tell whether the marks are in one cell of a table, in the head of its column, and at most in that of its line."""
    if len(marked) < 2:
        return False
    head, *between, own = marked
    if own.element.column is None or not own.line or lines[0].get(own.column) is not head.element:
        return False
    return all((cell.line, cell.column) == (own.line, 0) for cell in between)


def _is_like(page: Page, one: Element | None, other: Element) -> bool:
    """Tell whether two cells have the same tag, and both have words or neither."""
    if one is None or one.tag != other.tag:
        return False
    texts = [page.text_of(one), page.text_of(other)]
    return not texts[0] or len({(_has_digit(text), sum(map(str.isalpha, text)) > SHORTEST_WORD) for text in texts}) == 1


def _repeated_item(page: Page, cell: Element, cells: list[Element], marks: Sequence[Mark]) -> Element | None:
    """Find the element around a cell's marks of which cells have several, if those are records and no fields."""
    own = [mark for mark in marks if mark.start >= cell.start]
    for item in takewhile(lambda element: element is not cell, page.around(own[0].start, own[-1].end).ancestors()):
        groups = [_items_in(other, PathStep.of(item)) for other in cells]
        if (len(own) > 1 or item.tag in ("li", "a")) and max(map(len, groups)) > 1:
            others = [other for group in groups for other in group if other is not item]
            if _distance(page, _MarkedCell(0, 0, item), others) < MOST_DISTANCE_ALONG:
                return item
    return None


def _items_in(cell: Element, step: PathStep) -> list[Element]:
    """Give the outermost elements in a cell that are marked up as the step is."""
    items = []
    for child in filter(has_text, cell.children):
        if child.tag == step.tag and are_akin(child.classes, step.classes):
            items.append(child)
        else:
            items += _items_in(child, step)
    return items


def _are_clearly_peers(page: Page, lines: list[_Line], marked: list[_MarkedCell]) -> bool:
    """Where a page has several such grids, each may be one record's details. Labels or numbers must say otherwise."""
    for cell in marked:
        label = lines[cell.line].get(0)
        if label and kind_of(label) != kind_of(cell.element):
            return True
        if all(_has_digit(page.text_of(other)) for other in [cell.element, *_peers(lines, cell)]):
            return True
    return False


def _has_records_in_columns(page: Page, lines: list[_Line], marked: list[_MarkedCell], has_record_beside: bool) -> bool:
    """Tell whether the marked cells are more like those beside them than like those where the next record would be."""
    own = marked[-1]
    is_table = own.element.column is not None
    along = fmean(_distance(page, cell, _peers(lines, cell)) for cell in marked)
    if along >= (MOST_DISTANCE_ALONG if is_table else MOST_DISTANCE_OF_BOXES):
        return False
    if any(peer.tag != cell.element.tag for cell in marked for peer in _peers(lines, cell)):
        return False
    if len(marked) == 1:
        others = [line[own.column] for line in lines if own.column in line and line[own.column] is not own.element]
        is_indicated = has_record_beside or _has_heads_of_lines(lines, own)
        return is_indicated and _distance(page, own, others) > along + CLEAR_LEAD
    if not is_table and not all(
        are_akin(peer.classes, cell.element.classes) for cell in marked for peer in _peers(lines, cell)
    ):
        return False
    height = own.line - marked[0].line + 1
    labels = [_text_at(page, line, 0) for line in lines]
    is_in_head = not marked[0].line and marked[0].element.tag == "th" and own.element.tag == "td"
    if is_in_head or _has_heads_of_lines(lines, own):
        return True
    if own.line + height >= len(lines) or labels[marked[0].line] in labels[own.line + 1 :]:
        return True
    below = [lines[cell.line + height].get(cell.column) for cell in marked]
    return along < fmean(
        _distance(page, cell, [other] if other else []) for cell, other in zip(marked, below, strict=True)
    )


def _has_heads_of_lines(lines: list[_Line], own: _MarkedCell) -> bool:
    """Tell whether the lines begin with header cells, and the columns do not, unless with the marked one."""
    has_column_head = own.line > 0 and all(cell.tag == "th" for cell in lines[0].values() if has_text(cell))
    return not has_column_head and own.column > 0 and all(0 in line and line[0].tag == "th" for line in lines[1:])


def _peers(lines: list[_Line], cell: _MarkedCell) -> list[Element]:
    line = lines[cell.line]
    return [
        other for column, other in line.items() if column and _begins_at(line, column) and other is not cell.element
    ]


def _distance(page: Page, cell: _MarkedCell, others: Sequence[Element]) -> float:
    """Give the mean distance between the shapes of a cell and the others. Without any, it is very far."""
    shape = TextShape.of(page.text_of(cell.element))
    compared = [page.text_of(other) for other in others if has_text(other)][:COMPARED_CELLS]
    if not compared:
        return 2 * MOST_DISTANCE_ALONG
    return fmean(shape.distance(TextShape.of(text)) for text in compared)


def _has_record_first(page: Page, lines: list[_Line], marked: list[_MarkedCell]) -> bool:
    """Tell whether the first column is marked up like the marked one and has numbers where that does. Labels do not."""
    pairs = [(lines[cell.line].get(0), cell.element) for cell in marked]
    if any(first is None or kind_of(first) != kind_of(cell) for first, cell in pairs):
        return False
    numbered = [first for first, cell in pairs if first and _has_digit(page.text_of(cell))]
    return bool(numbered) and all(_has_digit(page.text_of(first)) for first in numbered)


def _are_times(labels: Sequence[str]) -> bool:
    """Tell whether the lines are headed by times or days, and not by the names of fields."""
    return len(labels) > 1 and all(map(_has_digit, labels))


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def _gather(grid: Element, cells: dict[int, Element], place: Element) -> Element:
    line = Element("tr", {}, grid, start=place.start, end=place.end)
    for number, cell in cells.items():
        attributes = {name: value for name, value in cell.attributes.items() if name != "colspan"}
        line.children.append(replace(cell, attributes=attributes, parent=line, column=number))
    return Element(ROW_TAG, {}, grid, start=place.start, end=place.end, children=[line])
