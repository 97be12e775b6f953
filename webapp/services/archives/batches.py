"""Captures that are read outside a transaction and then stored in one, with their entries."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Q

from crawlers.archive.texts import TextReader, Unreadable
from crawlers.digests import digest
from crawlers.sources import without_credentials
from webapp.models import Capture, Content
from webapp.models.archives import ArchiveFile, Claim, Revisit
from webapp.models.search import Entry
from webapp.services.archives import captions
from webapp.services.captures import captures, holdings
from webapp.services.search import index

MOST_CAPTURES = 100
MOST_BYTES = 8_000_000
MOST_SECONDS = 1.0
# A file can claim any number of types.
MOST_TYPES = 200
MOST_UNREAD = 10_000

# The cause and the media type, by an entry's key and the stated type, so that no repeat visit is read in vain again.
Unread = dict[tuple[str, str], tuple[str, str]]

_SECOND = timedelta(seconds=1)
_Identity = tuple[str, datetime, str, int]


class Overtaken(Exception):
    """What was prepared outside the transaction no longer fits the database, and has to be prepared again."""


class _Kept(NamedTuple):
    capture: int
    archive: int | None


@dataclass(slots=True)
class _Pending:
    capture: Capture
    # Its entry's key, or why it has no text, or neither if it is no document.
    key: str | None = None
    cause: str = ""
    media_type: str = ""


class Batch:
    def __init__(self, reader: TextReader, unread: Unread) -> None:
        self._reader, self._unread, self._started = reader, unread, time.monotonic()
        self._offered = self._bytes = 0
        self._pending: dict[_Identity, _Pending] = {}
        self._repeats: list[Capture] = []
        self._inherited: list[_Pending] = []
        # The keys of the entries that were met, each with the file.
        self._documents: set[tuple[str, int | None]] = set()
        self._contents: dict[str, captures.Packed] = {}
        self._prepared: dict[str, index.Prepared] = {}
        self._captions: set[captions.Found] = set()

    @property
    def is_full(self) -> bool:
        is_late = time.monotonic() - self._started > MOST_SECONDS
        return is_late or self._offered >= MOST_CAPTURES or self._bytes >= MOST_BYTES

    def add(self, capture: Capture, data: bytes) -> None:
        capture.content_id = captures.digest_of(data)
        self._bytes += len(data)
        if self._offer(capture, data) and capture.content_id not in self._contents:
            self._contents[capture.content_id] = captures.packed(data)

    def add_stored(self, capture: Capture) -> None:
        """For a new capture of stored content, which is unpacked only if its text is needed."""
        self._offer(capture, None)

    def take_over(self, capture: Capture) -> None:
        """For a stored capture that has passed to a file."""
        self._inherited.append(self._read(capture, None))

    def _offer(self, capture: Capture, data: bytes | None) -> bool:
        """False for what is kept already, which is only claimed."""
        self._offered += 1
        if _identity(capture) in self._pending or _kept_as(capture):
            self._repeats.append(capture)
            return False
        self._pending[_identity(capture)] = self._read(capture, data)
        return True

    def _read(self, capture: Capture, data: bytes | None) -> _Pending:
        if capture.status not in holdings.WHOLE:
            return _Pending(capture)
        key = digest(capture.url_key + capture.content_id)
        if (key, capture.archive_id) in self._documents:
            return _Pending(capture, key)
        if refusal := self._unread.get((key, capture.content_type)):
            return _Pending(capture, None, *refusal)
        type = _type_of_entry(key)
        # Each file has its own copy of a page's alt texts, which must outlast the removal of another file.
        if type is None or (type == "page" and (capture.pk or not _has_document(capture.archive_id, key))):
            try:
                self._take_text(capture, _stored(capture) if data is None else data, None if type else key)
            except Unreadable as error:
                if len(self._unread) >= MOST_UNREAD:
                    self._unread.clear()
                self._unread[key, capture.content_type] = error.cause, error.media_type
                return _Pending(capture, None, error.cause, error.media_type)
        self._documents.add((key, capture.archive_id))
        return _Pending(capture, key)

    def _take_text(self, capture: Capture, data: bytes, new_key: str | None) -> None:
        read = self._reader.read(data, capture.url, capture.content_type or None, capture.fetched_at)
        if new_key:
            url = without_credentials(capture.url)
            self._prepared[new_key] = index.prepare(
                url, read.type, read.title, read.text, read.day, read.language, capture.fetched_at
            )
        self._captions |= captions.found_on(capture, read)

    def write(self) -> None:
        """Call it in a transaction."""
        kept = {identity for identity, each in self._pending.items() if _kept_as(each.capture)}
        fresh = [each for identity, each in self._pending.items() if identity not in kept]
        self._give_entries([each for each in fresh + self._inherited if each.key])
        self._keep([each.capture for each in fresh])
        Capture.objects.bulk_update([each.capture for each in self._inherited], ["entry"])
        _claim(self._repeats + [self._pending[identity].capture for identity in kept])
        captions.keep(self._captions)
        captions.expect([each.capture.url_key for each in fresh + self._inherited if each.capture.location])
        _count(fresh + self._inherited)

    def _keep(self, fresh: Sequence[Capture]) -> None:
        needed = {capture.content_id for capture in fresh}
        stored = needed - self._contents.keys()
        if Content.objects.filter(pk__in=stored).count() != len(stored):
            raise Overtaken
        captures.keep_imported(fresh, [self._contents[name] for name in sorted(needed - stored)])
        digests, url_keys = {each.payload_digest for each in fresh}, {each.url_key for each in fresh}
        may_refer = Q(payload_digest__in=digests) | Q(original_key__in=url_keys, original_from__isnull=False)
        Revisit.objects.filter(may_refer, is_due=False).update(is_due=True)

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


def _stored(capture: Capture) -> bytes:
    if (content := Content.objects.filter(pk=capture.content_id).first()) is None:
        raise Overtaken
    return captures.unpacked(content)


def _identity(capture: Capture) -> _Identity:
    return capture.url, capture.fetched_at.replace(microsecond=0), capture.content_id, capture.status


def _kept_as(capture: Capture) -> _Kept | None:
    """By an import or by a crawler. What only a draft holds goes with the draft."""
    second = capture.fetched_at.replace(microsecond=0)
    alike = Capture.objects.filter(url_key=capture.url_key, fetched_at__gte=second, fetched_at__lt=second + _SECOND)
    for *answer, crawler, archive, pk in alike.order_by("pk").values_list(
        "url", "content", "status", "crawler", "archive", "id"
    ):
        if answer == [capture.url, capture.content_id, capture.status] and (crawler or archive):
            return _Kept(pk, archive)
    return None


def _type_of_entry(key: str) -> str | None:
    return Entry._base_manager.filter(key=key).values_list("type", flat=True).first()


def _has_document(archive_id: int | None, key: str) -> bool:
    # Not as a condition on the file, for which SQLite might walk through all its captures.
    return archive_id in Capture.objects.filter(entry__key=key).values_list("archive", flat=True).distinct()


def _claim(repeats: Sequence[Capture]) -> None:
    claims = []
    for repeat in repeats:
        if (original := _kept_as(repeat)) is None:
            raise Overtaken
        if original.archive != repeat.archive_id:
            claims.append(Claim(archive_id=repeat.archive_id, capture_id=original.capture))
    Claim.objects.bulk_create(claims, ignore_conflicts=True)


def _count(fresh: Sequence[_Pending]) -> None:
    for archive in ArchiveFile.objects.filter(pk__in={each.capture.archive_id or 0 for each in fresh}):
        for each in fresh:
            if each.capture.archive_id == archive.pk:
                archive.kept += 1
                archive.indexed += bool(each.key)
                if each.cause:
                    tally(archive.unread, each.media_type, f"{each.cause} ")
        archive.save(update_fields=["kept", "indexed", "unread"])
