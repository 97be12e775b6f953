"""Records as the texts that topics are learned from."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Max, QuerySet

from crawlers.search.query import Query
from crawlers.topics.terms import MAX_CHARACTERS
from webapp.batching import batches
from webapp.models import Record
from webapp.models.crawlers import without_removed
from webapp.models.records import with_corrections
from webapp.services.search import records as indexing
from webapp.services.search.criteria import Criteria


class Text(NamedTuple):
    row: int
    crawler: int
    change: int
    text: str


def published() -> QuerySet[Record]:
    return without_removed(Record.objects.filter(withdrawn=False))


def beyond_last_row() -> int:
    return (Record.objects.aggregate(last=Max("pk"))["last"] or 0) + 1


def prose_of(text: dict[str, str], values: dict[str, str]) -> str:
    """Without dates, prices and the like, which say nothing of the subject."""
    names = sorted(text.keys() - values.keys(), key=lambda name: (name != "title", len(text[name]), name))
    return "\n".join(text[name] for name in names)[:MAX_CHARACTERS]


def read(records: QuerySet[Record]) -> list[Text]:
    rows = records.values_list("pk", "crawler", "change", "text", "values", "corrections")
    return [Text(row[0], row[1], row[2], prose_of(*with_corrections(row[3], row[4], row[5]))) for row in rows]


def of_rows(rows: Sequence[int]) -> list[Text]:
    return [text for batch in batches(rows) for text in read(published().filter(pk__in=batch).order_by("pk"))]


def newest(below: int, count: int) -> list[Text]:
    return read(published().filter(pk__lt=below).order_by("-pk")[:count])


def search(queries: Sequence[Query], below: int, count: int) -> tuple[list[int], int | None]:
    """The newest rows that any of them finds, and the `below` to go on with if there are older ones."""
    indexing.catch_up(indexing.MOMENT)
    hits = (Criteria().hits(query).filter(record__lt=below).order_by("-record_id") for query in queries)
    rows = sorted({row for found in hits for row in found.values_list("record", flat=True)[: count + 1]}, reverse=True)
    return rows[:count], rows[count - 1] if len(rows) > count else None
