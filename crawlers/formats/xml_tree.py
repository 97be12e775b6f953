"""Text to an XML tree: a strict parse, with mending only where that fails.

lxml's `recover` option is not used, because it drops text without a word: `?a=1&b=2` becomes `?a=1=2`.
"""

import re
from collections.abc import Iterator

from lxml import etree

from crawlers.formats.errors import UnreadableDocument, damaged, past_limit
from crawlers.formats.limits import MAX_NAME_LENGTH, MAX_NODES, name_too_long, too_deep
from crawlers.formats.mend_markup import mend_namespaces, mend_tags, without_trailing_junk
from crawlers.formats.mend_text import mend_text

# Well-formed, but meant as Windows-1252 punctuation, which a parser would turn into control characters.
_WINDOWS_REFERENCE = re.compile(r"&#(?:0*+1(?:2[89]|[345][0-9])|x0*+[89][0-9a-fA-F]);")
# lxml repeats a namespace in the tag of each of its elements.
_LONG_NAMESPACE = re.compile(
    rf"""xmlns(?::[^\s=:]*+)?\s*+=\s*+(?:"[^"<]{{{MAX_NAME_LENGTH + 1}}}|'[^'<]{{{MAX_NAME_LENGTH + 1}}})"""
)


def parse_feed(text: str, root_start: int) -> etree._Element:
    """The parser gets nothing from before the root element, so it never sees a DTD or an entity declaration."""
    if len(text) > MAX_NODES and text.count("<") + text.count('="') + text.count("='") > MAX_NODES:
        raise past_limit(f"more than {MAX_NODES:,} tags and attributes")
    prolog = text[:root_start]
    line, complaint = 1, ""
    for attempt in _attempts(text[root_start:], prolog):
        if _LONG_NAMESPACE.search(attempt):
            raise name_too_long()
        try:
            return etree.fromstring(attempt.encode(), _parser())
        except etree.XMLSyntaxError as error:
            line, complaint = error.lineno or 1, str(error)
    raise _limit_in(complaint) or damaged(prolog.count("\n") + line)


def _attempts(body: str, prolog: str) -> Iterator[str]:
    """The text as it is, then ever more mended. No step changes what a sound item says."""
    if not _WINDOWS_REFERENCE.search(body):
        yield body
    body = mend_text(without_trailing_junk(body, prolog), prolog)
    yield body
    body = mend_namespaces(body)
    yield body
    yield mend_tags(body)


def _parser() -> etree.XMLParser:
    # One for each parse, since threads would queue for a shared one.
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def _limit_in(complaint: str) -> UnreadableDocument | None:
    if "Excessive depth" in complaint:
        return too_deep()
    if "Name too long" in complaint:
        return name_too_long()
    if "XML_PARSE_HUGE" in complaint or "too big" in complaint:
        return past_limit("a single text of more than 10 MB")
    return None
