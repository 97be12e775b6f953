"""What a programmer would write or pick to merge events, for `benchmarks.merging`.

Both get what Fieldmark has to work out: the fields lined up, and times on the local clock. Both learn from the labels
of the working half.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from benchmarks.merging_sources import Mention

Pair = frozenset[Mention]
Merger = Callable[[Sequence[Mention]], set[Pair]]


def true_pairs(mentions: Iterable[Mention]) -> set[Pair]:
    by_event = defaultdict(list)
    for mention in mentions:
        by_event[mention.event].append(mention)
    return pairs_within(by_event.values())


def pairs_within(groups: Iterable[Iterable[Mention]]) -> set[Pair]:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def tune_script(mentions: Sequence[Mention]) -> Merger:
    """Choose the script's three limits for the best F1."""
    truth = true_pairs(mentions)

    def f1(merge: Merger) -> float:
        found = merge(mentions)
        return 2 * len(found & truth) / (len(found) + len(truth))

    return max((_script(*limits) for limits in product(range(60, 101, 5), (0, 40, 60), (60, 90, 1440))), key=f1)


def _script(least_title: int, least_place: int, most_minutes: int) -> Merger:
    def is_same(one: Mention, other: Mention) -> bool:
        if _minutes_apart(one, other) > most_minutes or _likeness(one.title, other.title) < least_title:
            return False
        return not one.place or not other.place or _likeness(one.place, other.place) >= least_place

    return lambda mentions: _connected(pair for pair in _on_one_day(mentions) if is_same(*pair))


def train_recordlinkage(mentions: Sequence[Mention]) -> Merger:
    """Fit the library's logistic regression. Raises ImportError unless the library is installed."""
    import recordlinkage

    features = _compare(mentions)
    is_true = [mentions[one].event is mentions[other].event for one, other in features.index]
    classifier = recordlinkage.LogisticRegressionClassifier()
    classifier.fit(features, features.index[is_true])

    def merge(mentions: Sequence[Mention]) -> set[Pair]:
        return _connected((mentions[one], mentions[other]) for one, other in classifier.predict(_compare(mentions)))

    return merge


def _compare(mentions: Sequence[Mention]) -> Any:
    import pandas
    import recordlinkage

    table = pandas.DataFrame(
        {
            "day": mention.start.date(),
            "source": mention.source,
            "title": default_process(mention.title),
            "place": default_process(mention.place) or None,
            "minute": mention.start.hour * 60 + mention.start.minute if mention.has_time else None,
        }
        for mention in mentions
    )
    compare = recordlinkage.Compare()
    compare.exact("source", "source")
    compare.numeric("minute", "minute", method="linear", offset=60, scale=30, missing_value=0.8)
    for method in ("jarowinkler", "qgram", "cosine"):
        compare.string("title", "title", method=method)
        compare.string("place", "place", method=method, missing_value=0.6)
    return compare.compute(recordlinkage.Index().block("day").index(table), table)


def _on_one_day(mentions: Iterable[Mention]) -> Iterator[tuple[Mention, Mention]]:
    by_day = defaultdict(list)
    for mention in mentions:
        by_day[mention.start.date()].append(mention)
    for of_day in by_day.values():
        yield from (pair for pair in combinations(of_day, 2) if pair[0].source != pair[1].source)


def _likeness(one: str, other: str) -> float:
    return fuzz.token_set_ratio(one, other, processor=default_process)


def _minutes_apart(one: Mention, other: Mention) -> float:
    if not one.has_time or not other.has_time:
        return 0
    return abs(one.start - other.start).total_seconds() / 60


def _connected(links: Iterable[tuple[Mention, Mention]]) -> set[Pair]:
    """Give every pair that a chain of links connects."""
    group_of: dict[Mention, frozenset[Mention]] = {}
    for one, other in links:
        group = group_of.get(one, frozenset([one])) | group_of.get(other, frozenset([other]))
        group_of.update(dict.fromkeys(group, group))
    return pairs_within(set(group_of.values()))
