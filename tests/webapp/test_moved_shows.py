"""A show that its source moves stays one record of a collection, also if it is dropped and listed anew."""

import pytest
import time_machine

from tests.support.collections import ShowFeed, add_collection, collected
from tests.support.crawlers import run
from webapp.services.review import events

pytestmark = pytest.mark.usefixtures("db")

WIRE = "23 Jan 2037 21:00 - Copper Wire - Cellar"
FIRST = "16 Jan 2037 20:30 - The Lanterns - Roxy"
SECOND = "18 Jan 2037 20:30 - The Lanterns - Roxy"
THIRD = "20 Feb 2037 20:30 - The Lanterns - Roxy"


def change(feed, day, *shows):
    """Each place in `shows` has a link of its own."""
    feed.show([WIRE, *shows])
    with time_machine.travel(f"2037-01-{day:02}T12:00Z"):
        run(feed.crawler)


def others(collection):
    return [record for record in collected(collection) if record.text["title"] != "Copper Wire"]


def test_a_show_that_is_relisted_twice_in_a_day_is_still_one(server):
    ShowFeed(server, "paper", [WIRE, FIRST])
    club = ShowFeed(server, "club", [WIRE, FIRST])
    for shows in ([None, SECOND], [None, None, THIRD]):
        club.show([WIRE, *shows])
        run(club.crawler)
    assert [record.values["date"] for record in others(add_collection())] == ["2037-02-20"]


def test_a_later_collection_knows_of_the_moves_that_another_has_seen(server):
    ShowFeed(server, "paper", [WIRE, FIRST])
    club = ShowFeed(server, "club", [WIRE, FIRST])
    add_collection()
    change(club, 1, SECOND)
    assert [record.values["date"] for record in others(add_collection("later"))] == ["2037-01-18"]


def test_a_relisted_show_keeps_its_id_and_follows_the_latest_move(server):
    paper = ShowFeed(server, "paper", [WIRE, FIRST])
    club = ShowFeed(server, "club", [WIRE, FIRST])
    collection = add_collection()
    [first] = others(collection)
    moves = [
        (club, [None, SECOND], "2037-01-18"),
        (club, [None, None, THIRD], "2037-02-20"),
        (paper, [None, THIRD], "2037-02-20"),
        (club, [FIRST], "2037-01-16"),
    ]
    for day, (feed, shows, expected) in enumerate(moves, 1):
        change(feed, day, *shows)
        [record] = others(collection)
        assert (record.id, record.values["date"]) == (first.id, expected)
        assert [source.crawler for source in record.sources] == ["paper", "club"]


@pytest.mark.parametrize(
    ("old", "new", "day", "is_same"),
    [
        (FIRST, [SECOND], 1, True),
        (FIRST, [FIRST.replace("Roxy", "Odeon")], 1, True),
        (FIRST, [SECOND.replace("Roxy", "Odeon")], 1, False),
        (FIRST, [SECOND, THIRD], 1, False),
        (FIRST, [THIRD], 15, False),
        (FIRST.replace("The Lanterns", "Open Mic"), [SECOND.replace("The Lanterns", "Open Mic")], 1, False),
    ],
    ids=["another day", "another venue", "a tour", "two candidates", "on its eve", "a series"],
)
def test_only_a_show_that_comes_in_the_place_of_another_gets_its_id(server, old, new, day, is_same):
    club = ShowFeed(server, "club", [WIRE, old])
    collection = add_collection()
    [first] = others(collection)
    change(club, day, None, *new)
    assert (first.id in [record.id for record in others(collection)]) == is_same


def test_a_show_that_a_person_has_called_another_stays_another(server, monkeypatch):
    ShowFeed(server, "paper", [WIRE, FIRST])
    monkeypatch.setattr(ShowFeed, "_item", lambda feed, number, show: {"title": show})
    club = ShowFeed(server, "club", [WIRE, FIRST])
    collection = add_collection()
    change(club, 1, SECOND)
    events.take_as_another(club.crawler.rows.exclude(moved_from="").get())
    assert len(others(collection)) == 2


@pytest.mark.parametrize("steps", [[(FIRST, SECOND), (None, SECOND)], [(None,), (None, SECOND)]])
def test_a_night_that_came_earlier_or_days_later_is_another(server, steps):
    ShowFeed(server, "paper", [WIRE, FIRST])
    club = ShowFeed(server, "club", [WIRE, FIRST])
    collection = add_collection()
    for day, shows in zip((1, 3), steps, strict=True):
        change(club, day, *shows)
    assert len(others(collection)) == 2
