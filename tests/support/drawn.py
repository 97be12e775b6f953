"""Pages as a script would draw them from data, without a browser, and the direct requests that are found for them."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import crawlers
from crawlers.direct.candidates import find_candidates
from crawlers.direct.ways import Way, choose_way
from crawlers.serialization import from_data, to_data
from crawlers.sources import Fetched, Payload
from crawlers.sources.browser.rendered import DataExchange

PAGE = "https://hall.example/agenda/"
API = "https://hall.example/api/shows"
ZONE = ZoneInfo("Europe/Amsterdam")
NOW = datetime(2031, 1, 8, 10, 17, 23, tzinfo=ZONE)
TITLES = (
    *("Harbour Lights Quartet", "Tall Tales & Short Ones", "Marmalade Street Band", "The Paper Kite Circus"),
    *("Northern Choir Sings", "Copper Kettle Blues", "Café Obscura", "Seven Slow Dances", "A Midwinter Mystery"),
    *("Brass at Dawn", "Olga’s Orchestra", "Velvet Antlers", "Late Night Lanterns", "Two Left Shoes"),
)
GENRES = ("jazz", "folk", "comedy", "dance", "family")


def show(number, **changes):
    start = datetime(2031, 1, 16, 18 + number % 3, 30 * (number % 2), tzinfo=UTC) + timedelta(days=6 * number)
    return {
        "id": 4100 + 7 * number,
        "title": TITLES[number],
        "slug": f"show-{TITLES[number].split()[-1].lower()}",
        "start": start.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "cents": 1250 + 175 * number,
        "venue": {"name": ("Cellar", "Main hall", "Yard")[number % 3], "town": ("Delft", "Gouda")[number % 2]},
        "genres": [GENRES[(number + step) % 5] for step in range(1 + number % 3)],
        "soldOut": False,
    } | changes


def shows(count=8):
    return [show(number) for number in range(count)]


def start_of(one, zone=ZONE):
    return datetime.fromisoformat(one["start"]).astimezone(zone)


def answer(data, url=API):
    if isinstance(data, str):
        return Fetched(url, data.encode(), "text/html; charset=utf-8", "", "", False, NOW)
    return Fetched(url, json.dumps(data).encode(), "application/json", "", "", False, NOW)


def framed(rows, language="en", head=""):
    return (
        f'<!doctype html><html lang="{language}"><head><title>Agenda</title>{head}</head><body>'
        f'<nav><a href="/">Home</a></nav><main><h1>What is on</h1><div class="shows">{rows}</div></main>'
        "<footer>Open daily</footer></body></html>"
    )


@dataclass
class DrawnSite:
    """`serve(url, payload)` gives the data of an answer. `asked` has the page's requests, each an address or a pair."""

    serve: object
    html: str
    asked: list = field(default_factory=lambda: [API])
    loads_more: bool = False
    sent: list = field(default_factory=list)

    def learn(self, *examples, now=NOW, earlier=None, **options):
        marks = [{"marks": example} for example in examples]
        self.extractor = crawlers.learn(self.document(self.html), marks, timezone=ZONE.key, **options)
        return self.check(earlier, now)

    def check(self, earlier, now=NOW):
        document = self.document(self.html)
        requests = [(one, Payload()) if isinstance(one, str) else one for one in self.asked]
        exchanges = [DataExchange(url, payload, answer(self.serve(url, payload), url)) for url, payload in requests]
        candidates = find_candidates(document, exchanges, now, self.loads_more)
        way = choose_way(earlier, "", candidates, self.extractor, document, self.send, now)
        self.way = from_data(Way, json.loads(json.dumps(to_data(way))))
        assert self.way == way
        self.sent.clear()
        return self.way

    def send(self, url, payload):
        self.sent.append((url, payload))
        return answer(self.serve(url, payload), url or PAGE)

    def document(self, html):
        return crawlers.read(html.encode(), url=PAGE, content_type="text/html; charset=utf-8", fetched_at=NOW)

    def records(self, html):
        result = self.extractor.extract(self.document(html))
        return [(record.text, record.forms, record.link, record.image) for record in result.records]

    def read_directly(self, now=NOW):
        assert self.way.request, self.way.reason
        return self.records(self.way.request.rebuild_page(self.send, now))
