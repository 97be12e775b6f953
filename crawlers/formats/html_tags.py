"""Finds HTML tags in linear time. A tree builder is several times slower, and quadratic in depth."""

import re

from crawlers.formats.text import decode_references

_BLOCKS = """address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol optgroup
    option p pre section summary table tbody tfoot thead title tr ul"""
_INLINE = """a abbr acronym area audio b base bdi bdo big blink button canvas cite code col colgroup data del dfn em
    embed font i iframe img input ins kbd label link map mark marquee math meta meter nobr noscript object output
    param picture progress q rp rt ruby s samp select small source span strike strong sub sup svg textarea time
    track tt u var video wbr"""

# What each element of HTML leaves in plain text, where it opens and where it closes.
SEPARATORS = dict.fromkeys(_BLOCKS.split(), "\n") | dict.fromkeys(_INLINE.split(), "") | {"td": " ", "th": " "}
UNSEEN = ("script", "style", "template")

_UNSEEN = "|".join(rf"(?i:{name}(?=[\s/>])[^<>]*+(?:(?<=/)>|>.*?(?:</{name}\s*+>|\Z)))" for name in UNSEEN)
# A quote always opens or closes a value here, so at most three failing attempts can pass any one character.
_ATTRIBUTES = r"""[^<>"']*+(?:(?<=[=\s])(?:"[^"]*+"|'[^']*+')[^<>"']*+)*+>"""
# A summary that was shortened by counting characters may end inside a tag.
_CUT_SHORT = r"\s[\w\s-]*+=[^<>]*+\Z"

# The one group is the element's name. Comments, declarations and unseen elements have none.
TAG = re.compile(
    rf"""<(?:
        (?=[sStT])(?:{_UNSEEN})
      | /?([a-zA-Z][a-zA-Z0-9:_-]*+)(?:>|(?=[\s/])(?:{_ATTRIBUTES}|[^<>]*+>|{_CUT_SHORT}))
      | !--(?:-?>|.*?(?:-->|\Z))
      | (?:!(?i:doctype|\[if|\[endif)|\?[a-zA-Z])[^<>]*+>
    )""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s"'<>/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    """The attributes of a match of `TAG`. Of two with one name the first counts, as in a browser."""
    found = _ATTRIBUTE.findall(tag.string, tag.end(1), tag.end())
    return {name.lower(): decode_references(double or single or bare) for name, double, single, bare in reversed(found)}
