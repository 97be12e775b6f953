"""Turns revisit records into captures of the content that they refer to."""

from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from crawlers.addresses import archive_key
from crawlers.archive.records import YEARS, Archived, Original
from crawlers.digests import digest
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Capture
from webapp.models.archives import ArchiveFile, Revisit
from webapp.services.archives.batches import MOST_CAPTURES, CaptureBatch, StaleBatch


def unlinked(archive: ArchiveFile, found: Archived, original: Original) -> Revisit:
    """Describe a revisit record, which waits until the capture that it refers to is there."""
    revisit = Revisit(
        archive=archive,
        key=digest(repr(found)),
        url=found.url,
        fetched_at=found.fetched_at,
        status=found.status,
        location=found.location,
        content_type=found.content_type,
        payload_digest=found.payload_digest and digest(found.payload_digest),
        original_key=archive_key(original.url),
    )
    if original.fetched_at:
        revisit.original_from = original.fetched_at.replace(microsecond=0)
        revisit.original_until = revisit.original_from + timedelta(seconds=1)
    elif not found.payload_digest:
        # "Not modified" since whenever it was last fetched.
        revisit.original_from = found.fetched_at.replace(year=YEARS.start, month=1, day=1)
        revisit.original_until = found.fetched_at
    return revisit


def link_some(batch: CaptureBatch) -> bool:
    """Link some revisits of any import. Return False if none was due."""
    due = list(_with_originals().filter(is_due=True).order_by("pk")[:MOST_CAPTURES])
    if not due:
        return False
    originals = Capture.objects.in_bulk([revisit.original for revisit in due if revisit.original])
    linked = []
    for revisit in due:
        if revisit.original in originals:
            batch.add_stored(_capture(revisit, originals[revisit.original]))
            linked.append(revisit.pk)
            if batch.is_full:
                break
    with exclusive_transaction(AdvisoryLock.IMPORTING):
        deleted, _ = _wanted().filter(pk__in=linked).delete()
        if deleted != len(linked):
            raise StaleBatch
        batch.write()
        # Asked again, since another import may just have brought the original.
        _with_originals().filter(pk__in=[revisit.pk for revisit in due], original=None).update(is_due=False)
    return True


def _wanted() -> QuerySet[Revisit]:
    return Revisit.objects.exclude(archive__in=ArchiveFile.objects.filter(state=ArchiveFile.State.REMOVING))


def _with_originals() -> QuerySet[Any]:
    by_digest = Capture.objects.filter(payload_digest=OuterRef("payload_digest"))
    by_time = Capture.objects.filter(
        # "Not modified" speaks of the last document, and not of an error or a redirect since.
        Q(status__lt=HTTPStatus.MULTIPLE_CHOICES) | Q(status=OuterRef("status")),
        url_key=OuterRef("original_key"),
        fetched_at__gte=OuterRef("original_from"),
        fetched_at__lt=OuterRef("original_until"),
    ).order_by("-fetched_at")
    match = Coalesce(Subquery(by_digest.values("pk")[:1]), Subquery(by_time.values("pk")[:1]))
    return _wanted().annotate(original=match)


def _capture(revisit: Revisit, original: Capture) -> Capture:
    return Capture(
        archive_id=revisit.archive_id,
        content_id=original.content_id,
        is_source=False,
        url=revisit.url,
        url_key=archive_key(revisit.url),
        fetched_at=revisit.fetched_at,
        status=revisit.status or original.status,
        location=revisit.location,
        content_type=revisit.content_type or original.content_type,
        payload_digest=revisit.payload_digest,
    )
