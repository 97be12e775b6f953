"""Captures that are read outside a transaction and then stored in one, with their entries."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q

from crawlers.archive.texts import TextReader, Unreadable
from crawlers.identity import digest
from webapp.models import Capture, Content
from webapp.models.archives import ArchiveFile
from webapp.models.search import Entry
from webapp.services import captures
from webapp.services.archives import captions
from webapp.services.archives.locking import Overtaken
from webapp.services.search import index

MOST_CAPTURES = 100
MOST_BYTES = 8_000_000
MOST_SECONDS = 1.0
# A file can claim any number of types.
MOST_TYPES = 200

_SECOND = timedelta(seconds=1)
_Identity = tuple[str, datetime, str, int]


@dataclass(slots=True)
class _Pending:
    capture: Capture
    # Its entry's key, or why it has no text, or neither if it is no document.
    key: str | None = None
    cause: str = ""
    media_type: str = ""


class Batch:
    def __init__(self, reader: TextReader) -> None:
        self._reader, self._started = reader, time.monotonic()
        self._offered = self._bytes = 0
        self._pending: dict[_Identity, _Pending] = {}
        self._contents: dict[str, Content] = {}
        self._prepared: dict[str, index.Prepared] = {}
        self._captions: set[captions.Found] = set()

    @property
    def is_full(self) -> bool:
        is_late = time.monotonic() - self._started > MOST_SECONDS
        return is_late or self._offered >= MOST_CAPTURES or self._bytes >= MOST_BYTES

    def add(self, capture: Capture, data: bytes) -> None:
        """Passes over what is kept already."""
        self._offered += 1
        capture.content_id = captures.digest_of(data)
        if _identity(capture) in self._pending or _already_kept([capture]):
            return
        self._bytes += len(data)
        if capture.content_id not in self._contents:
            self._contents[capture.content_id] = captures.packed(data)
        self._pending[_identity(capture)] = self._read(capture, data) if capture.status == 200 else _Pending(capture)

    def _read(self, capture: Capture, data: bytes) -> _Pending:
        key = digest(capture.url_key + capture.content_id)
        if key not in self._prepared and not Entry.objects.filter(key=key).exists():
            try:
                read = self._reader.read(data, capture.url, capture.content_type or None, capture.fetched_at)
            except Unreadable as error:
                return _Pending(capture, None, error.cause, error.media_type)
            self._prepared[key] = index.prepare(
                capture.url, read.type, read.title, read.text, read.day, read.language, capture.fetched_at
            )
            self._captions |= captions.found_on(capture, read)
        return _Pending(capture, key)

    def write(self) -> None:
        """Call it within `locking.writing`."""
        kept = _already_kept([each.capture for each in self._pending.values()])
        fresh = [each for identity, each in self._pending.items() if identity not in kept]
        self._give_entries([each for each in fresh if each.key])
        contents = [self._contents[name] for name in sorted({each.capture.content_id for each in fresh})]
        captures.keep_imported([each.capture for each in fresh], contents)
        captions.keep(self._captions)
        _count(fresh)

    def _give_entries(self, documents: Sequence[_Pending]) -> None:
        keys = {each.key for each in documents}
        known = set(Entry.objects.filter(key__in=keys).values_list("key", flat=True))
        new = {key: prepared for key, prepared in self._prepared.items() if key in keys - known}
        index.write_imported(new)
        captions.expect(
            [each.capture.url_key for each in documents if each.key in new and new[each.key].entry.type == "image"]
        )
        entries = {entry.key: entry for entry in Entry.objects.filter(key__in=keys)}
        for each in documents:
            if each.key not in entries:
                raise Overtaken
            each.capture.entry = entry = entries[each.key]
            if each.capture.fetched_at < entry.crawled_at:
                entry.crawled_at = each.capture.fetched_at
                entry.save(update_fields=["crawled_at"])


def tally(counts: dict[str, int], media_type: str, prefix: str = "") -> None:
    name = prefix + (media_type[:100] or "unknown")
    name = name if name in counts or len(counts) < MOST_TYPES else f"{prefix}other"
    counts[name] = counts.get(name, 0) + 1


def _identity(capture: Capture) -> _Identity:
    return capture.url, capture.fetched_at.replace(microsecond=0), capture.content_id, capture.status


def _already_kept(candidates: Sequence[Capture]) -> set[_Identity]:
    """By imports or by crawlers. What only a draft holds goes with the draft."""
    if not candidates:
        return set()
    seconds = ((each.url_key, each.fetched_at.replace(microsecond=0)) for each in candidates)
    wanted = Q(*(Q(url_key=key, fetched_at__range=(at, at + _SECOND)) for key, at in seconds), _connector=Q.OR)
    nearby = Capture.objects.filter(wanted).values_list("url", "fetched_at", "content", "status", "crawler", "archive")
    kept = {(url, at.replace(microsecond=0), content, status) for url, at, content, status, *by in nearby if any(by)}
    return kept & set(map(_identity, candidates))


def _count(fresh: Sequence[_Pending]) -> None:
    for archive in ArchiveFile.objects.filter(pk__in={each.capture.archive_id or 0 for each in fresh}):
        for each in fresh:
            if each.capture.archive_id == archive.pk:
                archive.kept += 1
                archive.indexed += bool(each.key)
                if each.cause:
                    tally(archive.unread, each.media_type, f"{each.cause} ")
        archive.save(update_fields=["kept", "indexed", "unread"])
