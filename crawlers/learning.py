"""From examples to an extractor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Page, Row, find_advertised_feeds, find_obstacle
from crawlers.pages.layout import as_row
from crawlers.pages.learning import PageExample, learn_layout
from crawlers.patterns.learn import learn_patterns
from crawlers.patterns.marks import Example, Mark, MarkError, check_example, check_example_count
from crawlers.patterns.quotes import resolve_examples, resolve_page_examples
from crawlers.values import TYPES
from crawlers.values.locales import load_time_zone

UNMARKED_FIELDS = {"title": "text", "summary": "text", "published": "datetime"}


@dataclass(frozen=True, slots=True)
class Options:
    types: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    timezone: str | None = None


def learn(
    document: Document,
    examples: Sequence[Mapping[str, Any]],
    types: Mapping[str, str] | None = None,
    language: str | None = None,
    timezone: str | None = None,
) -> Extractor:
    """Learns from examples as a definition gives them."""
    check_example_count(len(examples))
    options = Options(types or {}, language, timezone)
    if document.page and examples:
        records, dismissed = page_examples(document, examples)
        marked = [PageExample(document.page, record.marks, record.unknown) for record in records]
        extractor = learn_from_pages(document, marked, [(document.page, mark.start) for mark in dismissed], options)
    else:
        check_unmarked(document)
        extractor = learn_from_rows(document, resolve_examples(document, examples), options)
    if set(extractor.types.values()) == {"text"}:
        return extractor
    return replace(extractor, settled=extractor.extract(document).settled)


def learn_from_rows(document: Document, examples: Sequence[Example], options: Options) -> Extractor:
    """The marked rows need not be in the document."""
    load_time_zone(options.timezone or "UTC")
    for name, type in options.types.items():
        check_type(name, type)
    patterns = learn_patterns(document.rows, examples, options.types, options.language or document.language)
    fields = {slot.field: options.types.get(slot.field, "text") for slot in patterns.fields}
    return Extractor(patterns, fields or dict(document.fields or UNMARKED_FIELDS), options.language, options.timezone)


def learn_from_pages(
    document: Document,
    examples: Sequence[PageExample],
    dismissed: Sequence[tuple[Page, int]],
    options: Options,
    is_single: bool = False,
    dismissed_rows: Sequence[Row] = (),
) -> Extractor:
    """The examples may be on other copies of the page than the document's. See `learn_layout` for the rest.

    `dismissed_rows` has schema.org records that are not records.
    """
    if not examples:
        raise FieldmarkError("Mark the fields of at least one record on the page.")
    for example in examples:
        check_example(Example(Row({mark.part: example.page.text for mark in example.marks}), example.marks))
    # A line break at a mark's end lies outside the element that holds the rest.
    examples = [
        replace(each, marks=tuple(mark.without_outer_space(each.page.text) for mark in each.marks)) for each in examples
    ]
    layout, taught = learn_layout(examples, dismissed, is_single)
    taught += [Example(row, ()) for row in dismissed_rows]
    pages = dict.fromkeys([*filter(None, [document.page]), *(example.page for example in examples)])
    rows = [as_row(page, found) for page in pages for found in layout.find(page) if not found.is_stray]
    return replace(learn_from_rows(replace(document, rows=rows), taught, options), layout=layout)


def page_examples(document: Document, examples: Sequence[Mapping[str, Any]]) -> tuple[list[Example], list[Mark]]:
    assert document.page
    try:
        return resolve_page_examples(document.page, examples)
    except MarkError as error:
        raise MarkError(find_obstacle(document) or str(error)) from None


def check_unmarked(document: Document) -> None:
    """Refuses a page that gives no records unless it is marked."""
    if document.page and not document.rows:
        feeds = find_advertised_feeds(document.page)
        other_way = f", or use the feed that it offers, {feeds[0].url}" if feeds else ""
        advice = f"This is a web page, not a feed: mark the fields of at least one record on it{other_way}."
        raise FieldmarkError(find_obstacle(document) or advice)


def check_type(field: str, type: object) -> None:
    if type not in TYPES:
        raise FieldmarkError(f"The field {field} has the unknown type {type!r}. Use one of: {', '.join(TYPES)}.")
