"""Crawlers that take steps on their page."""

import json
from dataclasses import replace

import pytest

from crawlers.definition import parse_definition
from crawlers.sources import Source
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.scripted import SHOWS, serve_data, serve_page
from webapp.services.crawlers import definitions
from webapp.services.marking import drafts, steps

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("warm_chromium")]

LIST_WITH_BUTTON = '<ul id="shows"></ul><button>Show more</button>'
STEPS = [{"press": "Load more", "until_gone": True, "times": 1}]


def serve_two_at_a_time(server, shows, button="Load more"):
    """The data is written backwards, so that only a browser can read it."""
    script = f"const all = JSON.parse([...{json.dumps(json.dumps(shows)[::-1])}].reverse().join(''));"
    script += "more.onclick = () => { draw(all.splice(0, 2)); more.hidden = !all.length; }; more.onclick();"
    return serve_page(server, script, f'<ul id="shows"></ul><button id="more">{button}</button>')


def test_records_beyond_the_last_press_stay_listed_and_the_crawler_says_so(server, monkeypatch):
    examples = [{"marks": {"title": SHOWS[1]["title"], "date": SHOWS[1]["date"]}}]
    crawler = add_crawler(serve_two_at_a_time(server, SHOWS[1:5]), examples=examples, steps=STEPS)
    assert not fresh(crawler).notice

    serve_two_at_a_time(server, SHOWS)
    # A run knows its rows, and so does not wait as for a list that it cannot count.
    monkeypatch.setattr("crawlers.sources.browser.tab._STILL_WITH_UNKNOWN_LIST", 1000)
    assert run(crawler).new == 1
    assert [record["state"] for record in records(crawler)] == ["listed"] * 5
    assert "at its limit of 1" in fresh(crawler).notice
    assert json.loads(definitions.definition_json(fresh(crawler)))["steps"] == STEPS


def test_records_behind_a_button_that_is_no_longer_found_stay_listed(server):
    examples = [{"marks": {"title": SHOWS[1]["title"], "date": SHOWS[1]["date"]}}]
    steps = [{"press": "Later", "until_gone": True}]
    crawler = add_crawler(serve_two_at_a_time(server, SHOWS, "Later"), examples=examples, steps=steps)
    serve_two_at_a_time(server, SHOWS, "Keep going")
    assert "no longer has “Later”" in run(crawler).message
    assert [record["state"] for record in records(crawler)] == ["listed"] * 6


def test_a_first_reading_says_that_a_request_of_the_page_failed(server):
    server.serve("/later.json", "", status=500)
    serve_data(server)
    url = serve_page(server, 'load("/shows.json"); load("/later.json");', LIST_WITH_BUTTON)
    definition = {"name": "shows", "url": url, "examples": [{"marks": {"title": SHOWS[1]["title"]}}]}
    added = definitions.add_crawler(parse_definition(json.dumps(definition).encode()))
    assert "The list may not be whole" in added.message
    assert "go on behind “Show more”" in added.message
    assert "error 500" in drafts.start(Source(url)).notice


def test_steps_are_pointed_at_in_the_language_that_runs_have(server):
    body = '<p>All our shows are listed here.</p><button id="more"></button>'
    draft = drafts.start(Source(serve_page(server, "more.textContent = navigator.language;", body)))
    draft = drafts.edit(draft.pk, lambda training_set: replace(training_set, language="nl"))
    assert [shown.control.words for shown in steps.picture_after(draft, ()).controls] == ["nl"]
