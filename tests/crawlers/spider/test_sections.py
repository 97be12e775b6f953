"""Which links of a section's page are its own, in layouts whose markup does not say."""

import pytest

from crawlers import site_starts
from crawlers.sources import Fetched, FetchError
from crawlers.spider.sections import IndexPage, Section, section_at
from tests.support.news import HTML, title_of

SITE = "https://gazette.example"
MENU = "<a href='/'>Etusivu</a> <a href='/local/'>Local</a> <a href='/sport/'>Sport</a>"
LISTS = {"/": ("Gazette", range(8)), "/local/": ("Local", [0, 3, 6]), "/sport/": ("Sport", [1, 4, 7])}
LAYOUTS = {
    "table": "<table><tr><td>{menu}<tr><td><b>Muualla</b>{side}</td><td><div><div><div><h2>{name}</h2>{own}</table>",
    "masthead": "<h1><a href='/'>Gazette</a></h1>{menu}<div><h2>{name}</h2>{own}</div><div><h3>Uutta</h3>{side}</div>",
    "flat": "{menu}<h1>{name}</h1>{own}<h3>Neueste</h3>{side}",
    "ticker": "{menu}<div>Eilmeldung: {one}</div><h1>{name}</h1>{own}",
    "named wrapper": "{menu}<div class='sidebar-right'><h2>{name}</h2>{own}<div class='widget-area'>{side}</div></div>",
}


def teasers(numbers, opening="<p>"):
    return "".join(f"{opening}<a href='/2026/12/story-{number}'>{title_of(number)}</a></p>" for number in numbers)


def fetching(pages):
    def fetch(url):
        markup = pages.get(url.removeprefix(SITE))
        if markup is None:
            raise FetchError("not_found", "No page.")
        return Fetched(url, markup.encode(), HTML)

    return fetch


def site_in(layout):
    parts = {"menu": MENU, "side": teasers([0, 1, 2, 3]), "one": teasers([0])}
    pages = {}
    for path, (name, numbers) in (LISTS | {"/sprot/": ("Sprot", [])}).items():
        pages[path] = f"<title>{name}</title>" + layout.format(name=name, own=teasers(numbers), **parts)
    return fetching(pages)


def own_stories(fetch):
    url = f"{SITE}/sport/"
    page = IndexPage(fetch(url))
    section = site_starts.open_section("/sport/", url, page, site_starts.front_page_of(url, fetch), fetch)
    return sorted({int(link.url[-1]) for link in section.own_links(page) if "story" in link.url})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_other_pages_show_too_is_not_the_sections_and_makes_no_section(layout):
    fetch = site_in(LAYOUTS[layout])
    assert own_stories(fetch) == [1, 4, 7]
    with pytest.raises(site_starts.SectionMissing, match="lists no stories"):
        site_starts.kind_of_address(f"{SITE}/sprot/", fetch)


@pytest.mark.parametrize(
    "rest",
    [
        f"<h2>Most read</h2><div>{teasers([2, 3])}</div>{teasers([7])}</main>",
        f"{teasers([7])}<div class='most-popular'>{teasers([2])}</div></main>",
        f"</main><div>{teasers([7], '<p class=card>')}</div><div>{teasers([2, 3])}</div>",
    ],
    ids=["by its heading", "by its class", "outside the main part"],
)
def test_a_side_box_is_known_without_another_page(rest):
    assert own_stories(fetching({"/sport/": f"<main><h1>Sport</h1>{teasers([1, 4], '<p class=card>')}{rest}"})) == [
        1,
        4,
        7,
    ]


def test_the_front_page_may_repeat_the_whole_section():
    own = f"<div>{teasers([1, 4])}</div>"
    assert own_stories(fetching({"/": f"<h1>Gazette</h1>{teasers([0])}{own}", "/sport/": f"<h1>Sport</h1>{own}"})) == [
        1,
        4,
    ]


@pytest.mark.parametrize(
    ("path", "opening", "kind"),
    [
        ("/it/", "<html lang=it><a href='/'>Europa</a>", "front"),
        ("/it/", "<html lang=en><a href='/'>Home</a>", "section"),
        ("/gazette/", "<a class=logo href='/gazette/'>Gazette</a>", "front"),
        ("/gazette/", "<a href='/'>Home</a><a class=logo href='/gazette/'>Gazette</a>", "section"),
    ],
)
def test_a_front_page_is_told_by_its_language_or_its_logo(path, opening, kind):
    assert site_starts.kind_of_address(SITE + path, fetching({path: opening + teasers([1, 2])})) == kind


@pytest.mark.parametrize(
    ("address", "inside", "outside"),
    [
        ("/sport", "/sport?page=2", "/sportswear/"),
        ("/sport/page/3/", "/sport/football/", "/local/page/3/"),
        ("/sport/index.html", "/sport/cup.html", "/index.html"),
        ("/?cat=1", "/index.php?page=2&cat=1", "/?cat=12"),
    ],
)
def test_a_section_ends_where_its_name_does(address, inside, outside):
    section = Section((section_at(SITE + address),))
    assert (section.contains(SITE + inside), section.contains(SITE + outside)) == (True, False)
