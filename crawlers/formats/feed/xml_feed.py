"""An RSS or Atom tree to a document."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from lxml.etree import _Element

from crawlers.formats import limits
from crawlers.formats.document import Document
from crawlers.formats.errors import another_kind
from crawlers.formats.feed.xml_names import item_child_name, local_name, namespace_of, usual_prefix
from crawlers.formats.text import plain_line
from crawlers.formats.xml_item import read_item
from crawlers.formats.xml_links import base_of
from crawlers.formats.xml_text import text_of

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ITEMS = ("item", "entry", "atom:entry")


def read_xml_feed(root: _Element, url: str, fetched_at: datetime) -> Document:
    channel = next((child for child in root if local_name(child.tag).lower() == "channel"), root)
    home = namespace_of(channel.tag)
    items = list(islice(_items(root, home, url), limits.MAX_ROWS + 1))
    limits.check_row_count(len(items))
    if not items and channel is root and usual_prefix(home) != "atom":
        raise another_kind()
    details = _details(channel, home)
    language = details.get("language") or details.get("dc:language") or channel.get(_XML_LANG) or root.get(_XML_LANG)
    return Document(
        rows=[read_item(item, base) for item, base in items],
        url=url,
        fetched_at=fetched_at,
        title=details.get("title") or details.get("dc:title", ""),
        language=plain_line(language or "") or None,
    )


def _items(parent: _Element, home: str, outer_base: str) -> Iterator[tuple[_Element, str]]:
    """Each item with the base address around it. RSS 1.0 has them beside the channel, the others inside it."""
    base = base_of(parent, outer_base)
    for child in parent:
        name = item_child_name(child.tag, child.prefix, home)
        if name in _ITEMS:
            yield child, base
        elif len(child) and ":" not in name:
            # The channel, or a wrapper of the publisher's own invention.
            yield from _items(child, home, base)


def _details(channel: _Element, home: str) -> dict[str, str]:
    details: dict[str, str] = {}
    for child in channel.iterchildren("{*}title", "{*}language"):
        details.setdefault(item_child_name(child.tag, child.prefix, home), text_of(child))
    return details
