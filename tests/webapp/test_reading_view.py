import pytest
from lxml import html

from tests.support.collections import add_collection
from tests.support.crawlers import add_crawler, run
from tests.support.news import Newspaper, text_of, title_of
from webapp.services.crawlers import corrections
from webapp.services.topics import topics

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def paper(server):
    return Newspaper(server, 4, per_day=1)


@pytest.fixture
def site(paper):
    crawler = add_crawler(paper.url, name="Courier", kind="site", tags=["town"])
    run(crawler)
    return crawler


def open_page(editor, address):
    response = editor.get(address)
    assert response.status_code == 200
    return html.fromstring(response.text)


def link(page, words):
    return next(iter(page.xpath("//main//a[contains(., $words)]/@href", words=words)), None)


def read_through(editor, address, direction="Next"):
    titles = []
    while address:
        page = open_page(editor, address)
        titles.append(page.findtext(".//h1"))
        address = link(page, direction)
    return titles


def record_of(site, number):
    return next(record for record in site.records.all() if record.text["title"] == title_of(number))


def test_a_title_leads_to_the_whole_story_and_the_list_has_only_its_opening(site, paper, editor):
    topic = topics.create("Schools", [])
    topics.answer(topic, record_of(site, 2).pk, "in")
    listed = open_page(editor, site.get_absolute_url())
    assert text_of(2)[0][:100] in listed.text_content()
    assert text_of(2)[1] not in listed.text_content()
    page = open_page(editor, link(listed, title_of(2)))
    assert page.xpath("//*[@class='story-body']/p/text()") == text_of(2)
    assert link(page, "Courier") == site.get_absolute_url()
    assert link(page, "Schools") == topic.get_absolute_url()
    assert link(page, "The original").endswith(paper.path(2))
    assert editor.get(link(page, "The archived copy")).status_code == 200


@pytest.mark.parametrize(("query", "numbers"), [("", [3, 2, 1, 0]), ("?sort=date", [0, 1, 2, 3])])
def test_next_and_previous_follow_the_order_of_the_list(site, editor, query, numbers):
    titles = list(map(title_of, numbers))
    listed = open_page(editor, site.get_absolute_url() + query)
    assert read_through(editor, link(listed, titles[0])) == titles
    assert read_through(editor, link(listed, titles[-1]), "Previous") == titles[::-1]


def test_reading_goes_on_in_its_place_when_stories_come_and_go(site, paper, editor):
    address = link(open_page(editor, site.get_absolute_url()), title_of(2))
    corrections.set_withdrawn(record_of(site, 2), True)
    assert read_through(editor, address) == list(map(title_of, [2, 1, 0]))
    corrections.set_withdrawn(record_of(site, 2), False)
    paper.publish(2)
    run(site)
    assert read_through(editor, address) == list(map(title_of, [2, 1, 0]))


def test_a_corrected_date_moves_a_story_and_an_undated_one_comes_last(site, editor):
    corrections.correct(record_of(site, 3), {"date": ("", None)})
    corrections.correct(record_of(site, 2), {"date": ("2001-01-01", "2001-01-01")})
    for query, numbers in (("", [1, 0, 2, 3]), ("?sort=date", [2, 0, 1, 3])):
        listed = open_page(editor, site.get_absolute_url() + query)
        assert listed.xpath("//a[@class='story-link']/text()") == list(map(title_of, numbers))


@pytest.mark.parametrize(
    ("sort", "query", "numbers"),
    [("", "", [3, 2, 1, 0]), ("", "?order=oldest", [0, 1, 2, 3]), ("date", "?order=sideways", [0, 1, 2, 3])],
)
def test_a_collections_stories_are_read_in_the_order_of_its_list(site, editor, sort, query, numbers):
    listed = open_page(editor, add_collection(upcoming=False, sort=sort).get_absolute_url() + query)
    assert read_through(editor, link(listed, title_of(numbers[0]))) == list(map(title_of, numbers))


def test_a_news_feeds_stories_are_read_from_a_collection_too(server, editor):
    items = "".join(
        f"<item><title>{title_of(day)}</title><pubDate>{day} Mar 2020 10:00 GMT</pubDate></item>" for day in (2, 1, 3)
    )
    add_crawler(server.serve("/feed", f"<rss><channel>{items}</channel></rss>", "application/xml"), tags=["town"])
    listed = open_page(editor, add_collection(upcoming=False, sort="").get_absolute_url() + "?order=oldest")
    assert read_through(editor, link(listed, title_of(1))) == list(map(title_of, [1, 2, 3]))


def test_the_hits_of_a_search_are_read_in_their_order(site, editor):
    listed = open_page(editor, "/search?q=ward&order=oldest")
    assert read_through(editor, link(listed, title_of(0))) == list(map(title_of, range(4)))


@pytest.mark.parametrize("address", ["//example.org/", "/settings", "/topics/99", "/nowhere", "/search?from=soon"])
def test_a_story_opens_although_its_list_is_none(site, editor, address):
    story = f"/crawlers/{site.pk}/stories/{record_of(site, 1).row.key}"
    page = open_page(editor, f"{story}?list={address}&at=1")
    assert page.findtext(".//h1") == title_of(1)
    assert link(page, "Back").startswith((site.get_absolute_url(), "/search"))
    assert link(page, "Next") is None
