"""Follows a table's columns by their headings, where a page has tables with other columns or gains a column.

Coming meetings often have a table without the minutes, and past ones a table with a video before the agenda.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from crawlers.attribute_values.rows import RowElement
from crawlers.attributes.traits import purposes_in, words_in
from crawlers.formats import Element, Page

# The headings are in one of a table's first rows, which are among this many of its first elements.
MOST_SEARCHED = 300
# Added to the number of a column that the marked table lacks.
OTHER_COLUMN = 10_000

# For each column, the words of its heading.
Headings = tuple[str, ...]


def in_marked_columns(page: Page, row: Element, elements: list[RowElement], marked: Headings) -> list[RowElement]:
    """Give a row's elements the numbers that their columns have in the marked table."""
    if not marked:
        return elements
    numbers = _renumbering(headings_over(page, row), marked)
    if not numbers:
        return elements
    renumbered = []
    for listed in elements:
        if listed.column in numbers and not any(step.partition(" ")[0] == "table" for step in listed.way):
            listed = listed._replace(column=numbers[listed.column])
        renumbered.append(listed)
    return renumbered


def headings_over(page: Page, row: Element) -> Headings:
    """Give the headings of the table that a row is in. Empty if there are none."""
    table = next((outer for outer in row.ancestors() if outer.tag == "table"), None)
    if table is None:
        return ()
    by_table: dict[Element, Headings] = page.found.setdefault("column headings", {})
    if table not in by_table:
        by_table[table] = _read_headings(page, table)
    return by_table[table]


def _read_headings(page: Page, table: Element) -> Headings:
    lines = [element for element in islice(table.descendants(), MOST_SEARCHED) if _is_line_of_headings(element)]
    if not lines:
        return ()
    cells = max(lines, key=lambda line: len(line.children)).children
    by_column = {cell.column or 0: " ".join(words_in(page.text_of(cell))) for cell in cells}
    return tuple(by_column.get(column, "") for column in range(max(by_column) + 1))


def _is_line_of_headings(element: Element) -> bool:
    if element.tag != "tr" or element.parent is None or len(element.children) < 2:
        return False
    return element.parent.tag == "thead" or sum(cell.tag == "th" for cell in element.children) > 1


@lru_cache(maxsize=64)
def _renumbering(own: Headings, marked: Headings) -> dict[int, int]:
    """A heading that is new is taken for a new wording of the one in its place, unless something shows otherwise."""
    numbers = {}
    for column, heading in enumerate(own):
        if _is_once_in_both(heading, own, marked):
            numbers[column] = marked.index(heading)
        elif column < len(marked) and (
            _is_once_in_both(marked[column], own, marked) or _differ(heading, marked[column])
        ):
            numbers[column] = OTHER_COLUMN + column
    return {column: number for column, number in numbers.items() if column != number}


def _is_once_in_both(heading: str, own: Sequence[str], marked: Sequence[str]) -> bool:
    return bool(heading) and own.count(heading) == marked.count(heading) == 1


def _differ(heading: str, other: str) -> bool:
    purposes = [purposes_in(heading), purposes_in(other)]
    return all(purposes) and purposes[0].isdisjoint(purposes[1])
