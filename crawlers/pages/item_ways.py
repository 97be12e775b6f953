"""Learns one way to a list's items from the rows in which they were marked: its label, and where it repeats."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from crawlers.formats import Element, Page
from crawlers.month_headings import is_month
from crawlers.pages.cells import CellRule, Spot
from crawlers.pages.item_cells import (
    GROUP_TAGS,
    LINK_TAGS,
    MOST_ITEM_DISTANCE,
    ItemCell,
    ItemLine,
    Label,
    Level,
    grouped,
    is_same_label,
    own_label,
    value_types,
)
from crawlers.pages.markup import TextShape, has_text, language_of
from crawlers.pages.rows import FoundRow
from crawlers.pages.ways import encloses
from crawlers.patterns.marks import Mark

# It takes this many rows to show what is usual.
LEAST_EVIDENCE_ROWS = 3
# A heading above the items is their label if this share of the rows with such items have it.
LABEL_SHARE = 0.4
# A label that this share of those rows have as well belongs to the page's template.
FIXED_LABEL_SHARE = 0.8
LEAST_GROUP_NAMES = 3
MOST_LOOKS = 20

# Tags that say by themselves that their look-alikes are further items.
ITEM_TAGS = frozenset(["a", "button", "dd", "li", "option", "time", "tr"])


@dataclass(frozen=True, slots=True)
class RowWithItems:
    """A row of a marked page. Only a marked one has `marks`."""

    page: Page
    found: FoundRow
    # The spots of its single fields.
    taken: list[Spot]
    # Those of its lists.
    marks: tuple[Mark, ...] = ()
    unknown: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class MarkedItem:
    row: RowWithItems
    mark: Mark
    cell: CellRule

    @property
    def text(self) -> str:
        return self.row.page.text[self.mark.start : self.mark.end]


def learn_cell(items: list[MarkedItem], marked: list[RowWithItems], evidence: list[RowWithItems]) -> ItemCell:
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
    cell = _with_other_labels(cell, rows, evidence)
    cell = _with_unlinked(cell, evidence)
    if cell.has_groups or cell.takes_unlinked:
        marked_lines = [_Lines.of(cell, lines.row, lines.marks) for lines in marked_lines]
    name = items[0].mark.field
    lacking = [row for row in marked if name not in row.unknown and all(mark.field != name for mark in row.marks)]
    study = _Study(
        cell,
        marked_lines,
        [_Lines.of(cell, row, []) for row in lacking],
        [_Lines.of(cell, row, []) for row in evidence],
    )
    return study.learned_cell()


def spots_as_marked(cell: ItemCell, row: RowWithItems, marks: list[Mark]) -> list[Spot]:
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


def _widest_cell(items: list[MarkedItem]) -> ItemCell:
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
    levels.append(Level())
    inside = frozenset().union(*(item.cell.inside for item in items))
    outside = frozenset().union(*(item.cell.outside for item in items)) - inside
    inner = replace(items[0].cell, way=(), outside=outside, inside=inside, rivals=(), label="", lead=0)
    is_in_sentence = len(levels) > 2 and levels[-2].tag == "a" and any(map(_is_in_sentence, items))
    cell = ItemCell(
        tuple(levels),
        inner,
        looks=(TextShape.of(texts[0]),),
        has_long_items=any("\n" in text for text in texts),
        is_in_sentence=is_in_sentence,
    )
    return replace(cell, landmark=_find_landmark(cell, items))


def _find_landmark(cell: ItemCell, items: list[MarkedItem]) -> int | None:
    """Find the innermost level with classes, unless they are also on elements that the way does not lead to."""
    depths = [depth for depth, level in enumerate(cell.levels) if level.classes and depth]
    if not depths or cell.levels[depths[-1]].column is not None:
        return None
    depth = depths[-1]
    level = cell.levels[depth]
    for item in items:
        row = item.row.found.element
        reached = {found.path[depth] for found, _ in cell.labelled_lines(item.row.page, row, [])}
        alike = [one for one in row.descendants() if one.tag == level.tag and level.classes <= one.classes]
        if any(has_text(element) and element not in reached for element in alike):
            return None
    return depth


def _is_in_sentence(item: MarkedItem) -> bool:
    """Tell whether a comma follows a marked link, or a label stands before it in the same line."""
    text = item.row.page.text
    return text.startswith(", ", item.mark.end) or text.endswith(": ", 0, item.mark.start)


def _with_label(cell: ItemCell, items: list[MarkedItem], evidence: list[RowWithItems]) -> ItemCell:
    """Take the label that all marked items stand under. A heading must recur, and not be a month."""
    labels = [_label_over(cell, item) for item in items]
    first = labels[0]
    found = [label for label in labels if label]
    is_heading = any(label.kind not in ("", ":") for label in found)
    # Several headings are the names of groups, of which other rows have others.
    if first is None or len(found) < len(labels) or (is_heading and not _are_same(found)):
        # With no label of its own, it must not be put off by the ones that its marked items had.
        return replace(cell, accepts_any_label=any(labels))
    labelled = replace(cell, labels=tuple(dict.fromkeys(label.words for label in found)), label_kind=first.kind)
    page = items[0].row.page
    having = [row for row in evidence if cell.labelled_lines(row.page, row.found.element, row.taken)]
    count = sum(bool(labelled.candidates(row.page, row.found.element, row.taken)) for row in having)
    if len(having) >= LEAST_EVIDENCE_ROWS:
        is_proven = count >= max(2, LABEL_SHARE * len(having))
    else:
        is_proven = first.kind not in GROUP_TAGS or _sets_items_apart(labelled, items[0])
    if is_month(first.words, language_of(page)) or "date" in value_types(page, f"1 {first.words}"):
        return replace(cell, accepts_any_label=True, has_groups=True)
    if is_heading and not is_proven:
        return replace(cell, accepts_any_label=True, has_groups=len(having) >= LEAST_EVIDENCE_ROWS)
    return labelled


def _with_unlinked(cell: ItemCell, evidence: list[RowWithItems]) -> ItemCell:
    """Take values without a link beside linked ones, unless most rows have such a value, as for the doors."""
    are_links = any(level.tag in LINK_TAGS for level in cell.levels[-2:])
    if cell.value_type not in ("date", "time") or not are_links:
        return cell
    wider = replace(cell, takes_unlinked=True)
    counts = [
        [len(one.labelled_lines(row.page, row.found.element, row.taken)) for one in (cell, wider)] for row in evidence
    ]
    with_more = sum(linked < all_lines for linked, all_lines in counts)
    is_usual = len(counts) >= LEAST_EVIDENCE_ROWS and with_more >= FIXED_LABEL_SHARE * len(counts)
    return cell if is_usual else wider


def _with_other_labels(cell: ItemCell, marked: list[RowWithItems], evidence: list[RowWithItems]) -> ItemCell:
    """Judge the other labels over look-alikes. One that stays unknown makes its row wait for a person."""
    if not cell.labels:
        return cell
    by_row = [labels for labels in (_labels_in(cell, row) for row in evidence) if labels]
    if _are_groups(cell, by_row):
        return replace(cell, labels=(), label_kind="", accepts_any_label=True, has_groups=True)
    # In one marked row, a person may only have left further items for the program to find.
    left_out = dict.fromkeys(label for row in marked for label in _labels_in(cell, row) if label not in cell.labels)
    beside_own = [labels for labels in by_row if any(is_same_label(label, cell.labels[0]) for label in labels)]
    known = []
    for label in left_out:
        is_fixed = sum(label in labels for labels in beside_own) >= FIXED_LABEL_SHARE * len(beside_own)
        if is_fixed or len(marked) > 1:
            known.append(label)
    return replace(cell, other_labels=tuple(known))


def _labels_in(cell: ItemCell, row: RowWithItems) -> list[str]:
    sections = cell.sections(row.page, row.found.element, row.taken)
    return [label.words for label, lines in sections if any(cell.is_like_items(row.page, one.spot) for one in lines)]


def _are_groups(cell: ItemCell, by_row: list[list[str]]) -> bool:
    """A page's template keeps its own labels in one order, and has few of them over dates."""
    if cell.label_kind not in GROUP_TAGS:
        return False
    orders = {pair for labels in by_row for pair in pairwise(labels)}
    if any(first != second and (second, first) in orders for first, second in orders):
        return True
    return cell.value_type == "date" and len({label for labels in by_row for label in labels}) >= LEAST_GROUP_NAMES


def _are_same(labels: list[Label]) -> bool:
    return all(is_same_label(label.words, labels[0].words) for label in labels)


def _sets_items_apart(cell: ItemCell, item: MarkedItem) -> bool:
    """On a page of one record, a heading may be its title. It counts only if look-alikes stand under other ones."""
    page = item.row.page
    if any(cell.labels[0] in page.text_of(heading) for heading in page.elements("h1")):
        return False
    lines = cell.labelled_lines(page, item.row.found.element, item.row.taken)
    return len(cell.candidates(page, item.row.found.element, item.row.taken)) < len(lines)


def _label_over(cell: ItemCell, item: MarkedItem) -> Label | None:
    row = item.row
    current = None
    for found, label in cell.labelled_lines(row.page, row.found.element, row.taken):
        # Bold text at the end of the entry before is no label.
        if label and (current is None or label.kind in (":", current.kind)) and not _follows_item(row, item, label):
            current = label
        if encloses(found.spot, item.mark):
            return own_label(row.page, found.spot, item.mark.start) or current
    return None


def _follows_item(row: RowWithItems, item: MarkedItem, label: Label) -> bool:
    first = min(mark.start for mark in row.marks if mark.field == item.mark.field)
    return label.kind in ("b", "strong") and label.words not in row.page.text[row.found.element.start : first]


@dataclass(frozen=True, slots=True)
class _Lines:
    """The lines of one row that a way leads to."""

    row: RowWithItems
    all: list[ItemLine]
    marked: list[ItemLine]
    marks: list[Mark]

    @classmethod
    def of(cls, cell: ItemCell, row: RowWithItems, marks: list[Mark]) -> "_Lines":
        lines = cell.candidates(row.page, row.found.element, row.taken)
        return cls(row, lines, [line for line in lines if any(encloses(line.spot, mark) for mark in marks)], marks)

    def text_of(self, line: ItemLine) -> str:
        return self.row.page.text[line.spot.start : line.spot.end]

    def families(self, depth: int) -> list[list[list[ItemLine]]]:
        """For each element above this level, give the lines in each of its look-alike children."""
        return [grouped(lines, depth) for lines in grouped(self.all, depth - 1)]

    def marked_families(self, depth: int) -> list[list[list[ItemLine]]]:
        return [family for family in self.families(depth) if any(map(self.is_marked, family))]

    def is_marked(self, lines: list[ItemLine]) -> bool:
        return any(line in self.marked for line in lines)

    def has_other_list(self, depth: int) -> bool:
        """Tell whether a look-alike holds another list, and not just one that runs beside this one in every entry."""
        for family in self.marked_families(depth):
            own = {name for lines in family if self.is_marked(lines) for name in self._fields_in(lines)}
            if any(self._fields_in(lines) - own for lines in family):
                return True
        return False

    def _fields_in(self, lines: list[ItemLine]) -> set[str]:
        return {mark.field for mark in self.row.marks for line in lines if encloses(line.spot, mark)}

    def twins(self, depth: int) -> list[list[ItemLine]]:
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
            if any(map(self._is_marked_twice, range(depth))):
                levels[depth] = replace(levels[depth], is_in_entry=True)
        cell = replace(self.cell, levels=tuple(levels))
        repeating = [level for depth, level in enumerate(levels) if level.repeats and depth >= (deepest or 0)]
        cell = replace(cell, goes_by_shape=not any(map(_names_items, repeating)) and not cell.value_type)
        return self._with_exclusions(cell)

    def _repeats(self, depth: int, is_above_list: bool) -> bool:
        if self._is_marked_twice(depth):
            return True
        level = self.cell.levels[depth]
        twins = [(lines, twin) for lines in self.marked for twin in lines.twins(depth)]
        if any(lines.has_other_list(depth) for lines in self.marked):
            return False
        alike = [twin for lines, twin in twins if any(self._is_alike(lines, line) for line in twin)]
        is_below_list = any(map(self._is_marked_twice, range(depth)))
        if is_below_list and twins:
            # Unless the same look-alike was marked in each entry, the person has only passed over some.
            places = self._with_places(depth).places
            return len({index for _, index in places}) > 1 and len(alike) == len(twins) and not self.cell.value_type
        if is_above_list:
            # Dates may be grouped by month or by town, whereas a second list of names is mostly about something else.
            is_grouped = self.cell.value_type == "date" or (bool(level.classes) and self._varies(depth))
            return self.cell.has_groups or (is_grouped and len(alike) == len(twins))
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

    def _is_alike(self, lines: _Lines, line: ItemLine) -> bool:
        return self.cell.distance(lines.row.page, line.spot) <= MOST_ITEM_DISTANCE

    def _counts(self, depth: int) -> Counter[int]:
        return Counter(len(family) for lines in self.evidence for family in lines.families(depth))

    def _varies(self, depth: int) -> bool:
        """Two look-alikes may be two lists, of which one is optional. It takes more to show that they are groups."""
        counts = self._counts(depth)
        return len(counts) >= LEAST_EVIDENCE_ROWS and not self.cell.labels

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

    def _fixed_texts(self) -> set[str]:
        """Give the lines that all rows have in one place, counted from either end. The usual hall is in any place."""
        by_row = [list(map(lines.text_of, lines.all)) for lines in self.evidence if lines.all]
        if len(by_row) < LEAST_EVIDENCE_ROWS:
            return set()
        from_start = set.intersection(*(set(enumerate(texts)) for texts in by_row))
        from_end = set.intersection(*(set(enumerate(reversed(texts))) for texts in by_row))
        return {text for _, text in from_start | from_end}

    def _with_exclusions(self, cell: ItemCell) -> ItemCell:
        """Find the unmarked lines of the marked rows that are no items: a table's head, a link that all rows have."""
        fixed = self._fixed_texts()
        items = {lines.text_of(line) for lines in self.marked for line in lines.marked}
        # Among words, a phrase with a number is a date or some other detail.
        may_have_details = not cell.value_type and not any(map(_is_phrase_with_digits, items))
        is_plain_markup = cell.goes_by_shape or not any(map(_names_items, cell.levels[1:]))
        excluded = []
        rivals = []
        for lines in filter(lambda lines: lines.marked, self.marked):
            for spot in cell.find(lines.row.page, lines.row.found.element, lines.row.taken):
                text = lines.row.page.text[spot.start : spot.end]
                if text in items:
                    continue
                is_unlike = spot.cost > MOST_ITEM_DISTANCE
                is_passed_over = spot.start < lines.marked[-1].spot.start
                is_detail = may_have_details and _is_phrase_with_digits(text) and (is_unlike or is_passed_over)
                if text in fixed and (is_unlike or not cell.value_type):
                    excluded.append(text)
                elif is_detail or (is_unlike and is_plain_markup):
                    rivals.append(TextShape.of(text))
                elif is_unlike and is_passed_over:
                    excluded.append(text)
        return replace(cell, excluded=tuple(dict.fromkeys(excluded)), rivals=tuple(dict.fromkeys(rivals))[:MOST_LOOKS])


def _is_phrase_with_digits(text: str) -> bool:
    return " " in text and any(map(str.isdigit, text))


def _pairs(lines: _Lines) -> Iterator[tuple[Mark, ItemLine]]:
    return ((mark, line) for mark in lines.marks for line in lines.marked if encloses(line.spot, mark))


def _names_items(level: Level) -> bool:
    return level.tag in ITEM_TAGS or bool(level.classes)


def _is_admitted(level: Level, step: Element | int) -> bool:
    return not isinstance(step, Element) or step.classes not in level.other_classes
