"""Telling whether an element plays the same part as one that was marked. Each kind of evidence fails on some pages."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from crawlers.formats import Element
from crawlers.patterns.tokens import DIGIT, kinds, outline

SHARED_STEM = 4
OUTLINE_LENGTH = 4

_NUMBER = re.compile(r"\d+")
_SIDES = re.compile(r"side|aside|nav|menu|foot|related|popular|promo|widget|banner")


@dataclass(frozen=True, slots=True)
class Step:
    """One level of the way down to an element."""

    tag: str
    classes: frozenset[str]
    id: str = ""
    column: int | None = None

    @classmethod
    def of(cls, element: Element) -> Self:
        return cls(element.tag, element.classes, _id(element), element.column)

    def admits_list(self, element: Element) -> bool:
        """Whether the element may lead to another list of the same records, and not to a menu or a sidebar."""
        if element.tag != self.tag:
            return False
        if self.classes and element.classes == self.classes:
            return True
        if element.column != self.column or (self.id and _id(element) not in ("", self.id)):
            return False
        return are_akin(self.classes, element.classes) and not _is_aside(element.classes - self.classes)


def _id(element: Element) -> str:
    return _NUMBER.sub("", element.get("id"))


@lru_cache(maxsize=1024)
def _is_aside(classes: frozenset[str]) -> bool:
    return any(map(_SIDES.search, classes))


@lru_cache(maxsize=4096)
def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


@lru_cache(maxsize=4096)
def are_akin(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two sets of classes differ only as a state does ("odd", "sold-out") or a kind ("is-film", "is-talk")."""
    if not one or not other:
        return one == other
    if one <= other or other <= one or likeness(one, other) >= 0.5:
        return True
    stems = ({name.rpartition("-")[0] for name in names} for names in (one - other, other - one))
    return any(len(stem) >= SHARED_STEM - 2 and "__" not in stem for stem in set.intersection(*stems)) and (
        bool(one & other) or len(one) == len(other) == 1
    )


def follow(root: Element, path: Iterable[Step]) -> list[Element]:
    elements = [root]
    for step in path:
        elements = [c for parent in elements for c in parent.children if c.parent is parent and step.admits_list(c)]
    return elements


def path_to(element: Element) -> tuple[Step, ...]:
    return tuple(map(Step.of, reversed(list(element.ancestors())[:-1])))


@dataclass(frozen=True, slots=True)
class Look:
    """The rough shape of a text, which tells a date from a title where the markup does not."""

    opening: str
    digits: float
    length: int

    @classmethod
    def of(cls, text: str) -> Self:
        text_kinds = kinds(text[:80])
        return cls(
            outline(text_kinds)[:OUTLINE_LENGTH], round(text_kinds.count(DIGIT) / max(1, len(text_kinds)), 2), len(text)
        )

    def distance(self, other: "Look") -> float:
        """About 0 for alike, 1 for different, 2 and more for very different."""
        lengths = abs(math.log((self.length + 4) / (other.length + 4)))
        has_digits = bool(self.digits) != bool(other.digits)
        return (
            2 * abs(self.digits - other.digits)
            + 0.4 * has_digits
            + 0.5 * lengths
            + 0.3 * (self.opening != other.opening)
        )
