"""The learned extractor, and what it makes of a document."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

from crawlers.errors import FieldmarkError
from crawlers.formats import Document, Row
from crawlers.pages.described import is_dismissed, joined_rows, rows_with_status_and_offsets
from crawlers.pages.layout import Layout, as_rows
from crawlers.pages.next_link import NextLink
from crawlers.patterns.checks import Doubt
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.marks import Mark, texts_by_field
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.serialization import from_data, to_data
from crawlers.values import Column, Question, read_column
from crawlers.values.context import DATE_TYPES, FieldText, add_offset, build_context, find_day
from crawlers.values.locales import load_time_zone
from crawlers.values.parsing import ANSWERS

# Format 1 kept the weights of the graph in a table beside it.
FORMAT = 2

# By row number and text: the normal form that was published for it.
Earlier = Mapping[int, Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Record:
    row: int
    text: dict[str, str]
    values: dict[str, str]
    link: str | None
    image: str | None
    marks: tuple[Mark, ...]


@dataclass(frozen=True, slots=True)
class Held:
    """A row that needs a person. `text` and `marks` are the best guess, and empty for a row that was not read."""

    row: int
    reason: str
    cause: str
    text: dict[str, str]
    marks: tuple[Mark, ...]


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

    @property
    def counted(self) -> set[int]:
        """The rows that are not known to be no records."""
        return {record.row for record in self.records} | {held.row for held in self.held}

    def holding(self, doubts: Mapping[int, Doubt]) -> Self:
        """With these rows held, whatever was read from them."""
        read: list[Record | Held] = [*self.records, *self.held]
        held = [
            Held(r.row, doubts[r.row].reason, doubts[r.row].cause, r.text, r.marks) for r in read if r.row in doubts
        ]
        return replace(
            self,
            records=[record for record in self.records if record.row not in doubts],
            held=[*held, *(found for found in self.held if found.row not in doubts)],
            unread_details={row: reason for row, reason in self.unread_details.items() if row not in doubts},
        )


@dataclass(frozen=True)
class Extractor:
    patterns: Patterns
    # Every field, in order, with its type.
    types: dict[str, str]
    language: str | None = None
    timezone: str | None = None
    settled: dict[str, dict[str, str]] = field(default_factory=dict)
    # For a page that was marked.
    layout: Layout | None = None
    next_link: NextLink | None = None
    # Reads the page that a record links to.
    detail: "Extractor | None" = None
    # The parts of a row that are fields as they stand, beside the marked ones. A mark goes before a part.
    own_fields: tuple[str, ...] = ()
    # Whether rows are records whatever the marks find in them, as a calendar's are.
    has_finished_rows: bool = False
    # Whether a page's rows, though the marks alone find them, take a status and offsets from its schema.org records.
    takes_status_and_offsets: bool = False

    @property
    def marked_types(self) -> dict[str, str]:
        """The fields that depend on the patterns. With nothing marked, all of them."""
        marked = {slot.field for slot in self.patterns.fields}
        return {name: type for name, type in self.types.items() if name in marked or name not in self.own_fields}

    @property
    def all_types(self) -> dict[str, str]:
        return {**self.types, **(self.detail.types if self.detail else {})}

    def in_rows(self, document: Document) -> Document:
        """The document with a page cut up into rows. Anything else is in rows already."""
        if self.layout is None or document.page is None:
            return replace(document, page=None)
        if self.has_finished_rows:
            rows = joined_rows(document, self.layout, has_title="title" in self.marked_types)
        elif self.takes_status_and_offsets:
            rows = rows_with_status_and_offsets(document, self.layout)
        else:
            rows = as_rows(document.page, self.layout.find(document.page))
        return replace(document, rows=rows, page=None, fields={})

    def resumed(self, timezone: str, settled: dict[str, dict[str, str]]) -> Self:
        """With what later runs have settled."""
        detail = self.detail and self.detail.resumed(timezone, settled)
        return replace(self, timezone=timezone, settled={**self.settled, **settled}, detail=detail)

    def keeps_years_of(self, old: "Extractor", name: str) -> bool:
        """Whether the years that `old` gave a field still stand. They do unless a person has changed their answer."""
        answers = {extractor.settled.get(name, {}).get("years") for extractor in (old, self)}
        return len(answers.intersection(ANSWERS["years"])) < 2

    def extract(
        self, document: Document, details: Mapping[int, Row] | None = None, earlier: Earlier | None = None
    ) -> Result:
        """`details` has the cells of the rows' own pages, by row number. A date keeps its year from `earlier`."""
        result = self._extract(self.in_rows(document), earlier or {}, {})
        return self.with_details(result, document, details or {}, earlier)

    def with_details(
        self, result: Result, document: Document, details: Mapping[int, Row], earlier: Earlier | None = None
    ) -> Result:
        if not (self.detail and details):
            return result
        numbers = [record.row for record in result.records if record.row in details]
        listed = {record.row: find_day(record.values, self.types, "") for record in result.records}
        extra = self.detail._extract(
            replace(document, rows=[details[number] for number in numbers], page=None),
            {place: earlier[number] for place, number in enumerate(numbers) if earlier and number in earlier},
            {place: day for place, number in enumerate(numbers) if (day := listed[number])},
        )
        joined = {numbers[record.row]: record for record in extra.records}
        records = [_joined(record, joined.get(record.row)) for record in result.records]
        if not DATE_TYPES.isdisjoint(self.detail.types.values()):
            records = [self._with_offsets_of_day(record, result, document) for record in records]
        return replace(
            result,
            records=records,
            settled=result.settled | extra.settled,
            questions=result.questions | extra.questions,
            unread_details={
                numbers[held.row]: f"The record's own page was not read. {held.reason}" for held in extra.held
            },
        )

    def _with_offsets_of_day(self, record: Record, result: Result, document: Document) -> Record:
        """A time such as "8 pm ET" is read again once the record's own page has given its date."""
        values = dict(record.values)
        for name in self.types.keys() & record.values.keys():
            is_from_list = self.detail is None or name not in self.detail.types
            if self.types[name] != "time" or not is_from_list or find_day(record.values, self.types, name):
                continue
            marks = [mark for mark in record.marks if mark.field == name]
            day = find_day(record.values, self.all_types, name)
            cell = FieldText(result.rows[record.row], record.text[name], marks, day, None)
            resumed = replace(self, settled=result.settled)
            values[name] = resumed._read_column(name, [cell], document).values[0] or values[name]
        return replace(record, values=values)

    def _read_column(self, name: str, cells: list[FieldText], document: Document) -> Column:
        type, zone = self.types[name], load_time_zone(self.timezone or "UTC")
        return read_column(
            [cell.text for cell in cells],
            type,
            language=self.language or document.language,
            todays=[(cell.row.fetched_at or document.fetched_at).astimezone(zone).date() for cell in cells],
            settled=self.settled.get(name, {}),
            contexts=[build_context(cell, type, zone) for cell in cells],
            zone=zone,
            title=document.title,
        )

    def _extract(self, document: Document, earlier: Earlier, days: Mapping[int, date]) -> Result:
        """`days` has the dates of rows that state none themselves."""
        cuts = self._cut(document)
        texts = {number: self._texts(document.rows[number], cut) for number, cut in cuts.items()}
        doubts = {number: cut.doubt for number, cut in cuts.items() if cut.doubt}
        # A guess is no evidence for how a column is written.
        values: dict[int, dict[str, str]] = {number: {} for number in cuts if number not in doubts}
        settled, questions, unanswered = dict(self.settled), {}, set[int]()
        # Times come last, since the offset of "8 pm ET" depends on the row's date.
        for name, type in sorted(self.types.items(), key=lambda item: item[1] == "time"):
            numbers = [number for number in values if name in texts[number]]
            if type == "text":
                for number in numbers:
                    values[number][name] = texts[number][name]
                continue
            cells = []
            for number in numbers:
                text = texts[number][name]
                marks = [mark for mark in cuts[number].marks if mark.field == name]
                day = (find_day(values[number], self.types, name) or days.get(number)) if type == "time" else None
                before = earlier[number].get(text) if number in earlier else None
                cells.append(FieldText(document.rows[number], text, marks, day, before))
            column = self._read_column(name, cells, document)
            for index, (number, cell, value) in enumerate(zip(numbers, cells, column.values, strict=True)):
                if value is not None:
                    if cell.row.offsets:
                        value = add_offset(value, cell.row, [mark.part for mark in cell.marks] or [name])
                    values[number][name] = value
                elif index in column.unanswered or (index in column.doubts and not self.is_marked(cell.row)):
                    doubts.setdefault(number, Doubt("value", column.doubts[index]))
            unanswered.update(numbers[index] for index in column.unanswered)
            settled[name] = column.settled
            if column.question:
                questions[name] = column.question

        records, held = [], []
        for number, cut in cuts.items():
            row = document.rows[number]
            if doubt := doubts.get(number):
                held.append(Held(number, doubt.reason, doubt.cause, texts[number], cut.marks))
            else:
                records.append(Record(number, texts[number], values[number], row.link, row.image, cut.marks))
        settled = {name: known for name, known in settled.items() if known}
        return Result(records, held, settled, questions, document.rows, unanswered=frozenset(unanswered))

    @cached_property
    def cutter(self) -> Cutter:
        return Cutter(self.patterns)

    def _cut(self, document: Document) -> dict[int, Cut]:
        cuts = self.cutter.cut(document.rows)
        if self.has_finished_rows or not self.patterns.fields:
            return self._finished(document.rows, cuts)
        return cuts

    def _finished(self, rows: list[Row], cuts: dict[int, Cut]) -> dict[int, Cut]:
        """A finished record in which the marks find nothing is published without their fields."""
        finished = {}
        for number, cut in cuts.items():
            row = rows[number]
            if is_dismissed(row, self.patterns):
                continue
            if not cut.marks and self._texts(row, cut):
                cut = Cut((), Doubt("missing", row.doubt) if row.doubt else None)
            finished[number] = cut
        return finished

    def _texts(self, row: Row, cut: Cut) -> dict[str, str]:
        if self.patterns.fields:
            texts = {name: row.parts.get(name, "") for name in self.own_fields} | texts_by_field(row, cut.marks)
        else:
            texts = {**row.parts, "published": row.published or ""}
        return {name: texts[name] for name in self.types if texts.get(name)}

    def is_marked(self, row: Row) -> bool:
        return fingerprint(row, self.patterns.parts) in self.patterns.pinned

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **self._to_data()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            data = json.loads(text)
            if data["format"] > FORMAT:
                raise FieldmarkError("These patterns were made by a newer Fieldmark. Upgrade to use them.")
            return cls._from_data(data, data["format"])
        except (ValueError, LookupError, TypeError):
            raise FieldmarkError("This is not a stored Fieldmark extractor.") from None

    def _to_data(self) -> dict[str, Any]:
        plain = {
            name: to_data(getattr(self, name))
            for name in ("types", "language", "timezone", "settled", "layout", "next_link")
        }
        plain |= {"own_fields": list(self.own_fields), "has_finished_rows": self.has_finished_rows}
        plain["takes_status_and_offsets"] = self.takes_status_and_offsets
        return {**plain, **self.patterns.to_data(), "detail": self.detail and self.detail._to_data()}

    @classmethod
    def _from_data(cls, data: dict[str, Any], format: int) -> Self:
        plain = {name: data[name] for name in ("types", "language", "timezone", "settled")}
        return cls(
            Patterns.from_data(data, format),
            layout=from_data(Layout, data["layout"]),
            next_link=from_data(NextLink, data["next_link"]),
            detail=data["detail"] and cls._from_data(data["detail"], format),
            own_fields=tuple(data.get("own_fields", ())),
            has_finished_rows=data.get("has_finished_rows", False),
            takes_status_and_offsets=data.get("takes_status_and_offsets", False),
            **plain,
        )


def _joined(record: Record, detail: Record | None) -> Record:
    if detail is None:
        return record
    values = {name: value for name, value in record.values.items() if name not in detail.text}
    return replace(record, text=record.text | detail.text, values=values | detail.values)
