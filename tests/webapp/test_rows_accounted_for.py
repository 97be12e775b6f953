"""Rows during an alarm, lists that empty, and pages that change without saying anything new."""

import json

import pytest

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, YEAR, season
from tests.support.review import cases
from tests.support.venue import HTML, Venue, page
from webapp.models import Content
from webapp.services.captures import captures

pytestmark = pytest.mark.django_db

SHOWS = season(12)
PASSING = SHOWS[10]
LINK = '<h3><a href="/show/{slug}">{title}</a></h3>'
WITHOUT_HALLS = {
    "the same cards": {"card": f'<li class="show">{LINK}<p class="when">{{date}}, doors {{time}}</p></li>'},
    "another layout": {
        "card": "<tr><td>{date}</td><td>{time}</td><td>{title}</td></tr>",
        "around": "<table>{}</table>",
    },
}


@pytest.mark.parametrize("layout", WITHOUT_HALLS)
def test_a_row_that_comes_and_goes_during_a_pages_alarm_waits_in_review(server, editor, layout):
    venue = Venue(server, SHOWS[:8])
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
    for shows in (SHOWS[:8], [*SHOWS[:9], PASSING], [PASSING, *SHOWS[:9]], SHOWS[:9]):
        venue.show(shows, **WITHOUT_HALLS[layout])
        assert run(crawler).status == "attention"
    assert PASSING[2] in editor.get("/review").text
    venue.show(SHOWS[:9])
    assert run(crawler).status == "ok"
    [case] = cases(editor)
    assert PASSING[2] in case.text_content()
    assert (titles(crawler), fresh(crawler).held_count) == ([show[2] for show in SHOWS[:9]], 1)


def test_an_error_page_leaves_nothing_in_review(server, editor):
    venue = Venue(server, SHOWS[:8])
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
    advice = "".join(f"<li>Please try {what} in a while</li>" for what in ("again", "our phone line", "the box office"))
    server.serve("/agenda", page(f"<h1>Sorry</h1><ol>{advice}</ol>"), HTML)
    assert run(crawler).status == "attention"
    venue.show(SHOWS[:8])
    assert (run(crawler).status, cases(editor)) == ("ok", [])


JOBS = ["Senior Baker", "Night Porter", "Head Gardener", "Van Driver", "Piano Tuner"]


def serve_jobs(server, jobs, empty="", around=""):
    cards = "".join(f'<li class="job"><h3>{job}</h3><p>Full time</p></li>' for job in jobs)
    body = f"<h1>Work with us</h1><p>We are a friendly house by the river.</p><ul>{cards or empty}</ul>{around}"
    return server.serve("/jobs", page(body), HTML)


@pytest.fixture
def jobs(server):
    return add_crawler(serve_jobs(server, JOBS), examples=[{"marks": {"title": JOBS[0], "hours": "Full time"}}])


@pytest.mark.parametrize("empty", ["", "<p>There are no vacancies at the moment.</p>", '<li class="job">None now</li>'])
def test_an_undated_list_may_run_empty_and_fill_again(server, jobs, empty):
    for left in (3, 1, 0, 0):
        serve_jobs(server, JOBS[:left], empty)
        assert run(jobs).status in ("ok", "unchanged")
    assert [record["state"] for record in records(jobs)] == ["gone"] * 5
    serve_jobs(server, ["Pastry Cook"])
    assert (run(jobs).status, titles(jobs)[-1]) == ("ok", "Pastry Cook")


@pytest.mark.parametrize(("notice", "status"), [("No vacancies", "ok"), ("Loading…", "attention"), ("", "attention")])
def test_a_longer_list_may_empty_at_once_only_if_its_page_says_so(server, jobs, notice, status):
    serve_jobs(server, [], around=f"<p>{notice}</p>")
    assert run(jobs).status == status


def test_a_short_feed_may_empty(server):
    feed = Feed(server, JOBS[:3])
    crawler = add_crawler(feed.url)
    feed.items = []
    assert (run(crawler).status, {record["state"] for record in records(crawler)}) == ("ok", {"gone"})


def test_a_page_that_stops_describing_its_records_raises_the_alarm_and_is_not_repaired(server):
    def serve(described):
        events = [{"@type": "Event", "name": job, "startDate": f"{YEAR}-03-01"} for job in described]
        script = f'<script type="application/ld+json">{json.dumps(events)}</script>'
        cards = "".join(f"<li><h3>{job}</h3><p class=room>Room {n}</p></li>" for n, job in enumerate(JOBS))
        return server.serve("/", page(f"{script}<ul>{cards}</ul>"), HTML)

    crawler = add_crawler(serve(JOBS), examples=[{"marks": {"room": "Room 1"}}])
    serve([])
    assert run(crawler).status == "attention"
    serve(JOBS)
    assert (run(crawler).status, titles(crawler), fresh(crawler).version.number) == ("ok", JOBS, 1)


def test_an_error_page_is_not_an_empty_list(server, jobs):
    serve_jobs(server, JOBS[:1])
    run(jobs)
    server.serve("/jobs", "<!doctype html><p>Database error", HTML)
    assert (run(jobs).status, records(jobs)[0]["state"]) == ("attention", "listed")


@pytest.mark.parametrize("around", ['<input type="hidden" value="{}">', "<p>Made in 0.{} seconds</p>"])
def test_a_fresh_token_is_no_reason_for_a_capture(server, jobs, around):
    counts = []
    for number in range(5):
        serve_jobs(server, JOBS, around=around.format(number))
        run(jobs)
        counts.append(Content.objects.count())
    assert counts == [1 + ("<p>" in around)] * 5
    serve_jobs(server, JOBS[1:], around=around.format(9))
    run(jobs)
    assert JOBS[0] not in captures.latest_source(jobs).document.page.text


def test_of_changes_around_the_rows_only_the_latest_is_kept(server, jobs):
    for saying in ("Haste makes waste", "Look before you leap", "Easy does it"):
        serve_jobs(server, JOBS, around=f"<aside>{saying}</aside>")
        run(jobs)
    assert (jobs.captures.count(), Content.objects.count()) == (2, 2)
    assert "Easy does it" in captures.latest_source(jobs).document.page.text


def test_a_fresh_token_is_no_reason_for_a_capture_during_an_alarm(server, jobs):
    for number in range(4):
        server.serve("/jobs", page(f'<p>Back soon</p><input type="hidden" value="{number}">'), HTML)
        assert run(jobs).status == "attention"
    assert jobs.captures.count() == 2
