"""The shared host book, asked less often. A crawl would otherwise query it twice for every page."""

import time

from webapp.services.sources.fetchers import StoredHostBook

ROBOTS_SECONDS = 60.0
CLEAR_SECONDS = 0.25


class CrawlHostBook(StoredHostBook):
    """For one thread."""

    def __init__(self) -> None:
        self._robots: tuple[str, str | None, float] = ("", None, 0.0)
        self._clear = ("", 0.0)

    def robots(self, origin: str) -> str | None:
        known, text, until = self._robots
        if known != origin or text is None or time.monotonic() > until:
            text = super().robots(origin)
            self._robots = (origin, text, time.monotonic() + ROBOTS_SECONDS)
        return text

    def take_turn(self, host: str, delay: float, longest_wait: float) -> float:
        if not delay and host == self._clear[0] and time.monotonic() < self._clear[1]:
            return 0.0
        if not (wait := super().take_turn(host, delay, longest_wait)):
            self._clear = (host, time.monotonic() + CLEAR_SECONDS)
        return wait

    def postpone(self, host: str, seconds: float) -> None:
        self._clear = ("", 0.0)
        super().postpone(host, seconds)
