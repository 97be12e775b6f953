"""The way down from a row to the element that holds a cell, and the elements that it leads to in another row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.html.parsing import column_span
from crawlers.formats.page import HEADING_TAGS
from crawlers.pages import unseen
from crawlers.pages.markup import (
    PathStep,
    are_akin,
    covers,
    is_full_width,
    kind_of,
    likeness,
    without_states,
)
from crawlers.pages.styled_words import only_styles
from crawlers.patterns.marks import Mark
from crawlers.visible.text import Stretch

# How many inline elements that the marked row lacked may stand around a step's element.
MOST_EXTRA_WRAPPERS = 3

# Tags that only style their text.
_INLINE = frozenset(
    ["a", "b", "big", "del", "em", "font", "i", "ins", "nobr", "s", "small", "span", "strike", "strong", "u"]
)
# Tags that say enough by themselves, whatever their classes.
_TELLING = HEADING_TAGS | {"a", "td", "th", "time"}


@dataclass(frozen=True, slots=True)
class CellStep:
    """One level of the way down from a row to its cell."""

    step: PathStep
    # The classes of its siblings with the same tag, which an element must resemble less.
    others: tuple[frozenset[str], ...]
    # It held all of its parent's text, like a link in a heading, so a row can do without it.
    is_wrapper: bool
    # No other element of the row was of its kind.
    is_unique: bool
    # How many columns a table cell spanned. With 0, as in older layouts, a cell counts only in its first column.
    span: int = 0
    # It was a table cell with all the text of its row.
    is_full_width: bool = False


def way_down(page: Page, row: Element, mark: Mark) -> tuple[tuple[CellStep, ...], Element]:
    """Give the steps from a row to the innermost element that holds a mark, and that element."""
    kind_counts = Counter(
        kind_of(element) for element in row.descendants() if not _is_replaced(page, row, element, mark)
    )
    way: list[CellStep] = []
    element = row
    while True:
        inner = next((child for child in element.children if holds(child, mark)), None)
        if inner is None or (only_styles(inner) and _holds_nothing_else(page, element, mark)):
            return tuple(way), element
        same_tag = [child for child in element.children if child.tag == inner.tag]
        others = dict.fromkeys(child.classes for child in same_tag if child.classes != inner.classes)
        is_wrapper = element is not row and inner.tag in _INLINE
        is_wrapper = is_wrapper and (encloses(inner, element) or unseen.has_all_current_text(page, inner, element))
        step = CellStep(PathStep.of(inner), tuple(others), is_wrapper, kind_counts[kind_of(inner)] == 1)
        if inner.column is not None:
            step = replace(step, span=column_span(inner), is_full_width=is_full_width(inner))
        way.append(step)
        element = inner


def _is_replaced(page: Page, row: Element, element: Element, mark: Mark) -> bool:
    """An old price in the markup of the marked one is missing from rows that are not on sale."""
    if not element.classes or holds(element, mark) or not unseen.has_looks(page, row, row):
        return False
    return Look.STRUCK in appearance_of(page).looks_around(element)


def _holds_nothing_else(page: Page, element: Element, mark: Mark) -> bool:
    return unseen.seen_part(page, element.start, element.end) == (mark.start, mark.end)


def descend(elements: list[Element], way: Sequence[CellStep], is_top: bool = False) -> list[Element]:
    for cell_step in way:
        below = []
        for element in elements:
            below += _take_step(element, cell_step, is_top)
        elements = below
        is_top = False
    return elements


def _take_step(element: Element, cell_step: CellStep, is_top: bool, wrappers: int = 0) -> list[Element]:
    """Give the children that are marked up as the step was, or else nearly so, or else such ones within wrappers."""
    step = cell_step.step
    if cell_step.span:
        same_tag = [child for child in element.children if child.tag == step.tag and covers(child, step.column)]
        if same_tag and cell_step.is_full_width != is_full_width(same_tag[0]):
            return []
    else:
        same_tag = [child for child in element.children if child.tag == step.tag and child.column == step.column]
    # A row of one element has been judged already.
    if is_top and len(element.children) == 1 and not cell_step.others:
        return same_tag
    if len(same_tag) == 1 and same_tag[0].classes == step.classes:
        return same_tag
    found = [child for child in same_tag if child.classes == step.classes]
    if len(found) < len(same_tag) and step.column is None:
        found = [child for child in same_tag if _is_same_but_for_state(child, cell_step)]
    if not found:
        found = [child for child in same_tag if _passes_for(child, cell_step)]
    if found or wrappers >= MOST_EXTRA_WRAPPERS:
        return found
    for child in element.children:
        if child.tag in _INLINE:
            found += _take_step(child, cell_step, False, wrappers + 1)
    if not found and cell_step.is_wrapper and not wrappers:
        return [element]
    return found


def _is_same_but_for_state(element: Element, cell_step: CellStep) -> bool:
    """A state such as "first" or "odd" tells siblings apart only if it did so in the marked row."""
    classes = cell_step.step.classes
    if element.classes == classes:
        return True
    own = without_states(classes)
    return without_states(element.classes) == own and own not in map(without_states, cell_step.others)


def _passes_for(element: Element, cell_step: CellStep) -> bool:
    classes = cell_step.step.classes
    own = likeness(element.classes, classes)
    if element.column is None and any(likeness(element.classes, other) > own for other in cell_step.others):
        return False
    return element.tag in _TELLING or are_akin(element.classes, classes)


def search(row: Element, way: Sequence[CellStep]) -> list[Element]:
    """Where the wrappers differ, the innermost element with classes of its own may still be there."""
    with_classes = [number for number in range(1, len(way)) if way[number].step.classes]
    if not with_classes:
        return []
    landmark, *rest = way[with_classes[-1] :]
    if not landmark.is_unique or landmark.step.column is not None:
        return []
    kind = landmark.step.kind
    found = [element for element in row.descendants() if kind_of(element) == kind]
    if len(found) != 1:
        return []
    return descend(found, rest)


def encloses(outer: Stretch, inner: Stretch) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def holds(element: Element, mark: Stretch) -> bool:
    """Tell whether a mark is in an element or a row. A table row also holds the cells that reach down into it."""
    if encloses(element, mark):
        return True
    if element.tag == "tr":
        return any(encloses(cell, mark) for cell in element.children)
    return element.tag.startswith("#") and any(holds(line, mark) for line in element.children if line.tag == "tr")
