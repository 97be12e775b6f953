"""A source's address over many runs: its password, its moves, and answers that expire."""

import json
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import AGENDA, LATER, Feed
from tests.support.venue import CARD, EXAMPLE, HTML, SHOWS, Venue, page
from webapp.services.marking import drafts, trials
from webapp.services.runs import store

pytestmark = pytest.mark.django_db(transaction=True)

AUTHORIZATION = "Basic " + b64encode(b"ann:sesame").decode()
DEFINITION = {"examples": [EXAMPLE], "next": True, "detail": [{"marks": {"price": "€18"}}]}
PRICES = [show[4] for show in SHOWS]


def with_password(url):
    return url.replace("://", "://ann:sesame@")


def protect(server):
    def guarded(handler):
        def answer(exchange):
            if exchange.headers["Authorization"] == AUTHORIZATION:
                handler(exchange)
            else:
                exchange.respond(status=401)

        return answer

    server.routes = {path: guarded(handler) for path, handler in server.routes.items()}


@pytest.fixture
def protected(server):
    venue = Venue(server, per_page=4)
    protect(server)
    return with_password(venue.url)


def test_the_password_goes_to_later_pages_and_own_pages_and_into_no_record(protected):
    crawler = add_crawler(protected, **DEFINITION)
    assert [record["text"].get("price") for record in records(crawler)] == PRICES
    stored = [records(crawler), list(crawler.rows.values()), list(crawler.captures.values()), crawler.list_pages]
    assert "sesame" not in str([*stored, crawler.version.patterns, crawler.version.marks])


def test_the_password_goes_with_test_runs_and_marking(server, protected):
    crawler = add_crawler(protected, **DEFINITION)
    trial = trials.try_out(crawler.source, store.current_extractor(crawler))
    assert (len(trial.result.records), trial.result.records[1].text["price"]) == (7, "€3")
    draft = drafts.reopen(crawler)
    assert "copy=" in drafts.open_at_fetched(draft, *trials.row_of(trial.ticket(6)))
    assert "copy=" in drafts.open_detail(draft, server.url("/show/openstage"))


def test_the_password_goes_with_extract(protected, installation, tmp_path):
    definition = tmp_path / "venue.json"
    definition.write_text(json.dumps({"name": "venue", "url": protected, **DEFINITION}))
    output = installation.output("extract", protected, "--definition", definition, "--format", "json")
    assert [record["text"].get("price") for record in json.loads(output)["records"]] == PRICES
    assert "sesame" not in output


def test_the_password_goes_to_no_other_origin(server, other_server):
    Venue(other_server, per_page=4)
    Venue(server).show(
        SHOWS[:4],
        card=CARD.replace("/show/", other_server.url("/show/")),
        around=f'<ul class="shows">{{}}</ul><a href="{other_server.url("/agenda/2")}">Next</a>',
    )
    protect(server)
    crawler = add_crawler(with_password(server.url("/agenda")), **DEFINITION | {"next": "Next"})
    assert [record["text"].get("price") for record in records(crawler)][:4] == PRICES[:4]
    assert "/agenda/2" in other_server.paths
    assert not any(request.headers["Authorization"] for request in other_server.requests)


def redirect(server, path, target, status=301):
    server.serve(path, "", status=status, headers={"Location": target})


def path_of(feed):
    return "/" + feed.url.split("/", 3)[3]


@pytest.mark.parametrize("status", [301, 308])
def test_a_lasting_move_is_remembered_and_shown_and_takes_no_password_along(server, other_server, editor, status):
    old, new = Feed(server, AGENDA), Feed(other_server, AGENDA)
    crawler = add_crawler(old, url=with_password(old.url))
    redirect(server, path_of(old), new.url, status)
    assert "moved for good" in run(crawler).message
    server.requests.clear()
    new.items = [*AGENDA, LATER]
    assert (run(crawler).new, server.paths) == (1, [])
    assert not any(request.headers["Authorization"] for request in other_server.requests)
    assert fresh(crawler).url == with_password(old.url)
    assert new.url in editor.get(crawler.get_absolute_url()).text
    assert "The Lanterns" in editor.post(f"/crawlers/{crawler.pk}/test").text
    assert server.paths == []


def test_a_passing_redirect_is_not_remembered(server, other_server, feed, crawler):
    redirect(server, path_of(feed), Feed(other_server, AGENDA).url, 302)
    run(crawler)
    assert fresh(crawler).moved_to == ""


@pytest.mark.parametrize("target", ["/", "/oops", "/missing"])
def test_a_redirect_to_a_front_page_or_an_error_page_is_not_remembered(server, target):
    venue = Venue(server)
    crawler = add_crawler(venue.url, examples=[EXAMPLE])
    server.route("/", server.routes["/agenda"])
    server.serve("/oops", page("<p>Something went wrong.</p>" * 30), HTML)
    redirect(server, "/agenda", target)
    for _ in range(2):
        run(crawler)
    assert fresh(crawler).moved_to == ""


@pytest.fixture
def moved(server, other_server, feed, crawler):
    """The feed at its new address, and the handler that its old address had."""
    new, handler = Feed(other_server, AGENDA), server.routes[path_of(feed)]
    redirect(server, path_of(feed), new.url)
    run(crawler)
    assert fresh(crawler).moved_to == new.url
    return new, handler


@pytest.mark.parametrize("status", [404, 200])
def test_the_persons_address_is_used_again_when_the_new_one_stops_working(
    server, other_server, feed, crawler, moved, status
):
    new, handler = moved
    server.route(path_of(feed), handler)
    feed.items = [*AGENDA, LATER]
    other_server.serve(path_of(new), page("<p>This domain is for sale.</p>" * 30), HTML, status)
    done = run(crawler)
    assert (done.status, done.new, fresh(crawler).moved_to) == ("ok", 1, "")


def test_a_move_that_is_taken_back_is_noticed_within_a_week(server, feed, crawler, moved):
    server.route(path_of(feed), moved[1])
    with time_machine.travel(timedelta(days=8)):
        run(crawler)
    assert fresh(crawler).moved_to == ""


def test_a_move_outlasts_the_old_address(server, feed, crawler, moved):
    server.serve(path_of(feed), "", status=410)
    server.requests.clear()
    with time_machine.travel(timedelta(days=8)):
        assert [run(crawler).status for _ in range(3)] == ["unchanged"] * 3
    assert (fresh(crawler).moved_to, server.paths.count(path_of(feed))) == (moved[0].url, 1)


def test_an_address_that_is_edited_forgets_its_move(server, crawler, moved, editor):
    form = editor.get(f"/crawlers/{crawler.pk}/settings").context["form"]
    given = {field.name: field.value() for field in form if field.value() is not None}
    editor.post(f"/crawlers/{crawler.pk}/settings", given | {"url": server.url("/other.xml")})
    assert (fresh(crawler).url, fresh(crawler).moved_to) == (server.url("/other.xml"), "")


def test_a_source_behind_a_passing_redirect_is_still_fetched_conditionally(server):
    venue = Venue(server)
    body = page("<ul>" + "".join(CARD.format(date=d, time=t, title=n, hall=h, slug=p) for d, t, n, h, p in SHOWS))
    server.serve("/agenda", body, HTML, headers={"ETag": '"1"'})
    redirect(server, "/start", venue.url, 302)
    run(add_crawler(server.url("/start"), examples=[EXAMPLE]))
    assert [request.headers["If-None-Match"] for request in server.requests[-2:]] == [None, '"1"']


@pytest.mark.parametrize("etag", ['"1"', None])
def test_an_unchanged_calendar_with_an_endless_series_never_runs_out(server, etag):
    event = "UID:judo\r\nSUMMARY:Judo\r\nDTSTART:20270104T200000\r\nRRULE:FREQ=MONTHLY\r\n"
    calendar = f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\n{event}END:VEVENT\r\nEND:VCALENDAR\r\n"

    def answer(exchange):
        if etag and exchange.headers["If-None-Match"] == etag:
            exchange.respond(status=304)
        else:
            exchange.respond(calendar, "text/calendar", headers={"ETag": etag})

    with time_machine.travel(datetime(2027, 1, 1, tzinfo=UTC)) as clock:
        crawler = add_crawler(server.route("/judo.ics", answer), examples=[], types={})
        assert run(crawler).status == "unchanged"
        for _ in range(8):
            clock.shift(timedelta(days=90))
            assert run(crawler).status == "ok"
    dates = [record["values"]["date"] for record in records(crawler)]
    assert "2029-06-04" in dates
    assert len(dates) == len(set(dates))
