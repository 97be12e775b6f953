import json
import threading

import pytest
from django.db import connection, transaction

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from crawlers.sources import Source
from tests.support.captures import age, hold
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import AGENDA, NOTICE
from tests.support.news import Newspaper
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Capture, Content, Crawler, Draft
from webapp.services.captures import captures, retention
from webapp.services.crawlers import definitions, edits
from webapp.services.marking import drafts, saving
from webapp.services.review import answers

pytestmark = [pytest.mark.database, pytest.mark.django_db]


def add_venue(venue, **keys):
    return add_crawler(venue.url, examples=[EXAMPLE], **keys)


def test_a_source_that_changes_and_changes_back_has_three_captures_and_two_contents(feed, crawler):
    for _ in range(2):
        feed.items.reverse()
        run(crawler)
        run(crawler)
    assert (Capture.objects.count(), Content.objects.count()) == (3, 2)
    assert captures.latest_source(crawler).document.rows[0].parts["title"] == AGENDA[0]


def test_of_a_list_over_several_pages_only_the_page_that_changed_is_captured_again(server):
    venue = Venue(server, per_page=4)
    crawler = add_venue(venue, next=True)
    known = list(Capture.objects.values_list("pk", flat=True))
    run(crawler)
    venue.show(SHOWS[:-1], per_page=4)
    run(crawler)
    assert [capture.url for capture in Capture.objects.exclude(pk__in=known)] == [server.url("/agenda/2")]


def test_a_record_and_its_captures_link_to_each_other(server, editor):
    crawler = add_venue(Venue(server), detail=[{"marks": {"price": "€18"}}])
    row = crawler.rows.order_by("pk").first()
    record = f"{crawler.get_absolute_url()}/records/{row.key}"
    for capture in (row.capture.get_absolute_url(), row.detail_capture.get_absolute_url()):
        for listing in (record, crawler.get_absolute_url(), f"{crawler.get_absolute_url()}/captures"):
            assert f'href="{capture}"' in editor.get(listing).text
        assert f'href="{record}"' in editor.get(capture).text


def test_the_list_of_captures_goes_back_to_a_day(crawler, editor):
    tab = f"{crawler.get_absolute_url()}/captures"
    assert "Nothing was captured by that day" in editor.get(tab, {"until": "2001-01-01"}).text
    assert Capture.objects.get().get_absolute_url() in editor.get(tab, {"until": "2999-01-01"}).text
    assert "valid date" in editor.get(tab, {"until": "soon"}).text


def test_old_captures_go_but_the_latest_and_those_of_listed_rows_stay(feed, monkeypatch):
    monkeypatch.setattr(retention, "CAPTURES_A_BATCH", 2)
    crawler = add_crawler(feed, keep_days=30)
    for number in range(5):
        feed.channel["title"] = f"Agenda {number}"
        feed.items.reverse()
        run(crawler)
    first, *_, latest = Capture.objects.order_by("pk")
    before, imported = records(crawler), hold("http://old.example/", "imported")
    age(29)
    retention.remove_expired()
    assert Capture.objects.count() == 7
    age(2)
    retention.remove_expired()
    assert set(Capture.objects.all()) == {first, latest, imported}
    assert (Content.objects.count(), records(crawler)) == (3, before)


def test_a_row_in_review_keeps_its_capture_after_it_has_left_the_source(feed):
    crawler = add_crawler(feed, keep_days=1)
    for items in ([*AGENDA, NOTICE], AGENDA):
        feed.items = list(items)
        run(crawler)
    age(5)
    retention.remove_expired()
    assert crawler.rows.exclude(cause="").get(listed=False).capture is not None


@pytest.fixture
def expired(server):
    """A venue, its crawler, and a row that has left the list and whose captures have expired."""
    venue = Venue(server, SHOWS[:-1])
    crawler = add_venue(venue, keep_days=1, detail=[{"marks": {"price": "€18"}}])
    for shows in (SHOWS, SHOWS[:-1]):
        venue.show(shows)
        run(crawler)
    age(5)
    retention.remove_expired()
    row = crawler.rows.get(listed=False)
    assert (row.capture, row.detail_capture) == (None, None)
    return venue, fresh(crawler), row


def test_a_record_outlives_its_capture_and_new_marks(expired, editor):
    _, crawler, row = expired
    before = records(crawler)
    edits.make(saving.as_proposal(drafts.reopen(crawler)))
    assert records(crawler) == before
    assert "retention period" in editor.get(f"{crawler.get_absolute_url()}/records/{row.key}").text
    assert "Capture expired" in editor.get(crawler.get_absolute_url()).text


def test_a_row_cannot_be_marked_on_an_expired_page(expired):
    _, crawler, row = expired
    with pytest.raises(FieldmarkError, match="retention period"):
        drafts.open_at_stored(drafts.reopen(crawler), row)
    with pytest.raises(FieldmarkError, match="retention period"):
        answers.dismiss(row, crawler.version.number)


def test_a_row_that_comes_back_has_captures_again(expired):
    venue, crawler, row = expired
    venue.show(SHOWS)
    assert run(crawler).new == 0
    row.refresh_from_db()
    assert b"Northbound Freight" in captures.data_of(row.capture)
    assert "€21" in captures.data_of(row.detail_capture).decode()


@pytest.mark.django_db(transaction=True)
def test_stories_expire_and_can_still_be_marked_while_the_latest_front_page_stays(server, editor):
    paper = Newspaper(server, 3)
    crawler = add_crawler(paper.url, kind="site", keep_days=7)
    run(crawler)
    paper.publish(1)
    run(crawler)
    run(crawler)
    assert (crawler.captures.count(), crawler.captures.filter(is_source=True).count()) == (6, 2)
    assert editor.get(crawler.get_absolute_url()).text.count(">Capture<") == 4
    before = records(crawler)
    age(8)
    retention.remove_expired()
    assert (captures.data_of(Capture.objects.get()).decode(), records(crawler)) == (paper.front(), before)
    assert "?copy=0" in drafts.open_at_stored(drafts.reopen(crawler), crawler.rows.first())


def test_a_period_that_removes_something_is_saved_only_once_confirmed(feed, crawler, editor):
    for _ in range(2):
        feed.items.reverse()
        run(crawler)
    age(10)
    form = f"{crawler.get_absolute_url()}/keeping"
    editor.post(form, {"keep_days": 20})
    assert "Remove 1 capture of" in editor.post(form, {"keep_days": 5}).text
    assert "greater than or equal to 1" in editor.post(form, {"keep_days": 0}).text
    assert fresh(crawler).keep_days == 20
    editor.post(form, {"keep_days": 5, "confirmed": ""})
    editor.post(f"{crawler.get_absolute_url()}/settings", {"name": "renamed", "url": feed.url, "every": "1h"})
    assert Crawler.objects.values_list("name", "keep_days").get() == ("renamed", 5)


def test_the_settings_travel_in_a_definition(feed):
    exported = json.loads(definitions.definition_json(add_crawler(feed, keep_assets=True, keep_days=90)))
    assert (exported["keep_assets"], exported["keep_days"]) == (True, 90)


@pytest.mark.parametrize(("key", "value"), [("keep_days", 0), ("keep_days", True), ("keep_assets", "no")])
def test_a_wrong_setting_in_a_definition_is_named(feed, key, value):
    with pytest.raises(FieldmarkError, match=key):
        parse_definition(json.dumps(feed.definition(**{key: value})).encode())


def test_a_sweep_takes_all_unused_content_and_no_other(feed, monkeypatch):
    monkeypatch.setattr(captures, "BATCH", 2)
    drafts.start(Source(feed.url))
    captures.keep_imported([], [captures.packed(bytes([number])) for number in range(5)])
    captures.sweep(list(Content.objects.values_list("pk", flat=True)))
    assert Content.objects.get() == Draft.objects.get().capture.content


@pytest.mark.django_db(transaction=True)
@pytest.mark.database
def test_a_sweep_leaves_content_that_is_being_kept_again():
    def sweep():
        captures.sweep([captures.digest_of(b"again")])
        connection.close()

    hold("http://old.example/", "again").delete()
    with transaction.atomic():
        capture = hold("http://old.example/", "again")
        (sweeper := threading.Thread(target=sweep)).start()
        sweeper.join(0.3)
    sweeper.join()
    assert captures.data_of(capture) == b"again"
