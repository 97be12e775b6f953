"""The reader of RSS and Atom. Feeds mix the dialects, so one reader serves them all."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from lxml.etree import _Element, tostring

from crawlers.formats import limits
from crawlers.formats.attributes import RowMarkup
from crawlers.formats.document import Document, Row, cut_off
from crawlers.formats.feed.xml_elements import (
    TextReader,
    collect_texts,
    item_child_name,
    local_name,
    namespace_of,
    prose_of,
    text_of,
    usual_prefix,
)
from crawlers.formats.limits import MAX_PARTS, too_many_parts
from crawlers.formats.links import first_picture, is_web_address, picture, resolve_url
from crawlers.formats.parts import OtherTexts, add_other_parts, listed, main_parts, with_commas
from crawlers.formats.raw import RawDocument, Signature, find_signature
from crawlers.formats.text import drop_controls, html_to_text, plain_line, to_plain_text
from crawlers.formats.timestamps import parse_timestamp
from crawlers.formats.xml_tree import parse_xml

_ONLY_A_PROLOG = re.compile(r"<\?xml[^<>]*+(?:>\s*+(?:<[?!][^<>]*+>\s*+)*+(?:<[^<>]*+)?)?")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ITEMS = ("item", "entry", "atom:entry")

# The elements that can fill each main part, best first. One that is not used becomes a part of its own.
_TITLES = ("title", "dc:title", "atom:title", "dcterms:title", "media:title", "itunes:title")
_SUMMARIES = ("summary", "dc:description", "atom:summary", "dcterms:abstract", "itunes:summary", "media:description")
_CONTENTS = ("content:encoded", "content", "atom:content", "xhtml:body", "body", "fullitem", "summary")
_CATEGORIES = ("category", "dc:subject", "atom:category")
_AUTHORS = ("author", "dc:creator", "atom:author", "dc:author", "itunes:author")
_PUBLISHED = ("pubDate", "published", "atom:published", "issued", "dcterms:issued", "dc:date")
_DATES = (*_PUBLISHED, "created", "dcterms:created", "updated", "atom:updated", "modified", "dcterms:modified")
_GUIDS = ("guid", "id", "atom:id")
_STAND_INS = frozenset(_TITLES + _SUMMARIES + _CONTENTS + _AUTHORS + _DATES)

# An item's child elements by name.
Children = dict[str, list[_Element]]

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_ODATA_PROPERTIES = "{http://schemas.microsoft.com/ado/2007/08/dataservices/metadata}properties"
_RDF_ABOUT = _RDF + "about"
_ADDRESS_ATTRIBUTES = ("url", "href", "src", "resource", _RDF + "resource")
_PICTURES = ("image", "itunes:image", "media:thumbnail")
_FILES = ("enclosure", "enc:enclosure", "media:content")
_PICTURE_HOLDERS = frozenset(_PICTURES + _FILES)
_PICTURE_ENDINGS = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


def read_xml_feed(raw: RawDocument) -> Document | None:
    if raw.signature not in (Signature.XML_FEED, None):
        return None
    signature, start = find_signature(raw.text)
    if _ONLY_A_PROLOG.fullmatch(raw.text, start):
        raise cut_off()
    if signature is not Signature.XML_FEED:
        return None
    return _read_tree(parse_xml(raw.text, start), raw.url, raw.fetched_at)


def _read_tree(root: _Element, url: str, fetched_at: datetime) -> Document | None:
    channel = next((child for child in root if local_name(child.tag).lower() == "channel"), root)
    home = namespace_of(channel.tag)
    items = list(islice(_items(root, home, url), limits.MAX_ROWS + 1))
    limits.check_row_count(len(items))
    if not items and channel is root and usual_prefix(home) != "atom":
        return None  # Other XML has a root called "feed" or "RDF" too.
    details = _details(channel, home)
    language = details.get("language") or details.get("dc:language") or channel.get(_XML_LANG) or root.get(_XML_LANG)
    return Document(
        rows=[_read_item(item, base) for item, base in items],
        url=url,
        fetched_at=fetched_at,
        title=details.get("title") or details.get("dc:title", ""),
        language=plain_line(language or "") or None,
    )


def _items(parent: _Element, home: str, outer_base: str) -> Iterator[tuple[_Element, str]]:
    """Yield each item with the base address around it. RSS 1.0 has them beside the channel, the others inside it."""
    base = _base_of(parent, outer_base)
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


def _read_item(item: _Element, outer_base: str) -> Row:
    tag = item.tag
    home = namespace_of(tag)
    base = _base_of(item, outer_base)
    children = _children_by_name(item, home)
    prose: list[_Element] = []
    # RSS descriptions are HTML by custom. Atom's are text unless they say otherwise, which many forget.
    untyped = to_plain_text if tag.endswith("entry") else html_to_text
    categories = _take_categories(children)
    parts = main_parts(
        _take_text(children, _TITLES),
        _take_prose(children, _SUMMARIES, untyped, prose),
        _take_prose(children, _CONTENTS, untyped, prose),
        listed(categories),
        _take_authors(children),
        _take_text(children, _DATES),
    )
    link = _take_link(children, base)
    guid, link = _take_guid(item, children, link, base)
    image = _attached_picture(children, base) or _picture_in_prose(prose, base)
    published = None
    if "published" in parts:
        published = parse_timestamp(parts["published"])
    if children:
        add_other_parts(parts, _other_texts(children, home, parts))
    return Row(
        parts,
        link,
        published,
        guid,
        image,
        unbroken=with_commas(categories),
        markup=RowMarkup(base, tuple(map(_html_of, prose))),
    )


def _html_of(prose: _Element) -> str:
    if len(prose):
        return tostring(prose, encoding="unicode", with_tail=False, method="html")
    return prose.text or ""


def _children_by_name(item: _Element, home: str) -> Children:
    children: Children = {}
    for child in item:
        children.setdefault(item_child_name(child.tag, child.prefix, home), []).append(child)
        if len(children) > MAX_PARTS:
            raise too_many_parts()
    # A media group only wraps what could as well stand in the item itself, and so do the properties of OData.
    groups = children.pop("media:group", [])
    for content in children.get("content", ()):
        groups += content.iterchildren(_ODATA_PROPERTIES)
    for group in groups:
        for child in group:
            children.setdefault(item_child_name(child.tag, child.prefix, home), []).append(child)
    return children


def _take_first(children: Children, name: str) -> _Element:
    elements = children[name]
    if len(elements) == 1:
        del children[name]
    return elements.pop(0)


def _take_text(children: Children, names: tuple[str, ...]) -> str:
    for name in names:
        if name in children:
            text = text_of(_take_first(children, name))
            if text:
                return text
    return ""


def _take_prose(children: Children, names: tuple[str, ...], untyped: TextReader, taken: list[_Element]) -> str:
    """Take the first of these elements that has text. All that were tried go to `taken`, as they may hold a picture."""
    for name in names:
        if name in children:
            element = _take_first(children, name)
            taken.append(element)
            text = prose_of(element, untyped)
            if text:
                return text
    return ""


def _take_categories(children: Children) -> list[str]:
    texts = []
    for name in _CATEGORIES:
        if name in children:
            texts += [text for element in children.pop(name) for text in _category(element)]
    return texts


def _category(element: _Element) -> list[str]:
    if len(element):
        return [to_plain_text(str(text)) for text in element.itertext()]
    return [text_of(element) or to_plain_text(element.get("label") or element.get("term") or "")]


def _take_authors(children: Children) -> str:
    for name in _AUTHORS:
        if name in children:
            authors = listed([_person(element) for element in children.pop(name)])
            if authors:
                return authors
    return ""


def _person(element: _Element) -> str:
    if len(element):
        for tag in ("{*}name", "{*}email"):
            for detail in element.iter(tag):
                if text := text_of(detail):
                    return text
    return text_of(element)


def _take_guid(item: _Element, children: Children, link: str | None, base: str) -> tuple[str | None, str | None]:
    """Give the guid and the link, which the guid supplies if the item has no other."""
    for name in _GUIDS:
        if name in children:
            element = _take_first(children, name)
            guid = _as_written(element.text)
            if guid:
                return guid, link or _permalink(element, base)
    about = _as_written(item.get(_RDF_ABOUT))
    if not link and is_web_address(about):
        link = resolve_url(about, base)
    return about or None, link


def _as_written(text: str | None) -> str:
    text = (text or "").strip()
    if text.isprintable():
        return text
    return drop_controls(text).strip()


def _picture_in_prose(prose: list[_Element], base: str) -> str | None:
    for element in prose:
        if address := _picture_within(element, base):
            return address
    return None


def _other_texts(children: Children, home: str, parts: dict[str, str]) -> OtherTexts:
    others: OtherTexts = {}
    for name, elements in children.items():
        for element in elements:
            collect_texts(element, name, home, others)
        if name in _STAND_INS and name in others:
            others[name] = [text for text in others[name] if text not in parts.values()]
    return others


def _base_of(element: _Element, outer_base: str) -> str:
    own = element.get(_XML_BASE)
    if not own:
        return outer_base
    return resolve_url(own, outer_base) or outer_base


def _take_link(children: Children, base: str) -> str | None:
    """Take the links out of `children`, but leaves Atom's enclosures there under RSS's name for them."""
    best = other_format = None
    for link in children.pop("link", []) + children.pop("atom:link", []):
        if not link.keys():
            best = best or resolve_url(link.text, base)
            continue
        relation = link.get("rel", "").rpartition("/")[2].strip().lower()
        if relation in ("enclosure", "related", "via"):
            children.setdefault(relation, []).append(link)
        elif relation in ("", "alternate"):
            address = resolve_url(link.get("href") or link.text, _base_of(link, base))
            if "html" in link.get("type", "html").lower():
                best = best or address
            else:
                other_format = other_format or address
    return best or other_format


def _permalink(guid: _Element, base: str) -> str | None:
    """Give a guid as a link. By RSS it is one unless it says otherwise, but many that do not say are mere numbers."""
    address = (guid.text or "").strip()
    claim = next((guid.get(key, "").lower() for key in guid.keys() if key.lower() == "ispermalink"), None)  # noqa: SIM118
    if claim != "false" and (is_web_address(address) or (claim == "true" and address.startswith("/"))):
        return resolve_url(address, _base_of(guid, base))
    return None


def _attached_picture(children: Children, base: str) -> str | None:
    if _PICTURE_HOLDERS.isdisjoint(children):
        return None
    addresses = (resolve_url(_address(element), _base_of(element, base)) for element in _pictures(children))
    return next(filter(None, addresses), None)


def _pictures(children: Children) -> Iterator[_Element]:
    """Yield the full-size files first, then thumbnails."""
    files = [element for name in _FILES for element in children.get(name, ())]
    yield from filter(_is_picture, files)
    for name in _PICTURES:
        yield from children.get(name, ())
    for file in files:
        yield from file.iterchildren("{*}thumbnail")


def _is_picture(file: _Element) -> bool:
    kind = file.get("medium") or file.get("type")
    if kind:
        return kind.lower().startswith("image")
    return _address(file).partition("?")[0].lower().endswith(_PICTURE_ENDINGS)


def _address(element: _Element) -> str:
    for attribute in _ADDRESS_ATTRIBUTES:
        address = element.get(attribute)
        if address:
            return address
    text = (element.findtext("{*}url") or element.text or "").strip()
    if " " in text:
        return ""  # Words are a caption, not a relative address.
    return text


def _picture_within(prose: _Element, base: str) -> str | None:
    if not len(prose):
        return first_picture(prose.text or "", _base_of(prose, base))
    for image in prose.iter("{*}img"):
        attributes = {name: image.get(name, "") for name in ("src", "width", "height", "style", "class", "alt")}
        if address := picture(attributes, _base_of(prose, base)):
            return address
    return None
