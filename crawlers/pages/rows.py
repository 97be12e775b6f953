"""A row that was found on a page, and the plain Row that is made of it. From there on, a page is read like a feed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from crawlers.formats import Element, Page, Row
from crawlers.formats.document import BEFORE_BADGES, REPEATED, WHOLE
from crawlers.pages.cells import Spot, Spots
from crawlers.pages.links import own_images, own_links
from crawlers.pages.unseen import has_looks, may_be_outdated
from crawlers.pages.year_headings import year_headings
from crawlers.patterns.marks import PAGE, Mark
from crawlers.visible.moments import stated_moments
from crawlers.visible.text import VisibleText, visible_text

# What the name of a cell's part begins with.
CELL = "@"

SPARSE = "It lacks half the fields of the marked rows, so it may not be a record."
SHIFTED = "A field seems to be missing, and other text may have taken its place."
UNSURE_ITEMS = "It is not clear which of its texts are items of the {}."
OUTDATED = "A value in it is struck out, and another in the row may have replaced it."
SEVERAL = "Its fields come more than once in it, so it may be several records."
UNSURE_MEMBER = "It shares its heading with another row, and the two may be one record."


@dataclass(slots=True)
class FoundRow:
    element: Element
    spots: Spots = field(default_factory=dict)
    # It lacks half the cells that every marked row had.
    is_sparse: bool = False
    # It stands in the list, in a layout that nobody has marked. It has no cells, so it waits for a person.
    is_stray: bool = False
    # A cell has more places in it than in any marked row.
    has_repeats: bool = False
    # If its repeats look like further records, and it could not be split: where the second has its title.
    second_title: int | None = None
    # It is one of several records in what was learned as one row, and whether those may be one record after all.
    is_member: bool = False
    is_unsure_member: bool = False
    # It was found by a layout that an earlier release learned, and is read with hidden and struck text like any other.
    is_flattened: bool = False
    # The texts of its badges that state a status, if the layout looks for those.
    badges: tuple[str, ...] = ()
    # If it has lists: each badge behind what it is about.
    badge_owners: tuple[tuple[str, str], ...] = ()

    @property
    def place(self) -> tuple[int, int]:
        return self.element.start, self.element.end

    @property
    def doubt(self) -> str:
        """Why a person should see it. Blank if there is no reason."""
        if self.second_title is not None:
            return SEVERAL
        doubtful = [part for part, spot in self.spots.items() if spot.doubtful]
        if any(REPEATED not in part for part in doubtful):
            return SHIFTED
        if doubtful:
            return UNSURE_ITEMS.format(doubtful[0].removeprefix(CELL).partition(REPEATED)[0])
        if self.is_sparse:
            return SPARSE
        if self.is_unsure_member:
            return UNSURE_MEMBER
        return ""

    def text_at(self, page: Page, spot: Spot) -> VisibleText:
        if self.is_flattened:
            return VisibleText(page.text, spot.start, spot.end)
        return visible_text(page, spot.start, spot.end)

    def in_cell(self, page: Page, part: str, mark: Mark) -> Mark:
        """Turn a place in the page's text into a mark in one of its cells."""
        return Mark(mark.field, part, *self.text_at(page, self.spots[part]).from_page(mark.start, mark.end))

    def on_page(self, page: Page, marks: Iterable[Mark]) -> list[Mark]:
        """Turn marks in its cells into places in the page's text. A text that two fields share is marked once."""
        placed: list[Mark] = []
        for mark in marks:
            cell = self.text_at(page, self.spots[mark.part])
            moved = Mark(mark.field, PAGE, *cell.to_page(mark.start, mark.end))
            if self.spots[mark.part].spanned is None or not any(map(moved.overlaps, placed)):
                placed.append(moved)
        return placed


def as_rows(page: Page, found: list[FoundRow]) -> list[Row]:
    """Make plain rows, each with its link, its picture and the headings that give it a year."""
    rows = _with_links(page, found)
    if any(row.is_stray for row in found):
        # A row's link is chosen by comparing the rows, and must not change when a stray comes or goes.
        numbers = [number for number, row in enumerate(found) if not row.is_stray]
        for number, row in zip(numbers, _with_links(page, [found[number] for number in numbers]), strict=True):
            rows[number] = row
    for number, headings in enumerate(year_headings(page, [row.element for row in found])):
        if headings:
            rows[number] = replace(rows[number], headings=headings)
    return rows


def _with_links(page: Page, found: list[FoundRow]) -> list[Row]:
    links = own_links(page, [(row.element, row.spots.values()) for row in found])
    images = own_images(page, [row.element for row in found])
    return [as_row(page, row, link, image) for row, link, image in zip(found, links, images, strict=True)]


def as_row(page: Page, found: FoundRow, link: str | None = None, image: str | None = None) -> Row:
    """Make a plain row whose parts are its whole text, with the headings above it, and then its cells in order."""
    spots = sorted(found.spots.items(), key=lambda item: item[1].start)
    seen = {part: found.text_at(page, spot) for part, spot in spots}
    cells = {part: cell.text for part, cell in seen.items()}
    above = [cells[part] for part, spot in spots if spot.end <= found.element.start]
    # A record in a column may have cells further down.
    below = [cells[part] for part, spot in spots if spot.start >= found.element.end]
    whole = "\n".join([*above, _whole_text(page, found), *below])
    if found.badges:
        whole += BEFORE_BADGES + "\n".join(found.badges)
    parts = {WHOLE: whole} | cells
    doubt = found.doubt
    if not doubt and _has_outdated_cell(page, found):
        doubt = OUTDATED
    moments = {}
    if not found.is_flattened:
        moments = stated_moments(page, found.element, seen)
    return Row(parts, link, image=image, place=found.place, doubt=doubt, moments=moments, badges=found.badge_owners)


def _whole_text(page: Page, found: FoundRow) -> str:
    row = found.element
    text = text_of_row(page, row)
    if found.is_flattened or not has_looks(page, row, row) or page.text_of(row).isspace():
        return text
    own = [spot for spot in found.spots.values() if row.start <= spot.start < row.end]
    return visible_text(page, row.start, row.end, own).text


def _has_outdated_cell(page: Page, found: FoundRow) -> bool:
    if found.is_flattened or not has_looks(page, found.element, found.element):
        return False
    cells = found.spots.values()
    return any(may_be_outdated(page, found.element, spot, cells) for spot in cells if not spot.wants_struck)


def text_of_row(page: Page, row: Element) -> str:
    """Give a row's text. One that has only pictures says what their descriptions do."""
    text = page.text_of(row)
    if text.isspace():
        return picture_descriptions(row)
    return text


def picture_descriptions(element: Element) -> str:
    descriptions = [" ".join(inner.get("alt").split()) for inner in element.descendants() if inner.tag == "img"]
    return "\n".join(filter(None, descriptions))
