import json
import time

import pytest
from lxml import html

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.news import HTML, Newspaper, story_page
from webapp.models import Crawler
from webapp.services.crawlers import definitions

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def paper(server):
    return Newspaper(server, 9)


@pytest.fixture
def site(paper):
    crawler = add_crawler(paper.url, name="courier", kind="site")
    run(crawler)
    return crawler


def test_a_site_needs_only_an_address(paper, editor):
    assert "The first crawl finds" in editor.post("/add", {"url": paper.url, "kind": "site"}, follow=True).text
    crawler = Crawler.objects.get()
    assert (crawler.name, crawler.every, crawler.is_due) == ("The Town Courier", "1d", True)
    assert "follows this site already" in editor.post("/add", {"url": paper.url, "kind": "site"}).text


def test_a_feed_is_not_taken_for_a_site(feed, editor):
    assert "This is a feed" in editor.post("/add", {"url": feed.url, "kind": "site"}).text


def test_sites_that_were_added_are_told_beside_a_line_that_was_not(editor, server):
    given = {"pasted": f"{server.url('/a')}\nnot an address", "every": "1h", "are_sites": "on"}
    page = editor.post("/add/many", given).text
    assert "Added 1 news site." in page
    assert "1 could not be used" in page


def test_a_list_of_sites_is_added_without_fetching(editor, server):
    pasted = f"address,name,kind\n{server.url('/a')},One,site\n{server.url('/b')},,\n{server.url('/c')},Three,list"
    editor.post("/add/many", {"pasted": pasted, "every": "1h", "are_sites": "on"})
    assert sorted(Crawler.objects.values_list("name", "kind", "every")) == [
        ("127.0.0.1", "site", "1d"),
        ("One", "site", "1d"),
    ]
    assert server.requests == []


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "site", "max_depth": 0}, '"max_depth" is 0'),
        ({"kind": "site", "examples": [{"marks": {}}]}, '"examples" does not go with'),
        ({"section": "/sport/"}, '"section" does not go with'),
        ({"kind": "site", "rule": [1]}, "damaged"),
        ({"kind": "site", "area": {"tag": "ul"}}, "damaged"),
    ],
)
def test_a_definition_that_makes_no_sense_is_refused(keys, words):
    with pytest.raises(FieldmarkError, match=words):
        parse_definition(json.dumps({"name": "courier", "url": "https://example.org/", **keys}).encode())


def test_the_report_has_the_counts_and_the_overview_says_why_a_site_gave_none(site, editor, other_server):
    other_server.serve("/robots.txt", "User-agent: *\nDisallow: /", "text/plain")
    run(add_crawler(other_server.url("/"), name="closed", kind="site"))
    report = html.fromstring(editor.get(f"/crawlers/{site.pk}/report").text)
    counts = {term.text: int(term.getnext().text) for term in report.iter("dt")}
    assert (counts["New stories"], counts["Pages fetched"]) == (9, site.runs.get().fetched)
    overview = html.fromstring(editor.get("/sites").text)
    bars = [bar.get("title") for bar in overview.xpath("//figure[1]//li")]
    assert [bar for bar in bars if not bar.endswith(": 0")] == ["0: 1", "6–10: 1"]
    assert "Blocked" in overview.find_class("items")[0].text_content()


def test_a_correction_teaches_the_site_and_can_be_taken_back(server, editor):
    adverts = "".join(f'<a href="/advert/{n}">A word from a sponsor, number {n}</a>' for n in range(3))
    paper = Newspaper(server, 6, extra=adverts)
    for n in range(3):
        server.serve(f"/advert/{n}", story_page(100 + n, paper.today), HTML)
    crawler = add_crawler(paper.url, kind="site")
    assert run(crawler).new == 9
    address = f"/crawlers/{crawler.pk}/pages/{crawler.pages.get(url=server.url('/advert/0')).pk}"
    assert "3 records are withdrawn" in editor.post(address, {"verdict": "other"}, follow=True).text
    server.serve("/advert/3", story_page(103, paper.today), HTML)
    paper.extra += '<a href="/advert/3">A word from a new sponsor</a>'
    assert (run(crawler).new, sorted(titles(crawler))) == (0, sorted(paper.titles))
    editor.post(address, {"verdict": ""})
    run(crawler)
    assert len(records(crawler)) == fresh(crawler).record_count == 10


def test_a_marked_sample_story_overrides_the_title_and_goes_into_the_definition(server, editor):
    paper = Newspaper(server, 4)
    paper.story = lambda n: story_page(n, paper.days[n], after=f'<p class="print">Print headline {n}</p>')
    crawler = add_crawler(paper.url, kind="site", max_days=400)
    run(crawler)
    draft = editor.post(f"/crawlers/{crawler.pk}/sample").url.partition("?")[0]
    text = json.loads(html.fromstring(editor.get(draft).text).get_element_by_id("marking-data").text)["sample"]["text"]
    mark = {"field": "title", "part": "page", "start": text.index("Print"), "end": text.index("Print") + 16}
    editor.post(f"{draft}/state", {"action": "mark", "copy": 0, "marks": [mark]}, content_type="application/json")
    editor.post(f"{draft}/save")
    paper.publish(1)
    run(crawler)
    wanted = [f"Print headline {n}" for n in range(5)]
    assert sorted(titles(crawler)) == wanted

    exported = json.loads(definitions.definition_json(fresh(crawler))) | {"name": "copy"}
    copy = definitions.add_crawler(parse_definition(json.dumps(exported).encode())).crawler
    run(copy)
    assert (sorted(titles(copy)), copy.site.max_days) == (wanted, 400)


def test_limits_are_checked_and_a_section_may_be_given_by_its_address(site, paper, editor):
    form = {"section": f"{paper.url}sport/", "max_pages": 50, "max_depth": 3, "max_minutes": 5}
    assert editor.post(f"/crawlers/{site.pk}/scope", form | {"max_pages": 0}).status_code == 200
    editor.post(f"/crawlers/{site.pk}/scope", form)
    assert (fresh(site).site.section, fresh(site).site.max_pages) == ("/sport/", 50)


def test_the_newest_story_is_shown_first(site, editor):
    lines = html.fromstring(editor.get(site.get_absolute_url()).text).iter("small")
    dates = [time.strftime("%Y-%m-%d", time.strptime(line.text.split(" · ")[0], "%d %b %Y")) for line in lines]
    assert dates == sorted((record["values"]["date"] for record in records(site)), reverse=True)


def test_every_page_of_a_site_opens(site, editor):
    record = f"/records/{records(site)[0]['id']}"
    tabs = ("", "/report", "/pages", "/scope", "/point", "/share", "/settings", "/review", "/runs", "/patterns", record)
    assert {editor.get(f"/crawlers/{site.pk}{tab}").status_code for tab in tabs} == {200}
