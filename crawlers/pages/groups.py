"""Splits a row that has come to hold several records.

Where each heading had one record under it when the page was marked, the two were learned as one row. A second record
under a heading then shows as a repetition of the row's later cells.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crawlers.formats import Element, Page
from crawlers.pages.cells import Cell, Spot
from crawlers.pages.own_links import link_of
from crawlers.pages.runs import row_of
from crawlers.pages.steps import are_akin
from crawlers.values import find_values

Spots = dict[str, Spot]

# The tag of a row from which all but one of its records were left out.
ALONE = "#alone"
# A heading that is a date has no more characters than this beside it, as in "Week of 16 January".
LONGEST_DATE_LABEL = 12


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


@dataclass(frozen=True)
class Splitter:
    page: Page
    cells: Mapping[str, tuple[Cell, ...]]
    required: Sequence[str]
    read: Callable[[Element], Spots]

    def split(self, row: Element, spots: Spots, has_repeats: bool) -> list[Member]:
        """Empty if the row is one record. With `has_repeats`, a cell has more places in it than in any marked row."""
        if len(spots) < 2:
            return []
        last = max(spots.values())
        way = [row]
        while True:
            for runs in _repetitions(way[-1], spots, has_repeats):
                if members := self._members(way, runs, spots):
                    return members
            inner = next((child for child in way[-1].children if _holds(child, last)), None)
            if inner is None:
                return []
            way.append(inner)

    def _members(self, way: list[Element], runs: list[list[Element]], spots: Spots) -> list[Member]:
        """`way` leads from the row down to the element whose children the runs are."""
        start, end = runs[0][0].start, max(child.end for child in runs[-1])
        shared = {part: spot for part, spot in spots.items() if spot.end <= start or end <= spot.start}
        wanted = {part for part in self.required if part in spots and part not in shared}
        if not wanted or not any(spot.end <= start for spot in shared.values()):
            return []
        head = way[-1].children[: way[-1].children.index(runs[0][0])]
        records: list[tuple[list[Element], Spots]] = []
        is_proven = False
        for run in runs:
            alone, extent = _with_only(way, head, run), row_of(way[-1], run)
            own = {part: spot for part, spot in self.read(alone).items() if _holds(extent, spot) and part not in shared}
            is_proven = is_proven or (wanted <= own.keys() and any(self._is_as_marked(alone, part) for part in wanted))
            if self._is_record(extent, own, wanted):
                records.append((run, own))
            elif records:
                records[-1][0].extend(run)
        if len(records) < 2 or not is_proven:
            return []
        # One repeated cell is as likely a second paragraph or a second name, unless all above it is a day.
        is_plain = max(len(own) for _, own in records) < 2
        if is_plain and not all(map(self._is_day, shared.values())):
            return []
        is_clear = not _may_share_ending(records, wanted)
        members: list[Member] = []
        for run, own in records:
            extent = row_of(way[-1], run)
            is_distinct = not (is_plain and members) or bool(self._links(extent) - self._links(members[0].own))
            element = extent if members else _from_start(way, run)
            members.append(Member(extent, element, _with_only(way, head, run), shared | own, is_clear and is_distinct))
        return members

    def _is_record(self, extent: Element, own: Spots, wanted: set[str]) -> bool:
        present = len(wanted & own.keys())
        return present >= min(2, len(wanted)) or (present > 0 and bool(self._links(extent)))

    def _is_as_marked(self, row: Element, part: str) -> bool:
        """Whether no marked row had more look-alikes of the cell. Else repeats were seen, and taken for one record."""
        return all(len(cell.spots(self.page, row)) > len(cell.rivals) for cell in self.cells[part])

    def _is_day(self, spot: Spot) -> bool:
        text = self.page.text[spot.start : spot.end]
        values = find_values(text, self.page.root.get("lang") or None)
        dates = [value for value in values if value.type == "date"]
        return bool(dates) and len(text) - sum(date.end - date.start for date in dates) <= LONGEST_DATE_LABEL

    def _links(self, element: Element) -> set[str]:
        return {link for inner in element.descendants() if inner.tag == "a" and (link := link_of(inner, self.page))}


def _repetitions(parent: Element, spots: Spots, has_repeats: bool) -> Iterator[list[list[Element]]]:
    """The ways to cut the children into runs that each begin with the same kind of element."""
    children = parent.children
    if len(children) < 2 or not (has_repeats or _has_variants(children)):
        return
    first = min(spots.values())
    later = [n for n, child in enumerate(children) if first.end <= child.start < child.end]
    with_cell = [n for n in later if any(_holds(children[n], spot) for spot in spots.values())]
    cuts = {tuple(n for n in later if _are_alike(children[n], children[model])) for model in with_cell}
    for starts in sorted(cuts):
        # A cell passes over an element with one more class, such as "sold-out", if the marked kind is there too.
        has_variant = len({children[n].classes for n in starts}) > 1 and not set(starts) <= set(with_cell)
        if len(starts) > 1 and (has_repeats or has_variant):
            yield [children[start:end] for start, end in pairwise([*starts, len(children)])]


def _has_variants(elements: list[Element]) -> bool:
    kinds = {(element.tag, element.column, element.classes) for element in elements if element.classes}
    return len({kind[:2] for kind in kinds}) < len(kinds)


def _may_share_ending(records: list[tuple[list[Element], Spots]], wanted: set[str]) -> bool:
    """Whether a field that only follows the last record may be meant for them all."""
    run, last = records[-1]
    only_last = wanted.intersection(last).difference(*(own for _, own in records[:-1]))
    return any(not _holds(run[0], last[part]) for part in only_last)


def _with_only(way: list[Element], head: list[Element], run: list[Element]) -> Element:
    """A copy of the row in which the last element of the way has only these children."""
    copy = replace(way[-1], children=[*head, *run])
    for parent, child in reversed(list(pairwise(way))):
        copy = replace(parent, children=[copy if other is child else other for other in parent.children])
    return replace(copy, tag=ALONE, end=max(child.end for child in run))


def _from_start(way: list[Element], run: list[Element]) -> Element:
    """The row up to the end of its first record, which so keeps the text that it had alone."""
    steps = zip(way, [*way[1:], run[0]], strict=True)
    before = [child for parent, inner in steps for child in parent.children[: parent.children.index(inner)]]
    return replace(way[0], end=max(child.end for child in run), children=[*before, *run])


def _are_alike(one: Element, other: Element) -> bool:
    return (one.tag, one.column) == (other.tag, other.column) and are_akin(one.classes, other.classes)


def _holds(element: Element, spot: Spot) -> bool:
    return element.start <= spot.start and spot.end <= element.end
