"""A page's scripts reach nothing that a fetch may not, and the source's secrets stay at its origin."""

import select
import shutil
import socket
import time
from base64 import b64encode
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from crawlers.sources import FetchError, Source
from crawlers.sources.request import SourceRequest
from tests.support.browsing import BROWSERS
from tests.support.scripted import SHOWS, serve_data, serve_page, text_of, visit

# Each way has a socket of its own, at HOST. So even a connection without a request shows.
WAYS = {
    "fetch": 'fetch("http://HOST/", {mode: "no-cors"})',
    "request object": 'const request = new XMLHttpRequest(); request.open("GET", "http://HOST/"); request.send()',
    "redirect": 'fetch("/to?HOST", {mode: "no-cors"})',
    "beacon": 'navigator.sendBeacon("http://HOST/", "x")',
    "event stream": 'new EventSource("http://HOST/")',
    "web socket": 'new WebSocket("ws://HOST/")',
    "script": 'add("script", {src: "http://HOST/"})',
    "picture": 'add("img", {src: "http://HOST/"})',
    "style sheet": 'add("link", {rel: "stylesheet", href: "http://HOST/"})',
    "frame": 'add("iframe", {src: "http://HOST/"})',
    "form": 'add("iframe", {name: "f"}); add("form", {action: "http://HOST/", method: "post", target: "f"}).submit()',
    "pop-up": 'add("a", {href: "http://HOST/", target: "_blank"}).click()',
    "prefetch": 'add("link", {rel: "prefetch", href: "http://HOST/"})',
    "speculation rules": """add("script", {type: "speculationrules",
        textContent: JSON.stringify({prefetch: [{source: "list", urls: ["http://HOST/"]}]})})""",
    "worker": 'new Worker("/worker.js?HOST")',
    "shared worker": 'new SharedWorker("/worker.js?HOST")',
    # Playwright blocks service workers by replacing this method, which a page can undo.
    "service worker": 'ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/worker.js?HOST")',
    "WebRTC over TCP": 'call("turn:HOST?transport=tcp")',
    "WebRTC over UDP": 'call("stun:HOST")',
    "WebTransport over UDP": 'new WebTransport("https://HOST/")',
}
HELPERS = """
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const call = (urls) => {
  const connection = new RTCPeerConnection({iceServers: [{urls, username: "u", credential: "c"}]});
  (window.calls ??= []).push(connection, connection.createDataChannel("c"));
  connection.setLocalDescription();
};
setTimeout(() => add("p", {textContent: "Tried everything"}), 1500);
"""


@pytest.fixture
def private_sockets():
    with ExitStack() as stack:
        sockets = {}
        for way in WAYS:
            kind = socket.SOCK_DGRAM if way.endswith("UDP") else socket.SOCK_STREAM
            sockets[way] = stack.enter_context(socket.socket(socket.AF_INET, kind))
            sockets[way].bind(("127.0.0.1", 0))
            sockets[way].setblocking(False)
            if kind == socket.SOCK_STREAM:
                sockets[way].listen()
        yield sockets


def reached(sockets):
    ready, _, _ = select.select(sockets.values(), [], [], 0)
    return {way for way, listener in sockets.items() if listener in ready}


def test_a_script_reaches_no_private_host_in_any_way_that_an_ordinary_browser_does(server, private_sockets):
    def query(exchange):
        return exchange.path.partition("?")[2]

    server.route("/to", lambda exchange: exchange.respond(status=302, headers={"Location": f"//{query(exchange)}/"}))
    server.route(
        "/worker.js", lambda exchange: exchange.respond(f'fetch("http://{query(exchange)}/")', "text/javascript")
    )
    attempts = [
        "try { " + script.replace("HOST", f"127.0.0.1:{private_sockets[way].getsockname()[1]}") + " } catch {}"
        for way, script in WAYS.items()
    ]
    url = serve_page(server, "\n".join([HELPERS, *attempts]))

    with visit(url, server) as session:
        assert "Tried everything" in text_of(session.fetch_source())
    assert reached(private_sockets) == set()

    # The control resolves no name and announces none, so it too stays on this machine.
    arguments = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-features=WebRtcHideLocalIpsWithMdns",
        "--allow-loopback-in-peer-connection",
    ]
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=arguments).new_page()
        page.goto(url, wait_until="commit")
        give_up_at = time.monotonic() + 20
        while reached(private_sockets) != set(WAYS) and time.monotonic() < give_up_at:
            page.wait_for_timeout(100)
    assert reached(private_sockets) == set(WAYS)


def test_a_sources_secrets_go_only_to_its_own_origin(server, other_server):
    serve_data(server)
    serve_data(other_server, "/open.json", headers={"Access-Control-Allow-Origin": "*"})
    server.serve("/away", "", status=302, headers={"Location": other_server.url("/moved")})
    script = f"""load("/shows.json");
    for (const address of ["/away", "{other_server.url("/open.json")}"]) fetch(address, {{credentials: "include"}})"""
    url = serve_page(server, script, headers={"Set-Cookie": "visit=secret; HttpOnly"})
    request = SourceRequest(headers=(("X-Key", "secret"), ("Cookie", "given=secret")))

    with visit(
        Source(url.replace("//", "//me:secret@"), request=request, browser=True), server, other_server
    ) as session:
        assert SHOWS[0]["title"] in text_of(session.fetch_source())

    [own] = [seen.headers for seen in server.requests if seen.path == "/shows.json"]
    assert (own["X-Key"], own["Cookie"]) == ("secret", "given=secret; visit=secret")
    assert own["Authorization"] == f"Basic {b64encode(b'me:secret').decode()}"
    assert sorted(other_server.paths) == ["/moved", "/open.json"]
    for seen in other_server.requests:
        assert not {"X-Key", "Cookie", "Authorization"} & set(seen.headers)


def test_where_a_script_sends_the_visitor_is_judged_like_any_page(server, other_server, tmp_path):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /closed", "text/plain")
    secret = tmp_path / "secret.txt"
    secret.write_text("on disk")
    reads_file = f"""fetch("{secret.as_uri()}").then((answer) => answer.text())
    .then((text) => document.body.append(text));
    alert("Hello"); confirm("Sure?"); location = "{secret.as_uri()}"; draw({SHOWS})"""

    with visit(server.url(), server) as session:
        for target, kind in {"/closed": "robots", other_server.url(): "private", "/gone": "not_found"}.items():
            with pytest.raises(FetchError) as raised:
                session.fetch(serve_page(server, f'location = "{target}"'))
            assert raised.value.kind == kind
        text = text_of(session.fetch(serve_page(server, reads_file)))

    assert SHOWS[0]["title"] in text
    assert "on disk" not in text
    assert "/closed" not in server.paths
    assert not other_server.requests
