"""Procrastinate's queue, through which workers on many machines share the runs. It needs the `workers` extra.

A job only says that a crawler may be due. The worker takes the crawler's lease if it is, so a job that is lost,
repeated or out of date does no harm.
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.contrib.django.django_connector import DjangoConnector
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.schema import SchemaManager
from procrastinate.worker import Worker

from crawlers import FieldmarkError
from webapp.models import Crawler
from webapp.postgresql import RECONNECT_SECONDS, migration_lock
from webapp.services.runs import leases
from webapp.worker import workers
from webapp.worker.dispatcher import GRACE_SECONDS, MOST_RUNS_A_HOST, MOST_SITE_RUNS, Dispatcher, DueCrawler

MAINTENANCE_QUEUE = "maintenance"
JOBS_A_BATCH = 1000
# Procrastinate gives no notice when a lock comes free, so the next job for a host is found only by asking.
POLL_SECONDS = 0.25
RESTART_SECONDS = 1.0
# A killed worker's jobs hold up their crawlers for so long. Taking a slow worker for killed only restarts it.
STALLED_AFTER_SECONDS = 3 * workers.HEARTBEAT_SECONDS
# Beyond this, a worker that is told to stop no longer waits for the database.
STOP_SECONDS = GRACE_SECONDS + 6
MOST_CONNECTIONS = 3
CONNECTION_TIMEOUT_SECONDS = 10
# Without it, a worker's look for a job slows down with every job that waits for a crowded host.
LOCK_INDEX = "CREATE INDEX jobs_by_lock ON procrastinate_jobs (lock, id)"

app = App(connector=DjangoConnector())

logger = logging.getLogger(__name__)


# The tasks


@app.task(name="run_crawler", pass_context=True)
async def run_if_due(context: JobContext, crawler_id: int) -> None:
    dispatcher: Dispatcher = context.additional_context["dispatcher"]
    try:
        run = await asyncio.to_thread(dispatcher.start_if_due, crawler_id)
    except Error as error:
        # The crawler is still due, and is queued again.
        _warn(error)
        return
    if run:
        # A run goes on in its thread even if its job is aborted.
        await asyncio.shield(asyncio.wrap_future(run))


@app.periodic(cron="* * * * * */2")
@app.task(name="remove_stalled_jobs", queue=MAINTENANCE_QUEUE, queueing_lock="remove_stalled_jobs")
async def remove_stalled_jobs(timestamp: int) -> None:
    """Remove the jobs of workers that have gone. Their crawlers are still due, and are queued when they are free."""
    for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_AFTER_SECONDS):
        # It may have ended meanwhile.
        with suppress(ConnectorException):
            await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)


# The scheduler's side


def queue_due_crawlers() -> None:
    """Defer a job for each crawler that is due and has none."""
    has_no_job = "NOT EXISTS (SELECT FROM procrastinate_jobs WHERE queueing_lock = webapp_crawler.id::text)"
    while True:
        due = leases.due_crawlers().filter(RawSQL(has_no_job, [], BooleanField())).order_by("next_run_at", "pk")
        jobs = [_job_for(DueCrawler(*row)) for row in due.values_list("pk", "kind", "url")[:JOBS_A_BATCH]]
        try:
            if jobs:
                app.job_manager.batch_defer_jobs(jobs)
        except AlreadyEnqueued:
            # Another scheduler came first. Whatever it has left is queued at the next tick.
            return
        except ConnectorException as error:
            _warn(error)
            return
        if len(jobs) < JOBS_A_BATCH:
            return


def _job_for(crawler: DueCrawler) -> Job:
    # Jobs with one lock run one at a time, so a slow host takes up only so many places, in all workers together.
    host = crawler.host.rpartition("@")[2][:300]
    lock = f"{crawler.kind} {crawler.pk % MOST_RUNS_A_HOST} {host}"
    deferrer = run_if_due.configure(queue=crawler.kind, lock=lock, queueing_lock=str(crawler.pk))
    return deferrer.make_new_job(crawler_id=crawler.pk)


# The worker's side


def work_until(stopped: threading.Event, most_runs: int) -> None:
    """Take jobs and run their crawlers, until told to stop."""
    # Sites have a queue and places of their own, because their runs last for hours.
    places = {Crawler.LIST: most_runs, Crawler.SITE: min(most_runs, MOST_SITE_RUNS), MAINTENANCE_QUEUE: 1}
    connector = PsycopgConnector(
        kwargs=connector_params() | {"autocommit": True},
        min_size=1,
        max_size=MOST_CONNECTIONS,
        timeout=CONNECTION_TIMEOUT_SECONDS,
        reconnect_timeout=RECONNECT_SECONDS,
    )
    logging.getLogger("procrastinate").handlers = [_OneLineHandler(logging.ERROR)]
    logging.getLogger("procrastinate").propagate = False
    dispatcher = Dispatcher()
    try:
        # Psycopg does not work with the event loop that Windows has by default.
        with app.replace_connector(connector), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(_work_on_queues(places, dispatcher, stopped))
    finally:
        dispatcher.abandon()


async def _work_on_queues(places: dict[str, int], dispatcher: Dispatcher, stopped: threading.Event) -> None:
    async with app.open_async():
        tasks = [asyncio.create_task(_work_on(queue, count, dispatcher, stopped)) for queue, count in places.items()]
        while not stopped.is_set() and not any(task.done() for task in tasks):
            await asyncio.sleep(0.1)
        stopped.set()
        for task in tasks:
            task.cancel()
        ended, _ = await asyncio.wait(tasks, timeout=STOP_SECONDS)
    for task in ended:
        if not task.cancelled():
            task.result()


async def _work_on(queue: str, places: int, dispatcher: Dispatcher, stopped: threading.Event) -> None:
    """Run Procrastinate's worker, and start it again whenever a failure of the database has ended it."""
    while not stopped.is_set():
        try:
            await app.run_worker_async(
                queues=[queue],
                concurrency=places,
                additional_context={"dispatcher": dispatcher},
                worker_middleware=[_stop_if_end_is_lost],
                delete_jobs="always",
                listen_notify=False,
                fetch_job_polling_interval=POLL_SECONDS,
                update_heartbeat_interval=workers.HEARTBEAT_SECONDS,
                shutdown_graceful_timeout=GRACE_SECONDS,
                install_signal_handlers=False,
            )
        except ConnectorException as error:
            _warn(error)
        if not stopped.is_set():
            await asyncio.sleep(RESTART_SECONDS)


async def _stop_if_end_is_lost(call_next: Callable[[], Awaitable[Any]], context: JobContext, worker: Worker) -> Any:
    """Stop the worker if the end of a job cannot be stored. A job counts as stalled only once its worker is gone."""

    def check(job_task: asyncio.Task[Any]) -> None:
        if not job_task.cancelled() and job_task.exception():
            worker.stop()  # type: ignore[no-untyped-call]

    job_task = asyncio.current_task()
    assert job_task
    job_task.add_done_callback(check)
    return await call_next()


class _OneLineHandler(logging.Handler):
    """Logs Procrastinate's errors without a traceback if the database is their cause."""

    def emit(self, record: logging.LogRecord) -> None:
        _, error, _ = record.exc_info or (None, None, None)
        if isinstance(error, ConnectorException):
            _warn(error)
        else:
            logger.handle(record)


def _warn(error: Exception) -> None:
    logger.warning("The queue cannot be used just now: %s", str(error.__cause__ or error).partition("\n")[0])


# The tables


def migrate_queue() -> None:
    """Make or upgrade Procrastinate's tables. A comment on the table of jobs names the last migration that it has had.

    They are no Django migrations, so that the database still opens on a machine without the extra.
    """
    with migration_lock(), transaction.atomic(), connection.cursor() as cursor:
        scripts = [SchemaManager.get_schema(), LOCK_INDEX]
        if workers.has_queue_tables():
            cursor.execute("SELECT obj_description('procrastinate_jobs'::regclass, 'pg_class')")
            scripts = _migrations_after(cursor.fetchone()[0])
        for script in scripts:
            cursor.execute(script)
        if scripts:
            cursor.execute(f"COMMENT ON TABLE procrastinate_jobs IS '{migration_files()[-1].name}'")


def migration_files() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def _migrations_after(applied: str | None) -> list[str]:
    if applied is None:
        raise FieldmarkError("Another program keeps Procrastinate's tables in this database; give Fieldmark its own.")
    if applied > migration_files()[-1].name:
        raise FieldmarkError("This database was last used by a newer worker; upgrade Fieldmark on this machine.")
    return [path.read_text("utf-8") for path in migration_files() if path.name > applied]
