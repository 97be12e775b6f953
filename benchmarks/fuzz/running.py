"""Runs one target in a capped process. An input depends only on the seed and its number, so it can be made again."""

import logging
import re
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.capped import PROCESSES, Died, run_capped
from benchmarks.fuzz.corpus import Corpus
from crawlers import FieldmarkError

MEMORY_CAP = 1_000_000_000
SECONDS_AN_INPUT = 5.0

# It makes an input, reads it, and asserts what must hold of the result.
Target = Callable[[Random, Corpus], object]


class TooSlow(BaseException):
    """No `Exception`, which a reader might catch."""


@dataclass(frozen=True, slots=True)
class Plan:
    seed: int
    numbers: range
    seconds: float
    more: Path | None = None
    seconds_an_input: float = SECONDS_AN_INPUT


@dataclass(slots=True)
class Report:
    # By outcome: read, refused or fault.
    counts: Counter[str] = field(default_factory=Counter)
    # By kind and place: the number of the first input that showed it, and its traceback.
    faults: dict[str, tuple[int, str]] = field(default_factory=dict)


def fuzz(target: Target, plan: Plan) -> Report:
    current = PROCESSES.RawValue("q", 0)
    try:
        # The timer cannot interrupt a call that is stuck in C, so the process as a whole has a deadline too.
        return run_capped(partial(_run, target, plan, current), MEMORY_CAP, 2 * plan.seconds + 60)
    except Died as error:
        return Report(Counter(fault=1), {f"The process died: {error}": (current.value, "")})


def _run(target: Target, plan: Plan, current: Any) -> Report:
    logging.disable()
    signal.signal(signal.SIGPROF, _interrupt)
    report, corpus, deadline = Report(), Corpus(plan.more), time.monotonic() + plan.seconds
    for number in plan.numbers:
        current.value = number
        try:
            _within(plan.seconds_an_input, partial(target, Random(f"{plan.seed} {number}"), corpus))
            report.counts["read"] += 1
        except (Exception, TooSlow) as error:
            if isinstance(error, FieldmarkError) and _can_be_shown(str(error)):
                report.counts["refused"] += 1
            else:
                report.counts["fault"] += 1
                report.faults.setdefault(_name_of(error), (number, traceback.format_exc()))
        if time.monotonic() > deadline:
            break
    return report


def _within(seconds: float, job: Callable[[], object]) -> None:
    """Counts processor time, so that a busy machine causes no fault."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        job()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _interrupt(*_: object) -> None:
    raise TooSlow


def _can_be_shown(message: str) -> bool:
    return 0 < len(message) <= 10_000 and not re.search(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", message)


def _name_of(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename and "/lib/" not in frame.filename]
    last = next((frame for frame in reversed(own) if frame.filename != __file__), own[-1])
    return f"{type(error).__name__} at {'/'.join(Path(last.filename).parts[-2:])}:{last.lineno}"
