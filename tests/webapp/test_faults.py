"""The trials of benchmarks/faults, in small."""

import sys
import time
from dataclasses import replace

import pytest

if sys.platform != "linux":
    pytest.skip("The trials freeze processes and limit their files as Linux does.", allow_module_level=True)

from benchmarks.faults import audit, kills, outages
from benchmarks.faults.stage import Size, Stage
from tests.support.postgresql import PostgreSQL
from tests.support.processes import wait_until

SMALL = Size(feeds=4, sites=1, every=1, hurries=True)
WITHOUT_SITES = replace(SMALL, sites=0)


@pytest.fixture
def stage(request, tmp_path, installation):
    with Stage(tmp_path, installation.database_url, getattr(request, "param", SMALL), seed=8) as stage:
        yield stage


def everything(stage):
    return ("crawler", "worker") if stage.installation.database_url else ("crawler",)


@pytest.mark.database
def test_kills_at_random_moments_lose_and_double_nothing(stage):
    stage.open(*everything(stage))
    kills.kill(stage, 2)
    # Both may fall between runs. The audit covers every kill, however many it takes to cut a run off.
    wait_until(lambda: stage.findings.counts["kills inside a run"] or kills.kill(stage, 2), seconds=120)
    assert stage.finish().problems == []
    assert_that_the_audit_finds_half_a_commit_and_a_record_that_is_lost_or_doubled(stage)


@pytest.mark.postgresql
def test_a_scheduler_and_a_worker_carry_on_after_the_database_restarts_or_crashes(tmp_path):
    with PostgreSQL() as server, Stage(tmp_path, server.database(), SMALL) as stage:
        stage.open("crawler", "worker")
        outages.restart(stage, server, [("fast", 0), ("immediate", 1)], between=1)
        worker = stage.processes[1].log
        reported = worker.read_text().count("new record")
        wait_until(lambda: worker.read_text().count("new record") > reported + SMALL.feeds)
        assert stage.finish().problems == []


@pytest.mark.sqlite
def test_runs_that_a_full_disk_cuts_off_are_made_up_for(stage):
    stage.open("crawler")
    with outages.files_limited(stage):
        wait_until(lambda: stage.logged("cannot be used just now") + stage.logged(outages.NOT_STORED) > 2)
        stage.check()
    assert stage.finish().problems == []


@pytest.mark.parametrize("stage", [WITHOUT_SITES], indirect=True, ids=["feeds"])
def test_healthy_sources_run_beside_those_that_hang_drip_reset_loop_or_explode(stage):
    faults = outages.add_unhealthy(stage, each=1, crowd=0)
    stage.open(*everything(stage))
    outages.misbehave(faults)
    begun, healthy = time.monotonic(), stage.feeds[: SMALL.feeds]
    wait_until(lambda: all(feed.asked_at[-1] > begun for feed in faults))
    wait_until(lambda: {"reset0", "loop0", "bomb0"} <= {name for name, _ in stage.failures()})
    asked = [len(feed.asked_at) for feed in healthy]
    wait_until(lambda: all(len(feed.asked_at) > before + 1 for feed, before in zip(healthy, asked, strict=True)))
    errors = outages.recover(stage, faults)
    assert [errors[fault] for fault in ("reset", "loop", "bomb")] == [{"connection"}, {"redirects"}, {"too_large"}]
    assert stage.finish().problems == []


def assert_that_the_audit_finds_half_a_commit_and_a_record_that_is_lost_or_doubled(stage):
    sql, crawler = stage.installation.sql, "(SELECT id FROM webapp_crawler WHERE name = '{}')".format
    sql("""UPDATE webapp_crawler SET etag = '"999"' WHERE name = 'feed000'""")
    first = f"(SELECT min(row_id) FROM webapp_record WHERE crawler_id = {crawler('feed001')})"
    text = f"(SELECT text FROM webapp_record WHERE row_id = {first})"
    sql(f"UPDATE webapp_record SET text = {text} WHERE row_id = {first} + 1")
    entry = f"(SELECT max(id) FROM webapp_entry WHERE crawler_id = {crawler('site0')})"
    sql(f"DELETE FROM webapp_entrytext WHERE entry_id = {entry}")
    (disagreement,) = audit.half_stored(stage.installation)
    assert "feed000" in disagreement
    doubled, unindexed, search = audit.unlike_served(stage.installation, stage.sources)
    assert doubled == "Of the records of feed001, 1 are missing and 1 too many."
    assert unindexed == "Of the search entries of site0, 1 are missing and 0 too many."
    assert search.startswith("A search finds")
