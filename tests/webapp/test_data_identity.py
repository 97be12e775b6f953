"""One record of data is one record over many runs, whatever else the source changes."""

from datetime import UTC, date, datetime, timedelta
from itertools import count
from uuid import uuid4

import pytest
import time_machine

from tests.support.api import Api, event, events, examples_of
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.marking import Screen
from webapp.models import Capture

pytestmark = pytest.mark.django_db

TYPES = {"start": "datetime"}


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)) as clock:
        yield clock


def follow(server, items, written=lambda number, item: item, names=("title", "start", "hall"), **definition):
    """Add a crawler on a list that the test can go on changing. `written` gives an item as it is served."""
    served = []

    def answer(_):
        served[:] = [written(number, item) for number, item in enumerate(items, 1)]
        return {"generated": str(uuid4()), "events": served}

    api = Api(server, answer)
    definition = {"types": TYPES, "examples": examples_of(items[:3], names)} | definition
    return add_crawler(api.url, **definition)


def by_title(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler) if record["state"] == "listed"}


def counts(outcome):
    return outcome.status, outcome.new, outcome.changed, outcome.held


@pytest.mark.parametrize(
    "ids", [lambda number: 900 - 7 * number, lambda number: number, lambda number: f"ev-{number}x"]
)
def test_an_id_keeps_a_record_through_another_title_and_date(server, ids):
    items = [item | {"id": ids(number)} for number, item in enumerate(events(6), 1)]
    crawler = follow(server, items)
    before = by_title(crawler)
    old_title = items[4]["title"]
    items[4] |= {"title": "Winter Gala", "start": "2031-06-20T15:00:00"}
    assert counts(run(crawler)) == ("ok", 0, 1, 0)
    assert by_title(crawler)["Winter Gala"] == before[old_title]


def test_ids_that_were_seen_to_be_places_stay_so(server):
    items = events(6)
    crawler = follow(server, items, lambda number, item: item | {"id": number})
    del items[0]
    run(crawler)
    items[-1] = event(8)
    assert counts(run(crawler)) == ("ok", 1, 0, 0)


IDS_THAT_MISLEAD = {
    "places": lambda number, item: item | {"id": number},
    "places from 500": lambda number, item: item | {"id": f"row{500 + number}"},
    "drawn at each fetch": lambda _, item: item | {"id": str(uuid4())},
    "counted on at each fetch": lambda _, item, serial=count(1000): item | {"id": next(serial)},  # noqa: B008
}


@pytest.mark.parametrize("name", IDS_THAT_MISLEAD)
def test_ids_that_name_no_record_do_not_mislead(server, clock, name):
    items = events(6)
    crawler = follow(server, items, IDS_THAT_MISLEAD[name])
    known = by_title(crawler)
    assert counts(run(crawler)) == ("ok", 0, 0, 0)
    items[:] = [*items[1:], event(6)]
    items[2]["hall"] = "Garden"
    assert counts(run(crawler)) == ("ok", 1, 1, 0)
    assert all(known.get(title, key) == key for title, key in by_title(crawler).items())

    items[:] = [event(number, date(2031, 5, 1)) for number in range(20, 26)]
    assert counts(run(crawler)) == ("ok", 6, 0, 0)
    assert len(records(crawler)) == 13


@pytest.mark.parametrize("has_ids", [True, False])
def test_volatile_values_change_nothing_and_are_not_kept(server, clock, has_ids):
    serial = count(1000)

    def written(_, item):
        now = datetime.now(UTC)
        volatile = {
            "stand": now.isoformat(),
            "aufrufe": next(serial),
            "ticket": uuid4().hex,
            "picture": f"{server.url('/pictures')}/{item['id']}.jpg?k={uuid4().hex}&until={now.timestamp():.0f}",
        }
        return item | volatile | {"id": item["id"] if has_ids else None}

    items = events(5)
    crawler = follow(server, items, written)
    before = [(record["id"], record["text"], record["updated"]) for record in records(crawler)]
    stored = Capture.objects.count(), crawler.rows.count(), fresh(crawler).change
    for _ in range(3):
        clock.shift(timedelta(hours=5))
        assert counts(run(crawler))[1:] == (0, 0, 0)
    assert [(record["id"], record["text"], record["updated"]) for record in records(crawler)] == before
    assert (Capture.objects.count(), crawler.rows.count(), fresh(crawler).change) == stored
    assert not fresh(crawler).alarm


def test_a_marked_picture_with_a_new_signature_is_renewed_but_no_news(server):
    signatures = ["0a1b2c3d4e5f"]
    items = events(5)

    def written(_, item):
        return item | {"poster": f"{server.url('/pictures')}/{item['id']}.jpg?sig={signatures[-1]}"}

    examples = examples_of([written(0, item) for item in items[:2]], ("title", "start", "poster"))
    crawler = follow(server, items, written, examples=examples, types=TYPES | {"poster": "link"})
    captures = Capture.objects.count()
    for signature in ("9f8e7d6c5b4a", "1122aabb33cc"):
        signatures.append(signature)
        assert counts(run(crawler))[1:] == (0, 0, 0)
        assert all(record["values"]["poster"].endswith(signature) for record in records(crawler))
    assert Capture.objects.count() == captures


def test_a_counter_that_is_marked_is_followed(server):
    items = [item | {"views": str(10 + item["id"])} for item in events(5)]
    crawler = follow(server, items, names=("title", "start", "views"))
    items[3]["views"] = "999"
    assert counts(run(crawler)) == ("ok", 0, 1, 0)


def test_a_row_that_is_no_record_stays_none_while_its_counters_move(server, editor):
    serial = count(1000)
    items = [*events(5), event(0) | {"id": 999, "draft": True}]
    crawler = follow(server, items, lambda _, item: item | {"aufrufe": next(serial)})
    screen = Screen.of(editor, crawler)
    screen.send(action="dismiss", row=5)
    screen.save()
    for _ in range(2):
        assert counts(run(crawler))[1:] == (0, 0, 0)
    assert [record["state"] for record in records(crawler)].count("listed") == 5


def test_keys_in_another_order_change_nothing(server):
    order = [list]

    def written(_, item):
        page = server.url(f"/events/{item['id']}")
        more = {
            "uid": f"u{item['id']}",
            "url": page,
            "link": f"{page}/buy",
            "photo": f"{page}.jpg",
            "img": f"{page}.png",
        }
        return dict(order[-1]((item | more).items()))

    crawler = follow(server, events(5), written)
    before = records(crawler)
    order.append(reversed)
    assert counts(run(crawler))[1:] == (0, 0, 0)
    assert records(crawler) == before
