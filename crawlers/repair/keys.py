"""Repairs data whose keys have new names: the examples keep their marks, and their parts take the new names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import TypeVar

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.formats import Document, Row
from crawlers.formats.data.records import families_of, family_of, texts_by_family
from crawlers.identity.data_rows import FEW_RECORDS, could_be_anything
from crawlers.paging.signs import plain_name
from crawlers.patterns.marks import quote
from crawlers.training import TrainingExample, TrainingSet

# Of the known records that had a value, this share must have it under its new name. The others have been edited.
LEAST_AGREEING = 0.7
# Of two keys with the same values, one is taken if its name is so much more like the old one.
LEAST_LEAD = 0.15

Value = TypeVar("Value")
# The name that each part had, and the one that it has now.
Names = Mapping[str, str]
# Known rows, each with the row that it is now.
Pairs = Sequence[tuple[Row, Row]]


def find_new_names(pairs: Pairs, rows: Sequence[Row], read: Collection[str]) -> dict[str, str]:
    """Find the name that each part of the known rows has now. It is blank where that is in doubt."""
    having: Counter[str] = Counter()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    telling = set()
    for old, new in pairs:
        holders = defaultdict(list)
        for name, texts in texts_by_family(new).items():
            holders[texts].append(name)
        for name, texts in texts_by_family(old).items():
            having[name] += 1
            votes[name].update(holders[texts])
            if not all(map(could_be_anything, texts)):
                telling.add(name)

    present = families_of(rows)
    names = {}
    for name, count in having.items():
        most = max(votes[name].values(), default=0)
        candidates = [new for new, agreeing in votes[name].items() if agreeing == most >= LEAST_AGREEING * count]
        # A key that has stayed as it was is no other's new name.
        free = [new for new in candidates if new == name or votes[new][new] < max(1, having[new])]
        if not free:
            continue
        if name not in telling and count <= FEW_RECORDS:
            # An event that was sold out may now be cancelled.
            free = [new for new in free if _last_word(new) == _last_word(name)]
        names[name] = _choose(name, free, rows)
    names = {name: new for name, new in names.items() if new or name in read}
    for name in read:
        if name not in having:
            names[name] = _by_analogy(name, names, present - set(names.values()))
    return names


def find_doubts(names: Names, rows: Sequence[Row], read: Collection[str]) -> dict[str, str]:
    """Say for parts that are read why only a person can tell where they stand now."""
    unclaimed = families_of(rows) - set(names.values())
    doubts = {}
    for name in sorted(names.keys() & set(read)):
        if not names[name]:
            doubts[name] = f"It is not certain which value is now the one that was called {quote(name)}."
        elif name in unclaimed:
            # The known values may be what the source now calls the old price or the former date.
            doubts[name] = f"{quote(name)} has other values now, and the earlier ones are under {quote(names[name])}."
    return doubts


def with_new_names(old: TrainingSet, names: Names, document: Document) -> TrainingSet:
    """Give the training set with the document as its sample, and its examples under the new names."""
    sample = TrainingSet.start(document).sample
    snapshots = tuple(snapshot for snapshot in old.snapshots if snapshot.is_detail)
    training_set = replace(old, sample=sample, snapshots=snapshots, examples=tuple(old.examples_of(is_detail=True)))
    for example in old.examples_of(is_detail=False):
        training_set = training_set.with_example(_renamed_example(example, names, old.sample))
    return training_set


def _renamed_example(example: TrainingExample, names: Names, sample: Document) -> TrainingExample:
    row = example.marked_on
    assert isinstance(row, Row)
    taken_over = set(names.values()) - names.keys()

    def rename(part: str) -> str:
        family = family_of(part)
        return names.get(family, family) + part.removeprefix(family)

    def by_new_part(values: Mapping[str, Value]) -> dict[str, Value]:
        return {rename(part): value for part, value in values.items() if family_of(part) not in taken_over}

    renamed = replace(
        row,
        parts=by_new_part(row.parts),
        changes=by_new_part(row.changes),
        decimals=tuple(map(rename, row.decimals)),
        markup=row.markup and row.markup._replace(parts=tuple(map(rename, row.markup.parts))),
        attributes={},
        fetched_at=row.fetched_at or sample.fetched_at,
    )
    if row.attributes:
        renamed = with_attribute_values(renamed)
    marks = tuple(replace(mark, part=rename(mark.part)) for mark in example.marks)
    return replace(example, marked_on=renamed, marks=marks)


def _choose(name: str, candidates: list[str], rows: Sequence[Row]) -> str:
    """Choose among the keys that have the known values. Blank if they differ elsewhere and no name speaks for one."""
    if name in candidates:
        return name
    likeness = {new: SequenceMatcher(None, plain_name(name), plain_name(new)).ratio() for new in candidates}
    if not likeness:
        return ""
    best = max(likeness, key=likeness.__getitem__)
    rivals = [new for new in candidates if likeness[best] - likeness[new] < LEAST_LEAD]
    if any(row.parts.get(best) != row.parts.get(rival) for rival in rivals for row in rows):
        return ""
    return best


def _by_analogy(name: str, names: Names, free: Collection[str]) -> str:
    """Guess the name of a part that no known record has now: spelt in another case, or wrapped as the others are."""
    if name in free:
        return name
    alike = [new for new in free if _last_word(new) == _last_word(name)]
    if len(alike) == 1:
        return alike[0]
    moved = {old: new for old, new in names.items() if old != new}
    if 2 * len(moved) <= len(names):
        return name
    return _wrapper_of(moved.values()) + name.removeprefix(_wrapper_of(moved))


def _last_word(name: str) -> str:
    return plain_name(name.rpartition(".")[2])


def _wrapper_of(names: Collection[str]) -> str:
    """Give the keys that all these names begin with, as "node."."""
    steps = zip(*(name.split(".")[:-1] for name in names), strict=False)
    return "".join(f"{keys[0]}." for keys in takewhile(lambda keys: len(set(keys)) == 1, steps))
