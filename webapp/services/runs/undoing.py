"""Rows and records as they were at one moment: to tell what an edit does to them, and to put them back."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from operator import methodcaller
from typing import Any, NamedTuple

from django.db.models import DateField, F
from django.utils.timezone import now

from webapp.batching import batches, update_all
from webapp.models import Capture, Crawler, Record, SourceRow, Version
from webapp.models.edits import Edit, UndoBatch
from webapp.models.records import record_of
from webapp.plain_sql import update_columns
from webapp.services.runs import changes

Columns = dict[str, Any]

ROW_COLUMNS = tuple(field.attname for field in SourceRow._meta.concrete_fields)
DATE_FIELDS = [field for field in SourceRow._meta.concrete_fields if isinstance(field, DateField)]
# What was read from a record's row. A person's corrections are no part of an edit, and are not put back.
READ_COLUMNS = ("version_id", "text", "values", "link", "image")
WITHDRAWAL_COLUMNS = ("withdrawn", "withdrawn_by_hand", "withdrawn_while_gone")
RECORD_COLUMNS = (*READ_COLUMNS, *WITHDRAWAL_COLUMNS, "corrections")
# What an edit, or the run after it, can change in the crawler itself. Its order is kept only when that may change.
CRAWLER_COLUMNS = (
    "alarm",
    "notice",
    "is_suspended",
    "short_runs",
    "history",
    "settled",
    "list_pages",
    "link_tokens",
    "left_out",
)


class RowState(NamedTuple):
    """The columns of a row, and those of its record if it has one."""

    row: Columns
    record: Columns | None


def state_of(stored: SourceRow, record: Record | None = None) -> RowState:
    """Note a loaded row's state. `record` stands in for its own."""
    record = record or record_of(stored)
    row_columns = {name: getattr(stored, name) for name in ROW_COLUMNS}
    if record is None:
        return RowState(row_columns, None)
    return RowState(row_columns, {name: getattr(record, name) for name in RECORD_COLUMNS})


def load_states(keys: Sequence[int]) -> dict[int, RowState]:
    states = {}
    for batch in batches(keys):
        found = Record.objects.filter(pk__in=batch).values("pk", *RECORD_COLUMNS)
        records = {record.pop("pk"): record for record in found}
        for row in SourceRow.objects.filter(pk__in=batch).values(*ROW_COLUMNS):
            states[row["id"]] = RowState(row, records.get(row["id"]))
    return states


def copy_of(stored: SourceRow) -> SourceRow:
    """Copy a loaded row with its record, so that a plan can change them."""
    record = record_of(stored)
    copied = copy(stored)
    if record:
        copied.record = copy(record)
    if stored.loaded_children is not None:
        copied.loaded_children = [copy_of(child) for child in stored.loaded_children]
        for child in copied.loaded_children:
            child.parent = copied
    return copied


def pack(states: Iterable[RowState]) -> list[UndoBatch]:
    """Make undo batches of these states. It takes a moment, so call it before the transaction."""
    return [_batch(some, {}) for some in batches(list(states))]


def pack_crawler(crawler: Crawler) -> UndoBatch:
    return _batch([], {name: getattr(crawler, name) for name in CRAWLER_COLUMNS})


def pack_order(crawler: Crawler) -> UndoBatch:
    return _batch([], {"order": crawler.order})


def pack_version_fields(crawler: Crawler) -> UndoBatch:
    """Keep the fields of each version, since renaming them back would also rename an earlier field of a new name."""
    return _batch([], {}, list(crawler.versions.values_list("pk", "fields")))


def _batch(states: Sequence[RowState], crawler_columns: Columns, version_fields: Sequence[object] = ()) -> UndoBatch:
    text = json.dumps([states, crawler_columns, version_fields], default=methodcaller("isoformat"))
    return UndoBatch(row_count=len(states), data=zlib.compress(text.encode(), zlib.Z_BEST_SPEED))


def keep(edit: Edit, packed: Sequence[UndoBatch]) -> None:
    for batch in packed:
        batch.edit = edit
        batch.save()


def put_back(crawler: Crawler, batch: UndoBatch, keeps_withdrawals: bool = True) -> None:
    """Restore what a batch holds, and delete it. Call it in a transaction that has locked the crawler.

    With `keeps_withdrawals`, a record that a person has withdrawn or published since stays so.
    """
    pairs, crawler_columns, version_fields = json.loads(zlib.decompress(batch.data))
    if pairs:
        _restore(crawler, [RowState(*pair) for pair in pairs], keeps_withdrawals)
    Version.objects.bulk_update([Version(pk=pk, fields=fields) for pk, fields in version_fields], ["fields"])
    Crawler.objects.filter(pk=crawler.pk).update(**crawler_columns, revision=F("revision") + 1)
    batch.delete()


def unlist(crawler: Crawler, keys: Sequence[int]) -> None:
    """Take rows that came after an edit off the list. Call it in a transaction that has locked the crawler."""
    gone = {"listed": False, "last_seen": crawler.seen_at, "cause": "", "reason": "", "reading": None, "skipped": ""}
    _restore(crawler, [RowState(state.row | gone, None) for state in load_states(keys).values()])


def _restore(crawler: Crawler, states: Sequence[RowState], keeps_withdrawals: bool = True) -> None:
    rows = [_row_from(state.row) for state in states]
    _forget_expired_captures(rows)
    stored = SourceRow.objects.filter(pk__in=[row["id"] for row in rows])
    present = {row["id"]: row for row in stored.values(*ROW_COLUMNS)}
    relisted = {row["id"] for row in rows if row["id"] in present and row["listed"] != present[row["id"]]["listed"]}
    newly_held = sum(bool(row["cause"]) for row in rows) - sum(bool(row["cause"]) for row in present.values())
    # A row that the edit deleted is inserted again.
    altered = [SourceRow(**row) for row in rows if row != present.get(row["id"])]
    update_all(altered, [name for name in ROW_COLUMNS if name != "id"])
    earlier = {state.row["id"]: state.record for state in states}
    newly_published = _restore_records(crawler, earlier, relisted, keeps_withdrawals)
    Crawler.objects.filter(pk=crawler.pk).update(
        record_count=F("record_count") + newly_published,
        held_count=F("held_count") + newly_held,
        revision=F("revision") + 1,
    )


def _row_from(unpacked: Columns) -> Columns:
    """Turn a row's times and dates from text into what they were."""
    return unpacked | {field.attname: field.to_python(unpacked[field.attname]) for field in DATE_FIELDS}


def _forget_expired_captures(rows: Sequence[Columns]) -> None:
    names = "capture_id", "detail_capture_id"
    wanted = {row[name] for row in rows for name in names if row[name]}
    unexpired = set(Capture.objects.filter(pk__in=wanted).values_list("pk", flat=True))
    for row in rows:
        for name in names:
            if row[name] not in unexpired:
                row[name] = None


def _restore_records(
    crawler: Crawler, earlier: Mapping[int, Columns | None], relisted: Collection[int], keeps_withdrawals: bool
) -> int:
    """Return how many more records are published afterwards."""
    altered = []
    newly_published = 0
    for record in Record.objects.filter(pk__in=earlier):
        wanted = _restored_columns(record, earlier[record.pk], keeps_withdrawals)
        if any(getattr(record, name) != value for name, value in wanted.items()):
            newly_published += int(record.withdrawn) - int(wanted["withdrawn"])
            for name, value in wanted.items():
                setattr(record, name, value)
            record.updated_at = now()
            altered.append(record)
        elif record.pk in relisted:
            altered.append(record)
    if altered:
        number = changes.count_change(crawler)
        for record in altered:
            record.change = number
        update_columns(altered, (*READ_COLUMNS, *WITHDRAWAL_COLUMNS, "updated_at", "change"))
    return newly_published


def _restored_columns(record: Record, earlier: Columns | None, keeps_withdrawals: bool) -> Columns:
    if earlier is None:
        # It is withdrawn and not deleted, so that whoever has received it learns of that.
        return {"withdrawn": True}
    wanted = {name: earlier[name] for name in READ_COLUMNS}
    # A withdrawal as cancelled ends by itself, and so may have been ended by the edit.
    if earlier["withdrawn_while_gone"] or not keeps_withdrawals:
        return wanted | {name: earlier[name] for name in WITHDRAWAL_COLUMNS}
    was_no_record = earlier["withdrawn"] and not earlier["withdrawn_by_hand"]
    return wanted | {"withdrawn": was_no_record or record.withdrawn_by_hand}
