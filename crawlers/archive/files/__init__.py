"""Reads ARC and WARC files, and writes WARC."""

from crawlers.archive.files.model import MAX_RECORD_BYTES, Archived, Damage, Original, Oversized, Place, Step
from crawlers.archive.files.records import is_archive, read_archive
from crawlers.archive.files.writing import write_warc

__all__ = [
    "MAX_RECORD_BYTES",
    "Archived",
    "Damage",
    "Original",
    "Oversized",
    "Place",
    "Step",
    "is_archive",
    "read_archive",
    "write_warc",
]
