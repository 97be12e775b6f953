"""The deadline that holds for all of a fetch's requests together.

A socket's timeout is for each read, so a server that sends a byte now and then would outlast it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Pooled connections outlive a fetch, so they look up the deadline of whichever fetch is using them.
_end: ContextVar[float] = ContextVar("end")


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
