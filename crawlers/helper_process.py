"""A second Python process that answers jobs in turn, and ends with the process that started it."""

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
    """Runs a module that calls `serve`. Unlike `multiprocessing`, it neither forks nor imports the main program."""

    def __init__(self, module: str) -> None:
        command = (sys.executable, "-m", module)
        folder, pipe = Path(__file__).parents[1], subprocess.PIPE
        self._process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def send(self, job: object) -> None:
        assert self._process.stdin
        # If the process is gone, `receive` says so.
        with suppress(OSError):
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise HelperGone from None

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()


def serve(answer: Callable[[Any], object]) -> None:
    # Nothing that a library prints may get between the answers.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs: SimpleQueue[object] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        pickle.dump(answer(jobs.get()), output)
        output.flush()


def _listen(jobs: SimpleQueue[object]) -> None:
    """The input ends when the parent does, however it dies. A thread notices that even in the middle of a job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
