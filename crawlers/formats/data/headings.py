"""Finds the headings of a table that a person has saved, and names its columns by them.

Headings are told by contrast: words above figures. Where nothing speaks against it, the first full line has them.
"""

import re
from collections import Counter
from itertools import pairwise, zip_longest
from statistics import median_low
from typing import NamedTuple

from crawlers.field_names import told_apart
from crawlers.formats.text import plain_line

# A title and notes may stand above the headings.
HEAD_ROWS = 30
JUDGED_ROWS = 50

# What a cell has in common with the others of its column.
WORDS = "words"
NUMBER = "number"
_ADDRESS = "address"
_FIGURES = "figures"

_JUDGED_COLUMNS = 40
_LONGEST_JUDGED_CELL = 100
_LONGEST_HEADING = 200
_MOST_HEADING_ROWS = 3
_FIRST_YEAR = 1900
_LAST_YEAR = 2100
_ADDRESS_START = re.compile(r"https?://|www\.|[^\s@]++@\S+\.")
_NAME = re.compile(r"\D*+(?:(?<=[^\W\d])[ _]?\d{1,2}\W*+)?|\D++(?<=[ _])\d{1,2}\W*+")
_AMOUNT = re.compile(r"\W{0,3}+\d[\d\s,']*+(?:\.[\d,]++)?(?: ?\W{1,2}| ?[A-Z]{3})?")
_COMMENT = re.compile(r"#+ \S")


class Line(NamedTuple):
    """A row of a grid that is not blank."""

    # From 0, with the blank ones.
    number: int
    cells: list[str]
    blanks_above: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def extent(self) -> int:
        return max(column for column, cell in enumerate(self.cells) if cell)


class Votes(NamedTuple):
    """How many of a line's cells look like the values below them, and how many like a name for those."""

    as_record: int
    as_heading: int

    @property
    def allow_heading(self) -> bool:
        return not self.as_record or self.as_heading > self.as_record


def find_headings(lines: list[Line]) -> range:
    """Give the indexes of the lines with headings: one, several, or none at the place where the table starts."""
    widths = [len(line.filled) for line in lines[: HEAD_ROWS + JUDGED_ROWS]]
    # All but the widest tenth of the lines are at most so wide.
    usual = sorted(widths, reverse=True)[len(widths) // 10]
    uncommented = [index for index in range(len(widths)) if not _COMMENT.match(lines[index].cells[0])]
    full = [index for index in uncommented if 2 * widths[index] > usual] or [0]
    found = None
    for index in full[:HEAD_ROWS]:
        if index == full[0]:
            is_heading = votes(lines[index], _below(lines, index)).allow_heading
        elif found is not None and _needs_upper(lines, found + 1):
            break
        else:
            is_heading = _ends_notes(lines, index, full[0])
        if is_heading:
            found = index
    if found is None:
        # Without headings, only a line with a single cell is taken for a title.
        start = next((index for index in uncommented if widths[index] > 1), 0)
        return range(start, start)
    start = found
    while _needs_upper(lines, start):
        start -= 1
    stop = found + 1
    while stop - found < _MOST_HEADING_ROWS and _needs_upper(lines, stop):
        stop += 1
    return range(start, stop)


def _below(lines: list[Line], index: int) -> list[Line]:
    return lines[index + 1 : index + 1 + JUDGED_ROWS]


def _ends_notes(lines: list[Line], index: int, first: int) -> bool:
    """Tell whether a line has the real headings, below notes such as "Printed by | Ann" that can pass for some."""
    line = lines[index]
    notes = lines[first:index]
    below = _below(lines, index)
    is_fuller = all(len(line.filled) > len(note.filled) for note in notes)
    is_set_apart = line.blanks_above > 0 and len(notes) > 1
    if not below or not (is_fuller or is_set_apart):
        return False
    own = votes(line, below)
    if own.as_record:
        return False
    if is_fuller:
        reach = median_low(other.extent for other in below)
        return own.as_heading > 0 or all(note.extent < reach for note in notes)
    return own.as_heading > 0 and not any(votes(note, below).as_record for note in notes)


def _needs_upper(lines: list[Line], index: int) -> bool:
    """Tell whether a line has headings that need those above it, as "Adult" and "Child" do under "Price"."""
    if not 0 < index < len(lines):
        return False
    upper = lines[index - 1]
    lower = lines[index]
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    has_groups = any(under and not above for above, under in pairs)
    if lower.blanks_above or not has_groups or len(lower.filled) < 2:
        return False
    # The heading of a column without a group is merged over both lines, or stands in the upper one.
    has_tall_cells = any(above and under in ("", above) for above, under in pairs)
    has_repeats = len(set(lower.filled)) < len(lower.filled)
    below = _below(lines, index)
    if len(upper.filled) < 2 or not (has_tall_cells or has_repeats) or votes(upper, below).as_record:
        return False
    own = votes(lower, below)
    return not own.as_record and own.as_heading > 0


def votes(line: Line, below: list[Line]) -> Votes:
    as_record = 0
    as_heading = 0
    recurring = 0
    below = [other for other in below if other.cells != line.cells]
    has_numbered_columns = _counts_up(line) and not any(map(_counts_up, below[:1]))
    for column, cell in enumerate(line.cells[:_JUDGED_COLUMNS]):
        kind = kind_of(cell)
        if not cell or (kind == NUMBER and has_numbered_columns):
            continue
        others = [other.cells[column] for other in below if column < len(other.cells) and other.cells[column]]
        kinds = Counter(map(kind_of, others))
        if kind != WORDS:
            as_record += 3 * kinds[kind] >= len(others) and bool(others or not below)
        elif 2 * kinds[WORDS] < len(others):
            as_heading += 1
        elif cell in others and len(set(others)) > 1:
            recurring += 1
    # A value that recurs says little, since a column "Online" may hold just that word.
    if recurring and not as_heading:
        as_record += 1
    return Votes(as_record, as_heading)


def _counts_up(line: Line) -> bool:
    """Tell whether its whole numbers are years in their order, or 1, 2, 3."""
    numbers = [int(cell) for cell in line.cells if cell.isdecimal() and len(cell) <= len(str(_FIRST_YEAR))]
    are_enough = len(numbers) > 2 or (len(numbers) == 2 and numbers[0] >= _FIRST_YEAR)
    steps = {after - before for before, after in pairwise(numbers)}
    are_years = len(numbers) > 2 and all(_FIRST_YEAR <= number <= _LAST_YEAR for number in numbers)
    return are_enough and (steps in ({1}, {-1}) or (are_years and min(steps) * max(steps) > 0))


def kind_of(cell: str) -> str:
    """Tell words, such as "Address 2", from an address, a number, and other figures such as a date."""
    cell = cell[:_LONGEST_JUDGED_CELL]
    if _ADDRESS_START.match(cell):
        return _ADDRESS
    if _AMOUNT.fullmatch(cell):
        return NUMBER
    if _NAME.fullmatch(cell):
        return WORDS
    return _FIGURES


def column_names(heading_lines: list[Line], body: list[Line]) -> list[str]:
    """Give each column a name of its own. It is blank for the empty columns to the left of the table."""
    lines = heading_lines + body
    width = max(len(line.cells) for line in lines)
    margin = next(column for column in range(width) if any(any(line.cells[column : column + 1]) for line in lines))
    joined: list[str] = []
    for line in reversed(heading_lines):
        joined = _under_groups(joined, line.cells)
    headings = dict(enumerate(joined))
    names = [
        plain_line(headings.get(column, ""))[:_LONGEST_HEADING] or f"Column {column - margin + 1}"
        for column in range(margin, width)
    ]
    return [""] * margin + told_apart(names)


def _under_groups(lower: list[str], upper: list[str]) -> list[str]:
    headings = []
    group = ""
    for above, under in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not under or under == above:
            headings.append(above)
            group = ""
        else:
            headings.append(f"{group} {under}")
    return headings
