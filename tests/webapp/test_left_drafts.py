"""Marks that were begun before a later version are saved on top of it."""

from importlib import import_module

import pytest
from django.apps import apps

from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import NOTICE, Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.review import answer, cases
from tests.support.saving import Marking, exported, press
from tests.support.venue import HTML, Venue, page, slug
from webapp.models import Draft
from webapp.services.crawlers import corrections

pytestmark = pytest.mark.django_db

SHOWS = season(18)
# The hall is on the source, but not marked.
WITHOUT_HALL = [{"marks": {n: t for n, t in example["marks"].items() if n != "location"}} for example in EXAMPLES]


def serve_feed(server, shows, layout="{date} {time} - {title} - {hall}"):
    return Feed(server, lines(shows, layout)).url


def serve_page(server, shows, layout=None):
    venue = Venue(server, shows)
    if layout:
        venue.show(shows, card=f"<p>{layout}</p>", around="<div>{}</div>")
    return venue.url


def stated(crawler, *names):
    return [tuple(record["text"].get(name) for name in names) for record in records(crawler)]


@pytest.mark.parametrize("serve", [serve_feed, serve_page])
@pytest.mark.parametrize("goes_on_by", ["the preview from before", "an open tab", "opening the marks"])
def test_a_new_field_and_a_new_name_are_carried_over_a_repair(server, editor, serve, goes_on_by):
    crawler = add_crawler(serve(server, SHOWS[:12]), examples=WITHOUT_HALL, types=TYPES)
    marking = Marking(editor, crawler)
    for show in SHOWS[:3]:
        marking.mark(show[2], room=show[3])
    marking.act("rename", field="time", name="doors")
    shown = marking.preview()
    corrections.correct(crawler.records.earliest("pk"), {"time": ("18:15", "18:15")})
    layout = "{hall} | {title} | {time} | {date}"
    serve(server, SHOWS[:14], layout)
    assert (run(crawler).status, fresh(crawler).version.kind) == ("ok", "repaired")
    repaired = exported(crawler)

    if goes_on_by == "the preview from before":
        shown = press(editor, shown, "Save")
    else:
        shown = (marking if goes_on_by == "an open tab" else Marking(editor, crawler)).preview()
    assert "Your changes have been carried over" in shown.text
    assert exported(crawler) == repaired
    press(editor, shown, "Save")
    serve(server, SHOWS, layout)
    assert (run(crawler).status, fresh(crawler).version.kind) == ("ok", "marked")
    assert stated(crawler, "date", "doors", "title", "room") == [
        (show[0], show[1] if number else "18:15", *show[2:4]) for number, show in enumerate(SHOWS)
    ]
    assert list(exported(crawler))[:14] == list(repaired)


@pytest.mark.parametrize("serve", [serve_feed, serve_page])
def test_marks_that_have_no_place_in_the_new_layout_are_named(server, editor, serve):
    crawler = add_crawler(serve(server, SHOWS[:12]), examples=WITHOUT_HALL, types=TYPES)
    marking = Marking(editor, crawler)
    for show in SHOWS[:3]:
        marking.mark(show[2], room=show[3])
    marking.act("rename", field="time", name="doors")
    serve(server, SHOWS[:14], "{title} | {time} | {date}")
    assert run(crawler).status == "ok"
    shown = editor.post(f"{marking.url}/save")
    assert "could not be carried over" in shown.text
    assert "“Main Hall” as room" in shown.text
    press(editor, shown, "Save")
    serve(server, SHOWS, "{title} | {time} | {date}")
    assert run(crawler).status == "ok"
    assert stated(crawler, "date", "doors", "title") == [show[:3] for show in SHOWS]


def test_answers_given_after_the_repair_stay_too(server, editor):
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=WITHOUT_HALL, types=TYPES)
    marking = Marking(editor, crawler)
    for show in SHOWS[:3]:
        marking.mark(show[2], room=show[3])
    feed.items = [*lines(SHOWS[:12], "{hall} | {title} | {time} | {date}"), NOTICE]
    run(crawler)
    answer(editor, cases(editor)[0], "dismiss")
    press(editor, marking.preview(), "Save")
    assert (stated(crawler, "room"), cases(editor)) == ([show[3:4] for show in SHOWS[:12]], [])


def test_a_repair_of_the_records_own_pages_stays(server, editor):
    venue = Venue(server, SHOWS[:8])
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES, detail=[{"marks": {"price": SHOWS[0][4]}}])
    run(crawler)
    marking = Marking(editor, crawler)
    marking.act("drop", field="time")

    def redesign(shows):
        venue.show(shows)
        for _, _, title, _, price in shows:
            server.serve(f"/show/{slug(title)}", page(f"<h2>{title}</h2><p>Yours for <b>{price}</b></p>"), HTML)

    redesign(SHOWS[:10])
    assert (run(crawler).status, fresh(crawler).version.kind) == ("ok", "repaired")
    press(editor, marking.preview(), "Save")
    redesign(SHOWS[:12])
    assert (run(crawler).held, fresh(crawler).version.kind) == (0, "marked")
    assert stated(crawler, "time", "price") == [(None, show[4]) for show in SHOWS[:12]]


@pytest.mark.parametrize("serve", [serve_feed, serve_page])
def test_a_restored_version_is_not_overwritten(server, editor, serve):
    crawler = add_crawler(serve(server, SHOWS[:12]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.dismiss(SHOWS[5][2])
    press(editor, marking.preview(), "Save")
    marking = Marking(editor, crawler)
    marking.act("rename", field="location", name="room")
    editor.post(f"/crawlers/{crawler.pk}/versions/1")
    press(editor, marking.preview(), "Save")
    assert stated(crawler, "title", "room") == [show[2:4] for show in SHOWS[:12]]


def test_marks_for_a_layout_that_the_source_has_given_up_again_are_not_saved(server, editor):
    crawler = add_crawler(serve_feed(server, SHOWS[:12]), examples=EXAMPLES, types=TYPES)
    serve_feed(server, SHOWS[:12], "{title} | {time} | {date}")
    run(crawler)
    marking = Marking(editor, crawler)
    marking.mark(SHOWS[0][2], weekday=SHOWS[0][0][:3])
    serve_feed(server, SHOWS[:13])
    assert run(crawler).status == "ok"
    shown = editor.post(f"{marking.url}/save")
    assert "“Sat” as weekday" in shown.text
    press(editor, shown, "Save")
    serve_feed(server, SHOWS)
    assert (run(crawler).status, stated(crawler, "title", "location")) == ("ok", [show[2:4] for show in SHOWS])


@pytest.mark.parametrize("serve", [serve_feed, serve_page])
def test_a_draft_does_not_keep_the_person_from_the_marks_placed_after_a_redesign(server, editor, serve):
    crawler = add_crawler(serve(server, SHOWS[:12]), examples=EXAMPLES, types=TYPES)
    Marking(editor, crawler).act("rename", field="time", name="doors")
    ids = list(exported(crawler))
    serve(server, SHOWS[:14], "{title} | {time} | {date}")
    assert run(crawler).status == "attention"
    press(editor, Marking(editor, crawler).preview(), "Save")
    assert stated(crawler, "date", "doors", "title", "location") == [(*show[:3], None) for show in SHOWS[:14]]
    assert (list(exported(crawler))[:12], fresh(crawler).is_suspended) == (ids, False)


def test_an_upgrade_finds_the_version_that_a_draft_builds_on(server, editor):
    crawler = add_crawler(serve_feed(server, SHOWS[:12]), examples=EXAMPLES, types=TYPES)
    press(editor, Marking(editor, crawler).preview(), "Save")
    marking = Marking(editor, crawler)
    marking.act("rename", field="time", name="doors")
    serve_feed(server, SHOWS[:14], "{hall} | {title} | {time} | {date}")
    run(crawler)
    marking.act("rename", field="location", name="room")
    Draft.objects.update(based_on=None)
    import_module("webapp.migrations.0005_drafts_and_edits").find_bases(apps, None)
    assert (Draft.objects.get().based_on, fresh(crawler).version.number) == (2, 3)
