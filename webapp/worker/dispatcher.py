"""Decides which crawlers start now, so that a slow source or a crowded host delays no other."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import Q

from webapp.database import releasing_connection
from webapp.models import Crawler, Run
from webapp.models.sites import Site
from webapp.processes import collect_garbage_seldom
from webapp.services.captures import disk
from webapp.services.runs import leases
from webapp.services.runs.leases import Lease
from webapp.worker.pool import FutureRun, RunPool

MOST_RUNS = 128
# Runs on one host wait for each other, and must not use up the places of other hosts meanwhile.
MOST_RUNS_A_HOST = 32
# Sites have places of their own, because their runs last for hours.
MOST_SITE_RUNS = 32
# How many due crawlers of each kind are considered at a time.
LOOK_AHEAD = 2000
# Looking for what is due pays once so many runs have ended.
REFILL = 8
# While a process is busy, further fetches would only wait in memory. Older runs than these are waiting for a source.
YOUNG_RUNS_A_PROCESS = 20
YOUNG_SECONDS = 1.0
# For the runs under way to end, when the process is told to stop.
GRACE_SECONDS = 2.0
RETRY_SECONDS = 0.2

WAITING = f"Another run of it is under way or was killed; waiting for up to {leases.DURATION.seconds} seconds."
UNFINISHED = "It did not run to the end here: another run of it is under way, or its result could not be stored."

logger = logging.getLogger(__name__)


class DueCrawler(NamedTuple):
    pk: int
    kind: str
    url: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


class _RunUnderWay(NamedTuple):
    kind: str
    host: str
    started_at: float


def log_run(run: Run) -> None:
    logger.info("%s: %s", run.crawler.name, run.message)


class Dispatcher:
    """Leases crawlers and starts their runs, within the limits for each kind and each host."""

    def __init__(self, report: Callable[[Run], None] = log_run) -> None:
        collect_garbage_seldom()
        self._report = report
        self._pool = RunPool()
        self._changed = threading.Condition()
        self._running: dict[Lease, _RunUnderWay] = {}
        self._ended_count = 0

    def start_due(self, by: datetime) -> bool:
        """Start the crawlers that were due by that time, and return whether any are left waiting for room."""
        if disk.is_full():
            return False
        due = leases.due_crawlers().filter(next_run_at__lte=by).order_by("next_run_at")
        is_any_left = False
        for kind in (Crawler.LIST, Crawler.SITE):
            # However many wait for a crowded host, they must not hide the crawlers behind them.
            crowded = self._crowded_hosts(kind)
            elsewhere = due.filter(*(~Q(url__contains=f"//{host}/") for host in crowded), kind=kind)
            crawlers = [DueCrawler(*row) for row in elsewhere.values_list("pk", "kind", "url")[:LOOK_AHEAD]]
            waiting, _ = self.start(crawlers, only_if_due=True)
            if waiting or crowded or len(crawlers) == LOOK_AHEAD:
                is_any_left = True
        return is_any_left

    def start(self, crawlers: Iterable[DueCrawler], only_if_due: bool) -> tuple[list[DueCrawler], list[DueCrawler]]:
        """Start these crawlers. Return those that there was no room for, and those that someone else has leased."""
        chosen, waiting = self._choose(crawlers)
        granted = leases.take_all([crawler.pk for crawler in chosen], only_if_due)
        self._pool.resize(backlog=len(waiting))
        for crawler in chosen:
            if crawler.pk in granted:
                self._launch(granted[crawler.pk], crawler.kind, crawler.host)
        return waiting, [crawler for crawler in chosen if crawler.pk not in granted]

    @releasing_connection()
    def start_if_due(self, crawler_id: int) -> FutureRun | None:
        """Start one crawler for a worker, whose queue sees to the limits."""
        lease = leases.take(crawler_id, only_if_due=True)
        if lease is None:
            return None
        return self._launch(lease)

    def wait_for_room(self, seconds: float) -> None:
        with self._changed:
            if self._ended_count < REFILL:
                self._changed.wait(seconds)
            self._ended_count = 0

    def wait_until_idle(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running, seconds)

    def end_idle_processes(self) -> None:
        self._pool.resize(backlog=0)

    def abandon(self) -> None:
        """Free the crawlers whose runs are under way. They are still due, and only a site keeps what it stored."""
        unfinished = list(self._under_way())
        for lease in unfinished:
            Site.objects.filter(crawler__in=lease.crawlers).update(progress=None)
        self._pool.end_processes()
        leases.release(unfinished)

    def _under_way(self) -> dict[Lease, _RunUnderWay]:
        with self._changed:
            return dict(self._running)

    def _crowded_hosts(self, kind: str) -> list[str]:
        running = Counter(run.host for run in self._under_way().values() if run.kind == kind)
        return [host for host, count in running.items() if count >= MOST_RUNS_A_HOST]

    def _choose(self, crawlers: Iterable[DueCrawler]) -> tuple[list[DueCrawler], list[DueCrawler]]:
        """Divide crawlers into those that there is room for and those that must wait."""
        under_way = self._under_way().values()
        at_host = Counter((run.kind, run.host) for run in under_way)
        room = Counter({Crawler.LIST: MOST_RUNS, Crawler.SITE: MOST_SITE_RUNS})
        room.subtract(run.kind for run in under_way)
        if self._pool.is_busy:
            young = sum(time.monotonic() - run.started_at < YOUNG_SECONDS for run in under_way)
            room[Crawler.LIST] = min(room[Crawler.LIST], YOUNG_RUNS_A_PROCESS * self._pool.process_count - young)
        chosen = []
        waiting = []
        for crawler in crawlers:
            if room[crawler.kind] > 0 and at_host[crawler.kind, crawler.host] < MOST_RUNS_A_HOST:
                at_host[crawler.kind, crawler.host] += 1
                room[crawler.kind] -= 1
                chosen.append(crawler)
            else:
                waiting.append(crawler)
        return chosen, waiting

    def _launch(self, lease: Lease, kind: str = "", host: str = "") -> FutureRun:
        with self._changed:
            self._running[lease] = _RunUnderWay(kind, host, time.monotonic())
        # A site's run stays here, as it has a second process of its own where that pays.
        future = self._pool.start_anywhere(lease) if kind == Crawler.LIST else self._pool.start_here(lease)
        future.add_done_callback(partial(self._note_end, lease))
        return future

    def _note_end(self, lease: Lease, future: FutureRun) -> None:
        try:
            run = future.result()
            if run:
                self._report(run)
        finally:
            with self._changed:
                del self._running[lease]
                self._ended_count += 1
                if self._ended_count >= REFILL or not self._running:
                    self._changed.notify_all()


def dead_leases_end() -> float:
    """Return the monotonic time by which the lease of any run that has been killed is over."""
    return time.monotonic() + leases.DURATION.total_seconds() + 2


def run_now(crawlers: Sequence[Crawler], tell: Callable[[str], None] = logger.info) -> list[Run]:
    """Run these crawlers, due or not. One that is leased is waited for until a killed run's lease would be over."""
    reports: dict[int, Run] = {}
    dispatcher = Dispatcher(lambda run: reports.update({run.crawler_id: run}))
    names = {crawler.pk: crawler.name for crawler in crawlers}
    pending = [DueCrawler(crawler.pk, crawler.kind, crawler.url) for crawler in crawlers]
    deadlines: dict[int, float] = {}
    try:
        while pending and not disk.is_full():
            pending, leased = dispatcher.start(pending, only_if_due=False)
            for crawler in leased:
                if crawler.pk not in deadlines:
                    deadlines[crawler.pk] = dead_leases_end()
                    tell(f"{names[crawler.pk]}: {WAITING}")
                if time.monotonic() < deadlines[crawler.pk]:
                    pending.append(crawler)
            if pending:
                dispatcher.wait_for_room(RETRY_SECONDS)
        dispatcher.wait_until_idle()
    finally:
        dispatcher.abandon()
    return [reports.get(crawler.pk) or _report_not_run(crawler, is_disk_full=bool(pending)) for crawler in crawlers]


def _report_not_run(crawler: Crawler, is_disk_full: bool) -> Run:
    if is_disk_full:
        return Run(crawler=crawler, status="failed", message=disk.FULL, seconds=0, errors={"disk": 1})
    return Run(crawler=crawler, status="failed", message=UNFINISHED, seconds=0, errors={"running": 1})
