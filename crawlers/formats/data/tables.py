"""Turns a grid of cells, as people save one, into records by their columns' headings.

Titles, notes, totals and repeated headings are no records. Each is kept as a row that was left out, with the reason.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from crawlers.formats import limits
from crawlers.formats.data.trees import ListPath, Tree
from crawlers.formats.document import LeftOut
from crawlers.formats.text import plain_line

# The name of a file's only table. It goes on meaning the main one if the sheet is renamed, or others are added.
ONLY_TABLE = "table"
ALL_SHEETS = "all sheets"
# The part that has the heading under which a record stands, such as a month.
SECTION = "Section"
# A title and notes may stand above the headings.
HEAD_ROWS = 30

_JUDGED_ROWS = 50
_FEW_ROWS = 5
_JUDGED_COLUMNS = 40
_LONGEST_UNIT = 5
_LONGEST_HEADING = 200
_LONGEST_JUDGED_CELL = 100
_MOST_TABLES_ON_A_SHEET = 20
_SHIFTED = "It has more cells than the table has columns, so its values may stand under the wrong headings."

_ADDRESS = re.compile(r"https?://|www\.|[^\s@]++@\S+\.")
# A number, a date, a time, a price or a code. "Address 2" is none.
_FIGURES = re.compile(r"^\W*+\d|\d\d\d|\d\D++\d")
_NUMBER = re.compile(r"[^\w]{0,3}+\d[\d\s.,']*+(?:\W{1,2}|[A-Z]{3})?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TOTAL = re.compile(
    r"(?:(?:grand|sub|sous)[ -]?)?(?:total(?:s|e|es|t|i)?|totaal|sum(?:me|ma|a)?|som(?:me|a)|(?:ins)?gesamt(?:summe)?"
    r"|zwischensumme|i alt|yhteensä|razem|celkem|spolu|összesen|ukupno|toplam|итого|всего|разом"
    r"|σύνολο|合計|合计|总计|합계)"
    r"(?: (?:general|général|geral|generale))?\W*+(?:\d.*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[*†‡©#(\[¹²³]|\W++$|\d\) |(?:\w++ ){0,2}\w++ ?:\s|.*\.$")


class Line(NamedTuple):
    """A row of a grid that is not blank."""

    # From 1, as its program shows it.
    number: int
    cells: list[str]
    blanks_above: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    name: str
    grid: list[list[str]]
    # The addresses that cells link to, by row and column, both from 0.
    links: dict[tuple[int, int], str]


class DoubtedRecord(dict[str, str]):
    """A record that is held rather than published."""

    doubt = _SHIFTED


@dataclass(slots=True)
class Table:
    name: str
    # Empty if the columns have none.
    headings: list[str]
    records: list[dict[str, str]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, line: Line, reason: str) -> None:
        self.left_out.append(LeftOut("table", reason, " | ".join(line.filled)))


class Tables(dict[str, list[dict[str, str]]]):
    """The tree of a file of tables: the records of each, by its name."""

    def __init__(self, tables: list[Table]) -> None:
        tables = sorted(tables, key=_weight, reverse=True)
        main = tables[0]
        alike = [table for table in tables if main.headings and table.headings == main.headings]
        if len(tables) == 1:
            main.name = ONLY_TABLE
        # The likeliest first.
        self.offered = [table.name for table in tables]
        if len(alike) > 1:
            self.offered.insert(1, ALL_SHEETS)
        together = Table(ALL_SHEETS, main.headings)
        for table in alike:
            together.records += table.records
            together.left_out += table.left_out
        self.by_name = {ONLY_TABLE: main, ALL_SHEETS: together} | {table.name: table for table in tables}
        super().__init__({name: table.records for name, table in self.by_name.items()})


def left_out_of(tree: Tree, path: ListPath) -> tuple[LeftOut, ...]:
    """Give the rows that stand in a list and are no records. Only a table has those."""
    if isinstance(tree, Tables) and path[0] in tree.by_name:
        return tuple(tree.by_name[path[0]].left_out)
    return ()


def _weight(table: Table) -> int:
    """Count the values in its first rows. Of full tables the first wins, and any of them over a sheet of notes."""
    return min(len(table.records), 3) * min(max(map(len, table.records[:_JUDGED_ROWS]), default=0), 3)


def tables_on(sheet: Sheet) -> list[Table]:
    """Give a sheet's table, and any further ones below it that have headings of their own."""
    lines = list(_lines(sheet.grid))
    tables: list[Table] = []
    while lines:
        name = f"{sheet.name} {len(tables) + 1}" if tables else sheet.name
        table, lines = _first_table(name, lines, sheet, may_end=len(tables) < _MOST_TABLES_ON_A_SHEET)
        tables.append(table)
    return tables


def _lines(grid: list[list[str]]) -> Iterator[Line]:
    blanks = 0
    for number, cells in enumerate(grid, 1):
        if len(cells) > limits.MAX_PARTS:
            if any(cells[limits.MAX_PARTS :]):
                raise limits.data_past_limit(f"more than {limits.MAX_PARTS:,} columns")
            del cells[limits.MAX_PARTS :]
        if any(cells):
            yield Line(number, cells, blanks)
            blanks = 0
        else:
            blanks += 1


def _first_table(name: str, lines: list[Line], sheet: Sheet, may_end: bool) -> tuple[Table, list[Line]]:
    """Give the table with which the lines begin, and the lines after it."""
    start, heading_count = _find_headings(lines)
    heading_lines = lines[start : start + heading_count]
    body = lines[start + heading_count :]
    end = _start_of_next_table(body, heading_lines) if heading_lines and may_end else len(body)
    body, rest = body[:end], body[end:]
    names = _column_names(heading_lines, body)
    table = Table(name, [name for name in names if name] if heading_lines else [])
    for line in lines[:start]:
        table.leave_out(line, "It stands above the table.")

    notes_start = _start_of_notes(body)
    _add_records(table, body[:notes_start], heading_lines, names, sheet)
    for line in body[notes_start:]:
        table.leave_out(line, "It is a total or a note below the table.")
    if rest:
        text = " | ".join(rest[0].filled)
        table.left_out.append(LeftOut("table", "Another table starts here, which is a list of its own.", text))
    if len(table.records) > limits.MAX_ROWS:
        raise limits.data_past_limit(f"more than {limits.MAX_ROWS:,} records")
    return table, rest


def _add_records(table: Table, body: list[Line], heading_lines: list[Line], names: list[str], sheet: Sheet) -> None:
    if not body:
        return
    repeats = [line.cells for line in heading_lines]
    lengths = Counter(len(line.cells) for line in body[:_JUDGED_ROWS])
    # A line of a text file that is longer than the others has a comma too many.
    width = max([lengths.most_common(1)[0][0], *map(len, repeats)])
    is_wide = len(table.headings) > 2
    has_sections = is_wide and len(body[0].filled) == 1
    section = ""
    for line in body:
        may_be_section = has_sections or (is_wide and line.blanks_above)
        if line.cells in repeats:
            table.leave_out(line, "It repeats the headings.")
        elif line is body[0] and repeats and _has_units(line, body[1:_JUDGED_ROWS]):
            table.leave_out(line, "It gives the units of the columns.")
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
            address = sheet.links.get((line.number - 1, column))
            if address and address != record.get(name):
                record.setdefault(f"{name} link", address)
    return record


def _has_units(line: Line, below: list[Line]) -> bool:
    """Tell whether all its cells are short words or signs above figures."""
    is_short = all(len(cell) <= _LONGEST_UNIT for cell in line.cells)
    return is_short and _votes(line, below).as_heading == len(line.filled)


def _find_headings(lines: list[Line]) -> tuple[int, int]:
    """Give the index of the table's first line, and how many lines of headings it has: none, one or two."""
    widths = [len(line.filled) for line in lines[: HEAD_ROWS + _JUDGED_ROWS]]
    # All but the widest tenth of the lines are at most so wide.
    usual = sorted(widths, reverse=True)[len(widths) // 10]
    wide = [index for index, width in enumerate(widths) if 2 * width > usual]
    start = wide[0]
    for index in wide[:HEAD_ROWS]:
        below = lines[index + 1 : index + 1 + _JUDGED_ROWS]
        if not _is_heading(lines[index], below):
            continue
        # A note such as "Printed by | Ann" can pass for headings, but then wider ones follow.
        is_widest = widths[index] > max(widths[:index], default=0)
        is_set_apart = index < HEAD_ROWS and lines[index].blanks_above and not _are_records(lines[start:index], below)
        if index == start or ((is_widest or is_set_apart) and _names_figures(lines[index], below)):
            if index and _is_upper_heading(lines[index - 1], lines[index], below):
                return index - 1, 2
            if below and _is_upper_heading(lines[index], below[0], below[1:]):
                return index, 2
            if index != start or not _has_wider_heading_below(lines, index):
                return index, 1
    # Without headings, only a line with a single cell is taken for a title.
    first = next(index for index, width in enumerate(widths) if width > 1 or usual == 1)
    return first, 0


def _has_wider_heading_below(lines: list[Line], index: int) -> bool:
    """Tell whether the line is a note, which blank rows or a narrower shape set apart from the real headings."""
    width = len(lines[index].filled)
    for later in range(index + 1, min(len(lines), HEAD_ROWS)):
        below = lines[later + 1 : later + 1 + _JUDGED_ROWS]
        if len(lines[later].filled) > width:
            return _is_heading(lines[later], below) and _names_figures(lines[later], below)
    return False


def _are_records(lines: list[Line], below: list[Line]) -> bool:
    return any(_votes(line, below).as_record and len(line.filled) > 2 for line in lines)


class _Votes(NamedTuple):
    """How many of a line's cells look like the values below them, and how many like a name for those."""

    as_record: int
    as_heading: int


def _votes(line: Line, below: list[Line]) -> _Votes:
    as_record = 0
    as_heading = 0
    has_years_as_headings = len({cell for cell in line.cells if _YEAR.fullmatch(cell)}) > 1
    below = [other for other in below if other.cells != line.cells]
    for column, cell in enumerate(line.cells[:_JUDGED_COLUMNS]):
        others = [other.cells[column] for other in below if column < len(other.cells) and other.cells[column]]
        if not cell or (has_years_as_headings and _YEAR.fullmatch(cell) and not any(map(_YEAR.fullmatch, others))):
            continue
        shape = _shape(cell)
        shapes = Counter(map(_shape, others))
        if shape and 3 * shapes[shape] >= len(others):
            as_record += 1
        elif not shape and 2 * shapes[""] < len(others):
            as_heading += 1
        elif not shape and cell in others:
            as_record += 1
    return _Votes(as_record, as_heading)


def _shape(cell: str) -> str:
    """Give what a figure or an address has in common with others of its kind. It is blank for words."""
    cell = cell[:_LONGEST_JUDGED_CELL]
    if _ADDRESS.match(cell):
        return "address"
    if not _FIGURES.search(cell):
        return ""
    if _NUMBER.fullmatch(cell) and cell.count(".") < 2:
        return "number"
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell))


def _is_heading(line: Line, below: list[Line]) -> bool:
    votes = _votes(line, below)
    return not votes.as_record or votes.as_heading > votes.as_record


def _names_figures(line: Line, below: list[Line]) -> bool:
    return _votes(line, below).as_heading > 0


def _is_upper_heading(upper: Line, lower: Line, below: list[Line]) -> bool:
    """Tell whether the lower line's headings need those of the upper one, as in "Price" over "Adult" and "Child"."""
    votes = _votes(lower, below)
    if lower.blanks_above or votes.as_record or len(upper.filled) < 2 or _votes(upper, below).as_record:
        return False
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    has_groups = any(under and not above for above, under in pairs)
    has_tall_cells = any(above and under in ("", above) for above, under in pairs)
    has_repeats = len(set(lower.filled)) < len(lower.filled)
    return has_groups and (has_tall_cells or has_repeats) and (votes.as_heading > 0 or has_tall_cells)


def _column_names(heading_lines: list[Line], body: list[Line]) -> list[str]:
    """Give each column a name of its own. It is blank for the empty columns to the left of the table."""
    lines = heading_lines + body
    width = max(len(line.cells) for line in lines)
    margin = next(column for column in range(width) if any(any(line.cells[column : column + 1]) for line in lines))
    headings = _joined_headings(heading_lines)
    names: dict[str, None] = {}
    for column in range(margin, width):
        heading = headings[column] if column < len(headings) else ""
        heading = plain_line(heading)[:_LONGEST_HEADING] or f"Column {column - margin + 1}"
        name = heading
        count = 1
        while name in names:
            count += 1
            name = f"{heading} {count}"
        names[name] = None
    return [""] * margin + list(names)


def _joined_headings(lines: list[Line]) -> list[str]:
    if len(lines) < 2:
        return lines[0].cells if lines else []
    upper, lower = lines
    headings = []
    group = ""
    for above, under in zip_longest(upper.cells, lower.cells, fillvalue=""):
        group = above or group
        if not under or under == above:
            headings.append(above)
            group = ""
        else:
            headings.append(f"{group} {under}")
    return headings


def _start_of_next_table(body: list[Line], heading_lines: list[Line]) -> int:
    """Find other headings after a blank row. A record with "free" for its price must not pass for them."""
    repeats = [line.cells for line in heading_lines]
    for index, line in enumerate(body):
        if not index or not line.blanks_above:
            continue
        has_title = len(line.filled) == 1 and index + 1 < len(body)
        first = index + 1 if has_title else index
        heading = body[first]
        if heading.cells in repeats or any(map(_shape, heading.cells)) or len(heading.filled) < 2:
            continue
        below = body[first + 1 : first + 1 + _FEW_ROWS]
        votes = _votes(heading, below)
        is_clear = votes.as_heading > 1 or (votes.as_heading == 1 and (has_title or line.blanks_above > 1))
        if is_clear and not votes.as_record and _has_other_columns(below, body[max(index - _FEW_ROWS, 0) : index]):
            return index
    return len(body)


def _has_other_columns(lines: list[Line], earlier: list[Line]) -> bool:
    """Tell whether none of the lines has its figures and words in the same columns as an earlier one."""
    layouts = [[bool(_shape(cell)) for cell in line.cells] for line in earlier]
    return not any([bool(_shape(cell)) for cell in line.cells] in layouts for line in lines)


def _start_of_notes(body: list[Line]) -> int:
    """Find where the notes and totals below the table begin."""
    widths = sorted(len(line.filled) for line in body[:_JUDGED_ROWS])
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
    return all(_shape(cell) == "number" for cell in line.filled[1:])


def _is_sum(line: Line, above: list[Line]) -> bool:
    """Tell whether it has gaps, and numbers that add up their columns, whatever its label says."""
    numbers = {column: _amount(cell) for column, cell in enumerate(line.cells) if _shape(cell) == "number"}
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
