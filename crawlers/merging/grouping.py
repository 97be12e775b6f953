"""Puts profiles into groups, going by their matches and by what people have answered.

Answers come first, then matches from the strongest down, and last those with what a source said before. Matches of
one strength are judged together, so that the result does not depend on their order.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product

from crawlers.merging.matching import Match, Witness, match_of, names_both_places
from crawlers.merging.places import NO_PLACE_ANSWERS, PlaceAnswers
from crawlers.merging.profiles import Profile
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
    # The ids of the profiles. Each is in exactly one group.
    groups: list[list[str]]
    # Pairs from different groups to ask a person about.
    doubts: list[Match]


def group_profiles(
    profiles: Sequence[Profile],
    matches: Iterable[Match],
    answers: Iterable[PairAnswer],
    places: PlaceAnswers = NO_PLACE_ANSWERS,
) -> Grouping:
    """Group profiles. Answers come oldest first, and those about other profiles are ignored."""
    ordered = sorted(matches, key=lambda match: (_rank(match), match.one, match.other), reverse=True)
    groups = _Groups(profiles, ordered, places)
    for answer in reversed(list(answers)):
        groups.follow(answer)
    certain = []
    for match in ordered:
        is_of_stories = bool(groups.profiles[match.one].story)
        # A summary and an excerpt may each be like the full story only, so a chain of stories is one group.
        if is_of_stories and groups.is_allowed(match.one, match.other):
            groups.join(match)
        elif not is_of_stories and not match.doubt:
            certain.append(match)
    undecided: list[Match] = []
    partners: dict[str, set[str]] = defaultdict(set)
    for _, equals in groupby(certain, key=_rank):
        undecided += _join_uncontested(groups, list(equals), partners)
    doubts = [replace(match, doubt=_FITS_SEVERAL) for match in undecided]
    doubts += [match for match in ordered if match.doubt]
    return Grouping(groups.as_ids(), _worth_asking(groups, doubts))


def _rank(match: Match) -> tuple[bool, tuple[float, ...]]:
    return not match.is_former, match.strength


@dataclass(slots=True, eq=False)
class _Group:
    ids: list[str]
    # Those that have a listed record in it.
    sources: set[int] = field(default_factory=set)
    # The ids that a person has kept out of it.
    refused: set[str] = field(default_factory=set)


class _Groups:
    """The groups so far.

    Within a group, the profiles that agree with each other form a core. A group has several cores where a person has
    joined what does not agree, or a source has moved its show. A newcomer has to agree with all of one core.
    """

    def __init__(self, profiles: Sequence[Profile], matches: Sequence[Match], places: PlaceAnswers) -> None:
        self._places = places
        self.profiles = {profile.id: profile for profile in profiles}
        self.group_of = {profile.id: _Group([profile.id]) for profile in profiles}
        for profile in profiles:
            if profile.is_listed:
                self.group_of[profile.id].sources.add(profile.source)
        self.core_of = {profile.id: [profile.id] for profile in profiles}
        # For each profile, the others that it matches where one of the two has no time.
        self.of_its_day: dict[str, set[str]] = defaultdict(set)
        for match in matches:
            if match.lacks_time and not match.doubt and not match.is_former:
                self.of_its_day[match.one].add(match.other)
                self.of_its_day[match.other].add(match.one)
        self._agreed: dict[tuple[object, ...], bool] = {}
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
        """Return whether neither an answer nor a common source keeps the groups of two profiles apart."""
        mine = self.group_of[one]
        theirs = self.group_of[other]
        return mine is theirs or (mine.sources.isdisjoint(theirs.sources) and mine.refused.isdisjoint(theirs.ids))

    def agree(self, one: str, other: str, witnesses: Sequence[str] = ()) -> bool:
        """Return whether all in the core of one profile is the same as all in that of another, or is shown to be."""
        mine = self.core_of[one]
        theirs = self.core_of[other]
        if mine is theirs:
            return True
        # A core only grows at its end, so its first id and its size name it.
        key = (mine[0], len(mine), theirs[0], len(theirs), *witnesses)
        if key not in self._agreed:
            third = (*witnesses, *mine, *theirs)
            matches = (self.match(*pair) for pair in product(mine, theirs))
            self._agreed[key] = all(match and self._is_settled(match, third) for match in matches)
        return self._agreed[key]

    def _is_settled(self, match: Match, witnesses: Sequence[str]) -> bool:
        return not match.doubt or any(self._settles(witness, match) for witness in witnesses)

    def _settles(self, witness: str, doubt: Match) -> bool:
        """Return whether a third profile is the same as both, and so shows that a doubt is only about wording."""
        if witness in (doubt.one, doubt.other):
            return False
        matches = [self.match(witness, id) for id in (doubt.one, doubt.other)]
        if not all(match and not match.doubt and not match.is_former for match in matches):
            return False
        if doubt.needs is Witness.NAMING_BOTH_PLACES:
            return names_both_places(self.profiles[witness], self.profiles[doubt.one], self.profiles[doubt.other])
        return doubt.needs is Witness.ANY

    def may_be_same(self, one: str, other: str) -> bool:
        return all(self.match(*pair) for pair in product(self.core_of[one], self.core_of[other]))

    def match(self, one: str, other: str) -> Match | None:
        pair = (min(one, other), max(one, other))
        if pair not in self._matches:
            self._matches[pair] = match_of(self.profiles[pair[0]], self.profiles[pair[1]], self._places)
        return self._matches[pair]

    def as_ids(self) -> list[list[str]]:
        return sorted(sorted(group.ids) for group in set(self.group_of.values()))


def _join_uncontested(groups: _Groups, matches: Sequence[Match], partners: dict[str, set[str]]) -> list[Match]:
    """Follow matches of one strength, and return those that have a rival that is no weaker.

    `partners` has for each profile the others that it has matched so far, and gains these.
    """
    possible = [match for match in matches if _is_possible(groups, match)]
    for match in possible:
        partners[match.one].add(match.other)
        partners[match.other].add(match.one)
    rivals = _Rivals(groups, partners)
    contested = {
        match for match in possible if rivals.exist(match.one, match.other) or rivals.exist(match.other, match.one)
    }
    for match in possible:
        if match not in contested and _is_possible(groups, match):
            groups.join(match)
    return [match for match in possible if match in contested]


def _is_possible(groups: _Groups, match: Match) -> bool:
    if groups.core_of[match.one] is groups.core_of[match.other] or not groups.is_allowed(match.one, match.other):
        return False
    return match.is_former or groups.agree(match.one, match.other)


class _Rivals:
    """Tells whether a profile might go with something other than its partner. It holds while no group changes."""

    def __init__(self, groups: _Groups, partners: dict[str, set[str]]) -> None:
        self._groups = groups
        self._partners = partners
        # Without these, an event of many sources would take the cube of their number.
        self._choices: dict[str, set[str]] = {}
        self._companions: dict[str, set[str]] = defaultdict(set)

    def exist(self, id: str, partner: str) -> bool:
        groups = self._groups
        if id not in self._choices:
            self._choices[id] = self._open_to(id, self._partners)
        rivals = self._choices[id] - self._companions[partner]
        # A closer title or place does not tell a matinee from an evening show.
        if partner in groups.of_its_day.get(id, ()):
            of_its_day = self._open_to(id, groups.of_its_day) - self._companions[partner]
            rivals |= {
                each for each in of_its_day if _is_other_showing(groups.profiles[each], groups.profiles[partner])
            }
        for rival in rivals:
            is_allowed = groups.is_allowed(rival, partner)
            if _is_twin(groups.profiles[rival], groups.profiles[partner]) or (
                is_allowed and groups.agree(rival, partner)
            ):
                self._companions[partner].add(rival)
            elif not (is_allowed and groups.agree(rival, partner, witnesses=groups.core_of[id])):
                return True
        return False

    def _open_to(self, id: str, partners: dict[str, set[str]]) -> set[str]:
        groups = self._groups
        others = {other for member in groups.core_of[id] for other in partners.get(member, ())}
        return {
            each for each in others if groups.group_of[each] is not groups.group_of[id] and groups.is_allowed(id, each)
        }


def _is_other_showing(one: Profile, other: Profile) -> bool:
    return one.is_listed and compare_times(one.showings, other.showings) <= TimeLikeness.HOURS_APART


def _is_twin(one: Profile, other: Profile) -> bool:
    """Return whether a source has one row twice, so that it does not matter which is taken."""
    return one.source == other.source and replace(one, id=other.id) == other


def _worth_asking(groups: _Groups, doubts: Iterable[Match]) -> list[Match]:
    """Keep the first doubt between two groups that could be one."""
    by_groups: dict[frozenset[_Group], Match] = {}
    for doubt in doubts:
        pair = frozenset((groups.group_of[doubt.one], groups.group_of[doubt.other]))
        are_listed = groups.profiles[doubt.one].is_listed and groups.profiles[doubt.other].is_listed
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
