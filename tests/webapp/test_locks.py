"""Two writers at once on PostgreSQL. The second starts while what the first has written is uncommitted."""

import pytest
from django.db import connection

from crawlers import FieldmarkError
from crawlers.archive.texts import TextReader
from crawlers.schedule import Schedule
from crawlers.source_lists import read_list
from crawlers.sources import Source
from tests.support.archives import response, write_archive
from tests.support.crawlers import add_crawler, fresh, run
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.importing import URL
from tests.support.transactions import PATIENCE, in_thread, overlap, uncommitted
from webapp.models import Capture, Crawler, Draft, Record, Tag, Workspace
from webapp.models.alerts import Receiver, Watch
from webapp.models.archives import ArchiveFile, Claim
from webapp.models.crawlers import QueuedSource
from webapp.models.search import Entry
from webapp.models.topics import Filing, Topic
from webapp.services import versions
from webapp.services.alerts import incidents
from webapp.services.archives import importing as archives
from webapp.services.crawlers import bulk, corrections, crawlers, importing, removal
from webapp.services.marking import drafts, saving
from webapp.services.runs import store
from webapp.services.search import index
from webapp.services.topics import filing, topics

pytestmark = [pytest.mark.postgresql, pytest.mark.django_db(transaction=True)]


@pytest.fixture(autouse=True)
def workspace(db):
    """Otherwise the second writer would wait for the first to create it, and so for no lock that is tested."""
    Workspace.get()


@pytest.fixture
def other(other_server):
    return add_crawler(Feed(other_server, AGENDA), name="other")


def only(crawler):
    return Crawler.objects.filter(pk=crawler.pk)


def test_a_locked_crawler_holds_up_no_other_crawler_and_no_follower(crawler, other):
    def everything_else():
        run(other)
        corrections.set_withdrawn(other.records.first(), True)
        drafts.reopen(other)
        topic = topics.create("Lanterns", ["lanterns"])
        topics.answer(topic, crawler.records.first().pk, "in")
        index.catch_up()
        incidents.queue_new_alerts()

    with uncommitted(store.lock_crawler, crawler.pk):
        in_thread(everything_else).result(PATIENCE / 2)
    assert Entry.objects.count() == 2 * len(ACTS) - 1


def test_two_corrections_of_one_record_are_both_kept(crawler):
    record = crawler.records.first()
    overlap(
        lambda: corrections.correct(record, {"title": ("One", None)}),
        lambda: corrections.correct(record, {"location": ("Two", None)}),
    )
    assert list(Record.objects.get(pk=record.pk).corrections) == ["title", "location"]


def test_a_record_that_two_people_withdraw_is_counted_once(crawler):
    def withdraw():
        corrections.set_withdrawn(crawler.records.order_by("pk").first(), True)

    overlap(withdraw, withdraw)
    assert fresh(crawler).record_count == len(ACTS) - 1


@pytest.mark.parametrize("follow", [index.catch_up, filing.catch_up, incidents.queue_new_alerts])
@pytest.mark.parametrize("is_removed_first", [True, False])
def test_a_crawler_is_removed_while_it_is_followed(crawler, feed, follow, is_removed_first):
    topics.create("Static", ["static"])
    Receiver.objects.create(name="desk", service="JSON", address="json://127.0.0.1")
    feed.items.append(LATER)
    run(crawler)
    # The topic has learned, so that following is all that is left to do.
    Topic.objects.update(learned_among=100)
    if is_removed_first:
        overlap(lambda: removal.remove(crawler), follow)
    else:
        overlap(follow, lambda: removal.remove(crawler))
    removal.purge_removed_crawlers()
    assert [model._base_manager.count() for model in (Crawler, Entry, Filing, Watch)] == [0, 0, 0, 0]


def test_a_topic_is_removed_while_records_are_filed_under_it(crawler):
    topic = topics.create("Static", ["static"])
    overlap(lambda: topics.answer(topic, crawler.records.first().pk, "in"), lambda: topics.remove(topic))
    assert not Topic.objects.exists()
    with pytest.raises(FieldmarkError, match="just been removed"):
        topics.answer(topic, crawler.records.first().pk, "out")


def test_a_tag_ends_when_its_last_two_crawlers_lose_it_at_once(crawler, other):
    bulk.retag(Crawler.objects.all(), ["music"], [])
    overlap(lambda: bulk.retag(only(crawler), [], ["music"]), lambda: bulk.retag(only(other), [], ["music"]))
    assert not Tag.objects.exists()


@pytest.mark.parametrize("is_lost_first", [True, False])
def test_a_tag_passes_from_one_crawler_to_another_at_once(crawler, other, is_lost_first):
    bulk.retag(only(crawler), ["music"], [])
    steps = [lambda: bulk.retag(only(crawler), [], ["music"]), lambda: bulk.retag(only(other), ["music"], [])]
    if not is_lost_first:
        steps.reverse()
    overlap(*steps)
    assert list(Tag.objects.get().crawlers.all()) == [other]


def test_a_list_that_is_sent_twice_at_once_is_queued_once(feed):
    def enqueue():
        importing.enqueue(read_list(feed.url.encode()), importing.ImportChoices())

    overlap(enqueue, enqueue)
    assert QueuedSource.objects.count() == 1


def test_a_first_change_to_a_draft_outlives_a_new_version(crawler):
    draft = drafts.reopen(crawler)
    version = versions.NewVersion(crawler.version.training_set, crawler.version.extractor, "A repair.")
    overlap(
        lambda: drafts.edit(draft.pk, lambda training_set: training_set.renamed("location", "hall")),
        lambda: versions.add(crawler, version),
    )
    assert "hall" in Draft.objects.get().training_set.marked_fields


def test_a_draft_that_is_saved_twice_at_once_makes_one_crawler(feed):
    def save(name):
        saving.save_as_new(Draft.objects.get(), crawlers.Settings(name, Source(feed.url), Schedule("1h"), ""))

    drafts.start(Source(feed.url))
    with pytest.raises(drafts.DraftGone):
        overlap(lambda: save("one"), lambda: save("two"))
    assert Crawler.objects.get().name == "one"


def test_a_capture_that_two_files_bring_at_once_is_stored_once(tmp_path):
    def import_file(name, *records):
        with write_archive(tmp_path / name, *records).open("rb") as file, TextReader() as reader:
            importer = archives.Importer(archives.begin(name, 1, name), file)
            while not importer.is_done:
                importer.advance(reader)

    page = response(URL, b"<title>Harbour</title><p>The harbour is open.", "text/html")
    overlap(lambda: import_file("a.warc.gz", page), lambda: import_file("b.warc.gz", page))
    assert (Capture.objects.count(), Entry.objects.count(), Claim.objects.count()) == (1, 1, 1)
    assert list(ArchiveFile.objects.order_by("pk").values_list("kept", flat=True)) == [1, 0]


def test_no_connection_is_held_while_a_source_answers(crawler, feed):
    def answer(exchange):
        statistics = connection.pool.get_stats()
        lent.append(statistics["pool_size"] - statistics["pool_available"])
        feed.respond(exchange)

    lent, feed.answer = [], answer
    run(crawler)
    assert lent == [0]
