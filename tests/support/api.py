"""A venue's events as data, and the ways in which services hand them out page by page."""

import json
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

ACTS = ["Amber", "Birch", "Cobalt", "Delta", "Ember", "Fjord", "Garnet", "Harbour", "Indigo", "Juniper", "Kestrel"]
KINDS = ["Quartet", "Orchestra", "Trio", "Choir", "Collective", "Brass Band", "Ensemble"]
HALLS = ["Great Hall", "Foyer", "Studio"]


def event(number, first_day=date(2031, 3, 1)):
    return {
        "id": 700 + 3 * number,
        "title": f"{ACTS[number % len(ACTS)]} {KINDS[number % len(KINDS)]}",
        "start": f"{first_day + timedelta(days=number)}T{18 + number % 3}:30:00",
        "hall": HALLS[number % len(HALLS)],
    }


def events(count, first_day=date(2031, 3, 1)):
    return [event(number, first_day) for number in range(count)]


def examples_of(items, names=("title", "start", "hall")):
    return [{"marks": {name: {"text": item[name], "part": name} for name in names if name in item}} for item in items]


class Api:
    """Serves `answer(asked)`, which gives the data, or a tuple of the data, a status and headers."""

    def __init__(self, server, answer, path="/api/events"):
        self.server = server
        self.answer = answer
        self.url = server.route(path, self.respond)

    def respond(self, exchange):
        asked = dict(parse_qsl(urlsplit(exchange.path).query))
        if exchange.body.startswith((b"{", b"[")):
            asked["json"] = json.loads(exchange.body)
        elif exchange.body:
            asked["form"] = dict(parse_qsl(exchange.body.decode()))
        answer = self.answer(asked | {"path": urlsplit(exchange.path).path})
        data, status, headers = answer if isinstance(answer, tuple) else (answer, 200, {})
        body = data if isinstance(data, str) else json.dumps(data)
        exchange.respond(body, "text/html" if body.startswith("<!") else "application/json", status, headers)

    @property
    def requests(self):
        return [request for request in self.server.requests if request.path != "/robots.txt"]
