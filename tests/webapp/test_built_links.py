"""A built link over a crawler's life: own pages, renaming, repair and definitions."""

import json

import pytest

from crawlers import FieldmarkError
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
