"""A story's text, from trafilatura."""

import warnings
from functools import cache
from itertools import dropwhile, islice
from typing import TYPE_CHECKING

from lxml import html

from crawlers.formats.text import drop_controls
from crawlers.stories.datelines import datelines
from crawlers.stories.outline import Outline

if TYPE_CHECKING:
    from trafilatura.settings import Extractor

# Importing trafilatura warns about a kind of proxy for its own downloads, which are never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

# trafilatura recurses, and its time grows faster than the number of elements.
_MOST_ELEMENTS = 10_000
_MOST_DEPTH = 100
_TOO_DEEP = "boolean(" + "/*" * _MOST_DEPTH + ")"


@cache
def _options() -> "Extractor":
    from trafilatura.settings import Extractor

    options = Extractor(fast=True, comments=False)
    # Below this length trafilatura takes the whole page instead, menus and all.
    options.min_extracted_size = 50
    return options


def text_of(tree: html.HtmlElement, outline: Outline) -> str:
    """Paragraphs on lines of their own, without the headline and the dateline."""
    own = [outline.lines[place].text for place in outline.own]
    headline = outline.lines[outline.headline].text if outline.headline is not None else None
    is_unwieldy = next(islice(tree.iter(), _MOST_ELEMENTS, None), None) is not None or tree.xpath(_TOO_DEEP)
    text = "" if is_unwieldy else _extract(tree)
    if own and _went_astray(text, own, outline):
        text = _extract(_plain_page(outline)) or "\n".join(own)
    lines = text.split("\n")
    if headline and headline in lines[:3]:
        lines = lines[lines.index(headline) + 1 :]
    dated = {dateline for dateline, _ in datelines(outline)}
    return "\n".join(dropwhile(dated.__contains__, lines))


def _extract(tree: html.HtmlElement) -> str:
    import trafilatura

    return trafilatura.extract(tree, options=_options()) or ""


def _went_astray(text: str, own: list[str], outline: Outline) -> bool:
    """On plain pages trafilatura may miss the story, keep the layout's table, or take the menu along."""
    if not text or text.startswith("|") or 4 * len(text) < sum(map(len, own)):
        return True
    letters = "".join(text.split())
    if len(own) <= 6 and sum("".join(each.split())[:40] in letters for each in own) * 2 <= len(own):
        return True
    before = [line.text for line in outline.lines[: outline.headline or 0] if line.links and line.size > 12]
    return any(each in text[:300] for each in before if each not in own[0])


def _plain_page(outline: Outline) -> html.HtmlElement:
    page = html.document_fromstring("<article></article>")
    article = next(page.iter("article"))
    for line in outline.lines[outline.own[0] : outline.own[-1] + 1]:
        if not line.is_link:
            paragraph = html.Element("p")
            paragraph.text = drop_controls(line.text)
            article.append(paragraph)
    return page
