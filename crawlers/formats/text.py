"""Plain text, also out of HTML fragments: single spaces, no control characters, references decoded.

Tags are found by a scan in linear time. A tree builder is several times slower, and quadratic in depth.
Stored marks are offsets into this text, so a change to how it is made needs a migration.
"""

import re
import sys
from functools import lru_cache
from html.entities import html5

from lxml.etree import _Element

# Not every unprintable character goes: joiners and direction marks carry meaning.
_UNWANTED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_SURROGATE_PAIR = re.compile(r"[\ud800-\udbff][\udc00-\udfff]")
# Unlike `html.unescape`, this leaves "?a=1&copy=2" and "rules&regulations" alone.
_REFERENCE = re.compile(r"&(?:#[0-9]{1,10}+|#[xX][0-9a-fA-F]{1,8}+|[A-Za-z][A-Za-z0-9]{1,31}+)(?:;|(?![\w=]))")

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

_SEPARATORS_BY_GROUP: dict[str | None, str] = {None: ""}
_SEPARATORS_BY_GROUP.update((spelling, SEPARATORS[name]) for name in SEPARATORS for spelling in (name, name.upper()))
_CDATA_MARKS = re.compile(r"<!\[CDATA\[|\]\]>")


def plain_line(text: str) -> str:
    if not text.isprintable():
        text = text.strip(" \t\r\n")
        if not text.isprintable():
            return " ".join(drop_controls(text).split())
    if "  " in text:
        return " ".join(text.split())
    return text.strip()


def plain_lines(text: str) -> str:
    """Do as `plain_line`, but keep each line that is not empty."""
    return "\n".join(filter(None, map(plain_line, text.split("\n"))))


def drop_controls(text: str) -> str:
    if not _UNWANTED.search(text):
        return text
    # Some publishers write an emoji as two references, one for each half of its UTF-16 form.
    text = _SURROGATE_PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text)
    return _UNWANTED.sub("", text)


def decode_references(text: str) -> str:
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda match: decode_reference(match[0]), text)


@lru_cache(maxsize=1024)
def decode_reference(reference: str) -> str:
    """Give what `&eacute;` or `&#233;` stands for. An unknown name stands for itself."""
    if reference.startswith("&#"):
        meaning = _numbered(reference[2:].rstrip(";"))
    else:
        meaning = html5.get(reference[1:], reference)
    # Only markup breaks a line.
    return meaning.replace("\n", " ")


def _numbered(digits: str) -> str:
    number = int(digits[1:], 16) if digits[0] in "xX" else int(digits)
    if 0x80 <= number <= 0x9F:
        # Browsers read these as Windows-1252, and publishers count on it for quotes and dashes.
        return bytes([number]).decode("cp1252", "ignore")
    return chr(number) if number <= sys.maxunicode else ""


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    """Give the attributes of a match of `TAG`. Of two with one name the first counts, as in a browser."""
    found = _ATTRIBUTE.findall(tag.string, tag.end(1), tag.end())
    return {name.lower(): decode_references(double or single or bare) for name, double, single, bare in reversed(found)}


def html_to_text(markup: str) -> str:
    if "<" not in markup:
        return plain_line(decode_references(markup))
    if "<![CDATA[" in markup:
        # Some publishers wrap their HTML in CDATA and then escape the wrapper too.
        markup = _CDATA_MARKS.sub("", markup)
    return plain_lines(decode_references(_without_tags(markup.replace("\n", " "))))


def _without_tags(markup: str) -> str:
    pieces = TAG.split(markup)
    try:
        pieces[1::2] = map(_SEPARATORS_BY_GROUP.__getitem__, pieces[1::2])
    except KeyError:
        closed = _paired_names(markup)
        return TAG.sub(lambda tag: _separator_or_text(tag, closed), markup)
    return "".join(pieces)


def _separator_or_text(tag: re.Match[str], paired: set[str]) -> str:
    """Replace a tag. Words in angle brackets, such as "<Hamlet>", are text unless they behave like an element."""
    name = (tag[1] or "").lower()
    if not name or name in SEPARATORS or name in paired or ":" in name or tag[0][1] == "/" or _has_tag_syntax(tag[0]):
        return SEPARATORS.get(name.rpartition(":")[2], "")
    return tag[0]


def to_plain_text(text: str) -> str:
    """Read text that may or may not be HTML: "<b>Sold out</b>" is, "the <table> element" is not."""
    if not is_html(text):
        return plain_line(decode_references(text))
    paired = _paired_names(text)
    return html_to_text(TAG.sub(lambda tag: _escaped_unless_markup(tag, paired), text))


def is_html(text: str) -> bool:
    if "<" not in text:
        return False
    paired = _paired_names(text)
    return any(_is_clearly_markup(tag, paired) for tag in TAG.finditer(text))


def _escaped_unless_markup(tag: re.Match[str], paired: set[str]) -> str:
    if not tag[1] or _is_clearly_markup(tag, paired):
        return tag[0]
    return tag[0].replace("<", "&lt;")


def _is_clearly_markup(tag: re.Match[str], paired: set[str]) -> bool:
    name = (tag[1] or "").lower()
    if name in paired:
        return name in SEPARATORS or ":" in name
    return name == "br" or (name in SEPARATORS and _has_tag_syntax(tag[0]))


def _has_tag_syntax(tag: str) -> bool:
    return "=" in tag or tag.endswith("/>")


def _paired_names(markup: str) -> set[str]:
    opened: set[str] = set()
    closed: set[str] = set()
    for tag in TAG.finditer(markup):
        if tag[1]:
            names = opened
            if tag[0].startswith("</"):
                names = closed
            names.add(tag[1].lower())
    return opened & closed


def tree_text(element: _Element) -> str:
    """Give the text of HTML that the feed holds as elements."""
    pieces: list[str] = []
    _collect(element, pieces)
    return plain_lines("".join(pieces))


def _collect(element: _Element, pieces: list[str]) -> None:
    text = element.text
    if text:
        pieces.append(text.replace("\n", " "))
    for child in element:
        name = child.tag.rpartition("}")[2].lower()
        if name not in UNSEEN:
            separator = SEPARATORS.get(name, "")
            pieces.append(separator)
            _collect(child, pieces)
            pieces.append(separator)
        tail = child.tail
        if tail:
            pieces.append(tail.replace("\n", " "))
