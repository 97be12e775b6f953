"""One RSS item or Atom entry to a row. Feeds mix the dialects, so one reader serves them all."""

from lxml.etree import _Element

from crawlers.formats.document import Row
from crawlers.formats.feed.xml_names import item_child_name, namespace_of
from crawlers.formats.limits import MAX_PARTS, too_many_parts
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.markup import html_to_text, to_plain_text
from crawlers.formats.parts import OtherTexts, add_other_parts, listed, main_parts
from crawlers.formats.text import drop_controls
from crawlers.formats.timestamps import parse_timestamp
from crawlers.formats.xml_links import (
    RDF_ABOUT,
    Children,
    attached_picture,
    base_of,
    permalink,
    picture_within,
    take_link,
)
from crawlers.formats.xml_text import Reader, collect_texts, prose_of, text_of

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


def read_item(item: _Element, outer_base: str) -> Row:
    tag = item.tag
    home = namespace_of(tag)
    base = base_of(item, outer_base)
    children = _children_by_name(item, home)
    prose: list[_Element] = []
    # RSS descriptions are HTML by custom. Atom's are text unless they say otherwise, which many forget.
    untyped = to_plain_text if tag.endswith("entry") else html_to_text
    parts = main_parts(
        _take_text(children, _TITLES),
        _take_prose(children, _SUMMARIES, untyped, prose),
        _take_prose(children, _CONTENTS, untyped, prose),
        _take_categories(children),
        _take_authors(children),
        _take_text(children, _DATES),
    )
    link = take_link(children, base)
    guid, link = _take_guid(item, children, link, base)
    image = attached_picture(children, base) or _picture_in_prose(prose, base)
    published = parse_timestamp(parts["published"]) if "published" in parts else None
    if children:
        add_other_parts(parts, _other_texts(children, home, parts))
    return Row(parts, link, published, guid, image)


def _children_by_name(item: _Element, home: str) -> Children:
    children: Children = {}
    for child in item:
        children.setdefault(item_child_name(child.tag, child.prefix, home), []).append(child)
        if len(children) > MAX_PARTS:
            raise too_many_parts()
    # A media group only wraps what could as well stand in the item itself.
    for group in children.pop("media:group", ()):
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
        if name in children and (text := text_of(_take_first(children, name))):
            return text
    return ""


def _take_prose(children: Children, names: tuple[str, ...], untyped: Reader, taken: list[_Element]) -> str:
    for name in names:
        if name in children:
            taken.append(_take_first(children, name))
            if text := prose_of(taken[-1], untyped):
                return text
    return ""


def _take_categories(children: Children) -> str:
    texts = []
    for name in _CATEGORIES:
        if name in children:
            texts += [_category(element) for element in children.pop(name)]
    return listed(texts) if texts else ""


def _category(element: _Element) -> str:
    if len(element):
        return listed([to_plain_text(str(text)) for text in element.itertext()])
    return text_of(element) or to_plain_text(element.get("label") or element.get("term") or "")


def _take_authors(children: Children) -> str:
    for name in _AUTHORS:
        if name in children and (authors := listed([_person(element) for element in children.pop(name)])):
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
    """The guid and the link, which the guid supplies if the item has no other."""
    for name in _GUIDS:
        if name in children:
            element = _take_first(children, name)
            if guid := _as_written(element.text):
                return guid, link or permalink(element, base)
    about = _as_written(item.get(RDF_ABOUT))
    return about or None, link or (resolve_url(about, base) if is_web_address(about) else None)


def _as_written(text: str | None) -> str:
    text = (text or "").strip()
    return text if text.isprintable() else drop_controls(text).strip()


def _picture_in_prose(prose: list[_Element], base: str) -> str | None:
    for element in prose:
        if address := picture_within(element, base):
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
