"""A theatre's page on which each production has lists: its genres, and its dates."""

from datetime import UTC, datetime, timedelta

HTML = "text/html; charset=utf-8"
_SOON = datetime.now(UTC).date() + timedelta(days=20)

# The title, the genres, and how many days after the first premiere it is played.
PRODUCTIONS = [
    ("Blue Hour", ["Jazz", "Soul", "Funk"], [0, 1, 7]),
    ("Static Bloom", ["Rock"], [2]),
    ("Quiz Night", [], [3, 10]),
    ("Paper Kites", ["Pop", "Hip-Hop", "Ska", "World Music"], [4, 5, 6, 11]),
    ("Low Tide", ["Folk", "Jazz"], [8, 9]),
    ("Night Owls", ["Dub", "Ska"], [12, 13]),
    ("Glass Harbour", ["Opera", "Dance"], [14, 15, 16]),
    ("Red Fern", ["Blues", "Soul"], [17]),
]


def day(number):
    return _SOON + timedelta(days=number)


def written(number):
    return f"{day(number).day} {day(number):%B %Y}"


EXAMPLES = [{"marks": {"title": "Blue Hour", "genres": ["Jazz", "Soul"], "dates": [written(0), written(1)]}}]
DEFINITION = {"examples": EXAMPLES, "many": ["genres", "dates"], "types": {"dates": "date"}}


def cards(productions=PRODUCTIONS, tags="tags"):
    rows = []
    for title, genres, days in productions:
        items = "".join(f"<li>{genre}</li>" for genre in genres)
        lines = "".join(f"<tr><td>{written(number)}</td><td>20:00</td></tr>" for number in days)
        rows.append(f'<article><h2>{title}</h2><ul class="{tags}">{items}</ul><table>{lines}</table></article>')
    return page("".join(rows))


def redesigned(productions=PRODUCTIONS):
    """The tags have no space between them, and the dates are spelt anew and stand in one text."""
    rows = []
    for title, genres, days in productions:
        items = "".join(f'<a class="pill" href="/genre">{genre}</a>' for genre in genres)
        dates = " | ".join(f"{day(number):%a} {day(number).isoformat()}" for number in days)
        rows.append(f'<div class="show"><p class="when">{dates}</p><h3>{title}</h3><div>{items}</div></div>')
    return page("".join(rows))


def page(body):
    return (
        f'<!doctype html><html lang="en"><title>Season</title><h1>This season</h1><main>{body}</main></html>'.encode()
    )
