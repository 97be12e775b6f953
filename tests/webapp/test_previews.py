"""What a preview says is what is exported, after the save and after the next run."""

import json
import random
from datetime import timedelta

import pytest
import time_machine
from django.utils.timezone import now

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import Feed
from tests.support.programme import EXAMPLES, TYPES, YEAR, lines, season
from tests.support.saving import Marking, difference, exported, press, promised
from tests.support.venue import CARD, HTML, Venue, page, slug
from webapp.models import Crawler, Draft
from webapp.services.runs import rereading

pytestmark = pytest.mark.django_db

SHOWS = season(16)
# In a list of its own and another design, which the first marks do not find.
EXTRAS = [(*SHOWS[n][:2], f"Late Session {name}", *SHOWS[n][3:]) for n, name in ((14, "North"), (15, "South"))]
EXTRA_LINE = "{title} ({hall}), {time} on {date}"


def fields_of(show):
    return dict(zip(("date", "time", "title", "location"), show, strict=False))


def serve_feed(server, shows, layout="{date} {time} - {title} - {hall}", extras=EXTRAS):
    return Feed(server, [*lines(shows, layout), *lines(extras, EXTRA_LINE)]).url


def serve_page(server, shows, layout=None, extras=EXTRAS):
    venue, aside = Venue(server, shows), "".join(f"<p>{line}</p>" for line in lines(extras, EXTRA_LINE))
    card, rows = (f"<div>{layout}</div>", "<section>{}</section>") if layout else (CARD, '<ul class="shows">{}</ul>')
    venue.show(shows, card=card, around=f"{rows}<h2>Also</h2><aside>{aside}</aside>")
    return venue.url


def serve_linked_feed(server, shows, layout="{date} {time} - {title} - {hall}"):
    titled = zip([*lines(shows, layout), *lines(EXTRAS, EXTRA_LINE)], [*shows, *EXTRAS], strict=True)
    return Feed(server, [{"title": line, "link": server.url(f"/show/{slug(show[2])}")} for line, show in titled]).url


def edit_at_random(chance, marking, shows):
    """Gives the new names of fields."""
    show = chance.choice(shows[3:])
    edits = {
        "drop": lambda: marking.act("drop", field=chance.choice(["time", "location"])),
        "retype": lambda: marking.act("type", field=chance.choice(["date", "time"]), type="text"),
        "mistype": lambda: marking.act("type", field="location", type="number"),
        "dismiss": lambda: marking.dismiss(show[2]),
        "split": lambda: marking.mark(show[2], title=show[2].split()[0], kind=show[2].split()[1]),
        "widen": lambda: marking.mark(EXTRAS[0][2], **fields_of(EXTRAS[0])),
        "language": lambda: marking.act("language", language="de"),
    }
    for name in chance.sample(sorted(edits), chance.randint(1, 2)):
        edits[name]()
    if chance.random() < 0.2:
        marking.act("rename", field="date", name="day")
        return {"date": "day"}
    return {}


def assert_kept_its_word(editor, crawler, preview, before, label="Save", renamed=None):
    assert exported(crawler) == before, "a preview changes nothing"
    saved = press(editor, preview, label)
    after = exported(crawler)
    assert promised(preview) == difference(before, after, renamed)
    Crawler.objects.update(digest="")
    run(crawler)
    assert exported(crawler) == after
    assert fresh(crawler).record_count == len(after)
    return saved


@pytest.mark.parametrize("seed", range(24))
def test_the_counts_are_the_difference_between_exports_and_undo_takes_it_back(server, editor, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(rereading, "BATCH", 3)
    chance, serve = random.Random(seed), (serve_feed, serve_page, serve_linked_feed)[seed % 3]
    has_own_pages = serve is serve_page and chance.random() < 0.4
    detail = {"detail": [{"marks": {"price": SHOWS[0][4]}}]} if has_own_pages else {}
    crawler = add_crawler(serve(server, SHOWS[:9]), examples=EXAMPLES, types=TYPES, **detail)
    run(crawler)
    shows = SHOWS[chance.randint(0, 2) : 12]
    serve(server, shows)
    run(crawler)
    editor.post(f"/crawlers/{crawler.pk}/records/{records(crawler)[4]['id']}/withdraw", {"withdrawn": "yes"})
    if chance.random() < 0.25:
        serve(server, shows, "{title} | {date} | {time}")
        assert run(crawler).status == "attention"
    before, waiting, marking = exported(crawler), fresh(crawler).held_count, Marking(editor, crawler)
    renamed = edit_at_random(chance, marking, shows)
    saved = assert_kept_its_word(editor, crawler, marking.preview(), before, renamed=renamed)

    if chance.random() < 0.5:
        restoring = editor.get(f"/crawlers/{crawler.pk}/versions/1")
        back = {new: old for old, new in renamed.items()}
        assert_kept_its_word(editor, crawler, restoring, exported(crawler), "Restore", back)
    else:
        press(editor, saved, "Undo")
        assert (exported(crawler), fresh(crawler).held_count) == (before, waiting)
        run(crawler)
        assert (exported(crawler), fresh(crawler).record_count) == (before, len(before))


def test_rows_that_the_old_marks_did_not_find_are_counted(server, editor):
    crawler = add_crawler(serve_page(server, SHOWS[:8]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.mark(EXTRAS[0][2], **fields_of(EXTRAS[0]))
    preview = marking.preview()
    assert promised(preview) == {"new": 2}
    assert_kept_its_word(editor, crawler, preview, exported(crawler))


@pytest.mark.parametrize("marked", ["location", "title"])
def test_marking_a_field_on_a_page_that_describes_its_records(server, editor, marked):
    events = [
        {"@context": "https://schema.org", "@type": "Event", "name": show[2], "startDate": f"{YEAR}-03-{day + 10}"}
        for day, show in enumerate(SHOWS[:6])
    ]
    cards = "".join(f"<li><h3>{show[2]}</h3><p>{show[3]}</p></li>" for show in SHOWS[:6])
    script = f'<script type="application/ld+json">{json.dumps(events)}</script>'
    crawler = add_crawler(server.serve("/agenda", page(f"{script}<ul>{cards}</ul>"), HTML))
    marking = Marking(editor, crawler)
    marking.mark(SHOWS[0][2], **{marked: fields_of(SHOWS[0])[marked]})
    assert_kept_its_word(editor, crawler, marking.preview(), exported(crawler))


def test_what_only_a_run_can_tell_is_said(server, editor):
    venue = Venue(server, SHOWS[:12], per_page=8)
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    assert "Not known yet" not in marking.preview().text
    marking.act("follow", copy=0, address=server.url("/agenda/2"), text="Next ›")
    assert "later pages are fetched at the next run" in marking.preview().text
    saved = press(editor, marking.preview(), "Save")
    assert run(crawler).new == 4
    press(editor, saved, "Undo")
    assert titles(crawler) == [show[2] for show in SHOWS[:8]]


@pytest.mark.parametrize("meanwhile", ["a run", "another tab"])
def test_nothing_is_saved_that_was_not_shown(server, editor, meanwhile):
    crawler = add_crawler(serve_feed(server, SHOWS[:8]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.act("drop", field="time")
    preview = marking.preview()
    if meanwhile == "a run":
        serve_feed(server, SHOWS[:10])
        run(crawler)
    else:
        marking.act("drop", field="location")
    before = exported(crawler)
    again = press(editor, preview, "Save")
    assert "Nothing was saved" in again.text
    assert (fresh(crawler).version.number, Draft.objects.count()) == (1, 1)
    assert_kept_its_word(editor, crawler, again, before)


def test_a_run_that_changes_nothing_does_not_stand_in_the_way(server, editor):
    crawler = add_crawler(serve_page(server, SHOWS[:8]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.mark(EXTRAS[0][2], **fields_of(EXTRAS[0]))
    preview = marking.preview()
    run(crawler)
    assert "The marks are saved" in press(editor, preview, "Save").text


def test_a_new_crawler_publishes_what_its_preview_says(server, editor):
    marking = Marking(editor, serve_feed(server, SHOWS[:8]))
    marking.mark(SHOWS[0][2], **fields_of(SHOWS[0]))
    preview = marking.preview()
    assert (promised(preview), Crawler.objects.count()) == ({"new": 8}, 0)
    assert "2 rows could not be read" in preview.text

    marking.mark(EXTRAS[0][2], **fields_of(EXTRAS[0]))
    again = press(editor, preview, "Save")
    assert (promised(again), "Nothing was saved" in again.text, Crawler.objects.count()) == ({"new": 10}, True, 0)
    press(editor, again, "Save")
    assert len(records(Crawler.objects.get(name="Agenda"))) == 10


def test_taking_the_source_on_trust_is_shown_first_and_can_be_undone(server, editor):
    crawler = add_crawler(serve_feed(server, SHOWS[:8], extras=[]), examples=EXAMPLES, types=TYPES)
    before = exported(crawler)
    serve_feed(server, [], extras=[])
    assert run(crawler).status == "attention"
    preview = editor.get(f"/crawlers/{crawler.pk}/trust")
    assert promised(preview) == {"gone": 8}
    press(editor, assert_kept_its_word(editor, crawler, preview, before, "Nothing is wrong"), "Undo")
    assert (run(crawler).status, exported(crawler)) == ("attention", before)


def test_undo_outlives_a_reload_and_keeps_a_correction_made_meanwhile(server, editor):
    crawler = add_crawler(serve_feed(server, SHOWS[:8]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.act("drop", field="time")
    press(editor, marking.preview(), "Save")
    editor.post(f"/crawlers/{crawler.pk}/records/{records(crawler)[0]['id']}/withdraw", {"withdrawn": "yes"})
    press(editor, editor.get(crawler.get_absolute_url()), "Undo")
    assert [record["text"] for record in records(crawler)] == [fields_of(show) for show in SHOWS[1:8]]


def test_undo_is_refused_once_the_source_may_have_moved_on(server, editor):
    crawler = add_crawler(serve_feed(server, SHOWS[:8]), examples=EXAMPLES, types=TYPES)
    marking = Marking(editor, crawler)
    marking.act("drop", field="time")
    saved = press(editor, marking.preview(), "Save")
    with time_machine.travel(now() + timedelta(hours=2)):
        assert "can no longer be undone" in press(editor, saved, "Undo").text
    assert fresh(crawler).version.number == 2
