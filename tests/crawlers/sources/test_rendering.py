"""What a rendering gives: the page as it stands, and the data that it fetched."""

import json

from crawlers.formats import read
from tests.support.scripted import SHOWS, serve_data, serve_page, visit


def text_of(fetched):
    return read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at).page.text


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
