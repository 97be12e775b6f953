"""A site's authors and dates, and the marks that are offered on a sample story."""

import csv
import json
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from lxml import html

from crawlers.exports import FORMATS
from tests.support.collections import add_collection, collected
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.news import HTML, Newspaper, page, text_of, title_of
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.services.runs import upgrading

pytestmark = pytest.mark.django_db(transaction=True)

OWN_COLUMNS = ["_id", "_link", "_image", "_state", "_first_seen", "_last_seen", "_updated"]


@pytest.fixture
def paper(server):
    def story(number):
        byline = f"<p>By <b>Ann Lee</b> | <span>{paper.days[number]:%d %B %Y}</span></p>"
        text = "".join(f"<p>{paragraph}</p>" for paragraph in text_of(number))
        body = f'<article><h1>{title_of(number)}</h1>{byline}{text}</article><p class="desk">Bob Roe</p>'
        return page(title_of(number), body).replace("<header>", f"<header><p>{paper.today:%A, %d %B %Y}, 10:15</p>")

    paper = Newspaper(server, 2)
    paper.story = story
    return paper


@pytest.fixture
def site(paper):
    crawler = add_crawler(paper.url, kind="site")
    run(crawler)
    return crawler


def exported(subject, format):
    return b"".join(exports.export(subject, FORMATS[format])).decode("utf-8-sig")


def table_of(crawler):
    return list(csv.reader(exported(fresh(crawler), "csv").splitlines(keepends=True)))


def authors(crawler):
    return [record["text"].get("author") for record in records(crawler)]


def open_sample(editor, crawler):
    draft = editor.post(f"/crawlers/{crawler.pk}/sample").url.partition("?")[0]
    data = json.loads(html.fromstring(editor.get(draft).text).get_element_by_id("marking-data").text)
    return draft, data["sample"]["text"], data["state"]


def test_the_author_is_in_every_export_and_can_be_corrected(site, editor):
    assert table_of(site)[0] == ["title", "date", "text", "author", *OWN_COLUMNS]
    for format in ("xml", "json", "csv", "rss"):
        assert "Ann Lee" in exported(fresh(site), format)
    address = f"/crawlers/{site.pk}/records/{records(site)[0]['id']}"
    fields = dict(html.fromstring(editor.get(address).text).xpath("//form[@class='stack narrow']")[0].form_values())
    editor.post(address, fields | {next(name for name in fields if fields[name] == "Ann Lee"): "Ann Leigh"})
    assert authors(site) == ["Ann Leigh", "Ann Lee"]


def test_a_sample_story_offers_its_byline_and_not_the_masthead(site, paper, editor):
    draft, text, state = open_sample(editor, site)
    offers = {mark["field"]: text[mark["start"] : mark["end"]] for mark in state["rows"][0]["offers"]}
    assert offers == {"title": offers["title"], "date": f"{paper.days[0]:%d %B %Y}", "author": "Ann Lee"}
    assert offers["title"] in paper.titles
    assert "author" in [field["name"] for field in state["fields"]]

    mark = {"field": "author", "part": "page", "start": text.index("Bob Roe"), "end": text.index("Bob Roe") + 7}
    editor.post(f"{draft}/state", {"action": "mark", "copy": 0, "marks": [mark]}, content_type="application/json")
    editor.post(f"{draft}/save")
    assert authors(site) == ["Bob Roe", "Bob Roe"]


def test_a_site_from_before_authors_gets_them_and_nothing_else_changes(paper, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.delitem(crawlers.STORY_FIELDS, "author")
        earlier.setattr(upgrading, "upgrade_site", lambda crawler: False)
        site = add_crawler(paper.url, kind="site", tags=["town"])
        run(site)
    collection = add_collection(upcoming=False)
    before = {record.pk: record.change for record in site.records.all()}
    merged_before = {record.id: record.change for record in collected(collection)}

    paper.publish(1)
    report = run(site)
    assert (report.new, report.changed) == (1, 0)
    assert authors(site) == [None, None, "Ann Lee"]
    assert before.items() < {record.pk: record.change for record in site.records.all()}.items()
    assert merged_before.items() < {record.id: record.change for record in collected(collection)}.items()
    header, *rows = table_of(site)
    assert header == ["title", "date", "text", *OWN_COLUMNS, "author"]
    assert rows[-1][-1] == "Ann Lee"
    run(site)
    assert site.versions.count() == 2


def lone_story(server, byline, head="", added=""):
    """Serve a site with one story, whose address has no date."""
    text = "".join(f"<p>{paragraph}</p>" for paragraph in text_of(1))
    story = page(title_of(1), f"<article><h1>{title_of(1)}</h1><p>{byline}</p>{text}{added}</article>", head)
    server.serve("/show.php?id=7", story, HTML)
    return server.serve("/", page("Courier", f'<h3><a href="/show.php?id=7">{title_of(1)}</a></h3>'), HTML)


def test_a_late_story_is_dated_in_the_crawlers_zone(server):
    url = lone_story(server, "By Ann Lee", '<meta property="article:published_time" content="2026-03-05T02:10:00Z">')
    site = add_crawler(url, kind="site", timezone="America/Chicago")
    run(site)
    assert [record["values"]["date"] for record in records(site)] == ["2026-03-04"]


def test_a_date_that_was_counted_back_stays_when_the_story_is_edited(server):
    first = datetime(2031, 3, 4, 12, tzinfo=UTC)
    with time_machine.travel(first):
        site = add_crawler(lone_story(server, "2 hours ago"), kind="site")
        run(site)
    with time_machine.travel(first + timedelta(days=2)):
        lone_story(server, "1 day ago", added=f"<p>{text_of(2)[0]}</p>")
        run(site)
    [record] = records(site)
    assert text_of(2)[0] in record["text"]["text"]
    assert record["values"]["date"] == "2031-03-04"
