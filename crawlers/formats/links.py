"""Addresses: made absolute, and found in HTML."""

import re
import string
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, urldefrag, urljoin

from crawlers.formats.limits import MAX_ADDRESS_LENGTH
from crawlers.formats.text import TAG, attributes_of, drop_controls

_ROUTE = re.compile(r"[^#]*+(#[/!][^\x00-\x1f\ud800-\udfff]+)")
_WEB = re.compile(r"https?://[^/?#\s]", re.IGNORECASE)
# The schemes left out hold a program or the content itself, and so lead nowhere.
_SCHEME = re.compile(r"(?!(?:javascript|vbscript|data):)[a-z][a-z0-9+.-]*+:", re.IGNORECASE)
# Most links are such a path from the site's root, for which `urljoin` takes ten times as long as is needed.
_PLAIN_PATH = re.compile(r"(?:/[\w%~+,=-][\w%~+,=.-]*+)++/?(?:\?[^#\s]++)?")
_LINE_WRAP = re.compile(r"[\t\r\n]\s*+")
_IMAGE_TAG = re.compile(r"<(?i:img)\s")
_LARGEST_ICON = 32
_PIXELS_IN_AN_EM = 16
_SIZE = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?)(?:px|(r?em))?", re.IGNORECASE)
_STYLED_SIZE = re.compile(r"(?<![\w-])(?:max-)?(?:width|height)\s*+:([^;!]*+)", re.IGNORECASE)
_EMOJI_NAME = re.compile(r"emoji|emoticon|smiley|smilie", re.IGNORECASE)
_EMOJI_FOLDER = re.compile(r"/(?:(?:tw)?emojis?|emoticons?|smileys?|smilies)/", re.IGNORECASE)


def is_web_address(address: str) -> bool:
    return _WEB.match(address) is not None


def route_of(url: str) -> str:
    """Return a fragment by which a page's scripts choose what it shows, such as "#/agenda". Blank for any other."""
    found = _ROUTE.fullmatch(url) if "#" in url else None
    return quote(found[1], safe=string.punctuation) if found else ""


def without_anchor(url: str) -> str:
    """Return the address of the page itself, and not of a place on it."""
    return urldefrag(url).url + route_of(url)


def resolve_url(address: str | None, base: str) -> str | None:
    """Make an address absolute, or give None for one that leads nowhere."""
    if not address or len(address) > MAX_ADDRESS_LENGTH:
        return None
    if not address.isprintable():
        address = _LINE_WRAP.sub("", drop_controls(address))
    # An address that was escaped twice still holds "&amp;".
    address = address.strip().replace("&amp;", "&")
    if not address:
        return None
    if _WEB.match(address):
        return address
    if _PLAIN_PATH.fullmatch(address) and _origin_of(base):
        joined = _origin_of(base) + address
        return joined if len(joined) <= MAX_ADDRESS_LENGTH else None
    try:
        joined = urljoin(base, address)
    except ValueError:
        return None
    if not _SCHEME.match(joined) or len(joined) > MAX_ADDRESS_LENGTH:
        return None
    return joined


@lru_cache(maxsize=64)
def _origin_of(base: str) -> str:
    """Give the scheme and host of a web address, and nothing for any other."""
    try:
        root = urljoin(base, "/")
    except ValueError:
        return ""
    return root.removesuffix("/") if is_web_address(root) else ""


def resolve_web_url(address: str | None, base: str) -> str | None:
    """Make an address absolute, or give None unless it is one of the web."""
    resolved = resolve_url(address, base)
    if resolved and is_web_address(resolved):
        return resolved
    return None


def first_picture(markup: str, base: str) -> str | None:
    if not _IMAGE_TAG.search(markup):
        return None
    for tag in TAG.finditer(markup):
        if (tag[1] or "").lower() == "img":
            address = picture(attributes_of(tag), base)
            if address:
                return address
    return None


def picture(attributes: Mapping[str, str], base: str) -> str | None:
    """Give the address of an `<img>`, unless it is an emoji, an icon or a pixel that counts readers."""
    if _is_small(attributes) or _is_emoji(attributes):
        return None
    return resolve_url(attributes.get("src"), base)


def _is_small(attributes: Mapping[str, str]) -> bool:
    sizes = [attributes.get("width", ""), attributes.get("height", "")]
    sizes += _STYLED_SIZE.findall(attributes.get("style", ""))
    for size in sizes:
        match = _SIZE.fullmatch(size.strip())
        if not match:
            continue
        number, em = match.groups()
        pixels = float(number)
        if em:
            pixels *= _PIXELS_IN_AN_EM
        if pixels <= _LARGEST_ICON:
            return True
    return False


def _is_emoji(attributes: Mapping[str, str]) -> bool:
    if _EMOJI_NAME.search(attributes.get("class", "")) or _EMOJI_FOLDER.search(attributes.get("src", "")):
        return True
    # A photograph's caption may be an emoji too, but then it has a size of its own.
    kinds = {unicodedata.category(character) for character in attributes.get("alt", "").strip()[:20]}
    return "So" in kinds and kinds <= {"So", "Sk", "Mn", "Cf"} and not attributes.get("width")
