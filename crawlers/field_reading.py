"""Cuts rows into fields, and gives those their normal forms. It is the same for the rows of every kind of source."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, tzinfo
from functools import cached_property, partial
from zoneinfo import ZoneInfo

from crawlers.attributes.choice import AttributeFields
from crawlers.built_links.templates import LinkTemplate
from crawlers.data_marks.unmarked import texts_of_parts
from crawlers.data_marks.views import PartView, ViewCutter
from crawlers.for_each import item_positions
from crawlers.formats import Document, LeftOut, Row
from crawlers.list_fields import split_items
from crawlers.month_headings import with_months_from_headings
from crawlers.pages.described import is_dismissed
from crawlers.patterns.as_seen import cut_as_seen
from crawlers.patterns.checks import Doubt
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.dafsa import Node
from crawlers.patterns.list_cutting import ListCutter, with_parts_split
from crawlers.patterns.marks import Mark, quote, texts_by_field
from crawlers.patterns.model import Patterns
from crawlers.results import Held, Record, Result
from crawlers.rules import Rule
from crawlers.rules.cutting import CutRows, cut_around_notices, cut_with_replacements
from crawlers.values import Column, read_column
from crawlers.values.context import DATE_TYPES, FieldText, add_offset, build_contexts, find_day
from crawlers.values.exact import MOMENTS, TIMED, read_exact_column
from crawlers.values.list_columns import item_texts, read_lists
from crawlers.values.locales import load_time_zone
from crawlers.values.stated import MomentReader
from crawlers.visible.descriptions import visible_row

# Seconds or milliseconds since 1970, for the years 2001 to 2033. A later one looks like a date and an hour.
_UNIX_TIME = re.compile(r"(1[0-9]{9})(?:[0-9]{3})?")
_MOMENT_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M", "datetime": "%Y-%m-%dT%H:%M%z"}

DISMISSED = "It was marked as not a record."

# By row number and text: the normal form that was published for it.
Earlier = Mapping[int, Mapping[str, str]]


@dataclass(slots=True)
class _ReadRow:
    """A row on its way to a record."""

    row: Row
    marks: tuple[Mark, ...]
    text: dict[str, str]
    # About how it was cut.
    doubt: Doubt | None
    # By text: the normal form that was published for it.
    earlier: Mapping[str, str]
    # Its date, if it states none itself.
    day: date | None
    forms: dict[str, str] = field(default_factory=dict)
    # By field: why its value needs a person.
    value_doubts: dict[str, str] = field(default_factory=dict)
    is_unanswered: bool = False


@dataclass(frozen=True)
class FieldReader:
    """The part of an extractor that reads rows."""

    patterns: Patterns
    # Every field, in order, with its type.
    types: dict[str, str]
    language: str | None = None
    timezone: str | None = None
    settled: dict[str, dict[str, str]] = field(default_factory=dict)
    # The parts of a row that are fields as they stand, beside the marked ones. A mark goes before a part.
    own_fields: tuple[str, ...] = ()
    # Whether rows are records whatever the marks find in them, as a calendar's are.
    has_finished_rows: bool = False
    # Whether a feed's descriptions are cut as they are seen. They are not if a field is for hidden or struck text.
    cuts_as_seen: bool = False
    # The fields that are lists, also those of the records' own pages.
    many: tuple[str, ...] = ()
    # The fields that are links, pictures and attributes.
    attributes: AttributeFields = field(default_factory=AttributeFields)
    # The link fields that are built from other fields.
    built_links: dict[str, LinkTemplate] = field(default_factory=dict)
    # The link field that gives records their link, in place of the row's own.
    own_page: str = ""
    # Whether rows are cut as if they lacked notices such as "Sold out", from which a rule takes a status.
    reads_notices: bool = False
    # For data: how the patterns see a row's parts, and by field the parts that are read while nothing is marked.
    part_views: dict[str, PartView] = field(default_factory=dict)
    unmarked_parts: dict[str, str] = field(default_factory=dict)

    def read_rows(
        self, document: Document, earlier: Earlier, days: Mapping[int, date], rules: Sequence[Rule]
    ) -> Result:
        """Cut each row, and then read each field down all rows. `days` has the dates of rows that state none."""
        rows = document.rows
        read = {}
        for number, cut in self._cut_rows(rows, rules).items():
            row = rows[number]
            if self.attributes:
                cut = self._with_attributes(row, cut)
            text = self._field_texts(row, cut)
            text |= self._dates_under_months(row, cut, text, self.language or document.language)
            read[number] = _ReadRow(row, cut.marks, text, cut.doubt, earlier.get(number, {}), days.get(number))

        # A guess is no evidence for how a column is written.
        sure = [one for one in read.values() if not one.doubt]
        columns = {}
        # Times come last, since the offset of "8 pm ET" depends on the row's date.
        for name in sorted(self.types, key=lambda name: self.types[name] == "time"):
            with_field = [one for one in sure if name in one.text]
            if self.types[name] == "text":
                for one in with_field:
                    one.forms[name] = one.text[name]
            else:
                columns[name] = self._read_values(name, with_field, document)
        for name, template in self.built_links.items():
            for one in sure:
                address = template.build(one.text, one.forms, self.many)
                if address:
                    one.text[name] = one.forms[name] = address

        found = [self._as_record_or_held(number, one) for number, one in read.items()]
        settled = self.settled | {name: column.settled for name, column in columns.items()}
        dismissed = [
            LeftOut.of_row("dismissed", DISMISSED, row, number) for number, row in enumerate(rows) if number not in read
        ]
        return Result(
            records=[one for one in found if isinstance(one, Record)],
            held=[one for one in found if isinstance(one, Held)],
            settled={name: known for name, known in settled.items() if known},
            questions={name: column.question for name, column in columns.items() if column.question},
            rows=rows,
            unanswered=frozenset(number for number, one in read.items() if one.is_unanswered),
            left_out=[*document.left_out, *dismissed],
        )

    @property
    def zone(self) -> ZoneInfo:
        return load_time_zone(self.timezone or "UTC")

    @cached_property
    def cutter(self) -> Cutter:
        cutter = ListCutter(self.patterns) if self.many else Cutter(self.patterns)
        if self.part_views:
            return ViewCutter(cutter, self.part_views, self.many)
        return cutter

    @property
    def has_marks(self) -> bool:
        return bool(self.patterns.fields or self.attributes)

    def is_marked(self, row: Row) -> bool:
        if self.cuts_as_seen:
            row = visible_row(row)
        return self.cutter.is_marked(row)

    def node_lists(self, row: Row) -> list[tuple[Node, ...]]:
        """Give the words of the graph that read a row."""
        if self.cuts_as_seen:
            row = visible_row(row)
        return self.cutter.node_lists(row)

    def _read_values(self, name: str, rows: list[_ReadRow], document: Document) -> Column:
        """Read a typed field as one column, and give each row its normal form or a doubt."""
        lists = [self._texts_to_read(name, one, document) for one in rows]
        reader = self
        if rows and self._shares_a_value_with_a_time(name, rows[0]):
            reader = replace(self, settled=self.settled | {name: self.settled.get(name, {}) | {MOMENTS: TIMED}})
        column = read_lists(lists, self.types[name], partial(reader.read_field, name, document))
        values = enumerate(column.values)
        for one, cells in zip(rows, lists, strict=True):
            forms = []
            for cell, (index, value) in zip(cells, values, strict=False):
                if index in column.unanswered:
                    one.is_unanswered = True
                if value is not None:
                    forms.append(_with_stated_offset(value, cell, name))
                    continue
                reason = self._reason_to_hold(name, cell, column, index)
                if reason:
                    one.value_doubts.setdefault(name, reason)
                else:
                    # A marked row is published with such an item, and the others keep their normal forms.
                    forms.append("")
            if len(forms) == len(cells) and any(forms):
                one.forms[name] = "\n".join(forms)
        return column

    def _shares_a_value_with_a_time(self, name: str, read: _ReadRow) -> bool:
        if not read.row.is_data or self.types[name] != "date":
            return False
        with_times = {mark.part for mark in read.marks if self.types.get(mark.field) == "time"}
        return any(mark.field == name and mark.part in with_times for mark in read.marks)

    def _texts_to_read(self, name: str, read: _ReadRow, document: Document) -> list[FieldText]:
        """Give a field's text, or those of its items."""
        text = read.text[name]
        marks = [mark for mark in read.marks if mark.field == name]
        day = None
        if self.types[name] == "time":
            day = find_day(read.forms, self.types, name) or read.day
        whole = FieldText(read.row, text, marks, day, read.earlier.get(text))
        if name in self.many:
            return item_texts(whole, self.types[name], self.language or document.language)
        return [whole]

    def _as_record_or_held(self, number: int, read: _ReadRow) -> Record | Held:
        if read.doubt:
            return Held(number, read.doubt.reason, read.doubt.cause, read.text, read.marks, field=read.doubt.field)
        positions = item_positions(read.row, read.marks, self.many)
        for name, template in self.built_links.items():
            # A built link stands where the item does that it is built from.
            for source in filter(positions.__contains__, template.fields):
                positions[name] = positions[source]
        link = self.link_of(read.row, read.forms)
        record = Record(number, read.text, read.forms, link, read.row.image, read.marks, self.many, positions)
        if not read.value_doubts:
            return record
        reason = next(iter(read.value_doubts.values()))
        return Held(number, reason, "value", read.text, read.marks, frozenset(read.value_doubts), record)

    def _reason_to_hold(self, name: str, cell: FieldText, column: Column, index: int) -> str | None:
        """Say why a row must wait for a text that got no normal form. A single value may do without one."""
        if index in column.unanswered:
            return column.doubts[index]
        if name in self.many:
            reason = column.doubts.get(index, f"{quote(cell.text)}, in the {name}, is not a {self.types[name]}.")
        else:
            reason = column.doubts.get(index, "")
        if not reason or self.is_marked(cell.row):
            return None
        return reason

    def _cut_rows(self, rows: list[Row], rules: Sequence[Rule]) -> dict[int, Cut]:
        """A row that is a record by itself, and in which the marks find nothing, is published without their fields."""
        cut_all: CutRows = partial(cut_as_seen, self.cutter) if self.cuts_as_seen else self.cutter.cut
        if self.reads_notices and self.patterns.fields:
            cut_all = partial(cut_around_notices, cut_all, self.is_marked, self.types)
        if rules:
            cut_all = partial(cut_with_replacements, cut_all, rules, self.patterns)
        cuts = cut_all(rows)
        if self.patterns.fields and not self.has_finished_rows:
            return cuts
        finished = {}
        for number, cut in cuts.items():
            row = rows[number]
            if is_dismissed(row, self.patterns):
                continue
            if cut.marks or not self._field_texts(row, cut):
                finished[number] = cut
            elif row.doubt:
                finished[number] = Cut((), Doubt("missing", row.doubt))
            else:
                finished[number] = Cut(())
        return finished

    def _with_attributes(self, row: Row, cut: Cut) -> Cut:
        choice = self.attributes.choose(row.attributes)
        if not choice.marks:
            return cut
        doubt = cut.doubt
        is_stray = row.place is not None and len(row.parts) == 1
        if not (self.patterns.fields or is_stray):
            doubt = Doubt("ambiguous", row.doubt) if row.doubt else None
        chosen = {mark.field for mark in choice.marks}
        on_text = [mark for mark in cut.marks if mark.field not in chosen]
        return Cut((*on_text, *choice.marks), doubt or choice.doubt)

    def link_of(self, row: Row, forms: Mapping[str, str]) -> str | None:
        if not self.own_page:
            return row.link
        return next(iter(split_items(forms.get(self.own_page, ""))), None)

    def _field_texts(self, row: Row, cut: Cut) -> dict[str, str]:
        if self.has_marks:
            texts = {name: row.parts.get(name, "") for name in self.own_fields}
            texts = with_parts_split(row, texts, self.many)
            texts |= texts_by_field(row, cut.marks, self.many)
        elif self.unmarked_parts:
            texts = texts_of_parts(row, self.unmarked_parts, self.many)
        else:
            texts = with_parts_split(row, {**row.parts, "published": row.published or ""}, self.many)
        return {name: texts[name] for name in self.types if texts.get(name) and name not in self.built_links}

    def _dates_under_months(self, row: Row, cut: Cut, text: dict[str, str], language: str | None) -> dict[str, str]:
        dates = {}
        for name in self.many:
            if name in text and self.types[name] in DATE_TYPES:
                marks = [mark for mark in cut.marks if mark.field == name]
                dates[name] = with_months_from_headings(row, marks, text[name], self.types[name], language)
        return dates

    def read_field(self, name: str, document: Document, cells: list[FieldText], settled: dict[str, str]) -> Column:
        if cells and cells[0].row.is_data:
            settled = self.settled.get(name, {}) | settled
            read_others = partial(self._read_written, name, document)
            return read_exact_column(cells, self.types[name], self.zone, document.url, settled, read_others)
        return self._read_written(name, document, cells, settled)

    def _read_written(self, name: str, document: Document, cells: list[FieldText], settled: dict[str, str]) -> Column:
        type = self.types[name]
        zone = self.zone
        language = self.language or document.language
        todays = [(cell.row.fetched_at or document.fetched_at).astimezone(zone).date() for cell in cells]
        column = read_column(
            [_text_to_read(cell, type, zone) for cell in cells],
            type,
            language=language,
            todays=todays,
            settled=self.settled.get(name, {}) | settled,
            contexts=build_contexts(cells, type, zone),
            zone=zone,
            title=document.title,
        )
        return MomentReader(type, language, zone).refine(column, cells, todays)


def _text_to_read(cell: FieldText, type: str, zone: tzinfo) -> str:
    """A link's normal form is made of its address, and a moment in an attribute may be a count of seconds."""
    if not cell.marks or cell.marks[0].part not in cell.row.attributes:
        return cell.text
    if type == "link":
        return cell.row.attributes[cell.marks[0].part].address or cell.text
    seconds = _UNIX_TIME.fullmatch(cell.text)
    if seconds and type in _MOMENT_FORMATS:
        return datetime.fromtimestamp(int(seconds[1]), zone).strftime(_MOMENT_FORMATS[type])
    return cell.text


def _with_stated_offset(value: str, cell: FieldText, name: str) -> str:
    """Add the offset from UTC that the source states for the parts that the value was read from."""
    if not cell.row.offsets:
        return value
    parts = [mark.part for mark in cell.marks] or [name]
    return add_offset(value, cell.row, parts)
