"""A removed crawler is hidden at once. What it kept is deleted afterwards, by any process at any moment."""

from django.db import transaction
from django.db.models import CharField, F, QuerySet, Value
from django.db.models.functions import Cast, Concat

from webapp.batching import BATCH, JOB_SECONDS, short_transaction, work_off
from webapp.models import Capture, Crawler, Draft, Run, SourceRow
from webapp.models.captures import DiskUse
from webapp.models.sites import SitePage
from webapp.models.studies import Study, StudyStory
from webapp.services.archives.removal import give_up
from webapp.services.captures import captures
from webapp.services.crawlers.crawlers import delete_unused_tags
from webapp.services.runs import reports


def remove(*crawlers: Crawler) -> None:
    """Remove crawlers. A small one is deleted before this returns, and a large one in the background."""
    _hide([crawler.pk for crawler in crawlers])
    _delete_some()


def purge_removed_crawlers() -> None:
    # Looking needs no transaction, and so waits for nobody.
    work_off(lambda: Crawler.removed.exists() and _delete_some(), JOB_SECONDS)


@transaction.atomic
def _hide(crawler_ids: list[int]) -> None:
    hidden = Crawler.objects.filter(pk__in=crawler_ids)
    _lock(hidden)
    hidden.update(
        is_removed=True,
        # This frees its name, and no crawler's name can begin with a space.
        name=Concat(Value(" "), Cast("pk", CharField())),
        secret=None,
        paused=True,
        next_run_at=None,
        # A run under way loses its lease, or it could store what has just been deleted.
        lease="",
        leased_until=None,
        revision=F("revision") + 1,
    )
    for model in (Crawler.tags.through, Draft, DiskUse):
        model.objects.filter(crawler__in=crawler_ids).delete()
    Draft.objects.filter(like_crawler__in=crawler_ids).update(like_crawler=None)
    delete_unused_tags()


@short_transaction()
def _delete_some() -> bool:
    """Delete at most a batch from each table, and tell whether there may be more."""
    # Runs count in the metrics before they go.
    if reports.count_batch():
        return True
    studies = Study.objects.filter(pk__in=StudyStory.objects.filter(crawler__in=Crawler.removed.all()).values("study"))
    list(studies.order_by("pk").select_for_update(no_key=True).values_list("pk"))
    removed = _lock(Crawler.removed.all(), most=BATCH)
    for model in (SitePage, SourceRow, Run):
        batch = list(model.objects.filter(crawler__in=removed).values_list("pk", flat=True)[:BATCH])
        model.objects.filter(pk__in=batch).only("pk").delete()
        if len(batch) == BATCH:
            return True
    contents = dict(Capture.objects.filter(crawler__in=removed).values_list("pk", "content")[:BATCH])
    give_up(contents.keys())
    captures.sweep(contents.values())
    if len(contents) == BATCH:
        return True
    Crawler.removed.filter(pk__in=removed).only("pk").delete()
    return len(removed) == BATCH


def _lock(crawlers: QuerySet[Crawler], most: int | None = None) -> list[int]:
    """Lock crawlers fully, which also keeps the index, topics and alerts from referring to them meanwhile."""
    return list(crawlers.order_by("pk").select_for_update().values_list("pk", flat=True)[:most])
