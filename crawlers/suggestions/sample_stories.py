"""The marks that are offered on a sample story: its headline, and the date and the authors in its own byline."""

import re
from collections.abc import Iterator

from crawlers.errors import FieldmarkError
from crawlers.formats import Document
from crawlers.patterns.marks import PAGE, Mark
from crawlers.stories.authors import author_of
from crawlers.stories.dates import date_of, datelines
from crawlers.stories.lines import parse_html
from crawlers.stories.outline import Outline, outline_of
from crawlers.values import find_values, parse_column
from crawlers.visible.text import visible_text

Span = tuple[int, int]


def propose_story_marks(document: Document) -> list[Mark]:
    page = document.page
    assert page
    try:
        outline = outline_of(parse_html(page.source.encode(errors="replace"), "text/html; charset=utf-8"), document.url)
    except FieldmarkError:
        return []
    seen = visible_text(page, 0, len(page.text))
    spans = _spans_in(seen.text, outline, document)
    return [Mark(field, PAGE, *seen.to_page(*span)) for field, span in spans if span]


def _spans_in(text: str, outline: Outline, document: Document) -> Iterator[tuple[str, Span | None]]:
    # A masthead, a menu or a teaser may have the same words. The story's own stand nearest to its first paragraph.
    paragraphs = [_find(text, outline.lines[place].text, near=0) for place in outline.own[:1]]
    top = next((span[0] for span in paragraphs if span), 0)
    if outline.headline is not None:
        yield "title", _find(text, outline.lines[outline.headline].text, top)
    yield "date", _find_date(text, outline, document, top)
    names = (author_of(outline) or "").split(", ")
    first = _find(text, names[0], top)
    last = first and _find(text, names[-1], first[0])
    if first and last and first[0] < last[1] and "\n" not in text[first[0] : last[1]]:
        yield "author", (first[0], last[1])


def _find_date(text: str, outline: Outline, document: Document, top: int) -> Span | None:
    language = outline.declared.language
    day = date_of(outline, document.fetched_at).date
    for dateline, is_doubtful in datelines(outline):
        line = _find(text, dateline, top)
        if line is None:
            continue
        written = text[line[0] : line[1]]
        for start, end, kind in find_values(written, language, with_prices=False):
            if kind != "date":
                continue
            [form] = parse_column([written[start:end]], "date", language)
            if not is_doubtful or (day and form == day):
                return line[0] + start, line[0] + end
    return None


def _find(text: str, wanted: str, near: int) -> Span | None:
    """Find the occurrence that is nearest to a place, whatever its white space and its letter case."""
    pattern = r"\s*".join(map(re.escape, wanted.split()))
    if not pattern:
        return None
    spans = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
    return min(spans, key=lambda span: abs(span[0] - near), default=None)
