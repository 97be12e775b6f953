"""Reads a story's title, date, author and text. The text comes from trafilatura."""

import warnings
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import dropwhile, islice
from typing import TYPE_CHECKING

from lxml import html
from lxml.html import HtmlElement

from crawlers.errors import FieldmarkError
from crawlers.formats.text import drop_controls, plain_line, plain_lines
from crawlers.stories.authors import author_of
from crawlers.stories.dates import date_of, datelines
from crawlers.stories.lines import parse_html
from crawlers.stories.outline import Outline, outline_of, title_without_site
from crawlers.stories.signs import is_story, signs_in

if TYPE_CHECKING:
    from trafilatura.settings import Extractor

# Importing trafilatura warns about a kind of proxy for its own downloads, which are never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

# trafilatura recurses, and its time grows faster than the number of elements.
_MOST_ELEMENTS = 10_000
_MOST_DEPTH = 100
_TOO_DEEP = "boolean(" + "/*" * _MOST_DEPTH + ")"
_FEW_PARAGRAPHS = 6


@dataclass(frozen=True)
class Story:
    """A story's title, its day of publication as YYYY-MM-DD, and its paragraphs one to a line."""

    title: str
    date: str | None
    text: str
    author: str | None = None
    # Its date was counted back from the fetch, as for "2 hours ago". A later fetch must not move such a date.
    has_relative_date: bool = False


def story_of(tree: HtmlElement, url: str, fetched_at: datetime | None = None, timezone: str | None = None) -> Story:
    """Read a page that is known to be a story. This is the costly step."""
    return story_in(outline_of(tree, url), tree, fetched_at, timezone)


def story_in(
    outline: Outline, tree: HtmlElement, fetched_at: datetime | None = None, timezone: str | None = None
) -> Story:
    """Read the story of a page whose outline has been made already."""
    if outline.headline is None:
        title = title_without_site(outline.declared, outline.lines)
    else:
        title = outline.lines[outline.headline].text
    day = date_of(outline, fetched_at, timezone)
    author = author_of(outline)
    return Story(plain_line(title), day.date, plain_lines(_text_of(tree, outline)), author, day.is_relative)


def read_story(
    data: bytes,
    url: str,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    timezone: str | None = None,
) -> Story | None:
    """Return the page's story, or None for any other page and for what cannot be read as a page.

    "2 hours ago" counts from `fetched_at`, or else from now. `timezone` is the paper's, in case its page shows none.
    """
    try:
        tree = parse_html(data, content_type)
    except FieldmarkError:
        return None
    outline = outline_of(tree, url)
    if not is_story(signs_in(outline, tree)):
        return None
    return story_in(outline, tree, fetched_at, timezone)


@cache
def _options() -> "Extractor":
    from trafilatura.settings import Extractor

    options = Extractor(fast=True, comments=False)
    # Below this length trafilatura takes the whole page instead, menus and all.
    options.min_extracted_size = 50
    return options


def _text_of(tree: html.HtmlElement, outline: Outline) -> str:
    """Return the paragraphs on lines of their own, without the headline and the dateline."""
    own = [outline.lines[place].text for place in outline.own]
    is_unwieldy = next(islice(tree.iter(), _MOST_ELEMENTS, None), None) is not None or tree.xpath(_TOO_DEEP)
    text = "" if is_unwieldy else _extract(tree)
    if own and _is_misread(text, own, outline):
        text = _extract(_plain_page(outline)) or "\n".join(own)
    lines = text.split("\n")
    if outline.headline is not None:
        headline = outline.lines[outline.headline].text
        if headline in lines[:3]:
            lines = lines[lines.index(headline) + 1 :]
    dated = {dateline for dateline, _ in datelines(outline)}
    return "\n".join(dropwhile(dated.__contains__, lines))


def _extract(tree: html.HtmlElement) -> str:
    import trafilatura

    return trafilatura.extract(tree, options=_options()) or ""


def _is_misread(text: str, own: list[str], outline: Outline) -> bool:
    """Tell whether trafilatura missed the story, kept the layout's table or took the menu along, as on plain pages."""
    is_table = text.startswith("|")
    if not text or is_table or 4 * len(text) < sum(map(len, own)):
        return True
    if len(own) <= _FEW_PARAGRAPHS:
        letters = "".join(text.split())
        openings = ["".join(paragraph.split())[:40] for paragraph in own]
        found = sum(opening in letters for opening in openings)
        if 2 * found <= len(own):
            return True
    menus = [line.text for line in outline.lines[: outline.headline or 0] if line.links and line.size > 12]
    return any(menu in text[:300] for menu in menus if menu not in own[0])


def _plain_page(outline: Outline) -> html.HtmlElement:
    """Make a page of nothing but the story's own paragraphs."""
    page = html.document_fromstring("<article></article>")
    article = next(page.iter("article"))
    for line in outline.lines[outline.own[0] : outline.own[-1] + 1]:
        if not line.is_link:
            paragraph = html.Element("p")
            paragraph.text = drop_controls(line.text)
            article.append(paragraph)
    return page
