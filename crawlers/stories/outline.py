"""Finds a page's own headline, and divides its prose into its own and that of teasers for other pages."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from lxml.html import HtmlElement

from crawlers.stories.lines import Line, lines_of, size_of
from crawlers.stories.metadata import AddressClues, Declared, declared_by, leads_to, read_address

_HEADLINE_SIZE = 20
_TEASER_PARAGRAPHS = 2
_READ_ON = re.compile(r"(?:(?:read )?(?:the )?full (?:story|article)|read on|continue reading)\W*", re.IGNORECASE)

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«>/~]+|::)\s+|\s*[|｜]\s*")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_BYLINE = re.compile(r"^by |^.{0,22}\d{4}.{0,10}$", re.IGNORECASE)
_LONGEST = 250
_NAME_SIZE = 32
_FEW_PARAGRAPHS = 400
_LONG_TEXT = 1500


@dataclass(frozen=True)
class Outline:
    url: str
    address: AddressClues
    declared: Declared
    lines: list[Line]
    headline: int | None
    own: list[int]  # the places of the page's own paragraphs
    teasers: int
    teaser_size: int


@dataclass
class _Section:
    """Paragraphs with no link to another story between them."""

    opener: Line | None = None
    places: list[int] = field(default_factory=list)
    is_continued_elsewhere: bool = False
    # It ends in so many words, such as "Full story".
    is_cut_short: bool = False

    def is_teaser(self) -> bool:
        if self.opener is not None and self.opener.is_heading:
            return True
        return len(self.places) <= _TEASER_PARAGRAPHS and (self.opener is not None or self.is_continued_elsewhere)


def outline_of(tree: HtmlElement, url: str) -> Outline:
    lines, declared = lines_of(tree), declared_by(tree)
    headline = find_headline(lines, declared, url)
    runs = [run for run in _runs(lines, headline, url) if run.places]
    teasers = [run for run in runs if run.is_teaser()]
    if (
        len(teasers) == 1 == len(runs)
        and not teasers[0].is_cut_short
        and not (teasers[0].opener and teasers[0].opener.stands_out)
    ):
        teasers = []  # The link above it is a byline, or the way back.
    taken = {place for run in teasers for place in run.places}
    own = [place for run in runs for place in run.places if place not in taken and place > (headline or -1)]
    size = sum(lines[place].size for place in taken)
    return Outline(url, read_address(url), declared, lines, headline, own, len(teasers), size)


def _runs(lines: list[Line], headline: int | None, url: str) -> list[_Section]:
    # "Read more", in any language, is the same words on links to different pages.
    labels = Counter(words for _, words in {line.links[-1] for line in lines if line.links})
    closings = _closing_headlines(lines)
    runs = [_Section()]
    for place, line in enumerate(lines):
        if place == headline:
            runs.append(_Section())
            continue
        if line.links and _opens_teaser(line) and leads_to(line.links[0][0], url) == "site":
            is_byline = headline is not None and 0 < place - headline < 4 and not line.stands_out and line.size < 30
            if not is_byline:
                runs.append(_Section(line))
        if line.is_prose:
            runs[-1].places.append(place)
        if (
            line.links
            and runs[-1].places
            and _READ_ON.fullmatch(line.text)
            and leads_to(line.links[0][0], url) == "site"
        ):
            runs[-1].is_continued_elsewhere = runs[-1].is_cut_short = True
        if line.links and runs[-1].places:
            href, words = line.links[-1]
            is_onward = labels[words] > 1 or (words in closings and len(closings) > 2)
            if words and is_onward and line.text.rstrip(" .…»›→])").endswith(words.rstrip(" .…»›→])")):
                runs[-1].is_continued_elsewhere = line.is_link or leads_to(href, url) == "site"
                runs.append(_Section())
    return runs


def _closing_headlines(lines: list[Line]) -> set[str]:
    """The links that paragraphs end in, if nearly all do so, as teasers with their headline last."""
    prose = [line for line in lines if line.is_prose]
    last = (line.links[-1][1] for line in prose if line.links and line.text.endswith(line.links[-1][1]))
    closings = {words for words in last if size_of(words) >= _HEADLINE_SIZE}
    return closings if len(closings) >= 0.75 * len(prose) else set()


def _opens_teaser(line: Line) -> bool:
    words = line.links[0][1]
    if line.is_link:
        return line.stands_out or (size_of(words) >= _HEADLINE_SIZE and len(line.links) < 3)
    return size_of(words) >= _HEADLINE_SIZE and line.text.startswith(words)


def bare(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def find_headline(lines: list[Line], declared: Declared, url: str) -> int | None:
    """The line that repeats the page's title, or else the heading over the most prose."""
    echoes = {bare(piece) for title in declared.titles for piece in _pieces(title)} - {""}
    site = bare(declared.site_name)
    repeated, standing = [], []
    for place, line in enumerate(lines):
        if line.size > _LONGEST or (line.is_link and not line.stands_out):
            continue
        letters = bare(line.text)
        if not letters or letters == site or not (line.stands_out or letters in echoes):
            continue
        if line.is_link and leads_to(line.links[0][0], url) not in ("here", "site" if letters in echoes else "here"):
            continue
        if letters in echoes:
            repeated.append(place)
        if line.stands_out:
            standing.append(place)
    if not repeated:
        middle = _middle_of_prose(lines)
        standing = [place for place in standing if place < middle]
    first_rank = [place for place in standing if lines[place].rank == 1]
    if repeated:
        # One that comes after the title's own paragraphs is a subheading.
        prose = [place for place in range(repeated[-1], len(lines)) if lines[place].is_prose]
        first_rank = [place for place in first_rank if len(prose) < 3 or place < prose[2]]
    if first_rank and lines[first_rank[0]].size > _NAME_SIZE:
        del first_rank[1:]  # Too long for a masthead, so the later ones are subheadings.
    chosen = _over_most_prose(sorted({*(p for p in repeated if lines[p].stands_out), *first_rank}) or repeated, lines)
    if chosen is None:
        top = min((lines[place].rank for place in standing), default=0)
        chosen = _over_most_prose([place for place in standing if lines[place].rank == top], lines)
    if chosen is None or declared.is_article:
        return chosen
    # "Headline - Site" is the usual title, and its first part is no masthead.
    opens_title = any(
        bare(title).startswith(bare(lines[chosen].text)) and _SEPARATOR.search(title) for title in declared.titles
    )
    return _past_masthead(chosen, standing, lines, url, opens_title)


def _middle_of_prose(lines: list[Line]) -> int:
    """A headline does not come after this line, by which most of a long text has gone by."""
    sizes = list(accumulate(line.size * line.is_prose for line in lines))
    return bisect(sizes, max(sizes[-1] // 2, _LONG_TEXT)) if sizes else 0


def _over_most_prose(places: list[int], lines: list[Line]) -> int | None:
    """Of several that each have a few paragraphs, the first: the others are its subheadings."""
    sizes = {
        place: min(sum(line.size for line in lines[place + 1 : end] if line.is_prose), _FEW_PARAGRAPHS)
        for place, end in pairwise([*places, len(lines)])
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def _past_masthead(chosen: int, standing: list[int], lines: list[Line], url: str, opens_title: bool) -> int:
    """A name is the site's or the section's if a menu or a longer heading comes between it and the prose."""
    name = lines[chosen]
    prose = next((p for p in range(chosen + 1, len(lines)) if lines[p].is_prose and lines[p].size > 60), len(lines))
    later = [place for place in standing if chosen < place < prose and not _BYLINE.search(lines[place].text)]
    menu = next((place for place in range(chosen + 1, max(later, default=0)) if is_menu(lines[place], url)), None)
    if menu is not None:
        later = [place for place in later if place > menu]
    elif name.size > _NAME_SIZE or opens_title or prose == len(lines):
        return chosen
    else:
        later = [p for p in later if lines[p].is_heading or (not name.is_heading and lines[p].size > name.size)]
    return min(reversed(later), key=lambda place: lines[place].rank, default=chosen)


def is_menu(line: Line, url: str) -> bool:
    return line.is_link and any(leads_to(href, url) == "home" for href, _ in line.links[:3])


def _pieces(title: str) -> list[str]:
    """The title, and what stands before and after each of its separators."""
    cuts = [*_SEPARATOR.finditer(title), *re.finditer(r": |_", title)][:8]
    return [title, *_SEPARATOR.split(title), *(side for c in cuts for side in (title[: c.start()], title[c.end() :]))]


def title_without_site(declared: Declared, lines: list[Line]) -> str:
    """For a page with no headline: the longest part of its title that is not known as the site's name."""
    names = {bare(declared.site_name), *(bare(words) for line in lines[:20] for _, words in line.links)}
    parts = _SEPARATOR.split(declared.titles[0]) if declared.titles else []
    return max(parts, key=lambda part: (bare(part) not in names, len(part)), default="")
