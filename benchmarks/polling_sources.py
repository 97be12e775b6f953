"""A process that serves many feeds on many loopback addresses, cheaply enough not to be what is measured.

`/feed/N` has the rows of the current edition. `/set?edition=E&latency=S&bare=False` changes that, and tells the
answers so far.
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
PROSE = "the band returns to town with songs from their new record and a few old favourites for one night".split()  # noqa: SIM905


def acts(feed: int, edition: int) -> list[tuple[str, str, str, str]]:
    """(date, time, title, hall). No row comes back in a later edition."""
    chance, rows = random.Random(f"{feed} {edition}"), []
    for number in range(edition * ROWS, (edition + 1) * ROWS):
        day, title = date(2027, 2, 1) + timedelta(feed % 90 + number), " ".join(chance.sample(WORDS, 3))
        clock = f"{chance.randrange(12, 23)}:{chance.choice(('00', '15', '30', '45'))}"
        rows.append((f"{day:%a} {day.day} {day:%b %Y}", clock, title, chance.choice(HALLS)))
    return rows


def item(act: tuple[str, str, str, str], link: str, published: str, is_bare: bool) -> str:
    """A full one has about 900 bytes, as the median one of real feeds has. A bare one has 300."""
    (day, clock, title, hall), chance = act, random.Random(link)
    about, more = f"{title} play in the {hall}. Doors open an hour before.", ""
    if not is_bare:
        sentences = [" ".join(chance.choices(PROSE, k=14)).capitalize() + "." for _ in range(3)]
        about = (
            f'<![CDATA[<p><img src="{link}.jpg" alt="{title}" width="640" height="360"></p><p><strong>{about}</strong> '
            f'{sentences[0]}</p><p>{sentences[1]} {sentences[2]}</p><p><a href="{link}/tickets">Tickets</a></p>]]>'
        )
        more = "<author>office@venue.example</author><category>Concerts</category><category>Evenings</category>"
    return (
        f"<item><title>{day} {clock} - {title} - {hall}</title><link>{link}</link><guid>{link}</guid>"
        f"<description>{about}</description>{more}<pubDate>{published}</pubDate></item>"
    )


def document(feed: int, edition: int, is_bare: bool) -> bytes:
    items = (
        item(
            act, f"https://venue-{feed}.example/{edition}/{n}", f"Fri, 01 Jan 2027 {edition:02}:{n:02}:00 GMT", is_bare
        )
        for n, act in enumerate(acts(feed, edition))
    )
    head = f"<title>Venue {feed}</title><language>en</language>"
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'.encode()


class Sources:
    def __init__(self, feeds: int) -> None:
        self._feeds, self._edition, self._latency = feeds, 0, 0.0
        self._documents = [document(feed, 0, is_bare=False) for feed in range(feeds)]
        self._answers: Counter[int] = Counter()

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := (await reader.readuntil(b"\r\n\r\n")).decode():
                await asyncio.sleep(self._latency)
                status, body = self._answer(request.split()[1], request)
                head = f'HTTP/1.1 {status} -\r\nETag: "{self._edition}"\r\nContent-Type: application/rss+xml\r\n'
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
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
            self._documents = [document(feed, self._edition, given["bare"] == "True") for feed in range(self._feeds)]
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
