"""Removes a crawler in short transactions, so that runs can be stored in between."""

import time

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from webapp.models import Capture, Crawler, Record, Run, SourceRow
from webapp.models.sites import SitePage
from webapp.services.archives import claims
from webapp.services.keeping import captures
from webapp.services.running import run_totals

REMOVED_AT_ONCE = 500
REMOVING_SECONDS = 0.5


def remove(*crawlers: Crawler) -> None:
    run_totals.take_turn()
    for crawler in crawlers:
        while _remove_some(crawler.pk):
            # SQLite has no queue of writers: those that wait look again every tenth of a second.
            time.sleep(0.12 if connection.vendor == "sqlite" else 0)
    captures.sweep()


@transaction.atomic
def _remove_some(crawler_id: int) -> bool:
    """Whether more is left. If that is never asked for, what stays is a paused crawler with fewer records."""
    itself, deadline = Crawler.objects.filter(pk=crawler_id), time.monotonic() + REMOVING_SECONDS
    # This locks it, and a run under way loses its lease, or it could store what has just been deleted.
    itself.update(paused=True, next_run_at=None, lease="", leased_until=None, revision=F("revision") + 1)
    for model in (SitePage, SourceRow, Capture, Run):
        left = model.objects.filter(crawler=crawler_id).order_by().values_list("pk", flat=True)
        while batch := list(left[:REMOVED_AT_ONCE]):
            if model is SourceRow:
                _discount(itself, batch)
            if model is Capture:
                claims.give_up(batch)
            else:
                model.objects.filter(pk__in=batch).only("pk").delete()
            if time.monotonic() > deadline:
                return True
    itself.delete()
    return False


def _discount(itself: QuerySet[Crawler], rows: list[int]) -> None:
    records = Record.objects.filter(pk__in=rows, withdrawn=False).count()
    held = SourceRow.objects.filter(pk__in=rows).exclude(cause="").count()
    itself.update(
        record_count=Greatest(F("record_count") - records, 0),
        held_count=Greatest(F("held_count") - held, 0),
    )
