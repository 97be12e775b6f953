"""Whoever follows changes misses none, in whichever order their writers commit."""

import json
import random
import threading

import pytest
from django.db import connection, transaction

from crawlers import FieldmarkError
from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, run, titles
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.transactions import PATIENCE, in_thread, uncommitted
from webapp.models import Record, Tag
from webapp.models.changes import current_cursor, last_change_number, next_change_number
from webapp.models.search import Entry
from webapp.services.exports import exports
from webapp.services.search import index
from webapp.services.topics import filing, topics

pytestmark = [pytest.mark.database, pytest.mark.django_db(transaction=True)]
only_postgresql = pytest.mark.postgresql

EVEN_LATER = "27 Feb 2027 22:00 - Static Noise - Cellar"


@pytest.fixture
def pair(feed, other_server):
    """Two crawlers under one tag, each of whose sources has one more record by now."""
    other_feed = Feed(other_server, AGENDA)
    slow, quick = add_crawler(feed, name="slow"), add_crawler(other_feed, name="quick")
    Tag.objects.create(name="both").crawlers.add(slow, quick)
    feed.items.append(LATER)
    other_feed.items.append(EVEN_LATER)
    return slow, quick


def poll(subject, since):
    answer = json.loads(b"".join(exports.select(subject, since).write(FORMATS["json"])))
    return {record["text"]["title"] for record in answer["records"]}, int(answer["cursor"])


def take_number():
    with transaction.atomic():
        return next_change_number()


def test_numbers_rise_and_the_cursor_reaches_the_last():
    first, second = take_number(), take_number()
    assert first < second == current_cursor() == last_change_number()


def test_a_number_is_refused_outside_a_transaction():
    with pytest.raises(transaction.TransactionManagementError):
        next_change_number()


def test_only_a_cursor_beyond_the_last_number_is_refused(crawler):
    assert poll(crawler, last_change_number())[0] == set()
    with pytest.raises(FieldmarkError, match="ahead of this Fieldmark"):
        poll(crawler, last_change_number() + 1)


@only_postgresql
@pytest.mark.parametrize("rolls_back", [False, True])
def test_the_cursor_stays_below_an_open_transaction_until_it_ends(rolls_back):
    with uncommitted(next_change_number, rolls_back=rolls_back) as held:
        later = take_number()
        assert current_cursor() < held < later
    assert current_cursor() == later


@only_postgresql
def test_a_transaction_holds_one_mark_however_many_numbers_it_takes():
    def take_many():
        with transaction.atomic():
            next_change_number()
            transaction.set_rollback(True)
        return [next_change_number() for _ in range(50)]

    with uncommitted(take_many) as numbers, connection.cursor() as cursor:
        assert current_cursor() == numbers[0] - 1
        cursor.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")
        assert cursor.fetchone() == (1,)


@only_postgresql
def test_two_crawlers_are_stored_in_parallel_and_a_poller_gets_both(pair):
    slow, quick = pair
    tag = Tag.objects.get()
    _, cursor = poll(tag, None)
    with uncommitted(run, slow):
        assert in_thread(run, quick).result(PATIENCE).new == 1
        assert titles(slow) == ACTS
        seen, cursor = poll(tag, cursor)
        assert seen == {"Static Noise"}
    seen, cursor = poll(tag, cursor)
    assert "Static Bloom" in seen
    assert poll(tag, cursor) == (set(), cursor)


@only_postgresql
def test_the_index_and_topics_get_a_change_that_commits_late(pair):
    slow, quick = pair
    topic = topics.create("Static", ["static"])
    with uncommitted(run, slow):
        run(quick)
        index.catch_up()
        filing.catch_up()
    index.catch_up()
    filing.catch_up()
    assert Entry.objects.count() == Record.objects.count() == 2 * len(ACTS) + 2
    assert poll(topic, None)[0] == {"Static Bloom", "Static Noise"}


@only_postgresql
def test_the_etag_of_a_topic_changes_with_a_change_that_commits_late(pair):
    def change(crawler):
        crawler.records.update(change=next_change_number())

    slow, quick = pair
    topic = topics.create("Lanterns", ["lanterns"])
    with uncommitted(change, slow):
        with transaction.atomic():
            change(quick)
        before = exports.select(topic).fingerprint(FORMATS["json"])
    assert exports.select(topic).fingerprint(FORMATS["json"]) != before


def test_a_poller_among_many_writers_misses_no_number():
    def write(seed):
        chance = random.Random(seed)
        for _ in range(40):
            with transaction.atomic():
                number = next_change_number()
                threading.Event().wait(chance.random() / 200)
                Tag.objects.create(pk=number, name=str(number))

    writers = [in_thread(write, seed) for seed in range(5)]
    seen, since, is_last_round = set(), 0, False
    while not is_last_round:
        is_last_round = all(writer.done() for writer in writers)
        cursor = current_cursor()
        seen.update(Tag.objects.filter(pk__gt=since).values_list("pk", flat=True))
        since = cursor
    assert [writer.result() for writer in writers] == [None] * 5
    assert len(seen) == 200
