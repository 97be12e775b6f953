"""How often dates without a year are doubted or wrong, over a year of runs on made-up lists.

python -m benchmarks.years [SOURCES]
"""

import sys
from collections import Counter, defaultdict

from tests.support.dated_lists import AGENDAS, ARCHIVES, Follower, Source, made_up

DAYS_BETWEEN_RUNS = 21
REACHES = {"1-6 months": range(1, 7), "7-10": range(7, 11), "11-12": range(11, 13), "13-14": range(13, 15)}
WEEKDAYS = "with weekdays"


def column_of(source: Source) -> str:
    if source.has_weekdays:
        return WEEKDAYS
    return next(name for name, months in REACHES.items() if source.months in months)


def main(sources: int) -> None:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for seed in range(sources):
        source = made_up(seed)
        follower = Follower(source)
        follower.run_for_a_year(DAYS_BETWEEN_RUNS)
        follower.reread()
        counts[source.shape, column_of(source)].update(
            sources=1, doubted=bool(follower.doubted), wrong=bool(follower.wrong), rows=len(follower.first_seen)
        )
    columns = [*REACHES, WEEKDAYS]
    print("Sources with a doubt", *columns, sep=" | ")
    for shape in AGENDAS + ARCHIVES:
        cells = [counts[shape, column] for column in columns]
        print(shape, *(f"{cell['doubted']} of {cell['sources']}" for cell in cells), sep=" | ")
    total = sum(counts.values(), Counter[str]())
    print(f"{total['wrong']} of {sources} sources, with {total['rows']} rows, published a wrong year.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
