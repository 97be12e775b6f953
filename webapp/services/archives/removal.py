"""Removes an import with its captures, in steps that keep nobody waiting for the database.

A capture that several files hold, or a file and a crawler, is stored once. The others have a claim on it, and one of
them inherits it when its owner goes.
"""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from django.db.models import F, Min, OuterRef, QuerySet, Subquery

from crawlers.archive.texts import TextReader
from webapp.batching import BATCH, short_transaction
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Capture
from webapp.models.archives import ArchiveFile, Caption, Claim, UploadPiece
from webapp.models.search import Entry
from webapp.services.archives import captions
from webapp.services.archives.batches import MOST_CAPTURES, CaptureBatch, StaleBatch
from webapp.services.captures import captures

# Each has up to a megabyte.
PIECES_A_BATCH = 20

REMOVING = ArchiveFile.State.REMOVING


def mark(archive_id: int) -> None:
    """Have an import removed. Its new revision stops whoever is reading it."""
    ArchiveFile.objects.filter(pk=archive_id).update(state=REMOVING, revision=F("revision") + 1)


def remove_some() -> bool:
    """Take one step in removing a marked import. Return False if there is none."""
    archive = ArchiveFile.objects.filter(state=REMOVING).first()
    if archive is None:
        return False
    with exclusive_transaction(AdvisoryLock.IMPORTING):
        has_removed = (
            delete_batch(UploadPiece.objects.filter(upload__archive=archive), PIECES_A_BATCH)
            or delete_batch(archive.revisits.all(), BATCH)
            or _remove_captures(archive)
            or delete_batch(archive.claims.all(), BATCH)
            or _disown_captions(archive)
        )
    if not (has_removed or captions.apply_some()):
        with exclusive_transaction(AdvisoryLock.IMPORTING):
            ArchiveFile.objects.filter(pk=archive.pk).delete()
    return True


def delete_batch(rows: QuerySet[Any], size: int) -> bool:
    """Delete some of these rows, and return whether there were any."""
    keys = list(rows.values_list("pk", flat=True)[:size])
    if keys:
        with short_transaction():
            rows.model.objects.filter(pk__in=keys).delete()
    return bool(keys)


def _remove_captures(archive: ArchiveFile) -> bool:
    batch = list(archive.captures.values_list("pk", "entry", "content", named=True)[:BATCH])
    if not batch:
        return False
    give_up([capture.pk for capture in batch])
    captures.sweep({capture.content for capture in batch})
    entries = Entry.objects.filter(pk__in={capture.entry for capture in batch if capture.entry})
    entries.filter(captures=None).delete()
    first = Capture.objects.filter(entry=OuterRef("pk")).values("entry").annotate(first=Min("fetched_at"))
    entries.update(crawled_at=Subquery(first.values("first")))
    return True


def _disown_captions(archive: ArchiveFile) -> bool:
    """Leave some of a file's alt texts to be taken out of their images' entries."""
    keys = list(archive.captions.values_list("pk", flat=True)[:BATCH])
    Caption.objects.filter(pk__in=keys).update(archive=None, is_applied=False)
    return bool(keys)


def give_up(capture_ids: Collection[int]) -> None:
    """Delete these captures, except those that pass to a file with a claim."""
    if not capture_ids:
        return
    with exclusive_transaction(AdvisoryLock.IMPORTING):
        claims = Claim.objects.filter(capture__in=capture_ids).exclude(archive__state=REMOVING)
        heirs = dict(claims.values_list("capture").annotate(heir=Min("archive")))
        captures_by_heir = defaultdict(list)
        for capture_id, heir in heirs.items():
            captures_by_heir[heir].append(capture_id)
        for heir, inherited in captures_by_heir.items():
            Capture.objects.filter(pk__in=inherited).update(crawler=None, archive=heir, is_source=False, is_asset=False)
            Claim.objects.filter(capture__in=inherited, archive=heir).update(is_inherited=True)
        Capture.objects.filter(pk__in=set(capture_ids) - heirs.keys()).only("pk").delete()


def settle_some_claims(reader: TextReader) -> bool:
    """Read and count some inherited captures as their file's own. Return False if none was waiting."""
    waiting = Claim.objects.filter(is_inherited=True).exclude(archive__state=REMOVING)
    claims = list(waiting.order_by("pk").select_related("capture")[:MOST_CAPTURES])
    if not claims:
        return False
    batch = CaptureBatch(reader, {})
    settled = []
    with suppress(StaleBatch):
        for claim in claims:
            batch.take_over(claim.capture)
            settled.append(claim.pk)
            if batch.is_full:
                break
        with exclusive_transaction(AdvisoryLock.IMPORTING):
            deleted, _ = waiting.filter(pk__in=settled).delete()
            if deleted != len(settled):
                raise StaleBatch
            batch.write()
    return True
