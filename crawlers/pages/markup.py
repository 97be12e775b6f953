"""Tells whether an element plays the same part as one that was marked: by its way down, its classes and its text.

Each kind of evidence fails on some pages, so the other modules combine them.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import column_span
from crawlers.patterns.tokens import DIGIT, kinds, outline
from crawlers.values import fits

# The tag of a row, which is an element of our own making.
ROW_TAG = "#row"
# Sets of classes that overlap this much are akin.
AKIN_LIKENESS = 0.5
# The "is" of "is-film" and "is-talk".
SHORTEST_STEM = 2
LEAST_STRIPED = 3
SHORTEST_PERIOD_NAME = 3

# How much of a text gives its shape, and how many kinds of token are its opening.
SHAPED_LENGTH = 80
OPENING_LENGTH = 4
# What each difference adds to the distance between two shapes.
DIGIT_SHARE_WEIGHT = 2
ONLY_ONE_HAS_DIGITS_COST = 0.4
LENGTH_WEIGHT = 0.5
OTHER_OPENING_COST = 0.3
# Added to both lengths, so that very short texts do not differ by large factors.
LENGTH_SMOOTHING = 4

# Without its weekend, or with the week's number.
_DAYS_IN_A_WEEK = range(5, 9)
_DAY_CLASS = re.compile(r"day|(?<![a-z])(?:tag|dag|jour|dia|giorno)(?![a-z])", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# What says where an element stands or how it is shown at the moment, and not what it is.
_STATE_WORDS = frozenset((
    "odd", "even", "alt", "alternate", "stripe", "striped", "zebra", "first", "last", "active", "current", "selected",
    "open", "collapsed", "today", "weekend", "highlight", "highlighted", "clearfix",
    "gerade", "ungerade", "hell", "dunkel", "par", "impar", "pair", "impair", "pari", "dispari", "oneven",
    "light", "dark",
))  # fmt: skip
_LETTERED_STRIPE = re.compile(r"(?:row|line|tr|zeile|ligne|fila)[-_]?[ab]", re.IGNORECASE)
# With one of these, as in "is-active" or "row-odd", a class is still nothing but a state. "first-name" is not.
_FILLER_WORDS = frozenset(("is", "row", "tr", "item", "line", "bg", "child", "views"))
# What a box is called that holds the rest of a list until a button is pressed.
_SEQUEL_WORDS = frozenset(("more", "showmore", "loadmore", "rest", "collapse", "details", "mehr", "weitere", "meer"))
_PANEL_CLASSES = frozenset(("tab-pane", "tab-panel", "tab-content", "tabs-panel", "tab", "collapse", "panel"))
_CLOSED_CLASSES = frozenset(("hidden", "is-hidden", "d-none", "hide"))
_OPEN_CLASSES = _CLOSED_CLASSES | {"show", "in", "block", "d-block"}
_UNDISPLAYED = re.compile(r"display\s*:\s*none")
_HEADINGS = frozenset(("h1", "h2", "h3", "h4"))
_PAST_NAME = re.compile(r"past|archi[vwe]|previous|upcoming|current|latest|recent|vergangen|passe|pasado|featured")
_ASIDE_CLASS = re.compile(r"side|aside|nav|menu|foot|related|popular|promo|widget|banner")

# An element's tag and classes.
Kind = tuple[str, frozenset[str]]


def kind_of(element: Element) -> Kind:
    return element.tag, element.classes


def has_text(element: Element) -> bool:
    return element.start < element.end


def length_of(element: Element) -> int:
    return element.end - element.start


def own_children(element: Element) -> list[Element]:
    """Give the children without the table cells that reach down from a row above."""
    return [child for child in element.children if child.parent is element]


def covers(cell: Element, column: int | None) -> bool:
    """Tell whether a table cell stands in a column, or reaches into it from the left."""
    if cell.column is None or column is None or "colspan" not in cell.attributes:
        return cell.column == column
    return cell.column <= column < cell.column + column_span(cell)


def is_full_width(cell: Element) -> bool:
    """Tell whether a table cell spans columns and has all the text of its row, as a note or a heading does."""
    if cell.parent is None or "colspan" not in cell.attributes or column_span(cell) == 1:
        return False
    return not any(has_text(other) for other in cell.parent.children if other is not cell)


def language_of(page: Page) -> str | None:
    return page.root.get("lang") or None


@dataclass(frozen=True, slots=True)
class PathStep:
    """One level of the way down to an element."""

    tag: str
    classes: frozenset[str]
    id: str = ""
    column: int | None = None

    @classmethod
    def of(cls, element: Element) -> Self:
        return cls(element.tag, element.classes, _id_without_numbers(element), element.column)

    @property
    def kind(self) -> Kind:
        return self.tag, self.classes

    def is_marked_up_like(self, element: Element) -> bool:
        """Tell whether the element has these classes, or is another day in a calendar's grid, whatever its column."""
        if self.classes and element.classes == self.classes:
            return True
        if self.column is None or element.parent is None or len(element.parent.children) not in _DAYS_IN_A_WEEK:
            return False
        return any(map(_DAY_CLASS.search, self.classes & element.classes))

    def admits_list(self, element: Element) -> bool:
        """Tell whether the element may lead to another list of the same records, and not to a menu or a sidebar."""
        if element.tag != self.tag:
            return False
        if self.is_marked_up_like(element):
            return True
        has_other_id = self.id and _id_without_numbers(element) not in ("", self.id)
        if has_other_id or element.column != self.column:
            return False
        return are_akin(self.classes, element.classes) and not _names_aside(element.classes - self.classes)


def path_to(element: Element) -> tuple[PathStep, ...]:
    """Give the way down from the page's root, which is not a step itself."""
    *below_root, _ = element.ancestors()
    return tuple(PathStep.of(step) for step in reversed(below_root))


def follow(root: Element, path: Iterable[PathStep], with_sequels: bool = False) -> list[Element]:
    """Give every element that a path may lead to, in the page's order.

    With `with_sequels`, it also leads into closed tabs, and through or past a box that holds back a list's rest.
    """
    elements = [root]
    steps = list(path)
    for number, step in enumerate(steps):
        found = [child for parent in elements for child in _admitted(parent, step)]
        if with_sequels:
            found += [child for parent in elements for child in _sequels(parent, step)]
            if number < len(steps) - 1 and _names_sequel(" ".join([*sorted(step.classes), step.id, step.tag])):
                found += elements
            found = sorted(dict.fromkeys(found), key=lambda element: element.start)
        elements = found
    return elements


def _sequels(parent: Element, step: PathStep) -> Iterator[Element]:
    own = next((child for child in parent.children if step.id and PathStep.of(child) == step), None)
    for child in filter(has_text, parent.children):
        if child.tag == step.tag and (_is_other_panel(child, step) or (own and _is_like_section(child, own))):
            yield child
        elif not step.admits_list(child) and _names_sequel(f"{child.get('class')} {child.get('id')} {child.tag}"):
            yield from filter(step.admits_list, child.children)


def _is_other_panel(element: Element, step: PathStep) -> bool:
    """Tabs and the parts of an accordion have ids of their own, and the open one has a class more."""
    if without_states(element.classes - _OPEN_CLASSES) != without_states(step.classes - _OPEN_CLASSES):
        return False
    if not _PANEL_CLASSES.isdisjoint(step.classes) or element.get("role") == "tabpanel":
        return True
    if element.column is not None or _ASIDE_CLASS.search(element.get("id")):
        return False
    if _names_period(step.id) and _names_period(element.get("id")):
        return True
    is_closed = "hidden" in element.attributes or bool(_UNDISPLAYED.search(element.get("style")))
    return is_closed or not _CLOSED_CLASSES.isdisjoint(element.classes | step.classes)


def _is_like_section(element: Element, own: Element) -> bool:
    """Tell whether a box with another id is built as the marked one is, with a heading and the same kind of rows."""
    kinds_in_own = set(map(kind_of, own.children))
    has_heading = any(tag in _HEADINGS for tag, _ in kinds_in_own)
    has_named_rows = any(classes for tag, classes in kinds_in_own if tag not in _HEADINGS)
    is_other_list = _ASIDE_CLASS.search(element.get("id")) or _PAST_NAME.search(element.get("id") + own.get("id"))
    if is_other_list or element.classes != own.classes or element.column is not None:
        return False
    return has_heading and has_named_rows and set(map(kind_of, element.children)) == kinds_in_own


@lru_cache(maxsize=1024)
def _names_period(name: str) -> bool:
    """Tell whether an id ends in the name of a month or a weekday, as that of a programme's section may."""
    words = words_in(_NUMBER.sub(" ", name))
    if not words or len(words[-1]) < SHORTEST_PERIOD_NAME:
        return False
    return fits(f"13 {words[-1]} 2020", "date") or fits(f"{words[-1]} 13.01.2020", "date")


@lru_cache(maxsize=4096)
def _names_sequel(names: str) -> bool:
    return not _SEQUEL_WORDS.isdisjoint(words_in(names)) and not _ASIDE_CLASS.search(names)


def _admitted(parent: Element, step: PathStep) -> list[Element]:
    """Give the children that a step admits, and any that alternate with them as stripes do."""
    same_tag = [child for child in parent.children if child.tag == step.tag and child.parent is parent]
    admitted = list(filter(step.admits_list, same_tag))
    if len(same_tag) < LEAST_STRIPED or admitted not in (same_tag[::2], same_tag[1::2]):
        return admitted
    others = {child.classes for child in set(same_tag).difference(admitted)}
    if len(others) == 1 and not _names_aside(*others) and same_tag[0].column is None:
        return same_tag
    return admitted


def words_in(name: str) -> list[str]:
    """Split a class or an id such as "viewsRow-odd" into its words."""
    return [word.lower() for word in _WORD_BREAK.split(name) if word]


def names_state(name: str) -> bool:
    return not _STATE_WORDS.isdisjoint(words_in(name)) or bool(_LETTERED_STRIPE.fullmatch(name))


@lru_cache(maxsize=4096)
def without_states(classes: frozenset[str]) -> frozenset[str]:
    return frozenset(name for name in classes if not _is_only_state(name))


def _is_only_state(name: str) -> bool:
    if _LETTERED_STRIPE.fullmatch(name):
        return True
    return names_state(name) and _STATE_WORDS.union(_FILLER_WORDS).issuperset(words_in(name))


def _id_without_numbers(element: Element) -> str:
    return _NUMBER.sub("", element.get("id"))


@lru_cache(maxsize=1024)
def _names_aside(classes: frozenset[str]) -> bool:
    return any(map(_ASIDE_CLASS.search, classes))


@lru_cache(maxsize=4096)
def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Give the share of their classes that two elements have in common."""
    if not one and not other:
        return 1.0
    return len(one & other) / len(one | other)


@lru_cache(maxsize=4096)
def are_akin(one: frozenset[str], other: frozenset[str]) -> bool:
    """Tell whether two sets of classes differ only in a state ("odd", "sold-out") or a kind ("is-film", "is-talk")."""
    if without_states(one) == without_states(other):
        return True
    if not one or not other:
        return False
    if one <= other or other <= one or likeness(one, other) >= AKIN_LIKENESS:
        return True
    have_common_ground = bool(one & other) or len(one) == len(other) == 1
    shared_stems = _stems(one - other) & _stems(other - one)
    return have_common_ground and any(map(_names_one_thing, shared_stems))


def _names_one_thing(stem: str) -> bool:
    """The endings of "card__meta-" name different parts of a block, but those of "card__meta--" states of one."""
    return len(stem) >= SHORTEST_STEM and ("__" not in stem or stem.endswith("-"))


def _stems(classes: frozenset[str]) -> set[str]:
    return {name.rpartition("-")[0] for name in classes}


@dataclass(frozen=True, slots=True)
class TextShape:
    """The rough shape of a text, which tells a date from a title where the markup does not."""

    opening: str
    # The share of its tokens that are numbers.
    digits: float
    length: int

    @staticmethod
    def of(text: str) -> "TextShape":
        return _shape_of(kinds(text[:SHAPED_LENGTH]), len(text))

    def distance(self, other: "TextShape") -> float:
        """Give about 0 for alike, 1 for different, and 2 or more for very different."""
        distance = DIGIT_SHARE_WEIGHT * abs(self.digits - other.digits)
        if bool(self.digits) != bool(other.digits):
            distance += ONLY_ONE_HAS_DIGITS_COST
        length_ratio = (self.length + LENGTH_SMOOTHING) / (other.length + LENGTH_SMOOTHING)
        distance += LENGTH_WEIGHT * abs(math.log(length_ratio))
        if self.opening != other.opening:
            distance += OTHER_OPENING_COST
        return distance


# Most dates and times of a list have the same kinds of characters.
@lru_cache(maxsize=4096)
def _shape_of(text_kinds: str, length: int) -> TextShape:
    digits = text_kinds.count(DIGIT) / max(1, len(text_kinds))
    return TextShape(outline(text_kinds)[:OPENING_LENGTH], round(digits, 2), length)
