"""Removes an import with its captures, in steps that keep nobody waiting for the database."""

from django.db import transaction
from django.db.models import F, Min, OuterRef, Subquery

from webapp.batching import BATCH
from webapp.models import Capture
from webapp.models.archives import ArchiveFile, Revisit, Upload
from webapp.models.search import Entry
from webapp.services.archives import captions, claims
from webapp.services.captures import captures


def mark(archive_id: int) -> None:
    with transaction.atomic():
        # The new revision stops whoever is reading it.
        ArchiveFile.objects.filter(pk=archive_id).update(state=ArchiveFile.State.REMOVING, revision=F("revision") + 1)
        Revisit.objects.filter(archive=archive_id).delete()
        Upload.objects.filter(archive=archive_id).delete()


def remove_some() -> bool:
    """False if there was nothing to remove."""
    archive = ArchiveFile.objects.filter(state=ArchiveFile.State.REMOVING).first()
    if archive is None:
        return False
    if not (_remove_captures(archive) or _remove_claims(archive)):
        archive.captions.update(archive=None, is_applied=False)
        if not captions.apply_some():
            ArchiveFile.objects.filter(pk=archive.pk).delete()
    return True


def _remove_claims(archive: ArchiveFile) -> bool:
    return bool(archive.claims.filter(pk__in=list(archive.claims.values_list("pk", flat=True)[:BATCH])).delete()[0])


def _remove_captures(archive: ArchiveFile) -> bool:
    with transaction.atomic():
        batch = list(archive.captures.values_list("pk", "entry", "content", named=True)[:BATCH])
        claims.give_up([each.pk for each in batch])
        captures.sweep({each.content for each in batch})
        entries = Entry.objects.filter(pk__in={each.entry for each in batch if each.entry})
        entries.filter(captures=None).delete()
        first = Capture.objects.filter(entry=OuterRef("pk")).values("entry").annotate(first=Min("fetched_at"))
        entries.update(crawled_at=Subquery(first.values("first")))
    return bool(batch)
