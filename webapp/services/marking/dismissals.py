"""The rows that are left out as not records or as copies, as the marking screen lists them, each with its way back."""

from dataclasses import dataclass
from typing import Any

from crawlers import Result, Row
from crawlers.data_fields import first_text
from crawlers.serialization import to_data
from crawlers.training import TrainingExample
from webapp.services.marking.rows import FeedRows, PageRows, ShownRow

LONGEST_TEXT = 200
MARKED_SO = "You marked it as not a record."


@dataclass(frozen=True, slots=True)
class DismissedRow:
    text: str
    reason: str
    # Its number among the rows that are shown, if it is one of them.
    row: int | None
    # What the script sends to make it a record again. None if its fields have to be marked for that.
    way_back: dict[str, Any] | None


def describe_dismissals(shown: FeedRows | PageRows, result: Result | None) -> dict[str, Any]:
    """Call it once the rows show what the person has said about them."""
    dismissed = _on_page(shown) if isinstance(shown, PageRows) else _in_feed(shown)
    left_out = result.left_out if result else []
    copies = [DismissedRow(row.text[:LONGEST_TEXT], row.reason, None, None) for row in left_out if row.cause == "copy"]
    return {"dismissed": dismissed, "copies": copies}


def _in_feed(shown: FeedRows) -> list[DismissedRow]:
    dismissed = [
        DismissedRow(_start_of(shown.document.rows[number]), MARKED_SO, number, {"action": "clear", "row": number})
        for number, row in enumerate(shown.rows)
        if row.state == "dismissed"
    ]
    # A table's titles, totals and notes.
    for row in shown.training_set.sample.left_out:
        dismissed.append(DismissedRow(row.text[:LONGEST_TEXT], row.reason, None, None))
    return dismissed


def _on_page(shown: PageRows) -> list[DismissedRow]:
    training_set = shown.training_set
    dismissals = [example for example in training_set.examples_of(shown.is_detail) if not example.marks]
    dismissed = []
    for number, (row, text) in enumerate(zip(shown.rows, shown.texts(), strict=True)):
        if row.state == "dismissed":
            reason, way_back = _explain(shown, row, dismissals)
            dismissed.append(DismissedRow(_start_of(text), reason, number, way_back))
    for example in dismissals:
        # A schema.org record has no place on the page.
        if isinstance(example.marked_on, Row):
            way_back = {"action": "clear", **training_set.reference_to(example.marked_on)}
            dismissed.append(DismissedRow(_start_of(example.marked_on), MARKED_SO, None, way_back))
    return dismissed


def _explain(shown: PageRows, row: ShownRow, dismissals: list[TrainingExample]) -> tuple[str, dict[str, Any] | None]:
    """Give the reason and the way back. A row that is only like a dismissed one comes back by being marked."""
    about = {"copy": shown.number, "place": row.place}
    if any(example.is_about(shown.snapshot, row.place) for example in dismissals):
        return MARKED_SO, {"action": "clear", **about}
    if not row.guesses:
        return f"{row.reason} If it is a record, mark its fields.", None
    return row.reason, {"action": "mark", **about, "marks": [], "guesses": to_data(row.guesses)}


def _start_of(row: Row) -> str:
    return first_text(row)[:LONGEST_TEXT]
