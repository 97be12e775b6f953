"""Lays a definition on its source, which is rendered only if the examples are not in it as it is served."""

from contextlib import suppress
from functools import partial, reduce

from crawlers.data_pages import as_own_page
from crawlers.definition import Definition
from crawlers.errors import FieldmarkError
from crawlers.formats import Document
from crawlers.gathering.expectations import Expectation, MarkedList, QuotedTexts
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.pages import scripting
from crawlers.sources.browser.rendered import Rendered
from crawlers.suggestions import require_marks
from crawlers.training import TrainingSet, extractor_of, training_set_of
from crawlers.training.from_definition import with_settings_of
from crawlers.training.removing import with_field_removed


def first_page_for(definition: Definition, gatherer: Gatherer) -> FetchedDocument:
    """Fetch the list's first page. If there are examples to look for, it is not rendered on a mere guess."""
    gatherer.session.language = definition.language or ""
    expected = _expectation_of(definition)
    with gatherer.expecting(expected):
        first = FetchedDocument.of(gatherer.session.fetch_source())
    if isinstance(first.fetched, Rendered) or not (definition.examples or first.document.rows):
        return gatherer.complete(first, expected)
    return first


def lay_on_source(
    definition: Definition, first: FetchedDocument, gatherer: Gatherer
) -> tuple[FetchedDocument, TrainingSet]:
    """Give the first page as it is to be read, and the definition's training set."""
    try:
        return _lay_on_page(definition, first, gatherer)
    except FieldmarkError:
        training_set = _lay_on_later_month(definition, gatherer)
        if training_set is None:
            raise
        return first, training_set


def _lay_on_later_month(definition: Definition, gatherer: Gatherer) -> TrainingSet | None:
    """Near its end, this month may have none of the examples left."""
    session = gatherer.session
    first_month = session.month
    try:
        for day in session.months[session.months.index(first_month) + 1 :]:
            session.turn_to(day)
            with suppress(FieldmarkError):
                page = gatherer.month_page(_expectation_of(definition))
                if page:
                    return lay_on_document(definition, page.document, gatherer)
    finally:
        session.turn_to(first_month)
    return None


def _lay_on_page(
    definition: Definition, first: FetchedDocument, gatherer: Gatherer
) -> tuple[FetchedDocument, TrainingSet]:
    try:
        training_set = lay_on_document(definition, first.document, gatherer)
    except FieldmarkError:
        served = first
        first = gatherer.complete(served, _expectation_of(definition))
        if first is served:
            raise
        training_set = lay_on_document(definition, first.document, gatherer)

    page = first.document.page
    if page and scripting.has_scripts(page) and (definition.sample or scripting.shows_placeholders(page)):
        first = gatherer.complete(first, MarkedList(extractor_of(training_set, gatherer.session.timezone)))
    return first, training_set


def lay_on_document(definition: Definition, document: Document, gatherer: Gatherer) -> TrainingSet:
    """Give the definition's training set. Only records' own pages are fetched."""
    fetch = partial(_read_own_page, definition, gatherer)
    if not definition.takes_suggestion:
        return training_set_of(definition, document, fetch)
    suggested = require_marks(document, definition.language, definition.list_path)
    suggested = reduce(with_field_removed, definition.removed_fields, suggested)
    return with_settings_of(definition, suggested, document, fetch)


def _expectation_of(definition: Definition) -> Expectation:
    # The examples of a carried sample may have left the source long ago.
    if definition.examples and not definition.sample:
        return QuotedTexts(definition.examples)
    return Expectation()


def _read_own_page(definition: Definition, gatherer: Gatherer, link: str) -> Document:
    named = [example for example in definition.detail if example.get("url") == link]
    unnamed = [example for example in definition.detail if not example.get("url")]
    return as_own_page(gatherer.get(link, QuotedTexts(named or unnamed)).document, gatherer.session.timezone)
