"""The attribute values of a page's row, each with what tells it from the others."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from crawlers.attribute_values.elements import (
    LONGEST_DESCRIPTION,
    UNNUMBERED,
    Values,
    hints_of,
    may_have,
    read_attribute,
    step_of,
    useful_attributes,
    words_of,
)
from crawlers.attribute_values.markers import cell_of, markers_of
from crawlers.formats import Element, Page
from crawlers.formats.attributes import AttributeValue, attribute_part
from crawlers.formats.html.parsing import BLOCKS

LONGEST_LABEL = 40
LONGEST_LINE = 400
# How many steps of its way a value keeps, counted from its element.
LONGEST_WAY = 12


class RowElement(NamedTuple):
    """An element as its row sees it."""

    element: Element
    way: tuple[str, ...]
    column: int | None
    # Its label begins no earlier than this.
    earliest: int


def row_elements(row: Element) -> list[RowElement]:
    """List the elements in a row, in the page's order."""
    listed = []
    stack = [RowElement(child, (step_of(child),), child.column, row.start) for child in reversed(_top_elements(row))]
    while stack:
        outer = stack.pop()
        listed.append(outer)
        for child in reversed(outer.element.children):
            if child.tag not in UNNUMBERED:
                column = outer.column if child.column is None else child.column
                earliest = outer.earliest if child.column is None else child.start
                stack.append(RowElement(child, (*outer.way, step_of(child))[-LONGEST_WAY:], column, earliest))
    return listed


def _top_elements(row: Element) -> list[Element]:
    """A row that is a line also has the icons at its two ends, which lie just outside its text."""
    container = row.parent
    if container is None or any(child.tag in BLOCKS for child in row.children):
        return row.children
    near = list(container.children_between(row.start - 2, row.end + 1))
    leading = [child for child in near if child.start == child.end == max(0, row.start - 1)]
    trailing = [child for child in near if child.start == child.end == row.end]
    icons_before = list(takewhile(_is_within_line, reversed(leading)))
    if len(icons_before) == len(leading) and row.start > container.start:
        # With no line break among them, they end the text before.
        icons_before = []
    return list(dict.fromkeys([*reversed(icons_before), *row.children, *takewhile(_is_within_line, trailing)]))


def _is_within_line(element: Element) -> bool:
    return element.tag != "br" and element.tag not in BLOCKS


def row_values(page: Page, elements: Sequence[RowElement], attributes: Collection[str] | None) -> Values:
    """Give the values of these attributes among a row's elements. None stands for all that are useful."""
    totals = Counter((one.way, one.column) for one in elements)
    seen: Counter[tuple[tuple[str, ...], int | None]] = Counter()
    values = {}
    labels = _Labels(page, elements)
    for number, (element, way, column, earliest) in enumerate(elements):
        before = seen[way, column]
        seen[way, column] += 1
        read = _read_attributes(page, element, attributes)
        if not read:
            continue
        words = words_of(page, element)
        hints = hints_of(page, element)
        label = labels.label_of(element, earliest)
        for attribute, text, address in read:
            values[attribute_part(number, attribute)] = AttributeValue(
                attribute,
                text,
                address,
                words,
                hints,
                label,
                way=way,
                column=column,
                before=before,
                after=totals[way, column] - before - 1,
                markers=markers_of(page, element) if address else "",
                cell=cell_of(element) if address and column is None else "",
            )
    return _with_twins_words(values)


def _read_attributes(page: Page, element: Element, attributes: Collection[str] | None) -> list[tuple[str, str, str]]:
    """Give the name, text and address of each of these that an element has."""
    read = []
    for attribute in useful_attributes(element) if attributes is None else attributes:
        if may_have(element, attribute):
            text, address = read_attribute(page, element, attribute)
            if text:
                read.append((attribute, text, address))
    return read


def _with_twins_words(values: Values) -> Values:
    """Describe an icon by the words of the link beside it that leads to the same address."""
    words = {value.address: value.words for value in values.values() if value.address and value.words}
    described = dict(values)
    for part, value in values.items():
        if not value.words and value.address in words:
            described[part] = replace(value, hints=f"{words[value.address]} {value.hints}"[:LONGEST_DESCRIPTION])
    return described


class _Labels:
    """Finds the text that says what an element is, as in "Agenda (PDF)" with a link on "PDF"."""

    def __init__(self, page: Page, elements: Sequence[RowElement]) -> None:
        self._text = page.text
        links = sorted((one.element for one in elements if one.element.tag == "a"), key=self._stretch)
        self._links = [self._stretch(link) for link in links]
        # Icons that stand side by side have one place in the text.
        self._numbers = {link: number for number, link in enumerate(links)}

    def label_of(self, element: Element, earliest: int) -> str:
        """Give the text before it on its line, or after it if the line opens with a link, or else the term above."""
        start, end = self._stretch(element)
        block = _block_around(element)
        reach = max(earliest, start - LONGEST_LINE)
        line_start = max(reach, self._text.rfind("\n", reach, start) + 1)
        number = self._numbers.get(element, bisect_left(self._links, (start, end)))
        earlier = self._links[bisect_left(self._links, (line_start, 0)) : number]
        first_start = earlier[0][0] if earlier else start
        if block.start == block.end:
            # A block of nothing but icons is a line of its own, which the text lacks.
            return _term_before(self._text[max(earliest, start - LONGEST_LABEL) : start], block)
        if _has_letters(self._text[line_start:first_start]):
            return self._text[max(earlier[-1][1] if earlier else line_start, start - LONGEST_LABEL) : start].strip()

        limit = self._links[number + 1][0] if number + 1 < len(self._links) else len(self._text)
        following = self._text[end : min(limit, end + LONGEST_LABEL)].partition("\n")[0].strip()
        if element.tag == "a" and _has_letters(following):
            return following
        return _term_before(self._text[max(earliest, line_start - LONGEST_LABEL) : line_start], block)

    def _stretch(self, element: Element) -> tuple[int, int]:
        """An icon has the place of the text before it, which may be on the line above."""
        start = element.start
        if start < element.end or not self._text.startswith("\n", start) or element.parent is None:
            return start, element.end
        beside = takewhile(lambda one: one is not element, element.parent.children_between(start - 1, start + 1))
        if _block_around(element).start > start or any(one.tag == "br" and one.start == start for one in beside):
            return start + 1, start + 1
        return start, start


def _term_before(text: str, block: Element) -> str:
    """Give the last line of the text before a block, if it introduces the block."""
    line = text.rstrip().rpartition("\n")[2]
    if line.endswith((":", "：")) or block.tag == "dd":
        return line
    return ""


def _block_around(element: Element) -> Element:
    return next((outer for outer in element.ancestors() if outer.tag in BLOCKS), element)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
