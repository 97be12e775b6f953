"""A section of a site: which addresses lie in it, and which links of its lists are its own.

Its stories often live elsewhere, as at /2027/01/slug. Only its lists then tell them from the other stories of the site,
which the same pages show in menus and side columns.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from lxml.html import HtmlElement

from crawlers.addresses import host_of, normalised, path_of, target_of
from crawlers.formats.page import HEADING_TAGS
from crawlers.sources import Fetched
from crawlers.spider import shapes
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import LONGEST_TEXT, MOST_A_PAGE, Link, anchors, base_of, feed_links
from crawlers.spider.priority import is_headline
from crawlers.stories import parse_html
from crawlers.stories.lines import is_boilerplate

# An element whose headlines lie deeper in it than this is no box.
BOX_LEVELS = 7
# Two pages are seldom cached at the same moment, so a box with a heading may differ a little between them.
LEAST_BOX_OVERLAP = 0.6

_DEFAULT_FILE = re.compile(r"(?<=/)(?:index|default)\.\w{3,5}$")
_SIDE_ROLES = ("navigation", "complementary", "contentinfo", "banner")
_SIDE_NAME = re.compile(
    r"(?:^|[\s_-])(?:most[-_]?(?:read|viewed|popular)|popular|trending|ticker|(?:right|left)[-_]?rail)(?:$|[\s_-])"
    r"|(?:^|\s)(?:sidebar[\w-]*|(?:right|left)[-_]?sidebar|widget[-_]area)(?:$|\s)",
    re.IGNORECASE,
)
_SIDE_HEADING = re.compile(
    r"most (?:read|viewed|popular|shared)|trending|elsewhere|(?:from |in )?other (?:sections|news)|meist ?gelesen"
    r"|meest gelezen|(?:les )?plus lus|(?:lo )?más le[íi]d|(?:i )?più lett|mais lid|mest l[äæe]st|najczęściej czytane"
)


class HeadlineBox(NamedTuple):
    """An element, or all that follows a heading, which holds several headlines."""

    # Blank for an element.
    heading: str
    urls: frozenset[str]
    parts: list[HtmlElement]


class IndexPage:
    """A page, seen as a list of stories with the site's menus and side columns around it."""

    def __init__(self, fetched: Fetched) -> None:
        self.fetched = fetched
        self.url = normalised(fetched.url) or fetched.url
        self.tree = parse_html(fetched.data, fetched.content_type)
        self.title = _words_of(self.tree.find(".//title"))
        self.heading = _words_of(self.tree.find(".//h1"))
        base = base_of(self.tree, self.url)
        self.feeds = feed_links(self.tree, base)
        self.links: dict[HtmlElement, Link] = {}
        for anchor, url in islice(anchors(self.tree, base), MOST_A_PAGE):
            text = _words_of(anchor) or anchor.get("aria-label") or anchor.get("title", "")
            self.links[anchor] = Link(url, text[:LONGEST_TEXT])
        self.keys = {key_of(link.url) for link in self.links.values()}

    @cached_property
    def content(self) -> dict[HtmlElement, Link]:
        """The links that the markup does not put in a menu, a side column or the footer."""
        # A wrapper may be named for the side column that it has.
        wrappers = {around for name in self.names for around in name.iterancestors()}
        side_parts = {part for box in self.boxes if _SIDE_HEADING.match(box.heading) for part in box.parts}
        content = {}
        unread = [self.tree]
        while unread:
            element = unread.pop()
            if element not in wrappers and (element in side_parts or _is_side_part(element)):
                continue
            if element in self.links:
                content[element] = self.links[element]
            unread += element.iterchildren("*", reversed=True)

        in_main = set(self.tree.xpath("//main//a | //*[@role='main']//a")) & content.keys()
        headlines = [anchor for anchor in in_main if is_headline(content[anchor].text)]
        if not headlines:
            return content
        # A list may go on below the main part, in the same markup.
        styles = {_style_of(anchor) for anchor in headlines} - {""}
        return {anchor: link for anchor, link in content.items() if anchor in in_main or _style_of(anchor) in styles}

    @cached_property
    def names(self) -> list[HtmlElement]:
        """The headings that may name the page: those of the first rank, and those that its title repeats."""
        headings = self.tree.iter(*HEADING_TAGS)
        title = self.title.casefold()
        return [each for each in headings if each.tag == "h1" or (_is_label(each) and _label_of(each) in title)]

    @cached_property
    def boxes(self) -> list[HeadlineBox]:
        headlines = {anchor: link.url for anchor, link in self.links.items() if is_headline(link.text)}
        held: dict[HtmlElement, set[str]] = defaultdict(set)
        too_large: set[HtmlElement] = set()
        for anchor, url in headlines.items():
            for level, element in enumerate(anchor.iterancestors()):
                if element in too_large:
                    break
                if level < BOX_LEVELS:
                    held[element].add(url)
                else:
                    too_large.add(element)
        boxes = [HeadlineBox("", frozenset(urls), [part]) for part, urls in held.items() if part not in too_large]

        names = set(self.names)
        for label in filter(_is_label, self.tree.iter(*HEADING_TAGS)):
            if label not in names:
                boxes.append(_box_under(label, headlines))
        return [box for box in boxes if len(box.urls) > 1]

    @property
    def content_urls(self) -> set[str]:
        return {link.url for link in self.content.values()}

    def is_same_as(self, other: "IndexPage") -> bool:
        return (self.title, self.heading) == (other.title, other.heading) and self.content_urls == other.content_urls


@dataclass(frozen=True, slots=True)
class Section:
    # How its addresses begin: as it was given, and as its page has them after a redirect.
    beginnings: tuple[str, ...]
    # The site's front page, which shows what every page of the site has.
    front: IndexPage | None = None
    # Another section's page, which shows what every section has.
    neighbour: IndexPage | None = None
    # The address of its own page, if that is missing. What its lists give then cannot be trusted either.
    missing_url: str = ""

    def contains(self, url: str) -> bool:
        if self.missing_url and key_of(url) == key_of(self.missing_url):
            return False
        return any(_begins_with(target_of(url), beginning) for beginning in self.beginnings)

    def own_links(self, page: IndexPage) -> list[Link]:
        """Return the stories that one of its lists shows as the section's, with its later pages and its feeds."""
        if self.missing_url or (self.front and page.is_same_as(self.front)):
            return []
        return self._later_pages(page) + self.listed_on(page) + self._own_feeds(page)

    def listed_on(self, page: IndexPage) -> list[Link]:
        return list(self._listed_anchors(page).values())

    def neighbour_to_compare(self, page: IndexPage) -> str | None:
        """Return the address of the section next to this one in the menu, if a box on the page may be the site's."""
        listed = self._listed_anchors(page)
        headlines = [link.url for link in listed.values() if is_headline(link.text)]
        doubtful = {url for url in headlines if not self.contains(url)}
        front_lists = {box.urls for box in self.front.boxes} if self.front else set()
        for box in page.boxes:
            is_set_apart = box.heading and not box.urls.issuperset(headlines[:1])
            if box.urls & doubtful and (is_set_apart or box.urls in front_lists):
                return self._next_in_menu(page)
        return None

    def _next_in_menu(self, page: IndexPage) -> str | None:
        menu = [link.url for link in page.links.values() if shapes.names_section(link.url, link.text)]
        own_place = next((place for place, url in enumerate(menu) if key_of(url) == key_of(page.url)), 0)
        for _, url in sorted(enumerate(menu), key=lambda entry: abs(entry[0] - own_place)):
            is_alike = host_of(url) == host_of(page.url) and shapes.shape_of(url) == shapes.shape_of(page.url)
            if is_alike and not self.contains(url):
                return url
        return None

    def _listed_anchors(self, page: IndexPage) -> dict[HtmlElement, Link]:
        in_menus = {link.url for anchor, link in page.links.items() if anchor not in page.content}
        listed = {}
        for anchor, link in page.content.items():
            is_home = key_of(link.url) == key_of(page.url) or target_of(link.url) == "/"
            if is_headline(link.text) or not (is_home or link.url in in_menus):
                listed[anchor] = link
        shared: set[HtmlElement] = set()
        if self.front:
            shared |= _shared_with(page, self.front, spares_lead=True)
        if self.neighbour and not page.is_same_as(self.neighbour):
            shared |= _shared_with(page, self.neighbour, spares_lead=False)
        return {anchor: link for anchor, link in listed.items() if anchor not in shared}

    def _later_pages(self, page: IndexPage) -> list[Link]:
        elsewhere = {key_of(link.url) for link in page.links.values() if is_headline(link.text)}
        if self.front:
            elsewhere |= self.front.keys
        later = []
        for anchor, link in page.links.items():
            is_paging = shapes.is_paging(link.url, link.text) and key_of(link.url) not in elsewhere
            # A calendar's days are numbers too.
            if "next" in anchor.get("rel", "").split() or (is_paging and shapes.period_in(link.url) is None):
                later.append(Link(link.url, link.text, is_section_list=True))
        return later

    def _own_feeds(self, page: IndexPage) -> list[Link]:
        """Return the feeds that bear the section's name, unless the front page has them too."""
        name = re.findall(r"\w+", unquote(self.beginnings[0]))[-1:]
        of_site = {feed.url for feed in self.front.feeds} if self.front else set()
        own = []
        for feed in page.feeds:
            is_named = not set(name).isdisjoint(re.findall(r"[^\W_]+", unquote(target_of(feed.url))))
            if feed.url not in of_site and (is_named or self.contains(feed.url)):
                own.append(replace(feed, is_section_list=True))
        return own


def section_at(url: str) -> str:
    """Return the beginning that a section's addresses share, given the address of one of its lists."""
    first_page = shapes.without_paging(url)
    if key_of(first_page) != key_of(url.removesuffix(target_of(url)) + "/"):
        url = first_page
    path = path_of(url)
    query = target_of(url).partition("?")[2]
    if query:
        return f"{path}?{query}"
    path = _DEFAULT_FILE.sub("", path)
    if "." in path.rpartition("/")[2]:
        return path
    return path.rstrip("/") + "/"


def _begins_with(target: str, beginning: str) -> bool:
    path, pairs = _path_and_pairs(target)
    wanted_path, wanted_pairs = _path_and_pairs(beginning)
    if wanted_pairs:
        return path.rstrip("/") == wanted_path.rstrip("/") and wanted_pairs <= pairs
    return f"{path}/".startswith(wanted_path)


def _path_and_pairs(target: str) -> tuple[str, set[str]]:
    path, _, query = target.partition("?")
    pairs = {unquote(pair.replace("+", " ")) for pair in query.split("&") if pair}
    return _DEFAULT_FILE.sub("", unquote(path)), pairs


def _shared_with(page: IndexPage, other: IndexPage, spares_lead: bool) -> set[HtmlElement]:
    """Return the links that stand on every page of the site, although no markup says so.

    The front page may well repeat the top of a section, so `spares_lead` keeps the boxes of its first headline.
    """
    other_names = set(map(_label_of, other.names))
    name = next((name for name in page.names if _label_of(name) not in other_names), None)
    above = set() if name is None else set(name.xpath("preceding::a"))
    shared = {anchor for anchor in above & page.links.keys() if key_of(page.links[anchor].url) in other.keys}
    headlines = (anchor for anchor, link in page.content.items() if anchor not in above and is_headline(link.text))
    lead = next(headlines, None) if spares_lead else None

    other_lists = {box.urls for box in other.boxes}
    other_headed = {box.heading: box.urls for box in other.boxes if box.heading}
    for box in page.boxes:
        namesake = other_headed.get(box.heading, frozenset())
        is_alike = len(box.urls & namesake) >= LEAST_BOX_OVERLAP * len(box.urls | namesake)
        if is_alike or box.urls in other_lists:
            inside = {anchor for part in box.parts for anchor in part.iter("a")}
            if lead not in inside:
                shared |= inside
    return shared


def _box_under(label: HtmlElement, headlines: dict[HtmlElement, str]) -> HeadlineBox:
    """Return what follows a heading, up to the next one or to the end of the first list."""
    parts = []
    urls: set[str] = set()
    for part in label.itersiblings("*"):
        if _is_label(part):
            break
        parts.append(part)
        inside = {headlines[anchor] for anchor in part.iter("a") if anchor in headlines}
        urls |= inside
        if len(inside) > 1:
            break
    return HeadlineBox(_label_of(label), frozenset(urls), parts)


def _is_side_part(element: HtmlElement) -> bool:
    is_masthead = element.tag == "header" and element.find(".//nav") is not None
    if is_masthead or is_boilerplate(element) or element.get("role") in _SIDE_ROLES:
        return True
    # A teaser may be marked as trending.
    is_teaser = element.tag in ("article", "li", "a")
    return not is_teaser and bool(_SIDE_NAME.search(f"{element.get('class', '')} {element.get('id', '')}"))


def _is_label(element: HtmlElement) -> bool:
    """Tell whether it is a heading, and not a story's."""
    return element.tag in HEADING_TAGS and element.find(".//a") is None and bool(_label_of(element))


def _label_of(heading: HtmlElement) -> str:
    return _words_of(heading).casefold()


def _style_of(anchor: HtmlElement) -> str:
    """Return the first classes of a link and of the element around it."""
    elements = [anchor, *islice(anchor.iterancestors(), 1)]
    return " ".join(name for element in elements for name in element.get("class", "").split()[:1])


def _words_of(element: HtmlElement | None) -> str:
    if element is None:
        return ""
    return " ".join(element.text_content().split())
