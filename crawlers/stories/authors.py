"""Finds a story's authors in its structured data, meta tags and byline. No author is better than a wrong one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from crawlers.formats.text import plain_line
from crawlers.stories.lines import TextLine
from crawlers.stories.metadata import Declared, leads_to, listed, text_of_value
from crawlers.stories.names import BOUNDARY, LONGEST_BYLINE, NameReader
from crawlers.stories.outline import Outline
from crawlers.values.locales import fold

_META_NAMES = (
    "citation_author", "parsely-author", "sailthru.author", "cxenseparse:author", "byl", "article:author",
    "og:article:author", "article:author_name", "og:author", "author", "dc.creator", "dcterms.creator",
)  # fmt: skip
_PAPER_META_NAMES = ("og:site_name", "application-name", "publisher", "dc.publisher")
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•»]\s|\s*[|｜]\s*")

_NAMES_BYLINE = re.compile(
    r"author(?!it|iz|is)|byline|by-line|autor(?!e[a-z]|i[tz])|auteur|writer|reporter|\bfirma\b", re.I
)
_AUTHORS_PAGE = re.compile(
    r"/(?:authors?|autor(?:en|es|e|i)?|auteurs?|by|staff|profile|writers?|reporters?|journalists?)/[^/]", re.IGNORECASE
)
_OF_OTHERS = re.compile(
    r"(?:^|[\s_-])(?:[ck]omment\w*|related|teaser|sidebar|widget|recommended|promo|caption|credits?|photo|foto|"
    r"reviewer|quote|role|job|position)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HOLDS_OTHERS = frozenset(("figure", "figcaption", "blockquote", "nav", "form", "button", "script", "style", "svg"))
_COMMENTS = re.compile(r"\b(?:[ck]omment\w*|comentarios?|repl(?:y|ies)|responses?|reacties)\b", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_MOST_AUTHORS = 12
_LINES_ABOVE = 3
_LINES_UNDER = 12
_ELEMENTS_ABOVE = 40
_ELEMENTS_UNDER = 400
_ELEMENTS_AFTER_TEXT = 30
_MOST_ELEMENTS = 20_000
_MOST_IN_BYLINE = 60
_LONGEST_LINE = 160
_SHORTEST_PARAGRAPH = 110
_SHORTEST_TEASER = 40
_MOST_TEASER_PARAGRAPHS = 3


def author_of(outline: Outline) -> str | None:
    """Return the authors' names, with commas between them."""
    reader = NameReader(_names_of_paper(outline), outline.declared.language)
    stated = _first(_stated_names(outline, reader))
    labelled = _first(map(reader.labelled, _lines_near_headline(outline)))
    if stated and labelled and not _is_better(labelled, stated):
        return _joined(stated)
    marked = [] if stated else _marked_names(outline, reader)
    if marked and labelled and not _is_better(labelled, marked):
        return _joined(marked)
    return _joined(labelled or stated or marked or _first(map(reader.labelled, _lines_after_text(outline))))


def _is_better(shown: list[str], stated: list[str]) -> bool:
    """The markup is the cleaner, but often has only the first author, or the account of whoever put the story up."""
    shown_words = set(fold(" ".join(shown)).split())
    agree = not shown_words.isdisjoint(fold(" ".join(stated)).split())
    is_fuller = len(shown) > len(stated) or " " not in stated[0]
    return is_fuller or not agree


def _first(readings: Iterable[list[str]]) -> list[str]:
    return next(filter(None, readings), [])


def _joined(names: list[str]) -> str | None:
    distinct = {fold(name): name for name in names}
    return plain_line(", ".join(list(distinct.values())[:_MOST_AUTHORS])) or None


def _names_of_paper(outline: Outline) -> list[str]:
    declared = outline.declared
    names = [text_of_value(declared.meta.get(name)) for name in _PAPER_META_NAMES]
    publishers = _nodes_in(declared.article.get("publisher"), declared)
    names += [name for node in publishers if "Person" not in listed(node.get("@type")) for name in _names_of(node)]
    names += [text_of_value(node.get("name")) for node in declared.nodes if node.get("@type") == "WebSite"]
    for line in outline.lines[: outline.headline or 0][:_LINES_UNDER]:
        names += [words for href, words in line.links[:1] if " " in words and leads_to(href, outline.url) == "home"]
    # "Headline - Paper" or "Paper - Headline". An opinion piece may have its author in between.
    parts = _TITLE_SEPARATOR.split("".join(declared.titles[-1:]))
    if len(parts) > 1 and not declared.site_name:
        names.append(min(parts[-1], parts[0], key=len))
    with suppress(ValueError):
        names += (urlsplit(outline.url).hostname or "").split(".")[:-1]
    return sorted({name for name in names if len(name) > 2}, key=lambda name: (-len(name), name))


# What the markup states


def _stated_names(outline: Outline, reader: NameReader) -> Iterator[list[str]]:
    """Yield what each kind of markup says, the most reliable first."""
    declared = outline.declared
    # Several plug-ins may each describe the article.
    articles = [node for node in declared.nodes if node.get("headline") == declared.article.get("headline", "")]
    for article in [declared.article, *articles[:_MOST_AUTHORS]]:
        nodes = _nodes_in(article.get("author") or article.get("creator"), declared)
        people = [node for node in nodes if not _is_organisation(node)]
        agencies = [node for node in nodes if _is_organisation(node) and not _is_publisher(node, outline)]
        for chosen in (people, agencies):
            yield [name for node in chosen for text in _names_of(node) for name in reader.stated(text)]
    for name in _META_NAMES:
        if name in declared.meta:
            yield [found for text in _contents_of(name, outline) for found in reader.stated(text)]


def _contents_of(name: str, outline: Outline) -> list[str]:
    """Give the contents of the meta tags with a name, since each author may have one."""
    tags = [tag for line in outline.lines[:1] for tag in line.block.getroottree().iter("meta")]
    named = [tag.get("content") for tag in tags if (tag.get("property") or tag.get("name", "")).lower() == name]
    return [text_of_value(content) for content in named[:_MOST_AUTHORS] or [outline.declared.meta[name]]]


def _nodes_in(value: object, declared: Declared) -> list[dict[str, Any]]:
    """Give the nodes of a JSON-LD value, which may also be bare names or references to other nodes."""
    nodes = []
    for each in listed(value)[:_MOST_AUTHORS]:
        if not isinstance(each, dict):
            nodes.append({"name": each})
        elif "name" not in each and "@id" in each:
            nodes.append(next((other for other in declared.nodes if other.get("@id") == each["@id"]), each))
        else:
            nodes.append(each)
    return nodes


def _names_of(node: dict[str, Any]) -> list[str]:
    in_parts = f"{text_of_value(node.get('givenName'))} {text_of_value(node.get('familyName'))}".strip()
    return [text_of_value(name) for name in listed(node.get("name") or in_parts)[:_MOST_AUTHORS]]


def _is_organisation(node: dict[str, Any]) -> bool:
    return text_of_value(node.get("@type")).endswith("Organization")


def _is_publisher(node: dict[str, Any], outline: Outline) -> bool:
    address = text_of_value(node.get("url"))
    return bool(address) and leads_to(address, outline.url) == "home"


# Lines that say "By"


def _lines_near_headline(outline: Outline) -> Iterator[str]:
    """Yield the short lines between the headline and the text, then those above it, each with the line after it."""
    lines = outline.lines
    headline = _top_of(outline)
    end = min(headline + _LINES_UNDER, _start_of_text(outline))
    under = takewhile(lambda place: not _is_teaser(lines[place]), range(headline + 1, end))
    above = range(headline - 1, max(headline - _LINES_ABOVE, 0) - 1, -1)
    holder = lines[headline].block.getparent() if lines else None
    for place in under:
        yield from _as_byline(lines, place, outline)
    for place in above:
        if holder is not None and holder.tag != "body" and holder in lines[place].block.iterancestors():
            yield from _as_byline(lines, place, outline)


def _lines_after_text(outline: Outline) -> Iterator[str]:
    last = _end_of_text(outline)
    for place in range(last + 1, min(last + 3, len(outline.lines))):
        line = outline.lines[place]
        if line.is_heading or _is_teaser(line) or _COMMENTS.match(line.text):
            return
        yield from _as_byline(outline.lines, place, outline)


def _as_byline(lines: list[TextLine], place: int, outline: Outline) -> Iterator[str]:
    line = lines[place]
    is_sentence = line.is_prose and line.text.endswith(".") and line.text.split()[-1].islower()
    if line.size > _LONGEST_LINE or is_sentence or _is_of_others(line.block, lines[_top_of(outline)].block):
        return
    text = _with_boundaries(line.text, line.block)
    yield text
    # The label, the name and the job title may each have a line.
    following = [other.text for other in lines[place + 1 : place + 2] if not (other.is_prose or other.is_heading)]
    if following and len(line.text.split()) <= 3:
        yield BOUNDARY.join([text, *following])


def _top_of(outline: Outline) -> int:
    """Return the place of the headline, or where it would be."""
    if outline.headline is not None:
        return outline.headline
    return max(min(outline.own, default=0) - _LINES_ABOVE, 0)


def _start_of_text(outline: Outline) -> int:
    """The first paragraph may be a summary above the byline."""
    paragraphs = (place for place in outline.own if outline.lines[place].size > _SHORTEST_PARAGRAPH)
    return max(islice(paragraphs, 2), default=len(outline.lines))


def _end_of_text(outline: Outline) -> int:
    """Return the place of the last paragraph before the comments."""
    lines = outline.lines
    first = min(outline.own, default=len(lines))
    headings = (place for place in range(first, len(lines)) if not lines[place].is_prose)
    end = next((place for place in headings if _COMMENTS.search(lines[place].text[:_SHORTEST_TEASER])), len(lines))
    return max((place for place in outline.own if place < end), default=len(lines))


def _is_teaser(line: TextLine) -> bool:
    return line.is_link and line.stands_out and line.size > _SHORTEST_TEASER


def _with_boundaries(text: str, block: HtmlElement) -> str:
    """Show where the elements in a text begin and end. One of a single word may be half of a name."""
    for element in islice(block.iterdescendants(), _MOST_IN_BYLINE):
        words = _text_in(element)
        if " " in words:
            text = text.replace(words, f"{BOUNDARY}{words}{BOUNDARY}", 1)
    return text.strip()


def _text_in(element: HtmlElement) -> str:
    return " ".join("".join(islice(element.itertext(), _MOST_IN_BYLINE))[: 10 * LONGEST_BYLINE].split())


# Elements that the markup calls a byline


def _marked_names(outline: Outline, reader: NameReader) -> list[str]:
    """Read the first byline of the story, and those like it that stand beside it for further authors."""
    if not outline.lines:
        return []
    headline = outline.lines[_top_of(outline)].block
    around_headline = {headline, *headline.iterancestors()}
    for elements in _stretches(outline, headline):
        names: list[str] = []
        first = None
        for element in elements:
            is_wanted = first is None or (element.tag, element.get("class")) == (first.tag, first.get("class"))
            if (
                not (is_wanted and _is_marked(element))
                or element in around_headline
                or _is_of_others(element, headline)
            ):
                continue
            found = reader.marked(_text_of_byline(element))
            if found and first is None:
                first = element
            names += found
        if names:
            return names
    return []


def _stretches(outline: Outline, headline: HtmlElement) -> Iterator[list[HtmlElement]]:
    """Yield the elements between the headline and the text, those just above it, and those just after the text."""
    elements = list(islice(headline.getroottree().iter(), _MOST_ELEMENTS))
    places = {element: place for place, element in enumerate(elements)}
    top = places.get(headline, 0)

    def place_of(line: int) -> int:
        if line >= len(outline.lines):
            return len(elements)
        return places.get(outline.lines[line].block, len(elements))

    yield elements[top : min(place_of(_start_of_text(outline)), top + _ELEMENTS_UNDER)]
    holder = next(headline.iterancestors("article"), headline.getparent())
    if holder is not None and holder.tag != "body":
        yield elements[max(places.get(holder, top), top - _ELEMENTS_ABOVE) : top]
    last = place_of(_end_of_text(outline))
    yield list(takewhile(lambda element: element.tag not in _HEADINGS, elements[last : last + _ELEMENTS_AFTER_TEXT]))


def _is_marked(element: HtmlElement) -> bool:
    names = " ".join(element.get(name, "") for name in ("class", "id", "rel", "itemprop", "property", "data-testid"))
    if _NAMES_BYLINE.search(names):
        return True
    holder = element.getparent()
    if holder is None or not _AUTHORS_PAGE.search(element.get("href", "")):
        return False
    # In a paragraph, such a link leads to someone whom the story is about.
    return len(_text_in(holder)) < _SHORTEST_PARAGRAPH


def _text_of_byline(element: HtmlElement) -> str:
    """Give the name of a microdata item, or else the text. One that is too long for a byline has none."""
    named = (each for each in islice(element.iter(), _MOST_IN_BYLINE) if each.get("itemprop") == "name")
    if "author" in element.get("itemprop", ""):
        element = next(named, element)
    text = element.get("content") or _text_in(element)
    if len(text) > LONGEST_BYLINE:
        return ""
    return _with_boundaries(text, element)


def _is_of_others(element: HtmlElement, headline: HtmlElement) -> bool:
    """Tell whether an element is in a comment, a caption, a teaser or the like, which the headline is not in."""
    around_headline = {headline, *headline.iterancestors()}
    for holder in takewhile(lambda each: each not in around_headline, (element, *element.iterancestors())):
        if holder.tag in _HOLDS_OTHERS or _OF_OTHERS.search(f"{holder.get('class', '')} {holder.get('id', '')}"[:300]):
            return True
        if holder.tag in ("li", "article") and _is_card(holder):
            return True
    return False


def _is_card(element: HtmlElement) -> bool:
    """Tell whether an element has the headline of another story as a link, and little text."""
    links = islice(element.iter("a"), _MOST_IN_BYLINE)
    has_much_text = next(islice(element.iter("p"), _MOST_TEASER_PARAGRAPHS, None), None) is not None
    return not has_much_text and any(len(_text_in(link)) > _SHORTEST_TEASER for link in links)
