"""Tells from a page's markup alone whether two marks of different fields are of one record.

The rows that are learned from the first marks cannot tell that, since each further field may change them. This goes by
*twins*: the places that are marked up like a mark, and so hold its field in other records. Two marks are of one record
if neither stands nearer to a twin of the other, in the tree of elements or else in the order of the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from crawlers.formats import Element, Page
from crawlers.pages.markup import TextShape, are_akin, follow, has_text, kind_of, own_children, path_to
from crawlers.patterns.marks import Mark
from crawlers.patterns.tokens import DIGITS, mask_numbers

# Where the markup says little, a twin's text is no further than this from the mark's.
MOST_SHAPE_DISTANCE = 1.0
# Elements with other classes are still alike if they have this many kinds of children in common.
LEAST_SHARED_KINDS = 2
# Two elements are records of one list if each has this many lines, and they share this much of their markup.
LEAST_RECORD_LINES = 3
LEAST_SHARED_MARKUP = 0.6
# If this many like elements all have equally many parts, those may be a record's layout and no list.
STEADY_ELEMENTS = 3
# If this share of like places have a link or a style around their text, the others hold the same field without it.
STYLED_SHARE = 0.6
LONGEST_LABEL = 40
# Places of which this share read alike hold one field, whatever words stand before them.
ONE_FIELD_SHARE = 0.8

_TITLE_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary", "caption"))
_TELLING_TAGS = _TITLE_TAGS | {"a", "time", "address"}
_STYLE_TAGS = frozenset(("a", "b", "em", "font", "i", "span", "strong", "u"))

# The start and end of a stretch of the page's text.
_Stretch = tuple[int, int]


class Verdict(Enum):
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
    twins: list[_Stretch]

    @property
    def place(self) -> _Stretch:
        return self.mark.start, self.mark.end

    @property
    def has_telling_markup(self) -> bool:
        return _is_telling(self.way)

    @property
    def is_title(self) -> bool:
        return any(element.tag in _TITLE_TAGS for element in self.way)

    def twins_within(self, start: int, end: int) -> list[_Stretch]:
        return [twin for twin in self.twins if start <= twin[0] and twin[1] <= end]

    def twins_beside(self, other: "_Side") -> list[_Stretch]:
        """Give its twins in the child that holds the other mark."""
        return self.twins_within(other.way[0].start, other.way[0].end)


def compare_marks(page: Page, one: Mark, other: Mark, known_orders: Sequence[tuple[str, str]] = ()) -> Verdict:
    """Tell whether one record has both marks. A heading is of each record below it.

    `known_orders` has the pairs of fields that some marked record has, the earlier one first.
    """
    earlier, later = sorted([one, other], key=lambda mark: mark.start)
    if _reaches_down_to(page, earlier, later):
        return Verdict.SAME
    scope = page.around(earlier.start, max(earlier.end, later.end))
    first, second = _sides(page, scope, earlier, later)
    verdict = _compare_by_tree(page, scope, first, second)
    return verdict or _compare_by_order(page, first, second, known_orders)


def are_twins(page: Page, one: Mark, other: Mark) -> bool:
    """Tell whether two marks are in like places, as one field is in two records."""
    scope = page.around(min(one.start, other.start), max(one.end, other.end))
    twins = _find_twins(page, scope, one, other)
    return any(start <= other.start < end for start, end in twins)


def _reaches_down_to(page: Page, earlier: Mark, later: Mark) -> bool:
    """Tell whether the earlier mark is in a table cell that spans the later one's row."""
    for element in page.around(later.start, later.end).ancestors():
        if element.tag == "tr":
            from_above = [cell for cell in element.children if cell.parent is not element]
            if any(cell.start <= earlier.start < cell.end for cell in from_above):
                return True
    return False


def _compare_by_tree(page: Page, scope: Element, first: _Side, second: _Side) -> Verdict | None:
    """Tell whether the marks are in two elements that are each a record. None if no element parts them."""
    if not (first.way and second.way):
        return None
    first_again = first.twins_beside(second)
    second_again = second.twins_beside(first)
    if first_again and second_again:
        return Verdict.APART

    if _has_steady_parts(page, scope, first.way[0]):
        is_repeated = any(_reads_alike(page, first.place, twin) for twin in first_again)
        is_repeated = is_repeated or any(_reads_alike(page, second.place, twin) for twin in second_again)
        if is_repeated:
            return Verdict.UNSURE
        if first_again or second_again:
            return Verdict.SAME
        return None

    if first_again:
        return _apart_if_sure(first)
    if second_again:
        # What opens a record, like its category, may be printed only once for a run of them.
        opens_record = first.mark.start == first.way[0].start
        if opens_record and not first.twins_within(first.mark.end, second.mark.start):
            return Verdict.UNSURE
        return _apart_if_sure(second)
    if _are_like_records(page, first.way[0], second.way[0]):
        return Verdict.APART
    return None


def _apart_if_sure(side: _Side) -> Verdict:
    if side.has_telling_markup or len(side.way) > 1:
        return Verdict.APART
    return Verdict.UNSURE


def _has_steady_parts(page: Page, element: Element, part: Element) -> bool:
    alike = follow(page.root, path_to(element))
    counts = {sum(_is_alike(child, part) for child in own_children(other)) for other in alike}
    return len(alike) >= STEADY_ELEMENTS and len(counts) == 1


def _are_like_records(page: Page, one: Element, other: Element) -> bool:
    lines = min(page.text_of(element).count("\n") + 1 for element in (one, other))
    if lines < LEAST_RECORD_LINES or not _is_alike(one, other):
        return False
    markup = {kind_of(element) for element in one.descendants()}
    other_markup = {kind_of(element) for element in other.descendants()}
    return len(markup & other_markup) >= LEAST_SHARED_MARKUP * len(markup | other_markup)


def _compare_by_order(page: Page, first: _Side, second: _Side, known_orders: Sequence[tuple[str, str]]) -> Verdict:
    """No element parts the records here, so the field that comes first in a record decides where one begins."""
    if first.twins_within(first.mark.end, second.mark.start):
        return Verdict.APART if first.has_telling_markup or second.twins else Verdict.UNSURE
    if "\n" not in page.text[first.mark.end : second.mark.start]:
        return Verdict.SAME
    fields = first.mark.field, second.mark.field
    if fields in known_orders:
        return Verdict.SAME
    if fields[::-1] in known_orders and first.twins and second.twins:
        return Verdict.APART

    firsts = sorted([first.mark.start, *(start for start, _ in first.twins)])
    seconds = sorted([second.mark.start, *(start for start, _ in second.twins)])
    first_opens = firsts[0] < seconds[0]
    second_closes = firsts[-1] < seconds[-1]
    if first_opens and (second_closes or first.is_title):
        return Verdict.SAME
    if not first_opens and (not second_closes or second.is_title):
        return Verdict.APART
    if first.is_title and not second.is_title and second_closes:
        return Verdict.SAME
    return Verdict.UNSURE


# Finding twins


def _sides(page: Page, scope: Element, earlier: Mark, later: Mark) -> tuple[_Side, _Side]:
    """Find the twins of both marks. A place that is marked up like both goes to the one that it reads like."""
    first = _Side(earlier, _way_down(page, scope, earlier), _find_twins(page, scope, earlier, later))
    second = _Side(later, _way_down(page, scope, later), _find_twins(page, scope, later, earlier))
    return _without_twins_of(page, first, second), _without_twins_of(page, second, first)


def _without_twins_of(page: Page, side: _Side, other: _Side) -> _Side:
    # Two fields that are cut out of one text have the same twins by right.
    disputed = set(other.twins) if _fills_element(page, side.mark) else set()
    kept = []
    for twin in side.twins:
        is_other_mark = other.mark.start <= twin[0] and twin[1] <= other.mark.end
        reads_like_other = twin in disputed and _distance(page, other.place, twin) < _distance(page, side.place, twin)
        if not (is_other_mark or reads_like_other):
            kept.append(twin)
    return replace(side, twins=kept)


def _find_twins(page: Page, scope: Element, mark: Mark, other: Mark) -> list[_Stretch]:
    """Find the other places within an element that are marked up like a mark's, and have no other label."""
    places = _like_places(page, scope, mark)
    own = next((place for place in places if place[0] <= mark.start < place[1]), (mark.start, mark.end))
    holds_two_fields = other.field != mark.field and (other.start, other.end) in places
    if _are_told_by_label(page, own, places, holds_two_fields):
        places = [place for place in places if _label_of(page, place) == _label_of(page, own)]
    elif not _is_telling(_way_down(page, scope, mark)):
        places = [place for place in places if _reads_alike(page, own, place)]
    return [(start, end) for start, end in places if end <= mark.start or mark.end <= start]


def _way_down(page: Page, scope: Element, mark: Mark) -> list[Element]:
    way: list[Element] = []
    for element in page.around(mark.start, mark.end).ancestors():
        if element is scope:
            break
        way.insert(0, element)
    return way


def _like_places(page: Page, scope: Element, mark: Mark) -> list[_Stretch]:
    way = _way_down(page, scope, mark)
    if not way:
        return _own_texts(page, scope)
    elements = _follow_way(scope, way)
    if len(way) > 1 and _only_styles(way[-1], way[-2]):
        unstyled = _follow_way(scope, way[:-1])
        if len(elements) >= STYLED_SHARE * len(unstyled):
            elements = unstyled
    return [(element.start, element.end) for element in elements]


def _only_styles(element: Element, parent: Element) -> bool:
    return element.tag in _STYLE_TAGS and (element.start, element.end) == (parent.start, parent.end)


def _follow_way(scope: Element, way: list[Element]) -> list[Element]:
    """Give the elements that a like way leads to. Below the first step, look-alikes count by their position."""
    elements = [child for child in own_children(scope) if _is_alike(child, way[0])]
    for parent, step in pairwise(way):
        siblings = [child for child in own_children(parent) if _is_alike(child, step)]
        position = siblings.index(step) if step in siblings else 0
        below = []
        for element in elements:
            alike = [child for child in own_children(element) if _is_alike(child, step)]
            if alike:
                below.append(alike[min(position, len(alike) - 1)])
        elements = below
    return elements


def _is_alike(element: Element, model: Element) -> bool:
    if element.tag != model.tag or element.column != model.column or not has_text(element):
        return False
    if are_akin(element.classes, model.classes) or element.column is not None:
        return True
    # The classes "odd" and "even" have nothing in common.
    shared = _kinds_of_children(element) & _kinds_of_children(model)
    return len(shared) >= LEAST_SHARED_KINDS


def _kinds_of_children(element: Element) -> set[object]:
    return {child.column if child.column is not None else kind_of(child) for child in element.children}


def _own_texts(page: Page, element: Element) -> list[_Stretch]:
    """Give the stretches of an element's text that are in none of its children, line by line."""
    edges = [element.start]
    for child in filter(has_text, own_children(element)):
        edges += [child.start, child.end]
    edges.append(element.end)
    stretches = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for line in page.text[start:end].split("\n"):
            if any(map(str.isalnum, line)):
                stretches.append((start + len(line) - len(line.lstrip()), start + len(line.rstrip())))
            start += len(line) + 1
    return stretches


def _is_telling(way: list[Element]) -> bool:
    """Tell whether the markup alone names a field."""
    return any(step.classes or step.column is not None or step.tag in _TELLING_TAGS for step in way)


def _are_told_by_label(page: Page, own: _Stretch, places: list[_Stretch], holds_two_fields: bool) -> bool:
    """Tell whether like places hold several fields, each after its label."""
    label = _label_of(page, own)
    labels = [_label_of(page, place) for place in places]
    is_repeated_at_once = (label, label) in pairwise(labels)
    if not label or is_repeated_at_once or label in (_masked(page, place) for place in places):
        return False
    if holds_two_fields or label.endswith((":", "：")):
        return True
    # A weekday or a hall recurs before a field too.
    is_one_field = sum(_reads_alike(page, own, place) for place in places) >= ONE_FIELD_SHARE * len(places)
    is_own_line = page.text[own[0] - 1] == "\n"
    all_recur = 2 * len(set(labels)) <= len(labels) and labels.count(label) > 1
    return all_recur and is_own_line and not is_one_field and DIGITS not in label


def _label_of(page: Page, place: _Stretch) -> str:
    """Give the words before a place, in its line or else in the line above."""
    before = page.text[max(0, place[0] - LONGEST_LABEL) : place[0]]
    return mask_numbers(before.rstrip().rpartition("\n")[2])


def _masked(page: Page, place: _Stretch) -> str:
    return mask_numbers(page.text[place[0] : place[1]])


def _fills_element(page: Page, mark: Mark) -> bool:
    element = page.around(mark.start, mark.end)
    return (element.start, element.end) == (mark.start, mark.end)


def _distance(page: Page, one: _Stretch, other: _Stretch) -> float:
    return TextShape.of(page.text[one[0] : one[1]]).distance(TextShape.of(page.text[other[0] : other[1]]))


def _reads_alike(page: Page, one: _Stretch, other: _Stretch) -> bool:
    return _distance(page, one, other) < MOST_SHAPE_DISTANCE
