"""Learns a page's layout from marked records, and turns those into examples for the pattern graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from crawlers.digests import digest
from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.cells import Cell, Spot
from crawlers.pages.extent import choose_extent, holds
from crawlers.pages.groups import ALONE
from crawlers.pages.layout import CELL, Found, Heading, Layout, as_row, heading_spots, way_to
from crawlers.pages.runs import Lines, Siblings, lines_of, row_of, row_of_text
from crawlers.pages.steps import Look
from crawlers.pages.strays import text_of_row
from crawlers.patterns.marks import Example, Mark
from crawlers.patterns.tokens import distinct_words

LABEL_SHARE = 0.4


@dataclass(frozen=True, slots=True)
class PageExample:
    """A marked record. Its marks are places in the page's text."""

    page: Page
    marks: tuple[Mark, ...]
    # As in `Example`.
    unknown: frozenset[str] = frozenset()
    # Without marks: a stretch of a row that is not a record.
    place: tuple[int, int] | None = None


@dataclass(slots=True)
class _Marked:
    page: Page
    marks: list[Mark]
    found: Found
    unknown: frozenset[str]
    # Its own cells and those of its headings, before they have a part.
    own: list[tuple[Cell, Spot]] = field(default_factory=list)
    above: list[tuple[Heading, Spot]] = field(default_factory=list)
    # Its own cells that hold a field which is unknown in it.
    newer: list[Spot] = field(default_factory=list)


def learn_layout(
    examples: Sequence[PageExample], dismissed: Sequence[tuple[Page, int]] = (), is_single: bool = False
) -> tuple[Layout, list[Example]]:
    """`dismissed` has a place in each row that is not a record. With `is_single`, each page is one record."""
    lists, marked = _find_marked(examples, is_single)
    layout = _layout_of(lists, list(marked.values()))
    if shorter := _shortened_rows(layout, marked):
        marked = {
            n: _locate(row.page, row.marks, row.unknown, shorter.get(n, row.found.element)) for n, row in marked.items()
        }
        layout = _layout_of(lists, list(marked.values()))
    false_rows = [
        (page, found)
        for page, place in dismissed
        for found in layout.find(page)
        if found.element.start <= place < found.element.end
    ]
    layout = _without(layout, false_rows, list(marked.values())) if false_rows else layout
    taught = [_as_example(marked[number]) for number in sorted(marked)]
    return layout, [*taught, *(Example(as_row(page, found), ()) for page, found in false_rows)]


def _find_marked(examples: Sequence[PageExample], is_single: bool) -> tuple[list[Siblings | Lines], dict[int, _Marked]]:
    """The lists that the marked records are in, and the row of each by its number."""
    lists: list[Siblings | Lines] = []
    marked: dict[int, _Marked] = {}
    pages = list(dict.fromkeys(example.page for example in examples))
    last_marks = [(example, max(example.marks, key=lambda mark: mark.start)) for example in examples]
    # The page that was marked first has the usual layout. Its fullest records say most about how far one extends.
    in_order = sorted(enumerate(examples), key=lambda pair: (pages.index(pair[1].page), -len(pair[1].marks)))
    for number, example in in_order:
        marks = sorted(example.marks, key=lambda mark: mark.start)
        page = example.page
        foreign = [last for other, last in last_marks if other is not example and other.page is page]
        row = row_of(page.root, [page.root]) if is_single else _row_for(page, marks, foreign, lists, marked)
        marked[number] = _locate(page, marks, example.unknown, row)
    return lists, marked


def _layout_of(lists: list[Siblings | Lines], marked: list[_Marked]) -> Layout:
    layout = _with_parts(Layout(tuple(lists), {}), marked)
    layout = _with_recurring_labels(layout, list(dict.fromkeys(row.page for row in marked)))
    layout = _with_counterexamples(layout, marked)
    _add_newer_cells(layout, marked)
    return replace(layout, pinned=dict(filter(None, map(_pin, marked))))


def _shortened_rows(layout: Layout, marked: dict[int, _Marked]) -> dict[int, Element]:
    """The marked runs of siblings that had taken in a row in another layout, each without it."""
    if not any(isinstance(items, Siblings) and items.length > 1 for items in layout.lists):
        return {}
    unpinned = replace(layout, pinned={})
    pages = {row.page for row in marked.values()}
    rows = {(page, found.element.start): found.element for page in pages for found in unpinned.find(page)}
    shorter = {}
    for number, row in marked.items():
        element = rows.get((row.page, row.found.element.start))
        if element and element.end < row.found.element.end and holds(element, row.marks[-1]):
            shorter[number] = element
    return shorter


def _row_for(
    page: Page, marks: list[Mark], foreign: list[Mark], lists: list[Siblings | Lines], earlier: dict[int, _Marked]
) -> Element:
    """The row that holds the marks. If no known list has it, its own is added to `lists`."""
    if member := _member_around(page, marks, lists, earlier):
        return member
    known = _known_row(page, marks, foreign, lists)
    if known and (len(known.children) < 2 or any(holds(known.children[0], mark) for mark in marks)):
        return known
    # Marks that are only in the rest of a run may be on a stray row that it has taken in.
    stray = _stray_around(page, marks, lists, earlier)
    if known and (stray is None or stray.start == known.start):
        return known
    row, items = choose_extent(page, marks, foreign, stray)
    if items not in lists:
        lists.append(items)
    return row


def _known_row(page: Page, marks: list[Mark], foreign: list[Mark], lists: list[Siblings | Lines]) -> Element | None:
    """Of several, the one that opens with a mark: a run of one list may have taken in the row of another."""
    holding = [
        row
        for items in lists
        for row in items.rows(page)
        if holds(row, marks[-1])
        and not any(row.start <= mark.start < row.end for mark in foreign)
        and items.is_familiar(row)
    ]
    opening = (row for row in holding if row.children and any(holds(row.children[0], mark) for mark in marks))
    return next(opening, holding[0] if holding else None)


def _member_around(
    page: Page, marks: list[Mark], lists: list[Siblings | Lines], earlier: dict[int, _Marked]
) -> Element | None:
    """If the marks are on one of several records in a known row: that row as it would be with this record alone."""
    if not earlier:
        return None
    for _, members in _layout_so_far(lists, earlier).groups(page):
        holding = [member for member in members if any(holds(member.own, mark) for mark in marks)]
        if len(holding) == 1 and holds(holding[0].own, marks[-1]):
            return holding[0].alone
    return None


def _layout_so_far(lists: list[Siblings | Lines], earlier: dict[int, _Marked]) -> Layout:
    again = [_locate(row.page, row.marks, row.unknown, row.found.element) for row in earlier.values()]
    return _with_parts(Layout(tuple(lists), {}), again)


def _stray_around(
    page: Page, marks: list[Mark], lists: list[Siblings | Lines], earlier: dict[int, _Marked]
) -> Element | None:
    """The stray row that holds the marks, going by what the earlier records have taught."""
    if not earlier:
        return None
    layout = _layout_so_far(lists, earlier)
    in_headings = {mark.field for row in earlier.values() for mark in row.marks if not holds(row.found.element, mark)}
    own = [mark for mark in marks if mark.field not in in_headings] or marks
    strays = (found.element for found in layout.find(page) if found.is_stray)
    return next((row for row in strays if all(holds(row, mark) for mark in own)), None)


def _locate(page: Page, marks: list[Mark], unknown: frozenset[str], row: Element) -> _Marked:
    marked = _Marked(page, marks, Found(row), unknown)
    for mark in marks:
        if any(spot.start <= mark.start and mark.end <= spot.end for _, spot in [*marked.own, *marked.above]):
            continue
        if holds(row, mark):
            marked.own.append(Cell.around(page, row, mark, marks))
        else:
            marked.above.append(_heading(page, row, mark))
    return marked


def _heading(page: Page, row: Element, mark: Mark) -> tuple[Heading, Spot]:
    assert row.parent
    container = next(element for element in row.parent.ancestors() if element.start <= mark.start)
    child = next(
        (c for c in container.children_between(mark.start, mark.end) if c.start <= mark.start and mark.end <= c.end),
        None,
    )
    items: Siblings | Lines
    if child and child.end <= row.start and (child.tag in BLOCKS or "\n" not in page.text_of(child)):
        item, items = row_of(container, [child]), Siblings.like(page, container, [child])
    else:
        lines = [(start, end) for start, end in lines_of(page, container) if start < mark.end and mark.start < end]
        item = row_of_text(container, lines[0][0], lines[-1][1])
        items = Lines.like(page, item)
    cell, spot = Cell.around(page, item, mark)
    return Heading(items, cell.without_label(), is_carried=False), spot


def _with_parts(layout: Layout, marked: list[_Marked]) -> Layout:
    """Gives each cell a part: the one that already finds it, else the one named after its first field."""
    cells: dict[str, tuple[Cell, ...]] = {}
    headings: dict[str, tuple[Heading, ...]] = {}
    for row in marked:
        known = {spot[:2]: part for part, spot in Layout((), cells).read(row.page, row.found.element).spots.items()}
        names = {spot[:2]: known.get(spot[:2], "") for _, spot in row.own}
        for cell, spot in row.own:
            part = names[spot[:2]]
            if not part or not _shares_field(part, row, spot, marked):
                part = _free_name(row, spot, taken={*row.found.spots, *names.values()} - {part})
            row.found.spots[part] = spot
            cells[part] = tuple(dict.fromkeys([*cells.get(part, ()), cell]))
        for heading, spot in row.above:
            row.found.spots[part := _free_name(row, spot, taken=set(row.found.spots))] = spot
            headings[part] = (*headings.get(part, ()), heading)
    own = [
        {part for part, spot in row.found.spots.items() if any(spot is other for _, other in row.own)} for row in marked
    ]
    return replace(
        layout, cells=cells, headings=headings, required=tuple(p for p in cells if all(p in parts for parts in own))
    )


def _fields_in(row: _Marked, spot: Spot) -> list[Mark]:
    return [mark for mark in row.marks if spot.start <= mark.start and mark.end <= spot.end]


def _shares_field(part: str, row: _Marked, spot: Spot, marked: list[_Marked]) -> bool:
    """Whether the part has held one of these fields, or several. Else the two only stand in like places."""
    earlier = [_fields_in(other, other.found.spots[part]) for other in marked if part in other.found.spots]
    fields = {mark.field for mark in _fields_in(row, spot)}
    return len(fields) > 1 or any(len(marks) > 1 or marks[0].field in fields for marks in earlier)


def _free_name(row: _Marked, spot: Spot, taken: set[str]) -> str:
    name = CELL + _fields_in(row, spot)[0].field
    while name in taken:
        name += CELL
    return name


def _with_recurring_labels(layout: Layout, pages: list[Page]) -> Layout:
    """The text before a cell is a label only if other rows have it too."""
    unlabelled = {part: tuple(cell.without_label() for cell in cells) for part, cells in layout.cells.items()}
    rows = [
        (page, found.element)
        for page in pages
        for found in replace(layout, cells=unlabelled).find_without_headings(page)[:60]
    ]

    def is_label(cell: Cell) -> bool:
        counts = Counter(any(cell.has_label(page, row, spot) for spot in cell.spots(page, row)) for page, row in rows)
        return cell.label.endswith((":", "：")) or counts[True] >= max(2, LABEL_SHARE * len(rows))

    cells = {
        part: tuple(c if c.label and is_label(c) else c.without_label() for c in found)
        for part, found in layout.cells.items()
    }
    return replace(layout, cells=cells)


def _with_counterexamples(layout: Layout, marked: list[_Marked]) -> Layout:
    """What the layout finds in a marked record, but the person did not mark so, counts against it."""
    cells, headings = dict(layout.cells), dict(layout.headings)
    for row in marked:
        page, element = row.page, row.found.element
        for part, spot in layout.read(page, element).spots.items():
            right = row.found.spots.get(part)
            if right is None and _may_have(row, part, spot, marked):
                continue
            if right is None or right[:2] != spot[:2]:
                cells[part] = tuple(cell.avoiding(page, element, right) for cell in cells[part])
        rows = layout.find_without_headings(page) if row.above else []
        for heading, spot in row.above:
            part = next(part for part, other in row.found.spots.items() if other is spot)
            is_carried = any(found.element.start <= spot.start < found.element.end for found in rows)
            tried = replace(heading, is_carried=is_carried)
            between = [
                other for _, other in heading_spots(page, rows, tried) if spot.end <= other.start < element.start
            ]
            passed = tuple(dict.fromkeys(Look.of(page.text[other.start : other.end]) for other in between))
            headings[part] = tuple(
                replace(tried, passed=passed) if other is heading else other for other in headings[part]
            )
    return replace(layout, cells=cells, headings=headings)


def _may_have(row: _Marked, part: str, spot: Spot, marked: list[_Marked]) -> bool:
    """Whether the part is for a field that is newer than the row's marks, and the stretch is none of theirs."""
    if not row.unknown or any(spot.start < other.end and other.start < spot.end for other in row.found.spots.values()):
        return False
    marks = (
        mark for other in marked if part in other.found.spots for mark in _fields_in(other, other.found.spots[part])
    )
    return any(mark.field in row.unknown for mark in marks)


def _add_newer_cells(layout: Layout, marked: list[_Marked]) -> None:
    """Gives rows the cells of the fields that were added after they were marked."""
    pages = {row.page for row in marked if row.unknown}
    found = {(page, row.element.start): row for page in pages for row in layout.find(page)}
    members = {(page, row.element.end): row for (page, _), row in found.items() if row.is_member}
    for row in marked:
        element = row.found.element
        again = members.get((row.page, element.end)) if element.tag == ALONE else found.get((row.page, element.start))
        for part, spot in again.spots.items() if again else ():
            if part not in row.found.spots and not spot.doubtful and _may_have(row, part, spot, marked):
                row.found.spots[part] = spot
                if holds(row.found.element, Mark("", part, spot.start, spot.end)):
                    row.newer.append(spot)


def _pin(row: _Marked) -> tuple[str, dict[str, tuple[int, int]]] | None:
    """So that a marked row comes out as marked.

    Not for a table row with cells from above, which its text lacks, nor for one whose text spans other records.
    """
    element, own = row.found.element, [*(spot for _, spot in row.own), *row.newer]
    if element.tag == ALONE or any(spot.start < element.start for spot in own):
        return None
    places = {part: (s.start - element.start, s.end - element.start) for part, s in row.found.spots.items() if s in own}
    return digest(row.page.text_of(element)), places


def _without(layout: Layout, false_rows: list[tuple[Page, Found]], marked: list[_Marked]) -> Layout:
    """Leaves out rows marked up like a dismissed one, and lists in which several were dismissed and none marked.

    The box of one dismissed stray row may hold a record next week, so its markup takes two dismissals.
    """
    strays = [(page, found.element) for page, found in false_rows if found.is_stray]
    others = [(page, found.element) for page, found in false_rows if not (found.is_stray or found.is_member)]
    stray_ways = Counter(way for way, _ in {(way_to(row), text_of_row(page, row)): None for page, row in strays})
    ways = {way_to(row): None for _, row in others} | {way: None for way, count in stray_ways.items() if count > 1}
    captions = Counter(layout.caption(page, row) for page, row in others)
    for row in marked:
        ways.pop(way_to(row.found.element), None)
        del captions[layout.caption(row.page, row.found.element)]
    return replace(
        layout,
        excluded=tuple(ways),
        excluded_lists=tuple(text for text, count in captions.items() if text and count > 1),
        excluded_strays=tuple(frozenset(distinct_words([text_of_row(page, row)])) for page, row in strays),
    )


def _as_example(row: _Marked) -> Example:
    marks = [
        Mark(mark.field, part, mark.start - spot.start, mark.end - spot.start)
        for part, spot in row.found.spots.items()
        for mark in _fields_in(row, spot)
    ]
    return Example(as_row(row.page, row.found), tuple(marks), row.unknown)
