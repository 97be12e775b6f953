"""Parses HTML to a `Page`, with the tree that the HTML standard prescribes however broken the markup is.

Markup on which the standard's parser takes quadratic time or memory is refused beforehand.
"""

import re
from collections import Counter
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.formats import limits
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.page import Element, Page, TextNode, class_names
from crawlers.formats.text import drop_controls

BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre", "section", "select", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
})  # fmt: skip
_RAW = frozenset(("script", "style", "title"))
_UNREAD = frozenset(("template", "iframe", "noembed", "noframes", "textarea", "desc", "metadata", "rp"))
_MOST_COLUMNS = 1000
_MOST_SPANNING_CELLS = 100
_MOST_SPAN_DIGITS = 6
# A named tuple's own constructor takes three times as long.
_text_node = partial(tuple.__new__, TextNode)

VOID_TAGS = frozenset(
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


def parse_page(source: str, url: str) -> Page:
    _check_limits(source)
    builder = _PageBuilder()
    top = LexborHTMLParser(source).root
    assert top is not None  # The standard's parser makes one for any text.
    root = builder.build(top)
    base = resolve_url(builder.base, url)
    if not base or not is_web_address(base):
        base = url
    text = "".join(builder.pieces)
    return Page(source, base, text, root, frozenset(builder.paragraphs), builder.raw, builder.frames)


class _PageBuilder:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.paragraphs = {0}
        self.raw: dict[Element, str] = {}
        self.frames: list[dict[str, str | None]] = []
        self.base: str | None = None
        self._length = 0
        # What must come before the next text: a space, or a line break if `_breaks` is above 0.
        self._space = False
        self._breaks = 0
        # The open elements that have no text yet, and so no start.
        self._waiting: list[Element] = []
        self._preformatted = 0

    def build(self, top: LexborNode) -> Element:
        root = element = Element("html", top.attributes, None)
        # For each open element: the node to go on with afterwards, and whether it was given an Element.
        stack: list[tuple[LexborNode | None, str, bool]] = []
        node = top.first_child
        while node is not None or stack:
            if node is None:
                node, tag, is_kept = stack.pop()
                element = self._close(element, tag, is_kept)
                continue
            tag = node.tag or "-"
            if tag == "-text":
                text = node.text_content or ""
                if self._preformatted:
                    self._add_preformatted(element, text)
                elif text.strip(" \n\t\r"):
                    self._add_words(element, text)
                elif text:
                    # Most text nodes are only indentation.
                    self._space = True
                    element.content.append(_text_node((self._length, " ")))
            elif tag[0] not in "-!" and tag not in _UNREAD:
                # Like browsers, it keeps the text of what is nested too deeply, but not its structure.
                is_kept = len(stack) < limits.MAX_NESTING
                element = self._open(element, node, tag, is_kept)
                stack.append((node.next, tag, is_kept))
                node = None if tag in _RAW else node.first_child
                continue
            elif tag == "iframe":
                self.frames.append(node.attributes)
            node = node.next
        root.end = self._length
        return root

    def _open(self, parent: Element, node: LexborNode, tag: str, is_kept: bool) -> Element:
        if tag in BLOCKS:
            self._breaks = 2
            if tag == "pre":
                self._preformatted += 1
        elif tag == "br":
            self._breaks += 1
        if not is_kept:
            return parent
        attributes = node.attributes
        element = Element(tag, attributes, parent, class_names(attributes.get("class") or ""))
        parent.content.append(element)
        parent.children.append(element)
        self._waiting.append(element)
        if tag in _RAW:
            self.raw[element] = node.text()
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag == "frame":
            self.frames.append(attributes)
        return element

    def _close(self, element: Element, tag: str, is_kept: bool) -> Element:
        if tag in BLOCKS:
            self._breaks = 2
            if tag == "pre":
                self._preformatted -= 1
        if not is_kept:
            return element
        element.end = self._length
        if self._waiting:
            self._waiting.pop().start = self._length
        if tag in ("tbody", "thead", "tfoot"):
            _lay_out_grid(element)
        return element.parent or element

    def _add_preformatted(self, element: Element, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self._breaks += 1
                element.content.append(TextNode(self._length, "\n"))
            self._add_words(element, line)

    def _add_words(self, element: Element, text: str) -> None:
        words = " ".join(text.split())
        if not words.isprintable():
            text = drop_controls(text.replace("\f", " "))
            words = " ".join(text.split())
        has_space_before = text[:1].isspace()
        if not words:
            if has_space_before:
                self._space = True
                element.content.append(TextNode(self._length, " "))
            return
        if self._length and (self._breaks or self._space or has_space_before):
            self.pieces.append("\n" if self._breaks else " ")
            self._length += 1
            if self._breaks > 1:
                self.paragraphs.add(self._length)
        for opened in self._waiting:
            opened.start = self._length
        self._waiting.clear()
        self._space = text[-1].isspace()
        self._breaks = 0
        start = self._length
        self.pieces.append(words)
        self._length += len(words)
        if has_space_before:
            start -= 1
            words = " " + words
        if self._space:
            words += " "
        element.content.append(_text_node((start, words)))


def _lay_out_grid(section: Element) -> None:
    """Number the columns, and add each cell that spans rows to the rows below."""
    # The cells that reach down from above, each with the number of rows that it still covers.
    spanning: list[tuple[Element, int]] = []
    for row in section.children:
        from_above = {cell.column or 0: cell for cell, _ in spanning}
        spanning = [(cell, left - 1) for cell, left in spanning if left > 1]
        column = 0
        cells = []
        for cell in row.children:
            if cell.tag not in ("td", "th"):
                continue
            while column in from_above:
                cells.append(from_above.pop(column))
                column += column_span(cells[-1])
            cell.column = column
            cells.append(cell)
            column += column_span(cell)
            # A rowspan of 0 reaches to the end of the section.
            rows = _stated_span(cell, "rowspan") or limits.MAX_PAGE_TAGS
            if rows > 1 and len(spanning) < _MOST_SPANNING_CELLS:
                spanning.append((cell, rows - 1))
        if row.tag == "tr":
            row.children = cells + [from_above[column] for column in sorted(from_above)]


def column_span(cell: Element) -> int:
    return min(_stated_span(cell, "colspan"), _MOST_COLUMNS) or 1


def _stated_span(cell: Element, attribute: str) -> int:
    given = cell.get(attribute).strip()
    if given.isascii() and given.isdigit() and len(given) <= _MOST_SPAN_DIGITS:
        return int(given)
    return 1


def _check_limits(source: str) -> None:
    tags = source.count("<")
    if tags > limits.MAX_PAGE_TAGS:
        raise limits.page_past_limit(f"more than {limits.MAX_PAGE_TAGS:,} tags")
    if tags > 2 * limits.MAX_PAGE_NESTING:
        _check_nesting(source.lower())
    if tags > 1000 and _count_reopened(source) * tags > 5 * limits.MAX_PAGE_TAGS:
        raise limits.page_past_limit("too many formatting tags that are never closed")
    if _LONG_TAG.search(source):
        for tag in _LONG_TAG.findall(_SCRIPT.sub("", source)):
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
            closed = None
            while closed != name:
                closed = stack.pop()
                counts[closed] -= 1
        is_empty_xml = match[0].endswith("/") and (counts["svg"] or counts["math"])
        if not slash and name not in VOID_TAGS and not is_empty_xml:
            stack.append(name)
            counts[name] += 1
            if len(stack) > limits.MAX_PAGE_NESTING:
                raise limits.page_past_limit(f"elements nested more than {limits.MAX_PAGE_NESTING:,} deep")


def _count_reopened(source: str) -> int:
    """Count the unclosed formatting tags, which the parser opens again in each later block unless they are alike."""
    found = _FORMATTING.findall(source)
    unclosed = len(found) - 2 * sum(bool(slash) for slash, _ in found)
    return min(unclosed, len({attributes for slash, attributes in found if not slash}))
