"""Takes a file in piece by piece, and keeps it in the database until the crawler application has imported it."""

import io
import logging
import math
from datetime import timedelta
from functools import partial
from typing import IO, Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.archive.files import is_archive
from crawlers.archive.texts import TextReader
from crawlers.formats.text import plain_line
from webapp.batching import work_off
from webapp.models.archives import ArchiveFile, Upload, UploadPiece
from webapp.models.workspace import Disk
from webapp.services.archives import captions, importing, removal
from webapp.services.archives.importing import PIECE_BYTES, Importer
from webapp.services.captures import disk
from webapp.wording import command

MAX_GB = 10
MAX_NAME_LENGTH = 255
NO_ROOM = "The disk has too little room for this file. Free some space, then upload it again."
BROKEN_OFF = "The upload was cancelled, or a part of it went missing. Upload the file again."
# The job ends before it is due again, which is every two seconds.
IMPORT_SECONDS = 1.8
ABANDONED_AFTER = timedelta(hours=24)

logger = logging.getLogger(__name__)
# The import that the job last left unfinished, by its upload.
_unfinished: dict[int, Importer] = {}


def start(name: str, size: int) -> Upload:
    if size <= 0:
        raise FieldmarkError("The file is empty. Choose an ARC or WARC file.")
    if size > MAX_GB * 10**9:
        raise FieldmarkError(
            f"The file is over {MAX_GB} GB. Import it in a terminal, with: {command('archive', 'FILE')}"
        )
    space = disk.space()
    if space and space.room - size < Disk.get().reserve_mb * disk.MB:
        raise FieldmarkError(NO_ROOM)
    return Upload.objects.create(name=plain_line(name)[:MAX_NAME_LENGTH], size=size)


def receive_whole(name: str, size: int, file: IO[bytes]) -> bool:
    """Take a file that a browser sends in one request, and return whether it is known already."""
    upload = start(name, size)
    is_known = False
    for number, piece in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
        is_known = receive(upload.pk, number, piece)
    return is_known


def receive(upload_id: int, number: int, piece: bytes) -> bool:
    """Take the next piece, or ignore one that comes again. Return True if the last shows the file to be known."""
    try:
        upload = _append(upload_id, number, piece)
    except FieldmarkError:
        cancel(upload_id)
        raise
    if upload.received == upload.size and upload.archive_id is None:
        archive = importing.begin(upload.name, upload.size, upload.fingerprint)
        if archive.state == ArchiveFile.State.DONE:
            _delete(Upload.objects.filter(pk=upload_id))
        else:
            Upload.objects.filter(pk=upload_id).update(archive=archive)
        return archive.revision > 0
    return False


@transaction.atomic
def _append(upload_id: int, number: int, piece: bytes) -> Upload:
    upload = Upload.objects.select_for_update().filter(pk=upload_id).first()
    if upload and number * PIECE_BYTES < upload.received:
        return upload
    if not upload or number * PIECE_BYTES != upload.received:
        raise FieldmarkError(BROKEN_OFF)
    if not piece or len(piece) != min(PIECE_BYTES, upload.size - upload.received):
        raise FieldmarkError(BROKEN_OFF)
    if number == 0 and not is_archive(io.BytesIO(piece), upload.name):
        raise FieldmarkError(importing.NO_ARCHIVE)
    if disk.is_full():
        raise FieldmarkError(NO_ROOM)
    UploadPiece.objects.create(upload=upload, number=number, data=piece)
    upload.received += len(piece)
    upload.fingerprint = importing.fingerprint_with(upload.fingerprint, piece)
    upload.save()
    return upload


def arriving() -> QuerySet[Upload]:
    return Upload.objects.filter(archive=None, size__gt=0)


def cancel(upload_id: int) -> None:
    """Delete an upload, unless all of it has arrived."""
    _delete(arriving().filter(pk=upload_id))


def _delete(uploads: QuerySet[Upload]) -> None:
    """Delete uploads a few pieces at a time. Without a size, one takes no more pieces and is not imported."""
    for upload_id in list(uploads.values_list("pk", flat=True)):
        if uploads.filter(pk=upload_id).update(archive=None, size=0, received=0):
            pieces = UploadPiece.objects.filter(upload=upload_id)
            work_off(partial(removal.delete_batch, pieces, removal.PIECES_A_BATCH), math.inf)
            Upload.objects.filter(pk=upload_id).delete()


def import_uploads(seconds: float = IMPORT_SECONDS) -> None:
    """Import uploads, and finish removals and what they leave to other imports, as a periodic job."""
    is_abandoned = Q(archive=None, touched_at__lt=now() - ABANDONED_AFTER)
    # One without a size was being deleted by a process that was killed.
    _delete(Upload.objects.filter(is_abandoned | Q(size=0)))
    with TextReader() as reader:
        work_off(lambda: _take_step(reader), seconds)


def catch_up() -> None:
    import_uploads(math.inf)


def _take_step(reader: TextReader) -> bool:
    if removal.remove_some() or _import_some(reader):
        return True
    return not disk.is_full() and (removal.settle_some_claims(reader) or captions.apply_some())


def _import_some(reader: TextReader) -> bool:
    upload = Upload.objects.exclude(archive=None).select_related("archive").order_by("pk").first()
    # Taken out, so that a step that fails leaves no half-read file behind.
    unfinished = _unfinished.copy()
    _unfinished.clear()
    if upload is None or upload.archive is None or disk.is_full():
        return False
    importer = unfinished.get(upload.pk) or Importer(upload.archive, io.BufferedReader(_UploadedFile(upload)))
    try:
        importer.advance(reader)
    except FieldmarkError as error:
        logger.info("%s: %s", upload.name, error)
        return False
    if importer.is_done:
        _delete(Upload.objects.filter(pk=upload.pk))
    else:
        _unfinished[upload.pk] = importer
    return True


class _UploadedFile(io.RawIOBase):
    """Reads an upload's pieces as one file."""

    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._position = 0
        self._number: int | None = None
        self._piece = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._upload.size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._upload.size:
            return 0
        number, start = divmod(self._position, PIECE_BYTES)
        if number != self._number:
            piece = self._upload.pieces.filter(number=number).first()
            if piece is None:
                raise FieldmarkError(BROKEN_OFF)
            self._number = number
            self._piece = bytes(piece.data)
        data = self._piece[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
