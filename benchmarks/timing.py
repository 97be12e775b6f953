import gc
import time
import tracemalloc
from collections.abc import Callable, Sequence
from statistics import median

from crawlers.attributes import traits
from crawlers.pages import item_cells, markup
from crawlers.values import amounts, finding, moments


def side_by_side(
    jobs: Sequence[Callable[[], object]], rounds: int = 5, before: Callable[[], object] = list
) -> list[float]:
    """The least processor time that each job took. They take turns, so that a busy spell hits all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            before()
            started = time.process_time()
            job()
            best[number] = min(best[number], time.process_time() - started)
    return best


def milliseconds(job: Callable[[], object], rounds: int = 5) -> float:
    """The median, by the clock, since PostgreSQL works in another process."""
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


def peak_memory(job: Callable[[], object]) -> int:
    """The most bytes that Python had allocated at once."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def forget_values() -> None:
    """Empties the caches of parsed texts, so that a repeat is no quicker than a source that was never seen."""
    of_values = (finding._fits, amounts.read_amount, moments.read_moments, item_cells._value_types)
    for cached in (
        *of_values,
        markup._shape_of,
        traits.traits_of,
        traits.purposes_of,
        traits.words_in,
        traits.purposes_in,
    ):
        cached.cache_clear()
    gc.collect()
