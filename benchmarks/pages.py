"""From a listing page's bytes to records, beside AutoScraper, and as pages grow.

python -m benchmarks.pages FOLDER_OF_CASES
"""

import sys
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from autoscraper import AutoScraper

import crawlers
from benchmarks.cases import URL, Case, load_cases
from benchmarks.timing import forget_values, peak_memory, side_by_side
from benchmarks.venue import acts

MARKED = 3


def main() -> None:
    beside_autoscraper(load_cases(Path(sys.argv[1])))
    growth()


def beside_autoscraper(cases: list[Case]) -> None:
    """Both learn from the same records. Learning is not timed."""
    ratios = []
    for case in cases:
        document, examples = case.read(), case.records[:MARKED]
        assert document.page
        html = document.page.source
        scraper = AutoScraper()
        scraper.build(url=URL, html=html, wanted_dict=wanted_texts(examples))
        extractor = crawlers.learn(document, examples)
        jobs = [
            partial(scraper.get_result_similar, url=URL, html=html, group_by_alias=True),
            partial(_records, extractor, case.data, case.content_type),
        ]
        theirs, ours = side_by_side(jobs, before=forget_values)
        ratios.append(theirs / ours)
        print(f"{case.name:30}{theirs / ours:5.1f} times AutoScraper's speed")
    print(f"Against AutoScraper: median {median(ratios):.1f}, least {min(ratios):.1f} times as fast")


def wanted_texts(examples: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Give marked records as AutoScraper takes them."""
    wanted: dict[str, list[str]] = {}
    for example in examples:
        for field, mark in example["marks"].items():
            wanted.setdefault(field, []).append(mark["text"])
    return wanted


def growth() -> None:
    day, time, act, hall = next(acts(1))
    example = {"marks": {"date": day, "time": time, "title": act, "hall": hall}}
    for name, page in (("cards", _cards), ("a table under headings", _table), ("lines", _lines)):
        extractor = crawlers.learn(crawlers.read(page(50), url=URL), [example])
        jobs = [partial(_records, extractor, page(rows), None) for rows in (500, 5000)]
        if len(jobs[1]()) != 5000:
            sys.exit(f"Not all rows of {name} were read.")
        small, large = side_by_side(jobs, rounds=3, before=forget_values)
        memory = peak_memory(jobs[1]) / peak_memory(jobs[0])
        print(f"5,000 rows against 500, as {name}: {large / small:.1f} times the time, {memory:.1f} times the memory")


def _cards(rows: int) -> bytes:
    card = '<li><a href="/{4}"><h3>{2}</h3></a><p class="when">{0} {1}</p><p class="where">{3}</p></li>'
    return _html("<ul>" + "".join(card.format(*row, number) for number, row in enumerate(acts(rows))) + "</ul>")


def _table(rows: int) -> bytes:
    heading, line = '<tr class="day"><th colspan="3">{0}</th></tr>', "<tr><td>{1}</td><td>{2}</td><td>{3}</td></tr>"
    lines = ((heading * (number % 4 == 0) + line).format(*row) for number, row in enumerate(acts(rows)))
    return _html(f"<table>{''.join(lines)}</table>")


def _lines(rows: int) -> bytes:
    return _html("<p>" + "".join("{} {} - <b>{}</b> - {}<br>".format(*row) for row in acts(rows)) + "</p>")


def _html(body: str) -> bytes:
    return f'<!doctype html><html lang="en"><body>{body}</body></html>'.encode()


def _records(extractor: crawlers.Extractor, data: bytes, content_type: str | None) -> list[crawlers.Record]:
    return extractor.extract(crawlers.read(data, url=URL, content_type=content_type)).records


if __name__ == "__main__":
    main()
