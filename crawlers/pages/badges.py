"""Badges such as "Sold out" in a page's rows, for a crawler that takes a status from them.

A badge comes years after the marks were made, and may stand where a field was expected. So its row is also read on a
copy of the page that lacks it, and the reading that is more like the marked rows is kept.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED, Change
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.page import TextNode
from crawlers.notices.finding import LONGEST_NOTICE, continues_sentence, mentions_status, status_of_notice
from crawlers.pages.badge_owners import owners_of
from crawlers.pages.markup import Kind, kind_of
from crawlers.pages.rows import FoundRow
from crawlers.patterns.marks import Mark
from crawlers.visible.text import VisibleText

# They hold a table's grid together, so only what is in them can be a badge.
_GRID_TAGS = ("tr", "td", "th")
# So many rows without a badge show which boxes are usual.
MOST_COMPARED_ROWS = 20

RowTest = Callable[[Element], bool]
# Finds the rows of a page, and the items of lists in those that pass the test.
FindRows = Callable[[Page, RowTest], list[FoundRow]]


def with_badges_set_aside(page: Page, rows: list[FoundRow], find: FindRows) -> list[FoundRow]:
    """Give the rows with their badges noted, and with cells that those do not disturb. `find` gave the rows."""
    badges = [find_badges(page, found.element) for found in rows]
    stamps = [_stamps_in(page, found.element) for found in rows]
    # A picture that every row has is part of the design, and is only shown where it applies.
    if len(rows) > 1 and all(stamps):
        stamps = [[] for _ in rows]
    if any(badges):
        rows = _read_without(page, rows, badges, find)

    read: list[FoundRow] = []
    for found, own_badges, own_stamps in zip(rows, badges, stamps, strict=True):
        if read and read[-1].badges and _is_rest_of(found, read[-1]):
            read[-1] = replace(read[-1], element=_joined(read[-1].element, found.element))
            continue
        texts = {badge: page.text_of(badge) for badge in own_badges}
        texts |= {stamp: " ".join(stamp.get("alt").split()) for stamp in own_stamps}
        if texts:
            unmarked = [*_apart_from_cells(own_badges, found), *own_stamps]
            found = replace(found, badges=tuple(texts[badge] for badge in unmarked))
        if texts and any(REPEATED in part for part in found.spots):
            found = replace(found, badge_owners=owners_of(page, found, texts))
        read.append(found)
    return read


def _is_rest_of(found: FoundRow, earlier: FoundRow) -> bool:
    """A badge that is marked up like a title parts its row in two. Read without it, the first has the other's cells."""
    own = {spot.place for spot in found.spots.values() if spot.start >= found.element.start}
    return found.is_member and bool(own) and own <= {spot.place for spot in earlier.spots.values()}


def _joined(first: Element, rest: Element) -> Element:
    return replace(first, end=rest.end, children=list(dict.fromkeys([*first.children, *rest.children])))


def _find_without_badges(
    page: Page, rows: list[FoundRow], badges: list[list[Element]], find: FindRows, unwrapped: Sequence[Element] = ()
) -> list[FoundRow | None]:
    pruned = PrunedPage(page, [badge for of_row in badges for badge in of_row], unwrapped)
    starts = [found.element.start for found in rows]

    def had_badge(row: Element) -> bool:
        start, _ = pruned.text.to_page(row.start, row.end)
        return bool(badges[bisect_right(starts, start) - 1])

    return pruned.rows_within(rows, find(pruned.page, had_badge))


def _read_without(page: Page, rows: list[FoundRow], badges: list[list[Element]], find: FindRows) -> list[FoundRow]:
    """Read the rows without their badges, and those that still lack something also without the boxes around those."""
    best = list(rows)
    for number, alternative in enumerate(_find_without_badges(page, rows, badges, find)):
        if badges[number] and alternative and _distance(alternative) <= _distance(best[number]):
            best[number] = alternative

    plain = [found for found, own in zip(rows, badges, strict=True) if not own and not found.is_stray]
    most_cells = max(map(_count_fields, best))
    lacking = [number for number, found in enumerate(best) if found.doubt or _count_fields(found) < most_cells]
    lacking = [number for number in lacking if badges[number]]
    if not lacking:
        return best
    usual = {kind_of(element) for found in plain[:MOST_COMPARED_ROWS] for element in found.element.descendants()}
    wrappers = [box for number in lacking for badge in badges[number] for box in _wrappers(badge, rows[number], usual)]
    if not wrappers:
        return best
    alternatives = _find_without_badges(page, rows, badges, find, wrappers)
    for number in lacking:
        alternative = alternatives[number]
        if alternative and _distance(alternative)[:2] < _distance(best[number])[:2]:
            best[number] = alternative
    return best


def _count_fields(found: FoundRow) -> int:
    return len({part.partition(REPEATED)[0] for part in found.spots})


def _wrappers(badge: Element, found: FoundRow, usual: set[Kind]) -> list[Element]:
    """Give the boxes that may have come with a badge: those that other rows lack, or else the nearest in the row."""
    row = found.element
    boxes = list(takewhile(lambda box: row.start <= box.start and box.end <= row.end, badge.ancestors()))[1:]
    boxes = [box for box in boxes if box.tag not in _GRID_TAGS and box.parent]
    return [box for box in boxes if usual and kind_of(box) not in usual] or boxes[:-1][:1]


def find_badges(page: Page, row: Element) -> list[Element]:
    """Find the outermost elements in a row that a visitor sees, and that say nothing but a status."""
    if not mentions_status(page.text_of(row)):
        return []
    badges: list[Element] = []
    for element in row.descendants():
        is_inside_last = bool(badges) and element.start < badges[-1].end
        is_short = 0 < element.end - element.start <= LONGEST_NOTICE
        is_whole_row = (element.start, element.end) == (row.start, row.end)
        if is_inside_last or is_whole_row or not is_short or element.tag in _GRID_TAGS:
            continue
        if status_of_notice(page.text_of(element)) and _stands_alone(page, element) and _is_seen(page, element):
            badges.append(element)
    return badges


def _stands_alone(page: Page, element: Element) -> bool:
    """Tell a badge from styled words in a sentence or a name, such as "their <em>sold out</em> tour"."""
    parent = element.parent
    assert parent
    before = page.text[max(parent.start, element.start - LONGEST_NOTICE) : element.start].rpartition("\n")[2]
    after = page.text[element.end : min(parent.end, element.end + LONGEST_NOTICE)].partition("\n")[0]
    if continues_sentence(before):
        return False
    if not (any(map(str.isalpha, before)) and any(map(str.isalpha, after))):
        return True
    # Between other elements it is one of several cells on a line.
    return not any(isinstance(node, TextNode) and any(map(str.isalpha, node.text)) for node in parent.content)


def _is_seen(page: Page, element: Element) -> bool:
    appearance = appearance_of(page)
    inner = [appearance.looks[one] for one in appearance.starting_in(element.start, element.end)]
    return {*appearance.looks_around(element), *inner}.isdisjoint((Look.HIDDEN, Look.STRUCK))


def _stamps_in(page: Page, row: Element) -> list[Element]:
    """Give the row's pictures whose descriptions state a status."""
    pictures = [element for element in row.descendants() if element.tag == "img" and "hidden" not in element.attributes]
    stamps = [picture for picture in pictures if status_of_notice(picture.get("alt"))]
    return [stamp for stamp in stamps if _is_seen(page, stamp)]


def _distance(found: FoundRow) -> tuple[int, bool, float]:
    """Give how unlike the marked rows a reading is. Lower is better."""
    return -len(found.spots), bool(found.doubt), round(sum(spot.cost for spot in found.spots.values()), 6)


def _apart_from_cells(badges: list[Element], found: FoundRow) -> list[Element]:
    """Give the badges that hold none of a row's cells. They are in the page's order, and do not overlap."""
    if not badges:
        return []
    starts = [badge.start for badge in badges]
    with_cell = set()
    for spot in found.spots.values():
        number = bisect_right(starts, spot.start) - 1
        if number >= 0 and spot.end <= badges[number].end:
            with_cell.add(number)
    return [badge for number, badge in enumerate(badges) if number not in with_cell]


def _unwrap(box: Element) -> None:
    parent = box.parent
    assert parent
    for child in box.children:
        child.parent = parent
    place = parent.children.index(box)
    parent.children[place : place + 1] = box.children
    place = parent.content.index(box)
    parent.content[place : place + 1] = box.content


class PrunedPage:
    """A copy of a page without some of its elements, and the way back to places on the page itself."""

    def __init__(self, page: Page, removed: Sequence[Element], unwrapped: Sequence[Element] = ()) -> None:
        """What is in the `unwrapped` elements takes their place."""
        self._removed = set(removed)
        self.text = VisibleText(
            page.text, 0, len(page.text), [Change(element.start, element.end) for element in removed]
        )
        copies = self._copy_elements(page.root)
        for element in dict.fromkeys(unwrapped):
            _unwrap(copies[element])
        self.page = replace(
            page,
            text=self.text.text,
            root=copies[page.root],
            paragraphs=frozenset(self.text.from_page(start, start + 1)[0] for start in page.paragraphs),
            raw={copies[element]: content for element, content in page.raw.items() if element in copies},
            found={},
            derived={},
        )

    def _copy_elements(self, root: Element) -> dict[Element, Element]:
        copies: dict[Element, Element] = {}
        for element in root.descendants():
            if element is root or (element.parent in copies and element not in self._removed):
                start, end = self.text.from_page(element.start, element.end)
                parent = copies[element.parent] if element.parent else None
                copies[element] = Element(
                    element.tag, element.attributes, parent, element.classes, start, end, column=element.column
                )
        for element, copy in copies.items():
            copy.children = [copies[child] for child in element.children if child in copies]
            for node in element.content:
                if isinstance(node, TextNode):
                    copy.content.append(self._copy_text(node))
                elif node in copies:
                    copy.content.append(copies[node])
        return copies

    def _copy_text(self, node: TextNode) -> TextNode:
        indent = len(node.text) - len(node.text.lstrip())
        start, _ = self.text.from_page(node.start + indent, node.start + indent + 1)
        return TextNode(start - indent, node.text)

    def moved(self, mark: Mark) -> Mark:
        start, end = self.text.from_page(mark.start, mark.end)
        return replace(mark, start=start, end=end)

    def rows_within(self, rows: Sequence[FoundRow], found_here: Sequence[FoundRow]) -> list[FoundRow | None]:
        """Give for each of the page's rows the one that was found in its place on the copy, with cells on the page."""
        starts = [self.text.to_page(*found.place)[0] for found in found_here]
        paired: list[FoundRow | None] = []
        for row in rows:
            first = bisect_left(starts, row.element.start)
            if bisect_left(starts, row.element.end) != first + 1:
                paired.append(None)
                continue
            found = found_here[first]
            spots = {part: spot.moved_to(self.text.to_page(*spot.place)) for part, spot in found.spots.items()}
            paired.append(replace(found, element=row.element, spots=spots))
        return paired
