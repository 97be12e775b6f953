"""Puts listings into groups, going by their matches and by what people have answered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crawlers.merging.listings import Listing
from crawlers.merging.matching import Match


@dataclass(frozen=True, slots=True)
class PairAnswer:
    """A person's word on two records, by their ids."""

    one: str
    other: str
    is_same: bool


@dataclass(frozen=True, slots=True)
class Grouping:
    # The ids of the listings. Each is in exactly one group.
    groups: list[list[str]]
    # Pairs from different groups to ask a person about.
    doubts: list[Match]


def group_listings(listings: Sequence[Listing], matches: Iterable[Match], answers: Iterable[PairAnswer]) -> Grouping:
    """Group listings. Answers come oldest first, and those about other listings are ignored."""
    group_of = {listing.id: [listing.id] for listing in listings}
    answered = {
        frozenset((each.one, each.other)): each for each in answers if {each.one, each.other} <= group_of.keys()
    }
    open_matches = [match for match in matches if frozenset((match.one, match.other)) not in answered]
    pairs = [(each.one, each.other) for each in answered.values() if each.is_same]
    for one, other in pairs + [(match.one, match.other) for match in open_matches if not match.doubt]:
        if group_of[one] is not group_of[other]:
            joined = group_of[one] + group_of[other]
            group_of.update(dict.fromkeys(joined, joined))
    doubts = [match for match in open_matches if group_of[match.one] is not group_of[match.other]]
    return Grouping([group for id, group in group_of.items() if id == group[0]], doubts)
