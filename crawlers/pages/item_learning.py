"""Learns the layout of a page whose records have lists.

The rows are learned from the single fields alone, so that no item is taken for a record. Then the items are looked
for in those rows.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crawlers.digests import digest
from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED
from crawlers.pages.cells import CellRule, Spot
from crawlers.pages.group_items import RowGroup, groups_of
from crawlers.pages.item_cells import ItemCell
from crawlers.pages.item_ways import ITEM_TAGS, MarkedItem, RowWithItems, learn_cell, spots_as_marked
from crawlers.pages.layout import Layout
from crawlers.pages.learning import PageExample, learn_layout
from crawlers.pages.markup import Kind, are_akin, kind_of
from crawlers.pages.row_items import ItemCells, with_following
from crawlers.pages.rows import CELL, FoundRow, as_row
from crawlers.pages.ways import encloses, holds
from crawlers.patterns.marks import PAGE, Example, Mark
from crawlers.patterns.tokens import mask_numbers

# So many rows are looked at for what is usual.
MOST_EVIDENCE_ROWS = 60


def learn_layout_with_lists(
    examples: Sequence[PageExample], is_single: bool, many: Collection[str]
) -> tuple[Layout, list[Example]]:
    """Learn as `learn_layout` does. Each mark of a field in `many` is an item."""
    records = [example for example in examples if example.marks]
    if not any(mark.field in many for record in records for mark in record.marks):
        return learn_layout(examples, is_single)
    layout, plain, items, shared = _learn_rows(examples, is_single, many)
    group_items = _learn_group_items(layout, records, shared, many)

    names = [name for name in _list_names(records, many) if name not in shared]
    lists = replace(items, cells={CELL + name + REPEATED: () for name in names})
    pages = {record.page: items.completed(record.page, _rows_of(layout, record.page)) for record in records}
    marked = []
    for record in records:
        found = _row_of(record, pages[record.page], many)
        if found:
            marks = tuple(mark for mark in _in_order(record.marks) if mark.field in names)
            marked.append(RowWithItems(record.page, found, lists.other_spots(found), marks, record.unknown))
    evidence = [
        RowWithItems(page, found, lists.other_spots(found))
        for page, rows in pages.items()
        for found in rows[:MOST_EVIDENCE_ROWS]
    ]
    layout = replace(layout, items=_learn_items(items, names, marked, evidence), group_items=group_items)

    rows = {page: _rows_of(layout, page) for page in pages}
    with_items = [_as_example(one, example, rows[one.page], many) for one, example in zip(records, plain, strict=False)]
    dismissed = [_dismissed_with_items(example, rows) for example in plain[len(records) :]]
    return layout, [*with_items, *dismissed]


def _list_names(records: list[PageExample], many: Collection[str]) -> list[str]:
    marks = [mark for record in records for mark in _in_order(record.marks)]
    return list(dict.fromkeys(mark.field for mark in marks if mark.field in many))


def _in_order(marks: Sequence[Mark]) -> list[Mark]:
    return sorted(marks, key=lambda mark: mark.start)


def _rows_of(layout: Layout, page: Page) -> list[FoundRow]:
    return [found for found in layout.without_exclusions().find(page) if not found.is_stray]


def _row_of(record: PageExample, rows: list[FoundRow], many: Collection[str]) -> FoundRow | None:
    marks = _in_order(record.marks)
    last = next((mark for mark in reversed(marks) if mark.field not in many), marks[0])
    return next((found for found in rows if holds(found.element, last)), None)


# The rows


def _learn_rows(
    examples: Sequence[PageExample], is_single: bool, many: Collection[str]
) -> tuple[Layout, list[Example], ItemCells, list[str]]:
    """Go by the single fields. Only if the items then lie out of reach does the box around them count as a field.

    Last come the names of the lists that the rows under one heading share.
    """
    records = [example for example in examples if example.marks]
    if all(any(mark.field not in many for mark in record.marks) for record in records):
        single = [replace(one, marks=tuple(mark for mark in one.marks if mark.field not in many)) for one in examples]
        layout, plain = learn_layout(single, is_single)
        layout = _without_items_in_labels(layout, records, many)
        items = _find_reach(layout, records, many)
        if items:
            return layout, plain, items, []
        shared = _shared_lists(layout, records, many)
        own = [replace(one, marks=tuple(mark for mark in one.marks if mark.field not in shared)) for one in records]
        items = _find_reach(layout, own, many) if shared else None
        if items:
            return layout, plain, items, shared
    layout, plain = learn_layout([_with_boxes(example, many) for example in examples], is_single)
    boxes = [part for part in layout.cells if part.strip(CELL) in many]
    if len(boxes) < len(layout.cells):
        layout = _without_parts(layout, boxes)
    return layout, plain, _find_reach(layout, records, many) or ItemCells({}), []


def _without_items_in_labels(layout: Layout, records: list[PageExample], many: Collection[str]) -> Layout:
    """An item before a single field is no part of its label, or "Wed 3 May Live:" would find only Wednesdays."""
    items = [
        mask_numbers(record.page.text[mark.start : mark.end])
        for record in records
        for mark in record.marks
        if mark.field in many
    ]

    def without_items(cell: CellRule) -> CellRule:
        label = cell.label
        for item in items:
            label = label.rpartition(item)[2]
        return replace(cell, label=label.strip())

    return replace(layout, cells={part: tuple(map(without_items, cells)) for part, cells in layout.cells.items()})


def _find_reach(layout: Layout, records: list[PageExample], many: Collection[str]) -> ItemCells | None:
    """Find how far rows must be extended to hold the marked items. None if no extension does."""
    kinds: set[Kind] = set()
    is_extended = False
    for record in records:
        page = record.page
        rows = ItemCells({}).completed(page, _rows_of(layout, page))
        found = _row_of(record, rows, many)
        if found is None:
            return None
        row = found.element
        outside = [mark for mark in record.marks if not holds(row, mark) and _part_with(found, mark) is None]
        if not outside:
            continue
        limit = next((other.element.start for other in rows if other.element.start >= row.end), len(page.text))
        widest = with_following(page, row, limit, None)
        if not all(holds(widest, mark) for mark in outside):
            return None
        is_extended = True
        end = max(mark.end for mark in outside)
        kinds.update(kind_of(child) for child in widest.children if row.end <= child.start < end)
    return ItemCells({}, frozenset(kinds) if is_extended else None)


def _with_boxes(example: PageExample, many: Collection[str]) -> PageExample:
    """Put in the place of each list one mark over the element that holds its items, or else its first item."""
    marks = [mark for mark in example.marks if mark.field not in many]
    for name in dict.fromkeys(mark.field for mark in _in_order(example.marks) if mark.field in many):
        first, *rest = _in_order([mark for mark in example.marks if mark.field == name])
        box = example.page.around(first.start, [first, *rest][-1].end)
        if not rest:
            around = (
                one for one in box.ancestors() if first.start <= one.start and one.end <= first.end and _has_twin(one)
            )
            box = next((one.parent for one in around if one.parent), box)
        for choice in (Mark(name, PAGE, box.start, box.end), first):
            if not any(map(choice.overlaps, marks)):
                marks.append(choice)
                break
    return replace(example, marks=tuple(marks))


def _has_twin(element: Element) -> bool:
    return element.parent is not None and sum(one.tag == element.tag for one in element.parent.children) > 1


def _without_parts(layout: Layout, parts: list[str]) -> Layout:
    return replace(
        layout,
        cells={part: cells for part, cells in layout.cells.items() if part not in parts},
        required=tuple(part for part in layout.required if part not in parts),
        pinned={
            key: {part: place for part, place in places.items() if part not in parts}
            for key, places in layout.pinned.items()
        },
    )


def _part_with(found: FoundRow, mark: Mark) -> str | None:
    """Give the part that holds a mark. An item's own goes before one around the whole list."""
    parts = [part for part, spot in found.spots.items() if encloses(spot, mark)]
    return max(parts, key=lambda part: REPEATED in part, default=None)


def _as_example(record: PageExample, plain: Example, rows: list[FoundRow], many: Collection[str]) -> Example:
    """Add a record's items to what it is without them."""
    found = _row_of(record, rows, many)
    if found is None:
        return plain
    marks = [mark for mark in plain.marks if mark.field not in many]
    row = as_row(record.page, found)
    row = replace(row, parts=row.parts | {mark.part: plain.row.parts[mark.part] for mark in marks})
    for mark in record.marks:
        part = _part_with(found, mark)
        if mark.field in many and part:
            marks.append(found.in_cell(record.page, part, mark))
    return Example(row, tuple(marks), plain.unknown)


def _dismissed_with_items(example: Example, rows: dict[Page, list[FoundRow]]) -> Example:
    """A row that is not a record is known by all its parts."""
    start, _ = example.row.place or (0, 0)
    for page, found_rows in rows.items():
        for found in found_rows:
            if found.element.start == start:
                row = as_row(page, found)
                if all(row.parts.get(part, "").startswith(text) for part, text in example.row.parts.items()):
                    return Example(row, ())
    return example


# The lists that rows share


def _group_of(record: PageExample, layout: Layout, many: Collection[str]) -> RowGroup | None:
    for group in groups_of(record.page, _rows_of(layout, record.page)):
        if group.whole and _row_of(record, group.rows, many):
            return group
    return None


def _shared_lists(layout: Layout, records: list[PageExample], many: Collection[str]) -> list[str]:
    """Find the lists whose marks all stand with their rows' heading, and outside any row."""
    shared = dict.fromkeys(_list_names(records, many), True)
    for record in records:
        group = _group_of(record, layout, many)
        for mark in record.marks:
            if mark.field not in shared:
                continue
            is_in_group = group and group.whole and holds(group.whole.element, mark)
            if not (group and is_in_group) or any(holds(found.element, mark) for found in group.rows):
                shared[mark.field] = False
    return [name for name, is_shared in shared.items() if is_shared]


def _learn_group_items(
    layout: Layout, records: list[PageExample], names: list[str], many: Collection[str]
) -> ItemCells | None:
    if not names:
        return None
    marked: dict[tuple[Page, int], RowWithItems] = {}
    for record in records:
        group = _group_of(record, layout, many)
        marks = [mark for mark in record.marks if mark.field in names]
        if group and group.whole and marks:
            # Several rows of one group may have been marked.
            key = record.page, group.whole.element.start
            earlier = marked[key].marks if key in marked else ()
            both = tuple(_in_order(list({*earlier, *marks})))
            lacking = frozenset(names) - {mark.field for mark in both}
            marked[key] = RowWithItems(record.page, group.whole, list(group.whole.spots.values()), both, lacking)
    evidence = []
    for page in dict.fromkeys(record.page for record in records):
        wholes = [group.whole for group in groups_of(page, _rows_of(layout, page)) if group.whole]
        evidence += [RowWithItems(page, whole, list(whole.spots.values())) for whole in wholes[:MOST_EVIDENCE_ROWS]]
    return _learn_items(ItemCells({}), names, list(marked.values()), evidence)


# The items in a row


def _learn_items(
    items: ItemCells, names: list[str], marked: list[RowWithItems], evidence: list[RowWithItems]
) -> ItemCells | None:
    cells: dict[str, tuple[ItemCell, ...]] = {}
    pinned: dict[str, dict[str, tuple[tuple[int, int], ...]]] = {}
    # Two lists can share their lines, as dates and times do. Those then belong to the first.
    placed: dict[int, list[Spot]] = {id(row): [] for row in marked}
    for name in names:
        part = CELL + name + REPEATED
        found = list(_marked_items(name, marked, placed))
        if not found:
            continue
        spots: dict[int, list[Spot]] = {id(row): [] for row in marked}
        for alike in _by_way(found):
            cell = learn_cell(alike, marked, evidence)
            cells[part] = (*cells.get(part, ()), cell)
            for row in {id(item.row): item.row for item in alike}.values():
                spots[id(row)] += spots_as_marked(cell, row, [item.mark for item in alike if item.row is row])
        for row in marked:
            placed[id(row)] += spots[id(row)]
            if name not in row.unknown:
                start = row.found.element.start
                places = sorted({(spot.start - start, spot.end - start) for spot in spots[id(row)]})
                pinned.setdefault(digest(row.page.text_of(row.found.element)), {})[part] = tuple(places)
    if not cells:
        return None
    return replace(items, cells=cells, pinned=pinned)


def _marked_items(name: str, marked: list[RowWithItems], placed: dict[int, list[Spot]]) -> Iterator[MarkedItem]:
    """Give a list's marks, but for those in the cell of another field, out of which the graph cuts them."""
    for row in marked:
        for mark in row.marks:
            is_in_cell = any(encloses(spot, mark) for spot in [*row.taken, *placed[id(row)]])
            if mark.field == name and not is_in_cell and holds(row.found.element, mark):
                cell, _ = CellRule.around(row.page, row.found.element, mark, row.marks)
                yield MarkedItem(row, mark, cell)


def _by_way(items: list[MarkedItem]) -> list[list[MarkedItem]]:
    groups: list[list[MarkedItem]] = []
    for item in items:
        group = next((group for group in groups if _is_same_way(group[0].cell, item.cell)), None)
        if group is None:
            groups.append([item])
        else:
            group.append(item)
    return groups


def _is_same_way(one: CellRule, other: CellRule) -> bool:
    if [step.step.tag for step in one.way] != [step.step.tag for step in other.way]:
        return False
    pairs = [(first.step, second.step) for first, second in zip(one.way, other.way, strict=True)]
    return all(
        first.tag in ITEM_TAGS or first.classes & second.classes or are_akin(first.classes, second.classes)
        for first, second in pairs[1:]
    )
