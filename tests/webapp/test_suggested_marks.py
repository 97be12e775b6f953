"""A new crawler's draft begins with a suggestion, which can be kept, changed, put aside and had back."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils.timezone import now
from lxml import html

import crawlers
from crawlers.suggestions import FieldNames, suggest_marks
from crawlers.training import extractor_of
from tests.support.crawlers import add_crawler, titles
from tests.support.feeds import ACTS, AGENDA, MARKS, Feed, rss
from tests.support.marking import Screen
from webapp.models import Capture, Crawler, Draft
from webapp.services import versions
from webapp.services.marking.odd_values import unusual_dates, unusual_texts

pytestmark = pytest.mark.django_db

WORDS = ["Kestrel", "Copper Wire", "Quiz Night", "Static Bloom", "Paper Moons", "Brass Union", "Low Tide"]


def suggested(editor, url):
    return Screen(editor, editor.post("/add", {"url": url}).url, keeps_suggestion=True)


def column(state, name):
    return [row["text"].get(name) for row in state["rows"] if row["text"]]


def save(screen, seen):
    return screen.editor.post(f"{screen.address}/save", {"as_proposed": "yes", "seen": seen})


def test_an_untouched_suggestion_is_neither_published_nor_unfinished_work(editor, feed):
    screen = suggested(editor, feed.url)
    assert column(screen.state, "title") == ACTS
    assert not screen.state["can_undo"]
    assert not Crawler.objects.exists()
    assert "Not finished yet" not in editor.get("/").text

    screen.send(action="drop", field="time")
    assert "Not finished yet" in editor.get("/").text


def test_a_draft_that_was_only_looked_at_goes_after_a_while_with_its_capture(editor, feed):
    suggested(editor, feed.url)
    changed = suggested(editor, feed.url)
    changed.send(action="drop", field="time")
    Draft.objects.update(updated_at=now() - timedelta(days=8))
    newest = suggested(editor, feed.url)
    assert {draft.get_absolute_url() for draft in Draft.objects.all()} == {changed.address, newest.address}
    assert Capture.objects.count() == 2


def test_starting_clean_and_suggesting_again_can_be_undone(editor, feed):
    screen = suggested(editor, feed.url)
    renamed = screen.send(action="rename", field="time", name="doors")["columns"]
    clean = screen.send(action="clean")
    assert (clean["columns"], clean["is_clean"], clean["is_suggested"]) == ([], True, False)
    assert "time" in screen.send(action="suggest")["columns"]
    assert screen.send(action="undo")["columns"] == []
    assert screen.send(action="undo")["columns"] == renamed


def test_a_saved_crawlers_marks_are_not_replaced(editor, feed):
    screen = Screen.of(editor, add_crawler(feed))
    assert "error" in screen.send(action="clean")
    assert "error" in screen.send(action="suggest")


def test_another_list_of_a_page_is_offered_and_suggested(editor, server):
    shows = "".join(f"<li><h3>{act}</h3><p>{day} March 2027</p></li>" for day, act in enumerate(WORDS, 10))
    people = ["Ida Holm", "Jon Reyes", "Kim Adler", "Lou Tanner"]
    staff = "".join(f"<li><b>{name}</b> <i>Room {room}</i></li>" for room, name in enumerate(people))
    source = f"<main><h2>Shows</h2><ul>{shows}</ul><h2>Staff</h2><ol>{staff}</ol></main>"
    screen = suggested(editor, server.serve("/", source, "text/html"))
    offers = html.fromstring(editor.get(f"{screen.address}/lists").text).xpath("//button")
    assert ["In use" in offer.text_content() for offer in offers] == [True, False]

    state = screen.send(action="suggest", table=int(offers[1].get("data-table")))
    assert people in [column(state, name) for name in state["columns"]]
    for table in (9, "first", [0]):
        assert "not understood" in screen.send(action="suggest", table=table)["error"]


def test_a_source_without_a_list_opens_clean_and_says_so_when_asked(editor, server):
    screen = suggested(editor, server.serve("/", "<h1>Closed</h1><p>We are back in spring.</p>", "text/html"))
    assert screen.state["is_clean"]
    assert "no columns to suggest" in screen.send(action="suggest")["error"]


def test_one_press_saves_the_table_that_was_seen_and_no_other(editor, feed):
    screen = suggested(editor, feed.url)
    seen = screen.state["fingerprint"]
    changed = screen.send(action="drop", field="time")
    assert "Nothing was saved" in save(screen, seen).text

    save(screen, changed["fingerprint"])
    crawler = Crawler.objects.get()
    assert (crawler.name, crawler.schedule.every, titles(crawler)) == ("Agenda", "1h", ACTS)


def test_values_that_are_not_understood_are_pointed_out(editor, feed):
    state = suggested(editor, feed.url).send(action="type", field="title", type="price")
    assert state["odd"]["title"] == dict.fromkeys(ACTS, "It is not understood as a price.")


def test_a_held_row_shows_the_best_guess(editor, server):
    feed = Feed(server, [*AGENDA, "20 Feb 2027 22:00 - Static Bloom - Cellar - Support - Late bar"])
    screen = Screen(editor, editor.post("/add", {"url": feed.url}).url)
    held = screen.mark(0, **MARKS)["rows"][-1]
    assert (held["state"], held["held_text"]["time"]) == ("held", "22:00")


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (WORDS, []),
        (WORDS, ["20:30"]),
        (WORDS, ["Kestrel, with support from the Harbour Lights Orchestra, doors at eight"]),
        ([f"2{number}-CV-{number * 37}" for number in range(8)], ["See below"]),
        ([*WORDS, "Blink 182", "U2"], []),
        (["東京", "大阪", "札幌", "横浜", "京都", "神戸"], ["—"]),
        (["Kestrel", "Low Tide", "20:30"], []),
    ],
)
def test_texts_unlike_the_rest(usual, odd):
    assert list(unusual_texts([*usual, *odd])) == odd


def test_a_date_is_odd_only_if_years_lie_between_it_and_the_rest():
    archive = {f"May {year}": f"{year}-05-01" for year in range(2012, 2028)}
    assert unusual_dates(archive) == {}
    assert list(unusual_dates(archive | {"1.5.72": "2072-05-01"})) == ["1.5.72"]


def test_records_have_their_fields_in_the_order_that_was_chosen(editor, feed):
    screen = suggested(editor, feed.url)
    order = screen.state["columns"][::-1]
    state = screen.send(action="reorder", fields=[*order, "gone in another tab"])
    assert state["columns"] == order
    save(screen, state["fingerprint"])
    assert [name for name, _ in Crawler.objects.get().version.fields] == order

    crawler = Crawler.objects.get()
    moved = replace(crawler.version.training_set, types=dict(reversed(crawler.version.fields)))
    version = versions.unsaved(versions.NewVersion(moved, extractor_of(moved, "UTC"), "Moved."), order)
    assert [name for name, _ in version.fields] == order[::-1]


HALLS = ["Epic Rooms", "Dock", "Old Corn Exchange Hall", "The Blue Lamp", "Saint Bride's", "Union", "Band On The Roof"]
TOWNS = ["Leeds", "Ghent", "Bad Ems", "Porto", "Cork", "Den Haag", "Turku"]


def tour(server):
    shows = zip(WORDS * 2, HALLS * 2, TOWNS + TOWNS[::-1], range(10, 24), strict=True)
    return Feed(server, [f"{act} @ {hall} in {town}, Europe on 2037-05-{day}" for act, hall, town, day in shows])


def test_removing_a_column_changes_no_other(editor, server):
    screen = suggested(editor, tour(server).url)
    state = screen.state
    for name in set(state["columns"]) - {"title", "location"}:
        state = screen.send(action="drop", field=name)
    assert (state["columns"], column(state, "location")) == (["title", "location"], HALLS * 2)
    save(screen, state["fingerprint"])
    records = Crawler.objects.get().records.order_by("pk")
    assert [record.text for record in records] == [
        {"title": act, "location": hall} for act, hall in zip(WORDS * 2, HALLS * 2, strict=True)
    ]


def test_a_removed_column_that_no_other_needs_loses_its_marks(editor, feed):
    suggested(editor, feed.url).send(action="drop", field="time")
    assert Draft.objects.get().training_set.marked_fields == {"title", "date", "location"}


def test_chosen_fields_are_cut_as_they_are_among_all(server):
    document = crawlers.read(rss(tour(server).items).encode(), url=server.url())
    marks = suggest_marks(document, FieldNames(wanted={"title": "text", "location": "text", "date": "date"}))
    records = extractor_of(marks, "UTC").extract(document).records
    assert [record.text["location"] for record in records] == HALLS * 2
    assert records[0].text.keys() == {"title", "location", "date"}


@pytest.mark.parametrize("action", ["rename", "drop"])
def test_the_whole_headline_does_not_take_the_place_of_a_suggested_title(editor, feed, action):
    state = suggested(editor, feed.url).send(action=action, field="title", name="band")
    assert "title" not in state["columns"]
    assert state["left_out"] == ["title"]


def test_a_setting_about_a_chosen_field_is_not_that_field():
    shows = [{"title": act, "show_location": len(act) > 9, "stage_backdrop": "black"} for act in WORDS]
    document = crawlers.read(json.dumps(shows).encode(), url="https://venue.example/shows")
    marks = suggest_marks(document, FieldNames(wanted={"title": "text", "location": "text"}))
    assert marks.marked_fields == {"title"}
