import pytest
from lxml import html

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import ACTS, AGENDA, LATER, MARKS, NOTICE, Feed
from webapp.models import Capture, Content, Crawler, Draft, Record, SourceRow
from webapp.services.sources import example

pytestmark = [pytest.mark.database, pytest.mark.django_db]


def reopen(editor, crawler):
    return editor.post(f"/crawlers/{crawler.pk}/edit").url


def send(editor, draft, **change):
    return editor.post(f"{draft}/state", change, content_type="application/json")


def test_editing_reopens_the_marked_rows_after_the_source_has_moved_on(crawler, feed, editor):
    feed.items = [LATER]
    run(crawler)
    rows = editor.get(f"{reopen(editor, crawler)}/state").json()["rows"]
    assert [row["state"] for row in rows] == ["marked", "read", "read", "read", "read"]
    assert {mark["field"]: AGENDA[0][mark["start"] : mark["end"]] for mark in rows[0]["marks"]} == MARKS


def test_saving_again_shows_what_will_change_and_makes_no_duplicates(crawler, editor):
    before, draft = records(crawler), reopen(editor, crawler)
    send(editor, draft, action="rename", field="location", name="hall")
    assert "4 records will change" in editor.get(f"{draft}/save").text
    assert records(crawler) == before
    editor.post(f"{draft}/save")
    assert [(record["id"], record["text"]["hall"]) for record in records(crawler)] == [
        (record["id"], record["text"]["location"]) for record in before
    ]


def test_a_long_preview_says_that_it_shows_only_some_changes(server, editor):
    crawler = add_crawler(Feed(server, [*AGENDA, *(LATER.replace("20 Feb", f"{day} May") for day in range(1, 30))]))
    draft = reopen(editor, crawler)
    send(editor, draft, action="rename", field="location", name="hall")
    assert "Some of them" in editor.get(f"{draft}/save").text


def test_a_row_called_not_a_record_is_withdrawn_and_stays_so(crawler, feed, editor):
    draft = reopen(editor, crawler)
    send(editor, draft, action="dismiss", row=2)
    editor.post(f"{draft}/save")
    feed.items.append(LATER)
    run(crawler)
    assert titles(crawler) == [*ACTS[:2], ACTS[3], "Static Bloom"]
    assert fresh(crawler).record_count == 4


def test_marks_that_cannot_read_a_stored_row_do_not_blank_its_record(crawler, feed, editor):
    feed.items.append("Brass Band // sold out")
    run(crawler)
    draft = reopen(editor, crawler)
    send(editor, draft, action="clear", row=0)
    marks = [("title", 0, 10), ("status", 14, 22)]
    send(
        editor,
        draft,
        action="mark",
        row=4,
        marks=[{"field": f, "part": "title", "start": s, "end": e} for f, s, e in marks],
    )
    editor.post(f"{draft}/save")
    assert titles(crawler) == [*ACTS, "Brass Band"]


def test_a_test_run_fetches_now_and_stores_nothing(crawler, feed, editor):
    feed.items += [LATER, NOTICE]
    page = editor.post(f"/crawlers/{crawler.pk}/test").text
    assert all(text in page for text in ("5 of 6 rows read", "Static Bloom", NOTICE))
    assert (SourceRow.objects.count(), Capture.objects.count(), crawler.runs.count()) == (4, 1, 1)


def test_removal_asks_first_and_then_takes_everything(crawler, editor):
    reopen(editor, crawler)
    assert "4 records" in editor.get(f"/crawlers/{crawler.pk}/remove").text
    assert Crawler.objects.exists()
    editor.post(f"/crawlers/{crawler.pk}/remove")
    assert [model for model in (Crawler, Record, SourceRow, Capture, Content, Draft) if model.objects.exists()] == []


def test_removal_spares_another_crawlers_copy_of_the_same_document(crawler, feed, editor):
    twin = add_crawler(feed, name="twin")
    editor.post(f"/crawlers/{crawler.pk}/remove")
    assert (titles(twin), Content.objects.count()) == (ACTS, 1)


def test_a_site_that_advertises_a_feed_offers_it(server, feed, editor):
    link = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site = server.serve("/", f"<html><head>{link}</head><body>Welcome</body></html>", "text/html")
    assert f'value="{feed.url}"' in editor.post("/add", {"url": site}, follow=True).text


def test_the_examples_suggested_times_are_its_times(editor):
    draft = editor.post("/add/example").url
    send(editor, draft, action="clean")
    data = editor.get(draft).context["data"]
    suggested = [
        dict(parts)[offer["part"]][offer["start"] : offer["end"]]
        for parts, row in zip(data["sample"]["rows"], data["state"]["rows"], strict=True)
        for offer in row["offers"]
        if offer["field"] == "time"
    ]
    assert suggested == [time for _, time, *_ in example.SHOWS[: example.FIRST_SHOWS] if time]


def test_the_example_needs_no_network_and_can_gain_rows(editor):
    editor.post(f"{editor.post('/add/example').url}/save", {"name": "example", "every": "1h"})
    crawler = Crawler.objects.get()
    editor.post(f"/crawlers/{crawler.pk}/announce")
    assert fresh(crawler).is_due
    assert run(crawler).new == 2


@pytest.mark.parametrize(
    "change",
    [
        {"action": "fly"},
        {"action": "dismiss", "row": -1},
        {"action": "mark", "row": 1, "marks": [{"field": "x", "part": "title", "start": 5, "end": 999}]},
        {"action": "mark", "row": 1, "marks": [{"field": "x", "part": "nowhere", "start": 0, "end": 2}]},
        {"action": "rename", "field": "title", "name": "date"},
        {"action": "rename", "field": "title", "name": "\ud800"},
        {"action": "type", "field": "title", "type": "colour"},
    ],
)
def test_a_change_that_makes_no_sense_is_refused_and_changes_nothing(crawler, editor, change):
    draft = reopen(editor, crawler)
    before = editor.get(f"{draft}/state").json()
    assert send(editor, draft, **change).status_code == 400
    assert editor.get(f"{draft}/state").json() == before


def test_a_field_has_the_same_colour_on_every_screen(feed, editor):
    crawler = add_crawler(feed, examples=[{"marks": {"act": "The Lanterns", "hall": "Main Hall"}}])
    draft = reopen(editor, crawler)
    send(editor, draft, action="dismiss", row=2)
    for page in (editor.get(crawler.get_absolute_url()), editor.post(f"{draft}/test"), editor.get(f"{draft}/save")):
        assert html.fromstring(page.text).xpath("//th//span[@dir]/@class") == ["chip field-4", "chip field-5"]


def test_saving_counts_the_unread_rows_beyond_those_on_screen(server, editor):
    feed = Feed(server, [*(f"Stall {number}: open" for number in range(100, 310)), NOTICE])
    draft = editor.post("/add", {"url": feed.url}).url
    send(editor, draft, action="clean")
    send(editor, draft, action="mark", row=0, marks=[{"field": "stall", "part": "title", "start": 6, "end": 9}])
    assert "only some rows are shown" in editor.get(draft).text
    assert "1 row could not be read" in editor.get(f"{draft}/save").text


def test_runs_are_listed_in_the_workspace_time_zone(crawler, editor):
    crawler.runs.update(started_at="2027-01-16T19:30Z")
    editor.post("/settings", {"timezone": "Europe/Amsterdam"})
    assert "16 Jan 2027, 20:30" in editor.get(f"/crawlers/{crawler.pk}/runs").text
