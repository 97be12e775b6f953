"""What makes polling quick must not make it wrong. The speed itself is in benchmarks/polling.py."""

import threading
import time

import psutil
import pytest
from django.db import connection, transaction
from django.utils.timezone import now

from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources import Session
from tests.support.crawlers import add_crawler, records, run
from tests.support.feeds import AGENDA, LATER, Feed
from tests.support.processes import pool_processes, wait_until
from webapp.batching import BATCH
from webapp.models import Crawler, Record, SourceRow
from webapp.services.runs import leases, slots, store
from webapp.services.runs.changes import Changes

# Lowers the backlog at which a further process starts, so that a few crawlers make one.
EAGER = "from webapp.worker import pool; pool.LEAST_BACKLOG = pool.BUSY_SHARE = 0"


@pytest.mark.parametrize("etag", ['"1"', None])
def test_an_unchanged_source_costs_one_request_and_no_parsing(db, feed, monkeypatch, etag):
    def answer(exchange):
        if etag and exchange.headers["If-None-Match"] == etag:
            return exchange.respond(status=304)
        return feed.respond(exchange, headers={"ETag": etag})

    feed.answer = answer
    crawler = add_crawler(feed)
    feed.server.requests.clear()
    monkeypatch.delattr(FetchedDocument, "of")
    assert run(crawler).status == "unchanged"
    assert [request.headers["If-None-Match"] for request in feed.server.requests] == [etag]


@pytest.mark.database
def test_what_the_store_writes_is_what_the_orm_reads(crawler, feed):
    title = "Blöm 100% \\ '\""
    feed.items[:1] = [LATER.replace("Bloom", title)]
    finished = run(crawler)
    assert title in Record.objects.latest("pk").text["title"]
    assert title in SourceRow.objects.latest("pk").row.parts["title"]
    assert Crawler.objects.get().last_run_at == crawler.runs.latest("pk").started_at == finished.started_at


@pytest.mark.database
def test_the_store_loads_what_the_orm_loads(crawler, feed):
    def columns(loaded):
        return [getattr(loaded, field.attname) for field in loaded._meta.concrete_fields]

    feed.items[:1] = [LATER.replace("Bloom", "Blöm 100% \\ '\"")]
    run(crawler)
    leased = store.get_leased(leases.take(crawler.pk))
    stored = store.StoredRows(leased)
    rows = [stored.model_of(known) for known in stored.state.listed]
    assert len(rows) == len(feed.items)
    for loaded in (leased, leased.version, *rows, *(row.record for row in rows)):
        assert columns(loaded) == columns(type(loaded).objects.get(pk=loaded.pk))


@pytest.mark.database
def test_rows_beyond_one_batch_learn_their_own_ids(crawler):
    rows = [SourceRow(data={"n": number}, fetched_at=now(), first_seen=now()) for number in range(BATCH + 2)]
    changes = Changes()
    for row in rows:
        changes.touch(row)
    store.write_changes(crawler, changes)
    stored = dict(SourceRow.objects.values_list("pk", "data"))
    assert all(stored[row.pk] == row.data for row in rows)


def test_runs_keep_the_delay_for_their_host(crawler, feed, settings):
    settings.HOST_DELAY = 0.1
    feed.server.requests.clear()
    begun = time.monotonic()
    assert [run(crawler).status for _ in range(3)] == ["unchanged"] * 3
    assert feed.server.was_asked_at_most_every(0.1, since=begun)


@pytest.mark.database
def test_of_many_crawlers_only_the_free_ones_are_leased(crawler, other_server):
    other = add_crawler(Feed(other_server, AGENDA), name="other")
    assert leases.take_all([crawler.pk, other.pk], only_if_due=True) == {}
    leases.take(crawler.pk)
    assert list(leases.take_all([crawler.pk, other.pk, 999], only_if_due=False)) == [other.pk]


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
def test_a_locked_crawler_keeps_no_other_from_being_leased(feed, other_server):
    def take_due():
        granted.extend(leases.take_all([locked.pk, free.pk], only_if_due=True))
        connection.close()

    locked, free, granted = add_crawler(feed), add_crawler(Feed(other_server, AGENDA), name="other"), []
    Crawler.objects.update(next_run_at=now())
    with transaction.atomic():
        Crawler.objects.select_for_update().get(pk=locked.pk)
        (tick := threading.Thread(target=take_due)).start()
        tick.join(30)
    tick.join()
    assert granted == [free.pk]


@pytest.mark.parametrize("has_changed", [False, True])
def test_saying_that_nothing_is_wrong_during_a_run_is_not_undone_by_it(crawler, feed, monkeypatch, has_changed):
    def answer(exchange):
        if exchange.headers["If-None-Match"] == '"1"' and not has_changed:
            return exchange.respond(status=304)
        return feed.respond(exchange, headers={"ETag": '"1"'})

    def fetch_while_trusted(*arguments, fetch=Session.fetch_source):
        store.take_on_trust(crawler)
        return fetch(*arguments)

    feed.answer, feed.items = answer, []
    assert run(crawler).status == "attention"
    feed.channel["title"] = "Closed" if has_changed else "Agenda"
    with monkeypatch.context() as during_one_run:
        during_one_run.setattr(Session, "fetch_source", fetch_while_trusted)
        run(crawler)
    run(crawler)
    assert {record["state"] for record in records(crawler)} == {"gone"}


@pytest.mark.parametrize(
    "long_work", [slots.for_long_work, slots.given_up, lambda: slots.for_reading(10**6, has_further_pages=False)]
)
def test_a_run_that_reads_for_long_holds_up_no_other(long_work):
    served = threading.Event()

    def wait_in_line():
        with slots.for_reading(1000, has_further_pages=False):
            served.set()

    with slots.for_reading(1000, has_further_pages=False):
        threading.Thread(target=wait_in_line).start()
        assert not served.wait(0.05)
        with long_work():
            assert served.wait(30)


def test_a_further_process_shares_the_runs_may_die_and_ends_with_its_parent(installation, server):
    feeds = [Feed(server, AGENDA, f"/{number}.xml") for number in range(4)]
    installation.output("add", *(installation.define(**feed.definition(name=feed.path)) for feed in feeds))
    start = "from webapp import cli; from webapp.management import launcher; execute = launcher._execute\n"
    start += f"def eager(arguments):\n    {EAGER}; execute(arguments)\nlauncher._execute = eager; cli.main()"
    usual, installation.command = installation.command, (installation.command[0], "-c", start)
    installation.environment |= {"FIELDMARK_PROCESSES": "2", "PYTHONPATH": str(usual[1].parent)}
    installation.environment["FIELDMARK_DATA"] = installation.data.name
    with installation.start("crawler") as parent:
        (child,) = wait_until(lambda: pool_processes(parent.process.pid))
        asked_by_child = threading.Event()

        def answer(exchange, feed):
            port = exchange.client_address[1]
            if not asked_by_child.is_set() and any(each.laddr.port == port for each in child.net_connections()):
                asked_by_child.set()
                exchange.pause()
            else:
                feed.respond(exchange)

        for feed in feeds:
            feed.answer = lambda exchange, feed=feed: answer(exchange, feed)
            feed.items.append(LATER)

        def make_all_due():
            installation.sql("UPDATE webapp_crawler SET next_run_at = created_at")
            return asked_by_child.wait(0.3)

        wait_until(make_all_due)
        # It has just asked for a feed, and dies with that run under way.
        child.kill()
        wait_until(lambda: installation.sql("SELECT count(*) FROM webapp_record")[0][0] == 20)
        (child,) = wait_until(lambda: pool_processes(parent.process.pid) - {child})
        parent.process.kill()
        wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    counts = installation.sql("SELECT count(*) FROM webapp_record GROUP BY crawler_id")
    assert counts == [(5,)] * len(feeds)


@pytest.mark.database
def test_a_lease_is_renewed_for_as_long_as_its_run_lasts(transactional_db, feed, monkeypatch):
    monkeypatch.setattr(leases, "RENEW_EVERY", 0.01)
    lease = leases.take(add_crawler(feed).pk)
    with leases.kept_alive(lease):
        for _ in range(2):
            before = lease.crawlers.get().leased_until
            wait_until(lambda before=before: lease.crawlers.get().leased_until > before)
    wait_until(lambda: leases._renewer is None)
