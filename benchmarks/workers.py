"""python -m benchmarks.workers --postgresql [--runs N] [--latency SECONDS]

Runs a second with 1, 2 and 4 workers on slow sources, and what the queue costs as it grows.
"""

import argparse
import asyncio
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks import scratch
from benchmarks.faults.sources import GrowingFeed
from benchmarks.timing import milliseconds
from tests.support.postgresql import PostgreSQL
from tests.support.processes import Installation, wait_until
from tests.support.server import SourceServer

FEEDS_A_PLACE = 8
FEEDS_A_HOST = 32


def throughput(places: int, latency: float) -> None:
    count = FEEDS_A_PLACE * places
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        installation = Installation(folder, database_url=stack.enter_context(PostgreSQL()).database())
        installation.environment |= {"FIELDMARK_PRIVATE_HOSTS": "127.0.0.1", "FIELDMARK_HOST_DELAY": "0"}
        servers = [stack.enter_context(SourceServer(stops_in=0.3)) for _ in range(0, count, FEEDS_A_HOST)]
        feeds = [GrowingFeed(servers[n // FEEDS_A_HOST], f"feed{n:04}") for n in range(count)]
        for start in range(0, len(feeds), 200):
            installation.output("add", *(installation.define(**feed.definition()) for feed in feeds[start:][:200]))
        scheduler = stack.enter_context(installation.start("crawler"))
        rates = []
        started = 0
        print(f"{len(feeds):,} feeds on {len(servers)} hosts, each with a new row, answering after {latency:.0f} s")
        for workers in (1, 2, 4):
            for _ in range(started, workers):
                stack.enter_context(installation.start("worker", "--runs", str(places))).wait_for("(waiting for runs)")
            started = workers
            scheduler.wait_for("(Workers run the crawlers)")
            seconds = _round(installation, feeds, latency)
            rates.append(len(feeds) / seconds)
            print(
                f"{workers} workers: {seconds:.0f} s, {rates[-1]:.1f} runs a second, {rates[-1] / rates[0]:.2f} times"
            )
        assert "new record" not in scheduler.log.read_text(), "The scheduler has run some itself."


def _round(installation: Any, feeds: list[GrowingFeed], latency: float) -> float:
    for feed in feeds:
        feed.latency = latency
        feed.grow()
    installation.sql("UPDATE webapp_crawler SET next_run_at = now()")
    started = time.monotonic()
    behind = f"SELECT 1 FROM webapp_crawler WHERE record_count < {feeds[0].count} LIMIT 1"

    def is_done() -> bool:
        time.sleep(0.2)
        return not installation.sql(behind)

    wait_until(is_done, 300)
    return time.monotonic() - started


def queue_costs(count: int) -> None:
    """All are on one host, which is the worst case: a job for another host is found only behind them."""
    from django.db import connection
    from django.utils.timezone import now
    from procrastinate.contrib.django.django_connector import DjangoConnector

    from webapp.models import Crawler
    from webapp.worker import shared_queue

    def tick() -> float:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
        return milliseconds(shared_queue.queue_due_crawlers)

    shared_queue.migrate_queue()
    later = now() + timedelta(days=1)
    Crawler.objects.bulk_create(
        (Crawler(name=str(n), url=f"http://127.0.0.1/{n}", every="1d", next_run_at=later) for n in range(count)), 1000
    )
    not_due = tick()
    Crawler.objects.update(next_run_at=now())
    queueing = milliseconds(shared_queue.queue_due_crawlers, rounds=1)
    queued = tick()
    connector = DjangoConnector().get_worker_connector()
    with shared_queue.app.replace_connector(connector) as app, asyncio.Runner() as runner:
        runner.run(connector.open_async())
        manager = app.job_manager
        worker = runner.run(manager.register_worker())
        while runner.run(manager.fetch_job([Crawler.LIST], worker)):
            pass
        asking = milliseconds(lambda: runner.run(manager.fetch_job([Crawler.LIST], worker)))
        runner.run(connector.close_async())
    print(
        f"{count:,} crawlers: a tick takes {not_due:.1f} ms with none due, {queueing:.0f} ms to queue all, and "
        f"{queued:.1f} ms with all queued; a worker looks past them in {asking:.1f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--postgresql", action="store_true", required=True)
    parser.add_argument("--runs", type=int, default=128)
    parser.add_argument("--latency", type=float, default=10)
    options = parser.parse_args()
    with scratch.databases() as use:
        for count in (1000, 10_000):
            use(count)
            queue_costs(count)
    throughput(options.runs, options.latency)


if __name__ == "__main__":
    main()
