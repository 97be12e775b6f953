"""How near the suggested table comes to a source's labels, and how long it takes beside AutoScraper's learning.

python -m benchmarks.suggesting FOLDER_OF_CASES

AutoScraper cannot do without examples, so it is given three labelled records.
Only the pages that it reads are compared.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from statistics import mean, median

from autoscraper import AutoScraper

import crawlers
from benchmarks.cases import URL, Case, load_cases
from benchmarks.pages import MARKED, wanted_texts
from benchmarks.timing import forget_values, side_by_side

COMPARED_FIELDS = 12
MAIN_FIELDS = ("title", "date", "time")

# How often each text stands in a column, without its white space.
Columns = dict[str, Counter[str]]


def main() -> None:
    found = []
    named = []
    seconds = []
    ratios = []
    for case in load_cases(Path(sys.argv[1])):
        labelled = columns_of(_labelled_texts(record["marks"]) for record in case.records)
        suggested = suggested_columns(case)
        found.append(mean(best_overlap(column, suggested.values()) for column in labelled.values()))
        for name in labelled.keys() & MAIN_FIELDS:
            named.append(best_overlap(labelled[name], [suggested.get(name, Counter())]))

        page = case.read().page
        jobs: list[Callable[[], object]] = [partial(suggested_columns, case)]
        if page and _has_autoscraper_result(case, page.source):
            jobs.append(partial(_learn_with_autoscraper, case, page.source))
        ours, *theirs = side_by_side(jobs, rounds=2, before=forget_values)
        seconds.append(ours)
        ratios += [other / ours for other in theirs]
        print(f"{case.name:30}columns {found[-1]:.2f}{ours:6.2f} s")
    print(f"{len(found)} sources: columns {mean(found):.3f}, named {mean(named or [0]):.3f}")
    print(f"From bytes to the table: median {median(seconds):.2f} s, at most {max(seconds):.2f} s")
    if ratios:
        print(f"Against AutoScraper: median {median(ratios):.1f}, least {min(ratios):.1f} times as fast")


def suggested_columns(case: Case) -> Columns:
    document = case.read()
    extractor = crawlers.suggest(document)
    if extractor is None:
        return {}
    columns = columns_of(record.text for record in extractor.extract(document).records)
    return {name: columns[name] for name in list(extractor.types)[:COMPARED_FIELDS] if name in columns}


def columns_of(records: Iterable[Mapping[str, str]]) -> Columns:
    columns: Columns = defaultdict(Counter)
    for record in records:
        for name, text in record.items():
            columns[name]["".join(text.split())] += 1
    return dict(columns)


def best_overlap(labelled: Counter[str], columns: Iterable[Counter[str]]) -> float:
    """Give the F1 of the column whose texts agree best with the labelled ones."""
    scores = [2 * (labelled & column).total() / (labelled.total() + column.total()) for column in columns]
    return max(scores, default=0.0)


def _labelled_texts(marks: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {name: mark["text"] for name, mark in marks.items() if "attribute" not in mark}


def _has_autoscraper_result(case: Case, html: str) -> bool:
    """It finds nothing in a page's scripts, and fails on an attribute that looks like a broken address."""
    try:
        return bool(_learn_with_autoscraper(case, html))
    except ValueError:
        return False


def _learn_with_autoscraper(case: Case, html: str) -> object:
    scraper = AutoScraper()
    scraper.build(url=URL, html=html, wanted_dict=wanted_texts(case.records[:MARKED]))
    return scraper.get_result_similar(url=URL, html=html, group_by_alias=True)


if __name__ == "__main__":
    main()
