"""Holds what a run has read against what the crawler knows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from crawlers import Document, Extractor, Result
from crawlers.facts import Facts, Haystack, last_day
from crawlers.health.diagnosis import Findings, Vitals, diagnose, has_notice_of_none, has_only_moved
from crawlers.health.misreading import find_misreading, has_new_rival, share_left
from crawlers.health.traits import changed_trait
from crawlers.patterns.checks import Doubt
from webapp.models import Crawler, Record, SourceRow
from webapp.models.records import CANCELLED, CARRIED, DETAIL, MISREAD, UNTRUSTED
from webapp.services.runs import reverts
from webapp.services.runs.changes import still_misread
from webapp.services.runs.matching import Matching, facts_of
from webapp.services.runs.paging import is_over

USUAL_RECORDS = 200
SAMPLED_ROWS = 20
NO_DESCRIBED_RECORDS = "The page no longer describes its records for search engines, from which their fields were read."
CARRIED_DOUBT = Doubt(CARRIED, "It was in doubt before the source was rewritten, and has had no answer since.")


@dataclass(frozen=True, slots=True)
class Examination:
    matching: Matching
    # With the rows held that are read otherwise than before.
    result: Result
    vitals: Vitals
    # Why nothing of it can be trusted. Blank if it can.
    alarm: str = ""
    is_repairable: bool = False


def examine(crawler: Crawler, extractor: Extractor, matching: Matching, source: Document | None) -> Examination:
    """`source` is the first page as it was fetched, if it was."""
    result, history = matching.result, [Vitals(*run) for run in crawler.history]
    result, counts = reverts.released(extractor, matching, result), Counter[str]()
    if history and extractor.patterns.fields:
        stored = [pair.stored for pair in matching.pairs]
        result = result.holding(
            still_misread(stored, result, extractor) | _misread(extractor, matching, result, counts)
        )
        result = result.holding(_carried(matching, result))
    vitals = _vitals(matching, result, source)
    if source is None or not history:
        return Examination(matching, result, vitals)
    counts.update(_whereabouts(crawler, extractor, matching, source))
    findings = Findings(
        vitals,
        is_page=source.page is not None,
        known=counts["present"] + counts["missing"],
        changed_trait=_changed_trait(crawler, extractor, matching, result),
        says_it_is_empty=_says_it_is_empty(source, vitals, counts),
        **{
            name: counts[name]
            for name in (
                "present",
                "upset",
                "stretched",
                "damaged",
                "expired",
                "displaced",
                "displaced_to_come",
            )
        },
    )
    alarm = diagnose(findings, history)
    if extractor.has_finished_rows and source.page and not source.rows and (alarm or vitals.rows):
        # A repair could bring back only the marked fields.
        return Examination(matching, result, vitals, NO_DESCRIBED_RECORDS)
    may_repair = bool(alarm) and not has_only_moved(findings) and not _has_rivals(matching)
    return Examination(matching, result, vitals, alarm, may_repair)


def _says_it_is_empty(source: Document, vitals: Vitals, counts: Counter[str]) -> bool:
    if source.page is None or vitals.read or counts["to_come"]:
        return False
    return has_notice_of_none(source.page.text)


def _has_rivals(matching: Matching) -> bool:
    """A repair would faithfully bring back the known values, even where the source now calls them the old ones."""
    known = (
        (pair.stored.row, facts, pair.row)
        for pair in matching.pairs
        if pair.stored and (facts := facts_of(pair.stored))
    )
    rivals = [has_new_rival(*rows, matching.document.language) for rows in islice(known, SAMPLED_ROWS)]
    return 2 * sum(rivals) > len(rivals)


def _vitals(matching: Matching, result: Result, source: Document | None) -> Vitals:
    text = source.page.text if source and source.page else ""
    in_rows = sum(row.place[1] - row.place[0] for row in result.rows if row.place)
    unread = sum(not matching.pairs[held.row].is_trusted for held in result.held if held.row not in result.unanswered)
    return Vitals(len(result.counted), len(result.counted) - unread, max(0, len(text) - in_rows))


def _misread(extractor: Extractor, matching: Matching, result: Result, counts: Counter[str]) -> dict[int, Doubt]:
    """Looks at the known records whose rows were rewritten, and counts what has become of them."""
    read = {record.row: Facts.of(record, extractor.types) for record in result.records}
    doubts: dict[int, Doubt] = {}
    for number, pair in enumerate(matching.pairs):
        if not (pair.stored and pair.is_rewritten and pair.stored.listed) or not (known := _settled(pair.stored)):
            continue
        if number in result.unanswered:
            continue
        known = known.only(extractor.marked_types)
        if number not in read:
            share = share_left(known, pair.row)
            counts["upset" if share == 1 else "damaged"] += share > 0.5
        elif not extractor.is_marked(pair.row) and (
            found := find_misreading(pair.stored.row, known, pair.row, read[number])
        ):
            counts["stretched" if found.may_be_edit else "upset"] += 1
            doubts |= {} if found.may_be_edit else {number: Doubt(MISREAD, found.reason)}
    return doubts


def _carried(matching: Matching, result: Result) -> dict[int, Doubt]:
    """A rewrite of the whole source is no answer to what was in doubt about one row."""
    known = [pair for pair in matching.pairs if pair.stored]
    is_rewritten = sum(pair.is_rewritten for pair in known) >= max(3, len(known) / 2)
    causes = ((record.row, stored.cause) for record in result.records if (stored := matching.pairs[record.row].stored))
    return {
        number: CARRIED_DOUBT
        for number, cause in causes
        if cause == CARRIED or (is_rewritten and cause not in ("", UNTRUSTED, CANCELLED, DETAIL, MISREAD))
    }


def _settled(stored: SourceRow) -> Facts | None:
    """The record of a row that waits for a person may be out of date."""
    return None if stored.cause else facts_of(stored)


def _whereabouts(crawler: Crawler, extractor: Extractor, matching: Matching, source: Document) -> Iterator[str]:
    yield from ("present" for pair in matching.pairs if pair.stored and pair.stored.listed and _settled(pair.stored))
    page, now = Haystack(source.page.text if source.page else ""), crawler.day_of(source.fetched_at)
    for stored in matching.missing:
        if not (known := _settled(stored)):
            continue
        yield "missing"
        day = last_day(known, extractor.all_types)
        if day and day >= now:
            yield "to_come"
        if not matching.is_whole or is_over(stored, extractor, now):
            yield "expired"
        elif extractor.layout and all(map(page.has, known.only(extractor.types).text.values())):
            yield "displaced_to_come" if day and day > now else "displaced"


def _changed_trait(crawler: Crawler, extractor: Extractor, matching: Matching, result: Result) -> str:
    fresh = []
    for record in result.records:
        facts, known = Facts.of(record, extractor.types), facts_of(matching.pairs[record.row].stored)
        if known is None or known.only(extractor.types).text != facts.text:
            fresh.append(facts)
    if not extractor.patterns.fields or 2 * len(fresh) < len(result.records):
        return ""
    since = crawler.version.since or datetime(1970, 1, 1, tzinfo=UTC)
    latest = Record.objects.filter(crawler=crawler, withdrawn=False, row__cause="", row__fetched_at__gte=since)
    usual = [Facts(*found) for found in latest.order_by("-pk").values_list("text", "values")[:USUAL_RECORDS]]
    return changed_trait(fresh, usual, extractor.marked_types)
