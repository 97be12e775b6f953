"""A row as the marking screen shows it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crawlers import Extractor, Result
from crawlers.patterns.marks import Mark
from crawlers.stored import to_data


@dataclass(slots=True)
class ShownRow:
    # One of: open (nothing is learned yet), marked, dismissed, read, held.
    state: str = "open"
    marks: list[Mark] = field(default_factory=list)
    guesses: list[Mark] = field(default_factory=list)
    # Marks that one click would add.
    offers: list[Mark] = field(default_factory=list)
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
    return {"columns": list(extractor.types), "questions": questions, "read": len(result.records)}


def add_offers(row: ShownRow, marks: Iterable[Mark]) -> None:
    for mark in marks:
        if not any(
            mark.field == other.field or mark.overlaps(other) for other in [*row.marks, *row.guesses, *row.offers]
        ):
            row.offers.append(mark)
