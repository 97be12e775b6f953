"""The rows that sources have shown, and the records that were read from them."""

import secrets
from collections.abc import Iterable
from typing import Any

from django.db import models

from crawlers.facts import Facts
from crawlers.formats import Row
from crawlers.identity.known import KnownRow
from crawlers.training import row_from_data
from webapp.batching import batches
from webapp.models.fields import OrderedJSONField


def new_key() -> str:
    """Make the id of a record. Its row gets it when it is first seen, and it never changes."""
    return secrets.token_hex(12)


def with_corrections(
    text: dict[str, str], values: dict[str, str], corrections: dict[str, list[Any]]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the text and the normal forms as they are published."""
    if not corrections:
        return text, values
    text = text | {name: written for name, (written, _) in corrections.items()}
    values = values | {name: value for name, (_, value) in corrections.items()}
    text = {name: written for name, written in text.items() if written}
    return text, {name: value for name, value in values.items() if value}


class SourceRow(models.Model):
    """A row that a source has shown, whether or not it could be read. It carries its record's identity."""

    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="rows", db_index=False)
    # The id of its record, in exports and in the API.
    key = models.CharField(max_length=24, default=new_key)
    # The row as it last stood, and where and when that text was first fetched.
    data = OrderedJSONField()
    capture = models.ForeignKey("Capture", models.SET_NULL, null=True, related_name="rows")
    fetched_at = models.DateTimeField()
    # Digests, by which a row that comes back is found.
    content_key = models.CharField(max_length=32)
    guid_key = models.CharField(max_length=32, blank=True)
    link_key = models.CharField(max_length=32, blank=True)
    # Of its title. It is set when the row leaves.
    name_key = models.CharField(max_length=32, blank=True, default="")

    # The cells of its own page, the capture that they are from, and the `PageCheck` of the last request for it.
    detail = OrderedJSONField(null=True)
    detail_capture = models.ForeignKey("Capture", models.SET_NULL, null=True, related_name="detailed_rows")
    detail_check = OrderedJSONField(null=True)

    # The "text" and "values" that were last read from it without doubt, before any rule. None if its record has them.
    reading = OrderedJSONField(null=True)
    # Why rules keep it from being published, as a sentence. Blank if they do not.
    skipped = models.TextField(blank=True, default="")

    # A row that gives a record for each item of a list has none itself. Each item has a child row with its record.
    is_parent = models.BooleanField(default=False)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children", db_index=False)

    first_seen = models.DateTimeField()
    listed = models.BooleanField(default=True)
    # Set when it leaves the source. Until then it is the crawler's `seen_at`, so that a run need not write every row.
    last_seen = models.DateTimeField(null=True)
    # When a run last found that it had left. None if it never has, or did before this was recorded.
    left_at = models.DateTimeField(null=True)

    # Why it waits for a person. Blank if it does not.
    cause = models.CharField(max_length=12, blank=True)
    reason = models.TextField(blank=True)
    # While it waits as MOVED: the key of the row that it may be, and any day from which it is taken for another.
    moved_from = models.CharField(max_length=24, blank=True, default="")
    waits_until = models.DateField(null=True)

    loaded_children: "list[SourceRow] | None" = None

    class Meta:
        indexes = (
            models.Index(fields=["crawler", "id"], condition=models.Q(listed=True), name="listed_rows"),
            models.Index(fields=["crawler", "-first_seen", "id"]),
            models.Index(fields=["crawler", "key"]),
            models.Index(fields=["crawler", "content_key"]),
            models.Index(fields=["crawler", "guid_key"]),
            models.Index(fields=["crawler", "link_key"]),
            models.Index(fields=["crawler", "name_key"], condition=models.Q(listed=False), name="gone_rows"),
            models.Index(fields=["crawler", "-last_seen", "id"], condition=models.Q(listed=False), name="lately_gone"),
            models.Index(fields=["crawler", "id"], condition=~models.Q(cause=""), name="held_rows"),
            models.Index(fields=["parent"], condition=models.Q(parent__isnull=False), name="child_rows"),
            models.Index(fields=["crawler", "id"], condition=~models.Q(skipped=""), name="skipped_rows"),
        )

    @property
    def row(self) -> Row:
        return row_from_data(self.data, self.fetched_at)

    @property
    def detail_error(self) -> str:
        """Why the last request for its own page failed. Blank if it did not."""
        if not self.detail_check:
            return ""
        return str(self.detail_check["error"])


class Record(models.Model):
    """What was last read from a row without doubt, as the rules have left it."""

    row = models.OneToOneField(SourceRow, models.CASCADE, primary_key=True, related_name="record")
    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="records", db_index=False)
    version = models.ForeignKey("Version", models.CASCADE, related_name="records")
    text = OrderedJSONField()
    # The normal forms of typed fields.
    values = OrderedJSONField()
    link = models.TextField(blank=True)
    image = models.TextField(blank=True)
    withdrawn = models.BooleanField(default=False)
    updated_at = models.DateTimeField()
    # The number of the last change to anything about it that is exported.
    change = models.PositiveBigIntegerField()

    # A person's layer, which no run touches. By field: [text, normal form or None]; a blank text removes the field.
    corrections = OrderedJSONField(default=dict)
    withdrawn_by_hand = models.BooleanField(default=False)
    # The withdrawal was the answer to "Cancelled?", and ends if the source lists the row again.
    withdrawn_while_gone = models.BooleanField(default=False)

    class Meta:
        indexes = (
            models.Index(fields=["crawler", "row"]),
            models.Index(fields=["crawler", "change"]),
            models.Index(fields=["change", "row"]),
            models.Index(fields=["crawler", "row"], condition=models.Q(withdrawn_by_hand=True), name="withdrawn"),
        )

    @property
    def published(self) -> tuple[dict[str, str], dict[str, str]]:
        return with_corrections(self.text, self.values, self.corrections)

    @property
    def state(self) -> str:
        if self.withdrawn:
            return "withdrawn"
        if self.row.listed:
            return "listed"
        return "gone"


def record_of(row: SourceRow) -> Record | None:
    """Return the row's record, if it has ever been read."""
    if not row.pk:
        # A preview gives it the record that it would have.
        return row._state.fields_cache.get("record")
    return getattr(row, "record", None)


def children_of(row: SourceRow) -> list[SourceRow]:
    """Return a row's children with their records, oldest first. It is always the same list, to which a plan adds."""
    load_children([row])
    assert row.loaded_children is not None
    return row.loaded_children


def load_children(rows: Iterable[SourceRow]) -> None:
    """Load the children of many rows at once."""
    parents = {}
    for row in rows:
        if row.loaded_children is None:
            row.loaded_children = []
            if row.pk:
                parents[row.pk] = row
    for keys in batches(list(parents)):
        for child in SourceRow.objects.filter(parent__in=keys).select_related("record").order_by("pk"):
            child.parent = parents[child.parent_id or 0]
            children_of(child.parent).append(child)


def last_reading(row: SourceRow) -> Facts | None:
    """Return what was last read from the row, without the work of rules and a person's corrections."""
    if row.reading:
        return Facts(row.reading["text"], row.reading["values"])
    record = record_of(row)
    if record is None:
        return None
    return Facts(record.text, record.values)


def facts_of(row: SourceRow) -> Facts | None:
    """Return the row's last reading, unless the marks have since made it no record."""
    record = record_of(row)
    if record and record.withdrawn and not (record.withdrawn_by_hand or row.reading):
        return None
    return last_reading(row)


def as_known(stored: SourceRow) -> KnownRow:
    """Describe a stored row to the engine."""
    known = KnownRow(
        number=stored.pk,
        key=stored.key,
        row=stored.row,
        fetched_at=stored.fetched_at,
        first_seen=stored.first_seen,
        last_seen=stored.last_seen,
        left_at=stored.left_at,
        is_listed=stored.listed,
        cause=stored.cause,
        reason=stored.reason,
    )
    record = record_of(stored)
    known.is_withdrawn = record is not None and record.withdrawn
    known.is_skipped = bool(stored.skipped)
    known.record = known.facts = last_reading(stored)
    if known.is_withdrawn:
        known.facts = facts_of(stored)
    return known
