"""Makes a training set from a definition: its examples are laid on the sample that it carries, or on the source."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from crawlers.data_marks.placing import place_in_data, place_on_rows
from crawlers.definition import Definition
from crawlers.errors import FieldmarkError
from crawlers.formats import Document, Row
from crawlers.formats.attributes import AttributeValue, is_attribute
from crawlers.formats.data.lists import has_list, in_list
from crawlers.formats.schema_org.reader import has_records_in_blocks
from crawlers.learning import place_on_page, unknown_for_each, with_link_quotes
from crawlers.pages import next_link
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import Example, MarkError, check_field_name
from crawlers.patterns.quotes import resolve_examples
from crawlers.serialization import from_data
from crawlers.training.built_links import check_built_links
from crawlers.training.extractors import extractor_of, for_each_field, with_companion_lists
from crawlers.training.storage import sample_from_data
from crawlers.training.training_set import AUTOMATIC, Snapshot, TrainingExample, TrainingSet
from crawlers.values import TYPES

# The years that every database can store, with room for a time zone.
STORABLE_YEARS = range(1970, 9000)

Fetch = Callable[[str], Document]


@dataclass(frozen=True, slots=True)
class CarriedSample:
    """What a definition has under "sample"."""

    # Without examples: those come from the definition's own keys, which a person may have edited.
    unmarked: TrainingSet
    next_link: NextLink | None
    # The fields whose types were taken from their values.
    guessed: tuple[str, ...]
    keeps_field_order: bool
    # Exported before rows kept their own fields, so from a crawler that had the marked ones only.
    predates_own_fields: bool


def training_set_of(definition: Definition, document: Document, fetch: Fetch) -> TrainingSet:
    """Place a definition's examples.

    `document` is the source as it is now. `fetch` gets the detail pages that the definition does not carry.
    """
    carried = _read_sample(definition.sample)
    definition = replace(definition, examples=with_link_quotes(definition.examples, definition.types))
    if carried and (definition.examples or definition.detail):
        training_set = _place_on_sample(carried.unmarked, definition, document)
    else:
        training_set = _place_on_source(document, definition)
    if training_set.has_list_marks and _has_only_marked_fields(carried, document):
        training_set = replace(training_set, keeps_own_fields=False)
    if carried and carried.keeps_field_order:
        training_set = replace(training_set, keeps_field_order=True)
    return with_settings_of(definition, training_set, document, fetch, carried)


def carried_document(definition: Definition) -> Document | None:
    """Give the source as it was when the definition was exported, if the definition has that."""
    carried = _read_sample(definition.sample)
    return carried.unmarked.document if carried else None


def with_settings_of(
    definition: Definition,
    training_set: TrainingSet,
    document: Document,
    fetch: Fetch,
    carried: CarriedSample | None = None,
) -> TrainingSet:
    """Give the marks on a list all else that a definition says."""
    if definition.own_fields is not None:
        training_set = replace(training_set, keeps_own_fields=definition.own_fields)
    training_set = replace(
        training_set,
        removed_fields=tuple(dict.fromkeys([*training_set.removed_fields, *definition.removed_fields])),
        many=tuple(dict.fromkeys([*training_set.many, *definition.many])),
        record_for_each=definition.record_for_each,
        built_links=definition.built_links,
        own_page=definition.own_page,
        language=definition.language,
        answers=training_set.answers | definition.answers,
        next_link=_find_next_link(definition, carried, [document, training_set.document]),
    )

    check_built_links(training_set)
    for given in with_link_quotes(definition.detail, definition.types):
        placed = _place_on_snapshots(training_set, given, is_detail=True)
        training_set = placed or _place_on_fetched_detail(training_set, given, fetch)

    marked_types = {mark.field: "text" for example in training_set.examples for mark in example.marks}
    types = marked_types | training_set.types | definition.types | dict.fromkeys(definition.built_links, "link")
    if training_set.keeps_field_order or (carried and training_set.list_path):
        # A suggestion and an export have the fields in their order.
        types = training_set.types | definition.types | types
    training_set = replace(training_set, types=types, rules=definition.rules)
    if definition.record_for_each and not for_each_field(training_set):
        raise unknown_for_each(definition.record_for_each)
    training_set = with_companion_lists(training_set, for_each_field(training_set))
    if carried and carried.guessed:
        return _with_guessed_types(training_set, carried.guessed)
    return training_set


def _has_only_marked_fields(carried: CarriedSample | None, source: Document) -> bool:
    """Tell whether a definition with marks means no other fields, though it does not say so.

    Definitions that were written before a page's microdata was read must give the records that they gave then.
    """
    if carried and carried.predates_own_fields:
        return True
    if source.page is None or not source.fields or (carried and carried.unmarked.sample.fields):
        return False
    return not has_records_in_blocks(source.page, source.fetched_at)


def _place_on_source(source: Document, definition: Definition) -> TrainingSet:
    examples = definition.examples
    if definition.list_path:
        if not has_list(source, definition.list_path):
            raise FieldmarkError('The source has no list where "list" says. Without that key, the list is looked for.')
        listed = in_list(source, definition.list_path)
        return TrainingSet.start(listed, place_on_rows(listed, examples))
    in_data = place_in_data(source, examples, definition.many)
    if in_data:
        return TrainingSet.start(in_data.document, in_data.examples)
    if source.page:
        return _place_on_snapshot(TrainingSet.start(source), Snapshot.of(source), examples)
    return TrainingSet.start(source, resolve_examples(source, examples))


def _place_on_sample(unmarked: TrainingSet, definition: Definition, whole: Document) -> TrainingSet:
    """Lay each example on the carried sample, or on the source if its text is not in the sample."""
    examples = definition.examples
    source = whole
    if unmarked.list_path:
        if not any(_place_on_rows(unmarked, given) for given in examples) and examples:
            return _place_on_source(whole, definition)
        source = in_list(whole, unmarked.list_path)
    training_set = unmarked.with_sample_fields(source.fields)
    on_rows: list[Example] = []
    is_sample_used = not examples
    for number, given in enumerate(examples, 1):
        on_row = _place_on_rows(unmarked, given)
        if on_row:
            on_rows.append(on_row)
            is_sample_used = True
            continue
        placed = _place_on_snapshots(training_set, given, is_detail=False)
        if placed:
            training_set = placed
            is_sample_used = True
            continue
        try:
            if source.page:
                training_set = _place_on_snapshot(training_set, Snapshot.of(source), [given])
            else:
                [found] = place_on_rows(source, [given])
                on_rows.append(replace(found, row=replace(found.row, fetched_at=source.fetched_at)))
        except MarkError as error:
            raise MarkError(f"Example {number}: {str(error).removeprefix('Example 1: ')}") from None
    if not is_sample_used and not source.page:
        # The file was a template for another source, of which the sample says nothing.
        return _place_on_source(whole, definition)
    return training_set.with_checked_rows(on_rows)


def _place_on_rows(training_set: TrainingSet, given: Any) -> Example | None:
    # A page has rows of its own only in its schema.org data, and an example is not about those unless it says so.
    names_row = isinstance(given, dict) and "row" in given
    if names_row or training_set.list_snapshot is None:
        with suppress(MarkError):
            return place_on_rows(training_set.sample, [given])[0]
    return None


def _place_on_snapshots(training_set: TrainingSet, given: Any, is_detail: bool) -> TrainingSet | None:
    """Try the snapshot that the example names, then the others from the newest."""
    if not isinstance(given, dict):
        return None
    numbered = sorted(enumerate(training_set.snapshots), key=lambda pair: (pair[0] != given.get("copy"), -pair[0]))
    for _, snapshot in numbered:
        is_other_page = is_detail and given.get("url") not in (None, snapshot.url)
        if snapshot.is_detail == is_detail and not is_other_page:
            with suppress(MarkError):
                return _place_on_snapshot(training_set, snapshot, [given])
    return None


def _place_on_snapshot(training_set: TrainingSet, snapshot: Snapshot, examples: Sequence[Any]) -> TrainingSet:
    for placed in place_on_page(snapshot.document, examples):
        training_set = training_set.with_example(TrainingExample(snapshot, placed.marks, placed.unknown, placed.place))
    return training_set


def _place_on_fetched_detail(training_set: TrainingSet, given: dict[str, Any], fetch: Fetch) -> TrainingSet:
    document = fetch(given.get("url") or _first_link(training_set))
    document.require_page(f"The detail page {document.url} is not a web page.")
    return _place_on_snapshot(training_set, Snapshot.of(document, is_detail=True), [given])


def _first_link(training_set: TrainingSet) -> str:
    for record in extractor_of(training_set, "UTC").extract(training_set.document).records:
        if record.link:
            return record.link
    raise FieldmarkError('No record has a link, so a "detail" example needs a "url".')


def _with_guessed_types(training_set: TrainingSet, guessed: Sequence[str]) -> TrainingSet:
    """Leave types to the values again if that gives the same. A declared type steers learning, and a guess does not."""
    declared = training_set.types
    guessing = replace(training_set, types=declared | {name: AUTOMATIC for name in guessed if name in declared})
    found = extractor_of(guessing, "UTC").all_types
    if all(found.get(name, type) == type for name, type in declared.items()):
        return guessing
    return training_set


def _find_next_link(
    definition: Definition, carried: CarriedSample | None, documents: Sequence[Document]
) -> NextLink | None:
    wanted = definition.next
    most_pages = definition.max_pages or next_link.DEFAULT_PAGES
    if wanted and documents[-1].list_path:
        return NextLink("" if wanted is True else wanted, "", most_pages)
    pages = [(document.page, document.url) for document in documents if document.page]
    if not wanted or not pages:
        return None
    if carried and carried.next_link and wanted == (carried.next_link.text or True):
        return replace(carried.next_link, most_pages=most_pages)
    for page, url in pages:
        anchor = next_link.propose(page, url) if wanted is True else next_link.named(page, url, wanted)
        if anchor is not None:
            return NextLink.like(page, anchor, most_pages)
    with_text = "" if wanted is True else f" with the text “{wanted}”"
    raise FieldmarkError(f'The page has no "next" link{with_text}. Give its text, its label or its address.')


def _read_sample(data: Mapping[str, Any]) -> CarriedSample | None:
    if not data:
        return None
    try:
        carried = CarriedSample(
            unmarked=sample_from_data(data),
            next_link=from_data(NextLink, data.get("next_link")),
            guessed=tuple(data.get("guessed", ())),
            keeps_field_order=bool(data.get("keeps_field_order")),
            predates_own_fields="format" not in data,
        )
        _check_storable(carried)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise FieldmarkError(
            'The "sample" is damaged. Export the definition again, or remove "sample" to learn from the source.'
        ) from None
    return carried


def _check_attribute_value(row: Row, part: str, value: AttributeValue) -> None:
    text_part, start, end = value.place or ("", 0, 0)
    is_counted = all(type(number) is int for number in (start, end, value.before, value.after, value.column or 0))
    if not (is_attribute(part) and value.way and text_part in row.parts and is_counted):
        raise ValueError


def _check_storable(carried: CarriedSample) -> None:
    """Raise if a value is of the wrong kind. The file may be from anywhere, and what passes here is stored."""
    document = carried.unmarked.sample
    snapshots = carried.unmarked.snapshots
    texts = [document.url, document.title, document.language or "", *carried.guessed, *document.list_path]
    moments = [document.fetched_at]
    if carried.next_link:
        texts += [carried.next_link.text, carried.next_link.name]
    for snapshot in snapshots:
        texts += [snapshot.url, snapshot.source]
        moments.append(snapshot.fetched_at)
    for row in document.rows:
        optional = [row.link, row.published, row.guid, row.image, row.previous_date]
        texts += [
            *row.parts,
            *row.parts.values(),
            row.doubt,
            *row.headings,
            *row.unbroken,
            *row.decimals,
            *row.offsets,
            *row.offsets.values(),
        ]
        texts += [text for text in optional if text is not None]
        for part, value in row.attributes.items():
            _check_attribute_value(row, part, value)
            texts += [value.attribute, value.text, value.address, value.words, value.hints, value.label, *value.way]
            texts += [value.markers, value.cell]
        if row.markup:
            texts += [row.markup.base, *row.markup.descriptions, *row.markup.parts]
        if row.fetched_at:
            moments.append(row.fetched_at)
    for name in document.fields:
        check_field_name(name)
    is_sound = (
        all(b"\0" not in text.encode() for text in texts)
        and all(moment.tzinfo and moment.year in STORABLE_YEARS for moment in moments)
        and all(type in TYPES for type in document.fields.values())
        and all(isinstance(snapshot.is_detail, bool) for snapshot in snapshots)
        and all(isinstance(offset, int) for row in document.rows for offset in row.place or ())
    )
    if not is_sound:
        raise ValueError
