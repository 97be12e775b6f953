"""A redesign that drops a column is put to the person, with the other fields marked where they now stand."""

import pytest

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, season
from tests.support.venue import HTML, page
from webapp.models import Draft

pytestmark = pytest.mark.django_db

FIELDS = ("date", "time", "title", "location")
SHOWS = [dict(zip(FIELDS, show, strict=False)) for show in season(14)]
# The same words elsewhere on the page are not the dropped field.
AROUND = "<h1>Main Hall</h1><p>Doors open at 19:00.</p>{}<footer><p>Cellar</p><p>Garden Room</p></footer>"


def as_feed(server, shows, fields, is_new):
    return Feed(server, [(" | " if is_new else " - ").join(show[name] for name in fields) for show in shows]).url


def as_table(server, shows, fields, is_new):
    rows = ("".join(f"<td>{show[name]}</td>" for name in fields) for show in shows)
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    return server.serve("/agenda", page(f"<table>{table}</table>"), HTML)


def as_cards(server, shows, fields, is_new):
    card, cell = ("section", "div") if is_new else ("li", "p")
    rows = ("".join(f'<{cell} class="{cell}-{name}">{show[name]}</{cell}>' for name in fields) for show in shows)
    cards = "".join(f"<{card}>{row}</{card}>" for row in rows)
    return server.serve("/agenda", page(AROUND.format(f"<div>{cards}</div>" if is_new else f"<ul>{cards}</ul>")), HTML)


@pytest.mark.parametrize("serve", [as_feed, as_table, as_cards])
@pytest.mark.parametrize("count", [5, 12])
@pytest.mark.parametrize(
    "left",
    [
        ("title", "date", "time"),
        ("title", "location", "date"),
        ("location", "title", "time"),
        ("time", "date", "location"),
        ("title", "date"),
    ],
    ids="-".join,
)
def test_the_other_fields_are_marked_and_the_records_keep_their_ids(server, editor, serve, count, left):
    crawler = add_crawler(serve(server, SHOWS[:count], FIELDS, False), examples=EXAMPLES, types=TYPES)
    ids = [record["id"] for record in records(crawler)]
    serve(server, SHOWS[: count + 2], left, True)
    assert run(crawler).status == "attention"

    draft = editor.post(f"/crawlers/{crawler.pk}/edit").url
    assert set(Draft.objects.get().training_set.types) == set(left)
    editor.post(f"{draft}/save")
    assert run(crawler).status in ("ok", "unchanged")
    assert [record["text"] for record in records(crawler)] == [
        {name: show[name] for name in left} for show in SHOWS[: count + 2]
    ]
    assert ([record["id"] for record in records(crawler)][:count], fresh(crawler).held_count) == (ids, 0)


def test_a_heading_that_happens_to_name_the_usual_hall_is_not_taken_for_the_dropped_field(server):
    shows = [show | {"location": "Cellar" if n % 4 == 1 else "Main Hall"} for n, show in enumerate(SHOWS)]
    crawler = add_crawler(as_table(server, shows, FIELDS, False), examples=[{"marks": shows[0]}], types=TYPES)
    lines = "".join("<p>{title} / {date} / {time}</p>".format(**show) for show in shows)
    server.serve("/agenda", page(f"<h2>Main Hall</h2><div>{lines}</div>"), HTML)
    assert "without their location" in run(crawler).message
    assert [record["text"] for record in records(crawler)] == shows
