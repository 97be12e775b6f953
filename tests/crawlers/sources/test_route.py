import socket

import pytest

from crawlers.errors import FieldmarkError
from crawlers.sources import Session, Source
from crawlers.sources.route import Proxy
from tests.support.proxy import ProxyServer
from tests.support.scripted import SHOWS, serve_data, serve_page


@pytest.fixture(params=["http", "https"])
def site(request):
    site = request.getfixturevalue("server" if request.param == "http" else "tls_server")
    site.serve("/feed", "rows")
    return site


@pytest.fixture
def proxy(site):
    with ProxyServer(site.port, credentials="desk:p@ss word") as proxy:
        yield proxy


@pytest.fixture
def make_proxied(proxy, make_fetcher):
    def make(private_hosts=("127.0.0.1", "::1"), password="p%40ss%20word"):
        return make_fetcher(private_hosts, proxy=f"http://desk:{password}@{proxy.host}")

    return make


def resolve(monkeypatch, name, ips):
    look_up = socket.getaddrinfo

    def fake_look_up(host, port, *others, **options):
        if host != name:
            return look_up(host, port, *others, **options)
        if not ips:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, port)) for ip in ips]

    monkeypatch.setattr(socket, "getaddrinfo", fake_look_up)


def test_every_request_goes_through_the_proxy_and_its_password_stays_there(site, proxy, make_proxied):
    assert make_proxied().fetch(site.url("/feed?a=1")).data == b"rows"
    if site.scheme == "http":
        assert proxy.asked == [f"GET {site.url('/robots.txt')}", f"GET {site.url('/feed?a=1')}"]
    else:
        assert proxy.asked == [f"CONNECT localhost:{site.port}"]
    assert site.paths == ["/robots.txt", "/feed?a=1"]
    assert not any("Proxy-Authorization" in request.headers for request in site.requests)


def test_the_guard_judges_the_destination_and_not_the_proxy(site, proxy, make_proxied, failure):
    assert failure(site.url("/feed"), make_proxied([proxy.host])).kind == "private"
    assert proxy.asked == []
    assert make_proxied([f"{site.host}:{site.port}"]).fetch(site.url("/feed")).data == b"rows"


def test_every_address_of_a_name_must_be_permitted(site, proxy, make_proxied, failure, monkeypatch):
    resolve(monkeypatch, "localhost", ["127.0.0.1", "127.0.0.2"])
    assert failure(f"{site.scheme}://localhost:{site.port}/feed", make_proxied()).kind == "private"
    assert proxy.asked == []


def test_a_name_that_only_the_proxy_knows_must_be_listed(site, make_proxied, failure, monkeypatch):
    resolve(monkeypatch, "localhost", [])
    url = f"{site.scheme}://localhost:{site.port}/feed"
    assert "only the proxy can look it up" in str(failure(url, make_proxied()))
    assert make_proxied(["localhost"]).fetch(url).data == b"rows"


def test_a_wrong_password_is_named_and_not_taken_for_a_missing_robots_txt(site, hosts, make_proxied, failure):
    error = failure(site.url("/feed"), make_proxied(password="mistyped"))
    assert "wants a name and password" in str(error)
    assert "mistyped" not in str(error)
    assert hosts.robots(site.url("")) is None


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "wants a name and password"), (403, "refuses to connect to"), (503, "cannot reach")]
)
def test_the_refusal_of_a_proxy_is_not_blamed_on_the_site(status, cause, site, proxy, make_proxied, failure):
    proxy.refusal = status
    assert f"The proxy at {proxy.host} {cause}" in str(failure(site.url("/feed"), make_proxied()))


def test_a_proxy_that_is_down_is_never_gone_around(site, make_fetcher, failure):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        fetcher = make_fetcher(["127.0.0.1", "::1"], proxy=f"127.0.0.1:{reserved.getsockname()[1]}")
        assert "does not answer" in str(failure(site.url("/feed"), fetcher))
    assert site.requests == []


def test_the_requests_of_scripts_go_through_the_proxy_too(server, make_fetcher):
    url = serve_page(server, 'load("/shows.json")')
    serve_data(server)
    with ProxyServer(server.port) as proxy:
        with Session(Source(url, browser=True), make_fetcher(proxy=proxy.host)) as session:
            assert SHOWS[0]["title"].encode() in session.fetch_source().data
        assert proxy.asked == [f"GET {server.url(path)}" for path in server.paths]


@pytest.mark.parametrize("text", ["socks5://a:hidden@proxy:1080", "http://a:hid/den@proxy", "http://a:12#hid@proxy"])
def test_a_bad_setting_is_refused_without_quoting_it(text):
    with pytest.raises(FieldmarkError, match="FIELDMARK_PROXY must look like") as raised:
        Proxy.parse(text)
    assert "hid" not in str(raised.value)


@pytest.mark.parametrize(
    ("status", "body", "headers"),
    [
        (403, "<title>Just a moment...</title>", {}),
        (503, "<p>Checking your browser", {}),
        (403, "", {"cf-mitigated": "challenge"}),
    ],
)
def test_a_bot_wall_is_named(status, body, headers, server, failure):
    assert "check against robots" in str(failure(server.serve("/feed", body, "text/html", status, headers)))
