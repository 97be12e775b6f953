"""A process pool for work that may crash, hang or use too much memory."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from types import ModuleType

import psutil

_STDOUT = 1
_STDERR = 2

_starting = threading.Lock()


class SingleProcessPool(ProcessPoolExecutor):
    """A pool of one process, which can be killed and never outlives its parent.

    If the process dies, its futures raise `BrokenProcessPool`, and no other pool is affected. Its tasks must be
    importable: it does not know the script that was started.
    """

    def __init__(self, set_up: Callable[[], object] | None = None, is_quiet: bool = True) -> None:
        """Start the process, and call `set_up` in it. A quiet one writes nothing to standard error."""
        context = multiprocessing.get_context("spawn")
        super().__init__(1, context, initializer=_initialise, initargs=(set_up, is_quiet))
        # The first task is what starts the process.
        with _main_script_hidden():
            self.started = self.submit(os.getpid)
        self._children = list(self._processes.values())
        # While this process holds the writing end too, a death halfway through a result would be awaited for ever.
        self._result_queue._writer.close()  # type: ignore[attr-defined]

    def kill(self) -> None:
        """End the process, even in the middle of a task, and shut the pool down."""
        for child in self._children:
            child.kill()
        self.shutdown()


@contextmanager
def ending_past_limits(seconds: float, memory: int) -> Iterator[None]:
    """End this process, which is a pool's, if the work inside takes more time or memory."""
    # This timer needs no interpreter lock, so it also ends a call that is stuck in C.
    faulthandler.dump_traceback_later(seconds, exit=True)
    finished = threading.Event()
    threading.Thread(target=_watch_memory, args=[memory, finished], daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        faulthandler.cancel_dump_traceback_later()


def _watch_memory(limit: int, finished: threading.Event) -> None:
    """Poll the memory in use, because Windows has no `setrlimit` and macOS does not enforce it."""
    process = psutil.Process()
    while not finished.wait(0.02):
        if process.memory_info().rss > limit:
            os._exit(1)


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """Keep a spawned process from running the main script again, which only a script with a guard would survive."""
    with _starting:
        main = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _initialise(set_up: Callable[[], object] | None, is_quiet: bool) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Nothing that a library prints may get into the parent's results.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDOUT)
    if is_quiet:
        os.dup2(nowhere, _STDERR)
    if set_up:
        set_up()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
