"""HTML to plain text, whether it came escaped, as elements, or without saying what it is."""

import re

from lxml.etree import _Element

from crawlers.formats.html_tags import SEPARATORS, TAG, UNSEEN
from crawlers.formats.text import decode_references, plain_line, plain_lines

_SEPARATORS_BY_GROUP: dict[str | None, str] = {None: ""}
_SEPARATORS_BY_GROUP.update((spelling, SEPARATORS[name]) for name in SEPARATORS for spelling in (name, name.upper()))
_CDATA_MARKS = re.compile(r"<!\[CDATA\[|\]\]>")


def html_text(markup: str) -> str:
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
    """Words in angle brackets, such as "<Hamlet>", are text unless they behave like an element."""
    name = (tag[1] or "").lower()
    if not name or name in SEPARATORS or name in paired or ":" in name or tag[0][1] == "/" or _has_tag_syntax(tag[0]):
        return SEPARATORS.get(name.rpartition(":")[2], "")
    return tag[0]


def guessed_text(text: str) -> str:
    """For text that may or may not be HTML: "<b>Sold out</b>" is, "the <table> element" is not."""
    if "<" not in text:
        return plain_line(decode_references(text))
    paired = _paired_names(text)
    if not any(_is_clearly_markup(tag, paired) for tag in TAG.finditer(text)):
        return plain_line(decode_references(text))
    return html_text(TAG.sub(lambda tag: _escaped_unless_markup(tag, paired), text))


def _escaped_unless_markup(tag: re.Match[str], paired: set[str]) -> str:
    return tag[0] if not tag[1] or _is_clearly_markup(tag, paired) else tag[0].replace("<", "&lt;")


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
            (closed if tag[0][1] == "/" else opened).add(tag[1].lower())
    return opened & closed


def tree_text(element: _Element) -> str:
    """The text of HTML that the feed holds as elements."""
    pieces: list[str] = []
    _collect(element, pieces)
    return plain_lines("".join(pieces))


def _collect(element: _Element, pieces: list[str]) -> None:
    if text := element.text:
        pieces.append(text.replace("\n", " "))
    for child in element:
        name = child.tag.rpartition("}")[2].lower()
        if name not in UNSEEN:
            separator = SEPARATORS.get(name, "")
            pieces.append(separator)
            _collect(child, pieces)
            pieces.append(separator)
        if tail := child.tail:
            pieces.append(tail.replace("\n", " "))
