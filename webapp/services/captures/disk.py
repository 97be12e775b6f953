"""Whether there is room to crawl."""

import shutil
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from webapp.models.alerts import Disk

MB = 1024 * 1024
# Crawling resumes only well above the reserve, so that a disk at the edge does not alert again and again.
RESUMES_AT = 1.2
FULL = "The disk is nearly full, so crawling is paused; it resumes by itself once you have freed some space."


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
    """None on PostgreSQL, whose disk cannot be seen from here."""
    if connection.vendor != "sqlite":
        return None
    usage = shutil.disk_usage(settings.DATA_FOLDER)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM pragma_page_size, pragma_page_count, pragma_freelist_count")
        page_size, pages, free_pages = cursor.fetchone()
    return Space(usage.total, usage.free, pages * page_size, free_pages * page_size)


def is_full() -> bool:
    disk, found = Disk.get(), space()
    return found is not None and found.room < disk.reserve_mb * MB * (RESUMES_AT if disk.was_full else 1)


def set_reserve(megabytes: int) -> None:
    Disk.objects.filter(pk=Disk.get().pk).update(reserve_mb=megabytes)
