"""Adding what was followed before: an address that has a crawler, and an exported definition."""

import json

import pytest

from tests.support.crawlers import add_crawler, fresh, run, titles
from tests.support.feeds import ACTS
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Crawler, Draft
from webapp.services.crawlers import definitions, removal

pytestmark = pytest.mark.django_db


def import_text(editor, text, **fields):
    return editor.post("/add/many", {"pasted": text, "every": "1h", **fields}, follow=True)


def exported_and_removed(crawler):
    text = definitions.definition_json(crawler).decode()
    removal.remove(crawler)
    return text


@pytest.mark.parametrize("ending", ["", "?utm_source=letter"])
def test_an_address_that_is_followed_is_said_to_be_and_can_still_be_added(editor, crawler, feed, ending):
    fetches = len(feed.requests)
    page = editor.post("/add", {"url": feed.url + ending}).text
    assert f'<a href="{crawler.get_absolute_url()}"' in page
    assert "follows this address already" in page
    assert len(feed.requests) == fetches
    response = editor.post("/add", {"url": feed.url, "again": feed.url})
    assert response.url == Draft.objects.get().get_absolute_url()


def test_a_definition_for_an_address_that_is_followed_is_added_with_a_word(editor, crawler, feed):
    assert "“agenda” follows this address too" in import_text(editor, json.dumps(feed.definition(name="again"))).text


def test_the_tags_of_the_form_are_added_to_a_definitions_own(editor, feed):
    import_text(editor, json.dumps(feed.definition(tags=["jazz"])), tags="Ghent, jazz")
    assert sorted(Crawler.objects.get().tags.values_list("name", flat=True)) == ["ghent", "jazz"]


def test_a_feeds_definition_is_imported_while_the_feed_is_down(editor, crawler, feed):
    text = exported_and_removed(crawler)
    feed.fail(503)
    assert "could not be read just now" in import_text(editor, text).text
    added = Crawler.objects.get()
    assert (added.is_due, titles(added)) == (True, [])
    assert editor.post(f"/crawlers/{added.pk}/edit", follow=True).status_code == 200
    feed.answer = None
    assert run(added).status == "ok"
    assert titles(fresh(added)) == ACTS


def test_a_pages_definition_is_imported_while_the_page_is_down(editor, feed, server):
    venue = Venue(server)
    text = exported_and_removed(add_crawler(feed, url=venue.url, examples=[EXAMPLE]))
    server.route("/agenda", lambda exchange: exchange.respond(status=502))
    import_text(editor, text)
    added = Crawler.objects.get()
    assert editor.post(f"/crawlers/{added.pk}/edit", follow=True).status_code == 200
    venue.show(SHOWS[2:])
    assert run(added).status == "ok"
    assert titles(fresh(added)) == [title for _, _, title, _, _ in SHOWS[2:]]


def test_a_definition_of_data_is_imported_while_it_is_down(editor, feed, server):
    data = json.dumps({"shows": [{"act": act, "day": f"2027-01-1{number}"} for number, act in enumerate(ACTS)]})
    server.serve("/shows", data, "application/json")
    examples = [{"marks": {"title": ACTS[0], "date": "2027-01-10"}}]
    text = exported_and_removed(add_crawler(feed, url=server.url("/shows"), examples=examples, types={}))
    server.route("/shows", lambda exchange: exchange.respond(status=500))
    import_text(editor, text)
    server.serve("/shows", data, "application/json")
    assert run(Crawler.objects.get()).new == len(ACTS)


def test_a_definition_without_a_sample_needs_its_source(editor, feed):
    feed.fail(503)
    assert "1 could not be used" in import_text(editor, json.dumps(feed.definition())).text
    assert not Crawler.objects.exists()
