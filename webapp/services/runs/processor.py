"""Lets one run at a time read and store what it has fetched.

Python runs one thread at a time anyway. But a thread gives way at every row that it reads or writes, so among a hundred
busy ones a transaction of milliseconds would lock the database for seconds.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A run that has had its turn for so long, as for a repair, goes on beside the next one's.
PATIENCE = 0.5

# Only the first in line watches the clock. The others sleep.
_line = threading.Lock()
_free = threading.Condition()
_holder: int | None = None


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
    global _holder
    with _line, _free:
        _free.wait_for(lambda: _holder is None, PATIENCE)
        _holder = threading.get_ident()


def _leave() -> None:
    global _holder
    with _free:
        if _holder == threading.get_ident():
            _holder = None
            _free.notify()
