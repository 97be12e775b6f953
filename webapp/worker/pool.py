"""Where runs are carried out: each in a thread, of this process or, during a backlog, of a further one."""

import logging
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache

import django
from django.conf import settings
from django.db import Error, connection

from webapp.background import BackgroundTasks
from webapp.models import Run
from webapp.processes import collect_garbage_seldom
from webapp.services.runs import leases
from webapp.services.runs.leases import Lease
from webapp.services.runs.run import run_crawler
from webapp.services.runs.store import LeaseLost

# More than any caller starts at once, so that no run waits for a thread. They are made as they are needed.
MOST_THREADS = 2000
# A further process starts when so many runs wait, and this one used such a share of a processor.
LEAST_BACKLOG = 100
BUSY_SHARE = 0.5
MEASURING_SECONDS = 0.2
# Further processes end when there has been no backlog for so long.
IDLE_SECONDS = 30
# How often a further process with runs under way is given new ones, and asked for reports.
EXCHANGE_SECONDS = 0.02

# Its result is the run's report, or None if none could be stored.
FutureRun = Future[Run | None]

logger = logging.getLogger(__name__)


class RunPool:
    """Starts further processes while this one is busy and many runs wait, and ends them when they are idle."""

    def __init__(self) -> None:
        self.is_busy = True
        self._threads = BackgroundTasks[Lease](MOST_THREADS)
        self._processes: list[RunProcess] = []
        self._measured_at = time.monotonic()
        self._processor_time = time.process_time()
        self._backlog_at = 0.0

    @property
    def process_count(self) -> int:
        return 1 + sum(process.is_ready for process in self._processes)

    def start_here(self, lease: Lease) -> FutureRun:
        return self._threads.start(lease, _run, lease)

    def start_anywhere(self, lease: Lease) -> FutureRun:
        """Start a run in the process that has the fewest."""
        ready = [process for process in self._processes if process.is_ready]
        idlest = min(ready, key=lambda process: process.load, default=None)
        if idlest and idlest.load < len(self._threads.unfinished()):
            return idlest.start(lease)
        return self.start_here(lease)

    def resize(self, backlog: int) -> None:
        """Start or end further processes, given the number of runs that wait."""
        moment = time.monotonic()
        elapsed = moment - self._measured_at
        if elapsed < MEASURING_SECONDS:
            return
        self.is_busy = time.process_time() - self._processor_time > BUSY_SHARE * elapsed
        self._measured_at = moment
        self._processor_time = time.process_time()
        self._processes = [process for process in self._processes if not process.has_ended]
        if backlog >= LEAST_BACKLOG and self.is_busy:
            self._backlog_at = moment
            if len(self._processes) + 1 < settings.PROCESSES:
                with suppress(OSError):
                    self._processes.append(RunProcess())
        elif moment - self._backlog_at > IDLE_SECONDS and not any(process.load for process in self._processes):
            self.end_processes()

    def end_processes(self) -> None:
        while self._processes:
            self._processes.pop().end()


def _run(lease: Lease) -> Run | None:
    try:
        return run_crawler(lease)
    except (LeaseLost, Error) as error:
        logger.warning("A run was not stored: %s", error)
        connection.close()
        return None


class RunProcess:
    """A further process with many runs under way. If it dies, their crawlers are freed, and are still due."""

    def __init__(self) -> None:
        from crawlers.process_pool import SingleProcessPool  # Most commands never need multiprocessing.

        self.has_ended = False
        self._pool = SingleProcessPool(django.setup, is_quiet=False)
        self._first_exchange = self._pool.submit(_exchange, [])
        self._changed = threading.Condition()
        self._unsent: list[Lease] = []
        self._under_way: dict[Lease, FutureRun] = {}
        self._messenger = threading.Thread(target=self._exchange_until_ended, daemon=True)
        self._messenger.start()

    @property
    def is_ready(self) -> bool:
        return self._first_exchange.done() and not self.has_ended

    @property
    def load(self) -> int:
        return len(self._under_way)

    def start(self, lease: Lease) -> FutureRun:
        future = FutureRun()
        with self._changed:
            self._under_way[lease] = future
            self._unsent.append(lease)
            self._changed.notify()
            has_ended = self.has_ended
        if has_ended:
            self._give_up_runs()
        return future

    def end(self) -> None:
        with self._changed:
            self.has_ended = True
            self._changed.notify()
        self._pool.kill()
        self._messenger.join()

    def _exchange_until_ended(self) -> None:
        try:
            # A pool that is broken or shut down raises a RuntimeError.
            with suppress(RuntimeError):
                self._first_exchange.result()
                while not self.has_ended:
                    for lease, run in self._pool.submit(_exchange, self._wait_for_work()).result():
                        self._under_way.pop(lease).set_result(run)
        finally:
            self.has_ended = True
            self._give_up_runs()
            connection.close()

    def _wait_for_work(self) -> list[Lease]:
        """Wait until any run is under way, and take those that the process has not been given yet."""
        with self._changed:
            self._changed.wait_for(lambda: self._under_way or self.has_ended)
            unsent = self._unsent
            self._unsent = []
        return unsent

    def _give_up_runs(self) -> None:
        with self._changed:
            lost = self._under_way
            self._under_way = {}
        with suppress(Error):
            leases.release(lost)
        for future in lost.values():
            future.set_result(None)


# The rest is called in a further process.

_unreported: dict[FutureRun, Lease] = {}


def _exchange(new_leases: list[Lease]) -> list[tuple[Lease, Run | None]]:
    """Start some runs, and report those that have ended. A pool's process does one task at a time, so this is brief."""
    pool = _own_pool()
    for lease in new_leases:
        _unreported[pool.start_here(lease)] = lease
    ended = wait(_unreported, EXCHANGE_SECONDS).done
    return [(_unreported.pop(future), future.result()) for future in ended]


@cache
def _own_pool() -> RunPool:
    collect_garbage_seldom()
    return RunPool()
