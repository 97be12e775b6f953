"""What a collection would hold if it were saved now. It is worked out in memory, by the steps that storing takes.

Reading, matching and combining are remembered while the sources and their lining up stay the same, so a change of
filter, order or chosen columns only judges the records again. Any other change reads only the sources that it bears on.
"""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max

from crawlers.collections.combining import GroupMember, combine
from crawlers.collections.filtering import FILTERED, MERGED, judge, sort_key
from crawlers.collections.lining_up import chosen_part
from crawlers.collections.occurrences import has_event_date
from crawlers.exports import ExportedRecord
from crawlers.merging.matching import find_matches
from webapp.batching import batches, giving_way
from webapp.models.collections import Collection, MergeAnswer
from webapp.services.collections.following import current_profiles
from webapp.services.collections.regrouping import answers_about, called_off_rows, group_members, place_answers
from webapp.services.collections.sources import CollectionSource, CollectionSources

# Of more records, only each source's newest are tried.
MOST_RECORDS = 12_000
SHOWN_RECORDS = 30
# So that two people who build at the same time do not undo each other's work.
REMEMBERED = 2
REMEMBERED_SECONDS = 600
SAMPLED_RECORDS = 5
# Told apart from other filtered records, since a source whose dates are not read would be missed otherwise.
UNDATED = "undated"


@dataclass(frozen=True, slots=True)
class CollectionPreview:
    # The first of those that are in, with only their chosen columns.
    records: list[ExportedRecord]
    source_count: int
    # All that the sources have, and how many of those were tried.
    record_count: int
    tried_count: int
    # Each tried record is counted once: as merged into another, under the reason for which it is left out, or as shown.
    left_out: Counter[str]
    shown_count: int
    doubt_count: int


class _Merged(NamedTuple):
    """The groups of some records, before any is judged."""

    records: list[ExportedRecord]
    # These two give records by their places in that list.
    doubts: list[tuple[int, int]]
    undated: set[int]
    member_count: int
    record_count: int


_remembered: dict[object, _Merged] = {}
# The members of the last one, source by source.
_last_read: dict[object, list[GroupMember]] = {}
# One at a time, which bounds the memory, and lets a second request for the same wait for the first.
_merging = threading.Lock()


def preview(sources: CollectionSources, edited: Collection | None, now: datetime) -> CollectionPreview:
    view = sources.view
    merged = _remembered_or_merged(sources, edited)
    left_out = Counter({MERGED: merged.member_count - len(merged.records)})
    keys: dict[int, bytes | None] = {}
    for place, record in enumerate(merged.records):
        reason = judge(record, view, now).left_because
        if reason == FILTERED and view.upcoming and place in merged.undated:
            reason = UNDATED
        if reason:
            left_out[reason] += 1
        else:
            keys[place] = sort_key(record, view, now)

    sortable = {place: key for place, key in keys.items() if key is not None}
    in_order = sorted(sortable, key=sortable.__getitem__, reverse=view.is_descending)
    in_order += [place for place in keys if place not in sortable]
    return CollectionPreview(
        records=[chosen_part(merged.records[place], view) for place in in_order[:SHOWN_RECORDS]],
        source_count=len(sources.by_id),
        record_count=merged.record_count,
        tried_count=merged.member_count,
        left_out=+left_out,
        shown_count=len(keys),
        doubt_count=sum(one in keys and other in keys for one, other in merged.doubts),
    )


def sample_values(source: CollectionSource) -> dict[str, str]:
    """Give a recent value of each of a source's fields, under the source's own name for it."""
    samples = dict(source.crawler.fixed)
    newest = source.records.filter(withdrawn=False).order_by("-pk").values_list("text", flat=True)
    for texts in reversed(newest[:SAMPLED_RECORDS]):
        samples.update(texts)
    return samples


def _remembered_or_merged(sources: CollectionSources, edited: Collection | None) -> _Merged:
    state = (
        sources.view.merge,
        tuple(MergeAnswer.objects.aggregate(Count("pk"), Max("decision__pk")).values()),
        tuple(_state_of(source, edited) for source in sources.by_id.values()),
    )
    merged = _remembered.get(state)
    if merged:
        return merged
    with _merging, giving_way():
        if state not in _remembered:
            if len(_remembered) == REMEMBERED:
                del _remembered[next(iter(_remembered))]
            _remembered[state] = _merge(sources, edited)
            expiry = threading.Timer(REMEMBERED_SECONDS, _forget, [state])
            expiry.daemon = True
            expiry.start()
        return _remembered[state]


def _forget(state: object) -> None:
    with _merging:
        _remembered.pop(state, None)
        if not _remembered:
            _last_read.clear()


def _state_of(source: CollectionSource, edited: Collection | None) -> object:
    return (
        edited and edited.pk,
        source.crawler.pk,
        source.crawler.created_at,
        source.settings_digest,
        source.last_change,
    )


def _merge(sources: CollectionSources, edited: Collection | None) -> _Merged:
    counts = {crawler_id: source.records.count() for crawler_id, source in sources.by_id.items()}
    most = _most_of_each(list(counts.values()))
    wanted = {(_state_of(source, edited), min(most, counts[pk])): source for pk, source in sources.by_id.items()}
    for stale in _last_read.keys() - wanted.keys():
        del _last_read[stale]
    members = {}
    for state, source in wanted.items():
        if state not in _last_read:
            rows = source.records.order_by("-pk").values_list("pk", flat=True)[:most]
            _last_read[state] = list(_read_members(source, sorted(rows), edited))
        members.update({member.record.id: member for member in _last_read[state]})

    if sources.view.merge:
        profiles = [member.profile for member in members.values()]
        known = place_answers()
        matches = find_matches(profiles, profiles, known)
        answers = list(answers_about(list(members)).values())
        grouping = group_members(members, matches, answers, known)
    else:
        grouping = group_members(members, [], [], {})
    records = []
    places = {}
    for place, group in enumerate(grouping.groups):
        records.append(combine([members[key] for key in group]))
        places.update(dict.fromkeys(group, place))
    doubts = [(places[doubt.one], places[doubt.other]) for doubt in grouping.doubts]
    undated = {place for place, each in enumerate(records) if not has_event_date(each)}
    return _Merged(records, doubts, undated, len(members), sum(counts.values()))


def _most_of_each(counts: Sequence[int]) -> int:
    """Share out the records that can be tried. What small sources do not need goes to the large ones."""
    left = MOST_RECORDS
    for done, count in enumerate(sorted(counts)):
        share = left // (len(counts) - done)
        if count > share:
            return max(share, 1)
        left -= count
    return MOST_RECORDS


def _read_members(source: CollectionSource, rows: Sequence[int], edited: Collection | None) -> Iterator[GroupMember]:
    for some in batches(rows):
        records = source.read(some)
        called_off = called_off_rows(records)
        stored = {}
        if edited:
            stored = {
                each.row_id: each for each in edited.members.filter(crawler_id=source.crawler.pk, row_id__in=some)
            }
        for row, profile in current_profiles(records, source, stored).items():
            yield GroupMember(records[row], profile, row in called_off)
