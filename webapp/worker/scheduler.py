"""The crawler application's clock. It reads the schedules from the database at every tick, so edits apply at once."""

import threading
import time
from datetime import UTC, datetime
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from django.utils.timezone import now

from webapp.models import Crawler, Workspace
from webapp.models.workspace import HEARTBEAT_EVERY
from webapp.services.alerts import alerts
from webapp.services.captures import disk
from webapp.services.marking import queue_work
from webapp.services.topics import sentence_model
from webapp.worker import jobs
from webapp.worker.dispatcher import GRACE_SECONDS, RETRY_SECONDS, Dispatcher, dead_leases_end
from webapp.worker.jobs import PeriodicJob
from webapp.worker.workers import Leadership, WorkerPresence

TICK_SECONDS = 1.0


def run_until(stopped: threading.Event) -> None:
    """Run the crawlers on their schedules, and the periodic jobs, until told to stop."""
    dispatcher = Dispatcher()
    leadership = Leadership()
    every_process: list[PeriodicJob] = [
        PeriodicJob(partial(_start_due_runs, dispatcher, WorkerPresence(), stopped), TICK_SECONDS),
        PeriodicJob(_record_heartbeat, HEARTBEAT_EVERY.total_seconds()),
    ]
    leader_only = [PeriodicJob(_start_imports, TICK_SECONDS), PeriodicJob(alerts.send_due, 2 * TICK_SECONDS)]
    leader_only += [PeriodicJob(sentence_model.start_fetching, 2 * TICK_SECONDS), *jobs.PERIODIC]
    periodic = every_process + [PeriodicJob(partial(_if_leading, leadership, job), every) for job, every in leader_only]

    # By default APScheduler drops a job that starts more than a second late.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
    # A thread for each, so that starting runs waits for none of the others.
    scheduler.add_executor(ThreadPoolExecutor(len(periodic)))
    for job, seconds in periodic:
        scheduler.add_job(jobs.try_job, "interval", [job], seconds=seconds, next_run_time=now())
    leadership.check()
    scheduler.start()
    # With a time-out, because on Windows an endless wait is deaf to Ctrl-C.
    while not stopped.wait(min(0.5, TICK_SECONDS)):
        _reschedule(scheduler, is_all_due=leadership.check())

    scheduler.shutdown()
    dispatcher.wait_until_idle(GRACE_SECONDS)
    dispatcher.abandon()
    if leadership.is_held:
        Workspace.set(heartbeat_at=None)
    leadership.give_up()


def run_once() -> None:
    """Run the crawlers that are due, and then each periodic job once."""
    with jobs.around_command(jobs.PERIODIC):
        queue_work.finish()
        dispatcher = Dispatcher()
        started = now()
        deadline = dead_leases_end()
        try:
            while dispatcher.start_due(by=started) or _is_any_still_due(started, deadline):
                dispatcher.wait_for_room(RETRY_SECONDS)
            dispatcher.wait_until_idle()
        finally:
            dispatcher.abandon()
        sentence_model.fetch_and_wait()


def _is_any_still_due(started: datetime, deadline: float) -> bool:
    """Return whether to wait for a crawler that is due and leased, since the lease may be a killed run's."""
    is_any_due = Crawler.objects.filter(next_run_at__lte=started).exists()
    return is_any_due and time.monotonic() < deadline and not disk.is_full()


def _start_due_runs(dispatcher: Dispatcher, presence: WorkerPresence, stopped: threading.Event) -> None:
    while not stopped.is_set():
        if presence.can_use_workers():
            from webapp.worker import shared_queue  # Procrastinate is optional.

            shared_queue.queue_due_crawlers()
            break
        is_any_waiting = dispatcher.start_due(by=now())
        if not is_any_waiting:
            break
        dispatcher.wait_for_room(TICK_SECONDS)
    dispatcher.end_idle_processes()


def _if_leading(leadership: Leadership, job: jobs.Job) -> None:
    if leadership.is_held:
        job()


def _reschedule(scheduler: BackgroundScheduler, is_all_due: bool) -> None:
    """Bring jobs forward: all of them for a process that has just taken the lead, and any that lies too far ahead.

    APScheduler plans by the wall clock, so setting that back by an hour would stop every run for an hour.
    """
    for job in scheduler.get_jobs():
        if is_all_due or job.next_run_time > now() + 2 * job.trigger.interval:
            job.modify(next_run_time=now())


def _start_imports() -> None:
    if not disk.is_full():
        queue_work.start_waiting()


def _record_heartbeat() -> None:
    Workspace.set(heartbeat_at=now())
