"""Learns a training set's extractors: one for the list, and one for the pages that its records link to."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce

from crawlers.companions import candidates_among, lists_among
from crawlers.data_marks.unmarked import type_in_data
from crawlers.extractor import Extractor
from crawlers.field_names import is_removed
from crawlers.formats import Document
from crawlers.formats.data.records import family_of
from crawlers.learning import Options, check_unmarked, learn_from_pages, learn_from_rows, with_for_each, with_rules
from crawlers.list_fields import split_items
from crawlers.pages import scripting
from crawlers.pages.learning import PageExample
from crawlers.patterns.marks import Example
from crawlers.results import Record, Result
from crawlers.rules.kinds import finds_status
from crawlers.training.built_links import with_built_links
from crawlers.training.editing import OFFERED, with_list
from crawlers.training.own_fields import with_own_fields
from crawlers.training.training_set import AUTOMATIC, Snapshot, TrainingSet
from crawlers.values import guess_type
from crawlers.values.context import DATE_TYPES
from crawlers.values.shared_parts import guess_item_type


def extractor_of(training_set: TrainingSet, timezone: str) -> Extractor:
    extractor = without_removed_fields(list_extractor_of(training_set, timezone))
    extractor = replace(extractor, detail=detail_extractor_of(training_set, timezone))
    return with_rules_of(training_set, with_for_each_of(training_set, extractor))


def without_removed_fields(extractor: Extractor) -> Extractor:
    """Its patterns still cut them."""
    return replace(extractor, types={name: type for name, type in extractor.types.items() if not is_removed(name)})


def for_each_field(training_set: TrainingSet) -> str:
    """Give the field for whose items there are records. Blank if none is chosen, or it is no list or has no marks."""
    name = training_set.record_for_each
    is_field = name in training_set.marked_fields or name in training_set.sample.fields
    if is_field and name in training_set.many:
        return name
    return ""


def with_for_each_of(training_set: TrainingSet, extractor: Extractor) -> Extractor:
    """Add the record for each item, if the extractor reads that list."""
    name = for_each_field(training_set)
    if name not in extractor.read_types:
        return extractor
    documents = [training_set.document]
    if any(name in example.fields for example in training_set.examples_of(is_detail=True)):
        documents = _own_pages(training_set)
    return with_for_each(extractor, name, documents)


def with_companion_lists(training_set: TrainingSet, name: str, among: Collection[str] | None = None) -> TrainingSet:
    """Make lists of the single fields that each item of a list has for itself. `among` limits which are tried."""
    marked = [example for example in training_set.examples if name in example.fields]
    is_detail = any(example.is_detail for example in marked)
    marks = [example.marks for example in marked if example.is_detail == is_detail]
    candidates = [
        other for other in candidates_among(name, training_set.many, marks) if among is None or other in among
    ]

    def trial(names: list[str]) -> tuple[list[Record], dict[str, str]]:
        tried = reduce(with_list, names, training_set)
        extractor = detail_extractor_of(tried, "UTC") if is_detail else list_extractor_of(tried, "UTC")
        assert extractor
        documents = _own_pages(tried) if is_detail else [tried.document]
        return [record for document in documents for record in extractor.read(document).records], extractor.types

    return reduce(with_list, lists_among(name, candidates, trial), training_set)


def with_rules_of(training_set: TrainingSet, extractor: Extractor) -> Extractor:
    types = _options(training_set, "UTC").types
    return with_rules(extractor, training_set.rules, types, has_finished_rows=bool(training_set.sample.fields))


def learn_with_types(
    training_set: TrainingSet, timezone: str, types: Mapping[str, str]
) -> tuple[TrainingSet, Extractor]:
    """Learn without changing a type. One that was taken from the values could turn to text, and let anything in."""
    extractor = extractor_of(training_set, timezone)
    turned = {name: types[name] for name, type in extractor.all_types.items() if types.get(name, type) != type}
    if not turned:
        return training_set, extractor
    training_set = replace(training_set, types=training_set.types | turned)
    return training_set, extractor_of(training_set, timezone)


def reads_flattened(extractor: Extractor) -> bool:
    """Tell whether an earlier release learned it, which read hidden and struck text like any other."""
    layouts = [extractor.layout, extractor.detail and extractor.detail.layout]
    return any(layout and layout.is_flattened for layout in layouts)


def list_extractor_of(training_set: TrainingSet, timezone: str) -> Extractor:
    document = training_set.document
    options = _options(training_set, timezone)
    on_rows, on_pages = _learnable_examples(training_set, is_detail=False)
    if any(example.marks for example in on_pages):
        dismissed_rows = [example.row for example in on_rows if not example.marks]
        extractor = learn_from_pages(document, on_pages, options, dismissed_rows=dismissed_rows)
    else:
        check_unmarked(document)
        extractor = learn_from_rows(training_set.sample, on_rows, options)
    extractor = with_own_fields(extractor, training_set)
    extractor = _with_types_and_answers(extractor, training_set, [document])
    extractor = with_built_links(extractor, training_set)
    # Unlike a text, data has no order of reading, so its fields always stand in the order in which they were made.
    if training_set.keeps_field_order or (training_set.list_path and extractor.has_marks):
        names = [name for name in (*training_set.types, *extractor.types) if name in extractor.types]
        extractor = replace(extractor, types={name: extractor.types[name] for name in names})
    own_page = training_set.own_page if extractor.types.get(training_set.own_page) == "link" else ""
    pages = filter(None, [document.page, *(example.page for example in on_pages)])
    is_rendered = any(map(scripting.is_rendered, pages))
    return replace(extractor, next_link=training_set.next_link, own_page=own_page, is_marked_as_rendered=is_rendered)


def detail_extractor_of(training_set: TrainingSet, timezone: str) -> Extractor | None:
    _, on_pages = _learnable_examples(training_set, is_detail=True)
    records = [example for example in on_pages if example.marks]
    if not records:
        return None
    documents = _own_pages(training_set)
    extractor = learn_from_pages(documents[-1], records, _options(training_set, timezone), is_single=True)
    extractor = replace(extractor, is_marked_as_rendered=any(scripting.is_rendered(one.page) for one in records))
    return _with_types_and_answers(extractor, training_set, documents)


def _own_pages(training_set: TrainingSet) -> list[Document]:
    return [snapshot.document for snapshot in training_set.snapshots if snapshot.is_detail]


def _learnable_examples(training_set: TrainingSet, is_detail: bool) -> tuple[list[Example], list[PageExample]]:
    """Part the examples into those that are rows already, and those whose rows must first be found on a page."""
    on_rows = []
    on_pages = []
    for example in training_set.examples_of(is_detail):
        if isinstance(example.marked_on, Snapshot):
            on_pages.append(PageExample(example.marked_on.page, example.marks, example.unknown, example.place))
        else:
            on_rows.append(Example(example.marked_on, example.marks, example.unknown))
    return on_rows, on_pages


def _options(training_set: TrainingSet, timezone: str) -> Options:
    chosen_types = {name: type for name, type in training_set.types.items() if type != AUTOMATIC}
    return Options(
        chosen_types, training_set.language or None, timezone, training_set.many, finds_status(training_set.rules)
    )


def _with_types_and_answers(extractor: Extractor, training_set: TrainingSet, documents: list[Document]) -> Extractor:
    """Add the types that come from the values in these documents, and a person's answers."""
    marked = [name for name in extractor.types if name not in extractor.own_fields]
    untyped = [name for name in marked if training_set.types.get(name, AUTOMATIC) == AUTOMATIC]
    types = dict(extractor.types)
    if untyped and extractor.has_marks:
        results = [extractor.extract(document) for document in documents]
        records = [record for result in results for record in result.records]
        language = training_set.language or documents[0].language
        for name in untyped:
            texts = [record.text[name] for record in records if name in record.text]
            if name in extractor.many:
                types[name] = guess_item_type([split_items(text) for text in texts], language)
            else:
                types[name] = guess_type(texts, language)
            if types[name] == "text" and _is_stated_as_moment(results, name):
                types[name] = "date"
            if extractor.list_path:
                types[name] = _type_in_data(name, records) or types[name]
            if extractor.attributes.has_addresses(name):
                types[name] = "link"
    answers = {name: answer for name, answer in training_set.answers.items() if name in types}
    return replace(extractor, types=types, settled=answers)


def _type_in_data(name: str, records: list[Record]) -> str:
    """Give the type that a field's values show as software writes them. A moment is a time if its name says so."""
    parts = (mark.part for record in records for mark in record.marks if mark.field == name)
    texts = [item for record in records for item in split_items(record.text.get(name, ""))]
    type = type_in_data(f"{family_of(next(parts, ''))} {name}", texts)
    if type in DATE_TYPES and OFFERED.get(name.lower()) in ("date", "time"):
        return name.lower()
    return type


def _is_stated_as_moment(results: list[Result], name: str) -> bool:
    """Tell whether the page gives a day for each of a field's texts, such as "2 months ago"."""
    verdicts = []
    for result in results:
        for record in result.records:
            moments = result.rows[record.row].moments
            for mark in record.marks:
                if mark.field == name:
                    own = [one for one in moments.get(mark.part, ()) if (one.start, one.end) == (mark.start, mark.end)]
                    verdicts.append(any(one.value[:4].isdecimal() for one in own))
    # A title may carry its day as well.
    texts = [record.text[name] for result in results for record in result.records if name in record.text]
    return bool(verdicts) and all(verdicts) and 2 * sum(any(map(str.isdecimal, text)) for text in texts) > len(texts)
