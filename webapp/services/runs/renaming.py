"""Gives a field a new name in all that is stored for a crawler."""

from collections.abc import Mapping
from typing import Any

from crawlers.training import TrainingSet
from crawlers.training.editing import renamed_fields
from webapp.batching import in_key_order, update_all
from webapp.models import Crawler, Record
from webapp.services.runs import changes


def new_names(old: TrainingSet, new: TrainingSet) -> dict[str, str]:
    """By old name. On another layout the marks stand elsewhere, so there a field is known by its marked texts."""
    names = renamed_fields(old, new)
    before, after = _marked_texts(old), _marked_texts(new)
    for gone in sorted(before.keys() - after.keys() - names.keys()):
        come = after.keys() - before.keys() - set(names.values())
        alike = [name for name in come if after[name] & before[gone]]
        if len(alike) == 1:
            names[gone] = alike[0]
    return names


def _marked_texts(training_set: TrainingSet) -> dict[str, set[str]]:
    texts: dict[str, set[str]] = {}
    for example in training_set.examples:
        for mark in example.marks:
            texts.setdefault(mark.field, set()).add(mark.text(example.row))
    return texts


def rename_stored(crawler: Crawler, names: Mapping[str, str]) -> None:
    """Also in what is never read again: corrections, and records of an earlier layout. Call it in a transaction."""
    if not names:
        return

    def renamed(by_field: dict[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value for name, value in by_field.items()}

    for batch in in_key_order(Record.objects.filter(crawler=crawler)):
        for record in batch:
            record.text, record.values, record.corrections = map(
                renamed, (record.text, record.values, record.corrections)
            )
        update_all(batch, ("text", "values", "corrections"))
    # A version's list of fields gives the columns and types of the records that it made.
    for pk, fields in crawler.versions.values_list("pk", "fields"):
        crawler.versions.filter(pk=pk).update(fields=list(renamed(dict(fields)).items()))
    changes.mark_all_changed(crawler)
