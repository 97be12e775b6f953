"""Ends long learning or reading whose result nobody waits for any more.

A thread cannot be stopped from outside, so the loops over rows ask whether to go on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_unwanted: ContextVar[Event | None] = ContextVar("unwanted", default=None)


class Interrupted(Exception):
    """It is no FieldmarkError, which learning would take for a failed try."""


@contextmanager
def interrupted_by(event: Event) -> Iterator[None]:
    """Have the work inside raise Interrupted soon after another thread sets the event."""
    token = _unwanted.set(event)
    try:
        yield
    finally:
        _unwanted.reset(token)


def stop_if_interrupted() -> None:
    event = _unwanted.get()
    if event and event.is_set():
        raise Interrupted
