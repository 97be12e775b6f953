"""Sources whose address moves with the calendar, over the turn of months and years."""

from datetime import UTC, date, datetime

import pytest
import time_machine

from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, fresh, records, run, valid_xml
from webapp.models import Draft, SourceRow
from webapp.services.exports import exports
from webapp.services.marking import drafts, trials
from webapp.services.runs import store

pytestmark = pytest.mark.django_db(transaction=True)

ACTS = ("Brass Band", "Night Choir", "Tango Trio", "Film Club", "Poetry Slam")
EXAMPLE = {"marks": {"title": "Brass Band 11", "date": "10 November 2031"}}
MARKED = {"examples": [EXAMPLE], "types": {"date": "date"}}


def shows_of(year, month):
    return [(date(year, month, 10 + number), f"{act} {month}") for number, act in enumerate(ACTS)]


def agenda(shows, note=""):
    items = "".join(f"<li class=show><h3>{title}</h3><time>{day.day} {day:%B %Y}</time></li>" for day, title in shows)
    footer = "The hall is at the old harbour, and opens an hour before each show. " * 8
    return f"<html lang=en><h1>Agenda</h1><ul class=shows>{items}</ul><p>{note}</p><footer>{footer}</footer></html>"


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2031, 11, 2, 12, tzinfo=UTC)) as traveller:
        yield lambda *moment: traveller.move_to(datetime(*moment, tzinfo=UTC))


@pytest.fixture
def publish(server, clock):
    def publish(year, month, shows=None, **answer):
        body = agenda(shows_of(year, month) if shows is None else shows, answer.pop("note", ""))
        server.serve(f"/{year}/{month:02}", body, "text/html", **answer)

    publish(2031, 11)
    publish(2031, 12)
    return publish


@pytest.fixture
def monthly(server, publish):
    return add_crawler(server.url("/{year}/{month}"), months=3, **MARKED)


def listed(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler) if record["state"] == "listed"}


def test_the_months_move_on_and_records_keep_their_ids(monthly, publish, clock, server):
    before = listed(monthly)
    assert (len(before), monthly.alarm, server.paths[-1]) == (10, "", "/2032/01")
    publish(2032, 1, [*shows_of(2032, 1), shows_of(2031, 12)[0]])
    publish(2032, 2, [])
    clock(2031, 12, 1, 0, 30)
    assert (run(monthly).status, server.paths[-3:]) == ("ok", ["/2031/12", "/2032/01", "/2032/02"])
    after = listed(monthly)
    assert (len(after), after["Film Club 12"]) == (10, before["Film Club 12"])
    assert not SourceRow.objects.exclude(cause="").exists()
    assert len(trials.try_out(monthly.source, store.current_extractor(monthly)).result.records) == 10


def test_today_is_that_of_the_crawlers_time_zone(server, publish, clock):
    crawler = add_crawler(server.url("/{year}/{month}?from={day}"), months=2, timezone="Pacific/Auckland", **MARKED)
    clock(2031, 12, 30, 12)
    run(crawler)
    assert server.paths[-2:] == ["/2031/12?from=31", "/2032/01?from=01"]


@pytest.mark.parametrize("month", [11, 12])
@pytest.mark.parametrize("fault", [{"status": 404}, {"status": 500}, {"shows": [], "note": "Back in a moment"}])
def test_a_failing_month_makes_no_record_gone(month, fault, monthly, publish):
    before = listed(monthly)
    publish(2031, month, **fault)
    for _ in range(3):
        last = run(monthly)
        assert listed(monthly) == before
    assert last.status in ("attention", "failed")
    publish(2031, month)
    assert (run(monthly).status, listed(monthly), fresh(monthly).alarm) == ("ok", before, "")


def test_the_last_show_of_a_month_can_be_taken_off(monthly, publish):
    publish(2032, 1, shows_of(2032, 1)[:1])
    run(monthly)
    publish(2032, 1, [], note="No shows this month")
    assert (run(monthly).status, len(listed(monthly))) == ("ok", 10)


@pytest.mark.parametrize("status", [200, 404])
def test_this_month_may_be_empty(status, monthly, publish, clock):
    clock(2031, 11, 30)
    publish(2031, 11, [], status=status)
    assert (run(monthly).status, len(listed(monthly))) == ("ok", 5)


def test_a_summer_without_any_shows_is_no_alarm(monthly, publish, clock):
    publish(2032, 1, [])
    clock(2032, 1, 1)
    assert [run(monthly).status, run(monthly).status, listed(monthly)] == ["ok", "ok", {}]


@pytest.mark.parametrize("count", [0, 1])
def test_a_new_year_of_a_court_starts_short_without_an_alarm(count, server, clock):
    rulings = [(date(2031, 1 + number % 10, 1 + number % 28), f"Case {number}") for number in range(40)]
    server.serve("/2031", agenda(rulings), "text/html")
    example = {"marks": {"title": "Case 0", "date": "1 January 2031"}}
    crawler = add_crawler(server.url("/{year}"), months=2, examples=[example], types={"date": "date"})
    server.serve("/2032", agenda([(date(2032, 1, 2), "Case 41")][:count]), "text/html")
    clock(2032, 1, 2, 12)
    assert (run(crawler).status, len(listed(crawler))) == ("ok", count)


def test_neither_validators_nor_a_lasting_redirect_freeze_a_date(server, clock):
    def answer(exchange):
        if exchange.headers["If-None-Match"]:
            return exchange.respond(status=304)
        body = agenda(shows_of(2031, int(exchange.headers["X-Month"])))
        return exchange.respond(body, "text/html", headers={"ETag": '"1"'})

    moved = {"Location": server.route("/agenda", answer)}
    for month in (11, 12):
        server.serve(f"/{month}", "", status=301, headers=moved)
    crawler = add_crawler(server.url("/{month}"), request={"headers": {"X-Month": "{month}"}}, **MARKED)
    assert (run(crawler).status, fresh(crawler).moved_to) == ("unchanged", "")
    clock(2031, 12, 1)
    run(crawler)
    assert (server.paths[-2], min(listed(crawler))) == ("/12", "Brass Band 12")


def test_a_search_by_month_has_its_own_later_pages_and_its_rows_can_be_marked(server, clock):
    searched = []

    def answer(exchange):
        if exchange.command == "POST":
            searched.append(int(exchange.body.removeprefix(b"month=")))
        shows = shows_of(2031, searched[-1])
        page = agenda(shows[:3], "<a href='?page=2'>Next</a>") if exchange.command == "POST" else agenda(shows[3:])
        exchange.respond(page, "text/html")

    request = {"form": {"month": "{month}"}}
    crawler = add_crawler(server.route("/search", answer), request=request, months=2, next=True, **MARKED)
    assert len(listed(crawler)) == 10
    trial = trials.try_out(crawler.source, store.current_extractor(crawler))
    draft = drafts.reopen(crawler)
    drafts.open_at_fetched(draft, *trials.row_of(trial.ticket(6)))
    assert "Night Choir 12" in Draft.objects.get().training_set.snapshots[-1].document.page.text


def test_a_definitions_examples_may_stand_in_a_later_month(server, publish):
    example = {"marks": {"title": "Film Club 12", "date": "13 December 2031"}}
    crawler = add_crawler(server.url("/{year}/{month}"), months=2, examples=[example], types={"date": "date"})
    assert len(listed(crawler)) == 10
    valid_xml(b"".join(exports.export(crawler, FORMATS["xml"])))


def test_a_redesign_is_repaired_from_a_later_month_when_this_one_is_empty(monthly, publish, server, clock):
    publish(2031, 11, [])
    clock(2031, 11, 30)
    run(monthly)
    before = listed(monthly)
    redesigned = agenda(shows_of(2031, 12)).replace("li class=show", "article").replace("</li", "</article")
    server.serve("/2031/12", redesigned.replace("ul", "main").replace("h3", "b"), "text/html")
    assert (run(monthly).status, listed(monthly), fresh(monthly).version.number) == ("ok", before, 2)


def test_months_that_are_not_there_yet_fail_the_run_and_say_so(monthly, clock):
    clock(2032, 1, 1)
    assert "for Jan 2032; it may not be there yet" in run(monthly).message
    assert len(listed(monthly)) == 10
