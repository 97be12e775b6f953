"""A built link over a crawler's life: own pages, renaming, repair and definitions."""

import json

import pytest

from crawlers import FieldmarkError
from tests.support import box_office
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import ACTS, Feed
from webapp.services.crawlers import definitions
from webapp.services.marking import field_names

pytestmark = pytest.mark.django_db(transaction=True)

NUMBERS = dict(enumerate([*ACTS, "Static Bloom", "Brass Band"], 4711))


def add(server, feed, **more):
    definition = {
        "examples": [{"marks": {"title": ACTS[0], "id": "4711"}}],
        "built_links": {"page": server.url("/shows/{id}")},
        "own_page": "page",
    }
    return add_crawler(feed.url, **definition | more)


@pytest.fixture
def feed(server):
    return Feed(server, [f"{act} - {number}" for number, act in NUMBERS.items()])


def links(crawler, name="page"):
    return {record["id"]: (record["link"], record["values"][name]) for record in records(crawler)}


def test_a_built_link_leads_to_the_records_own_page(server, feed):
    for number in NUMBERS:
        page = f"<html><body><h1>Show</h1><p class=hall>Hall {number}</p>"
        server.serve(f"/shows/{number}", page, {"Content-Type": "text/html"})
    crawler = add(server, feed, detail=[{"marks": {"hall": "Hall 4711"}}])
    run(crawler)
    found = [(record["link"], record["text"]["hall"]) for record in records(crawler)]
    assert found == [(server.url(f"/shows/{number}"), f"Hall {number}") for number in NUMBERS]


def test_it_survives_a_repair_new_names_and_an_export(server, feed):
    crawler = add(server, feed)
    before = links(crawler)
    feed.items = [{"title": act, "description": f"Show number {number}."} for number, act in NUMBERS.items()]
    assert run(crawler).status == "ok"
    assert (fresh(crawler).version.number, links(crawler)) == (2, before)

    assert field_names.rename_everywhere("id", "number") == field_names.rename_everywhere("page", "more") == (1, [])
    assert links(crawler, "more") == before

    exported = json.loads(definitions.definition_json(fresh(crawler)))
    assert exported["built_links"] == {"more": server.url("/shows/{number}")}
    copy = add_crawler(feed.url, **exported | {"name": "copy"})
    assert list(links(copy, "more").values()) == list(before.values())


@pytest.mark.parametrize(
    ("name", "source", "cause"), [("page", "slug", "no field of the list"), ("id", "id", "already")]
)
def test_a_definition_must_build_a_new_field_from_known_ones(server, feed, name, source, cause):
    with pytest.raises(FieldmarkError, match=cause):
        add(server, feed, built_links={name: server.url(f"/{{{source}}}")}, own_page="")


def test_each_items_record_has_the_link_that_is_built_from_that_item(server):
    def show(act, first):
        return {"name": act, "dates": [{"day": f"2027-01-{day}", "ticket": f"t{day}"} for day in (first, first + 1)]}

    server.serve("/shows.json", json.dumps([show(ACTS[0], 16), show(ACTS[1], 23)]), box_office.JSON)
    crawler = add_crawler(
        server.url("/shows.json"),
        examples=[{"marks": {"title": ACTS[0], "date": ["2027-01-16", "2027-01-17"], "ticket": ["t16", "t17"]}}],
        types={"date": "date"},
        many=["ticket"],
        record_for_each="date",
        built_links={"tickets": "https://example.org/{ticket}"},
    )
    found = [(record["values"]["date"], record["values"]["tickets"]) for record in records(crawler)]
    assert found == [(f"2027-01-{day}", f"https://example.org/t{day}") for day in (16, 17, 23, 24)]
