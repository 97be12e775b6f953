"""Bounds how many of a process's runs read and store at once. Any number may be fetching.

Python runs one thread at a time, and a thread gives way at every statement. So each further busy thread makes a
transaction last longer, and on SQLite all others wait for it. Usual runs therefore go one by one. Work that is known
to be long has slots of its own, so that it holds up none of them.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from webapp.database import release_connection

# A larger document takes a good part of a second to read.
LARGEST_USUAL_DOCUMENT = 300_000

_usual = threading.BoundedSemaphore(1)
_long = threading.BoundedSemaphore(3)
_this_thread = threading.local()


def for_reading(size: int, has_further_pages: bool) -> AbstractContextManager[None]:
    """Hold the slot that suits a source of so many bytes."""
    if size > LARGEST_USUAL_DOCUMENT or has_further_pages:
        return for_long_work()
    return _holding(_usual)


def for_long_work() -> AbstractContextManager[None]:
    return _holding(_long)


def given_up() -> AbstractContextManager[None]:
    """Let another run have this one's slot while it waits."""
    return _holding(None)


@contextmanager
def _holding(slots: threading.Semaphore | None) -> Iterator[None]:
    earlier = getattr(_this_thread, "slots", None)
    _change_to(slots)
    try:
        yield
    finally:
        _change_to(earlier)


def _change_to(slots: threading.Semaphore | None) -> None:
    """A thread holds one slot at most, and no connection while it waits, so none can block another for ever."""
    held = getattr(_this_thread, "slots", None)
    if held:
        held.release()
    _this_thread.slots = None
    if slots:
        release_connection()
        slots.acquire()
        _this_thread.slots = slots
