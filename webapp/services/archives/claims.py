"""A capture that several files hold, or a file and a crawler, is kept once and stays until the last of them goes."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from django.db import transaction
from django.db.models import Min

from crawlers.archive.texts import TextReader
from webapp.models import Capture
from webapp.models.archives import ArchiveFile, Claim
from webapp.services.archives.batches import MOST_CAPTURES, Batch, Overtaken


def give_up(capture_ids: Collection[int]) -> None:
    """Deletes the captures, except those that pass to a file with a claim. Call it in a transaction."""
    standing = Claim.objects.filter(capture__in=capture_ids).exclude(archive__state=ArchiveFile.State.REMOVING)
    heirs = dict(standing.values_list("capture").annotate(heir=Min("archive")))
    shares = defaultdict(list)
    for capture_id, heir in heirs.items():
        shares[heir].append(capture_id)
    for heir, share in shares.items():
        Capture.objects.filter(pk__in=share).update(crawler=None, archive=heir, is_source=False, is_asset=False)
        Claim.objects.filter(capture__in=share, archive=heir).update(is_inherited=True)
    Capture.objects.filter(pk__in=set(capture_ids) - heirs.keys()).only("pk").delete()


def settle_some(reader: TextReader) -> bool:
    """Reads and counts inherited captures as their file's own. False if none was waiting."""
    waiting = Claim.objects.filter(is_inherited=True).exclude(archive__state=ArchiveFile.State.REMOVING)
    found = list(waiting.order_by("pk").select_related("capture")[:MOST_CAPTURES])
    if not found:
        return False
    batch, settled = Batch(reader, {}), []
    with suppress(Overtaken):
        for claim in found:
            batch.take_over(claim.capture)
            settled.append(claim.pk)
            if batch.is_full:
                break
        with transaction.atomic():
            if waiting.filter(pk__in=settled).delete()[0] != len(settled):
                raise Overtaken
            batch.write()
    return True
