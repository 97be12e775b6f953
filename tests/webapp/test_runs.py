from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now

from crawlers import Extractor, Held
from crawlers.sources import Session
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import ACTS, AGENDA, LATER, NOTICE, Feed
from webapp.models import Crawler, Run
from webapp.services.crawlers import crawlers
from webapp.services.runs import leases, plans, store
from webapp.services.runs.run import run_crawler
from webapp.services.sources import sources

pytestmark = [pytest.mark.database, pytest.mark.django_db]


def test_a_rerun_adds_nothing(crawler, feed):
    ids = [record["id"] for record in records(crawler)]
    assert run(crawler).status == "unchanged"
    feed.items.reverse()
    done = run(crawler)
    assert (done.status, done.new, done.changed) == ("ok", 0, 0)
    assert [record["id"] for record in records(crawler)] == ids


def test_an_edited_row_updates_its_record(crawler, feed):
    before = records(crawler)[1]
    feed.items[1] = AGENDA[1].replace("21:00", "21:30")
    done, after = run(crawler), records(crawler)[1]
    assert (done.new, done.changed) == (0, 1)
    assert (after["id"], after["values"]["time"]) == (before["id"], "21:30")


def test_a_row_that_leaves_stays_as_gone_and_keeps_its_id_when_it_returns(crawler, feed):
    first = records(crawler)[0]["id"]
    del feed.items[0]
    run(crawler)
    assert [record["state"] for record in records(crawler)] == ["gone", "listed", "listed", "listed"]
    feed.items.append(AGENDA[0])
    assert run(crawler).new == 0
    assert (records(crawler)[0]["id"], records(crawler)[0]["state"]) == (first, "listed")


@pytest.mark.parametrize("shared", [{"guid": "one"}, {"link": "https://example.org/agenda"}])
def test_rows_that_share_a_guid_or_link_are_a_record_each(server, shared):
    feed = Feed(server, [{"title": title, **shared} for title in AGENDA])
    crawler = add_crawler(feed)
    feed.items = [*feed.items[1:], {"title": LATER, **shared}]
    run(crawler)
    assert titles(crawler) == [*ACTS, "Static Bloom"]


def test_a_row_that_no_pattern_reads_is_kept_and_counted(crawler, feed):
    feed.items.append(NOTICE)
    assert (run(crawler).held, fresh(crawler).held_count, fresh(crawler).record_count) == (1, 1, 4)
    assert crawler.rows.exclude(cause="").get().row.parts["title"] == NOTICE
    assert run(crawler).held == 1


def test_a_row_that_keeps_its_record_in_spite_of_a_new_doubt_is_not_counted_as_unread(crawler, feed, monkeypatch):
    def doubt_all(*arguments, read=Extractor.read):
        result = read(*arguments)
        return replace(result, records=[], held=[Held(r.row, "Unsure.", "value", {}, ()) for r in result.records])

    monkeypatch.setattr(Extractor, "read", doubt_all)
    feed.items.append(LATER)
    done = run(crawler)
    assert (done.status, done.held, fresh(crawler).held_count) == ("ok", 1, 1)


def test_a_new_layout_asks_for_attention_until_the_source_is_readable_again(crawler, feed):
    feed.items = [NOTICE, "Back soon"]
    assert [run(crawler).status, run(crawler).status, fresh(crawler).state] == ["attention"] * 3
    assert titles(crawler) == ACTS
    feed.items = AGENDA
    assert run(crawler).status == "ok"


@pytest.mark.database
def test_a_run_that_breaks_while_storing_leaves_nothing_behind(crawler, feed, monkeypatch):
    def write_and_break(*arguments, write=store.write_plan):
        write(*arguments)
        raise RuntimeError

    feed.items.append(LATER)
    feed.answer = lambda exchange: feed.respond(exchange, headers={"ETag": '"new"'})
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_plan", write_and_break)
        assert run(crawler).status == "failed"
    assert (titles(crawler), fresh(crawler).etag, fresh(crawler).record_count) == (ACTS, "", 4)
    assert run(crawler).new == 1


def test_a_source_that_stops_being_a_feed_loses_nothing(crawler, feed):
    feed.answer = lambda exchange: exchange.respond("Back in a minute", "text/plain")
    assert run(crawler).status == "failed"
    assert [record["state"] for record in records(crawler)] == ["listed"] * 4


def test_a_lease_keeps_others_out_until_it_expires_and_then_stores_nothing(crawler, feed):
    first = leases.take(crawler.pk)
    assert leases.take(crawler.pk) is None
    Crawler.objects.update(leased_until=now())
    second = leases.take(crawler.pk)
    feed.items.append(LATER)
    with pytest.raises(store.LeaseLost):
        run_crawler(first)
    assert run_crawler(second).new == 1


def test_failures_stretch_the_wait_and_a_success_ends_that(crawler, feed):
    def hours_to_wait():
        run(crawler)
        return round((fresh(crawler).next_run_at - now()) / timedelta(hours=1))

    feed.fail(500)
    assert [hours_to_wait() for _ in range(6)] == [1, 2, 4, 8, 12, 12]
    feed.answer = None
    assert (hours_to_wait(), fresh(crawler).state) == (1, "ok")


def test_retry_after_holds_for_later_runs_and_other_crawlers(crawler, feed):
    neighbour = add_crawler(feed, name="neighbour")
    feed.fail(429, **{"Retry-After": "10800"})
    run(crawler)
    asked = len(feed.requests)
    assert fresh(crawler).next_run_at > now() + timedelta(hours=2)
    assert [run(crawler).errors, run(neighbour).errors] == [{"busy": 1}] * 2
    assert len(feed.requests) == asked


def test_validators_outlast_a_304_that_does_not_repeat_them(feed):
    validators = {"ETag": 'W/"7"', "Last-Modified": "Sat, 02 Jan 2027 10:00:00 GMT"}
    feed.answer = lambda exchange: feed.respond(exchange, headers=validators)
    crawler = add_crawler(feed)
    feed.fail(304)
    assert [run(crawler).status, run(crawler).status] == ["unchanged"] * 2
    sent = feed.requests[-1].headers
    assert [sent["If-None-Match"], sent["If-Modified-Since"]] == list(validators.values())


def test_a_stored_date_does_not_drift_on_later_runs(server, monkeypatch):
    def fetch_on(day, fetch=Session.fetch_source):
        moment = datetime(2027, 3, day, 12, tzinfo=UTC)
        monkeypatch.setattr(Session, "fetch_source", lambda *given: replace(fetch(*given), fetched_at=moment))

    feed = Feed(server, ["tomorrow - Quiz Night", "today - Copper Wire"])
    fetch_on(1)
    crawler = add_crawler(feed, examples=[{"marks": {"date": "tomorrow", "title": "Quiz Night"}}])
    fetch_on(9)
    feed.items.append("tomorrow - Static Bloom")
    run(crawler)
    assert [record["values"]["date"] for record in records(crawler)] == ["2027-03-02", "2027-03-01", "2027-03-10"]


def test_a_run_asked_for_during_a_run_still_happens(crawler, monkeypatch):
    def fetch_and_ask(*given, fetch=Session.fetch_source):
        crawlers.run_soon(crawler)
        return fetch(*given)

    monkeypatch.setattr(Session, "fetch_source", fetch_and_ask)
    run(crawler)
    assert fresh(crawler).is_due
    assert Run.objects.count() == 2


def test_a_first_run_is_planned_before_its_crawler_is_saved(crawler, feed, django_assert_num_queries):
    unsaved = Crawler(url=crawler.url, timezone="UTC")
    extractor = crawler.version.extractor
    source = sources.first_page(crawler.source)
    with django_assert_num_queries(0):
        plan = plans.plan_first_run(unsaved, extractor, source)
    assert [change.after.text["title"] for change in plan.changes.records] == ACTS


@pytest.mark.database
def test_planning_loads_the_listed_rows_once_and_writes_nothing(crawler, feed):
    feed.items[:1] = [LATER]
    source = sources.first_page(crawler.source)
    with CaptureQueriesContext(connection) as captured:
        plan = plans.plan_stored_source(crawler, store.current_extractor(crawler), source)
    statements = [query["sql"] for query in captured]
    assert all(sql.startswith("SELECT") for sql in statements)
    assert sum(sql.endswith("AND listed ORDER BY id") for sql in statements) == 1
    assert (plan.changes.count("new"), len(plan.changes.left)) == (1, 1)


def test_the_upgrade_gives_gone_rows_the_name_that_a_run_gives_them(crawler, feed):
    del feed.items[0]
    run(crawler)
    gone = crawler.rows.filter(listed=False)
    name_key = gone.get().name_key
    gone.update(name_key="")
    import_module("webapp.migrations.0007_moved_and_cancelled").name_gone_rows(apps, None)
    assert gone.get().name_key == name_key != ""
