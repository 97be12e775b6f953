"""A marked field joins the right night of a title that a page describes several times, or none."""

import json

import pytest

from tests.support.crawlers import add_crawler, records, run

TITLES = ["Hamlet", "Quiz", "Jazz", "Hamlet", "Folk", "Hamlet"]
ALL = range(len(TITLES))
ROOMS = [f"Room {letter}" for letter in "ABCDEF"]


def serve(server, day, described=ALL, shown=ALL, titles=TITLES, start="2099-03-1{n}T20:00"):
    events = [{"@type": "Event", "name": titles[n], "startDate": start.format(n=n, month=n + 1)} for n in described]
    cards = "".join(
        f"<li><h3>{titles[n]}</h3><p class=day>{day.format(n=n, month=n + 1)}</p><p class=room>{ROOMS[n]}</p></li>"
        for n in shown
    )
    script = f'<script type="application/ld+json">{json.dumps(events)}</script>'
    return server.serve("/", f"<!doctype html><html lang=en>{script}<h1>Agenda</h1><ul>{cards}</ul>", "text/html")


def add(url):
    return add_crawler(url, examples=[{"marks": {"room": "Room C"}}])


def rooms(crawler):
    in_order = sorted(records(crawler), key=lambda record: (record["values"]["date"], record["values"]["time"]))
    return [record["text"].get("room") for record in in_order]


@pytest.mark.parametrize("day", ["1{n}.3.", "1{n}.3", "1{n}/03", "3/1{n}", "1{n}.03.99", "March 1{n}th"])
def test_a_night_is_known_by_its_day_however_that_is_written(db, server, day):
    assert rooms(add(serve(server, day, shown=ALL[::-1]))) == ROOMS


@pytest.mark.parametrize(
    ("day", "start"), [("20.{month}.", "2099-0{month}-20T20:00"), ("10 March, 1{n}:00", "2099-03-10T1{n}:00")]
)
def test_nights_are_told_apart_by_month_and_by_time(db, server, day, start):
    assert rooms(add(serve(server, day, shown=ALL[::-1], start=start))) == ROOMS


def test_undated_rows_are_joined_by_their_order(db, server):
    assert rooms(add(serve(server, "Tickets"))) == ROOMS


@pytest.mark.parametrize("day", ["Tickets", "Day 1{n}"])
def test_undated_rows_in_another_order_give_nothing(db, server, day):
    assert rooms(add(serve(server, day, shown=ALL[::-1]))) == [None, "Room B", "Room C", None, "Room E", None]


@pytest.mark.parametrize("day", ["1{n} March 2099", "1{n}.3."])
@pytest.mark.parametrize(("shown", "room"), [(ALL, "Room F"), (ALL[:-1], None)])
def test_the_row_of_a_night_that_is_no_longer_described_goes_to_no_other(db, server, day, shown, room):
    crawler = add(serve(server, day, described=[1, 2, 4, 5], shown=shown))
    run(crawler)
    assert rooms(crawler) == ["Room B", "Room C", "Room E", room]


def test_rows_that_all_show_another_kind_of_day_are_joined_by_title(db, server):
    titles = ["Hamlet", "Quiz", "Jazz", "Macbeth", "Folk", "Blues"]
    assert rooms(add(serve(server, "Book by 2{n} February 2099", titles=titles))) == ROOMS
