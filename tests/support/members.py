"""A club whose programme is behind a sign-in form."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, quote, urlsplit

from crawlers.sources.sign_in.account import SignIn

NAME = "ada@club.example"
PASSWORD = "Tr0ub4dor&<3 plünge"
SHOWS = ["Harbour Lights", "Tall Tales", "Marmalade Street", "Paper Kites", "Northern Choir", "Copper Kettle"]
PUBLIC_SHOWS = 2
FORM = """<form method="post" action="/login"><input type="hidden" name="token" value="{token}">
<label>Email <input name="user"></label><label>Password <input type="password" name="pass"></label>
<button>Sign in</button></form>"""


class Club:
    """`visitors_get` is one of: redirect, 401, 403, 404, form, home, part, and part without signs."""

    def __init__(self, server, visitors_get="redirect", per_page=10):
        self.server = server
        self.visitors_get = visitors_get
        self.per_page = per_page
        self.password = PASSWORD
        self.form = FORM
        self.shows = list(SHOWS)
        self.head = ""
        self.sessions = set()
        self.all_sessions = []
        self.tries = 0
        # All sessions end just before this path is next answered.
        self.expires_at = None
        server.route("/login", self._sign_in_page)
        server.route("/", lambda exchange: self.respond(exchange, "<h1>Welcome to the club</h1>"))
        self.url = server.route("/shows", self.for_members(self._list))
        server.route("/show", self.for_members(self._own_page))
        self.sign_in = SignIn(server.url("/login"), NAME, PASSWORD)

    def session_of(self, exchange):
        cookie = SimpleCookie(exchange.headers.get("Cookie", "")).get("sessionid")
        return cookie.value if cookie and cookie.value in self.sessions else None

    def new_session(self):
        session = secrets.token_hex(16)
        self.sessions.add(session)
        self.all_sessions.append(session)
        return {"Set-Cookie": f"sessionid={session}; HttpOnly; Path=/"}

    def respond(self, exchange, body, status=200, headers=None):
        menu = '<a href="/logout">Sign out</a>' if self.session_of(exchange) else '<a href="/login">Sign in</a>'
        if self.visitors_get == "part without signs":
            menu = ""
        page = f"<!doctype html><html lang=en><title>The Club</title>{self.head}<nav>{menu}</nav><main>{body}</main>"
        exchange.respond(page, "text/html; charset=utf-8", status, headers)

    def for_members(self, handler):
        def answer(exchange):
            if exchange.path == self.expires_at:
                self.expires_at = None
                self.sessions.clear()
            if self.session_of(exchange) or self.visitors_get.startswith("part"):
                handler(exchange)
            elif self.visitors_get == "redirect":
                exchange.respond(status=302, headers={"Location": f"/login?next={quote(exchange.path)}"})
            elif self.visitors_get == "home":
                exchange.respond(status=302, headers={"Location": "/"})
            elif self.visitors_get == "form":
                self._show_form(exchange)
            else:
                self.respond(exchange, "<p>For members.</p>", int(self.visitors_get))

        return answer

    def row(self, exchange, number):
        title = f'<h3><a href="/show?n={number}">{self.shows[number]}</a></h3>'
        return f'<li class="show">{title}<time>2031-03-{number + 10}</time></li>'

    def _list(self, exchange):
        page = int(_query(exchange).get("page", 1))
        count = len(self.shows) if self.session_of(exchange) else PUBLIC_SHOWS
        numbers = range(count)[(page - 1) * self.per_page : page * self.per_page]
        rows = "".join(self.row(exchange, number) for number in numbers)
        onward = f'<a rel="next" href="/shows?page={page + 1}">Next</a>' if page * self.per_page < count else ""
        self.respond(exchange, f"<h1>Programme</h1><ul>{rows}</ul>{onward}")

    def _own_page(self, exchange):
        number = int(_query(exchange)["n"])
        room = f'<p class="room">Room {"ABCDEFGH"[number]}</p>' if self.session_of(exchange) else ""
        self.respond(exchange, f"<h1>{self.shows[number]}</h1>{room}")

    def _show_form(self, exchange, notice=""):
        token = secrets.token_hex(8)
        self.respond(exchange, notice + self.form.replace("{token}", token), headers={"Set-Cookie": f"csrf={token}"})

    def _sign_in_page(self, exchange):
        if exchange.command == "GET":
            return self._show_form(exchange)
        self.tries += 1
        sent = dict(parse_qsl(exchange.body.decode()))
        has_token = f"csrf={sent.get('token')}" in exchange.headers.get("Cookie", "")
        is_from_here = exchange.headers.get("Origin") == self.server.url("") and "Referer" in exchange.headers
        if not (has_token and is_from_here):
            return self.respond(exchange, "<p>The form has expired.</p>", 403)
        if (sent.get("user"), sent.get("pass")) != (NAME, self.password):
            return self._show_form(exchange, '<p class="errornote">That is not right.</p>')
        return exchange.respond(status=302, headers={"Location": "/"} | self.new_session())


def _query(exchange):
    return dict(parse_qsl(urlsplit(exchange.path).query))
