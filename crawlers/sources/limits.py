"""What one fetch may cost, and the deadline that holds for all of its requests together.

A socket's timeout is for each read, so a server that sends a byte now and then would outlast it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

DAY = 24 * 60 * 60

# Pooled connections outlive a fetch, so they look up the deadline of whichever fetch is using them.
_end: ContextVar[float] = ContextVar("end")


@dataclass(frozen=True, slots=True)
class Limits:
    """What one fetch may cost. Times are in seconds."""

    # After decompression.
    max_bytes: int = 100_000_000
    max_redirects: int = 10
    # All requests of a fetch together, robots.txt and redirects included, but not the waits between them.
    total_time: float = 120
    # For each of a host's IP addresses.
    connect_time: float = 10
    longest_silence: float = 30
    # For a host's delay to pass, before one request.
    longest_wait: float = 120
    # A site that asked for a longer pause than this is not waited for.
    longest_pause: float = 10


class TimeBudget:
    """The seconds that a fetch has left. Only time inside `spending` counts."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds

    @contextmanager
    def spending(self) -> Iterator[None]:
        end = time.monotonic() + self._left
        token = _end.set(end)
        try:
            yield
        finally:
            _end.reset(token)
            self._left = end - time.monotonic()


def within_deadline(timeout: float) -> float:
    """Shorten the timeout of a socket operation to what the current fetch has left."""
    left = _end.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return min(timeout, left)
