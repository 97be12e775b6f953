from concurrent.futures import ThreadPoolExecutor

import pytest

from crawlers.sources.politeness import MAX_ROBOTS_BYTES

NO_FEED = b"User-agent: *\nDisallow: /feed\n"


@pytest.mark.parametrize(
    "robots",
    [
        NO_FEED,
        b"\xef\xbb\xbf" + NO_FEED,
        b"# caf\xe9\0\r" + NO_FEED.replace(b"\n", b"\r"),
        b"User-agent: *\nAllow: /\n\nUser-agent: FIELDMARK\nDisallow: /*?page=\n",
    ],
)
def test_a_disallowed_address_is_never_requested(robots, server, failure):
    server.serve("/robots.txt", robots, "text/plain")
    assert failure(server.url("/feed?page=2")).kind == "robots"
    assert server.paths == ["/robots.txt"]


def test_rules_for_fieldmark_replace_those_for_everyone(server, fetcher):
    server.serve("/robots.txt", NO_FEED + b"\nUser-agent: Fieldmark\nDisallow: /admin\n")
    assert fetcher.fetch(server.serve("/feed", "rows")).data == b"rows"


def test_the_rules_judge_the_path_that_would_be_sent(server, failure):
    server.serve("/robots.txt", NO_FEED)
    assert failure(server.url("/open/%2e%2e/feed")).kind == "robots"


@pytest.mark.parametrize("status", [400, 401, 403, 404, 410])
def test_a_missing_or_withheld_robots_file_allows_everything(status, server, fetcher):
    server.serve("/robots.txt", NO_FEED, status=status)
    assert fetcher.fetch(server.serve("/feed", "rows")).data == b"rows"


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda exchange: exchange.respond(status=500), "server"),
        (lambda exchange: exchange.respond(status=429, headers={"Retry-After": "0"}), "busy"),
        (lambda exchange: exchange.send_raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent"), "damaged"),
    ],
)
def test_a_failing_robots_file_means_not_now(answer, kind, server, fetcher, failure):
    url = server.serve("/feed", "rows")
    server.route("/robots.txt", answer)
    assert failure(url).kind == kind
    assert server.paths == ["/robots.txt"]
    server.serve("/robots.txt", "")
    assert fetcher.fetch(url).data == b"rows"


def test_the_rules_of_every_hop_are_obeyed(server, other_server, failure):
    other_server.serve("/robots.txt", NO_FEED)
    url = server.serve("/old", "", status=301, headers={"Location": other_server.url("/feed")})
    assert failure(url).kind == "robots"
    assert other_server.paths == ["/robots.txt"]


def test_a_redirected_robots_file_counts_for_both_sites(server, other_server, failure):
    server.serve("/robots.txt", "", status=301, headers={"Location": other_server.serve("/robots.txt", NO_FEED)})
    assert failure(server.url("/feed")).kind == "robots"
    assert failure(other_server.url("/feed")).kind == "robots"
    assert other_server.paths == ["/robots.txt"]


def test_a_site_cannot_set_the_rules_of_another_by_redirecting_to_one_of_its_pages(server, other_server, fetcher):
    server.serve("/robots.txt", "", status=301, headers={"Location": other_server.serve("/notes.txt", NO_FEED)})
    fetcher.fetch(server.serve("/open", "rows"))
    assert fetcher.fetch(other_server.serve("/feed", "rows")).data == b"rows"


def test_a_robots_file_that_redirects_for_ever_allows_everything(server, fetcher):
    server.serve("/robots.txt", "", status=302, headers={"Location": "/robots.txt"})
    assert fetcher.fetch(server.serve("/feed", "rows")).data == b"rows"


def test_a_huge_robots_file_is_read_up_to_its_last_whole_line_within_the_limit(server, fetcher, failure):
    start = NO_FEED.ljust(MAX_ROBOTS_BYTES - len(b"\nDisallow: /"), b"#")
    server.serve("/robots.txt", start + b"\nDisallow: /open\n" + b"#" * MAX_ROBOTS_BYTES)
    assert failure(server.url("/feed")).kind == "robots"
    assert fetcher.fetch(server.serve("/open", "rows")).data == b"rows"


def test_the_rules_are_kept_in_the_host_book_until_they_expire(server, hosts, make_fetcher):
    url = server.serve("/feed", "rows")
    make_fetcher().fetch(url)
    make_fetcher().fetch(url)
    hosts.keep_robots(server.url(""), "", 0)
    make_fetcher().fetch(url)
    assert server.paths == ["/robots.txt", "/feed", "/feed", "/robots.txt", "/feed"]


def test_threads_share_one_download_of_the_rules(server, fetcher):
    server.route("/robots.txt", lambda exchange: exchange.pause(0.1) and exchange.respond(""))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(fetcher.fetch, [server.serve("/feed", "rows")] * 6))
    assert server.paths == ["/robots.txt"] + ["/feed"] * 6
