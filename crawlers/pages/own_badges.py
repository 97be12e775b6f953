"""Finds the badges on a record's own page that are about that record, or about one of its dates.

The page also tells of other things, such as further events and kinds of seat, and their badges must give no status.
"""

from bisect import bisect_left
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED
from crawlers.pages.badges import find_badges
from crawlers.pages.cells import Spot
from crawlers.pages.markup import kind_of
from crawlers.pages.rows import FoundRow

_BESIDE_THE_RECORD = frozenset(("aside", "footer", "nav", "form", "select", "dialog"))
_NAMING_TAGS = frozenset(("a", "h2", "h3", "h4", "h5", "h6"))
_ENTRY_TAGS = frozenset(("li", "tr", "dd"))


class OwnBadge(NamedTuple):
    # The cell of the item that it is about. Blank if it is about the whole record.
    part: str
    text: str


def own_badges(page: Page, found: FoundRow) -> list[OwnBadge]:
    cells = _Cells(page, found)
    badges = []
    for badge in find_badges(page, found.element):
        if cells.is_marked(badge):
            continue
        part = cells.owner_of(badge)
        if part is not None:
            badges.append(OwnBadge(part, " ".join(page.text_of(badge).split())))
    return badges


class _Cells:
    """Where a page has the record's fields and its main heading."""

    def __init__(self, page: Page, found: FoundRow) -> None:
        self._page = page
        # A page that has only lists also has a cell around each.
        self._spots = [spot for part, spot in found.spots.items() if f"{part}{REPEATED}1" not in found.spots]
        headings = [heading.start for heading in page.elements("h1") if heading.start < heading.end]
        self._starts = sorted([*(spot.start for spot in self._spots), *headings])
        # Dates and times have figures. A badge beside genres is not about one of those.
        items = [(spot.start, part) for part, spot in found.spots.items() if REPEATED in part and self._is_dated(spot)]
        self._items = sorted(items)

    def _is_dated(self, spot: Spot) -> bool:
        return any(map(str.isdigit, self._page.text[spot.start : spot.end]))

    def is_marked(self, badge: Element) -> bool:
        """Tell whether it is a field of its own, which rules look at anyway."""
        return any(badge.start <= spot.start and spot.end <= badge.end for spot in self._spots)

    def owner_of(self, badge: Element) -> str | None:
        """Give the part of the item that a badge is about, "" for the whole record, and None for something else."""
        for box in badge.ancestors():
            if bisect_left(self._starts, box.start) < bisect_left(self._starts, box.end):
                return self._item_beside(badge, box)
            if self._is_about_another(box, badge):
                return None
        return None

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
        first = bisect_left(self._items, (box.start, ""))
        past = bisect_left(self._items, (box.end, ""))
        following = bisect_left(self._items, (badge.start, ""))
        has_earlier = first < following
        has_later = following < past
        if has_earlier and "\n" not in text[self._items[following - 1][0] : badge.start]:
            return self._items[following - 1][1]
        if has_later and "\n" not in text[badge.end : self._items[following][0]]:
            return self._items[following][1]
        is_around_all = past - first == len(self._items)
        if has_earlier and (has_later or not is_around_all or self._is_next_to(badge, following - 1)):
            return self._items[following - 1][1]
        if has_later and not is_around_all:
            return self._items[following][1]
        return ""

    def _is_next_to(self, badge: Element, number: int) -> bool:
        """Tell whether it is in the same list as the last item, and not below that list."""
        start = self._items[0][0]
        return badge.start < self._page.around(start, self._items[number][0] + 1).end
