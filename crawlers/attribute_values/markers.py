"""What tells apart links that look alike: their cells in a grid, and their names and drawings in the markup."""

import re
import unicodedata
from itertools import islice

from crawlers.digests import digest
from crawlers.formats import Element, Page

LONGEST_MARKER = 60
# A box with more children than this is no row of cells.
MOST_CELLS = 20
MOST_WITHIN = 6

_CELL_TAGS = ("div", "span")
_TERM_TAGS = frozenset(("h2", "h3", "h4", "h5", "h6", "th", "dt", "label"))
_CELL_NAMES = ("data-label", "data-title", "data-th", "data-header", "headers")
_SIGN_CATEGORY = "So"
_DIGITS = re.compile(r"\d+")


def markers_of(page: Page, link: Element) -> str:
    """Gather a link's id, file name and data, the name of its cell or the term before that, and its drawing."""
    markers = [value or "" for name, value in link.attributes.items() if _names_a_kind(name, value or "")]
    cell = link.parent
    if cell:
        markers += [cell.get(name) for name in _CELL_NAMES]
        markers += _term_before(page, cell)
    words = page.text[link.start : min(link.end, link.start + LONGEST_MARKER)]
    if not words.isascii():
        markers += [unicodedata.name(sign, "") for sign in words if unicodedata.category(sign) == _SIGN_CATEGORY]
    for inner in islice(link.descendants(), MOST_WITHIN):
        if inner.tag == "path":
            markers.append(_as_word(digest(inner.get("d"))))
    return " ".join(marker[:LONGEST_MARKER] for marker in markers if marker)


def cell_of(element: Element) -> str:
    """Say which of its box's cells an element is in, as "2 of 4". Blank if it is in none."""
    cell = element.parent
    if cell is None or cell.parent is None or cell.tag not in _CELL_TAGS:
        return ""
    cells = cell.parent.children
    if not 1 < len(cells) <= MOST_CELLS or any(other.tag != cell.tag for other in cells):
        return ""
    return f"{cells.index(cell) + 1} of {len(cells)}"


def _names_a_kind(name: str, value: str) -> bool:
    return name in ("id", "download") or (name.startswith("data-") and "/" not in value)


def _term_before(page: Page, cell: Element) -> list[str]:
    if cell.parent is None:
        return []
    before = cell.parent.children_between(cell.start - 2, cell.start)
    terms = [other for other in before if other.tag in _TERM_TAGS and other.end <= cell.start]
    return [page.text[term.start : min(term.end, term.start + LONGEST_MARKER)] for term in terms]


def _as_word(text: str) -> str:
    """Numbers are left out when words are compared."""
    return _DIGITS.sub("x", text.lower())
