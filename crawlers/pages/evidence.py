"""What a page's unmarked rows show: how well a layout explains the list, and which cells a record can do without."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from crawlers.formats import Page
from crawlers.formats.page import HEADING_TAGS
from crawlers.pages.groups import MOST_DIGITS_IN_TITLE, is_day
from crawlers.pages.headings import HeadingCell
from crawlers.pages.layout import Layout
from crawlers.pages.markup import TextShape
from crawlers.pages.rows import FoundRow
from crawlers.patterns.marks import PAGE, Mark

# A cell counts for a layout as far as its shape is nearer to a marked one than this, and else against it.
NEUTRAL_DISTANCE = 1.5
# What a row that waits for a person takes off, and each further way of finding rows.
DOUBT_COST = 1.0
LIST_COST = 0.5
# A value is printed once for a run of rows if there are this many such runs.
LEAST_CARRYING_RUNS = 2

_NAMING_TAGS = HEADING_TAGS | {"a", "dt", "strong"}
_GROUPING_TAGS = frozenset(("dt", "th"))


def explanation_score(layout: Layout, pages: Iterable[Page]) -> float:
    """Count the stretches that a layout reads as the marked ones look, less what it leaves in doubt."""
    looks = {part: [cell.traits.look for cell in cells] for part, cells in layout.cells.items()}
    for part, headings in layout.headings.items():
        looks[part] = [*looks.get(part, ()), *(heading.cell.traits.look for heading in headings)]
    score = -LIST_COST * len(layout.lists)
    for page in pages:
        rows = layout.find(page)
        score -= DOUBT_COST * sum(map(_is_doubtful, rows))
        # A heading counts once, however many rows it holds for.
        for part, (start, end) in {(part, spot.place) for found in rows for part, spot in found.spots.items()}:
            shape = TextShape.of(page.text[start:end])
            score += max(-1.0, 1 - min(map(shape.distance, looks[part])) / NEUTRAL_DISTANCE)
    return round(score, 3)


def _is_doubtful(found: FoundRow) -> bool:
    """A lone cell under several headings is more likely one of a card's details than a record."""
    above = sum(spot.end <= found.element.start for spot in found.spots.values())
    is_lone_cell = above > 1 and len(found.spots) == above + 1
    return found.is_stray or bool(found.doubt) or is_lone_cell


def leaves_no_doubt(layout: Layout, pages: Iterable[Page]) -> bool:
    """Tell whether the marked rows are built alike, and no row seems to be several records, or part of one."""
    ways = [{tuple(step.step.tag for step in cell.way) for cell in cells} for cells in layout.cells.values()]
    if len(layout.lists) > 1 or any(len(of_part) > 1 for of_part in ways):
        return False
    rows = [found for page in pages for found in layout.find(page)]
    return not any(found.is_stray or found.has_repeats or found.is_member or found.doubt for found in rows)


def with_evidence(layout: Layout, page: Page) -> Layout:
    """Add what the page's other rows show about the cells that every marked row had."""
    if not layout.lists or len(layout.required) < 2:
        return layout
    rows = layout.find_listed(page)
    for part in layout.required:
        heading = part not in layout.headings and _as_carried(page, rows, part)
        if heading:
            required = tuple(other for other in layout.required if other != part)
            layout = replace(layout, headings=layout.headings | {part: (heading,)}, required=required)
    sure = [found for found in rows if not found.doubt]
    optional = [part for part in layout.required if any(part not in found.spots for found in sure)]
    naming = [part for part in layout.required if part not in optional and _is_naming(layout, part, rows)]
    return replace(layout, optional=tuple(optional), naming=tuple(naming))


def _is_naming(layout: Layout, part: str, rows: Sequence[FoundRow]) -> bool:
    """Tell whether a cell has words, and is marked up as a title is, or is in every row and all that several have."""
    cell = layout.cells[part][0]
    if cell.traits.look.digits >= MOST_DIGITS_IN_TITLE:
        return False
    if any(step.step.tag in _NAMING_TAGS for step in cell.way[-2:]):
        return True
    return all(part in found.spots for found in rows) and sum(len(found.spots) == 1 for found in rows) > 1


def _as_carried(page: Page, rows: Sequence[FoundRow], part: str) -> HeadingCell | None:
    """Take a first cell as a heading if it is printed only where it changes, as a day or a course of a menu is."""
    with_part = [found for found in rows if part in found.spots]
    gaps = sum(not has_part for has_part, _ in groupby(rows, key=lambda found: part in found.spots))
    if gaps < LEAST_CARRYING_RUNS or any(found.spots[part].start > found.element.start for found in with_part):
        return None
    firsts = [next(group) for _, group in groupby(rows, key=lambda found: found.element.parent)]
    texts = [(found.element.parent, page.text[slice(*found.spots[part].place)]) for found in with_part]
    if any(part not in found.spots for found in firsts) or any(one == other for one, other in pairwise(texts)):
        return None
    above, below = next((one, other) for one, other in pairwise(rows) if part not in other.spots)
    spot = above.spots[part]
    tags = {element.tag for element in page.around(*spot.place).ancestors() if element.start == spot.start}
    if tags.isdisjoint(_GROUPING_TAGS) and not is_day(page, spot):
        return None
    heading, _ = HeadingCell.around(page, below.element, Mark("", PAGE, *spot.place))
    return replace(heading, is_carried=True)
