"""A box office's JSON answer, with two lists, many values that nobody wants, and no links."""

import json

from tests.support.feeds import ACTS

JSON = {"Content-Type": "application/json"}
# 16 January 2027, 19:30 UTC.
FIRST_START = 1_800_127_800
WEEK = 7 * 24 * 3600
HALLS = [{"name": "Main Hall", "seats": 400}, {"name": "Cellar", "seats": 90}]


def slug_of(act):
    return act.lower().replace(" ", "-")


def show(number, act):
    return {
        "id": 4711 + number,
        "layout": {f"column{column}Width": 10 * column + number for column in range(20)},
        "slug": slug_of(act),
        "eventName": act,
        "startsAt": f"/Date({(FIRST_START + number * WEEK) * 1000})/",
        "note": f"Doors open at 19:{10 + number}, with a bar",
        "genres": [{"label": genre} for genre in ("Jazz", "Soul", "Folk")[: 3 - number % 3]],
    }


def data(acts=ACTS):
    return {"result": {"halls": HALLS, "shows": [show(number, act) for number, act in enumerate(acts)]}}


def serve(server, acts=ACTS):
    server.serve("/shows.json", json.dumps(data(acts)), JSON)
    return server.url("/shows.json")


def serve_in_page(server, body=""):
    script = f'<script type="application/json" id="state">{json.dumps(data())}</script>'
    server.serve("/shows", f"<!doctype html><title>Shows</title><body>{body}{script}", {"Content-Type": "text/html"})
    return server.url("/shows")
