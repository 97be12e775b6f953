"""What trafilatura takes for a page's text."""

import warnings
from bisect import bisect_left
from copy import copy
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from lxml import html
from lxml.html import HtmlElement

from crawlers.stories.lines import TextLine
from crawlers.stories.outline import Outline

if TYPE_CHECKING:
    from trafilatura.settings import Extractor

# Importing trafilatura warns about a kind of proxy for its own downloads, which are never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

# trafilatura recurses, and its time grows faster than the number of elements.
_MOST_ELEMENTS = 10_000
_MOST_DEPTH = 100
_IS_UNWIELDY = f"count(//*) > {_MOST_ELEMENTS} or boolean({'/*' * _MOST_DEPTH})"

_LONG_TEXT = 1500
_NEARLY_ALL = 0.9


def extract(tree: HtmlElement, outline: Outline) -> list[str]:
    """Return the lines of the text, or none if the page is too much for trafilatura."""
    import trafilatura

    tree = _part_with_story(tree, outline)
    if tree.xpath(_IS_UNWIELDY):
        return []
    text = trafilatura.extract(tree, options=_options()) or ""
    if text.startswith("|"):
        # It has kept a table that only lays out the page.
        return []
    return text.splitlines()


def _part_with_story(tree: HtmlElement, outline: Outline) -> HtmlElement:
    """Return a page of the element around the headline and a long text, which spares trafilatura most of its work."""
    sizes = list(accumulate(outline.lines[place].size for place in outline.own))
    if outline.headline is None or not sizes or sizes[-1] < _LONG_TEXT:
        return tree
    last = outline.own[bisect_left(sizes, _NEARLY_ALL * sizes[-1])]
    part = container_of(outline.lines[outline.headline], outline.lines[last])
    if part.tag in ("html", "body"):
        return tree
    page = html.document_fromstring("<body></body>")
    page[0].append(copy(part))
    return page


def container_of(one: TextLine, other: TextLine) -> HtmlElement:
    """Return the smallest container of two lines."""
    if one.block is other.block and one.block.tag != "p":
        return one.block
    around_other = {other.block, *other.block.iterancestors()}
    return next((each for each in one.block.iterancestors() if each in around_other), one.block)


@cache
def _options() -> "Extractor":
    from trafilatura.settings import Extractor

    options = Extractor(fast=True, comments=False)
    # Below this length trafilatura takes the whole page instead, menus and all.
    options.min_extracted_size = 50
    return options
