"""What a rendering gives: the page as it stands, and the data that it fetched."""

import json

import pytest

from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources.browser import tab
from tests.support.scripted import SHOWS, serve_data, serve_page, text_of, visit

pytestmark = pytest.mark.usefixtures("warm_chromium")


def test_a_page_is_given_as_it_stands_with_its_exchanges(server):
    serve_data(server)
    server.serve("/old.json", "", status=307, headers={"Location": "/shows.json"})
    script = """document.cookie = "taste=jazz";
    fetch("/old.json", {method: "POST", headers: {"X-Key": "k"}, body: "é"}).then((r) => r.json()).then(draw)"""
    url = serve_page(server, script, '<ul id="shows"></ul><img src="/a.png">', headers={"Set-Cookie": "visit=1"})

    with visit(url, server) as session:
        rendered = session.fetch_source()

    assert all(show["title"] in text_of(rendered) for show in SHOWS)
    [exchange] = rendered.exchanges
    assert (exchange.url, exchange.payload.method) == (server.url("/shows.json"), "POST")
    assert exchange.payload.body == "é".encode()
    assert exchange.payload.headers["X-Key"] == "k"
    assert json.loads(exchange.answer.data) == SHOWS
    assert server.paths == ["/robots.txt", "/", "/old.json", "/shows.json"]
    assert server.requests[-1].headers["Cookie"] == "visit=1; taste=jazz"
    assert server.requests[-1].headers["User-Agent"].startswith("Fieldmark/")
    assert {cookie.name for cookie in session.cookies} == {"visit", "taste"}


def test_shadow_roots_and_inserted_styles_are_part_of_the_page(server):
    script = """
    customElements.define("show-card", class extends HTMLElement {
      connectedCallback() {
        this.attachShadow({mode: "closed"}).innerHTML =
          '<style>:host { color: red } .key { display: none }</style><h3><slot></slot> <b class="key">17</b></h3>';
      }
    });
    const style = document.head.appendChild(document.createElement("style"));
    style.sheet.insertRule(".made-up { color: green }");
    const paragraph = document.body.appendChild(document.createElement("p"));
    paragraph.append(Object.assign(document.createElement("div"), {textContent: "Łódź"}), "Cellar");
    document.querySelector("input").setAttribute("value", "secret");"""
    body = '<show-card>Harbour Lights</show-card><p class="key">Free</p><input type=password><noscript>No JS</noscript>'

    with visit(serve_page(server, script, body), server) as session:
        source = FetchedDocument.of(session.fetch_source())

    html = source.fetched.data.decode()
    assert source.visible_text.splitlines() == ["Harbour Lights", "Free", "Łódź", "Cellar"]
    assert "<div><div>Łódź</div>Cellar</div>" in html
    assert ".made-up { color: green; }" in html
    assert "@scope (show-card) {\n:scope { color: red; }" in html
    assert 'value="secret"' not in html


def test_the_clock_is_the_crawlers_and_the_language_the_crawlers_or_the_pages(server):
    script = 'document.write(new Date("2031-03-04T19:00Z").toLocaleString([], {month: "long", hour: "2-digit"}))'
    url = server.serve("/", f'<html lang="nl-BE"><body><script>{script}</script>', "text/html")
    shown = []
    for language in ("", "de"):
        with visit(url, server, timezone="Europe/Athens") as session:
            session.language = language
            shown.append(text_of(session.fetch_source()))

    assert ["maart" in shown[0], "März" in shown[1]] == [True, True]
    assert all("21" in text for text in shown)


LATE_LISTS = {
    "slow answer": 'load("/slow")',
    "timer": 'setTimeout(() => load("/shows.json"), 700)',
    "in batches": f"{SHOWS}.forEach((show, number) => setTimeout(() => draw([show]), 150 * number))",
    "by interval": f"const rest = {SHOWS}; setInterval(() => draw(rest.splice(0, 1)), 150)",
    "polled": """const poll = setInterval(() => fetch("/job").then((answer) => answer.json()).then((shows) => {
        if (shows.length) { clearInterval(poll); draw(shows); } }), 300)""",
    "in view": """document.body.insertAdjacentHTML("afterbegin", '<p style="height: 5000px">');
        new IntersectionObserver(([seen], observer) => {
          if (seen.isIntersecting) { observer.disconnect(); load("/shows.json"); }
        }).observe(document.querySelector("#shows"))""",
    "beside a clock": """load("/shows.json");
        setInterval(() => (document.title = Date.now()), 100);
        (function frame() { requestAnimationFrame(frame); })()""",
    "beside a poll": 'load("/shows.json"); setInterval(() => fetch("/job?" + Math.random()), 50)',
    "beside open connections": 'load("/shows.json"); new EventSource("/open"); new WebSocket("/open")',
    "on another page": 'location.replace("/other")',
    "after a failure": 'load("/flaky").catch(() => setTimeout(() => load("/flaky"), 200))',
}


def test_a_list_is_waited_for_however_it_comes(server):
    serve_data(server)
    serve_page(server, 'load("/shows.json")', path="/other")
    data = json.dumps(SHOWS)
    server.route("/slow", lambda exchange: exchange.pause(0.7) and exchange.respond(data))
    server.route("/job", lambda exchange: exchange.respond(data if server.paths.count("/job") > 3 else "[]"))
    server.route(
        "/flaky", lambda exchange: exchange.respond(data if server.paths.count("/flaky") > 1 else "", status=200)
    )
    server.route("/open", lambda exchange: exchange.pause())

    with visit(server.url(), server) as session:
        for name, script in LATE_LISTS.items():
            served = session.fetch_plainly(serve_page(server, script))
            rendered = session.render(served, lambda shown: text_of(shown).count("2031"))
            assert (name, text_of(rendered).count("2031"), rendered.failures) == (name, len(SHOWS), {})


def test_what_never_ends_is_given_up_on_but_not_a_slow_part_of_the_list(server, monkeypatch):
    monkeypatch.setattr(tab, "_STILL_WITH_REQUEST", 0.3)
    monkeypatch.setattr(tab, "_RESTLESS_LOOK", 0.5)
    serve_data(server, "/shows?page=1", SHOWS[:3])
    server.route("/shows?page=2", lambda exchange: exchange.pause(2) and exchange.respond(json.dumps(SHOWS[3:])))
    server.route("/open", lambda exchange: exchange.pause())
    ticker = 'setInterval(() => document.body.append(document.createElement("hr")), 50)'
    script = f'fetch("/open"); {ticker}; load("/shows?page=1").then(() => load("/shows?page=2"))'

    with visit(server.url(), server) as session:
        served = session.fetch_plainly(serve_page(server, script))
        rendered = session.render(served, lambda shown: text_of(shown).count("2031"))

    assert text_of(rendered).count("2031") == len(SHOWS)
    assert [failure.is_missing_part for failure in rendered.failures.values()] == [False]


def test_a_failure_is_a_missing_part_only_if_a_like_request_gave_data(server):
    serve_data(server, "/ajax?action=shows&page=1")
    server.serve("/ajax", "", status=500)
    with visit(server.url(), server) as session:
        for query, is_missing_part in {"action=shows&page=2": True, "action=weather": False}.items():
            url = serve_page(server, f'load("/ajax?action=shows&page=1"); fetch("/ajax?{query}")')
            [failure] = session.fetch(url).failures.values()
            assert failure.is_missing_part == is_missing_part
