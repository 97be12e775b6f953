"""Applies changed rules to the rows that cannot be read again, being of an earlier layout or an expired page."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import Extractor, Result
from crawlers import Record as ReadRecord
from webapp.models import Crawler, SourceRow
from webapp.models.records import facts_of, record_of
from webapp.services.runs.changes import Changes, RecordPlanner
from webapp.services.runs.records import plan_record_changes


def select_old_rows(crawler: Crawler, rows: QuerySet[SourceRow], since: datetime | None) -> QuerySet[SourceRow]:
    """Narrow rows down to those that the other stages of an edit pass over."""
    is_old = Q(fetched_at__lt=since) if since else Q(pk=0)
    if crawler.is_site or crawler.version.extractor.layout:
        is_old |= Q(capture=None)
    is_old &= Q(cause="", parent=None)
    if not crawler.is_site:
        is_old &= Q(listed=False)
    old_parents = crawler.rows.filter(is_old, is_parent=True)
    return rows.filter(is_old | Q(parent__in=old_parents), is_parent=False)


def plan_old_readings(changes: Changes, crawler: Crawler, extractor: Extractor, rows: Sequence[SourceRow]) -> None:
    """Apply the rules to what was last read from the rows. One that no rule has touched or touches stays as it is."""
    document = crawler.document_of([], now())
    rules = extractor.rules_for(document, Result([], [], extractor.settled, {}, []))
    concerned: list[SourceRow] = []
    records = []
    for stored in rows:
        read = _last_record(stored, len(concerned), extractor)
        if read and (stored.reading or rules.outcome_of(stored.row, read).touched_by):
            concerned.append(stored)
            records.append(read)
    result = Result(records, [], extractor.settled, {}, [stored.row for stored in concerned])
    # Each is one record, whether it is a child or a row from before there were any.
    planner = RecordPlanner(changes, replace(extractor, for_each=None), rules, steady=(), fetches_own_pages=False)
    plan_record_changes(planner, concerned, result)


def _last_record(stored: SourceRow, number: int, extractor: Extractor) -> ReadRecord | None:
    facts = facts_of(stored)
    if facts is None:
        return None
    facts = facts.only(extractor.read_types)
    last = record_of(stored) or stored.row
    return ReadRecord(number, facts.text, facts.values, last.link, last.image, marks=())
