"""The scheduler's side: it queues what is due, and offers a dead worker's jobs again."""

from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

from django.db import connection, transaction
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from django.utils.timezone import now
from procrastinate.jobs import Job
from procrastinate.manager import JobManager

from webapp.services.runs import leases
from webapp.worker.dispatcher import MOST_RUNS_A_HOST
from webapp.worker.shared_queue.connector import FAILURES, Connector, warn

TASK = "run_crawler"
BATCH = 1000
# From taking a job to taking its lease.
TIME_TO_START = "5 seconds"
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

_manager = JobManager(Connector())


def take_turn() -> None:
    try:
        _retry_stalled()
        while _enqueue_batch() == BATCH:
            pass
    except FAILURES as error:
        warn(error)


def _enqueue_batch() -> int:
    due = leases.due_crawlers().filter(RawSQL("job_id IS NULL", [], BooleanField())).order_by("next_run_at")
    # What another scheduler has locked, that one is queueing.
    with transaction.atomic():
        crawlers = list(due.select_for_update(skip_locked=True, no_key=True).values_list("pk", "kind", "url")[:BATCH])
        if crawlers:
            jobs = _manager.batch_defer_jobs([_job(*crawler) for crawler in crawlers])
            with connection.cursor() as cursor:
                cursor.execute(
                    """UPDATE webapp_crawler SET job_id = queued.job
                    FROM unnest(%s::bigint[], %s::bigint[]) queued (crawler, job) WHERE id = queued.crawler""",
                    [[crawler_id for crawler_id, _, _ in crawlers], [job.id for job in jobs]],
                )
    return len(crawlers)


def _job(crawler_id: int, kind: str, url: str) -> Job:
    # Jobs with one lock run one at a time, so a slow host takes up only so many places, in all workers together.
    lane = f"{kind} {crawler_id % MOST_RUNS_A_HOST} {urlsplit(url).netloc.rpartition('@')[2][:300]}"
    return Job(queue=kind, lock=lane, queueing_lock=None, task_name=TASK, task_kwargs={"crawler_id": crawler_id})


def _retry_stalled() -> None:
    """A job has stalled when it is under way and its crawler has no lease.

    Procrastinate goes by the worker's heartbeat, and so misses a job that a live worker lost with its connection.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT job.id FROM procrastinate_jobs job LEFT JOIN webapp_crawler ON job_id = job.id
            WHERE status = 'doing' AND (leased_until IS NULL OR leased_until <= %s)
            AND (SELECT max(at) FROM procrastinate_events WHERE job_id = job.id) < now() - %s::interval""",
            [now(), TIME_TO_START],
        )
        stalled = cursor.fetchall()
    for (job_id,) in stalled:
        # It may have ended meanwhile, or another scheduler came first.
        with suppress(*FAILURES):
            _manager.retry_job_by_id(job_id, retry_at=_LONG_AGO)
