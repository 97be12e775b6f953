"""Keeps what a person meant by marks that an earlier release learned from, when they are learned again."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from crawlers.extractor import Extractor
from crawlers.formats import Document, Row
from crawlers.training.training_set import Place, Snapshot, TrainingExample, TrainingSet
from crawlers.visible.descriptions import DESCRIPTIONS, with_looks

# The new patterns must account for this share of what the old ones read.
LEAST_SHARE = 0.9
# Each try costs a learning.
MOST_TRIED_DISMISSALS = 5

Learned = tuple[TrainingSet, Extractor]


def with_old_exclusions(
    learned: Learned, old: Extractor, document: Document, learn: Callable[[TrainingSet], Learned]
) -> Learned:
    """Keep out the rows that went with a single dismissal, where a second one says the same today.

    The rows of a stripe were lost by chance, and no dismissal of one takes the others along. So they return.
    """
    if document.page is None or old.layout is None or not old.layout.has_exclusions:
        return learned
    published = _places(old, document)
    every_place = _places(replace(old, layout=old.layout.without_exclusions()), document)
    left_out = sorted(set(every_place) - set(published))
    tried: set[Place] = set()
    for _ in range(MOST_TRIED_DISMISSALS):
        training_set, extractor = learned
        places = _places(extractor, document)
        returning = [place for place in places if _overlaps(place, left_out) and place not in tried]
        if not returning:
            break
        tried.add(returning[0])
        trial = learn(training_set.with_example(TrainingExample(Snapshot.of(document), place=returning[0])))
        _, stricter = trial
        lost = set(places) - set(_places(stricter, document))
        if _exclusions(stricter) != _exclusions(extractor) and not any(_overlaps(one, published) for one in lost):
            learned = trial
    return learned


def _places(extractor: Extractor, document: Document) -> list[Place]:
    return sorted(row.place for row in extractor.in_rows(document).rows if row.place)


def _overlaps(place: Place, others: list[Place]) -> bool:
    start, end = place
    index = bisect_left(others, end, key=lambda other: other[0]) - 1
    return index >= 0 and start < others[index][1]


def _exclusions(extractor: Extractor) -> set[str]:
    if extractor.layout is None:
        return set()
    return {*extractor.layout.excluded_traits, *extractor.layout.excluded_lists}


def loses_rows(old: Extractor, new: Extractor, document: Document) -> bool:
    before = old.extract(document)
    after = new.extract(document)
    return len(after.records) + len(after.left_out) < LEAST_SHARE * len(before.records)


# Feeds


def misses_looks(extractor: Extractor, document: Document) -> bool:
    """Tell whether an earlier release's patterns read descriptions that a reader sees otherwise."""
    if document.page or extractor.takes_looks:
        return False
    is_on_descriptions = any(branch.part in DESCRIPTIONS for branch in extractor.patterns.branches)
    return is_on_descriptions and any(with_looks(row).changes for row in document.rows)


def with_looks_of(training_set: TrainingSet, fetched: Iterable[Row]) -> TrainingSet:
    """Give the sample's rows, which were stored as plain text, the looks of the same rows as they were fetched."""
    seen = {tuple(row.parts.items()): row for row in map(with_looks, fetched)}

    def as_seen(row: Row) -> Row:
        same = seen.get(tuple(row.parts.items()), row)
        return replace(row, changes=same.changes, moments=same.moments)

    examples = []
    for example in training_set.examples:
        if isinstance(example.marked_on, Row):
            example = replace(example, marked_on=as_seen(example.marked_on))
        examples.append(example)
    sample = replace(training_set.sample, rows=[as_seen(row) for row in training_set.sample.rows])
    return replace(training_set, sample=sample, examples=tuple(examples))


def loses_fields(old: Extractor, new: Extractor, document: Document) -> bool:
    """A field for struck text is lost if its marks are on rows whose HTML is no longer at hand."""
    before, after = (Counter(name for one in each.read(document).records for name in one.text) for each in (old, new))
    return any(after[name] < LEAST_SHARE * count for name, count in before.items())
