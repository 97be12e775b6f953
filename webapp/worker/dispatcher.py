"""Starts runs, each in a thread of its own, so that a slow source delays no other."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from datetime import datetime
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import Q

from webapp.models import Crawler, Run
from webapp.models.sites import Site
from webapp.processes import collect_garbage_seldom
from webapp.services.captures import disk
from webapp.services.runs import leases
from webapp.services.runs.leases import Lease
from webapp.worker.crews import Crews

MOST_RUNS = 128
# Runs on one host wait for each other's turns, and must not use up the places of other hosts meanwhile.
MOST_RUNS_A_HOST = 32
# Sites have places of their own, because their runs last for hours.
MOST_SITE_RUNS = 32
LOOK_AHEAD = 2000
# Looking for what is due pays once so many runs have ended.
REFILL = 8
# While a process is busy, further fetches would only wait in memory. Runs older than a second are waiting for a source.
YOUNG_RUNS_A_PROCESS, YOUNG_SECONDS = 20, 1.0
# For the runs under way to end, when the process is told to stop.
GRACE_SECONDS = 2.0
WAITING = f"Another run of it is under way or was killed; waiting for up to {leases.DURATION.seconds} seconds."

logger = logging.getLogger(__name__)


def _log(run: Run) -> None:
    logger.info("%s: %s", run.crawler.name, run.message)


class _Running(NamedTuple):
    kind: str
    host: str
    started_at: float


class Dispatcher:
    def __init__(self, report: Callable[[Run], None] = _log) -> None:
        collect_garbage_seldom()
        self._report = report
        self._changed = threading.Condition()
        self._running: dict[Lease, _Running] = {}
        self._crews, self._ended = Crews(), 0

    def start_due(self, by: datetime) -> bool:
        """Returns whether any are left waiting for room."""
        if disk.is_full():
            return False
        due = leases.due_crawlers().filter(next_run_at__lte=by).order_by("next_run_at")
        is_any_left = False
        for kind in (Crawler.LIST, Crawler.SITE):
            # However many wait for a crowded host, they must not hide the crawlers behind them.
            crowded = self._crowded_hosts(kind)
            elsewhere = due.filter(*(~Q(url__contains=f"//{host}/") for host in crowded), kind=kind)
            crawlers = list(elsewhere.values_list("pk", "kind", "url")[:LOOK_AHEAD])
            waiting, _ = self.start(crawlers, only_if_due=True)
            is_any_left |= bool(waiting or crowded) or len(crawlers) == LOOK_AHEAD
        return is_any_left

    def _crowded_hosts(self, kind: str) -> list[str]:
        with self._changed:
            running = Counter(run.host for run in self._running.values() if run.kind == kind)
        return [host for host, count in running.items() if count >= MOST_RUNS_A_HOST]

    def start(self, crawlers: Iterable[tuple[int, str, str]], only_if_due: bool) -> tuple[list[int], list[int]]:
        """Takes (id, kind, address). Returns the ids that there was no room for, and those that someone else has."""
        with self._changed:
            running = Counter((run.kind, run.host) for run in self._running.values())
            young = sum(time.monotonic() - run.started_at < YOUNG_SECONDS for run in self._running.values())
        waiting, taken, room = [], [], Counter({Crawler.LIST: MOST_RUNS, Crawler.SITE: MOST_SITE_RUNS})
        room.subtract(kind for kind, _ in running.elements())
        if self._crews.is_busy:
            room[Crawler.LIST] = min(room[Crawler.LIST], YOUNG_RUNS_A_PROCESS * self._crews.count - young)
        claimed = {}
        for crawler_id, kind, url in crawlers:
            if room[kind] <= 0 or running[kind, host := urlsplit(url).netloc] >= MOST_RUNS_A_HOST:
                waiting.append(crawler_id)
            else:
                running[kind, host] += 1
                room[kind] -= 1
                claimed[crawler_id] = kind, host
        granted = leases.take_all(list(claimed), only_if_due)
        self._crews.adjust(len(waiting))
        for crawler_id, (kind, host) in claimed.items():
            if crawler_id in granted:
                self._launch(granted[crawler_id], kind, host)
            else:
                taken.append(crawler_id)
        return waiting, taken

    def start_if_due(self, crawler_id: int) -> Future[None]:
        """For a worker, whose queue sees to the room. The future is done when there is no run, or none any more."""
        ended: Future[None] = Future()
        # So that nobody can cancel it.
        ended.set_running_or_notify_cancel()
        if lease := leases.take(crawler_id, only_if_due=True):
            self._launch(lease, then=lambda: ended.set_result(None))
        else:
            ended.set_result(None)
        return ended

    def _launch(self, lease: Lease, kind: str = "", host: str = "", then: Callable[[], None] = lambda: None) -> None:
        with self._changed:
            self._running[lease] = _Running(kind, host, time.monotonic())
        # A site's run has a second process of its own where that pays.
        self._crews.start(lease, partial(self._end, lease, then), is_brief=kind == Crawler.LIST)

    def _end(self, lease: Lease, then: Callable[[], None], run: Run | None) -> None:
        try:
            if run:
                self._report(run)
        finally:
            with self._changed:
                del self._running[lease]
                self._ended += 1
                if self._ended >= REFILL or not self._running:
                    self._changed.notify_all()
            then()

    def wait_for_room(self, seconds: float) -> None:
        with self._changed:
            if self._ended < REFILL:
                self._changed.wait(seconds)
            self._ended = 0

    def stand_by(self) -> None:
        """For when others start the runs."""
        self._crews.adjust(waiting=0)

    def wait_until_idle(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running, seconds)

    def abandon(self) -> None:
        """Frees the crawlers whose runs are under way. They are still due, and only a site keeps what it stored."""
        with self._changed:
            unfinished = list(self._running)
        self._crews.dismiss()
        for lease in unfinished:
            Site.objects.filter(crawler__in=lease.crawlers).update(progress=None)
        leases.release(unfinished)


def dead_leases_end() -> float:
    """The monotonic time by which the lease of any run that has been killed is over."""
    return time.monotonic() + leases.DURATION.total_seconds() + 2


def run_now(crawlers: Sequence[Crawler], tell: Callable[[str], None] = logger.info) -> list[Run]:
    """Runs them all, due or not. One that is running already is waited for until a killed run's lease would be over."""
    done: dict[int, Run] = {}
    dispatcher = Dispatcher(lambda run: done.update({run.crawler_id: run}))
    sources = {crawler.pk: (crawler.pk, crawler.kind, crawler.url) for crawler in crawlers}
    pending, names = list(sources), {crawler.pk: crawler.name for crawler in crawlers}
    patience: dict[int, float] = {}
    try:
        while pending and not disk.is_full():
            waiting, taken = dispatcher.start((sources[pk] for pk in pending), only_if_due=False)
            for pk in (pk for pk in taken if pk not in patience):
                patience[pk] = dead_leases_end()
                tell(f"{names[pk]}: {WAITING}")
            pending = waiting + [pk for pk in taken if time.monotonic() < patience[pk]]
            if pending:
                dispatcher.wait_for_room(0.2)
        dispatcher.wait_until_idle()
    finally:
        dispatcher.abandon()
    message = "It did not run to the end here: another run of it is under way, or its result could not be stored."
    message, kind = (disk.FULL, "disk") if pending else (message, "running")
    return [
        done.get(crawler.pk) or Run(crawler=crawler, status="failed", message=message, seconds=0, errors={kind: 1})
        for crawler in crawlers
    ]
