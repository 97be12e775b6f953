"""A document before it is read: its bytes, their text, and the signature that the text opens with.

Servers label feeds and pages as anything, so a format is told by the content alone.
"""

import codecs
import re
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom, to_unicode

_BLANK = re.compile(r"[\s\x00-\x1f\ufeff]*+")
# The first of the named groups decides. What comes before it is junk, such as a server's warning.
_SIGNATURE = re.compile(
    r"""(?=[<{B])(?: <!--.*?(?:-->|\Z) | <script\b.*?(?:</script|\Z)
      | (?P<XML_FEED><(?:[a-z_][\w.-]*+:)?(?:rss|feed|rdf)(?:[\s/]|>(?!\s*+https?:)))
      | (?P<JSON>\{\s*+"version"\s*+:\s*+"https?:[\\/]++jsonfeed\.org)
      | (?P<CALENDAR>(?<![^\r\n\ufeff])BEGIN:VCALENDAR\b)
      | (?P<PAGE><(?:!doctype\s++html|html)[\s/>]) )""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
HTML_NAMES = (
    "a|abbr|address|article|aside|b|base|blockquote|body|br|button|caption|center|code|dd|details|div|dl|dt|em|"
    "fieldset|figure|font|footer|form|h[1-6]|head|header|hgroup|hr|i|iframe|img|input|label|li|link|main|meta|nav|"
    "noscript|ol|option|p|picture|pre|script|section|select|small|span|strong|style|table|tbody|td|template|th|thead|"
    "time|title|tr|u|ul|video"
)
# The first tag decides, since other XML has a <title> or a <link> too. Only text and comments may come before it.
# A name with a hyphen is a custom element if HTML follows.
_PAGE_FRAGMENT = re.compile(
    rf"""(?!%PDF-)
    (?: [^<\x00-\x08\x0e-\x1a]++ | <!--.*?--> | <(?![a-z!?]) )*+
    <(?: (?:{HTML_NAMES})[\s/>] | [a-z]++-[\w-]++[\s/>].*?<(?:a|div|h[1-6]|li|p|script|span)[\s>] )""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_JSON_ARRAY = re.compile(r'\[\s*+(?:["{\[]|\d++,)')
_LONGEST_ENDING = 100
_XML_DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")
_AS_WINDOWS_1252 = "fieldmark.windows-1252"


class Signature(Enum):
    """The openings that are also found behind junk.

    These formats quote each other, so one search finds whichever comes first. Other formats need no member here.
    """

    XML_FEED = auto()
    JSON = auto()
    CALENDAR = auto()
    PAGE = auto()


@dataclass(frozen=True)
class RawDocument:
    """What a reader is given. All that is derived from the bytes is worked out once, for all readers."""

    data: bytes
    # The address after redirects, against which links are resolved.
    url: str
    content_type: str | None
    fetched_at: datetime

    @cached_property
    def text(self) -> str:
        """The bytes, decoded by their byte order mark, else by their XML declaration, else as UTF-8.

        Many servers name one charset for all their files, so theirs counts only for a file that names none and is no
        UTF-8. HTML's own rules would not suit here: a feed may quote a `<meta charset>`.
        """
        marked, mark = read_bom(self.data)
        own = marked or self._declared_encoding()
        served = http_content_type_encoding(self.content_type)
        if own or served == "utf-8":
            return to_unicode(self.data.removeprefix(mark or b""), own or "utf-8")
        if served in (None, "cp1252"):
            return self.data.decode("utf-8", _AS_WINDOWS_1252)
        from bs4.dammit import UnicodeDammit  # Slow to load, and seldom needed.

        return UnicodeDammit(self.data, known_definite_encodings=["utf-8", served]).unicode_markup or ""

    @property
    def signature(self) -> Signature | None:
        signature, _ = self._opening
        return signature

    @property
    def is_blank(self) -> bool:
        return _BLANK.fullmatch(self._rough_text()) is not None

    @cached_property
    def _opening(self) -> tuple[Signature | None, str]:
        """The signature, and all that stands before it."""
        text = self._rough_text()
        signature, start = find_signature(text)
        return signature, text[:start]

    def _rough_text(self) -> str:
        """Give a text whose ASCII is right, which is enough to find a signature and an XML declaration."""
        marked, mark = read_bom(self.data)
        encoding = marked or http_content_type_encoding(self.content_type) or "utf-8"
        return to_unicode(self.data.removeprefix(mark or b""), encoding)

    def _declared_encoding(self) -> str | None:
        signature, prolog = self._opening
        declaration = _XML_DECLARATION.search(prolog)
        if declaration is None or signature is Signature.CALENDAR:
            return None
        return html_body_declared_encoding(declaration[0])


def find_signature(text: str) -> tuple[Signature | None, int]:
    """Find the text's signature, and where the document proper starts."""
    blank = _BLANK.match(text)
    assert blank
    start = blank.end()
    if text.startswith("{", start):
        return Signature.JSON, start
    if _JSON_ARRAY.match(text, start) and text[-_LONGEST_ENDING:].rstrip().endswith("]"):
        return None, start
    for found in _SIGNATURE.finditer(text, start):
        if found.lastgroup:
            return Signature[found.lastgroup], found.start()
    if _PAGE_FRAGMENT.match(text, start):
        return Signature.PAGE, start
    return None, start


def _decode_stray_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _decode_stray_bytes)
