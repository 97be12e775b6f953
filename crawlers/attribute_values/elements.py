"""The attribute values of one element, and of a whole page.

In a mark, an element's number counts through its page. Stored marks depend on how those are numbered.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice

from crawlers.attribute_values.pieces import read_piece, typed_pieces_of, whole_of
from crawlers.formats import Element, Page
from crawlers.formats.attributes import PICTURE, WORDS, AttributeValue, attribute_part, split_part
from crawlers.formats.html.scripted_links import scripted_address
from crawlers.formats.links import resolve_url, resolve_web_url
from crawlers.formats.masked import unmask_link
from crawlers.formats.text import plain_line
from crawlers.viewing.addresses import background_address, image_address, image_addresses
from crawlers.visible.text import visible_text_of

# By part.
Values = dict[str, AttributeValue]

# A longer value is a program's data, and no field.
LONGEST_VALUE = 4000
LONGEST_DESCRIPTION = 120
# How many of the elements within a link may describe it.
MOST_DESCRIBING = 6

LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")

UNNUMBERED = frozenset(("script", "style", "link"))
_LINK_TAGS = frozenset(("a", "area"))
_USEFUL = frozenset(("alt", "aria-label", "cite", "content", "datetime", "href", "poster", "src", "title", "value"))
# What scripts keep for their own use.
_TECHNICAL = re.compile(
    r"data-(?:v-|bs-|ng-|react|test|fieldmark|aos|gtm|ga-|track|lazy|ll-|nimg|astro|w-|wf-|toggle|dismiss|placement)"
    r"|data-(?:target|element_type|widget_type|settings|sizes|srcset|src)$"
)
_ADDRESSES = frozenset(("action", "cite", "formaction", "href", "poster", "src", "xlink:href"))
_ADDRESS_NAME = re.compile(r"data-(?:.*(?:href|src|url|uri|link|image|img|file|pdf)|original|lazy|bg|background)")
_RELATIVE = re.compile(r"(?:https?://|\.{0,2}/)\S+|[^\s:]+\.[a-z][a-z0-9]{1,4}(?:\?\S*)?", re.IGNORECASE)
_ROOTED = re.compile(r"(?:https?://|\.{0,2}/)\S+", re.IGNORECASE)
# As "files/a.pdf" and "view.php?id=7" are, unlike "example.org/a.pdf".
_IN_A_FOLDER = re.compile(r"(?:[\w-]+/)+[^\s/]+\.[a-z][a-z0-9]{1,4}|(?:[\w-]+/)*[\w-]+\.[a-z]{2,5}\?\S+", re.IGNORECASE)
_PROSE = ("title", "alt", "aria-label")
_DESCRIBING = ("title", "aria-label", "alt", "data-original-title", "data-tooltip", "itemprop", "property", "data-icon")


# One element


def read_attribute(page: Page, element: Element, attribute: str) -> tuple[str, str]:
    """Give a value's text, and the address that it stands for. Both are blank if the element has no such value."""
    if attribute == WORDS:
        address = _target_of(element, page.base)
        if not address or element.end - element.start > LONGEST_VALUE:
            return address, address
        words = " ".join(visible_text_of(page, element).split())
        return words if any(map(str.isalnum, words)) else address, address
    if attribute == PICTURE:
        address = _picture_of(element, page.base)
        return address, address
    if whole_of(attribute) != attribute:
        whole, _ = read_attribute(page, element, whole_of(attribute))
        return read_piece(attribute, whole), ""
    given = element.get(attribute).strip()
    if attribute == "src" and element.tag == "img":
        address = _source_of(element, page.base)
        return address, address
    if not given or len(given) > LONGEST_VALUE:
        return "", ""
    if attribute == "href":
        address = _target_of(element, page.base, is_any_tag=True)
        return address, address
    if _is_address(attribute, given):
        address = resolve_url(given, page.base) or ""
        return address, address
    return plain_line(given), ""


def useful_attributes(element: Element) -> list[str]:
    """Name the values that a person may want of an element. It need not have them all."""
    if not element.attributes:
        return []
    names = [WORDS, PICTURE]
    for name in element.attributes:
        if name in _USEFUL or (name.startswith("data-") and not _TECHNICAL.match(name)):
            names.append(name)
    return names


def _useful_pieces(element: Element) -> list[str]:
    described = [name for name in (*_PROSE, "data-original-title", "data-tooltip") if name in element.attributes]
    return [piece for name in described for piece in typed_pieces_of(name, plain_line(element.get(name)))]


def _is_address(attribute: str, given: str) -> bool:
    if attribute in _ADDRESSES:
        return True
    if _ADDRESS_NAME.fullmatch(attribute):
        return bool(_RELATIVE.fullmatch(given))
    return attribute not in _PROSE and bool(_ROOTED.fullmatch(given) or _IN_A_FOLDER.fullmatch(given))


def _target_of(element: Element, base: str, is_any_tag: bool = False) -> str:
    """Give where a click on an element leads, also if a script would take the visitor there."""
    href = ""
    if is_any_tag or element.tag in _LINK_TAGS:
        href = element.get("href").strip()
    address = href and resolve_url(unmask_link(href, element.get("data-cfemail")), base)
    if address and href not in ("#", "#!"):
        return address
    return scripted_address(element, base) or ""


def _picture_of(element: Element, base: str) -> str:
    if element.tag == "img":
        return image_address(element, base) or ""
    return background_address(element, base) or ""


def _source_of(image: Element, base: str) -> str:
    """Give an image's `src`, or, where that is a placeholder, what a script would put there."""
    offered = list(image_addresses(image, base))
    stated = resolve_web_url(image.get("src"), base)
    if stated and stated in offered and not any(map(image.get, LAZY_SOURCES)):
        return stated
    return next(iter(offered), "")


def words_of(page: Page, element: Element) -> str:
    return " ".join(page.text[element.start : min(element.end, element.start + LONGEST_DESCRIPTION)].split())


def hints_of(page: Page, element: Element) -> str:
    """Gather what describes an element to those who point at it, and the names of its icons."""
    hints: list[str] = []
    describing = [element]
    if element.tag in _LINK_TAGS:
        describing = list(islice(element.descendants(), MOST_DESCRIBING))
    for inner in describing:
        hints += filter(None, map(inner.attributes.get, _DESCRIBING))
        if inner.tag == "title":
            hints.append(page.raw.get(inner, ""))
        if inner.tag in ("meta", "input"):
            hints.append(inner.get("name"))
        if inner is not element and inner.start == inner.end:
            file = inner.get("src") or inner.get("href") or inner.get("xlink:href")
            hints += [*sorted(inner.classes), "" if file.startswith("data:") else file.rpartition("/")[2]]
    return plain_line(" ".join(hints))[:LONGEST_DESCRIPTION]


def step_of(element: Element) -> str:
    return _step(element.tag, element.classes)


@lru_cache(maxsize=4096)
def _step(tag: str, classes: frozenset[str]) -> str:
    return " ".join([tag, *sorted(classes)])


# A whole page


def page_elements(page: Page) -> list[Element]:
    """List a page's elements by their numbers. Those that come and go with advertisements have none."""
    return page.derive(_list_elements)


def _list_elements(page: Page) -> list[Element]:
    elements = []
    stack = [page.root]
    while stack:
        element = stack.pop()
        elements.append(element)
        for inner in reversed(element.content):
            if isinstance(inner, Element) and inner.tag not in UNNUMBERED:
                stack.append(inner)
    return elements


def element_numbers(page: Page) -> dict[Element, int]:
    return page.derive(_number_elements)


def _number_elements(page: Page) -> dict[Element, int]:
    return {element: number for number, element in enumerate(page_elements(page))}


def page_values(page: Page, text_part: str, parts: Iterable[str]) -> Values:
    """Give the values that these parts name, as far as the page has them. `text_part` is what its text is called."""
    elements = page_elements(page)
    values = {}
    for part in parts:
        number, attribute = split_part(part)
        if number >= len(elements):
            continue
        element = elements[number]
        text, address = read_attribute(page, element, attribute)
        if text:
            words = words_of(page, element)
            place = (text_part, *stretch_of(element))
            values[part] = AttributeValue(
                attribute, text, address, words, hints_of(page, element), way=(step_of(element),), place=place
            )
    return values


def useful_values(page: Page, text_part: str) -> Values:
    """Give all the values of a page that a person may want."""
    if "useful values" not in page.found:
        parts = []
        for number, element in enumerate(page_elements(page)):
            attributes = [*useful_attributes(element), *_useful_pieces(element)]
            parts += [attribute_part(number, attribute) for attribute in attributes]
        page.found["useful values"] = page_values(page, text_part, parts)
    values: Values = page.found["useful values"]
    return values


def stretch_of(element: Element) -> tuple[int, int]:
    """Give where an element stands in the text. An icon has the nearest character of the element around it."""
    holder = next((outer for outer in element.ancestors() if outer.start < outer.end), element)
    if holder is element:
        return element.start, element.end
    if element.start <= holder.start:
        return holder.start, holder.start + 1
    end = min(element.start, holder.end)
    return end - 1, end


def parts_with(page: Page, attributes: Collection[str]) -> Iterator[str]:
    """Name each value of these attributes that the page may have."""
    for number, element in enumerate(page_elements(page) if attributes else ()):
        for attribute in attributes:
            if may_have(element, attribute):
                yield attribute_part(number, attribute)


def may_have(element: Element, attribute: str) -> bool:
    if attribute in (WORDS, PICTURE):
        return bool(element.attributes)
    return whole_of(attribute) in element.attributes or (attribute == "src" and element.tag == "img")
