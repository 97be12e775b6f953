"""Repairs a crawler after a redesign: marks a few known records where they now stand, and tests that on the others."""

import sys
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from crawlers.extractor import Extractor
from crawlers.facts import Facts, Haystack
from crawlers.formats import Document, Row
from crawlers.formats.document import WHOLE
from crawlers.identity.pairing import pair_rows
from crawlers.patterns.marks import Mark
from crawlers.repair.attributes import AttributeIndex
from crawlers.repair.meanings import Meanings
from crawlers.repair.search import ExampleSearch, ReadRecord, RepairAttempt
from crawlers.repair.sightings import RecordFinder, Sighting
from crawlers.results import Record, Result
from crawlers.training import (
    SAMPLE_ROWS,
    Snapshot,
    TrainingExample,
    TrainingSet,
    detail_extractor_of,
    list_extractor_of,
)
from crawlers.training.own_fields import with_own_fields_as_in
from crawlers.training.training_set import markable_in

# More known records than this prove little more, and each is looked for and compared.
MOST_KNOWN = 300
# A repair is adopted if it was tested on this many records that it did not learn from, and read this share of them.
LEAST_TESTED = 2
LEAST_REPRODUCED = 0.8
# A known record can itself be wrong. One that is misread is held for a person in any case.
MOST_MISREAD = 0.01
# One record that lacks a field may have been edited. It takes this many to show that the source dropped the field.
LEAST_LACKING = 2
# Each part of a page that is dismissed costs a learning.
MOST_DISMISSED = 12
# A new show can have the date of one known show and the title of another, so old text may fill a few more rows.
MOST_GROWTH = 1.2

_WHOLE_ROW = (0, sys.maxsize)


@dataclass(frozen=True, slots=True)
class Repair:
    # The best that was found, even if it is not good enough.
    training_set: TrainingSet
    # Why a person has to see it. Blank if it can be adopted.
    objection: str
    # What it was tested on, as a sentence.
    proof: str = ""


def relearn(
    old: TrainingSet, extractor: Extractor, known: Sequence[Facts], document: Document, before: Document | None
) -> Repair:
    """Repair a list. `known` has the records that were listed, and `before` the document that they were read from."""
    # The fields that rows bring themselves stand nowhere in particular, so only the marked ones are looked for.
    extractor = replace(extractor, types=extractor.marked_types, own_fields=(), built_links={}, has_finished_rows=False)
    known = [facts.only(extractor.types) for facts in known[:MOST_KNOWN]]
    index = AttributeIndex(extractor, dict(enumerate(markable_in(document))), known)
    meanings = _find_meanings(known, extractor.types, extractor, document, index)
    repair = _RedesignedList(old, extractor, meanings.added_to(known), meanings, index, document, before).repair()
    repaired = replace(with_own_fields_as_in(repair.training_set, old), built_links=old.built_links)
    return replace(repair, training_set=repaired)


def relearn_details(old: TrainingSet, extractor: Extractor, pages: Sequence[tuple[Facts, Document]]) -> Repair:
    """Repair the marks on records' own pages. `pages` has known records, each with its own page as it is now."""
    assert extractor.detail
    types = extractor.detail.types
    known = [facts.only(types) for facts, _ in pages]
    snapshots = [Snapshot.of(page, is_detail=True) for _, page in pages]
    _, first_page = pages[0]
    index = AttributeIndex(extractor.detail, dict(enumerate(snapshots)), known)
    meanings = _find_meanings(known, types, extractor, first_page, index)
    known = meanings.added_to(known)
    sightings = []
    for number, (_, page) in enumerate(pages):
        finder = RecordFinder(page, meanings, index, extractor.detail, number, is_detail=True)
        sightings += finder.find_all([known[number]])

    def read(training_set: TrainingSet) -> list[ReadRecord]:
        learned = detail_extractor_of(training_set, extractor.timezone or "UTC")
        assert learned
        records = []
        for number, snapshot in enumerate(snapshots):
            records += _read_records(learned, meanings, snapshot.document, number)
        return records

    of_list = [snapshot for snapshot in old.snapshots if not snapshot.is_detail]
    blank = replace(old, snapshots=(*of_list, *snapshots), examples=tuple(old.examples_of(is_detail=False)))
    search = ExampleSearch(known, sightings, blank, read, typed_lists=meanings.typed_lists)
    repair = _judge(search, search.find_best(), types)
    return replace(repair, training_set=repair.training_set.trimmed(2 * SAMPLE_ROWS))


@dataclass(frozen=True)
class _RedesignedList:
    """A list as it was known, and the document that has taken its place."""

    old: TrainingSet
    extractor: Extractor
    known: list[Facts]
    meanings: Meanings
    index: AttributeIndex
    document: Document
    before: Document | None

    def repair(self) -> Repair:
        """Look for all fields, and failing that, for those that the source still seems to show."""
        search = self._prepare_search(without=[])
        repair = self._run_search(search)
        doubtful = _find_doubtful_fields(search.known, search.sightings)
        if not repair.objection and not doubtful.borrowed:
            return repair

        missing = doubtful.missing | doubtful.borrowed
        # Words that many records share are a heading, or else only happen to stand on the page. The test decides.
        shared = doubtful.shared - missing - set(self._headings)
        if missing:
            reduced = self._run_search(self._prepare_search(without=missing))
            repair = self._object_to_loss(reduced, missing)
            if not reduced.objection:
                return repair
        if shared:
            reduced = self._run_search(self._prepare_search(without=missing | shared))
            if not reduced.objection:
                return self._object_to_loss(reduced, missing | shared)
        return repair

    def _prepare_search(self, without: Collection[str]) -> ExampleSearch:
        """Find the known records in the document. `without` has the fields that are not looked for."""
        fields = [name for name in self.extractor.types if name not in without]
        known = [facts.only(fields) for facts in self.known]
        finder = RecordFinder(self.document, self.meanings, self.index, self.extractor)
        sightings = finder.find_all(known, self._headings)
        blank = _start_afresh(self.old, self.extractor, self.document)
        answers = dict(blank.answers)
        for name in self.meanings.types:
            # The known values say whether 03/04 is in April, whatever was settled about the old way of writing.
            spellings = finder.spellings(name, known, sightings)
            answers[name] = self.meanings.best_way(name, spellings, answers.get(name, {}))
        blank = replace(
            blank,
            types={name: type for name, type in blank.types.items() if name not in without},
            answers={name: answer for name, answer in answers.items() if answer and name not in without},
        )
        earlier = []
        if self._result_before:
            earlier = _comparable_facts(self._result_before, self.extractor, self.meanings)
        return ExampleSearch(
            known,
            sightings,
            blank,
            self._read,
            earlier=[facts.only(fields) for facts in earlier],
            marked_before=[Facts(example.texts).only(fields).text for example in self.old.examples],
            typed_lists=self.meanings.typed_lists,
        )

    def _run_search(self, search: ExampleSearch) -> Repair:
        attempt = search.find_best()
        if attempt and self.before and self._result_before:
            training_set = without_strays(attempt.training_set, self.document, self.before, self._result_before)
            if training_set is None:
                return Repair(attempt.training_set, "Other parts of the page now look just like the list.")
            if training_set != attempt.training_set:
                attempt = search.test(training_set, attempt.marked)
        return _judge(search, attempt, [name for name in self.extractor.types if name in search.blank.types])

    def _object_to_loss(self, repair: Repair, dropped: Collection[str]) -> Repair:
        """Only a person can give up a field, however well the others are read."""
        names = " and ".join(name for name in self.extractor.types if name in dropped)
        return replace(repair, objection=f"The earlier records are still there, but without their {names}.")

    def _read(self, training_set: TrainingSet) -> list[ReadRecord]:
        extractor = list_extractor_of(training_set, self.extractor.timezone or "UTC")
        return _read_records(extractor, self.meanings, self.document)

    @cached_property
    def _result_before(self) -> Result | None:
        if self.before is None:
            return None
        return self.extractor.read(self.before)

    @cached_property
    def _headings(self) -> list[str]:
        """The fields that stood above the rows."""
        layout = self.extractor.layout
        fields = []
        for branch, slots in self.extractor.patterns.branches.items():
            if layout and branch.part in layout.headings:
                fields += [slot.field for slot in slots]
        return fields


def _start_afresh(old: TrainingSet, extractor: Extractor, document: Document) -> TrainingSet:
    """Take the new document, unmarked, with what the old set says about fields, paging and records' own pages."""
    types = old.types | extractor.read_types
    training_set = TrainingSet.start(
        document, types=types, rules=old.rules, language=old.language, answers=extractor.settled, keeps_own_fields=False
    )
    training_set = replace(training_set, many=old.many, record_for_each=old.record_for_each, own_page=old.own_page)
    training_set = replace(training_set, keeps_field_order=old.keeps_field_order)
    for example in old.examples_of(is_detail=True):
        training_set = training_set.with_example(example)
    if document.page or document.list_path:
        return replace(training_set, next_link=old.next_link)
    return training_set


def _find_meanings(
    known: Sequence[Facts], types: Mapping[str, str], extractor: Extractor, document: Document, index: AttributeIndex
) -> Meanings:
    types = {name: type for name, type in types.items() if name not in index.address_fields | index.moved}
    meanings = Meanings.of(known, types, extractor.language or document.language, document.fetched_at.date())
    if extractor.list_path or document.list_path:
        meanings = replace(meanings, zone=extractor.zone)
    return replace(
        meanings, address_fields=index.address_fields, moved_links=index.moved, tokens=index.tokens, many=extractor.many
    )


def _comparable_facts(result: Result, extractor: Extractor, meanings: Meanings) -> list[Facts]:
    return meanings.added_to([Facts.of(record, extractor.types) for record in result.records])


def _read_records(extractor: Extractor, meanings: Meanings, document: Document, page: int = 0) -> list[ReadRecord]:
    result = extractor.extract(document)
    records = []
    for record, facts in zip(result.records, _comparable_facts(result, extractor, meanings), strict=True):
        if document.page:
            records.append(ReadRecord(page, result.rows[record.row].place or (0, 0), facts))
        else:
            records.append(ReadRecord(record.row, _WHOLE_ROW, facts))
    return records


# Judging the outcome


def describe_check(reproduced: int, tested: int) -> str:
    """Say how a repair read the known records that it did not learn from."""
    if not tested:
        return "There were no earlier records to check it against."
    return f"As a check, earlier records were read again: {reproduced} of {tested} came out the same."


def _judge(search: ExampleSearch, attempt: RepairAttempt | None, fields: Collection[str]) -> Repair:
    if attempt is None:
        return Repair(
            _mark_fullest_record(search),
            "Fieldmark could not repair this, as none of its records is still there whole.",
        )
    tested = len(search.whole) - len(attempt.marked)
    reproduced = len(attempt.reproduced - attempt.marked)
    proof = describe_check(reproduced, tested)
    lacking = [name for name in fields if name not in attempt.training_set.marked_fields]
    if lacking:
        objection = f"Fieldmark could not repair this, as it cannot tell where the {lacking[0]} is now."
    elif tested < LEAST_TESTED:
        objection = "Too few of the earlier records are still there to check a repair against."
    elif attempt.doubles:
        objection = "Some records now appear in the source twice."
    elif reproduced < LEAST_REPRODUCED * tested or len(attempt.misread) > MOST_MISREAD * tested:
        objection = f"Fieldmark tried a repair, but does not trust it. {proof}"
    else:
        objection = ""
    return Repair(attempt.training_set, objection, proof)


def _mark_fullest_record(search: ExampleSearch) -> TrainingSet:
    """Give the person a start: the record of which most fields are still there."""
    likeliest = [sightings[0] for sightings in search.sightings if sightings]
    fullest = max(likeliest, key=lambda sighting: len(sighting.marks), default=None)
    if fullest is None or len(fullest.marks) < 2:
        return search.blank
    return search.blank.with_example(fullest.example)


class _DoubtfulFields(NamedTuple):
    # Most records no longer show them.
    missing: set[str]
    # They were found in one spot only, such as the page's title, and for other records nowhere.
    borrowed: set[str]
    # Several records point at the same words.
    shared: set[str]


def _find_doubtful_fields(known: Sequence[Facts], sightings: Sequence[list[Sighting]]) -> _DoubtfulFields:
    """Find the fields that the source may have dropped, going by the records that still stand in it."""
    totals: dict[str, int] = defaultdict(int)
    places: dict[str, list[tuple[int, Mark]]] = defaultdict(list)
    for facts, found in zip(known, sightings, strict=True):
        if not found or not _is_same_record(facts, found[0], known):
            continue
        marks = {mark.field: mark for mark in found[0].marks}
        for name in facts.text:
            totals[name] += 1
            if name in marks:
                places[name].append((found[0].where, marks[name]))

    doubtful = _DoubtfulFields(set(), set(), set())
    for name, total in totals.items():
        lacking = total - len(places[name])
        distinct = len(set(places[name]))
        if lacking >= LEAST_LACKING and lacking > total / 2:
            doubtful.missing.add(name)
        if lacking >= LEAST_LACKING and distinct == 1:
            doubtful.borrowed.add(name)
        if distinct < len(places[name]):
            doubtful.shared.add(name)
    return doubtful


def _is_same_record(facts: Facts, sighting: Sighting, known: Sequence[Facts]) -> bool:
    """Whether it is the record that was found, and not just a hall or an hour that it has in common with others."""
    found = facts.only({mark.field for mark in sighting.marks}).text
    fits_another = any(found.items() <= other.text.items() and other.text != facts.text for other in known)
    return 2 * len(found) >= len(facts.text) and not fits_another


# Rows that were no records before


def without_strays(
    training_set: TrainingSet, document: Document, before: Document, result: Result
) -> TrainingSet | None:
    """Dismiss what was no record in `before`, from which `result` was read. None if there is too much of that."""
    counted = result.counted
    if before.page and document.page:
        old_rows = [row for number, row in enumerate(result.rows) if number in counted]
        return _without_strays_on_page(training_set, document, before.page.text, old_rows)
    old_numbers = pair_rows(document.rows, result.rows, document.fetched_at, document.language)
    for row, old_number in zip(document.rows, old_numbers, strict=True):
        if old_number is not None and old_number not in counted:
            training_set = training_set.with_example(TrainingExample(row))
    return training_set


def _texts_shown(record: Record, row: Row) -> list[str]:
    hidden = {mark.field for mark in record.marks if mark.is_on_attribute}
    return [text for name, text in record.text.items() if name not in hidden] or row.parts[WHOLE].split("\n")


def _without_strays_on_page(
    training_set: TrainingSet, document: Document, old_text: str, old_rows: list[Row]
) -> TrainingSet | None:
    """A row is a stray if all its texts stood outside the old page's rows, and not also inside them."""
    places = [(0, 0), *(row.place for row in old_rows if row.place), (len(old_text), 0)]
    outside = Haystack("\n".join(old_text[end:start] for (_, end), (start, _) in pairwise(places)))
    inside = Haystack("\n".join(text for row in old_rows for text in row.parts.values()))

    def is_stray(texts: list[str]) -> bool:
        return all(map(outside.has, texts)) and not all(map(inside.has, texts))

    for _ in range(MOST_DISMISSED):
        result = list_extractor_of(training_set, "UTC").extract(document)
        texts_by_row = {record.row: _texts_shown(record, result.rows[record.row]) for record in result.records}
        texts_by_row |= {held.row: result.rows[held.row].parts[WHOLE].split("\n") for held in result.held}
        place = next((result.rows[row].place for row, texts in texts_by_row.items() if is_stray(texts)), None)
        if place is None:
            # More rows out of the same text than before means that parts of a row now pass for rows.
            from_old_rows = sum(all(map(inside.has, texts)) for texts in texts_by_row.values())
            if from_old_rows > MOST_GROWTH * len(old_rows) + 1:
                return None
            return training_set
        training_set = training_set.with_example(TrainingExample(Snapshot.of(document), place=place))
    return None
