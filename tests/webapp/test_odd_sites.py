"""Small hand-made sites, with the habits that mislead a crawler."""

import gzip
import random
from datetime import date

import pytest

from tests.support.crawlers import add_crawler, records, run
from tests.support.news import HTML, text_of, title_of

pytestmark = pytest.mark.django_db

DAY = date(2026, 12, 12)


def plain(title, body):
    return f'<html><head><title>{title}</title></head><body><div><a href="/">Home</a></div><h1>{title}</h1>{body}'


def story(number, day=DAY, after=""):
    dateline = f"<p>{day.day} {day:%B %Y}</p>" if day else ""
    return plain(title_of(number), dateline + "".join(f"<p>{text}</p>" for text in text_of(number, 3)) + after)


def index(links, title="Gazette"):
    return plain(title, "<ul>" + "".join(f'<li><a href="{path}">{text}</a></li>' for path, text in links) + "</ul>")


class Gazette:
    def __init__(self, server):
        self.server, self.crawler = server, None

    def serve(self, path, markup):
        self.server.serve(path, markup, HTML)

    def stories(self, numbers, address="/news/{}.html", **options):
        for number in numbers:
            self.serve(address.format(number), story(number, **options))
        return [(address.format(number), title_of(number)) for number in numbers]

    def redirect(self, path, target):
        self.server.serve(path, "", status=302, headers={"Location": target})

    def crawl(self, **keys):
        self.crawler = self.crawler or add_crawler(self.server.url("/"), kind="site", **keys)
        self.server.requests.clear()
        return run(self.crawler)

    @property
    def paths(self):
        return sorted(record["link"].removeprefix(self.server.url("")) for record in records(self.crawler))


@pytest.fixture
def site(server):
    return Gazette(server)


@pytest.mark.parametrize("address", ["/print/{}.html", "/news/{}.html?print=1"])
def test_a_print_version_is_no_second_record(site, address):
    for number in range(3):
        site.stories([number], after=f'<p><a href="{address.format(number)}">Print</a></p>')
    site.stories(range(3), address, after="<p>Printed from the Gazette, which keeps all rights to it.</p>")
    site.serve("/", index((f"/news/{number}.html", title_of(number)) for number in range(3)))
    site.crawl()
    assert site.paths == [f"/news/{number}.html" for number in range(3)]


def test_the_same_notice_on_three_days_is_three_stories(site):
    paths = [f"/2026/12/{day}/road-closures.html" for day in (10, 11, 12)]
    for path in paths:
        site.serve(path, story(0, day=None))
    site.serve("/", index((path, title_of(0)) for path in paths))
    site.crawl()
    assert site.paths == paths


def test_stories_at_page_numbers_are_found(site):
    site.serve("/", index(site.stories([1, 2, 3], "/index.php?page={}")))
    assert site.crawl().new == 3


@pytest.mark.parametrize("written", ["sid={:08x}", "session=s{:09d}"])
@pytest.mark.usefixtures("without_early_looks")
def test_a_short_session_id_makes_no_new_page(site, server, written):
    chance, links = random.Random(1), site.stories(range(5), "/story.php?id={}")

    def front(exchange):
        session = written.format(chance.getrandbits(30))
        exchange.respond(index((f"{path}&{session}", text) for path, text in links), HTML)

    server.route("/", front)
    assert [site.crawl().new, site.crawl().fetched] == [5, 1]


@pytest.mark.parametrize(
    "markup",
    [
        plain(
            "Sport", f'<h2>{title_of(1)}</h2><p>12 December 2026</p><p>{text_of(1)[0]}</p><a href="/x">Full story</a>'
        ),
        plain(
            "Local news",
            "".join(f'<p>12 December 2026: {text_of(n)[0]} <a href="/x{n}">{title_of(n)}</a></p>' for n in range(5)),
        ),
        plain("Email this story", "<p>Fill in the form below to send this story to a friend.</p><form></form>"),
    ],
    ids=["a section with one teaser", "teasers that end in their headline", "a form"],
)
def test_a_page_that_only_looks_like_a_story_is_not_published(site, markup):
    site.serve("/", index([("/page.php?id=7", "More")]))
    site.serve("/page.php?id=7", markup)
    assert site.crawl().new == 0


@pytest.mark.parametrize(
    ("name", "address"), [("Older people", "/s{}/people/"), ("Sport", "/index.php?page={}"), ("Vote", "/s{}/2021/")]
)
def test_every_section_that_the_front_page_names_is_revisited(site, name, address):
    site.serve("/", index((address.format(number), name) for number in range(8)))
    for first in (0, 100):
        for number in range(8):
            site.serve(address.format(number), index(site.stories([first + number]), name))
        assert site.crawl().new == 8


def test_no_section_that_the_front_page_names_is_taken_for_a_trap(site):
    towns = [f"/town/{one}{other}/" for one in "abcdefg" for other in "abcdefg"]
    site.serve("/", index((town, "Town") for town in towns))
    for town in towns:
        site.serve(town, index(site.stories([2 if town == towns[-1] else 1]), "Town"))
    assert site.crawl().new == 2


def test_a_list_that_grows_at_its_end_is_followed(site):
    def serve_list(extra):
        for number in range(1, 9):
            links = site.stories(range(10 * number, 10 * number + 3 + extra * (number == 8)))
            onward = [(f"/list?page={number + 1}", "Next")] * (number < 8)
            site.serve("/" if number == 1 else f"/list?page={number}", index(links + onward))

    serve_list(0)
    site.crawl()
    serve_list(1)
    assert site.crawl().new == 1


def test_a_story_that_once_led_back_to_the_front_page_is_tried_again(site):
    site.serve("/", index(site.stories(range(3))))
    site.redirect("/news/1.html", "/")
    assert site.crawl().new == 2
    site.stories([1])
    assert site.crawl().new == 1


def test_stories_are_fetched_when_a_long_outage_ends(site, server):
    site.serve("/", index(links := site.stories(range(7))))
    for path, _ in links[3:]:
        server.serve(path, "", status=500)
    for _ in range(5):
        site.crawl()
    site.stories(range(7))
    done = site.crawl()
    assert (done.status, done.new) == ("ok", 4)


def test_a_site_whose_sections_all_fail_is_not_called_quiet(site, server):
    sections = ["/local/", "/sport/", "/arts/"]
    site.serve("/", index((section, "Section") for section in sections))
    for number, section in enumerate(sections):
        site.serve(section, index(site.stories([number])))
    site.crawl()
    for section in sections:
        server.serve(section, "", status=500)
    assert site.crawl().empty_reason == "broken"


def test_a_limit_of_two_pages_still_gets_through_the_site(site):
    site.serve("/", index((f"/part-{letter}/", "Section") for letter in "abc"))
    for number, letter in enumerate("abc"):
        site.serve(f"/part-{letter}/", index(site.stories(range(2 * number, 2 * number + 2))))
    assert sum(site.crawl(max_pages=2).new for _ in range(12)) == 6


def test_a_redirect_to_a_picture_is_not_followed(site, server):
    site.serve("/", index([("/photo", "Photo")]))
    site.redirect("/photo", "/large.jpg")
    site.crawl()
    assert ("/photo" in server.paths, "/large.jpg" in server.paths) == (True, False)


def test_the_newest_sitemap_is_read_again_although_its_date_stands_still(site, server):
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    child = f"<sitemap><loc>{server.url('/a.xml.gz')}</loc><lastmod>2020-12-12</lastmod></sitemap>"
    server.serve("/sitemap.xml", f"<sitemapindex {space}>{child}</sitemapindex>", "application/xml")
    site.serve("/", index([]))
    for count in (1, 2):
        urls = "".join(f"<url><loc>{server.url(path)}</loc></url>" for path, _ in site.stories(range(count)))
        server.serve("/a.xml.gz", gzip.compress(f"<urlset {space}>{urls}</urlset>".encode()), "application/gzip")
        assert site.crawl().new == 1


def test_an_undated_story_takes_the_date_that_its_feed_gives(site, server):
    links = site.stories([1], day=None)
    site.serve(
        "/", index(links).replace("</head>", '<link rel="alternate" type="application/rss+xml" href="/f"></head>')
    )
    item = f"<item><title>A</title><link>{links[0][0]}</link><pubDate>Sat, 12 Dec 2026 10:00:00 GMT</pubDate></item>"
    server.serve("/f", f'<rss version="2.0"><channel>{item}</channel></rss>')
    site.crawl()
    assert records(site.crawler)[0]["values"]["date"] == "2026-12-12"
