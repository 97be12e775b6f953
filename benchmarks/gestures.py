"""Whether marks made one by one on the marking screen give the records that the same marks give at once.

python -m benchmarks.gestures FOLDER_OF_CASES [PART_OF_A_NAME] [--text-only]
"""

import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.cases import Case, load_cases
from benchmarks.scratch import databases
from crawlers.learning import place_on_page

# The rows that are marked: the first alone, and so many of the first rows at random.
OTHER_ROWS = 2
FIRST_ROWS = 8


def main() -> None:
    only = "".join(argument for argument in sys.argv[2:] if not argument.startswith("--"))
    totals: Counter[str] = Counter()
    started = time.process_time()
    with databases() as use:
        use("gestures")
        for case in load_cases(Path(sys.argv[1])):
            if only in case.name:
                counts = replay(case)
                print(f"{case.name:28}{_line(counts)}", flush=True)
                totals += counts
    print(f"{'All':28}{_line(totals)}, in {time.process_time() - started:.0f} s")


def replay(case: Case) -> Counter[str]:
    """Mark the first row in two orders, and two others in three. Every other replay clicks on guesses."""
    from tests.support.gestures import Person, at_once, in_order, types_of

    document = case.read()
    labelled = case.records[:FIRST_ROWS]
    if "--text-only" in sys.argv:
        labelled = [{"marks": _text_marks(row["marks"])} for row in labelled]
    others = Random(case.name).sample(labelled[1:], min(OTHER_ROWS, len(labelled) - 1))
    counts: Counter[str] = Counter()
    for rows, orders in (
        (labelled[:1], ["by record", "backwards"]),
        (others, ["fields shuffled", "by column", "shuffled"]),
    ):
        records = [sorted(found.marks, key=lambda mark: mark.start) for found in place_on_page(document, rows)]
        types = types_of(records)
        expected = at_once(document, records, types)
        for order in orders:
            gestures = in_order(records, order, seed=case.name)
            outcome = Person(document, records, types, clicks_guesses=counts["replays"] % 2 == 1).replay(gestures)
            agrees = outcome.result == expected
            counts.update(replays=1, agree=agrees, gestures=len(gestures), asked=outcome.asked, mended=outcome.mended)
            if not agrees:
                print(f"   {order}: {len(outcome.result[0])} records, and {len(expected[0])} at once")
    return counts


def _text_marks(marks: dict[str, Any]) -> dict[str, Any]:
    return {name: mark for name, mark in marks.items() if "attribute" not in mark}


def _line(counts: Counter[str]) -> str:
    agreeing = f"{counts['agree']} of {counts['replays']} agree"
    return f"{agreeing}; in {counts['gestures']} gestures {counts['asked']} questions, {counts['mended']} mended"


if __name__ == "__main__":
    main()
