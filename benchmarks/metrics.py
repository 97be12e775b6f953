"""A scrape of the metrics with 10,000 logged runs beside 200,000, for the same crawlers.

python -m benchmarks.metrics [--postgresql]
"""

from collections.abc import Callable
from timeit import timeit

from benchmarks.scratch import databases

CRAWLERS = 1_000
RUNS_EACH = (10, 200)


def main() -> None:
    with databases() as use:
        measure(use)


def measure(use: Callable[[object], None]) -> None:
    from webapp.services.installation.metrics import exposition

    for runs in RUNS_EACH:
        use(runs)
        fill(runs)
    best = dict.fromkeys(RUNS_EACH, float("inf"))
    for runs in RUNS_EACH * 5:
        use(runs)
        exposition()
        # By the clock, since a database server's work is not this process's.
        best[runs] = min(best[runs], timeit(exposition, number=5) / 5)
    for runs, seconds in best.items():
        print(f"{runs * CRAWLERS:>9,} runs: {seconds * 1000:.1f} ms, {seconds / best[RUNS_EACH[0]]:.2f} times")


def fill(runs: int) -> None:
    from django.utils.timezone import now

    from webapp.models import Crawler, Run

    crawlers = Crawler.objects.bulk_create(
        Crawler(name=f"Venue {n}", url=f"https://{n}.example/", every="1h", next_run_at=now()) for n in range(CRAWLERS)
    )
    for _ in range(runs):
        Run.objects.bulk_create(Run(crawler=crawler, started_at=now(), seconds=1, status="ok") for crawler in crawlers)


if __name__ == "__main__":
    main()
