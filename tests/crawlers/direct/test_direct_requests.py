"""The requests of a page are made again: with their later pages, and with their dates moved on."""

import json
from datetime import UTC, timedelta
from html import escape
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from crawlers.direct.doubts import InDoubt
from crawlers.direct.ways import CHECK_EVERY
from crawlers.formats import UnreadableDocument
from crawlers.sources import Payload
from tests.support.drawn import API, NOW, DrawnSite, framed, show, shows

MARKS = {"title": "Harbour Lights Quartet", "hall": "Cellar"}


def rows(data):
    return "".join(
        f'<div class="show"><h3>{escape(one["title"])}</h3><p>{one["venue"]["name"]}</p></div>' for one in data
    )


def titles(site, now=NOW):
    return [text["title"] for text, *_ in site.read_directly(now)]


def asked_for(url, payload):
    if payload.body:
        return json.loads(payload.body)["variables"]
    return dict(parse_qsl(urlsplit(url).query))


def post(**variables):
    body = json.dumps({"query": "query ($after: String) { shows }", "variables": variables}).encode()
    return API, Payload("POST", body, {"content-type": "application/json"})


def numbered(data, asked):
    start = 3 * (int(asked.get("page", 1)) - 1)
    return data[start : start + 3]


def with_cursor(data, asked):
    start = int(asked.get("after", "x:0=")[2:-1])
    more = start + 3 < len(data)
    return {"shows": data[start : start + 3], "info": {"end": f"x:{start + 3}=", "hasNextPage": more}}


def with_address(data, asked):
    start = len(asked.get("k", "")) * 3
    return {
        "shows": data[start : start + 3],
        "next": f"{API}?k={'a' * (start // 3 + 1)}" if data[start + 3 :] else None,
    }


def after_id(data, asked):
    return [one for one in data if one["id"] > int(asked.get("after_id", 0))][:3]


def with_button(data, asked):
    button = f'<div class="show more"><button hx-get="?page={int(asked["page"]) + 1}">Load more</button></div>'
    has_more = data[3 * int(asked["page"]) :]
    return rows(numbered(data, asked)) + button * bool(has_more) or "<p>That is all.</p>"


PAGED = {
    "number": (numbered, [API, f"{API}?page=2", f"{API}?page=3"]),
    "first page in the page": (numbered, [f"{API}?page=2", f"{API}?page=3"]),
    "offset by POST": (lambda data, asked: data[asked["skip"] :][:3], [post(take=3, skip=skip) for skip in (0, 3, 6)]),
    "growing limit": (lambda data, asked: data[: int(asked["limit"])], [f"{API}?limit={n}" for n in (3, 6, 9)]),
    "cursor": (with_cursor, [API, f"{API}?after=x%3A3%3D", f"{API}?after=x%3A6%3D"]),
    "cursor by POST": (with_cursor, [post(), post(after="x:3="), post(after="x:6=")]),
    "next address": (with_address, [API, f"{API}?k=a", f"{API}?k=aa"]),
    "last id": (after_id, [API, f"{API}?after_id=4114", f"{API}?after_id=4135"]),
    "markup": (with_button, [f"{API}?page={n}" for n in (1, 2, 3)]),
    "markup in data": (lambda *asked: {"html": rows(numbered(*asked))}, [f"{API}?page={n}" for n in (2, 3)]),
}


@pytest.mark.parametrize(("serve", "asked"), PAGED.values(), ids=PAGED)
def test_later_pages_are_followed_beyond_those_that_the_page_asked_for(serve, asked):
    data = shows()
    site = DrawnSite(lambda *request: serve(data, asked_for(*request)), framed(rows(data)), asked, loads_more=True)
    site.learn(MARKS)
    data[:] = shows(13)

    assert titles(site) == [one["title"] for one in data]


@pytest.mark.parametrize(
    ("beside", "last_page"),
    [({"total": 8}, {"shows": []}), ({"pages": 3}, {}), ({}, {"error": "Try again later"})],
)
def test_a_last_page_that_fails_is_not_taken_for_the_end(beside, last_page):
    pages = {number: {"shows": numbered(shows(), {"page": number})} | beside for number in (1, 2, 3, 4)}
    asked = [f"{API}?page={number}" for number in (1, 2, 3)]
    site = DrawnSite(lambda url, _: pages[int(url[-1])], framed(rows(shows())), asked, loads_more=True)
    site.learn(MARKS)
    assert len(titles(site)) == 8
    pages[3] = last_page

    with pytest.raises((InDoubt, UnreadableDocument)):
        titles(site)


def test_a_page_that_shows_only_its_first_page_is_read_so():
    data = shows()
    site = DrawnSite(lambda *request: numbered(data, asked_for(*request)), framed(rows(data[:3])), [f"{API}?page=1"])
    site.learn(MARKS)

    assert len(titles(site)) == 3


def test_a_list_that_grows_a_second_page_is_a_doubt():
    data = shows(3)
    site = DrawnSite(lambda *request: with_cursor(data, asked_for(*request)), framed(rows(data)), loads_more=True)
    site.learn(MARKS)
    assert len(titles(site)) == 3
    data.append(show(3))

    with pytest.raises(InDoubt):
        titles(site)


def test_the_request_of_the_tab_that_is_shown_is_taken():
    tabs = {"a": shows(4), "b": shows(9)[4:]}
    site = DrawnSite(lambda url, _: tabs[url[-1]], framed(rows(tabs["a"])), [f"{API}?tab=b", f"{API}?tab=a"], True)
    site.learn(MARKS)

    assert titles(site) == [one["title"] for one in tabs["a"]]


def test_a_next_page_on_another_site_is_not_asked_for():
    data = shows()
    site = DrawnSite(
        lambda *request: with_address(data, asked_for(*request)), framed(rows(data)), PAGED["next address"][1]
    )
    site.learn(MARKS)
    site.serve = lambda *_: {"shows": data, "next": "https://other.example/more"}

    with pytest.raises(InDoubt):
        titles(site)
    assert [url for url, _ in site.sent] == [API]


MOMENTS = {
    "today": lambda now: f"{now:%Y-%m-%d}",
    "compact": lambda now: f"{now:%Y%m%d}",
    "day first": lambda now: f"{now:%d.%m.%Y}",
    "month first": lambda now: quote(f"{now:%m/%d/%Y}", safe=""),
    "stamp": lambda now: quote(f"{now.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"),
    "seconds": lambda now: f"{now.timestamp():.0f}",
    "milliseconds": lambda now: f"{now.timestamp() * 1000:.0f}",
    "midnight": lambda now: f"{now.replace(hour=0, minute=0, second=0).timestamp():.0f}",
}


@pytest.mark.parametrize("write", MOMENTS.values(), ids=MOMENTS)
def test_the_time_in_a_request_moves_with_the_clock(write):
    site = DrawnSite(lambda *_: shows(), framed(rows(shows())), [f"{API}?from={write(NOW)}&site=1700000123"])
    way = site.learn(MARKS)
    later = NOW + timedelta(days=5, hours=2)
    titles(site, later)

    assert [url for url, _ in site.sent] == [f"{API}?from={write(later)}&site=1700000123"]
    assert not way.is_due(later)


def test_another_date_is_trusted_once_it_has_been_seen_to_move():
    def learn(now, earlier=None):
        site = DrawnSite(lambda *_: shows(), framed(rows(shows())), [f"{API}?until={now.date() + timedelta(days=90)}"])
        return site.learn(MARKS, now=now, earlier=earlier)

    tomorrow = NOW + timedelta(days=1)
    first = learn(NOW)
    assert first.is_due(tomorrow)
    assert not learn(tomorrow, first).is_due(NOW + CHECK_EVERY)


def test_a_date_that_was_seen_to_stay_holds_until_the_next_week_or_month():
    address = f"{API}?start=2031-01-01"
    site = DrawnSite(lambda *_: shows(), framed(rows(shows())), [address])
    way = site.check(site.learn(MARKS), NOW + timedelta(days=1))
    sunday = NOW + timedelta(days=4)
    titles(site, sunday)

    assert [url for url, _ in site.sent] == [address]
    assert not way.is_due(sunday)
    assert way.is_due(sunday + timedelta(days=1))


def test_an_answer_that_is_nested_too_deeply_is_refused():
    data = shows()
    site = DrawnSite(lambda *_: data, framed(rows(data)))
    site.learn(MARKS)
    data[0]["genres"] = json.loads("[" * 400 + "]" * 400)

    with pytest.raises(UnreadableDocument):
        titles(site)


def test_a_month_in_a_request_ends_with_that_month():
    site = DrawnSite(lambda *_: shows(), framed(rows(shows())), [f"{API}?year=2031&month=1"])
    way = site.learn(MARKS, now=NOW.replace(day=29))

    assert not way.is_due(NOW.replace(day=31))
    assert way.is_due(NOW.replace(month=2, day=1, hour=0))


@pytest.mark.parametrize("is_needed", [True, False])
def test_the_page_s_cookies_are_kept_only_if_they_are_needed(is_needed):
    def serve(url, payload):
        return shows() if "Cookie" in payload.headers or not is_needed else {"error": "no session"}

    site = DrawnSite(serve, framed(rows(shows())), [(API, Payload(headers={"Cookie": "visit=k3y"}))])
    way = site.learn(MARKS)

    assert ("Cookie" in way.request.series.headers) == is_needed
    assert "k3y" not in repr(way)
