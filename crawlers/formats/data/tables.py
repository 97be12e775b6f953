"""Turns a grid of cells, as people save one, into records by their columns' headings.

Titles, notes, totals and repeated headings are no records. Each is kept as a row that was left out, with the reason.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlers.formats import limits
from crawlers.formats.data.headings import (
    HEAD_ROWS,
    JUDGED_ROWS,
    NUMBER,
    WORDS,
    Line,
    column_names,
    find_headings,
    kind_of,
    votes,
)
from crawlers.formats.data.trees import ListPath, Tree
from crawlers.formats.document import LeftOut
from crawlers.formats.text import plain_line

# The name of a file's only table. It goes on meaning the main one if the sheet is renamed, or others are added.
ONLY_TABLE = "table"
ALL_SHEETS = "all sheets"
WITH_FIRST_ROW = "first row as a record"
# The part that has the heading under which a record stands, such as a month.
SECTION = "Section"

_FEW_ROWS = 5
_LONGEST_UNIT = 5
_MOST_TABLES_ON_A_SHEET = 20
_SHIFTED = "It has more cells than the table has columns, so its values may stand under the wrong headings."

_TOTAL = re.compile(
    r"(?:(?:grand|sub|sous)[ -]?)?(?:total(?:s|e|es|t|i)?|totaal|sum(?:me|ma|a)?|som(?:me|a)|(?:ins)?gesamt(?:summe)?"
    r"|zwischensumme|i alt|yhteensä|razem|celkem|spolu|összesen|ukupno|toplam|итого|всего|разом"
    r"|σύνολο|合計|合计|总计|합계)"
    r"(?: (?:general|général|geral|generale))?\W*+(?:\d.*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[*†‡©#(\[¹²³]|\W++$|\d\) |(?:\w++ ){0,2}\w++ ?:\s|.*\.$")


class Sheet(NamedTuple):
    name: str
    grid: list[list[str]]
    # The addresses that cells link to, by row and column, both from 0.
    links: dict[tuple[int, int], str]


class DoubtedRecord(dict[str, str]):
    """A record that is held rather than published."""

    doubt = _SHIFTED


@dataclass(slots=True)
class SheetTable:
    name: str
    # Empty if the columns have none.
    headings: list[str]
    records: list[dict[str, str]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # The same lines without headings, if the first has only words above words, and so may be a record.
    with_first_row: "SheetTable | None" = None

    def leave_out(self, line: Line, reason: str) -> None:
        self.left_out.append(LeftOut("table", reason, plain_line(" | ".join(line.filled))))


class Tables(dict[str, list[dict[str, str]]]):
    """The tree of a file of tables: the records of each, by its name."""

    def __init__(self, tables: list[SheetTable]) -> None:
        tables = sorted(tables, key=_weight, reverse=True)
        main = tables[0]
        alike = [table for table in tables if main.headings and table.headings == main.headings]
        if len(tables) == 1:
            main.name = ONLY_TABLE
        # The likeliest first.
        self.offered = [table.name for table in tables]
        if len(alike) > 1:
            self.offered.insert(1, ALL_SHEETS)
        together = SheetTable(ALL_SHEETS, main.headings)
        for table in alike:
            together.records += table.records
            together.left_out += table.left_out
        self.by_name = {ONLY_TABLE: main, ALL_SHEETS: together} | {table.name: table for table in tables}
        if main.with_first_row:
            self.offered.append(WITH_FIRST_ROW)
        if main.with_first_row or not main.headings:
            self.by_name[WITH_FIRST_ROW] = main.with_first_row or main
        super().__init__({name: table.records for name, table in self.by_name.items()})


def left_out_of(tree: Tree, path: ListPath) -> tuple[LeftOut, ...]:
    """Give the rows that stand in a list and are no records. Only a table has those."""
    if isinstance(tree, Tables) and path[0] in tree.by_name:
        return tuple(tree.by_name[path[0]].left_out)
    return ()


def _weight(table: SheetTable) -> int:
    """Count the values in its first rows. Of full tables the first wins, and any of them over a sheet of notes."""
    return min(len(table.records), 3) * min(max(map(len, table.records[:JUDGED_ROWS]), default=0), 3)


def tables_on(sheet: Sheet) -> list[SheetTable]:
    """Give a sheet's table, and any further ones below it that have headings of their own."""
    lines = list(_lines(sheet.grid))
    tables: list[SheetTable] = []
    name = plain_line(sheet.name)
    while lines:
        headings = find_headings(lines)
        table, rest = _first_table(name, lines, headings, sheet, may_end=len(tables) < _MOST_TABLES_ON_A_SHEET)
        if headings == range(1) and not rest and not votes(lines[0], lines[1:JUDGED_ROWS]).as_heading:
            table.with_first_row, _ = _first_table(name, lines, range(0), sheet, may_end=False)
        lines = rest
        tables.append(table)
        name = f"{tables[0].name} {len(tables) + 1}"
    return tables


def _lines(grid: list[list[str]]) -> Iterator[Line]:
    blanks = 0
    for number, cells in enumerate(grid):
        if len(cells) > limits.MAX_PARTS:
            if any(cells[limits.MAX_PARTS :]):
                raise limits.data_past_limit(f"more than {limits.MAX_PARTS:,} columns")
            del cells[limits.MAX_PARTS :]
        if any(cells):
            yield Line(number, cells, blanks)
            blanks = 0
        else:
            blanks += 1


def _first_table(
    name: str, lines: list[Line], headings: range, sheet: Sheet, may_end: bool
) -> tuple[SheetTable, list[Line]]:
    """Give the table with which the lines begin, and the lines after it."""
    heading_lines = lines[headings.start : headings.stop]
    body = lines[headings.stop :]
    rest = []
    if headings and may_end:
        end = _start_of_next_table(body, heading_lines)
        rest = body[end:]
        body = body[:end]
    names = column_names(heading_lines, body)
    table = SheetTable(name, [name for name in names if name] if heading_lines else [])
    for line in lines[: headings.start]:
        table.leave_out(line, "It stands above the table.")

    notes_start = _start_of_notes(body)
    _add_records(table, body[:notes_start], heading_lines, names, sheet)
    for line in body[notes_start:]:
        table.leave_out(line, "It is a total or a note below the table.")
    if rest:
        table.leave_out(rest[0], "Another table starts here, which is a list of its own.")
    if len(table.records) > limits.MAX_ROWS:
        raise limits.too_many_records()
    return table, rest


def _add_records(
    table: SheetTable, body: list[Line], heading_lines: list[Line], names: list[str], sheet: Sheet
) -> None:
    if not body:
        return
    repeats = [line.cells for line in heading_lines]
    lengths = Counter(len(line.cells) for line in body[:JUDGED_ROWS])
    # A line of a text file that is longer than the others has a comma too many.
    width = max([lengths.most_common(1)[0][0], *map(len, repeats)])
    is_wide = len(table.headings) > 2
    has_sections = is_wide and len(body[0].filled) == 1
    section = ""
    for line in body:
        may_be_section = has_sections or (is_wide and line.blanks_above)
        if line.cells in repeats:
            table.leave_out(line, "It repeats the headings.")
        elif line is body[0] and repeats and _has_units(line, body[1:JUDGED_ROWS]):
            table.leave_out(line, "It belongs to the headings.")
            has_sections = False
        elif _is_total(line):
            table.leave_out(line, "It is a total.")
        elif may_be_section and len(line.filled) == 1:
            table.leave_out(line, f"It is a heading, which the rows below it have as their “{SECTION}”.")
            section = line.filled[0]
        else:
            record = _record(line, names, sheet)
            if section:
                record.setdefault(SECTION, section)
            table.records.append(DoubtedRecord(record) if any(line.cells[width:]) else record)


def _record(line: Line, names: list[str], sheet: Sheet) -> dict[str, str]:
    record = {name: cell for name, cell in zip(names, line.cells, strict=False) if cell}
    if sheet.links:
        for column, name in enumerate(names):
            address = sheet.links.get((line.number, column))
            if address and address != record.get(name):
                record.setdefault(f"{name} link", address)
    return record


def _has_units(line: Line, below: list[Line]) -> bool:
    """Tell whether all its cells are short words or signs above figures, or only draw a line."""
    if not any(character.isalnum() for cell in line.cells for character in cell):
        return True
    is_short = all(len(cell) <= _LONGEST_UNIT for cell in line.cells)
    return is_short and votes(line, below).as_heading == len(line.filled)


def _start_of_next_table(body: list[Line], heading_lines: list[Line]) -> int:
    """Find other headings after a blank row. A record with "free" for its price must not pass for them."""
    repeats = [line.cells for line in heading_lines]
    for index, line in enumerate(body):
        if not index or not line.blanks_above:
            continue
        has_title = len(line.filled) == 1 and index + 1 < len(body)
        first = index + has_title
        heading = body[first]
        if heading.cells in repeats or not all(_layout(heading)) or len(heading.filled) < 2:
            continue
        below = body[first + 1 : first + 1 + _FEW_ROWS]
        own = votes(heading, below)
        is_clear = own.as_heading > 1 or (own.as_heading == 1 and (has_title or line.blanks_above > 1))
        if is_clear and not own.as_record and _has_other_columns(below, body[max(index - _FEW_ROWS, 0) : index]):
            return index
    return len(body)


def _has_other_columns(lines: list[Line], earlier: list[Line]) -> bool:
    """Tell whether none of the lines has its figures and words in the same columns as an earlier one."""
    return set(map(_layout, lines)).isdisjoint(map(_layout, earlier))


def _layout(line: Line) -> tuple[bool, ...]:
    """Tell for each cell whether it has words."""
    return tuple(kind_of(cell) == WORDS for cell in line.cells)


def _start_of_notes(body: list[Line]) -> int:
    """Find where the notes and totals below the table begin."""
    widths = sorted(len(line.filled) for line in body[:JUDGED_ROWS])
    if not widths or widths[-1] < 2:
        return len(body)
    start = len(body)
    for index in range(len(body) - 1, max(len(body) - HEAD_ROWS, 0), -1):
        line = body[index]
        filled = line.filled
        is_short = len(filled) == 1 or (len(filled) == 2 and filled[0].endswith(":"))
        is_total = _is_total(line) or _is_sum(line, body[:index])
        if not is_short and not is_total:
            break
        follows_on = start == index + 1
        if is_total or line.blanks_above or (follows_on and _NOTE.match(" ".join(filled))):
            start = index
    return start


def _is_total(line: Line) -> bool:
    """Tell whether it has a word for "total", and otherwise only numbers."""
    first = next(filter(None, line.cells))
    if not _TOTAL.fullmatch(first):
        return False
    return all(kind_of(cell) == NUMBER for cell in line.filled[1:])


def _is_sum(line: Line, above: list[Line]) -> bool:
    """Tell whether it has gaps, and numbers that add up their columns, whatever its label says."""
    numbers = {column: _amount(cell) for column, cell in enumerate(line.cells) if kind_of(cell) == NUMBER}
    is_bare = len(line.filled) <= len(numbers) + 1 and len(line.filled) < len(above[-1].filled)
    if not numbers or not is_bare or len(above) < 2:
        return False
    for column, number in numbers.items():
        total = sum(_amount(other.cells[column]) for other in above if column < len(other.cells))
        if round(total - number, 2) or not number:
            return False
    return True


def _amount(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0
