"""Values that stand in a row's markup and not in its text: the addresses of links and pictures, and other attributes.

They are kept beside the text, so that they are no part of a row's identity. A mark names one by its part, as in
`#12 href`, and takes it whole. Its start and end only say where the element stands in the text.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

# Two values that are no attribute of their element: a link's words, and the picture that an element shows.
WORDS = "(words)"
PICTURE = "(picture)"
# The link of a feed's row itself, which no other link's field may take.
OWN_LINK = "(link)"

_PART = re.compile(r"#(\d{1,9}) (\S+)")


@dataclass(frozen=True, slots=True)
class AttributeValue:
    """One value, with what tells its element from the others in the row."""

    attribute: str
    text: str
    # The absolute address that it is, or that its words lead to. Blank for any other value.
    address: str = ""
    # The element's own text, and its title, description and icon.
    words: str = ""
    hints: str = ""
    # The text just before it.
    label: str = ""
    # The elements from the row down to it, each as its tag and classes with spaces between.
    way: tuple[str, ...] = ()
    column: int | None = None
    # How many elements of the row with the same way stand before it, and after it.
    before: int = 0
    after: int = 0
    # Where its element stands: a part, and a stretch of that. In a page's row, only a list's items have it.
    place: tuple[str, int, int] | None = None
    # For a link: other names that the markup gives it, and its cell in a grid that is no table.
    markers: str = ""
    cell: str = ""


class RowMarkup(NamedTuple):
    """What a feed's row needs to give its attribute values, which are only worked out for those who use them."""

    base: str
    # The HTML of its summary and its content.
    descriptions: tuple[str, ...]
    # For a row of data: the part whose HTML each of those is.
    parts: tuple[str, ...] = ()


def attribute_part(number: int, attribute: str) -> str:
    return f"#{number} {attribute}"


def is_attribute(part: str) -> bool:
    return part.startswith("#") and _PART.fullmatch(part) is not None


def split_part(part: str) -> tuple[int, str]:
    """Give the number of the element and the name of the attribute that a part stands for."""
    number, _, attribute = part.removeprefix("#").partition(" ")
    return int(number), attribute
