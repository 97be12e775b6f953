"""A page of results, and its chart alone, among 10,000 documents beside 100,000.

python -m benchmarks.search [--postgresql]
"""

import random
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import accumulate, islice

from benchmarks.scratch import databases
from benchmarks.timing import milliseconds

SIZES = (10_000, 100_000)
WORDS, VOCABULARY, YEARS = 300, 50_000, 10


def word(rank: int) -> str:
    """Words occur as in a language: the nth commonest about 1/n as often as the first."""
    return "".join("bdfgklmprt"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(rank)) + "k"


SEARCHES = {
    "a rare word": f"q={word(20_000)}",
    "a usual word": f"q={word(1000)}",
    "a common word": f"q={word(100)}",
    "a word in all": f"q={word(1)}",
    "two words, less one": f"q={word(100)} {word(101)} -{word(200)}",
    "a phrase of common words": f'q="{word(20)} {word(30)}"',
    "a common word in a year": f"q={word(100)}&dates=own&from=2020&to=2020",
    "a common word, by crawl date": f"q={word(100)}&from=2026-03",
    "a mentioned year": "q=&dates=mentioned&from=1941&to=1941",
    "a common word, oldest first": f"q={word(100)}&order=oldest",
    "five terms": f"q={word(300)}&compare={','.join(map(word, (400, 500, 600, 700)))}",
}


def main() -> None:
    with databases() as use:
        for size in SIZES:
            use(size)
            started = time.perf_counter()
            fill(size)
            print(f"{size:,} documents of {WORDS} words: {size / (time.perf_counter() - started):,.0f} a second")
        print(f"{'':30}{'hits':>8}{'page, ms':>16}{'ratio':>7}{'chart, ms':>16}")
        for name, parameters in SEARCHES.items():
            pages, charts = [], []
            for size in SIZES:
                use(size)
                pages.append(milliseconds(partial(show_page, parameters)))
                charts.append(milliseconds(partial(count_by_date, parameters)))
            few, many = pages
            print(f"{name:30}{count_by_date(parameters):8}{few:8.0f}{many:8.0f}{many / few:7.1f}", end="")
            print("".join(f"{each:8.0f}" for each in charts), flush=True)


def texts() -> Iterator[tuple[str, str, date]]:
    chance, ranks = random.Random(1), range(1, VOCABULARY + 1)
    words, weights = list(map(word, ranks)), list(accumulate(1 / rank for rank in ranks))
    while True:
        chosen = chance.choices(words, cum_weights=weights, k=WORDS)
        mention = f" on {chance.randint(1, 28)} December {chance.randint(1900, 2020)}."
        day = date(2027, 1, 1) - timedelta(chance.randrange(365 * YEARS))
        yield " ".join(chosen[:8]), " ".join(chosen[8:]) + mention, day


def fill(size: int) -> None:
    from django.db import connection, transaction

    from webapp.batching import BATCH
    from webapp.services.search import index

    documents = enumerate(texts())
    for start in range(0, size, BATCH):
        crawled = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(365 * start / size)
        batch = {
            str(number): index.prepare(f"https://news.example/{number}", "page", title, text, day, "en", crawled)
            for number, (title, text, day) in islice(documents, BATCH)
        }
        with transaction.atomic():
            index.write_imported(batch)
    if connection.vendor == "postgresql":
        # As the server does by itself within a minute or so.
        connection.cursor().execute("VACUUM ANALYZE")


def show_page(parameters: str) -> None:
    from django.test import RequestFactory

    from webapp.views.search import search

    assert b"Save as a feed" in search(RequestFactory().get(f"/search?{parameters}")).content


def count_by_date(parameters: str) -> int:
    from django.http import QueryDict

    from webapp.forms.search import SearchForm
    from webapp.services.search.hits import trends

    criteria = (form := SearchForm(QueryDict(parameters))).criteria()
    return trends(criteria, list(form.cleaned_data["compare"].values()))[0].total


if __name__ == "__main__":
    main()
