"""Long edits are written in short batches, which anything may come between."""

import json
import sys
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest
import requests
from django.db import connection
from lxml import html

from crawlers import Document, Extractor, FieldmarkError
from crawlers.patterns.model import Patterns
from crawlers.source_lists import read_list
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import Feed
from tests.support.processes import ROOT, Installation
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.remote_editor import RemoteEditor
from tests.support.review import answer, cases
from tests.support.saving import Marking, difference, exported, press, promised
from tests.support.venue import Venue
from webapp import batching
from webapp.models import Capture, Crawler, SourceRow
from webapp.models.edits import Edit, UndoBatch
from webapp.services.captures import captures
from webapp.services.crawlers import corrections, edits, importing, removal
from webapp.services.marking import queue_work
from webapp.services.runs import editing, rereading, resending, scopes

pytestmark = pytest.mark.django_db

SHOWS = season(42)
SMALL_BATCH = 4
SOLD_OUT = "{date} {time} - {title} - {hall} - Sold out"


class Source:
    """A feed or a page that shows eight shows at a time."""

    def __init__(self, server, kind):
        self.served = Feed(server, []) if kind == "feed" else Venue(server)
        self.show_from(0)

    def show_from(self, first, extra=()):
        self.first = first
        shows = [*SHOWS[first : first + 8], *extra]
        if isinstance(self.served, Feed):
            self.served.items = lines(shows)
        else:
            self.served.show(shows)

    def crawl(self, steps=2, by=5):
        crawler = add_crawler(self.served.url, examples=EXAMPLES, types=TYPES)
        for _ in range(steps):
            self.show_from(self.first + by)
            run(crawler)
        return fresh(crawler)


class Follower:
    """A program that keeps a copy of a crawler's records with a cursor."""

    def __init__(self, client, crawler):
        self.client = client
        self.crawler = crawler
        self.cursor = 0
        self.copy = {}
        self.check()

    def check(self):
        response = self.client.get(f"/crawlers/{self.crawler.pk}/records.json", {"since": self.cursor})
        changes = json.loads(response.getvalue())
        self.cursor = changes["cursor"]
        for record in changes["records"]:
            self.copy[record["id"]] = {key: record[key] for key in ("state", "link", "text", "values")}
        assert {key: kept for key, kept in self.copy.items() if kept["state"] != "withdrawn"} == exported(self.crawler)
        stored = fresh(self.crawler)
        assert stored.record_count == stored.records.filter(withdrawn=False).count()
        assert stored.held_count == stored.rows.exclude(cause="").count()
        return len(changes["records"])


@pytest.fixture
def slowly(monkeypatch):
    """Make batches small, and let each request or background call do only one."""
    monkeypatch.setattr(rereading, "BATCH", SMALL_BATCH)
    monkeypatch.setattr(editing, "BATCH", SMALL_BATCH)
    monkeypatch.setattr(resending, "RESEND_BATCH", SMALL_BATCH)
    monkeypatch.setattr(editing, "WAIT_SECONDS", 0)
    monkeypatch.setattr(batching.Budget, "is_spent", True)


@pytest.fixture(params=["feed", "page"])
def source(request, server):
    return Source(server, request.param)


@pytest.fixture
def feed_source(server):
    return Source(server, "feed")


def through_progress(editor, response):
    """Send the request again, as htmx does, until it has its answer."""
    while forms := html.fromstring(response.text).xpath("//main//form[starts-with(@hx-trigger, 'load')]"):
        assert "<progress" in response.text
        send = getattr(editor, forms[0].method.lower())
        response = send(response.request["PATH_INFO"], dict(forms[0].form_values()), follow=True)
    return response


def previewed(editor, crawler, *actions):
    marking = Marking(editor, crawler)
    for action, given in actions or [("drop", {"field": "time"})]:
        marking.act(action, **given)
    return through_progress(editor, marking.preview())


def carry_on(follower=None, times=1000):
    for _ in range(times):
        is_left = edits.carry_on_unfinished()
        if follower:
            assert follower.check() <= 2 * SMALL_BATCH
        if not is_left:
            return


def fields_of(crawler):
    return Counter(tuple(sorted(record["text"])) for record in records(crawler))


@pytest.mark.database
def test_a_long_save_does_what_its_preview_said_a_batch_at_a_time(source, editor, slowly):
    crawler = source.crawl()
    before = exported(crawler)
    follower = Follower(editor, crawler)
    preview = previewed(editor, crawler)
    assert follower.check() == 0

    saved = press(editor, preview, "Save")
    assert "Reading the stored rows again" in saved.text
    assert follower.check() <= SMALL_BATCH
    carry_on(follower)
    assert promised(preview) == difference(before, exported(crawler)) == {"changed": 18, "emptied": 18}
    assert max(UndoBatch.objects.values_list("row_count", flat=True)) <= SMALL_BATCH
    assert editor.get("/progress", {"crawler": crawler.pk, "reload": 1}).headers["HX-Refresh"] == "true"

    assert "Putting the records back" in press(editor, saved, "Undo").text
    carry_on(follower)
    assert (exported(crawler), UndoBatch.objects.count()) == (before, 0)


@pytest.mark.parametrize("batches", [0, 2, 5, 7])
def test_undo_in_the_middle_of_a_save_that_renames_and_drops_a_field(feed_source, editor, slowly, batches):
    crawler = feed_source.crawl()
    key = records(crawler)[-1]["id"]
    crawler.records.filter(row__key=key).update(corrections={"title": ["Mended", None]})
    before = exported(crawler)
    follower = Follower(editor, crawler)
    rename = ("rename", {"field": "title", "name": "act"})
    saved = press(editor, previewed(editor, crawler, rename, ("drop", {"field": "time"})), "Save")
    carry_on(follower, batches)
    assert editing.unfinished().exists()
    press(editor, saved, "Undo")
    follower.check()
    carry_on(follower)
    assert exported(crawler) == before


@pytest.mark.database
def test_each_record_is_exported_whole_while_a_field_is_renamed(feed_source, editor, slowly):
    crawler = feed_source.crawl()
    follower = Follower(editor, crawler)
    editor.post("/settings/fields", {"old": "date", "new": "day"})
    assert fields_of(crawler) == {("date", "location", "time", "title"): 14, ("day", "location", "time", "title"): 4}
    assert all(record["values"].keys() == record["text"].keys() for record in records(crawler))
    assert follower.check() == SMALL_BATCH

    last = crawler.records.latest("pk")
    with pytest.raises(FieldmarkError, match="being renamed"):
        corrections.correct(last, {"day": ("1 May 2041", "2041-05-01")})
    carry_on(follower)
    assert fields_of(crawler) == {("day", "location", "time", "title"): 18}
    assert not any("date" in dict(version.fields) for version in crawler.versions.all())


@pytest.mark.parametrize("batches", [0, 2, 4])
def test_a_run_in_the_middle_lets_the_edit_end_and_is_undone_with_it(source, editor, slowly, batches):
    crawler = source.crawl()
    before = exported(crawler)
    follower = Follower(editor, crawler)
    saved = press(editor, previewed(editor, crawler), "Save")
    carry_on(times=batches)
    source.show_from(source.first + 2)
    assert (run(crawler).new, editing.unfinished().exists()) == (2, False)
    assert fields_of(crawler) == {("date", "location", "title"): 20}
    follower.check()

    press(editor, saved, "Undo")
    carry_on()
    follower.check()
    assert (exported(crawler), fresh(crawler).order) == (before, crawler.order)
    run(crawler)
    assert fields_of(crawler) == {("date", "location", "time", "title"): 20}


def test_a_run_that_was_planned_before_the_save_plans_again(feed_source, editor, slowly, monkeypatch):
    crawler = feed_source.crawl()
    preview = previewed(editor, crawler)
    feed_source.show_from(feed_source.first + 2)
    extract = Extractor.read

    def save_meanwhile(*arguments):
        monkeypatch.setattr(Extractor, "read", extract)
        press(editor, preview, "Save")
        return extract(*arguments)

    monkeypatch.setattr(Extractor, "read", save_meanwhile)
    assert run(crawler).new == 2
    assert fields_of(crawler) == {("date", "location", "title"): 20}


@pytest.mark.parametrize("meanwhile", ["a withdrawal", "a correction", "an expiry", "an Undo", "a removal"])
def test_what_is_written_while_a_batch_is_being_worked_out_is_not_lost(source, editor, slowly, monkeypatch, meanwhile):
    crawler = source.crawl()
    before = exported(crawler)
    saved = press(editor, previewed(editor, crawler), "Save")
    record = crawler.records.latest("pk")
    actions = {
        "a withdrawal": lambda: corrections.set_withdrawn(record, True),
        "a correction": lambda: corrections.correct(record, {"title": ("Mended", None)}),
        "an expiry": lambda: Capture.objects.filter(pk=record.row.capture_id).delete(),
        "an Undo": lambda: press(editor, saved, "Undo"),
        "a removal": lambda: removal.remove(crawler),
    }
    read_batch = rereading.Rereader.read_batch

    def read_and_interfere(*arguments):
        step = read_batch(*arguments)
        if step and record.pk in step.before:
            monkeypatch.setattr(rereading.Rereader, "read_batch", read_batch)
            actions.pop(meanwhile)()
        return step

    monkeypatch.setattr(rereading.Rereader, "read_batch", read_and_interfere)
    carry_on()
    assert meanwhile not in actions
    if meanwhile == "a removal":
        removal.purge_removed_crawlers()
        assert (SourceRow.objects.count(), Edit.objects.count(), UndoBatch.objects.count()) == (0, 0, 0)
        return
    Follower(editor, crawler)
    connection.check_constraints()
    if meanwhile == "an Undo":
        assert exported(crawler) == before
    elif meanwhile == "a withdrawal":
        assert fields_of(crawler) == {("date", "location", "title"): 17}
    elif meanwhile == "a correction":
        assert records(crawler)[-1]["text"] == {"date": SHOWS[17][0], "title": "Mended", "location": SHOWS[17][3]}


def test_a_second_edit_waits_for_the_first_and_counts_from_its_end(feed_source, editor, slowly):
    crawler = feed_source.crawl()
    press(editor, previewed(editor, crawler), "Save")
    marking = Marking(editor, crawler)
    marking.act("drop", field="location")
    waiting = marking.preview()
    assert "Finishing an earlier change first" in waiting.text
    preview = through_progress(editor, waiting)
    before = exported(crawler)
    press(editor, preview, "Save")
    carry_on()
    assert promised(preview) == difference(before, exported(crawler))
    assert fields_of(crawler) == {("date", "title"): 18}


def test_a_save_is_counted_again_after_a_change_and_then_leads_on(feed_source, editor, slowly):
    crawler = feed_source.crawl()
    preview = previewed(editor, crawler)
    Crawler.objects.update(digest="")
    run(crawler)
    counting = press(editor, preview, "Save")
    assert (fresh(crawler).version.number, "Working out what would change" in counting.text) == (1, True)
    while "HX-Redirect" not in counting.headers:
        form = html.fromstring(counting.text).find(".//main//form")
        counting = editor.post(form.get("hx-post"), dict(form.form_values()), headers={"HX-Request": "true"})
    assert (counting.headers["HX-Redirect"], fresh(crawler).version.number) == (crawler.get_absolute_url(), 2)


def test_a_batch_that_cannot_be_read_does_not_stop_the_crawler_for_good(feed_source, editor, slowly, monkeypatch):
    crawler = feed_source.crawl()
    press(editor, previewed(editor, crawler), "Save")
    monkeypatch.setattr(rereading.Rereader, "read_batch", lambda *_: 1 / 0)
    carry_on()
    assert fresh(crawler).notice == editing.GAVE_UP
    feed_source.show_from(feed_source.first + 2)
    assert run(crawler).new == 2


@pytest.mark.database
def test_new_settings_reach_a_cursor_in_batches(feed_source, editor, slowly):
    crawler = feed_source.crawl()
    follower = Follower(editor, crawler)
    saved = press(editor, editor.get(f"/crawlers/{crawler.pk}/settings"), "Save", name="renamed")
    assert "Passing the new settings on" in saved.text
    sent = [follower.check()]
    while edits.carry_on_unfinished():
        sent.append(follower.check())
    assert [*sent, follower.check()] == [4, 4, 4, 4, 2]


@pytest.fixture
def work_done(monkeypatch):
    """Count the rows that are read and the captures that are parsed."""
    done = Counter()
    extract = Extractor.read
    fetched_of = captures.fetched_of

    def counting_extract(extractor, document, *arguments):
        done["rows"] += len(document.rows)
        return extract(extractor, document, *arguments)

    def counting_fetched_of(capture):
        done["captures"] += 1
        return fetched_of(capture)

    monkeypatch.setattr(Extractor, "read", counting_extract)
    monkeypatch.setattr(captures, "fetched_of", counting_fetched_of)
    return done


@pytest.mark.parametrize("given", ["accept", "dismiss"])
def test_an_answer_reads_as_little_after_a_long_history_as_after_a_short_one(
    source, editor, work_done, monkeypatch, given
):
    monkeypatch.setattr(scopes, "SAMPLED_GONE", 2)
    day, time, _, hall, price = SHOWS[41]
    odd = (hall, time, "Late Extra", day, price) if given == "accept" else ("Closed", time, "No show", hall, price)
    if given == "accept" and isinstance(source.served, Feed):
        odd = (day, time, "Late Extra", f"{hall} - Sold out", price)
    costs = []
    for steps in (3, 14):
        source.show_from(0)
        crawler = source.crawl(steps, by=2)
        source.show_from(source.first, [odd])
        assert run(crawler).held == 1
        form = cases(editor)[0].find(".//form")
        work_done.clear()
        editor.post(form.action, dict(form.form_values()) | {"answer": given})
        costs.append(dict(work_done))
        assert (fresh(crawler).held_count, editing.unfinished().exists()) == (0, False)
        before = exported(crawler)
        assert (run(crawler).held, exported(crawler)) == (0, before)
        removal.remove(crawler)
    assert costs[0] == costs[1]


def test_an_answer_releases_rows_beyond_its_sample_in_the_background(server, editor, slowly, monkeypatch):
    monkeypatch.setattr(scopes, "SAMPLED_GONE", 1)
    monkeypatch.setattr(rereading, "WAITING_BATCH", 2)
    feed = Feed(server, lines(SHOWS[:12]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    for first in (12, 15, 18):
        feed.items = lines(SHOWS[:12]) + lines(SHOWS[first : first + 3], SOLD_OUT)
        assert run(crawler).held == 3
    answered = answer(editor, cases(editor)[0], "accept")
    assert "the others are read after them" in answered.text
    carry_on()
    assert (len(records(crawler)), fresh(crawler).held_count) == (21, 0)
    press(editor, answered, "Undo")
    carry_on()
    assert (len(records(crawler)), fresh(crawler).held_count) == (12, 9)


def test_marks_that_leave_the_layout_alone_parse_no_old_page(server, editor, work_done):
    crawler = Source(server, "page").crawl(steps=6, by=2)
    marking = Marking(editor, crawler)
    marking.act("type", field="date", type="text")
    work_done.clear()
    assert promised(marking.preview()) == {"changed": 20}
    assert work_done["captures"] == 1


@pytest.mark.django_db(transaction=True)
def test_no_transaction_spans_parsing_reading_or_learning(source, editor, monkeypatch):
    inside = []

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            if connection.in_atomic_block:
                inside.append(name)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    watch(Document, "__init__")
    watch(Patterns, "__init__")
    watch(Extractor, "read")
    watch(Extractor, "in_rows")

    crawler = source.crawl(steps=1)
    source.show_from(5, [("Closed", *SHOWS[30][1:])])
    run(crawler)
    press(editor, answer(editor, cases(editor)[0], "dismiss"), "Undo")
    press(editor, press(editor, previewed(editor, crawler), "Save"), "Undo")
    press(editor, editor.get(f"/crawlers/{crawler.pk}/versions/2"), "Restore")
    press(editor, editor.get(f"/crawlers/{crawler.pk}/trust"), "Nothing is wrong")
    editor.post("/settings/fields", {"old": "date", "new": "day"})
    assert fresh(crawler).version.number == 7
    removal.remove(crawler)

    marking = Marking(editor, source.served.url)
    marking.mark(SHOWS[5][2], date=SHOWS[5][0], title=SHOWS[5][2])
    press(editor, marking.preview(), "Save")
    assert Crawler.objects.count() == 1
    other = Feed(source.served.server, lines(SHOWS), "/other")
    importing.enqueue(read_list(other.url.encode()), importing.ImportChoices())
    queue_work.finish()
    assert (Crawler.objects.count(), inside) == (2, [])


@pytest.mark.sqlite
@pytest.mark.django_db(transaction=True)
def test_a_series_of_transactions_leaves_sqlite_free_for_as_long_as_a_waiting_writer_sleeps(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(batching, "time", clock := Clock())
    monkeypatch.setattr(batching, "_this_thread", SimpleNamespace())
    starts = []
    for seconds in (0.02, 0.5, 0):
        with batching.short_transaction():
            starts.append(clock.now)
            clock.now += seconds
    assert starts == pytest.approx([0, 0.04, 0.54 + batching.LONGEST_RETRY_SECONDS])


KILLED_IN_THE_THIRD_BATCH = """
import os
from webapp import batching
batching.BATCH = 4
batching.REQUEST_SECONDS = 0
from webapp.cli import main
from django.db.models.signals import post_save

def count_batches(sender, **_):
    if sender.__name__ == "UndoBatch" and sender.objects.exclude(row_count=0).count() == 3:
        os._exit(9)

post_save.connect(count_batches)
main()
"""


@pytest.mark.database
def test_the_web_process_alone_finishes_an_edit_after_a_kill(installation, server):
    feed = Feed(server, lines(SHOWS))
    installation.add(**feed.definition(examples=EXAMPLES))
    dying = Installation(installation.folder, (sys.executable, "-c", KILLED_IN_THE_THIRD_BATCH))
    dying.environment["PYTHONPATH"] = str(ROOT)
    with dying.start("web", "--port", "0") as web:
        editor = RemoteEditor(web).create_account()
        draft = editor.drop_field(editor.page_of("agenda"), "time")
        form = html.fromstring(editor.follow_progress(editor.open(f"{draft}/save")).text).find(".//main//form")
        with suppress(requests.ConnectionError):
            editor.post(f"{editor.address}{draft}/save", dict(form.form_values()), allow_redirects=False)
        assert web.process.wait(120) == 9
    assert sum("time" not in record["text"] for record in installation.records("agenda")) == 8

    with installation.start("web", "--port", "0") as web:
        RemoteEditor(web).sign_in().await_edits()
    assert [len(record["text"]) for record in installation.records("agenda")] == [3] * 42


def test_undo_spares_an_earlier_field_that_had_the_new_name(server, editor):
    source = Source(server, "page")
    crawler = source.crawl()
    # Records whose pages have expired keep the field that is dropped.
    Capture.objects.exclude(pk=crawler.captures.latest("pk").pk).delete()
    press(editor, previewed(editor, crawler, ("drop", {"field": "location"})), "Save")
    before = exported(crawler)
    assert len(fields_of(crawler)) == 2
    saved = press(editor, previewed(editor, crawler, ("rename", {"field": "title", "name": "location"})), "Save")
    press(editor, saved, "Undo")
    assert exported(crawler) == before


def test_listed_rows_beyond_an_answers_sample_follow_it_at_the_next_run(server, editor, monkeypatch):
    monkeypatch.setattr(scopes, "SAMPLED_LISTED", 6)
    notice = "Building closed today for private hire"
    like_it = [(day, time, notice, hall, price) for day, time, _, hall, price in SHOWS[40:]]
    waiting = ("Soon", *like_it[0][1:])
    feed = Feed(server, lines([*SHOWS[:3], waiting, *SHOWS[3:20], *like_it, *SHOWS[20:40]]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    before = exported(crawler)
    answered = answer(editor, cases(editor)[0], "dismiss")
    assert fresh(crawler).held_count == 0
    assert (run(crawler).held, exported(crawler)) == (2, before)
    press(editor, answered, "Undo")
    carry_on()
    assert fresh(crawler).held_count == 1


def test_an_undo_outlasts_an_edit_of_another_crawler(server, editor):
    feeds = [Feed(server, lines(SHOWS[:8]), path) for path in ("/one", "/other")]
    one, other = (add_crawler(feed, name=feed.path[1:], examples=EXAMPLES, types=TYPES) for feed in feeds)
    before = exported(one)
    for crawler in (one, other):
        press(editor, previewed(editor, crawler), "Save")
    assert exported(one) != before
    press(editor, editor.get(one.get_absolute_url()), "Undo")
    assert exported(one) == before


def test_a_new_name_counts_as_an_update_of_every_record(feed_source, editor, monkeypatch):
    monkeypatch.setattr(scopes, "SAMPLED_LISTED", 2)
    monkeypatch.setattr(scopes, "SAMPLED_GONE", 1)
    crawler = feed_source.crawl()
    latest = max(crawler.records.values_list("updated_at", flat=True))
    editor.post("/settings/fields", {"old": "title", "new": "act"})
    carry_on()
    assert min(crawler.records.values_list("updated_at", flat=True)) > latest
