"""What a crawl counts for its report, in a fixed amount of memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from crawlers.spider.bounds import Bounds
from crawlers.spider.failures import FailedPages
from crawlers.spider.links import Link

EXACT_UP_TO = 50_000


class Distinct:
    """Counts different addresses.

    Past its size it keeps only every second, fourth, ... address by checksum, and multiplies.
    """

    def __init__(self, size: int = EXACT_UP_TO) -> None:
        self._size = size
        self._step = 1
        self._kept: set[int] = set()

    def add(self, url: str) -> None:
        if self._step == 1 or crc32(url.encode()) % self._step == 0:
            self._kept.add(hash(url) << 32 | crc32(url.encode()))
            if len(self._kept) > self._size:
                self._step *= 2
                self._kept = {kept for kept in self._kept if kept % self._step == 0}

    def __len__(self) -> int:
        return len(self._kept) * self._step


@dataclass(slots=True)
class CrawlCounts:
    fetched: int = 0
    new: int = 0
    changed: int = 0
    held: int = 0
    # Records that turned out to be another's story, or a further page of it.
    doubles: int = 0
    links: int = 0
    outside_links: int = 0
    refused: int = 0
    distinct: Distinct = field(default_factory=Distinct)
    errors: Counter[str] = field(default_factory=Counter)
    failed_pages: FailedPages = field(default_factory=FailedPages)
    # By kind of error: links that looked like stories, and failed when first tried.
    lost_stories: Counter[str] = field(default_factory=Counter)

    def add_failure(self, url: str, kind: str, reason: str, earlier_tries: int = 0) -> None:
        self.errors[kind] += 1
        self.failed_pages.add(url, kind, reason, earlier_tries)

    def add_links(self, links: Sequence[Link], bounds: Bounds) -> None:
        self.links += len(links)
        for link in links:
            self.distinct.add(link.url)
            if not bounds.is_inside(link.url):
                self.outside_links += 1

    def to_data(self) -> dict[str, Any]:
        """Return the counts under the names that a run's report has for them."""
        names = ("fetched", "new", "changed", "held", "links", "outside_links", "refused")
        counts = {name: getattr(self, name) for name in names}
        return counts | {"distinct_urls": len(self.distinct), "errors": dict(self.errors)}
