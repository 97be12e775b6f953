"""A Page as data, from which static/frame/ builds it. No markup is parsed twice, so none can be read in two ways."""

import re
from collections.abc import Iterator
from typing import Any

from crawlers.formats.page import Element, Page, TextNode
from crawlers.viewing.addresses import Addresses, Holds, Locate
from crawlers.viewing.allowed import LEFT_OUT
from crawlers.viewing.css import rewrite_css
from crawlers.viewing.elements import image_source, safe_attributes, safe_tag

Node = dict[str, Any]

_SCRIPTED_MEDIA = re.compile(r"media\s*=\s*['\"]([^'\"]*)")


def describe(page: Page, locate: Locate, holds: Holds | None = None) -> dict[str, Any]:
    addresses = Addresses(page.base, locate, holds)
    return {"sheets": list(_sheets(page, addresses)), "nodes": _nodes(page, addresses)}


def _nodes(page: Page, addresses: Addresses) -> list[Node]:
    """In the page's order, each with the place of its parent in the list. The first is <html>."""
    nodes: list[Node] = []
    stack: list[tuple[Element | TextNode, int | None, bool]] = [(page.root, None, False)]
    while stack:
        item, parent, in_svg = stack.pop()
        if isinstance(item, TextNode):
            nodes.append({"parent": parent, "start": item.start, "text": item.text})
        elif item.tag not in LEFT_OUT or item.start < item.end:
            is_svg = in_svg or item.tag == "svg"
            holds_svg = is_svg and item.tag.lower() != "foreignobject"
            stack += ((child, len(nodes), holds_svg) for child in reversed(item.content))
            nodes.append({"parent": parent, **_element(item, is_svg, addresses)})
    return nodes


def _element(element: Element, is_svg: bool, addresses: Addresses) -> Node:
    node: Node = {"tag": safe_tag(element.tag, is_svg), "attributes": safe_attributes(element, is_svg, addresses)}
    extras = {
        "svg": is_svg,
        "link": element.tag == "a" and addresses.web(element.get("href")),
        "image": node["tag"] == "img" and image_source(element, addresses),
    }
    if element.tag == "a" and "href" in element.attributes:
        node["attributes"]["data-fieldmark-link"] = ""
    if element.tag == "a" and element.get("name"):
        node["attributes"]["data-fieldmark-name"] = element.get("name")
    return node | {name: value for name, value in extras.items() if value}


def _sheets(page: Page, addresses: Addresses) -> Iterator[dict[str, str]]:
    for element in dict.fromkeys(page.root.descendants()):
        if element.tag == "style" and element.get("type").strip().lower() in ("", "text/css"):
            yield {"css": rewrite_css(page.raw[element], addresses), "media": element.get("media")}
        elif _links_to_sheet(element) and (address := addresses.ours(element.get("href"), "style")):
            # To load a sheet without waiting for it, pages call it "print" until a handler says otherwise.
            scripted = _SCRIPTED_MEDIA.search(element.get("onload"))
            yield {"address": address, "media": scripted[1] if scripted else element.get("media")}


def _links_to_sheet(element: Element) -> bool:
    if element.tag != "link" or "disabled" in element.attributes:
        return False
    relations = element.get("rel").lower().split()
    return ("stylesheet" in relations and "alternate" not in relations) or "stylesheet" in element.get("onload")
