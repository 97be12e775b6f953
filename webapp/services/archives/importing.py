"""Imports a file in small steps, each of which commits together with the place to go on from."""

import hashlib
from collections.abc import Iterator
from functools import partial, reduce
from typing import IO

from django.db.models import F

from crawlers import FieldmarkError
from crawlers.addresses import archive_key
from crawlers.archive.files import ArchiveStep, Damage, read_archive
from crawlers.archive.records import Archived, Oversized
from crawlers.archive.streams import FilePosition
from crawlers.archive.texts import TextReader
from crawlers.digests import digest
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Capture
from webapp.models.archives import ArchiveFile, Revisit
from webapp.services.archives import captions, removal, revisits
from webapp.services.archives.batches import CaptureBatch, StaleBatch, Unread, tally

# Below the 1 MB that nginx lets a request have by default.
PIECE_BYTES = 1_000_000
MOST_PROBLEMS = 100
MOST_RECORDS_A_STEP = 1_000
NO_ARCHIVE = "This is no ARC or WARC file. If it is a ZIP or WACZ file, unpack it first."

State = ArchiveFile.State
_PROGRESS = (
    "state",
    "offset",
    "inner_offset",
    "bytes_read",
    "records",
    "documents",
    "damaged",
    "problems",
    "oversized",
)


def fingerprint_with(so_far: str, piece: bytes) -> str:
    """Extend a fingerprint by one piece, so that an upload can work it out as its pieces arrive."""
    return hashlib.sha256(so_far.encode() + piece).hexdigest()


def fingerprint_of(file: IO[bytes]) -> str:
    file.seek(0)
    return reduce(fingerprint_with, iter(partial(file.read, PIECE_BYTES), b""), "")


def begin(name: str, size: int, fingerprint: str) -> ArchiveFile:
    """Return the import of these bytes: a new one, one to go on with, or one that is done."""
    while ArchiveFile.objects.filter(fingerprint=fingerprint, state=State.REMOVING).exists():
        removal.remove_some()
    archive, _ = ArchiveFile.objects.get_or_create(fingerprint=fingerprint, defaults={"name": name, "size": size})
    return archive


def _save_progress(archive: ArchiveFile) -> None:
    unchanged = ArchiveFile.objects.filter(pk=archive.pk, revision=archive.revision)
    progress = {name: getattr(archive, name) for name in _PROGRESS}
    if not unchanged.update(revision=F("revision") + 1, **progress):
        raise StaleBatch
    archive.revision += 1


class Importer:
    """Imports one file. It needs no lease: a step that another process has already committed is dropped."""

    def __init__(self, archive: ArchiveFile, file: IO[bytes]) -> None:
        self.archive = archive
        self._file = file
        # Kept from step to step, since a place in a file that is gzipped as a whole is slow to get back to.
        self._steps: Iterator[ArchiveStep] | None = None
        self._unread: Unread = {}

    @property
    def is_done(self) -> bool:
        return self.archive.state == State.DONE

    def advance(self, reader: TextReader) -> list[Damage]:
        """Take one step, and return the damage that it met."""
        damage = []
        try:
            if self.archive.state == State.READING:
                damage = self._read_some(reader)
            elif self.archive.state == State.LINKING:
                self._link_some(reader)
        except StaleBatch:
            self._steps = None
        stored = ArchiveFile.objects.exclude(state=State.REMOVING).filter(pk=self.archive.pk).first()
        if stored is None:
            raise FieldmarkError("Its import was removed while it was being read.")
        if stored.revision != self.archive.revision:
            self._steps = None
        self.archive = stored
        return damage

    def _read_some(self, reader: TextReader) -> list[Damage]:
        archive = self.archive
        batch = CaptureBatch(reader, self._unread)
        waiting: list[Revisit] = []
        damage: list[Damage] = []
        self._steps = self._steps or read_archive(self._file, FilePosition(archive.offset, archive.inner_offset))
        for number, step in enumerate(self._steps, 1):
            archive.offset, archive.inner_offset = step.resume_at
            archive.bytes_read = step.bytes_read
            if isinstance(step.found, Damage):
                damage.append(step.found)
            else:
                self._take(step.found, batch, waiting)
            if batch.is_full or number == MOST_RECORDS_A_STEP:
                break
        else:
            archive.state = State.LINKING
            archive.bytes_read = archive.size
        archive.damaged += len(damage)
        archive.problems = [*archive.problems, *map(str, damage)][:MOST_PROBLEMS]
        with exclusive_transaction(AdvisoryLock.IMPORTING):
            _save_progress(archive)
            Revisit.objects.bulk_create(waiting, ignore_conflicts=True)
            batch.write()
        return damage

    def _take(self, found: Archived | Oversized | None, batch: CaptureBatch, waiting: list[Revisit]) -> None:
        self.archive.records += 1
        if isinstance(found, Oversized):
            tally(self.archive.oversized, found.media_type)
        elif found:
            self.archive.documents += 1
            if found.original:
                waiting.append(revisits.unlinked(self.archive, found, found.original))
            else:
                batch.add(_capture(self.archive, found), found.data)

    def _link_some(self, reader: TextReader) -> None:
        batch = CaptureBatch(reader, self._unread)
        has_worked = revisits.link_some(batch) or removal.settle_some_claims(reader) or captions.apply_some()
        if not has_worked:
            self.archive.state = State.DONE
            _save_progress(self.archive)


def _capture(archive: ArchiveFile, found: Archived) -> Capture:
    return Capture(
        archive=archive,
        is_source=False,
        url=found.url,
        url_key=archive_key(found.url),
        fetched_at=found.fetched_at,
        status=found.status or 200,
        location=found.location,
        content_type=found.content_type,
        etag=found.etag,
        last_modified=found.last_modified,
        payload_digest=found.payload_digest and digest(found.payload_digest),
    )
