"""Marks that can be offered before anything is learned: dates, times, prices and "Label: value" pairs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from crawlers.formats import Row
from crawlers.patterns.marks import Mark
from crawlers.values import find_values

PARTS = ("title", "summary")
LOOKED_AT = 2000

_PAIR = re.compile(
    r"(?:^|(?<= [|·•] ))([^\W\d_](?:[^\W_]| (?=\w)){0,29}) ?[:：] ?(?!//)((?:(?! [|·•] ).){1,200}?)(?= [|·•] |$)",
    re.MULTILINE,
)


def recurring_labels(rows: Sequence[Row]) -> set[str]:
    """A word before a colon is a label only if other rows have it too."""
    counts = Counter(label for row in rows for label in {match[1] for _, match in _pairs(row)})
    return {label for label, count in counts.items() if count >= min(len(rows), max(2, len(rows) / 5))}


def propose(row: Row, labels: set[str], language: str | None) -> list[Mark]:
    """At most one mark for each field. A labelled value wins over a bare one in the same place."""
    marks = [Mark(match[1].lower(), part, *match.span(2)) for part, match in _pairs(row) if match[1] in labels]
    for part in PARTS:
        found = find_values(row.parts.get(part, "")[:LOOKED_AT], language)
        marks += [Mark(value.type, part, value.start, value.end) for value in found]
    chosen: list[Mark] = []
    for mark in marks:
        if mark.text(row).strip() and not any(mark.field == other.field or mark.overlaps(other) for other in chosen):
            chosen.append(mark)
    return chosen


def _pairs(row: Row) -> Iterator[tuple[str, re.Match[str]]]:
    for part in PARTS:
        text = row.parts.get(part, "")
        # Cut at the end of a line, so that no value is cut short.
        text = text if len(text) <= LOOKED_AT else text[:LOOKED_AT].rpartition("\n")[0]
        yield from ((part, match) for match in _PAIR.finditer(text))
