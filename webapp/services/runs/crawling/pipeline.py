"""Lets the reading of likely stories lag a batch behind their fetching, where that is quicker."""

import os
import threading
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress

from crawlers.process_pool import SingleProcessPool
from crawlers.spider.reading import Job, PageContents, attempt_all
from webapp.services.runs.crawling.visits import Visit

# A second process pays only for a long crawl that does not wait for the site.
LEAST_PAGES, LEAST_PAGES_A_SECOND = 100, 20

# However many sites are crawled at once, there is one further process at most.
_only_reader = threading.Lock()


class Pipeline:
    def __init__(self) -> None:
        self._reader: SingleProcessPool | None = None
        self._gathered: list[tuple[Visit, Job]] = []
        self._handed_over: list[tuple[Visit, Job]] = []
        self._readings: Future[list[PageContents | None]] | None = None

    @property
    def is_open(self) -> bool:
        return self._reader is not None

    @property
    def visits(self) -> list[Visit]:
        """Those that are fetched and not yet read."""
        return [visit for visit, _ in self._handed_over + self._gathered]

    def open_if_worthwhile(self, pages: int, seconds: float) -> None:
        is_quick = pages >= max(LEAST_PAGES, LEAST_PAGES_A_SECOND * seconds) and (os.cpu_count() or 1) > 1
        if is_quick and not self._reader and _only_reader.acquire(blocking=False):
            try:
                self._reader = SingleProcessPool()
            except OSError:
                _only_reader.release()

    def add(self, visit: Visit, job: Job) -> None:
        self._gathered.append((visit, job))

    def advance(self) -> list[tuple[Visit, PageContents | None]]:
        """Hands over what was added, and gives what was handed over before."""
        if not self._reader:
            return []
        earlier, readings = self._handed_over, None
        with suppress(BrokenExecutor):
            readings = self._readings.result() if self._readings else None
        self._handed_over, self._gathered, self._readings = self._gathered, [], None
        if self._handed_over:
            with suppress(BrokenExecutor):
                self._readings = self._reader.submit(attempt_all, [job for _, job in self._handed_over])
        readings = readings or attempt_all([job for _, job in earlier])
        return [(visit, reading) for (visit, _), reading in zip(earlier, readings, strict=True)]

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            _only_reader.release()
