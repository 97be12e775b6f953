"""Thread pools for work that nobody waits for, and an exit that does not wait for it either."""

import atexit
import logging
import os
import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from webapp.database import releasing_connection

Key = TypeVar("Key", bound=Hashable)

logger = logging.getLogger(__name__)


class BackgroundTasks(Generic[Key]):
    """A thread pool that knows its unfinished tasks by their keys, and logs those that fail."""

    def __init__(self, threads: int) -> None:
        self._executor = ThreadPoolExecutor(threads)
        self._unfinished: dict[Key, Future[Any]] = {}
        self._lock = threading.Lock()
        _pools.add(self)

    def start(self, key: Key, task: Callable[..., object], *arguments: object) -> Future[Any]:
        """Start a task, unless one with this key is unfinished. The result of a task that fails is None."""
        with self._lock:
            if key not in self._unfinished:
                self._unfinished[key] = self._executor.submit(self._run, key, task, *arguments)
            return self._unfinished[key]

    def unfinished(self) -> list[Key]:
        with self._lock:
            return list(self._unfinished)

    @releasing_connection()
    def _run(self, key: Key, task: Callable[..., object], *arguments: object) -> object:
        try:
            return task(*arguments)
        except Exception:
            logger.exception("A background task failed.")
            return None
        finally:
            with self._lock:
                del self._unfinished[key]


_pools: WeakSet[BackgroundTasks[Any]] = WeakSet()


def exit_if_unfinished(status: int) -> None:
    """End the process now if a task is unfinished, since Python would wait for it, even for a source that hangs.

    Every task is written so that it can be killed at any moment.
    """
    if not any(pool.unfinished() for pool in _pools):
        return
    from multiprocessing import active_children  # Most commands never need it.

    for child in active_children():
        child.kill()
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
