import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now
from prometheus_client.parser import text_string_to_metric_families

from tests.support.crawlers import add_crawler, fresh, make_due, run
from tests.support.feeds import AGENDA
from tests.support.nginx import DEPLOY
from webapp.models import Crawler, Run, Workspace
from webapp.services.accounts import credentials
from webapp.services.captures import retention
from webapp.services.crawlers import removal
from webapp.services.installation import metrics
from webapp.services.runs import leases, reports
from webapp.services.search import index
from webapp.worker import jobs

pytestmark = [pytest.mark.database, pytest.mark.django_db]

TOKEN = "a token for the tests"


@pytest.fixture
def scrape(client, settings):
    """Gives each sample under its name, without the prefix, and its label's value."""
    settings.METRICS_TOKEN = TOKEN

    def scraped():
        answer = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        assert (answer.status_code, answer["Content-Type"][:10]) == (200, "text/plain")
        samples = (sample for family in text_string_to_metric_families(answer.text) for sample in family.samples)
        return {" ".join([one.name.removeprefix("fieldmark_"), *one.labels.values()]): one.value for one in samples}

    return scraped


def counters(samples):
    return {name: value for name, value in samples.items() if re.search(r"_(total|bucket|count|sum)\b", name)}


def log_runs(crawler, count):
    about = {"started_at": now(), "seconds": 3, "status": "unchanged", "awaits_counting": True}
    Run.objects.bulk_create(Run(crawler=crawler, **about) for _ in range(count))


@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer anything"])
def test_there_are_no_metrics_until_a_token_is_set(editor, header):
    assert editor.get("/metrics", headers={"Authorization": header}).status_code == 404


def test_only_the_metrics_token_opens_the_metrics_and_it_opens_nothing_else(scrape, editor, django_user_model):
    api_token = credentials.create_token(django_user_model.objects.get(), "script")
    for header in ("", "Bearer ", "Bearer é", f"Bearer {TOKEN}x", f"Basic {TOKEN}", f"Bearer {api_token}"):
        answer = editor.get("/metrics", headers={"Authorization": header})
        assert (answer.status_code, "fieldmark_" in answer.text) == (401, False)
    assert editor.get("/api/crawlers", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401


def test_a_new_installation_has_every_series_at_zero_and_use_adds_none(scrape, feed):
    before = scrape()
    assert set(before.values()) == {0}
    crawler = add_crawler(feed)
    feed.fail(404)
    run(crawler)
    assert scrape().keys() == before.keys()


def test_runs_are_counted_once_with_their_errors_records_and_duration(scrape, crawler, feed):
    run(crawler)
    feed.fail(404)
    run(crawler)
    log_runs(crawler, 2)
    found = scrape()
    assert [found[f"runs_total {status}"] for status in ("ok", "unchanged", "attention", "failed")] == [1, 3, 0, 1]
    assert (found["errors_total not_found"], found["new_records_total"]) == (1, len(AGENDA))
    assert found["run_duration_seconds_count"] == 5
    assert found["run_duration_seconds_sum"] == pytest.approx(sum(Run.objects.values_list("seconds", flat=True)))
    assert found["run_duration_seconds_bucket 2.0"] == Run.objects.filter(seconds__lte=2).count()
    assert counters(scrape()) == counters(found)


def test_the_queue_holds_what_is_due_and_not_running(scrape, crawler, feed):
    other = add_crawler(feed, name="other")
    make_due(crawler, minutes=10)
    make_due(other, hours=2)
    found = scrape()
    assert (found["queue_waiting"], found["queue_delay_seconds"] // 3600) == (2, 2)
    leases.take(other.pk)
    found = scrape()
    assert (found["queue_waiting"], found["queue_delay_seconds"] // 600, found["running"]) == (1, 1, 1)


def test_only_a_run_that_was_due_can_be_late(scrape, crawler):
    run(crawler)
    make_due(crawler, minutes=10)
    run(crawler)
    found = scrape()
    assert [found[f"run_delay_seconds_bucket {bound}"] for bound in ("300.0", "900.0", "+Inf")] == [0, 1, 1]


def test_counters_outlast_logs_and_crawlers(scrape, crawler):
    log_runs(crawler, 2 * retention.LATEST_RUNS_KEPT)
    Run.objects.update(started_at=now() - 2 * retention.LOGS_KEPT_FOR)
    before = counters(scrape())
    retention.remove_expired()
    assert (Run.objects.count(), counters(scrape())) == (retention.LATEST_RUNS_KEPT, before)
    run(crawler)
    removal.remove(fresh(crawler))
    assert scrape()["runs_total unchanged"] == before["runs_total unchanged"] + 1


def test_states_held_rows_the_heartbeat_and_the_backlog_are_told(scrape, crawler, feed, monkeypatch):
    Crawler.objects.filter(pk=add_crawler(feed, name="other").pk).update(paused=True, held_count=3)
    Workspace.set(heartbeat_at=(beat := now() - timedelta(seconds=3)))
    found = scrape()
    assert (found["crawlers ok"], found["crawlers paused"], found["crawlers failed"]) == (1, 1, 0)
    assert (found["held_rows"], found["search_backlog"]) == (3, 2 * len(AGENDA))
    assert found["heartbeat_timestamp_seconds"] == pytest.approx(beat.timestamp(), abs=0.01)
    monkeypatch.setattr(metrics, "MOST_BACKLOG_COUNTED", 2)
    assert scrape()["search_backlog"] == 2
    index.catch_up()
    assert scrape()["search_backlog"] == 0


def test_a_scrape_counts_one_batch_and_the_crawler_process_the_rest(scrape, crawler, monkeypatch):
    scrape()
    monkeypatch.setattr(reports, "BATCH", 4)
    log_runs(crawler, 10)
    assert scrape()["runs_total unchanged"] == 4
    for job, _ in jobs.PERIODIC:
        job()
    with CaptureQueriesContext(connection) as queries:
        assert scrape()["runs_total unchanged"] == 10
    assert all(query["sql"].lstrip().startswith("SELECT") for query in queries)


@pytest.mark.django_db(transaction=True)
def test_processes_that_count_at_once_count_each_run_once(crawler, monkeypatch):
    def count(_):
        while reports.count_batch():
            pass
        connection.close()

    monkeypatch.setattr(reports, "BATCH", 3)
    log_runs(crawler, 60)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    assert reports.read_totals().of("status", "unchanged") == 60


def test_the_shipped_alert_rules_name_metrics_that_exist(scrape):
    named = set(re.findall(r"fieldmark_(\w+)", (DEPLOY / "alerts.yml").read_text()))
    assert named
    assert named <= {name.split()[0] for name in scrape()}
