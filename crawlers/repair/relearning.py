"""Teaches a few known records where they now stand, and tests the outcome on the others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from crawlers.extractor import Extractor, Result
from crawlers.facts import Facts, Haystack
from crawlers.formats import Document, Row
from crawlers.formats.document import WHOLE
from crawlers.identity.pairing import pair_rows
from crawlers.repair.evidence import FieldEvidence, Sighting
from crawlers.repair.meanings import Meanings
from crawlers.repair.search import ExampleSearch, ReadRecord, RepairAttempt
from crawlers.repair.sightings import RecordFinder
from crawlers.training import (
    SAMPLE_ROWS,
    Snapshot,
    TrainingExample,
    TrainingSet,
    detail_extractor_of,
    list_extractor_of,
)
from crawlers.training.own_fields import with_own_fields_as_in

MOST_KNOWN = 300
LEAST_TESTED = 2
LEAST_REPRODUCED = 0.8
# A known record can itself be wrong. One that is misread is held for a person in any case.
MOST_MISREAD = 0.01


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
    """`known` has the records that were listed, and `before` is the document that they were last read from."""
    # The fields that rows bring themselves stand nowhere in particular, so only the marked ones are looked for.
    marks_only = replace(extractor, types=extractor.marked_types, own_fields=(), has_finished_rows=False)
    repair = _relearn_marks(old, marks_only, known, document, before)
    return replace(repair, training_set=with_own_fields_as_in(repair.training_set, old))


def _relearn_marks(
    old: TrainingSet, extractor: Extractor, known: Sequence[Facts], document: Document, before: Document | None
) -> Repair:
    known = [facts.only(extractor.types) for facts in known[:MOST_KNOWN]]
    meanings = _meanings(known, extractor.types, extractor, document)
    redesign = _Redesign(old, extractor, meanings.added_to(known), meanings, document, before)
    search = redesign.search(without=[])
    repair, evidence = redesign.repair(search), FieldEvidence(search.known, search.sightings)
    if not repair.objection and not evidence.borrowed:
        return repair

    missing = evidence.missing | evidence.borrowed
    # Words that many records share are a heading, or else only happen to stand on the page. The test decides.
    shared = evidence.shared - missing - set(redesign.headings)
    if shared:
        reduced = redesign.repair(redesign.search(without=missing | shared))
        if not reduced.objection:
            return _lacking(reduced, missing | shared, extractor)
    if missing:
        return _lacking(redesign.repair(redesign.search(without=missing)), missing, extractor)
    return repair


def _lacking(repair: Repair, dropped: Collection[str], extractor: Extractor) -> Repair:
    """Only a person can give up a field, however well the others are read."""
    names = " and ".join(name for name in extractor.types if name in dropped)
    return replace(repair, objection=f"The known records still stand in it, but without their {names}.")


@dataclass(frozen=True)
class _Redesign:
    """A list as it was known, and the document that has taken its place."""

    old: TrainingSet
    extractor: Extractor
    known: list[Facts]
    meanings: Meanings
    document: Document
    before: Document | None

    def search(self, without: Collection[str]) -> ExampleSearch:
        """`without` has the fields that are not looked for."""
        fields = [name for name in self.extractor.types if name not in without]
        known = [facts.only(fields) for facts in self.known]
        searcher = RecordFinder(self.document, self.meanings)
        sightings = searcher.find_all(known, self.headings)
        blank = start_afresh(self.old, self.extractor, self.document)
        answers = dict(blank.answers)
        for name in self.meanings.types:
            # The known values say whether 03/04 is in April, whatever was settled about the old way of writing.
            answers[name] = self.meanings.best_way(
                name, searcher.spellings(name, known, sightings), answers.get(name, {})
            )
        blank = replace(
            blank,
            types={name: type for name, type in blank.types.items() if name not in without},
            answers={name: answer for name, answer in answers.items() if answer and name not in without},
        )
        records = self._read_before.records if self._read_before else []
        earlier = self.meanings.added_to([Facts.of(record, self.extractor.types) for record in records])
        marked = [Facts(example.texts).only(fields).text for example in self.old.examples]
        return ExampleSearch(
            known, sightings, blank, self._teach, self._read, [facts.only(fields) for facts in earlier], marked
        )

    def repair(self, search: ExampleSearch) -> Repair:
        trial = search.best()
        if trial and self.before and self._read_before:
            training_set = without_strays(trial.training_set, self.document, self.before, self._read_before)
            if training_set is None:
                return Repair(trial.training_set, "Other parts of the page now look just like the list.")
            if training_set != trial.training_set:
                trial = search.attempt(training_set, trial.taught)
        return _verdict(search, trial, [name for name in self.extractor.types if name in search.blank.types])

    @cached_property
    def _read_before(self) -> Result | None:
        return self.extractor.extract(self.before) if self.before else None

    @property
    def headings(self) -> list[str]:
        """The fields that stood above the rows."""
        above = self.extractor.layout.headings if self.extractor.layout else {}
        branches = self.extractor.patterns.branches
        return [slot.field for branch, slots in branches.items() if branch.part in above for slot in slots]

    def _teach(self, training_set: TrainingSet, sighting: Sighting) -> TrainingSet:
        if sighting.row is None:
            return training_set.with_example(TrainingExample(training_set.snapshots[sighting.page], sighting.marks))
        return training_set.with_example(TrainingExample(self.document.rows[sighting.row], sighting.marks))

    def _read(self, training_set: TrainingSet) -> list[ReadRecord]:
        extractor = list_extractor_of(training_set, self.extractor.timezone or "UTC")
        return _readings(extractor, self.meanings, self.document)


def _meanings(known: Sequence[Facts], types: Mapping[str, str], extractor: Extractor, document: Document) -> Meanings:
    return Meanings.of(known, types, extractor.language or document.language, document.fetched_at.date())


def relearn_details(old: TrainingSet, extractor: Extractor, pages: Sequence[tuple[Facts, Document]]) -> Repair:
    """`pages` has known records, each with its own page as it is now."""
    assert extractor.detail
    types = extractor.detail.types
    known = [facts.only(types) for facts, _ in pages]
    snapshots = [Snapshot.of(page, is_detail=True) for _, page in pages]
    meanings = _meanings(known, types, extractor, pages[0][1])
    known = meanings.added_to(known)
    sightings = [
        RecordFinder(snapshot.document, meanings, number).find_all([known[number]])[0]
        for number, snapshot in enumerate(snapshots)
    ]

    def mark(training_set: TrainingSet, sighting: Sighting) -> TrainingSet:
        return training_set.with_example(TrainingExample(snapshots[sighting.page], sighting.marks))

    def read(training_set: TrainingSet) -> list[ReadRecord]:
        learned = detail_extractor_of(training_set, extractor.timezone or "UTC")
        assert learned
        readings = []
        for number, snapshot in enumerate(snapshots):
            readings += _readings(learned, meanings, snapshot.document, number)
        return readings

    of_list = [snapshot for snapshot in old.snapshots if not snapshot.is_detail]
    blank = replace(old, snapshots=(*of_list, *snapshots), examples=tuple(old.examples_of(is_detail=False)))
    search = ExampleSearch(known, sightings, blank, mark, read)
    repair = _verdict(search, search.best(), types)
    return replace(repair, training_set=repair.training_set.trimmed(2 * SAMPLE_ROWS))


def _readings(extractor: Extractor, meanings: Meanings, document: Document, page: int = 0) -> list[ReadRecord]:
    result = extractor.extract(document)
    read = meanings.added_to([Facts.of(record, extractor.types) for record in result.records])
    return [
        ReadRecord(page if document.page else record.row, result.rows[record.row].place, facts)
        for record, facts in zip(result.records, read, strict=True)
    ]


def _verdict(search: ExampleSearch, trial: RepairAttempt | None, fields: Collection[str]) -> Repair:
    if trial is None:
        return Repair(_with_what_is_left(search), "None of the known records stands in it with all its fields.")
    tested, reproduced = len(search.whole) - len(trial.taught), len(trial.reproduced - trial.taught)
    proof = f"Taught {len(trial.taught)} of the known records, it read {reproduced} of {tested} others as before."
    if lacking := [name for name in fields if name not in trial.training_set.marked_fields]:
        objection = f"No known record shows where the {lacking[0]} stands now."
    elif tested < LEAST_TESTED:
        objection = "Too few of the known records stand in it to test a repair on."
    elif trial.doubles:
        objection = "Some records now stand in it twice."
    elif reproduced < LEAST_REPRODUCED * tested or len(trial.misread) > MOST_MISREAD * tested:
        objection = f"A repair was tried, but is not sure enough. {proof}"
    else:
        objection = ""
    return Repair(trial.training_set, objection, proof)


def _with_what_is_left(search: ExampleSearch) -> TrainingSet:
    """A start for the person: the record of which most fields are still there."""
    sightings = (places[0] for places in search.sightings if places)
    best = max(sightings, key=lambda sighting: len(sighting.marks), default=None)
    return search.teach(search.blank, best) if best and len(best.marks) > 1 else search.blank


def start_afresh(old: TrainingSet, extractor: Extractor, document: Document) -> TrainingSet:
    """The new document, unmarked, with what the old set says about fields, paging and records' own pages."""
    types = old.types | extractor.all_types
    training_set = TrainingSet.start(
        document, types=types, language=old.language, answers=extractor.settled, keeps_own_fields=False
    )
    for example in old.examples_of(is_detail=True):
        training_set = training_set.with_example(example)
    return replace(training_set, next_link=old.next_link if document.page else None)


MOST_DISMISSED = 12
# A new show can have the date of one known show and the title of another.
MOST_GROWTH = 1.2


def without_strays(
    training_set: TrainingSet, document: Document, before: Document, result: Result
) -> TrainingSet | None:
    """`result` is what was read from `before`. None if there are too many of them to dismiss."""
    counted = result.counted
    kept = [row for number, row in enumerate(result.rows) if number in counted]
    if before.page and document.page:
        return _on_page(training_set, document, before.page.text, kept)
    matches = pair_rows(document.rows, result.rows, document.fetched_at, document.language)
    for row, match in zip(document.rows, matches, strict=True):
        if match is not None and match not in counted:
            training_set = training_set.with_example(TrainingExample(row))
    return training_set


def _on_page(training_set: TrainingSet, document: Document, old_text: str, old_rows: list[Row]) -> TrainingSet | None:
    places = [(0, 0), *(row.place for row in old_rows if row.place), (len(old_text), 0)]
    outside = Haystack("\n".join(old_text[end:start] for (_, end), (start, _) in pairwise(places)))
    inside = Haystack("\n".join(text for row in old_rows for text in row.parts.values()))
    for _ in range(MOST_DISMISSED):
        result = list_extractor_of(training_set, "UTC").extract(document)
        said = {record.row: list(record.text.values()) for record in result.records}
        said |= {held.row: result.rows[held.row].parts[WHOLE].split("\n") for held in result.held}
        strays = (
            result.rows[row].place
            for row, texts in said.items()
            if all(map(outside.has, texts)) and not all(map(inside.has, texts))
        )
        if (place := next(strays, None)) is None:
            # More rows out of the same text than before means that parts of a row now pass for rows.
            from_old_rows = sum(all(map(inside.has, texts)) for texts in said.values())
            return training_set if from_old_rows <= MOST_GROWTH * len(old_rows) + 1 else None
        training_set = training_set.with_example(TrainingExample(Snapshot.of(document), place=place))
    return None
