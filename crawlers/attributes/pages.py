"""The attribute values of a page's rows, and marks on a page's elements.

Rows are found by the marks on text. A mark on an element has a say in that only where its row would not reach it.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from crawlers.attribute_values import (
    RowElement,
    Values,
    element_numbers,
    page_elements,
    page_values,
    parts_with,
    row_elements,
    row_values,
    step_of,
    stretch_of,
)
from crawlers.attributes.choice import AttributeFields
from crawlers.attributes.learning import learn_attribute_fields, with_marks_on_links
from crawlers.formats import Element, Page, Row
from crawlers.formats.attributes import WORDS, attribute_part, is_attribute, split_part
from crawlers.pages.layout import Layout
from crawlers.pages.learning import PageExample, learn_layout
from crawlers.pages.markup import PathStep, follow, path_to
from crawlers.pages.rows import FoundRow
from crawlers.patterns.marks import PAGE, Example, Mark, MarkError, quote

# A value may also be on an element around the row, this many levels up.
LEVELS_AROUND = 3
# What the way of a value outside its row begins with.
AROUND = "^"
ABOVE = "^^"
# Elements above the rows are headings if there are fewer of them than this share of the rows.
HEADING_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Above:
    """Elements that stand before the rows and have a field's value, like the link in a day's heading."""

    path: tuple[PathStep, ...]
    # Whether one serves all rows up to the next, or only the first.
    is_shared: bool


@dataclass(frozen=True)
class PageAttributes:
    """How the rows of a page get their attribute values."""

    above: tuple[Above, ...] = ()

    def elements(self, page: Page, found: Sequence[FoundRow]) -> list[list[RowElement]]:
        """List for each row the elements in it, around it and above it."""
        listed = [[*row_elements(row.element), *_around(row.element)] for row in found]
        for above in self.above:
            candidates = follow(page.root, above.path)
            numbers = element_numbers(page)
            places = [numbers.get(element, 0) for element in candidates]
            last = None
            for row, elements in zip(found, listed, strict=True):
                index = bisect_right(places, _number_of_start(page, row.element)) - 1
                if index >= 0 and (above.is_shared or index != last):
                    element = candidates[index]
                    elements.append(RowElement(element, (ABOVE, step_of(element)), None, element.start))
                last = index
        return listed

    def added_to(
        self, rows: Sequence[Row], page: Page, found: Sequence[FoundRow], fields: AttributeFields
    ) -> list[Row]:
        """Give the rows that were cut out of a page the values that their fields take."""
        by_place = {}
        for row, elements in zip(found, self.elements(page, found), strict=True):
            values = row_values(page, elements, fields.attributes)
            wanted = {mark.part for mark in fields.choose(values).marks}
            by_place[row.place] = {part: value for part, value in values.items() if part in wanted}
        return [replace(row, attributes=by_place.get(row.place or (0, 0), {})) for row in rows]


def placed_on_page(page: Page, elements: Sequence[RowElement], marks: Iterable[Mark]) -> list[Mark]:
    """Turn marks on the values of a row, which has these elements, into marks on its page."""
    placed = []
    for mark in marks:
        number, attribute = split_part(mark.part)
        placed.append(mark_on(page, elements[number].element, attribute, mark.field))
    return placed


def mark_on(page: Page, element: Element, attribute: str, field: str) -> Mark:
    return Mark(field, attribute_part(element_numbers(page)[element], attribute), *stretch_of(element))


def page_as_row(page: Page, marks: Iterable[Mark]) -> Row:
    """Give a page as the row in which these marks count."""
    parts = [mark.part for mark in marks if is_attribute(mark.part)]
    if not parts:
        return Row({PAGE: page.text})
    return Row({PAGE: page.text}, attributes=page_values(page, PAGE, parts))


def with_links_marked(examples: Sequence[PageExample], link_fields: Collection[str]) -> list[PageExample]:
    """Move the marks of link fields from words to their links."""
    moved = []
    for example in examples:
        if any(mark.field in link_fields and mark.part == PAGE for mark in example.marks):
            page = example.page
            row = Row({PAGE: page.text}, attributes=page_values(page, PAGE, parts_with(page, [WORDS])))
            example = replace(example, marks=with_marks_on_links(Example(row, example.marks), link_fields).marks)
        moved.append(example)
    return moved


def _stand_in(page: Page, mark: Mark) -> Mark:
    """Give the text at a marked element as a mark: the first line of the innermost element there."""
    inner = page.around(mark.start, mark.start + 1)
    start = max(inner.start, page.text.rfind("\n", 0, mark.start) + 1)
    end = page.text.find("\n", mark.start, inner.end)
    return Mark(mark.field, PAGE, start, inner.end if end < 0 else end)


# Learning


def learn_layout_around(examples: Sequence[PageExample], is_single: bool) -> tuple[Layout, list[Example]]:
    """Learn a layout whose rows reach the marked elements, and give the examples' marks on text as plain rows."""
    if not any(is_attribute(mark.part) for example in examples for mark in example.marks):
        return learn_layout(examples, is_single)
    on_text = [replace(example, marks=_text_marks(example)) for example in examples]
    on_text = [example for example in on_text if example.marks or example.place]
    if any(example.marks for example in on_text):
        layout, rows = learn_layout(on_text, is_single)
        if all(_is_within_its_row(layout, example) for example in examples if example.marks):
            return layout, rows

    names = {mark.field for example in examples for mark in example.marks if is_attribute(mark.part)}
    layout, rows = learn_layout([_with_stand_ins(example) for example in examples], is_single)
    kept = [replace(row, marks=tuple(mark for mark in row.marks if mark.field not in names)) for row in rows]
    kept = [row for row, whole in zip(kept, rows, strict=True) if row.marks or not whole.marks]
    parts = {mark.part for row in kept for mark in row.marks}
    if parts & layout.cells.keys():
        layout = _with_only(layout, parts)
    return layout, kept


def learn_page_attributes(
    layout: Layout, examples: Sequence[PageExample], pages: Sequence[Page], lists: Collection[str]
) -> tuple[PageAttributes, AttributeFields]:
    """Learn the fields that are marked on elements. `pages` has those of the examples, and any other as evidence."""
    records = [example for example in examples if example.marks]
    attributes = sorted({split_part(mark.part)[1] for one in records for mark in one.marks if is_attribute(mark.part)})
    if not attributes:
        return PageAttributes(), AttributeFields()
    found = {page: layout.find(page) for page in pages}
    numbers = [_number_of_row(found[example.page], example) for example in records]
    reading = PageAttributes(_find_above(records, numbers, found))
    elements = {page: reading.elements(page, found[page]) for page in pages}

    marked = []
    for example, number in zip(records, numbers, strict=True):
        if number is not None:
            own = elements[example.page][number]
            marked.append(_as_example(example, own, row_values(example.page, own, attributes)))
    rows = [Row({}, attributes=row_values(page, own, attributes)) for page in pages for own in elements[page]]
    return reading, learn_attribute_fields(rows, marked, lists)


def _as_example(example: PageExample, elements: Sequence[RowElement], values: Values) -> Example:
    numbers = {one.element: number for number, one in reversed(list(enumerate(elements)))}
    marks = list(_text_marks(example))
    for mark in example.marks:
        if not is_attribute(mark.part):
            continue
        element = _element_of(example.page, mark)
        if element not in numbers:
            raise MarkError(f"The value marked as {quote(mark.field)} does not stand with the rest of its record.")
        marks.append(replace(mark, part=attribute_part(numbers[element], split_part(mark.part)[1])))
    return Example(Row({}, attributes=values), tuple(marks), example.unknown)


def _find_above(
    records: Sequence[PageExample], numbers: Sequence[int | None], found: dict[Page, list[FoundRow]]
) -> tuple[Above, ...]:
    above = []
    for example, number in zip(records, numbers, strict=True):
        if number is None:
            continue
        rows = found[example.page]
        for element in _outside(example, rows[number]):
            path = path_to(element)
            above.append(Above(path, len(follow(example.page.root, path)) < HEADING_SHARE * len(rows)))
    return tuple(dict.fromkeys(above))


def _is_within_its_row(layout: Layout, example: PageExample) -> bool:
    found = layout.find(example.page)
    number = _number_of_row(found, example)
    return number is not None and not found[number].is_stray and not _outside(example, found[number])


def _outside(example: PageExample, row: FoundRow) -> list[Element]:
    within = {one.element for one in [*row_elements(row.element), *_around(row.element)]}
    marked = [_element_of(example.page, mark) for mark in example.marks if is_attribute(mark.part)]
    return [element for element in marked if element not in within]


def _number_of_row(found: Sequence[FoundRow], example: PageExample) -> int | None:
    """Find an example's row by its last mark, since the earlier ones may be headings."""
    marks = _text_marks(example) or example.marks
    position = max(mark.start for mark in marks)
    for number, row in enumerate(found):
        if any(spot.start <= position < spot.end for spot in row.spots.values()) and row.element.start <= position:
            return number
    return next((number for number, row in enumerate(found) if row.place[0] <= position < row.place[1]), None)


def _with_stand_ins(example: PageExample) -> PageExample:
    marks = list(_text_marks(example))
    for mark in example.marks:
        text = _stand_in(example.page, mark)
        if is_attribute(mark.part) and text.start < text.end and not any(map(text.overlaps, marks)):
            marks.append(text)
    return replace(example, marks=tuple(marks))


def _with_only(layout: Layout, parts: set[str]) -> Layout:
    """Forget the cells that stood in for elements: a row without its link is a row all the same."""
    return replace(
        layout,
        cells={part: cells for part, cells in layout.cells.items() if part in parts},
        headings={part: cells for part, cells in layout.headings.items() if part in parts},
        required=tuple(part for part in layout.required if part in parts),
        pinned={key: {part: own[part] for part in own if part in parts} for key, own in layout.pinned.items()},
    )


def _text_marks(example: PageExample) -> tuple[Mark, ...]:
    return tuple(mark for mark in example.marks if not is_attribute(mark.part))


def _element_of(page: Page, mark: Mark) -> Element:
    number, _ = split_part(mark.part)
    return page_elements(page)[number]


def _around(row: Element) -> list[RowElement]:
    outer = islice(row.ancestors(), 1, 1 + LEVELS_AROUND)
    return [RowElement(element, (AROUND, step_of(element)), None, element.start) for element in outer]


def _number_of_start(page: Page, row: Element) -> int:
    """Give the number of a row's first element, or of the last one before it if it is only text."""
    numbers = element_numbers(page)
    if row.children and row.children[0] in numbers:
        return numbers[row.children[0]]
    return bisect_right(page_elements(page), row.start - 1, key=lambda element: element.start)
