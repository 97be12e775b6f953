"""Where a crawl starts: whether a site's address is its front page, a section or a story, and whether a section exists.

Each function is given a way to fetch pages, which should remember them: the same few are asked for more than once.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from crawlers.addresses import host_of, origin_of, path_of, target_of
from crawlers.errors import FieldmarkError
from crawlers.formats import refuse_obstacle
from crawlers.formats.document import UnreadableDocument
from crawlers.source_keys import SourceKeys
from crawlers.sources import Fetched, FetchError
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import refresh_target
from crawlers.spider.reading import is_page_type
from crawlers.spider.sections import IndexPage, Section, section_at
from crawlers.stories import read_story
from crawlers.stories.metadata import read_address

# What a site's address can turn out to be.
FRONT = "front"
SECTION = "section"
STORY = "story"

# What a site gives for this name, it gives for every page that it does not have.
MADE_UP_NAME = "fieldmark-no-such-page"

MOST_REFRESHES = 5

Fetch = Callable[[str], Fetched]

_FRONT_NAME = re.compile(
    r"(?:index|default|home(?:[-_]?page)?|main|start(?:seite|pagina|sida)?|front(?:[-_]?page)?|welcome|accueil|inicio"
    r"|portada|voorpagina|forside|etusivu|anasayfa)(?:\.\w{3,5})?"
)
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?(?:\.\w{3,5})?")
_LANGUAGE_KEYS = ("lang", "language", "locale", "hl", "l")
_SECTION_KEY = re.compile(r"sec|cat|kat|rubri|ressort|tag|topic|channel|desk")
_LOGO = re.compile(r"logo|brand|site-?(?:title|name)", re.IGNORECASE)
_NOT_FOUND = re.compile(
    r"(?:^|error |fehler |erreur )404\b|\b(?:not|nothing|cannot be|can.t be|could not be) found\b|no such (?:page|sec)"
    r"|(?:does not|doesn.t|no longer) exists?|nicht gefunden|niet gevonden|introuvable|non trouvée|non trovata"
    r"|n(?:o|ão) encontrada|nie znaleziono|hittades inte|ikke fun[dn]et|не найдена",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 80


class SectionMissing(FieldmarkError):
    """The site does not have the section, or no longer."""

    def __init__(self, section: str, cause: str = "the site has no page at that address") -> None:
        advice = "Check it in a browser, and correct the address or the section."
        super().__init__(f"The section {unquote(section)} was not found: {cause}. {advice}")


def kind_of_address(url: str, fetch: Fetch) -> str:
    """Tell what a normalised address leads to. It raises SectionMissing for a section that is not there."""
    if _has_front_name(url):
        return FRONT
    with _naming_section(url):
        if not is_page_type(fetch(url).content_type):
            # A feed or a sitemap leads to stories as a front page does.
            return FRONT
        page = _fetch_page(url, fetch)
    front = front_page_of(url, fetch)
    if _is_front(url, page, front):
        return FRONT
    is_in_menu = key_of(page.url) in page.keys and not read_address(page.url).names_one_item
    story = None if is_in_menu else read_story(page.fetched.data, page.url, page.fetched.content_type)
    if story and (story.date or read_address(page.url).names_one_item):
        return STORY
    open_section(section_of(url), url, page, front, fetch)
    return SECTION


def section_of(url: str) -> str:
    """Return the section that an address names, as it is stored and shown, without any key that the address has."""
    return section_at(SourceKeys(url).strip_address(url))


def fetch_section_page(url: str, fetch: Fetch) -> IndexPage:
    with _naming_section(url):
        return _fetch_page(url, fetch)


@contextmanager
def _naming_section(url: str) -> Iterator[None]:
    try:
        yield
    except FetchError as error:
        if error.kind == "not_found":
            raise SectionMissing(section_of(url)) from None
        raise


def open_section(
    name: str, url: str, page: IndexPage, front: IndexPage | None, fetch: Fetch, known_title: str | None = None
) -> Section:
    """Return the section whose page `url` gave, or raise SectionMissing.

    `known_title` is what that page was called when it was last found good.
    """
    is_in_front_menu = front is not None and key_of(url) in front.keys
    is_trusted = page.title == known_title or (known_title is None and is_in_front_menu)
    cause = _sign_of_absence(url, page, front)
    if not (cause or is_trusted) and _answers_any_address(url, page, front, fetch):
        cause = "the site shows the same page for any address that it does not have"
    if cause:
        raise SectionMissing(name, cause)

    section = Section((name, section_of(page.url)), front)
    neighbour_url = section.neighbour_to_compare(page)
    if neighbour_url:
        section = replace(section, neighbour=_try_page(neighbour_url, fetch))
    if not page.links:
        refuse_obstacle(page.fetched.read())
    others = (link.url for link in page.links.values() if key_of(link.url) != key_of(page.url))
    if not (section.listed_on(page) or any(map(section.contains, others))):
        raise SectionMissing(name, "its page lists no stories")
    return section


def _sign_of_absence(url: str, page: IndexPage, front: IndexPage | None) -> str:
    if front and _is_same_address(page.url, front.url):
        return "its address leads to the front page"
    if _leads_up(url, page.url):
        return f"its address leads to {unquote(section_of(page.url))} instead"
    if front and page.is_same_as(front):
        return "the site shows its front page there"
    # A paper may have such words in its name.
    if _says_not_found(page) and not (front and _says_not_found(front)):
        return "the site says that it has no such page"
    return ""


def _answers_any_address(url: str, page: IndexPage, front: IndexPage | None, fetch: Fetch) -> bool:
    made_up = _try_page(_made_up_address(url), fetch)
    if made_up is None or (front and made_up.is_same_as(front)):
        return False
    # Titles are not compared, since such a page may repeat the name that was asked for.
    return made_up.content_urls == page.content_urls


def front_page_of(url: str, fetch: Fetch) -> IndexPage | None:
    return _try_page(origin_of(url) + "/", fetch)


def _try_page(url: str, fetch: Fetch) -> IndexPage | None:
    """Fetch a page that is wanted only for comparing."""
    try:
        return _fetch_page(url, fetch)
    except (FetchError, UnreadableDocument):
        return None


def _fetch_page(url: str, fetch: Fetch) -> IndexPage:
    """Fetch a page, or the one to which it sends its visitors on."""
    for _ in range(MOST_REFRESHES):
        fetched = fetch(url)
        try:
            page = IndexPage(fetched)
        except FieldmarkError as error:
            raise UnreadableDocument(str(error)) from None
        target = refresh_target(page.tree, page.url)
        if not target:
            break
        url = target
    return page


def _has_front_name(url: str, languages: tuple[str, ...] = ()) -> bool:
    """Tell whether the address has only such words as "home" and "index.php", or the code of one of these languages."""
    path, _, query = section_of(url).lower().partition("?")
    names = [step for step in path.split("/") if step]
    names += [value for key, value in parse_qsl(query) if key not in _LANGUAGE_KEYS]
    for name in names:
        language = _LANGUAGE.fullmatch(name)
        if not (_FRONT_NAME.fullmatch(name) or (language and language[1].startswith(languages))):
            return False
    return True


def _is_front(url: str, page: IndexPage, front: IndexPage | None) -> bool:
    # "/it/" is about computers unless the page is in Italian. A page that names no language may be in any.
    language = page.tree.get("lang", "").lower()[:2]
    if _has_front_name(url, (language,)) or _has_idle_query(url, page):
        return True
    if front and _is_same_address(url, front.url):
        return True
    if front and _is_same_address(page.url, front.url):
        # An address that leads to another site's front page is that of a paper which has moved.
        return host_of(page.url) != host_of(url)
    if front and page.is_same_as(front):
        return key_of(url) in front.keys and _is_home_link_to(url, page, by_any_name=True)
    return _is_home_link_to(page.url, page)


def _is_home_link_to(url: str, page: IndexPage, by_any_name: bool = False) -> bool:
    """Tell whether the page's logo or its link "Home" leads to this address, and no link leads higher up."""
    if not by_any_name and any(_leads_up(url, link.url) for link in page.links.values()):
        return False
    for number, (anchor, link) in enumerate(page.links.items()):
        around = [anchor, *anchor.iterchildren("*"), anchor.getparent()]
        names = " ".join(f"{each.get('class', '')} {each.get('id', '')}" for each in around if each is not None)
        is_home = "home" in anchor.get("rel", "") or _LOGO.search(names) or _FRONT_NAME.fullmatch(link.text.lower())
        if (is_home or (by_any_name and number == 0)) and _is_same_address(link.url, url):
            return True
    return False


def _has_idle_query(url: str, page: IndexPage) -> bool:
    """Tell whether it is the front page's address with parameters that choose nothing, such as a campaign's."""
    if not _has_front_name(origin_of(url) + path_of(url)):
        return False
    linked = {key for link in page.links.values() for key in _query_of(link.url)}
    return not any(key in linked or _SECTION_KEY.search(key.lower()) for key in _query_of(url))


def _says_not_found(page: IndexPage) -> bool:
    is_headline = any(link.text == page.heading for link in page.links.values())
    notices = [page.title] if is_headline else [page.title, page.heading]
    return any(_NOT_FOUND.search(notice[:_LONGEST_NOTICE]) for notice in notices)


def _leads_up(url: str, other: str) -> bool:
    """Tell whether the other address is that of something which the first is a part of."""
    if host_of(url) != host_of(other) or key_of(url) == key_of(other) or _query_of(other):
        return False
    above = section_at(other)
    is_chosen_by_query = any(_SECTION_KEY.search(key.lower()) for key in _query_of(url))
    own = section_at(origin_of(url) + path_of(url))
    return own.startswith(above) and (own != above or is_chosen_by_query)


def _is_same_address(one: str, other: str) -> bool:
    return host_of(one) == host_of(other) and key_of(one) == key_of(other)


def _query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(target_of(url).partition("?")[2]))


def _made_up_address(url: str) -> str:
    keys = [key for key in _query_of(url) if _SECTION_KEY.search(key.lower())]
    if keys:
        return f"{origin_of(url)}{path_of(url)}?{keys[0]}={MADE_UP_NAME}"
    return f"{origin_of(url)}/{MADE_UP_NAME}/"
