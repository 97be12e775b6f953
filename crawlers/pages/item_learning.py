"""Learns the layout of a page whose records have lists.

The rows are learned from the single fields alone, so that no item is taken for a record. Then the items are looked
for in those rows.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crawlers.digests import digest
from crawlers.formats import Element, Page
from crawlers.pages.cells import Cell, Spot, encloses, holds
from crawlers.pages.item_cells import (
    MOST_ITEM_DISTANCE,
    Candidate,
    ItemCell,
    ItemCells,
    Label,
    Level,
    grouped,
    is_same_label,
    own_label,
    value_types,
    with_following,
)
from crawlers.pages.layout import Layout
from crawlers.pages.learning import PageExample, learn_layout
from crawlers.pages.markup import Kind, TextShape, are_akin, kind_of
from crawlers.pages.rows import CELL, FoundRow, as_row
from crawlers.patterns.items import REPEATED
from crawlers.patterns.marks import PAGE, Example, Mark

# So many rows are looked at for what is usual, and it takes this many to show it.
MOST_EVIDENCE_ROWS = 60
LEAST_EVIDENCE_ROWS = 3
# A heading above the items is their label if this share of the rows with such items have it.
LABEL_SHARE = 0.4
MOST_LOOKS = 20

# Tags that say by themselves that their look-alikes are further items.
_ITEM_TAGS = frozenset(["a", "button", "dd", "li", "option", "time", "tr"])


@dataclass(frozen=True, slots=True)
class _RowWithItems:
    """A row of a marked page. Only a marked one has `marks`."""

    page: Page
    found: FoundRow
    # The spots of its single fields.
    taken: list[Spot]
    # Those of its lists.
    marks: tuple[Mark, ...] = ()
    unknown: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class _MarkedItem:
    row: _RowWithItems
    mark: Mark
    cell: Cell

    @property
    def text(self) -> str:
        return self.row.page.text[self.mark.start : self.mark.end]


def learn_layout_with_lists(
    examples: Sequence[PageExample], is_single: bool, many: Collection[str]
) -> tuple[Layout, list[Example]]:
    """Learn as `learn_layout` does. Each mark of a field in `many` is an item."""
    records = [example for example in examples if example.marks]
    if not any(mark.field in many for record in records for mark in record.marks):
        return learn_layout(examples, is_single)
    layout, plain, items = _learn_rows(examples, is_single, many)

    names = dict.fromkeys(mark.field for record in records for mark in _in_order(record.marks) if mark.field in many)
    lists = replace(items, cells={CELL + name + REPEATED: () for name in names})
    pages = {record.page: items.completed(record.page, _rows_of(layout, record.page)) for record in records}
    marked = []
    for record in records:
        found = _row_of(record, pages[record.page], many)
        if found:
            marks = tuple(mark for mark in _in_order(record.marks) if mark.field in many)
            marked.append(_RowWithItems(record.page, found, lists.other_spots(found), marks, record.unknown))
    evidence = [
        _RowWithItems(page, found, lists.other_spots(found))
        for page, rows in pages.items()
        for found in rows[:MOST_EVIDENCE_ROWS]
    ]
    layout = replace(layout, items=_learn_items(items, list(names), marked, evidence))

    rows = {page: _rows_of(layout, page) for page in pages}
    with_items = [_as_example(one, example, rows[one.page], many) for one, example in zip(records, plain, strict=False)]
    dismissed = [_dismissed_with_items(example, rows) for example in plain[len(records) :]]
    return layout, [*with_items, *dismissed]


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
) -> tuple[Layout, list[Example], ItemCells]:
    """Go by the single fields. Only if the items then lie out of reach does the box around them count as a field."""
    records = [example for example in examples if example.marks]
    if all(any(mark.field not in many for mark in record.marks) for record in records):
        single = [replace(one, marks=tuple(mark for mark in one.marks if mark.field not in many)) for one in examples]
        layout, plain = learn_layout(single, is_single)
        items = _find_reach(layout, records, many)
        if items:
            return layout, plain, items
    layout, plain = learn_layout([_with_boxes(example, many) for example in examples], is_single)
    boxes = [part for part in layout.cells if part.strip(CELL) in many]
    if len(boxes) < len(layout.cells):
        layout = _without_parts(layout, boxes)
    return layout, plain, _find_reach(layout, records, many) or ItemCells({})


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


# The items in them


def _learn_items(
    items: ItemCells, names: list[str], marked: list[_RowWithItems], evidence: list[_RowWithItems]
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
            cell = _learn_cell(alike, marked, evidence)
            cells[part] = (*cells.get(part, ()), cell)
            for row in {id(item.row): item.row for item in alike}.values():
                spots[id(row)] += _spots_as_marked(cell, row, [item.mark for item in alike if item.row is row])
        for row in marked:
            placed[id(row)] += spots[id(row)]
            if name not in row.unknown:
                start = row.found.element.start
                places = sorted({(spot.start - start, spot.end - start) for spot in spots[id(row)]})
                pinned.setdefault(digest(row.page.text_of(row.found.element)), {})[part] = tuple(places)
    if not cells:
        return None
    return replace(items, cells=cells, pinned=pinned)


def _marked_items(name: str, marked: list[_RowWithItems], placed: dict[int, list[Spot]]) -> Iterator[_MarkedItem]:
    """Give a list's marks, but for those in the cell of another field, out of which the graph cuts them."""
    for row in marked:
        for mark in row.marks:
            is_in_cell = any(encloses(spot, mark) for spot in [*row.taken, *placed[id(row)]])
            if mark.field == name and not is_in_cell and holds(row.found.element, mark):
                cell, _ = Cell.around(row.page, row.found.element, mark, row.marks)
                yield _MarkedItem(row, mark, cell)


def _by_way(items: list[_MarkedItem]) -> list[list[_MarkedItem]]:
    groups: list[list[_MarkedItem]] = []
    for item in items:
        group = next((group for group in groups if _is_same_way(group[0].cell, item.cell)), None)
        if group is None:
            groups.append([item])
        else:
            group.append(item)
    return groups


def _is_same_way(one: Cell, other: Cell) -> bool:
    if [step.step.tag for step in one.way] != [step.step.tag for step in other.way]:
        return False
    pairs = [(first.step, second.step) for first, second in zip(one.way, other.way, strict=True)]
    return all(
        first.tag in _ITEM_TAGS or first.classes & second.classes or are_akin(first.classes, second.classes)
        for first, second in pairs[1:]
    )


def _spots_as_marked(cell: ItemCell, row: _RowWithItems, marks: list[Mark]) -> list[Spot]:
    """Give the marked lines, and the others that pass for items without doubt."""
    page = row.page
    lines = [found.spot for found, _ in cell.labelled_lines(page, row.found.element, row.taken)]
    spots = [next((line for line in lines if encloses(line, mark)), Spot(mark.start, mark.end)) for mark in marks]
    for spot in cell.find(page, row.found.element, row.taken):
        is_odd_value = bool(cell.value_type) and spot.cost > MOST_ITEM_DISTANCE
        has_mark = any(spot.start < mark.end and mark.start < spot.end for mark in row.marks)
        if not (spot.doubtful or is_odd_value or has_mark):
            spots.append(spot)
    return spots


def _learn_cell(items: list[_MarkedItem], marked: list[_RowWithItems], evidence: list[_RowWithItems]) -> ItemCell:
    cell = _with_label(_widest_cell(items), items, evidence)
    rows = list({id(item.row): item.row for item in items}.values())
    marked_lines = [_Lines.of(cell, row, [item.mark for item in items if item.row is row]) for row in rows]
    texts = [lines.text_of(line) for lines in marked_lines for line in lines.marked]
    if not texts:
        return cell
    types = [value_types(item.row.page, item.text) for item in items]
    cell = replace(
        cell,
        looks=tuple(dict.fromkeys(map(TextShape.of, texts)))[:MOST_LOOKS],
        value_type=next((found[0] for found in types if found), ""),
    )
    name = items[0].mark.field
    lacking = [row for row in marked if name not in row.unknown and all(mark.field != name for mark in row.marks)]
    study = _Study(
        cell,
        marked_lines,
        [_Lines.of(cell, row, []) for row in lacking],
        [_Lines.of(cell, row, []) for row in evidence],
    )
    return study.learned_cell()


def _widest_cell(items: list[_MarkedItem]) -> ItemCell:
    """Make a cell that takes every look-alike at every level."""
    levels = []
    for steps in zip(*(item.cell.way for item in items), strict=True):
        classes = frozenset.intersection(*(step.step.classes for step in steps))
        # A class such as "tag-jazz" names its own item.
        words = {word.casefold() for item in items for word in item.text.split()}
        classes = frozenset(name for name in classes if words.isdisjoint(name.casefold().split("-"))) or classes
        columns = {step.step.column for step in steps}
        column = steps[0].step.column if len(columns) == 1 else None
        levels.append(Level(steps[0].step.tag, classes, column=column, is_wrapper=steps[0].is_wrapper))
    texts = [item.text for item in items]
    levels.append(Level(is_wrapper=any("\n" in text for text in texts)))
    inside = frozenset().union(*(item.cell.inside for item in items))
    outside = frozenset().union(*(item.cell.outside for item in items)) - inside
    inner = replace(items[0].cell, way=(), outside=outside, inside=inside, rivals=(), label="", lead=0)
    is_in_sentence = len(levels) > 2 and levels[-2].tag == "a" and _has_commas_between(items)
    return ItemCell(tuple(levels), inner, tuple(map(TextShape.of, texts[:1])), is_in_sentence=is_in_sentence)


def _has_commas_between(items: list[_MarkedItem]) -> bool:
    pairs = [(one, other) for one, other in pairwise(items) if one.row is other.row]
    return any(one.row.page.text[one.mark.end : other.mark.start] == ", " for one, other in pairs)


def _with_label(cell: ItemCell, items: list[_MarkedItem], evidence: list[_RowWithItems]) -> ItemCell:
    """Take the label that all marked items stand under. A heading must recur, and not be a month."""
    labels = [_label_over(cell, item) for item in items]
    first = labels[0]
    if first is None or not all(label and is_same_label(label.words, first.words) for label in labels):
        # With no label of its own, it must not be put off by the ones that its marked items had.
        return replace(cell, accepts_any_label=any(labels))
    labelled = replace(cell, label=first.words, label_kind=first.kind)
    page = items[0].row.page
    having = [row for row in evidence if cell.labelled_lines(row.page, row.found.element, row.taken)]
    count = sum(bool(labelled.candidates(row.page, row.found.element, row.taken)) for row in having)
    is_rare = len(having) >= LEAST_EVIDENCE_ROWS and count < max(2, LABEL_SHARE * len(having))
    is_heading = first.kind not in ("", ":")
    if "date" in value_types(page, f"1 {first.words}") or (is_heading and is_rare):
        return replace(cell, accepts_any_label=True)
    return labelled


def _label_over(cell: ItemCell, item: _MarkedItem) -> Label | None:
    row = item.row
    current = None
    for found, label in cell.labelled_lines(row.page, row.found.element, row.taken):
        # Bold text at the end of the entry before is no label.
        if label and (current is None or label.kind in (":", current.kind)) and not _follows_item(row, item, label):
            current = label
        if encloses(found.spot, item.mark):
            return own_label(row.page, found.spot, item.mark.start) or current
    return None


def _follows_item(row: _RowWithItems, item: _MarkedItem, label: Label) -> bool:
    first = min(mark.start for mark in row.marks if mark.field == item.mark.field)
    return label.kind != ":" and label.words not in row.page.text[row.found.element.start : first]


@dataclass(frozen=True, slots=True)
class _Lines:
    """The lines of one row that a way leads to."""

    row: _RowWithItems
    all: list[Candidate]
    marked: list[Candidate]
    marks: list[Mark]

    @classmethod
    def of(cls, cell: ItemCell, row: _RowWithItems, marks: list[Mark]) -> "_Lines":
        lines = cell.candidates(row.page, row.found.element, row.taken)
        return cls(row, lines, [line for line in lines if any(encloses(line.spot, mark) for mark in marks)], marks)

    def text_of(self, line: Candidate) -> str:
        return self.row.page.text[line.spot.start : line.spot.end]

    def families(self, depth: int) -> list[list[list[Candidate]]]:
        """For each element above this level, give the lines in each of its look-alike children."""
        return [grouped(lines, depth) for lines in grouped(self.all, depth - 1)]

    def marked_families(self, depth: int) -> list[list[list[Candidate]]]:
        return [family for family in self.families(depth) if any(map(self.is_marked, family))]

    def is_marked(self, lines: list[Candidate]) -> bool:
        return any(line in self.marked for line in lines)

    def is_other_field(self, lines: list[Candidate]) -> bool:
        others = [mark for mark in self.row.marks if mark.field != self.marks[0].field]
        return any(encloses(line.spot, mark) for line in lines for mark in others)

    def twins(self, depth: int) -> list[list[Candidate]]:
        """Give the lines of each unmarked look-alike of a marked element."""
        return [lines for family in self.marked_families(depth) for lines in family if not self.is_marked(lines)]


@dataclass(frozen=True)
class _Study:
    """Decides at which levels of a way all look-alikes hold items."""

    cell: ItemCell
    marked: list[_Lines]
    # The marked rows that do not have the list, and a sample of all rows.
    lacking: list[_Lines]
    evidence: list[_Lines]

    def learned_cell(self) -> ItemCell:
        levels = list(self.cell.levels)
        # The deepest level at which the list is seen to repeat. The text within a line is deeper than any.
        deepest = len(levels) if self._repeats_in_text() else None
        for depth in reversed(range(len(levels))):
            if not self._repeats(depth, is_above_list=deepest is not None):
                levels[depth] = self._with_places(depth)
            elif deepest is None and set(self._counts(depth)) - {1}:
                deepest = depth
        cell = replace(self.cell, levels=tuple(levels))
        repeating = [level for depth, level in enumerate(levels) if level.repeats and depth >= (deepest or 0)]
        cell = replace(cell, goes_by_shape=not any(map(_names_items, repeating)) and not cell.value_type)
        return self._with_exclusions(cell)

    def _repeats(self, depth: int, is_above_list: bool) -> bool:
        if self._is_marked_twice(depth):
            return True
        level = self.cell.levels[depth]
        twins = [(lines, twin) for lines in self.marked for twin in lines.twins(depth)]
        if any(lines.is_other_field(twin) for lines, twin in twins):
            return False
        alike = [twin for lines, twin in twins if any(self._is_alike(lines, line) for line in twin)]
        is_below_list = any(map(self._is_marked_twice, range(depth)))
        if is_below_list and twins:
            # The same look-alike was marked in each entry, and the others were not.
            return False
        if is_above_list:
            # Dates may be grouped by month or by town, whereas a second list of names is about something else.
            return self.cell.value_type == "date" and len(alike) == len(twins)
        if _names_items(level):
            return not (self._is_steady(depth) and len(alike) < len(twins) / 2)
        return len(alike) >= len(twins) / 2 and not (self._is_steady(depth) and twins and not self.cell.value_type)

    def _is_marked_twice(self, depth: int) -> bool:
        families = [(lines, family) for lines in self.marked for family in lines.marked_families(depth)]
        return any(sum(map(lines.is_marked, family)) > 1 for lines, family in families)

    def _repeats_in_text(self) -> bool:
        for lines in self.marked:
            if len(lines.marked) < len(lines.marks):
                return True
            if any(lines.row.page.text.startswith(", ", mark.end, line.spot.end) for mark, line in _pairs(lines)):
                return not self.cell.value_type
        return False

    def _is_alike(self, lines: _Lines, line: Candidate) -> bool:
        return self.cell.distance(lines.row.page, line.spot) <= MOST_ITEM_DISTANCE

    def _counts(self, depth: int) -> Counter[int]:
        return Counter(len(family) for lines in self.evidence for family in lines.families(depth))

    def _is_steady(self, depth: int) -> bool:
        counts = self._counts(depth)
        return len(counts) == 1 and counts.total() >= LEAST_EVIDENCE_ROWS

    def _with_places(self, depth: int) -> Level:
        places: dict[tuple[int, int], None] = {}
        rivals = []
        own_classes: set[frozenset[str]] = set()
        other_classes: set[frozenset[str]] = set()
        for lines in self.marked:
            for family in lines.marked_families(depth):
                for group in family:
                    element = group[0].path[depth]
                    if isinstance(element, Element):
                        (own_classes if lines.is_marked(group) else other_classes).add(element.classes)
        other_classes -= own_classes
        level = replace(self.cell.levels[depth], repeats=False, other_classes=tuple(sorted(other_classes, key=sorted)))
        for lines in self.marked:
            for family in lines.marked_families(depth):
                family = [group for group in family if _is_admitted(level, group[0].path[depth])]
                for index, group in enumerate(family):
                    if lines.is_marked(group):
                        places[len(family), index] = None
                    else:
                        rivals.append(TextShape.of(lines.text_of(group[0])))
        counts = {count for count, _ in places}
        for lines in self.lacking:
            places |= {(len(family), -1): None for family in lines.families(depth) if len(family) < min(counts)}
        return replace(level, places=tuple(places), rivals=tuple(dict.fromkeys(rivals))[:MOST_LOOKS])

    def _with_exclusions(self, cell: ItemCell) -> ItemCell:
        """Find the unmarked lines of the marked rows that are no items: a table's head, a link that all rows have."""
        rows_with = Counter(text for lines in self.evidence for text in set(map(lines.text_of, lines.all)))
        rows = sum(bool(lines.all) for lines in self.evidence)
        items = {lines.text_of(line) for lines in self.marked for line in lines.marked}
        excluded = []
        rivals = []
        for lines in filter(lambda lines: lines.marked, self.marked):
            for spot in cell.find(lines.row.page, lines.row.found.element, lines.row.taken):
                text = lines.row.page.text[spot.start : spot.end]
                is_unlike = spot.cost > MOST_ITEM_DISTANCE
                is_passed_over = is_unlike and spot.start < lines.marked[-1].spot.start
                if text in items:
                    continue
                if rows >= LEAST_EVIDENCE_ROWS and rows_with[text] == rows:
                    excluded.append(text)
                elif is_unlike and (cell.goes_by_shape or not any(map(_names_items, cell.levels[1:]))):
                    rivals.append(TextShape.of(text))
                elif is_passed_over:
                    excluded.append(text)
        return replace(cell, excluded=tuple(dict.fromkeys(excluded)), rivals=tuple(dict.fromkeys(rivals))[:MOST_LOOKS])


def _pairs(lines: _Lines) -> Iterator[tuple[Mark, Candidate]]:
    return ((mark, line) for mark in lines.marks for line in lines.marked if encloses(line.spot, mark))


def _names_items(level: Level) -> bool:
    return level.tag in _ITEM_TAGS or bool(level.classes)


def _is_admitted(level: Level, step: Element | int) -> bool:
    return not isinstance(step, Element) or step.classes not in level.other_classes
