"""Records' own pages as time passes."""

import json
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest
import time_machine

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.venue import EXAMPLE, HTML, SHOWS, Venue, page, slug
from webapp.models import Crawler, SourceRow
from webapp.services.runs import details

pytestmark = pytest.mark.django_db(transaction=True)

# The eve of the first show. The last is three weeks later.
START = datetime(2027, 1, 15, 8, tzinfo=UTC)
FIRST, LAST = SHOWS[0], SHOWS[-1]
DEFINITION = {"examples": [EXAMPLE], "types": {"date": "date"}, "detail": [{"marks": {"price": "€18"}}]}


@pytest.fixture
def clock():
    with time_machine.travel(START) as traveller:
        yield traveller


@pytest.fixture
def venue(server, clock):
    return Venue(server)


@pytest.fixture
def crawler(venue):
    return add_crawler(venue.url, **DEFINITION)


def path_of(show):
    return f"/show/{slug(show[2])}"


def serve(server, show, price, more=""):
    body = page(f"<h1>{show[2]}</h1><dl><dt>Age</dt><dd>All ages</dd><dt>Tickets</dt><dd>{price}</dd></dl>{more}")
    etag = f'"{sha256(body.encode()).hexdigest()}"'

    def answer(exchange):
        if exchange.headers["If-None-Match"] == etag:
            exchange.respond(status=304)
        else:
            exchange.respond(body, HTML, headers={"ETag": etag})

    server.route(path_of(show), answer)


def prices(crawler):
    return [record["text"].get("price") for record in records(crawler)]


def run_hourly(crawler, clock, hours):
    runs = []
    for _ in range(hours):
        clock.shift(timedelta(hours=1))
        runs.append(run(crawler))
    return runs


def test_a_change_arrives_although_the_list_is_unchanged_and_sooner_for_a_near_event(server, crawler, clock):
    serve(server, FIRST, "€20")
    serve(server, LAST, "€22")
    server.requests.clear()
    [done] = run_hourly(crawler, clock, 1)
    assert (done.status, done.changed, prices(crawler)[0], prices(crawler)[-1]) == ("ok", 1, "€20", "€21")
    run_hourly(crawler, clock, 23)
    assert prices(crawler)[-1] == "€22"
    assert [server.paths.count(path_of(show)) for show in (FIRST, SHOWS[3], LAST)] == [24, 4, 1]


@pytest.mark.parametrize("status", ["Tickets available", "On sale", "Available", "12 seats left"])
def test_a_new_time_and_sold_out_arrive(server, venue, clock, status):
    def show_page(show, time, status):
        facts = f'<p>Starts at <span class="start">{time}</span></p><p class="status">{status}</p>'
        server.serve(path_of(show), page(f"<h1>{show[2]}</h1>{facts}"), HTML)

    for show in SHOWS:
        show_page(show, "21:00", status)
    detail = [{"marks": {"start": "21:00", "status": status}}]
    crawler = add_crawler(venue.url, **DEFINITION | {"detail": detail, "types": {"date": "date", "start": "time"}})
    show_page(FIRST, "21:45", "Sold out")
    run_hourly(crawler, clock, 1)
    values = records(crawler)[0]["values"]
    assert (values["start"], values["status"]) == ("21:45", "Sold out"), list(crawler.rows.values_list("reason"))


def test_words_in_the_place_of_a_price_wait_for_a_person(server, crawler, clock):
    serve(server, FIRST, "Sold out")
    assert [done.held for done in run_hourly(crawler, clock, 2)] == [1, 1]


def test_a_new_value_arrives_although_the_old_one_also_stood_elsewhere(server, crawler, clock):
    for price in ("€18", "€20"):
        serve(server, FIRST, price, "<p>Come early.</p><h2>Also this week</h2><p>Late Jazz, €18</p>")
        run_hourly(crawler, clock, 1)
    assert (prices(crawler)[0], fresh(crawler).held_count) == ("€20", 0)


def test_a_page_that_is_read_otherwise_stays_in_doubt_over_later_runs(server, crawler, clock):
    serve(server, FIRST, "€2", "<p>That is the booking fee. Entry is €18.</p>")
    assert [done.held for done in run_hourly(crawler, clock, 3)] == [1, 1, 1]
    assert (prices(crawler)[0], fresh(crawler).version.number) == ("€18", 1)


def test_pages_are_asked_for_conditionally(server, crawler, clock):
    serve(server, FIRST, "€18")
    runs = run_hourly(crawler, clock, 2)
    last = [request for request in server.requests if request.path == path_of(FIRST)][-1]
    assert last.headers["If-None-Match"]
    assert ([done.status for done in runs], prices(crawler)[0]) == (["unchanged", "unchanged"], "€18")


def test_a_capture_is_kept_only_when_something_that_is_read_has_changed(server, crawler, clock):
    before = crawler.captures.count()
    for visitors in range(3):
        serve(server, FIRST, "€18", f"<p>{visitors} people are looking at this</p>")
        run_hourly(crawler, clock, 1)
    assert crawler.captures.count() == before
    serve(server, FIRST, "€20")
    run_hourly(crawler, clock, 1)
    assert crawler.captures.count() == before + 1


def test_run_now_refreshes_every_page_once(server, venue, crawler, editor):
    serve(server, LAST, "€22")
    editor.post(f"/crawlers/{crawler.pk}/run")
    assert run(crawler).changed == 1
    server.requests.clear()
    run(crawler)
    assert venue.fetched("/show") == []


def test_the_run_command_refreshes_every_page(server, installation, tmp_path):
    definition = tmp_path / "venue.json"
    definition.write_text(json.dumps({"name": "venue", "url": Venue(server).url, **DEFINITION}))
    installation.output("add", definition)
    serve(server, LAST, "€22")
    [report] = json.loads(installation.output("run", "venue", "--json"))
    assert (report["changed"], installation.records("venue")[-1]["text"]["price"]) == (1, "€22")


def test_pages_that_do_not_fit_in_one_run_come_first_in_the_next(server, venue, crawler, monkeypatch):
    monkeypatch.setattr(details, "MOST_A_RUN", 4)
    server.requests.clear()
    details.request_refresh([crawler])
    assert "3 more records wait" in run(crawler).message
    assert fresh(crawler).is_due
    details.request_refresh([crawler])
    run(crawler)
    assert set(venue.fetched("/show")) == set(map(path_of, SHOWS))


def test_a_failing_page_is_shown_and_tried_with_growing_waits_until_it_is_back(server, venue, clock, editor):
    server.serve(path_of(LAST), "", status=500)
    crawler = add_crawler(venue.url, **DEFINITION)
    runs = run_hourly(crawler, clock, 40)
    assert [hour for hour, done in enumerate(runs, 1) if done.errors] == [1, 2, 3, 5, 9, 17, 33]
    assert all("The own page of 1 record could not be fetched" in done.message for done in runs)
    shown = editor.get(crawler.get_absolute_url()).text
    assert "The own page of 1 record could not be fetched" in shown
    assert shown.count("Its own page could not be fetched") == 1

    serve(server, LAST, "€21")
    run_hourly(crawler, clock, 17)
    assert (prices(crawler)[-1], fresh(crawler).notice) == ("€21", "")


def test_rows_from_before_pages_were_refreshed_come_due(server, crawler):
    SourceRow.objects.update(detail_check=None)
    Crawler.objects.update(details_due_at=None, valid_until=crawler.created_at)
    serve(server, LAST, "€22")
    assert run(crawler).changed == 1
