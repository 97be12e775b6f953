"""A source's request: as a definition has it, as a session sends it, and with tokens that must be fresh."""

import json
from itertools import count

import pytest

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from crawlers.source_definition import describe_request, parse_request
from crawlers.sources import FetchError, Session, Source
from crawlers.sources.curl import parse_curl


def defined(**keys):
    return parse_definition(json.dumps({"name": "a", "url": "https://venue.test/", **keys}).encode())


@pytest.mark.parametrize(
    ("given", "content_type", "body"),
    [
        ({"json": {"z": [1, None], "a": "é"}}, "application/json", '{"z":[1,null],"a":"é"}'),
        ({"json": {}}, "application/json", "{}"),
        ({"form": {"q": "a b&", "hall": ["1", "2"]}}, "application/x-www-form-urlencoded", "q=a+b%26&hall=1&hall=2"),
        ({"body": "<a/>", "headers": {"Content-Type": "text/xml"}}, "text/xml", "<a/>"),
    ],
)
def test_a_request_is_sent_and_described_as_it_was_defined(given, content_type, body):
    request = defined(request=given).source.request
    payload = request.payload()
    assert (payload.method, payload.headers, payload.body.decode()) == ("POST", {"Content-Type": content_type}, body)
    assert describe_request(request) == {"method": "POST", **given}


def test_a_secret_header_is_described_without_its_value_which_is_then_asked_for():
    described = describe_request(parse_request({"headers": {"X-Key": "s3cret", "Accept": "application/json"}}))
    assert described["headers"] == {"X-Key": None, "Accept": "application/json"}
    imported = defined(request=described)
    assert [warning.partition(",")[0] for warning in imported.warnings] == ["The header X-Key has no value"]
    assert imported.source.request.payload().headers == {"Accept": "application/json"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"request": "POST"}, "must be an object"),
        ({"request": {"method": "DELETE"}}, "only reads"),
        ({"request": {"method": "GET", "json": {}}}, "sends no form"),
        ({"request": {"json": {}, "form": {}}}, "only one"),
        ({"request": {"header": {}}}, "unknown key"),
        ({"request": {"form": {"a": {"b": 1}}}}, "texts or numbers"),
        ({"request": {"headers": ["a"]}}, "must be an object"),
        ({"request": {"headers": {"X-Key": "a\nb"}}}, "line break"),
        ({"request": {"form_page": "https://other.test/"}}, "same site"),
        ({"request": {"method": "POST"}, "kind": "site"}, "does not go with"),
        ({"months": 0}, "from 1 to 24"),
        ({"months": True}, "from 1 to 24"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(keys, cause):
    with pytest.raises(FieldmarkError, match=cause):
        defined(**keys)


def test_headers_go_to_further_pages_at_the_same_origin_only(server, other_server, fetcher):
    request = parse_request({"json": {}, "headers": {"X-Key": "s3cret", "Accept": "application/json"}})
    with Session(Source(server.serve("/list", "rows"), request), fetcher) as session:
        session.fetch_source()
        session.fetch(server.url("/list?page=2"))
        session.fetch(server.serve("/show", "page"))
        session.fetch(other_server.serve("/show", "page"))
        session.fetch(other_server.url("/show"), request=request)
    sent = [(seen.method, seen.headers["X-Key"], seen.headers["Accept"]) for seen in server.requests[1:]]
    assert sent == [
        ("POST", "s3cret", "application/json"),
        ("GET", "s3cret", "application/json"),
        ("GET", "s3cret", "*/*"),
    ]
    assert not any(seen.headers["X-Key"] for seen in other_server.requests)


def test_secrets_stay_behind_when_a_source_moves_to_another_origin():
    source = Source("http://venue.test/a", parse_request({"headers": {"X-Key": "s3cret"}}))
    assert source.at("https://venue.test/b").request.secret_headers == {"X-Key": "s3cret"}
    assert source.at("https://other.test/a").request.headers == (("X-Key", ""),)


# The page with the form, what was pasted, and what the site wants to see. TOKEN is new at each visit.
SEARCHES = {
    "ASP.NET": (
        """<form action="./find" method=post><input type=hidden name=__VIEWSTATE value="TOKEN">
        <input type=hidden name=__EVENTTARGET value=""><input type=hidden name=__VIEWSTATE1 value=more>
        <select name=year><option>1999</select></form>""",
        "-H 'X-MicrosoftAjax: Delta=true' -d '__VIEWSTATE=OLD&__EVENTTARGET=go&year=2031&__ASYNCPOST=true'",
        {"__VIEWSTATE": "TOKEN", "__EVENTTARGET": "go", "year": "2031", "__VIEWSTATE1": "more"},
    ),
    "the second of two forms": (
        """<form action=/newsletter><input type=hidden name=_token value=other><input name=mail></form>
        <form action=/find><input type=hidden name=_token value=TOKEN><input name=q></form>""",
        "-d '_token=OLD&q=a'",
        {"_token": "TOKEN", "q": "a"},
    ),
    "a token as a name": (
        "<form action=/find><input type=hidden name=TOKEN value=1><input name=q></form>",
        f"-d 'q=a&{'0f' * 16}=1'",
        {"q": "a", "TOKEN": "1"},
    ),
    "a token with an ordinary name": (
        "<form action=/find><input type=hidden name=zustand value=TOKEN></form>",
        f"-d 'zustand={'e4' * 12}'",
        {"zustand": "TOKEN"},
    ),
    "multipart": (
        "<form action=/find><input type=hidden name=authenticity_token value=TOKEN></form>",
        "-F authenticity_token=OLD -F q=a",
        {"authenticity_token": "TOKEN", "q": "a"},
    ),
    "a nonce in a script": (
        '<p>Agenda<script>var agenda = {"url": "/find", "ajax_nonce": "TOKEN"}</script>',
        "-d 'action=shows&nonce=1a2b3c'",
        {"action": "shows", "nonce": "TOKEN"},
    ),
    "a header from the head": (
        "<meta name=csrf-param content=a><meta name=csrf-token content=TOKEN><p>Agenda",
        "-H 'X-CSRF-Token: OLD' --json '{}'",
        {"X-CSRF-Token": "TOKEN"},
    ),
    "a header from a cookie": ("<p>Agenda", "-H 'X-XSRF-TOKEN: OLD' --json '{}'", {"X-XSRF-TOKEN": "TOKEN"}),
    "a key that lasts": (
        "<form><input type=hidden name=_token value=TOKEN></form><script>csrftoken = 'TOKEN'</script>",
        "-d token=lasting",
        {"token": "lasting"},
    ),
}


@pytest.mark.parametrize(("html", "options", "wanted"), SEARCHES.values(), ids=SEARCHES)
def test_a_pasted_search_is_sent_with_the_tokens_of_each_new_visit(html, options, wanted, server, fetcher):
    visits = count(1)

    def form_page(exchange):
        token = f"{next(visits):a>32}"
        exchange.respond(html.replace("TOKEN", token), "text/html", headers={"Set-Cookie": f"XSRF-TOKEN={token}"})

    page = server.route("/search", form_page)
    source = parse_curl(f"curl {server.serve('/find', 'rows')} -e {page} -b 'XSRF-TOKEN=x; agreed=1' {options}")
    assert "OLD" not in str(source.stored_access())
    for visit in (1, 2):
        Session(source, fetcher).fetch_source()
        seen = server.requests[-1]
        token = f"{visit:a>32}"
        sent = parse_request({"body": seen.body.decode(), "headers": {"Content-Type": seen.headers["Content-Type"]}})
        values = dict(sent.form or [(name, seen.headers[name]) for name in wanted])
        assert values == {
            token if name == "TOKEN" else name: each.replace("TOKEN", token) for name, each in wanted.items()
        }
        assert (seen.headers["Cookie"], seen.headers["Referer"]) == (f"agreed=1; XSRF-TOKEN={token}", page)
        assert not seen.headers["X-MicrosoftAjax"]


@pytest.mark.parametrize(("status", "cause"), [(200, "no longer on its page"), (404, "could not be opened")])
def test_a_search_whose_form_has_gone_fails_and_is_not_sent(status, cause, server, fetcher):
    url = server.serve("/find", "<p>A new site", "text/html", status)
    with pytest.raises(FetchError, match=cause):
        Session(parse_curl(f"curl {url} -d '__VIEWSTATE=OLD&q=a'"), fetcher).fetch_source()
    assert server.requests[-1].method == "GET"
