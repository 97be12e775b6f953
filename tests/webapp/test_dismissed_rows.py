"""Rows that are left out as not records, or as copies, are counted and listed, and can be brought back."""

import json

import pytest

from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from tests.support.marking import Screen
from tests.support.venue import HTML, page
from webapp.models import Crawler

pytestmark = pytest.mark.django_db

ROWS = [
    ("show", "Judo", "Gym"),
    ("show sponsored", "Cheap Flights", "Online"),
    ("show", "Chess", "Attic"),
    ("show", "Pottery", "Cellar"),
    ("show sponsored", "Garden Sheds", "Depot"),
    ("show", "Yoga", "Roof"),
]
CARDS = "".join(f'<li class="{kind}"><h3>{title}</h3><p>{hall}</p>' for kind, title, hall in ROWS)


def opened(editor, url):
    return Screen(editor, editor.post("/add", {"url": url}).url)


def with_advert_dismissed(editor, server):
    screen = opened(editor, server.serve("/", page(f"<ul>{CARDS}</ul>"), HTML))
    state = screen.mark_on_page(title="Judo", location="Gym")
    return screen, screen.send(action="dismiss", copy=0, place=state["rows"][1]["place"])


def titles(state):
    return [row["text"]["title"] for row in state["rows"] if row["text"]]


def test_a_row_that_goes_with_a_dismissed_one_is_listed_in_its_place(editor, server):
    _, state = with_advert_dismissed(editor, server)
    assert [row["state"] for row in state["rows"]] == ["marked", "dismissed", "read", "read", "dismissed", "read"]
    assert [(row["row"], row["text"], row["reason"]) for row in state["dismissed"]] == [
        (1, "Cheap Flights\nOnline", "You marked it as not a record."),
        (4, "Garden Sheds\nDepot", "It is like a row that was marked as not a record."),
    ]


def test_it_comes_back_alone_or_with_the_dismissed_one(editor, server):
    screen, state = with_advert_dismissed(editor, server)
    own, alike = state["dismissed"]
    assert titles(screen.send(**alike["way_back"])) == ["Judo", "Chess", "Pottery", "Garden Sheds", "Yoga"]
    screen.send(action="undo")
    state = screen.send(**own["way_back"])
    assert (len(titles(state)), state["dismissed"]) == (len(ROWS), [])


def test_a_test_run_counts_and_lists_them(editor, server):
    screen, _ = with_advert_dismissed(editor, server)
    shown = editor.post(f"{screen.address}/test").text
    assert "4 of 4 rows read" in shown
    assert "2 left out" in shown
    assert "Garden Sheds" in shown.partition('id="left-out"')[2]


def test_the_crawlers_page_counts_them_too(editor, server):
    screen, _ = with_advert_dismissed(editor, server)
    screen.save(name="club", schedule="1h", every="1h")
    assert "2 rows left out" in editor.get(Crawler.objects.get().get_absolute_url()).text


def test_copies_for_another_size_of_screen_are_counted_apart(editor, server):
    lists = f'<ul class="slide">{CARDS}</ul><ul class="slide slick-cloned">{CARDS}</ul>'
    state = opened(editor, server.serve("/", page(lists), HTML)).mark_on_page(title="Judo", location="Gym")
    assert (state["read"], len(state["copies"]), state["dismissed"]) == (len(ROWS), len(ROWS), [])


def test_a_feed_row_that_repeats_a_dismissed_one_is_listed_too(editor, server):
    closed = [{"title": "Closed", "link": f"https://example.org/{number}"} for number in range(2)]
    screen = opened(editor, Feed(server, ["Quiz - Café", *closed, "Jazz - Cellar"]).url)
    screen.mark(0, title="Quiz", location="Café")
    state = screen.send(action="dismiss", row=1)
    assert [row["row"] for row in state["dismissed"]] == [1, 2]
    assert screen.send(**state["dismissed"][1]["way_back"])["dismissed"] == []


def test_a_dismissed_schema_org_record_can_be_brought_back(editor, server):
    events = [{"@type": "Event", "name": name, "startDate": "2027-03-01T20:00"} for name in ("Judo", "Chess")]
    html = f'<script type="application/ld+json">{json.dumps(events)}</script><p>Loading</p>'
    screen = Screen.of(editor, add_crawler(server.serve("/", page(html), HTML)))
    state = screen.send(action="dismiss", row=1)
    assert (state["read"], [row["text"] for row in state["dismissed"]]) == (1, ["Chess"])
    assert screen.send(**state["dismissed"][0]["way_back"])["read"] == 2
