"""Follows the changes of a collection's sources, and turns each changed record into a pending member."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from crawlers.digests import digest
from crawlers.merging.listings import Listing, listing_of, revised
from crawlers.merging.matching import keys_of
from crawlers.serialization import from_data, to_data
from webapp.batching import BATCH, batches
from webapp.models.collections import Collection, FollowedCrawler, MatchKey, Member
from webapp.models.topics import Filing
from webapp.services.collections.sources import CollectionSource, CollectionSources
from webapp.services.collections.writing import writing_to


def read_changes(collection: Collection, sources: CollectionSources, cursor: int) -> Iterator[None]:
    """Read what has changed up to a cursor, and yield after each batch."""
    followed = {each.crawler_id: each for each in collection.followed.all()}
    for crawler_id in followed.keys() - sources.by_id.keys():
        with writing_to(collection):
            _drop(collection.members.filter(crawler_id=crawler_id))
            followed[crawler_id].delete()
    refiled = _refiled_crawlers(sources, followed)
    for crawler_id, source in sources.by_id.items():
        progress = followed.get(crawler_id) or FollowedCrawler(collection=collection, crawler_id=crawler_id)
        if progress.reading != source.reading:
            _start_again(collection, source, progress)
        if source.crawler.change > progress.cursor or crawler_id in refiled or not progress.cursor:
            yield from _read_source(collection, source, progress.cursor)
            if progress.cursor != cursor:
                with writing_to(collection):
                    progress.cursor = cursor
                    progress.save(update_fields=["cursor"])


def match_key_values(collection: Collection, listing: Listing) -> set[int]:
    return {int(digest(f"{collection.pk} {key}")[:15], 16) for key in keys_of(listing)}


def _refiled_crawlers(sources: CollectionSources, followed: dict[int, FollowedCrawler]) -> set[int]:
    """Find the crawlers whose records have entered or left a topic since they were read."""
    by_topic = [source for source in sources.by_id.values() if source.topics and source.crawler.pk in followed]
    if not by_topic:
        return set()
    cursors = {source.crawler.pk: followed[source.crawler.pk].cursor for source in by_topic}
    filings = Filing.objects.filter(topic__in=by_topic[0].topics, change__gt=min(cursors.values()))
    changes = filings.values_list("crawler", "change").distinct()
    return {crawler_id for crawler_id, change in changes if change > cursors.get(crawler_id, change)}


def _start_again(collection: Collection, source: CollectionSource, progress: FollowedCrawler) -> None:
    with writing_to(collection):
        collection.members.filter(crawler_id=source.crawler.pk).update(change=0)
        progress.reading = source.reading
        progress.cursor = 0
        progress.save()


def _read_source(collection: Collection, source: CollectionSource, since: int) -> Iterator[None]:
    members = collection.members.filter(crawler_id=source.crawler.pk)
    changed = dict(source.records.filter(change__gt=since).values_list("pk", "change"))
    if source.topics:
        refiled = Filing.objects.filter(topic__in=source.topics, crawler=source.crawler, change__gt=since)
        changed.update(source.records.filter(pk__in=refiled.values("row")).values_list("pk", "change"))
    if source.topics or not since:
        uncovered = members.exclude(row_id__in=source.records.values("pk")).filter(listing__isnull=False)
        if uncovered.exists():
            with writing_to(collection):
                _drop(uncovered)
    for rows in batches(sorted(changed)):
        read = dict(members.filter(row_id__in=rows).values_list("row_id", "change"))
        unread = [row for row in rows if read.get(row) != changed[row]]
        if unread:
            _read_rows(collection, source, unread)
        if len(unread) == BATCH:
            yield


def _read_rows(collection: Collection, source: CollectionSource, rows: Sequence[int]) -> None:
    crawler_id = source.crawler.pk
    known = {member.row_id: member for member in collection.members.filter(crawler_id=crawler_id, row_id__in=rows)}
    members = []
    keys = []
    for row, record in source.read(rows).items():
        listing = listing_of(record, source.for_listings)
        member = known.get(row) or Member(collection=collection, crawler_id=crawler_id, row_id=row, key=record.id)
        # What it said when it was read in another way is nothing that its source has changed.
        if member.listing and member.change:
            listing = revised(from_data(Listing, member.listing), listing, record.updated)
        member.listing = to_data(listing)
        member.change = record.change
        member.is_pending = True
        members.append(member)
        keys += [(member, value) for value in match_key_values(collection, listing)]
    with writing_to(collection):
        MatchKey.objects.filter(member__in=known.values()).delete()
        Member.objects.bulk_create(
            members, update_conflicts=True, unique_fields=["pk"], update_fields=["listing", "change", "is_pending"]
        )
        MatchKey.objects.bulk_create([MatchKey(member_id=member.pk, value=value) for member, value in keys])


def _drop(members: QuerySet[Member]) -> None:
    members.update(listing=None, change=0, is_pending=True)
