"""A venue's shows as data, with all that an agenda page presents."""

import json

TYPES = {"date": "date", "time": "time", "price": "price", "tickets": "link"}
FIRST = {
    "title": "The Lanterns",
    "date": "2037-01-16",
    "time": "20:30",
    "location": "Main Hall",
    "price": "€ 12.50",
    "tickets": "https://example.org/tickets/1",
    "status": "sold out",
    "contact": "Backstage Office",
}


def serve_shows(server, shows, name="tram-shed"):
    """Serve shows after the first, each a dict with some of its keys, and return a crawler's definition."""
    rows = [
        {"id": f"show-{number}", "url": server.url(f"/shows/{number}"), "image": server.url(f"/{number}.svg")} | show
        for number, show in enumerate([FIRST, *shows])
    ]
    return {
        "name": name,
        "url": server.serve(f"/{name}.json", json.dumps({"shows": rows}), "application/json"),
        "tags": ["town"],
        "timezone": "Europe/Amsterdam",
        "types": TYPES,
        "examples": [{"marks": {key: {"text": text, "part": key} for key, text in FIRST.items()}}],
    }
