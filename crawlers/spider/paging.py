"""Stories of several pages: which links lead to a story's other pages, and how their texts are joined.

A link only proposes a page. `continues` decides, once that page has been fetched.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.addresses import host_of, origin_of, target_of
from crawlers.spider import shapes
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import resolved

MOST_PAGES = 50

_PAGE = r"(?:page|seite|p[aá]gina|strona|strana|sida|side|sivu|oldal|sayfa|halaman|trang|стр\w*|σελίδα|صفحة|الصفحة)"
_NEXT = (
    r"(?:next|continued?|n[aä]e?chste|weiter|vor|suivante?|suite|siguiente|seguinte|pr[oó]xima|successiva|avanti"
    r"|volgende|następna|dalej|další|nästa|neste|næste|seuraava|következő|sonraki|следующая|далее|наступна|التالية?)"
)
_PREVIOUS = (
    r"(?:prev(?:ious)?|back|vorh?e?rige|zurück|précédente?|anterior|precedente|indietro|poprzednia|předchozí"
    r"|föregående|forrige|edellinen|előző|önceki|предыдущая|назад|попередня|السابقة?)"
)
_NEXT_PAGE = re.compile(rf"{_NEXT} {_PAGE}|{_PAGE} {_NEXT}|下一[页頁]|次のページへ?|다음 페이지")
_PREVIOUS_PAGE = re.compile(rf"{_PREVIOUS} {_PAGE}|{_PAGE} {_PREVIOUS}|上一[页頁]|前のページへ?|이전 페이지")
# These may as well lead to the next story, so the address must show a page's number.
_DIRECTION = re.compile(rf"{_NEXT}|{_PREVIOUS}|(?:continue|keep) reading|read (?:on|more)|weiterlesen|次へ|前へ|")
_NAMED_PAGE = re.compile(rf"(?:\w+ ){{0,4}}{_PAGE} ?(\d\d?)\b.*")
_NUMBERED = re.compile(rf"\d\d?|{_NAMED_PAGE.pattern}|\d\d? {_PAGE}|第?\d\d?(?:[页頁]|ページ)")
_SINGLE_PAGE = re.compile(
    r"(?:\w+ ){0,3}(?:(?:single|one|1) page(?: view)?|all pages|einer seite(?: \w+)?|une seule page|[eé]+n pagina"
    r"|una sola p[aá]gina)|(?:view|show|read) all|komplettansicht"
)
_COUNT = r"\d\d?(?: ?(?:/|of|von|sur|de|di|van|av|z|из) ?\d\d?)"
# As in "Headline (page 2 of 3)", "Headline - Seite 2" and "Headline (2/3)".
_IN_TITLE = re.compile(
    rf"[\s:,|·–—-]*(?:[(\[]?\b{_PAGE} ?(?:{_COUNT}|\d\d?)\b[)\]]?|[(\[（](?:{_COUNT}|continued)[)\]）])", re.IGNORECASE
)
_PAGER_LINE = re.compile(
    rf"(?:(?:{_NEXT}|{_PREVIOUS}|{_PAGE}[sn]?|{_COUNT}|\d\d?|on|from|auf|single)(?: |$))+|[上下]一[页頁]"
)
_LONGEST_LABEL = 120
_NOT_A_WORD = re.compile(r"[\W_]+")
_COMMENTS = re.compile(r"comment(?!ary)|kommentar|comentario|reactie|disqus|\bcpage\b", re.IGNORECASE)

# Each finds a page's number in an address. What it matches is what the first page's address lacks.
_NAMED_NUMBER = re.compile(rf"[?&/,_.;-](?:{_PAGE}|paged|pg|pn|page_?n\w+)[/=_-]?(\d\d?)(?=[/&.]|$)", re.IGNORECASE)
_BARE_NUMBERS = (
    re.compile(r"[?&]\w+=(\d\d?)(?=&|$)"),
    re.compile(r"[/,_.~-](?:[ps]|part-?)?(\d\d?)(?=(?:\.[a-z]{3,5}|/)?(?:\?|$))"),
)


@dataclass(frozen=True, slots=True)
class Pager:
    """What a story's page says of its other pages."""

    next: str | None = None
    # A page before it that it links to, and the first page as its own address implies it.
    earlier: tuple[str, ...] = ()
    single: str | None = None
    # Its address without a final number. Headlines end in numbers too, so this is not worth a request.
    possible_first: str | None = None

    def __bool__(self) -> bool:
        return bool(self.next or self.earlier or self.single or self.possible_first)


class StoryPage(NamedTuple):
    """What is compared of two pages that may be of one story."""

    url: str
    title: str
    date: str
    # Its `<title>`, which has the story's headline also where the page shows a subheading in its place.
    window_title: str = ""
    canonical: str | None = None


class _PagerLink(NamedTuple):
    url: str
    words: str

    @property
    def number(self) -> int | None:
        """Its number, if it reads "Page 2". A bare number may be a calendar's day."""
        named = _NAMED_PAGE.fullmatch(self.words)
        return int(named[1]) if named else None


def paging_of(tree: HtmlElement, url: str, base: str) -> Pager:
    """Find the links to the story's other pages. `base` is what the page's links are relative to."""
    following = earlier = single = None
    labels = _pager_links(tree, url, base)
    start = 0 if any(_counts_from_zero(label, url) for label in labels) else 1
    own = _numberings(url, start)
    # A pager links to every page but the one that it is on.
    named = {label.number for label in labels}
    own_number = next(number for number in range(1, len(named) + 2) if number not in named)
    for label in labels:
        steps = {number - own[stem] for stem, number in _numberings(label.url, start).items() if stem in own}
        if label.number and not steps:
            steps = {label.number - own_number}
        if 1 in steps or _NEXT_PAGE.fullmatch(label.words):
            following = following or label.url
        elif any(step < 0 for step in steps) or _PREVIOUS_PAGE.fullmatch(label.words):
            earlier = earlier or label.url
        elif _SINGLE_PAGE.fullmatch(label.words) and _extends(label.url, url):
            single = label.url
    first = _first_by_address(url, [_NAMED_NUMBER], start + 1)
    possible_first = None if first else _first_by_address(url, _BARE_NUMBERS, start + 1)
    if possible_first and _IN_TITLE.search(tree.findtext(".//title") or ""):
        first = possible_first
        possible_first = None
    if not first:
        # The first page may have a second address, with its number.
        possible_first = possible_first or _first_by_address(url, [_NAMED_NUMBER], 0)
    before = {key_of(address): address for address in (first, earlier) if address}
    return Pager(following, tuple(reversed(before.values())), single, possible_first)


def _counts_from_zero(label: _PagerLink, url: str) -> bool:
    """Tell whether a pager's link shows that `?page=1` is the second page, as it is in Drupal."""
    found = _NAMED_NUMBER.search(target_of(label.url))
    if not found or key_of(_without(found, label.url)) not in _numberings(url):
        return False
    number = int(found[1])
    is_second = number == 1 and re.search(_NEXT, label.words) is not None
    return number == 0 or is_second or label.words == str(number + 1) or label.number == number + 1


def _pager_links(tree: HtmlElement, url: str, base: str) -> list[_PagerLink]:
    """Return the links that are labelled as a pager's are, without those that page through comments."""
    found = []
    # Blogs give the next story `rel="next"` too, and its headline as the link's words.
    other_stories = set()
    for element in tree.iter("a", "link"):
        rel = element.get("rel", "").lower()
        is_relative = "next" in rel or "prev" in rel
        if element.tag == "link" and not is_relative:
            continue
        text = "".join(element.itertext()).strip() or element.get("aria-label") or element.get("title") or ""
        words = _pager_words(text[:_LONGEST_LABEL])
        is_labelled = words is not None and (is_relative or bool(text) or element.find(".//img") is None)
        target = (is_labelled or is_relative) and resolved(element.get("href", ""), base)
        if not target or host_of(target) != host_of(url) or key_of(target) == key_of(url):
            continue
        if _is_for_comments(element, target, url) or not (is_labelled or _NAMED_NUMBER.search(target)):
            other_stories.add(target)
        else:
            found.append(_PagerLink(target, words or ""))
    return [label for label in found if label.url not in other_stories]


# A site's menus are the same on every page.
@lru_cache(maxsize=4096)
def _pager_words(text: str) -> str | None:
    """Return a link's words if they may be a pager's. An arrow has none."""
    words = _words(text)
    patterns = (_DIRECTION, _NUMBERED, _NEXT_PAGE, _PREVIOUS_PAGE, _SINGLE_PAGE)
    return words if any(pattern.fullmatch(words) for pattern in patterns) else None


def _is_for_comments(link: HtmlElement, target: str, url: str) -> bool:
    fragment = link.get("href", "").partition("#")[2]
    if len(_COMMENTS.findall(target + fragment)) > len(_COMMENTS.findall(url)):
        return True
    for element in (link, *link.iterancestors()):
        if _COMMENTS.search(f"{element.get('id', '')} {element.get('class', '')}"):
            # A wrapper of the whole story may be called "has-comments".
            return element.find(".//h1") is None
    return False


def _numberings(url: str, start: int = 1) -> dict[str, int]:
    """Return each way to read the address as a first page's and a page's number, by the key of that first page."""
    readings = {key_of(url): start}
    for pattern in (_NAMED_NUMBER, *_BARE_NUMBERS):
        for found in pattern.finditer(target_of(url)):
            readings[key_of(_without(found, url))] = int(found[1])
    return readings


def _without(number: re.Match[str], url: str) -> str:
    before = number.string[: number.start()]
    after = number.string[number.end() :]
    if number[0].startswith("?") and after:
        after = "?" + after[1:]
    return origin_of(url) + (before or "/") + after


def _first_by_address(url: str, patterns: Sequence[re.Pattern[str]], least_number: int) -> str | None:
    """Return the first page's address, for a later page that does not link to it."""
    for pattern in patterns:
        found = pattern.search(target_of(url))
        if found and int(found[1]) >= least_number:
            first = _without(found, url)
            if shapes.has_slug(first) or shapes.number_in(first):
                return first
    return None


def _extends(longer: str, url: str) -> bool:
    """Tell whether an address is the story's own with something added, as "View all" may lead to any list."""
    own = set(_words(target_of(url)).split()) - {"1"}
    return own <= set(_words(target_of(longer)).split())


def continues(first: StoryPage, other: StoryPage) -> bool:
    """Tell whether a page that the pagers lead to from `first` is of the same story."""
    own = _numberings(first.url)
    numbers = [own[stem] for stem in _numberings(other.url) if stem in own]
    is_story_address = _NAMED_NUMBER.search(first.url) or shapes.has_slug(first.url)
    # From /story/17 to /story/18 it is the stories that are counted.
    counts_stories = bool(numbers) and min(numbers) > 1 and not is_story_address
    return not counts_stories and have_one_heading(first, other)


def have_one_heading(earlier: StoryPage, later: StoryPage) -> bool:
    """Tell whether two pages have the same headline and date, as far as they show any."""
    if earlier.date and later.date and earlier.date != later.date:
        return False
    if _words(without_page_number(earlier.title)) == _words(without_page_number(later.title)):
        return True
    if _numberings(earlier.url).keys().isdisjoint(_numberings(later.url)):
        return False
    if _COMMENTS.search(later.title) and not _COMMENTS.search(earlier.title):
        return False
    return names_story(later.window_title, earlier) or later.canonical == earlier.url


def names_story(window_title: str, story: StoryPage) -> bool:
    title = _words(without_page_number(story.title))
    return bool(title) and f" {title} " in f" {_words(window_title)} "


def without_page_number(title: str) -> str:
    return _IN_TITLE.sub("", title).strip(" :|–—-") or title


def joined(texts: Sequence[str]) -> str:
    """Join the pages' texts, without the pagers and without what a later page repeats, such as the introduction."""
    lines: list[str] = []
    for text in texts:
        earlier = set(lines)
        # The first page's data may have had the whole text, in one piece.
        earlier_text = " ".join(lines)
        for line in text.split("\n"):
            is_repeated = line in earlier or (len(line) > _LONGEST_LABEL and line in earlier_text)
            if line and not is_repeated and not _is_pager(line):
                lines.append(line)
    return "\n".join(lines)


def _is_pager(line: str) -> bool:
    return len(line) <= _LONGEST_LABEL and bool(_PAGER_LINE.fullmatch(_words(line)))


def _words(text: str) -> str:
    return _NOT_A_WORD.sub(" ", text).strip().casefold()
