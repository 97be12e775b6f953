"""From a definition to a training set, and from a training set to an extractor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from crawlers.definition import Definition
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.learning import Options, check_unmarked, learn_from_pages, learn_from_rows
from crawlers.pages import next_link
from crawlers.pages.learning import PageExample
from crawlers.pages.next_link import NextLink
from crawlers.patterns.quotes import resolve_examples
from crawlers.training.own_fields import with_own_fields
from crawlers.training.placing import on_a_copy, with_list_examples, with_marked_copy
from crawlers.training.samples import read_sample
from crawlers.training.training_set import AUTOMATIC, Snapshot, TrainingSet
from crawlers.values import guess_type


def training_set_of(definition: Definition, document: Document, fetch: Callable[[str], Document]) -> TrainingSet:
    """`document` is the source as it is now. `fetch` gets the detail pages that the definition does not carry."""
    sample = read_sample(definition.sample) if definition.sample else None
    if sample and (definition.examples or definition.detail):
        training_set = with_list_examples(sample.training_set, definition.examples, document)
    elif document.page:
        training_set = with_marked_copy(TrainingSet.start(document), 0, definition.examples)
    else:
        training_set = TrainingSet.start(document, resolve_examples(document, definition.examples))
    keeps_own_fields = definition.own_fields
    if keeps_own_fields is None and sample and sample.predates_own_fields and training_set.has_list_marks:
        keeps_own_fields = False
    training_set = replace(
        training_set,
        keeps_own_fields=keeps_own_fields,
        removed_fields=definition.removed_fields,
        language=definition.language,
        answers=definition.answers,
        next_link=_next_link(definition, sample.next_link if sample else None, [document, training_set.document]),
    )
    for example in definition.detail:
        training_set = on_a_copy(training_set, example, is_detail=True) or _with_fetched_detail(
            training_set, example, fetch
        )
    training_set = replace(training_set, types=dict.fromkeys(_fields_in_order(training_set), "text") | definition.types)
    return _with_guessed_types(training_set, sample.guessed) if sample and sample.guessed else training_set


def _fields_in_order(training_set: TrainingSet) -> list[str]:
    return [mark.field for marks in [*training_set.marks.values(), *training_set.page_marks.values()] for mark in marks]


def _with_fetched_detail(
    training_set: TrainingSet, example: dict[str, Any], fetch: Callable[[str], Document]
) -> TrainingSet:
    page = fetch(example.get("url") or _first_link(training_set))
    if page.page is None:
        raise FieldmarkError(f"The detail page {page.url} is not a web page.")
    return with_marked_copy(*training_set.with_copy(Snapshot.of(page, is_detail=True)), [example])


def _with_guessed_types(training_set: TrainingSet, guessed: Sequence[str]) -> TrainingSet:
    """A declared type steers learning and a guessed one does not, so a guess that still holds must stay a guess."""
    guessing = replace(
        training_set, types={name: AUTOMATIC if name in guessed else type for name, type in training_set.types.items()}
    )
    found = extractor_of(guessing, "UTC").all_types
    return guessing if all(found.get(name, type) == type for name, type in training_set.types.items()) else training_set


def _next_link(definition: Definition, carried: NextLink | None, documents: Sequence[Document]) -> NextLink | None:
    wanted, most_pages = definition.next, definition.max_pages or next_link.DEFAULT_PAGES
    pages = [(document.page, document.url) for document in documents if document.page]
    if not wanted or not pages:
        return None
    if carried and wanted == (carried.text or True):
        return replace(carried, most_pages=most_pages)
    for page, url in pages:
        anchor = next_link.propose(page, url) if wanted is True else next_link.named(page, url, wanted)
        if anchor is not None:
            return NextLink.like(page, anchor, most_pages)
    with_text = "" if wanted is True else f" with the text “{wanted}”"
    raise FieldmarkError(f'The page has no "next" link{with_text}. Give its text, its label or its address.')


def _first_link(training_set: TrainingSet) -> str:
    result = extractor_of(training_set, "UTC").extract(training_set.document)
    if link := next((record.link for record in result.records if record.link), None):
        return link
    raise FieldmarkError('No record has a link, so a "detail" example needs a "url".')


def extractor_of(training_set: TrainingSet, timezone: str) -> Extractor:
    return replace(list_extractor_of(training_set, timezone), detail=detail_extractor_of(training_set, timezone))


def list_extractor_of(training_set: TrainingSet, timezone: str) -> Extractor:
    if examples := _page_examples(training_set, is_detail=False):
        dismissed = [(training_set.copy_of(mark).page, mark.start) for mark in training_set.dismissed]
        rows = [example.row for example in training_set.examples if not example.marks]
        options = _options(training_set, timezone)
        extractor = learn_from_pages(training_set.document, examples, dismissed, options, dismissed_rows=rows)
    else:
        check_unmarked(training_set.document)
        extractor = learn_from_rows(training_set.sample, training_set.examples, _options(training_set, timezone))
    extractor = with_own_fields(extractor, training_set)
    return replace(_finished(extractor, training_set, [training_set.document]), next_link=training_set.next_link)


def detail_extractor_of(training_set: TrainingSet, timezone: str) -> Extractor | None:
    if not (examples := _page_examples(training_set, is_detail=True)):
        return None
    documents = [copy.document for copy in training_set.snapshots if copy.is_detail]
    extractor = learn_from_pages(documents[-1], examples, (), _options(training_set, timezone), is_single=True)
    return _finished(extractor, training_set, documents)


def _options(training_set: TrainingSet, timezone: str) -> Options:
    return Options(
        {name: type for name, type in training_set.types.items() if type != AUTOMATIC},
        training_set.language or None,
        timezone,
    )


def _page_examples(training_set: TrainingSet, is_detail: bool) -> list[PageExample]:
    return [
        PageExample(training_set.copy_of(marks[0]).page, marks, training_set.page_unknown.get(number, frozenset()))
        for number, marks in training_set.page_marks.items()
        if training_set.copy_of(marks[0]).is_detail == is_detail
    ]


def _finished(extractor: Extractor, training_set: TrainingSet, documents: list[Document]) -> Extractor:
    """With the types that come from the values, and with a person's answers."""
    added = [name for name in extractor.types if name not in extractor.own_fields]
    untyped = [name for name in added if training_set.types.get(name, AUTOMATIC) == AUTOMATIC]
    types = dict(extractor.types)
    if untyped and extractor.patterns.fields:
        texts = [record.text for document in documents for record in extractor.extract(document).records]
        language = training_set.language or documents[0].language
        types |= {name: guess_type([text[name] for text in texts if name in text], language) for name in untyped}
    return replace(
        extractor, types=types, settled={name: answer for name, answer in training_set.answers.items() if name in types}
    )
