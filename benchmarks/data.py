"""From JSON, JSON Lines and XML to typed records as they grow, beside a script that is written for that one source.

python -m benchmarks.data [MOST_ROWS]

Garbage is collected as in Fieldmark's processes, on both sides. Memory is not traced at the largest size.
"""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urljoin
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

from lxml import etree, html

import crawlers
from benchmarks.timing import forget_values, peak_memory, side_by_side
from crawlers.formats import UnreadableDocument
from webapp.processes import collect_garbage_seldom

URL = "https://example.org/api/events"
ZONE = "Europe/Amsterdam"
TYPES = {"date": "date", "time": "time", "price": "number", "link": "link"}
MEGABYTE = 1_000_000

Event = dict[str, Any]


def main() -> None:
    most_rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    collect_garbage_seldom()
    for name, (write, parse) in FORMATS.items():
        extractor = _learn(write(_events(20)))
        for count in (most_rows // 100, most_rows // 10, most_rows):
            data = write(_events(count))
            ours = partial(_records, extractor, data)
            theirs = partial(_by_hand, parse, data)
            memory = ""
            if count < most_rows:
                if ours() != theirs():
                    sys.exit("The two do not give the same records.")
                memory = f"; {peak_memory(ours) / count / 1000:.1f} kB a row"
            own, other, learning = side_by_side([ours, theirs, partial(_learn, data)], 1, before=forget_values)
            print(
                f"{name:11}{count:8,} rows: {own:6.2f} s, {own / count * 1e6:4.0f} µs a row, "
                f"{own / other:.1f} times a script's time; reading and learning {learning:.2f} s{memory}"
            )
    for name, data in _refused().items():
        [seconds] = side_by_side([partial(_refuse, data)], 1)
        print(f"{name:28}{len(data) / MEGABYTE:5.1f} MB refused in {seconds * 1000:4.0f} ms")


def _events(count: int) -> list[Event]:
    first = datetime(2027, 1, 16, 19, 30, tzinfo=UTC)
    return [
        {
            "id": 1000 + 7 * number,
            "title": f"Evening {number}",
            "start": f"{first + timedelta(hours=number):%Y-%m-%dT%H:%M:%SZ}",
            "url": f"/events/{number}",
            "price": number % 40 + 0.5,
            "hall": {"id": number % 5, "name": f"Hall {number % 5}"},
            "about": f"<p>Doors open <b>early</b> for evening {number}.</p>",
        }
        for number in range(count)
    ]


def _as_xml(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return f"<{name}>{''.join(_as_xml(*entry) for entry in value.items())}</{name}>"
    return f"<{name}>{escape(str(value))}</{name}>"


def _from_xml(element: etree._Element) -> Any:
    return {child.tag: _from_xml(child) for child in element} or element.text


FORMATS: dict[str, tuple[Callable[[list[Event]], bytes], Callable[[bytes], list[Event]]]] = {
    "JSON": (
        lambda events: json.dumps({"data": {"events": events}}).encode(),
        lambda data: json.loads(data)["data"]["events"],
    ),
    "JSON Lines": (
        lambda events: "\n".join(map(json.dumps, events)).encode(),
        lambda data: list(map(json.loads, data.splitlines())),
    ),
    "XML": (
        lambda events: f"<events>{''.join(_as_xml('event', event) for event in events)}</events>".encode(),
        lambda data: list(map(_from_xml, etree.fromstring(data))),
    ),
}


def _learn(data: bytes) -> crawlers.Extractor:
    [event] = _events(1)
    marks = {"title": event["title"], "date": event["start"], "time": event["start"], "link": event["url"]}
    marks |= {"price": "0.5", "hall": "Hall 0", "about": event["about"]}
    return crawlers.learn(crawlers.read(data, url=URL), [{"marks": marks}], TYPES, timezone=ZONE)


def _records(extractor: crawlers.Extractor, data: bytes) -> list[Any]:
    return [record.values for record in extractor.extract(crawlers.read(data, url=URL)).records]


def _by_hand(parse: Callable[[bytes], list[Event]], data: bytes) -> list[Event]:
    records = []
    for event in parse(data):
        start = datetime.fromisoformat(event["start"]).astimezone(ZoneInfo(ZONE))
        records.append(
            {
                "title": event["title"],
                "date": f"{start:%Y-%m-%d}",
                "time": f"{start:%H:%M}",
                "link": urljoin(URL, event["url"]),
                "price": str(event["price"]),
                "hall": event["hall"]["name"],
                "about": html.fragment_fromstring(event["about"]).text_content(),
            }
        )
    return records


def _refused() -> dict[str, bytes]:
    return {
        "JSON nested 1,000,000 deep": b"[" * 1_000_000,
        "XML nested 1,000,000 deep": b"<z>" * 1_000_000,
        "1,000,000 records": b"[" + b'{"a":1},' * 1_000_000 + b"{}]",
        "1,000,000 lines": b'{"a":1}\n' * 1_000_000,
        "1,000,000 elements": b"<r>" + b'<e a="1"/>' * 1_000_000 + b"</r>",
        "10,000,000 values": b"[" + b"1," * 10_000_000 + b"1]",
    }


def _refuse(data: bytes) -> None:
    with suppress(UnreadableDocument):
        crawlers.read(data, url=URL)
        sys.exit("It was not refused.")


if __name__ == "__main__":
    main()
