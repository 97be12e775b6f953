"""A web page as one plain text, and the tree of elements over it.

Marks are places in that text, and the browser is given this same tree, so the two cannot disagree. Stored marks
depend on how the text is made: a change to that needs a migration.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

HEADING_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_NUMBER = re.compile(r"\d+")
_END = attrgetter("end")
_Derived = TypeVar("_Derived")


class TextNode(NamedTuple):
    """A text node. `text[i]` is the page's `text[start + i]`, but for a space at either end, which it may lack."""

    start: int
    text: str


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str | None]
    parent: "Element | None"
    # Without their numbers, so that "post-17" and "post-18" are alike.
    classes: frozenset[str] = frozenset()
    # Its text is the page's `text[start:end]`.
    start: int = 0
    end: int = 0
    content: "list[Element | TextNode]" = field(default_factory=list)
    # A table row's children include the cells that reach down into it from above.
    children: "list[Element]" = field(default_factory=list)
    # A table cell's place in the grid.
    column: int | None = None

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def descendants(self) -> "Iterator[Element]":
        """Yield the element and all below it, in the page's order."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            if element.tag == "tr":
                stack += [child for child in element.children[::-1] if child.parent is element]
            elif element.children:
                stack += element.children[::-1]

    def children_between(self, start: int, end: int) -> "Iterator[Element]":
        """Give the children that lie within a stretch of the text or reach into it."""
        if self.tag == "tr":
            return (child for child in self.children if child.start < end and start < child.end)
        first = bisect_right(self.children, start, key=_END)
        # A slice would copy all the later children, of which there may be thousands.
        later = map(self.children.__getitem__, range(first, len(self.children)))
        return takewhile(lambda child: child.start < end, later)

    def ancestors(self) -> "Iterator[Element]":
        """Yield the element and all above it."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    source: str = field(repr=False)
    # What links are resolved against.
    base: str
    # Lines end where blocks do and at <br>. No line is empty.
    text: str = field(repr=False)
    root: Element = field(repr=False)
    # Where a line begins after more than a single <br>.
    paragraphs: frozenset[int] = field(repr=False)
    # The content of each <style> and <script> element.
    raw: dict[Element, str] = field(repr=False)
    # The attributes of each <iframe> and <frame>. The former are no elements of the tree.
    frames: list[dict[str, str | None]] = field(repr=False)
    # What layouts have found on it, which only they read. It is kept here so that it goes when the page does.
    found: dict[Any, Any] = field(default_factory=dict, repr=False)
    # What `derive` has given.
    derived: dict[Any, Any] = field(default_factory=dict, repr=False)

    def text_of(self, element: Element) -> str:
        return self.text[element.start : element.end]

    def derive(self, kind: "Callable[[Page], _Derived]") -> _Derived:
        """Give what a class or a function works out from the whole page, which it does only once."""
        if kind not in self.derived:
            self.derived[kind] = kind(self)
        derived: _Derived = self.derived[kind]
        return derived

    def elements(self, tag: str) -> Iterator[Element]:
        return (element for element in self.root.descendants() if element.tag == tag)

    def around(self, start: int, end: int) -> Element:
        """Give the innermost element that holds a stretch of the text."""
        element = self.root
        while True:
            children = element.children
            if element.tag != "tr":
                first = bisect_right(children, start, key=_END)
                children = children[first : first + 1]
            for child in children:
                if child.start <= start < child.end and child.start < end <= child.end:
                    element = child
                    break
            else:
                return element


def elements_with_text(page: Page) -> list[Element]:
    """List them in the page's order. Several walks need them, which share the list through `Page.derive`."""
    return [element for element in page.root.descendants() if element.start < element.end]


@lru_cache(maxsize=4096)
def class_names(attribute: str) -> frozenset[str]:
    return frozenset(_NUMBER.sub("", attribute).split())
