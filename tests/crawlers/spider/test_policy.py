import gzip
from datetime import UTC, date, datetime

import pytest

from crawlers import FieldmarkError
from crawlers.addresses import normalised
from crawlers.spider import shapes, sitemaps
from crawlers.spider.area import area_of, find_area
from crawlers.spider.counts import Distinct
from crawlers.spider.duplicates import key_of
from crawlers.spider.links import Link, links_in, refresh_target
from crawlers.spider.priority import score
from crawlers.stories import parse_html

SITE = "https://paper.example"
TODAY = date(2027, 3, 10)


def key(url):
    return key_of(normalised(url))


def tree_of(markup):
    return parse_html(markup.encode(), "text/html; charset=utf-8")


@pytest.mark.parametrize(
    "other",
    [
        "HTTP://WWW.Paper.example:80/caf%c3%a9/?b=2&a=1#comments",
        f"{SITE}/café/index.html?a=1&utm_medium=mail&b=2&fbclid=x",
        f"{SITE}/%63afé;jsessionid=9F?a=1&b=2&sid=0a1b2c3d4e5f60718293a4b5",
    ],
)
def test_spellings_of_one_page_have_one_key(other):
    assert key(other) == key(f"{SITE}/café?a=1&b=2")


@pytest.mark.parametrize("pattern", ["/article.php?sid={}", "/?ref={}", "/?s={}", "/a/{}"])
def test_a_number_that_names_a_story_is_kept(pattern):
    assert key(SITE + pattern.format(17)) != key(SITE + pattern.format(18))


@pytest.mark.parametrize("url", ["mailto:a@paper.example", "http://[", "http://a:b/", f"{SITE}/{'a' * 3000}"])
def test_what_is_no_web_address_is_dropped(url):
    assert normalised(url) is None


def test_addresses_of_one_kind_have_one_shape():
    paths = ("/news/2027/a-bridge-opens", "/news/2019/the-mill-burns-down", "/news/page/2", "/show.php?id=4")
    assert [shapes.shape_of(SITE + path) for path in paths] == ["/news/9/a-a"] * 2 + ["/news/a/9", "/show.php?id"]


def test_likely_new_stories_come_first():
    headline = "Council approves the new bridge"
    links = [
        Link(f"{SITE}/2027/03/10/a-new-bridge", headline),
        Link(f"{SITE}/show?id=9000", headline),
        Link(f"{SITE}/show?id=20", headline),
        Link(f"{SITE}/sport/", "Sport"),
        Link(f"{SITE}/sport/?page=2", "2"),
        Link(f"{SITE}/events/2031/05/", "May"),
    ]
    assert sorted(links, key=lambda link: score(link, 1, TODAY, 8990)) == links[::-1]


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ("<meta http-equiv=refresh content=\"2;url='/new/'\">", f"{SITE}/new/"),
        ('<meta http-equiv=refresh content="0; url=index.php">', f"{SITE}/index.php"),
        ('<meta http-equiv=refresh content="300">', None),
        ('<meta http-equiv=refresh content="900; url=/signed-out">', None),
        ('<meta http-equiv=refresh content="5; url=/">', None),
        ('<noscript><meta http-equiv=refresh content="0; url=/no-scripts"></noscript>', None),
    ],
)
def test_only_a_prompt_refresh_to_another_page_is_a_redirect(markup, target):
    assert refresh_target(tree_of(f"{markup}<p>Hello"), f"{SITE}/") == target


def test_a_news_sitemap_gives_titles_and_days_even_if_it_breaks_off():
    data = (
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="http://www.google.com/schemas/news">'
        f"<url><loc> {SITE}/a </loc><lastmod>2027-03-09</lastmod><n:news><n:title>Bridge</n:title>"
        "<n:publication_date>2027-03-01T10:00:00Z</n:publication_date></n:news></url><url><loc>ht"
    )
    link = Link(f"{SITE}/a", "Bridge", day=date(2027, 3, 1), changed_at=datetime(2027, 3, 9, tzinfo=UTC))
    assert sitemaps.sitemap_links(data.encode(), f"{SITE}/") == [link]


def test_a_sitemap_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(sitemaps, "MOST_BYTES", 1000)
    with pytest.raises(FieldmarkError, match="larger than"):
        sitemaps.sitemap_links(gzip.compress(b"<urlset>" + b" " * 5000), f"{SITE}/")


def test_distinct_addresses_are_counted_exactly_and_then_closely():
    distinct = Distinct(size=2000)
    for number in [*range(1500)] * 2:
        distinct.add(f"{SITE}/{number}")
    assert len(distinct) == 1500
    for number in range(40_000):
        distinct.add(f"{SITE}/{number}")
    assert len(distinct) == pytest.approx(40_000, rel=0.1)


def box(heading, *paths, classes="box"):
    items = "".join(f'<li><a href="/{path}">{path}</a></li>' for path in paths)
    return f'<div class="{classes}"><h2>{heading}</h2><ul>{items}</ul></div>'


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (box("Sport", "x", "y") + box("Local", "m", "n", "o"), ["m", "n", "o"]),
        (f"<main>{box('Local', 'm', classes='box wide')}</main>{box('Sport', 'x')}{box('Arts', 'z')}", ["m"]),
        (box("Sport", "x", "y") + box("Arts", "z"), None),
        (box("Sport", "x", "y"), None),
    ],
)
@pytest.mark.parametrize("pointed", [["c"], ["c", "d"]])
def test_a_part_is_found_after_small_changes_and_never_mistaken_for_its_neighbour(later, expected, pointed):
    front = tree_of(box("Sport", "a", "b") + box("Local", "c", "d", "e"))
    part = find_area(tree_of(later), area_of(front, [f"{SITE}/{path}" for path in pointed], SITE))
    assert (None if part is None else [link.text for link in links_in(part, f"{SITE}/")]) == expected
