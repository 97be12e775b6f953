"""Turns the examples of a definition, which quote their text, into marks at exact places."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import nsmallest
from itertools import pairwise, takewhile
from typing import Any

from crawlers.formats import Document, Page, Row
from crawlers.patterns.marks import Example, Mark, MarkError, check_mark_count, quote
from crawlers.patterns.tokens import splits_token

MOST_TRIED = 30
MOST_NEAR = 12
PAGE = "page"
PART_DISTANCE = 10**9

# A way to lay an example's quotes on a row, as (rank, width, marks).
_Placement = tuple[int, int, tuple[Mark, ...]]


@dataclass(frozen=True, slots=True)
class _Quote:
    field: str
    text: str
    before: str = ""
    after: str = ""
    part: str | None = None


@dataclass(frozen=True, slots=True)
class _Occurrence:
    mark: Mark
    # Lower is better: agreement with the hints, then standing as whole words.
    rank: int
    position: int


def resolve_examples(document: Document, examples: Sequence[Mapping[str, Any]]) -> list[Example]:
    resolved: list[Example] = []
    for number, example in enumerate(examples, 1):
        with _numbered(number):
            resolved.append(_resolve(document, example, taken=[done.row for done in resolved]))
    return resolved


def resolve_page_examples(page: Page, examples: Sequence[Mapping[str, Any]]) -> tuple[list[Example], list[Mark]]:
    """Each record on the page, and a mark in each row that is not a record."""
    row, records, dismissed = Row({PAGE: page.text}), list[Example](), list[Mark]()
    for number, example in enumerate(examples, 1):
        with _numbered(number):
            quotes = _quotes_of(example)
            if not quotes and "text" not in example:
                raise MarkError('It has no marks, so it needs "text" from the row that is not a record.')
            wanted = [replace(found, part=None) for found in quotes or _quotes_of({"marks": {"text": example["text"]}})]
            if not wanted:
                raise MarkError('Its "text" is empty.')
            placements = _placements(row, wanted)
            if not placements:
                raise MarkError(_why_not_placed([row], wanted, None))
            _, _, marks = min(placements, key=lambda placement: _closeness_on(page, placement))
            if quotes:
                records.append(Example(row, marks, unknown_fields(example)))
            else:
                dismissed += marks
    return records, dismissed


def _closeness_on(page: Page, placement: _Placement) -> tuple[int, int, int, bool]:
    """Marks in one element are closer than marks in two: the end of the row above may well be nearer in the text."""
    rank, width, marks = placement
    around = page.around(min(mark.start for mark in marks), max(mark.end for mark in marks))
    is_out_of_order = any(first.start > second.start for first, second in pairwise(marks))
    size = around.end - around.start if len(marks) > 1 else 0
    return rank, size, width, is_out_of_order


@contextmanager
def _numbered(number: int) -> Iterator[None]:
    try:
        yield
    except MarkError as error:
        raise MarkError(f"Example {number}: {error}") from None


def _quotes_of(example: Any) -> list[_Quote]:
    if not isinstance(example, Mapping) or not isinstance(example.get("marks"), Mapping):
        raise MarkError('It needs "marks", such as {"marks": {"title": "The Lanterns"}}.')
    quotes = [found for field, given in example["marks"].items() for found in _parse_quotes(field, given)]
    # Before they are placed, which takes far longer.
    check_mark_count(len(quotes))
    return quotes


def _resolve(document: Document, example: Mapping[str, Any], taken: list[Row]) -> Example:
    quotes = _quotes_of(example)
    rows = _rows_meant(document, example.get("row"))
    if not quotes:
        if example.get("row") is None:
            raise MarkError('It has no marks, so it needs "row" to say which row is not a record.')
        return Example(rows[0], ())
    placed = [(placement, row) for row in rows if (placement := _place(row, quotes))]
    if not placed:
        raise MarkError(_why_not_placed(rows, quotes, example.get("row")))
    (_, _, marks), row = min(placed, key=lambda pair: (pair[0][0], pair[1] in taken, pair[0][1]))
    return Example(row, marks, unknown_fields(example))


def unknown_fields(example: Mapping[str, Any]) -> frozenset[str]:
    """The fields that an example says nothing about. Any other that it leaves out is absent from its row."""
    names = example.get("unknown", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise MarkError('"unknown" must be a list of field names, such as ["city"].')
    return frozenset(names)


def _rows_meant(document: Document, number: Any) -> list[Row]:
    if number is None:
        return document.rows
    if type(number) is not int:
        raise MarkError(f'"row" is {number!r}, but must be a whole number, without quotes.')
    if not 0 <= number < len(document.rows):
        raise MarkError(f"There is no row {number!r}: the source has {len(document.rows)} rows, counted from 0.")
    return [document.rows[number]]


def _parse_quotes(field: str, given: Any) -> Iterator[_Quote]:
    for piece in given if isinstance(given, list) else [given]:
        keys = {"text": piece} if isinstance(piece, str) else piece
        if not isinstance(keys, Mapping) or not isinstance(keys.get("text"), str) or not keys["text"].strip():
            raise MarkError(f"The mark for {quote(field)} must be the marked text, in quotes.")
        hints = {key: keys[key] for key in ("before", "after", "part") if keys.get(key) is not None}
        if not all(isinstance(hint, str) for hint in hints.values()):
            raise MarkError(f'"before", "after" and "part" of the mark for {quote(field)} must be text.')
        yield _Quote(field, keys["text"], **hints)


def _squeeze(text: str) -> str:
    """Text without white space, and with accents in one form whichever way an editor saved them."""
    return unicodedata.normalize("NFD", "".join(text.split()))


@lru_cache(maxsize=8)
def _offsets(text: str) -> list[int]:
    """Where in the text each character of its squeezed form comes from."""
    return [offset for offset, character in enumerate(text) for _ in _squeeze(character)]


def _occurrences(row: Row, wanted: _Quote) -> list[_Occurrence]:
    needle, before, after = _squeeze(wanted.text), _squeeze(wanted.before)[::-1], _squeeze(wanted.after)
    found = []
    for number, (part, text) in enumerate(row.parts.items()):
        squeezed = _squeeze(text) if wanted.part in (None, part) else ""
        at = squeezed.find(needle)
        while at >= 0:
            past = at + len(needle)
            start, end = _offsets(text)[at], _offsets(text)[past - 1] + 1
            agreement = _agreement(before, squeezed[max(0, at - len(before)) : at][::-1])
            agreement += _agreement(after, squeezed[past : past + len(after)])
            rank = splits_token(text, start) + splits_token(text, end) - 3 * agreement
            found.append(_Occurrence(Mark(wanted.field, part, start, end), rank, number * PART_DISTANCE + start))
            at = squeezed.find(needle, at + 1)
    return sorted(found, key=lambda occurrence: occurrence.rank)


def _agreement(hint: str, text: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, hint, text)))


def _place(row: Row, quotes: list[_Quote]) -> _Placement | None:
    """The best way to lay all the quotes on the row."""
    return min(_placements(row, quotes), key=lambda placement: placement[:2], default=None)


def _placements(row: Row, quotes: list[_Quote]) -> list[_Placement]:
    choices = []
    for wanted in quotes:
        choices.append(_occurrences(row, wanted))
        if not choices[-1]:
            return []
    placements = []
    # Around each place of the rarest quote, only the nearest places of the others matter.
    for anchor in min(map(_best_ranked, choices), key=len)[:MOST_TRIED]:
        near = [nsmallest(MOST_NEAR, c, key=lambda f: (f.rank, abs(f.position - anchor.position))) for c in choices]
        edges = sorted({found.position for choice in near for found in _best_ranked(choice)})
        if all(len(choice) == 1 for choice in near):
            del edges[1:]
        placements += [placement for edge in edges if (placement := _place_from(edge, near))]
    return placements


def _best_ranked(choice: list[_Occurrence]) -> list[_Occurrence]:
    return [found for found in choice if found.rank == choice[0].rank]


def _place_from(edge: int, choices: list[list[_Occurrence]]) -> _Placement | None:
    """Gives each quote its best free occurrence, the nearest after `edge` among equals."""
    chosen: dict[int, _Occurrence] = {}
    for index in sorted(range(len(choices)), key=lambda index: len(choices[index])):
        free = [found for found in choices[index] if not any(found.mark.overlaps(c.mark) for c in chosen.values())]
        if not free:
            return None
        chosen[index] = min(free, key=lambda found: (found.rank, found.position < edge, abs(found.position - edge)))
    placed = [chosen[index] for index in range(len(choices))]
    width = max(f.position + f.mark.end - f.mark.start for f in placed) - min(f.position for f in placed)
    return sum(found.rank for found in placed), width, tuple(found.mark for found in placed)


def _why_not_placed(rows: list[Row], quotes: list[_Quote], number: int | None) -> str:
    for wanted in quotes:
        if not any(_occurrences(row, wanted) for row in rows):
            place = "the source" if number is None else f"row {number}"
            place = f"the {wanted.part} of {place}" if wanted.part else place
            return f"The text {quote(wanted.text, 200)}, marked as {wanted.field}, is not in {place}."
    texts = ", ".join(quote(wanted.text) for wanted in quotes)
    if any(all(_occurrences(row, wanted) for wanted in quotes) for row in rows):
        return f"The marks {texts} overlap. Each stretch of text can belong to one field only."
    return f"No single row holds all of {texts}. An example is one record."
