"""Parses a page, and gives the lines that a reader sees, without menus, side columns, comments and footer."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lxml import etree, html
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from crawlers.errors import FieldmarkError
from crawlers.formats.html.parsing import BLOCKS

MAX_BYTES = 10_000_000
MAX_TAGS = 100_000
MAX_ATTRIBUTES = 500

_CONTROLS = bytes({*range(32)} - {*b"\t\n\r"})
# Browsers read on after these end tags, whereas libxml2 leaves the rest outside the body.
_EARLY_END = re.compile(rb"</(?:body|html)\s*+>", re.IGNORECASE)
# Stops short of the end at a tag with too many attributes, over which libxml2 takes quadratic time.
_UNCROWDED = re.compile(
    rb"""(?: [^<]++ | <(?![a-z!]) | <!--(?:-?>|.*?(?:--!?>|\Z)) | <!
           | <script(?=[^<>]{0,500}+>)(?:[^<]++|<(?!/script))*+
           | <[a-z][^\s/>]*+
             (?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+){0,%d}+
             [\s/]*+(?:>|\Z) )*+"""
    % MAX_ATTRIBUTES,
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)

MAX_LINES = 3_000

_UNREAD = frozenset({
    "aside", "button", "dialog", "figcaption", "footer", "iframe", "label", "nav", "noscript", "script", "select",
    "style", "svg", "template", "textarea", "title", "video", "audio",
})  # fmt: skip
_BOILERPLATE = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|post|user|reader)[-_]?)?"
    r"(?:comments?|sidebar|footer|nav|navbar|menu|related|breadcrumbs?|cookies?)"
    r"(?:[-_]?(?:area|list|section|posts|stories|articles|banner|notice))?(?:\s|$)",
    re.IGNORECASE,
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_EMPHASIS = frozenset(("b", "strong", "big"))
_TITLE_CLASS = re.compile(r"headline|title|heading", re.IGNORECASE)
_DENSE_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।۔።։][\"'”’»」)\]]*$")
_YEAR = re.compile(r"\d{4}")
_DIGITS = re.compile(r"[0-9]+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_BOLD = 7
_PLAIN = 9
_LONGEST_HEADING = 200


class PageTooLargeError(FieldmarkError):
    """A page is past one of the limits."""


def parse_html(data: bytes, content_type: str | None = None) -> HtmlElement:
    """Parse a page into the one tree that the spider, the signs and trafilatura share.

    Raises `FieldmarkError` for what is empty, no page or past a limit.
    """
    if len(data) > MAX_BYTES:
        raise _past_limit(f"more than {MAX_BYTES // 1_000_000} MB")
    source = html_to_unicode(content_type, data)[1].encode(errors="replace")
    start = source[:2000]
    is_binary = len(start.translate(None, _CONTROLS)) < 0.97 * len(start)
    if is_binary or start.startswith(b"%PDF-"):
        raise FieldmarkError("This is a file of another kind, not a web page: check the address.")
    if source.count(b"<") > MAX_TAGS:
        raise _past_limit(f"more than {MAX_TAGS:,} tags")
    source = _EARLY_END.sub(b"", source.translate(None, _CONTROLS))
    if not _UNCROWDED.fullmatch(source):
        raise _past_limit(f"a tag with more than {MAX_ATTRIBUTES} attributes")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Without lxml's look-up of a class for each tag, a walk over the tree is far quicker.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    try:
        tree = html.document_fromstring(source, parser)
    except etree.LxmlError:
        raise FieldmarkError("The page is empty: check the address, or try again later.") from None
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise _past_limit("elements nested more than 2,048 deep")
    return tree


def _past_limit(excess: str) -> PageTooLargeError:
    return PageTooLargeError(
        f"The page is too much for Fieldmark, as it has {excess}: ask the site's owner for a plainer one."
    )


@dataclass(slots=True)
class TextLine:
    """The text between two breaks of a page, and how it looks."""

    text: str
    size: int
    block: HtmlElement
    rank: int  # 1 to 6 for a heading, then bold, then plain
    links: list[tuple[str, str]]  # address and text
    is_link: bool
    is_prose: bool

    @property
    def stands_out(self) -> bool:
        return self.rank <= _BOLD

    @property
    def is_heading(self) -> bool:
        return self.rank < _BOLD


def size_of(text: str) -> int:
    """Measure a text in Latin letters. A Chinese, Japanese or Korean character says about as much as three."""
    if text.isascii():
        return len(text)
    _, dense_characters = _DENSE_SCRIPT.subn("", text)
    return len(text) + 2 * dense_characters


def bare(text: str) -> str:
    """Reduce a text to its letters and digits, for comparing it with another."""
    return _NOT_A_LETTER.sub("", text).casefold()


def kind_of(element: HtmlElement, levels: int = 1) -> str:
    """Name an element, and those around it up to so many levels, by what like elements of a page share."""
    names = []
    for each in (element, *islice(element.iterancestors(), levels - 1)):
        first_class = "".join(each.get("class", "")[:300].split()[:1])
        names.append(f"{each.tag}.{_DIGITS.sub('', first_class)}")
    return " ".join(names)


@lru_cache(maxsize=4096)
def _names_boilerplate(names: str) -> bool:
    return bool(_BOILERPLATE.search(names))


@lru_cache(maxsize=4096)
def _names_title(names: str) -> bool:
    return bool(_TITLE_CLASS.search(names))


def is_boilerplate(element: HtmlElement) -> bool:
    """Tell whether an element is a menu, side column, comment or footer.

    One that is never closed holds the story too, and so is none.
    """
    if element.tag in ("body", "html", "main", "article") and "comment" not in (element.get("class") or ""):
        return False
    names = f"{element.get('class', '')} {element.get('id', '')}"[:300]
    is_named = element.tag in ("nav", "aside", "footer") or _names_boilerplate(names)
    if not is_named or element.tag == "body" or next(element.iter("h1"), None) is not None:
        return False
    is_open_menu = (element.tag == "nav" or "menu" in names) and element.getnext() is None
    return not (is_open_menu and len(element.findall(".//p")) > 1)


def lines_of(tree: HtmlElement) -> list[TextLine]:
    """Return the lines that a reader sees, up to MAX_LINES of them."""
    lines: list[TextLine] = []
    pieces: list[tuple[str, int, HtmlElement | None]] = []
    # What is still to read, last first: an element, a text or the end of a block, with its block, rank and link.
    stack: list[tuple[HtmlElement | str | None, HtmlElement, int, HtmlElement | None]] = [(tree, tree, _PLAIN, None)]
    owner = tree
    while stack and len(lines) < MAX_LINES:
        node, block, rank, link = stack.pop()
        if isinstance(node, str):
            if pieces or not node.isspace():
                pieces.append((node, rank, link))
                owner = block
            continue
        if node is not None and (tail := node.tail):
            stack.append((tail, block, rank, link))
        tag = "br" if node is None else node.tag
        is_block = tag in BLOCKS
        if pieces and (is_block or tag == "br"):
            lines.append(_line(pieces, owner))
            pieces = []
        if node is None or (is_block and tag != "p" and is_boilerplate(node)):
            continue
        if is_block:
            stack.append((None, block, rank, link))
            block = node
            if tag in _HEADINGS:
                rank = _HEADINGS[tag]
            elif tag in ("p", "td"):
                # A heading or a bold face that is never closed does not reach into the next paragraph.
                rank = _PLAIN
            if link is not None and (link.text or "").strip() and _is_left_open(link):
                link = None
        elif tag in _UNREAD or not isinstance(tag, str):
            continue
        if tag == "a":
            if node.get("href") is not None:
                link = node
        elif rank > _BOLD and _is_emphasis(node, tag):
            rank = _BOLD
        if len(node):
            stack.extend([(child, block, rank, link) for child in reversed(node)])
        text = node.text
        if text:
            stack.append((text, block, rank, link))
    if pieces:
        lines.append(_line(pieces, owner))
    return lines


def _is_left_open(link: HtmlElement) -> bool:
    """Tell whether a link around blocks lacks its end tag.

    Such a link is a teaser's card, unless it leads home or holds too much for that.
    """
    return link.get("href") in ("/", "#", "index.html", "index.php") or len(list(islice(link.iter("p"), 4))) > 3


def _is_emphasis(element: HtmlElement, tag: str) -> bool:
    if tag == "font":
        return element.get("size", "") in ("4", "5", "6", "7", "+1", "+2", "+3", "+4")
    return tag in _EMPHASIS or (tag in ("div", "span", "p", "td") and _names_title(element.get("class", "")[:300]))


def _line(pieces: list[tuple[str, int, HtmlElement | None]], block: HtmlElement) -> TextLine:
    """Make a line of pieces of text, each with its rank and the link that it stands in."""
    text = " ".join("".join([piece for piece, _, _ in pieces]).split())
    rank = max([rank for piece, rank, _ in pieces if not piece.isspace()])
    anchors: dict[HtmlElement, list[str]] = {}
    for piece, _, link in pieces:
        if link is not None:
            anchors.setdefault(link, []).append(piece)
    links = [(link.get("href", ""), " ".join("".join(parts).split())) for link, parts in anchors.items()]
    size = size_of(text)
    unlinked = size - sum([size_of(words) for _, words in links])
    is_link = unlinked < 0.35 * size and unlinked < 60
    is_bold_paragraph = rank == _BOLD and size > 80 and text.endswith(".") and not links
    if size > _LONGEST_HEADING or is_bold_paragraph:
        rank = _PLAIN
    is_prose = rank == _PLAIN and not is_link and "©" not in text and _is_sentence(text, unlinked, block)
    return TextLine(text, size, block, rank, links, is_link, is_prose)


def _is_sentence(text: str, unlinked_size: int, block: HtmlElement) -> bool:
    if unlinked_size >= 110:
        return True
    if unlinked_size >= 30 and _SENTENCE_END.search(text[-6:]):
        return True
    # Some scripts, such as Thai, end a sentence with no mark.
    return unlinked_size >= 55 and block.tag == "p" and not _YEAR.search(text)
