"""Runs a job in a new process under a memory cap. For Linux, where `RLIMIT_AS` is enforced."""

import multiprocessing
import resource
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Answer = TypeVar("Answer")

PROCESSES = multiprocessing.get_context("forkserver")


class Died(Exception):
    """The process gave no answer."""


def run_capped(job: Callable[[], Answer], cap: int, seconds: float) -> Answer:
    ours, theirs = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=_answer, args=(job, cap, theirs))
    process.start()
    theirs.close()
    try:
        if not ours.poll(seconds):
            raise Died(f"no answer within {seconds:.0f} s")
        answer: Answer = ours.recv()
        process.join(5)
    except EOFError:
        process.join()
        raise Died(f"exit code {process.exitcode}") from None
    finally:
        process.kill()
        process.join()
        ours.close()
    return answer


def _answer(job: Callable[[], Any], cap: int, pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    pipe.send(job())
