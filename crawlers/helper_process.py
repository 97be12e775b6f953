"""A second Python process that answers jobs, and ends with the process that started it."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any


class HelperGone(Exception):
    """The process ended before it answered."""


class HelperProcess:
    """Runs a module that calls `serve` or `connect`. It neither forks nor imports the main program."""

    def __init__(self, module: str, is_quiet: bool = True) -> None:
        command = (sys.executable, "-m", module)
        folder, pipe = Path(__file__).parents[1], subprocess.PIPE
        errors = subprocess.DEVNULL if is_quiet else None
        self._process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=errors)

    def send(self, job: object) -> None:
        assert self._process.stdin
        # If the process is gone, `receive` says so.
        with suppress(OSError, ValueError):
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise HelperGone from None

    def kill(self) -> None:
        """From any thread. Whoever waits for an answer then hears that it is gone."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._process.communicate()


def serve(work: Callable[[Any], object]) -> None:
    jobs, answer = connect()
    while True:
        answer(work(jobs.get()))


def connect() -> tuple[SimpleQueue[Any], Callable[[object], None]]:
    """The jobs as they come, and a function by which any thread can answer."""
    # Nothing that a library prints may get between the answers.
    output, sys.stdout, lock = sys.stdout.buffer, sys.stderr, threading.Lock()
    jobs: SimpleQueue[object] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()

    def answer(result: object) -> None:
        with lock:
            pickle.dump(result, output)
            output.flush()

    return jobs, answer


def _listen(jobs: SimpleQueue[object]) -> None:
    """The input ends when the parent does, however it dies. A thread notices that even in the middle of a job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
