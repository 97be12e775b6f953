"""All the lists of a row: how far the row reaches to hold their items, and which list each line goes to."""

from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from crawlers.digests import digest
from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED
from crawlers.pages.cells import Spot
from crawlers.pages.item_cells import ENTRY_TAGS, ItemCell
from crawlers.pages.markup import Kind, are_akin, has_text, kind_of
from crawlers.pages.rows import FoundRow


@dataclass(frozen=True)
class ItemCells:
    """All that a layout knows of the lists in its rows."""

    # By part, without its number.
    cells: dict[str, tuple[ItemCell, ...]]
    # Where items stood after a row's other fields, and beside its elements: the kinds of sibling that it takes in.
    following: frozenset[Kind] | None = None
    # By the digest of a marked row's text, and by part: where its items stand, counted from its start.
    pinned: dict[str, dict[str, tuple[tuple[int, int], ...]]] = field(default_factory=dict)

    def added_to(self, page: Page, found: FoundRow) -> FoundRow:
        """Give a completed row with a spot for each of its items."""
        return replace(found, spots=found.spots | self._items_of(page, found))

    def completed(self, page: Page, rows: list[FoundRow]) -> list[FoundRow]:
        """Give each row with all the markup that its items may be in."""
        rows = _with_spanned_rows_joined(rows)
        if self.following is None:
            return rows
        limits = [*(found.element.start for found in rows[1:]), len(page.text)]
        return [
            replace(found, element=with_following(page, found.element, limit, self.following))
            for found, limit in zip(rows, limits, strict=False)
        ]

    def other_spots(self, found: FoundRow) -> list[Spot]:
        """Give the spots of the single fields. A row that has only lists also has one around them all."""
        return [spot for part, spot in found.spots.items() if part + REPEATED not in self.cells]

    def _items_of(self, page: Page, found: FoundRow) -> dict[str, Spot]:
        row = found.element
        pinned = self.pinned.get(digest(page.text_of(row)), {})
        taken = self.other_spots(found)
        claims = []
        for part, cells in self.cells.items():
            if part in pinned:
                claims += [(part, Spot(row.start + start, row.start + end, -1.0)) for start, end in pinned[part]]
            else:
                claims += [(part, spot) for cell in cells for spot in cell.find(page, row, taken)]
                claims += [(part, spot) for cell in cells for spot in cell.find_unsure(page, row, taken)]
        # A line goes to the list that it suits best.
        by_start: dict[int, tuple[str, Spot]] = {}
        for part, spot in sorted(claims, key=lambda claim: (claim[1].doubtful, claim[1].cost)):
            by_start.setdefault(spot.start, (part, spot))
        items = {}
        counts = dict.fromkeys(self.cells, 0)
        end = 0
        for start, (part, spot) in sorted(by_start.items()):
            if start >= end:
                counts[part] += 1
                items[f"{part}{counts[part]}"] = spot
                end = spot.end
        return items


def with_following(page: Page, row: Element, limit: int, kinds: frozenset[Kind] | None) -> Element:
    """Extend a row over the text after it, up to the limit, a blank line or a sibling of another kind."""
    parent = row.parent
    assert parent
    end = min(limit, parent.end)
    later = [child for child in parent.children_between(row.end, end) if child.start >= row.end]
    children = list(takewhile(lambda child: child.end <= end and _is_of(child, kinds), later))
    if len(children) < len(later):
        end = later[len(children)].start
    loose_from = max(child.end for child in [row, *children])
    end = next((position for position in range(loose_from + 1, end) if position in page.paragraphs), end)
    end = row.end + len(page.text[row.end : end].rstrip())
    return replace(row, end=end, children=[*row.children, *children])


def _is_of(element: Element, kinds: frozenset[Kind] | None) -> bool:
    if kinds is None or not has_text(element) or kind_of(element) in kinds:
        return True
    return any(element.tag == tag and (tag in ENTRY_TAGS or are_akin(element.classes, other)) for tag, other in kinds)


def _with_spanned_rows_joined(rows: list[FoundRow]) -> list[FoundRow]:
    """Table rows that have all their single fields in the same spanning cells are one record."""
    joined = []
    for _, alike in groupby(rows, key=lambda found: [spot.place for spot in found.spots.values()] or found.place):
        first, *rest = alike
        if rest:
            children = [child for found in (first, *rest) for child in found.element.children]
            first = replace(first, element=replace(first.element, end=rest[-1].element.end, children=children))
        joined.append(first)
    return joined
