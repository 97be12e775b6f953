"""A JavaScript page is read by the request that it makes, and in a browser only to check that or when it fails."""

import json
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from django.utils.timezone import now

from crawlers.direct.ways import CHECK_EVERY
from crawlers.sources import Session
from crawlers.sources.errors import FetchError
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.drawn import show, shows
from tests.support.marking import Screen
from tests.support.members import NAME, PASSWORD, Club
from tests.support.review import answer, cases
from tests.support.scripted import DRAW, SHOWS
from webapp.models import Record
from webapp.services.crawlers import corrections, definitions
from webapp.services.runs import ways

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("warm_chromium")]

APP = """<!doctype html><html lang="en"><title>Agenda</title><body><main id="app"></main><script>
const day = (start) => new Date(start).toLocaleDateString("en-US", {dateStyle: "medium"});
const draw = (show) => `ROW`;
let page = 0;
async function load() {
  const answer = await fetch(`PATH?page=${++page}`, {headers: {"X-Token": "TOKEN".toUpperCase()}});
  const {shows, hasMore} = await answer.json();
  document.querySelector("#more")?.remove();
  app.insertAdjacentHTML("beforeend", shows.filter((show) => !show.draft).map(draw).join(""));
  if (hasMore) document.body.insertAdjacentHTML("beforeend", 'BUTTON');
}
load();
</script>"""
CARD = """<article class="show"><h3><a href="/e/${show.id}">${show.title}</a></h3><p class="day">${day(show.start)}</p>
<p class="price">EUR ${(show.cents / 100).toFixed(2)}</p><small>${Math.random()}</small></article>"""
LINE = """<dl><dt>${day(show.start)}</dt><dd><a href="/e/${show.id}">${show.title}</a></dd>
<dd class="cost">EUR ${(show.cents / 100).toFixed(2)}</dd></dl>"""
MARKS = {"title": "Harbour Lights Quartet", "date": "Jan 16, 2031", "price": "EUR 12.50"}


class Hall:
    """A site whose page fetches its shows with a token."""

    def __init__(self, server, page_size=100):
        self.server = server
        self.shows = shows()
        self.page_size = page_size
        self.look = {"ROW": CARD, "PATH": "/api", "TOKEN": "t0k3n-one"}
        self.look["BUTTON"] = '<button id="more" onclick="load()">Load more</button>'
        server.routes |= {"/": self.page, "/api": self.data, "/v2": self.data}

    def page(self, exchange):
        html = APP
        for name, text in self.look.items():
            html = html.replace(name, text)
        exchange.respond(html, "text/html; charset=utf-8")

    def data(self, exchange):
        address = urlsplit(exchange.path)
        if (exchange.headers["X-Token"], address.path) != (self.look["TOKEN"].upper(), self.look["PATH"]):
            return exchange.respond("", "text/plain", 403)
        end = self.page_size * int(parse_qs(address.query)["page"][0])
        data = {"shows": self.shows[end - self.page_size : end], "hasMore": end < len(self.shows)}
        return exchange.respond(json.dumps(data), "application/json")

    def add(self, **definition):
        definition |= {"examples": [{"marks": MARKS}], "types": {"date": "date", "price": "price"}}
        self.crawler = add_crawler(self.server.url(), timezone="Europe/Amsterdam", **definition)
        return self.crawler

    def run(self):
        """Give the report, and whether the page was opened."""
        self.server.requests.clear()
        done = run(self.crawler)
        return (done.status, done.new, done.changed, done.held), "/" in self.server.paths


def ids(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler) if record["state"] == "listed"}


def a_week_later():
    return time_machine.travel(now() + CHECK_EVERY + timedelta(minutes=1))


def test_runs_make_the_request_alone_and_fall_back_with_the_same_ids(server, editor):
    hall = Hall(server)
    crawler = hall.add()
    first = ids(crawler)
    assert hall.run() == (("unchanged", 0, 0, 0), False)
    assert server.paths == ["/api?page=1"]

    hall.shows.append(show(8))
    assert hall.run() == (("ok", 1, 0, 0), False)
    assert records(crawler)[-1]["values"] == {"title": show(8)["title"], "date": "2031-03-05", "price": "26.50 EUR"}
    assert records(crawler)[-1]["link"] == server.url("/e/4156")
    page = editor.get(crawler.get_absolute_url()).text
    assert "without a browser" in page
    assert "T0K3N" not in page + fresh(crawler).way + definitions.definition_json(fresh(crawler)).decode()

    # The request moves, and the data gains a draft, which the page hides.
    hall.look["PATH"] = "/v2"
    hall.shows.append(show(9, draft=True))
    assert hall.run() == (("ok", 0, 0, 0), True)

    hall.shows[-1]["draft"] = False
    hall.shows.append(show(10, draft=True))
    assert hall.run() == (("ok", 1, 0, 0), False)
    hall.shows.pop()
    for one in hall.shows:
        one["cents"] += 50
    assert hall.run() == (("ok", 0, 10, 0), False)

    # The data turns from cents to euros, and the page with it.
    for one in hall.shows:
        one["cents"] /= 100
    hall.look["ROW"] = CARD.replace(" / 100", "")
    assert hall.run() == (("ok", 0, 0, 0), True)
    assert hall.run() == (("unchanged", 0, 0, 0), False)
    assert first.items() < ids(crawler).items()
    assert titles(crawler) == [one["title"] for one in hall.shows]


def test_load_more_is_followed_and_outlasts_a_redesign(server):
    hall = Hall(server, page_size=3)
    crawler = hall.add(steps=[{"press": "Load more", "until_gone": True}])
    hall.shows += [show(8), show(9)]
    hall.look |= {"ROW": LINE, "BUTTON": '<a class="arrow" href="#" onclick="load()">↓</a>'}
    assert hall.run() == (("ok", 2, 0, 0), False)
    before = ids(crawler)

    with a_week_later():
        assert hall.run() == (("unchanged", 0, 0, 0), True)
        assert hall.run() == (("unchanged", 0, 0, 0), False)
        # In doubt it needs the page, of which it now sees only a part.
        hall.shows[-1]["draft"] = True
        (status, *_), _ = hall.run()
        assert status in ("failed", "attention")
    assert ids(crawler) == before


def test_a_check_repairs_the_marks_after_a_redesign(server):
    hall = Hall(server)
    crawler = hall.add()
    before = ids(crawler)
    hall.look["ROW"] = LINE

    with a_week_later():
        assert hall.run() == (("ok", 0, 0, 0), True)
        assert fresh(crawler).version.number == 2
        hall.shows.append(show(8))
        assert hall.run() == (("ok", 1, 0, 0), False)
    assert before.items() < ids(crawler).items()


def test_own_pages_rules_corrections_marking_and_review_work_either_way(server, editor):
    hall = Hall(server)
    for one in shows(10):
        page = f"<html><body><h1>{one['title']}</h1><p class=door>Door {one['id']}</p></body></html>"
        server.serve(f"/e/{one['id']}", page, "text/html; charset=utf-8")
    rules = [{"if": "title", "contains": "Circus", "then": "skip"}]
    crawler = hall.add(detail=[{"marks": {"door": "Door 4100"}}], rules=rules)
    first = ids(crawler)
    corrections.correct(Record.objects.get(row__key=first["Café Obscura"]), {"title": ("Café Lucida", "Café Lucida")})

    hall.shows.append(show(8))
    assert hall.run() == (("ok", 1, 0, 0), False)
    assert records(crawler)[-1]["text"]["door"] == "Door 4156"

    screen = Screen.of(editor, crawler)
    assert "put this list together" in screen.sample["text"]
    screen.mark_on_page(after="A Midwinter Mystery", currency="EUR")
    screen.save()
    assert hall.run() == (("ok", 0, 0, 0), True)

    # A row that is not read is looked at in the browser first.
    hall.shows.append(show(9, title="— " * 200))
    assert hall.run() == (("ok", 0, 0, 1), True)
    assert hall.run()[1] is False
    answer(editor, *cases(editor), "dismiss")
    assert not cases(editor)
    assert set(first.values()) < set(ids(crawler).values())
    assert "Café Lucida" in titles(crawler)
    assert len(titles(crawler)) == 8


def test_a_session_that_ends_without_a_word_loses_no_record(server):
    club = Club(server)
    listed = list(SHOWS)

    def answer_data(exchange):
        exchange.respond(json.dumps(listed if club.session_of(exchange) else listed[1:]), "application/json")

    script = f'<ul id="shows"></ul><script>{DRAW} load("/api")</script>'
    server.route("/shows", club.for_members(lambda exchange: club.respond(exchange, script)))
    server.route("/api", answer_data)
    sign_in = {"url": club.sign_in.url, "name": NAME, "password": PASSWORD}
    crawler = add_crawler(club.url, sign_in=sign_in, examples=[{"marks": SHOWS[0]}])
    listed.append(SHOWS[1] | {"title": "Lantern Parade"})
    server.requests.clear()
    assert (run(crawler).new, server.paths) == (1, ["/api"])

    club.sessions.clear()
    assert run(crawler).status == "ok"
    assert len(ids(crawler)) == len(listed)


def test_a_token_that_keeps_expiring_leaves_the_browser(server):
    hall = Hall(server)
    crawler = hall.add()
    for token in ("two", "three"):
        hall.look["TOKEN"] = token
        assert hall.run() == (("ok", 0, 0, 0), True)

    assert "short while" in ways.way_of(fresh(crawler)).reason


def test_without_a_browser_a_check_is_put_off_but_a_doubt_is_not(server, monkeypatch):
    def render(*arguments, **options):
        raise FetchError("no_browser", "There is no browser.")

    hall = Hall(server)
    crawler = hall.add()
    monkeypatch.setattr(Session, "render", render)

    with a_week_later():
        hall.shows.append(show(8))
        assert hall.run() == (("ok", 1, 0, 0), True)
        assert "There is no browser." in ways.way_of(fresh(crawler)).reason
        del hall.shows[4:]
        assert hall.run() == (("failed", 0, 0, 0), True)
    assert len(ids(crawler)) == 9


def test_the_browser_stays_for_a_day_if_another_request_of_the_page_fails(server):
    hall = Hall(server)
    hall.look["let page"] = 'fetch("/late-shows"); let page'
    server.serve("/late-shows", "", "text/plain", 500)
    crawler = hall.add()
    assert "may not be whole" in ways.way_of(crawler).reason

    with a_week_later():
        hall.run()
        assert hall.run()[1] is False


def test_the_browser_stays_if_robots_txt_forbids_the_request(server):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /api", "text/plain")
    crawler = Hall(server).add()

    assert "robots.txt" in ways.way_of(crawler).reason
