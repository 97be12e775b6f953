"""The rows of a crawler's source that are neither published nor held, each with its reason."""

from django.db.models import QuerySet

from crawlers.formats import LeftOut
from webapp.models import Crawler, SourceRow
from webapp.services.runs import rereading, store

MOST_SHOWN = 200


def count_rows(crawler: Crawler) -> int:
    others = sum(count for cause, count in crawler.left_out.items() if cause != "rule")
    return others + skipped_rows(crawler).count()


def skipped_rows(crawler: Crawler) -> QuerySet[SourceRow]:
    """Return the listed rows that rules leave out."""
    return crawler.rows.filter(listed=True).exclude(skipped="").order_by("pk")


def other_rows(crawler: Crawler) -> list[LeftOut]:
    """Return the copies and the rows that are no records. A page's are not stored, so its first page is read again."""
    source = None
    if crawler.left_out.keys() - {"rule"}:
        source = rereading.last_source(crawler)
    if source is None:
        return []
    return store.current_extractor(crawler).read(source.document).left_out[:MOST_SHOWN]
