"""The things that a page describes in its own elements, as microdata or RDFa Lite, in the shape that JSON-LD has."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crawlers.formats import limits
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.page import Element, Page
from crawlers.formats.schema_org.json_ld import SHOWN, Node, short_name
from crawlers.formats.schema_org.things import may_be_record


class Syntax(NamedTuple):
    """The attributes in which a syntax says things."""

    scope: str
    type: str
    property: str
    ids: tuple[str, ...]
    # How the type's attribute is spelled in sources. Looking for these costs next to nothing.
    spellings: tuple[str, ...]


_MICRODATA = Syntax("itemscope", "itemtype", "itemprop", ("itemid",), ("itemtype", "itemType", "ITEMTYPE"))
_RDFA = Syntax("typeof", "typeof", "property", ("resource", "about"), ("typeof=", "typeOf="))
_ATTRIBUTE_VALUE = r"""\s*+=?\s*+(?:"([^"<>]{0,500})"|'([^'<>]{0,500})'|([^\s<>]{1,500}))"""

_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("data", "meter", "input"), "value"),
    "object": "data",
    "time": "datetime",
}
# The standard gives any property of a link its address, but authors who write itemprop="name url" mean its words too.
_ADDRESSES = frozenset(("url", "image", "contentUrl", "sameAs", "item"))
_PRICES = frozenset(("price", "lowPrice", "highPrice", "offers", "priceSpecification"))
_UNSEEN = (Look.HIDDEN, Look.STRUCK, Look.READING)
_CENTS = re.compile(r"\d\d")
# Keeps many references to empty elements from being free to follow.
_LEAST_COST = 20


def items_of(page: Page) -> list[Node]:
    """Give the items that are no other's property. A page that has only breadcrumbs and the like is not searched."""
    items: list[Node] = []
    if "chema" not in page.source:  # As in schema.org and Schema.org.
        return items
    for syntax in (_MICRODATA, _RDFA):
        if _names_a_record(page.source, syntax):
            items += _ItemReader(page, syntax).read()
    return items


def _names_a_record(source: str, syntax: Syntax) -> bool:
    for spelling in syntax.spellings:
        if spelling in source:
            values = {"".join(value) for value in re.findall(spelling + _ATTRIBUTE_VALUE, source)}
            if any(may_be_record(short_name(name)) for value in values for name in value.split()):
                return True
    return False


class _ItemReader:
    def __init__(self, page: Page, syntax: Syntax) -> None:
        self._page = page
        self._syntax = syntax
        self._appearance = appearance_of(page)
        self._allowance = limits.Allowance(limits.MAX_RECORD_TEXT, limits.page_past_limit("too much in its records"))
        scopes = [element for element in page.root.descendants() if syntax.scope in element.attributes]
        self._items = {scope: self._new_item(scope) for scope in scopes}
        self._owned: set[Element] = set()

    def read(self) -> list[Node]:
        for scope, item in self._items.items():
            self._fill(scope, item)
        return [item for scope, item in self._items.items() if scope not in self._owned]

    def _new_item(self, scope: Element) -> Node:
        types = [name for name in scope.get(self._syntax.type).split() if self._is_schema_type(name, scope)]
        item: Node = {"@type": types}
        identifier = next(filter(None, map(scope.get, self._syntax.ids)), None)
        if identifier:
            item["@id"] = identifier
        return item

    def _is_schema_type(self, name: str, scope: Element) -> bool:
        if "schema.org/" in name.lower() or name.startswith("schema:"):
            return True
        vocabularies = (above.get("vocab") for above in scope.ancestors() if "vocab" in above.attributes)
        return ":" not in name and "schema.org" in next(vocabularies, "")

    def _fill(self, scope: Element, item: Node) -> None:
        struck: Node = {}
        name_element = None
        for element, is_struck in self._properties_of(scope):
            for name in self._names_of(element):
                if is_struck and name in _PRICES:
                    self._owned.add(element)
                    continue
                value, is_shown = self._value_of(element, name)
                holder = struck if is_struck else item
                holder.setdefault(name, []).append(value)
                if is_shown:
                    item.setdefault(SHOWN, []).append(name)
                if name in ("name", "title"):
                    name_element = name_element or element
        # What is struck out counts only if nothing has replaced it, like the date of a cancelled event.
        for name, values in struck.items():
            item.setdefault(name, values)
        link = name_element and _link_of(name_element, scope)
        if link:
            item.setdefault("url", link)

    def _properties_of(self, scope: Element) -> Iterator[tuple[Element, bool]]:
        """Yield each element that gives the item a property, and whether it is struck out."""
        referred = [self._by_id[name] for name in scope.get("itemref").split() if name in self._by_id]
        waiting = [(element, False) for element in reversed([*_own_children(scope), *referred])]
        seen = {scope}
        while waiting:
            element, is_struck = waiting.pop()
            self._allowance.spend(_LEAST_COST)
            if element in seen:
                continue
            seen.add(element)
            is_struck = is_struck or self._appearance.looks.get(element) is Look.STRUCK
            if self._syntax.property in element.attributes:
                yield element, is_struck
            if element not in self._items:
                waiting += [(child, is_struck) for child in reversed(_own_children(element))]

    @cached_property
    def _by_id(self) -> dict[str, Element]:
        by_id: dict[str, Element] = {}
        for element in self._page.root.descendants():
            by_id.setdefault(element.get("id"), element)
        return by_id

    def _names_of(self, element: Element) -> list[str]:
        written = element.get(self._syntax.property).split()
        own = [name for name in written if ":" not in name or name.startswith("schema:") or "schema.org/" in name]
        return [name for name in dict.fromkeys(map(short_name, own)) if not name.startswith("@")]

    def _value_of(self, element: Element, name: str) -> tuple[Node | str, bool]:
        """Give a property's value, and whether that is the text which the page shows."""
        if element in self._items:
            self._owned.add(element)
            return self._items[element], False
        stated = _stated_value(element, name)
        if stated:
            return stated, False
        if name in _ADDRESSES:
            inner = (_stated_value(below, name) for below in self._paid_for(element.descendants()))
            return next(filter(None, inner), ""), False
        self._allowance.spend(element.end - element.start)
        return _as_html(self._text_of(element)), True

    def _paid_for(self, elements: Iterator[Element]) -> Iterator[Element]:
        for element in elements:
            self._allowance.spend(_LEAST_COST)
            yield element

    def _text_of(self, element: Element) -> str:
        """Give its text without what is unseen within it. Hiding a whole property is a usual way to state it."""
        text = self._page.text
        pieces = []
        position = element.start
        for inner in self._appearance.starting_in(element.start, element.end):
            is_whole = inner.start == element.start and inner.end >= element.end
            if is_whole or inner.start < position:
                continue
            look = self._appearance.looks[inner]
            is_cents = _CENTS.fullmatch(text, inner.start, inner.end) and text[inner.start - 1].isdecimal()
            if look in _UNSEEN:
                pieces.append(text[position : inner.start])
                position = inner.end
            elif look is Look.RAISED and is_cents:
                pieces += [text[position : inner.start], "."]
                position = inner.start
        return "".join([*pieces, text[position : element.end]])


def _own_children(element: Element) -> list[Element]:
    """Leave out the cells that reach down from a row above."""
    return [child for child in element.children if child.parent is element]


def _stated_value(element: Element, name: str) -> str:
    """Give the value that an attribute states, or "". Search engines take `content` on any element, so sites use it."""
    if element.get("content").strip():
        return element.get("content")
    stated = element.get(_VALUE_ATTRIBUTES.get(element.tag, "resource"))
    if element.tag == "img" and name not in _ADDRESSES:
        return element.get("alt")
    if element.tag == "img":
        # What a script loads later is the real picture.
        return element.get("data-src") or element.get("data-lazy-src") or stated
    means_words = element.tag == "a" and name not in _ADDRESSES and "schema.org/" not in stated
    if means_words:
        return element.get("title") if element.start == element.end else ""
    return stated or element.get("datetime")


def _link_of(name: Element, scope: Element) -> str:
    """Give the address to which an item's name leads, for an item that states none."""
    for element in name.ancestors():
        if element.tag == "a":
            return element.get("href")
        if element is scope:
            break
    links = [child for child in name.children if child.tag == "a"]
    if len(links) == 1:
        return links[0].get("href")
    return ""


def _as_html(text: str) -> str:
    """Values are read as JSON-LD's are, which may hold HTML."""
    return text.replace("&", "&#38;").replace("<", "&#60;").replace("\n", "<br>")
