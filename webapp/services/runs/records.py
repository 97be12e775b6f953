"""Works out what becomes of each row that has been read: a record, several, a question for a person, or nothing."""

from collections.abc import Collection, Sequence

from crawlers import Record as ReadRecord
from crawlers import Result, Row
from crawlers.facts import Facts
from crawlers.identity.known import CANCELLED, DETAIL, MOVED
from crawlers.patterns.checks import Doubt
from webapp.models import SourceRow
from webapp.models.records import load_children
from webapp.services.runs import children, ruling
from webapp.services.runs.changes import RecordPlanner, is_back
from webapp.services.runs.ruling import NO_DOUBT, Ruling


def plan_record_changes(
    planner: RecordPlanner, rows: Sequence[SourceRow], result: Result, trusted: Collection[int] = ()
) -> None:
    """Apply the rules to `result`, which was read from `rows`, and note how their records then differ.

    The rows at the places in `trusted` have a record already that new doubts do not concern.
    """
    changes = planner.changes
    read = {record.row: record for record in result.records}
    held = {found.row: found for found in result.held}
    if planner.extractor.for_each:
        load_children(row for row in rows if planner.is_edit or changes.has_touched(row))
    for number, row in enumerate(rows):
        has_new_heading = row.pk in changes.under_new_heading
        if number in held:
            if number not in trusted or is_back(row) or has_new_heading:
                _plan_verdict(planner, row, ruling.judge_held(planner.rules, row, result.rows[number], held[number]))
        elif number in read:
            doubt = NO_DOUBT
            if number in result.unread_details:
                doubt = Doubt(DETAIL, result.unread_details[number])
            steady = () if has_new_heading else planner.steady
            _plan_record(planner, row, read[number], result.rows[number], doubt, steady)
        else:
            _plan_verdict(planner, row, Ruling(), is_record=False)


def _plan_record(
    planner: RecordPlanner, stored: SourceRow, read: ReadRecord, row: Row, doubt: Doubt, steady: Collection[str]
) -> None:
    """`doubt` is about the record's own page."""
    record = planner.with_earlier_own_page(planner.with_steady_forms(read, stored, steady), stored, doubt)
    if planner.extractor.for_each is None:
        lacks_own_page = planner.lacks_own_page(stored, doubt)
        _plan_verdict(planner, stored, ruling.judge_record(planner.rules, stored, row, record, doubt, lacks_own_page))
        return
    if stored.cause == MOVED:
        return
    changes = planner.changes
    facts = Facts.of(record, planner.rules.types)
    changes.keep_reading(stored, {"text": facts.text, "values": facts.values}, "")
    is_settled = stored.is_parent and not (stored.cause or doubt.cause)
    if is_settled and not (planner.is_edit or changes.has_touched(stored)):
        return
    doubt = children.ChildPlanner(planner, stored, record, row, doubt, steady).plan()
    changes.hold(stored, doubt.cause, doubt.reason)
    if not stored.is_parent:
        # The record that it had as a single row is withdrawn.
        planner.publish(stored, Ruling())
        stored.is_parent = True
        changes.touch(stored)


def _plan_verdict(planner: RecordPlanner, row: SourceRow, verdict: Ruling, is_record: bool = True) -> None:
    changes = planner.changes
    keeps_question = is_record and not verdict.skipped
    if keeps_question and row.cause == MOVED:
        return
    is_still_cancelled = keeps_question and row.cause == CANCELLED and not row.listed
    if not is_still_cancelled:
        changes.hold(row, verdict.doubt.cause, verdict.doubt.reason)
    changes.keep_reading(row, verdict.reading, verdict.skipped)
    planner.publish(row, verdict)
    # The records of a parent that only waits for a person stay as they are.
    if row.is_parent and (verdict.record or not verdict.doubt.cause):
        children.withdraw_children(changes, row, planner.seen_at)
        row.is_parent = False
        changes.touch(row)
