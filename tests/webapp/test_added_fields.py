"""Marking a field adds to what a crawler reads: to its earlier rows, its titles and its finished records."""

import json

import pytest
from lxml import html

from crawlers import FieldmarkError
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import ACTS, AGENDA, Feed
from tests.support.marking import Screen
from webapp.models import Version
from webapp.services.crawlers.definitions import definition_json

pytestmark = pytest.mark.django_db

TOUR = [
    ("Kestrel", "Epic Studios", "Norwich", "2027-05-28"),
    ("Sixteen Horses and the Very Long Night", "Platform", "Morecambe", "2027-05-05"),
    ("Kestrel", "Spa Theatre", "Saint Albans", "2027-05-20"),
    ("Low Tide", "Paradiso", "Amsterdam", "2027-03-27"),
    ("Marram", "Vega", "Copenhagen", "2027-04-02"),
    ("Low Tide", "Le Trabendo", "Paris", "2027-04-09"),
]
CITIES = [show[2] for show in TOUR]
EARLIER = [{"marks": {"artist": artist, "date": date}} for artist, _, _, date in TOUR[1:4]]
PRICES = ["€12", "€15", "€8", "€20"]


def column(crawler, field):
    return [record["text"].get(field) for record in records(crawler)]


def imported_again(crawler):
    definition = json.loads(definition_json(fresh(crawler))) | {"name": "again"}
    return add_crawler(definition.pop("url"), **definition)


def texts(crawler):
    return [record["text"] for record in records(crawler)]


def tour_feed(server):
    return Feed(server, ["{} @ {} in {} on {}".format(*show) for show in TOUR]).url


def tour_page(server):
    card = '<li><h3>{}</h3><p class="venue">{}</p><p class="city">{}</p><time>{}</time></li>'
    cards = "".join(card.format(*show) for show in TOUR)
    return server.serve("/tour", f"<!doctype html><ul>{cards}</ul>", "text/html")


def tour_under_headings(server):
    cards = "".join(f"<h2>{city}</h2><div><b>{artist}</b> <time>{date}</time></div>" for artist, _, city, date in TOUR)
    return server.serve("/tour", f"<!doctype html><main>{cards}</main>", "text/html")


def add_city(editor, crawler, row):
    screen = Screen.of(editor, crawler)
    if "copy" in screen.sample:
        screen.mark_on_page(city=CITIES[row])
    else:
        screen.mark(row, city=CITIES[row])
    return screen


@pytest.mark.parametrize(
    ("source", "row"), [(tour_feed, 0), (tour_feed, 3), (tour_page, 0), (tour_page, 3), (tour_under_headings, 3)]
)
def test_a_field_that_is_added_later_reaches_every_row_and_survives_an_export(server, editor, source, row):
    crawler = add_crawler(source(server), examples=EARLIER)
    ids = [record["id"] for record in records(crawler)]
    screen = add_city(editor, crawler, row)
    assert screen.state["filled"]["city"] == len(TOUR)
    screen.save()
    assert (column(crawler, "city"), [record["id"] for record in records(crawler)]) == (CITIES, ids)
    assert column(imported_again(crawler), "city") == CITIES


def test_an_earlier_row_shows_the_newer_field_as_a_guess_that_can_be_removed(server, editor):
    crawler = add_crawler(tour_feed(server), examples=EARLIER)
    screen = add_city(editor, crawler, 0)
    [guess] = screen.state["rows"][3]["guesses"]
    state = screen.send(action="mark", row=3, marks=[], guesses=[guess], replaces=guess)
    assert (guess["field"], state["rows"][3]["guesses"]) == ("city", [])
    assert "city" not in state["rows"][3]["text"]


def test_an_earlier_row_without_the_newer_field_says_so_until_a_person_agrees(server, editor):
    items = ["Kestrel on 2027-05-28", "Marram on 2027-04-02, doors 19:30", "Low Tide on 2027-04-09, doors 20:00"]
    crawler = add_crawler(Feed(server, items).url, examples=[{"marks": {"title": "Kestrel", "date": "2027-05-28"}}])
    screen = Screen.of(editor, crawler)
    assert screen.mark(1, title="Marram", date="2027-04-02", time="19:30")["rows"][0]["unknown"] == ["time"]
    assert screen.send(action="mark", row=0, marks=[], is_complete=True)["rows"][0]["unknown"] == []
    screen.save()
    assert column(crawler, "time") == [None, "19:30", "20:00"]
    shown = html.fromstring(editor.get(f"/crawlers/{crawler.pk}").text).find_class("column-head")
    assert {" ".join(head.text_content().split()) for head in shown} >= {"title", "time 2 of 3"}


def test_another_number_in_an_earlier_row_is_not_taken_for_the_newer_field(server):
    items = ["North: 312 public and 174 private, open 24 hours", "South: 376 public, open 24 hours"]
    examples = [
        {"marks": {"title": "North", "public": "312", "private": "174"}},
        {"marks": {"title": "South", "public": "376"}, "unknown": ["private"]},
    ]
    assert column(add_crawler(Feed(server, items).url, examples=examples), "private") == ["174", None]


def test_a_field_that_a_written_example_leaves_out_is_absent_from_its_row(server):
    first = {"marks": {"artist": "Kestrel", "city": "Norwich", "date": "2027-05-28"}}
    crawler = add_crawler(tour_page(server), examples=[first, EARLIER[0]])
    assert column(crawler, "city")[:2] == ["Norwich", None]


@pytest.fixture
def notices(server):
    days = [16, 23, 30, 31]
    return Feed(
        server, [{"title": a, "description": f"{d} Jan 2027 - Cellar"} for a, d in zip(ACTS, days, strict=True)]
    )


DATE_AND_PLACE = [{"marks": {"date": "16 Jan 2027", "location": "Cellar"}}]


def test_a_feeds_title_stays_beside_the_marked_fields(notices):
    assert column(add_crawler(notices.url, examples=DATE_AND_PLACE), "title") == ACTS


@pytest.mark.parametrize("name", ["title", "artist"])
def test_a_title_that_is_cut_out_of_the_feeds_own_replaces_it(feed, name):
    crawler = add_crawler(feed, examples=[{"marks": {name: "The Lanterns", "date": "16 Jan 2027"}}])
    assert texts(crawler)[1] == {name: "Copper Wire", "date": "23 Jan 2027"}


def test_the_title_is_shown_and_can_be_removed_and_brought_back(notices, editor):
    crawler = add_crawler(notices.url)
    screen = Screen.of(editor, crawler)
    state = screen.mark(0, "summary", date="16 Jan 2027")
    assert [field["name"] for field in state["fields"] if field["is_own"]] == ["title"]
    assert screen.send(action="drop", field="title")["columns"] == ["date"]
    screen.save()
    assert texts(crawler)[0] == texts(imported_again(crawler))[0] == {"date": "16 Jan 2027"}
    screen = Screen.of(editor, crawler)
    assert screen.state["left_out"] == ["title"]
    screen.send(action="restore", field="title")
    screen.save()
    assert column(crawler, "title") == ACTS


def test_marks_that_were_stored_without_the_title_go_on_without_it(notices, editor):
    crawler = add_crawler(notices.url, examples=DATE_AND_PLACE, own_fields=False)
    marks = crawler.version.marks
    for key in ("keeps_own_fields", "removed_fields"):
        del marks[key]
    Version.objects.update(marks=marks)
    state = Screen.of(editor, crawler).state
    assert (state["columns"], state["left_out"]) == (["date", "location"], ["title"])


def test_a_definition_that_was_exported_without_the_title_gives_the_same_records(notices):
    crawler = add_crawler(notices.url, examples=DATE_AND_PLACE, own_fields=False)
    definition = json.loads(definition_json(crawler)) | {"name": "again"}
    del definition["own_fields"], definition["sample"]["format"]
    assert texts(add_crawler(definition.pop("url"), **definition)) == texts(crawler)


@pytest.mark.parametrize("keys", [{"own_fields": "no"}, {"removed_fields": [1]}])
def test_a_wrong_value_for_own_fields_is_named(notices, keys):
    with pytest.raises(FieldmarkError, match=next(iter(keys))):
        add_crawler(notices.url, **keys)


def test_a_crawler_that_keeps_the_title_is_repaired_and_keeps_it(server):
    def items(layout):
        return [{"title": layout.format(*item.split(" - ")), "guid": item} for item in AGENDA]

    feed = Feed(server, items("{0} - {1} - {2}"))
    crawler = add_crawler(feed, examples=[{"marks": {"date": "16 Jan 2027", "time": "20:30", "location": "Main Hall"}}])
    before = records(crawler)
    feed.items = items("[{2}] {1} | {0}")
    assert run(crawler).status == "ok"
    assert [(record["id"], record["text"]["location"]) for record in records(crawler)] == [
        (record["id"], record["text"]["location"]) for record in before
    ]
    assert column(crawler, "title") == [item["title"] for item in feed.items]


def calendar(server, descriptions, last=""):
    events = "".join(
        f"BEGIN:VEVENT\r\nUID:{n}\r\nSUMMARY:{act}\r\nDTSTART:2099010{n + 1}T200000\r\nLOCATION:Cellar\r\n"
        f"DESCRIPTION:{text}\r\n{last if n == 3 else ''}END:VEVENT\r\n"
        for n, (act, text) in enumerate(zip(ACTS, descriptions, strict=True))
    )
    return server.serve("/events.ics", f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{events}END:VCALENDAR\r\n", "text/calendar")


def assert_only_gained(before, crawler, field, values):
    after = records(crawler)
    assert [record["text"].get(field) for record in after] == values
    for record in after:
        record["text"].pop(field, None)
    assert [(r["id"], r["state"], r["link"], r["text"]) for r in after] == [
        (r["id"], r["state"], r["link"], r["text"]) for r in before
    ]
    assert fresh(crawler).held_count == 0


def test_a_field_marked_in_a_calendar_joins_its_events_and_new_fields_still_arrive(server, editor):
    descriptions = ["Tickets: €12", "Tickets: €15", "Bring a pencil", "Tickets: €20"]
    crawler = add_crawler(calendar(server, descriptions))
    before, screen = records(crawler), Screen.of(editor, crawler)
    screen.mark(0, "description", price="€12")
    screen.save()
    assert_only_gained(before, crawler, "price", ["€12", "€15", None, "€20"])
    calendar(server, descriptions, last="CATEGORIES:Jazz\r\n")
    run(crawler)
    assert column(crawler, "categories") == [None, None, None, "Jazz"]


CARD = '<li class="show"><h3>{title}</h3><p>{day} January 2099</p><span class="price">{price}</span></li>'
SHOWN = {
    "cards": CARD,
    "runs": '<h3>{title}</h3><p>{day} January 2099</p><p class="price">{price}</p>',
    "table": "<tr><td>{price}<td>{day} January 2099<td>{title}</tr>",
}


def described(server, card=CARD, titles=ACTS, has_links=True, shown=range(4)):
    events = [
        {"@type": "Event", "name": title, "startDate": f"2099-01-1{n}T20:00", "location": {"name": "Cellar"}}
        | ({"url": f"/shows/{n}"} if has_links else {})
        for n, title in enumerate(titles)
    ]
    cards = "".join(card.format(title=titles[n], day=10 + n, price=PRICES[n]) for n in shown)
    tag = "table" if card.startswith("<tr") else "div"
    script = f'<script type="application/ld+json">{json.dumps(events)}</script>'
    return server.serve("/agenda", f'<!doctype html><meta charset="utf-8">{script}<{tag}>{cards}</{tag}>', "text/html")


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("titles", [ACTS, ["Quiz", "Big Quiz", "Quiz", "Quiz"]])
@pytest.mark.parametrize("card", SHOWN.values(), ids=SHOWN)
def test_a_field_marked_on_a_page_joins_its_described_records(server, editor, card, titles, has_links):
    crawler = add_crawler(described(server, card, titles, has_links, shown=[3, 1, 0, 2]))
    before, screen = records(crawler), Screen.of(editor, crawler)
    screen.mark_on_page(price="€15")
    screen.save()
    assert_only_gained(before, crawler, "price", PRICES)
    assert (run(crawler).new, texts(imported_again(crawler))) == (0, texts(crawler))
    assert_only_gained(before, crawler, "price", PRICES)


def test_a_described_record_that_the_page_does_not_show_stays(server, editor):
    crawler = add_crawler(described(server, shown=[0, 1, 3]))
    before, screen = records(crawler), Screen.of(editor, crawler)
    state = screen.mark_on_page(price="€12")
    assert (state["read"], state["filled"]["price"], len(state["unplaced"])) == (4, 3, 1)
    screen.save()
    run(crawler)
    assert_only_gained(before, crawler, "price", ["€12", "€15", None, "€20"])


def test_marking_the_title_of_published_records_keeps_their_other_fields(server, editor):
    crawler = add_crawler(described(server))
    before, screen = records(crawler), Screen.of(editor, crawler)
    screen.mark_on_page(title="The Lanterns", price="€12")
    screen.save()
    run(crawler)
    assert_only_gained(before, crawler, "price", PRICES)


def test_a_definition_that_marks_a_title_on_the_page_describes_the_records_itself(server):
    crawler = add_crawler(described(server), examples=[{"marks": {"title": "The Lanterns", "price": "€12"}}])
    assert texts(crawler)[1] == {"title": "Copper Wire", "price": "€15"}


def test_described_records_do_not_lose_a_marked_field_in_silence(server):
    crawler = add_crawler(described(server), examples=[{"marks": {"price": "€12"}}])
    described(server, shown=[])
    assert run(crawler).status == "attention"
    assert column(crawler, "price") == PRICES


def test_a_described_record_can_be_dismissed_on_the_page(server, editor):
    crawler = add_crawler(described(server), examples=[{"marks": {"price": "€12"}}])
    screen = Screen.of(editor, crawler)
    screen.send(action="dismiss", copy=screen.sample["copy"], place=screen.state["rows"][2]["place"])
    screen.save()
    run(crawler)
    assert column(crawler, "title") == [*ACTS[:2], ACTS[3]]
