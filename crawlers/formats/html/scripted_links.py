"""The page that a script opens when an element is clicked, as far as its attributes say so plainly."""

import re
from functools import lru_cache

from crawlers.formats.links import resolve_web_url
from crawlers.formats.page import Element

_LINK_ATTRIBUTE = re.compile(
    r"data-(?:[\w-]+-)?(?:href|link|url|permalink|lien|enlace)|data-column-clickable|formaction"
)
# These name something that a script loads or sends to, and no page for the visitor.
_OTHER_PURPOSE = re.compile(
    r"shar|ima?ge?|thumb|photo|icon|logo|bg|background|video|audio|media|embed|cart|wish|fav|like|vote|track|analytic"
    r"|api|ajax|json|fetch|load|base|login|next|prev|map|ical|quick|compare|remove|delete|update|add|modal|redirect"
)
_HANDLERS = ("onclick", "@click", "x-on:click", "href")
# On these, such an attribute names a file to load.
_MEDIA_TAGS = frozenset(("img", "source", "video", "audio", "script", "link", "use"))
_LONGEST_SCRIPT = 2000

_ADDRESS = re.compile(
    r"(?:https?://|\.{0,2}/|\?\w+=)\S*|[\w.%-]+(?:/\S*|\.[a-z]{3,5}(?:[?#]\S*)?|\?\w+=\S*)", re.IGNORECASE
)
# Page builders give a link with its settings, as JSON.
_ADDRESS_IN_SETTINGS = re.compile(r'\{.*?"(?:url|href)"\s*:\s*"([^"]+)"')
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#])", re.IGNORECASE)
# The address must be the whole argument, since one that is put together from pieces is not known.
_OPENED = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|(?:\blocation\.(?:assign|replace)|\b(?:\w*open|\w*popup|go_?to|navigate)\w*)\s*\()"""
    r"""\s*(['"])([^'"]+)\1\s*(?:[,;)]|$)""",
    re.IGNORECASE,
)


def scripted_address(element: Element, base: str) -> str | None:
    if element.tag in _MEDIA_TAGS:
        return None
    # The plainest name is the likeliest to be the element's own.
    for name in sorted(filter(_names_link, element.attributes), key=len):
        given = element.get(name).strip()
        in_settings = _ADDRESS_IN_SETTINGS.match(given[:_LONGEST_SCRIPT])
        if in_settings:
            given = in_settings[1].replace("\\/", "/")
        if _ADDRESS.fullmatch(given) and not _PICTURE.search(given):
            return resolve_web_url(given, base)
    for name in filter(element.attributes.__contains__, _HANDLERS):
        opened = _OPENED.search(element.get(name)[:_LONGEST_SCRIPT])
        if opened:
            given = opened[2].replace("\\/", "/")
            if _ADDRESS.fullmatch(given):
                return resolve_web_url(given, base)
    return None


@lru_cache(maxsize=1024)
def _names_link(attribute: str) -> bool:
    return bool(_LINK_ATTRIBUTE.fullmatch(attribute)) and not _OTHER_PURPOSE.search(attribute)
