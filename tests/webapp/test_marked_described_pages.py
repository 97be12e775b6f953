"""A page whose records are marked by hand keeps the status and the offsets of its schema.org data."""

import json

import pytest
from django.test import Client

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.exports import events
from tests.support.feeds import ACTS
from tests.support.marking import Screen

pytestmark = pytest.mark.django_db

CARD = '<li><time>1{n} March 2099</time> <span class="at">{time}</span><h3>{title}</h3></li>'
MARKS = {"date": "11 March 2099", "time": "20:00", "title": ACTS[1]}
TYPES = {"date": "date", "time": "time"}


def serve(server, statuses=None, card=CARD, time="20:00", titles=ACTS, described=range(4)):
    data = [
        {"@type": "Event", "name": titles[n], "startDate": f"2099-03-1{n}T20:00-04:00"}
        | ({"eventStatus": f"https://schema.org/Event{statuses[n]}"} if n in (statuses or {}) else {})
        for n in described
    ]
    cards = "".join(card.format(n=n, time=time, title=title) for n, title in enumerate(titles))
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return server.serve("/agenda", f'<!doctype html><html lang="en">{script}<ul>{cards}</ul>', "text/html")


def add(url, marks=MARKS, types=TYPES, **more):
    return add_crawler(url, examples=[{"marks": marks}], types=types, **more)


def cancelled_days(crawler):
    exported = events(Client().get(f"/out/{crawler.secret}.ics").getvalue())
    return [event["DTSTART"].dt.day for event in exported if event["STATUS"] == "CANCELLED"]


def ids(crawler):
    return sorted(record["id"] for record in records(crawler))


@pytest.mark.parametrize("own_fields", [{}, {"own_fields": True}])
@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("20:00", "20:00-04:00"),
        ("8 pm", "20:00-04:00"),
        ("20:00 - 22:00", "20:00-04:00/22:00-04:00"),
        ("17:00", "17:00"),
        ("20:00 UTC+01:00", "20:00+01:00"),
    ],
)
def test_a_marked_time_has_the_offset_that_the_data_gives_for_that_time(server, shown, expected, own_fields):
    crawler = add(serve(server, time=shown), MARKS | {"time": shown}, **own_fields)
    assert {record["values"]["time"] for record in records(crawler)} == {expected}


def test_a_marked_date_with_its_time_has_the_offset(server):
    url = serve(server, card="<li><time>1{n} March 2099, {time}</time><h3>{title}</h3></li>")
    crawler = add(url, {"start": "11 March 2099, 20:00", "title": ACTS[1]}, {"start": "datetime"})
    assert records(crawler)[0]["values"]["start"] == "2099-03-10T20:00-04:00"


@pytest.mark.parametrize("usual", [{}, dict.fromkeys(range(4), "Scheduled")])
def test_a_cancellation_in_the_data_comes_and_goes_under_the_same_id(server, usual):
    crawler = add(serve(server, usual))
    before = ids(crawler)
    assert records(crawler)[1]["text"] == MARKS
    serve(server, usual | {2: "Cancelled"})
    run(crawler)
    assert (cancelled_days(crawler), ids(crawler)) == ([13], before)
    serve(server, usual)
    run(crawler)
    assert (cancelled_days(crawler), ids(crawler), fresh(crawler).held_count) == ([], before, 0)


def test_of_several_evenings_only_the_described_one_is_cancelled(server):
    titles = [ACTS[0], ACTS[1], ACTS[0], ACTS[3]]
    assert cancelled_days(add(serve(server, {2: "Cancelled"}, titles=titles, described=[1, 2]))) == [13]


def test_a_definition_may_refuse_the_status(server):
    assert cancelled_days(add(serve(server, {2: "Cancelled"}), own_fields=False)) == []


def test_the_status_can_be_removed_and_brought_back(server, editor):
    crawler = add(serve(server, {2: "Cancelled"}))
    for action, expected in (("drop", []), ("restore", [13])):
        screen = Screen.of(editor, crawler)
        screen.send(action=action, field="status")
        screen.save()
        assert cancelled_days(crawler) == expected


def test_bringing_back_another_of_the_sources_fields_changes_no_id(server, editor):
    crawler = add(serve(server, {2: "Cancelled"}), {"day": "11 March 2099", "title": ACTS[1]}, {"day": "date"})
    before, screen = ids(crawler), Screen.of(editor, crawler)
    screen.send(action="restore", field="time")
    screen.save()
    run(crawler)
    assert (cancelled_days(crawler), ids(crawler), fresh(crawler).held_count) == ([13], before, 0)


def test_status_and_offsets_outlast_a_redesign(server):
    crawler = add(serve(server, {2: "Cancelled"}))
    before = ids(crawler)
    serve(server, {2: "Cancelled"}, "<div><b>{title}</b><p>1{n} March 2099</p><i>{time}</i></div>")
    assert run(crawler).status == "ok"
    assert (cancelled_days(crawler), ids(crawler)) == ([13], before)
