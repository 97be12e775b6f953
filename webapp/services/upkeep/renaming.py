"""Gives a field a new name in all that is stored for a crawler."""

from collections.abc import Mapping
from typing import Any

from webapp.batching import in_key_order
from webapp.models import Crawler, Record, statements
from webapp.services.running import changes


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
        statements.update(batch, ("text", "values", "corrections"))
    # A version's list of fields gives the columns and types of the records that it made.
    for pk, fields in crawler.versions.values_list("pk", "fields"):
        crawler.versions.filter(pk=pk).update(fields=list(renamed(dict(fields)).items()))
    changes.mark_all_changed(crawler)
