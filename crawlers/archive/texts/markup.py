"""The text of web pages, XML and plain text, and the words in the name of an image."""

import re
from datetime import UTC, date, datetime
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from crawlers.archive.texts.documents import MAX_CAPTIONS, MAX_TEXT, MAX_TITLE, DocumentText, NoTextError, file_name
from crawlers.errors import FieldmarkError
from crawlers.formats.links import resolve_url
from crawlers.formats.text import SEPARATORS, TAG, UNSEEN, decode_references, plain_line, to_plain_text
from crawlers.stories import is_story, parse_html
from crawlers.stories.dates import date_of
from crawlers.stories.lines import PageTooLargeError
from crawlers.stories.outline import Outline, outline_of
from crawlers.stories.signs import signs_in

_UNSEEN = frozenset((*UNSEEN, "title", "rp", "rt", "desc", "metadata", "iframe", "noframes", "noembed"))
_SEPARATORS = SEPARATORS | dict.fromkeys(("button", "img", "input", "label", "select", "text", "textarea"), " ")
# Where two elements touch. The parser lets no NUL through.
_SEAM = "\0"
_SEAM_BETWEEN_WORDS = re.compile(r"\0(?<=[a-z0-9]\0)(?=[A-Z0-9])")
_DESCRIPTIONS = ("description", "og:description")
_IMAGE_SOURCES = ("src", "data-src", "data-original", "data-lazy-src")

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_XML_TITLE = re.compile(r"<title(?:\s[^<>]*+)?>([^<]*+)")
_DOCTYPE = re.compile(r"<!(?:ENTITY|ELEMENT|ATTLIST)[^<>]*+>|<!DOCTYPE[^<>\[]*+\[")
_WORD_IN_NAME = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0e4e])+|\d+")
_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")


def read_page(data: bytes, url: str, content_type: str | None, fetched_at: datetime | None) -> DocumentText:
    """Take all the text that a page shows, the alt text of its images, and its date if it is a story."""
    try:
        tree = parse_html(data, content_type)
    except PageTooLargeError:
        raise NoTextError("too_large") from None
    except FieldmarkError:
        raise NoTextError("empty") from None
    outline = outline_of(tree, url)
    day = _own_day(outline, tree, fetched_at)
    title = _title(tree) or next(iter(outline.declared.titles), "")
    if not title and outline.headline is not None:
        title = outline.lines[outline.headline].text
    description = _description(tree)
    text = _visible_text(tree)
    if description not in text:
        text = f"{description}\n{text}"
    return DocumentText("page", title, text, day, outline.declared.language, _captions(tree, url))


def _own_day(outline: Outline, tree: HtmlElement, fetched_at: datetime | None) -> date | None:
    if not is_story(signs_in(outline, tree)):
        return None
    day, is_relative = date_of(outline, fetched_at)
    if not day or (is_relative and fetched_at is None):
        return None
    # Without the time of the visit, a date counts only if it would count had the visit been on that very day.
    if fetched_at is None and date_of(outline, datetime.fromisoformat(day).replace(tzinfo=UTC)).date != day:
        return None
    return date.fromisoformat(day)


def _title(tree: HtmlElement) -> str:
    for title in tree.iter("title"):
        is_of_drawing = next(title.iterancestors("svg"), None) is not None
        if not is_of_drawing:
            return plain_line(title.text or "")
    return ""


def _description(tree: HtmlElement) -> str:
    for meta in tree.iter("meta"):
        if (meta.get("name") or meta.get("property") or "").lower() in _DESCRIPTIONS and meta.get("content"):
            return plain_line(meta.get("content", ""))
    return ""


def _captions(tree: HtmlElement, url: str) -> dict[str, str]:
    stated_bases = (base.get("href") for base in tree.iter("base") if base.get("href"))
    base = resolve_url(next(stated_bases, None), url) or url
    described_images = (image for image in tree.iter("img") if image.get("alt"))
    captions: dict[str, str] = {}
    for image in islice(described_images, MAX_CAPTIONS):
        caption = plain_line(image.get("alt", "")[:MAX_TITLE])
        if not caption:
            continue
        for source in _IMAGE_SOURCES:
            address = resolve_url(image.get(source), base)
            if address:
                captions.setdefault(address, caption)
    return captions


def _visible_text(tree: HtmlElement) -> str:
    pieces = []
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "start" and tag in _UNSEEN:
            walk.skip_subtree()
            continue
        text = element.text if event == "start" else element.tail
        separator = _SEPARATORS.get(tag)
        if separator:
            pieces.append(separator)
        elif event == "end" and not text and (following := element.getnext()) is not None:
            # Often only a style sheet holds two links apart, or a date and the place that follows it.
            pieces.append(" " if tag == following.tag == "a" else _SEAM)
        if text:
            pieces.append(text.replace("\n", " "))
    return _SEAM_BETWEEN_WORDS.sub(" ", "".join(pieces)).replace(_SEAM, "")


def read_text(data: bytes, url: str, content_type: str | None) -> DocumentText:
    return DocumentText("text", file_name(url).name, _decoded(data, content_type))


def read_xml(data: bytes, url: str, content_type: str | None) -> DocumentText:
    """Take the text between XML tags.

    It goes by tags and not by a tree, so a damaged feed gives its words too, and no entity is ever expanded.
    """
    source = _DOCTYPE.sub("", _decoded(data, content_type))
    source = _CDATA.sub(lambda section: section[1].replace("&", "&amp;").replace("<", "&lt;"), source)
    title = _XML_TITLE.search(source)
    lines = [_unescaped(text) for text in TAG.split(source)[::2] if text.strip()]
    return DocumentText("text", (title and _unescaped(title[1])) or file_name(url).name, "\n".join(lines))


def read_image(url: str) -> DocumentText:
    """Take the words in an image's file name."""
    name = file_name(url)
    words = _WORD_IN_NAME.findall(name.stem)
    # "RedFox" is found by "fox", and "McDonald" still by itself.
    for word in list(words):
        if _CAMEL_CASE_JOINT.search(word):
            words += _CAMEL_CASE_JOINT.split(word)
    return DocumentText("image", name.name, " ".join(words))


def _decoded(data: bytes, content_type: str | None) -> str:
    # No character takes more than four bytes, and the text is cut anyway.
    return html_to_unicode(content_type, data[: 4 * MAX_TEXT + 4])[1]


def _unescaped(text: str) -> str:
    return to_plain_text(decode_references(text))
