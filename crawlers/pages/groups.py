"""Splits a row that has come to hold several records.

Where each heading had one record under it when the page was marked, the two were learned as one row. A second record
under a heading then shows as a repetition of the row's later cells, or in a box without a heading, of them all.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.pages.cells import CellRule, Spot, Spots
from crawlers.pages.links import addresses_in
from crawlers.pages.lists import row_of, row_of_text
from crawlers.pages.markup import are_akin, has_text, language_of
from crawlers.pages.rows import FoundRow
from crawlers.pages.ways import encloses
from crawlers.patterns.marks import Mark
from crawlers.values import find_values

# The tag of a row from which all but one of its records were left out.
ALONE_TAG = "#alone"
# A heading that is a date has no more characters than this beside it, as in "Week of 16 January".
LONGEST_DATE_LABEL = 12
# With this many cells of its own, a repetition is a record without further proof.
ENOUGH_CELLS = 2
# A greater share of numbers makes a text a date or a reference.
MOST_DIGITS_IN_TITLE = 0.3

_TITLE_TAGS = frozenset(("h1", "h2", "h3", "h4", "dt", "a", "strong"))


@dataclass(frozen=True, slots=True)
class GroupedRecord:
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
    cells: Mapping[str, tuple[CellRule, ...]]
    required: Sequence[str]
    read: Callable[[Element], Spots]

    def split(self, row: Element, spots: Spots, has_repeats: bool) -> list[GroupedRecord]:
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

    def find_second_title(self, row: Element, spots: Spots) -> int | None:
        """Give where a row's title comes again, if it does so in turn with another cell, or all cells come twice."""
        cells = {part: self.cells[part][0] for part in sorted(spots, key=lambda part: spots[part].start)}
        found = {part: cell.spots(self.page, row) for part, cell in cells.items()}
        starts = {part: [spot.start for spot in cells[part].like_marked(self.page, row, found[part])] for part in cells}
        worded = [part for part, cell in cells.items() if cell.traits.look.digits < MOST_DIGITS_IN_TITLE]
        if not worded:
            return None
        title = min(worded, key=lambda part: starts[part][:1] or [row.end])
        # Where cells have look-alikes, only their number and a second date or time show another record.
        is_doubled = all(len(found[part]) >= 2 * cells[part].traits.count for part in worded)
        if is_doubled and cells[title].rivals and any(len(starts[part]) > 1 for part in cells if part not in worded):
            return found[title][cells[title].traits.count].start
        if len(starts[title]) < 2:
            return None
        first, *_, last = starts[title]
        is_clear = self._is_title(title)
        for others in starts.values():
            is_between = any(first < start < last and start not in starts[title] for start in others)
            if is_between and (is_clear or others[0] < first or others[-1] > last):
                return starts[title][1]
        return None

    def _members(self, way: list[Element], runs: list[list[Element]], spots: Spots) -> list[GroupedRecord]:
        """`way` leads from the row down to the element whose children the runs are."""
        parent = way[-1]
        start = runs[0][0].start
        end = max(child.end for child in runs[-1])
        shared = {part: spot for part, spot in spots.items() if spot.end <= start or end <= spot.start}
        wanted = {part for part in self.required if part in spots and part not in shared}
        has_heading = any(spot.end <= start for spot in shared.values())
        if not wanted or (shared and not has_heading):
            return []
        head = parent.children[: parent.children.index(runs[0][0])]
        records = self._records_among(way, head, runs, shared, wanted)
        if len(records) < 2:
            return []

        # One repeated cell is as likely a second paragraph or a second name, unless all above it is a day.
        has_one_cell = all(len(record.spots) < ENOUGH_CELLS for record in records)
        if not shared and (has_one_cell or self._say_the_same(records)):
            return []
        if has_one_cell and not all(is_day(self.page, spot) for spot in shared.values()):
            return []
        is_clear = not _may_share_ending(records, wanted)
        members: list[GroupedRecord] = []
        for run, own_spots in records:
            own = row_of(parent, run)
            is_sure = is_clear
            if members and has_one_cell:
                has_own_link = addresses_in(self.page, own) - addresses_in(self.page, members[0].own)
                is_sure = is_clear and bool(has_own_link)
            element = own if members else _from_start(way, run)
            members.append(GroupedRecord(own, element, _with_only(way, head, run), shared | own_spots, is_sure))
        return members

    def _records_among(
        self, way: list[Element], head: list[Element], runs: list[list[Element]], shared: Spots, wanted: set[str]
    ) -> list[_Repetition]:
        """Read each run alone. One that is no record joins the one before. At least one must read like a marked row."""
        records: list[_Repetition] = []
        is_proven = False
        is_under_day = bool(shared) and all(is_day(self.page, spot) for spot in shared.values())
        for run in runs:
            alone = _with_only(way, head, run)
            own = row_of(way[-1], run)
            spots = {
                part: spot for part, spot in self.read(alone).items() if encloses(own, spot) and part not in shared
            }
            present = wanted.intersection(spots)
            if not is_proven and len(present) >= max(min(ENOUGH_CELLS, len(wanted)), len(wanted) - 1):
                is_proven = any(self._is_as_marked(alone, part) for part in present)
            if self._is_record(own, spots, wanted) or (is_under_day and self._is_enough_under_day(spots, wanted)):
                records.append(_Repetition(run, spots))
            elif records:
                records[-1].elements.extend(run)
        if not is_proven:
            return []
        return records

    def _say_the_same(self, records: list[_Repetition]) -> bool:
        """Tell whether they only repeat the first, as the versions of a row for different screens do."""
        texts = [{self.page.text[spot.start : spot.end] for spot in record.spots.values()} for record in records]
        return all(own <= texts[0] for own in texts)

    def _is_record(self, own: Element, spots: Spots, wanted: set[str]) -> bool:
        present = len(wanted & spots.keys())
        if present >= min(ENOUGH_CELLS, len(wanted)):
            return True
        return present > 0 and bool(addresses_in(self.page, own))

    def _is_enough_under_day(self, spots: Spots, wanted: set[str]) -> bool:
        """A day is no record's title, so under it a title makes a record, and so does any cell beside a wanted one."""
        present = wanted.intersection(spots)
        return bool(present) and (len(spots) >= ENOUGH_CELLS or any(map(self._is_title, present)))

    def _is_title(self, part: str) -> bool:
        """Tell whether a cell has words, is marked up as a title is, and had no look-alike in its marked row."""
        cell = self.cells[part][0]
        has_words = cell.traits.look.digits < MOST_DIGITS_IN_TITLE
        return has_words and not cell.rivals and any(step.step.tag in _TITLE_TAGS for step in cell.way[-2:])

    def _is_as_marked(self, row: Element, part: str) -> bool:
        """Tell whether no marked row had more look-alikes of the cell. Else repeats were marked as one record."""
        return all(len(cell.spots(self.page, row)) > len(cell.rivals) for cell in self.cells[part])


def cut_after_first(page: Page, found: FoundRow) -> list[FoundRow]:
    """Part a row that seems to be several into its first record and a stray rest.

    A doubt about the whole would not do, since a row with the cells of a marked one is always published.
    """
    row = found.element
    if found.second_title is None or row.parent is None:
        return [found]
    end = page.text.find("\n", max(spot.end for spot in found.spots.values()), row.end)
    if 0 <= end < found.second_title:
        first = replace(found, element=replace(row, end=end), second_title=None)
    else:
        # Some of its cells are the second record's, so the first stays in doubt.
        end = page.text.rfind("\n", row.start, found.second_title)
        if end < 0:
            return [found]
        own = {part: spot for part, spot in found.spots.items() if spot.end <= end}
        first = replace(found, element=replace(row, end=end), spots=own)
    return [first, FoundRow(row_of_text(row.parent, end + 1, row.end), is_stray=True)]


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
    cuts = sorted(_starts_like(later, children[model]) for model in with_cell)
    if has_repeats:
        # Without a heading, all of the row repeats.
        with_text = {number: child for number, child in enumerate(children) if has_text(child)}
        opening = [child for child in children if encloses(child, first)]
        cuts = [*(_starts_like(with_text, child) for child in opening), *cuts]
    for starts in dict.fromkeys(cuts):
        # A cell passes over an element with one more class, such as "sold-out", if the marked kind is there too.
        has_variant = len({children[start].classes for start in starts}) > 1 and not with_cell.issuperset(starts)
        if len(starts) > 1 and (has_repeats or has_variant):
            yield [children[start:end] for start, end in pairwise([*starts, len(children)])]


def _starts_like(children: dict[int, Element], model: Element) -> tuple[int, ...]:
    return tuple(number for number, child in children.items() if _are_alike(child, model))


def _has_variants(elements: list[Element]) -> bool:
    """Tell whether two of them have the same tag and column, and other classes."""
    classes_seen: dict[tuple[str, int | None], frozenset[str]] = {}
    for element in elements:
        if not element.classes and element.tag != "tr":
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
