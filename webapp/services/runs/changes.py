"""Works out what reading rows does to their records, and numbers those changes. `store.py` writes them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from crawlers import Extractor, Result, Row
from crawlers import Record as ReadRecord
from crawlers.digests import content_key, key_or_blank
from crawlers.facts import Facts
from crawlers.health.misreading import find_still_misread
from crawlers.identity.field_links import signed_addresses, without_any_tokens, without_field_tokens
from crawlers.identity.known import DETAIL, MISREAD
from crawlers.identity.links import is_same_address
from crawlers.patterns.checks import Doubt
from crawlers.rules import RuleSet
from crawlers.training import row_from_data, row_to_data
from crawlers.values.amount_columns import was_read_too_small
from crawlers.values.context import strip_offset
from webapp.models import Crawler, Record, SourceRow
from webapp.models.changes import next_change_number
from webapp.models.records import as_known, children_of, last_reading, record_of
from webapp.services.runs.ruling import Ruling

RECORD_COLUMNS = ("version", "text", "values", "link", "image", "withdrawn", "updated_at", "change")


@dataclass(frozen=True, slots=True)
class RecordChange:
    # One of: new, changed, withdrawn, kept (it can no longer be read, and stays as it was), renewed (it only has new
    # signatures in its addresses, which readers need, but which are no news).
    kind: str
    row: SourceRow
    before: Record | None
    after: Record | None


@dataclass(slots=True)
class Changes:
    """The changes to some rows and their records. The rows themselves are changed in memory."""

    records: list[RecordChange] = field(default_factory=list)
    # Rows that are new or whose own columns changed, by their `id()`, since new ones have no primary key yet.
    rows: dict[int, SourceRow] = field(default_factory=dict)
    # Rows that have left the source or come back, which changes the state of their records.
    left: list[SourceRow] = field(default_factory=list)
    returned: list[SourceRow] = field(default_factory=list)
    # The primary keys of rows that now stand under another year's heading, so that their dates may move.
    under_new_heading: set[int] = field(default_factory=set)
    # Rows to forget. None has a record.
    doubles: list[SourceRow] = field(default_factory=list)
    # What they add to the number of rows that wait for a person.
    held: int = 0

    def touch(self, row: SourceRow) -> None:
        self.rows[id(row)] = row

    def has_touched(self, row: SourceRow) -> bool:
        return id(row) in self.rows

    def hold(self, row: SourceRow, cause: str, reason: str) -> None:
        """Make the row wait for a person. A blank cause releases it."""
        if (cause, reason) != (row.cause, row.reason):
            self.held += bool(cause) - bool(row.cause)
            row.cause = cause
            row.reason = reason
            self.touch(row)

    def keep_reading(self, row: SourceRow, reading: dict[str, dict[str, str]] | None, skipped: str) -> None:
        """Note what the source says where the row's record does not, and why rules skip it."""
        if (reading, skipped) != (row.reading, row.skipped):
            row.reading = reading
            row.skipped = skipped
            self.touch(row)

    def unlist(self, row: SourceRow, last_seen: datetime | None, moment: datetime) -> None:
        """Note that a row has left the source, and its children with it."""
        row.listed = False
        row.last_seen = last_seen
        row.left_at = moment
        self.left.append(row)
        if row.is_parent:
            for child in children_of(row):
                if child.listed:
                    self.unlist(child, last_seen, moment)

    def count(self, kind: str) -> int:
        return sum(change.kind == kind for change in self.records)


def fill(stored: SourceRow, row: Row) -> None:
    """Give a stored row this text, and the digests by which it is found again."""
    stored.data = row_to_data(row, is_dated=False)
    stored.content_key = content_key(row)
    stored.guid_key = key_or_blank(row.guid)
    stored.link_key = key_or_blank(row.link)


def details_of(rows: Sequence[SourceRow]) -> dict[int, Row]:
    """Return the cells of the rows' own pages, by the rows' places."""
    return {number: row_from_data(row.detail) for number, row in enumerate(rows) if row.detail}


def still_misread(rows: Sequence[SourceRow], result: Result, extractor: Extractor) -> dict[int, Doubt]:
    """Return the doubts about rows that were misread, and are neither marked nor read as before."""
    if not any(row.cause == MISREAD for row in rows):
        return {}
    return find_still_misread([as_known(row) for row in rows], result, extractor)


@dataclass(frozen=True, slots=True)
class RecordPlanner:
    """Compares what was read from rows with their records, and adds the differences to `changes`."""

    changes: Changes
    extractor: Extractor
    rules: RuleSet
    # These fields keep their normal forms while their texts stay the same, so that a date cannot drift.
    steady: Collection[str]
    # A record changes with the type of these fields, even if its text and values do not.
    retyped: Collection[str] = ()
    # It does not change with these pieces of its link or image.
    link_tokens: Collection[str] = ()
    # Whether a later run fetches the own pages that the rows lack, so that a filter waits for that.
    fetches_own_pages: bool = True
    # Whether it is the marks that have changed, and not the source.
    is_edit: bool = False
    # When the source last answered before.
    seen_at: datetime | None = None

    def publish(self, row: SourceRow, verdict: Ruling) -> None:
        """Add what a verdict does to a row's record."""
        records = self.changes.records
        before = record_of(row)
        after = verdict.record
        if after is None:
            if before and not before.withdrawn:
                records.append(RecordChange("kept" if verdict.doubt.cause else "withdrawn", row, before, None))
            return
        if before is None:
            records.append(RecordChange("new", row, None, after))
            return
        after.withdrawn = before.withdrawn_by_hand and not is_back(row)
        is_retyped = any(name in after.text for name in self.retyped)
        if before.withdrawn and not after.withdrawn:
            records.append(RecordChange("new", row, before, after))
        elif is_retyped or _differ(before, after, self.extractor, self.link_tokens):
            records.append(RecordChange("changed", row, before, after))
        elif self.link_tokens and not self.is_edit and _signed(after) - _signed(before):
            after.updated_at = before.updated_at
            records.append(RecordChange("renewed", row, before, after))

    def lacks_own_page(self, row: SourceRow, doubt: Doubt) -> bool:
        is_awaited = self.fetches_own_pages and bool(row.link_key) and row.listed and row.detail is None
        return is_awaited or doubt.cause == DETAIL

    def with_steady_forms(self, read: ReadRecord, row: SourceRow, steady: Collection[str]) -> ReadRecord:
        earlier = last_reading(row)
        if earlier is None:
            return read
        forms = {}
        # A link may lead elsewhere under the same words.
        for name in set(steady) - self.extractor.address_fields:
            is_same_text = name in earlier.values and earlier.text[name] == read.text.get(name)
            is_amount = is_same_text and self.extractor.all_types.get(name) in ("number", "price")
            if is_amount and was_read_too_small(earlier.values[name], read.forms.get(name, "")):
                continue
            # The zone is not part of the text, so a new one must come through.
            if is_same_text and strip_offset(earlier.values[name]) != strip_offset(read.forms.get(name, "")):
                forms[name] = earlier.values[name]
        if not forms:
            return read
        return replace(read, forms=read.forms | forms)

    def with_earlier_own_page(self, read: ReadRecord, row: SourceRow, doubt: Doubt) -> ReadRecord:
        """Keep what the row's own page gave earlier, if it has not been read now."""
        detail = self.extractor.detail
        if detail is None or (row.detail is not None and doubt.cause != DETAIL):
            return read
        earlier = (last_reading(row) or Facts({})).only(detail.types)
        return replace(read, text=read.text | earlier.text, forms=read.forms | earlier.values)


def is_back(row: SourceRow) -> bool:
    """Tell whether the source lists a row again whose record was withdrawn as cancelled."""
    record = record_of(row)
    return record is not None and record.withdrawn_while_gone and row.listed


def _differ(before: Record, after: Record, extractor: Extractor, link_tokens: Collection[str]) -> bool:
    def stripped(record: Record) -> list[dict[str, str]]:
        names = extractor.address_fields
        return [without_field_tokens(texts, names, link_tokens) for texts in (record.text, record.values)]

    is_same_link = is_same_address(before.link, after.link, link_tokens)
    if extractor.own_page:
        is_same_link = without_any_tokens(before.link, link_tokens) == without_any_tokens(after.link, link_tokens)
    return not (
        ((before.text, before.values) == (after.text, after.values) or stripped(before) == stripped(after))
        and is_same_link
        and is_same_address(before.image, after.image, link_tokens)
    )


def _signed(record: Record) -> set[str]:
    return signed_addresses([record.link, record.image, *record.text.values(), *record.values.values()])


def count_change(crawler: Crawler) -> int:
    crawler.change = next_change_number()
    Crawler.objects.filter(pk=crawler.pk).update(change=crawler.change)
    return crawler.change
