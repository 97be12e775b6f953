"""Years and hours that a source leaves out, through runs, Review and new marks."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from django.contrib.auth.models import User

from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.review import answer, cases
from tests.support.venue import HTML, page
from webapp.services.crawlers import definitions, edits
from webapp.services.exports import exports
from webapp.services.review import answers

pytestmark = pytest.mark.django_db

START = date(2030, 3, 12)
WORDS = ("Copper", "Paper", "Static", "Harbour", "Velvet", "Winter", "Silver", "Hollow", "Amber")
THINGS = ("Wire", "Lanterns", "Bloom", "Lights", "Engine", "Choir", "Tide", "Foxes")
ACTS = [f"{word} {thing}" for thing in THINGS for word in WORDS]
DAYS = {act: START + timedelta(3 + 10 * number) for number, act in enumerate(ACTS)}
ORDERS = {
    "ordered": lambda acts: acts,
    "furthest first": lambda acts: acts[::-1],
    "grouped": lambda acts: sorted(acts, key=lambda act: ACTS.index(act) % 3),
}


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2030, 3, 12, 12, tzinfo=UTC)) as clock:
        yield clock


def show(server, rows, heading=""):
    items = "".join(f'<li><time>{when}</time><h3><a href="/{act[::2]}">{act}</a></h3></li>' for when, act in rows)
    return server.serve("/list", page(f"<h1>{heading}</h1><ul>{items}</ul>"), HTML)


def agenda(today, order, reach=304):
    acts = [act for act, day in DAYS.items() if 0 <= (day - today).days <= reach]
    return [(f"{DAYS[act]:%d %b}", act) for act in ORDERS[order](acts)]


def add(url, row, type="date", **more):
    when, act = row
    return add_crawler(url, examples=[{"marks": {type: when, "title": act}}], types={type: type}, **more)


def published(crawler, name="date"):
    return {record["text"]["title"]: record["values"].get(name) for record in records(crawler)}


def choose(editor, words):
    case = cases(editor)[0]
    [button] = [button for button in case.find_class("primary") if words in button.text]
    answer(editor, case, button.get("value"))


def assert_all_right(crawler, count):
    assert published(crawler) == {act: DAYS[act].isoformat() for act in ACTS[:count]}
    assert (fresh(crawler).held_count, fresh(crawler).alarm) == (0, "")


@pytest.mark.parametrize("order", ORDERS)
def test_an_agenda_of_ten_months_stays_right_for_a_year(server, editor, clock, order):
    rows = agenda(START, order)
    crawler = add(show(server, rows), rows[0])
    if order == "furthest first":
        assert (published(crawler), crawler.alarm) == ({}, "")
        choose(editor, "(to come)")
    for days in range(30, 361, 30):
        clock.shift(timedelta(30))
        show(server, agenda(START + timedelta(days), order))
        assert run(crawler).status == "ok"
    assert_all_right(crawler, 67)


def test_an_answer_about_another_row_leaves_the_years_of_fourteen_months_alone(server, clock):
    rows = agenda(START, "ordered", reach=425)
    crawler = add(show(server, rows, "Agenda"), rows[0])
    clock.shift(timedelta(100))
    show(server, [*agenda(START + timedelta(100), "ordered", reach=425), ("Closed", "Holiday")], "Agenda")
    run(crawler)
    [odd] = [row for row in fresh(crawler).rows.all() if "Holiday" in row.row.parts["text"]]
    answers.dismiss(odd, 1, "")
    assert_all_right(crawler, 53)


def test_an_answer_can_be_taken_back_and_given_anew(server, editor):
    rows = agenda(START, "furthest first", reach=360)
    crawler = add(show(server, rows), rows[0])
    choose(editor, "(past)")
    assert published(crawler)[ACTS[0]] == "2029-03-15"
    edits.undo(crawler.pk, crawler.edits.get().pk)
    choose(editor, "(to come)")
    assert_all_right(crawler, 36)


def test_a_row_follows_its_heading_into_the_next_year(server):
    rows = [("11 Sep", "Village Fair"), ("2 Oct", "Apple Day")]
    crawler = add(show(server, rows, "Agenda 2030"), rows[0])
    show(server, rows, "Agenda 2031")
    run(crawler)
    assert published(crawler) == {"Village Fair": "2031-09-11", "Apple Day": "2031-10-02"}


def test_plain_hours_wait_for_one_answer_that_lasts_and_is_exported(server, editor):
    feed = Feed(server, ["7:30 - Copper Wire", "8:00 - Quiz Night", "9:15 - Static Bloom"])
    crawler = add(feed.url, ("7:30", "Copper Wire"), "time")
    assert (published(crawler), crawler.held_count, crawler.alarm) == ({}, 3, "")
    choose(editor, "19:30")
    feed.items.append("6:45 - Open Stage")
    run(crawler)
    times = published(crawler, "time")
    assert sorted(times.values()) == ["18:45", "19:30", "20:00", "21:15"]
    definition = json.loads(definitions.definition_json(fresh(crawler))) | {"name": "copy"}
    assert published(add_crawler(definition.pop("url"), **definition), "time") == times


def test_a_question_about_a_record_s_own_page_is_asked_in_review(server, editor):
    rows = [("11 Sep 2030", "Village Fair"), ("2 Oct 2030", "Apple Day")]
    for (_, act), time in zip(rows, ("7:30", "8:00"), strict=True):
        server.serve(f"/{act[::2]}".replace(" ", "%20"), page(f"<h1>{act}</h1><p>Starts <b>{time}</b></p>"), HTML)
    example = {"marks": {"date": rows[0][0], "title": rows[0][1]}}
    types = {"date": "date", "time": "time"}
    crawler = add_crawler(show(server, rows), examples=[example], types=types, detail=[{"marks": {"time": "7:30"}}])
    choose(editor, "19:30")
    assert published(crawler, "time") == {"Village Fair": "19:30", "Apple Day": "20:00"}


def test_a_zone_after_the_mark_reaches_the_calendar(server):
    feed = Feed(server, ["15 Jul 2030 8 pm EDT - Copper Wire", "15 Dec 2030 8 pm EST - Quiz Night"])
    marks = {"date": "15 Jul 2030", "time": "8 pm", "title": "Copper Wire"}
    crawler = add_crawler(feed, examples=[{"marks": marks}], timezone="UTC")
    calendar = b"".join(exports.export(crawler, FORMATS["ics"])).decode()
    assert "20300716T000000" in calendar
    assert "20301216T010000" in calendar


def test_a_zone_after_the_mark_is_kept_on_a_record_s_own_page(server):
    rows = [("11 Sep 2030", "Fair"), ("2 Dec 2030", "Quiz")]
    for _, act in rows:
        server.serve(f"/{act[::2]}", page(f"<h1>{act}</h1><p>Starts <b>8 pm</b> <i>ET</i></p>"), HTML)
    example = {"marks": {"date": rows[0][0], "title": rows[0][1]}}
    types = {"date": "date", "time": "time"}
    crawler = add_crawler(show(server, rows), examples=[example], types=types, detail=[{"marks": {"time": "8 pm"}}])
    assert published(crawler, "time") == {"Fair": "20:00-04:00", "Quiz": "20:00-05:00"}


def test_a_new_year_in_an_unclear_heading_is_asked_about_once_and_then_followed(server, editor, clock):
    rows = agenda(START, "ordered", reach=60)
    crawler = add(show(server, rows, "Festival 2030"), rows[0])
    clock.move_to(datetime(2030, 10, 20, tzinfo=UTC))
    show(server, rows, "Festival 2031")
    assert run(crawler).held == len(rows)
    editor.force_login(User.objects.get())
    choose(editor, "2031 (heading)")
    assert published(crawler) == {act: f"2031-{DAYS[act]:%m-%d}" for _, act in rows}
    clock.move_to(datetime(2031, 10, 20, tzinfo=UTC))
    show(server, rows, "Festival 2032")
    assert run(crawler).held == 0
    assert published(crawler) == {act: f"2032-{DAYS[act]:%m-%d}" for _, act in rows}


def test_other_words_around_the_year_of_a_heading_raise_no_doubt(server, clock):
    rows = agenda(START, "ordered", reach=60)
    crawler = add(show(server, rows, "Festival 2030"), rows[0])
    clock.move_to(datetime(2030, 10, 20, tzinfo=UTC))
    show(server, rows, "Thank you for Festival 2030")
    run(crawler)
    assert_all_right(crawler, len(rows))
