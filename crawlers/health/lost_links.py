"""Finds a link, picture or attribute that a source still has for a record, but that is no longer read."""

from collections.abc import Collection

from crawlers.attribute_values.elements import useful_values
from crawlers.extractor import Extractor
from crawlers.facts import Facts
from crawlers.formats import Page, Row
from crawlers.formats.attributes import AttributeValue
from crawlers.identity.field_links import without_any_tokens
from crawlers.list_fields import split_items
from crawlers.patterns.marks import PAGE, quote


def find_lost_link(
    extractor: Extractor, known: Facts, read: Facts, row: Row, page: Page | None, tokens: Collection[str] = ()
) -> str:
    """Say which field is lost, or nothing if none is. `page` is the one that the row was cut out of, if it was."""
    lost = [name for name in extractor.attributes.fields if name in known.text and name not in read.text]
    if not lost:
        return ""
    present = {without_any_tokens(value.address or value.text, tokens) for value in _values_at(row, page)}
    # One that another field has now was given another name by the source.
    for text in (*read.text.values(), *read.values.values()):
        present -= {without_any_tokens(item, tokens) for item in split_items(text)}
    for name in lost:
        text = known.values.get(name, "") if extractor.types[name] == "link" else known.text[name]
        for item in split_items(text):
            if without_any_tokens(item, tokens) in present:
                return f"The {name} {quote(item)} is still there, but would now be left out."
    return ""


def _values_at(row: Row, page: Page | None) -> list[AttributeValue]:
    if page is None:
        return list(row.attributes.values())
    start, end = row.place or (0, len(page.text))
    values = useful_values(page, PAGE).values()
    return [value for value in values if value.place and start <= value.place[1] < end]
