"""Lists that the rows under one heading share, such as a play's genres where each of its dates is a row.

The rows and all that stands around them are taken as one large row, in which the items are found as in any other.
"""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.document import REPEATED
from crawlers.pages.cells import Spot, Spots
from crawlers.pages.lists import row_of
from crawlers.pages.row_items import ItemCells
from crawlers.pages.rows import FoundRow


class RowGroup(NamedTuple):
    rows: list[FoundRow]
    # Its cells are the rows' headings and the stretch that the rows fill. None for rows without a heading.
    whole: FoundRow | None


def with_group_items(page: Page, rows: list[FoundRow], items: ItemCells) -> list[FoundRow]:
    """Give each row the spots of its group's items."""
    added = []
    for group in groups_of(page, rows):
        shared: Spots = {}
        if group.whole:
            shared = {part: spot for part, spot in items.added_to(page, group.whole).spots.items() if REPEATED in part}
        added += [replace(found, spots=found.spots | shared) for found in group.rows]
    return added


def groups_of(page: Page, rows: list[FoundRow]) -> list[RowGroup]:
    runs = [list(run) for _, run in groupby(rows, key=_nearest_heading)]
    groups = []
    for number, run in enumerate(runs):
        heading = _nearest_heading(run[0])
        if heading is None:
            groups.append(RowGroup(run, None))
            continue
        earliest = runs[number - 1][-1].element.end if number else 0
        latest = runs[number + 1][0].element.start if number + 1 < len(runs) else len(page.text)
        filled = Spot(run[0].element.start, run[-1].element.end)
        spots = {part: spot for part, spot in run[0].spots.items() if spot.end <= filled.start and REPEATED not in part}
        element = _around(page, heading, filled, earliest, latest)
        whole = FoundRow(element, spots | {"rows": filled}) if element else None
        groups.append(RowGroup(run, whole))
    return groups


def _nearest_heading(found: FoundRow) -> int | None:
    """Give where the last single cell above a row begins."""
    above = [spot for part, spot in found.spots.items() if spot.end <= found.element.start and REPEATED not in part]
    return max((spot.start for spot in above), default=None)


def _around(page: Page, heading: int, filled: Spot, earliest: int, latest: int) -> Element | None:
    """Give the box of a heading and its rows. Without one of their own, they have the siblings from that heading on."""
    box = page.around(heading, filled.end)
    if box.parent and earliest <= box.start and box.end <= latest:
        return row_of(box.parent, [box])
    siblings = list(box.children_between(heading, filled.end))
    return row_of(box, siblings) if siblings else None
