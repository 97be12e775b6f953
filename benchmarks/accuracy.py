"""How many labelled records come out right, and how many wrong, as a person marks more rows.

python -m benchmarks.accuracy FOLDER_OF_CASES
"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import crawlers
from benchmarks.cases import Case, load_cases

MARKED_ROWS = (1, 3, 5)
FEWEST_ROWS_TO_MARK_FROM = 6

Fields = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Score:
    # The share of the labelled records that came out whole and exact.
    right: float
    # The share of the published records that have a value which is not their label's.
    wrong: float
    # The places of the labelled rows that did not come out as labelled.
    missed: list[int]


def main() -> None:
    by_case = []
    for case in load_cases(Path(sys.argv[1])):
        by_case.append(score_case(case))
        print(f"{case.name:30}{summary(by_case[-1:])}", flush=True)
    print(f"{f'mean of {len(by_case)}':30}{summary(by_case)}")


def score_case(case: Case) -> dict[int, Score]:
    """Mark the first record, and then each time the first row that is not yet right.

    Rows in the second half are never marked: they stand for those that the source will bring later.
    """
    document = case.read()
    markable = max(FEWEST_ROWS_TO_MARK_FROM, len(case.rows) // 2)
    marked = [case.rows.index(case.records[0])]
    scores = {}
    for count in range(1, max(MARKED_ROWS) + 1):
        extractor = crawlers.learn(document, [case.rows[place] for place in marked])
        scores[count] = compare(case.rows, marked, extractor.extract(document).records)
        marked += [place for place in scores[count].missed if place < markable][:1]
    return scores


def compare(rows: list[dict[str, Any]], marked: list[int], records: list[crawlers.Record]) -> Score:
    """Score the rows that are not marked."""
    labels = [comparable({field: mark["text"] for field, mark in row["marks"].items()}) for row in rows]
    if "row" in rows[0]:
        by_number = {record.row: comparable(record.text) for record in records}
        found = [by_number.get(row["row"], frozenset()) for row in rows]
        strays = 0
    else:
        found, strays = pair_by_content(labels, marked, [comparable(record.text) for record in records])

    unmarked = [place for place in range(len(rows)) if place not in marked]
    right = [found[place] == labels[place] for place in unmarked if labels[place]]
    wrong = [not found[place] <= labels[place] for place in unmarked if found[place]]
    missed = [place for place in unmarked if found[place] != labels[place]]
    return Score(share(right), share(wrong + [True] * strays), missed)


def pair_by_content(labels: list[Fields], marked: list[int], records: list[Fields]) -> tuple[list[Fields], int]:
    """Give each label of a page its record, and count the records that fit none.

    A page's rows have no numbers. A record fits a label that it equals, or else one of which it is a part.
    """
    left = Counter(records)
    found: list[Fields] = [frozenset()] * len(labels)
    for place in sorted(range(len(labels)), key=lambda place: place not in marked):
        if left[labels[place]]:
            left[labels[place]] -= 1
            found[place] = labels[place]

    strays = 0
    for record in left.elements():
        for place, label in enumerate(labels):
            if place not in marked and not found[place] and record <= label:
                found[place] = record
                break
        else:
            strays += 1
    return found, strays


def comparable(texts: dict[str, str]) -> Fields:
    """Make a record's fields comparable, whatever their white space."""
    return frozenset((field, "".join(text.split())) for field, text in texts.items() if text)


def share(outcomes: list[bool]) -> float:
    return sum(outcomes) / max(len(outcomes), 1)


def summary(by_case: list[dict[int, Score]]) -> str:
    columns = []
    for count in MARKED_ROWS:
        right = mean(scores[count].right for scores in by_case)
        wrong = mean(scores[count].wrong for scores in by_case)
        columns.append(f"{count} marked: {right:6.1%} right, {wrong:5.1%} wrong")
    return "   ".join(columns)


if __name__ == "__main__":
    main()
