"""Decides how far a marked record extends: which of the things around its marks is the one that repeats."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice, pairwise, takewhile
from statistics import fmean

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import appearance_of
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.cells import CellRule
from crawlers.pages.columns import Columns
from crawlers.pages.groups import is_day
from crawlers.pages.layout import Layout
from crawlers.pages.links import addresses_in, links_among
from crawlers.pages.lists import Lines, ListRule, Siblings, follows_divider, lines_of, row_of, row_of_text
from crawlers.pages.markup import TextShape, length_of, own_children
from crawlers.pages.rows import FoundRow
from crawlers.pages.signs import TextSigns, signs_of
from crawlers.pages.unseen import is_struck
from crawlers.pages.ways import encloses, holds
from crawlers.patterns.marks import Mark

# Inner rows are a list of their own only if they take up this share of the outer rows' text.
LEAST_COVERAGE = 0.5
# And, with one marked field, only if their texts are on average no further than this from the marked one.
MOST_SHAPE_DISTANCE = 1.0
# If this many outer rows all have equally many inner ones, those are a record's fields.
STEADY_ROWS = 3
# A label or an icon that this share of the outer rows have once belongs to one of their fields.
LEAST_SHARE_OF_FIELD = 0.7
LEAST_LINES_IN_LIST = 3
# Rows that differ in turn are the lines of records if they do so this often, and their shapes by this much.
LEAST_PERIODS = 3
LEAST_LEAD_OF_PERIOD = 0.6
LONGEST_PERIOD = 8
MOST_PLAIN_LINES = 3
MOST_ROWS_FOR_PERIOD = 48
LONGEST_PLAIN_ITEM = 100

_ITEM_TAGS = frozenset(("li", "tr", "dd", "article"))
_RECORD_TAGS = frozenset(("li", "tr", "article"))
_TITLE_TAGS = frozenset(("h2", "h3", "h4"))
_STRESSING_TAGS = frozenset(("a", "b", "strong", "i", "em", "small", "th"))
_CARD_TAGS = _TITLE_TAGS | {"a", "img"}

# A marked record's row, and the rule that finds it.
Candidate = tuple[Element, ListRule]


@dataclass(frozen=True, slots=True)
class Extent:
    """One candidate, with all the rows that it would find."""

    row: Element
    rule: ListRule
    # The marks that lie within the row, each with the part that it is in.
    marks: dict[Mark, str]
    layout: Layout
    rows: list[FoundRow]

    @property
    def cells(self) -> int:
        return len(self.layout.cells)

    @property
    def is_told_by_text(self) -> bool:
        return isinstance(self.rule, Siblings) and self.rule.is_told_by_text

    @property
    def is_vague(self) -> bool:
        return isinstance(self.rule, Siblings) and self.rule.is_told_by_text and self.rule.clearest_look() is None


def choose_extent(
    page: Page, marks: Sequence[Mark], foreign: Sequence[Mark], stray: Element | None = None
) -> Candidate:
    """Go outwards from the last mark for as long as that splits up no list.

    `foreign` has a mark of each other record. `stray` is the stray row that the marks are in, if they are in one.
    """
    in_columns = Columns.around(page, marks, foreign)
    if in_columns:
        return in_columns
    chosen: Extent | None = None
    for row, rule in _candidates(page, marks, foreign, stray):
        if chosen and has_start_of_any(row, foreign):
            break
        if chosen and not stray and _adds_nothing(page, row, rule, chosen, marks):
            continue
        wider = _try_candidate(page, row, rule, marks)
        if wider and stray:
            wider = _within_stray(wider, stray, marks)
        if wider is None:
            continue
        if chosen is None:
            chosen = wider
        elif len(wider.rows) > 1:
            if _is_list_within(page, chosen, wider, marks):
                break
            chosen = wider
        elif (stray or len(wider.marks) > len(chosen.marks)) and not _is_list(chosen, marks):
            # The page has a single record for now.
            chosen = wider
    if chosen:
        chosen = _with_other_lines(page, chosen, marks, foreign) or chosen
        return chosen.row, chosen.rule
    element = page.around(marks[0].start, marks[-1].end)
    container = element.parent or element
    return row_of(container, [element]), Siblings.like(page, container, [element])


def _with_other_lines(page: Page, extent: Extent, marks: Sequence[Mark], foreign: Sequence[Mark]) -> Extent | None:
    """If only every second or third row is like the marked one, give a run of that many, as one record."""
    if isinstance(extent.rule, Columns) or extent.rule.has_runs:
        return None
    starts = [found.element.start for found in extent.rows]
    number = starts.index(extent.row.start)
    period = _find_period(page, extent, number) if isinstance(extent.rule, Siblings) else None
    if period:
        return _try_run(page, extent, extent.rows[number - number % period :][:period], marks, foreign)
    period = _period_of_markup(page, extent)
    if period:
        joined = _try_run(page, extent, extent.rows[number - number % period :][:period], marks, foreign)
        if joined and len(joined.rows) * period == len(extent.rows):
            return joined
    return None


def _try_run(
    page: Page, extent: Extent, run: list[FoundRow], marks: Sequence[Mark], foreign: Sequence[Mark]
) -> Extent | None:
    """Try some neighbouring rows as one record."""
    first = run[0].element
    last = run[-1].element
    container = first.parent
    if container is None or last.parent is not container:
        return None
    rule: ListRule
    if isinstance(extent.rule, Lines):
        row = row_of_text(container, first.start, last.end)
        rule = Lines.like(page, row)
    else:
        siblings = own_children(container)
        elements = siblings[siblings.index(first.children[0]) : siblings.index(last.children[0]) + 1]
        row = row_of(container, elements)
        rule = Siblings.like(page, container, elements)
    if has_start_of_any(row, foreign):
        return None
    return _try_candidate(page, row, rule, marks)


def _period_of_markup(page: Page, extent: Extent) -> int | None:
    """Find how many plain lines make a record, if the first is always stressed or set apart unlike the others."""
    rows = [found.element for found in extent.rows]
    compared = rows[:MOST_ROWS_FOR_PERIOD]
    if any("\n" in page.text_of(row) or any(child.classes for child in row.children) for row in compared):
        return None
    signs: list[Sequence[object]]
    if isinstance(extent.rule, Lines):
        signs = [[row.start in page.paragraphs for row in compared]]
    else:
        signs = [[_stress_of(page, row) for row in compared], [follows_divider(row.children[0]) for row in compared]]
    for period in range(2, min(MOST_PLAIN_LINES, len(rows) // LEAST_PERIODS) + 1):
        recurring = [sign for sign in signs if sign[period:] == sign[:-period]]
        if len(rows) % period == 0 and any(sign[0] not in sign[1:period] for sign in recurring):
            return period
    return None


def _stress_of(page: Page, row: Element) -> set[str]:
    """Give the tags that stress or link all of a row's text."""
    around = takewhile(lambda element: element is not row.parent, page.around(row.start, row.end).ancestors())
    return {element.tag for element in around} & _STRESSING_TAGS


def _find_period(page: Page, extent: Extent, marked: int) -> int | None:
    """Find after how many rows the marked one's label or the shapes of its cells come again, and none between."""
    if len(extent.rows) < 2 * LEAST_PERIODS:
        return None
    compared = extent.rows[:MOST_ROWS_FOR_PERIOD]
    distances = [_distance_of_cells(page, found, extent) for found in compared]
    labels = [_label_of(page, found) for found in compared]
    label = _label_of(page, extent.rows[marked])
    for period in range(2, min(LONGEST_PERIOD, len(compared) // LEAST_PERIODS) + 1):
        if len(extent.rows) % period:
            continue
        own = marked % period
        others = [offset for offset in range(period) if offset != own]
        is_labelled = all(label and len(set(labels[offset::period])) == 1 for offset in range(period))
        if is_labelled and all(labels[offset] != label for offset in others):
            return period
        if max(distances[own::period]) < min(min(distances[offset::period]) for offset in others):
            lead = min(fmean(distances[offset::period]) for offset in others) - fmean(distances[own::period])
            if lead > LEAST_LEAD_OF_PERIOD:
                return period
    return None


def _label_of(page: Page, found: FoundRow) -> str:
    """Give a row's words before its first cell. With a number among them they are no label."""
    before = page.text[found.element.start : min(spot.start for spot in found.spots.values())]
    return "" if any(map(str.isdecimal, before)) else before


def has_start_of_any(row: Element, marks: Sequence[Mark]) -> bool:
    return any(row.start <= mark.start < row.end for mark in marks)


def _candidates(page: Page, marks: Sequence[Mark], foreign: Sequence[Mark], stray: Element | None) -> list[Candidate]:
    """Give the candidates from the smallest. Trying one reads all its rows, so mere inner wrappers are left out."""
    found = sorted(
        [*_candidate_lines(page, marks), *_candidate_elements(page, marks)], key=lambda one: length_of(one[0])
    )
    if stray:
        return [(row, rule) for row, rule in found if encloses(stray, row)]

    def measure(row: Element, rule: ListRule) -> tuple[int, int, bool]:
        return sum(holds(row, mark) for mark in marks), sum(1 for _ in rule.rows(page)), has_start_of_any(row, foreign)

    measures = [measure(row, rule) for row, rule in found]
    kept = []
    for (inner, outer), (own, wider) in zip(pairwise(found), pairwise(measures), strict=True):
        is_wrapped = isinstance(inner[1], Siblings) and outer[0].children == [inner[0].parent]
        if not (is_wrapped and own == wider and own[1] > 1) or _has_sibling_rows(page, inner[1]):
            kept.append(inner)
    return [*kept, *found[-1:]]


def _adds_nothing(page: Page, row: Element, rule: ListRule, chosen: Extent, marks: Sequence[Mark]) -> bool:
    """Tell whether a candidate is the only one of its kind, and holds no further mark."""
    is_alone = len(list(islice(rule.rows(page), 2))) < 2
    return is_alone and sum(holds(row, mark) for mark in marks) <= len(chosen.marks)


def _candidate_lines(page: Page, marks: Sequence[Mark]) -> Iterator[Candidate]:
    """Give the lines from each mark to the last, within the last one's block.

    Headings come before their rows, so the last mark is surely the record's own.
    """
    last = marks[-1]
    around = page.around(last.start, last.end).ancestors()
    block = next((element for element in around if element.tag in BLOCKS), page.root)
    lines = list(lines_of(page, block))
    end = next(line_end for _, line_end in lines if line_end >= last.end)
    line_starts = [start for start, _ in lines]
    in_block = [mark for mark in reversed(marks) if mark.start >= block.start]
    for start in dict.fromkeys(line_starts[bisect_right(line_starts, mark.start) - 1] for mark in in_block):
        row = row_of_text(block, start, end)
        if any(child.tag in BLOCKS for child in row.children):
            continue
        rule = Lines.like(page, row)
        has_several_marks = sum(encloses(row, mark) for mark in marks) > 1
        if not encloses(row, block) or (has_several_marks and _cuts_other_blocks(page, rule)):
            yield row, rule


def _cuts_other_blocks(page: Page, rule: Lines) -> bool:
    """A record may fill its block, as a day's only one does, while other blocks have several numbered lines."""
    return bool(rule.opening) and _has_sibling_rows(page, rule)


def _has_sibling_rows(page: Page, rule: ListRule) -> bool:
    return any(one.parent is other.parent for one, other in pairwise(rule.rows(page)))


def _candidate_elements(page: Page, marks: Sequence[Mark]) -> Iterator[Candidate]:
    """Give each element around the last mark: alone, and in a run from each earlier sibling that has a mark."""
    for element in page.around(marks[-1].start, marks[-1].end).ancestors():
        container = element.parent
        if container is None or element.tag == "body":
            break
        siblings = own_children(container)
        last = siblings.index(element)
        firsts = [last]
        is_table_cell = element.column is not None
        if not is_table_cell:
            firsts += [number for number in reversed(range(last)) if has_start_of_any(siblings[number], marks)]
        for first in firsts:
            elements = siblings[first : last + 1]
            yield row_of(container, elements), Siblings.like(page, container, elements)


def _try_candidate(page: Page, row: Element, rule: ListRule, marks: Sequence[Mark]) -> Extent | None:
    """Find the rows that a candidate would give. None if it does not even find the marked row itself."""
    own = {}
    cells: dict[str, tuple[CellRule, ...]] = {}
    for mark in marks:
        if holds(row, mark):
            cell, spot = CellRule.around(page, row, mark)
            own[mark] = str(spot.start)
            cells[own[mark]] = (cell.without_label(),)
    layout = Layout((rule,), cells, required=tuple(cells))
    rows = layout.find_listed(page)
    again = next((found.element for found in rows if found.element.start == row.start), None)
    if again is None or again.end < row.end:
        return None
    return Extent(again, rule, own, layout, rows)


def _within_stray(extent: Extent, stray: Element, marks: Sequence[Mark]) -> Extent | None:
    """Look-alikes of one field within a stray row are its other fields, and no list under a heading."""
    if len(extent.marks) == 1 and sum(holds(stray, mark) for mark in marks) > 1:
        return None
    return replace(extent, rows=[found for found in extent.rows if stray.start <= found.element.start < stray.end])


def _is_list(extent: Extent, marks: Sequence[Mark]) -> bool:
    """Tell whether there are other rows, and they are not just the marked record's other fields."""
    if len(extent.rows) < 2:
        return False
    if len(extent.marks) > 1:
        return True
    others = [mark for mark in marks if mark not in extent.marks]
    return not any(_takes_for_cell(found, mark, extent.row) for found in extent.rows for mark in others)


def _takes_for_cell(found: FoundRow, mark: Mark, marked_row: Element) -> bool:
    """Tell whether a row has another field's mark as its cell. A table row with fewer cells may be a heading."""
    if 0 < _count_columns(found.element) < _count_columns(marked_row):
        return False
    return any(spot.start < mark.end and mark.start < spot.end for spot in found.spots.values())


def _count_columns(row: Element) -> int:
    return sum(len(line.children) for line in row.children if line.tag == "tr")


def _is_list_within(page: Page, inner: Extent, outer: Extent, marks: Sequence[Mark]) -> bool:
    """Tell whether the inner rows are records that the outer ones group, rather than one record's look-alike fields."""
    above = [mark for mark in marks if mark not in inner.marks]
    is_under_day = bool(above) and all(is_day(page, mark) for mark in above)
    records = [found for found in inner.rows if _passes_for_record(page, found, inner, is_under_day)]
    groups = _group_by_outer_row(records, inner, outer)
    counts = [len(group) for group in groups]
    if max(counts, default=0) < 2 or not _is_list(inner, marks):
        return False
    if _may_share_ending(inner, groups):
        # As parts of the outer rows they wait for a person, but only if those can be split.
        is_under_title = bool(above) and not is_under_day
        if is_under_title or (inner.cells > 2 and any(members for _, members in outer.layout.find_groups(page))):
            return False
    grouped = [found.element for group in groups for found in group]
    is_steady = len(set(counts)) == 1 and len(counts) >= STEADY_ROWS
    outer_length = sum(length_of(found.element) for found in outer.rows)
    # The inner rule keeps to a box with an id of its own, so the other boxes say nothing of it.
    is_record = _is_card(inner.row) or (len(inner.marks) > 1 and not any(_is_linked(page, mark) for mark in above))
    if len(groups) == 1 and any(box.get("id") for box in outer.row.children) and is_record:
        outer_length = length_of(outer.row)
    covers = sum(map(length_of, grouped)) >= LEAST_COVERAGE * outer_length
    if len(inner.marks) > 1 and covers and not inner.is_vague:
        return True
    if inner.cells > 1:
        # A run of siblings that only their text tells apart is weak evidence of a list.
        return not (is_steady or inner.is_told_by_text)
    if _is_one_of_its_details(page, inner, groups, above):
        return False
    shape = TextShape.of(page.text_of(inner.row))
    distance = fmean(shape.distance(TextShape.of(page.text_of(row))) for row in grouped)
    # Rows may differ in all that is not marked.
    distance = min(distance, fmean(_distance_of_cells(page, found, inner) for group in groups for found in group))
    # Titles are a small part of a section's text, since each has its paragraphs after it.
    are_titles = max(counts) >= LEAST_LINES_IN_LIST and any(child.tag in _TITLE_TAGS for child in inner.row.children)
    is_most = covers or (are_titles and not is_steady)
    return is_most and distance < MOST_SHAPE_DISTANCE and _is_item(inner, is_steady)


def _group_by_outer_row(records: list[FoundRow], inner: Extent, outer: Extent) -> list[list[FoundRow]]:
    """Give the inner rows that pass for records, for each outer row that holds any."""
    starts = [found.element.start for found in outer.rows]
    parts_above = set(outer.layout.cells).difference(part for mark, part in outer.marks.items() if mark in inner.marks)
    groups: dict[int, list[FoundRow]] = {}
    for found in records:
        index = bisect_right(starts, found.element.start) - 1
        if index < 0:
            continue
        around = outer.rows[index].element
        above = [spot for part, spot in outer.rows[index].spots.items() if part in parts_above]
        if any(spot.overlaps(other) for spot in found.spots.values() for other in above):
            # It is the outer row's first half, or its heading.
            continue
        # A run is cut off before what looks like a record of its own.
        is_cut_off = outer.rule.has_runs and found.element.parent is around.parent and not inner.rule.has_runs
        if found.element.start < around.end or (is_cut_off and inner.cells > 1):
            groups.setdefault(index, []).append(found)
    return list(groups.values())


def _passes_for_record(page: Page, found: FoundRow, extent: Extent, is_under_day: bool) -> bool:
    """It needs all the marked cells, or else texts like the marked ones in those that it has."""
    if _is_for_phones(page, found.element) and not _is_for_phones(page, extent.row):
        return False
    # A lone value that is struck out is a record's old one.
    if extent.cells == 1 and is_struck(page, found.element, found.element) and not is_under_day:
        return _is_marked_up_as_record(found.element, extent.rule)
    if len(found.spots) >= extent.cells:
        return True
    if len(found.spots) == 1 and not (is_under_day or _is_marked_up_as_record(found.element, extent.rule)):
        return False
    return not extent.is_told_by_text and _distance_of_cells(page, found, extent) < MOST_SHAPE_DISTANCE


def _is_for_phones(page: Page, row: Element) -> bool:
    return bool(row.children) and appearance_of(page).narrow_only.issuperset(row.children)


def _is_marked_up_as_record(row: Element, rule: ListRule) -> bool:
    """Tell whether it is an item of a list or a table, or has a heading or, being one element, a link."""
    if not rule.has_runs and any(element.tag == "a" for element in row.descendants()) and row.children[0].tag in BLOCKS:
        return True
    if row.children and row.children[0].tag in (("dt",) if rule.has_runs else _RECORD_TAGS):
        return True
    return any(element.tag in _TITLE_TAGS for element in row.descendants())


def _distance_of_cells(page: Page, found: FoundRow, extent: Extent) -> float:
    shapes = {part: TextShape.of(page.text[spot.start : spot.end]) for part, spot in found.spots.items()}
    return fmean(shape.distance(extent.layout.cells[part][0].traits.look) for part, shape in shapes.items())


def _may_share_ending(inner: Extent, groups: list[list[FoundRow]]) -> bool:
    """Tell whether a run's last cell only ever follows the last run of a group, and so may be meant for them all."""
    if not inner.rule.has_runs:
        return False
    last = list(inner.layout.cells)[-1]
    several = [group for group in groups if len(group) > 1]
    if any(found.element.start == inner.row.start for group in several for found in group):
        # The marks have passed over the others, which the outer row would then swallow.
        return False
    return all([found for found in group if last in found.spots] == group[-1:] for group in several)


def _is_one_of_its_details(page: Page, inner: Extent, groups: list[list[FoundRow]], above: list[Mark]) -> bool:
    """Tell whether a single marked cell is a field among the other fields of a record, and no item among its like."""
    if any(_is_linked(page, mark) for mark in above) and not addresses_in(page, inner.row):
        return True
    marked = next(found for found in inner.rows if found.element.start == inner.row.start)
    label = _label_of(page, marked)
    signs = _signs_of_cell(page, marked)
    by_label = [sum(bool(label) and _label_of(page, found) == label for found in group) for group in groups]
    by_signs = [sum(_signs_of_cell(page, found) == signs for found in group) for group in groups]
    several = [len(group) > 1 for group in groups]
    return sum(several) > 1 and any(_is_once_in_most(counts, several) for counts in (by_label, by_signs))


def _signs_of_cell(page: Page, found: FoundRow) -> TextSigns:
    [spot] = found.spots.values()
    return signs_of(page, spot.start, spot.end)


def _is_once_in_most(counts: list[int], has_several: list[bool]) -> bool:
    """Tell whether something that sets the marked cell apart is in no group twice, and in most larger ones once."""
    return max(counts) == 1 and fmean(compress(counts, has_several)) >= LEAST_SHARE_OF_FIELD


def _is_linked(page: Page, mark: Mark) -> bool:
    """Tell whether a mark is on a link to another page, as a record's title is and a list's heading seldom."""
    return any(links_among(page, page.around(mark.start, mark.end).ancestors())) and not is_day(page, mark)


def _is_item(extent: Extent, is_steady: bool) -> bool:
    """Tell whether a row with a single marked field is marked up as an item of a list would be."""
    row = extent.row
    if isinstance(extent.rule, Lines):
        beside = [found for found in extent.rows if found.element.parent is row.parent]
        return not is_steady and len(beside) >= LEAST_LINES_IN_LIST
    if _is_card(row):
        return True
    return not is_steady and (row.children[0].tag in _ITEM_TAGS or length_of(row) <= LONGEST_PLAIN_ITEM)


def _is_card(row: Element) -> bool:
    return any(element.tag in _CARD_TAGS for first in row.children[:1] for element in first.descendants())
