"""Makes the groups of pending members again, with those of all members that bear on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from django.db.models import Q

from crawlers.collections.collecting import collect
from crawlers.collections.combining import GroupMember
from crawlers.exports import ExportedRecord
from crawlers.merging.grouping import Grouping, PairAnswer, group_profiles
from crawlers.merging.matching import Match, find_matches
from crawlers.merging.places import PlaceAnswers, pair_of_names, read_place
from crawlers.merging.profiles import Profile
from crawlers.serialization import from_data
from webapp.batching import batches
from webapp.models import Record
from webapp.models.collections import (
    Collection,
    DoubtfulPair,
    MatchKey,
    Member,
    MergeAnswer,
    MergeDecision,
    MergedRecord,
    pair_key,
)
from webapp.plain_sql import update_columns
from webapp.services.collections.following import match_key_values
from webapp.services.collections.merged_records import RecordChanges
from webapp.services.collections.sources import CollectionSources
from webapp.services.collections.writing import writing_to


def regroup(collection: Collection, sources: CollectionSources, pending: Sequence[Member], now: datetime) -> None:
    found = _ConnectedMembers(collection, pending, sources.view.merge)
    members = read_group_members(sources, found.members, found.profiles)
    matches = [match for match in found.matches if match.one in members and match.other in members]
    answers = [answer for _, answer in sorted(found.answers.items())]
    grouping = group_members(members, matches, answers, found.places)

    groups = grouping.groups
    changes = RecordChanges(collection, found.members, now)
    record_of = {}
    for group, record in zip(groups, changes.assign_records(groups), strict=True):
        changes.fill(record, collect([members[key] for key in group], sources.view, now), group)
        record_of.update(dict.fromkeys(group, record))
    doubts = [doubt for doubt in grouping.doubts if record_of[doubt.one].is_in and record_of[doubt.other].is_in]

    with writing_to(collection):
        changes.write()
        _write_members(found, record_of)
        _write_doubts(collection, found.members, doubts)


def profiles_of(members: Iterable[Member]) -> dict[str, Profile]:
    """Give the stored profiles by member key. A member that the collection no longer covers has none."""
    return {member.key: from_data(Profile, member.profile) for member in members if member.profile}


def read_group_members(
    sources: CollectionSources, members: Mapping[str, Member], profiles: Mapping[str, Profile]
) -> dict[str, GroupMember]:
    """Read the members that have a profile, the most preferred first."""
    read = sources.read(member for key, member in members.items() if key in profiles)
    records = {members[key].row_id: each.record for key, each in read.items()}
    called_off = called_off_rows(records)
    answers = sources.answers.of_rows(records)
    return {
        record.id: GroupMember(record, profiles[record.id], row in called_off, answers.get(row))
        for row, record in records.items()
    }


def group_members(
    members: Mapping[str, GroupMember], matches: Iterable[Match], answers: Sequence[PairAnswer], places: PlaceAnswers
) -> Grouping:
    """Group members, of which the most preferred comes first. The groups, and the keys in each, are in that order."""
    grouping = group_profiles([member.profile for member in members.values()], matches, answers, places)
    ranks = {key: rank for rank, key in enumerate(members)}
    groups = [sorted(group, key=ranks.__getitem__) for group in grouping.groups]
    return Grouping(sorted(groups, key=lambda group: ranks[group[0]]), grouping.doubts)


def answers_about(keys: Sequence[str]) -> dict[int, PairAnswer]:
    """Give the answers about any of these records by their primary keys, the oldest first."""
    answers = {}
    for some in batches(keys):
        for answer in MergeAnswer.objects.filter(Q(one__in=some) | Q(other__in=some)):
            answers[answer.pk] = PairAnswer(answer.one, answer.other, answer.is_same)
    return dict(sorted(answers.items()))


def place_answers() -> PlaceAnswers:
    """Give the newest answer about each pair of places."""
    decisions = MergeDecision.objects.filter(places__isnull=False).only("places", "is_same").order_by("pk")
    answers = {}
    for decision in decisions:
        one, other = (read_place(*texts) for texts in decision.places or ())
        answers[pair_of_names(one, other)] = decision.is_same
    return answers


def called_off_rows(records: Mapping[int, ExportedRecord]) -> set[int]:
    """Find the records, by their primary keys, of which a person has answered "Cancelled?" with yes."""
    withdrawn = [row for row, record in records.items() if record.state == "withdrawn"]
    if not withdrawn:
        return set()
    return set(Record.objects.filter(pk__in=withdrawn, withdrawn_while_gone=True).values_list("pk", flat=True))


class _ConnectedMembers:
    """Some members, with all that they match, matched before or were joined with, and so on. All is by member key.

    No group reaches beyond it, so it can be grouped by itself.
    """

    def __init__(self, collection: Collection, pending: Sequence[Member], merges: bool) -> None:
        self.members: dict[str, Member] = {}
        self.matches: set[Match] = set()
        # By primary key, which is the order in which they were given.
        self.answers: dict[int, PairAnswer] = {}
        self.places = place_answers()
        self.related: dict[str, set[str]] = defaultdict(set)
        # These also have the members that were only compared.
        self.profiles: dict[str, Profile] = {}
        self._loaded: dict[str, Member] = {}
        self._collection = collection

        self._keep(pending)
        newest = [member.key for member in pending]
        while newest:
            self.members.update((key, self._loaded[key]) for key in newest)
            if merges:
                self._relate([self.profiles[key] for key in newest if key in self.profiles])
            reached = {other for key in newest for other in (*self.members[key].related, *self.related[key])}
            self._load(reached)
            newest = sorted(key for key in reached if key in self._loaded and key not in self.members)

    def _relate(self, profiles: Sequence[Profile]) -> None:
        matches = find_matches(profiles, self._sharing_a_key(profiles), self.places)
        self.matches.update(matches)
        pairs = [(match.one, match.other) for match in matches]
        answers = answers_about([profile.id for profile in profiles])
        self.answers.update(answers)
        pairs += [(answer.one, answer.other) for answer in answers.values() if answer.is_same]
        for one, other in pairs:
            self.related[one].add(other)
            self.related[other].add(one)

    def _sharing_a_key(self, profiles: Sequence[Profile]) -> list[Profile]:
        values = {value for each in profiles for value in match_key_values(self._collection, each, of_partners=True)}
        keys: set[str] = set()
        for some in batches(sorted(values)):
            keys.update(MatchKey.objects.filter(value__in=some).values_list("member__key", flat=True))
        self._load(keys)
        return [self.profiles[key] for key in keys if key in self.profiles]

    def _load(self, keys: set[str]) -> None:
        for some in batches([key for key in keys if key not in self._loaded]):
            self._keep(list(self._collection.members.filter(key__in=some)))

    def _keep(self, members: Sequence[Member]) -> None:
        self._loaded.update((member.key, member) for member in members)
        self.profiles.update(profiles_of(members))


def _write_members(found: _ConnectedMembers, record_of: dict[str, MergedRecord]) -> None:
    kept = []
    dropped = []
    for key, member in found.members.items():
        if key not in record_of:
            dropped.append(member.pk)
            continue
        state = (False, record_of[key].pk, sorted(found.related[key]))
        if state != (member.is_pending, member.record_id, member.related):
            member.is_pending, member.record_id, member.related = state
            kept.append(member)
    update_columns(kept, ("is_pending", "record", "related"))
    for some in batches(dropped):
        Member.objects.filter(pk__in=some).only("pk").delete()


def _write_doubts(collection: Collection, members: dict[str, Member], doubts: Sequence[Match]) -> None:
    """A pair that is still doubtful keeps its row, so that a card which shows it stays valid."""
    wanted = {(members[doubt.one].pk, members[doubt.other].pk): doubt for doubt in doubts}
    for some in batches([member.pk for member in members.values()]):
        settled = []
        for pair in DoubtfulPair.objects.filter(one__in=some):
            doubt = wanted.get((pair.one_id, pair.other_id))
            if doubt and doubt.doubt == pair.reason:
                del wanted[pair.one_id, pair.other_id]
            else:
                settled.append(pair.pk)
        DoubtfulPair.objects.filter(pk__in=settled).delete()
    DoubtfulPair.objects.bulk_create(
        DoubtfulPair(
            collection=collection, one_id=one, other_id=other, key=pair_key(doubt.one, doubt.other), reason=doubt.doubt
        )
        for (one, other), doubt in wanted.items()
    )
