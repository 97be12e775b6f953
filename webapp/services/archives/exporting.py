"""The captures of a crawler, a tag, a topic or a collection, as WARC."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from django.db.models import Q, QuerySet

from crawlers.archive.files import write_warc
from crawlers.archive.records import Archived
from crawlers.source_keys import SourceKeys
from crawlers.sources import without_credentials
from webapp.batching import in_key_order
from webapp.database import release_connection
from webapp.models import Capture, Crawler, SourceRow
from webapp.models.collections import Collection
from webapp.models.topics import Topic
from webapp.services.captures import captures
from webapp.services.exports.exports import Subject
from webapp.services.exports.records import keys_of

PAGE = 1_000
PAGE_BYTES = 4_000_000


def warc_of(subject: Subject, is_gzipped: bool) -> Iterator[bytes]:
    """Write the WARC. Addresses lose their crawler's keys, but content stays as served, since it is the evidence."""
    keys_by_crawler = cache(_keys_of_crawler)
    archived = (_archived(capture, keys_by_crawler(capture.crawler_id)) for capture in _streamed(subject))
    return write_warc(subject.name, archived, is_gzipped)


def _keys_of_crawler(crawler_id: int | None) -> SourceKeys:
    crawler = Crawler._base_manager.filter(pk=crawler_id or 0).first()
    return keys_of(crawler) if crawler else SourceKeys()


def _streamed(subject: Subject) -> Iterator[Capture]:
    """Read the captures by short queries, since a download may stall for as long as it likes."""
    for chosen in _parts(subject):
        for sizes in in_key_order(chosen.values_list("pk", "content__size"), PAGE, itemgetter(0)):
            for group in _groups(sizes):
                yield from Capture.objects.filter(pk__in=group).select_related("content").order_by("pk")


def _parts(subject: Subject) -> list[QuerySet[Capture]]:
    if isinstance(subject, Topic):
        filed = subject.filings.filter(is_in=True, row__record__withdrawn=False)
        return _cited_by(SourceRow.objects.filter(pk__in=filed.values("row")))
    if isinstance(subject, Collection):
        members = subject.members.filter(record__is_in=True)
        return _cited_by(SourceRow.objects.filter(pk__in=members.values("row_id")))
    if isinstance(subject, Crawler):
        return [Capture.objects.filter(crawler=subject)]
    crawler_ids = subject.crawlers.order_by("pk").values_list("pk", flat=True)
    return [Capture.objects.filter(crawler=crawler_id) for crawler_id in crawler_ids]


def _cited_by(rows: QuerySet[SourceRow]) -> list[QuerySet[Capture]]:
    """Give the captures that some rows came from, and the images and styles that were kept for those."""
    is_cited = Q(pk__in=rows.values("capture")) | Q(pk__in=rows.values("detail_capture"))
    used = Capture.assets.through.objects.filter(from_capture__in=Capture.objects.filter(is_cited))
    return [Capture.objects.filter(is_cited), Capture.objects.filter(pk__in=used.values("to_capture"))]


def _groups(sizes: list[tuple[int, int]]) -> Iterator[list[int]]:
    group: list[int] = []
    total = 0
    for pk, size in sizes:
        if group and total + size > PAGE_BYTES:
            yield group
            group = []
            total = 0
        group.append(pk)
        total += size
    yield group


def _archived(capture: Capture, keys: SourceKeys) -> Archived:
    url = keys.strip_address(without_credentials(capture.url))
    location = keys.strip_address(capture.location)
    answer = (capture.content_type, capture.status, location, capture.etag, capture.last_modified)
    data = captures.data_of(capture)
    release_connection()
    return Archived(url, capture.fetched_at, data, *answer)
