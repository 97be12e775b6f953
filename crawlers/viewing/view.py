"""A page as data, with only the tags and attributes that are safe, from which static/frame/ builds it.

No markup is parsed twice, so none can be read in two ways.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from selectolax.lexbor import LexborHTMLParser
from tinycss2.serializer import serialize_string_value

from crawlers.formats.html.appearance import Appearance, Look, appearance_of
from crawlers.formats.masked import MASK_ATTRIBUTE, unmask
from crawlers.formats.page import Element, Page, TextNode
from crawlers.viewing.addresses import (
    AddressRewriter,
    Holds,
    Locate,
    background_address,
    image_address,
    image_addresses,
    is_inline_image,
)
from crawlers.viewing.css import STAND_INS, rewrite_css

Node = dict[str, Any]

_SCRIPTED_MEDIA = re.compile(r"media\s*=\s*['\"]([^'\"]*)")

_DOCTYPE = re.compile(r"(?:[\s\ufeff]|<!--.*?-->|<\?[^>]*>)*+(<!doctype[^>]*>)", re.IGNORECASE | re.DOTALL)
_LIMITED_QUIRKS = re.compile(r"//DTD (?:XHTML 1\.0|HTML 4\.01) (?:Transitional|Frameset)//", re.IGNORECASE)


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HTML_TAGS = _names(
    "a abbr acronym address article aside b bdi bdo big blockquote body br caption center cite code col colgroup data "
    "dd del details dfn dialog dir div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup "
    "hr html i img input ins kbd label legend li main mark menu nav nobr noscript ol p picture pre q rb rt ruby s samp "
    "search section small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var "
    "wbr"
)
CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*-[a-z0-9-]*")
# None of these holds any of the page's text.
LEFT_OUT = _names("area base embed head link meta param script source style title track")

# Not `name`, by which an element can replace a property of the document.
HTML_ATTRIBUTES = _names(
    "align bgcolor border cellpadding cellspacing checked class clear color colspan datetime dir face height hidden "
    "hspace id itemprop lang noshade nowrap placeholder reversed role rowspan rules size span start text title type "
    "valign value vspace width"
)
# Inert, and selectors often rely on them.
OPEN_ATTRIBUTE = re.compile(r"(?:data|aria)-[a-z0-9_-]+")


def _by_lower_case(names: str) -> dict[str, str]:
    return {name.lower(): name for name in names.split()}


SVG_TAGS = _by_lower_case(
    "circle clipPath defs ellipse foreignObject g line linearGradient mask path pattern polygon polyline "
    "radialGradient rect stop svg symbol text tspan use"
)
SVG_ATTRIBUTES = _by_lower_case(
    "class clip-rule cx cy d display dx dy fill-opacity fill-rule font-family font-size font-weight gradientTransform "
    "gradientUnits height id offset opacity patternUnits points preserveAspectRatio r rx ry stop-color stop-opacity "
    "stroke-dasharray stroke-linecap stroke-linejoin stroke-opacity stroke-width text-anchor transform viewBox width "
    "x x1 x2 y y1 y2"
)
# Their values are CSS, and so can hold addresses.
SVG_PAINTS = frozenset(("clip-path", "fill", "mask", "stroke"))


def describe(
    page: Page, locate: Locate, holds: Holds | None = None, numbers: Mapping[Element, int] | None = None
) -> dict[str, Any]:
    """Return a page's style sheets and nodes as JSON data. An element that is in `numbers` is given its number."""
    addresses = AddressRewriter(page.base, locate, holds)
    return {"sheets": list(_sheets(page, addresses)), "nodes": _nodes(page, addresses, numbers or {})}


def _nodes(page: Page, addresses: AddressRewriter, numbers: Mapping[Element, int]) -> list[Node]:
    """List the nodes in the page's order, each with the place of its parent in the list. The first is <html>."""
    nodes: list[Node] = []
    appearance = appearance_of(page)
    stack: list[tuple[Element | TextNode, int | None, bool]] = [(page.root, None, False)]
    while stack:
        item, parent, in_svg = stack.pop()
        if isinstance(item, TextNode):
            nodes.append({"parent": parent, "start": item.start, "text": item.text})
        elif item.tag not in LEFT_OUT or item.start < item.end:
            is_svg = in_svg or item.tag == "svg"
            holds_svg = is_svg and item.tag.lower() != "foreignobject"
            stack += ((child, len(nodes), holds_svg) for child in reversed(_content_of(item, appearance)))
            nodes.append({"parent": parent, **_element(item, is_svg, addresses)})
            if item in appearance.looks:
                nodes[-1]["attributes"] |= _look_attributes(item, appearance)
            if item in numbers:
                nodes[-1]["number"] = numbers[item]
    return nodes


def _content_of(element: Element, appearance: Appearance) -> list[Element | TextNode]:
    if appearance.looks.get(element) is Look.MASKED:
        return [TextNode(element.start, unmask(element.get(MASK_ATTRIBUTE)) or "")]
    return element.content


def _look_attributes(element: Element, appearance: Appearance) -> dict[str, str]:
    """Tell the frame how the engine takes an element, since the page's own style sheets may be missing."""
    look = appearance.looks[element]
    if look is Look.MASKED:
        # How much of the page's text the address stands for.
        return {"data-fieldmark-masked": str(element.end - element.start)}
    if element in appearance.narrow_only:
        return {"data-fieldmark-look": "narrow"}
    # A list may be hidden until a script runs, and so may any of its rows.
    if look is Look.HIDDEN and element.tag in ("body", "li", "tr"):
        return {}
    if look is Look.FOLDED and element in appearance.closed_alone:
        return {}
    return {"data-fieldmark-look": look.value}


def _element(element: Element, is_svg: bool, addresses: AddressRewriter) -> Node:
    node: Node = {"tag": _safe_tag(element.tag, is_svg), "attributes": _safe_attributes(element, is_svg, addresses)}
    extras = {
        "svg": is_svg,
        "link": element.tag == "a" and addresses.absolute(element.get("href")),
        "image": node["tag"] == "img" and _image_source(element, addresses),
    }
    if element.tag == "a" and "href" in element.attributes:
        node["attributes"]["data-fieldmark-link"] = ""
    if element.tag == "a" and element.get("name"):
        node["attributes"]["data-fieldmark-name"] = element.get("name")
    return node | {name: value for name, value in extras.items() if value}


def _sheets(page: Page, addresses: AddressRewriter) -> Iterator[dict[str, str]]:
    for element in dict.fromkeys(page.root.descendants()):
        if element.tag == "style" and element.get("type").strip().lower() in ("", "text/css"):
            yield {"css": rewrite_css(page.raw[element], addresses), "media": element.get("media")}
        elif _links_to_sheet(element):
            address = addresses.rewrite(element.get("href"), "style")
            if address:
                yield {"address": address, "media": _media_of(element)}


def _media_of(link: Element) -> str:
    # To load a sheet without waiting for it, pages call it "print" until a handler says otherwise.
    scripted = _SCRIPTED_MEDIA.search(link.get("onload"))
    if scripted:
        return scripted[1]
    return link.get("media")


def _links_to_sheet(element: Element) -> bool:
    if element.tag != "link" or "disabled" in element.attributes:
        return False
    relations = element.get("rel").lower().split()
    return ("stylesheet" in relations and "alternate" not in relations) or "stylesheet" in element.get("onload")


def _safe_tag(tag: str, is_svg: bool) -> str:
    if is_svg:
        return SVG_TAGS.get(tag.lower(), "g")
    if tag in HTML_TAGS or CUSTOM_TAG.fullmatch(tag):
        return tag
    return STAND_INS.get(tag, "span")


def _safe_attributes(element: Element, is_svg: bool, addresses: AddressRewriter) -> dict[str, str]:
    given = {name.lower(): value or "" for name, value in element.attributes.items()}
    kept = _svg_attributes(given, addresses) if is_svg else _html_attributes(element.tag, given)
    style = given.get("style", "")
    background = background_address(element, addresses.base)
    if background and "url(" not in style and "background" not in given:
        style = f'background-image:url("{serialize_string_value(background)}");{style}'
    if style:
        kept["style"] = rewrite_css(style, addresses)
    if element.tag in ("body", "table", "td", "th"):
        image = addresses.absolute(given.get("background", ""))
        if image:
            kept["background"] = addresses.locate(image, "media")
    return kept


def _image_source(image: Element, addresses: AddressRewriter) -> str | None:
    if _repeats_lazy_image(image, addresses.base):
        return None
    address = addresses.choose(image_addresses(image, addresses.base))
    if address:
        return addresses.rewrite(address, "media")
    if is_inline_image(image.get("src")):
        return image.get("src")
    return None


def _html_attributes(tag: str, given: dict[str, str]) -> dict[str, str]:
    kept = {
        name: value
        for name, value in given.items()
        if name in HTML_ATTRIBUTES or (OPEN_ATTRIBUTE.fullmatch(name) and "fieldmark" not in name)
    }
    if "popover" in given:
        kept["hidden"] = ""
    if tag == "img":
        # Drawn in place of a missing image, it would look like text that can be marked.
        kept |= {"alt": "", "aria-label": given.get("alt", "")}
    elif tag == "input":
        kept["inert"] = ""
    elif tag == "details":
        kept["open"] = ""
    return kept


def _svg_attributes(given: dict[str, str], addresses: AddressRewriter) -> dict[str, str]:
    kept = {SVG_ATTRIBUTES[name]: value for name, value in given.items() if name in SVG_ATTRIBUTES}
    kept |= {name: rewrite_css(value, addresses) for name, value in given.items() if name in SVG_PAINTS}
    target = given.get("href") or given.get("xlink:href", "")
    if target.startswith("#"):
        kept["href"] = target
    return kept


def _repeats_lazy_image(image: Element, base: str) -> bool:
    """Tell whether an image in <noscript> is the second copy of one that a script would load."""
    holder = image.parent
    if not (holder and holder.tag == "noscript" and holder.parent):
        return False
    place = holder.parent.children.index(holder)
    beside = holder.parent.children[max(0, place - 1) : place + 2]
    return any(other.tag == "img" and image_address(other, base) for other in beside)


def mode_of(source: str) -> Literal["quirks", "limited-quirks", "standards"]:
    """Return the layout rules that a page's doctype asks for."""
    found = _DOCTYPE.match(source)
    # The parser knows the standard's long list of old doctypes: only with those may a table stand in a paragraph.
    if not found or LexborHTMLParser(f"{found[1]}<p><table>").css_first("p table"):
        return "quirks"
    if _LIMITED_QUIRKS.search(found[1]):
        return "limited-quirks"
    return "standards"
