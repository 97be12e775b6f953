"""Refuses, before parsing, the markup on which the standard's parser takes quadratic time or memory."""

import re
from collections import Counter

from crawlers.formats import limits

_VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
)
_CLOSES_ITSELF = frozenset(["a", "dd", "dt", "li", "option", "p", "td", "th", "tr"])
_HOLDS_OPEN = frozenset(["div", "ul", "ol", "dl", "table", "section", "article", "blockquote", "center", "nav", "main"])
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)|<(/?)([a-z][a-z0-9-]{0,30})[^<>]*+", re.DOTALL)
_FORMATTING = re.compile(
    r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?:\s([^<>]*+))?>", re.IGNORECASE
)
_LONG_TAG = re.compile(r"<[a-zA-Z][^<>]{5000,}+")
_OPENING_TAG = re.compile(r"<[a-zA-Z][^<>]*+")
_QUOTED = re.compile(r""""[^"]*+"?|'[^']*+'?""")
_SCRIPT = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)", re.DOTALL | re.IGNORECASE)


def check_page(source: str) -> None:
    tags = source.count("<")
    if tags > limits.MAX_PAGE_TAGS:
        raise limits.page_past_limit(f"more than {limits.MAX_PAGE_TAGS:,} tags")
    if tags > 2 * limits.MAX_PAGE_NESTING:
        _check_nesting(source.lower())
    if tags > 1000 and _reopened(source) * tags > 5 * limits.MAX_PAGE_TAGS:
        raise limits.page_past_limit("too many formatting tags that are never closed")
    for tag in _LONG_TAG.findall(_SCRIPT.sub("", source)) if _LONG_TAG.search(source) else ():
        if len(_QUOTED.sub("", tag).split()) > limits.MAX_PARTS:
            raise limits.page_past_limit(f"a tag with more than {limits.MAX_PARTS:,} attributes")
    # An attribute takes at least two characters.
    if len(source) > 2 * limits.MAX_NODES:
        _check_attributes(_SCRIPT.sub("", source))


def _check_attributes(source: str) -> None:
    allowance = limits.Allowance(limits.MAX_NODES, limits.page_past_limit(f"more than {limits.MAX_NODES:,} attributes"))
    for tag in _OPENING_TAG.finditer(source):
        allowance.spend(len(_QUOTED.sub("", tag[0]).split()) - 1)


def _check_nesting(source: str) -> None:
    stack: list[str] = []
    counts: Counter[str] = Counter()
    for match in _TAG.finditer(source):
        slash, name = match.groups()
        if not name:
            continue
        closes = counts[name] and (slash or (name in _CLOSES_ITSELF and name in stack[-4:]))
        # The end of a span does not end a block that was opened inside it.
        if closes and (name in _HOLDS_OPEN or name in _CLOSES_ITSELF or stack[-1] not in _HOLDS_OPEN):
            while (last := stack.pop()) != name:
                counts[last] -= 1
            counts[name] -= 1
        if not slash and name not in _VOID and not (match[0].endswith("/") and (counts["svg"] or counts["math"])):
            stack.append(name)
            counts[name] += 1
            if len(stack) > limits.MAX_PAGE_NESTING:
                raise limits.page_past_limit(f"elements nested more than {limits.MAX_PAGE_NESTING:,} deep")


def _reopened(source: str) -> int:
    """The parser opens every unclosed formatting tag again in each later block, but at most three that are alike."""
    found = _FORMATTING.findall(source)
    unclosed = len(found) - 2 * sum(bool(slash) for slash, _ in found)
    return min(unclosed, len({attributes for slash, attributes in found if not slash}))
