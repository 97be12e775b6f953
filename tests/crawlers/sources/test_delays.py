import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

DELAY = 0.1


def gaps(server):
    return [later.time - earlier.time for earlier, later in pairwise(server.requests)]


def host_of(server):
    return f"127.0.0.1:{server.port}"


def test_the_delay_holds_between_robots_redirects_and_documents(server, make_fetcher):
    url = server.serve("/old", "", status=302, headers={"Location": server.serve("/feed", "rows")})
    make_fetcher(host_delay=DELAY).fetch(url)
    assert len(gaps(server)) == 2
    assert min(gaps(server)) >= DELAY


def test_crawlers_on_one_host_queue_across_threads_and_fetchers(server, make_fetcher):
    url = server.serve("/feed", "rows")
    fetchers = [make_fetcher(host_delay=DELAY), make_fetcher(host_delay=DELAY)] * 3
    begun = time.monotonic()
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda fetcher: fetcher.fetch(url).data, fetchers)) == [b"rows"] * 6
    assert server.was_asked_at_most_every(DELAY, since=begun)


@pytest.mark.parametrize(("host_delay", "crawl_delay"), [(0, DELAY), (DELAY, 0.001)])
def test_the_longer_of_the_two_delays_holds_from_the_first_request(host_delay, crawl_delay, server, make_fetcher):
    server.serve("/robots.txt", f"User-agent: *\nCrawl-delay: {crawl_delay}\n")
    fetcher = make_fetcher(host_delay=host_delay)
    for _ in range(2):
        fetcher.fetch(server.serve("/feed", "rows"))
    assert min(gaps(server)) >= DELAY


def test_a_crawl_delay_too_long_to_wait_for_says_when_to_come_back(server, failure):
    server.serve("/robots.txt", "User-agent: *\nCrawl-delay: 600\n")
    error = failure(server.url("/feed"))
    assert (error.kind, error.retry_after) == ("busy", pytest.approx(600, abs=30))
    assert "10 minutes" in str(error)


def test_waiting_for_the_delay_does_not_count_against_the_time_limit(server, hosts, make_fetcher):
    fetcher = make_fetcher(total_time=2)
    hosts.postpone(host_of(server), 2.1)
    assert fetcher.fetch(server.serve("/feed", "rows")).data == b"rows"


def test_the_end_of_a_long_queue_is_told_to_come_back(server, hosts, make_fetcher):
    hosts.keep_robots(server.url(""), "", 60)
    fetcher = make_fetcher(host_delay=0.2, longest_wait=0.3)
    url = server.serve("/feed", "rows")
    with ThreadPoolExecutor(6) as pool:
        errors = [future.exception() for future in [pool.submit(fetcher.fetch, url) for _ in range(6)]]
    assert {error and error.kind for error in errors} == {None, "busy"}
    assert all(error.retry_after > 0 for error in errors if error)


def test_a_hanging_source_does_not_hold_up_another_on_its_host(server, fetcher):
    hanging = server.route("/hangs", lambda exchange: exchange.pause() or exchange.respond("late"))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fetcher.fetch, hanging)
        while "/hangs" not in server.paths and not slow.done():
            time.sleep(0.01)
        assert fetcher.fetch(server.serve("/feed", "rows")).data == b"rows"
        assert not slow.done()
        server.stopped.set()


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": "90"}, 90),
        (503, {"Retry-After": "90"}, 90),
        (429, {}, 60),
        (429, {"Retry-After": "soon"}, 60),
        (429, {"Retry-After": "-5"}, 60),
        (429, {"Retry-After": "9" * 5000}, 86400),
        (503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 86400),
        (503, {"Retry-After": "Mon Jan  1 12:05:00 2001", "Date": "Mon, 01 Jan 2001 12:00:00 GMT"}, 300),
    ],
)
def test_a_site_that_asks_for_a_pause_is_left_alone(status, headers, seconds, server, make_fetcher, failure):
    error = failure(server.serve("/feed", "", status=status, headers=headers))
    assert (error.kind, error.retry_after) == ("busy", seconds)
    later = failure(server.serve("/other", "rows"), make_fetcher())
    assert (later.kind, later.retry_after) == ("busy", pytest.approx(seconds, abs=30))
    assert server.paths == ["/robots.txt", "/feed"]


def test_a_retry_date_in_the_past_asks_for_no_pause(server, failure):
    url = server.serve("/feed", "", status=429, headers={"Retry-After": "Mon, 01 Jan 2001 12:00:00 GMT"})
    assert failure(url).retry_after == 0


def test_a_pause_also_stops_those_already_waiting(server, hosts, make_fetcher, failure):
    hosts.keep_robots(server.url(""), "", 60)
    fetcher = make_fetcher(host_delay=2)
    url = server.serve("/feed", "", status=429)
    with ThreadPoolExecutor(4) as pool:
        assert {error.kind for error in pool.map(lambda _: failure(url, fetcher), range(4))} == {"busy"}
    assert server.paths == ["/feed"]


def test_a_pause_is_for_one_host_only(server, other_server, fetcher, failure):
    failure(server.serve("/feed", "", status=429))
    assert fetcher.fetch(other_server.serve("/feed", "rows")).data == b"rows"
