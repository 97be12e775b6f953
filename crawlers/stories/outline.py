"""Finds a page's own headline, and divides its prose into its own and that of teasers for other pages."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from lxml.html import HtmlElement

from crawlers.stories.lines import TextLine, bare, lines_of, size_of
from crawlers.stories.metadata import AddressClues, Declared, declared_by, leads_to, read_address

_TEASER_PARAGRAPHS = 2
_LINES_BEFORE_READ_MORE = 4
_NEARLY_ALL = 0.75
_AFTER_LINK = " .…»›→])"
_READ_ON = re.compile(r"(?:(?:read )?(?:the )?full (?:story|article)|read on|continue reading)\W*", re.IGNORECASE)

_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«>/~]+|::)\s+|\s*[|｜]\s*")
_BYLINE = re.compile(r"^by |^.{0,22}\d{4}.{0,10}$", re.IGNORECASE)

# Sizes of text, as `size_of` measures them.
_SHORTEST_HEADLINE = 20
_LONGEST_HEADLINE = 250
_LONGEST_SITE_NAME = 32
_FEW_PARAGRAPHS = 400
_LONG_TEXT = 1500


@dataclass(frozen=True)
class Outline:
    """A page's lines, and which of them are its headline, its own paragraphs and teasers."""

    url: str
    address: AddressClues
    declared: Declared
    lines: list[TextLine]
    headline: int | None
    own: list[int]  # the places of the page's own paragraphs
    teasers: int
    teaser_size: int


@dataclass
class _Section:
    """Paragraphs with no link to another story between them."""

    opener: TextLine | None = None
    places: list[int] = field(default_factory=list)
    is_continued_elsewhere: bool = False
    # It ends in so many words, such as "Full story".
    is_cut_short: bool = False

    def is_teaser(self) -> bool:
        if self.opener is not None and self.opener.is_heading:
            return True
        return len(self.places) <= _TEASER_PARAGRAPHS and (self.opener is not None or self.is_continued_elsewhere)

    def is_longer(self, size: float, lines: list[TextLine]) -> bool:
        return not self.is_cut_short and sum(lines[place].size for place in self.places) > size

    def is_surely_teaser(self) -> bool:
        return self.is_cut_short or (self.opener is not None and self.opener.stands_out)


def outline_of(tree: HtmlElement, url: str) -> Outline:
    lines = lines_of(tree)
    declared = declared_by(tree)
    address = read_address(url)
    headline = _find_headline(lines, declared, url)
    sections = [section for section in _sections(lines, headline, url) if section.places]
    teasers = [section for section in sections if section.is_teaser()]
    if len(sections) == 1 and not sections[0].is_surely_teaser():
        # The link above the only prose is a byline, or the way back.
        teasers = []
    elif declared.is_article or declared.dates or (declared.is_shared_as_article and address.names_one_item):
        # A linked heading over most of an article's prose is its author, or a story that it recommends.
        half = _prose_size(lines) / 2
        teasers = [teaser for teaser in teasers if not teaser.is_longer(half, lines)]
    if address.names_one_item and headline is not None and lines[headline].size >= _SHORTEST_HEADLINE:
        teasers = _outside_article(teasers, lines, headline)
    in_teasers = {place for teaser in teasers for place in teaser.places}
    own = []
    for section in sections:
        own += [place for place in section.places if place not in in_teasers and place > (headline or -1)]
    teaser_size = sum(lines[place].size for place in in_teasers)
    return Outline(url, address, declared, lines, headline, own, len(teasers), teaser_size)


def _outside_article(teasers: list[_Section], lines: list[TextLine], headline: int) -> list[_Section]:
    """Leave out the paragraphs that go on with the first one of an <article>, after a link to another story."""
    first = next((line for line in lines[headline + 1 :] if line.is_prose or line.is_heading), None)
    article = next(lines[headline].block.iterancestors("article"), None)
    if first is None or not first.is_prose or article not in first.block.iterancestors():
        return teasers
    body = first.block.getparent()
    return [
        teaser
        for teaser in teasers
        if teaser.is_continued_elsewhere or lines[teaser.places[0]].block.getparent() is not body
    ]


def _sections(lines: list[TextLine], headline: int | None, url: str) -> list[_Section]:
    """Divide the prose at the headline, and at each link that opens or ends a teaser."""
    # "Read more", in any language, is the same words on links to different pages.
    last_links = {line.links[-1] for line in lines if line.links}
    labels = Counter(words for _, words in last_links)
    closings = _closing_headlines(lines)
    sections = [_Section()]
    for place, line in enumerate(lines):
        if place == headline:
            sections.append(_Section())
            continue
        if line.links and _opens_teaser(line) and leads_to(line.links[0][0], url) == "site":
            is_byline = headline is not None and 0 < place - headline < 4 and not line.stands_out and line.size < 30
            if not is_byline:
                sections.append(_Section(line))
        section = sections[-1]
        if line.is_prose:
            section.places.append(place)
        if not (line.links and section.places):
            continue
        if _READ_ON.fullmatch(line.text) and leads_to(line.links[0][0], url) == "site":
            section.is_continued_elsewhere = section.is_cut_short = True
        href, words = line.links[-1]
        is_onward = labels[words] > 1 or (words in closings and len(closings) > 2)
        if section.opener is None and place - section.places[-1] > _LINES_BEFORE_READ_MORE:
            is_onward = False
        if words and is_onward and line.text.rstrip(_AFTER_LINK).endswith(words.rstrip(_AFTER_LINK)):
            section.is_continued_elsewhere = line.is_link or leads_to(href, url) == "site"
            sections.append(_Section())
    return sections


def _closing_headlines(lines: list[TextLine]) -> set[str]:
    """Return the links that paragraphs end in, if nearly all do so, as teasers with their headline last."""
    prose = [line for line in lines if line.is_prose]
    closings = set()
    for line in prose:
        if line.links:
            _, words = line.links[-1]
            if line.text.endswith(words) and size_of(words) >= _SHORTEST_HEADLINE:
                closings.add(words)
    if len(closings) < _NEARLY_ALL * len(prose):
        return set()
    return closings


def _opens_teaser(line: TextLine) -> bool:
    words = line.links[0][1]
    if line.is_link:
        return line.stands_out or (size_of(words) >= _SHORTEST_HEADLINE and len(line.links) < 3)
    return size_of(words) >= _SHORTEST_HEADLINE and line.text.startswith(words)


def _find_headline(lines: list[TextLine], declared: Declared, url: str) -> int | None:
    """Return the place of the line that repeats the page's title, or else of the heading over the most prose."""
    repeated, prominent = _headline_candidates(lines, declared, url)
    if not repeated:
        middle = _middle_of_prose(lines)
        prominent = [place for place in prominent if place < middle]
    likeliest = {place for place in repeated if lines[place].stands_out}
    likeliest.update(_main_headings(lines, prominent, repeated))
    chosen = _over_most_prose(sorted(likeliest) or repeated, lines)
    if chosen is None:
        top_rank = min((lines[place].rank for place in prominent), default=0)
        chosen = _over_most_prose([place for place in prominent if lines[place].rank == top_rank], lines)
    if chosen is None or declared.is_article:
        return chosen
    # "Headline - Site" is the usual title, and its first part is no masthead.
    letters = bare(lines[chosen].text)
    opens_title = any(bare(title).startswith(letters) and _TITLE_SEPARATOR.search(title) for title in declared.titles)
    return _past_masthead(chosen, prominent, lines, url, opens_title)


def _headline_candidates(lines: list[TextLine], declared: Declared, url: str) -> tuple[list[int], list[int]]:
    """Return the places of the lines that repeat a part of the title, and of those that stand out."""
    title_parts = {bare(piece) for title in declared.titles for piece in _pieces(title)} - {""}
    site = bare(declared.site_name)
    repeated = []
    prominent = []
    for place, line in enumerate(lines):
        if line.size > _LONGEST_HEADLINE or (line.is_link and not line.stands_out):
            continue
        letters = bare(line.text)
        repeats_title = letters in title_parts
        if not letters or letters == site or not (line.stands_out or repeats_title):
            continue
        if line.is_link:
            target = leads_to(line.links[0][0], url)
            may_be_own_page = target == "here" or (target == "site" and repeats_title)
            if not may_be_own_page:
                continue
        if repeats_title:
            repeated.append(place)
        if line.stands_out:
            prominent.append(place)
    return repeated, prominent


def _main_headings(lines: list[TextLine], prominent: list[int], repeated: list[int]) -> list[int]:
    """Return the places of the first-rank headings, without those that serve as subheadings."""
    headings = [place for place in prominent if lines[place].rank == 1]
    if repeated:
        # One that comes after the title's own paragraphs is a subheading.
        prose = [place for place in range(repeated[-1], len(lines)) if lines[place].is_prose]
        headings = [place for place in headings if len(prose) < 3 or place < prose[2]]
    if headings and lines[headings[0]].size > _LONGEST_SITE_NAME:
        # The first is too long for a masthead, so the later ones are subheadings.
        return headings[:1]
    return headings


def _middle_of_prose(lines: list[TextLine]) -> int:
    """Return the place by which most of a long text has gone by. A headline does not come after it."""
    half = max(_prose_size(lines) // 2, _LONG_TEXT)
    passed = 0
    for place, line in enumerate(lines):
        if line.is_prose:
            passed += line.size
        if passed > half:
            return place
    return len(lines)


def _prose_size(lines: list[TextLine]) -> int:
    return sum(line.size for line in lines if line.is_prose)


def _over_most_prose(places: list[int], lines: list[TextLine]) -> int | None:
    """Choose the heading over the most prose. Of several with a few paragraphs each, the others are subheadings."""
    sizes = {}
    for place, end in pairwise([*places, len(lines)]):
        sizes[place] = min(_prose_size(lines[place + 1 : end]), _FEW_PARAGRAPHS)
    return max(sizes, key=sizes.__getitem__, default=None)


def _past_masthead(chosen: int, prominent: list[int], lines: list[TextLine], url: str, opens_title: bool) -> int:
    """Return the real headline if the chosen line is the site's or the section's name.

    It is such a name if a menu or a longer heading comes between it and the prose.
    """
    name = lines[chosen]
    following = range(chosen + 1, len(lines))
    prose = next((place for place in following if lines[place].is_prose and lines[place].size > 60), len(lines))
    later = [place for place in prominent if chosen < place < prose and not _BYLINE.search(lines[place].text)]
    menu = next((place for place in range(chosen + 1, max(later, default=0)) if is_menu(lines[place], url)), None)
    if menu is not None:
        later = [place for place in later if place > menu]
    elif name.size > _LONGEST_SITE_NAME or opens_title or prose == len(lines):
        return chosen
    elif name.is_heading:
        later = [place for place in later if lines[place].is_heading]
    else:
        later = [place for place in later if lines[place].is_heading or lines[place].size > name.size]
    return min(reversed(later), key=lambda place: lines[place].rank, default=chosen)


def is_menu(line: TextLine, url: str) -> bool:
    return line.is_link and any(leads_to(href, url) == "home" for href, _ in line.links[:3])


def _pieces(title: str) -> list[str]:
    """Return the title, and what stands before and after each of its separators."""
    pieces = [title, *_TITLE_SEPARATOR.split(title)]
    separators = [*_TITLE_SEPARATOR.finditer(title), *re.finditer(r": |_", title)]
    for separator in separators[:8]:
        pieces += [title[: separator.start()], title[separator.end() :]]
    return pieces


def title_without_site(declared: Declared, lines: list[TextLine]) -> str:
    """Return the longest part of the title that is not known as the site's name, for a page with no headline."""
    if not declared.titles:
        return ""
    site_names = {bare(declared.site_name)}
    for line in lines[:20]:
        site_names.update(bare(words) for _, words in line.links)
    return max(_TITLE_SEPARATOR.split(declared.titles[0]), key=lambda part: (bare(part) not in site_names, len(part)))
