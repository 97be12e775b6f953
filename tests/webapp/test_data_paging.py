"""Data over several pages, through the marking screen, definitions and real runs."""

import json
from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.api import Api, event, events, examples_of
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.marking import Screen
from webapp.services.crawlers import definitions

pytestmark = pytest.mark.django_db

SIZE = 4


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)) as clock:
        yield clock


class Paged:
    def __init__(self, server, count=11, has_total=True, **definition):
        self.items = events(count)
        self.has_total = has_total
        self.parameter = "page"
        self.hidden = 0
        # By the page's number: what is given in its place, and what happens once it has been served.
        self.faults = {}
        self.after = {}
        self.api = Api(server, self.answer)
        definition = {
            "types": {"start": "datetime"},
            "examples": examples_of(self.items[:2]),
            "next": True,
        } | definition
        self.crawler = add_crawler(self.api.url, **definition)
        self.first_run = run(self.crawler)

    def answer(self, asked):
        number = int(asked.get("page", 1))
        if self.parameter == "offset":
            number = int(asked.get("offset", 0)) // SIZE + 1
        data = {"events": self.items[(number - 1) * SIZE : number * SIZE]}
        if self.has_total:
            data["total"] = len(self.items) + self.hidden
        self.after.pop(number, lambda: None)()
        return self.faults.get(number, data)

    def listed(self):
        return {one["text"]["title"]: one["id"] for one in records(self.crawler) if one["state"] == "listed"}


def test_all_pages_are_read_and_later_runs_guess_no_more(server):
    source = Paged(server)
    assert len(source.listed()) == 11
    server.requests.clear()
    outcome = run(source.crawler)
    assert (outcome.new, outcome.changed, outcome.fetched, outcome.errors) == (0, 0, 3, {})
    assert len(source.api.requests) == 3


FAULTS = [("", 503, {}), ("", 404, {}), ("", 400, {}), {"error": "Busy"}, {"events": []}, '{"events": [{"id": 1']


@pytest.mark.parametrize("has_total", [True, False])
@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_failing_page_makes_no_record_gone(server, fault, has_total):
    source = Paged(server, has_total=has_total)
    before = source.listed()
    source.faults[3] = fault
    assert "age 3 of the list" in run(source.crawler).message
    assert source.listed() == before
    assert [run(source.crawler).status for _ in range(2)] == ["ok", "attention"]
    source.faults.clear()
    assert run(source.crawler).status == "ok"
    assert source.listed() == before


@pytest.mark.parametrize("has_total", [True, False])
@pytest.mark.parametrize("left", [10, 8, 4, 2])
def test_a_list_may_shrink_to_any_length(server, clock, has_total, left):
    source = Paged(server, has_total=has_total)
    clock.move_to(datetime(2031, 3, 12 - left, 6, tzinfo=UTC))
    source.items = source.items[-left:]
    assert "age " not in run(source.crawler).message
    assert len(source.listed()) == left


def test_the_total_shows_that_the_last_page_has_really_gone(server):
    source = Paged(server)
    del source.items[8:]
    run(source.crawler)
    assert len(source.listed()) == 8


@pytest.mark.parametrize("has_total", [True, False])
def test_a_row_that_moves_up_between_two_requests_is_not_gone(server, has_total):
    source = Paged(server, has_total=has_total)
    before = source.listed()
    source.after[1] = lambda: source.items.pop(0)
    outcome = run(source.crawler)
    assert (source.listed(), outcome.held) == (before, 0)
    assert not fresh(source.crawler).held_count


def test_a_list_that_stops_short_of_its_total_is_not_whole(server):
    source = Paged(server)
    before = source.listed()
    source.faults[2] = {"events": source.items[4:6], "total": 11}
    assert "has 11 records, but gave 9" in run(source.crawler).message
    assert source.listed() == before


def test_a_total_that_always_counts_more_does_not_keep_records_for_ever(server):
    source = Paged(server)
    source.hidden = 2
    assert "has 13 records, but gave 11" in run(source.crawler).message
    del source.items[0]
    assert [run(source.crawler).status for _ in range(3)] == ["ok"] * 3
    assert len(source.listed()) == 10


def test_another_way_of_paging_needs_no_repair(server):
    source = Paged(server)
    before = source.listed()
    source.parameter = "offset"
    assert run(source.crawler).status == "ok"
    assert (source.listed(), fresh(source.crawler).version.number) == (before, 1)


def test_records_beyond_the_last_page_that_is_read_stay(server):
    source = Paged(server, max_pages=2)
    before = source.listed()
    source.items.insert(0, event(30))
    assert "goes on after page 2" in run(source.crawler).message
    assert before.items() < source.listed().items()


def test_a_list_that_is_not_paged_says_what_it_lacks(server):
    source = Paged(server, next=False)
    before = source.listed()
    source.items.insert(0, event(30))
    assert "has 12 records, but gave 4. To read the others" in run(source.crawler).message
    assert before.items() < source.listed().items()


def test_a_source_that_begins_to_page_is_followed(server):
    items = events(11)
    api = Api(server, lambda _: items)
    crawler = add_crawler(api.url, examples=examples_of(items[:2]))
    api.answer = lambda asked: {"count": 11, "results": items[int(asked.get("offset", 0)) :][:SIZE]}
    assert run(crawler).status == "ok"
    assert [record["state"] for record in records(crawler)] == ["listed"] * 11


def test_a_repair_keeps_the_pages(server):
    source = Paged(server)
    before = source.listed()
    source.items = [{"name" if key == "title" else key: value for key, value in one.items()} for one in source.items]
    assert "Repaired" in run(source.crawler).message
    assert source.listed() == before


def test_the_screen_proposes_what_it_has_tried(server, editor):
    source = Paged(server, count=30, next=False)
    screen = Screen.of(editor, source.crawler)
    proposal = editor.post(f"{screen.address}/further-pages").json()
    assert proposal == {"text": "The source has 30 records, and gives 4 at a time.", "pages": 8}
    screen.send(action="read_on", pages=proposal["pages"])
    assert screen.state["data_paging"] == {"pages": 16}
    screen.save()
    run(source.crawler)
    assert len(source.listed()) == 30

    described = json.loads(definitions.definition_json(fresh(source.crawler)))
    copy = add_crawler(source.api.url, **described | {"name": "copy"})
    run(copy)
    assert (described["next"], described["max_pages"], len(records(copy))) == (True, 16, 30)


def test_the_screen_proposes_nothing_if_the_server_ignores_pages(server, editor):
    api = Api(server, lambda _: events(4))
    screen = Screen.of(editor, add_crawler(api.url, examples=examples_of(events(1))))
    assert editor.post(f"{screen.address}/further-pages").json() == {}


@pytest.mark.parametrize("count", [4, 8])
def test_the_oldest_records_may_drop_off_a_full_last_page(server, count):
    source = Paged(server, count, has_total=False)
    source.items = [event(20), event(21), *source.items[:-2]]
    assert "age " not in run(source.crawler).message
    assert len(source.listed()) == count


def test_a_last_page_of_one_record_is_missed_too(server):
    source = Paged(server, count=9, has_total=False)
    source.faults[3] = ("", 404, {})
    assert "age 3 of the list" in run(source.crawler).message
    assert len(source.listed()) == 9


def test_each_month_has_its_own_pages(server):
    def answer(asked):
        items = [event(number + 11 * int(asked["month"])) for number in range(6)]
        return {"total": 6, "events": items[(int(asked.get("page", 1)) - 1) * SIZE :][:SIZE]}

    api = Api(server, answer)
    crawler = add_crawler(f"{api.url}?month={{month}}", months=2, next=True, examples=examples_of([event(11)]))
    assert run(crawler).status == "ok"
    assert len(records(crawler)) == 12
