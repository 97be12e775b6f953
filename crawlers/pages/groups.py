"""Splits a row that has come to hold several records.

Where each heading had one record under it when the page was marked, the two were learned as one row. A second record
under a heading then shows as a repetition of the row's later cells.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.pages.cells import Cell, Spot, Spots, encloses
from crawlers.pages.links import addresses_in
from crawlers.pages.lists import row_of
from crawlers.pages.markup import are_akin, language_of
from crawlers.patterns.marks import Mark
from crawlers.values import find_values

# The tag of a row from which all but one of its records were left out.
ALONE_TAG = "#alone"
# A heading that is a date has no more characters than this beside it, as in "Week of 16 January".
LONGEST_DATE_LABEL = 12
# With this many cells of its own, a repetition is a record without further proof.
ENOUGH_CELLS = 2


@dataclass(frozen=True, slots=True)
class Member:
    """One of the records under a heading. Its spots include the heading's."""

    # Without the heading, and as the page's row. Only the first record's row takes in the heading.
    own: Element
    element: Element
    # The row as it would be without the other records.
    alone: Element
    spots: Spots
    is_sure: bool


class _Repetition(NamedTuple):
    """A run of siblings that may be a record, with the cells in it."""

    elements: list[Element]
    spots: Spots


@dataclass(frozen=True)
class Splitter:
    page: Page
    cells: Mapping[str, tuple[Cell, ...]]
    required: Sequence[str]
    read: Callable[[Element], Spots]

    def split(self, row: Element, spots: Spots, has_repeats: bool) -> list[Member]:
        """Look for repetitions at each level down to the row's last cell. Give none if the row is one record.

        With `has_repeats`, a cell has more places in it than in any marked row.
        """
        if len(spots) < 2:
            return []
        last = max(spots.values(), key=lambda spot: spot.place)
        way = [row]
        while True:
            for runs in _ways_to_cut(way[-1], spots, has_repeats):
                members = self._members(way, runs, spots)
                if members:
                    return members
            inner = next((child for child in way[-1].children if encloses(child, last)), None)
            if inner is None:
                return []
            way.append(inner)

    def _members(self, way: list[Element], runs: list[list[Element]], spots: Spots) -> list[Member]:
        """`way` leads from the row down to the element whose children the runs are."""
        parent = way[-1]
        start = runs[0][0].start
        end = max(child.end for child in runs[-1])
        shared = {part: spot for part, spot in spots.items() if spot.end <= start or end <= spot.start}
        wanted = {part for part in self.required if part in spots and part not in shared}
        has_heading = any(spot.end <= start for spot in shared.values())
        if not wanted or not has_heading:
            return []
        head = parent.children[: parent.children.index(runs[0][0])]
        records = self._records_among(way, head, runs, shared, wanted)
        if len(records) < 2:
            return []

        # One repeated cell is as likely a second paragraph or a second name, unless all above it is a day.
        has_one_cell = all(len(record.spots) < ENOUGH_CELLS for record in records)
        if has_one_cell and not all(is_day(self.page, spot) for spot in shared.values()):
            return []
        is_clear = not _may_share_ending(records, wanted)
        members: list[Member] = []
        for run, own_spots in records:
            own = row_of(parent, run)
            is_sure = is_clear
            if members and has_one_cell:
                has_own_link = addresses_in(self.page, own) - addresses_in(self.page, members[0].own)
                is_sure = is_clear and bool(has_own_link)
            element = own if members else _from_start(way, run)
            members.append(Member(own, element, _with_only(way, head, run), shared | own_spots, is_sure))
        return members

    def _records_among(
        self, way: list[Element], head: list[Element], runs: list[list[Element]], shared: Spots, wanted: set[str]
    ) -> list[_Repetition]:
        """Read each run alone. One that is no record joins the one before. At least one must read like a marked row."""
        records: list[_Repetition] = []
        is_proven = False
        for run in runs:
            alone = _with_only(way, head, run)
            own = row_of(way[-1], run)
            spots = {
                part: spot for part, spot in self.read(alone).items() if encloses(own, spot) and part not in shared
            }
            if not is_proven and wanted <= spots.keys():
                is_proven = any(self._is_as_marked(alone, part) for part in wanted)
            if self._is_record(own, spots, wanted):
                records.append(_Repetition(run, spots))
            elif records:
                records[-1].elements.extend(run)
        if not is_proven:
            return []
        return records

    def _is_record(self, own: Element, spots: Spots, wanted: set[str]) -> bool:
        present = len(wanted & spots.keys())
        if present >= min(ENOUGH_CELLS, len(wanted)):
            return True
        return present > 0 and bool(addresses_in(self.page, own))

    def _is_as_marked(self, row: Element, part: str) -> bool:
        """Tell whether no marked row had more look-alikes of the cell. Else repeats were marked as one record."""
        return all(len(cell.spots(self.page, row)) > len(cell.rivals) for cell in self.cells[part])


def is_day(page: Page, spot: Spot | Mark) -> bool:
    """Tell whether a stretch of the page is a date and little else."""
    text = page.text[spot.start : spot.end]
    dates = [value for value in find_values(text, language_of(page)) if value.type == "date"]
    return bool(dates) and len(text) - sum(date.end - date.start for date in dates) <= LONGEST_DATE_LABEL


def _ways_to_cut(parent: Element, spots: Spots, has_repeats: bool) -> Iterator[list[list[Element]]]:
    """Give the ways to cut the children after the first cell into runs that begin with the same kind of element."""
    children = parent.children
    if len(children) < 2 or not (has_repeats or _has_variants(children)):
        return
    first = min(spots.values(), key=lambda spot: spot.place)
    later = {number: child for number, child in enumerate(children) if first.end <= child.start < child.end}
    with_cell = {number for number, child in later.items() if any(encloses(child, spot) for spot in spots.values())}
    cuts = set()
    for model in with_cell:
        cuts.add(tuple(number for number, child in later.items() if _are_alike(child, children[model])))
    for starts in sorted(cuts):
        # A cell passes over an element with one more class, such as "sold-out", if the marked kind is there too.
        has_variant = len({children[start].classes for start in starts}) > 1 and not with_cell.issuperset(starts)
        if len(starts) > 1 and (has_repeats or has_variant):
            yield [children[start:end] for start, end in pairwise([*starts, len(children)])]


def _has_variants(elements: list[Element]) -> bool:
    """Tell whether two of them have the same tag and column, and other classes."""
    classes_seen: dict[tuple[str, int | None], frozenset[str]] = {}
    for element in elements:
        if not element.classes:
            continue
        if classes_seen.setdefault((element.tag, element.column), element.classes) != element.classes:
            return True
    return False


def _are_alike(one: Element, other: Element) -> bool:
    return one.tag == other.tag and one.column == other.column and are_akin(one.classes, other.classes)


def _may_share_ending(records: list[_Repetition], wanted: set[str]) -> bool:
    """Tell whether a field that only follows the last record may be meant for them all."""
    *earlier, last = records
    only_last = wanted.intersection(last.spots).difference(*(record.spots for record in earlier))
    return any(not encloses(last.elements[0], last.spots[part]) for part in only_last)


def _with_only(way: list[Element], head: list[Element], run: list[Element]) -> Element:
    """Copy the row so that the last element of the way has only these children."""
    copy = replace(way[-1], children=[*head, *run])
    for parent, child in reversed(list(pairwise(way))):
        children = list(parent.children)
        children[children.index(child)] = copy
        copy = replace(parent, children=children)
    return replace(copy, tag=ALONE_TAG, end=max(child.end for child in run))


def _from_start(way: list[Element], run: list[Element]) -> Element:
    """Give the row up to the end of its first record, which so keeps the text that it had alone."""
    before = []
    for parent, inner in pairwise([*way, run[0]]):
        before += parent.children[: parent.children.index(inner)]
    return replace(way[0], end=max(child.end for child in run), children=[*before, *run])
