"""Finds the attribute values of a page, of one of its rows, and of a feed's row.

An element's number counts through the whole page in a mark, and through its row in a row. Stored marks depend on how
a page's elements are numbered.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from crawlers.formats import Element, Page, Row, UnreadableDocument
from crawlers.formats.attributes import PICTURE, WORDS, AttributeValue, attribute_part, split_part
from crawlers.formats.html.parsing import BLOCKS, parse_page
from crawlers.formats.html.scripted_links import scripted_address
from crawlers.formats.links import resolve_url, resolve_web_url
from crawlers.formats.masked import unmask_link
from crawlers.formats.text import plain_line
from crawlers.viewing.addresses import background_address, image_address, image_addresses
from crawlers.visible.descriptions import descriptions_by_part, with_looks
from crawlers.visible.text import visible_text_of

# By part.
Values = dict[str, AttributeValue]

# A longer value is a program's data, and no field.
LONGEST_VALUE = 4000
LONGEST_DESCRIPTION = 120
LONGEST_LABEL = 40
LONGEST_LINE = 400
# How many of the elements within a link may describe it.
MOST_DESCRIBING = 6
# How many steps of its way a value keeps, counted from its element.
LONGEST_WAY = 12
MOST_IN_A_FEED_ROW = 150

LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")

_UNNUMBERED = frozenset(("script", "style", "link"))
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
_DESCRIBING = ("title", "aria-label", "alt", "data-original-title", "data-tooltip", "itemprop", "property", "data-icon")
_WRITTEN_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
_FILE_PARTS = frozenset(("enclosure", "enc:enclosure", "media:content", "media:thumbnail", "related", "via"))


class RowElement(NamedTuple):
    """An element as its row sees it."""

    element: Element
    way: tuple[str, ...]
    column: int | None
    # Its label begins no earlier than this.
    earliest: int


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


def _is_address(attribute: str, given: str) -> bool:
    if attribute in _ADDRESSES:
        return True
    if _ADDRESS_NAME.fullmatch(attribute):
        return bool(_RELATIVE.fullmatch(given))
    return attribute not in ("title", "alt", "aria-label") and bool(_ROOTED.fullmatch(given))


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


def _words_of(page: Page, element: Element) -> str:
    return " ".join(page.text[element.start : min(element.end, element.start + LONGEST_DESCRIPTION)].split())


def _hints_of(element: Element) -> str:
    """Gather what describes an element to those who point at it, and the names of its icons."""
    hints = []
    describing = [element]
    if element.tag in _LINK_TAGS:
        describing = list(islice(element.descendants(), MOST_DESCRIBING))
    for inner in describing:
        hints += [inner.get(name) for name in _DESCRIBING]
        if inner.tag in ("meta", "input"):
            hints.append(inner.get("name"))
        if inner is not element and inner.start == inner.end:
            file = inner.get("src") or inner.get("href") or inner.get("xlink:href")
            hints += [*sorted(inner.classes), "" if file.startswith("data:") else file.rpartition("/")[2]]
    return plain_line(" ".join(hints))[:LONGEST_DESCRIPTION]


# A whole page


def page_elements(page: Page) -> list[Element]:
    """List a page's elements by their numbers. Those that come and go with advertisements have none."""
    if "elements" not in page.found:
        elements = []
        stack = [page.root]
        while stack:
            element = stack.pop()
            elements.append(element)
            for inner in reversed(element.content):
                if isinstance(inner, Element) and inner.tag not in _UNNUMBERED:
                    stack.append(inner)
        page.found["elements"] = elements
    numbered: list[Element] = page.found["elements"]
    return numbered


def element_numbers(page: Page) -> dict[Element, int]:
    if "element numbers" not in page.found:
        page.found["element numbers"] = {element: number for number, element in enumerate(page_elements(page))}
    numbers: dict[Element, int] = page.found["element numbers"]
    return numbers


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
            words = _words_of(page, element)
            place = (text_part, *stretch_of(element))
            values[part] = AttributeValue(
                attribute, text, address, words, _hints_of(element), way=(step_of(element),), place=place
            )
    return values


def useful_values(page: Page, text_part: str) -> Values:
    """Give all the values of a page that a person may want."""
    if "useful values" not in page.found:
        parts = []
        for number, element in enumerate(page_elements(page)):
            parts += [attribute_part(number, attribute) for attribute in useful_attributes(element)]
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
            if _may_have(element, attribute):
                yield attribute_part(number, attribute)


def _may_have(element: Element, attribute: str) -> bool:
    if attribute in (WORDS, PICTURE):
        return bool(element.attributes)
    return attribute in element.attributes or (attribute == "src" and element.tag == "img")


# A row of a page


def row_elements(row: Element) -> list[RowElement]:
    """List the elements in a row, in the page's order."""
    listed = []
    stack = [RowElement(child, (step_of(child),), child.column, row.start) for child in reversed(_top_elements(row))]
    while stack:
        outer = stack.pop()
        listed.append(outer)
        for child in reversed(outer.element.children):
            if child.tag not in _UNNUMBERED:
                column = outer.column if child.column is None else child.column
                earliest = outer.earliest if child.column is None else child.start
                stack.append(RowElement(child, (*outer.way, step_of(child))[-LONGEST_WAY:], column, earliest))
    return listed


def step_of(element: Element) -> str:
    return _step(element.tag, element.classes)


@lru_cache(maxsize=4096)
def _step(tag: str, classes: frozenset[str]) -> str:
    return " ".join([tag, *sorted(classes)])


def _top_elements(row: Element) -> list[Element]:
    """A row that is a line also has the icons at its two ends, which lie just outside its text."""
    container = row.parent
    if container is None or any(child.tag in BLOCKS for child in row.children):
        return row.children
    near = list(container.children_between(row.start - 2, row.end + 1))
    leading = [child for child in near if child.start == child.end == max(0, row.start - 1)]
    trailing = [child for child in near if child.start == child.end == row.end]
    icons_before = list(takewhile(_is_within_line, reversed(leading)))
    if len(icons_before) == len(leading) and row.start > container.start:
        # With no line break among them, they end the text before.
        icons_before = []
    return list(dict.fromkeys([*reversed(icons_before), *row.children, *takewhile(_is_within_line, trailing)]))


def _is_within_line(element: Element) -> bool:
    return element.tag != "br" and element.tag not in BLOCKS


def row_values(page: Page, elements: Sequence[RowElement], attributes: Collection[str] | None) -> Values:
    """Give the values of these attributes among a row's elements. None stands for all that are useful."""
    totals = Counter((one.way, one.column) for one in elements)
    seen: Counter[tuple[tuple[str, ...], int | None]] = Counter()
    values = {}
    labels = _Labels(page, elements)
    for number, (element, way, column, earliest) in enumerate(elements):
        before = seen[way, column]
        seen[way, column] += 1
        for attribute in useful_attributes(element) if attributes is None else attributes:
            if not _may_have(element, attribute):
                continue
            text, address = read_attribute(page, element, attribute)
            if text:
                values[attribute_part(number, attribute)] = AttributeValue(
                    attribute,
                    text,
                    address,
                    words=_words_of(page, element),
                    hints=_hints_of(element),
                    label=labels.label_of(element, earliest),
                    way=way,
                    column=column,
                    before=before,
                    after=totals[way, column] - before - 1,
                )
    return _with_twins_words(values)


def _with_twins_words(values: Values) -> Values:
    """Describe an icon by the words of the link beside it that leads to the same address."""
    words = {value.address: value.words for value in values.values() if value.address and value.words}
    described = dict(values)
    for part, value in values.items():
        if not value.words and value.address in words:
            described[part] = replace(value, hints=f"{words[value.address]} {value.hints}"[:LONGEST_DESCRIPTION])
    return described


class _Labels:
    """Finds the text that says what an element is, as in "Agenda (PDF)" with a link on "PDF"."""

    def __init__(self, page: Page, elements: Sequence[RowElement]) -> None:
        self._text = page.text
        self._links = sorted(self._stretch(one.element) for one in elements if one.element.tag == "a")

    def label_of(self, element: Element, earliest: int) -> str:
        """Give the text before it on its line, or after it if the line opens with a link, or else the term above."""
        start, end = self._stretch(element)
        reach = max(earliest, start - LONGEST_LINE)
        line_start = max(reach, self._text.rfind("\n", reach, start) + 1)
        earlier = self._links[bisect_left(self._links, (line_start, 0)) : bisect_left(self._links, (start, end))]
        first_start = earlier[0][0] if earlier else start
        if _has_letters(self._text[line_start:first_start]):
            return self._text[max(earlier[-1][1] if earlier else line_start, start - LONGEST_LABEL) : start].strip()

        later = bisect_right(self._links, (start, end))
        limit = self._links[later][0] if later < len(self._links) else len(self._text)
        following = self._text[end : min(limit, end + LONGEST_LABEL)].partition("\n")[0].strip()
        if element.tag == "a" and _has_letters(following):
            return following
        above = self._text[max(earliest, line_start - LONGEST_LABEL) : line_start].rstrip().rpartition("\n")[2]
        if above.endswith((":", "：")) or _block_around(element).tag == "dd":
            return above
        return ""

    def _stretch(self, element: Element) -> tuple[int, int]:
        """An icon has the place of the text before it, which may be on the line above."""
        start = element.start
        if start < element.end or not self._text.startswith("\n", start) or element.parent is None:
            return start, element.end
        beside = takewhile(lambda one: one is not element, element.parent.children_between(start - 1, start + 1))
        if _block_around(element).start > start or any(one.tag == "br" and one.start == start for one in beside):
            return start + 1, start + 1
        return start, start


def _block_around(element: Element) -> Element:
    return next((outer for outer in element.ancestors() if outer.tag in BLOCKS), element)


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


# A row of a feed


def with_attribute_values(row: Row) -> Row:
    """Give a feed's row the values in its descriptions, and its enclosures and other written addresses as links."""
    if row.markup is None:
        return row
    values: Values = {}
    count = 0
    descriptions = descriptions_by_part(row, row.markup)
    for part, text in row.parts.items():
        found = _values_in_html(descriptions.get(part, ""), row.markup.base, part, text)
        linked = {value.address for element in found for value in element}
        written = _written_links(part, text, row.markup.base)
        for element in [*found, *(link for link in written if link[0].address not in linked)]:
            values |= {attribute_part(count, value.attribute): value for value in element}
            count += 1
    return replace(with_looks(row), attributes=dict(islice(values.items(), MOST_IN_A_FEED_ROW)), markup=None)


def _values_in_html(html: str, base: str, part: str, text: str) -> list[list[AttributeValue]]:
    """Give the values of each element that has any. `text` is the plain text that was made of the HTML."""
    if "=" not in html:
        return []
    try:
        page = parse_page(html, base)
    except UnreadableDocument:
        return []
    elements = row_elements(next(page.elements("body"), page.root))
    by_number: dict[int, list[AttributeValue]] = {}
    for name, value in islice(row_values(page, elements, None).items(), MOST_IN_A_FEED_ROW):
        number, _ = split_part(name)
        start, end = _place_in(text, page, elements[number].element)
        by_number.setdefault(number, []).append(replace(value, way=(part, *value.way), place=(part, start, end)))
    return list(by_number.values())


def _place_in(text: str, page: Page, element: Element) -> tuple[int, int]:
    """Find an element in a feed's own plain text, which is nearly that of the parsed HTML."""
    words = page.text_of(element)
    start = text.find(words, max(0, element.start - abs(len(page.text) - len(text))))
    if text.startswith(words, element.start):
        start = element.start
    if start < 0:
        start = min(element.start, len(text))
        return start, start
    return start, start + len(words)


def _written_links(part: str, text: str, base: str) -> list[list[AttributeValue]]:
    pattern = re.compile(".+") if part in _FILE_PARTS else _WRITTEN_ADDRESS
    matches = list(islice(pattern.finditer(text), MOST_IN_A_FEED_ROW))
    links = []
    for number, match in enumerate(matches):
        address = resolve_url(match[0], base)
        if not address:
            continue
        link = AttributeValue(
            WORDS,
            address,
            address,
            label=text[max(0, match.start() - LONGEST_LABEL) : match.start()].rpartition("\n")[2].strip(),
            way=(part,),
            before=number,
            after=len(matches) - number - 1,
            place=(part, *match.span()),
        )
        links.append([link, replace(link, attribute="href")])
    return links
