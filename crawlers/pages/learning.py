"""Learns a page's layout from marked records, and turns those into examples for the pattern graph.

First each record's row is found, then its cells get parts, and last the dismissed rows are left out.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from crawlers.digests import digest
from crawlers.formats import Element, Page
from crawlers.pages.cells import CellRule, Spot
from crawlers.pages.dismissals import dismissed_captions, repeated_stray_ways, telling_traits, words_of
from crawlers.pages.evidence import explanation_score, leaves_no_doubt, with_evidence
from crawlers.pages.extent import Candidate, choose_extent, has_start_of_any
from crawlers.pages.groups import ALONE_TAG
from crawlers.pages.headings import HeadingCell
from crawlers.pages.layout import Layout
from crawlers.pages.lists import ListRule, is_same_list, row_of_page
from crawlers.pages.rows import CELL, FoundRow, as_row
from crawlers.pages.unseen import seen_part, text_with_looks
from crawlers.pages.ways import encloses, holds
from crawlers.patterns.marks import Example, Mark

# The text before a cell is a label if this share of the first rows have it, and this many.
LABEL_SHARE = 0.4
LEAST_LABELLED = 2
ROWS_SEARCHED_FOR_LABELS = 60
# How many further records are tried as the one that decides what a row is.
MOST_RIVAL_LAYOUTS = 3
# A further record's row is looked for with the help of so many earlier ones, and of the first in each list.
MOST_GUIDES = 6


@dataclass(frozen=True, slots=True)
class PageExample:
    """A marked record, or a row that is not a record. Its marks are places in the page's text."""

    page: Page
    marks: tuple[Mark, ...]
    # As in `Example`.
    unknown: frozenset[str] = frozenset()
    # Without marks: a stretch of the row that is not a record.
    place: tuple[int, int] | None = None

    def as_seen(self) -> "PageExample":
        """Take off the ends of its marks what a drag or a quote has taken in unseen, such as a sort key."""
        marks = [Mark(mark.field, mark.part, *seen_part(self.page, mark.start, mark.end)) for mark in self.marks]
        return replace(self, marks=tuple(marks))


@dataclass(slots=True)
class _MarkedRow:
    """A marked record whose row is known. `found.spots` is filled in when its cells get their parts."""

    page: Page
    # In the page's order.
    marks: list[Mark]
    unknown: frozenset[str]
    found: FoundRow
    # Its own cells and those of its headings, before they have a part.
    own: list[tuple[CellRule, Spot]] = field(default_factory=list)
    above: list[tuple[HeadingCell, Spot]] = field(default_factory=list)
    # Its own cells that hold a field which is unknown in it, or which it has in a spanning cell.
    newer: list[Spot] = field(default_factory=list)
    # By part: the field for which a marked table cell stands too, since it spans that field's column.
    spanned: dict[str, str] = field(default_factory=dict)

    @classmethod
    def locate(cls, page: Page, marks: list[Mark], unknown: frozenset[str], row: Element) -> "_MarkedRow":
        """Find the cell or the heading that each mark is in."""
        marked = cls(page, marks, unknown, FoundRow(row))
        for mark in marks:
            if any(encloses(spot, mark) for _, spot in [*marked.own, *marked.above]):
                continue
            if holds(row, mark):
                cell, spot = CellRule.around(page, row, mark, marks)
                # A mark that takes in a bold word needs the whole line, with the earlier marks on it.
                marked.own = [earlier for earlier in marked.own if not encloses(spot, earlier[1])]
                marked.own.append((cell, spot))
            else:
                marked.above.append(HeadingCell.around(page, row, mark))
        return marked

    @property
    def element(self) -> Element:
        return self.found.element

    def located_in(self, row: Element) -> "_MarkedRow":
        return self.locate(self.page, self.marks, self.unknown, row)

    def has_own(self, part: str) -> bool:
        return part in self.found.spots and holds(self.element, self.found.spots[part])

    def marks_in(self, spot: Spot) -> list[Mark]:
        return [mark for mark in self.marks if encloses(spot, mark)]

    def as_example(self) -> Example:
        """Give the record as a plain row, with its marks counted from the start of each cell."""
        marks = []
        for part, spot in self.found.spots.items():
            for mark in self.marks_in(spot):
                named = replace(mark, field=self.spanned.get(part, mark.field))
                marks.append(self.found.in_cell(self.page, part, named))
        return Example(as_row(self.page, self.found), tuple(marks), self.unknown)


def learn_layout(examples: Sequence[PageExample], is_single: bool = False) -> tuple[Layout, list[Example]]:
    """Learn a layout, and give each example as a plain row. With `is_single`, each page is one record."""
    examples = [example.as_seen() for example in examples]
    layout, by_number = _learn_best_layout([example for example in examples if example.marks], is_single)
    dismissed = _find_dismissed_rows(layout, examples)
    if dismissed:
        layout = _with_exclusions(layout, dismissed, by_number.values())
    rows = [by_number[number].as_example() for number in sorted(by_number)]
    rows += [Example(as_row(page, found), ()) for page, found in dismissed]
    return layout, rows


def _learn_best_layout(records: list[PageExample], is_single: bool) -> tuple[Layout, dict[int, _MarkedRow]]:
    """Give the layout that explains the list best, and the row of each record by its number.

    The first record decides what a row is, and later ones keep to that if they can. So where the result leaves any
    doubt, others get their turn to go first. The order in which the records were marked plays no part.
    """
    pages = list(dict.fromkeys(record.page for record in records))

    def precedence(number: int) -> tuple[int, int, int]:
        # The page that was marked first has the usual layout. Its fullest records say most about how far one extends.
        record = records[number]
        return pages.index(record.page), -len(record.marks), max(mark.start for mark in record.marks)

    order = sorted(range(len(records)), key=precedence)
    layout, marked = _learn_in_order(records, order, is_single)
    if is_single or len(records) == 1 or leaves_no_doubt(layout, pages):
        return layout, marked
    rivals = {layout.lists[0]: (layout, marked)}
    for first in order[1 : 1 + MOST_RIVAL_LAYOUTS]:
        record = records[first]
        _, rule = _own_extent(record.page, _in_page_order(record), _foreign_marks(record, records), None)
        if record.page is pages[0] and not any(is_same_list(rule, known) for known in rivals):
            rivals[rule] = _learn_in_order(records, [first, *(number for number in order if number != first)], False)
    if len(rivals) == 1:
        return layout, marked
    return max(rivals.values(), key=lambda rival: explanation_score(rival[0], pages))


def _learn_in_order(
    records: list[PageExample], order: list[int], is_single: bool
) -> tuple[Layout, dict[int, _MarkedRow]]:
    lists: list[ListRule] = []
    marked: dict[int, _MarkedRow] = {}
    guides: list[_MarkedRow] = []
    for number in order:
        known_lists = len(lists)
        record = records[number]
        page = record.page
        marks = _in_page_order(record)
        if is_single:
            row = row_of_page(page)
        else:
            foreign = _foreign_marks(record, records)
            row = _find_row(page, marks, foreign, lists, guides)
        marked[number] = _MarkedRow.locate(page, marks, record.unknown, row)
        if len(guides) < MOST_GUIDES or len(lists) > known_lists:
            guides.append(marked[number])
    layout = _learn_cells(lists, list(marked.values()))
    shorter = _find_shorter_rows(layout, marked)
    if shorter:
        marked = {number: row.located_in(shorter.get(number, row.element)) for number, row in marked.items()}
        layout = _learn_cells(lists, list(marked.values()))
    return with_evidence(layout, records[order[0]].page), marked


def _in_page_order(record: PageExample) -> list[Mark]:
    return sorted(record.marks, key=lambda mark: mark.start)


def _foreign_marks(record: PageExample, records: Sequence[PageExample]) -> list[Mark]:
    """Give the last mark of each other record on its page."""
    others = [other for other in records if other is not record and other.page is record.page]
    return [max(other.marks, key=lambda mark: mark.start) for other in others]


def _find_row(
    page: Page, marks: list[Mark], foreign: list[Mark], lists: list[ListRule], earlier: Collection[_MarkedRow]
) -> Element:
    """Find the row that holds the marks. If no known list has it, its own list is added to `lists`."""
    stray = None
    if earlier:
        so_far = _with_parts(lists, [row.located_in(row.element) for row in earlier])
        known = _known_row(page, marks, foreign, lists)
        if known is None or so_far.may_hold_several(page, known):
            member = _member_around(page, marks, so_far)
            if member:
                return member
        if known and (len(known.children) < 2 or _opens_with_mark(known, marks)):
            return known
        # Marks that are only in the rest of a run may be on a stray row that it has taken in.
        stray = _stray_around(page, marks, so_far, earlier)
        if known and (stray is None or stray.start == known.start):
            return known
    row, rule = _own_extent(page, marks, foreign, stray)
    if rule not in lists:
        lists.append(rule)
    return row


def _own_extent(page: Page, marks: list[Mark], foreign: list[Mark], stray: Element | None) -> Candidate:
    # Each further example has the earlier ones learned again, and this takes as long as cutting the page thrice.
    key = tuple(marks), frozenset(foreign), stray
    if key not in page.found:
        page.found[key] = choose_extent(page, marks, foreign, stray)
    extent: Candidate = page.found[key]
    return extent


def _member_around(page: Page, marks: list[Mark], layout: Layout) -> Element | None:
    """If the marks are on one of several records in a known row, give that row as it would be with this one alone."""
    for _, members in layout.find_groups(page):
        holding = [member for member in members if any(holds(member.own, mark) for mark in marks)]
        if len(holding) == 1 and holds(holding[0].own, marks[-1]):
            return holding[0].alone
    return None


def _known_row(page: Page, marks: list[Mark], foreign: list[Mark], lists: list[ListRule]) -> Element | None:
    """Find the row in a known list. Of several, take one that opens with a mark: a run may have taken in another."""
    holding = []
    for rule in lists:
        for row in rule.rows(page):
            if holds(row, marks[-1]) and not has_start_of_any(row, foreign) and rule.is_familiar(row):
                holding.append(row)

    def fit(row: Element) -> tuple[bool, int]:
        # Several rows may hold a table cell that spans them.
        return _opens_with_mark(row, marks), sum(holds(row, mark) for mark in marks)

    return max(holding, key=fit, default=None)


def _opens_with_mark(row: Element, marks: list[Mark]) -> bool:
    return bool(row.children) and any(holds(row.children[0], mark) for mark in marks)


def _stray_around(page: Page, marks: list[Mark], layout: Layout, earlier: Iterable[_MarkedRow]) -> Element | None:
    """Find the stray row that holds the marks, but for those of fields that earlier records had in headings."""
    in_headings = {mark.field for row in earlier for mark in row.marks if not holds(row.element, mark)}
    own = [mark for mark in marks if mark.field not in in_headings] or marks
    for found in layout.find(page):
        if found.is_stray and all(holds(found.element, mark) for mark in own):
            return found.element
    return None


def _find_shorter_rows(layout: Layout, marked: dict[int, _MarkedRow]) -> dict[int, Element]:
    """Find the marked runs of siblings that had taken in a row in another layout, and give each without it."""
    if not any(rule.has_runs for rule in layout.lists):
        return {}
    found_at = _rows_by_start(replace(layout, pinned={}), marked.values())
    shorter = {}
    for number, row in marked.items():
        found = found_at.get((row.page, row.element.start))
        if found and found.element.end < row.element.end and holds(found.element, row.marks[-1]):
            shorter[number] = found.element
    return shorter


def _rows_by_start(layout: Layout, marked: Iterable[_MarkedRow]) -> dict[tuple[Page, int], FoundRow]:
    pages = {row.page for row in marked}
    return {(page, found.element.start): found for page in pages for found in layout.find(page)}


def _learn_cells(lists: list[ListRule], marked: list[_MarkedRow]) -> Layout:
    layout = _with_parts(lists, marked)
    layout = _with_recurring_labels(layout, marked)
    _add_spanned_cells(layout, marked)
    layout = _with_counterexamples(layout, marked)
    _add_newer_cells(layout, marked)
    required = [part for part in layout.cells if all(row.has_own(part) for row in marked)]
    return replace(layout, required=tuple(required), pinned=_pin_cells(marked))


def _with_parts(lists: list[ListRule], marked: list[_MarkedRow]) -> Layout:
    """Give each cell a part: the one that already finds it, else the one named after its first field."""
    cells: dict[str, tuple[CellRule, ...]] = {}
    headings: dict[str, tuple[HeadingCell, ...]] = {}
    own_parts: list[set[str]] = []
    for row in marked:
        spots = row.found.spots
        found_before = Layout((), cells).read(row.page, row.element).spots
        marked_places = {spot.place for _, spot in row.own}
        known_parts = {}
        for part, spot in found_before.items():
            is_taken = spot.place in known_parts and not _shares_field(part, row, spot, marked)
            if spot.place in marked_places and not is_taken:
                known_parts[spot.place] = part
        for cell, spot in row.own:
            part = known_parts.get(spot.place, "")
            if not part or not _shares_field(part, row, spot, marked):
                part = _free_part(row, spot, taken={*spots, *known_parts.values()} - {part})
            spots[part] = spot
            # Its first column may be another field's.
            is_spanning = part in found_before and found_before[part].spanned is not None
            if cell not in cells.get(part, ()) and not is_spanning:
                cells[part] = (*cells.get(part, ()), cell)
        own_parts.append(set(spots))
        for heading, spot in row.above:
            part = _free_part(row, spot, taken=set(spots))
            spots[part] = spot
            headings[part] = (*headings.get(part, ()), heading)
    required = [part for part in cells if all(part in parts for parts in own_parts)]
    return Layout(tuple(lists), cells, headings, tuple(required))


def _shares_field(part: str, row: _MarkedRow, spot: Spot, marked: list[_MarkedRow]) -> bool:
    """Tell whether the part has held one of the spot's fields, or several. Else the two only stand in like places."""
    fields = {mark.field for mark in row.marks_in(spot)}
    return len(fields) > 1 or any(len(marks) > 1 or marks[0].field in fields for marks in _marks_of_part(part, marked))


def _marks_of_part(part: str, marked: list[_MarkedRow]) -> Iterator[list[Mark]]:
    return (row.marks_in(row.found.spots[part]) for row in marked if part in row.found.spots)


def _free_part(row: _MarkedRow, spot: Spot, taken: set[str]) -> str:
    part = CELL + row.marks_in(spot)[0].field
    while part in taken:
        part += CELL
    return part


def _with_recurring_labels(layout: Layout, marked: list[_MarkedRow]) -> Layout:
    """The text before a cell is a label only if it ends in a colon, or other rows have it too."""
    if all(not cell.label or cell.has_colon_label for cells in layout.cells.values() for cell in cells):
        return layout
    unlabelled = {part: tuple(cell.without_label() for cell in cells) for part, cells in layout.cells.items()}
    rows = []
    for page in dict.fromkeys(row.page for row in marked):
        listed = replace(layout, cells=unlabelled).find_listed(page)
        rows += [(page, found.element) for found in listed[:ROWS_SEARCHED_FOR_LABELS]]

    def checked(cell: CellRule) -> CellRule:
        if not cell.label or cell.has_colon_label:
            return cell
        labels = [[cell.has_label(page, row, spot) for spot in cell.spots(page, row)] for page, row in rows]
        if sum(map(any, labels)) < max(LEAST_LABELLED, LABEL_SHARE * len(rows)):
            return cell.without_label()
        has_look_alikes = any(any(of_row) and not all(of_row) for of_row in labels)
        return replace(cell, needs_label=has_look_alikes and not cell.rivals)

    return replace(layout, cells={part: tuple(map(checked, cells)) for part, cells in layout.cells.items()})


def _add_spanned_cells(layout: Layout, marked: list[_MarkedRow]) -> None:
    """A text can be marked only once, so a mark in a cell that spans columns stands for the fields of them all."""
    for row in marked:
        for part, spot in layout.read(row.page, row.element).spots.items():
            if spot.spanned is None or part in row.found.spots or len(row.marks_in(spot)) != 1:
                continue
            fields = {mark.field for marks in _marks_of_part(part, marked) for mark in marks}
            if len(fields) == 1 and fields.isdisjoint(mark.field for mark in row.marks):
                row.found.spots[part] = spot
                row.spanned[part] = fields.pop()
                row.newer.append(spot)


def _with_counterexamples(layout: Layout, marked: list[_MarkedRow]) -> Layout:
    """What the layout finds in a marked record, but the person did not mark so, counts against it."""
    cells = dict(layout.cells)
    headings = dict(layout.headings)
    for row in marked:
        for part, spot in layout.read(row.page, row.element).spots.items():
            right = row.found.spots.get(part)
            if right is None and _may_be_newer_cell(row, part, spot, marked):
                continue
            if right is None or right.place != spot.place:
                cells[part] = tuple(cell.avoiding(row.page, row.element, right) for cell in cells[part])
        if not row.above:
            continue
        listed = layout.find_listed(row.page)
        for heading, spot in row.above:
            part = next(part for part, other in row.found.spots.items() if other is spot)
            fitted = heading.fitted(row.page, listed, row.element, spot)
            headings[part] = tuple(fitted if other is heading else other for other in headings[part])
    return replace(layout, cells=cells, headings=headings)


def _may_be_newer_cell(row: _MarkedRow, part: str, spot: Spot, marked: list[_MarkedRow]) -> bool:
    """Tell whether the part is for a field that is newer than the row's marks, and the spot is none of theirs."""
    if not row.unknown or any(map(spot.overlaps, row.found.spots.values())):
        return False
    return any(mark.field in row.unknown for marks in _marks_of_part(part, marked) for mark in marks)


def _add_newer_cells(layout: Layout, marked: list[_MarkedRow]) -> None:
    """Give rows the cells of the fields that were added after they were marked."""
    older = [row for row in marked if row.unknown]
    by_start = _rows_by_start(layout, older)
    members_by_end = {(page, found.element.end): found for (page, _), found in by_start.items() if found.is_member}
    for row in older:
        if row.element.tag == ALONE_TAG:
            again = members_by_end.get((row.page, row.element.end))
        else:
            again = by_start.get((row.page, row.element.start))
        if again is None:
            continue
        for part, spot in again.spots.items():
            if part not in row.found.spots and not spot.doubtful and _may_be_newer_cell(row, part, spot, marked):
                row.found.spots[part] = spot
                if holds(row.element, spot):
                    row.newer.append(spot)


def _pin_cells(marked: list[_MarkedRow]) -> dict[str, dict[str, tuple[int, int]]]:
    """Note where each marked row has its own cells, so that it comes out as marked.

    That cannot be done for a table row with cells from above, which its text lacks, nor for a row whose text spans
    other records.
    """
    pinned = {}
    for row in marked:
        start = row.element.start
        own = [*(spot for _, spot in row.own), *row.newer]
        if row.element.tag == ALONE_TAG or not all(encloses(row.element, spot) for spot in own):
            continue
        places = {part: (spot.start - start, spot.end - start) for part, spot in row.found.spots.items() if spot in own}
        pinned[digest(text_with_looks(row.page, row.element))] = places
    return pinned


def _find_dismissed_rows(layout: Layout, examples: Sequence[PageExample]) -> list[tuple[Page, FoundRow]]:
    dismissals = [(example.page, example.place[0]) for example in examples if example.place]
    rows_by_page = {page: layout.find(page) for page in {page for page, _ in dismissals}}
    dismissed = []
    for page, start in dismissals:
        holding = [found for found in rows_by_page[page] if holds(found.element, Spot(start, start + 1))]
        # A cell that reaches down into other rows is its own row's.
        dismissed += [(page, found) for found in holding[:1]]
    return dismissed


def _with_exclusions(layout: Layout, dismissed: list[tuple[Page, FoundRow]], marked: Collection[_MarkedRow]) -> Layout:
    """Note what leaves out the rows that go with the dismissed ones."""
    strays = [(page, found.element) for page, found in dismissed if found.is_stray]
    rows = [(page, found.element) for page, found in dismissed if not (found.is_stray or found.is_member)]
    records = [(row.page, row.element) for row in marked]
    pages = dict.fromkeys(page for page, _ in [*records, *rows, *strays])
    listed = {page: layout.find_listed(page) for page in pages}
    return replace(
        layout,
        excluded=repeated_stray_ways(listed, strays),
        excluded_lists=dismissed_captions(listed, rows, records),
        excluded_strays=tuple(
            words_of(page, found.element) for page, found in dismissed if found.is_stray or found.is_sparse
        ),
        excluded_traits=telling_traits(listed, [row for _, row in rows], [row for _, row in records]),
    )
