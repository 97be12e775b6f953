"""Groups rows that look alike, and picks the row whose marking would teach most."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from crawlers.formats import Row
from crawlers.patterns.marks import Mark
from crawlers.values import find_values

LOOKED_AT = 1000
MOST_SEPARATORS = 8
COMMON = 0.15

_SEPARATOR = re.compile(r"( [^\w\s&+]{1,2} |[:,;] |[(\[【（，、｜|])")
_LABEL = re.compile(r"^([^\W\d_][^\n:]{0,30}):", re.MULTILINE)
_DIGIT = re.compile(r"\d")


def looks(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    """For each row, its separators, where its numbers stand, and its labels. Needs no marks, so it never changes."""
    headings = [_SEPARATOR.split(next(iter(row.parts.values()), "")[:LOOKED_AT]) for row in rows]
    labels = [set(_LABEL.findall(row.parts.get("summary", "")[:LOOKED_AT])) for row in rows]
    counts = Counter(sign for pieces, own in zip(headings, labels, strict=True) for sign in {*pieces[1::2], *own})
    common = {sign for sign, count in counts.items() if count >= max(2, COMMON * len(rows))}
    return [(*_layout(pieces, common), *sorted(own & common)) for pieces, own in zip(headings, labels, strict=True)]


def _layout(pieces: list[str], common: set[str]) -> list[str]:
    layout = ["9" if _DIGIT.search(pieces[0][:12]) else "a"]
    for separator, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if separator in common:
            layout.append(separator + ("9" if _DIGIT.search(text[:12]) else "a"))
    return layout[:MOST_SEPARATORS]


def group_alike(keys: Mapping[int, Hashable]) -> list[list[int]]:
    """Row numbers by their key, the largest group first."""
    groups = defaultdict(list)
    for number, key in keys.items():
        groups[key].append(number)
    return sorted(groups.values(), key=len, reverse=True)


def row_to_mark(
    rows: Sequence[Row], row_looks: Sequence[tuple[str, ...]], answered: Collection[int], held: Mapping[int, str]
) -> int | None:
    """A typical row of the largest kind that is not yet read. `held` has the cause for each held row."""
    if not answered:
        groups = group_alike(dict(enumerate(row_looks)))
        # A row with every field teaches more than one that lacks some.
        groups.sort(key=lambda group: -len(group) * len(row_looks[group[0]]) ** 2)
    else:
        groups = group_alike({n: (cause, row_looks[n]) for n, cause in held.items() if n not in answered})
    if not groups:
        return None
    by_length = sorted(groups[0], key=lambda number: len(next(iter(rows[number].parts.values()), "")))
    return by_length[(len(by_length) - 1) // 2]


PARTS = ("title", "summary")
SEARCHED_LENGTH = 2000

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
        found = find_values(row.parts.get(part, "")[:SEARCHED_LENGTH], language)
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
        text = text if len(text) <= SEARCHED_LENGTH else text[:SEARCHED_LENGTH].rpartition("\n")[0]
        yield from ((part, match) for match in _PAIR.finditer(text))
