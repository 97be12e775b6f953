"""Advice to a person who is marking: the row from which most would be learned, and values that one click can mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from crawlers.formats import Row
from crawlers.patterns.marks import Mark
from crawlers.values import find_values

# A separator that fewer rows than this have is part of some value, and does not make another layout.
LAYOUT_SHARE = 0.15
# Rows that agree in this many pieces look alike, whatever follows.
MOST_PIECES = 8
# A word before a colon is a label only if this share of the rows have it.
LABEL_SHARE = 0.2
# Only the start of a text is searched, since advice is worked out while a person waits.
SEARCHED_LENGTH = 2000

_PARTS = ("title", "summary")
_SEPARATOR = re.compile(r"( [^\w\s&+]{1,2} |[:,;] |[(\[【（，、｜|])")
_LINE_LABEL = re.compile(r"^([^\W\d_][^\n:]{0,30}):", re.MULTILINE)
_EARLY_DIGIT = re.compile(r"\D{0,11}\d")
_LABELLED_VALUE = re.compile(
    r"(?:^|(?<= [|·•] ))(?P<label>[^\W\d_](?:[^\W_]| (?=\w)){0,29})"
    r" ?[:：] ?(?!//)(?P<value>(?:(?! [|·•] ).){1,200}?)(?= [|·•] |$)",
    re.MULTILINE,
)

# A row's separators, where its numbers stand, and its labels. Rows with the same one look alike.
Signature = tuple[str, ...]


def row_to_mark(
    rows: Sequence[Row], signatures: Sequence[Signature], answered: Collection[int], held: Mapping[int, str]
) -> int | None:
    """Pick a typical row of the largest kind that is not yet read. `held` has the cause for each held row."""
    if answered:
        kinds = {number: (cause, signatures[number]) for number, cause in held.items() if number not in answered}
        groups = group_alike(kinds)
    else:
        groups = group_alike(dict(enumerate(signatures)))
        # More is learned from a row with every field than from one that lacks some.
        groups.sort(key=lambda group: len(group) * len(signatures[group[0]]) ** 2, reverse=True)
    if not groups:
        return None
    by_length = sorted(groups[0], key=lambda number: len(_first_part(rows[number])))
    return by_length[(len(by_length) - 1) // 2]


def row_signatures(rows: Sequence[Row]) -> list[Signature]:
    """Give each row's signature. It needs no marks, so it does not change while a person is marking."""
    pieces = [_SEPARATOR.split(_first_part(row)[:SEARCHED_LENGTH]) for row in rows]
    labels = [set(_LINE_LABEL.findall(row.parts.get("summary", "")[:SEARCHED_LENGTH])) for row in rows]
    counts: Counter[str] = Counter()
    for row_pieces, row_labels in zip(pieces, labels, strict=True):
        separators = row_pieces[1::2]
        counts.update(row_labels.union(separators))
    common = {sign for sign, count in counts.items() if count >= max(2, LAYOUT_SHARE * len(rows))}
    return [
        (*_outline_pieces(row_pieces, common), *sorted(row_labels & common))
        for row_pieces, row_labels in zip(pieces, labels, strict=True)
    ]


def group_alike(keys: Mapping[int, Hashable]) -> list[list[int]]:
    """Group row numbers by their key, the largest group first."""
    groups = defaultdict(list)
    for number, key in keys.items():
        groups[key].append(number)
    return sorted(groups.values(), key=len, reverse=True)


def propose_marks(row: Row, labels: set[str], language: str | None) -> list[Mark]:
    """Propose labelled values, dates, times and prices, one for each field. A labelled value goes before a bare one."""
    marks = []
    for part, match in _labelled_values(row):
        if match["label"] in labels:
            marks.append(Mark(match["label"].lower(), part, *match.span("value")))
    for part in _PARTS:
        found = find_values(row.parts.get(part, "")[:SEARCHED_LENGTH], language)
        marks += [Mark(value.type, part, value.start, value.end) for value in found]
    chosen: list[Mark] = []
    for mark in marks:
        if mark.text(row).strip() and not any(mark.field == other.field or mark.overlaps(other) for other in chosen):
            chosen.append(mark)
    return chosen


def recurring_labels(rows: Sequence[Row]) -> set[str]:
    """Find the words before a colon that enough rows have for them to be labels."""
    counts: Counter[str] = Counter()
    for row in rows:
        counts.update({match["label"] for _, match in _labelled_values(row)})
    least = min(len(rows), max(2, LABEL_SHARE * len(rows)))
    return {label for label, count in counts.items() if count >= least}


def _first_part(row: Row) -> str:
    return next(iter(row.parts.values()), "")


def _outline_pieces(pieces: list[str], common: set[str]) -> list[str]:
    """Outline a text that was split at its separators: each common one, and whether a number or words follow it."""
    outline = []
    for separator, text in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if not separator or separator in common:
            kind = "9" if _EARLY_DIGIT.match(text) else "a"
            outline.append(separator + kind)
    return outline[:MOST_PIECES]


def _labelled_values(row: Row) -> Iterator[tuple[str, re.Match[str]]]:
    for part in _PARTS:
        text = row.parts.get(part, "")
        if len(text) > SEARCHED_LENGTH:
            # At the end of a line, so that no value is cut short.
            text = text[:SEARCHED_LENGTH].rpartition("\n")[0]
        for match in _LABELLED_VALUE.finditer(text):
            yield part, match
