"""Finds a mark's twins: the places of a page that are marked up like it, and so hold its field in other records.

Where one markup serves several fields, their labels, their turn in a repeating pattern or their texts tell them apart.
"""

from bisect import bisect_left
from itertools import pairwise
from operator import attrgetter

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import column_span
from crawlers.formats.page import TextNode
from crawlers.pages.markup import TextShape, are_akin, follow, has_text, kind_of, own_children, path_to
from crawlers.patterns.dafsa import DIGITS
from crawlers.patterns.marks import Mark
from crawlers.patterns.tokens import DIGIT, kinds, mask_numbers, outline

# Where the markup says little, a twin's text is no further than this from the mark's.
MOST_SHAPE_DISTANCE = 1.0
# Elements with other classes are still alike if they have this many kinds of children in common.
LEAST_SHARED_KINDS = 2
# If this share of like places have a link or a style around their text, the others hold the same field without it.
STYLED_SHARE = 0.6
# Besides the first.
LEAST_LIKE_COLUMNS = 2

LONGEST_LABEL = 40
# Places of which this share read alike hold one field, whatever words stand before them.
ONE_FIELD_SHARE = 0.8

# Like elements take turns if this share of those around one resemble the element that comes a fixed number later.
REGULAR_SHARE = 0.9
LONGEST_TURN = 8
LEAST_TURNS = 3
COMPARED_NEIGHBOURS = 24
# Of more children than this, an element's twins are sought in so many at its ends and on each side of the marks.
MOST_SEARCHED_CHILDREN = 400
SEARCHED_NEIGHBOURS = 30

_START = attrgetter("start")
_COLONS = (":", "：")

TITLE_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary", "caption"))
_TELLING_TAGS = TITLE_TAGS | {"a", "time", "address"}
_STYLE_TAGS = frozenset(("a", "b", "em", "font", "i", "span", "strong", "u"))

# The start and end of a stretch of the page's text.
Stretch = tuple[int, int]
# The tags within an element, and the outlines of its texts that have figures.
Look = tuple[set[str], set[str]]


def find_twins(page: Page, scope: Element, mark: Mark, other: Mark) -> list[Stretch]:
    """Find a mark's twins within an element, in the page's order. `other` is the mark that it is compared with."""
    places = _like_places(page, scope, mark, other)
    own = next((place for place in places if place[0] <= mark.start < place[1]), (mark.start, mark.end))
    holds_two_fields = share_markup(page, scope, mark, other)
    if holds_two_fields:
        places = _with_same_classes(scope, own, places)
    lead = page.text[own[0] : mark.start].strip()
    if lead.endswith(_COLONS) and len(lead) <= LONGEST_LABEL and DIGITS not in mask_numbers(lead):
        places = [place for place in places if page.text.startswith(lead, place[0])]
    elif _are_told_by_label(page, own, places, holds_two_fields):
        label = _label_of(page, own)
        places = [place for place in places if _label_of(page, place) == label]
    elif not is_telling(way_down(page, scope, mark)):
        places = [place for place in places if reads_alike(page, own, place) or _opens_like(page, place, mark)]
    return [place for place in places if place != own]


def are_twins(page: Page, one: Mark, other: Mark) -> bool:
    """Tell whether two marks are in like places, as one field is in two records."""
    cell = table_cell_of(page, one)
    other_cell = table_cell_of(page, other)
    if cell and other_cell and cell is not other_cell:
        if cell.parent is other_cell.parent:
            return _reads_like_its_line(page, cell)
        if is_line_one_field(page, cell):
            return False
    scope = page.around(min(one.start, other.start), max(one.end, other.end))
    return any(start <= other.start < end for start, end in find_twins(page, scope, one, other))


def is_line_one_field(page: Page, cell: Element) -> bool:
    """Tell whether cells read alike along this one's line and not down its column, as if that were a record."""
    assert cell.parent
    assert cell.parent.parent
    # The first line may be the columns' heads.
    lines = cell.parent.parent.children[1 : COMPARED_NEIGHBOURS + 1]
    down = [peer for line in lines for peer in line.children if peer.column == cell.column and has_text(peer)]
    return _reads_like_its_line(page, cell) and not _most_read_like(page, cell, down)


def _reads_like_its_line(page: Page, cell: Element) -> bool:
    assert cell.parent
    # The first cell may be the line's label.
    along = [peer for peer in cell.parent.children[1:] if has_text(peer)]
    return len(along) >= LEAST_LIKE_COLUMNS and _most_read_like(page, cell, along)


def _most_read_like(page: Page, model: Element, cells: list[Element]) -> bool:
    alike = sum(reads_alike(page, (model.start, model.end), (cell.start, cell.end)) for cell in cells)
    return alike >= ONE_FIELD_SHARE * len(cells)


def table_cell_of(page: Page, mark: Mark) -> Element | None:
    return next((one for one in page.around(mark.start, mark.end).ancestors() if one.column is not None), None)


def way_down(page: Page, scope: Element, mark: Mark) -> list[Element]:
    """Give the elements from the scope's child down to the mark. There are none if it is in the scope's own text."""
    way: list[Element] = []
    for element in page.around(mark.start, max(mark.end, mark.start + 1)).ancestors():
        if element is scope:
            return way
        way.insert(0, element)
    return []


def is_telling(way: list[Element]) -> bool:
    """Tell whether the markup alone names a field."""
    return any(step.classes or step.column is not None or step.tag in _TELLING_TAGS for step in way)


def is_alike(element: Element, model: Element) -> bool:
    if element.tag != model.tag or element.column != model.column or not has_text(element):
        return False
    if element.column is not None:
        return (column_span(element) > 1) == (column_span(model) > 1)
    if are_akin(element.classes, model.classes):
        return True
    # The classes "odd" and "even" have nothing in common.
    shared = _kinds_of_children(element) & _kinds_of_children(model)
    return len(shared) >= LEAST_SHARED_KINDS


def text_distance(page: Page, one: Stretch, other: Stretch) -> float:
    return TextShape.of(page.text[one[0] : one[1]]).distance(TextShape.of(page.text[other[0] : other[1]]))


def reads_alike(page: Page, one: Stretch, other: Stretch) -> bool:
    return text_distance(page, one, other) < MOST_SHAPE_DISTANCE


# Like markup


def share_markup(page: Page, scope: Element, mark: Mark, other: Mark) -> bool:
    """Tell whether two fields each fill an element, and only something else than the markup tells which is which."""
    way = way_down(page, scope, mark)
    other_way = way_down(page, scope, other)
    if mark.field == other.field or not (way and other_way and is_alike(other_way[0], way[0])):
        return False
    return any((found.start, found.end) == (other.start, other.end) for found in _descend(other_way[:1], way))


def _like_places(page: Page, scope: Element, mark: Mark, other: Mark) -> list[Stretch]:
    way = way_down(page, scope, mark)
    searched = _searched_stretches(scope, mark, other)
    if not way:
        return [text for start, end in searched for text in _own_texts(page, scope, start, end)]
    alike = like_children(page, scope, way[0], share_markup(page, scope, mark, other))
    tops = [child for start, end in searched for child in _starting_within(alike, start, end)]
    elements = _descend(tops, way)
    if len(way) > 1 and _only_styles(way[-1], way[-2]):
        unstyled = _descend(tops, way[:-1])
        if len(elements) >= STYLED_SHARE * len(unstyled):
            elements = unstyled
    return [(element.start, element.end) for element in elements]


def _searched_stretches(scope: Element, mark: Mark, other: Mark) -> list[Stretch]:
    """In a list of thousands, the far rows say no more than the near ones, and would make each click slow."""
    children = scope.children
    if len(children) <= MOST_SEARCHED_CHILDREN or scope.tag == "tr":
        return [(scope.start, scope.end)]
    stretches: list[Stretch] = []
    for offset in sorted([scope.start, mark.start, other.start, scope.end]):
        position = bisect_left(children, offset, key=_START)
        first = position - SEARCHED_NEIGHBOURS
        last = position + SEARCHED_NEIGHBOURS
        start = children[first].start if first > 0 else scope.start
        end = children[last].start if last < len(children) else scope.end
        if stretches and start <= stretches[-1][1]:
            start, _ = stretches.pop()
        stretches.append((start, end))
    return stretches


def _starting_within(elements: list[Element], start: int, end: int) -> list[Element]:
    return elements[bisect_left(elements, start, key=_START) : bisect_left(elements, end, key=_START)]


def like_children(page: Page, scope: Element, model: Element, holds_two_fields: bool = False) -> list[Element]:
    """Where a record is several like elements, like two rows of a table, give only the model's counterparts."""
    alike = _all_alike(page, scope, model)
    if model not in alike:
        return []
    position = alike.index(model)
    first = max(0, position - COMPARED_NEIGHBOURS)
    looks = [look_of(element) for element in alike[first : position + COMPARED_NEIGHBOURS]]
    turn = _length_of_turn(looks)
    steps = {0}
    in_turn = alike[position % turn :: turn][:COMPARED_NEIGHBOURS]
    is_labelled = len({tuple(_texts_of(element)[:1]) for element in in_turn}) == 1
    if len(_texts_of(model)) > 1 and not (holds_two_fields or is_labelled):
        # Whole records take turns too, if each heading has equally many of them.
        own = look_of(model)
        steps |= {(first + number - position) % turn for number, look in enumerate(looks) if look == own}
    return [one for number, one in enumerate(alike) if one.parent is scope and (number - position) % turn in steps]


def _all_alike(page: Page, scope: Element, model: Element) -> list[Element]:
    """Find the like children of the scope and of its counterparts. Most models are alike, so the page keeps them."""
    known: dict[object, list[Element]] = page.derived.setdefault(_all_alike, {})
    path = path_to(scope)
    key = path, model.tag, model.classes, model.column, column_span(model), frozenset(_kinds_of_children(model))
    if key not in known:
        containers = counterparts(page, scope)
        known[key] = [child for container in containers for child in own_children(container) if is_alike(child, model)]
    return known[key]


def counterparts(page: Page, element: Element) -> list[Element]:
    """Give the elements that have the same way down as this one. The list is shared, and must not be changed."""
    known: dict[object, list[Element]] = page.derived.setdefault(counterparts, {})
    path = path_to(element)
    if path not in known:
        known[path] = follow(page.root, path)
    return known[path]


def _opens_like(page: Page, place: Stretch, mark: Mark) -> bool:
    """Tell whether a place begins as a mark with figures does, like a line that opens with its date."""
    shape = outline(kinds(page.text[mark.start : mark.end]))
    opening = page.text[place[0] : min(place[1], place[0] + 2 * (mark.end - mark.start))]
    return DIGIT in shape and outline(kinds(opening)).startswith(shape)


def _with_same_classes(scope: Element, own: Stretch, places: list[Stretch]) -> list[Stretch]:
    """Where like places hold two fields, classes such as "odd" and "even" are no mere stripes."""

    def classes_at(place: Stretch) -> frozenset[str]:
        return next((child.classes for child in scope.children_between(*place)), frozenset())

    return [place for place in places if are_akin(classes_at(place), classes_at(own))]


def _texts_of(element: Element) -> list[str]:
    nodes = [node for inner in element.descendants() for node in inner.content if isinstance(node, TextNode)]
    return [node.text.strip() for node in nodes if any(map(str.isalnum, node.text))]


def look_of(element: Element) -> Look:
    """Give what differs between the parts of one record, and seldom between records: its tags and its figures."""
    shapes = map(TextShape.of, _texts_of(element))
    return {inner.tag for inner in element.descendants()}, {shape.opening for shape in shapes if shape.digits}


def _length_of_turn(looks: list[Look]) -> int:
    """Give the number of elements after which their looks repeat. It is 1 if they do not vary regularly."""
    changes = sum(look != following for look, following in pairwise(looks))
    for turn in range(2, min(LONGEST_TURN, len(looks) // LEAST_TURNS) + 1):
        repeats = [look == later for look, later in zip(looks, looks[turn:], strict=False)]
        changes_in_each_turn = changes > len(looks) // turn
        if changes_in_each_turn and sum(repeats) >= REGULAR_SHARE * len(repeats):
            return turn
    return 1


def _descend(elements: list[Element], way: list[Element]) -> list[Element]:
    """Follow a way down from each of the elements that are like its first. Look-alikes count by their position."""
    for parent, step in pairwise(way):
        siblings = [child for child in own_children(parent) if is_alike(child, step)]
        position = siblings.index(step) if step in siblings else 0
        below = []
        for element in elements:
            alike = [child for child in own_children(element) if is_alike(child, step)]
            if alike:
                below.append(alike[min(position, len(alike) - 1)])
        elements = below
    return elements


def _only_styles(element: Element, parent: Element) -> bool:
    return element.tag in _STYLE_TAGS and (element.start, element.end) == (parent.start, parent.end)


def _kinds_of_children(element: Element) -> set[object]:
    return {child.column if child.column is not None else kind_of(child) for child in element.children}


def _own_texts(page: Page, element: Element, first: int, last: int) -> list[Stretch]:
    """Give the stretches of an element's text between two offsets that are in none of its children, line by line."""
    edges = [first]
    for child in filter(has_text, _starting_within(own_children(element), first, last)):
        edges += [child.start, child.end]
    edges.append(last)
    stretches = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for line in page.text[start:end].split("\n"):
            if any(map(str.isalnum, line)):
                stretches.append((start + len(line) - len(line.lstrip()), start + len(line.rstrip())))
            start += len(line) + 1
    return stretches


# Labels


def _are_told_by_label(page: Page, own: Stretch, places: list[Stretch], holds_two_fields: bool) -> bool:
    """Tell whether like places hold several fields, each after its label."""
    label = _label_of(page, own)
    if not label or (DIGITS in label and not label.endswith(_COLONS)):
        return False
    labels = [_label_of(page, place) for place in places]
    is_repeated_at_once = (label, label) in pairwise(labels)
    if is_repeated_at_once or label in (_masked(page, place) for place in places):
        return False
    if label.endswith(_COLONS):
        # The line that introduces a whole list may end in a colon too.
        return 2 * sum(other.endswith(_COLONS) for other in labels) > len(labels)
    if page.text[own[0] - 1] != "\n":
        return False
    if holds_two_fields:
        # A neighbouring field's value stands before a field too, but seldom recurs.
        return all(page.text.count(f"{other}\n") > 1 for other in labels[:COMPARED_NEIGHBOURS] if DIGITS not in other)
    # A weekday or a hall recurs before a field too.
    is_one_field = sum(reads_alike(page, own, place) for place in places) >= ONE_FIELD_SHARE * len(places)
    all_recur = 2 * len(set(labels)) <= len(labels) and labels.count(label) > 1
    return all_recur and not is_one_field


def _label_of(page: Page, place: Stretch) -> str:
    """Give the words before a place, in its line or else in the line above."""
    before = page.text[max(0, place[0] - LONGEST_LABEL) : place[0]]
    return mask_numbers(before.rstrip().rpartition("\n")[2])


def _masked(page: Page, place: Stretch) -> str:
    return mask_numbers(page.text[place[0] : place[1]])
