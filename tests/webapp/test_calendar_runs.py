"""Calendars and schema.org events over several runs, as their iCalendar export shows them."""

import json
from datetime import UTC, datetime

import pytest
import time_machine
from django.test import Client

from tests.support.calendars import calendar
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.exports import events

QUIZ = "UID:q SUMMARY:Quiz DTSTART:20270305T200000"
FILM = "UID:f SUMMARY:Film DTSTART:20270320T200000"
OTHERS = [f"UID:{day} SUMMARY:Talk~{day} DTSTART:202704{day}T100000" for day in range(10, 18)]


@pytest.fixture(autouse=True)
def clock(db):
    with time_machine.travel(datetime(2027, 3, 1, tzinfo=UTC)) as clock:
        yield clock


def serve(server, *served):
    return server.serve("/agenda", calendar(*served, *OTHERS), "text/calendar")


def ask(crawler, headers=None, **query):
    return Client().get(f"/out/{crawler.secret}.ics", query, headers=headers)


def exported(crawler, **query):
    return {str(event["SUMMARY"]): event for event in events(ask(crawler, **query).getvalue())}


@pytest.mark.parametrize("examples", [[], [{"row": 0, "marks": {"act": "Quiz"}}]])
def test_an_event_that_its_calendar_cancels_is_exported_as_cancelled(server, examples):
    crawler = add_crawler(serve(server, QUIZ), examples=examples)
    before = exported(crawler)["Quiz"]
    serve(server, f"{QUIZ} STATUS:CANCELLED")
    run(crawler)
    after = exported(crawler)["Quiz"]
    assert (before["STATUS"], after["STATUS"]) == ("CONFIRMED", "CANCELLED")
    assert (after["UID"], after["SEQUENCE"] > before["SEQUENCE"]) == (before["UID"], True)


def test_an_event_that_leaves_early_stays_tentative_after_its_day_until_it_returns(server, clock):
    crawler = add_crawler(serve(server, QUIZ))
    etag, cursor = ask(crawler)["ETag"], fresh(crawler).change
    serve(server)
    run(crawler)
    assert ask(crawler, {"If-None-Match": etag}).status_code == 200
    (left,) = exported(crawler, since=cursor).values()
    assert (left["STATUS"], left["SEQUENCE"] > cursor) == ("TENTATIVE", True)

    clock.move_to(datetime(2027, 3, 10, tzinfo=UTC))
    run(crawler)
    assert exported(crawler)["Quiz"] == left

    serve(server, QUIZ)
    run(crawler)
    assert exported(crawler)["Quiz"]["STATUS"] == "CONFIRMED"


def test_an_event_that_dropped_off_after_its_day_stays_confirmed_however_seldom_the_crawler_runs(server, clock):
    crawler = add_crawler(serve(server, QUIZ, FILM))
    clock.move_to(datetime(2027, 3, 10, tzinfo=UTC))
    serve(server)
    run(crawler)
    assert [exported(crawler)[title]["STATUS"] for title in ("Quiz", "Film")] == ["CONFIRMED", "TENTATIVE"]


@pytest.mark.parametrize("bad", ["RRULE:FREQ=OFTEN", "RRULE:FREQ=MINUTELY"])
def test_a_series_that_can_no_longer_be_followed_waits_in_review(server, editor, bad):
    crawler = add_crawler(serve(server, f"{QUIZ} RRULE:FREQ=WEEKLY;COUNT=2"))
    serve(server, f"{QUIZ} {bad}", FILM)
    report = run(crawler)
    assert (report.new, report.held) == (1, 1)
    assert "The calendar has this event, but" in editor.get("/review").content.decode()


@pytest.mark.parametrize("examples", [[], [{"row": 0, "marks": {"starts": "20:00"}}]])
def test_a_zone_that_a_calendar_starts_to_give_reaches_the_same_record(server, examples):
    crawler = add_crawler(serve(server, QUIZ), examples=examples, types={"starts": "time"} if examples else {})
    before = exported(crawler)["Quiz"]
    serve(server, QUIZ.replace("DTSTART", "DTSTART;TZID=America/New_York"))
    run(crawler)
    after = exported(crawler)["Quiz"]
    assert (after["UID"], after["DTSTART"].dt) == (before["UID"], datetime(2027, 3, 6, 1, tzinfo=UTC))
    assert records(crawler)[0]["values"]["starts" if examples else "time"] == "20:00-05:00"


def test_offsets_change_no_id_of_events_that_have_neither_guid_nor_link(server):
    def serve_page(offset):
        shows = [
            {"@type": "Event", "name": name, "startDate": f"2027-04-{day}T20:30{offset}"}
            for day in range(10, 18)
            for name in ("Quiz", "Film night")
        ]
        return server.serve("/", f'<p>Agenda<script type="application/ld+json">{json.dumps(shows)}</script>')

    crawler = add_crawler(serve_page(""))
    ids = [record["id"] for record in records(crawler)]
    serve_page("-04:00")
    run(crawler)
    assert [(r["id"], r["values"]["time"]) for r in records(crawler)] == [(id, "20:30-04:00") for id in ids]


def test_a_run_that_raises_the_alarm_adds_no_field(server):
    talks = [f"UID:{day} SUMMARY:Talk~{day} DTSTART:202704{day:02}T100000" for day in range(1, 26)]
    crawler = add_crawler(server.serve("/agenda", calendar(*talks), "text/calendar"))
    fields = crawler.version.fields
    server.serve("/agenda", calendar(f"{talks[0]} LOCATION:Cellar"), "text/calendar")
    assert run(crawler).status == "attention"
    assert fresh(crawler).version.fields == fields

    server.serve("/agenda", calendar(f"{talks[0]} LOCATION:Cellar", *talks[1:]), "text/calendar")
    assert run(crawler).status == "ok"
    assert records(crawler)[0]["text"]["location"] == "Cellar"
