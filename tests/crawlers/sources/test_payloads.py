"""Methods, bodies, headers and cookies, and where they may go."""

import gzip

import pytest

from crawlers.sources import FetchError, Payload
from crawlers.sources.headers import new_cookie_jar

SEARCH = Payload("POST", b"q=1", {"Content-Type": "application/x-www-form-urlencoded", "X-Key": "secret"})


def redirect(server, path, location, status=302):
    return server.serve(path, "", status=status, headers={"Location": location})


def test_a_post_is_sent_with_its_body_and_headers_and_is_never_conditional(server, fetcher):
    url = server.serve("/search", "rows", status=201, headers={"Link": "</2>; rel=next", "Set-Cookie": "a=1"})
    fetched = fetcher.fetch(url, payload=SEARCH, etag='"1"')
    seen = server.requests[-1]
    assert (seen.method, seen.body, seen.headers["X-Key"]) == ("POST", b"q=1", "secret")
    assert not seen.headers["If-None-Match"]
    assert (fetched.data, fetched.status, fetched.headers["link"]) == (b"rows", 201, "</2>; rel=next")
    assert "set-cookie" not in fetched.headers
    assert not server.requests[0].headers["X-Key"], "robots.txt needs no secret"


@pytest.mark.parametrize(("status", "method"), [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")])
def test_a_redirect_treats_a_post_as_browsers_do(status, method, server, fetcher):
    fetched = fetcher.fetch(redirect(server, "/search", server.serve("/results", "rows"), status), payload=SEARCH)
    seen = server.requests[-1]
    assert (seen.method, seen.headers["X-Key"]) == (method, "secret")
    assert bool(seen.body) == bool(seen.headers["Content-Type"]) == (method == "POST")
    assert bool(fetched.moved_to) == (status == 308)


def test_a_post_that_became_a_get_stays_one(server, fetcher):
    second = redirect(server, "/2", server.serve("/3", "rows"), 307)
    fetcher.fetch(redirect(server, "/1", second, 303), payload=SEARCH)
    assert (server.requests[-1].method, server.requests[-1].body) == ("GET", b"")


def test_headers_and_cookies_stay_at_their_origin_and_do_not_move_with_it(server, other_server, fetcher):
    headers = {"Location": other_server.serve("/feed", "rows"), "Set-Cookie": "session=1"}
    url = server.serve("/feed", "", status=301, headers=headers)
    fetched = fetcher.fetch(url, payload=Payload(headers={"X-Key": "secret", "Cookie": "given=1"}))
    assert (fetched.data, fetched.moved_to) == (b"rows", "")
    assert not any(seen.headers["X-Key"] or seen.headers["Cookie"] for seen in other_server.requests)


def test_a_body_is_not_passed_on_to_another_origin(server, other_server, fetcher):
    with pytest.raises(FetchError, match="where its form may not go"):
        fetcher.fetch(redirect(server, "/search", other_server.url("/search"), 307), payload=SEARCH)
    assert not other_server.requests


def test_a_jar_outlasts_a_fetch_and_renews_a_given_cookie(server, fetcher):
    jar = new_cookie_jar()
    url = server.serve("/feed", "rows", headers={"Set-Cookie": "session=new"})
    for _ in range(2):
        fetcher.fetch(url, payload=Payload(headers={"cookie": "session=old; city=Gent"}), cookies=jar)
    assert [seen.headers["Cookie"] for seen in server.requests[-2:]] == [
        "session=old; city=Gent",
        "city=Gent; session=new",
    ]


@pytest.mark.parametrize(
    "payload",
    [
        Payload(headers={"X-Key": "secret\r\nX-Other: 1"}),
        Payload(headers={"X-Key: secret\r\nX-Other": "1"}),
        Payload("GET /secret HTTP/1.1\r\n"),
    ],
)
def test_nothing_can_add_a_line_to_a_request(payload, server, failure):
    error = failure(server.serve("/feed", "rows"), payload=payload)
    assert (error.kind, server.paths) == ("request", ["/robots.txt"])
    assert "secret" not in str(error)


def test_fieldmark_always_says_who_it_is(server, fetcher):
    given = {"user-agent": "Mozilla/5.0", "Sec-CH-UA": "Chrome", "Host": "other.test", "accept": "text/csv", "A": "€"}
    fetcher.fetch(server.serve("/feed", "rows"), payload=Payload(headers=given))
    headers = server.requests[-1].headers
    assert headers["User-Agent"].startswith("Fieldmark/")
    assert (headers["Sec-CH-UA"], headers["Host"]) == (None, f"127.0.0.1:{server.port}")
    assert headers.get_all("Accept") == ["text/csv"]


@pytest.mark.parametrize("status", [200, 302, 404, 429])
def test_one_exchange_gives_any_answer_with_its_body(status, server, fetcher):
    headers = {"Location": "/elsewhere", "Content-Encoding": "gzip"}
    response = fetcher.exchange(server.serve("/a", gzip.compress(b"why"), status=status, headers=headers))
    assert (response.status, response.body, server.paths[-1]) == (status, b"why", "/a")


def test_one_exchange_obeys_robots_unless_told_and_the_guard_and_limits_always(server, fetcher, make_fetcher):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /")
    url = server.serve("/a", "rows")
    assert fetcher.exchange(url, obeys_robots=False, waits=False).body == b"rows"
    refused = [
        ("robots", fetcher, {}),
        ("too_large", fetcher, {"obeys_robots": False, "max_bytes": 2}),
        ("private", make_fetcher(private_hosts=()), {"obeys_robots": False, "waits": False}),
    ]
    for kind, using, options in refused:
        with pytest.raises(FetchError) as raised:
            using.exchange(url, **options)
        assert raised.value.kind == kind


def test_an_exception_to_robots_covers_one_address_and_not_where_it_redirects(server, fetcher, failure):
    server.serve("/robots.txt", "User-agent: *\nDisallow: /")
    url = server.serve("/a.ics", "rows")
    assert fetcher.fetch(url, robots_exception=url).data == b"rows"
    assert failure(f"{url}?other", robots_exception=url).kind == "robots"
    redirect(server, "/a.ics", server.serve("/b.ics", "rows"))
    assert "use the address that it ends up at" in str(failure(url, robots_exception=url))
