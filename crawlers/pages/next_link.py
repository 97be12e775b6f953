"""The link that leads to the rest of a list."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import urldefrag, urlsplit

from crawlers.formats import Element, Page
from crawlers.formats.links import resolve_url
from crawlers.pages.own_links import link_of

DEFAULT_PAGES = 10
MOST_PAGES = 200
LONGEST_LABEL = 40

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


class Link(NamedTuple):
    anchor: Element
    address: str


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
        address = urldefrag(link_of(anchor, page) or "").url
        link = cls(page.text_of(anchor), _name(anchor), most_pages, address)
        if link.text:
            return link
        return replace(link, label=label_of(page, anchor), picture=_picture(anchor))

    def find(self, page: Page, url: str, number: int, own_links: Collection[str | None] = ()) -> Link | None:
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

    def find_by_address(self, page: Page, url: str, number: int, own_links: Collection[str | None] = ()) -> Link | None:
        """Find it by where it leads, whatever it looks like now."""
        onward = [
            link
            for link in links(page, url)
            if link.address not in own_links and self._continues(url, link.address, number)
        ]
        return best_named(page, onward) if onward else None

    def _with_same_text(self, page: Page, every: list[Link], number: int) -> list[Link]:
        if _NUMBER.fullmatch(self.text):
            wanted = str(int(self.text) + number - 1)
            alike = [link for link in every if page.text_of(link.anchor) == wanted]
        else:
            alike = [link for link in every if page.text_of(link.anchor) == self.text]
        return [link for link in alike if _name(link.anchor) == self.name] or alike

    def _with_same_icon(self, page: Page, every: list[Link]) -> list[Link]:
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
            return [link for link in alike if _shape(urldefrag(link.address).url) == _shape(self.address)]
        return alike

    def _continues(self, url: str, address: str, number: int) -> bool:
        """Whether `address` comes after `url`, which is the list's `number`th page, as the marked link's did."""
        address = urldefrag(address).url
        if not self.address or _shape(address) != _shape(self.address):
            return False
        if _shape(url) == _shape(address):
            return _counts_on(_numbers(url), _numbers(address), _numbers(self.address))
        # A month's address is the second page for one month only.
        parts = urlsplit(address)
        return number == 1 and address == self.address and not _YEAR.search(f"{parts.path}?{parts.query}")


def propose(page: Page, url: str) -> Element | None:
    """The likeliest "next" link, if there is one."""
    on_site = [link for link in links(page, url) if urlsplit(link.address).netloc == urlsplit(url).netloc]
    addresses = defaultdict(set)
    for link in on_site:
        addresses[_looks(page, link.anchor)].add(link.address)
    best, most = None, 0
    for link in on_site:
        score = likelihood(page, url, link)
        # What leads to many places is each row's own link.
        if score > most and (len(addresses[_looks(page, link.anchor)]) <= 2 or is_second_page(url, link.address)):
            best, most = link.anchor, score
    return best


def named(page: Page, url: str, wanted: str) -> Element | None:
    """The link that a definition names: by its text, by the label of its icon, or by its address."""
    every = list(links(page, url))
    for link in every:
        if page.text_of(link.anchor) == wanted:
            return link.anchor
    for link in every:
        if label_of(page, link.anchor) == wanted:
            return link.anchor
    leading = [link for link in every if link.address == resolve_url(wanted, page.base)]
    return best_named(page, leading).anchor if leading else None


def best_named(page: Page, same_way: list[Link]) -> Link:
    """Of links to one page, take words or an arrow before a page number."""
    return min(same_way, key=lambda link: page.text_of(link.anchor).isdecimal())


def likelihood(page: Page, url: str, link: Link) -> int:
    """How much a link looks like the one to the next page. 0 if not at all."""
    anchor = link.anchor
    text = page.text_of(anchor)
    score = 0
    if "next" in anchor.get("rel").lower().split():
        score += 8
    if any(_WORDS.fullmatch(words) for words in (text, *_labels(page, anchor)) if len(words) < LONGEST_LABEL):
        score += 6
    if len(text) < 30 and _NAMED_NEXT.search(_name(anchor)):
        score += 4
    if text in _SINGLE_ARROWS:
        score += 4
    if text == _DOUBLE_ARROW:
        score += 2
    if text == "2" and any("pag" in name.lower() for outer in anchor.ancestors() for name in outer.classes):
        score += 2
    if not any(map(str.isalnum, text)) or "_" in text:
        # An icon, which an icon font spells as "chevron_right" or with a character of its own.
        drawn = " ".join([text.replace("_", " "), text, _name(anchor), *_images(anchor)])
        if _NAMED_NEXT.search(drawn) or _POINTS_ONWARD.search(drawn):
            score += 3
        if is_second_page(url, link.address):
            score += 3
    return score


def is_second_page(url: str, address: str) -> bool:
    """Whether `address` is `url` with a page number 2, as in "?page=2" or "/page/2"."""
    first, second = urlsplit(url), urlsplit(address)
    stem = re.sub(r"(/index)?\.\w+$|/$", "", first.path)
    if not _shape(second.path).startswith(_shape(stem)):
        return False
    before = _numbers(f"{first.path}?{first.query}")
    after = _numbers(f"{second.path}?{second.query}")
    if len(after) == len(before):
        return _differences(before, after) == [(1, 2)]
    return any(after == [*before[:place], 2, *before[place:]] for place in range(len(before) + 1))


def links(page: Page, url: str) -> Iterator[Link]:
    """The links that lead away from the page."""
    for anchor in page.elements("a"):
        address = link_of(anchor, page)
        if address is None:
            continue
        try:
            urlsplit(address)
        except ValueError:
            # Such as a template that was never filled in: "https://[site:url]/".
            continue
        if urldefrag(address).url != urldefrag(url).url:
            yield Link(anchor, address)


def label_of(page: Page, element: Element) -> str:
    """What an icon is called for those who cannot see it. Blank if it has no such name."""
    return next(_labels(page, element), "")


def _labels(page: Page, outer: Element) -> Iterator[str]:
    for element in outer.descendants():
        drawing_title = page.raw.get(element, "") if element.tag == "title" else ""
        for label in (element.get("aria-label"), element.get("title"), element.get("alt"), drawing_title):
            if label.strip():
                yield " ".join(label.split())


def _name(anchor: Element) -> str:
    around = anchor.parent.classes if anchor.parent and len(anchor.parent.children) == 1 else frozenset()
    inside = (name for element in anchor.descendants() for name in element.classes)
    return " ".join(filter(None, [anchor.get("rel"), *sorted({*around, *inside})]))


def _images(anchor: Element) -> Iterator[str]:
    """The file names of the images in a link, and the names of the symbols that it draws."""
    for element in anchor.descendants():
        if element.tag == "img":
            yield element.get("src").partition("?")[0].rpartition("/")[2]
        elif element.tag == "use":
            yield (element.get("href") or element.get("xlink:href")).rpartition("#")[2]


def _picture(anchor: Element) -> str:
    outlines = (element.get("d") + element.get("points") for element in anchor.descendants())
    drawn = "".join([*_images(anchor), *outlines])
    return hashlib.blake2b(drawn.encode(errors="replace"), digest_size=8).hexdigest() if drawn else ""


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
    """Whether the numbers in an address are those of the page after: one more, one offset on, or the next month."""
    match _differences(before, after):
        case [(old, new)]:
            # An offset grows by what it is on the second page, counted from 0 or from 1. 2 is no offset.
            offset = next(second for one, other, second in zip(before, after, second_page, strict=True) if one != other)
            return new - old == 1 or (offset > 2 and new - old in (offset, offset - 1))
        case [(year, next_year), (12, 1)] | [(12, 1), (year, next_year)]:
            return next_year == year + 1
    return False
