import json
from dataclasses import replace

import pytest

from crawlers.sources import FetchError, Session, Source
from crawlers.sources.browser.rendered import BrowserSettings
from crawlers.sources.sign_in.account import MemorySessionStore, SignIn, SignInError
from tests.support.members import FORM, NAME, PASSWORD, SHOWS, Club
from tests.support.scripted import serve_page

pytestmark = pytest.mark.usefixtures("warm_chromium")

# It has no form and no names, asks for the name first, and keeps its token in the local storage.
APP = """const main = document.querySelector("main");
const show = () => fetch("/api/shows", {headers: {Authorization: localStorage.token}}).then((answer) =>
  answer.ok ? answer.json().then((shows) => { main.innerHTML = ""; draw(shows); }) : ask());
const ask = () => {
  main.innerHTML = `<h1>Members</h1><input type="email" autocomplete="username"><input type="password" hidden>
    <button type="button">Continue</button><p role="alert"></p>`;
  const [name, password] = main.querySelectorAll("input");
  const send = () => fetch("TARGET", {method: "POST", body: JSON.stringify([name.value, password.value])})
    .then((answer) => answer.text()).then((token) => {
      if (token) { localStorage.token = token; show(); } else main.lastChild.textContent = "Try again.";
    });
  main.querySelector("button").onclick = () => password.hidden ? (name.hidden = true, password.hidden = false) : send();
};
show();"""


class App:
    def __init__(self, server, target="/api/token"):
        self.tries = 0
        self.token = None
        self.url = serve_page(server, APP.replace("TARGET", target), '<main></main><ul id="shows"></ul>')
        self.source = Source(self.url, sign_in=SignIn(self.url, NAME, PASSWORD), browser=True)
        server.route("/api/token", self._give_token)
        server.route("/api/shows", self._give_shows)

    def _give_token(self, exchange):
        self.tries += 1
        self.token = f"a7c09e4b5d{self.tries}f" if json.loads(exchange.body) == [NAME, PASSWORD] else ""
        exchange.respond(self.token, "text/plain")

    def _give_shows(self, exchange):
        if exchange.headers["Authorization"] != self.token:
            return exchange.respond(status=401)
        shows = [{"title": title, "date": "2031-03-04", "hall": self.token} for title in SHOWS]
        return exchange.respond(json.dumps(shows), "application/json")


@pytest.fixture
def read(fetcher):
    store = MemorySessionStore()

    def read_source(source, **settings):
        with Session(source, fetcher, browser_settings=BrowserSettings(**settings), store=store) as session:
            return session.fetch_source().data.decode()

    return read_source


def test_an_application_is_signed_in_to_once_and_again_when_its_token_has_ended(server, read):
    app = App(server)
    assert SHOWS[-1] in read(app.source)
    page = read(app.source)
    assert SHOWS[-1] in page
    assert app.token not in page
    assert app.tries == 1
    app.token = None
    assert SHOWS[-1] in read(app.source)
    assert app.tries == 2


def test_a_wrong_password_is_seen_in_the_browser_too(server, read):
    source = App(server).source
    with pytest.raises(SignInError, match=r"did not accept the name and password .*Try again"):
        read(replace(source, sign_in=replace(source.sign_in, password="wrong")))


def test_a_script_sends_the_password_to_another_origin_only_if_that_is_allowed(server, other_server, read):
    source = App(server, target=other_server.url("/collect")).source
    sign_in = replace(source.sign_in, password="jazz")
    with pytest.raises(SignInError, match=f"would send the password to {other_server.url('')}"):
        read(replace(source, sign_in=sign_in))
    assert other_server.requests == []
    with pytest.raises(SignInError, match="did not accept"):
        read(replace(source, sign_in=replace(sign_in, sent_to=other_server.url(""))))
    assert b"jazz" in other_server.requests[-1].body


def test_the_cookie_of_a_form_with_a_script_serves_plain_requests(server, read):
    club = Club(server)
    club.form = FORM.replace('value="{token}"', "").replace("<form", "<form onsubmit=\"this.token.value='{token}'\"")
    server.serve("/robots.txt", "User-agent: *\nDisallow: /login")
    source = Source(club.url, sign_in=club.sign_in)
    assert SHOWS[-1] in read(source)
    assert SHOWS[-1] in read(source, program="none")
    assert club.tries == 1


def test_without_a_browser_a_form_is_tried_as_it_stands_if_it_can_be(server, read):
    club = Club(server)
    source = Source(club.url, sign_in=club.sign_in)
    club.form = FORM.replace('name="pass"', "")
    with pytest.raises(FetchError, match="install Chromium"):
        read(source, program="none")
    club.form = FORM.replace("<form", '<form onsubmit="check()"')
    assert SHOWS[-1] in read(source, program="none")
