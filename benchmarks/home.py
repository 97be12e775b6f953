"""The home page with 200 crawlers beside 2,000, and taking in a list of as many lines.

python -m benchmarks.home
"""

from collections.abc import Callable
from functools import partial

from benchmarks.scratch import databases
from benchmarks.timing import side_by_side

SIZES = (200, 2_000)
RUNS = 300


def main() -> None:
    with databases() as use:
        measure(use)


def measure(use: Callable[[object], None]) -> None:
    def show(size: int, query: str) -> None:
        use(size)
        show_home(query)

    for size in SIZES:
        use(size)
        fill(size)
    for query in ("", "?q=venue", "?state=ok&page=2"):
        report(f"home /{query}", side_by_side([partial(show, size, query) for size in SIZES]))
    report("taking in a list", side_by_side([partial(take_in, size) for size in SIZES]))


def fill(size: int) -> None:
    from django.utils.timezone import now

    from webapp.models import Crawler, Run, Tag

    times = {"last_run_at": now(), "next_run_at": now()}
    crawlers = Crawler.objects.bulk_create(
        Crawler(name=f"Venue {n}", url=f"https://{n}.example/", every="1h", failures=2 * (n % 50 == 0), **times)
        for n in range(size)
    )
    for number in range(10):
        Tag.objects.create(name=f"city {number}").crawlers.set(crawlers[number::10])
    for turn in range(RUNS):
        Run.objects.bulk_create(
            Run(crawler=crawler, started_at=now(), seconds=1, status="ok", new=turn % 4) for crawler in crawlers
        )


def show_home(query: str) -> None:
    from django.test import RequestFactory

    from webapp.views.home import home

    home(RequestFactory().get(f"/{query}"))


def take_in(size: int) -> None:
    from django.db import transaction

    from crawlers.source_lists import read_list
    from webapp.services import queue

    text = "".join(f"https://new-{n}.example/feed,Café {n},list,1h,jazz\n" for n in range(size))
    with transaction.atomic():
        queue.enqueue(read_list(text.encode()), queue.Choices())
        transaction.set_rollback(True)


def report(job: str, seconds: list[float]) -> None:
    few, many = seconds
    print(f"{job}: {few * 1000:.0f} ms for {SIZES[0]}, {many * 1000:.0f} ms for {SIZES[1]}, {many / few:.1f} times")


if __name__ == "__main__":
    main()
