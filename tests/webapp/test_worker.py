import sys
import threading
from datetime import UTC, timedelta

import pytest
from django.utils.timezone import now

from tests.support.crawlers import add_crawler, fresh, make_due, titles
from tests.support.feeds import AGENDA, LATER, Feed
from tests.support.processes import wait_until
from webapp.models import Crawler, Run, Workspace
from webapp.services.crawlers import crawlers
from webapp.worker import dispatcher, scheduler

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def worker(transactional_db, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.05)
    stopped = threading.Event()
    thread = threading.Thread(target=scheduler.run_until, args=[stopped])
    thread.start()
    yield
    stopped.set()
    thread.join()


def test_runs_missed_while_it_was_down_happen_once(crawler):
    make_due(crawler, days=9)
    scheduler.run_once()
    scheduler.run_once()
    assert crawler.runs.count() == 2


def test_a_paused_crawler_waits_until_it_is_resumed(crawler, editor):
    Crawler.objects.update(last_run_at=now() - timedelta(days=1), next_run_at=now())
    editor.post(f"/crawlers/{crawler.pk}/pause", {"paused": "yes"})
    scheduler.run_once()
    assert (crawler.runs.count(), fresh(crawler).state) == (1, "paused")
    editor.post(f"/crawlers/{crawler.pk}/pause", {"paused": "no"})
    scheduler.run_once()
    assert crawler.runs.count() == 2


def test_a_source_that_hangs_delays_no_other(crawler, feed, other_server, worker):
    slow_feed, answer = Feed(other_server, AGENDA), threading.Event()
    slow = add_crawler(slow_feed, name="slow")
    slow_feed.answer = lambda exchange: answer.wait(60) and slow_feed.respond(exchange)
    crawlers.run_soon(slow)
    wait_until(lambda: len(slow_feed.requests) == 2)
    feed.items.append(LATER)
    crawlers.run_soon(crawler)
    wait_until(lambda: "Static Bloom" in titles(crawler))
    assert (fresh(slow).state, len(slow_feed.requests)) == ("running", 2)
    answer.set()


def test_site_runs_leave_the_places_of_list_crawlers_free(server, other_server, monkeypatch):
    monkeypatch.setattr(dispatcher, "MOST_RUNS", 1)
    monkeypatch.setattr(dispatcher, "MOST_SITE_RUNS", 1)
    server.route("/", lambda exchange: exchange.pause() or exchange.respond(status=500))
    for name in ("one", "two"):
        add_crawler(server.url(), kind="site", name=name)
    agenda, starter = add_crawler(Feed(other_server, AGENDA)), dispatcher.Dispatcher()
    Crawler.objects.filter(pk=agenda.pk).update(next_run_at=now())
    assert starter.start_due(by=now())
    wait_until(lambda: agenda.runs.count() == 2)
    assert not Run.objects.filter(crawler__kind="site").exists(), "a site's run is still under way"
    server.stopped.set()
    starter.wait_until_idle()


def test_a_schedule_edit_applies_without_a_restart(crawler, feed, editor, worker):
    Crawler.objects.update(last_run_at=now() - timedelta(minutes=20))
    feed.items.append(LATER)
    editor.post(f"/crawlers/{crawler.pk}/settings", {"name": "agenda", "url": feed.url, "every": "15m"})
    wait_until(lambda: "Static Bloom" in titles(crawler))
    assert fresh(crawler).next_run_at <= now() + timedelta(minutes=15)


def test_runs_go_on_after_the_machines_clock_is_set_back(crawler, feed, monkeypatch, request):
    clock = scheduler.BackgroundScheduler(timezone=UTC)
    monkeypatch.setattr(scheduler, "BackgroundScheduler", lambda **options: clock)
    request.getfixturevalue("worker")
    wait_until(lambda: Workspace.get().crawler_process_is_alive)
    # To the scheduler, that is the same as all its plans lying an hour ahead.
    for job in clock.get_jobs():
        job.modify(next_run_time=now() + timedelta(hours=1))
    feed.items.append(LATER)
    crawlers.run_soon(crawler)
    wait_until(lambda: "Static Bloom" in titles(crawler))


def test_pages_say_so_while_no_crawler_process_is_alive(crawler, editor, request):
    assert "Nothing is being fetched" in editor.get("/").text
    request.getfixturevalue("worker")
    wait_until(lambda: "Nothing is being fetched" not in editor.get("/").text)


def test_a_daily_crawler_follows_the_workspace_time_zone(feed, editor):
    crawler = add_crawler(feed, every="1d", at="07:00")
    editor.post("/settings", {"timezone": "Asia/Tokyo"})
    assert fresh(crawler).next_run_at.hour == 22


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM.")
def test_a_command_that_is_stopped_frees_its_crawler_and_does_not_wait_for_a_source_that_hangs(installation, feed):
    installation.add(**feed.definition())
    feed.hang()
    with installation.start("run", "agenda") as running:
        wait_until(lambda: len(feed.requests) == 2)
        running.process.terminate()
        assert running.process.wait(25) == 130
    assert running.log.read_text() == ""
    assert installation.sql("SELECT lease FROM webapp_crawler") == [("",)]
