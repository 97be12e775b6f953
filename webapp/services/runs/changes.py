"""Works out what reading rows does to their records, and writes that."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import crawlers
from crawlers import Row
from crawlers.digests import content_key, key_or_blank
from crawlers.facts import Facts
from crawlers.identity.links import is_same_address
from crawlers.patterns.checks import Doubt
from crawlers.training import row_from_data, row_to_data
from crawlers.values.context import strip_offset
from webapp.models import Crawler, Record, SourceRow, Workspace
from webapp.models.records import CANCELLED, DETAIL, MISREAD, MOVED, record_of

RECORD_COLUMNS = ("version", "text", "values", "link", "image", "withdrawn", "updated_at", "change")


@dataclass(frozen=True, slots=True)
class Change:
    # One of: new, changed, withdrawn, kept (it can no longer be read, and stays as it was).
    kind: str
    row: SourceRow
    before: Record | None
    after: Record | None


@dataclass(slots=True)
class Changes:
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
        """A blank cause releases it."""
        if (cause, reason) != (row.cause, row.reason):
            self.held += bool(cause) - bool(row.cause)
            row.cause, row.reason = cause, reason
            self.touch(row)

    def count(self, kind: str) -> int:
        return sum(change.kind == kind for change in self.records)


def fill(stored: SourceRow, row: Row) -> None:
    """Give a stored row this text, and the digests by which it is found again."""
    stored.data = row_to_data(row, is_dated=False)
    stored.content_key = content_key(row)
    stored.guid_key = key_or_blank(row.guid)
    stored.link_key = key_or_blank(row.link)


def details_of(rows: Sequence[SourceRow]) -> dict[int, crawlers.Row]:
    return {number: row_from_data(row.detail) for number, row in enumerate(rows) if row.detail}


def still_misread(
    rows: Sequence[SourceRow | None], result: crawlers.Result, extractor: crawlers.Extractor
) -> dict[int, Doubt]:
    """A row that was read otherwise than before stays held until it is marked, or is read as before again."""
    doubts = {}
    for read in result.records:
        row = rows[read.row]
        if row and row.cause == MISREAD and not extractor.is_marked(result.rows[read.row]):
            known = Facts(row.record.text).only(extractor.types)
            if not all(known.agrees(Facts(read.text), name) for name in known.text):
                doubts[read.row] = Doubt(row.cause, row.reason)
    return doubts


def compare(
    changes: Changes,
    rows: Sequence[SourceRow],
    result: crawlers.Result,
    extractor: crawlers.Extractor,
    steady: Collection[str],
    trusted: Collection[int] = (),
    retyped: Collection[str] = (),
    link_tokens: Collection[str] = (),
) -> None:
    """`result` is what was read from `rows`.

    A field in `steady` keeps its normal form while its text stays the same, so that a date cannot drift.
    The rows at the places in `trusted` have a record already that new doubts do not concern.
    A record changes with the type of a field in `retyped`, even if its text and values do not.
    It does not change with the tokens in its link or image.
    """
    read, held = {record.row: record for record in result.records}, {found.row: found for found in result.held}
    for number, row in enumerate(rows):
        before = record_of(row)
        is_back = before is not None and before.withdrawn_while_gone and row.listed
        has_new_heading = row.pk in changes.under_new_heading
        if number in held and number in trusted and not (is_back or has_new_heading):
            continue
        if row.cause == MOVED and (number in read or number in held):
            continue
        cause, reason = (held[number].cause, held[number].reason) if number in held else ("", "")
        if number in result.unread_details:
            cause, reason = DETAIL, result.unread_details[number]
        if row.cause != CANCELLED or row.listed or not (number in read or number in held):
            changes.hold(row, cause, reason)
        if number in read:
            unmoved = () if has_new_heading else steady
            after = _record(row, read[number], before, extractor.all_types, unmoved)
            if before and extractor.detail and (cause == DETAIL or row.detail is None):
                # What its page gave earlier is not blanked.
                earlier = Facts(before.text, before.values).only(extractor.detail.types)
                after.text, after.values = after.text | earlier.text, after.values | earlier.values
            after.withdrawn = bool(before and before.withdrawn_by_hand and not is_back)
            if before is None or (before.withdrawn and not after.withdrawn):
                changes.records.append(Change("new", row, before, after))
            elif _differ(before, after, link_tokens) or any(name in after.text for name in retyped):
                changes.records.append(Change("changed", row, before, after))
        elif before and not before.withdrawn:
            changes.records.append(Change("kept" if number in held else "withdrawn", row, before, None))


def _record(
    row: SourceRow, read: crawlers.Record, before: Record | None, types: Mapping[str, str], steady: Collection[str]
) -> Record:
    values = {name: value for name, value in read.values.items() if types[name] != "text"}
    if before:
        unmoved = (name for name in steady if name in before.values and before.text[name] == read.text.get(name))
        for name in unmoved:
            # The zone is not part of the text, so a new one must come through.
            if strip_offset(before.values[name]) != strip_offset(values.get(name, "")):
                values[name] = before.values[name]
    return Record(text=read.text, values=values, link=read.link or "", image=read.image or "")


def _differ(before: Record, after: Record, link_tokens: Collection[str]) -> bool:
    return not (
        (before.text, before.values) == (after.text, after.values)
        and is_same_address(before.link, after.link, link_tokens)
        and is_same_address(before.image, after.image, link_tokens)
    )


def count_change(crawler: Crawler) -> int:
    crawler.change = Workspace.count_change()
    Crawler.objects.filter(pk=crawler.pk).update(change=crawler.change)
    return crawler.change


def following(change: int, row: int, count: int) -> list[tuple[int, int]]:
    """The change and the row of the records that come next in that order, for whoever keeps up with them all."""
    keys = Record.objects.order_by("change", "pk").values_list("change", "pk")
    # Two queries, since one with an OR would walk through all that was done of a large change.
    rest = list(keys.filter(change=change, pk__gt=row)[:count])
    return rest + list(keys.filter(change__gt=change)[: count - len(rest)])


def mark_all_changed(crawler: Crawler) -> None:
    Record.objects.filter(crawler=crawler).update(change=count_change(crawler))
