"""Works out what reading rows does to their records, and numbers those changes. `store.py` writes them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from crawlers import Extractor, Result, Row
from crawlers import Record as ReadRecord
from crawlers.digests import content_key, key_or_blank
from crawlers.health.misreading import find_still_misread
from crawlers.identity.field_links import without_any_tokens, without_field_tokens
from crawlers.identity.known import CANCELLED, DETAIL, MISREAD, MOVED
from crawlers.identity.links import is_same_address
from crawlers.patterns.checks import Doubt
from crawlers.rules import RuleSet
from crawlers.training import row_from_data, row_to_data
from crawlers.values.amount_columns import was_read_too_small
from crawlers.values.context import strip_offset
from webapp.models import Crawler, Record, SourceRow
from webapp.models.changes import next_change_number
from webapp.models.records import as_known, last_reading, record_of
from webapp.services.runs import ruling
from webapp.services.runs.ruling import NO_DOUBT, Verdict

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

    def keep_reading(self, row: SourceRow, reading: dict[str, dict[str, str]] | None, skipped: str) -> None:
        """Note what the source says where the row's record does not, and why rules skip it."""
        if (reading, skipped) != (row.reading, row.skipped):
            row.reading = reading
            row.skipped = skipped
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
    rules: RuleSet,
    steady: Collection[str],
    trusted: Collection[int] = (),
    retyped: Collection[str] = (),
    link_tokens: Collection[str] = (),
    fetches_own_pages: bool = True,
) -> None:
    """Apply the rules to `result`, which was read from `rows`, and add to `changes` how their records then differ.

    A field in `steady` keeps its normal form while its text stays the same, so that a date cannot drift.
    The rows at the places in `trusted` have a record already that new doubts do not concern.
    A record changes with the type of a field in `retyped`, even if its text and values do not.
    It does not change with the tokens in its link or image.
    With `fetches_own_pages`, a later run fetches the own pages that the rows lack, and a filter waits for that.
    """
    read = {record.row: record for record in result.records}
    held = {found.row: found for found in result.held}
    doubts = {found.row: Doubt(found.cause, found.reason) for found in result.held}
    doubts |= {number: Doubt(DETAIL, reason) for number, reason in result.unread_details.items()}
    for number, row in enumerate(rows):
        before = record_of(row)
        is_record = number in read or number in held
        is_back = before is not None and before.withdrawn_while_gone and row.listed
        has_new_heading = row.pk in changes.under_new_heading
        if number in held and number in trusted and not (is_back or has_new_heading):
            continue

        doubt = doubts.get(number, NO_DOUBT)
        if number in read:
            record = _with_earlier_reading(read[number], row, extractor, () if has_new_heading else steady, doubt)
            verdict = ruling.judge_record(rules, row, result.rows[number], record, doubt, fetches_own_pages)
        elif number in held:
            verdict = ruling.judge_held(rules, row, result.rows[number], held[number])
        else:
            verdict = Verdict()
        if is_record and row.cause == MOVED and not verdict.skipped:
            continue
        is_still_cancelled = is_record and row.cause == CANCELLED and not row.listed and not verdict.skipped
        if not is_still_cancelled:
            changes.hold(row, verdict.doubt.cause, verdict.doubt.reason)
        changes.keep_reading(row, verdict.reading, verdict.skipped)

        after = verdict.record
        if after is None:
            if before and not before.withdrawn:
                changes.records.append(Change("kept" if verdict.doubt.cause else "withdrawn", row, before, None))
        elif before is None:
            changes.records.append(Change("new", row, None, after))
        else:
            after.withdrawn = before.withdrawn_by_hand and not is_back
            if before.withdrawn and not after.withdrawn:
                changes.records.append(Change("new", row, before, after))
            elif _differ(before, after, extractor, link_tokens) or any(name in after.text for name in retyped):
                changes.records.append(Change("changed", row, before, after))


def _with_earlier_reading(
    read: ReadRecord, row: SourceRow, extractor: Extractor, steady: Collection[str], doubt: Doubt
) -> ReadRecord:
    """Keep the normal forms of steady fields, and what the row's own page gave earlier if it has not been read now."""
    earlier = last_reading(row)
    if earlier is None:
        return read
    text = {}
    forms = {}
    # A link may lead elsewhere under the same words.
    for name in set(steady) - extractor.address_fields:
        is_same_text = name in earlier.values and earlier.text[name] == read.text.get(name)
        is_amount = is_same_text and extractor.all_types.get(name) in ("number", "price")
        if is_amount and was_read_too_small(earlier.values[name], read.forms.get(name, "")):
            continue
        # The zone is not part of the text, so a new one must come through.
        if is_same_text and strip_offset(earlier.values[name]) != strip_offset(read.forms.get(name, "")):
            forms[name] = earlier.values[name]
    if extractor.detail and (doubt.cause == DETAIL or row.detail is None):
        of_own_page = earlier.only(extractor.detail.types)
        text = of_own_page.text
        forms |= of_own_page.values
    if not (text or forms):
        return read
    return replace(read, text=read.text | text, forms=read.forms | forms)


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


def count_change(crawler: Crawler) -> int:
    crawler.change = next_change_number()
    Crawler.objects.filter(pk=crawler.pk).update(change=crawler.change)
    return crawler.change
