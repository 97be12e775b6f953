"""A story's text, which comes from trafilatura."""

import warnings
from functools import cache
from itertools import dropwhile, islice
from typing import TYPE_CHECKING, NamedTuple

from lxml import html

from crawlers.formats.text import drop_controls, plain_lines
from crawlers.stories.dates import datelines
from crawlers.stories.outline import Outline

if TYPE_CHECKING:
    from trafilatura.settings import Extractor

# Importing trafilatura warns about a kind of proxy for its own downloads, which are never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

# trafilatura recurses, and its time grows faster than the number of elements.
_MOST_ELEMENTS = 10_000
_MOST_DEPTH = 100
_TOO_DEEP = "boolean(" + "/*" * _MOST_DEPTH + ")"
_FEW_PARAGRAPHS = 6


class StoryText(NamedTuple):
    text: str
    doubt: str = ""


def text_of(tree: html.HtmlElement, outline: Outline) -> StoryText:
    return StoryText(plain_lines(_text_of(tree, outline)))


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
