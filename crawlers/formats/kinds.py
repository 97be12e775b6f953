"""Tells the kind of a document by its content, since servers label feeds and pages as anything."""

import re
from enum import Enum, auto

from crawlers.formats.errors import UnreadableDocument, another_kind, cut_off


class Kind(Enum):
    XML_FEED = auto()
    JSON_FEED = auto()
    CALENDAR = auto()
    PAGE = auto()


_BLANK = re.compile(r"[\s\x00-\x1f\ufeff]*+")
# The first of the named groups decides. What comes before it is junk, such as a server's warning.
_LANDMARK = re.compile(
    r"""<!--.*?(?:-->|\Z) | <script\b.*?(?:</script|\Z)
      | (?P<XML_FEED><(?:[a-z_][\w.-]*+:)?(?:rss|feed|rdf)[\s/>])
      | (?P<JSON_FEED>\{\s*+"version"\s*+:\s*+"https?:[\\/]++jsonfeed\.org)
      | (?P<CALENDAR>(?<![^\r\n\ufeff])BEGIN:VCALENDAR\b)
      | (?P<PAGE><(?:!doctype\s++html|html)[\s/>])""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_HTML_NAMES = (
    "a|abbr|address|article|aside|b|base|blockquote|body|br|button|caption|center|code|dd|details|div|dl|dt|em|"
    "fieldset|figure|font|footer|form|h[1-6]|head|header|hgroup|hr|i|iframe|img|input|label|li|link|main|meta|nav|"
    "noscript|ol|option|p|picture|pre|script|section|select|small|span|strong|style|table|tbody|td|template|th|thead|"
    "time|title|tr|u|ul|video"
)
# The first tag decides, since other XML has a <title> or a <link> too. Only text and comments may come before it.
# A name with a hyphen is a custom element if HTML follows.
_PAGE_FRAGMENT = re.compile(
    rf"""(?!%PDF-|\[\s*+["{{\[])
    (?: [^<\x00-\x08\x0e-\x1a]++ | <!--.*?--> | <(?![a-z!?]) )*+
    <(?: (?:{_HTML_NAMES})[\s/>] | [a-z]++-[\w-]++[\s/>].*?<(?:a|div|h[1-6]|li|p|script|span)[\s>] )""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ONLY_A_PROLOG = re.compile(r"<\?xml[^<>]*+(?:>\s*+(?:<[?!][^<>]*+>\s*+)*+(?:<[^<>]*+)?)?")


def kind_and_start(text: str) -> tuple[Kind, int]:
    """The kind, and where the document proper starts."""
    blank = _BLANK.match(text)
    start = blank.end() if blank else 0
    if start == len(text):
        raise UnreadableDocument("The document is empty: check the address, or try again later.")
    if text[start] == "{":
        return Kind.JSON_FEED, start
    for landmark in _LANDMARK.finditer(text, start):
        if landmark.lastgroup:
            return Kind[landmark.lastgroup], landmark.start()
    if _PAGE_FRAGMENT.match(text, start):
        return Kind.PAGE, start
    raise cut_off() if _ONLY_A_PROLOG.fullmatch(text, start) else another_kind()
