"""One element as the browser may have it."""

from crawlers.formats.page import Element
from crawlers.viewing import allowed
from crawlers.viewing.addresses import Addresses, is_inline_image
from crawlers.viewing.css import rewrite_css
from crawlers.viewing.images import image_address, image_addresses


def safe_tag(tag: str, is_svg: bool) -> str:
    if is_svg:
        return allowed.SVG_TAGS.get(tag.lower(), "g")
    if tag in allowed.HTML_TAGS or allowed.CUSTOM_TAG.fullmatch(tag):
        return tag
    return allowed.STAND_INS.get(tag, "span")


def safe_attributes(element: Element, is_svg: bool, addresses: Addresses) -> dict[str, str]:
    given = {name.lower(): value or "" for name, value in element.attributes.items()}
    kept = _svg_attributes(given, addresses) if is_svg else _html_attributes(element.tag, given)
    style = given.get("style", "")
    if style:
        kept["style"] = rewrite_css(style, addresses)
    if element.tag in ("body", "table", "td", "th") and (image := addresses.web(given.get("background", ""))):
        kept["background"] = addresses.locate(image, "media")
    return kept


def image_source(image: Element, addresses: Addresses) -> str | None:
    if _repeats_lazy_image(image, addresses.base):
        return None
    if address := addresses.choose(image_addresses(image, addresses.base)):
        return addresses.ours(address, "media")
    return image.get("src") if is_inline_image(image.get("src")) else None


def _html_attributes(tag: str, given: dict[str, str]) -> dict[str, str]:
    kept = {
        name: value
        for name, value in given.items()
        if name in allowed.HTML_ATTRIBUTES or (allowed.OPEN_ATTRIBUTE.fullmatch(name) and "fieldmark" not in name)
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


def _svg_attributes(given: dict[str, str], addresses: Addresses) -> dict[str, str]:
    kept = {allowed.SVG_ATTRIBUTES[name]: value for name, value in given.items() if name in allowed.SVG_ATTRIBUTES}
    kept |= {name: rewrite_css(value, addresses) for name, value in given.items() if name in allowed.SVG_PAINTS}
    target = given.get("href") or given.get("xlink:href", "")
    return kept | {"href": target} if target.startswith("#") else kept


def _repeats_lazy_image(image: Element, base: str) -> bool:
    """A page often has each image twice: once for a script to load, and once in <noscript>."""
    holder = image.parent
    if not (holder and holder.tag == "noscript" and holder.parent):
        return False
    place = holder.parent.children.index(holder)
    beside = holder.parent.children[max(0, place - 1) : place + 2]
    return any(other.tag == "img" and image_address(other, base) for other in beside)
