"""One long programme, written as a list, a table, cards, lines, a feed and data."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from random import Random

Show = dict[str, str]

_FIRST_WORDS = [
    "Amber",
    "Brass",
    "Copper",
    "Distant",
    "Early",
    "Frozen",
    "Golden",
    "Hollow",
    "Iron",
    "Jade",
    "Kindred",
    "Lunar",
    "Marble",
    "Northern",
]
_SECOND_WORDS = [
    "Anchors",
    "Bells",
    "Choir",
    "Dancers",
    "Echoes",
    "Fiddles",
    "Giants",
    "Harbour",
    "Islands",
    "Jesters",
    "Kites",
    "Lanterns",
]
_HALLS = ("Main Hall", "Studio", "Garden Stage", "Old Chapel", "Foyer")


def shows(count: int) -> list[Show]:
    random = Random(0)
    return [
        {
            "date": f"{date(2031, 1, 10) + timedelta(number // 5):%d %B %Y}",
            "time": f"{random.randint(14, 22)}:{random.choice(('00', '15', '30'))}",
            "title": f"{random.choice(_FIRST_WORDS)} {random.choice(_SECOND_WORDS)} No. {number + 1000}",
            "location": random.choice(_HALLS),
            "price": f"€{random.randint(10, 60)}",
            "link": f"/shows/{number}",
        }
        for number in range(count)
    ]


def _page(opening: str, row: str, closing: str) -> Callable[[list[Show]], tuple[str, str]]:
    def write(listed: list[Show]) -> tuple[str, str]:
        rows = "\n".join(row.format(**show) for show in listed)
        head = (
            '<!doctype html><html lang="en"><title>Programme</title><nav><a href="/">Home</a></nav><h1>Programme</h1>'
        )
        return f"{head}{opening}{rows}{closing}<footer>Box office open daily</footer>", "text/html; charset=utf-8"

    return write


def _feed(listed: list[Show]) -> tuple[str, str]:
    item = "<item><title>{date} - {time} - {title} - {location} - {price}</title><link>{link}</link></item>"
    items = "".join(item.format(**show) for show in listed)
    return f'<rss version="2.0"><channel><title>Programme</title>{items}</channel></rss>', "application/rss+xml"


# Each gives a body and its media type.
SHAPES: dict[str, Callable[[list[Show]], tuple[str, str]]] = {
    "list": _page("<ul>", '<li>{date}, {time} - <a href="{link}">{title}</a> - {location} - {price}</li>', "</ul>"),
    "table": _page(
        "<table><tr><th>Date<th>Time<th>Show<th>Hall<th>Price",
        '<tr><td>{date}<td>{time}<td><a href="{link}">{title}</a><td>{location}<td>{price}',
        "</table>",
    ),
    "cards": _page(
        '<main style="display: grid; grid-template-columns: repeat(3, 1fr); gap: 1em">',
        '<article class="card"><p class="when"><time>{date}</time> <span class="hour">{time}</span></p>'
        '<h2><a href="{link}">{title}</a></h2><p class="hall">{location}</p><p class="price">{price}</p></article>',
        "</main>",
    ),
    "lines": _page("<div>", "{date}, {time} - <b>{title}</b> - {location} - {price}<br>", "</div>"),
    "feed": _feed,
    "data": lambda listed: (json.dumps({"shows": listed}), "application/json"),
}
