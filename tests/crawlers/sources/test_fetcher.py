import base64
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from crawlers.version import __version__

DATE = "Fri, 01 Jan 2027 12:00:00 GMT"


def redirect(server, path, location, status=302):
    return server.serve(path, "", status=status, headers={"Location": location})


def with_password(url):
    return url.replace("://", "://ann:hunter%402@")


def test_a_fetch_gives_the_bytes_and_what_the_server_said_of_them(server, fetcher):
    url = server.serve("/feed", b"caf\xe9", "text/xml; charset=latin-1", headers={"ETag": '"1"', "Last-Modified": DATE})
    before = datetime.now(UTC)
    fetched = fetcher.fetch(url + "#top")
    assert (fetched.url, fetched.data, fetched.content_type) == (url, b"caf\xe9", "text/xml; charset=latin-1")
    assert (fetched.etag, fetched.last_modified, fetched.unchanged) == ('"1"', DATE, False)
    assert before <= fetched.fetched_at <= datetime.now(UTC)


def test_every_request_says_who_is_asking(server, fetcher):
    fetcher.fetch(server.serve("/feed", "rows"))
    assert [request.headers["User-Agent"] for request in server.requests] == [f"Fieldmark/{__version__}"] * 2


def test_netrc_and_proxy_settings_are_ignored(server, other_server, make_fetcher, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", other_server.url())
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    make_fetcher().fetch(server.serve("/feed", "rows"))
    assert "Authorization" not in server.requests[-1].headers
    assert other_server.requests == []


@pytest.mark.parametrize("etag", ['W/"weak"', "bare", '"a, b"', '"\xe9\x85\xff"', "\xa0odd\xa0"])
def test_validators_are_echoed_exactly(etag, server, fetcher):
    url = server.serve("/feed", "rows", headers={"ETag": etag, "Last-Modified": "last  Tuesday"})
    first = fetcher.fetch(url)
    fetcher.fetch(url, etag=first.etag, last_modified=first.last_modified)
    assert server.requests[-1].headers["If-None-Match"] == etag
    assert server.requests[-1].headers["If-Modified-Since"] == "last  Tuesday"


@pytest.mark.parametrize(("headers", "etag"), [({}, '"old"'), ({"ETag": '"new"'}, '"new"')])
def test_a_304_keeps_the_validators_that_it_does_not_replace(headers, etag, server, fetcher):
    fetched = fetcher.fetch(server.serve("/feed", "", status=304, headers=headers), etag='"old"', last_modified=DATE)
    assert (fetched.unchanged, fetched.data, fetched.etag, fetched.last_modified) == (True, b"", etag, DATE)


def test_a_new_document_without_validators_drops_the_old_ones(server, fetcher):
    fetched = fetcher.fetch(server.serve("/feed", "rows", content_type=None), etag='"old"', last_modified=DATE)
    assert (fetched.etag, fetched.last_modified, fetched.content_type) == ("", "", None)


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        *[(401, "forbidden"), (403, "forbidden"), (404, "not_found"), (410, "not_found"), (451, "forbidden")],
        *[(500, "server"), (503, "server"), (204, "status"), (206, "status"), (302, "status"), (400, "status")],
    ],
)
def test_an_answer_without_a_whole_document_is_a_failure(status, kind, server, failure):
    error = failure(with_password(server.serve("/feed", "", status=status)))
    assert (error.kind, error.retry_after) == (kind, None)
    assert f"{status})" in str(error)
    assert "hunter" not in repr(error)


def test_a_304_that_was_not_asked_for_is_a_failure(server, failure):
    assert failure(server.serve("/feed", "", status=304)).kind == "status"


def test_a_304_from_a_host_that_got_no_validators_is_a_failure(server, other_server, failure):
    url = redirect(server, "/feed", other_server.serve("/feed", "", status=304))
    assert failure(url, etag='"1"').kind == "status"


def test_only_web_addresses_are_fetched(failure, tmp_path):
    assert failure((tmp_path / "feed.xml").as_uri()).kind == "address"


def test_an_unknown_name_is_a_dns_failure(failure, monkeypatch):
    def unknown(*args, **kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    error = failure("http://venue.test/feed")
    assert error.kind == "dns"
    assert "venue.test" in str(error)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_relative_redirects_are_followed_to_the_final_address(status, server, fetcher):
    redirect(server, "/new/start", "../feeds/all?x=1#top", status)
    final = server.serve("/feeds/all?x=1", "rows")
    assert fetcher.fetch(redirect(server, "/old", "/new/start", status)).url == final


@pytest.mark.parametrize(("location", "path"), [(b"/caf\xc3\xa9 1", "/caf%C3%A9%201"), (b"/caf\xe9", "/caf%E9")])
def test_a_location_that_is_not_ascii_goes_back_as_the_same_bytes(location, path, server, fetcher):
    server.serve(path, "rows")
    assert fetcher.fetch(redirect(server, "/old", location.decode("latin-1"))).data == b"rows"


@pytest.mark.parametrize("location", ["file:///feed.xml", "ftp://127.0.0.1/feed", "http://[broken/"])
def test_a_redirect_must_lead_to_a_web_address(location, server, failure):
    assert failure(redirect(server, "/feed", location)).kind == "redirects"


def test_redirects_are_followed_up_to_the_limit_and_no_further(server, make_fetcher, failure):
    server.serve("/0", "rows")
    for hop in (1, 2, 3):
        redirect(server, f"/{hop}", f"/{hop - 1}")
    fetcher = make_fetcher(max_redirects=2)
    assert fetcher.fetch(server.url("/2")).data == b"rows"
    assert failure(server.url("/3"), fetcher).kind == "redirects"


def test_the_body_of_a_redirect_is_not_waited_for(server, make_fetcher):
    def endless_redirect(exchange):
        exchange.send_raw(b"HTTP/1.1 302 Found\r\nLocation: /feed\r\nContent-Length: 999999\r\n\r\n")
        exchange.pause()

    server.serve("/feed", "rows")
    assert make_fetcher(total_time=5).fetch(server.route("/old", endless_redirect)).data == b"rows"


def test_the_password_follows_a_redirect_on_the_same_host(server, fetcher):
    final = server.serve("/feed", "rows")
    fetched = fetcher.fetch(with_password(redirect(server, "/old", final)))
    headers = server.requests[-1].headers
    assert headers["Authorization"] == "Basic " + base64.b64encode(b"ann:hunter@2").decode()
    assert fetched.url == final


def test_the_password_and_validators_do_not_follow_a_redirect_to_another_host(server, other_server, fetcher):
    url = redirect(server, "/feed", other_server.serve("/feed", "rows"))
    fetcher.fetch(with_password(url), etag='"1"', last_modified=DATE)
    sent = {name for request in other_server.requests for name in request.headers}
    assert sent == {"Host", "User-Agent", "Accept", "Accept-Encoding"}


def test_a_cookie_lasts_for_one_fetch(server, fetcher):
    def wants_cookie(exchange):
        if exchange.headers["Cookie"] == "seen=1":
            exchange.respond("rows")
        else:
            exchange.respond(status=302, headers={"Location": "/feed", "Set-Cookie": "seen=1"})

    url = server.route("/feed", wants_cookie)
    assert [fetcher.fetch(url).data for _ in range(2)] == [b"rows"] * 2
    assert server.paths.count("/feed") == 4


def test_threads_that_share_a_fetcher_each_get_their_own_document(server, fetcher):
    urls = [server.serve(f"/{number}", str(number) * 1000) for number in range(100)]
    with ThreadPoolExecutor(8) as pool:
        bodies = [fetched.data.decode() for fetched in pool.map(fetcher.fetch, urls)]
    assert bodies == [str(number) * 1000 for number in range(100)]
