"""A row as the marking screen shows it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crawlers import Extractor, Result
from crawlers.patterns.marks import Mark
from crawlers.serialization import to_data


@dataclass(slots=True)
class ShownRow:
    # One of: open (nothing is learned yet), marked, dismissed, read, held.
    state: str = "open"
    marks: list[Mark] = field(default_factory=list)
    guesses: list[Mark] = field(default_factory=list)
    # Marks that one click would add.
    offers: list[Mark] = field(default_factory=list)
    # The fields that were added after it was marked, and that were not found in it.
    unknown: list[str] = field(default_factory=list)
    text: dict[str, str] | None = None
    values: dict[str, str] | None = None
    cause: str = ""
    reason: str = ""
    link: str | None = None
    place: tuple[int, int] | None = None


def show_result(rows: list[ShownRow], result: Result, extractor: Extractor) -> dict[str, Any]:
    for record in result.records:
        row = rows[record.row]
        row.state, row.guesses, row.text, row.values = "read", list(record.marks), record.text, record.values
    for held in result.held:
        row = rows[held.row]
        row.state, row.guesses, row.cause, row.reason = "held", list(held.marks), held.cause, held.reason
    questions = [{"field": name, **to_data(question)} for name, question in result.questions.items()]
    return {
        "columns": list(extractor.types),
        "questions": questions,
        "read": len(result.records),
        "filled": count_filled(result, extractor),
    }


def count_filled(result: Result, extractor: Extractor) -> dict[str, int]:
    """For each field, how many of the records have it."""
    return {name: sum(name in record.text for record in result.records) for name in extractor.types}


def show_marks(row: ShownRow, marks: Iterable[Mark], unknown: Iterable[str]) -> None:
    """What was read for a field that is newer than its marks stays a guess."""
    row.state, row.marks, newer = "marked", list(marks), set(unknown)
    row.guesses = [guess for guess in row.guesses if guess.field in newer and not any(map(guess.overlaps, row.marks))]
    row.unknown = sorted(newer - {guess.field for guess in row.guesses})


def add_offers(row: ShownRow, marks: Iterable[Mark]) -> None:
    for mark in marks:
        if not any(
            mark.field == other.field or mark.overlaps(other) for other in [*row.marks, *row.guesses, *row.offers]
        ):
            row.offers.append(mark)
