"""Puts listings into groups, going by their matches and by what people have answered.

Answers come first, then matches from the strongest down, and last those with what a source said before. Matches of
one strength are judged together, so that the result does not depend on their order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product

from crawlers.merging.listings import Listing
from crawlers.merging.matching import Match, match_of
from crawlers.merging.times import TimeLikeness, compare_times

# A record that is like many others raises only its likeliest questions.
MOST_DOUBTS_OF_A_GROUP = 3

_FITS_SEVERAL = "One of them fits another record just as well, and cannot be the same as both."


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
    ordered = sorted(matches, key=lambda match: (_rank(match), match.one, match.other), reverse=True)
    groups = _Groups(listings, ordered)
    for answer in reversed(list(answers)):
        groups.follow(answer)
    certain = []
    for match in ordered:
        is_of_stories = bool(groups.listings[match.one].story)
        # A summary and an excerpt may each be like the full story only, so a chain of stories is one group.
        if is_of_stories and groups.is_allowed(match.one, match.other):
            groups.join(match)
        elif not is_of_stories and not match.doubt:
            certain.append(match)
    undecided: list[Match] = []
    rivals: dict[str, list[str]] = defaultdict(list)
    for _, equals in groupby(certain, key=_rank):
        undecided += _join_uncontested(groups, list(equals), rivals)
    doubts = [replace(match, doubt=_FITS_SEVERAL) for match in undecided]
    doubts += [match for match in ordered if match.doubt]
    return Grouping(groups.as_ids(), _worth_asking(groups, doubts))


def _rank(match: Match) -> tuple[bool, tuple[float, ...]]:
    return not match.is_former, match.strength


@dataclass(slots=True, eq=False)
class _Group:
    ids: list[str]
    # Those that have a listed record in it.
    sources: set[int]
    # The ids that a person has kept out of it.
    refused: set[str] = field(default_factory=set)


class _Groups:
    """The groups so far.

    Within a group, the listings that agree with each other form a core. A group has several cores where a person has
    joined what does not agree, or a source has moved its show. A newcomer has to agree with all of one core.
    """

    def __init__(self, listings: Sequence[Listing], matches: Sequence[Match]) -> None:
        self.listings = {listing.id: listing for listing in listings}
        self.group_of = {each.id: _Group([each.id], {each.source} if each.is_listed else set()) for each in listings}
        self.core_of = {listing.id: [listing.id] for listing in listings}
        # For each listing, the others that it matches where one of the two has no time.
        self.of_its_day: dict[str, list[str]] = defaultdict(list)
        for match in matches:
            if match.lacks_time and not match.doubt and not match.is_former:
                self.of_its_day[match.one].append(match.other)
                self.of_its_day[match.other].append(match.one)
        self._matches: dict[tuple[str, str], Match | None] = {(match.one, match.other): match for match in matches}

    def follow(self, answer: PairAnswer) -> None:
        """Follow an answer, unless those that were followed before contradict it."""
        one = self.group_of.get(answer.one)
        other = self.group_of.get(answer.other)
        if one is None or other is None or one is other:
            return
        if not answer.is_same:
            one.refused.add(answer.other)
            other.refused.add(answer.one)
        elif one.refused.isdisjoint(other.ids):
            match = self.match(answer.one, answer.other)
            if match and not match.doubt and not match.is_former:
                self._join_cores(answer.one, answer.other)
            self._join_groups(one, other)

    def join(self, match: Match) -> None:
        if not match.is_former:
            self._join_cores(match.one, match.other)
        self._join_groups(self.group_of[match.one], self.group_of[match.other])

    def _join_cores(self, one: str, other: str) -> None:
        small, large = sorted((self.core_of[one], self.core_of[other]), key=len)
        if small is not large:
            large += small
            self.core_of.update(dict.fromkeys(small, large))

    def _join_groups(self, one: _Group, other: _Group) -> None:
        small, large = sorted((one, other), key=lambda group: len(group.ids))
        if small is not large:
            large.ids += small.ids
            large.sources |= small.sources
            large.refused |= small.refused
            self.group_of.update(dict.fromkeys(small.ids, large))

    def is_allowed(self, one: str, other: str) -> bool:
        """Return whether neither an answer nor a common source keeps the groups of two listings apart."""
        mine = self.group_of[one]
        theirs = self.group_of[other]
        return mine is theirs or (mine.sources.isdisjoint(theirs.sources) and mine.refused.isdisjoint(theirs.ids))

    def agree(self, one: str, other: str) -> bool:
        """Return whether all that is in the core of one listing is the same as all in that of another."""
        if self.core_of[one] is self.core_of[other]:
            return True
        matches = (self.match(*pair) for pair in product(self.core_of[one], self.core_of[other]))
        return all(match and (not match.doubt or match.lacks_place) for match in matches)

    def may_be_same(self, one: str, other: str) -> bool:
        return all(self.match(*pair) for pair in product(self.core_of[one], self.core_of[other]))

    def match(self, one: str, other: str) -> Match | None:
        pair = (min(one, other), max(one, other))
        if pair not in self._matches:
            self._matches[pair] = match_of(self.listings[pair[0]], self.listings[pair[1]])
        return self._matches[pair]

    def as_ids(self) -> list[list[str]]:
        return sorted(sorted(group.ids) for group in set(self.group_of.values()))


def _join_uncontested(groups: _Groups, matches: Sequence[Match], rivals: dict[str, list[str]]) -> list[Match]:
    """Follow matches of one strength, and return those that have a rival that is no weaker.

    `rivals` has for each listing the others that it has matched so far, and gains these.
    """
    possible = [match for match in matches if _is_possible(groups, match)]
    for match in possible:
        rivals[match.one].append(match.other)
        rivals[match.other].append(match.one)
    contested = {
        match
        for match in possible
        if _has_rival(groups, match.one, match.other, rivals) or _has_rival(groups, match.other, match.one, rivals)
    }
    for match in possible:
        if match not in contested and _is_possible(groups, match):
            groups.join(match)
    return [match for match in possible if match in contested]


def _is_possible(groups: _Groups, match: Match) -> bool:
    if groups.core_of[match.one] is groups.core_of[match.other] or not groups.is_allowed(match.one, match.other):
        return False
    return match.is_former or groups.agree(match.one, match.other)


def _has_rival(groups: _Groups, id: str, partner: str, rivals: dict[str, list[str]]) -> bool:
    """Return whether a listing might just as well go with another, which cannot be the same as its partner."""
    core = groups.core_of[id]
    candidates = {rival for member in core for rival in rivals[member]}
    # A closer title or place does not tell a matinee from an evening show.
    if partner in groups.of_its_day[id]:
        of_its_day = (groups.listings[rival] for member in core for rival in groups.of_its_day[member])
        candidates.update(each.id for each in of_its_day if _is_other_showing(each, groups.listings[partner]))
    for rival in candidates:
        is_settled = groups.group_of[rival] is groups.group_of[id] or not groups.is_allowed(id, rival)
        if is_settled or _is_twin(groups.listings[rival], groups.listings[partner]):
            continue
        if not groups.is_allowed(rival, partner) or not groups.agree(rival, partner):
            return True
    return False


def _is_other_showing(one: Listing, other: Listing) -> bool:
    return one.is_listed and compare_times(one.showings, other.showings) <= TimeLikeness.HOURS_APART


def _is_twin(one: Listing, other: Listing) -> bool:
    """Return whether a source has one row twice, so that it does not matter which is taken."""
    return one.source == other.source and replace(one, id=other.id) == other


def _worth_asking(groups: _Groups, doubts: Iterable[Match]) -> list[Match]:
    """Keep the first doubt between two groups that could be one."""
    by_groups: dict[frozenset[_Group], Match] = {}
    for doubt in doubts:
        pair = frozenset((groups.group_of[doubt.one], groups.group_of[doubt.other]))
        are_listed = groups.listings[doubt.one].is_listed and groups.listings[doubt.other].is_listed
        if len(pair) == 1 or pair in by_groups or not are_listed or not groups.is_allowed(doubt.one, doubt.other):
            continue
        if doubt.is_former or groups.may_be_same(doubt.one, doubt.other):
            by_groups[pair] = doubt
    counts: Counter[_Group] = Counter()
    kept = []
    for pair, doubt in by_groups.items():
        if all(counts[group] < MOST_DOUBTS_OF_A_GROUP for group in pair):
            counts.update(pair)
            kept.append(doubt)
    return sorted(kept, key=lambda doubt: (doubt.one, doubt.other))
