"""What is learned of a page's structure, and the rows that it finds on a page."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple, Self

from crawlers.digests import digest
from crawlers.formats import Element, LeftOut, Page
from crawlers.interruption import stop_if_interrupted
from crawlers.pages.badges import RowTest, with_badges_set_aside
from crawlers.pages.cells import CellRule, Spot, Spots
from crawlers.pages.copies import find_copies
from crawlers.pages.dismissals import captions_of, is_same_stray, traits_of, way_to, words_of
from crawlers.pages.group_items import with_group_items
from crawlers.pages.groups import GroupedRecord, Splitter, cut_after_first
from crawlers.pages.headings import HeadingCell, apply_headings, without_headings
from crawlers.pages.lists import ListRule, row_of, row_of_page
from crawlers.pages.markup import PathStep, has_text, kind_of
from crawlers.pages.neighbours import Neighbours
from crawlers.pages.row_items import ItemCells
from crawlers.pages.rows import FoundRow, text_of_row
from crawlers.pages.strays import find_stray_starts, find_strays
from crawlers.pages.unseen import CURRENT, FLATTENED, text_with_looks

# A page keeps about so many findings: one for each row and each set of cells that was looked for in it.
MOST_REMEMBERED = 200_000

LIKE_DISMISSED = "It is like a row that was marked as not a record."
COPY = "It repeats another row, as pages do for small screens, carousels and filters."


class PageSurvey(NamedTuple):
    """All that stands in a page's lists and may be a record, in the page's order."""

    rows: list[FoundRow]
    left_out: list[LeftOut]


@dataclass(frozen=True)
class Layout:
    # Empty for a page that is one record.
    lists: tuple[ListRule, ...]
    # By part: where each marked row had it, within itself or above.
    cells: dict[str, tuple[CellRule, ...]]
    headings: dict[str, tuple[HeadingCell, ...]] = field(default_factory=dict)
    # The parts that every marked row had within itself.
    required: tuple[str, ...] = ()
    # The ways down to rows that were dismissed, where those differ from every marked row's.
    excluded: tuple[tuple[PathStep, ...], ...] = ()
    # By the digest of a marked row's text: where its own cells stand, counted from its start.
    pinned: dict[str, dict[str, tuple[int, int]]] = field(default_factory=dict)
    # The captions of lists that were dismissed.
    excluded_lists: tuple[str, ...] = ()
    # The words of each stray or sparse row that was dismissed.
    excluded_strays: tuple[frozenset[str], ...] = ()
    # The classes and ids that make a row no record, as `dismissals.traits_of` names them.
    excluded_traits: tuple[str, ...] = ()
    # Of the required parts: those that unmarked rows did without, and those that are marked up as titles.
    optional: tuple[str, ...] = ()
    naming: tuple[str, ...] = ()
    # For the fields that are lists.
    items: ItemCells | None = None
    # For the lists that the rows under one heading share.
    group_items: ItemCells | None = None
    # Whether a badge such as "Sold out" is taken for a status, and so for no cell.
    reads_badges: bool = False

    def find(self, page: Page) -> list[FoundRow]:
        """Find the rows that are to be published or held."""
        return self.survey(page).rows

    def survey(self, page: Page) -> PageSurvey:
        """Find the rows, and set apart those that are left out. The result is shared, and must not be changed."""
        # One click on the marking screen asks several times, to learn and then to show the rows.
        last: tuple[Layout, PageSurvey] | None = page.derived.get(PageSurvey)
        if last and last[0] is self:
            return last[1]
        contents = self._survey(page)
        page.derived[PageSurvey] = self, contents
        return contents

    def _survey(self, page: Page) -> PageSurvey:
        rows = self._find_all(page)
        if self.reads_badges:
            rows = with_badges_set_aside(page, rows, self._find_all)
        dismissed = self._find_dismissed(page, rows) if self.has_exclusions else set()
        # An earlier release has published the copies, and its crawler would take their loss for a fault.
        copies = set() if self.is_flattened else find_copies(page, rows)
        contents = PageSurvey([], [])
        for found in rows:
            row = found.element
            if row in dismissed:
                contents.left_out.append(LeftOut("dismissed", LIKE_DISMISSED, text_of_row(page, row), found.place))
            elif row in copies:
                contents.left_out.append(LeftOut("copy", COPY, text_of_row(page, row), found.place))
            else:
                contents.rows.append(found)
        return contents

    def _find_all(self, page: Page, needs_items: RowTest = lambda row: True) -> list[FoundRow]:
        rows = []
        for found, members in self.find_groups(page):
            rows += [self._as_found(member) for member in members] or [found]
        for part, cells in self.cells.items():
            _doubt_badges(page, rows, part, cells)

        heading_starts = []
        for part, heading_cells in self.headings.items():
            for heading_cell in heading_cells:
                headings = list(heading_cell.find(page, rows))
                if heading_cell.row_tags:
                    rows = without_headings(rows, headings)
                apply_headings(rows, part, headings, heading_cell.is_carried)
                heading_starts += [heading.spot.start for heading in headings]
        for found in rows:
            # Beside a title, the headings above it count as its cells.
            if found.is_sparse and self._has_title(found):
                found.is_sparse = self._is_sparse(found.spots)

        if self.items:
            rows = self.items.completed(page, rows)
            rows = [self.items.added_to(page, found) if needs_items(found.element) else found for found in rows]
        if self.group_items:
            rows = with_group_items(page, rows, self.group_items)

        strays = self._find_strays(page, rows, heading_starts)
        if strays:
            rows = sorted([*rows, *strays], key=lambda found: found.element.start)
        rows = [piece for found in rows for piece in cut_after_first(page, found)]
        for found in rows:
            found.is_flattened = self.is_flattened
        return rows

    @cached_property
    def is_flattened(self) -> bool:
        """Whether an earlier release learned it, which read hidden and struck text like any other."""
        return any(cell.reads == FLATTENED for cells in self.cells.values() for cell in cells)

    @property
    def reads_unseen(self) -> bool:
        """Whether some cell takes hidden or struck text."""
        return any(cell.reads != CURRENT for cells in self.cells.values() for cell in cells)

    def find_groups(self, page: Page) -> Iterator[tuple[FoundRow, list[GroupedRecord]]]:
        """Find each row, with the records in it if it has several."""
        rows = self.find_listed(page)
        splitter = self._splitter(page)
        limits = [*(found.element.start for found in rows[1:]), len(page.text)]
        for found, limit in zip(rows, limits, strict=False):
            members = []
            if self.lists:
                row = _with_rest_of_run(found.element, limit) if found.has_repeats else found.element
                members = splitter.split(row, found.spots, found.has_repeats)
                if found.has_repeats and not members and not self.is_flattened:
                    found.second_title = splitter.find_second_title(row, found.spots)
            yield found, members

    def may_hold_several(self, page: Page, row: Element) -> bool:
        """Tell whether `find_groups` may split a row, without reading the others."""
        found = self.read(page, row)
        return found.has_repeats or bool(self._splitter(page).split(row, found.spots, has_repeats=False))

    def _splitter(self, page: Page) -> Splitter:
        return Splitter(page, self.cells, self.required, lambda row: self._read_cells(page, row).spots)

    def find_listed(self, page: Page) -> list[FoundRow]:
        """Find the rows that fit a marked layout, each with only the cells that are within it."""
        if not self.lists:
            return [self.read(page, row_of_page(page))]
        rows = []
        familiar_starts = set()
        for rule in self.lists:
            for element in rule.rows(page):
                found = self.read(page, element)
                is_familiar = rule.is_familiar(element)
                if self._is_record(found, is_familiar):
                    found.is_sparse = self._is_sparse(found.spots) and not self._hides_the_rest(page, found)
                    rows.append(found)
                    if is_familiar:
                        familiar_starts.add(element.start)
        if len(self.lists) > 1:
            rows = _without_overlaps([self._up_to_next_row(page, found, familiar_starts) for found in rows])
        for rule in self.lists:
            if rule.has_runs:
                rows = self._up_to_strays(page, rule, rows)
        return rows

    def read(self, page: Page, row: Element) -> FoundRow:
        """Find the cells within a row. A marked row comes out as it was marked."""
        stop_if_interrupted()
        pinned = None
        if self.pinned:
            pinned = self.pinned.get(digest(page.text_of(row) if self.is_flattened else text_with_looks(page, row)))
        if pinned:
            spots = {part: Spot(row.start + start, row.start + end) for part, (start, end) in pinned.items()}
            return FoundRow(row, spots)
        return self._read_cells(page, row)

    def _read_cells(self, page: Page, row: Element) -> FoundRow:
        """Learning cuts each marked page many times with much the same cells, so the page keeps what they find."""
        by_row = page.found.setdefault("cells", {})
        # A run of siblings is made into a new element each time.
        remembered = by_row.setdefault((row.parent, row.tag, row.classes, row.start, row.end, *row.children), {})
        if self._cells_key not in remembered:
            if len(by_row) * len(remembered) > MOST_REMEMBERED:
                by_row.clear()
            remembered[self._cells_key] = self._choose_spots(page, row, remembered)
        found = remembered[self._cells_key]
        return FoundRow(row, dict(found.spots), has_repeats=found.has_repeats)

    @cached_property
    def _cells_key(self) -> object:
        return _token_for(frozenset(enumerate(self.cells.items())))

    def _choose_spots(self, page: Page, row: Element, remembered: dict[object, Any]) -> FoundRow:
        found = FoundRow(row)
        claims = []
        for part, key, ways in self._cells_by_way:
            if key not in remembered:
                remembered[key] = _claim(page, row, ways)
            best, has_repeats = remembered[key]
            found.has_repeats |= has_repeats
            if best:
                claims.append((part, best))
        # A stretch goes to the part that it suits best, so that a missing field cannot take its neighbour's.
        for part, spot in sorted(claims, key=lambda claim: claim[1].cost):
            if not any(map(spot.clashes, found.spots.values())):
                found.spots[part] = spot
        return found

    @cached_property
    def _cells_by_way(self) -> list[tuple[str, object, list[list[CellRule]]]]:
        """Give each part with a key for its cells. Those mostly share their way down, which is walked only once."""
        grouped = []
        for part, cells in self.cells.items():
            by_way = defaultdict(list)
            for cell in cells:
                by_way[cell.way, cell.outside, cell.inside, bool(cell.rivals)].append(cell)
            grouped.append((part, _token_for(cells), list(by_way.values())))
        return grouped

    def _is_record(self, found: FoundRow, is_familiar: bool) -> bool:
        """In familiar markup a row needs a title or half the required cells, else all but one and two at least."""
        required = len(self.required)
        present = self._count_required(found.spots)
        if is_familiar:
            return bool(found.spots) and (2 * present >= required or self._has_title(found))
        if len(found.spots) > 1:
            return present >= max(min(2, required), required - 1)
        return required == present == 1 and _is_distinctive(self.cells[self.required[0]][0])

    def _has_title(self, found: FoundRow) -> bool:
        return any(part in found.spots for part in self.naming)

    def _is_sparse(self, spots: Spots) -> bool:
        """Cells that only some marked rows had make up for required ones, and optional ones are not missed."""
        if len(self.required) < 2 or 2 * len(spots) > len(self.required):
            return False
        return len(spots) < 2 or any(part not in spots and part not in self.optional for part in self.required)

    def _hides_the_rest(self, page: Page, found: FoundRow) -> bool:
        """A row that has its other cells and does not show them, as a badge that is switched off, lacks nothing."""
        missing = [self.cells[part] for part in self.required if part not in found.spots]
        return all(any(cell.is_hidden_in(page, found.element) for cell in cells) for cells in missing)

    def _count_required(self, spots: Spots) -> int:
        return sum(part in spots for part in self.required)

    def _as_found(self, member: GroupedRecord) -> FoundRow:
        is_sparse = self._is_sparse(member.spots)
        return FoundRow(member.element, member.spots, is_sparse, is_member=True, is_unsure_member=not member.is_sure)

    def _up_to_next_row(self, page: Page, found: FoundRow, row_starts: set[int]) -> FoundRow:
        """A run of siblings ends where a row in another marked layout begins."""
        row = found.element
        is_of_siblings = row.children and row.children[0].parent is row.parent
        if not is_of_siblings:
            return found
        starts = [child.start for child in row.children]
        ends = (number for number, start in enumerate(starts[1:], 1) if start > row.start and start in row_starts)
        return self._shortened(page, found, ends)

    def _up_to_strays(self, page: Page, rule: ListRule, rows: list[FoundRow]) -> list[FoundRow]:
        """A run of siblings also ends where a stray row begins, unless a field was marked in such an element."""
        neighbours = Neighbours(page, rule, [found.element for found in rows])
        marked_kinds = {cell.way[0].step.kind for cells in self.cells.values() for cell in cells if cell.way}
        shortened = []
        for found in rows:
            children = found.element.children
            starts = find_stray_starts(neighbours, found.element)
            ends = (number for number in starts if kind_of(children[number]) not in marked_kinds)
            shortened.append(self._shortened(page, found, ends))
        return shortened

    def _shortened(self, page: Page, found: FoundRow, ends: Iterable[int]) -> FoundRow:
        """Cut a row off before the first of these children at which it loses none of its required cells."""
        row = found.element
        assert row.parent
        for end in ends:
            head = self.read(page, row_of(row.parent, row.children[:end]))
            if head.spots and all(part in head.spots for part in self.required if part in found.spots):
                head.is_sparse = found.is_sparse
                return head
        return found

    def _find_strays(self, page: Page, rows: list[FoundRow], heading_starts: list[int]) -> list[FoundRow]:
        taken = [found.element for found in rows]
        strays: list[Element] = []
        for rule in self.lists:
            more = find_strays(page, rule, taken, heading_starts)
            strays += more
            taken = sorted([*taken, *more], key=lambda row: row.start)
        return [FoundRow(row, is_stray=True) for row in strays]

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excluded or self.excluded_lists or self.excluded_strays or self.excluded_traits)

    def without_exclusions(self) -> Self:
        """Give the layout as it would be if no row had been dismissed."""
        return replace(self, excluded=(), excluded_lists=(), excluded_strays=(), excluded_traits=())

    def _find_dismissed(self, page: Page, rows: list[FoundRow]) -> set[Element]:
        """Find the rows that go with a dismissed one. A stray row also goes with the list that it stands in."""
        listed = [found for found in rows if not found.is_stray]
        captions = captions_of(page, listed)
        dismissed = {found.element for found in rows if self._is_excluded(found.element)}
        dismissed.update(found.element for found in listed if captions[found.element.parent] in self.excluded_lists)
        kept_lists = {found.element.parent for found in listed if found.element not in dismissed}
        for row in [found.element for found in rows if found.is_stray or found.is_sparse]:
            is_in_dismissed_list = row.parent in captions and row.parent not in kept_lists
            if is_in_dismissed_list or is_same_stray(words_of(page, row), self.excluded_strays):
                dismissed.add(row)
        return dismissed

    def _is_excluded(self, row: Element) -> bool:
        if self.excluded and way_to(row) in self.excluded:
            return True
        return bool(self.excluded_traits) and not traits_of(row).isdisjoint(self.excluded_traits)


def _is_distinctive(cell: CellRule) -> bool:
    """Tell whether finding this one cell says anything: it is in a link, or in an element with classes."""
    return any(inner.step.classes or inner.step.tag == "a" for inner in cell.way[1:])


def _with_rest_of_run(row: Element, limit: int) -> Element:
    """A run of siblings is cut off after a few, but a heading can have any number of records."""
    assert row.parent
    kinds = {kind_of(child) for child in row.children[1:] if child.parent is row.parent}
    following = filter(has_text, row.parent.children_between(row.end, limit))
    rest = list(takewhile(lambda child: kind_of(child) in kinds and row.end <= child.start, following))
    if not rest:
        return row
    return row_of(row.parent, [*row.children, *rest])


def _doubt_badges(page: Page, rows: list[FoundRow], part: str, cells: Iterable[CellRule]) -> None:
    """One fixed text in a style of its own, like "Cancelled", has probably taken the field's place.

    If such a badge is what was marked, the texts that lack its style are something else.
    """
    with_part = [found for found in rows if part in found.spots]
    if all(found.spots[part].variant is None for found in with_part):
        return
    texts_by_variant = defaultdict(list)
    for found in with_part:
        spot = found.spots[part]
        texts_by_variant[spot.variant].append(found.text_at(page, spot).text)
    as_marked = texts_by_variant.pop(None, [])
    plain_texts = set(as_marked)
    is_badge_marked = len(as_marked) > 1 and len(plain_texts) == 1
    marked_classes = [cell.way[-1].step.classes for cell in cells if cell.way]
    badges = set()
    for variant, texts in texts_by_variant.items():
        is_fixed = len(texts) > 1 and len(set(texts)) == 1
        lacks_style = variant is not None and all(variant < own for own in marked_classes)
        if plain_texts.isdisjoint(texts) and (is_fixed or (is_badge_marked and lacks_style)):
            badges.add(variant)
    for found in with_part:
        if found.spots[part].variant in badges:
            found.spots[part] = found.spots[part]._replace(doubtful=True)


def _without_overlaps(rows: list[FoundRow]) -> list[FoundRow]:
    """Two marked rows can describe one list in two ways. The reading with more cells stands."""
    kept: list[FoundRow] = []
    for found in sorted(rows, key=lambda found: (found.element.start, -found.element.end)):
        if not kept or found.element.start >= kept[-1].element.end:
            kept.append(found)
        elif len(found.spots) > len(kept[-1].spots):
            kept[-1] = found
    return kept


def _claim(page: Page, row: Element, ways: list[list[CellRule]]) -> tuple[Spot | None, bool]:
    """Give the spot that suits a part best, and whether the row has more such spots than the marked rows had."""
    options = []
    for cells in ways:
        spots = cells[0].spots(page, row)
        if spots:
            options += [(cell, spots) for cell in cells]
    has_repeats = bool(options) and all(len(spots) > 1 + len(cell.rivals) for cell, spots in options)
    chosen = filter(None, [cell.choose(page, row, spots) for cell, spots in options])
    return min(chosen, key=lambda spot: (spot.cost, spot.end - spot.start), default=None), has_repeats


@lru_cache(maxsize=1024)
def _token_for(cells: Hashable) -> object:
    """Give one object for equal cells, so that looking them up for each row need not compare their contents."""
    return object()
