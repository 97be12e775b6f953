"""Taking in a list of 200 sources beside one of 2,000, with 2,000 crawlers there already.

python -m benchmarks.source_lists
"""

from functools import partial

from benchmarks.scratch import databases
from benchmarks.timing import side_by_side
from webapp.services.crawlers import importing

FEW, MANY = 200, 2_000


def main() -> None:
    with databases() as use:
        from webapp.models import Crawler

        use("lists")
        Crawler.objects.bulk_create(
            Crawler(name=f"Venue {n}", url=f"https://{n}.example/", every="1h") for n in range(MANY)
        )
        few, many = side_by_side([partial(take_in, size) for size in (FEW, MANY)])
    print(f"{few * 1000:.0f} ms for {FEW}, {many * 1000:.0f} ms for {MANY}, {many / few:.1f} times")


def take_in(size: int) -> None:
    from django.db import transaction

    from crawlers.source_lists import read_list

    text = "".join(f"https://new-{n}.example/feed,Café {n},list,1h,jazz\n" for n in range(size))
    with transaction.atomic():
        importing.enqueue(read_list(text.encode()), importing.ImportChoices())
        transaction.set_rollback(True)


if __name__ == "__main__":
    main()
