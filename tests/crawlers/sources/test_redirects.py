"""Where validators go in a chain of redirects, and which redirects count as a move."""

import pytest

from crawlers.sources import clean_address, with_credentials_of

DATE = "Fri, 01 Jan 2027 12:00:00 GMT"


def redirect(server, path, location, status=302):
    return server.serve(path, "", status=status, headers={"Location": location})


def edition(server, path):
    """Every edition has the same validators, as files do that were deployed together."""

    def answer(exchange):
        if exchange.headers["If-None-Match"] or exchange.headers["If-Modified-Since"]:
            exchange.respond(status=304)
        else:
            exchange.respond(path, headers={"ETag": '"1"', "Last-Modified": DATE})

    return server.route(path, answer)


def again(fetcher, url, earlier):
    return fetcher.fetch(url, etag=earlier.etag, last_modified=earlier.last_modified, validators_from=earlier.url)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
@pytest.mark.parametrize("new", ["/spring", "/winter?page=2"])
def test_a_redirects_new_target_gets_no_validators(status, new, server, fetcher):
    url = redirect(server, "/latest", edition(server, "/winter"), status)
    winter = fetcher.fetch(url)
    redirect(server, "/latest", edition(server, new), status)
    assert again(fetcher, url, winter).data == new.encode()


def test_validators_are_taken_to_be_those_of_the_address_asked_for(server, fetcher):
    url = redirect(server, "/latest", edition(server, "/spring"))
    assert fetcher.fetch(url, etag='"1"', last_modified=DATE).data == b"/spring"


def test_an_address_that_stops_redirecting_gets_no_validators_of_its_old_target(server, fetcher):
    url = redirect(server, "/latest", edition(server, "/winter"))
    winter = fetcher.fetch(url)
    edition(server, "/latest")
    assert again(fetcher, url, winter).data == b"/latest"


def test_validators_reach_the_address_that_gave_them_on_any_host(server, other_server, fetcher):
    url = redirect(server, "/latest", edition(other_server, "/winter"))
    second = again(fetcher, url, fetcher.fetch(url))
    assert (second.unchanged, second.etag, second.url) == (True, '"1"', other_server.url("/winter"))
    assert not any(request.headers["If-None-Match"] for request in server.requests)


@pytest.mark.parametrize(
    ("statuses", "moves"),
    [((), 0), ((301,), 1), ((308, 301), 2), ((302,), 0), ((303,), 0), ((307, 301), 0), ((301, 302, 301), 1)],
)
def test_an_address_has_moved_as_far_as_only_lasting_redirects_lead(statuses, moves, server, fetcher):
    for hop, status in enumerate(statuses):
        redirect(server, f"/{hop}", f"/{hop + 1}", status)
    server.serve(f"/{len(statuses)}", "rows")
    fetched = fetcher.fetch(server.url("/0").replace("://", "://ann:hunter2@"))
    assert fetched.moved_to == (server.url(f"/{moves}") if moves else "")


def test_a_detour_for_a_cookie_is_no_move(server, fetcher):
    def wants_cookie(exchange):
        if exchange.headers["Cookie"]:
            exchange.respond("rows")
        else:
            exchange.respond(status=301, headers={"Location": "/consent"})

    server.serve("/consent", "", status=302, headers={"Location": "/feed", "Set-Cookie": "seen=1"})
    assert fetcher.fetch(server.route("/feed", wants_cookie)).moved_to == ""


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://venue.test/2?a=1", "https://ann:pw@venue.test/2?a=1"),
        ("https://bob:own@venue.test/2", "https://bob:own@venue.test/2"),
        ("http://venue.test/2", "http://venue.test/2"),
        ("https://venue.test:8443/2", "https://venue.test:8443/2"),
        ("https://www.venue.test/2", "https://www.venue.test/2"),
    ],
)
def test_a_password_is_lent_only_within_its_origin(url, expected):
    assert with_credentials_of(url, "https://ann:pw@venue.test/1") == expected


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("webcals://venue.test/a.ics", "https://venue.test/a.ics"),
        (" WebCalS://localhost:8443/a.ics", "https://localhost:8443/a.ics"),
        ("webcals://https://venue.test/a.ics", "https://venue.test/a.ics"),
    ],
)
def test_webcals_is_https(pasted, expected):
    assert clean_address(pasted) == expected
