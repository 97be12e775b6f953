"""What the markup says of a text beyond its classes. It tells apart look-alike siblings, such as a card's details."""

from itertools import islice
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.pages.markup import has_text

# Only so many of the elements in a text are looked at.
MOST_ELEMENTS = 8

_NAMING_ATTRIBUTES = (
    *("itemprop", "data-label", "data-title", "data-th"),
    *("data-field", "data-test", "data-testid", "data-hook"),
)
_ICON_TAGS = frozenset(("i", "span", "svg"))


class TextSigns(NamedTuple):
    # Its icon, or what an attribute calls it.
    name: str
    # The tags of the elements that hold all of it, from the outermost.
    wrapping: str


def signs_of(page: Page, start: int, end: int) -> TextSigns:
    """Read the signs of the element that holds a stretch of the page's text."""
    # Each field of a row asks about the same look-alikes.
    known: dict[tuple[int, int], TextSigns] = page.derived.setdefault(TextSigns, {})
    if (start, end) not in known:
        known[start, end] = _read_signs(page, start, end)
    return known[start, end]


def _read_signs(page: Page, start: int, end: int) -> TextSigns:
    wrappers = [page.around(start, end)]
    while wrappers[0].parent and (wrappers[0].parent.start, wrappers[0].parent.end) == (start, end):
        wrappers.insert(0, wrappers[0].parent)
    names = [element.get(attribute) for element in wrappers for attribute in _NAMING_ATTRIBUTES]
    for element in islice(wrappers[0].descendants(), MOST_ELEMENTS):
        if element.start <= start and not has_text(element):
            names += _icon_names(element)
    return TextSigns(" ".join(filter(None, names)), " ".join(element.tag for element in wrappers))


def _icon_names(element: Element) -> list[str]:
    if element.tag == "use":
        return [(element.get("href") or element.get("xlink:href")).rpartition("#")[2]]
    if element.tag in _ICON_TAGS:
        return sorted(element.classes)
    return []
