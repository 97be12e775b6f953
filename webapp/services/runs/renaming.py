"""Gives a field a new name in all that is stored for a crawler, also in what is never read again.

A version's list of fields gives the columns and types of the records that it made. While records are being renamed,
it has both names, so that each record is exported whole.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers.field_names import is_removed
from crawlers.rules.kinds import fields_set, with_renamed_field
from crawlers.training import TrainingSet
from crawlers.training.editing import renamed_fields
from webapp.models import Crawler, Record, SourceRow, Version
from webapp.models.records import children_of, record_of
from webapp.plain_sql import update_columns
from webapp.services.runs import changes
from webapp.services.runs.undoing import RowState

# The new name of each renamed field, by its old one.
Names = Mapping[str, str]


def new_names(old: TrainingSet, new: TrainingSet) -> dict[str, str]:
    """Find the renamed fields. On another layout the marks stand elsewhere, so there a field is known by its texts."""
    names = renamed_fields(old, new)
    before = _marked_texts(old)
    after = _marked_texts(new)
    for gone in sorted(before.keys() - after.keys() - names.keys()):
        added = after.keys() - before.keys() - set(names.values())
        alike = [name for name in added if after[name] & before[gone]]
        if len(alike) == 1:
            names[gone] = alike[0]
    for gone, name in zip(fields_set(old.rules), fields_set(new.rules), strict=False):
        is_unmarked = gone not in before and name not in after
        if is_unmarked and gone != name and with_renamed_field(old.rules, gone, name) == new.rules:
            names[gone] = name
    return {gone: name for gone, name in names.items() if not is_removed(name)}


def _marked_texts(training_set: TrainingSet) -> dict[str, set[str]]:
    texts: dict[str, set[str]] = {}
    for example in training_set.examples:
        for mark in example.marks:
            texts.setdefault(mark.field, set()).add(mark.text(example.row))
    return texts


def renamed(by_field: Mapping[str, Any], names: Names) -> dict[str, Any]:
    """Rename the keys. A renamed field takes the place of an earlier one that had its new name."""
    result: dict[str, Any] = {}
    for name, value in by_field.items():
        if name in names:
            result[names[name]] = value
        else:
            result.setdefault(name, value)
    return result


def rename_record(record: Record, names: Names) -> bool:
    """Rename the fields of a loaded record, and tell whether it had any of them."""
    if names.keys().isdisjoint([*record.text, *record.corrections]):
        return False
    record.text = renamed(record.text, names)
    record.values = renamed(record.values, names)
    record.corrections = renamed(record.corrections, names)
    return True


def rename_row(stored: SourceRow, names: Names) -> bool:
    _rename_reading(stored, names)
    record = record_of(stored)
    return record is not None and rename_record(record, names)


def rename_with_children(stored: SourceRow, names: Names) -> None:
    """Rename a loaded row and its children, for a preview."""
    if not names:
        return
    rename_row(stored, names)
    if stored.is_parent:
        for child in children_of(stored):
            rename_row(child, names)


def _rename_reading(stored: SourceRow, names: Names) -> bool:
    if stored.reading is None or names.keys().isdisjoint(stored.reading["text"]):
        return False
    stored.reading = _renamed_reading(stored.reading, names)
    return True


def _renamed_reading(reading: Mapping[str, Any], names: Names) -> dict[str, Any]:
    return {key: renamed(reading[key], names) for key in ("text", "values")}


def named_rows(crawler: Crawler) -> QuerySet[SourceRow]:
    """Return the rows that have names of fields, in a record or in a reading."""
    return crawler.rows.filter(Q(record__isnull=False) | Q(reading__isnull=False))


def rename_stored(crawler: Crawler, rows: Sequence[SourceRow], names: Names) -> None:
    """Write the rows and records with their new names. Call it in a transaction that has locked the crawler."""
    update_columns([stored for stored in rows if _rename_reading(stored, names)], ("reading",))
    altered = [record for record in filter(None, map(record_of, rows)) if rename_record(record, names)]
    if altered:
        number = changes.count_change(crawler)
        for record in altered:
            record.change = number
            record.updated_at = now()
        update_columns(altered, ("text", "values", "corrections", "change", "updated_at"))


def has_new_name_already(record: Record, names: Names) -> bool:
    """Tell whether renaming back would not restore the record, since it has an earlier field of a new name."""
    return any(name in record.text and name not in names for name in names.values())


def with_old_names(state: RowState, names: Names) -> RowState:
    if not names:
        return state
    back = {new: old for old, new in names.items()}
    row, record = state
    if row["reading"]:
        row = row | {"reading": _renamed_reading(row["reading"], back)}
    return RowState(row, record and record | _renamed_reading(record, back))


def add_new_names(crawler: Crawler, names: Names) -> None:
    """Rename the fields of the crawler's versions, and keep the old names behind them for now."""
    versions = list(crawler.versions.only("crawler", "fields"))
    for version in versions:
        old_types = dict(version.fields)
        types = renamed(old_types, names)
        version.fields = [*types.items(), *(pair for pair in old_types.items() if pair[0] not in types)]
    Version.objects.bulk_update(versions, ["fields"])


def drop_old_names(crawler: Crawler, names: Names) -> None:
    old_names = names.keys() - set(names.values())
    # The version in use never had them, unless for a new field of its own.
    versions = list(crawler.versions.filter(number__lt=crawler.version.number).only("crawler", "fields"))
    for version in versions:
        version.fields = [pair for pair in version.fields if pair[0] not in old_names]
    Version.objects.bulk_update(versions, ["fields"])
