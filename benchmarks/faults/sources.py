"""Sources that keep gaining rows and remember what they served, and ways for them to misbehave."""

import socket
import struct
import time
import zlib
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import Any

from tests.support.feeds import rss
from tests.support.news import Newspaper, title_of

FIRST_ROWS = 20
SHOWN_ROWS = 80
FIRST_STORIES = 30
# A source pauses when it is so far ahead of its crawler, or on a busy machine rows would pass by unseen.
LEAD = 40
# Every title has it, so a search for it finds every record.
WORD = "ward"
BOMB_MB = 1000

# Gives the answer to a request. The function says whether the fault is still on.
Fault = Callable[[Any, Callable[[], bool]], None]


class GrowingFeed:
    """Shows its latest rows. Its ETag is the number of rows that it has ever had."""

    def __init__(self, server: Any, name: str, latency: float = 0) -> None:
        self.name, self.latency, self.count = name, latency, FIRST_ROWS
        self.url: str = server.route(f"/{name}.xml", self._answer)
        self._confirmed = FIRST_ROWS
        self.fault: Fault | None = None
        self.served: set[str] = set()
        self.asked_at: list[float] = []

    def definition(self) -> dict[str, Any]:
        examples = [{"row": self.count - 1 - number, "marks": self._marks(number)} for number in (0, 7, 15)]
        return {"name": self.name, "url": self.url, "types": {"date": "date"}, "examples": examples}

    def grow(self) -> None:
        if self.count < self._confirmed + LEAD:
            self.count += 1

    def _marks(self, number: int) -> dict[str, str]:
        day = date(2040, 1, 1) + timedelta(days=number)
        return {"date": day.isoformat(), "title": f"Fair in {WORD} {1000 + number} of {self.name}"}

    def _answer(self, exchange: Any) -> None:
        self.asked_at.append(time.monotonic())
        self._confirmed = int(exchange.headers.get("If-None-Match", str(FIRST_ROWS)).strip('"'))
        if self.fault:
            self.fault(exchange, lambda: self.fault is not None)
            return
        exchange.pause(self.latency)
        count = self.count
        etag = f'"{count}"'
        if exchange.headers["If-None-Match"] == etag:
            exchange.respond(status=304)
            return
        rows = {number: self._marks(number) for number in range(count)[::-1][:SHOWN_ROWS]}
        self.served.update(row["title"] for row in rows.values())
        items = ({"title": " | ".join(row.values()), "guid": f"fair-{number}"} for number, row in rows.items())
        exchange.respond(rss(items), headers={"ETag": etag})


class GrowingSite:
    def __init__(self, server: Any, name: str) -> None:
        self.name, self._server, self._paper = name, server, Newspaper(server, FIRST_STORIES)

    def definition(self) -> dict[str, Any]:
        return {"name": self.name, "url": self._paper.url, "kind": "site"}

    def grow(self) -> None:
        if self.count < len(self.served) + LEAD:
            self._paper.publish(1)

    @property
    def served(self) -> set[str]:
        asked = set(self._server.paths)
        return {title_of(number) for number, path in enumerate(self._paper.story_paths) if path in asked}

    @property
    def count(self) -> int:
        return len(self._paper.days)


_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/rss+xml\r\n"
_OPENING = rss(["2040-01-01 | Half a feed"]).removesuffix("</channel></rss>").encode()


def hang(exchange: Any, goes_on: Callable[[], bool]) -> None:
    while goes_on() and exchange.pause(0.2):
        pass
    exchange.close_connection = True


def drip(exchange: Any, goes_on: Callable[[], bool]) -> None:
    exchange.send_raw(_HEAD + b"Content-Length: 100000\r\n\r\n" + _OPENING)
    while goes_on() and exchange.pause(0.5):
        exchange.send_raw(b" ")


def reset(exchange: Any, goes_on: Callable[[], bool]) -> None:
    """With no length given, only the reset tells that the feed is not whole."""
    exchange.send_raw(_HEAD + b"\r\n" + _OPENING)
    exchange.pause(0.1)
    exchange.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    exchange.rfile.close()
    exchange.connection.close()


def loop(exchange: Any, goes_on: Callable[[], bool]) -> None:
    exchange.respond(status=302, headers={"Location": exchange.path})


def bomb(exchange: Any, goes_on: Callable[[], bool]) -> None:
    exchange.respond(packed_spaces(), headers={"Content-Encoding": "gzip"})


@cache
def packed_spaces() -> bytes:
    """After a full flush each megabyte packs alike. Nobody should get as far as the missing end."""
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(b" " * 1_000_000) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + later * (BOMB_MB - 1)


FAULTS: tuple[Fault, ...] = (hang, drip, reset, loop, bomb)
