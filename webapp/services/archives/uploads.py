"""Takes a file in piece by piece, and parks it in the database until it is imported."""

import io
from functools import partial
from typing import IO, Any

from django.db import transaction

from crawlers import FieldmarkError
from crawlers.archive.files import is_archive
from crawlers.formats.text import plain_line
from webapp.models.alerts import Disk
from webapp.models.archives import ArchiveFile, Upload, UploadPiece
from webapp.services.archives import importing
from webapp.services.archives.importing import PIECE_BYTES
from webapp.services.captures import disk

MAX_GB = 10
MAX_NAME_LENGTH = 255
NO_ROOM = "The disk has too little room for this file. Free some space, then upload it again."
BROKEN_OFF = "The upload was cancelled, or a part of it went missing. Upload the file again."


def start(name: str, size: int) -> Upload:
    if size <= 0:
        raise FieldmarkError("The file is empty. Choose an ARC or WARC file.")
    if size > MAX_GB * 10**9:
        raise FieldmarkError(f"The file is over {MAX_GB} GB. Import it on the server with `fieldmark archive`.")
    if (space := disk.space()) and space.room - size < Disk.get().reserve_mb * disk.MB:
        raise FieldmarkError(NO_ROOM)
    return Upload.objects.create(name=plain_line(name)[:MAX_NAME_LENGTH], size=size)


def receive_whole(name: str, size: int, file: IO[bytes]) -> bool:
    """As `receive`, for a browser that sends the file in one request."""
    upload, is_known = start(name, size), False
    for number, piece in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
        is_known = receive(upload.pk, number, piece)
    return is_known


def receive(upload_id: int, number: int, piece: bytes) -> bool:
    """Pieces come in order, and one that comes again is ignored. True if the last shows the file to be known."""
    try:
        upload = _append(upload_id, number, piece)
    except FieldmarkError:
        Upload.objects.filter(pk=upload_id, archive=None).delete()
        raise
    if upload.received == upload.size and upload.archive_id is None:
        archive = importing.begin(upload.name, upload.size, upload.fingerprint)
        if archive.state == ArchiveFile.State.DONE:
            upload.delete()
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


def opened(upload: Upload) -> IO[bytes]:
    return io.BufferedReader(_Pieces(upload))


class _Pieces(io.RawIOBase):
    def __init__(self, upload: Upload) -> None:
        self._upload, self._position = upload, 0
        self._number, self._piece = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._upload.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._upload.size:
            return 0
        number, start = divmod(self._position, PIECE_BYTES)
        if number != self._number:
            piece = self._upload.pieces.filter(number=number).first()
            if piece is None:
                raise FieldmarkError(BROKEN_OFF)
            self._number, self._piece = number, bytes(piece.data)
        data = self._piece[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
