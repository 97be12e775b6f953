"""Lets one run at a time read and store what it has fetched.

Python runs one thread at a time anyway. But a thread gives way at every row that it reads or writes, so among a hundred
busy ones a transaction of milliseconds would lock the database for seconds.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A run that has had the processor for so long, as for a repair, is no longer waited for.
PATIENCE = 1.0

_lock = threading.Lock()
_holder: int | None = None
_taken_at = 0.0


@contextmanager
def in_turn() -> Iterator[None]:
    _take()
    try:
        yield
    finally:
        _leave()


@contextmanager
def left_to_others() -> Iterator[None]:
    """For a wait within a turn."""
    _leave()
    try:
        yield
    finally:
        _take()


def _take() -> None:
    global _holder, _taken_at
    while not _lock.acquire(timeout=PATIENCE):
        if time.monotonic() - _taken_at > PATIENCE:
            return
    _holder, _taken_at = threading.get_ident(), time.monotonic()


def _leave() -> None:
    global _holder
    if _holder == threading.get_ident():
        _holder = None
        _lock.release()
