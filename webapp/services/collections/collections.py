"""Making, editing and removing collections."""

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Lower

from crawlers import FieldmarkError
from crawlers.collections.view import CollectionView
from crawlers.serialization import to_data
from webapp.batching import batches, short_transaction
from webapp.database import keep_from_deletion, lock_and_delete
from webapp.models import Crawler
from webapp.models.collections import Collection
from webapp.models.studies import Study
from webapp.models.topics import Topic
from webapp.services.collections import updating
from webapp.services.collections.sources import Coverage, coverage_of, covered_crawlers, sources_of


def save(name: str, coverage: Coverage, view: CollectionView, edited: Collection | None = None) -> Collection:
    """Make a collection, or change `edited` if it still has that revision. Its records follow with `catch_up`."""
    in_use = FieldmarkError(f"The name “{name}” is in use. Choose another.")
    if Crawler.objects.filter(name=name).exists():
        raise in_use
    is_same = edited is not None and coverage == coverage_of(edited) and view in (edited.view, sources_of(edited).view)
    if edited and not is_same:
        # What has come before the edit is news, unlike what the edit lets in.
        for announcing in Collection.objects.filter(pk=edited.pk, watch__isnull=False):
            updating.catch_up(announcing)
    try:
        return _store(name, coverage, view, edited, has_other_records=not is_same)
    except IntegrityError as error:
        raise in_use from error


@transaction.atomic
def _store(
    name: str, coverage: Coverage, view: CollectionView, edited: Collection | None, has_other_records: bool
) -> Collection:
    crawlers = keep_from_deletion(Crawler, coverage.crawlers)
    topics = keep_from_deletion(Topic, coverage.topics)
    collection = edited or Collection.objects.create(name=name)
    is_unchanged = Collection.objects.filter(pk=collection.pk, revision=collection.revision).update(
        name=name,
        tags=list(coverage.tags),
        preferred=list(coverage.preferred),
        view_data=to_data(view),
        revision=F("revision") + 1,
        writes=F("writes") + 1,
    )
    if not is_unchanged:
        raise FieldmarkError("Someone else has changed this collection meanwhile.")
    collection.crawlers.set(crawlers)
    collection.topics.set(topics)
    if has_other_records:
        Collection.objects.filter(pk=collection.pk).update(is_built=False, rejudged_to=0)
    if view.merge != collection.view.merge:
        collection.members.filter(is_pending=False).update(is_pending=True)
    return Collection.objects.get(pk=collection.pk)


def fix_columns(collection: Collection) -> Collection:
    """Make the proposed columns the collection's own, also the private ones, so that their fields stay out."""
    view = sources_of(collection).view
    if view == collection.view:
        return collection
    return save(collection.name, coverage_of(collection), view, collection)


def covering(crawlers: QuerySet[Crawler]) -> list[Collection]:
    """Find the collections that have these crawlers' records: directly, by a tag or by a topic."""
    return [
        collection
        for collection in Collection.objects.order_by(Lower("name"))
        if covered_crawlers(coverage_of(collection)).filter(pk__in=crawlers.values("pk")).exists()
    ]


def remove(collection: Collection) -> None:
    """Withdraw a collection at once, and delete what it holds a batch at a time, so that other writers get in."""
    stored = Collection.objects.filter(pk=collection.pk)
    with transaction.atomic():
        lock_and_delete(Study.objects.filter(collection=collection))
        # Without sources, nothing fills it again meanwhile.
        stored.update(secret=None, tags=[], is_built=False, rejudged_to=None, writes=F("writes") + 1)
        collection.crawlers.clear()
        collection.topics.clear()
        collection.followed.all().delete()
    for held in (collection.members, collection.records):
        for keys in batches(sorted(held.values_list("pk", flat=True))):
            with short_transaction():
                stored.update(writes=F("writes") + 1)
                held.model.objects.filter(pk__in=keys).only("pk").delete()
    lock_and_delete(stored)
