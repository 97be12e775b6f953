"""Records as the texts that topics are learned from."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Max, QuerySet

from crawlers.search.query import Query
from crawlers.topics.model import MAX_CHARACTERS
from webapp.batching import batches
from webapp.models import Record
from webapp.models.crawlers import without_removed
from webapp.models.records import with_corrections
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


def prose_of(text: dict[str, str], values: dict[str, str]) -> str:
    """Join a record's fields, but for dates, prices and the like, which say nothing of the subject."""
    names = sorted(text.keys() - values.keys(), key=lambda name: (name != "title", len(text[name]), name))
    return "\n".join(text[name] for name in names)[:MAX_CHARACTERS]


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


def search(queries: Sequence[Query], below: int, count: int) -> tuple[list[int], int | None]:
    """Return the newest rows that any query finds, and the `below` to go on with if there are older ones."""
    index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    found: set[int] = set()
    for query in queries:
        hits = Criteria().hits(query).filter(record__lt=below).order_by("-record_id")
        found.update(hits.values_list("record", flat=True)[: count + 1])
    rows = sorted(found, reverse=True)
    if len(rows) > count:
        return rows[:count], rows[count - 1]
    return rows, None
