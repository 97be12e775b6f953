"""Whether there is room to crawl, and how much each crawler takes."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, Q, QuerySet, Sum, TextField
from django.db.models.functions import Cast, Length
from django.utils.timezone import now

from webapp.models import Capture, Content, Crawler, Record, SourceRow, Version
from webapp.models.captures import ContentPiece, DiskUse
from webapp.models.workspace import Disk

MB = 1024 * 1024
# Crawling resumes only well above the reserve, so that a disk at the edge does not alert again and again.
RESUMES_AT = 1.2
FULL = "The disk is nearly full, so crawling is paused; it resumes by itself once you have freed some space."

# About what the small columns and the index entries of a row and of a record take.
ROW_BYTES = 400
RECORD_BYTES = 100
# A figure stands for this many times as long as it took to add up, so large crawlers are added up seldom.
VALIDITY_FACTOR = 200


@dataclass(frozen=True, slots=True)
class Space:
    total: int
    free: int
    database: int
    # Inside the database file, which does not shrink when something is removed.
    reusable: int

    @property
    def room(self) -> int:
        # SQLite needs free disk for its journal even to fill pages that it has.
        return self.free + min(self.reusable, 4 * self.free)


def space() -> Space | None:
    """Measure the disk. It returns None on PostgreSQL, whose disk cannot be seen from here."""
    if connection.vendor != "sqlite":
        return None
    usage = shutil.disk_usage(settings.DATA_FOLDER)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM pragma_page_size, pragma_page_count, pragma_freelist_count")
        page_size, pages, free_pages = cursor.fetchone()
    return Space(usage.total, usage.free, pages * page_size, free_pages * page_size)


def is_full() -> bool:
    found = space()
    if found is None:
        return False
    disk = Disk.get()
    needed: float = disk.reserve_mb * MB
    if disk.was_full:
        needed *= RESUMES_AT
    return found.room < needed


def set_reserve(megabytes: int) -> None:
    Disk.objects.filter(pk=Disk.get().pk).update(reserve_mb=megabytes)


def use_of(crawler: Crawler) -> DiskUse | None:
    _measure_stale(Crawler.objects.filter(pk=crawler.pk), seconds=0)
    return DiskUse.objects.filter(crawler=crawler).first()


def measure_outdated_use(seconds: float = 10) -> None:
    """Add up the crawlers that have changed, but start on no further one once the time is up."""
    _measure_stale(Crawler.objects.all(), seconds)


def outdate_use(crawler: Crawler) -> None:
    """Have the crawler added up again, after a change that leaves its revision as it is."""
    DiskUse.objects.filter(crawler=crawler).update(revision=0)


def largest_first() -> QuerySet[DiskUse]:
    uses = DiskUse.objects.annotate(name=F("crawler__name"))
    return uses.order_by((F("captures") + F("records") + F("marks")).desc(), "pk")


def _measure_stale(crawlers: QuerySet[Crawler], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    is_outdated = Q(disk_use__good_until__lte=now()) & ~Q(disk_use__revision=F("revision"))
    stale = crawlers.filter(Q(disk_use=None) | is_outdated).order_by(F("disk_use__good_until").asc(nulls_first=True))
    for crawler_id, revision in stale.values_list("pk", "revision"):
        use = _measure(crawler_id, revision)
        # The crawler may just have been removed; and the storage page must open when the disk is full.
        with suppress(DatabaseError):
            use.save()
        if time.monotonic() >= deadline:
            return


def _measure(crawler_id: int, revision: int) -> DiskUse:
    started = time.monotonic()
    contents = Content.objects.filter(pk__in=Capture.objects.filter(crawler=crawler_id).values("content"))
    pieces = ContentPiece.objects.filter(content__in=contents)
    rows = _bytes(SourceRow.objects.filter(crawler=crawler_id), "data", "detail", each=ROW_BYTES)
    records = _bytes(Record.objects.filter(crawler=crawler_id), "text", "values", "link", each=RECORD_BYTES)
    versions = Version.objects.filter(crawler=crawler_id)
    return DiskUse(
        crawler_id=crawler_id,
        captures=_packed_bytes(contents, "compressed") + _packed_bytes(pieces, "compressed"),
        records=rows + records,
        marks=_packed_bytes(versions, "sample") + _bytes(versions, "marks", "patterns"),
        revision=revision,
        good_until=now() + timedelta(seconds=VALIDITY_FACTOR * (time.monotonic() - started)),
    )


def _packed_bytes(objects: QuerySet[Any], column: str) -> int:
    return int(objects.aggregate(size=Sum(Length(column), default=0))["size"])


def _bytes(objects: QuerySet[Any], *columns: str, each: int = 0) -> int:
    sums = {f"{column}_size": Sum(Length(Cast(column, TextField())), default=0) for column in columns}
    return int(sum(objects.aggregate(**sums).values())) + each * objects.count()
