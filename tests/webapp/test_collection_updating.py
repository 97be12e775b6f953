"""A collection's merged records follow its sources, time and people's answers."""

import pytest

from tests.support.collections import ShowFeed, add_collection, collected
from tests.support.crawlers import run

pytestmark = [pytest.mark.database, pytest.mark.usefixtures("db")]

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
WIRE = "23 Jan 2037 21:00 - Copper Wire - Cellar"


def summary(collection):
    return [(each.text["title"], [source.crawler for source in each.sources]) for each in collected(collection)]


def test_a_record_keeps_its_id_as_sources_come_and_go(server):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    first = collected(collection)[0]
    ShowFeed(server, "paper", [LANTERNS])
    assert summary(collection) == [("The Lanterns", ["club", "paper"]), ("Copper Wire", ["club"])]
    club.show([LANTERNS, WIRE.replace("23", "24")])
    run(club.crawler)
    assert collected(collection)[1].values["date"] == "2037-01-24"
    club.crawler.tags.clear()
    assert summary(collection) == [("The Lanterns", ["paper"])]
    assert collected(collection)[0].id == first.id
    assert collection.record_count == 1
