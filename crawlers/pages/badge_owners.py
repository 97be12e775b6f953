"""Tells from the markup what a badge is about: the whole record, one of its dates, or something else.

A row may still show a date that is struck out, and an own page also tells of other events and of kinds of seat.
"""

from bisect import bisect_left
from collections.abc import Mapping

from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED
from crawlers.notices.own_pages import ABOUT_ALL, ABOUT_OTHER
from crawlers.pages.cells import Spot, Spots
from crawlers.pages.markup import kind_of
from crawlers.pages.rows import FoundRow

_BESIDE_THE_RECORD = frozenset(("aside", "footer", "nav", "form", "select", "dialog"))
_NAMING_TAGS = frozenset(("a", "h2", "h3", "h4", "h5", "h6"))
_ENTRY_TAGS = frozenset(("li", "tr", "dd"))


def owners_of(
    page: Page, found: FoundRow, badges: Mapping[Element, str], is_own_page: bool = False
) -> tuple[tuple[str, str], ...]:
    """Give each badge's text behind what it is about: an item's cell, the whole record, or something else."""
    # A badge may have been taken for an item. One that is a single field is left to the rules, which look at fields.
    places = {(badge.start, badge.end) for badge in badges}
    fields = {spot.place for part, spot in found.spots.items() if REPEATED not in part}
    spots = {part: spot for part, spot in found.spots.items() if spot.place not in places}
    cells = _Cells(page, spots, is_own_page)
    unmarked = [badge for badge in badges if (badge.start, badge.end) not in fields]
    return tuple((cells.owner_of(badge), badges[badge]) for badge in unmarked)


class _Cells:
    """Where the record's fields stand, and on its own page the main heading."""

    def __init__(self, page: Page, spots: Spots, is_own_page: bool) -> None:
        self._page = page
        self._is_own_page = is_own_page
        # A record that has only lists also has a cell around each.
        lists = {part.partition(REPEATED)[0] for part in spots if REPEATED in part}
        starts = [spot.start for part, spot in spots.items() if part not in lists]
        if is_own_page:
            starts += [heading.start for heading in page.elements("h1") if heading.start < heading.end]
        self._starts = sorted(starts)
        # Dates and times have figures. A badge beside genres is not about one of those.
        items = [(spot.start, part) for part, spot in spots.items() if REPEATED in part and self._is_dated(spot)]
        self._items = sorted(items)

    def _is_dated(self, spot: Spot) -> bool:
        return any(map(str.isdigit, self._page.text[spot.start : spot.end]))

    def owner_of(self, badge: Element) -> str:
        for box in badge.ancestors():
            if bisect_left(self._starts, box.start) < bisect_left(self._starts, box.end):
                return self._item_beside(badge, box)
            if self._is_entry_without_item(box) or (self._is_own_page and self._is_about_another(box, badge)):
                break
        return ABOUT_OTHER

    def _is_entry_without_item(self, box: Element) -> bool:
        """Tell whether a box without any field has a date of its own, between look-alikes that hold the items."""
        if box.parent is None or not self._is_dated(Spot(box.start, box.end)):
            return False
        alike = [other for other in box.parent.children if other.tag == box.tag]
        return any(self._items_before(other.start) < self._items_before(other.end) for other in alike)

    def _items_before(self, position: int) -> int:
        return bisect_left(self._items, (position, ""))

    def _is_about_another(self, box: Element, badge: Element) -> bool:
        """Judge a box that has the badge and none of the record's fields."""
        if box.tag in _BESIDE_THE_RECORD:
            return True
        if box.end - box.start <= badge.end - badge.start + 1:
            return False
        if box.tag in _ENTRY_TAGS:
            return True
        for inner in box.descendants():
            is_in_badge = badge.start <= inner.start and inner.end <= badge.end
            if inner.tag in _NAMING_TAGS and inner.start < inner.end and not is_in_badge:
                return True
        siblings = box.parent.children if box.parent else []
        return any(other is not box and kind_of(other) == kind_of(box) for other in siblings)

    def _item_beside(self, badge: Element, box: Element) -> str:
        """Choose the item on the badge's line, or else the one that it follows within the box."""
        text = self._page.text
        first = self._items_before(box.start)
        past = self._items_before(box.end)
        following = self._items_before(badge.start)
        has_earlier = first < following
        has_later = following < past
        if has_earlier and "\n" not in text[self._items[following - 1][0] : badge.start]:
            return self._items[following - 1][1]
        if has_later and "\n" not in text[badge.end : self._items[following][0]]:
            return self._items[following][1]
        line = Spot(text.rfind("\n", 0, badge.start) + 1, badge.start)
        if first < past and self._is_dated(line) and self._page.around(line.start, badge.end) is box:
            has_field = bisect_left(self._starts, line.start) < bisect_left(self._starts, line.end)
            if not has_field:
                return ABOUT_OTHER
        is_around_all = past - first == len(self._items)
        if has_earlier and (has_later or not is_around_all or self._is_next_to(badge, following - 1)):
            return self._items[following - 1][1]
        if has_later and not is_around_all:
            return self._items[following][1]
        return ABOUT_ALL

    def _is_next_to(self, badge: Element, number: int) -> bool:
        """Tell whether it is in the same list as the last item, and not below that list."""
        start = self._items[0][0]
        return badge.start < self._page.around(start, self._items[number][0] + 1).end
