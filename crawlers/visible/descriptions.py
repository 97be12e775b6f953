"""What a reader sees of the HTML in a feed's descriptions.

A row's parts stay as they are flattened, since marks and identity go by them. The changes stand beside them.
"""

import re
from bisect import bisect_left
from dataclasses import replace

from crawlers.formats import Page, Row, UnreadableDocument
from crawlers.formats.attributes import RowMarkup
from crawlers.formats.document import Change, StatedMoment
from crawlers.formats.html.parsing import parse_page
from crawlers.visible.moments import stated_moments
from crawlers.visible.text import VisibleText, visible_text

DESCRIPTIONS = ("summary", "content")

# Few descriptions have any of these, and the others need not be parsed.
_TELLING_WORDS = ("hidden", "line-through", "sr-only", "screen-reader", "cfemail")
# Each begins with fixed text, which is found many times faster than any of several.
_TELLING_PATTERNS = (
    re.compile(r"<(?:s|del|strike|sup|rt|time|data|abbr)[\s>]"),
    re.compile(r"display ?: ?none"),
    re.compile(r"class=[^<>]{0,80}(?:price|preis|prijs|prix|d-none)"),
)
_NOT_SPACE = re.compile(r"\S")


def with_looks(row: Row) -> Row:
    """Give a feed's row the changes that make its descriptions read as they are seen, and their stated moments."""
    if row.markup is None or row.changes or row.moments or not any(map(_may_have_looks, row.markup.descriptions)):
        return row
    changes = {}
    moments = {}
    for part, html in descriptions_by_part(row, row.markup).items():
        page = _parse(html, row.markup.base)
        text = row.parts[part]
        # The two ways of flattening agree on all but white space, unless the HTML is odd.
        if page is None or "".join(page.text.split()) != "".join(text.split()):
            continue
        seen = visible_text(page, 0, len(page.text))
        stated = stated_moments(page, None, {part: VisibleText(page.text, 0, len(page.text))})
        if not (seen.changes or stated):
            continue
        places = _Places(page.text, text)
        if seen.changes:
            changes[part] = tuple(Change(*places.move(start, end), new) for start, end, new in seen.changes)
        if stated:
            moments[part] = tuple(StatedMoment(*places.move(start, end), value) for start, end, value in stated[part])
    return replace(row, changes=changes, moments=moments)


def visible_parts(row: Row) -> dict[str, VisibleText]:
    """Give those of a row's parts that are seen otherwise than they are flattened."""
    return {part: VisibleText(row.parts[part], 0, len(row.parts[part]), row.changes[part]) for part in row.changes}


def visible_row(row: Row) -> Row:
    if not row.changes:
        return row
    parts = row.parts | {part: seen.text for part, seen in visible_parts(row).items()}
    return replace(row, parts=parts, changes={}, moments={}, markup=None)


def descriptions_by_part(row: Row, markup: RowMarkup) -> dict[str, str]:
    """The last description is the content, if there is one. One that has only pictures goes with the first part."""
    if markup.parts:
        first = next(iter(row.parts))
        by_part = dict(zip(markup.parts, markup.descriptions, strict=False))
        pictures = "".join(html for part, html in by_part.items() if part not in row.parts)
        return {first: pictures} | {part: html for part, html in by_part.items() if part in row.parts}
    parts = [part for part in DESCRIPTIONS if part in row.parts] or list(row.parts)[:1]
    if len(parts) > 1:
        return {parts[0]: "".join(markup.descriptions[:-1]), parts[1]: "".join(markup.descriptions[-1:])}
    return dict.fromkeys(parts, "".join(dict.fromkeys(markup.descriptions)))


def _may_have_looks(html: str) -> bool:
    html = html.lower()
    return any(word in html for word in _TELLING_WORDS) or any(pattern.search(html) for pattern in _TELLING_PATTERNS)


def _parse(html: str, base: str) -> Page | None:
    if not _may_have_looks(html):
        return None
    try:
        return parse_page(html, base)
    except UnreadableDocument:
        return None


class _Places:
    """Moves places from one text to another that differs from it in white space only."""

    def __init__(self, text: str, other: str) -> None:
        self._own = [found.start() for found in _NOT_SPACE.finditer(text)]
        self._others = [found.start() for found in _NOT_SPACE.finditer(other)]

    def move(self, start: int, end: int) -> tuple[int, int]:
        first = bisect_left(self._own, start)
        past = bisect_left(self._own, end)
        if first == past:
            # White space alone, or nothing, always lies between two characters.
            return self._others[first - 1] + 1, self._others[first]
        return self._others[first], self._others[past - 1] + 1
