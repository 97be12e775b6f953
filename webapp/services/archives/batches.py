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
from webapp.database import keep_from_deletion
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
MAX_TYPE_LENGTH = 100
MOST_UNREAD = 10_000

# The cause and the media type, by an entry's key and the stated type, so that no repeat visit is read in vain again.
Unread = dict[tuple[str, str], tuple[str, str]]

_SECOND = timedelta(seconds=1)
_Identity = tuple[str, datetime, str, int]


class StaleBatch(Exception):
    """What was prepared outside the transaction no longer fits the database, and has to be prepared again."""


class _StoredCapture(NamedTuple):
    capture: int
    archive: int | None


@dataclass(slots=True)
class _PendingCapture:
    capture: Capture
    # Its entry's key, or why it has no text, or neither if it is no document.
    key: str | None = None
    cause: str = ""
    media_type: str = ""


class CaptureBatch:
    """Collects captures until it is full, reading their text as they come, and then writes them."""

    def __init__(self, reader: TextReader, unread: Unread) -> None:
        self._reader = reader
        self._unread = unread
        self._started = time.monotonic()
        self._offered = 0
        self._bytes = 0
        self._pending: dict[_Identity, _PendingCapture] = {}
        self._repeats: list[Capture] = []
        self._inherited: list[_PendingCapture] = []
        # The keys of the entries that were met, each with the file.
        self._documents: set[tuple[str, int | None]] = set()
        self._contents: dict[str, captures.Packed] = {}
        self._prepared: dict[str, index.PreparedEntry] = {}
        self._captions: set[captions.AltText] = set()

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
        """Add a new capture of stored content, which is unpacked only if its text is needed."""
        self._offer(capture, None)

    def take_over(self, capture: Capture) -> None:
        """Add a stored capture that has passed to a file."""
        self._inherited.append(self._read(capture, None))

    def _offer(self, capture: Capture, data: bytes | None) -> bool:
        """Return whether the capture is new. One that is stored already is only claimed."""
        self._offered += 1
        if _identity(capture) in self._pending or _stored_twin(capture):
            self._repeats.append(capture)
            return False
        self._pending[_identity(capture)] = self._read(capture, data)
        return True

    def _read(self, capture: Capture, data: bytes | None) -> _PendingCapture:
        if capture.status not in holdings.WHOLE:
            return _PendingCapture(capture)
        key = digest(capture.url_key + capture.content_id)
        if (key, capture.archive_id) in self._documents:
            return _PendingCapture(capture, key)
        if (key, capture.content_type) in self._unread:
            return _PendingCapture(capture, None, *self._unread[key, capture.content_type])
        type = _type_of_entry(key)
        has_entry = type is not None
        # Each file has its own copy of a page's alt texts, which must outlast the removal of another file.
        needs_alt_texts = type == "page" and (capture.pk or not _has_document(capture.archive_id, key))
        if needs_alt_texts or not has_entry:
            if data is None:
                data = _stored_content(capture)
            try:
                self._take_text(capture, data, key, has_entry)
            except Unreadable as error:
                if len(self._unread) >= MOST_UNREAD:
                    self._unread.clear()
                self._unread[key, capture.content_type] = error.cause, error.media_type
                return _PendingCapture(capture, None, error.cause, error.media_type)
        self._documents.add((key, capture.archive_id))
        return _PendingCapture(capture, key)

    def _take_text(self, capture: Capture, data: bytes, key: str, has_entry: bool) -> None:
        read = self._reader.read(data, capture.url, capture.content_type or None, capture.fetched_at)
        if not has_entry:
            url = without_credentials(capture.url)
            self._prepared[key] = index.prepare(
                url, read.type, read.title, read.text, read.day, read.language, capture.fetched_at
            )
        self._captions |= captions.found_on(capture, read)

    def write(self) -> None:
        """Store the batch, or raise StaleBatch. Hold the lock for importing."""
        fresh = []
        repeats = list(self._repeats)
        for pending in self._pending.values():
            # Another import may have stored it since it was read.
            if _stored_twin(pending.capture):
                repeats.append(pending.capture)
            else:
                fresh.append(pending)
        gained = fresh + self._inherited
        self._give_entries([each for each in gained if each.key])
        self._keep([each.capture for each in fresh])
        Capture.objects.bulk_update([each.capture for each in self._inherited], ["entry"])
        _claim(repeats)
        captions.keep(self._captions)
        captions.expect([each.capture.url_key for each in gained if each.capture.location])
        _count(gained)

    def _keep(self, fresh: Sequence[Capture]) -> None:
        needed = {capture.content_id for capture in fresh}
        stored = needed - self._contents.keys()
        if keep_from_deletion(Content, stored) != stored:
            raise StaleBatch
        captures.keep_imported(fresh, [self._contents[name] for name in sorted(needed - stored)])
        digests = {capture.payload_digest for capture in fresh}
        url_keys = {capture.url_key for capture in fresh}
        may_refer = Q(payload_digest__in=digests) | Q(original_key__in=url_keys, original_from__isnull=False)
        Revisit.objects.filter(may_refer, is_due=False).update(is_due=True)

    def _give_entries(self, documents: Sequence[_PendingCapture]) -> None:
        keys = {each.key for each in documents}
        known = set(Entry.objects.filter(key__in=keys).values_list("key", flat=True))
        new = {key: prepared for key, prepared in self._prepared.items() if key in keys - known}
        index.write_imported(new)
        new_images = {key for key, prepared in new.items() if prepared.entry.type == "image"}
        captions.expect([each.capture.url_key for each in documents if each.key in new_images])
        entries = {entry.key: entry for entry in Entry.objects.filter(key__in=keys)}
        for each in documents:
            if each.key not in entries:
                raise StaleBatch
            entry = entries[each.key]
            each.capture.entry = entry
            if each.capture.fetched_at < entry.crawled_at:
                entry.crawled_at = each.capture.fetched_at
                entry.save(update_fields=["crawled_at"])


def tally(counts: dict[str, int], media_type: str, prefix: str = "") -> None:
    """Count one more of a media type, for a file's report."""
    name = prefix + (media_type[:MAX_TYPE_LENGTH] or "unknown")
    if name not in counts and len(counts) >= MOST_TYPES:
        name = f"{prefix}other"
    counts[name] = counts.get(name, 0) + 1


def _stored_content(capture: Capture) -> bytes:
    content = Content.objects.filter(pk=capture.content_id).first()
    if content is None:
        raise StaleBatch
    return captures.unpacked(content)


def _identity(capture: Capture) -> _Identity:
    return capture.url, capture.fetched_at.replace(microsecond=0), capture.content_id, capture.status


def _stored_twin(capture: Capture) -> _StoredCapture | None:
    """Find the same capture of an import or a crawler. What only a draft holds goes with the draft."""
    second = capture.fetched_at.replace(microsecond=0)
    alike = Capture.objects.filter(url_key=capture.url_key, fetched_at__gte=second, fetched_at__lt=second + _SECOND)
    stored = alike.order_by("pk").values_list("pk", "crawler", "archive", "url", "content", "status")
    for pk, crawler, archive, url, content, status in stored:
        is_same = url == capture.url and content == capture.content_id and status == capture.status
        if is_same and (crawler or archive):
            return _StoredCapture(pk, archive)
    return None


def _type_of_entry(key: str) -> str | None:
    return Entry._base_manager.filter(key=key).values_list("type", flat=True).first()


def _has_document(archive_id: int | None, key: str) -> bool:
    # Not as a condition on the file, for which SQLite might walk through all its captures.
    return archive_id in Capture.objects.filter(entry__key=key).values_list("archive", flat=True).distinct()


def _claim(repeats: Sequence[Capture]) -> None:
    claims = []
    for repeat in repeats:
        original = _stored_twin(repeat)
        if original is None:
            raise StaleBatch
        if original.archive != repeat.archive_id:
            claims.append(Claim(archive_id=repeat.archive_id, capture_id=original.capture))
    claimed = {claim.capture_id for claim in claims}
    if keep_from_deletion(Capture, claimed) != claimed:
        raise StaleBatch
    Claim.objects.bulk_create(claims, ignore_conflicts=True)


def _count(fresh: Sequence[_PendingCapture]) -> None:
    for archive in ArchiveFile.objects.filter(pk__in={each.capture.archive_id or 0 for each in fresh}):
        for each in fresh:
            if each.capture.archive_id == archive.pk:
                archive.kept += 1
                if each.key:
                    archive.indexed += 1
                if each.cause:
                    tally(archive.unread, each.media_type, f"{each.cause} ")
        archive.save(update_fields=["kept", "indexed", "unread"])
