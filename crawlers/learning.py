"""Learns an extractor from examples.

On a page, the rows are found first. From there on a page is learned as a feed is.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attributes.choice import AttributeFields
from crawlers.attributes.learning import learn_attribute_fields, with_marks_on_links
from crawlers.attributes.pages import learn_layout_around, learn_page_attributes, page_as_row, with_links_marked
from crawlers.companions import candidates_among, lists_among
from crawlers.data_marks.learning import is_own_value, learn_data_patterns, with_addresses_as_values
from crawlers.data_marks.placing import place_in_data
from crawlers.data_marks.unmarked import unmarked_fields
from crawlers.data_marks.views import PartView
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.for_each import ForEach
from crawlers.formats import Document, Row, advertised_feeds, obstacle
from crawlers.formats.attributes import WORDS
from crawlers.formats.limits import spread
from crawlers.formats.parts import FIELD_TYPES
from crawlers.pages.learning import PageExample
from crawlers.pages.marked_badges import without_badges
from crawlers.pages.rows import as_row
from crawlers.patterns.as_seen import visible_examples
from crawlers.patterns.learn import MOST_EVIDENCE_ROWS
from crawlers.patterns.list_learning import learn_list_patterns
from crawlers.patterns.marks import (
    MAX_FIELDS,
    Example,
    MarkError,
    check_example,
    check_example_count,
    check_field_name,
    quote,
)
from crawlers.patterns.quotes import resolve_examples, resolve_page_examples
from crawlers.results import Record
from crawlers.rules import Rule, check_rules
from crawlers.rules.kinds import fields_set
from crawlers.values import TYPES, parse_column
from crawlers.values.exact import absolute_address
from crawlers.values.locales import load_time_zone
from crawlers.visible.descriptions import DESCRIPTIONS, visible_row, with_looks

NO_RECORDS = "This is data, but it has no records at the moment: check the address, or try again when it has some."
UNMARKED_FIELDS = {"title": "text", "summary": "text", "published": "datetime"}


@dataclass(frozen=True, slots=True)
class Options:
    types: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    timezone: str | None = None
    # The fields that are lists.
    many: tuple[str, ...] = ()
    # Whether a rule takes a status from notices such as "Sold out", which are then no part of other fields.
    reads_notices: bool = False

    @property
    def link_fields(self) -> set[str]:
        return {name for name, type in self.types.items() if type == "link"}


def learn_from_quotes(
    document: Document,
    examples: Sequence[Mapping[str, Any]],
    options: Options,
    rules: tuple[Rule, ...],
    record_for_each: str,
) -> Extractor:
    """Learn from examples as a definition gives them."""
    check_example_count(len(examples))
    examples = with_link_quotes(examples, options.types)
    learn_with: Callable[[Options], Extractor]
    in_data = place_in_data(document, examples, options.many)
    if in_data:
        document = in_data.document
        marks = [example.marks for example in in_data.examples]
        learn_with = partial(learn_from_rows, document, in_data.examples)
    elif document.page and examples:
        on_page = place_on_page(document, examples)
        marks = [example.marks for example in on_page]
        learn_with = partial(learn_from_pages, document, on_page)
    else:
        check_unmarked(document)
        on_rows = resolve_examples(document, examples)
        marks = [example.marks for example in on_rows]
        learn_with = partial(learn_from_rows, document, on_rows)

    def trial(names: list[str]) -> tuple[list[Record], dict[str, str]]:
        tried = learn_with(replace(options, many=(*options.many, *names)))
        return tried.read(document).records, tried.types

    companions = lists_among(record_for_each, candidates_among(record_for_each, options.many, marks), trial)
    extractor = learn_with(replace(options, many=(*options.many, *companions)))
    extractor = with_for_each(extractor, record_for_each, [document])
    return with_rules(extractor, rules, options.types, has_finished_rows=bool(document.fields))


def with_for_each(extractor: Extractor, name: str, documents: Sequence[Document]) -> Extractor:
    """Make an extractor give a record for each item of a list. `documents` are pages that have the list."""
    if not name:
        return extractor
    if name not in extractor.read_types:
        raise unknown_for_each(name)
    reader = extractor
    if extractor.detail and name in extractor.detail.types:
        reader = extractor.detail
    others = {other: type for other, type in reader.types.items() if other in extractor.many and other != name}
    results = [reader.read(document) for document in documents if others]
    records = [record for result in results for record in result.records]
    rows = [result.rows[record.row] for result in results for record in result.records]
    return replace(extractor, for_each=ForEach.learn(name, others, records, rows))


def unknown_for_each(name: str) -> FieldmarkError:
    return FieldmarkError(f'"record_for_each" is {quote(name)}, but no field has that name.')


def with_rules(
    extractor: Extractor, rules: tuple[Rule, ...], types: Mapping[str, str], has_finished_rows: bool
) -> Extractor:
    """Give an extractor its rules. `types` may have those of the fields that only rules set.

    A rule may be about a field that no event of a calendar has yet, such as its status.
    """
    if not rules:
        return extractor
    read = extractor.read_types
    takes_new_fields = has_finished_rows and (extractor.has_finished_rows or not extractor.patterns.fields)
    check_rules(rules, read, possible=FIELD_TYPES if takes_new_fields else ())
    rule_types = {name: types.get(name, "text") for name in fields_set(rules) if name not in read}
    return replace(extractor, rules=rules, rule_types=rule_types)


def learn_from_rows(document: Document, examples: Sequence[Example], options: Options) -> Extractor:
    """Learn how to cut the fields out of rows. The marked rows need not be in the document."""
    examples = [with_addresses_as_values(example) for example in examples]
    marks = [(example.row, mark) for example in examples for mark in example.marks]
    on_links = {mark.field for row, mark in marks if mark.field in options.link_fields and not is_own_value(row, mark)}
    if not (on_links or any(mark.is_on_attribute for _, mark in marks)):
        return _learn_from_text(document, examples, options)
    examples = [replace(example, row=with_attribute_values(example.row)) for example in examples]
    examples = [with_marks_on_links(example, on_links) for example in examples]
    for example in examples:
        check_example(example)
    on_text = [replace(example, marks=tuple(mark for _, mark in example.slots())) for example in examples]
    on_text = [example for example, whole in zip(on_text, examples, strict=True) if example.marks or not whole.marks]
    rows = [with_attribute_values(row) for row in document.rows]
    attributes = learn_attribute_fields(rows, examples, options.many)
    return _with_attribute_fields(_learn_from_text(document, on_text, options), attributes, options)


def _learn_from_text(document: Document, examples: Sequence[Example], options: Options) -> Extractor:
    load_time_zone(options.timezone or "UTC")
    for name, type in options.types.items():
        check_type(name, type)
    _check_written_links(examples, options.link_fields, document.url)
    text_types = {name: type for name, type in options.types.items() if type != "link"}
    rows = document.rows
    descriptions = set(DESCRIPTIONS)
    if document.list_path:
        rows = spread(rows, MOST_EVIDENCE_ROWS)
        descriptions = {part for row in rows for part in row.html_parts}
    is_on_descriptions = any(mark.part in descriptions for example in examples for mark in example.marks)
    seen = visible_examples(examples) if is_on_descriptions else None
    if seen:
        rows = [visible_row(with_looks(row)) for row in rows]
    language = options.language or document.language
    views: dict[str, PartView] = {}
    if document.list_path:
        patterns, views = learn_data_patterns(rows, seen or examples, text_types, language, options.many)
    else:
        patterns = learn_list_patterns(rows, seen or examples, text_types, language, options.many)
    fields = {
        slot.field: options.types.get(slot.field, "text")
        for slot, model in patterns.fields.items()
        if not model.takes_entries
    }
    types = fields or dict(document.fields or UNMARKED_FIELDS)
    extractor = Extractor(
        patterns,
        types,
        options.language,
        options.timezone,
        many=options.many,
        list_path=document.list_path,
        takes_looks=is_on_descriptions,
        cuts_as_seen=bool(seen),
        reads_notices=options.reads_notices,
        part_views=views,
    )
    if fields or not document.list_path:
        return extractor
    if not document.rows:
        raise FieldmarkError(NO_RECORDS)
    unmarked = unmarked_fields(document.rows, language)
    types = {name: options.types.get(name, type) for name, type in unmarked.types.items()}
    return replace(extractor, types=types, unmarked_parts=unmarked.parts, many=(*options.many, *unmarked.lists))


def _with_attribute_fields(extractor: Extractor, attributes: AttributeFields, options: Options) -> Extractor:
    if not attributes:
        return extractor
    for name in options.link_fields & attributes.fields.keys():
        for value in attributes.fields[name].marked:
            if not value.address:
                _check_link(name, value.text)
    types = dict(extractor.types) if extractor.patterns.fields else {}
    types |= {name: options.types.get(name, "text") for name in attributes.fields}
    if len(types) > MAX_FIELDS:
        raise MarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
    return replace(extractor, types=types, attributes=attributes, unmarked_parts={}, many=options.many)


def _check_written_links(examples: Sequence[Example], link_fields: set[str], base: str) -> None:
    """What a link field has marked outside any link must be an address that is written out."""
    for example in examples:
        for mark in example.marks:
            if mark.field in link_fields:
                text = mark.text(example.row)
                _check_link(mark.field, absolute_address(text, base) if example.row.is_data else text)


def _check_link(field: str, text: str) -> None:
    if parse_column([text], "link") == [None]:
        raise MarkError(f"The {field} is a link, but {quote(text)} leads nowhere.")


def with_link_quotes(examples: Sequence[Any], types: Mapping[str, str]) -> list[Any]:
    """Say in a definition's examples that the marks of link fields are the words of links."""

    def as_link(given: Any) -> Any:
        if isinstance(given, list):
            return [as_link(piece) for piece in given]
        if isinstance(given, str):
            given = {"text": given}
        if isinstance(given, Mapping) and not given.get("attribute"):
            return {**given, "attribute": WORDS}
        return given

    changed = []
    for example in examples:
        if isinstance(example, Mapping) and isinstance(example.get("marks"), Mapping):
            links = {name: as_link(given) for name, given in example["marks"].items() if types.get(name) == "link"}
            example = {**example, "marks": {**example["marks"], **links}}
        changed.append(example)
    return changed


def learn_from_pages(
    document: Document,
    examples: Sequence[PageExample],
    options: Options,
    is_single: bool = False,
    dismissed_rows: Sequence[Row] = (),
) -> Extractor:
    """Learn how to find a page's rows, and then how to cut them. The examples may be on other pages than this one.

    With `is_single`, each page is one record. `dismissed_rows` has schema.org records that are not records.
    """
    records = [_checked(example) for example in examples if example.marks]
    if not records:
        raise FieldmarkError("Mark the fields of at least one record on the page.")
    records = with_links_marked(records, options.link_fields)
    dismissals = [example for example in examples if not example.marks]
    if options.reads_notices and not is_single:
        layout, marked_rows = learn_layout_around(without_badges([*records, *dismissals]), is_single, options.many)
        layout = replace(layout, reads_badges=True)
    else:
        layout, marked_rows = learn_layout_around([*records, *dismissals], is_single, options.many)
    marked_rows += [Example(row, ()) for row in dismissed_rows]

    assert document.page
    rows = []
    pages = list(dict.fromkeys([document.page, *(record.page for record in records)]))
    for page in pages:
        rows += [as_row(page, found) for found in layout.find(page) if not found.is_stray]
    extractor = _learn_from_text(replace(document, rows=rows), marked_rows, options)
    page_attributes, attributes = learn_page_attributes(layout, records, pages, options.many)
    extractor = _with_attribute_fields(extractor, attributes, options)
    return replace(extractor, layout=layout, page_attributes=page_attributes)


def _checked(example: PageExample) -> PageExample:
    text = example.page.text
    check_example(Example(page_as_row(example.page, example.marks), example.marks))
    # A line break at a mark's end lies outside the element that holds the rest.
    marks = [mark if mark.is_on_attribute else mark.without_outer_space(text) for mark in example.marks]
    return replace(example, marks=tuple(marks))


def place_on_page(document: Document, examples: Sequence[Mapping[str, Any]]) -> list[PageExample]:
    """Find the quoted texts of a definition's examples on a page."""
    page = document.page
    assert page
    try:
        records, dismissed = resolve_page_examples(page, examples)
    except MarkError as error:
        raise MarkError(obstacle(document) or str(error)) from None
    placed = [PageExample(page, record.marks, record.unknown) for record in records]
    return placed + [PageExample(page, (), place=(mark.start, mark.end)) for mark in dismissed]


def check_unmarked(document: Document) -> None:
    """Refuse a page that gives no records unless it is marked, and data that has no list."""
    if document.tree is not None and not document.list_path:
        raise FieldmarkError(NO_RECORDS)
    if document.page and not document.rows:
        feeds = advertised_feeds(document.page)
        other_way = f", or use the feed that it offers, {feeds[0].url}" if feeds else ""
        advice = f"This is a web page, not a feed: mark the fields of at least one record on it{other_way}."
        raise FieldmarkError(obstacle(document) or advice)


def checked_many(names: object, record_for_each: object = None) -> tuple[str, ...]:
    """Give the names of the fields that are lists. One that has a record for each item is a list without saying so."""
    if record_for_each is not None and not isinstance(record_for_each, str):
        raise FieldmarkError('"record_for_each" must be the name of one field, such as "date".')
    if names is None:
        names = ()
    if not isinstance(names, list | tuple | set | frozenset) or not all(isinstance(name, str) for name in names):
        raise FieldmarkError('"many" must be a list of field names, such as ["genres"].')
    if record_for_each:
        names = [*names, record_for_each]
    for name in names:
        check_field_name(name)
    return tuple(dict.fromkeys(names))


def check_type(field: str, type: object) -> None:
    if type not in TYPES:
        raise FieldmarkError(f"The field {field} has the unknown type {type!r}. Use one of: {', '.join(TYPES)}.")
