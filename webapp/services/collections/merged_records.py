"""Gives groups of members their merged records, so that ids last and a cursor hears of every change."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from crawlers.collections.collecting import CollectedRecord
from crawlers.collections.filtering import MERGED, REMOVED
from webapp.batching import batches
from webapp.models.changes import next_change_number
from webapp.models.collections import Collection, Member, MergedRecord, record_data
from webapp.models.records import new_key
from webapp.plain_sql import insert_new, update_columns

_RECORD_COLUMNS = tuple(each.name for each in MergedRecord._meta.fields if each.name not in ("id", "collection", "key"))


class RecordChanges:
    """The merged records of some members as they were, and what becomes of them."""

    def __init__(self, collection: Collection, members: dict[str, Member], now: datetime) -> None:
        self._collection = collection
        self._members = members
        self._now = now
        self._before = MergedRecord.objects.in_bulk({member.record_id for member in members.values()} - {None})
        self._were_published = {pk for pk, record in self._before.items() if record.change}
        self._count_change = 0
        self._written: list[MergedRecord] = []
        # Of those: the ones that a cursor must tell of, that are news, and that have a new place in the order.
        self._changed: list[MergedRecord] = []
        self._entered: list[MergedRecord] = []
        self._placed: list[MergedRecord] = []

    def assign_records(self, groups: Sequence[Sequence[str]]) -> list[MergedRecord]:
        """Give each group its record. A record stays with the member whose id it has, or else with its oldest."""
        group_of = {key: number for number, group in enumerate(groups) for key in group}
        group_by_record: dict[int, int] = {}
        for member in sorted(self._members.values(), key=lambda member: member.pk):
            if member.record_id and member.key in group_of:
                group_by_record.setdefault(member.record_id, group_of[member.key])
                if member.key == self._before[member.record_id].key:
                    group_by_record[member.record_id] = group_of[member.key]

        records: dict[int, MergedRecord] = {}
        # Of several, the one that others know goes on.
        for record in sorted(self._before.values(), key=lambda each: (not each.is_in, not each.change, each.pk)):
            if record.pk not in group_by_record:
                self._retire(record, REMOVED)
            elif group_by_record[record.pk] in records:
                self._retire(record, MERGED, records[group_by_record[record.pk]].key)
            else:
                records[group_by_record[record.pk]] = record
        oldest_members = {
            number: min(group, key=lambda key: self._members[key].pk)
            for number, group in enumerate(groups)
            if number not in records
        }
        taken = {}
        for keys in batches(list(oldest_members.values())):
            taken.update({record.key: record for record in self._collection.records.filter(key__in=keys)})
        for number, key in oldest_members.items():
            records[number] = self._new_record(key, taken.get(key))
        return [records[number] for number in range(len(groups))]

    def _new_record(self, key: str, earlier: MergedRecord | None) -> MergedRecord:
        """A record that is parted again, or comes back, gets the id that it had."""
        if earlier and earlier.left_because in (MERGED, REMOVED):
            return earlier
        if earlier:
            key = new_key()
        return MergedRecord(collection_id=self._collection.pk, key=key, is_in=False, updated_at=self._now)

    def fill(self, record: MergedRecord, collected: CollectedRecord, group: Sequence[str]) -> None:
        is_in = not collected.admission.left_because
        data = record_data(collected.record)
        # The order of the fields counts too.
        has_other_data = repr(data) != repr(record.data)
        columns = {
            "is_in": is_in,
            "source_count": len(group),
            "has_disagreements": bool(collected.record.disagreements),
            "status": collected.record.status or "",
            "left_because": collected.admission.left_because,
            "merged_into": "",
            "valid_until": collected.admission.until,
            "sort_key": collected.sort_key,
            "first_day": collected.first_day,
            "days": collected.days,
            "words": collected.words,
        }
        if not has_other_data and all(getattr(record, name) == value for name, value in columns.items()):
            return
        if is_in != record.is_in or (is_in and has_other_data):
            self._changed.append(record)
        is_known = record.change or any(self._members[key].record_id in self._were_published for key in group)
        if is_in and not is_known and self._collection.is_built:
            self._entered.append(record)
        if is_in and (not record.is_in or record.sort_key != collected.sort_key):
            self._placed.append(record)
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
        # Nothing stays of a crawler that has been removed.
        bare = replace(record.exported, link=None, image=None, text={}, values={}, sources=(), disagreements=())
        record.data = record_data(bare)
        record.words = ""
        record.sort_key = None
        self._written.append(record)

    def write(self) -> None:
        if self._changed or self._placed:
            number = next_change_number()
            for record in self._changed:
                record.change = number
                record.updated_at = self._now
            for record in self._entered:
                record.entered_change = number
            for record in self._placed:
                record.placed_change = number
            self._collection.change = number
            self._collection.record_count += self._count_change
        self._collection.judged_at = max(self._now, self._collection.judged_at or self._now)
        self._collection.save(update_fields=["change", "record_count", "judged_at"])
        update_columns([record for record in self._written if record.pk], _RECORD_COLUMNS)
        insert_new([record for record in self._written if not record.pk])
