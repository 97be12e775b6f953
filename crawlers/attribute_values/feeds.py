"""The attribute values of a feed's row. Stored marks depend on the order in which they are numbered."""

import re
from dataclasses import replace
from itertools import islice

from crawlers.attribute_values.elements import Values
from crawlers.attribute_values.rows import LONGEST_LABEL, row_elements, row_values
from crawlers.formats import Element, Page, Row, UnreadableDocument
from crawlers.formats.attributes import OWN_LINK, WORDS, AttributeValue, RowMarkup, attribute_part, split_part
from crawlers.formats.html.parsing import parse_page
from crawlers.formats.links import resolve_url
from crawlers.formats.parts import MAIN_PARTS
from crawlers.visible.descriptions import descriptions_by_part, with_looks

MOST_IN_A_FEED_ROW = 150

_WRITTEN_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
_PATH = re.compile(r"/\S+")
_FILE_PARTS = frozenset(("enclosure", "enc:enclosure", "media:content", "media:thumbnail", "related", "via"))


def with_attribute_values(row: Row) -> Row:
    """Give a feed's row the values in its descriptions, and its enclosures and other written addresses as links."""
    if row.attributes or row.place:
        return row
    markup = row.markup or RowMarkup("", ())
    values: Values = {}
    count = 0
    descriptions = descriptions_by_part(row, markup)
    parts = list(row.parts.items())
    if row.is_data:
        # Its many addresses can be marked as values, and must leave room for the links in its HTML.
        parts.sort(key=lambda entry: not descriptions.get(entry[0]))
    for part, text in parts:
        found = _values_in_html(descriptions.get(part, ""), markup.base, part, text)
        linked = {value.address for element in found for value in element}
        written = _written_links(part, text, markup.base)
        for element in [*found, *(link for link in written if link[0].address not in linked)]:
            values |= {attribute_part(count, value.attribute): value for value in element}
            count += 1
    if row.link and row.parts:
        place = (next(iter(row.parts)), 0, 0)
        values[attribute_part(count, OWN_LINK)] = AttributeValue(
            OWN_LINK, row.link, row.link, way=("link",), place=place
        )
    return replace(with_looks(row), attributes=dict(islice(values.items(), MOST_IN_A_FEED_ROW)))


def may_have_attributes(html: str) -> bool:
    return "<" in html and "=" in html


def _values_in_html(html: str, base: str, part: str, text: str) -> list[list[AttributeValue]]:
    """Give the values of each element that has any. `text` is the plain text that was made of the HTML."""
    if not may_have_attributes(html):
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
    is_address = part in _FILE_PARTS or (part not in MAIN_PARTS and _PATH.fullmatch(text))
    pattern = re.compile(".+") if is_address else _WRITTEN_ADDRESS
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
