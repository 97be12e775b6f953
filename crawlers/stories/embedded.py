"""A story's text where the page has it as data: in its JSON-LD, its microdata, or the state of its scripts."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import html
from lxml.html import HtmlElement

from crawlers.errors import FieldmarkError
from crawlers.formats.data.scripts import script_trees
from crawlers.formats.html.parsing import parse_page
from crawlers.formats.text import decode_references, is_html, plain_lines
from crawlers.stories.lines import bare, lines_of, parse_html
from crawlers.stories.metadata import listed
from crawlers.stories.outline import Outline

_TITLE_KEY = re.compile(r"title|headline|^name$|^hed$", re.IGNORECASE)
_TEXT_KEY = re.compile(
    r"body|content|text|html|blocks|paragraphs|elements|components|^(?:value|children|nodes|items|data|attributes"
    r"|model|json|rendered|processed|fields|article|story)$",
    re.IGNORECASE,
)
# As a key, or as the type of a block.
_NOT_TEXT = re.compile(
    r"related|recommend|teaser|promo|comment|caption|credit|image|photo|video|gallery|embed|advert|^ad$|newsletter"
    r"|author|alt_?text|context|interstitial|type$|id$|url$",
    re.IGNORECASE,
)
_TYPE_KEYS = ("type", "_type", "nodeType", "__typename", "kind")
# The blocks whose children are the pieces of one line.
_LINE_TYPE = re.compile(r"paragraph|head(?:ing|er)|^(?:block|p|h\d)$", re.IGNORECASE)

_SHORTEST_STATE = 300
_MOST_DEPTH = 20
_MOST_COPIES = 5


def declared_text(outline: Outline) -> list[str]:
    """Return the paragraphs of what the JSON-LD calls the article's body."""
    bodies = listed(outline.declared.article.get("articleBody"))
    return [paragraph for body in bodies if isinstance(body, str) for paragraph in _paragraphs(body)]


def marked_text(tree: HtmlElement) -> list[str]:
    """Return the paragraphs of the first element that microdata calls an article's body, wherever it stands."""
    for element in tree.xpath("(//*[@itemprop='articleBody'])[1]"):
        markup = element.get("content") or "".join(html.tostring(child, encoding="unicode") for child in element)
        return _paragraphs((element.text or "") + markup)
    return []


def texts_in_scripts(tree: HtmlElement, outline: Outline, title: str) -> Iterator[list[str]]:
    """Yield the paragraphs of each record in the scripts' data that bears the story's title."""
    titles = {bare(each) for each in (title, *outline.declared.titles)} - {""}
    # Reading scripts is slow, so only those are read that may have the title. Other letters may be escaped there.
    words = sorted(re.findall(r"[A-Za-z]+", title), key=len)[-2:]
    scripts = [script for script in tree.iter("script") if script.get("type") != "application/ld+json"]
    codes = [script.text or "" for script in scripts]
    if not any(len(code) > _SHORTEST_STATE and all(word.lower() in code.lower() for word in words) for code in codes):
        return
    source = "".join(html.tostring(script, encoding="unicode", with_tail=False) for script in scripts if script.text)
    try:
        trees = script_trees(parse_page(source, outline.url))
    except FieldmarkError:
        return
    for record in islice(_records_named(trees, titles), _MOST_COPIES):
        pieces = _pieces(record, _MOST_DEPTH)
        paragraphs = [paragraph for piece in pieces for paragraph in _paragraphs(piece)]
        # A record often has its text twice, with and without markup.
        yield [paragraph for paragraph in dict.fromkeys(paragraphs) if bare(paragraph) not in titles]


def _records_named(data: object, titles: set[str]) -> Iterator[dict[str, object]]:
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            if any(_TITLE_KEY.search(key) and _is_title(member, titles) for key, member in value.items()):
                yield value
            waiting += value.values()


def _is_title(value: object, titles: set[str]) -> bool:
    """A title may have several forms, as in `{"basic": ..., "mobile": ...}`."""
    forms = value.values() if isinstance(value, dict) else [value]
    return any(isinstance(form, str) and bare(decode_references(form)) in titles for form in forms)


def _pieces(value: object, depth: int) -> list[str]:
    """Return the texts of a record or of its blocks, in order, without those of pictures and of other stories."""
    if isinstance(value, str):
        return [value]
    if depth and isinstance(value, list):
        return [piece for member in value for piece in _pieces(member, depth - 1)]
    if not (depth and isinstance(value, dict)):
        return []
    kind = next((value[key] for key in _TYPE_KEYS if isinstance(value.get(key), str)), "")
    if depth < _MOST_DEPTH and _NOT_TEXT.search(kind):
        return []
    members = [member for key, member in value.items() if _TEXT_KEY.search(key) and not _NOT_TEXT.search(key)]
    forms = [_pieces(member, depth - 1) for member in members]
    # Of several members one is the text, and the others are its summary or the same in another form.
    pieces = max(forms, key=lambda form: sum(map(len, form)), default=[])
    if _LINE_TYPE.search(kind):
        return ["".join(pieces)]
    return pieces


def _paragraphs(text: str) -> list[str]:
    if "&lt;" in text and "<" not in text:
        text = decode_references(text)
    if not is_html(text):
        return plain_lines(decode_references(text)).splitlines()
    try:
        tree = parse_html(text.encode(errors="replace"), "text/html; charset=utf-8")
    except FieldmarkError:
        return []
    return [line.text for line in lines_of(tree) if not line.is_link]
