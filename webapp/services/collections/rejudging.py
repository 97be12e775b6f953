"""Has a collection's records follow an edit. Filters, order and preferences change no group, so nothing is matched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from crawlers.collections.collecting import collect
from webapp.batching import batches
from webapp.models.collections import Collection, Member
from webapp.plain_sql import update_columns
from webapp.services.collections.merged_records import RecordChanges
from webapp.services.collections.regrouping import profiles_of, read_group_members
from webapp.services.collections.sources import CollectionSources
from webapp.services.collections.writing import writing_to


def follow_edit(collection: Collection, sources: CollectionSources, now: datetime) -> Iterator[None]:
    """Judge the records that have yet to follow the last edit, and yield after each batch."""
    if collection.rejudged_to is None:
        return
    waiting = collection.members.filter(is_pending=False, record__gt=collection.rejudged_to)
    for record_ids in batches(sorted(set(waiting.values_list("record", flat=True)))):
        _rejudge(collection, sources, record_ids, now)
        yield
    with writing_to(collection):
        collection.rejudged_to = None
        collection.save(update_fields=["rejudged_to"])


def _rejudge(collection: Collection, sources: CollectionSources, record_ids: Sequence[int], now: datetime) -> None:
    members = {member.key: member for member in Member.objects.filter(record__in=record_ids)}
    readings = read_group_members(sources, members, profiles_of(members.values()))
    groups = defaultdict(list)
    # The most preferred first, and then any whose crawler is being deleted.
    for key in {**readings, **members}:
        groups[members[key].record_id].append(key)

    settled = []
    unsettled = []
    for group in groups.values():
        # What matches a member of another group may be in doubt, and is asked about only while both are in.
        is_closed = set(group).issuperset(other for key in group for other in members[key].related)
        if is_closed and all(key in readings and not members[key].is_pending for key in group):
            settled.append(group)
        else:
            unsettled += [members[key] for key in group]
    for member in unsettled:
        member.is_pending = True

    changes = RecordChanges(collection, {key: members[key] for group in settled for key in group}, now)
    for group, record in zip(settled, changes.assign_records(settled), strict=True):
        changes.fill(record, collect([readings[key] for key in group], sources.view, now), group)
    with writing_to(collection):
        changes.write()
        update_columns(unsettled, ("is_pending",))
        collection.rejudged_to = record_ids[-1]
        collection.save(update_fields=["rejudged_to"])
