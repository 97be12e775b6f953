"""A feed reader's subscriptions. Its folders and categories become tags."""

import re
from collections.abc import Iterator
from typing import cast

from lxml import etree

from crawlers.definition import MAX_NAME_LENGTH, clean_name, clean_tags
from crawlers.errors import FieldmarkError
from crawlers.formats import UnreadableDocument
from crawlers.formats.text import plain_line
from crawlers.formats.xml_tree import parse_xml
from crawlers.source_lists.model import Line, Source, Unusable, address_in, check_decoded, shown


def opml_lines(text: str) -> Iterator[Line]:
    start = re.search(r"<opml\b", text)
    if start is None:
        raise FieldmarkError("This is XML or HTML, but not OPML. To follow one feed or page, add its address instead.")
    try:
        root = parse_xml(text, start.start())
    except UnreadableDocument:
        raise FieldmarkError("The OPML file is damaged or cut off. Export it again.") from None
    lines_before = text.count("\n", 0, start.start())
    for outline in root.iter("{*}outline"):
        line = lines_before + cast(int, outline.sourceline)
        if _address(outline) or not len(outline):
            try:
                yield _source(line, outline)
            except FieldmarkError as error:
                yield Unusable(line, str(error))


def _source(line: int, outline: etree._Element) -> Source:
    title, address = _title(outline), _address(outline)
    if not address:
        raise FieldmarkError(f"The entry {shown(title)} has no address.")
    folders = [_title(folder) for folder in outline.iterancestors("{*}outline") if not _address(folder)]
    labels = ",".join([*reversed(folders), _attribute(outline, "category").replace("/", ",")])
    check_decoded(address, title, labels)
    name = "".join(letter for letter in title if letter.isprintable() or letter in "\u200c\u200d")[:MAX_NAME_LENGTH]
    return Source(line, address_in(address), clean_name(name) if name.strip() else "", tags=clean_tags(labels))


def _address(outline: etree._Element) -> str:
    return _attribute(outline, "xmlurl") or _attribute(outline, "url") or _attribute(outline, "htmlurl")


def _title(outline: etree._Element) -> str:
    return _attribute(outline, "text") or _attribute(outline, "title")


def _attribute(outline: etree._Element, name: str) -> str:
    """Readers differ in how they capitalise `xmlUrl`."""
    return next((plain_line(str(value)) for key, value in outline.items() if key.lower() == name), "")
