"""Makes the groups of pending members again, and writes their merged records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q

from crawlers.collections.collecting import CollectedRecord, collect
from crawlers.collections.combining import GroupMember
from crawlers.collections.filtering import MERGED, REMOVED
from crawlers.merging.grouping import PairAnswer, group_listings
from crawlers.merging.listings import Listing
from crawlers.merging.matching import Match, find_matches
from crawlers.serialization import from_data
from webapp.batching import BATCH, batches, update_all
from webapp.models import Record
from webapp.models.changes import next_change_number
from webapp.models.collections import Collection, DoubtfulPair, MatchKey, Member, MergeAnswer, MergedRecord, record_data
from webapp.models.records import new_key
from webapp.services.collections.following import match_key_values
from webapp.services.collections.sources import CollectionSources
from webapp.services.collections.writing import writing_to

_RECORD_COLUMNS = [each.name for each in MergedRecord._meta.fields if each.name not in ("id", "collection", "key")]


@dataclass(slots=True)
class _Neighbourhood:
    """Some members, with all that they match, matched before or were joined with, and so on. All is by member key."""

    members: dict[str, Member] = field(default_factory=dict)
    listings: dict[str, Listing] = field(default_factory=dict)
    matches: set[Match] = field(default_factory=set)
    answers: dict[int, PairAnswer] = field(default_factory=dict)
    related: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def regroup(collection: Collection, sources: CollectionSources, pending: Sequence[Member], now: datetime) -> None:
    found = _neighbourhood(collection, pending, sources.view.merge)
    readings = _read_members(sources, found)
    matches = [match for match in found.matches if match.one in readings and match.other in readings]
    answers = [answer for _, answer in sorted(found.answers.items())]
    grouping = group_listings([reading.listing for reading in readings.values()], matches, answers)

    places = {key: place for place, key in enumerate(readings)}
    groups = [sorted(group, key=places.__getitem__) for group in grouping.groups]
    groups.sort(key=lambda group: places[group[0]])
    changes = _RecordChanges(collection, found.members, now)
    records = changes.assign_records(groups)
    record_of = {}
    for group, record in zip(groups, records, strict=True):
        changes.fill(record, collect([readings[key] for key in group], sources.view, now), group)
        record_of.update(dict.fromkeys(group, record))
    doubts = [doubt for doubt in grouping.doubts if record_of[doubt.one].is_in or record_of[doubt.other].is_in]

    with writing_to(collection):
        changes.write()
        _write_members(found, record_of)
        _write_doubts(collection, found.members, doubts)


def _neighbourhood(collection: Collection, pending: Sequence[Member], merges: bool) -> _Neighbourhood:
    found = _Neighbourhood()
    loaded = {member.key: member for member in pending}
    listings = _listings_of(pending)
    asked_values: set[int] = set()
    newest = list(pending)
    while newest:
        found.members.update((member.key, member) for member in newest)
        own = [listings[member.key] for member in newest if member.listing]
        found.listings.update((listing.id, listing) for listing in own)
        wanted = {key for member in newest for key in member.related}
        if merges:
            values = {value for listing in own for value in match_key_values(collection, listing)} - asked_values
            asked_values |= values
            neighbours = list(_members_under(values, {member.pk for member in loaded.values()}))
            loaded.update((member.key, member) for member in neighbours)
            listings |= _listings_of(neighbours)
            matches = set(find_matches(own, listings.values()))
            answers = _answers_about([listing.id for listing in own])
            found.matches |= matches
            found.answers |= answers
            pairs = [(match.one, match.other) for match in matches]
            pairs += [(answer.one, answer.other) for answer in answers.values() if answer.is_same]
            for one, other in pairs:
                found.related[one].add(other)
                found.related[other].add(one)
                wanted |= {one, other}
        for keys in batches(sorted(wanted - loaded.keys())):
            further = list(collection.members.filter(key__in=keys))
            loaded.update((member.key, member) for member in further)
            listings |= _listings_of(further)
        newest = [loaded[key] for key in sorted(wanted) if key in loaded and key not in found.members]
    return found


def _listings_of(members: Iterable[Member]) -> dict[str, Listing]:
    return {member.key: from_data(Listing, member.listing) for member in members if member.listing}


def _members_under(values: set[int], but: set[int]) -> Iterator[Member]:
    found: set[int] = set()
    for some in batches(sorted(values)):
        found.update(MatchKey.objects.filter(value__in=some).values_list("member", flat=True))
    for some in batches(sorted(found - but)):
        yield from Member.objects.filter(pk__in=some)


def _answers_about(keys: Sequence[str]) -> dict[int, PairAnswer]:
    """Give answers by their primary keys, which are in the order in which they were given."""
    answers = {}
    for some in batches(keys):
        for answer in MergeAnswer.objects.filter(Q(one__in=some) | Q(other__in=some)):
            answers[answer.pk] = PairAnswer(answer.one, answer.other, answer.is_same)
    return answers


def _read_members(sources: CollectionSources, found: _Neighbourhood) -> dict[str, GroupMember]:
    """Read the members' records, the most preferred first. One whose crawler is being deleted may be missing."""
    rows_by_crawler = defaultdict(list)
    for key in found.listings:
        rows_by_crawler[found.members[key].crawler_id].append(found.members[key].row_id)
    readings = {}
    for crawler_id, source in sources.by_id.items():
        for rows in batches(sorted(rows_by_crawler[crawler_id])):
            records = source.read(rows)
            withdrawn = [row for row, record in records.items() if record.state == "withdrawn"]
            called_off = set(
                Record.objects.filter(pk__in=withdrawn, withdrawn_while_gone=True).values_list("pk", flat=True)
            )
            for row, record in records.items():
                readings[record.id] = GroupMember(record, found.listings[record.id], row in called_off)
    return readings


class _RecordChanges:
    """The merged records of some members as they were, and what becomes of them."""

    def __init__(self, collection: Collection, members: dict[str, Member], now: datetime) -> None:
        self._collection = collection
        self._members = members
        self._now = now
        self._before = MergedRecord.objects.in_bulk({member.record_id for member in members.values()} - {None})
        self._were_published = {pk for pk, record in self._before.items() if record.change}
        self._count_change = 0
        self._written: list[MergedRecord] = []
        # Of those: the ones that a cursor must tell of, and the ones that are news.
        self._changed: list[MergedRecord] = []
        self._entered: list[MergedRecord] = []
        self._is_reordered = False

    def assign_records(self, groups: Sequence[Sequence[str]]) -> list[MergedRecord]:
        """Give each group its record. A record stays with the member whose id it has, or else with its oldest."""
        group_of = {key: number for number, group in enumerate(groups) for key in group}
        heirs: dict[int, int] = {}
        for member in sorted(self._members.values(), key=lambda member: member.pk):
            if member.record_id and member.key in group_of:
                heirs.setdefault(member.record_id, group_of[member.key])
                if member.key == self._before[member.record_id].key:
                    heirs[member.record_id] = group_of[member.key]

        records: dict[int, MergedRecord] = {}
        # Of several, the one that others know goes on.
        for record in sorted(self._before.values(), key=lambda each: (not each.is_in, not each.change, each.pk)):
            if record.pk not in heirs:
                self._retire(record, REMOVED)
            elif heirs[record.pk] in records:
                self._retire(record, MERGED, records[heirs[record.pk]].key)
            else:
                records[heirs[record.pk]] = record
        founders = {
            number: min(group, key=lambda key: self._members[key].pk)
            for number, group in enumerate(groups)
            if number not in records
        }
        taken = {}
        for keys in batches(list(founders.values())):
            taken.update({record.key: record for record in self._collection.records.filter(key__in=keys)})
        for number, key in founders.items():
            records[number] = self._new_record(key, taken.get(key))
        return [records[number] for number in range(len(groups))]

    def _new_record(self, key: str, earlier: MergedRecord | None) -> MergedRecord:
        """A record that is parted again, or comes back, gets the id that it had."""
        if earlier and earlier.left_because in (MERGED, REMOVED):
            return earlier
        if earlier:
            key = new_key()
        return MergedRecord(collection=self._collection, key=key, is_in=False, updated_at=self._now)

    def fill(self, record: MergedRecord, collected: CollectedRecord, group: Sequence[str]) -> None:
        is_in = not collected.admission.left_because
        data = record_data(collected.record)
        # The order of the fields counts too.
        has_other_data = repr(data) != repr(record.data)
        columns = {
            "is_in": is_in,
            "source_count": len(group),
            "has_disagreements": bool(collected.record.disagreements),
            "left_because": collected.admission.left_because,
            "merged_into": "",
            "valid_until": collected.admission.until,
            "sort_key": collected.sort_key,
            "first_day": collected.first_day,
            "last_day": collected.last_day,
            "words": collected.words,
        }
        if not has_other_data and all(getattr(record, name) == value for name, value in columns.items()):
            return
        if is_in != record.is_in or (is_in and has_other_data):
            self._changed.append(record)
        is_known = record.change or any(self._members[key].record_id in self._were_published for key in group)
        if is_in and not is_known and self._collection.is_built:
            self._entered.append(record)
        self._is_reordered |= is_in and record.sort_key != collected.sort_key
        self._count_change += is_in - record.is_in
        record.data = data
        for name, value in columns.items():
            setattr(record, name, value)
        self._written.append(record)

    def _retire(self, record: MergedRecord, reason: str, merged_into: str = "") -> None:
        if record.is_in:
            self._changed.append(record)
            self._count_change -= 1
        record.is_in = False
        record.left_because = reason
        record.merged_into = merged_into
        record.valid_until = None
        self._written.append(record)

    def write(self) -> None:
        if self._changed or self._is_reordered:
            number = next_change_number()
            for record in self._changed:
                record.change = number
                record.updated_at = self._now
            for record in self._entered:
                record.entered_change = number
            self._collection.change = number
            self._collection.record_count += self._count_change
            self._collection.save(update_fields=["change", "record_count"])
        update_all([record for record in self._written if record.pk], _RECORD_COLUMNS)
        MergedRecord.objects.bulk_create([record for record in self._written if not record.pk], BATCH)


def _write_members(found: _Neighbourhood, record_of: dict[str, MergedRecord]) -> None:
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
    update_all(kept, ["is_pending", "record", "related"])
    for some in batches(dropped):
        Member.objects.filter(pk__in=some).only("pk").delete()


def _write_doubts(collection: Collection, members: dict[str, Member], doubts: Sequence[Match]) -> None:
    """A pair that is still doubtful keeps its row, so that a card which shows it stays valid."""
    wanted = {(members[doubt.one].pk, members[doubt.other].pk): doubt.doubt for doubt in doubts}
    for some in batches([member.pk for member in members.values()]):
        settled = []
        for pair in DoubtfulPair.objects.filter(one__in=some):
            if wanted.get((pair.one_id, pair.other_id)) == pair.reason:
                del wanted[pair.one_id, pair.other_id]
            else:
                settled.append(pair.pk)
        DoubtfulPair.objects.filter(pk__in=settled).delete()
    DoubtfulPair.objects.bulk_create(
        DoubtfulPair(collection=collection, one_id=one, other_id=other, reason=reason)
        for (one, other), reason in wanted.items()
    )
