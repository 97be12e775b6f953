"""The link that leads to the rest of a list: proposing one, and finding the marked one again on each later page."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from crawlers.formats import Element, Page
from crawlers.formats.links import resolve_url, without_anchor
from crawlers.pages.links import PageLink, link_of, links_among

DEFAULT_PAGES = 10
MOST_PAGES = 200
LONGEST_LABEL = 40
# A link with more text than this is no button, whatever its classes say.
LONGEST_BUTTON = 30
# Links that look alike and lead to more places than this are each row's own.
MOST_DESTINATIONS = 2

# What each sign adds to the likelihood that a link leads to the next page.
REL_NEXT_SCORE = 8
WORDS_SCORE = 6
CLASS_SCORE = 4
SINGLE_ARROW_SCORE = 4
DOUBLE_ARROW_SCORE = 2
PAGE_TWO_SCORE = 2
ONWARD_ICON_SCORE = 3
ICON_TO_SECOND_PAGE_SCORE = 3

_WORDS = re.compile(
    r"\W*((go )?to (the )?|zur |naar (de )?|page |p[aá]gina )?"
    r"(next|older|later|more (results|events)|(show|load) more|volgende|oudere|weiter|nächste|ältere|suivante?"
    r"|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|następna|další|nästa|næste|neste|seuraava|sonraki|далее"
    r"|следующая|вперёд|下一页|下一頁|次へ|次のページ|다음|التالي|הבא)n?\b[\w ]{0,12}\W*",
    re.IGNORECASE,
)
_SINGLE_ARROWS = frozenset(">›→❯▶►⟩")
_DOUBLE_ARROW = "»"
_NAMED_NEXT = re.compile(r"(?<![a-z])next(?![a-z])", re.IGNORECASE)
_POINTS_ONWARD = re.compile(r"(arrow|chevron|angle|caret)[-_]?(right|forward)", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]{1,9}")
_YEAR = re.compile(r"(?<![0-9])20[0-9]{2}")


@dataclass(frozen=True, slots=True)
class NextLink:
    """What the link was like on the marked page. A number stands for the link to the page with the next number."""

    text: str
    # Its relation and its classes.
    name: str
    most_pages: int = DEFAULT_PAGES
    # Where it led. Blank for a link that was stored without this and the following two.
    address: str = ""
    # For a link that is only an icon: what it is called for screen readers, and a digest of what it draws.
    label: str = ""
    picture: str = ""

    def __post_init__(self) -> None:
        # A definition file can bring one.
        if not all(isinstance(text, str) for text in (self.address, self.label, self.picture)):
            raise TypeError("A link is described by texts.")

    @classmethod
    def like(cls, page: Page, anchor: Element, most_pages: int = DEFAULT_PAGES) -> Self:
        address = without_anchor(link_of(anchor, page) or "")
        link = cls(page.text_of(anchor), _name(anchor), most_pages, address)
        if link.text:
            return link
        return replace(link, label=label_of(page, anchor), picture=_picture(anchor))

    def find(self, page: Page, url: str, number: int, own_links: Collection[str | None] = ()) -> PageLink | None:
        """Find it by its looks on the `number`th page of the list, counted from 1. `own_links` are the rows'."""
        every = list(links(page, url))
        alike = self._with_same_text(page, every, number) if self.text else self._with_same_icon(page, every)
        if len(alike) > 1:
            # Each row may have a "More" of its own.
            alike = [link for link in alike if link.address not in own_links]
        if alike:
            onward = [link for link in alike if self._continues(url, link.address, number)]
            return (onward or alike)[-1]
        if not _NAMED_NEXT.search(self.name):
            return None
        # Some name the page that they lead to, like "March ›".
        return next((link for link in every if _name(link.anchor) == self.name), None)

    def find_by_address(
        self, page: Page, url: str, number: int, own_links: Collection[str | None] = ()
    ) -> PageLink | None:
        """Find it by where it leads, whatever it looks like now."""
        onward = [
            link
            for link in links(page, url)
            if link.address not in own_links and self._continues(url, link.address, number)
        ]
        if not onward:
            return None
        return best_named(page, onward)

    def _with_same_text(self, page: Page, every: list[PageLink], number: int) -> list[PageLink]:
        if _NUMBER.fullmatch(self.text):
            wanted = str(int(self.text) + number - 1)
            alike = [link for link in every if page.text_of(link.anchor) == wanted]
        else:
            alike = [link for link in every if page.text_of(link.anchor) == self.text]
        return [link for link in alike if _name(link.anchor) == self.name] or alike

    def _with_same_icon(self, page: Page, every: list[PageLink]) -> list[PageLink]:
        icons = [link for link in every if not page.text_of(link.anchor)]
        if self.label:
            # As in "Go to page 3".
            wanted = _shape(self.label)
            return [link for link in icons if _shape(label_of(page, link.anchor)) == wanted]
        alike = [link for link in icons if _name(link.anchor) == self.name]
        if self.picture:
            return [link for link in alike if _picture(link.anchor) == self.picture]
        if self.address and not self.name:
            # Nothing but its address tells it from the other empty links.
            return [link for link in alike if _shape(without_anchor(link.address)) == _shape(self.address)]
        return alike

    def _continues(self, url: str, address: str, number: int) -> bool:
        """Tell whether `address` comes after `url`, which is the list's `number`th page, as the marked link's did."""
        address = without_anchor(address)
        if not self.address or _shape(address) != _shape(self.address):
            return False
        if _shape(url) == _shape(address):
            return _counts_on(_numbers(url), _numbers(address), _numbers(self.address))
        # A month's address is the second page for one month only.
        parts = urlsplit(address)
        return number == 1 and address == self.address and not _YEAR.search(f"{parts.path}?{parts.query}")


def propose(page: Page, url: str) -> Element | None:
    """Find the likeliest "next" link, if there is one."""
    on_site = [link for link in links(page, url) if urlsplit(link.address).netloc == urlsplit(url).netloc]
    addresses = defaultdict(set)
    for link in on_site:
        addresses[_looks(page, link.anchor)].add(link.address)
    best = None
    best_score = 0
    for link in on_site:
        score = likelihood(page, url, link)
        if score <= best_score:
            continue
        if len(addresses[_looks(page, link.anchor)]) <= MOST_DESTINATIONS or is_second_page(url, link.address):
            best = link.anchor
            best_score = score
    return best


def named(page: Page, url: str, wanted: str) -> Element | None:
    """Find the link that a definition names: by its text, by the label of its icon, or by its address."""
    every = list(links(page, url))
    for link in every:
        if page.text_of(link.anchor) == wanted:
            return link.anchor
    for link in every:
        if label_of(page, link.anchor) == wanted:
            return link.anchor
    leading = [link for link in every if link.address == resolve_url(wanted, page.base)]
    if not leading:
        return None
    return best_named(page, leading).anchor


def best_named(page: Page, same_way: list[PageLink]) -> PageLink:
    """Of links to one page, take words or an arrow before a page number."""
    return min(same_way, key=lambda link: page.text_of(link.anchor).isdecimal())


def likelihood(page: Page, url: str, link: PageLink) -> int:
    """Score how much a link looks like the one to the next page. It is 0 if not at all."""
    anchor = link.anchor
    text = page.text_of(anchor)
    score = 0
    if "next" in anchor.get("rel").lower().split():
        score += REL_NEXT_SCORE
    if any(_WORDS.fullmatch(words) for words in (text, *_labels(page, anchor)) if len(words) < LONGEST_LABEL):
        score += WORDS_SCORE
    if len(text) < LONGEST_BUTTON and _NAMED_NEXT.search(_name(anchor)):
        score += CLASS_SCORE
    if text in _SINGLE_ARROWS:
        score += SINGLE_ARROW_SCORE
    if text == _DOUBLE_ARROW:
        score += DOUBLE_ARROW_SCORE
    if text == "2" and any("pag" in name.lower() for outer in anchor.ancestors() for name in outer.classes):
        score += PAGE_TWO_SCORE
    if not any(map(str.isalnum, text)) or "_" in text:
        # An icon, which an icon font spells as "chevron_right" or with a character of its own.
        drawn = " ".join([text.replace("_", " "), text, _name(anchor), *_images(anchor)])
        if _NAMED_NEXT.search(drawn) or _POINTS_ONWARD.search(drawn):
            score += ONWARD_ICON_SCORE
        if is_second_page(url, link.address):
            score += ICON_TO_SECOND_PAGE_SCORE
    return score


def is_second_page(url: str, address: str) -> bool:
    """Tell whether `address` is `url` with a page number 2, as in "?page=2" or "/page/2"."""
    first = urlsplit(url)
    second = urlsplit(address)
    stem = re.sub(r"(/index)?\.\w+$|/$", "", first.path)
    if not _shape(second.path).startswith(_shape(stem)):
        return False
    before = _numbers(f"{first.path}?{first.query}")
    after = _numbers(f"{second.path}?{second.query}")
    if len(after) == len(before):
        return _differences(before, after) == [(1, 2)]
    return any(after == [*before[:place], 2, *before[place:]] for place in range(len(before) + 1))


def links(page: Page, url: str) -> Iterator[PageLink]:
    """Give the links that lead away from the page."""
    for link in links_among(page, page.root.descendants()):
        try:
            urlsplit(link.address)
        except ValueError:
            # Such as a template that was never filled in: "https://[site:url]/".
            continue
        if without_anchor(link.address) != without_anchor(url):
            yield link


def label_of(page: Page, element: Element) -> str:
    """Give what an icon is called for those who cannot see it. Blank if it has no such name."""
    return next(_labels(page, element), "")


def _labels(page: Page, outer: Element) -> Iterator[str]:
    for element in outer.descendants():
        labels = [element.get("aria-label"), element.get("title"), element.get("alt")]
        if element.tag == "title":
            labels.append(page.raw.get(element, ""))
        for label in labels:
            if label.strip():
                yield " ".join(label.split())


def _name(anchor: Element) -> str:
    """Give a link's relation, and the classes in it and on an element that holds nothing else."""
    classes = {name for element in anchor.descendants() for name in element.classes}
    if anchor.parent and len(anchor.parent.children) == 1:
        classes |= anchor.parent.classes
    return " ".join(filter(None, [anchor.get("rel"), *sorted(classes)]))


def _images(anchor: Element) -> Iterator[str]:
    """Give the file names of the images in a link, and the names of the symbols that it draws."""
    for element in anchor.descendants():
        if element.tag == "img":
            yield element.get("src").partition("?")[0].rpartition("/")[2]
        elif element.tag == "use":
            yield (element.get("href") or element.get("xlink:href")).rpartition("#")[2]


def _picture(anchor: Element) -> str:
    outlines = (element.get("d") + element.get("points") for element in anchor.descendants())
    drawn = "".join([*_images(anchor), *outlines])
    if not drawn:
        return ""
    return hashlib.blake2b(drawn.encode(errors="replace"), digest_size=8).hexdigest()


def _looks(page: Page, anchor: Element) -> tuple[str, ...]:
    text = page.text_of(anchor)
    if text:
        return text, _name(anchor)
    return "", _name(anchor), label_of(page, anchor), _picture(anchor)


def _shape(text: str) -> str:
    return _NUMBER.sub("0", text)


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(text)]


def _differences(before: list[int], after: list[int]) -> list[tuple[int, int]]:
    return [(old, new) for old, new in zip(before, after, strict=True) if old != new]


def _counts_on(before: list[int], after: list[int], second_page: list[int]) -> bool:
    """Tell whether the numbers in an address are those of the page after: one more, an offset on, or a month on."""
    match _differences(before, after):
        case [(old, new)]:
            # An offset grows by what it is on the second page, counted from 0 or from 1. 2 is no offset.
            offset = next(second for one, other, second in zip(before, after, second_page, strict=True) if one != other)
            return new - old == 1 or (offset > 2 and new - old in (offset, offset - 1))
        case [(year, next_year), (12, 1)] | [(12, 1), (year, next_year)]:
            return next_year == year + 1
    return False
