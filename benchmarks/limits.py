"""What input past each limit costs to refuse, and how the cost of awkward input grows below the limits. For Linux.

python -m benchmarks.limits [WORD]
"""

import os
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.capped import PROCESSES, Died, run_capped
from benchmarks.limit_inputs import LIMITS, MB, SHAPES
from benchmarks.timing import forget_values
from benchmarks.usage import resident_peak
from crawlers import FieldmarkError

MEMORY_CAP = 2_000 * MB
PATIENCE = 40
# Ten times the input may cost this many times as much before it counts as a fault, which leaves room for noise.
MOST_GROWTH = 25


class Cost(NamedTuple):
    seconds: float
    memory: int
    refusal: str


def main() -> None:
    PROCESSES.set_forkserver_preload(["benchmarks.limit_inputs"])
    word = sys.argv[1] if sys.argv[1:] else ""
    faults = 0
    for heading, names, report in (
        ("Just past the limit, and far past it", LIMITS, refusals),
        ("Below the limits, at 1 and 10 times the size", SHAPES, growth),
    ):
        print(heading)
        for name in (name for name in names if word in f"{report.__name__} {name}"):
            try:
                line, is_sound = report(name)
            except Died as error:
                line, is_sound = str(error), False
            print(f"{name:38}{line}{'' if is_sound else '  FAULT'}", flush=True)
            faults += not is_sound
    sys.exit(faults > 0)


def refusals(name: str) -> tuple[str, bool]:
    limit = LIMITS[name]
    near, far = (capped_cost(name, size) for size in (limit.size + 1, limit.size * limit.far))
    line = f"{_shown(near)}  {limit.far:5} times: {_shown(far)}"
    wrong = [cost.refusal or "accepted" for cost in (near, far) if limit.words not in cost.refusal]
    return " ".join([line, *wrong]), not wrong


def growth(name: str) -> tuple[str, bool]:
    small, large = (capped_cost(name, SHAPES[name].size * scale) for scale in (1, 10))
    # Resident memory moves in steps, so the first megabyte is not told apart.
    time_ratio, memory_ratio = large.seconds / small.seconds, max(large.memory, MB) / max(small.memory, MB)
    line = f"{_shown(small)}  {_shown(large)}  time × {time_ratio:4.1f}, memory × {memory_ratio:4.1f} {large.refusal}"
    return line, max(time_ratio, memory_ratio) <= MOST_GROWTH and not large.refusal


def _shown(cost: Cost) -> str:
    return f"{cost.seconds:7.3f} s {cost.memory / MB:4.0f} MB"


def capped_cost(name: str, size: int) -> Cost:
    return run_capped(partial(_cost, name, size), MEMORY_CAP, PATIENCE)


def _cost(name: str, size: int) -> Cost:
    """Processor time, and how far resident memory rose above what the input itself takes."""
    shape = (LIMITS | SHAPES)[name]
    # Libraries and tables are loaded on first use.
    with suppress(FieldmarkError):
        shape.read(shape.make(3))
    given, refusal = shape.make(size), ""
    forget_values()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, started = resident_peak(os.getpid()), time.process_time()
    try:
        shape.read(given)
    except FieldmarkError as error:
        refusal = str(error)
    return Cost(time.process_time() - started, resident_peak(os.getpid()) - before, refusal)


if __name__ == "__main__":
    main()
