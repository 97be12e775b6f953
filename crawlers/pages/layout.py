"""What is learned of a page's structure, and the rows that it cuts out of a page."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Self

from crawlers.digests import digest
from crawlers.formats import Element, Page, Row
from crawlers.formats.document import WHOLE
from crawlers.pages.cells import Cell, Spot
from crawlers.pages.groups import Member, Splitter
from crawlers.pages.own_links import own_images, own_links
from crawlers.pages.runs import Lines, Siblings, row_of
from crawlers.pages.steps import Look, Step, path_to
from crawlers.pages.strays import Neighbours, find_strays, text_of_row
from crawlers.pages.year_headings import year_headings
from crawlers.patterns.marks import Mark
from crawlers.patterns.quotes import PAGE
from crawlers.patterns.tokens import distinct_words

CELL = "@"
SPARSE = "It lacks half the fields of the marked rows, so it may not be a record."
SHIFTED = "A field seems to be missing, and other text may have taken its place."
UNSURE_MEMBER = "It shares its heading with another row, and the two may be one record."
# The share of their words that two stray rows have in common if one is the other, slightly edited.
SAME_STRAY = 0.75


@dataclass(frozen=True, slots=True)
class Heading:
    """A cell outside the row, which governs the rows after it in its container."""

    items: Siblings | Lines
    cell: Cell
    # It stood in an earlier record, as a category does that is printed only once for a run of them.
    is_carried: bool
    # Of the look-alikes that stood between it and the marked row.
    passed: tuple[Look, ...] = ()


@dataclass(slots=True)
class Found:
    """A row on a page."""

    element: Element
    spots: dict[str, Spot] = field(default_factory=dict)
    is_sparse: bool = False
    # It stands in the list, in a layout that nobody has marked. It has no cells, so it waits for a person.
    is_stray: bool = False
    # A cell has more places in it than in any marked row.
    has_repeats: bool = False
    # It is one of several records in what was learned as one row.
    is_member: bool = False
    doubt: str = ""

    def on_page(self, marks: Iterable[Mark]) -> list[Mark]:
        """Marks in its cells, as places in the page's text."""
        placed = ((mark, self.spots[mark.part].start) for mark in marks)
        return [Mark(mark.field, PAGE, start + mark.start, start + mark.end) for mark, start in placed]


@dataclass(frozen=True)
class Layout:
    # Empty for a page that is one record.
    lists: tuple[Siblings | Lines, ...]
    # By part.
    cells: dict[str, tuple[Cell, ...]]
    headings: dict[str, tuple[Heading, ...]] = field(default_factory=dict)
    # The parts that every marked row had within itself.
    required: tuple[str, ...] = ()
    # The ways down to rows that were dismissed, where those differ from every marked row's.
    excluded: tuple[tuple[Step, ...], ...] = ()
    # By the digest of a marked row's text: where its own cells stand, counted from its start.
    pinned: dict[str, dict[str, tuple[int, int]]] = field(default_factory=dict)
    # The captions of lists that were dismissed.
    excluded_lists: tuple[str, ...] = ()
    # The words of each stray row that was dismissed.
    excluded_strays: tuple[frozenset[str], ...] = ()

    @property
    def has_exclusions(self) -> bool:
        return bool(self.excluded or self.excluded_lists or self.excluded_strays)

    def without_exclusions(self) -> Self:
        """As it would be if no row had been dismissed."""
        return replace(self, excluded=(), excluded_lists=(), excluded_strays=())

    def find(self, page: Page) -> list[Found]:
        """All that stands in the page's lists and may be a record, in the page's order."""
        rows = [
            record
            for found, members in self.groups(page)
            for record in [self._as_found(member) for member in members] or [found]
        ]
        for part in self.cells:
            _doubt_badges(page, rows, part)
        heading_starts = []
        for part, headings in self.headings.items():
            for heading in headings:
                governing = sorted(heading_spots(page, rows, heading), key=lambda pair: pair[1].start)
                _govern(rows, part, governing)
                heading_starts += [spot.start for _, spot in governing]
        if strays := self._strays(page, rows, heading_starts):
            return sorted([*rows, *strays], key=lambda found: found.element.start)
        return rows

    def find_without_headings(self, page: Page) -> list[Found]:
        if not self.lists:
            return [self.read(page, row_of(page.root, [page.root]))]
        rows = []
        starts = set()
        for items in self.lists:
            for element in items.rows(page):
                found = self.read(page, element)
                if self._is_record(found, items.is_familiar(element)) and not self._is_excluded(element):
                    found.is_sparse = self._is_sparse(found.spots)
                    rows.append(found)
                    if len(self.lists) > 1 and items.is_familiar(element):
                        starts.add(element.start)
        if len(self.lists) > 1:
            rows = list(_without_overlaps([self._up_to_next(page, found, starts) for found in rows]))
        for items in self.lists:
            if isinstance(items, Siblings) and items.length > 1:
                rows = self._without_swallowed(page, items, rows)
        if not self.excluded_lists:
            return rows
        captions = _captions(page, rows)
        return [found for found in rows if captions[found.element.parent] not in self.excluded_lists]

    def caption(self, page: Page, row: Element) -> str:
        return _captions(page, self.find_without_headings(page)).get(row.parent, "")

    def read(self, page: Page, row: Element) -> Found:
        if self.pinned and (pinned := self.pinned.get(digest(page.text_of(row)))):
            return Found(row, {part: Spot(row.start + start, row.start + end) for part, (start, end) in pinned.items()})
        claims = []
        found = Found(row)
        for part, ways in self._ways.items():
            options = [(cell, places) for alike in ways if (places := alike[0].spots(page, row)) for cell in alike]
            if options and all(len(places) > 1 + len(cell.rivals) for cell, places in options):
                found.has_repeats = True
            spots = (cell.choose(page, row, places) for cell, places in options)
            if best := min(filter(None, spots), key=lambda spot: (spot.cost, spot.end - spot.start), default=None):
                claims.append((part, best))
        # A stretch goes to the part that it suits best, so that a missing field cannot take its neighbour's.
        for part, spot in sorted(claims, key=lambda claim: claim[1].cost):
            if not any(spot.start < other.end and other.start < spot.end for other in found.spots.values()):
                found.spots[part] = spot
        return found

    def groups(self, page: Page) -> Iterator[tuple[Found, list[Member]]]:
        """Each row, with the records in it if it has several. A marked row is one record."""
        rows = self.find_without_headings(page)
        splitter = Splitter(page, self.cells, self.required, lambda row: self._unpinned.read(page, row).spots)
        limits = [*(found.element.start for found in rows[1:]), len(page.text)]
        for found, limit in zip(rows, limits, strict=False):
            row = _with_rest_of_run(found.element, limit) if found.has_repeats else found.element
            members = splitter.split(row, found.spots, found.has_repeats) if self.lists else []
            is_marked = members and digest(page.text_of(found.element)) in self.pinned
            yield found, [] if is_marked else members

    def _as_found(self, member: Member) -> Found:
        doubt = "" if member.is_sure else UNSURE_MEMBER
        return Found(member.element, member.spots, self._is_sparse(member.spots), is_member=True, doubt=doubt)

    @cached_property
    def _unpinned(self) -> Self:
        return replace(self, pinned={})

    def _is_sparse(self, spots: dict[str, Spot]) -> bool:
        return 2 * sum(part in spots for part in self.required) <= len(self.required) > 1

    def _up_to_next(self, page: Page, found: Found, starts: set[int]) -> Found:
        """A run of siblings ends where a row in another marked layout begins."""
        row = found.element
        ends = (n for n, child in enumerate(row.children) if child.start > row.start and child.start in starts)
        return self._shortened(page, found, ends) if row.children and row.children[0].parent is row.parent else found

    def _without_swallowed(self, page: Page, items: Siblings, rows: list[Found]) -> list[Found]:
        """A run of siblings also ends where a stray row begins, unless a field was marked in such an element."""
        neighbours = Neighbours(page, items, [found.element for found in rows])
        marked = {
            (c.turns[0].step.tag, c.turns[0].step.classes) for cells in self.cells.values() for c in cells if c.turns
        }
        shortened = []
        for found in rows:
            children = found.element.children
            starts = (
                n for n in neighbours.swallowed(found.element) if (children[n].tag, children[n].classes) not in marked
            )
            shortened.append(self._shortened(page, found, starts))
        return shortened

    def _shortened(self, page: Page, found: Found, ends: Iterable[int]) -> Found:
        """The row up to the first of these children at which it has all the required cells that it has as a whole."""
        row = found.element
        assert row.parent
        for end in ends:
            head = self.read(page, row_of(row.parent, row.children[:end]))
            if head.spots and all(part in head.spots for part in self.required if part in found.spots):
                head.is_sparse = found.is_sparse
                return head
        return found

    def _strays(self, page: Page, rows: list[Found], heading_starts: list[int]) -> list[Found]:
        taken = [found.element for found in rows]
        dismissed_lists: set[Element | None] = set()
        if self.excluded or self.excluded_lists:
            starts = {row.start for row in taken}
            every = (found.element for found in self.without_exclusions().find_without_headings(page))
            dismissed = [row for row in every if row.start not in starts]
            dismissed_lists = {row.parent for row in dismissed} - {row.parent for row in taken}
            taken = sorted([*taken, *dismissed], key=lambda row: row.start)
        strays: list[Element] = []
        for items in self.lists:
            more = list(find_strays(page, items, taken, heading_starts))
            strays += more
            taken = sorted([*taken, *more], key=lambda row: row.start)
        return [
            Found(row, is_stray=True)
            for row in strays
            if row.parent not in dismissed_lists and not self._is_excluded(row) and not self._is_dismissed(page, row)
        ]

    def _is_dismissed(self, page: Page, stray: Element) -> bool:
        """By its words, so that a new figure in it does not bring it back."""
        own = distinct_words([text_of_row(page, stray)])
        return any(len(own & other) > SAME_STRAY * len(own | other) for other in self.excluded_strays)

    @cached_property
    def _ways(self) -> dict[str, list[list[Cell]]]:
        """Marked rows mostly share their way down to a cell, which then needs walking only once."""
        ways: dict[str, dict[object, list[Cell]]] = {part: defaultdict(list) for part in self.cells}
        for part, cells in self.cells.items():
            for cell in cells:
                ways[part][cell.turns, cell.outside, cell.inside, bool(cell.rivals)].append(cell)
        return {part: list(alike.values()) for part, alike in ways.items()}

    def _is_record(self, found: Found, is_familiar: bool) -> bool:
        present = sum(part in found.spots for part in self.required)
        if is_familiar:
            return bool(found.spots) and 2 * present >= len(self.required)
        cells = [self.cells[part][0] for part in self.required]
        is_telling = len(cells) > 1 or any(
            turn.step.classes or turn.step.tag == "a" for cell in cells for turn in cell.turns[1:]
        )
        return is_telling and present >= max(1, len(self.required) - (len(self.required) > 2))

    def _is_excluded(self, row: Element) -> bool:
        return bool(self.excluded) and way_to(row) in self.excluded


def way_to(row: Element) -> tuple[Step, ...]:
    assert row.parent
    return (*path_to(row.parent), *(Step(first.tag, first.classes) for first in row.children[:1]))


def _with_rest_of_run(row: Element, limit: int) -> Element:
    """A run of siblings is cut off after a few, but a heading can have any number of records."""
    assert row.parent
    kinds = {(child.tag, child.classes) for child in row.children[1:] if child.parent is row.parent}
    following = (child for child in row.parent.children_between(row.end, limit) if child.start < child.end)
    rest = list(takewhile(lambda child: (child.tag, child.classes) in kinds and row.end <= child.start, following))
    return row_of(row.parent, [*row.children, *rest]) if rest else row


def _doubt_badges(page: Page, rows: list[Found], part: str) -> None:
    """One fixed text in a style of its own, like "Cancelled", has probably taken the field's place."""
    texts: dict[frozenset[str] | None, list[str]] = defaultdict(list)
    spots = [(found, found.spots[part]) for found in rows if part in found.spots]
    for _, spot in spots:
        texts[spot.variant].append(page.text[spot.start : spot.end])
    plain = set(texts.pop(None, ()))
    badges = {variant for variant, said in texts.items() if len(said) > 1 == len(set(said)) and said[0] not in plain}
    for found, spot in spots:
        if spot.variant in badges:
            found.spots[part] = spot._replace(doubtful=True)


def _captions(page: Page, rows: list[Found]) -> dict[Element | None, str]:
    """For each list, the line before its first row."""
    starts = {found.element.parent: found.element.start for found in reversed(rows)}
    return {
        container: page.text[max(0, start - 100) : start].rstrip().rpartition("\n")[2]
        for container, start in starts.items()
    }


def _without_overlaps(rows: list[Found]) -> Iterator[Found]:
    """Two marked rows can describe one list in two ways. The reading with more cells stands."""
    kept: Found | None = None
    for found in sorted(rows, key=lambda found: (found.element.start, -found.element.end)):
        if kept is None or found.element.start >= kept.element.end:
            if kept:
                yield kept
            kept = found
        elif len(found.spots) > len(kept.spots):
            kept = found
    if kept:
        yield kept


def heading_spots(page: Page, rows: list[Found], heading: Heading) -> Iterator[tuple[Element, Spot]]:
    """Each heading of this kind on the page, with the container that it governs."""
    starts = [found.element.start for found in rows]
    for item in heading.items.rows(page):
        spot = heading.items.is_familiar(item) and heading.cell.choose(page, item, heading.cell.spots(page, item))
        if not spot or not item.parent:
            continue
        index = bisect_right(starts, spot.start) - 1
        look = Look.of(page.text[spot.start : spot.end])
        is_in_record = index >= 0 and spot.start < _own_end(rows[index], item)
        is_like = all(look.distance(heading.cell.trace.look) <= look.distance(other) for other in heading.passed)
        if is_like and (heading.is_carried or not is_in_record):
            yield item.parent, spot


def _own_end(found: Found, heading: Element) -> int:
    """A run of siblings takes in the heading of the next rows, which stands after all its cells."""
    row = found.element
    if heading.parent is row.parent and len(row.children) > 1 and found.spots:
        return max(spot.end for spot in found.spots.values())
    return row.end


def _govern(rows: list[Found], part: str, headings: list[tuple[Element, Spot]]) -> None:
    starts = [spot.start for _, spot in headings]
    for found in rows:
        index = bisect_right(starts, found.element.start - 1) - 1
        if index < 0 or headings[index][0].end < found.element.end:
            continue
        # The row's own cell stands, and of two kinds of heading the nearer.
        spot, present = headings[index][1], found.spots.get(part)
        if present is None or present.start < spot.start < found.element.start:
            found.spots[part] = spot


def as_rows(page: Page, found: list[Found]) -> list[Row]:
    rows = _with_links(page, found)
    if any(row.is_stray for row in found):
        # A row's link is chosen by comparing the rows, and must not change when a stray comes or goes.
        others = iter(_with_links(page, [row for row in found if not row.is_stray]))
        rows = [row if one.is_stray else next(others) for one, row in zip(found, rows, strict=True)]
    headings = year_headings(page, [row.element for row in found])
    return [replace(row, headings=above) if above else row for row, above in zip(rows, headings, strict=True)]


def _with_links(page: Page, found: list[Found]) -> list[Row]:
    links, images = (
        own_links(page, [(row.element, row.spots.values()) for row in found]),
        own_images(page, [row.element for row in found]),
    )
    return [as_row(page, row, link, image) for row, link, image in zip(found, links, images, strict=True)]


def as_row(page: Page, found: Found, link: str | None = None, image: str | None = None) -> Row:
    element, spots = found.element, sorted(found.spots.items(), key=lambda item: item[1].start)
    above = [page.text[spot.start : spot.end] for _, spot in spots if spot.end <= element.start]
    parts = {WHOLE: "\n".join([*above, text_of_row(page, element)])}
    parts |= {part: page.text[spot.start : spot.end] for part, spot in spots}
    doubt = SHIFTED if any(spot.doubtful for _, spot in spots) else SPARSE if found.is_sparse else found.doubt
    return Row(parts, link, image=image, place=(element.start, element.end), doubt=doubt)
