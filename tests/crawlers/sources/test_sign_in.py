import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import parse_qsl, quote

import pytest

from crawlers.sources import FetchError, Session, Source
from crawlers.sources.sign_in.account import MemorySessionStore, SignIn, SignInError, SignInNeeded
from tests.support.members import FORM, NAME, PASSWORD, SHOWS, Club
from tests.support.server import SourceServer

WAYS_TO_TURN_AWAY = ["redirect", "401", "403", "404", "form", "home", "part", "part without signs"]
LAST_SHOW = SHOWS[-1].encode()


@pytest.fixture
def club(server):
    return Club(server)


@pytest.fixture
def visit(club, fetcher):
    store = MemorySessionStore()

    def open_session(url=club.url, **sign_in):
        return Session(Source(url, sign_in=replace(club.sign_in, **sign_in)), fetcher, store=store)

    return open_session


@pytest.fixture
def read(visit):
    def read_source(*url, **sign_in):
        with visit(*url, **sign_in) as session:
            return session.fetch_source().data

    return read_source


def refusal(read, *url, **sign_in):
    with pytest.raises(SignInError) as raised:
        read(*url, **sign_in)
    return str(raised.value)


def pass_hours(monkeypatch, hours):
    later = time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)


@pytest.mark.parametrize("way", WAYS_TO_TURN_AWAY)
def test_a_session_is_kept_and_begun_again_once_it_has_ended(way, club, read):
    club.visitors_get = way
    assert LAST_SHOW in read()
    assert LAST_SHOW in read()
    assert club.tries == 1
    club.sessions.clear()
    assert LAST_SHOW in read()
    assert club.tries == 2


@pytest.mark.parametrize("way", WAYS_TO_TURN_AWAY)
@pytest.mark.parametrize(("path", "wanted"), [("/shows?page=2", LAST_SHOW), ("/show?n=1", b"Room B")])
def test_a_session_that_ends_halfway_is_begun_again(way, path, wanted, club, visit):
    club.visitors_get = way
    club.per_page = 3
    club.expires_at = path
    with visit() as session:
        session.fetch_source()
        assert wanted in session.fetch(club.server.url(path)).data
    assert club.tries == 2


@pytest.mark.parametrize("way", WAYS_TO_TURN_AWAY)
def test_a_wrong_password_is_a_failure_in_the_sites_words(way, club, read):
    club.visitors_get = way
    assert "did not accept the name and password (it says “That is not right.”)" in refusal(read, password="wrong")


def test_a_kept_session_costs_no_further_request(club, visit, read, other_server):
    read()
    club.server.requests.clear()
    with visit() as session:
        session.fetch_source()
        session.fetch(club.server.url("/show?n=1"))
        session.fetch(other_server.serve("/tickets", "<p>Tickets</p>").replace("127.0.0.1", "localhost"))
    assert club.server.paths == ["/shows", "/show?n=1"]


def test_sources_with_one_account_share_its_session(club, read):
    read()
    assert b"Room B" in read(club.server.url("/show?n=1"))
    club.sessions.clear()
    read()
    assert b"Room B" in read(club.server.url("/show?n=1"))
    assert club.tries == 2


def test_a_renewed_cookie_is_kept(club, visit, read):
    def renew(exchange):
        club.sessions.clear()
        exchange.respond("<a href=/logout>Out</a>", headers=club.new_session())

    with visit() as session:
        session.fetch(club.server.route("/renew", renew))
    assert LAST_SHOW in read()
    assert club.tries == 1


@pytest.mark.parametrize(
    "answer", [{"status": 403}, {"status": 404}, {"status": 302, "headers": {"Location": "/login"}}]
)
def test_one_barred_page_is_no_reason_to_sign_in_again(answer, club, visit):
    with visit() as session:
        with pytest.raises(FetchError) as raised:
            session.fetch(club.server.serve("/board", "", **answer))
        session.require_signed_in()
    assert raised.value.kind != "sign_in"
    assert club.tries == 1


def test_a_refused_account_is_left_alone_for_longer_each_time(club, read, monkeypatch):
    club.password = "changed"
    messages = [refusal(read, club.server.url(f"/show?n={number}")) for number in range(5)]
    assert club.tries == 2
    assert "did not accept" in messages[-1]
    assert "the next try is in" in messages[-1]
    for expected_tries in (3, 3, 4):
        pass_hours(monkeypatch, 1.1)
        refusal(read)
        assert club.tries == expected_tries
    assert LAST_SHOW in read(password="changed")


def test_a_source_that_stays_closed_holds_up_no_other(club, read):
    board = club.server.serve("/board", "", status=403)
    for _ in range(4):
        assert "still gives error 403" in refusal(read, board)
    assert club.tries == 2
    assert LAST_SHOW in read()


def test_a_failure_halfway_ends_the_visit_even_if_it_is_passed_over(club, visit):
    session = visit()
    session.fetch_source()
    club.password = "changed"
    club.sessions.clear()
    with pytest.raises(SignInError), session:  # noqa: PT012
        for number in range(3):
            with suppress(FetchError):
                session.fetch(club.server.url(f"/show?n={number}"))
    assert club.tries == 2


def test_a_site_that_keeps_ending_sessions_is_given_up_on(club, visit):
    session = visit()
    for number in range(3):
        session.fetch(club.server.url(f"/show?n={number}"))
        club.sessions.clear()
    with pytest.raises(SignInError, match="ends each session"):
        session.fetch(club.server.url("/show?n=3"))
    assert club.tries == 3


def test_where_members_get_no_more_a_session_is_trusted_for_some_hours(club, visit, read, monkeypatch):
    club.visitors_get = "part without signs"
    url = club.server.serve("/feed", "<rss><channel><title>Shows</title></channel></rss>")
    read(url)
    read(url)
    club.server.requests.clear()
    with visit(url) as session:
        session.fetch(club.server.url("/show?n=1"))
    assert club.server.paths == ["/show?n=1"]
    assert club.tries == 1
    pass_hours(monkeypatch, 7)
    read(url)
    assert club.tries == 2


def test_a_sign_in_that_fails_without_a_word_does_not_give_the_public_part(club, read):
    club.visitors_get = "part"
    read()
    club.sessions.clear()
    club.form = FORM.replace("/login", club.server.serve("/thanks", "<p>Thank you.</p>", "text/html"))
    assert "only what any visitor gets" in refusal(read)


def test_visits_that_start_together_sign_in_once_and_hold_nothing_while_they_wait(club, fetcher):
    store = MemorySessionStore()
    only_slot = threading.Lock()

    @contextmanager
    def slot_given_up():
        only_slot.release()
        try:
            yield
        finally:
            assert only_slot.acquire(timeout=20)

    def read_source(number):
        source = Source(club.server.url(f"/show?n={number}"), sign_in=club.sign_in)
        with only_slot, Session(source, fetcher, waiting=slot_given_up, store=store) as session:
            return session.fetch_source().data

    with ThreadPoolExecutor(4) as pool:
        assert all(b"Room" in page for page in pool.map(read_source, range(4)))
    assert club.tries == 1


def test_a_site_that_is_down_is_no_failed_sign_in(club, read):
    read()
    club.server.serve("/shows", "", status=500)
    with pytest.raises(FetchError) as raised:
        read()
    assert raised.value.kind == "server"
    assert club.tries == 1


def test_robots_txt_has_a_say_in_the_source_but_not_in_signing_in(club, read):
    club.server.serve("/robots.txt", "User-agent: *\nDisallow: /login\nDisallow: /show?")
    assert LAST_SHOW in read()
    club.sessions.clear()
    assert LAST_SHOW in read()
    with pytest.raises(FetchError, match=r"robots\.txt"):
        read(club.server.url("/show?n=1"))


def test_name_and_password_may_be_on_two_pages(club, read):
    def second_page(exchange):
        sent = dict(parse_qsl(exchange.body.decode()))
        if sent["user"] != NAME:
            return club.respond(exchange, "<p role=alert>Who is that?</p>", 422)
        form = FORM.replace('<input name="user">', f'<input type="hidden" name="user" value="{NAME}">')
        return club.respond(exchange, form.replace("{token}", sent["token"]))

    club.server.route("/login/name", second_page)
    club.form = FORM.replace("/login", "/login/name").replace('<input type="password" name="pass">', "")
    assert LAST_SHOW in read()
    assert "no password after the name (it says “Who is that?”)" in refusal(read, name="nobody")


def test_a_password_that_is_refused_without_a_word_gives_no_shorter_list(club, read):
    club.visitors_get = "part without signs"
    assert LAST_SHOW in read()
    club.sessions.clear()
    club.form = FORM.replace("/login", "/")
    for password in (PASSWORD, PASSWORD, "never right"):
        with pytest.raises(SignInError, match="only what any visitor gets"):
            read(password=password)


def test_a_sign_in_service_hands_the_visitor_back(club, read):
    def sign_in_page(exchange):
        if exchange.command == "GET":
            return exchange.respond(FORM.replace("/login", exchange.path), "text/html")
        form = f'<form method=post action="{back}"><input type=hidden name=state value="{exchange.path[-1]}"></form>'
        return exchange.respond(f"{form}<script>document.forms[0].submit()</script>", "text/html")

    def come_back(exchange):
        assert exchange.body == b"state=7"
        exchange.respond(status=302, headers={"Location": "/"} | club.new_session())

    back = club.server.route("/back", come_back)
    with SourceServer() as service:
        page = service.route("/auth", sign_in_page)
        club.server.serve("/login", "", status=302, headers={"Location": f"{page}?state=7"})
        club.sign_in = replace(club.sign_in, url=page)
        assert LAST_SHOW in read()
    assert not any(b"pass=" in request.body for request in club.server.requests)


def test_a_form_is_sent_in_its_pages_encoding(club, read):
    club.server.serve("/old", f"<html>{FORM}".encode(), "text/html; charset=iso-8859-1")
    club.sign_in = replace(club.sign_in, url=club.server.url("/old"))
    club.visitors_get = "403"
    assert "refused the form with error 403" in refusal(read)
    assert any(b"pl%FCnge" in request.body for request in club.server.requests)


def test_a_captcha_is_refused_before_the_password_is_sent(club, read):
    club.form = FORM.replace("<button>", '<div class="cf-turnstile"></div><button>')
    assert "captcha" in refusal(read)
    assert club.tries == 0


def test_a_second_factor_is_refused(club, read):
    code_form = '<a href="/logout">Cancel</a><form method="post"><input name="c" autocomplete="one-time-code"></form>'
    club.form = FORM.replace("/login", club.server.serve("/check", code_form, "text/html"))
    assert "second step" in refusal(read)


def test_a_page_without_a_form_is_named(club, read):
    club.form = "<p>Closed for the summer.</p>"
    assert "has no form" in refusal(read)


@pytest.mark.parametrize("way", ["action", "page", "repeated post", "address"])
def test_the_password_goes_to_no_other_origin(way, club, read):
    with SourceServer() as other:
        elsewhere = other.serve("/login", FORM, "text/html")
        if way == "action":
            club.form = FORM.replace("/login", elsewhere)
        elif way == "page":
            club.server.serve("/login", "", status=302, headers={"Location": elsewhere})
        else:
            status, target = (307, elsewhere) if way == "repeated post" else (302, f"{elsewhere}?p={quote(PASSWORD)}")
            club.form = FORM.replace(
                "/login", club.server.serve("/on", "", status=status, headers={"Location": target})
            )
        with pytest.raises(FetchError, match=str(other.port)):
            read()
        assert all(request.method == "GET" and "?" not in request.path for request in other.requests)


def test_the_password_never_goes_from_https_down_to_http():
    sign_in = SignIn("https://club.example/login", NAME, PASSWORD)
    assert not sign_in.may_be_sent_to("http://club.example/login")
    assert PASSWORD not in repr(Source("https://club.example/", sign_in=sign_in))


@pytest.mark.parametrize("way", ["redirect", "401", "403", "forbidden by robots.txt"])
def test_a_source_without_a_sign_in_is_told_where_to_sign_in(way, club, fetcher):
    if way.startswith("forbidden"):
        club.server.serve("/robots.txt", "User-agent: *\nDisallow: /login")
    else:
        club.visitors_get = way
    with Session(Source(club.url), fetcher) as session, pytest.raises(SignInNeeded) as raised:
        session.fetch_source()
    assert raised.value.page.startswith(club.sign_in.url)
