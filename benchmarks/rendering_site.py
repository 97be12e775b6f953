"""A process that serves the apps in benchmarks/apps, once they are built, and the shows that they fetch.

`/react/` and `/vue/` are the pages. `/edition/N` makes the list the Nth: N shows have left it, and N have come.
"""

import json
import random
import sys
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from benchmarks.venue import HALLS, WORDS

SHOWS = 50
PAGE_SIZE = 20
GENRES = ("jazz", "folk", "comedy", "dance", "family", "blues")
LANGUAGES = {"react": "en", "vue": "de"}
FIRST_DAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=10)


def show(number: int) -> dict[str, Any]:
    chance = random.Random(number)
    title = " ".join(chance.sample(WORDS, 3))
    start = FIRST_DAY + timedelta(days=5 * number, minutes=15 * chance.randrange(60, 84))
    return {
        "id": 7000 + number,
        "slug": f"{title.lower().replace(' ', '-')}-{number}",
        "title": title,
        "start": f"{start:%Y-%m-%dT%H:%M:%SZ}",
        "cents": 50 * chance.randrange(10, 90),
        "venue": {"hall": chance.choice(HALLS), "town": chance.choice(("Delft", "Gouda", "Leiden"))},
        "genres": chance.sample(GENRES, 1 + number % 3),
        "soldOut": number % 7 == 3,
        "about": " ".join(chance.choices(WORDS, k=40)),
    }


class Site(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    edition = 0

    def do_GET(self) -> None:
        _, first, *rest = self.path.split("/")
        if first == "edition":
            Site.edition = int(rest[0])
            self.answer("")
        elif first == "api":
            self.answer(json.dumps({"shows": self.shows()}), "application/json")
        elif first == "pictures":
            self.answer('<svg xmlns="http://www.w3.org/2000/svg" width="80" height="45"/>', "image/svg+xml")
        elif first in LANGUAGES and rest == ["app.js"]:
            self.answer(Path(sys.argv[1], f"{first}.js").read_text(), "text/javascript")
        elif first in LANGUAGES:
            head = '<title>Agenda</title><script src="app.js" defer></script>'
            self.answer(f'<!doctype html><html lang="{LANGUAGES[first]}">{head}<body><div id="app"></div>', "text/html")
        else:
            self.answer("", status=404)

    def do_POST(self) -> None:
        after = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["after"]
        start = int(after.removeprefix("at:")) if after else 0
        end = start + PAGE_SIZE
        info = {"endCursor": f"at:{end}", "hasNextPage": end < SHOWS}
        self.answer(json.dumps({"shows": self.shows()[start:end], "pageInfo": info}), "application/json")

    def shows(self) -> list[dict[str, Any]]:
        return [show(number) for number in range(self.edition, self.edition + SHOWS)]

    def answer(self, text: str, content_type: str = "text/plain", status: int = 200) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
