"""Crawlers on web pages: their runs, later pages, records' own pages, and new marks."""

from dataclasses import replace

import pytest

from crawlers import FieldmarkError
from crawlers.patterns.marks import Mark
from crawlers.sources import Source
from crawlers.training import TrainingExample, extractor_of
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.venue import CARD, EXAMPLE, HTML, SHOWS, Venue, page
from webapp.services.marking import drafts
from webapp.services.runs import editing
from webapp.services.versions import NewVersion

pytestmark = pytest.mark.django_db(transaction=True)

PRICE = [{"marks": {"price": "€18"}}]


def add(venue, **definition):
    return add_crawler(venue.url, **{"examples": [EXAMPLE], "types": {"date": "date"}, **definition})


def ids(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler)}


def field(crawler, name):
    return [record["text"].get(name) for record in records(crawler)]


def test_identity_survives_reordering_and_an_edited_row_updates_its_record(server):
    venue = Venue(server)
    venue.show(SHOWS, card=CARD.replace(' href="/show/{slug}"', ""))
    before = ids(crawler := add(venue))
    moved = (*SHOWS[0][:3], "Cellar", "€18")
    venue.show([*SHOWS[:0:-1], moved], card=CARD.replace(' href="/show/{slug}"', ""))
    done = run(crawler)
    assert (done.new, done.changed, ids(crawler)) == (0, 1, before)
    assert field(crawler, "location")[0] == "Cellar"


def test_later_pages_are_read_up_to_the_limit(server):
    venue = Venue(server, per_page=2)
    assert len(records(add(venue, next=True, max_pages=3))) == 6
    assert "/agenda/4" not in server.paths


def test_a_list_whose_pages_loop_ends(server):
    venue = Venue(server, SHOWS[:2])
    venue.show(SHOWS[:2], around='<ul>{}</ul><a href="?again">Next</a>')
    assert len(records(add(venue, next="Next"))) == 2
    assert len(venue.fetched("/agenda")) == 3


def test_a_change_on_a_later_page_is_seen_although_the_first_is_the_same(server):
    venue = Venue(server, SHOWS[:5], per_page=4)
    crawler = add(venue, next=True)
    venue.show(SHOWS, per_page=4)
    assert run(crawler).new == 2


def test_a_later_page_that_fails_makes_no_row_gone(server):
    crawler = add(Venue(server, per_page=4), next=True)
    server.serve("/agenda/2", "", status=500)
    assert "Page 2 of the list could not be read" in run(crawler).message
    assert {record["state"] for record in records(crawler)} == {"listed"}


def test_a_records_own_page_is_fetched_at_once_when_its_row_is_new_or_changed(server):
    venue = Venue(server, SHOWS[:4])
    crawler = add(venue, detail=PRICE)
    server.requests.clear()
    venue.show([(*SHOWS[0][:3], "Roof", "€19"), *SHOWS[1:5]])
    run(crawler)
    assert venue.fetched("/show") == ["/show/openstage", "/show/thepaperlanterns"]
    assert field(crawler, "price") == ["€19", "€3", "€14", "€24.50", "€4"]


def test_a_failing_own_page_loses_no_row_and_is_tried_again(server):
    venue = Venue(server, SHOWS[:2])
    server.serve("/show/quizafternoon", "", status=500)
    crawler = add(venue, detail=PRICE)
    assert field(crawler, "price") == ["€18", None]
    venue.show(SHOWS[:2])
    run(crawler)
    assert field(crawler, "price") == ["€18", "€3"]


def test_new_marks_read_gone_rows_again_from_their_stored_pages(server):
    venue = Venue(server)
    crawler = add(venue, examples=[{"marks": {"title": "The Paper Lanterns"}}])
    before = ids(crawler)
    venue.show(SHOWS[3:])
    run(crawler)
    training_set = fresh(crawler).version.training_set
    start = training_set.snapshots[0].page.text.index("Main Hall")
    [example] = training_set.examples
    edited = replace(example, marks=(*example.marks, Mark("location", "page", start, start + 9)))
    training_set = training_set.with_example(edited, replacing=example)
    editing.adopt(fresh(crawler), NewVersion(training_set, extractor_of(training_set, "UTC"), "Marked."))
    assert run(crawler).new == 0
    assert (ids(crawler), field(crawler, "location")) == (before, [show[3] for show in SHOWS])


def test_dismissing_a_row_withdraws_its_record(server):
    crawler = add(Venue(server))
    training_set = crawler.version.training_set
    start = training_set.snapshots[0].page.text.index("Open Stage")
    training_set = training_set.with_example(TrainingExample(training_set.snapshots[0], place=(start, start + 4)))
    editing.adopt(fresh(crawler), NewVersion(training_set, extractor_of(training_set, "UTC"), "Marked."))
    assert list(ids(crawler)) == [show[2] for show in SHOWS if show[2] != "Open Stage"]


def test_editing_shows_the_page_as_it_is_now_beside_the_marked_copy(server):
    venue = Venue(server, SHOWS[:3])
    crawler = add(venue)
    venue.show(SHOWS[2:])
    run(crawler)
    marked, newest = (copy.page.text for copy in drafts.reopen(crawler).training_set.snapshots)
    assert ("Paper Lanterns" in marked, "Paper Lanterns" in newest, "Static Bloom" in newest) == (True, False, True)


def test_a_page_that_needs_javascript_says_so_if_the_browser_is_not_allowed(server):
    shell = (
        '<!doctype html><div id="root"></div><noscript>Please enable JavaScript.</noscript><script src=a.js></script>'
    )
    with pytest.raises(FieldmarkError, match="JavaScript"):
        drafts.start(Source(server.serve("/", shell, HTML), browser=False))


def test_a_page_without_examples_is_refused_with_advice(server):
    with pytest.raises(FieldmarkError, match="mark the fields of at least one record"):
        add_crawler(server.serve("/", page("<p>Words</p>" * 200), HTML), examples=[])


def test_a_calendar_needs_no_marks_and_gains_a_field_when_an_event_has_it(server):
    event = "BEGIN:VEVENT\r\nUID:{0}\r\nSUMMARY:{0}\r\nDTSTART:20270301T200000\r\n{1}END:VEVENT\r\n"
    calendar = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{}END:VCALENDAR\r\n"
    crawler = add_crawler(server.serve("/a.ics", calendar.format(event.format("Judo", ""))), examples=[], types={})
    server.serve("/a.ics", calendar.format(event.format("Judo", "STATUS:CANCELLED\r\n")))
    run(crawler)
    [record] = records(crawler)
    assert (record["values"]["date"], record["values"]["status"].lower()) == ("2027-03-01", "cancelled")
