"""The best guess at a row that waits in Review, and whether it can be accepted as it is."""

from dataclasses import dataclass, replace

from crawlers import Extractor, Held, Record
from crawlers.list_fields import split_items
from crawlers.patterns.marks import Mark, quote, texts_by_field
from crawlers.values import Question, fits, read_column
from crawlers.values.context import FieldText
from crawlers.values.shared_parts import with_shared_parts
from webapp.models import Crawler, SourceRow
from webapp.services.runs.changes import details_of


@dataclass(frozen=True, slots=True)
class Guess:
    marks: tuple[Mark, ...]
    questions: dict[str, Question]
    # Why it must not be published. Blank if it may be.
    objection: str = ""
    # The two fields that have changed places, because only so is each of its type.
    swapped: tuple[str, ...] = ()


def best_guess(crawler: Crawler, extractor: Extractor, stored: SourceRow) -> Guess:
    """Read a row by itself, and check that each of its values is of its field's type."""
    document = crawler.document_of([stored.row], stored.fetched_at)
    result = extractor.read(document, details_of([stored]))
    readings: list[Record | Held] = [*result.records, *result.held]
    marks = readings[0].marks if readings else ()
    texts = texts_by_field(stored.row, marks, extractor.many)
    # What stands around a value, such as a heading's year, may settle what its text alone leaves open.
    read = {name for record in result.records for name in record.values}
    # A link is read from its address, and not from its words.
    read |= {mark.field for mark in marks if mark.is_on_attribute and extractor.types[mark.field] == "link"}
    for _, outcome in extractor.rules_for(document, result).outcomes(result):
        if not outcome.doubt:
            read |= outcome.rewritten
    unread = [
        name for name in texts if name not in read and not _is_value(crawler, extractor, stored, name, texts[name])
    ]
    if not unread and stored.cause == "value":
        # Some doubts about a value arise only beside the other rows, such as that about its year.
        return Guess(marks, result.questions, stored.reason)
    if not unread:
        return Guess(marks, result.questions)

    name = unread[0]
    if name in extractor.many:
        return Guess(marks, result.questions, f"Not every item of the {name} is clearly a {extractor.types[name]}.")
    other = _find_swapped_field(crawler, extractor, stored, texts, name)
    if other and len(unread) == 1:
        names = {name: other, other: name}
        swapped = tuple(replace(mark, field=names.get(mark.field, mark.field)) for mark in marks)
        return Guess(swapped, {}, swapped=(name, other))
    return Guess(
        marks, result.questions, f"{quote(texts[name])} cannot be read as a {extractor.types[name]} with certainty."
    )


def _find_swapped_field(
    crawler: Crawler, extractor: Extractor, stored: SourceRow, texts: dict[str, str], name: str
) -> str | None:
    """Find the one text field that holds a value for the field `name`, whose own text is nothing of its type."""
    type = extractor.types[name]
    language = _language(crawler, extractor)
    if fits(texts[name], type, language):
        return None
    holders = []
    for other, text in texts.items():
        is_text_field = extractor.types[other] == "text"
        if is_text_field and fits(text, type, language) and _is_value(crawler, extractor, stored, name, text):
            holders.append(other)
    if len(holders) != 1:
        return None
    return holders[0]


def _is_value(crawler: Crawler, extractor: Extractor, stored: SourceRow, name: str, text: str) -> bool:
    texts = [text]
    if name in extractor.many:
        texts = with_shared_parts(split_items(text), extractor.types[name], _language(crawler, extractor))
    if stored.row.is_data:
        # Only the extractor reads what software writes, such as a count of seconds.
        cells = [FieldText(stored.row, item, [], None, None) for item in texts]
        document = crawler.document_of([], stored.fetched_at)
        return None not in extractor.read_field(name, document, cells, {}).values
    column = read_column(
        texts,
        extractor.types[name],
        language=_language(crawler, extractor),
        todays=[crawler.day_of(stored.fetched_at)] * len(texts),
        settled=extractor.settled.get(name, {}),
    )
    return None not in column.values


def _language(crawler: Crawler, extractor: Extractor) -> str | None:
    return extractor.language or crawler.language or None
