"""A process that serves many feeds on many loopback addresses, cheaply enough not to be what is measured.

`/feed/N` has the rows of the current edition. `/set?edition=E&latency=S` changes that, and tells the requests so far.
"""

import asyncio
import json
import random
import sys
from collections import Counter
from datetime import date, timedelta
from urllib.parse import parse_qsl

from benchmarks.venue import HALLS, WORDS

ROWS = 50


def acts(feed: int, edition: int) -> list[tuple[str, str, str, str]]:
    """(date, time, title, hall). No row comes back in a later edition."""
    chance, rows = random.Random(f"{feed} {edition}"), []
    for number in range(edition * ROWS, (edition + 1) * ROWS):
        day, title = date(2027, 2, 1) + timedelta(feed % 90 + number), " ".join(chance.sample(WORDS, 3))
        clock = f"{chance.randrange(12, 23)}:{chance.choice(('00', '15', '30', '45'))}"
        rows.append((f"{day:%a} {day.day} {day:%b %Y}", clock, title, chance.choice(HALLS)))
    return rows


def document(feed: int, edition: int) -> bytes:
    items = (
        f"<item><title>{day} {clock} - {title} - {hall}</title><link>{link}</link><guid>{link}</guid>"
        f"<description>{title} play in the {hall}. Doors open an hour before.</description>"
        f"<pubDate>Fri, 01 Jan 2027 {edition % 24:02}:{number:02}:00 GMT</pubDate></item>"
        for number, (day, clock, title, hall) in enumerate(acts(feed, edition))
        for link in [f"https://venue-{feed}.example/{edition}/{number}"]
    )
    head = f"<title>Venue {feed}</title><language>en</language>"
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'.encode()


class Sources:
    def __init__(self, feeds: int) -> None:
        self._feeds, self._edition, self._latency = feeds, 0, 0.0
        self._documents = [document(feed, 0) for feed in range(feeds)]
        self._answers: Counter[int] = Counter()

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := (await reader.readuntil(b"\r\n\r\n")).decode():
                await asyncio.sleep(self._latency)
                status, body = self._answer(request.split()[1], request)
                head = f'HTTP/1.1 {status} -\r\nETag: "{self._edition}"\r\nContent-Type: application/rss+xml\r\n'
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _answer(self, path: str, request: str) -> tuple[int, bytes]:
        if path.startswith("/set?"):
            return 200, self._set(dict(parse_qsl(path.partition("?")[2])))
        is_known = f'If-None-Match: "{self._edition}"' in request
        status = 404 if not path.startswith("/feed/") else 304 if is_known else 200
        self._answers[status] += 1
        return status, self._documents[int(path.removeprefix("/feed/"))] if status == 200 else b""

    def _set(self, given: dict[str, str]) -> bytes:
        self._latency, answers, self._answers = float(given["latency"]), self._answers, Counter()
        if self._edition != int(given["edition"]):
            self._edition = int(given["edition"])
            self._documents = [document(feed, self._edition) for feed in range(self._feeds)]
        return json.dumps(answers).encode()


async def serve(feeds: int, hosts: int) -> None:
    sources = Sources(feeds)
    first = await asyncio.start_server(sources.talk, "127.0.0.1", 0, backlog=1000)
    port = first.sockets[0].getsockname()[1]
    async with await asyncio.start_server(sources.talk, [f"127.0.0.{n}" for n in range(2, hosts + 1)], port):
        print(port, flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(*map(int, sys.argv[1:])))
