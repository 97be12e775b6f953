"""Works out what reading rows does to their records, and numbers those changes. `store.py` writes them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crawlers import Extractor, Result, Row
from crawlers import Record as ReadRecord
from crawlers.digests import content_key, key_or_blank
from crawlers.facts import Facts
from crawlers.health.misreading import find_still_misread
from crawlers.identity.known import CANCELLED, DETAIL, MISREAD, MOVED
from crawlers.identity.links import is_same_address
from crawlers.patterns.checks import Doubt
from crawlers.training import row_from_data, row_to_data
from crawlers.values.context import strip_offset
from webapp.models import Crawler, Record, SourceRow
from webapp.models.changes import next_change_number
from webapp.models.records import as_known, record_of

RECORD_COLUMNS = ("version", "text", "values", "link", "image", "withdrawn", "updated_at", "change")
NO_DOUBT = Doubt("", "")


@dataclass(frozen=True, slots=True)
class Change:
    # One of: new, changed, withdrawn, kept (it can no longer be read, and stays as it was).
    kind: str
    row: SourceRow
    before: Record | None
    after: Record | None


@dataclass(slots=True)
class Changes:
    """The changes to some rows and their records. The rows themselves are changed in memory."""

    records: list[Change] = field(default_factory=list)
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


def plan_record_changes(
    changes: Changes,
    rows: Sequence[SourceRow],
    result: Result,
    extractor: Extractor,
    steady: Collection[str],
    trusted: Collection[int] = (),
    retyped: Collection[str] = (),
    link_tokens: Collection[str] = (),
) -> None:
    """Compare `result`, which was read from `rows`, with their records, and add the differences to `changes`.

    A field in `steady` keeps its normal form while its text stays the same, so that a date cannot drift.
    The rows at the places in `trusted` have a record already that new doubts do not concern.
    A record changes with the type of a field in `retyped`, even if its text and values do not.
    It does not change with the tokens in its link or image.
    """
    types = extractor.all_types
    read = {record.row: record for record in result.records}
    doubts = {held.row: Doubt(held.cause, held.reason) for held in result.held}
    doubts |= {number: Doubt(DETAIL, reason) for number, reason in result.unread_details.items()}
    for number, row in enumerate(rows):
        before = record_of(row)
        is_record = number in read or number in doubts
        is_held = is_record and number not in read
        is_back = before is not None and before.withdrawn_while_gone and row.listed
        has_new_heading = row.pk in changes.under_new_heading
        if is_held and number in trusted and not (is_back or has_new_heading):
            continue
        if is_record and row.cause == MOVED:
            continue
        doubt = doubts.get(number, NO_DOUBT)
        is_still_cancelled = is_record and row.cause == CANCELLED and not row.listed
        if not is_still_cancelled:
            changes.hold(row, doubt.cause, doubt.reason)

        if number not in read:
            if before and not before.withdrawn:
                changes.records.append(Change("kept" if is_held else "withdrawn", row, before, None))
            continue
        after = _as_record(read[number], types)
        if before is None:
            changes.records.append(Change("new", row, None, after))
            continue
        if not has_new_heading:
            _keep_normal_forms(before, after, steady)
        if extractor.detail and (doubt.cause == DETAIL or row.detail is None):
            _keep_fields(before, after, extractor.detail.types)
        after.withdrawn = before.withdrawn_by_hand and not is_back
        if before.withdrawn and not after.withdrawn:
            changes.records.append(Change("new", row, before, after))
        elif _differ(before, after, link_tokens) or any(name in after.text for name in retyped):
            changes.records.append(Change("changed", row, before, after))


def _as_record(read: ReadRecord, types: Mapping[str, str]) -> Record:
    values = Facts.of(read, types).values
    return Record(text=read.text, values=values, link=read.link or "", image=read.image or "")


def _keep_normal_forms(before: Record, after: Record, names: Collection[str]) -> None:
    for name in names:
        is_same_text = name in before.values and before.text[name] == after.text.get(name)
        # The zone is not part of the text, so a new one must come through.
        if is_same_text and strip_offset(before.values[name]) != strip_offset(after.values.get(name, "")):
            after.values[name] = before.values[name]


def _keep_fields(before: Record, after: Record, names: Collection[str]) -> None:
    """Keep what a record's own page gave earlier, now that it has not been read."""
    earlier = Facts(before.text, before.values).only(names)
    after.text = after.text | earlier.text
    after.values = after.values | earlier.values


def _differ(before: Record, after: Record, link_tokens: Collection[str]) -> bool:
    return not (
        (before.text, before.values) == (after.text, after.values)
        and is_same_address(before.link, after.link, link_tokens)
        and is_same_address(before.image, after.image, link_tokens)
    )


def count_change(crawler: Crawler) -> int:
    crawler.change = next_change_number()
    Crawler.objects.filter(pk=crawler.pk).update(change=crawler.change)
    return crawler.change
