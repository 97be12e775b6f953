"""The kinds that need no parser: plain text, the text between XML tags, and the names of images."""

import re

from w3lib.encoding import html_to_unicode

from crawlers.archive.texts.kinds import file_name
from crawlers.archive.texts.limits import MAX_TEXT
from crawlers.archive.texts.model import Reading
from crawlers.formats.text import TAG, decode_references, to_plain_text

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TITLE = re.compile(r"<title(?:\s[^<>]*+)?>([^<]*+)")
_DOCTYPE = re.compile(r"<!(?:ENTITY|ELEMENT|ATTLIST)[^<>]*+>|<!DOCTYPE[^<>\[]*+\[")
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0e4e])+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def read_text(data: bytes, url: str, content_type: str | None) -> Reading:
    return Reading("text", file_name(url).name, _decoded(data, content_type))


def read_xml(data: bytes, url: str, content_type: str | None) -> Reading:
    """Goes by tags and not by a tree, so a damaged feed gives its words too, and no entity is ever expanded."""
    source = _DOCTYPE.sub("", _decoded(data, content_type))
    source = _CDATA.sub(lambda section: section[1].replace("&", "&amp;").replace("<", "&lt;"), source)
    title = _TITLE.search(source)
    lines = [_unescaped(text) for text in TAG.split(source)[::2] if text.strip()]
    return Reading("text", (title and _unescaped(title[1])) or file_name(url).name, "\n".join(lines))


def read_image(url: str) -> Reading:
    name = file_name(url)
    words = _WORD.findall(name.stem)
    # "RedFox" is found by "fox", and "McDonald" still by itself.
    words += [part for word in words if _HUMP.search(word) for part in _HUMP.split(word)]
    return Reading("image", name.name, " ".join(words))


def _decoded(data: bytes, content_type: str | None) -> str:
    # No character takes more than four bytes, and the text is cut anyway.
    return html_to_unicode(content_type, data[: 4 * MAX_TEXT + 4])[1]


def _unescaped(text: str) -> str:
    return to_plain_text(decode_references(text))
