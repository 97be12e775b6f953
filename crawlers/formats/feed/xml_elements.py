"""The name and the text of one element of an RSS or Atom feed.

A name is the same whichever prefix the feed picked for a well-known namespace. Text is read as its `type` says.
"""

from base64 import b64decode
from collections.abc import Callable
from functools import lru_cache

from lxml.etree import _Element

from crawlers.formats.limits import MAX_NAME_LENGTH, MAX_PARTS, name_too_long, too_many_parts
from crawlers.formats.parts import OtherTexts, nested_name
from crawlers.formats.text import html_to_text, plain_line, to_plain_text, tree_text

# Written without scheme, "www." or final "/" and "#", and in lower case: feeds vary all of these.
_ADDRESSES = {
    "": """purl.org/rss/1.0 purl.org/net/rss1.1 my.netscape.com/rdf/simple/0.9 channel.netscape.com/rdf/simple/0.9
        backend.userland.com/rss backend.userland.com/rss2 blogs.law.harvard.edu/tech/rss""",
    "atom": "w3.org/2005/atom purl.org/atom/ns",
    "cap": "urn:oasis:names:tc:emergency:cap:1.1 urn:oasis:names:tc:emergency:cap:1.2",
    "content": "purl.org/rss/1.0/modules/content",
    "dc": "purl.org/dc/elements/1.1 purl.org/dc/elements/1.0",
    "dcterms": "purl.org/dc/terms",
    "enc": "purl.oclc.org/net/rss_2.0/enc",
    "ev": "purl.org/rss/1.0/modules/event",
    "feedburner": "rssnamespace.org/feedburner/ext/1.0",
    "foaf": "xmlns.com/foaf/0.1",
    "g": "base.google.com/ns/1.0",
    "gd": "schemas.google.com/g/2005",
    "geo": "w3.org/2003/01/geo/wgs84_pos",
    "georss": "georss.org/georss",
    "gml": "opengis.net/gml",
    "googleplay": "google.com/schemas/play-podcasts/1.0",
    "itunes": "itunes.com/dtds/podcast-1.0.dtd",
    "media": "search.yahoo.com/mrss video.search.yahoo.com/mrss",
    "podcast": "podcastindex.org/namespace/1.0",
    "prism": "prismstandard.org/namespaces/1.2/basic prismstandard.org/namespaces/basic/2.0",
    "rdf": "w3.org/1999/02/22-rdf-syntax-ns",
    "slash": "purl.org/rss/1.0/modules/slash",
    "thr": "purl.org/syndication/thread/1.0",
    "wfw": "wellformedweb.org/commentapi",
    "xcal": "urn:ietf:params:xml:ns:xcal",
    "xhtml": "w3.org/1999/xhtml",
    "yt": "youtube.com/xml/schemas/2015 gdata.youtube.com/schemas/2007",
}
_PREFIXES = {address: prefix for prefix, addresses in _ADDRESSES.items() for address in addresses.split()}

# The feed's own elements that go by several names.
_SYNONYMS = {"description": "summary", "categories": "category", "pubdate": "pubDate"}
_ANY_CASE = {"author", "category", "channel", "content", "entry", "guid", "id", "item", "link", "summary", "title"}

TextReader = Callable[[str], str]

_PLAIN_TYPES = ("text", "plain", "text/plain")
# An empty element with one of these, such as `<enclosure url="...">`, has it for its value.
_VALUE_ATTRIBUTES = ("url", "href", "resource", "value")
# These describe a file or a vocabulary rather than the item.
_TECHNICAL_ATTRIBUTES = frozenset(
    """about base bitrate domain expression fileSize height isDefault lang length medium mode parseType rel scheme
    space type width""".split()  # noqa: SIM905
)
_HTML_ONLY = frozenset("a b br div em font h1 h2 h3 h4 i img ol p span strong table ul".split())  # noqa: SIM905


def namespace_of(tag: str) -> str:
    return tag.rpartition("}")[0][1:]


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


@lru_cache(maxsize=256)
def usual_prefix(namespace: str) -> str | None:
    address = namespace.lower().rpartition("://")[2].removeprefix("www.").rstrip("/#")
    return _PREFIXES.get(address)


@lru_cache(maxsize=1024)
def element_name(tag: str, prefix: str | None, home: str) -> str:
    """Give `title` for an element of the feed's own namespace, `home`; `dc:title` for an extension."""
    namespace = namespace_of(tag)
    name = local_name(tag)
    if namespace in ("", home):
        return name
    usual = usual_prefix(namespace)
    if usual is not None:
        prefix = usual
    return f"{prefix}:{name}" if prefix else name


@lru_cache(maxsize=1024)
def item_child_name(tag: str, prefix: str | None, home: str) -> str:
    """Give `element_name`, with one spelling for the elements that make the main parts."""
    name = element_name(tag, prefix, home)
    if len(name) > MAX_NAME_LENGTH:
        raise name_too_long()
    lower = name.lower()
    if lower not in _SYNONYMS and lower not in _ANY_CASE:
        return name
    namespace = namespace_of(tag)
    if namespace not in ("", home) and usual_prefix(namespace) is None:
        return f"other:{name}"  # An extension without a prefix must not pass for the feed's own element.
    return _SYNONYMS.get(lower, lower)


def text_of(element: _Element, untyped: TextReader = to_plain_text) -> str:
    """Give an element's plain text. `untyped` reads it if the element does not state a type."""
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
    if "html" in kind:
        return html_to_text(text)
    return untyped(text)


def prose_of(element: _Element, untyped: TextReader) -> str:
    """Read a summary or content, which is in Base64 if its type is not one of text (RFC 4287, 4.1.3.3)."""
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
    """File the text, attributes and nested elements of `element` under `name`, `name/attribute` and `name/child`."""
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
            part = name
            if has_text or attribute not in _VALUE_ATTRIBUTES:
                part = nested_name(name, attribute)
            others.setdefault(part, []).append(plain_line(element.get(key, "")))


def _holds_html(element: _Element) -> bool:
    """Tell running text with markup from a structure such as `<venue><name>...`."""
    if (element.text or "").strip():
        return True
    return any(local_name(child.tag) in _HTML_ONLY or (child.tail or "").strip() for child in element)
