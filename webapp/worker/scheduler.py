"""The crawler application's clock. It reads the schedules from the database at every tick, so edits apply at once."""

import threading
import time
from datetime import UTC
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from django.utils.timezone import now

from webapp.models import Crawler, Workspace
from webapp.models.workspace import HEARTBEAT_EVERY
from webapp.services.alerts import alerts
from webapp.services.captures import disk
from webapp.services.crawlers import importing
from webapp.worker import jobs
from webapp.worker.dispatcher import GRACE_SECONDS, Dispatcher, dead_leases_end
from webapp.worker.handover import Handover
from webapp.worker.leadership import Leadership

TICK_SECONDS = 1.0


def run_once() -> None:
    with jobs.around_command(jobs.PERIODIC):
        importing.finish()
        _run_due()


def _run_due() -> None:
    dispatcher, started, patience = Dispatcher(), now(), dead_leases_end()

    def is_any_left() -> bool:
        """A crawler that is due and leased may belong to a killed run."""
        is_due = Crawler.objects.filter(next_run_at__lte=started).exists()
        return is_due and time.monotonic() < patience and not disk.is_full()

    try:
        while dispatcher.start_due(by=started) or is_any_left():
            dispatcher.wait_for_room(0.2)
        dispatcher.wait_until_idle()
    finally:
        dispatcher.abandon()


def run_until(stopped: threading.Event) -> None:
    dispatcher, handover, leadership = Dispatcher(), Handover(), Leadership()

    def tick() -> None:
        while not handover.pass_on_due() and dispatcher.start_due(by=now()) and not stopped.is_set():
            dispatcher.wait_for_room(TICK_SECONDS)
        dispatcher.end_idle_processes()

    def if_leading(job: jobs.Job) -> None:
        if leadership.is_held:
            job()

    # By default APScheduler drops a job that starts more than a second late.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
    own = ((tick, TICK_SECONDS), (_beat, HEARTBEAT_EVERY.total_seconds()))
    chores = ((_take_in, TICK_SECONDS), (alerts.send_due, 2 * TICK_SECONDS), *jobs.PERIODIC)
    timed: list[tuple[jobs.Job, float]] = [*own, *((partial(if_leading, job), seconds) for job, seconds in chores)]
    # A thread for each, so that the tick waits for none of the others.
    scheduler.add_executor(ThreadPoolExecutor(len(timed)))
    for job, seconds in timed:
        scheduler.add_job(partial(jobs.surviving, job), "interval", seconds=seconds, next_run_time=now())
    leadership.check()
    scheduler.start()
    # With a time-out, because on Windows an endless wait is deaf to Ctrl-C.
    while not stopped.wait(0.5):
        _follow_clock(scheduler, is_all_due=leadership.check())
    scheduler.shutdown()
    dispatcher.wait_until_idle(GRACE_SECONDS)
    dispatcher.abandon()
    if leadership.is_held:
        Workspace.set(heartbeat_at=None)
    leadership.give_up()


def _follow_clock(scheduler: BackgroundScheduler, is_all_due: bool) -> None:
    """APScheduler plans by the wall clock, so setting that back by an hour would stop every run for an hour.

    All is due for a process that has just taken the lead.
    """
    for job in scheduler.get_jobs():
        if is_all_due or job.next_run_time > now() + 2 * job.trigger.interval:
            job.modify(next_run_time=now())


def _take_in() -> None:
    if not disk.is_full():
        importing.start_waiting()


def _beat() -> None:
    Workspace.set(heartbeat_at=now())
