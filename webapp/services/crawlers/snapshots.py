"""A crawler's rows and records at one moment: to tell what an edit has done to them, and to put them back."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter, methodcaller
from typing import Any, TypeVar

from django.db.models import Model, Q
from django.utils.timezone import now

from webapp.batching import batches, in_key_order, update_all
from webapp.models import Capture, Crawler, Record, SourceRow
from webapp.services.runs import changes

Stored = TypeVar("Stored", bound=Model)
Columns = dict[str, Any]

# What was read from a record's row. A person's corrections are no part of an edit.
READ_COLUMNS = ("version_id", "text", "values", "link", "image")


@dataclass(frozen=True, slots=True)
class StoredState:
    # By row: its columns and its record's, as JSON text, which is small and quick to compare.
    rows: dict[int, str]
    # By version: the type of each field.
    types: dict[int, dict[str, str]]

    def columns(self, pk: int) -> tuple[Columns | None, Columns | None]:
        """Of the row and of its record."""
        row, record = json.loads(self.rows.get(pk, "[null, null]"))
        return row, record

    def differing(self, other: "StoredState") -> list[int]:
        return sorted(pk for pk in self.rows.keys() | other.rows.keys() if self.rows.get(pk) != other.rows.get(pk))


def take(crawler: Crawler, chosen: Q) -> StoredState:
    found = {}
    for rows in in_key_order(crawler.rows.filter(chosen).values(), key=itemgetter("id")):
        records = Record.objects.filter(pk__in=[row["id"] for row in rows]).values()
        by_row = {record["row_id"]: record for record in records}
        for row in rows:
            found[row["id"]] = json.dumps([row, by_row.get(row["id"])], default=methodcaller("isoformat"))
    return StoredState(found, {pk: dict(fields) for pk, fields in crawler.versions.values_list("pk", "fields")})


def put_back(crawler: Crawler, rows: Iterable[str], added: Collection[int]) -> None:
    """Restore rows of a snapshot, and take the rows `added` off the list. Call it in a transaction.

    A record that was not there before is withdrawn and not deleted, so that whoever has received it learns of that.
    """
    change = changes.count_change(crawler)
    for batch in batches(list(rows)):
        pairs = [json.loads(text) for text in batch]
        were_listed = dict(crawler.rows.filter(pk__in=[row["id"] for row, _ in pairs]).values_list("pk", "listed"))
        _restore_rows([row for row, _ in pairs], were_listed)
        relisted = [row["id"] for row, _ in pairs if were_listed.get(row["id"]) != row["listed"]]
        Record.objects.filter(pk__in=relisted).update(change=change)
        _restore_records({row["id"]: record for row, record in pairs}, change)
    for keys in batches(list(added)):
        crawler.rows.filter(pk__in=keys).update(listed=False, last_seen=crawler.seen_at, cause="", reason="")
        _restore_records(dict.fromkeys(keys), change)
    Crawler.objects.filter(pk=crawler.pk).update(
        record_count=crawler.records.filter(withdrawn=False).count(),
        held_count=crawler.rows.exclude(cause="").count(),
    )


def _restore_rows(rows: list[Columns], present: Collection[int]) -> None:
    restored = [_instance(SourceRow, row) for row in rows]
    wanted = [pk for row in restored for pk in (row.capture_id, row.detail_capture_id) if pk]
    unexpired = set(Capture.objects.filter(pk__in=wanted).values_list("pk", flat=True))
    for row in restored:
        if row.capture_id not in unexpired:
            row.capture_id = None
        if row.detail_capture_id not in unexpired:
            row.detail_capture_id = None
    names = tuple(field.name for field in SourceRow._meta.concrete_fields if not field.primary_key)
    update_all([row for row in restored if row.pk in present], names)
    SourceRow.objects.bulk_create(row for row in restored if row.pk not in present)


def _restore_records(earlier: Mapping[int, Columns | None], change: int) -> None:
    altered = []
    for record in Record.objects.filter(pk__in=earlier):
        wanted: Columns = {"withdrawn": True}
        if columns := earlier[record.pk]:
            was_no_record = columns["withdrawn"] and not columns["withdrawn_by_hand"]
            wanted = {name: columns[name] for name in READ_COLUMNS}
            wanted["withdrawn"] = was_no_record or record.withdrawn_by_hand
            if columns["withdrawn_while_gone"]:
                # That withdrawal ends by itself, and so may have been ended by the edit.
                wanted |= {"withdrawn": True, "withdrawn_by_hand": True, "withdrawn_while_gone": True}
        if any(getattr(record, name) != value for name, value in wanted.items()):
            for name, value in wanted.items():
                setattr(record, name, value)
            record.change, record.updated_at = change, now()
            altered.append(record)
    update_all(altered, (*changes.RECORD_COLUMNS, "withdrawn_by_hand", "withdrawn_while_gone"))


def _instance(model: type[Stored], columns: Columns) -> Stored:
    fields = model._meta.concrete_fields
    return model(**{field.attname: field.to_python(columns[field.attname]) for field in fields})
