"""Holds what a run has read against what the crawler knows, and says whether the run can be trusted.

This module counts what has become of the known records. `diagnosis.py` judges the counts.
"""

from dataclasses import dataclass, replace

from crawlers.extractor import Extractor
from crawlers.facts import Facts, Haystack, last_day
from crawlers.formats import Document, refuse_obstacle
from crawlers.formats.data.records import families_of
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.health.data_changes import (
    describe_vanished,
    explain_missing_list,
    find_move,
    find_new_meaning,
)
from crawlers.health.diagnosis import Findings, Health, diagnose, has_only_moved, mostly_unread
from crawlers.health.lost_links import find_lost_link
from crawlers.health.misreading import (
    Misreading,
    changed_trait,
    find_misreading,
    find_still_misread,
    has_new_rival,
    share_left,
)
from crawlers.health.paging import Paging
from crawlers.identity.known import CANCELLED, CARRIED, DETAIL, MISREAD, UNTRUSTED, CrawlerState, Vitals
from crawlers.identity.matching import Matching, Pair, match_rows
from crawlers.patterns.checks import LIKE_DISMISSED, Doubt
from crawlers.patterns.marks import texts_by_field
from crawlers.results import Held, Record, Result
from crawlers.visible.text import has_notice_of_none

SAMPLED_ROWS = 20
FEWEST_ROWS_FOR_A_REWRITE = 3
NO_DESCRIBED_RECORDS = "The records were read from a hidden summary for search engines, which the page no longer has."
CARRIED_DOUBT = Doubt(CARRIED, "It was already waiting for review before the source changed.")
# These doubts are decided anew by every run.
NOT_CARRIED = ("", UNTRUSTED, CANCELLED, DETAIL, MISREAD)


@dataclass(frozen=True, slots=True)
class Examination:
    matching: Matching
    # The first page, if it was fetched, and what came of following its list, if that was done.
    source: FetchedDocument | None
    paging: Paging | None
    # With the rows held that are read otherwise than before.
    result: Result
    vitals: Vitals
    # Whether the vitals are those of the whole source, and so are worth remembering.
    is_telling: bool
    # Why nothing of it can be trusted. Blank if it can.
    alarm: str = ""
    is_repairable: bool = False
    # What a person should know although it can be trusted.
    notice: str = ""

    def health(self, is_repaired: bool, own_pages_notice: str) -> Health:
        """Return how the run leaves its crawler, if it raised no alarm."""
        paging = self.paging or Paging()
        return Health(
            vitals=self.vitals if self.is_telling else None,
            alarm=mostly_unread(self.vitals),
            broke_off=paging.broke_off,
            # After a redesign, waiting will not bring the later pages back.
            has_lost_pages=paging.has_lost_link or (is_repaired and bool(paging.broke_off)),
            notice=" ".join(filter(None, [self.notice, paging.notice, own_pages_notice])),
        )


def examine_form(state: CrawlerState, extractor: Extractor, source: FetchedDocument) -> Examination | None:
    """Raise the alarm if the source has turned into data or back, or lacks its list. None if it can be read."""
    alarm = explain_missing_list(extractor, source.document)
    if not alarm:
        return None
    refuse_obstacle(source.document)
    nothing = Document([], source.document.url, source.document.fetched_at)
    return replace(examine(state, match_rows(state, extractor, nothing), source), alarm=alarm, is_repairable=True)


def examine(
    state: CrawlerState, matching: Matching, source: FetchedDocument | None, paging: Paging | None = None
) -> Examination:
    """Hold back the rows that are misread, and raise the alarm if the source as a whole is not as usual."""
    extractor = matching.extractor
    found = Findings()
    result = _release_reverted(matching)
    if state.history and extractor.has_marks:
        doubts = find_still_misread([pair.known for pair in matching.pairs], result, extractor)
        result = result.holding(doubts | _find_misread(matching, result, found))
        result = result.holding(_find_carried(matching, result))

    vitals = _vitals(matching, result, source)._replace(shortfall=paging.shortfall if paging else 0)
    is_telling = source is not None and (matching.is_whole or not state.history)
    examined = Examination(matching, source, paging, result, vitals, is_telling)
    if source is None or not state.history:
        return examined

    is_data = bool(matching.document.list_path)
    if is_data:
        move = find_move(matching, source.document)
        # Only a person can say whether the known values or the new ones are the right ones.
        alarm = move or find_new_meaning(matching, result)
        if alarm:
            return replace(examined, alarm=alarm, is_repairable=bool(move))
        rows = matching.document.rows
        notice = describe_vanished(extractor, source.document, rows, lambda: families_of(state.past.sampled_rows()))
        examined = replace(examined, notice=notice)

    found.is_page = source.document.page is not None and not is_data
    found.changed_trait = _changed_trait(state, matching, result)
    judged = matching
    if paging and paging.has_only_empty_months:
        judged = replace(matching, is_whole=True)
    _count_whereabouts(judged, Haystack(source.searched_text if matching.missing else ""), found)
    if paging and paging.has_moved_on:
        found.expired = max(found.expired, found.missing - found.missing_to_come)
    found.says_it_is_empty = not (vitals.read or found.missing_to_come) and has_notice_of_none(source.visible_text)
    alarm = diagnose(vitals, found, state.history)
    if extractor.has_finished_rows and found.is_page and not source.document.rows and (alarm or vitals.rows):
        # A repair could bring back only the marked fields.
        return replace(examined, alarm=NO_DESCRIBED_RECORDS)
    is_repairable = bool(alarm) and (is_data or not (has_only_moved(found) or _has_rivals(matching)))
    return replace(examined, alarm=alarm, is_repairable=is_repairable)


def _release_reverted(matching: Matching) -> Result:
    """Give a row its record back if the source has taken back the edit that made it "not a record".

    Such a row is much like the one that was dismissed, and would be held for that alone.
    """
    result = matching.result
    records = list(result.records)
    still_held = []
    for held in result.held:
        record = _reverted_record(matching.extractor, matching.pairs[held.row], held)
        if record:
            records.append(record)
        else:
            still_held.append(held)
    if len(still_held) == len(result.held):
        return result
    return replace(result, records=sorted(records, key=lambda record: record.row), held=still_held)


def _reverted_record(extractor: Extractor, pair: Pair, held: Held) -> Record | None:
    known = pair.known
    if held.cause != LIKE_DISMISSED.cause or not (known and known.record and known.is_withdrawn):
        return None
    before = known.record.only(extractor.types)
    if held.text != before.text:
        return None
    # If the dismissed text gave this record too, it was the record that the person refused, and not an edit.
    marks = [*extractor.cutter.guess(known.row).marks, *extractor.attributes.choose(known.row.attributes).marks]
    if texts_by_field(known.row, marks, extractor.many) == before.text:
        return None
    forms = held.text | before.values
    return Record(
        held.row, held.text, forms, extractor.link_of(pair.row, forms), pair.row.image, held.marks, extractor.many
    )


def _find_misread(matching: Matching, result: Result, found: Findings) -> dict[int, Doubt]:
    """Look at the known records whose rows were rewritten, count what has become of them, and doubt the misread."""
    extractor = matching.extractor
    read = {record.row: record for record in result.records}
    doubts = {}
    for number, pair in enumerate(matching.pairs):
        known = pair.known
        if not (known and pair.is_rewritten and known.is_listed and known.settled_facts):
            continue
        if number in result.unanswered:
            continue
        before = known.settled_facts.only(extractor.types_in_text)
        if number not in read:
            share = share_left(before, pair.row)
            if share == 1:
                found.upset += 1
            elif share > 0.5:
                found.damaged += 1
            continue
        facts = Facts.of(read[number], extractor.types)
        misreading = _find_lost_link(matching, pair, known.settled_facts, facts)
        if not (misreading or extractor.is_marked(pair.row)):
            misreading = find_misreading(known.row, before, pair.row, facts, extractor.many)
        if misreading and misreading.may_be_edit:
            found.stretched += 1
        elif misreading:
            found.upset += 1
            doubts[number] = Doubt(MISREAD, misreading.reason)
    return doubts


def _find_lost_link(matching: Matching, pair: Pair, known: Facts, read: Facts) -> Misreading | None:
    page = pair.origin.document.page if pair.origin else None
    reason = find_lost_link(matching.extractor, known, read, pair.row, page, matching.link_tokens)
    if not reason:
        return None
    return Misreading(reason, may_be_edit=False)


def _find_carried(matching: Matching, result: Result) -> dict[int, Doubt]:
    """Keep doubts alive through a rewrite of the whole source, which is no answer to what was asked about one row."""
    known_pairs = [pair for pair in matching.pairs if pair.known]
    rewritten = sum(pair.is_rewritten for pair in known_pairs)
    is_rewrite = rewritten >= max(FEWEST_ROWS_FOR_A_REWRITE, len(known_pairs) / 2)
    doubts = {}
    for record in result.records:
        known = matching.pairs[record.row].known
        if known and (known.cause == CARRIED or (is_rewrite and known.cause not in NOT_CARRIED)):
            doubts[record.row] = CARRIED_DOUBT
    return doubts


def _vitals(matching: Matching, result: Result, source: FetchedDocument | None) -> Vitals:
    rows = len(result.counted)
    unread = sum(not matching.pairs[held.row].is_trusted for held in result.held if held.row not in result.unanswered)
    page_text = source.page_text if source else ""
    places = [pair.row.place for pair in matching.pairs if pair.origin is source and pair.row.place]
    text_in_rows = sum(end - start for start, end in places)
    return Vitals(rows, rows - unread, max(0, len(page_text) - text_in_rows))


def _count_whereabouts(matching: Matching, page: Haystack, found: Findings) -> None:
    """Count where the records that were listed are now."""
    extractor = matching.extractor
    types = extractor.all_types
    today = matching.today
    for pair in matching.pairs:
        if pair.known and pair.known.is_listed and pair.known.settled_facts:
            found.present += 1
    for known in matching.missing:
        facts = known.settled_facts
        if facts is None:
            continue
        found.missing += 1
        day = last_day(facts, types)
        if day and day >= today:
            found.missing_to_come += 1
        if not matching.is_whole or known.is_over(types, today):
            found.expired += 1
        elif extractor.layout and _still_stands(facts, page, extractor):
            if day and day > today:
                found.displaced_to_come += 1
            else:
                found.displaced += 1


def _still_stands(facts: Facts, page: Haystack, extractor: Extractor) -> bool:
    """A record that has only links is known by their words."""
    in_text = extractor.types.keys() - extractor.attributes.fields.keys() - extractor.built_links.keys()
    return all(map(page.has, facts.only(in_text or extractor.types).text.values()))


def _changed_trait(state: CrawlerState, matching: Matching, result: Result) -> str:
    """Compare the new and changed records with the usual ones, if they are most of the source's."""
    extractor = matching.extractor
    if not extractor.has_marks:
        return ""
    fresh = []
    for record in result.records:
        before = matching.pairs[record.row].known_facts
        if before is None or before.only(extractor.types).text != record.text:
            fresh.append(Facts.of(record, extractor.types))
    if not fresh or 2 * len(fresh) < len(result.records):
        return ""
    # A link such as "Minutes" comes later, so that a list of coming meetings has none.
    named = {name for name, known in extractor.attributes.fields.items() if known.purposes and known.names}
    types = {name: type for name, type in extractor.marked_types.items() if name not in named}
    return changed_trait(fresh, state.past.usual_records(), types)


def _has_rivals(matching: Matching) -> bool:
    """Whether most known rows have gained a second value of a kind.

    A repair would faithfully bring back the known values, even where the source now calls them the old ones.
    """
    verdicts: list[bool] = []
    for pair in matching.pairs:
        if pair.known and pair.known.facts and len(verdicts) < SAMPLED_ROWS:
            verdicts.append(has_new_rival(pair.known.row, pair.known.facts, pair.row, matching.document.language))
    return 2 * sum(verdicts) > len(verdicts)
