"""The crawler application's share: it imports uploads, and finishes removals and what they leave to others."""

import logging
import math
from datetime import timedelta

from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.archive.texts import TextReader
from webapp.batching import work_off
from webapp.models.archives import Upload
from webapp.services.archives import captions, claims, removal, uploads
from webapp.services.archives.importing import Importer
from webapp.services.captures import disk

# Within the two seconds between its turns.
TURN_SECONDS = 1.8
ABANDONED_AFTER = timedelta(hours=24)

logger = logging.getLogger(__name__)
# The import that the last turn left unfinished, by its upload.
_unfinished: dict[int, Importer] = {}


def take_turn(seconds: float = TURN_SECONDS) -> None:
    for abandoned in Upload.objects.filter(archive=None, touched_at__lt=now() - ABANDONED_AFTER):
        abandoned.delete()
    with TextReader() as reader:
        work_off(lambda: _take_step(reader), seconds)


def catch_up() -> None:
    take_turn(math.inf)


def _take_step(reader: TextReader) -> bool:
    if removal.remove_some() or _import_some(reader):
        return True
    return not disk.is_full() and (claims.settle_some(reader) or captions.apply_some())


def _import_some(reader: TextReader) -> bool:
    upload = Upload.objects.exclude(archive=None).select_related("archive").order_by("pk").first()
    # Taken out, so that a step that fails leaves no half-read file behind.
    importer = _unfinished.pop(upload.pk, None) if upload else None
    _unfinished.clear()
    if upload is None or upload.archive is None or disk.is_full():
        return False
    importer = importer or Importer(upload.archive, uploads.opened(upload))
    try:
        importer.advance(reader)
    except FieldmarkError as error:
        logger.info("%s: %s", upload.name, error)
        return False
    if importer.is_done:
        upload.delete()
    else:
        _unfinished[upload.pk] = importer
    return True
