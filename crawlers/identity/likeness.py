"""Finds the edited version of an item by its words alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from crawlers.identity.items import Item, KnownItem

LEAST_LIKENESS = 0.55
LEAST_LEAD = 0.1
MOST_ITEMS_FOR_A_RARE_WORD = 25
MOST_CANDIDATES = 5


def closest_pairs(
    arriving: Sequence[Item],
    leaving: Sequence[KnownItem],
    everyone: Sequence[Item],
    could_be_edited: Callable[[Item, KnownItem], bool],
) -> Iterator[tuple[Item, KnownItem]]:
    """The pairs in which each is clearly the other's closest."""
    counts = Counter(word for item in everyone for word in item.words)
    # Words that all rows share are template, and say nothing about which row this is.
    weights = {word: math.log((len(everyone) + 2) / max(count, 2)) for word, count in counts.items()}
    holders = defaultdict(list)
    for old in leaving:
        for word in old.words:
            if counts[word] <= MOST_ITEMS_FOR_A_RARE_WORD:
                holders[word].append(old)
    likenesses: dict[Item, list[tuple[float, Item]]] = defaultdict(list)
    for new in arriving:
        shared = Counter(old for word in sorted(new.words) for old in holders.get(word, ()))
        for old, _ in shared.most_common(MOST_CANDIDATES):
            likeness = _likeness(new.words, old.words, weights)
            if likeness > LEAST_LIKENESS - LEAST_LEAD and could_be_edited(new, old):
                likenesses[new].append((likeness, old))
                likenesses[old].append((likeness, new))
    for old in leaving:
        closest = _clear_best(likenesses[old])
        if closest and _clear_best(likenesses[closest]) is old:
            yield closest, old


def _likeness(one: frozenset[str], other: frozenset[str], weights: Mapping[str, float]) -> float:
    """Between the share of the shorter text that the two have in common and that of both: edits often only add."""
    shared, first, second = (sum(map(weights.__getitem__, words)) for words in (one & other, one, other))
    return shared / math.sqrt(min(first, second) * (first + second) / 2)


def _clear_best(likenesses: list[tuple[float, Item]]) -> Item | None:
    ranked = sorted(likenesses, key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < LEAST_LIKENESS or (len(ranked) > 1 and ranked[0][0] - ranked[1][0] < LEAST_LEAD):
        return None
    return ranked[0][1]
