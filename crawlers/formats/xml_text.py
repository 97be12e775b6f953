"""The text of one element of a feed, read as its `type` says."""

from base64 import b64decode
from collections.abc import Callable

from lxml.etree import _Element

from crawlers.formats.feed.xml_names import element_name, local_name
from crawlers.formats.limits import MAX_PARTS, too_many_parts
from crawlers.formats.markup import html_to_text, to_plain_text, tree_text
from crawlers.formats.parts import OtherTexts, nested_name
from crawlers.formats.text import plain_line

Reader = Callable[[str], str]

_PLAIN_TYPES = ("text", "plain", "text/plain")
# An empty element with one of these, such as `<enclosure url="...">`, has it for its value.
_VALUE_ATTRIBUTES = ("url", "href", "resource", "value")
# These describe a file or a vocabulary rather than the item.
_TECHNICAL_ATTRIBUTES = frozenset(
    """about base bitrate domain expression fileSize height isDefault lang length medium mode parseType rel scheme
    space type width""".split()  # noqa: SIM905
)
_HTML_ONLY = frozenset("a b br div em font h1 h2 h3 h4 i img ol p span strong table ul".split())  # noqa: SIM905


def text_of(element: _Element, untyped: Reader = to_plain_text) -> str:
    """`untyped` reads the text of an element that does not state a type."""
    if len(element):
        return tree_text(element)
    text = element.text
    if not text:
        return ""
    kind = element.get("type")
    if kind is None:
        return untyped(text)
    kind = kind.partition(";")[0].strip().lower()
    if element.get("mode") == "base64":
        text = _from_base64(text)
    if kind in _PLAIN_TYPES:
        return plain_line(text)
    return html_to_text(text) if "html" in kind else untyped(text)


def prose_of(element: _Element, untyped: Reader) -> str:
    """`text_of` for a summary or content, which is in Base64 if its type is not one of text (RFC 4287, 4.1.3.3)."""
    kind = element.get("type")
    if kind and "/" in kind and not any(word in kind.lower() for word in ("text", "xml", "html")) and not len(element):
        return untyped(_from_base64(element.text or ""))
    return text_of(element, untyped)


def _from_base64(text: str) -> str:
    try:
        return b64decode("".join(text.split()), validate=True).decode()
    except UnicodeDecodeError:
        return ""  # A picture or the like has no text.
    except ValueError:
        return text


def collect_texts(element: _Element, name: str, home: str, others: OtherTexts) -> None:
    """Files the text, attributes and nested elements of `element` under `name`, `name/attribute` and `name/child`."""
    is_structure = len(element) > 0 and not _holds_html(element)
    text = "" if is_structure else text_of(element)
    if text:
        others.setdefault(name, []).append(text)
    _collect_attributes(element, name, bool(text), others)
    if is_structure:
        for child in element:
            collect_texts(child, nested_name(name, element_name(child.tag, child.prefix, home)), home, others)
    if len(others) > MAX_PARTS:
        raise too_many_parts()


def _collect_attributes(element: _Element, name: str, has_text: bool, others: OtherTexts) -> None:
    keys = element.keys()
    # Checked first, because lxml searches the whole list for each attribute.
    if len(keys) > MAX_PARTS:
        raise too_many_parts()
    for key in map(str, keys):
        attribute = local_name(key)
        if attribute not in _TECHNICAL_ATTRIBUTES:
            is_value = attribute in _VALUE_ATTRIBUTES and not has_text
            part = name if is_value else nested_name(name, attribute)
            others.setdefault(part, []).append(plain_line(element.get(key, "")))


def _holds_html(element: _Element) -> bool:
    """Tells running text with markup from a structure such as `<venue><name>...`."""
    if (element.text or "").strip():
        return True
    return any(local_name(child.tag) in _HTML_ONLY or (child.tail or "").strip() for child in element)
