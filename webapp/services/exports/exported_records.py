"""Reads one crawler's stored records as they are published: corrected, with its fixed fields, without keys."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from crawlers.exports import ExportedRecord
from crawlers.source_keys import SourceKeys
from webapp.batching import BATCH
from webapp.models import Crawler, Record
from webapp.models.records import with_corrections
from webapp.services.exports import source_keys

COLUMNS = (
    *("pk", "row__key", "link", "image", "withdrawn", "row__listed", "row__first_seen", "row__last_seen"),
    *("updated_at", "text", "values", "corrections", "version_id", "change", "row__left_at", "row__capture__url"),
)

_keys_in = lru_cache(maxsize=256)(SourceKeys)


class RecordReader:
    def __init__(
        self, crawler: Crawler, since: int | None, keeps_withdrawn: bool = False, names_crawler: bool = False
    ) -> None:
        self._crawler, self._since, self._keeps_withdrawn = crawler, since, keeps_withdrawn
        self._name = crawler.name if names_crawler else None
        self._zone = crawler.zone_name
        self._types_by_version: dict[int, dict[str, str]] = {}
        self._addresses = source_keys.addresses_of(crawler)

    def __iter__(self) -> Iterator[ExportedRecord]:
        """In batches, so that no query stays open while a slow reader takes its time."""
        after: int | None = 0
        while after is not None:
            records, after = self.page(after, BATCH)
            yield from records

    def page(self, after: int, limit: int) -> tuple[list[ExportedRecord], int | None]:
        """The records, and the `after` of the next page if there is one."""
        rows = list(self._chosen().filter(pk__gt=after).order_by("pk").values(*COLUMNS)[: limit + 1])
        return [self._exported(row) for row in rows[:limit]], rows[limit - 1]["pk"] if len(rows) > limit else None

    def of_rows(self, rows: Collection[int]) -> dict[int, ExportedRecord]:
        """Of the crawler's own rows."""
        return {row["pk"]: self._exported(row) for row in Record.objects.filter(pk__in=rows).values(*COLUMNS)}

    def _chosen(self) -> QuerySet[Record]:
        records = Record.objects.filter(crawler=self._crawler)
        if self._since is None:
            return records if self._keeps_withdrawn else records.filter(withdrawn=False)
        changed = records.filter(change__gt=self._since)
        # A few changes are found by their own index, which spares a walk through all the records.
        few = list(changed.values_list("pk", flat=True)[: BATCH + 1])
        return Record.objects.filter(pk__in=few) if len(few) <= BATCH else changed

    def _exported(self, row: Any) -> ExportedRecord:
        text, values = with_corrections(row["text"], row["values"], row["corrections"])
        types = self._types(row["version_id"])
        if row["corrections"]:
            # A person corrects the fields that the crawler has now, which an older record may lack.
            current = self._types(self._crawler.version.pk)
            types = types | {name: type for name, type in current.items() if name in row["corrections"]}
        if fixed := {name: value for name, value in self._crawler.fixed if name not in text or name not in types}:
            text, types = text | fixed, types | dict.fromkeys(fixed, "text")
        first_seen = row["row__first_seen"]
        record = ExportedRecord(
            id=row["row__key"],
            link=row["link"] or None,
            image=row["image"] or None,
            state="withdrawn" if row["withdrawn"] else "listed" if row["row__listed"] else "gone",
            first_seen=first_seen,
            last_seen=max(first_seen, row["row__last_seen"] or self._crawler.seen_at or first_seen),
            updated=row["updated_at"],
            text=text,
            values=values,
            types=types,
            timezone=self._zone,
            change=row["change"],
            crawler=self._name,
            left_at=row["row__left_at"],
        )
        return self._keys(row["row__capture__url"]).strip_record(record)

    def _keys(self, captured_url: str | None) -> SourceKeys:
        """A list's links were resolved against the address where redirects ended. A story's capture is its own page."""
        if captured_url and not self._crawler.is_site:
            return _keys_in(*self._addresses, captured_url)
        return _keys_in(*self._addresses)

    def _types(self, version_id: int) -> dict[str, str]:
        if version_id not in self._types_by_version:
            fields = self._crawler.versions.values_list("fields", flat=True).get(pk=version_id)
            self._types_by_version[version_id] = dict(fields)
        return self._types_by_version[version_id]
