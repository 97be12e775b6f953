"""The learned extractor: from a document to its records, by way of rows, fields, own pages and rules. It is stored."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self, get_type_hints

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attributes.pages import PageAttributes, placed_on_page
from crawlers.errors import FieldmarkError
from crawlers.field_reading import Earlier, FieldReader
from crawlers.for_each import ForEach
from crawlers.formats import Document, Page, Row
from crawlers.formats.data.lists import in_list
from crawlers.formats.data.records import family_of
from crawlers.notices.own_pages import notices_about_record
from crawlers.pages.described import joined_rows, rows_with_status_and_offsets, with_described_status
from crawlers.pages.layout import Layout
from crawlers.pages.next_link import NextLink
from crawlers.pages.rows import FoundRow, as_rows
from crawlers.patterns.marks import Mark
from crawlers.patterns.model import Patterns
from crawlers.results import Record, Result
from crawlers.rules import Rule, RuleSet, parse_rules, rules_to_data
from crawlers.serialization import from_data, to_data
from crawlers.values import Column
from crawlers.values.context import DATE_TYPES, FieldText, find_day
from crawlers.values.parsing import ANSWERS
from crawlers.visible.descriptions import with_looks

# Format 1 kept the weights of the graph in a table beside it.
FORMAT = 2


@dataclass(frozen=True)
class Extractor(FieldReader):
    # For data, also in a page's scripts: the path to the list of records.
    list_path: tuple[str, ...] = ()
    # For a page that was marked.
    layout: Layout | None = None
    next_link: NextLink | None = None
    # Reads the page that a record links to.
    detail: "Extractor | None" = None
    # Whether a page's rows, though the marks alone find them, take a status and offsets from its schema.org records.
    takes_status_and_offsets: bool = False
    # Whether a feed's descriptions give their fields as they are seen.
    takes_looks: bool = False
    # Where a page's rows have their links, pictures and attributes.
    page_attributes: PageAttributes = field(default_factory=PageAttributes)
    rules: tuple[Rule, ...] = ()
    # The fields that only rules set, with their types.
    rule_types: dict[str, str] = field(default_factory=dict)
    # The list for whose items there are records, in place of one for the row.
    for_each: ForEach | None = None
    # Whether its page was marked as a browser showed it, and so may have only a part of its content without one.
    is_marked_as_rendered: bool = False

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
        result = self.read_rows(self.in_rows(document), earlier or {}, days={}, rules=self.rules)
        if self.rules:
            result = self.rules_for(document, result).release_settled(result)
        return self.with_details(result, document, details or {}, earlier)

    def rules_for(self, document: Document, result: Result) -> RuleSet:
        """Give the rules, ready for what was read from the document."""

        def read_rewritten(name: str, cells: list[FieldText]) -> Column:
            return replace(self, types=self.all_types, settled=result.settled).read_field(name, document, cells, {})

        own_page_fields = self.detail.types if self.detail else ()
        item_fields = self.for_each.fields if self.for_each else ()
        return RuleSet(self.rules, self.all_types, self.many, own_page_fields, read_rewritten, item_fields)

    def in_rows(self, document: Document) -> Document:
        """Cut a page up into rows, or take those of the chosen list of data. A feed is in rows already."""
        if document.page or document.tree is not None:
            document = in_list(document, self.list_path)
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
        read = self.detail.read_rows(pages, earlier_values, days, self.rules)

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
        if self.reads_notices:
            records = [_with_notices(record, details.get(record.row)) for record in records]
        if not DATE_TYPES.isdisjoint(self.detail.types.values()):
            records = [self._reread_times(record, result, document) for record in records]
        return replace(
            result,
            records=records,
            settled=result.settled | read.settled,
            questions=result.questions | read.questions,
            unread_details=unread,
        )

    @property
    def marked_types(self) -> dict[str, str]:
        """The fields that depend on the patterns. With nothing marked, all of them."""
        marked = {slot.field for slot in self.patterns.fields} | self.attributes.fields.keys()
        unmarked = {*self.own_fields, *self.built_links} - marked
        return {name: type for name, type in self.types.items() if name not in unmarked}

    @property
    def types_in_text(self) -> dict[str, str]:
        """The marked fields that can be looked for in a text, unlike links and attributes."""
        return {name: type for name, type in self.marked_types.items() if name not in self.attributes.fields}

    @cached_property
    def parts_read(self) -> frozenset[str]:
        """The parts of a row of data that its fields come from, without the numbers of a list's items."""
        parts = [source for view in self.part_views.values() for source in view.sources] or self.patterns.parts
        parts = [*parts, *self.unmarked_parts.values(), *self.own_fields]
        return frozenset(map(family_of, parts))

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

    def resumed(self, timezone: str, settled: dict[str, dict[str, str]]) -> Self:
        """Give the extractor with a crawler's time zone, and with what its runs have settled since it was learned."""
        detail = self.detail and self.detail.resumed(timezone, settled)
        return replace(self, timezone=timezone, settled=self.settled | settled, detail=detail)

    def keeps_years_of(self, old: "Extractor", name: str) -> bool:
        """Whether the years that `old` gave a field still stand. They do unless a person has changed their answer."""
        answers = {extractor.settled.get(name, {}).get("years") for extractor in (old, self)}
        return len(answers.intersection(ANSWERS["years"])) < 2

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
            [value] = replace(self, settled=result.settled).read_field(name, document, [cell], {}).values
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
            **{name: to_data(getattr(self, name)) for name in _plainly_stored()},
            **self.patterns.to_data(),
            "rules": rules_to_data(self.rules),
            "detail": self.detail and self.detail._to_data(),
        }

    @classmethod
    def _from_data(cls, data: dict[str, Any], format: int) -> Self:
        """What an earlier release did not store takes its default."""
        return cls(
            **{name: from_data(kind, data[name]) for name, kind in _plainly_stored().items() if name in data},
            patterns=Patterns.from_data(data, format),
            rules=parse_rules(data.get("rules")),
            detail=data["detail"] and cls._from_data(data["detail"], format),
        )


@cache
def _plainly_stored() -> dict[str, Any]:
    """Give the types of the fields that have no stored form of their own."""
    return {
        name: kind for name, kind in get_type_hints(Extractor).items() if name not in ("patterns", "rules", "detail")
    }


def _with_notices(record: Record, own_page: Row | None) -> Record:
    if own_page is None:
        return record
    return replace(record, notices=notices_about_record(own_page))


def _join(record: Record, detail: Record | None) -> Record:
    """A field of the record's own page replaces the list's field of that name, and its normal form too."""
    if detail is None:
        return record
    values = {name: value for name, value in record.forms.items() if name not in detail.text}
    positions = record.positions | detail.positions
    return replace(record, text=record.text | detail.text, forms=values | detail.forms, positions=positions)
