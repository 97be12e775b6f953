"""Tells from a page's markup alone whether two marks of different fields are of one record.

The rows that are learned from the first marks cannot tell that, since each further field may change them. Two marks
are of one record if neither stands nearer to a twin of the other, in the tree of elements or else in the text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS, column_span
from crawlers.formats.limits import spread
from crawlers.pages.columns import Columns
from crawlers.pages.markup import are_akin, has_text, kind_of, own_children
from crawlers.pages.ways import holds
from crawlers.patterns.marks import Mark
from crawlers.training.twins import (
    TITLE_TAGS,
    Stretch,
    counterparts,
    find_twins,
    is_alike,
    is_line_one_field,
    is_telling,
    like_children,
    look_of,
    reads_alike,
    share_markup,
    table_cell_of,
    text_distance,
    way_down,
)

# Two elements are records of one list if each has this many lines, and they share this much of their markup.
LEAST_RECORD_LINES = 3
LEAST_SHARED_MARKUP = 0.6
# If this many like elements all have equally many parts, those may be a record's layout and no list.
STEADY_ELEMENTS = 3
MOST_COUNTED_ELEMENTS = 100

_ITEM_TAGS = frozenset(("li", "tr"))
_STRIPE_CLASS = re.compile(r"odd|even|alt|stripe|first|last|dark|light")


class Belonging(Enum):
    SAME = auto()
    APART = auto()
    UNSURE = auto()


@dataclass(frozen=True, slots=True)
class _Side:
    """One of the two marks, as seen from the innermost element that holds both."""

    mark: Mark
    # The elements from that one's child down to the mark. Empty if the mark is in its own text.
    way: list[Element]
    # In the page's order, without the mark itself.
    twins: list[Stretch]

    @property
    def place(self) -> Stretch:
        return self.mark.start, self.mark.end

    @property
    def has_telling_markup(self) -> bool:
        return is_telling(self.way)

    @property
    def is_title(self) -> bool:
        return any(element.tag in TITLE_TAGS for element in self.way)

    @property
    def has_more_text(self) -> bool:
        """Tell whether the child that holds the mark has other text too."""
        return self.way[0].start < self.mark.start or self.mark.end < self.way[0].end

    def has_likeness_in(self, element: Element) -> bool:
        """Tell whether an element has one of the kind that holds the mark, at any depth."""
        return any(kind_of(inner) == kind_of(self.way[-1]) for inner in element.descendants())

    def twins_within(self, start: int, end: int) -> list[Stretch]:
        return [twin for twin in self.twins if start <= twin[0] and twin[1] <= end]

    def twins_beside(self, other: "_Side") -> list[Stretch]:
        """Give its twins in the child that holds the other mark."""
        return self.twins_within(other.way[0].start, other.way[0].end)


def compare_marks(page: Page, one: Mark, other: Mark, known_orders: Sequence[tuple[str, str]] = ()) -> Belonging:
    """Tell whether one record has both marks. A heading is of each record below it.

    `other` is the newer. `known_orders` has the pairs of fields that a marked record has, in the page's order.
    """
    earlier, later = sorted([one, other], key=lambda mark: mark.start)
    if _reaches_down_to(page, earlier, later):
        return Belonging.SAME
    in_columns = _compare_in_columns(page, earlier, later)
    if in_columns:
        return in_columns
    scope = page.around(earlier.start, max(earlier.end, later.end))
    first, second = _sides(page, scope, earlier, later)
    verdict = _compare_by_tree(page, scope, first, second)
    if verdict:
        return verdict
    if earlier is other and _may_be_upper_heading(first, second):
        return Belonging.UNSURE
    verdict = _compare_by_order(page, scope, first, second, known_orders)
    if verdict is Belonging.SAME and _may_be_two_records(page, scope, first, second):
        return Belonging.UNSURE
    return verdict


def _reaches_down_to(page: Page, earlier: Mark, later: Mark) -> bool:
    """Tell whether the earlier mark is in a table cell that spans the later one's row."""
    for element in page.around(later.start, later.end).ancestors():
        if element.tag == "tr":
            from_above = [cell for cell in element.children if cell.parent is not element]
            if any(cell.start <= earlier.start < cell.end for cell in from_above):
                return True
    return False


def _compare_in_columns(page: Page, earlier: Mark, later: Mark) -> Belonging | None:
    """Compare marks in two lines of a grid that has a record in each column. None if they are in no such grid."""
    upper = table_cell_of(page, earlier)
    lower = table_cell_of(page, later)
    if upper is None or lower is None:
        # Boxes that are laid out like such a table may as well be cards.
        return Belonging.UNSURE if _are_in_one_column(page, earlier, later) else None
    assert upper.parent
    if upper.parent is lower.parent:
        is_label = upper.column == 0
        if upper is lower or is_label or not (is_line_one_field(page, upper) and is_line_one_field(page, lower)):
            return None
        return Belonging.UNSURE
    if upper.column == lower.column:
        if not _are_in_one_column(page, earlier, later):
            return None
        # Two fields may also be cut out of one column of an ordinary table.
        return Belonging.SAME if _fills_element(page, earlier) or _fills_element(page, later) else Belonging.UNSURE
    if column_span(upper) > 1 or (upper.tag != "th" and not is_line_one_field(page, upper)):
        return None
    if column_span(lower) > 1:
        return Belonging.UNSURE
    above_later = [cell for cell in own_children(upper.parent) if cell.column == lower.column and has_text(cell)]
    for cell in above_later:
        if _are_in_one_column(page, replace(earlier, start=cell.start, end=cell.end), later):
            # The first column may hold for all the others, as the hours of a timetable do.
            return Belonging.UNSURE if lower.column == 0 else Belonging.APART
    return None


def _are_in_one_column(page: Page, upper: Mark, lower: Mark) -> bool:
    found = Columns.around(page, [upper, lower])
    return found is not None and holds(found[0], upper)


def _compare_by_tree(page: Page, scope: Element, first: _Side, second: _Side) -> Belonging | None:
    """Tell whether the marks are in two elements that are each a record. None if no element parts them."""
    if not (first.way and second.way):
        return None
    first_again = first.twins_beside(second)
    second_again = second.twins_beside(first)
    has_steady_parts = _has_steady_parts(page, scope, first.way[0])
    if first_again and second_again:
        is_plain_layout = has_steady_parts and not is_telling([*first.way[1:], *second.way[1:]])
        if is_plain_layout or _may_be_halves(page, scope, first.way[0], second.way[0]):
            return Belonging.UNSURE
        return Belonging.APART

    if has_steady_parts:
        is_repeated = any(reads_alike(page, first.place, twin) for twin in first_again)
        is_repeated = is_repeated or any(reads_alike(page, second.place, twin) for twin in second_again)
        if is_repeated:
            return Belonging.UNSURE
        if first_again or second_again:
            return Belonging.SAME
        return None

    if first_again:
        return _apart_if_sure(first)
    if second_again:
        # What opens a record, like its category, may be printed only once for a run of them.
        opens_record = first.mark.start == first.way[0].start
        if opens_record and not first.twins_within(first.mark.end, second.mark.start):
            return Belonging.UNSURE
        return _apart_if_sure(second)
    if _are_like_records(page, first.way[0], second.way[0]):
        # If they were, one place in them would hold two fields.
        return Belonging.UNSURE if share_markup(page, scope, first.mark, second.mark) else Belonging.APART
    return None


def _apart_if_sure(side: _Side) -> Belonging:
    if side.has_telling_markup or len(side.way) > 1:
        return Belonging.APART
    return Belonging.UNSURE


def _may_be_halves(page: Page, scope: Element, one: Element, other: Element) -> bool:
    """Tell whether two neighbours have classes of their own, as the two table rows of one record may."""
    is_striped = any(map(_STRIPE_CLASS.search, one.classes ^ other.classes))
    if is_striped or are_akin(one.classes, other.classes) or _are_like_records(page, one, other):
        return False
    return not any(scope.children_between(one.end, other.start))


def _has_steady_parts(page: Page, element: Element, part: Element) -> bool:
    alike = spread(counterparts(page, element), MOST_COUNTED_ELEMENTS)
    counts = {sum(is_alike(child, part) for child in own_children(other)) for other in alike}
    return len(alike) >= STEADY_ELEMENTS and len(counts) == 1


def _are_like_records(page: Page, one: Element, other: Element) -> bool:
    lines = min(page.text_of(element).count("\n") + 1 for element in (one, other))
    if lines < LEAST_RECORD_LINES or not is_alike(one, other):
        return False
    markup = {kind_of(element) for element in one.descendants() if element is not one}
    other_markup = {kind_of(element) for element in other.descendants() if element is not other}
    return len(markup & other_markup) >= LEAST_SHARED_MARKUP * len(markup | other_markup)


def _may_be_upper_heading(first: _Side, second: _Side) -> bool:
    """Tell whether a twin follows the first mark before any record does, as a month follows its year."""
    between = first.twins_within(first.mark.end, second.mark.start)
    return bool(between) and not second.twins_within(first.mark.end, between[0][0])


def _compare_by_order(
    page: Page, scope: Element, first: _Side, second: _Side, known_orders: Sequence[tuple[str, str]]
) -> Belonging:
    """No element parts the records here, so the field that comes first in a record decides where one begins."""
    if first.twins_within(first.mark.end, second.mark.start):
        is_sure = first.has_telling_markup or bool(second.twins)
        return Belonging.APART if is_sure else Belonging.UNSURE
    if "\n" not in page.text[first.mark.end : second.mark.start] or _share_paragraph(page, scope, first, second):
        return Belonging.SAME
    fields = first.mark.field, second.mark.field
    if fields in known_orders:
        return Belonging.SAME
    if fields[::-1] in known_orders and first.twins and second.twins:
        return Belonging.APART

    firsts = sorted([first.mark.start, *(start for start, _ in first.twins)])
    seconds = sorted([second.mark.start, *(start for start, _ in second.twins)])
    first_opens = firsts[0] < seconds[0]
    second_closes = firsts[-1] < seconds[-1]
    if first_opens and (second_closes or first.is_title):
        return Belonging.SAME
    if not first_opens and (not second_closes or second.is_title):
        return Belonging.APART
    if first.is_title and not second.is_title and second_closes:
        return Belonging.SAME
    return _compare_by_rules(scope, first, second)


def _share_paragraph(page: Page, scope: Element, first: _Side, second: _Side) -> bool:
    """Tell whether the element has several blank lines, and none is between the marks."""
    starts = [start for start in page.paragraphs if scope.start < start < scope.end]
    is_in_lines = not any(side.way and side.way[0].tag in BLOCKS for side in (first, second))
    return is_in_lines and len(starts) > 1 and not any(first.mark.end < start <= second.mark.start for start in starts)


def _may_be_two_records(page: Page, scope: Element, first: _Side, second: _Side) -> bool:
    """Twins miss a record that lacks both fields, or has other markup. So look at the elements that hold the marks."""
    if not (second.way and second.has_more_text):
        return False
    is_other_layout = first.twins and not second.twins and second.way[0].tag in BLOCKS
    if is_other_layout:
        return True
    if not (first.way and first.has_more_text):
        return False
    one = first.way[0]
    other = second.way[0]
    if one.tag == other.tag == "article" or _hold_both_fields(first, second):
        return True
    if one.tag not in _ITEM_TAGS or share_markup(page, scope, first.mark, second.mark):
        return False
    return other in like_children(page, scope, one) and not _has_steady_parts(page, scope, one)


def _hold_both_fields(first: _Side, second: _Side) -> bool:
    """Tell whether each of the two children has something like the other's mark, though by another way down."""
    one = first.way[0]
    other = second.way[0]
    if not (first.has_likeness_in(other) and second.has_likeness_in(one)):
        return False
    if one.column is None:
        return kind_of(first.way[-1]) != kind_of(second.way[-1])
    # Two bare cells are alike in any table.
    tags, figures = look_of(one)
    return (tags, figures) == look_of(other) and (len(tags) > 1 or bool(figures))


def _compare_by_rules(scope: Element, first: _Side, second: _Side) -> Belonging:
    """Go by the horizontal lines, if there is about one for each record."""
    rules = [child.start for child in scope.children if child.tag == "hr"]
    if len(rules) < max(len(first.twins), len(second.twins), 1):
        return Belonging.UNSURE
    if any(first.mark.end <= start <= second.mark.start for start in rules):
        return Belonging.APART
    return Belonging.SAME


def _sides(page: Page, scope: Element, earlier: Mark, later: Mark) -> tuple[_Side, _Side]:
    """Find the twins of both marks. A place that is marked up like both goes to the one that it reads like."""
    first = _Side(earlier, way_down(page, scope, earlier), find_twins(page, scope, earlier, later))
    second = _Side(later, way_down(page, scope, later), find_twins(page, scope, later, earlier))
    return _without_twins_of(page, first, second), _without_twins_of(page, second, first)


def _without_twins_of(page: Page, side: _Side, other: _Side) -> _Side:
    # Two fields that are cut out of one text have the same twins by right.
    disputed = set(other.twins) if _fills_element(page, side.mark) else set()
    kept = []
    for twin in side.twins:
        is_other_mark = other.mark.start <= twin[0] and twin[1] <= other.mark.end
        reads_like_other = twin in disputed and text_distance(page, other.place, twin) < text_distance(
            page, side.place, twin
        )
        if not (is_other_mark or reads_like_other):
            kept.append(twin)
    return replace(side, twins=kept)


def _fills_element(page: Page, mark: Mark) -> bool:
    element = page.around(mark.start, mark.end)
    return (element.start, element.end) == (mark.start, mark.end)
