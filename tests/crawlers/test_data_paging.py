"""Following a list of data over its pages, against a real server."""

import json
import re
from dataclasses import replace
from itertools import count
from uuid import uuid4

import pytest

import crawlers
from crawlers.gathering.following import follow_list
from crawlers.gathering.gatherer import Gatherer
from crawlers.pages.next_link import NextLink
from crawlers.paging.parameters import PageRequest
from crawlers.source_definition import parse_request
from crawlers.sources import Fetcher, Session, Source
from crawlers.sources.politeness import MemoryHostStore
from tests.support.api import Api, events
from tests.support.server import SourceServer

ALL = events(11)
SIZE = 4
TOTAL = len(ALL)


@pytest.fixture
def server():
    with SourceServer() as started:
        yield started


def at(offset):
    return ALL[int(offset) : int(offset) + SIZE]


def page(number, first=1):
    return at(max(0, int(number) - first) * SIZE)


def token(after):
    """The cursor for the page that follows the one at a cursor."""
    offset = place(after) + SIZE
    return f"c/{offset}+==" if offset < TOTAL else None


def place(cursor):
    return int(cursor[2:-3]) if cursor else 0


def follow(server, answer, address="", request=None, link=NextLink("", ""), known=()):  # noqa: B008 (frozen)
    api = Api(server, answer)
    for number in range(6):
        server.route(f"/api/events/page/{number}", api.respond)
    source = Source(api.url + address, request=parse_request(request or {}))
    fetcher = Fetcher(MemoryHostStore(), private_hosts=["127.0.0.1"], host_delay=0)
    gatherer = Gatherer(Session(source, fetcher), known)
    first = gatherer.first_page()
    shown = next(item for item in ALL if item["title"].encode() in first.fetched.data)
    extractor = crawlers.learn(first.document, [{"marks": {"title": shown["title"]}}])
    listing = follow_list(gatherer, first, replace(extractor, next_link=link))
    fetcher.close()
    return listing, len(api.requests)


def titles(listing):
    return [row.parts["title"] for row in listing.document.rows]


def with_next_address(asked):
    number = int(asked.get("page", 1))
    return {"count": TOTAL, "next": f"http://backend:8000/api/events?page={number + 1}" * (number < 3) or None} | {
        "results": page(number)
    }


def with_link_header(asked):
    number = int(asked.get("s", 1))
    link = '</api/events?s=1>; rel="first"' + f', </api/events?s={number + 1}>; rel="next"' * (number < 3)
    return page(number), 200, {"Link": link}


def with_related_links(asked):
    offset = int(asked.get("o", 0))
    links = [{"rel": "self", "href": "?o=0"}] + [{"rel": "next", "href": f"?o={offset + SIZE}"}] * (offset < 8)
    return {"links": links, "features": at(offset)}


def as_wordpress(asked):
    if int(asked.get("page", 1)) > 3:
        return {"code": "rest_post_invalid_page_number"}, 400, {}
    return page(asked.get("page", 1))


def as_connection(variables):
    after = variables.get("after")
    venues = {"edges": [{"node": {"name": "Foyer"}}], "pageInfo": {"hasNextPage": False, "endCursor": "v"}}
    info = {"hasNextPage": bool(token(after)), "endCursor": token(after) or "last"}
    return {"data": {"venues": venues, "events": {"nodes": at(place(after)), "pageInfo": info}}}


def after_the_last_id(asked):
    offset = [None, *(str(item["id"]) for item in ALL)].index(asked.get("starting_after"))
    return {"data": at(offset), "has_more": offset + SIZE < TOTAL}


def as_xml(asked):
    items = "".join(f"<event><title>{one['title']}</title><at>{one['start']}</at></event>" for one in page(asked["p"]))
    return f'<?xml version="1.0"?><result total="{TOTAL}"><events>{items}</events></result>'


def in_a_page(asked):
    number = int(asked.get("older", 1))
    link = f'<a href="?older={number + 1}">Older ›</a>' * (number < 3)
    return f"<!doctype html>{link}<script>window.state = {json.dumps({'events': page(number)})}</script>"


QUERY = "query Events($after: String) { events(first: 4, after: $after) { nodes { title } } }"

# The answer, the rest of the address, the request, and how many requests it may take.
SERVICES = {
    "next address under another name": (with_next_address, "", None, 3),
    "link header": (with_link_header, "", None, 3),
    "list of links": (with_related_links, "", None, 3),
    "page": (lambda asked: {"items": page(asked["page"]), "total": TOTAL}, "?page=1", None, 3),
    "page from 0": (lambda asked: {"items": page(asked["page"], 0), "totalPages": 3}, "?page=0", None, 3),
    "page 0 taken for 1": (lambda asked: {"items": page(asked["page"]), "total": TOTAL}, "?page=0", None, 4),
    "no parameter, from 0": (lambda asked: page(asked.get("page", 0), 0), "", None, 4),
    "no parameter, 400 past the end": (as_wordpress, "?per_page=4", None, 5),
    "the last page again past the end": (lambda asked: page(min(3, int(asked["seite"]))), "?seite=1", None, 4),
    "in the path": (lambda asked: page(asked["path"][-1]), "/page/1", None, 4),
    "in brackets": (lambda asked: {"data": page(asked.get("page[number]", 1))}, "?page%5Bsize%5D=4", None, 8),
    "unknown name": (lambda asked: {"rader": page(asked["blad"]), "antal": TOTAL}, "?blad=1", None, 6),
    "offset": (lambda asked: {"hits": at(asked["offset"])}, "?offset=0&limit=100", None, 4),
    "offset from 1": (lambda asked: at(int(asked["startIndex"]) - 1), "?startIndex=1", None, 4),
    "offset that is repeated": (
        lambda asked: {"data": at(asked.get("skip", 0)), "meta": {"skip": 0, "count": TOTAL}},
        "",
        None,
        3,
    ),
    "range": (lambda asked: ALL[int(asked["_start"]) : int(asked["_end"])], "?_start=0&_end=4", None, 4),
    "groups": (
        lambda asked: {
            "total": 6,
            "days": [{"events": ALL[2 * day :][:2]} for day in range(6)][int(asked["skip"]) :][:2],
        },
        "?skip=0",
        None,
        3,
    ),
    "totals first": (lambda asked: [{"page": 1, "pages": 3}, page(asked.get("page", 1))], "", None, 4),
    "nothing past the end": (lambda asked: page(asked["page"]) or "null", "?page=1", None, 4),
    "in a page with a next link": (in_a_page, "", None, 3),
    "count of the page": (lambda asked: {"count": SIZE, "rows": at(asked["$skip"])}, "?$skip=0", None, 4),
    "next page number": (
        lambda asked: {"data": page(asked.get("page", 1)), "next_page": {"2": 3, "3": None}.get(asked.get("page"), 2)},
        "",
        None,
        3,
    ),
    "token": (
        lambda asked: {"items": at(place(asked.get("pageToken"))), "nextPageToken": token(asked.get("pageToken"))},
        "",
        None,
        3,
    ),
    "last id": (after_the_last_id, "", None, 7),
    "xml": (as_xml, "?p=1", None, 3),
    "form": (
        lambda asked: {"recordsTotal": 90, "recordsFiltered": TOTAL, "data": at(asked["form"]["start"])},
        "",
        {"form": {"draw": "1", "start": "0", "length": "4"}},
        3,
    ),
    "json": (
        lambda asked: {"hits": {"total": {"value": TOTAL}, "hits": at(asked["json"].get("from", 0))}},
        "",
        {"json": {"query": {"match_all": {}}, "size": 4}},
        7,
    ),
    "query inside json": (
        lambda asked: {"results": [{"nbPages": 3, "hits": page(asked["json"]["requests"][0]["params"][-1], 0)}]},
        "",
        {"json": {"requests": [{"indexName": "events", "params": "hitsPerPage=4&page=0"}]}},
        3,
    ),
    "graphql": (lambda asked: as_connection(asked["json"].get("variables", {})), "", {"json": {"query": QUERY}}, 3),
    "graphql in the address": (
        lambda asked: as_connection(json.loads(asked["variables"])),
        "?variables=%7B%22first%22%3A4%7D",
        None,
        5,
    ),
    "graphql argument": (
        lambda asked: {"data": {"events": at(re.search(r"skip: (\d+)", asked["json"]["query"])[1])}},
        "",
        {"json": {"query": "{ events(limit: 4, skip: 0) { title } }"}},
        4,
    ),
}


@pytest.mark.parametrize("name", SERVICES)
def test_a_list_is_followed_to_its_end(server, name):
    answer, address, request, most_requests = SERVICES[name]
    listing, requests = follow(server, answer, address, request)
    assert titles(listing) == [item["title"] for item in ALL]
    assert (listing.broke_off, listing.dead_end, listing.is_capped, listing.shortfall) == ("", "", False, 0)
    assert requests <= most_requests


def test_the_way_that_led_on_last_time_is_tried_first(server):
    listing, _ = follow(server, after_the_last_id)
    server.requests.clear()
    _, requests = follow(server, after_the_last_id, known=[page.address for page in listing.pages])
    assert requests == 3


def test_a_definition_can_name_the_parameter(server):
    listing, _ = follow(server, lambda asked: page(asked.get("blad", 1)), link=NextLink("blad", ""))
    assert len(titles(listing)) == TOTAL


@pytest.mark.parametrize(
    "volatile", [{"views": count().__next__}, {"id": lambda: str(uuid4())}, {"x": count().__next__}]
)
def test_a_server_that_ignores_the_parameter_doubles_nothing(server, volatile):
    listing, _ = follow(server, lambda _: [item | {key: new() for key, new in volatile.items()} for item in page(1)])
    assert (len(titles(listing)), len(listing.pages), listing.broke_off) == (SIZE, 1, "")


@pytest.mark.parametrize("totals", [{"1": 9, "2": 30}, {"1": 6, "2": 6}])
def test_a_guess_that_chooses_another_list_is_not_taken(server, totals):
    def answer(asked):
        return {"total": totals[asked["venue"]], "items": page(asked["venue"])}

    listing, _ = follow(server, answer, "?venue=1")
    assert len(titles(listing)) == SIZE
    assert "records, but gave 4" in listing.broke_off


@pytest.mark.parametrize("beside", [{"total": SIZE}, {"hasMore": False}, {"totalPages": 1}, {"next": None}])
def test_an_answer_that_says_it_is_all_costs_no_guess(server, beside):
    listing, requests = follow(server, lambda _: {"items": page(1)} | beside)
    assert (requests, listing.dead_end, listing.broke_off) == (1, "", "")


def test_rows_that_move_on_to_the_next_page_come_once(server):
    def answer(asked):
        offset = max(0, int(asked["offset"]) - 1)
        return [item | {"rank": offset, "seen": offset} for item in at(offset)]

    listing, _ = follow(server, answer, "?offset=0")
    assert titles(listing) == [item["title"] for item in ALL]


@pytest.mark.parametrize(
    "failure",
    [
        ("", 500, {}),
        ("", 429, {}),
        ("", 404, {}),
        {"error": "Slow down"},
        {"items": [], "total": TOTAL},
        "<!doctype html>Oh",
    ],
)
def test_a_failing_page_breaks_the_list_off(server, failure):
    def answer(asked):
        return failure if asked["page"] == "3" else {"items": page(asked["page"]), "total": TOTAL}

    listing, _ = follow(server, answer, "?page=1")
    assert len(titles(listing)) == 8
    assert "age 3 of the list" in listing.broke_off


def test_a_missing_page_is_named_and_not_the_guesses_after_it(server):
    def answer(asked):
        return ("", 404, {}) if "k" in asked else {"items": page(1), "next": "?k=a"}

    listing, _ = follow(server, answer)
    assert "404" in listing.broke_off + listing.dead_end


def test_page_2_is_not_tried_in_place_of_a_failing_page_1(server):
    listing, _ = follow(
        server, lambda asked: ("", 500, {}) if asked.get("page") == "1" else page(asked.get("page", 0), 0)
    )
    assert len(titles(listing)) == SIZE
    assert listing.dead_end


def test_a_list_that_begins_on_a_later_page_lacks_nothing(server):
    listing, _ = follow(server, lambda asked: {"items": page(asked["page"]), "total": TOTAL}, "?page=2")
    assert (len(titles(listing)), listing.shortfall, listing.broke_off) == (7, 0, "")


def test_no_more_pages_are_read_than_allowed(server):
    listing, requests = follow(server, with_next_address, link=NextLink("", "", most_pages=2))
    assert (len(titles(listing)), listing.is_capped, listing.broke_off, requests) == (8, True, "", 2)


def test_a_next_address_at_another_site_is_not_followed(server):
    listing, _ = follow(server, lambda _: {"items": page(1), "next": f"http://localhost:{server.port}/other"})
    assert len(titles(listing)) == SIZE
    assert "/other" not in server.paths


def test_other_parameters_stay_as_they_are_spelt():
    form = parse_request({"form": {"court": ["1", "2"], "page": "1"}})
    request = PageRequest("https://example.org/e?q=a+b%2Cc&tag[]=1&tag[]=2&page=1&flag", form)
    assert request.with_parameter(("query", "page"), 2).url == request.url.replace("page=1", "page=2")
    assert request.with_parameter(("body", "page"), 2).request.body == "court=1&court=2&page=2"


def test_a_count_of_something_else_is_no_total(server):
    listing, _ = follow(server, lambda _: {"venue": {"total": 300}, "events": page(1)})
    assert (listing.shortfall, listing.broke_off) == (0, "")
