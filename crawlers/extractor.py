"""The learned extractor: it cuts the rows of a document into fields, gives those their normal forms, and is stored."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, Self

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attributes.choice import AttributeFields
from crawlers.attributes.pages import PageAttributes, placed_on_page
from crawlers.errors import FieldmarkError
from crawlers.for_each import ForEach, item_positions
from crawlers.formats import Document, LeftOut, Page, Row
from crawlers.formats.document import WHOLE
from crawlers.list_fields import split_items
from crawlers.pages.described import is_dismissed, joined_rows, rows_with_status_and_offsets, with_described_status
from crawlers.pages.layout import Layout
from crawlers.pages.next_link import NextLink
from crawlers.pages.rows import FoundRow, as_rows
from crawlers.patterns.as_seen import cut_as_seen
from crawlers.patterns.checks import Doubt
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.list_cutting import ListCutter, with_parts_split
from crawlers.patterns.marks import Mark, quote, texts_by_field
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.results import Held, Record, Result
from crawlers.rules import Rule, RuleSet, parse_rules, rules_to_data
from crawlers.rules.cutting import CutRows, cut_around_notices, cut_with_replacements
from crawlers.serialization import from_data, to_data
from crawlers.values import Column, read_column
from crawlers.values.context import DATE_TYPES, FieldText, add_offset, build_context, find_day
from crawlers.values.list_columns import item_texts, read_lists
from crawlers.values.locales import load_time_zone
from crawlers.values.parsing import ANSWERS
from crawlers.values.stated import MomentReader
from crawlers.visible.descriptions import visible_row, with_looks

# Format 1 kept the weights of the graph in a table beside it.
FORMAT = 2

# By row number and text: the normal form that was published for it.
Earlier = Mapping[int, Mapping[str, str]]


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
    # Whether a feed's descriptions give their fields as they are seen, and whether they are cut so too. They are not if
    # a field is for hidden or struck text.
    takes_looks: bool = False
    cuts_as_seen: bool = False
    # The fields that are lists, also those of the records' own pages.
    many: tuple[str, ...] = ()
    # The fields that are links, pictures and attributes, and where a page's rows have those.
    attributes: AttributeFields = field(default_factory=AttributeFields)
    page_attributes: PageAttributes = field(default_factory=PageAttributes)
    # The link field that gives records their link, in place of the row's own.
    own_page: str = ""
    # Whether rows are cut as if they lacked notices such as "Sold out", from which a rule takes a status.
    reads_notices: bool = False
    rules: tuple[Rule, ...] = ()
    # The fields that only rules set, with their types.
    rule_types: dict[str, str] = field(default_factory=dict)
    # The list for whose items there are records, in place of one for the row.
    for_each: ForEach | None = None

    def extract(
        self, document: Document, details: Mapping[int, Row] | None = None, earlier: Earlier | None = None
    ) -> Result:
        """Read a document's records, and apply the rules to them. `read` explains the arguments."""
        result = self.read(document, details, earlier)
        rules = self.rules_for(document, result)
        return rules.apply(self.split(result, rules, details or {}))

    def split(self, result: Result, rules: RuleSet, details: Mapping[int, Row]) -> Result:
        """Give the result with a record for each item of the chosen list, if there is one."""
        if self.for_each is None:
            return result
        records = []
        for record in result.records:
            records += self.split_record(record, result.rows[record.row], details.get(record.row), rules)
        return replace(result, records=records)

    def split_record(self, record: Record, row: Row, own_page: Row | None, rules: RuleSet) -> list[Record]:
        assert self.for_each
        if not (self.detail and self.for_each.name in self.detail.types):
            own_page = None
        # One odd item leaves its whole list without normal forms, but not the others' records.
        formless = [name for name in self.for_each.fields if name not in record.forms]
        children = self.for_each.split(record, row, own_page, self.read_types)
        return [rules.with_values_read(row, child, formless) for child in children]

    def read(
        self, document: Document, details: Mapping[int, Row] | None = None, earlier: Earlier | None = None
    ) -> Result:
        """Read a document's records as the source has them, which is what identity, health and repair go by.

        `details` has the cells of the rows' own pages, by row number. A date keeps its year from `earlier`.
        """
        result = self._read_rows(self.in_rows(document), earlier or {}, days={}, rules=self.rules)
        if self.rules:
            result = self.rules_for(document, result).release_settled(result)
        return self.with_details(result, document, details or {}, earlier)

    def rules_for(self, document: Document, result: Result) -> RuleSet:
        """Give the rules, ready for what was read from the document."""

        def read_rewritten(name: str, cells: list[FieldText]) -> Column:
            return replace(self, types=self.all_types, settled=result.settled)._read_column(name, document, cells, {})

        own_page_fields = self.detail.types if self.detail else ()
        item_fields = self.for_each.fields if self.for_each else ()
        return RuleSet(self.rules, self.all_types, self.many, own_page_fields, read_rewritten, item_fields)

    def in_rows(self, document: Document) -> Document:
        """Cut a page up into rows. Any other document is in rows already."""
        if self.layout is None or document.page is None:
            if self.attributes:
                document = replace(document, rows=[with_attribute_values(row) for row in document.rows])
            elif self.takes_looks:
                document = replace(document, rows=[with_looks(row) for row in document.rows])
            return replace(document, page=None)
        found, left_out = self.layout.survey(document.page)
        if self.has_finished_rows:
            rows = joined_rows(document, self.layout, found, has_title="title" in self.marked_types)
        elif self.takes_status_and_offsets:
            rows = rows_with_status_and_offsets(document, found)
        else:
            rows = as_rows(document.page, found)
        if self.layout.reads_badges and not self.has_finished_rows:
            rows = with_described_status(document, found, rows)
        if self.attributes:
            rows = self.page_attributes.added_to(rows, document.page, found, self.attributes)
        return replace(document, rows=rows, page=None, fields={}, left_out=tuple(left_out))

    def with_details(
        self, result: Result, document: Document, details: Mapping[int, Row], earlier: Earlier | None = None
    ) -> Result:
        """Add to each record the fields of its own page, whose cells `details` has by row number."""
        if not (self.detail and details):
            return result
        # The pages are read together as the rows of one document, in which they have other numbers.
        linked = [record for record in result.records if record.row in details]
        earlier_values = {}
        days = {}
        for index, record in enumerate(linked):
            if earlier and record.row in earlier:
                earlier_values[index] = earlier[record.row]
            day = find_day(record.forms, self.types, "")
            if day:
                days[index] = day
        pages = replace(document, rows=[details[record.row] for record in linked], page=None)
        read = self.detail._read_rows(pages, earlier_values, days, self.rules)

        by_row = {linked[detail.row].row: detail for detail in read.records}
        rules = self.rules_for(document, read)
        unread = {}
        for held in read.held:
            listed = linked[held.row]
            row = result.rows[listed.row]
            if self.rules and held.record and rules.settles(row, _join(listed, held.record), held.doubted):
                by_row[listed.row] = held.record
            else:
                unread[listed.row] = f"The record's own page was not read. {held.reason}"
        records = [_join(record, by_row.get(record.row)) for record in result.records]
        if not DATE_TYPES.isdisjoint(self.detail.types.values()):
            records = [self._reread_times(record, result, document) for record in records]
        return replace(
            result,
            records=records,
            settled=result.settled | read.settled,
            questions=result.questions | read.questions,
            unread_details=unread,
        )

    @cached_property
    def cutter(self) -> Cutter:
        if self.many:
            return ListCutter(self.patterns)
        return Cutter(self.patterns)

    @property
    def has_marks(self) -> bool:
        return bool(self.patterns.fields or self.attributes)

    @property
    def marked_types(self) -> dict[str, str]:
        """The fields that depend on the patterns. With nothing marked, all of them."""
        marked = {slot.field for slot in self.patterns.fields} | self.attributes.fields.keys()
        return {name: type for name, type in self.types.items() if name in marked or name not in self.own_fields}

    @property
    def types_in_text(self) -> dict[str, str]:
        """The marked fields that can be looked for in a text, unlike links and attributes."""
        return {name: type for name, type in self.marked_types.items() if name not in self.attributes.fields}

    @cached_property
    def address_fields(self) -> set[str]:
        """The fields that may hold addresses, also those of the records' own pages."""
        names = {name for name, type in self.types.items() if type == "link" or self.attributes.has_addresses(name)}
        if self.detail is None:
            return names
        return names | self.detail.address_fields

    def marks_on_page(
        self, page: Page, rows: Sequence[FoundRow], marks: Mapping[int, Sequence[Mark]]
    ) -> dict[int, list[Mark]]:
        """Turn the marks of some of a page's rows, given by their numbers, into marks on the page."""
        elements = self.page_attributes.elements(page, rows) if self.attributes else []
        placed = {}
        for number, own in marks.items():
            placed[number] = rows[number].on_page(page, [mark for mark in own if not mark.is_on_attribute])
            if elements:
                placed[number] += placed_on_page(page, elements[number], [mark for mark in own if mark.is_on_attribute])
        return placed

    def own_page_links(self, result: Result) -> dict[int, str]:
        """Give by row the address of each record's own page. A row that waits for a person has its own link."""
        links = {record.row: record.link for record in result.records}
        if not self.own_page:
            links |= {held.row: result.rows[held.row].link for held in result.held}
        return {number: link for number, link in sorted(links.items()) if link}

    @property
    def all_types(self) -> dict[str, str]:
        """The fields that are read, and then those that only rules set."""
        return self.read_types | self.rule_types

    @property
    def published_lists(self) -> tuple[str, ...]:
        """The fields that are lists in the records that are published."""
        if self.for_each:
            return self.for_each.lists_after(self.many)
        return self.many

    @property
    def read_types(self) -> dict[str, str]:
        """The fields of the list, and those of the records' own pages."""
        if self.detail is None:
            return dict(self.types)
        return self.types | self.detail.types

    def is_marked(self, row: Row) -> bool:
        if self.cuts_as_seen:
            row = visible_row(row)
        return fingerprint(row, self.patterns.parts) in self.patterns.pinned

    def resumed(self, timezone: str, settled: dict[str, dict[str, str]]) -> Self:
        """Give the extractor with a crawler's time zone, and with what its runs have settled since it was learned."""
        detail = self.detail and self.detail.resumed(timezone, settled)
        return replace(self, timezone=timezone, settled=self.settled | settled, detail=detail)

    def keeps_years_of(self, old: "Extractor", name: str) -> bool:
        """Whether the years that `old` gave a field still stand. They do unless a person has changed their answer."""
        answers = {extractor.settled.get(name, {}).get("years") for extractor in (old, self)}
        return len(answers.intersection(ANSWERS["years"])) < 2

    # Reading rows

    def _read_rows(
        self, document: Document, earlier: Earlier, days: Mapping[int, date], rules: Sequence[Rule]
    ) -> Result:
        """Cut each row, and then read each field down all rows. `days` has the dates of rows that state none."""
        rows = document.rows
        cuts = self._cut_rows(rows, rules)
        if self.attributes:
            cuts = {number: self._with_attributes(rows[number], cut) for number, cut in cuts.items()}
        texts = {number: self._field_texts(rows[number], cut) for number, cut in cuts.items()}
        doubts = {number: cut.doubt for number, cut in cuts.items() if cut.doubt}
        # A guess is no evidence for how a column is written.
        values: dict[int, dict[str, str]] = {number: {} for number in cuts if number not in doubts}
        settled = dict(self.settled)
        questions = {}
        unanswered: set[int] = set()
        doubted: dict[int, set[str]] = {}

        def field_texts(number: int, name: str) -> list[FieldText]:
            text = texts[number][name]
            marks = [mark for mark in cuts[number].marks if mark.field == name]
            day = None
            if self.types[name] == "time":
                day = find_day(values[number], self.types, name) or days.get(number)
            whole = FieldText(rows[number], text, marks, day, earlier.get(number, {}).get(text))
            if name in self.many:
                return item_texts(whole, self.types[name], self.language or document.language)
            return [whole]

        # Times come last, since the offset of "8 pm ET" depends on the row's date.
        for name in sorted(self.types, key=lambda name: self.types[name] == "time"):
            numbers = [number for number in values if name in texts[number]]
            if self.types[name] == "text":
                for number in numbers:
                    values[number][name] = texts[number][name]
                continue
            lists = {number: field_texts(number, name) for number in numbers}
            cells = [(number, cell) for number, items in lists.items() for cell in items]
            column = read_lists(list(lists.values()), self.types[name], partial(self._read_column, name, document))
            forms: dict[int, list[str | None]] = {number: [] for number in numbers}
            for index, ((number, cell), value) in enumerate(zip(cells, column.values, strict=True)):
                forms[number].append(value and _with_stated_offset(value, cell, name))
                reason = value is None and self._reason_to_hold(name, cell, column, index)
                if reason:
                    doubts.setdefault(number, Doubt("value", reason))
                    doubted.setdefault(number, set()).add(name)
            for number, found in forms.items():
                if None not in found:
                    values[number][name] = "\n".join(filter(None, found))
            unanswered.update(cells[index][0] for index in column.unanswered)
            settled[name] = column.settled
            if column.question:
                questions[name] = column.question

        records = []
        held = []
        for number, cut in cuts.items():
            row = rows[number]
            doubt = doubts.get(number)
            if doubt and number not in doubted:
                held.append(Held(number, doubt.reason, doubt.cause, texts[number], cut.marks))
                continue
            positions = item_positions(row, cut.marks, self.many)
            link = self.link_of(row, values[number])
            record = Record(number, texts[number], values[number], link, row.image, cut.marks, self.many, positions)
            if doubt:
                held.append(
                    Held(number, doubt.reason, doubt.cause, record.text, cut.marks, frozenset(doubted[number]), record)
                )
            else:
                records.append(record)
        settled = {name: known for name, known in settled.items() if known}
        left_out = [
            *document.left_out,
            *(_dismiss(number, row) for number, row in enumerate(rows) if number not in cuts),
        ]
        return Result(records, held, settled, questions, rows, unanswered=frozenset(unanswered), left_out=left_out)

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
        else:
            texts = with_parts_split(row, {**row.parts, "published": row.published or ""}, self.many)
        return {name: texts[name] for name in self.types if texts.get(name)}

    def _read_column(self, name: str, document: Document, cells: list[FieldText], settled: dict[str, str]) -> Column:
        type = self.types[name]
        zone = load_time_zone(self.timezone or "UTC")
        language = self.language or document.language
        todays = [(cell.row.fetched_at or document.fetched_at).astimezone(zone).date() for cell in cells]
        column = read_column(
            [_text_to_read(cell, type) for cell in cells],
            type,
            language=language,
            todays=todays,
            settled=self.settled.get(name, {}) | settled,
            contexts=[build_context(cell, type, zone) for cell in cells],
            zone=zone,
            title=document.title,
        )
        return MomentReader(type, language, zone).refine(column, cells, todays)

    def _reread_times(self, record: Record, result: Result, document: Document) -> Record:
        """Read a list's time such as "8 pm ET" again, now that the record's own page has given its date."""
        values = dict(record.forms)
        for name in (self.types.keys() & record.forms.keys()).difference(self.many):
            is_from_list = self.detail is None or name not in self.detail.types
            if self.types[name] != "time" or not is_from_list or find_day(record.forms, self.types, name):
                continue
            marks = [mark for mark in record.marks if mark.field == name]
            day = find_day(record.forms, self.all_types, name)
            cell = FieldText(result.rows[record.row], record.text[name], marks, day, None)
            [value] = replace(self, settled=result.settled)._read_column(name, document, [cell], {}).values
            values[name] = value or values[name]
        return replace(record, forms=values)

    # The stored form

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **self._to_data()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Load an extractor that this or any earlier release stored."""
        try:
            data = json.loads(text)
            if data["format"] > FORMAT:
                raise FieldmarkError("These patterns were made by a newer Fieldmark. Upgrade to use them.")
            return cls._from_data(data, data["format"])
        except (ValueError, LookupError, TypeError):
            raise FieldmarkError("This is not a stored Fieldmark extractor.") from None

    def _to_data(self) -> dict[str, Any]:
        return {
            "types": self.types,
            "language": self.language,
            "timezone": self.timezone,
            "settled": self.settled,
            "layout": to_data(self.layout),
            "next_link": to_data(self.next_link),
            "own_fields": self.own_fields,
            "has_finished_rows": self.has_finished_rows,
            "takes_status_and_offsets": self.takes_status_and_offsets,
            "takes_looks": self.takes_looks,
            "cuts_as_seen": self.cuts_as_seen,
            "many": self.many,
            "reads_notices": self.reads_notices,
            "rules": rules_to_data(self.rules),
            "rule_types": self.rule_types,
            "attributes": to_data(self.attributes),
            "page_attributes": to_data(self.page_attributes),
            "own_page": self.own_page,
            "for_each": to_data(self.for_each),
            **self.patterns.to_data(),
            "detail": self.detail and self.detail._to_data(),
        }

    @classmethod
    def _from_data(cls, data: dict[str, Any], format: int) -> Self:
        return cls(
            patterns=Patterns.from_data(data, format),
            types=data["types"],
            language=data["language"],
            timezone=data["timezone"],
            settled=data["settled"],
            layout=from_data(Layout, data["layout"]),
            next_link=from_data(NextLink, data["next_link"]),
            detail=data["detail"] and cls._from_data(data["detail"], format),
            own_fields=tuple(data.get("own_fields", ())),
            has_finished_rows=data.get("has_finished_rows", False),
            takes_status_and_offsets=data.get("takes_status_and_offsets", False),
            takes_looks=data.get("takes_looks", False),
            cuts_as_seen=data.get("cuts_as_seen", False),
            many=tuple(data.get("many", ())),
            reads_notices=data.get("reads_notices", False),
            rules=parse_rules(data.get("rules")),
            rule_types=data.get("rule_types", {}),
            attributes=from_data(AttributeFields, data.get("attributes", {})),
            page_attributes=from_data(PageAttributes, data.get("page_attributes", {})),
            own_page=data.get("own_page", ""),
            for_each=from_data(ForEach, data.get("for_each")),
        )


def _dismiss(number: int, row: Row) -> LeftOut:
    text = row.parts.get(WHOLE) or "\n".join(row.parts.values())
    return LeftOut("dismissed", "It was marked as not a record.", text, row.place, number)


def _text_to_read(cell: FieldText, type: str) -> str:
    """A link's normal form is made of its address, and not of its words."""
    if type == "link" and cell.marks and cell.marks[0].part in cell.row.attributes:
        return cell.row.attributes[cell.marks[0].part].address or cell.text
    return cell.text


def _with_stated_offset(value: str, cell: FieldText, name: str) -> str:
    """Add the offset from UTC that the source states for the parts that the value was read from."""
    if not cell.row.offsets:
        return value
    parts = [mark.part for mark in cell.marks] or [name]
    return add_offset(value, cell.row, parts)


def _join(record: Record, detail: Record | None) -> Record:
    """A field of the record's own page replaces the list's field of that name, and its normal form too."""
    if detail is None:
        return record
    values = {name: value for name, value in record.forms.items() if name not in detail.text}
    positions = record.positions | detail.positions
    return replace(record, text=record.text | detail.text, forms=values | detail.forms, positions=positions)
