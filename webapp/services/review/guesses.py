"""The best guess at a row that waits in Review, and whether it can be accepted as it is."""

from dataclasses import dataclass, replace

from crawlers import Document, Extractor, Held, Record
from crawlers.patterns.marks import Mark, quote, texts_by_field
from crawlers.values import Question, fits, read_column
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
    row = stored.row
    document = Document([row], crawler.source, stored.fetched_at, "", crawler.language or None)
    result = extractor.extract(document, details_of([stored]))
    readings: list[Record | Held] = [*result.records, *result.held]
    guess = Guess(readings[0].marks if readings else (), result.questions)
    texts = texts_by_field(row, guess.marks)
    # What stands around a value, such as a heading's year, may settle what its text alone leaves open.
    read = result.records[0].values if result.records else {}
    unread = [
        name
        for name, text in texts.items()
        if name not in read and not _is_value(crawler, extractor, stored, name, text)
    ]
    if not unread:
        # Some doubts about a value arise only beside the other rows, such as that about its year.
        return replace(guess, objection=stored.reason) if stored.cause == "value" else guess

    name, type = unread[0], extractor.types[unread[0]]
    holders = [
        other
        for other, text in texts.items()
        if extractor.types[other] == "text"
        and fits(text, type, _language(crawler, extractor))
        and _is_value(crawler, extractor, stored, name, text)
    ]
    if len(unread) == len(holders) == 1 and not fits(texts[name], type, _language(crawler, extractor)):
        names = {name: holders[0], holders[0]: name}
        marks = tuple(replace(mark, field=names.get(mark.field, mark.field)) for mark in guess.marks)
        return Guess(marks, {}, swapped=tuple(names))
    return replace(guess, objection=f"{quote(texts[name])} cannot be read as one sure {type}.")


def _is_value(crawler: Crawler, extractor: Extractor, stored: SourceRow, name: str, text: str) -> bool:
    column = read_column(
        [text],
        extractor.types[name],
        language=_language(crawler, extractor),
        todays=[crawler.day_of(stored.fetched_at)],
        settled=extractor.settled.get(name, {}),
    )
    return column.values[0] is not None


def _language(crawler: Crawler, extractor: Extractor) -> str | None:
    return extractor.language or crawler.language or None
