"""A web page: all the text that it shows, the alt text of its images, and its date if it is a story."""

import re
from datetime import UTC, date, datetime
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from crawlers.archive.texts.limits import MAX_CAPTIONS, MAX_TITLE
from crawlers.archive.texts.model import Reading, Refusal
from crawlers.errors import FieldmarkError
from crawlers.formats.links import resolve_url
from crawlers.formats.text import SEPARATORS, UNSEEN, plain_line
from crawlers.stories import is_story, parse_html
from crawlers.stories.dates import date_of
from crawlers.stories.outline import Outline, outline_of
from crawlers.stories.signs import signs_in

_UNSEEN = frozenset((*UNSEEN, "title", "rp", "rt", "desc", "metadata", "iframe", "noframes", "noembed"))
_SEPARATORS = SEPARATORS | dict.fromkeys(("button", "img", "input", "label", "select", "text", "textarea"), " ")
# Where two elements touch. The parser lets no NUL through.
_SEAM = "\0"
_SEAM_BETWEEN_WORDS = re.compile(r"\0(?<=[a-z0-9]\0)(?=[A-Z0-9])")
_DESCRIPTIONS = ("description", "og:description")
_IMAGE_SOURCES = ("src", "data-src", "data-original", "data-lazy-src")


def read_page(data: bytes, url: str, content_type: str | None, fetched_at: datetime | None) -> Reading:
    try:
        tree = parse_html(data, content_type)
    except FieldmarkError as error:
        raise Refusal("too_large" if "past a limit" in str(error) else "empty") from None
    outline = outline_of(tree, url)
    day = _own_day(outline, tree, fetched_at)
    title = _title(tree) or next(iter(outline.declared.titles), "")
    if not title and outline.headline is not None:
        title = outline.lines[outline.headline].text
    captions, description = _captions(tree, url), _description(tree)
    text = _visible_text(tree)
    if description not in text:
        text = f"{description}\n{text}"
    return Reading("page", title, text, day, outline.declared.language, captions)


def _own_day(outline: Outline, tree: HtmlElement, fetched_at: datetime | None) -> date | None:
    if not is_story(signs_in(outline, tree)) or not (day := date_of(outline, fetched_at)):
        return None
    # Without the time of the visit, a date counts only if it would count had the visit been on that very day.
    if fetched_at is None and date_of(outline, datetime.fromisoformat(day).replace(tzinfo=UTC)) != day:
        return None
    return date.fromisoformat(day)


def _title(tree: HtmlElement) -> str:
    titles = (title for title in tree.iter("title") if next(title.iterancestors("svg"), None) is None)
    return next((plain_line(title.text or "") for title in titles), "")


def _description(tree: HtmlElement) -> str:
    for meta in tree.iter("meta"):
        if (meta.get("name") or meta.get("property") or "").lower() in _DESCRIPTIONS and meta.get("content"):
            return plain_line(meta.get("content", ""))
    return ""


def _captions(tree: HtmlElement, url: str) -> dict[str, str]:
    base = resolve_url(next((each.get("href") for each in tree.iter("base") if each.get("href")), None), url) or url
    captions: dict[str, str] = {}
    for image in islice((each for each in tree.iter("img") if each.get("alt")), MAX_CAPTIONS):
        caption = plain_line(image.get("alt", "")[:MAX_TITLE])
        for source in _IMAGE_SOURCES if caption else ():
            if address := resolve_url(image.get(source), base):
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
        if separator := _SEPARATORS.get(tag):
            pieces.append(separator)
        elif event == "end" and not text and (following := element.getnext()) is not None:
            # Often only a style sheet holds two links apart, or a date and the place that follows it.
            pieces.append(" " if tag == following.tag == "a" else _SEAM)
        if text:
            pieces.append(text.replace("\n", " "))
    return _SEAM_BETWEEN_WORDS.sub(" ", "".join(pieces)).replace(_SEAM, "")
