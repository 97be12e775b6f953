import pytest

from crawlers.spider.paging import Pager, StoryPage, continues, joined, paging_of, without_page_number
from crawlers.stories import parse_html

SITE = "https://paper.example"
STORY = "/news/harbour-wall-gives-way"


def paging(path, markup):
    return paging_of(parse_html(f"<html>{markup}<p>Text</p>".encode()), SITE + path, SITE + path)


@pytest.mark.parametrize(
    ("path", "target", "words"),
    [
        (STORY, f"{STORY}?page=2", "2"),
        (STORY, f"{STORY}?part=2", "Next »"),
        (f"{STORY}/", f"{STORY}/2/", "→"),
        (f"{STORY}/2/", f"{STORY}/3/", "Page 3"),
        (f"{STORY}.html", f"{STORY}-2.html", "Weiter"),
        (f"{STORY}-1.html", f"{STORY}-2.html", "Continue reading"),
        (STORY, f"{STORY}/seite-2", "Seite 2 — Was die Fischer sagen"),
        (STORY, f"{STORY}/page/2/", "Lesen Sie weiter auf Seite 2"),
        ("/show.php?id=5", "/show.php?page=2&id=5", "Page suivante"),
        ("/c/48213.html", "/c/48213_2.html", "下一页"),
        (STORY, "/read/x7", "Next page"),
        (STORY, "/read/x7", "Page 2"),
    ],
)
def test_the_next_page_is_found(path, target, words):
    assert paging(path, f'<a href="{target}">{words}</a>').next == SITE + target


@pytest.mark.parametrize(("query", "following"), [("", 1), ("?page=0", 1), ("?page=1", 2)])
def test_a_pager_may_count_from_zero(query, following):
    pager = "".join(f'<a href="?page={number}">{number + 1}</a>' for number in range(3))
    assert paging(STORY + query, pager).next == f"{SITE}{STORY}?page={following}"


def test_the_next_page_may_be_named_only_in_the_head():
    assert paging(STORY, '<link rel="next" href="?page=2">').next == f"{SITE}{STORY}?page=2"


@pytest.mark.parametrize(
    "markup",
    [
        '<a rel="next" href="/news/ferry-back-in-service">Next</a>',
        f'<a href="{STORY}-2">Next story</a>',
        f'<link rel="next" href="{STORY}-2"><a rel="next" href="{STORY}-2">Harbour wall gives way</a>',
        f'<a href="{STORY}/comment-page-2/">Next page</a>',
        '<a href="?cpage=2">2</a>',
        '<a href="?page=2#comments">2</a>',
        '<section id="comments"><div class="pager"><a href="?page=2">Next page</a></div></section>',
        '<a href="https://other.example/?page=2">Next page</a>',
        '<a href="/calendar/x7">2</a>',
        '<div class="reader-comments"><ul><li><p><a href="?page=2">2</a></p></li></ul></div>',
        '<a href="/news/">View all</a>',
        '<a href="?page=3">3</a>',
    ],
)
def test_other_links_lead_to_no_further_page(markup):
    assert paging(STORY, markup) == Pager()


@pytest.mark.parametrize(
    ("path", "markup", "earlier"),
    [
        (f"{STORY}?page=3", "", STORY),
        ("/show.php?page=2&id=5", "", "/show.php?id=5"),
        (f"{STORY}/2/", f'<a href="{STORY}/">1</a>', f"{STORY}/"),
        (f"{STORY}-2.html", "<title>Harbour wall - Seite 2</title>", f"{STORY}.html"),
        (f"{STORY}-2.html", "", None),
        ("/index.php?page=7", "", None),
    ],
)
def test_a_later_page_leads_back(path, markup, earlier):
    assert paging(path, markup).earlier == ((SITE + earlier,) if earlier else ())


@pytest.mark.parametrize(
    ("first", "other", "expected"),
    [
        ((STORY, "Wall falls", "2031-03-10"), (f"{STORY}/2", "Wall falls (2/3)", ""), True),
        ((STORY, "Wall falls", ""), (f"{STORY}/2", "What the fishers say", "", "Wall falls - Courier"), True),
        ((STORY, "Wall falls", ""), (f"{STORY}/2", "Ferry is back", "", "Ferry is back - Courier"), False),
        ((STORY, "Wall falls", ""), (f"{STORY}/2", "Comments: Wall falls", "", "Comments: Wall falls"), False),
        ((STORY, "Police report", "2031-03-10"), (f"{STORY}-2", "Police report", "2031-03-11"), False),
        ((f"{STORY}/2", "Wall falls", ""), (f"{STORY}/3", "Wall falls", ""), True),
        (("/story/17", "Police report", ""), ("/story/18", "Police report", ""), False),
    ],
)
def test_only_a_page_with_the_same_heading_continues_a_story(first, other, expected):
    first, other = (StoryPage(SITE + path, *rest) for path, *rest in (first, other))
    assert continues(first, other) is expected


def test_texts_are_joined_without_pagers_and_repeats():
    texts = ["Lead\nOne\nOne\nPage 1 of 2\nNext page »", "Lead\nTwo\n« Previous 1 2"]
    assert joined(texts) == "Lead\nOne\nOne\nTwo"


@pytest.mark.parametrize("title", ["Wall falls (page 1 of 3)", "Wall falls – Seite 2", "Wall falls (1/2)"])
def test_a_title_loses_the_number_of_its_page(title):
    assert without_page_number(title) == "Wall falls"
