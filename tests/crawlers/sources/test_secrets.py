import html
import json
from dataclasses import astuple
from urllib.parse import quote, quote_plus

import pytest

from crawlers.sources import FetchError, Session, Source
from crawlers.sources.browser.rendered import Rendered
from crawlers.sources.request import SourceRequest
from tests.support.members import PASSWORD, Club

KEY = "k7Qx/91+mZr4=="


@pytest.fixture
def keyed(server, fetcher):
    def open_session(headers=(("Authorization", f"Bearer {KEY}"),)):
        return Session(Source(server.url("/list"), SourceRequest(headers=tuple(headers))), fetcher)

    return open_session


@pytest.mark.parametrize(
    "written",
    [
        PASSWORD.encode(),
        PASSWORD.encode("latin-1"),
        html.escape(PASSWORD).encode("ascii", "xmlcharrefreplace"),
        html.escape(PASSWORD).replace("ü", "&uuml;").encode(),
        json.dumps(PASSWORD)[1:-1].replace("<", "\\u003C").encode(),
        quote(PASSWORD).encode(),
        quote(quote_plus(PASSWORD)).encode(),
    ],
)
def test_a_password_is_taken_out_however_it_is_written(written, server, fetcher):
    club = Club(server)
    with Session(Source(club.url, sign_in=club.sign_in), fetcher) as session:
        assert session.fetch(server.serve("/echo", b"\xff(%s)" % written)).data == b"\xff(REDACTED)"


def test_a_link_with_a_key_still_works_at_its_own_origin_alone(keyed, server, other_server):
    query = f"/more?t={quote(KEY, safe='')}"
    server.serve("/list", query, headers={"Link": f"<{query}>"})
    with keyed() as session:
        first = session.fetch_source()
        link = first.data.decode()
        assert link == "/more?t=REDACTED_authorization_"
        assert first.headers["link"] == f"<{link}>"
        for site in (server, other_server):
            site.serve("/more", "rows")
            assert session.fetch(site.url(link)).url == site.url(link)
    assert server.paths[-1] == query
    assert other_server.paths[-1] == link


def test_a_sessions_id_in_a_link_reads_the_same_in_each_session(server, fetcher):
    club = Club(server)
    url = server.route("/ids", club.for_members(lambda exchange: exchange.respond(f";s={club.session_of(exchange)}")))
    for _ in range(2):
        with Session(Source(url, sign_in=club.sign_in), fetcher) as session:
            assert session.fetch_source().data == b";s=REDACTED_sessionid_"


def test_a_redirect_takes_no_key_to_another_origin(keyed, server, other_server):
    server.serve("/list", "", status=302, headers={"Location": other_server.url(f"/?t={quote(KEY)}")})
    with keyed() as session, pytest.raises(FetchError, match="with a password or key"):
        session.fetch_source()
    assert other_server.requests == []


@pytest.mark.parametrize(
    ("name", "value", "text", "is_secret"),
    [
        ("X-Venue", "old-tram-shed", "old-tram-shed", False),
        ("X-Season", "2031-03-04", "2031-03-04", False),
        ("Referer", "https://club.example/a7c09e4b5d1f", "https://club.example/a7c09e4b5d1f", False),
        ("Cookie", "lang=en; city=Amsterdam", "en Amsterdam", False),
        ("X-Api-Key", "jazz", "jazz", False),
        ("Cookie", "lang=en; sid=a7c09e4b5d1f", "a7c09e4b5d1f", True),
        ("X-Api-Key", "correcthorsebattery", "correcthorsebattery", True),
        ("X-Club", "members-only-4711", "members-only-4711", True),
        ("X-Club", "my-secret-value", "my-secret-value", True),
        ("X-Tenant", "gemeente1", "/gemeente1/agenda", False),
        ("Cookie", "authority=North Somerset", "North Somerset", False),
        ("Cookie", "session=2031-spring; last_login=2031-03-04", "2031-spring 2031-03-04", False),
        ("X-Api-Key", "Westminster", "Held in: Westminster", False),
        ("X-Api-Key", "Budget2031", "/Budget2031.pdf", False),
        ("X-Api-Key", "12345678", "123456789 912345678", False),
        ("X-Api-Key", "Ankara", "Turkey: Ankara", False),
        ("X-Api-Key", "topsecret", "It is topsecret.", True),
        ("X-Api-Key", "hunter2", "?next=a%3Dhunter2", True),
        ("X-Api-Key", "jazz", '{"X-Api-Key": "jazz"}', True),
        ("X-Api-Key", "jazz", "<th>X_API_KEY</th> <td>jazz</td>", True),
        ("X-Api-Key", "jazz", "/more?token=jazz", True),
        ("Authorization", "Bearer jazz", "Bearer jazz", True),
    ],
)
def test_only_what_can_be_nothing_else_is_taken_out(name, value, text, is_secret, keyed, server):
    server.serve("/list", text)
    with keyed([(name, value)]) as session:
        assert (session.fetch_source().data != text.encode()) == is_secret


def test_data_stays_whole_when_a_key_is_a_number_in_it(keyed, server):
    server.serve("/list", '{"key": 12345678}')
    with keyed([("X-Api-Key", "12345678")]) as session:
        assert json.loads(session.fetch_source().data) == {"key": 0}


def test_of_what_is_sent_only_keys_are_taken_out(server, fetcher):
    sent = {"committeeKey": "a7c09e4b5d1f", "filter": {"key": "high-court"}, "auth": {"api_key": "f1d5b4e90c7a"}}
    request = SourceRequest("POST").with_json(sent)
    with Session(Source(server.serve("/list", request.body), request), fetcher) as session:
        assert json.loads(session.fetch_source().data) == sent | {"auth": {"api_key": "REDACTED_apikey_"}}


@pytest.mark.parametrize(
    ("written", "is_secret"),
    [
        ('<script>const token = "%s"</script>', True),
        ('<script>window.APP = {"accessToken":"%s"}</script>', True),
        ('<meta name="csrf-token" content="%s">', True),
        ('<input name="authenticity_token" type="hidden" value="%s">', True),
        ('{"token": "%s"}', False),
        ('<script>more({nextPageToken: "%s"})</script>', False),
        ('<a href="/file?token=%s">', False),
    ],
)
def test_a_token_that_a_members_page_hands_to_its_scripts_is_taken_out(written, is_secret, keyed, server):
    token = "9f8e7d6c5b4a3f2e1d0c"
    server.serve("/list", written % token, "text/html")
    with keyed() as session:
        assert session.fetch_source().data.decode() == written % ("REDACTED" if is_secret else token)


def test_the_scripts_of_a_list_get_their_token_after_a_link_was_read(keyed, server, monkeypatch):
    rendered = []
    monkeypatch.setattr(Session, "_render", lambda session, page, *_: rendered.append(page) or Rendered(*astuple(page)))
    server.serve("/list", '<script>const token = "9f8e7d6c5b4a3f2e1d0c"</script>', "text/html")
    with keyed() as session:
        first = session.fetch_source()
        session.fetch(server.serve("/own", "text"))
        assert b"REDACTED" in session.render(first).data
    assert b"9f8e7d6c" in rendered[0].data
