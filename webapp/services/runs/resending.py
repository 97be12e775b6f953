"""Gives all of a crawler's records new change numbers, a batch at a time, so that whoever has a cursor gets them again.

That is needed when something changes that is exported with every record, such as the crawler's name or time zone.
"""

from collections.abc import Iterable

from django.db.models import QuerySet

from webapp.batching import BATCH, Budget, short_transaction
from webapp.models import Crawler, Record
from webapp.models.edits import Resend
from webapp.services.runs import changes

# Only one column is written, so a batch can be larger than others.
RESEND_BATCH = 4 * BATCH


def request(crawler_ids: Iterable[int]) -> None:
    """Ask for all of these crawlers' records to be sent again. Call it in the transaction that changes them."""
    Resend.objects.bulk_create(
        [Resend(crawler_id=pk) for pk in sorted(crawler_ids)],
        BATCH,
        update_conflicts=True,
        unique_fields=["crawler"],
        update_fields=["after", "done"],
    )


def unfinished() -> QuerySet[Resend]:
    return Resend.objects.filter(crawler__is_removed=False).order_by("pk")


def carry_on(budget: Budget, crawler_id: int | None = None) -> None:
    """Write batches, of one crawler or of any, until none is left or the budget is spent."""
    left = unfinished().values_list("pk", flat=True)
    if crawler_id:
        left = left.filter(pk=crawler_id)
    while next_id := left.first():
        _write_batch(next_id)
        if budget.is_spent:
            return


def _write_batch(crawler_id: int) -> None:
    with short_transaction():
        crawler = Crawler.objects.select_for_update(no_key=True).filter(pk=crawler_id).only("change").first()
        resend = Resend.objects.select_for_update(no_key=True).filter(pk=crawler_id).first()
        if crawler is None or resend is None:
            return
        rest = crawler.records.filter(pk__gt=resend.after).order_by("pk")
        keys = list(rest.values_list("pk", flat=True)[:RESEND_BATCH])
        if keys:
            Record.objects.filter(pk__in=keys).update(change=changes.count_change(crawler))
        if len(keys) < RESEND_BATCH:
            resend.delete()
        else:
            resend.after = keys[-1]
            resend.done += len(keys)
            resend.save()
