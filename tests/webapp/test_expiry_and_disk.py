from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.template.loader import render_to_string
from django.utils.timezone import now

from tests.support.crawlers import add_crawler, fresh, make_due, records, run
from tests.support.feeds import AGENDA, LATER, Feed
from webapp.models import Capture, Crawler, Host, RobotsFile, Run
from webapp.models.captures import DiskUse
from webapp.models.workspace import Disk
from webapp.services.captures import disk, retention
from webapp.worker import scheduler

pytestmark = pytest.mark.database


def log_runs(crawler, count, days_ago):
    started = now() - timedelta(days=days_ago)
    Run.objects.bulk_create(Run(crawler=crawler, started_at=started, seconds=0) for _ in range(count))


def test_old_run_logs_expire_but_each_crawler_keeps_its_latest(feed, crawler):
    dormant = add_crawler(feed, name="dormant")
    Run.objects.all().delete()
    log_runs(dormant, 70, days_ago=400)
    log_runs(crawler, 10, days_ago=31)
    log_runs(crawler, 60, days_ago=29)
    latest = list(dormant.runs.order_by("pk"))[-50:]
    retention.remove_expired()
    assert (crawler.runs.count(), list(dormant.runs.order_by("pk"))) == (60, latest)


def test_caches_expire_and_captures_marks_and_records_do_not(crawler):
    past, future = now() - timedelta(days=999), now() + timedelta(hours=1)
    RobotsFile.objects.all().delete()
    for name, moment in (("old", past), ("current", future)):
        Host.objects.create(name=name, next_request_at=moment)
        RobotsFile.objects.create(origin=name, expires_at=moment)
        Session.objects.create(session_key=name, expire_date=moment)
    Capture.objects.update(fetched_at=past)
    before = records(crawler)
    retention.remove_expired()
    assert [model.objects.get().pk for model in (Host, RobotsFile, Session)] == ["current"] * 3
    assert (records(crawler), crawler.captures.count(), crawler.versions.count()) == (before, 1, 1)


def test_the_storage_page_lists_the_largest_crawler_first(crawler, server, editor):
    items = [*AGENDA, *(f"{day} Mar 2027 20:00 - Act {day} - Cellar" for day in range(1, 29))]
    add_crawler(Feed(server, items, path="/long.xml"), name="<long>")
    disk.measure_outdated_use()
    page = editor.get("/settings/storage").text
    assert page.index("&lt;long&gt;") < page.index("agenda")


def test_a_crawlers_disk_use_follows_its_runs(crawler, feed):
    before = disk.use_of(crawler)
    feed.items.append(LATER)
    run(crawler)
    DiskUse.objects.update(good_until=now())
    assert "This crawler keeps about" in render_to_string("crawlers/disk_use.html", {"crawler": crawler})
    after = DiskUse.objects.get()
    assert (after.captures > before.captures, after.records > before.records) == (True, True)


@pytest.mark.sqlite
def test_crawling_resumes_only_well_above_the_limit(db, monkeypatch):
    # Other programs fill and free the real disk meanwhile.
    space = disk.space()
    monkeypatch.setattr(disk, "space", lambda: space)
    disk.set_reserve(int(space.room / disk.MB / 1.1))
    assert not disk.is_full()
    Disk.objects.update(was_full=True)
    assert disk.is_full()


@pytest.mark.django_db(transaction=True)
def test_running_once_waits_out_the_lease_of_a_killed_run(crawler):
    make_due(crawler, seconds=5)
    Crawler.objects.update(lease="of a killed run", leased_until=now() + timedelta(seconds=1))
    scheduler.run_once()
    assert (crawler.runs.count(), fresh(crawler).lease) == (2, "")
