"""Plans the records of a row that gives one for each item of a list, such as a production with its dates.

The row becomes a parent. It keeps its reading, by which it is recognised, checked and repaired, and has no record of
its own. Each item has a child row, which carries the record and its id, and is listed while the item is.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.utils.timezone import now

from crawlers import Record as ReadRecord
from crawlers import Row
from crawlers.facts import Facts, last_day
from crawlers.identity.children import Child, pair_children
from crawlers.identity.known import CANCELLED, DETAIL
from crawlers.patterns.checks import Doubt
from crawlers.training import row_from_data, row_to_data
from webapp.models import Crawler, SourceRow
from webapp.models.records import children_of, last_reading, record_of
from webapp.services.runs import ruling
from webapp.services.runs.changes import Changes, RecordChange, RecordPlanner
from webapp.services.runs.ruling import Ruling

VANISHED = "Its date has not passed yet, but has vanished from the dates of its row."


@dataclass(frozen=True, slots=True)
class ChildPlanner:
    """Plans the children of one parent, from what was just read from it."""

    planner: RecordPlanner
    parent: SourceRow
    record: ReadRecord
    row: Row
    # About its own page.
    doubt: Doubt
    steady: Collection[str]

    def plan(self) -> Doubt:
        """Add the changes to its children, and give the reason for which the parent waits for a person, if any."""
        readings = self._read_children()
        doubts = []
        for child in children_of(self.parent):
            if child.key in readings:
                doubts.append(self._publish(child, readings[child.key]))
            elif self.planner.is_edit:
                self._publish(child, self._earlier_record(child))
        return next((doubt for doubt in doubts if doubt.cause), self.doubt)

    @property
    def _fields(self) -> list[str]:
        assert self.planner.extractor.for_each
        return self.planner.extractor.for_each.fields

    @property
    def _today(self) -> date:
        return now().astimezone(self.planner.extractor.zone).date()

    def _read_children(self) -> dict[str, ReadRecord]:
        """Bring the children in line with the list. Give the record of each that it has, by the child's key."""
        extractor = self.planner.extractor
        name = self._fields[0]
        present = [child for child in children_of(self.parent) if self._is_present(child)]
        is_on_own_page = extractor.detail is not None and name in extractor.detail.types
        if children_of(self.parent) and is_on_own_page and (self.doubt.cause == DETAIL or self.parent.detail is None):
            return {child.key: self._with_earlier_item(child) for child in present}

        own_page = row_from_data(self.parent.detail) if self.parent.detail else None
        records = extractor.split_record(self.record, self.row, own_page, self.planner.rules)
        has_had_items = any(name in self._facts(child).text for child in children_of(self.parent))
        if name not in self.record.text and has_had_items:
            # Its dates are over, and a record without one would announce it anew.
            records = []

        readings = {}
        for record, known in zip(records, self._pair(records), strict=True):
            child = known or self._add_child()
            self._list(child, record)
            readings[child.key] = self.planner.with_steady_forms(record, child, set(self.steady) & set(self._fields))
        for child in present:
            if child.listed and child.key not in readings:
                self._unlist(child)
        return readings

    def _is_present(self, child: SourceRow) -> bool:
        """Tell whether its item was in the list when the parent was last read."""
        return child.listed or (not self.parent.listed and child.left_at == self.parent.left_at)

    def _pair(self, records: Sequence[ReadRecord]) -> list[SourceRow | None]:
        types = self.planner.extractor.read_types
        new = [Child.of(Facts.of(record, types), self._fields, types) for record in records]
        rows = {Child.of(self._facts(child), self._fields, types): child for child in children_of(self.parent)}
        present = [known for known, child in rows.items() if self._is_present(child)]
        gone = [known for known, child in rows.items() if not self._is_present(child)]
        pairs = pair_children(new, present, gone, self._today)
        return [rows[pairs[child]] if child in pairs else None for child in new]

    def _add_child(self) -> SourceRow:
        parent = self.parent
        child = SourceRow(
            parent=parent,
            first_seen=now() if parent.is_parent else parent.first_seen,
            listed=parent.listed,
            last_seen=parent.last_seen,
            left_at=None if parent.listed else parent.left_at,
        )
        children_of(parent).append(child)
        self.planner.changes.touch(parent)
        return child

    def _list(self, child: SourceRow, record: ReadRecord) -> None:
        changes = self.planner.changes
        assert record.item_row
        data = row_to_data(record.item_row, is_dated=False)
        if data != child.data:
            child.data = data
            child.fetched_at = self.parent.fetched_at
            changes.touch(child)
        if self.parent.listed and not child.listed:
            child.listed = True
            child.last_seen = None
            changes.returned.append(child)
            changes.touch(child)

    def _unlist(self, child: SourceRow) -> None:
        changes = self.planner.changes
        changes.unlist(child, self.planner.seen_at, now())
        record = record_of(child)
        if record and not record.withdrawn and not self.planner.is_edit:
            day = last_day(Facts(*record.published), self.planner.extractor.all_types)
            if day and day > self._today:
                changes.hold(child, CANCELLED, VANISHED)

    def _facts(self, child: SourceRow) -> Facts:
        facts = last_reading(child) or Facts({})
        return facts.only(self.planner.extractor.read_types)

    def _earlier_record(self, child: SourceRow) -> ReadRecord:
        """Give what was last read for an item that the list no longer has, for new rules and types to apply to."""
        facts = self._facts(child)
        types = self.planner.extractor.read_types
        forms = {name: text for name, text in facts.text.items() if types[name] == "text"}
        forms |= {name: form for name, form in facts.values.items() if name not in self.planner.retyped}
        many = self.planner.extractor.published_lists
        record = replace(self.record, text=facts.text, forms=forms, many=many, item_row=child.row)
        return self.planner.rules.with_values_read(child.row, record, set(self.planner.retyped) - forms.keys())

    def _with_earlier_item(self, child: SourceRow) -> ReadRecord:
        """Give the parent's record with the item that its own page gave when it was last read."""
        earlier = self._earlier_record(child)

        def merged(own: dict[str, str], shared: dict[str, str]) -> dict[str, str]:
            both = {name: text for name, text in shared.items() if name not in self._fields}
            return both | {name: text for name, text in own.items() if name in self._fields}

        return replace(
            earlier, text=merged(earlier.text, self.record.text), forms=merged(earlier.forms, self.record.forms)
        )

    def _publish(self, child: SourceRow, record: ReadRecord) -> Doubt:
        assert record.item_row
        planner = self.planner
        lacks_own_page = planner.lacks_own_page(self.parent, self.doubt)
        verdict = ruling.judge_record(planner.rules, child, record.item_row, record, self.doubt, lacks_own_page)
        planner.changes.keep_reading(child, verdict.reading, verdict.skipped)
        if child.listed or verdict.skipped:
            planner.changes.hold(child, "", "")
        if verdict.record and record_of(child) is None and not self.parent.is_parent:
            self._publish_first(child, verdict)
        else:
            planner.publish(child, verdict)
        return verdict.doubt

    def _publish_first(self, child: SourceRow, verdict: Ruling) -> None:
        """What a person did to the row's one record holds for each of the records that take its place."""
        record = verdict.record
        assert record
        earlier = record_of(self.parent)
        if earlier:
            record.corrections = {name: one for name, one in earlier.corrections.items() if name not in self._fields}
            record.withdrawn = record.withdrawn_by_hand = earlier.withdrawn_by_hand
        self.planner.changes.records.append(RecordChange("changed" if record.withdrawn else "new", child, None, record))


def withdraw_children(changes: Changes, parent: SourceRow, seen_at: datetime | None) -> None:
    """Withdraw the records of a parent that is no record any more, or that is to give a single one again."""
    for child in children_of(parent):
        changes.hold(child, "", "")
        if child.listed:
            changes.unlist(child, seen_at, now())
        record = record_of(child)
        if record and not record.withdrawn:
            changes.records.append(RecordChange("withdrawn", child, record, None))


def count_skipped(crawler: Crawler, changes: Changes) -> int:
    """Count the listed children that rules skip, once the changes are written."""
    skipped = set()
    if crawler.pk:
        stored = crawler.rows.filter(listed=True).exclude(skipped="").exclude(parent=None)
        skipped = set(stored.values_list("key", flat=True))
    for row in (*changes.rows.values(), *changes.left):
        if row.parent and row.listed and row.skipped:
            skipped.add(row.key)
        else:
            skipped.discard(row.key)
    return len(skipped)
