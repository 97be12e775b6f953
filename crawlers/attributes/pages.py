"""The attribute values of a page's rows, and marks on a page's elements.

Rows are found by the marks on text. A mark on an element has a say in that only where its row would not reach it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from crawlers.attribute_values.elements import (
    Values,
    element_numbers,
    page_elements,
    page_values,
    parts_with,
    step_of,
    stretch_of,
)
from crawlers.attribute_values.rows import RowElement, row_elements, row_values
from crawlers.attributes.choice import AttributeFields
from crawlers.attributes.columns import headings_over, in_marked_columns
from crawlers.attributes.learning import evidence_among, learn_attribute_fields, with_marks_on_links
from crawlers.formats import Element, Page, Row
from crawlers.formats.attributes import WORDS, AttributeValue, attribute_part, split_part
from crawlers.formats.document import WHOLE
from crawlers.pages.item_learning import learn_layout_with_lists
from crawlers.pages.layout import Layout
from crawlers.pages.learning import PageExample
from crawlers.pages.lists import row_of
from crawlers.pages.markup import PathStep, follow, has_text, path_to
from crawlers.pages.rows import FoundRow
from crawlers.patterns.marks import PAGE, Example, Mark, MarkError, quote
from crawlers.visible.text import VisibleText, visible_text

# A value may also be on an element around the row, this many levels up.
LEVELS_AROUND = 3
# What the way of a value outside its row begins with.
AROUND = "^"
ABOVE = "^^"


@dataclass(frozen=True, slots=True)
class Above:
    """Blocks that stand before the rows and have a field's value, like a day's heading with a link in it."""

    path: tuple[PathStep, ...]
    # Whether one serves all rows up to the next, as a heading does, or only the first, as a bare picture does.
    is_shared: bool

    def blocks_for(self, page: Page, found: Sequence[FoundRow]) -> list[Element | None]:
        """Give each row the last block before it."""
        in_rows = {child for row in found for child in row.element.children}
        numbers = element_numbers(page)
        blocks = [block for block in follow(page.root, self.path) if block not in in_rows and block in numbers]
        chosen: list[Element | None] = []
        last = -1
        for row in found:
            index = bisect_left(blocks, _number_of_start(page, row.element), key=numbers.__getitem__) - 1
            chosen.append(blocks[index] if index >= 0 and (self.is_shared or index != last) else None)
            last = index
        return chosen


@dataclass(frozen=True)
class PageAttributes:
    """How the rows of a page get their attribute values."""

    above: tuple[Above, ...] = ()
    # The headings of the table that was marked.
    headings: tuple[str, ...] = ()

    def elements(self, page: Page, found: Sequence[FoundRow]) -> list[list[RowElement]]:
        """List for each row the elements in it, around it and above it."""
        listed = []
        for row in found:
            within = in_marked_columns(page, row.element, row_elements(row.element), self.headings)
            listed.append([*within, *_around(row.element)])
        for above in self.above:
            for block, elements in zip(above.blocks_for(page, found), listed, strict=True):
                if block and block.parent:
                    inner = row_elements(row_of(block.parent, [block]))
                    elements += [one._replace(way=(ABOVE, *one.way)) for one in inner]
        return listed

    def added_to(
        self, rows: Sequence[Row], page: Page, found: Sequence[FoundRow], fields: AttributeFields
    ) -> list[Row]:
        """Give the rows that were cut out of a page the values that their fields take."""
        by_place = {}
        wholes = {row.place: row.parts.get(WHOLE, "") for row in rows}
        for row, elements in zip(found, self.elements(page, found), strict=True):
            values = row_values(page, elements, fields.attributes)
            marks = fields.choose(values).marks
            wanted = {mark.part for mark in marks}
            chosen = {part: value for part, value in values.items() if part in wanted}
            items = [mark.part for mark in marks if mark.field in fields.lists]
            if items:
                seen = visible_text(page, *row.place)
                offset = max(0, wholes.get(row.place, "").find(seen.text))
                chosen |= {part: _placed(chosen[part], elements[split_part(part)[0]], seen, offset) for part in items}
            by_place[row.place] = chosen
        return [replace(row, attributes=by_place.get(row.place or (0, 0), {})) for row in rows]


def _placed(value: AttributeValue, listed: RowElement, seen: VisibleText, offset: int) -> AttributeValue:
    """Note where an item of a list stands in its row's whole text, by which it goes to the date beside it."""
    start, _ = seen.from_page(listed.element.start, listed.element.start)
    return replace(value, place=(WHOLE, offset + start, offset + start))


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
    parts = [mark.part for mark in marks if mark.is_on_attribute]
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


def _stand_ins(page: Page, mark: Mark) -> list[Mark]:
    """Give the texts that can stand for a marked element: its line, and that line's part in the innermost element."""
    start = page.text.rfind("\n", 0, mark.start) + 1
    end = page.text.find("\n", mark.start + 1)
    if end < 0:
        end = len(page.text)
    inner = page.around(mark.start, mark.start + 1)
    return [Mark(mark.field, PAGE, start, end), Mark(mark.field, PAGE, max(start, inner.start), min(end, inner.end))]


# Learning


def learn_layout_around(
    examples: Sequence[PageExample], is_single: bool, many: Collection[str]
) -> tuple[Layout, list[Example]]:
    """Learn a layout whose rows reach the marked elements, and give the examples' marks on text as plain rows."""
    if not any(mark.is_on_attribute for example in examples for mark in example.marks):
        return learn_layout_with_lists(examples, is_single, many)
    on_text = [replace(example, marks=_text_marks(example)) for example in examples]
    on_text = [example for example in on_text if example.marks or example.place]
    if any(example.marks for example in on_text):
        layout, rows = learn_layout_with_lists(on_text, is_single, many)
        if all(_is_reached(layout, example) for example in examples if example.marks):
            return layout, rows

    names = {mark.field for example in examples for mark in example.marks if mark.is_on_attribute}
    layout, rows = learn_layout_with_lists([_with_stand_ins(example) for example in examples], is_single, many)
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
    attributes = sorted({split_part(mark.part)[1] for one in records for mark in one.marks if mark.is_on_attribute})
    if not attributes:
        return PageAttributes(), AttributeFields()
    found = {page: layout.find(page) for page in pages}
    numbers = [_number_of_row(found[example.page], example) for example in records]
    headings = [
        headings_over(example.page, found[example.page][number].element)
        for example, number in zip(records, numbers, strict=True)
        if number is not None
    ]
    reading = PageAttributes(_find_above(records, numbers, found), next(filter(None, headings), ()))
    elements = {page: reading.elements(page, found[page]) for page in pages}

    marked = []
    for example, number in zip(records, numbers, strict=True):
        if number is not None:
            own = elements[example.page][number]
            marked.append(_as_example(example, own, row_values(example.page, own, attributes)))
    rows = []
    for page in pages:
        rows += [Row({}, attributes=row_values(page, own, attributes)) for own in evidence_among(elements[page])]
    return reading, learn_attribute_fields(rows, marked, lists)


def _as_example(example: PageExample, elements: Sequence[RowElement], values: Values) -> Example:
    numbers = {one.element: number for number, one in reversed(list(enumerate(elements)))}
    marks = list(_text_marks(example))
    for mark in example.marks:
        if not mark.is_on_attribute:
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
        row = found[example.page][number]
        around = set(row.element.ancestors())
        for element in _outside(example, row):
            block = next(outer for outer in element.ancestors() if outer.parent in around or outer.parent is None)
            above.append(Above(path_to(block), is_shared=has_text(block)))
    return tuple(dict.fromkeys(above))


def _is_reached(layout: Layout, example: PageExample) -> bool:
    """Tell whether the marked elements stand in the example's row, or before it as a heading does."""
    page = example.page
    found = layout.find(page)
    number = _number_of_row(found, example)
    if number is None or found[number].is_stray:
        return False
    start = _number_of_start(page, found[number].element)
    return all(element_numbers(page)[element] < start for element in _outside(example, found[number]))


def _outside(example: PageExample, row: FoundRow) -> list[Element]:
    within = {one.element for one in [*row_elements(row.element), *_around(row.element)]}
    marked = [_element_of(example.page, mark) for mark in example.marks if mark.is_on_attribute]
    return [element for element in marked if element not in within]


def _number_of_row(found: Sequence[FoundRow], example: PageExample) -> int | None:
    """Find an example's row by its last mark, since the earlier ones may be headings."""
    for marks in filter(None, [_text_marks(example), example.marks]):
        position = max(mark.start for mark in marks)
        for number, row in enumerate(found):
            if row.element.start <= position < row.element.end:
                return number
    return None


def _with_stand_ins(example: PageExample) -> PageExample:
    marks = list(_text_marks(example))
    for mark in example.marks:
        if mark.is_on_attribute:
            texts = [text for text in _stand_ins(example.page, mark) if text.start < text.end]
            marks += [text for text in texts if not any(map(text.overlaps, marks))][:1]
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
    return tuple(mark for mark in example.marks if not mark.is_on_attribute)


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
