"""Learns an extractor from examples.

On a page, the rows are found first. From there on a page is learned as a feed is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Row, advertised_feeds, obstacle
from crawlers.pages.learning import PageExample, learn_layout
from crawlers.pages.rows import as_row
from crawlers.patterns.learn import learn_patterns
from crawlers.patterns.marks import (
    PAGE,
    Example,
    MarkError,
    check_example,
    check_example_count,
    check_field_name,
    resolve_examples,
    resolve_page_examples,
)
from crawlers.values import TYPES
from crawlers.values.locales import load_time_zone

UNMARKED_FIELDS = {"title": "text", "summary": "text", "published": "datetime"}


@dataclass(frozen=True, slots=True)
class Options:
    types: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    timezone: str | None = None
    # The fields that are lists.
    many: tuple[str, ...] = ()


def learn(
    document: Document,
    examples: Sequence[Mapping[str, Any]],
    types: Mapping[str, str] | None = None,
    language: str | None = None,
    timezone: str | None = None,
    many: Sequence[str] | None = None,
) -> Extractor:
    """Learn from examples as a definition gives them."""
    check_example_count(len(examples))
    options = Options(types or {}, language, timezone, checked_many(many))
    if document.page and examples:
        extractor = learn_from_pages(document, place_on_page(document, examples), options)
    else:
        check_unmarked(document)
        extractor = learn_from_rows(document, resolve_examples(document, examples), options)
    if set(extractor.types.values()) == {"text"}:
        return extractor
    return replace(extractor, settled=extractor.extract(document).settled)


def learn_from_rows(document: Document, examples: Sequence[Example], options: Options) -> Extractor:
    """Learn how to cut the fields out of rows. The marked rows need not be in the document."""
    load_time_zone(options.timezone or "UTC")
    for name, type in options.types.items():
        check_type(name, type)
    patterns = learn_patterns(document.rows, examples, options.types, options.language or document.language)
    fields = {slot.field: options.types.get(slot.field, "text") for slot in patterns.fields}
    types = fields or dict(document.fields or UNMARKED_FIELDS)
    return Extractor(patterns, types, options.language, options.timezone, many=options.many)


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
    dismissals = [example for example in examples if not example.marks]
    layout, marked_rows = learn_layout([*records, *dismissals], is_single)
    marked_rows += [Example(row, ()) for row in dismissed_rows]

    assert document.page
    rows = []
    for page in dict.fromkeys([document.page, *(record.page for record in records)]):
        rows += [as_row(page, found) for found in layout.find(page) if not found.is_stray]
    extractor = learn_from_rows(replace(document, rows=rows), marked_rows, options)
    return replace(extractor, layout=layout)


def _checked(example: PageExample) -> PageExample:
    text = example.page.text
    check_example(Example(Row({PAGE: text}), example.marks))
    # A line break at a mark's end lies outside the element that holds the rest.
    return replace(example, marks=tuple(mark.without_outer_space(text) for mark in example.marks))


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
    """Refuse a page that gives no records unless it is marked."""
    if document.page and not document.rows:
        feeds = advertised_feeds(document.page)
        other_way = f", or use the feed that it offers, {feeds[0].url}" if feeds else ""
        advice = f"This is a web page, not a feed: mark the fields of at least one record on it{other_way}."
        raise FieldmarkError(obstacle(document) or advice)


def checked_many(names: object) -> tuple[str, ...]:
    """Give the names of the fields that are lists."""
    if names is None:
        return ()
    if not isinstance(names, list | tuple | set | frozenset) or not all(isinstance(name, str) for name in names):
        raise FieldmarkError('"many" must be a list of field names, such as ["genres"].')
    for name in names:
        check_field_name(name)
    return tuple(dict.fromkeys(names))


def check_type(field: str, type: object) -> None:
    if type not in TYPES:
        raise FieldmarkError(f"The field {field} has the unknown type {type!r}. Use one of: {', '.join(TYPES)}.")
