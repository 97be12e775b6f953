"""Real schedulers and workers on a real PostgreSQL server."""

import sys
import threading
import time
from contextlib import ExitStack

import psutil
import pytest

from tests.support import postgresql
from tests.support.feeds import ACTS, AGENDA, LATER, Feed
from tests.support.news import Newspaper
from tests.support.processes import ROOT, Installation, wait_until
from tests.support.scripted import SHOWS, serve_page

on_postgresql = pytest.mark.postgresql
WITHOUT_EXTRA = (
    sys.executable,
    "-c",
    f"import sys; sys.path[:0] = [{str(ROOT)!r}]; sys.modules['procrastinate'] = None; "
    "from webapp.cli import main; main()",
)
# Spares learning, where it does not matter what is read.
UNMARKED = {"examples": [], "types": {}}
NOTE_JOBS = """
    CREATE TABLE deferred (job_id bigint);
    CREATE FUNCTION note_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO deferred VALUES (new.id);
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_job AFTER INSERT ON procrastinate_jobs
        FOR EACH ROW WHEN (new.task_name = 'run_crawler') EXECUTE FUNCTION note_job()
"""
# The first attempt to end a crawler's job fails. A sequence is not rolled back.
LOSE_AN_END = """
    CREATE SEQUENCE ends;
    CREATE FUNCTION lose_end() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF nextval('ends') = 1 THEN RAISE 'lost'; END IF;
        RETURN old;
    END $$;
    CREATE TRIGGER lose_end BEFORE DELETE ON procrastinate_jobs
        FOR EACH ROW WHEN (old.task_name = 'run_crawler') EXECUTE FUNCTION lose_end()
"""


class Team(ExitStack):
    def __init__(self, installation):
        super().__init__()
        self.installation, self.sql = installation, installation.sql

    def add(self, feeds, **given):
        definitions = (feed.definition(name=feed.path.strip("/"), **given) for feed in feeds)
        self.installation.output("add", *(self.installation.define(**definition) for definition in definitions))

    def start(self, *commands):
        """Start processes side by side, and wait until all are ready."""
        started = [self.enter_context(self.installation.start(*command.split())) for command in commands]
        for running in started:
            running.wait_for("(waiting for runs|Workers run the crawlers)")
        wait_until(lambda: self.sql("SELECT 1 FROM procrastinate_workers"))
        return started

    def worker(self, options=""):
        [worker] = self.start(f"worker {options}")
        return worker

    def scheduler(self):
        [scheduler] = self.start("crawler")
        return scheduler

    def freeze(self, running):
        """Between its transactions, since others would wait for one that is left open."""
        process = psutil.Process(running.process.pid)
        others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"

        def is_frozen():
            process.suspend()
            wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
            return not self.count(f"{others} AND xact_start IS NOT NULL") or process.resume()

        wait_until(is_frozen)

    def make_due(self, names="%"):
        self.sql(f"UPDATE webapp_crawler SET next_run_at = now() WHERE name LIKE '{names}'")

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def jobs(self, condition="true"):
        return self.count(f"procrastinate_jobs WHERE task_name = 'run_crawler' AND {condition}")

    def silence_busy_workers(self):
        """Spare the wait until the heartbeat of a killed worker counts as stopped."""
        busy = "SELECT worker_id FROM procrastinate_jobs WHERE task_name = 'run_crawler'"
        self.sql(f"UPDATE procrastinate_workers SET last_heartbeat = now() - interval '15 s' WHERE id IN ({busy})")

    def has_run_later(self, feed):
        feed.answer, feed.items = None, [*AGENDA, LATER]
        name = feed.path.strip("/")
        wait_until(lambda: self.count(f"webapp_crawler WHERE name = '{name}' AND record_count = 5"))
        records = f"webapp_record JOIN webapp_crawler crawler ON crawler.id = crawler_id WHERE name = '{name}'"
        titles = self.sql(f"SELECT text ->> 'title' FROM {records} ORDER BY row_id")
        return [title for (title,) in titles] == [*ACTS, "Static Bloom"]


@pytest.fixture
def team(installation):
    with Team(installation) as team:
        yield team


def feeds_on(server, count, name="feed"):
    return [Feed(server, AGENDA, f"/{name}{number}") for number in range(count)]


def hanging_in_a_worker(team, feed):
    team.add([feed])
    worker, _ = team.start("worker", "crawler")
    feed.hang()
    team.make_due()
    wait_until(lambda: len(feed.requests) == 2)
    feed.answer, feed.items = None, [*AGENDA, LATER]
    return worker


@pytest.mark.sqlite
def test_on_sqlite_a_worker_is_refused_and_the_crawler_needs_no_extra(tmp_path, feed):
    installation = Installation(tmp_path, WITHOUT_EXTRA)
    refused = installation.run("worker")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "FIELDMARK_DATABASE_URL" in refused.stderr
    installation.add(**feed.definition(every="1s"))
    with installation.start("crawler") as crawler:
        assert crawler.wait_for("agenda: (.*)") == "The source has not changed."


def test_run_says_when_it_waits_for_another_runs_lease(installation, feed):
    installation.add(**feed.definition())
    installation.sql("UPDATE webapp_crawler SET lease = 'killed', leased_until = '2999-01-01'")
    with installation.start("run", "agenda") as run:
        run.wait_for("agenda: Another run .* (waiting)")
        installation.sql("UPDATE webapp_crawler SET leased_until = '2000-01-01'")
        assert run.process.wait(30) == 0
    assert run.log.read_text().count("waiting") == 1


@on_postgresql
def test_a_machine_without_the_extra_refuses_to_be_a_worker_but_still_crawls(team, feed, tmp_path):
    team.add([feed], every="1s")
    team.worker()
    plain = Installation(tmp_path, WITHOUT_EXTRA)
    refused = plain.run("worker")
    assert (refused.returncode, refused.stderr.count("\n"), "`workers` extra" in refused.stderr) == (1, 1, True)
    with plain.start("crawler") as crawler:
        assert team.has_run_later(feed)
        assert "`workers` extra" in crawler.log.read_text()


@on_postgresql
def test_an_installation_moves_to_a_database_that_a_worker_has_opened(team, feed, tmp_path):
    Installation(tmp_path, database_url="").add(**feed.definition(name="feed.xml", every="1s"))
    worker = team.worker()
    team.installation.output("move-to-postgresql")
    team.scheduler()
    assert team.has_run_later(feed)
    assert "1 new record" in worker.log.read_text()


@on_postgresql
def test_two_schedulers_queue_each_run_once_and_no_job_is_left(team, server):
    feeds = feeds_on(server, 40)
    team.add(feeds, **UNMARKED)
    *workers, first, second = team.start("worker", "worker", "crawler", "crawler")
    team.sql(NOTE_JOBS)
    team.make_due()
    wait_until(lambda: team.count("webapp_run") == 80 and not team.jobs())
    assert team.count("deferred") == 40
    assert (
        {len(feed.requests) for feed in feeds},
        team.count("procrastinate_events JOIN deferred USING (job_id)"),
    ) == ({2}, 0)
    assert sum(worker.log.read_text().count("has not changed") for worker in workers) == 40
    assert not any("has not changed" in scheduler.log.read_text() for scheduler in (first, second))


@on_postgresql
def test_one_scheduler_at_a_time_does_the_other_work(team, feed):
    team.add([feed], every="1s")
    _, first = team.start("worker", "crawler")
    # Only the leader indexes, so the first then has the lead.
    wait_until(lambda: team.count("webapp_entry") == 4)
    second = team.scheduler()
    team.freeze(first)
    # The first is frozen with the lead, so records are stored but nobody indexes them.
    assert team.has_run_later(feed)
    runs = team.count("webapp_run")
    wait_until(lambda: team.count("webapp_run") > runs + 2)
    indexed = team.count("webapp_entry")
    first.process.kill()
    wait_until(lambda: team.count("webapp_entry") == 5)
    assert (indexed, second.process.poll()) == (4, None)


@on_postgresql
def test_the_delay_for_a_host_holds_across_workers(team, server):
    team.add(feeds_on(server, 8), **UNMARKED)
    team.installation.environment["FIELDMARK_HOST_DELAY"] = "0.3"
    *workers, _ = team.start("worker --runs 2", "worker --runs 2", "crawler")
    server.requests.clear()
    begun = time.monotonic()
    team.make_due()
    wait_until(lambda: team.count("webapp_run WHERE status = 'unchanged'") == 8)
    assert sum("has not changed" in worker.log.read_text() for worker in workers) > 1
    assert server.was_asked_at_most_every(0.3, since=begun)


@on_postgresql
def test_neither_a_crowded_slow_host_nor_sites_keep_other_lists_waiting(team, server, other_server):
    crowd, (quick,) = feeds_on(server, 70, "slow"), feeds_on(other_server, 1, "quick")
    paper = Newspaper(other_server, 3)
    other_server.route("/", lambda exchange: exchange.pause())
    definitions = [feed.definition(name=feed.path.strip("/"), **UNMARKED) for feed in crowd]
    definitions += [quick.definition(name="quick0"), {"name": "paper", "kind": "site", "url": paper.url}]
    team.installation.output("add", *(team.installation.define(**definition) for definition in definitions))
    team.worker("--runs 33")
    for feed in crowd:
        feed.hang()
    team.make_due("slow%")
    team.scheduler()
    wait_until(lambda: team.count("webapp_crawler WHERE lease <> ''") == 33)
    team.make_due("quick%")
    assert team.has_run_later(quick)
    assert team.jobs("status = 'todo'") == 70 - 32


@on_postgresql
def test_a_worker_renders_pages_and_one_that_hangs_delays_no_other(team, server, other_server):
    pages = {"hanging": other_server, "fine": server}
    for name, site in pages.items():
        url = serve_page(site, f"draw({SHOWS[:5]})")
        examples = [{"marks": {"title": SHOWS[0]["title"]}}]
        team.installation.add(name=name, url=url, browser=True, examples=examples)
    team.start("worker", "crawler")

    serve_page(other_server, 'fetch("/hanging"); for (;;);')
    team.make_due("hanging")
    wait_until(lambda: "/hanging" in other_server.paths)
    serve_page(server, f"draw({SHOWS})")
    team.make_due("fine")

    wait_until(lambda: team.count("webapp_crawler WHERE record_count = 6"))
    assert team.count("webapp_crawler WHERE name = 'hanging' AND lease <> ''") == 1


@on_postgresql
def test_a_killed_workers_job_goes_to_another(team, feed):
    killed = hanging_in_a_worker(team, feed)
    other = team.worker()
    team.sql(NOTE_JOBS)
    killed.process.kill()
    killed.process.wait()
    team.silence_busy_workers()
    team.sql("UPDATE webapp_crawler SET leased_until = now()")
    assert team.has_run_later(feed)
    assert "1 new record" in other.log.read_text()
    assert team.count("deferred") == 1


@on_postgresql
def test_a_job_whose_end_is_lost_does_not_block_its_crawler(team, feed):
    team.add([feed], every="1s")
    worker = team.worker()
    team.sql(LOSE_AN_END)
    team.scheduler()
    wait_until(lambda: worker.log.read_text().count("has not changed") > 1)
    assert "Traceback" not in worker.log.read_text()


@on_postgresql
def test_the_scheduler_runs_everything_once_the_last_worker_is_killed(team, feed):
    hanging_in_a_worker(team, feed).process.kill()
    team.sql("UPDATE webapp_crawler SET leased_until = now()")
    team.sql("UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")
    assert team.has_run_later(feed)
    team.worker()
    wait_until(lambda: not team.jobs())
    assert len(feed.requests) == 3


@on_postgresql
def test_a_worker_that_is_told_to_stop_frees_its_runs_although_connections_were_cut(team, feed):
    worker = hanging_in_a_worker(team, feed)
    # Of all connections, only those that are taken from a pool are checked before use.
    team.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND query LIKE '%webapp_workspace%' AND pid <> pg_backend_pid()"
    )
    ((lease,),) = team.sql("SELECT lease FROM webapp_crawler")
    worker.process.terminate()
    assert (worker.process.wait(20), "Traceback" in worker.log.read_text()) == (0, False)
    assert not team.count(f"webapp_crawler WHERE lease = '{lease}'")
    assert not team.count("procrastinate_workers")
    assert team.has_run_later(feed)


@on_postgresql
def test_the_job_of_a_paused_or_removed_crawler_does_nothing(team, server):
    team.add(feeds := feeds_on(server, 3))
    team.start("worker --runs 1", "crawler")
    may_answer = threading.Event()
    feeds[0].answer = lambda exchange: may_answer.wait(60) and feeds[0].respond(exchange)
    team.make_due("feed0")
    wait_until(lambda: len(feeds[0].requests) == 2)
    team.make_due("feed1")
    team.make_due("feed2")
    wait_until(lambda: team.jobs() == 3)
    script = (
        "from webapp.models import Crawler; from webapp.services.crawlers import bulk; "
        "bulk.pause(Crawler.objects.filter(name='feed1')); Crawler.objects.filter(name='feed2').delete()"
    )
    team.installation.output("shell", "-c", script)
    may_answer.set()
    wait_until(lambda: not team.jobs())
    assert [len(feed.requests) for feed in feeds] == [2, 1, 1]


@on_postgresql
def test_an_older_queue_is_upgraded_and_a_newer_one_refused(team):
    from webapp.worker import shared_queue

    older = shared_queue.migration_files()[:-2]
    for script in (*(path.read_text() for path in older), shared_queue.LOCK_INDEX):
        postgresql.query(team.installation.database_url, script)
    team.sql(f"COMMENT ON TABLE procrastinate_jobs IS '{older[-1].name}'")
    assert not team.count("pg_proc WHERE proname = 'procrastinate_retry_job_v2'")
    team.worker()
    assert team.count("pg_proc WHERE proname = 'procrastinate_retry_job_v2'")
    team.sql("COMMENT ON TABLE procrastinate_jobs IS '99.sql'")
    assert "newer worker" in team.installation.run("worker").stderr
