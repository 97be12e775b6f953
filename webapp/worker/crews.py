"""Where runs are carried out: in this process's threads, or in those of a further process."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.conf import settings
from django.db import Error, connection

from crawlers.helper_process import HelperGone, HelperProcess
from webapp.models import Run
from webapp.services.runs import leases, store
from webapp.services.runs.leases import Lease
from webapp.services.runs.run import run_crawler

IDLE_SECONDS = 5
# A further process starts when so many runs wait, and this one was so busy over so many seconds.
LEAST_WAITING, BUSY, MEASURED_OVER = 100, 0.5, 0.2
LINGERING = 30

# Is told the report, or None if none could be stored.
Done = Callable[[Run | None], None]

logger = logging.getLogger(__name__)


class Crews:
    """Starts further processes while this one is busy and many runs wait, and ends them when there is nothing to do."""

    def __init__(self) -> None:
        self._threads, self._measured = Threads(), (time.monotonic(), time.process_time())
        self._processes: list[Process] = []
        self._own: set[Lease] = set()
        self._needed_at, self.is_busy = 0.0, True

    @property
    def count(self) -> int:
        return 1 + sum(process.is_ready for process in self._processes)

    def start(self, lease: Lease, done: Done, is_brief: bool) -> None:
        ready = [process for process in self._processes if process.is_ready and is_brief]
        if (
            ready
            and (idlest := min(ready, key=lambda process: process.load)).load < len(self._own)
            and idlest.start(lease, done)
        ):
            return

        def ended(run: Run | None) -> None:
            self._own.discard(lease)
            done(run)

        self._own.update([lease] * is_brief)
        self._threads.start(lease, ended)

    def adjust(self, waiting: int) -> None:
        (since, used), moment = self._measured, time.monotonic()
        if moment - since < MEASURED_OVER:
            return
        self._measured = moment, time.process_time()
        self._processes = [process for process in self._processes if not process.has_ended]
        self.is_busy = time.process_time() - used > BUSY * (moment - since)
        if waiting >= LEAST_WAITING and self.is_busy:
            self._needed_at = moment
            if len(self._processes) + 1 < settings.PROCESSES:
                with suppress(OSError):
                    self._processes.append(Process())
        elif moment - self._needed_at > LINGERING and not any(process.load for process in self._processes):
            self.dismiss()

    def dismiss(self) -> None:
        while self._processes:
            self._processes.pop().close()


class Threads:
    """A thread for each run under way. It stays for a while, since opening the database takes as long as a quick run.

    The standard pool would keep the process from ending while a source hangs.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Lease, Done]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def start(self, lease: Lease, done: Done) -> None:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, daemon=True).start()
        self._jobs.put((lease, done))

    def _work(self) -> None:
        while True:
            try:
                _carry_out(*self._jobs.get(timeout=IDLE_SECONDS))
                self._idle.release()
            except Empty:
                # Unless a job has just been promised this thread.
                if self._idle.acquire(blocking=False):
                    connection.close()
                    return


def _carry_out(lease: Lease, done: Done) -> None:
    run = None
    try:
        run = run_crawler(lease)
    except (store.LeaseLost, Error) as error:
        logger.warning("A run was not stored: %s", error)
        connection.close()
    finally:
        done(run)


class Process:
    """Uses a further processor. If it dies, its crawlers are freed, and are still due."""

    def __init__(self) -> None:
        self._process, self._lock = HelperProcess("webapp.worker.crew_process", is_quiet=False), threading.Lock()
        self._under_way: dict[Lease, Done] = {}
        self.is_ready = self.has_ended = False
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def load(self) -> int:
        return len(self._under_way)

    def start(self, lease: Lease, done: Done) -> bool:
        with self._lock:
            if not self.is_ready:
                return False
            self._under_way[lease] = done
        self._process.send(lease)
        return True

    def close(self) -> None:
        self._process.kill()

    def _listen(self) -> None:
        try:
            with suppress(HelperGone):
                self.is_ready = self._process.receive()
                while True:
                    lease, run = self._process.receive()
                    self._under_way.pop(lease)(run)
        finally:
            with self._lock:
                self.is_ready, self.has_ended = False, True
            self._process.close()
            with suppress(Error):
                leases.release(self._under_way)
            connection.close()
            while self._under_way:
                self._under_way.popitem()[1](None)
