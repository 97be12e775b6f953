"""What an extractor gives: the records, the rows that need a person, and those that are left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from crawlers.formats import LeftOut, Row
from crawlers.immutable import immutable
from crawlers.list_fields import with_real_lists
from crawlers.patterns.checks import Doubt
from crawlers.patterns.marks import Mark
from crawlers.values import Question


@immutable
class Record:
    row: int
    text: dict[str, str]
    # The normal forms. Like its text, a list has one item a line.
    forms: dict[str, str]
    link: str | None
    image: str | None
    # A list has one for each item.
    marks: tuple[Mark, ...]
    # The fields that are lists, whether or not this record has them.
    many: tuple[str, ...] = ()
    # By list: where each item begins in the text of the row, or in that of the record's own page if it is from there.
    positions: dict[str, tuple[int, ...]] = field(default_factory=dict)
    # If it is one of several that its row gives for the items of a list: that row, without the other items.
    item_row: Row | None = None
    # The badges on its own page that state a status of the whole record.
    notices: tuple[str, ...] = ()

    @property
    def values(self) -> dict[str, str | list[str]]:
        return with_real_lists(self.forms, self.many)


@dataclass(frozen=True, slots=True)
class Held:
    """A row that needs a person. `text` and `marks` are the best guess, and empty for a row that was not read."""

    row: int
    reason: str
    cause: str
    text: dict[str, str]
    marks: tuple[Mark, ...]
    # If it waits only for values: the fields that are in doubt, and its record without their normal forms.
    doubted: frozenset[str] = frozenset()
    record: Record | None = None
    # If it was not cut for certain: the field that the doubt is about, if it is about one.
    field: str = ""


@dataclass(frozen=True, slots=True)
class Result:
    records: list[Record]
    held: list[Held]
    # By field: what is now known of how its values are written, and what a person could settle.
    settled: dict[str, dict[str, str]]
    questions: dict[str, Question]
    # What the records' row numbers count: a feed's rows, or those that were found on a page.
    rows: list[Row]
    # By row: why a record is published without the fields of its own page.
    unread_details: dict[int, str] = field(default_factory=dict)
    # The held rows that fit the marks, and wait only for the answer to a question.
    unanswered: frozenset[int] = frozenset()
    left_out: list[LeftOut] = field(default_factory=list)
    # What was read from the rows that rules leave out, and how many records each rule has skipped or changed.
    skipped: list[Record] = field(default_factory=list)
    touched_by_rule: tuple[int, ...] = ()

    @property
    def counted(self) -> set[int]:
        """The rows that are not known to be no records."""
        return {record.row for record in self.records} | {held.row for held in self.held}

    @property
    def rows_read(self) -> int:
        """How many rows have a record. A row can have several."""
        return len({record.row for record in self.records})

    def holding(self, doubts: Mapping[int, Doubt]) -> Self:
        """Hold these rows, whatever was read from them."""
        read: list[Record | Held] = [*self.records, *self.held]
        held = [_hold(found.row, doubts[found.row], found.text, found.marks) for found in read if found.row in doubts]
        held += [found for found in self.held if found.row not in doubts]
        return replace(
            self,
            records=[record for record in self.records if record.row not in doubts],
            held=held,
            unread_details={row: reason for row, reason in self.unread_details.items() if row not in doubts},
        )


def _hold(row: int, doubt: Doubt, text: dict[str, str], marks: tuple[Mark, ...]) -> Held:
    return Held(row, doubt.reason, doubt.cause, text, marks)
