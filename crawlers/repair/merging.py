"""Joins a person's unsaved marks with what the crawler has learned since they began.

Throughout, `base` is the training set that they began from, `mine` is their draft, and `theirs` is the one in use.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from crawlers.errors import FieldmarkError
from crawlers.facts import Facts
from crawlers.formats import Document
from crawlers.pages.next_link import NextLink
from crawlers.repair.relearning import relearn
from crawlers.rules import Rule
from crawlers.training import Snapshot, TrainingSet, list_extractor_of
from crawlers.training.editing import renamed_fields

Value = TypeVar("Value")
# A field and the text that is marked for it. The field is blank for a row that is not a record.
Marked = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Merged:
    training_set: TrainingSet
    # The person's marks that it lacks.
    lost: list[Marked]


def merge(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet) -> Merged:
    """Merge training sets of one layout. Where both have changed a thing, the person's stands."""
    for old, new in renamed_fields(base, theirs).items():
        if new not in mine.marked_fields:
            base = base.renamed(old, new)
            mine = mine.renamed(old, new)
    theirs = _with_my_fields(base, mine, theirs)
    base = _with_my_fields(base, mine, base)
    mine = mine.with_sample_fields(theirs.sample.fields)
    training_set = _with_their_examples(base, mine, theirs, is_detail=False)
    return _finished(training_set, base, mine, theirs)


def carry_over(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet, later: TrainingSet, timezone: str) -> Merged:
    """For `theirs` on a new layout, and `later` on that layout too. The person's marks are placed on it anew."""
    base, theirs, later = (_with_my_fields(base, mine, training_set) for training_set in (base, theirs, later))
    lost = unsaved(base, mine, is_detail=False)
    is_changed = bool(lost or unsaved(mine, base, is_detail=False))
    placed = _placed_anew(mine, theirs.document, timezone) if is_changed else None
    if placed:
        training_set = placed
        lost = []
    else:
        on_list = _without_details(theirs)
        training_set = _with_their_examples(on_list, on_list, mine, is_detail=True)
    first = _finished(training_set, base, mine, theirs)
    second = merge(theirs, first.training_set, later)
    return Merged(second.training_set, lost + first.lost + second.lost)


def unsaved(base: TrainingSet, mine: TrainingSet, is_detail: bool) -> list[Marked]:
    """What is marked in `mine` and not in `base`, on the list or on records' own pages."""
    known = set(_marked(base, is_detail))
    return list(dict.fromkeys(marked for marked in _marked(mine, is_detail) if marked not in known))


def _marked(training_set: TrainingSet, is_detail: bool) -> list[Marked]:
    return [marked for example in training_set.examples_of(is_detail) for marked in example.texts.items()]


def _finished(training_set: TrainingSet, base: TrainingSet, mine: TrainingSet, theirs: TrainingSet) -> Merged:
    """Give `training_set`, which has the person's marks on records' own pages, the others' and the merged settings."""
    lost: list[Marked] = []
    old_pages = {example.marked_on for example in base.examples_of(is_detail=True)}
    new_pages = {example.marked_on for example in theirs.examples_of(is_detail=True)}
    if old_pages and new_pages and old_pages.isdisjoint(new_pages):
        # Those pages have been learned again, and marks on their old design would spoil that.
        lost = unsaved(base, mine, is_detail=True)
        training_set = _without_details(training_set)
    training_set = _with_their_examples(base, training_set, theirs, is_detail=True)
    answers = _merged_by_key(base.answers, mine.answers, theirs.answers)
    training_set = replace(
        training_set,
        types=_merged_by_key(base.types, mine.types, theirs.types),
        # Those that were worked out for a new layout go first.
        answers=_merged_by_key(mine.answers, training_set.answers, answers),
        language=_changed(base.language, mine.language, theirs.language),
        keeps_own_fields=_changed(base.keeps_own_fields, mine.keeps_own_fields, theirs.keeps_own_fields),
        removed_fields=_changed(base.removed_fields, mine.removed_fields, theirs.removed_fields),
        many=_merged_many(base.many, mine.many, theirs.many),
        record_for_each=_changed(base.record_for_each, mine.record_for_each, theirs.record_for_each),
        built_links=_merged_by_key(base.built_links, mine.built_links, theirs.built_links),
        own_page=_changed(base.own_page, mine.own_page, theirs.own_page),
        rules=_merged_rules(base.rules, mine.rules, theirs.rules),
        next_link=_next_link(base.next_link, mine.next_link, theirs.next_link),
    )
    return Merged(training_set, lost)


def _placed_anew(mine: TrainingSet, document: Document, timezone: str) -> TrainingSet | None:
    """The person's marks, repaired as a saved crawler's would be. None if that cannot be proved."""
    marked = [one.marked_on for one in mine.examples_of(is_detail=False) if isinstance(one.marked_on, Snapshot)]
    before = marked[-1].document if marked else mine.sample
    try:
        extractor = list_extractor_of(mine, timezone)
    except FieldmarkError:
        return None
    known = [Facts.of(record, extractor.types) for record in extractor.extract(before).records]
    repair = relearn(mine, extractor, known, document, before)
    return None if repair.objection else repair.training_set


def _with_my_fields(base: TrainingSet, mine: TrainingSet, training_set: TrainingSet) -> TrainingSet:
    """The training set with the names that the person has given, and without the fields that they have removed."""
    renamed = renamed_fields(base, mine)
    for old, new in renamed.items():
        training_set = training_set.renamed(old, new)
    return training_set.without_fields(base.marked_fields - mine.marked_fields - renamed.keys())


def _with_their_examples(base: TrainingSet, mine: TrainingSet, theirs: TrainingSet, is_detail: bool) -> TrainingSet:
    """Make their changes to the examples too, except on text about which the person has had a say of their own."""
    base_keys = {example.key for example in base.examples}
    my_keys = {example.key for example in mine.examples}
    their_keys = {example.key for example in theirs.examples}
    dropped = [example for example in base.examples_of(is_detail) if example.key not in their_keys]
    training_set = mine.without_examples(dropped)

    dropped_by_both = [example for example in dropped if example.key not in my_keys]
    decided = training_set.examples_of(is_detail) + dropped_by_both
    added_fields = mine.marked_fields - theirs.marked_fields
    for example in theirs.examples_of(is_detail):
        if example.key not in base_keys and not any(map(example.overlaps, decided)):
            training_set = training_set.with_example(replace(example, unknown=example.unknown | added_fields))
    return training_set


def _without_details(training_set: TrainingSet) -> TrainingSet:
    return training_set.without_examples(training_set.examples_of(is_detail=True))


def _next_link(base: NextLink | None, mine: NextLink | None, theirs: NextLink | None) -> NextLink | None:
    if not (base and mine and theirs):
        return _changed(base, mine, theirs)
    link = _changed(base, replace(mine, most_pages=base.most_pages), theirs)
    return replace(link, most_pages=_changed(base.most_pages, mine.most_pages, theirs.most_pages))


def _merged_many(base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> tuple[str, ...]:
    names = dict.fromkeys([*mine, *theirs])
    return tuple(name for name in names if _changed(name in base, name in mine, name in theirs))


def _merged_rules(base: Sequence[Rule], mine: Sequence[Rule], theirs: Sequence[Rule]) -> tuple[Rule, ...]:
    """Keep the person's order, without the rules that were removed meanwhile, and with those that were added."""
    if mine == base:
        return tuple(theirs)
    kept = [rule for rule in mine if rule in theirs or rule not in base]
    return (*kept, *(rule for rule in theirs if rule not in base and rule not in mine))


def _merged_by_key(
    base: Mapping[str, Value], mine: Mapping[str, Value], theirs: Mapping[str, Value]
) -> dict[str, Value]:
    merged = {key: _changed(base.get(key), mine.get(key), theirs.get(key)) for key in {**mine, **theirs}}
    return {key: value for key, value in merged.items() if value is not None}


def _changed(base: Value, mine: Value, theirs: Value) -> Value:
    return theirs if mine == base else mine
