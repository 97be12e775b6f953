"""Records as the texts that topics are learned from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Max, QuerySet

from crawlers.scope import AUTHOR
from crawlers.search.query import MAX_WORDS, Phrase, Query
from crawlers.search.terms import composed, words_of
from webapp.batching import batches
from webapp.models import Record
from webapp.models.crawlers import without_removed
from webapp.models.records import with_corrections
from webapp.models.search import Entry
from webapp.services.search import index
from webapp.services.search.criteria import Criteria


class RecordText(NamedTuple):
    """A record's prose, with the change number that the record had when it was read."""

    row: int
    crawler: int
    change: int
    text: str


def published() -> QuerySet[Record]:
    return without_removed(Record.objects.filter(withdrawn=False))


def beyond_last_row() -> int:
    return (Record.objects.aggregate(last=Max("pk"))["last"] or 0) + 1


def all_rows() -> list[int]:
    """List the rows of all records, oldest first. Withdrawn ones are among them, since only an index is read."""
    return sorted(without_removed(Record.objects.all()).values_list("pk", flat=True))


def prose_of(text: dict[str, str], values: dict[str, str]) -> str:
    """Join a record's fields as a story is written: the title, and then the longest first.

    Dates, prices and the author say nothing of the subject, and are left out.
    """
    names = [name for name in text if name not in values and name != AUTHOR]
    if not names:
        return ""
    title = "title" if "title" in names else min(names, key=lambda name: len(text[name]))
    names.sort(key=lambda name: (name != title, -len(text[name])))
    return "\n".join(text[name] for name in names)


def of_rows(rows: Sequence[int]) -> list[RecordText]:
    found = []
    for batch in batches(rows):
        found += _read(published().filter(pk__in=batch).order_by("pk"))
    return found


def newest(below: int, count: int) -> list[RecordText]:
    return _read(published().filter(pk__lt=below).order_by("-pk")[:count])


def _read(records: QuerySet[Record]) -> list[RecordText]:
    stored = records.values_list("pk", "crawler", "change", "text", "values", "corrections")
    return [
        RecordText(row, crawler, change, prose_of(*with_corrections(text, values, corrections)))
        for row, crawler, change, text, values, corrections in stored
    ]


def with_words(words: Sequence[str], required: Sequence[str] = ()) -> QuerySet[Entry]:
    """Find the indexed records that have one of the words and all the required ones. Without any, there are none."""
    groups = [_phrases(words), *((phrase,) for phrase in _phrases(required))]
    query = Query(tuple(filter(None, groups)))
    if not query.groups:
        return Entry.objects.none()
    return _records_found(query)


def _phrases(words: Iterable[str]) -> tuple[Phrase, ...]:
    phrases = [tuple(words_of(composed(word))[:MAX_WORDS]) for word in words]
    return tuple(filter(None, phrases))[:MAX_WORDS]


def search(query: Query, below: int, count: int) -> tuple[list[int], int | None]:
    """Return the newest rows that a query finds, and the `below` to go on with if there are older ones."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    rows = list(_records_found(query).filter(record__lt=below).values_list("record", flat=True)[: count + 1])
    if len(rows) > count:
        return rows[:count], rows[count - 1]
    return rows, None


def _records_found(query: Query) -> QuerySet[Entry]:
    return Criteria().hits(query).filter(record__isnull=False).order_by("-record_id")
