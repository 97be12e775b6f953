"""Follows the changes of a collection's sources, and turns each changed record into a pending member."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from django.db.models import QuerySet

from crawlers.digests import digest
from crawlers.exports import ExportedRecord
from crawlers.merging.matching import keys_of
from crawlers.merging.profiles import Profile, ProfileSource, profile_of, revised
from crawlers.merging.relisting import relisting_keys
from crawlers.serialization import from_data, to_data
from webapp.batching import batches
from webapp.models.collections import Collection, FollowedCrawler, MatchKey, Member
from webapp.plain_sql import fields_of, insert_new, insert_values, update_columns
from webapp.services.collections.sources import CollectionSource, CollectionSources
from webapp.services.collections.writing import writing_to

# Hexadecimal ones, which fit a signed 64-bit column.
KEY_DIGITS = 15

_READ_COLUMNS = ("profile", "day", "change", "settings_digest", "is_pending")


def read_changes(collection: Collection, sources: CollectionSources, cursor: int) -> Iterator[None]:
    """Read what has changed up to a cursor, and yield after each batch."""
    followed = {each.crawler_id: each for each in collection.followed.all()}
    for crawler_id in followed.keys() - sources.by_id.keys():
        with writing_to(collection):
            _drop(collection.members.filter(crawler_id=crawler_id))
            followed[crawler_id].delete()
    for crawler_id, source in sources.by_id.items():
        progress = followed.get(crawler_id) or FollowedCrawler(collection=collection, crawler_id=crawler_id)
        if progress.settings_digest != source.settings_digest:
            with writing_to(collection):
                progress.settings_digest = source.settings_digest
                progress.cursor = 0
                progress.save()
        if not progress.cursor or source.last_change > progress.cursor:
            yield from _read_source(collection, source, progress.cursor)
            with writing_to(collection):
                progress.cursor = cursor
                progress.save(update_fields=["cursor"])


def match_key_values(collection: Collection, profile: Profile, of_partners: bool = False) -> set[int]:
    """Give the keys of a profile, or of those that it may match, as numbers that no other collection has."""
    keys = keys_of(profile) | relisting_keys(profile, of_partners)
    return {int(digest(f"{collection.pk} {key}")[:KEY_DIGITS], 16) for key in keys}


def _read_source(collection: Collection, source: CollectionSource, since: int) -> Iterator[None]:
    members = collection.members.filter(crawler_id=source.crawler.pk)
    if source.topics:
        uncovered = members.exclude(row_id__in=source.records.values("pk")).exclude(settings_digest="")
        if uncovered.exists():
            with writing_to(collection):
                _drop(uncovered)
    changes = source.changes_after(since)
    for rows in batches(sorted(changes)):
        # Work that was cut short has read some of them.
        read = dict(
            members.filter(row_id__in=rows, settings_digest=source.settings_digest).values_list("row_id", "change")
        )
        unread = [row for row in rows if read.get(row) != changes[row]]
        if unread:
            _read_rows(collection, source, unread)
            yield


def _read_rows(collection: Collection, source: CollectionSource, rows: Sequence[int]) -> None:
    crawler_id = source.crawler.pk
    known = {member.row_id: member for member in collection.members.filter(crawler_id=crawler_id, row_id__in=rows)}
    members = []
    keys = []
    records = source.read(rows)
    for row, profile in current_profiles(records, source, known).items():
        record = records[row]
        member = known.get(row) or Member(collection_id=collection.pk, crawler_id=crawler_id, row_id=row, key=record.id)
        member.profile = to_data(profile)
        member.day = profile.day
        member.change = record.change
        member.settings_digest = source.settings_digest
        member.is_pending = True
        members.append(member)
        keys += [(member, value) for value in match_key_values(collection, profile)]
    with writing_to(collection):
        if known:
            MatchKey.objects.filter(member__in=known.values()).delete()
        update_columns([member for member in members if member.pk], _READ_COLUMNS)
        insert_new([member for member in members if not member.pk])
        for some in batches([(member.pk, value) for member, value in keys]):
            insert_values(MatchKey, fields_of(MatchKey, ("member", "value")), some)


def current_profiles(
    records: Mapping[int, ExportedRecord], source: CollectionSource, known: Mapping[int, Member]
) -> dict[int, Profile]:
    """Describe records, with what their members remember. All is by the records' primary keys."""
    crawler = source.crawler
    origin = ProfileSource(crawler.pk, crawler.name, source.shown_url, crawler.is_site)
    # Another collection may have seen a show move before this one had it.
    elsewhere = Member.objects.filter(key__in=[record.id for row, record in records.items() if row not in known])
    members = {each.row_id: each for each in elsewhere.order_by("change", "-pk") if each.profile} | dict(known)
    return {row: _remembering(profile_of(record, origin), record, members.get(row)) for row, record in records.items()}


def _remembering(profile: Profile, record: ExportedRecord, member: Member | None) -> Profile:
    if not member or not member.profile:
        return profile
    earlier = from_data(Profile, member.profile)
    if member.change == record.change:
        # It is only read in another way, which is nothing that its source has done.
        return replace(profile, former=earlier.former, moved_at=earlier.moved_at, came_at=earlier.came_at)
    # Coming back is no update.
    return revised(earlier, profile, record.updated if earlier.is_listed else max(record.updated, record.last_seen))


def _drop(members: QuerySet[Member]) -> None:
    members.update(profile=None, settings_digest="", is_pending=True)
