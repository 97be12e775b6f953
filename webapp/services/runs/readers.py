"""Limits how many runs read and store at once. Any number may be fetching.

A thread gives up the interpreter lock at every row that it reads or writes. Among a hundred busy threads, a
transaction of milliseconds would therefore lock the database for seconds.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# More than one, so that a long reading, such as a repair, holds up no other.
READERS = 4

_readers = threading.BoundedSemaphore(READERS)


@contextmanager
def occupied() -> Iterator[None]:
    """Wait for a free reader, and occupy it."""
    with _readers:
        yield


@contextmanager
def vacated() -> Iterator[None]:
    """Leave the occupied reader to other runs, while this one waits for a further page."""
    _readers.release()
    try:
        yield
    finally:
        _readers.acquire()
