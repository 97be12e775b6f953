"""Reads pages in a second process, so that a site which answers at once is fetched and stored meanwhile."""

import os
import threading
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Generic, TypeVar

from crawlers.process_pool import SingleProcessPool
from crawlers.spider.reading import PageContents, PageToRead, try_to_read

# A second process pays only for a long crawl that does not wait for the site.
LEAST_PAGES = 100
LEAST_PAGES_A_SECOND = 20

Tag = TypeVar("Tag")

# However many sites are crawled at once, there is one further process at most.
_only_process = threading.Lock()


class ReadingPipeline(Generic[Tag]):
    """Lets reading lag a batch behind fetching. Each page has a tag, which comes back with its contents.

    If the second process dies, the pages are read in this one.
    """

    def __init__(self) -> None:
        self._pool: SingleProcessPool | None = None
        self._added: list[tuple[Tag, PageToRead]] = []
        self._submitted: list[tuple[Tag, PageToRead]] = []
        self._future: Future[list[PageContents | None]] | None = None

    @property
    def is_open(self) -> bool:
        return self._pool is not None

    @property
    def waiting(self) -> list[Tag]:
        """The tags of the pages whose contents have not been given back yet."""
        return [tag for tag, _ in self._submitted + self._added]

    def open_if_worthwhile(self, pages: int, seconds: float) -> None:
        """Start the second process if the crawl, which has fetched so many pages in this time, is quick."""
        is_quick = pages >= max(LEAST_PAGES, LEAST_PAGES_A_SECOND * seconds)
        if self._pool or not is_quick or (os.cpu_count() or 1) == 1:
            return
        if _only_process.acquire(blocking=False):
            try:
                self._pool = SingleProcessPool()
            except OSError:
                _only_process.release()

    def add(self, tag: Tag, page: PageToRead) -> None:
        self._added.append((tag, page))

    def advance(self) -> list[tuple[Tag, PageContents | None]]:
        """Submit the pages that were added, and return those that were submitted before."""
        earlier = self._submitted
        earlier_future = self._future
        self._submitted = self._added
        self._added = []
        self._future = None
        if self._pool and self._submitted:
            with suppress(BrokenExecutor):
                self._future = self._pool.submit(_read_all, [page for _, page in self._submitted])
        if earlier_future and not earlier_future.exception():
            contents = earlier_future.result()
        else:
            contents = _read_all([page for _, page in earlier])
        return list(zip((tag for tag, _ in earlier), contents, strict=True))

    def close(self) -> None:
        if self._pool:
            self._pool.kill()
            self._pool = None
            _only_process.release()


def _read_all(pages: list[PageToRead]) -> list[PageContents | None]:
    return [try_to_read(page) for page in pages]
