"""The page that a script opens when an element is clicked, as far as its attributes say so plainly."""

import re

from crawlers.formats.links import resolve_web_url
from crawlers.formats.page import Element

_LINK_ATTRIBUTES = (
    "data-href", "data-link", "data-url", "data-permalink", "data-row-link", "data-link-url", "data-detail-url",
    "data-target-url", "data-column-clickable", "data-ep-wrapper-link", "formaction",
)  # fmt: skip
_HANDLERS = ("onclick", "@click", "x-on:click", "href")
_TELLING = frozenset((*_LINK_ATTRIBUTES, *_HANDLERS))
# On these, such an attribute names a file to load.
_MEDIA_TAGS = frozenset(("img", "source", "video", "audio", "script", "link", "use"))
_LONGEST_SCRIPT = 2000

_ADDRESS = re.compile(
    r"(?:https?://|\.{0,2}/|\?\w+=)\S*|[\w.%-]+(?:/\S*|\.[a-z]{3,5}(?:[?#]\S*)?|\?\w+=\S*)", re.IGNORECASE
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#])", re.IGNORECASE)
# The address must be the whole argument, since one that is put together from pieces is not known.
_OPENED = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|(?:\blocation\.(?:assign|replace)|\b(?:\w*open|\w*popup|go_?to|navigate)\w*)\s*\()"""
    r"""\s*(['"])([^'"]+)\1\s*(?:[,;)]|$)""",
    re.IGNORECASE,
)


def scripted_address(element: Element, base: str) -> str | None:
    if _TELLING.isdisjoint(element.attributes) or element.tag in _MEDIA_TAGS:
        return None
    for name in _LINK_ATTRIBUTES:
        given = element.get(name).strip()
        if _ADDRESS.fullmatch(given) and not _PICTURE.search(given):
            return resolve_web_url(given, base)
    for name in _HANDLERS:
        opened = _OPENED.search(element.get(name)[:_LONGEST_SCRIPT])
        if opened:
            given = opened[2].replace("\\/", "/")
            if _ADDRESS.fullmatch(given):
                return resolve_web_url(given, base)
    return None
