"""Tells how alike two titles are.

What counts is not how many letters they share, but whether the words that only one has stand in parts of their own,
and what those parts are.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from crawlers.merging import vocabulary as known
from crawlers.merging.title_parts import (
    SHORTEST_IN_A_COMPOUND,
    YEAR,
    PartRole,
    Title,
    TitlePart,
    are_common,
    is_common_word,
    is_number,
    says_tour,
)
from crawlers.merging.words import LETTERS_FOR_A_TYPO, sound_of, words_found

# A number below this at the end of a name makes a sequel of it, and a higher one counts editions.
FIRST_EDITION = 10
# Two titles that each have words of their own are similar if they share this much of the longer.
SIMILAR_SHARE = 0.65
# One letter makes another name of a name that is shorter than this.
LETTERS_OF_A_SURE_NAME = 7
NAMES_OF_A_LONG_TITLE = 3
LONGEST_PREPOSITION = 2
_SHORTEST_ENDING = 7


class TitleLikeness(IntEnum):
    # They cannot be the same, whatever else agrees: part 1 and part 2.
    OPPOSED = auto()
    UNLIKE = auto()
    # Worth a question.
    SIMILAR = auto()
    # One name runs on in the other, which is enough at one place and about one time.
    CONTAINED = auto()
    # Enough at one place.
    LIKELY = auto()
    # One name, with more or less around it.
    SAME_NAME = auto()
    EQUAL = auto()


class TitleComparison(NamedTuple):
    likeness: TitleLikeness
    # Whether they share only words such as "Open Mic".
    is_common: bool = False


_LEADING = {PartRole.NAME, PartRole.COMPANY, PartRole.TOUR, PartRole.PRESENTER}
_OFTEN_LEFT_OUT = {PartRole.SUPPORT, PartRole.TOUR, PartRole.PRESENTER}


def compare_titles(one: Title, other: Title, place_words: Collection[str] = ()) -> TitleComparison:
    """Compare two titles. Either may have `place_words` that the other lacks."""
    comparison = _compare_words(one, other, place_words)
    if one.hours and other.hours and one.hours.isdisjoint(other.hours):
        return comparison._replace(likeness=min(comparison.likeness, TitleLikeness.SIMILAR))
    return comparison


def _compare_words(one: Title, other: Title, place_words: Collection[str]) -> TitleComparison:
    if not one.words or not other.words:
        return TitleComparison(TitleLikeness.UNLIKE)
    if "".join(one.words) == "".join(other.words) and one.is_repertoire == other.is_repertoire:
        return TitleComparison(TitleLikeness.EQUAL, are_common(one.words) or are_common(other.words))
    # Most pairs that share a key end here.
    if not (one.stub or other.stub or words_found(one.words, other.words)):
        return TitleComparison(TitleLikeness.UNLIKE)
    first = _ComparedTitle(one, other, place_words)
    second = _ComparedTitle(other, one, place_words)
    if not first.shared or not second.shared:
        return TitleComparison(TitleLikeness.UNLIKE)
    is_common = first.shares_common_words or second.shares_common_words
    likeness = min(_likeness_of_parts(first, second, is_common), _limit(first, second), _limit(second, first))
    return TitleComparison(likeness, is_common)


class _ComparedTitle:
    """A title, as far as another has its words."""

    def __init__(self, title: Title, other: Title, place_words: Collection[str]) -> None:
        self.title = title
        self.shared = words_found(title.words, other.words)
        if other.stub and other.stub not in title.words:
            self.shared.update([word for word in title.words if word.startswith(other.stub)][:1])
        self.is_cut = title.is_cut
        if title.stub not in ("", *other.words) and any(word.startswith(title.stub) for word in other.words):
            self.shared.add(title.stub)
            self.is_cut = True
        self._place_words = {*place_words, *self._prepositions(place_words)}
        self.shares_common_words = are_common([word for word in title.words if word in self.shared])
        self.shared_names = [word for word in title.names if word in self.shared]
        self.own_names = self.own(title.names)
        # The roles of the parts that the other title has whole, and the parts of which it has some words.
        self.whole: set[PartRole] = set()
        self.mixed: list[TitlePart] = []
        # The roles of the parts that it lacks, though sources seldom leave them out.
        self.unexplained: set[PartRole] = set()
        # Unlike "Fresh Voices: Moths", "Ivy - Moths" may be an act and its album.
        self.may_begin_with_act = False
        # The parts that tell what the event is, unlike the name of a tour or of a support act.
        self.main_parts: list[TitlePart] = []
        for part in title.parts:
            self._sort(part)
        self.own_words = [word for part in self.main_parts for word in self.own(part.words)]

    def own(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word not in self.shared and word not in self._place_words]

    def has_shared(self, part: TitlePart) -> bool:
        return not self.shared.isdisjoint(part.names)

    def _prepositions(self, place_words: Collection[str]) -> Iterator[str]:
        """Give what may be the word for "at", in whichever language."""
        for word, after in pairwise(self.title.words):
            is_before_place = after in place_words and after not in self.shared
            if is_before_place and word.isalpha() and len(word) <= LONGEST_PREPOSITION:
                yield word

    def _sort(self, part: TitlePart) -> None:
        own = self.own(part.names)
        if self.has_shared(part) and own:
            self.mixed.append(part)
        elif self.has_shared(part):
            self.whole.add(part.role)
        comes_first = not self.whole and not self.mixed
        is_added_tour = part.role is PartRole.TOUR and not self.has_shared(part) and not comes_first
        if part.role is not PartRole.SUPPORT and not is_added_tour:
            self.main_parts.append(part)
        is_a_label = comes_first and are_common(own) and not self.shares_common_words
        if own and part.role not in _OFTEN_LEFT_OUT and not is_a_label:
            if comes_first:
                self.unexplained.add(PartRole.SERIES)
                self.may_begin_with_act |= not part.has_colon
            else:
                self.unexplained.add(part.role)


def _likeness_of_parts(first: _ComparedTitle, second: _ComparedTitle, is_common: bool) -> TitleLikeness:
    if not first.own_names and not second.own_names and not _is_imitation(first, second):
        return TitleLikeness.EQUAL
    if first.whole and second.whole:
        return _likeness_of_whole_parts(first, second, is_common)
    for short, long in ((first, second), (second, first)):
        if short.whole & _LEADING and short.unexplained <= {PartRole.ASIDE, PartRole.SERIES} and long.mixed:
            return _likeness_within_a_part(short, long, is_common)
    most_names = max(len(side.shared_names) + len(side.own_names) for side in (first, second))
    if not is_common and min(len(first.shared_names), len(second.shared_names)) >= SIMILAR_SHARE * most_names:
        return TitleLikeness.SIMILAR
    return TitleLikeness.UNLIKE


def _is_imitation(first: _ComparedTitle, second: _ComparedTitle) -> bool:
    """Return whether one title has only as its repertoire what the other has as its act: "The Songs of Moths"."""
    return (first.whole == {PartRole.REPERTOIRE}) != (second.whole == {PartRole.REPERTOIRE})


def _likeness_of_whole_parts(first: _ComparedTitle, second: _ComparedTitle, is_common: bool) -> TitleLikeness:
    """Judge titles that have a part in common, such as "Moths + support" and "Moths: Night Songs"."""
    roles = first.whole | second.whole
    both_say_more = bool(first.own_names and second.own_names)
    # Two shows may have one presenter, one support act, or tours of one name.
    if roles.isdisjoint(_LEADING | {PartRole.REPERTOIRE}) or (both_say_more and PartRole.NAME not in roles):
        return TitleLikeness.UNLIKE
    both_lead = bool(first.whole & _LEADING and second.whole & _LEADING)
    if first.unexplained and second.unexplained:
        if is_common or not both_lead:
            return TitleLikeness.UNLIKE
        # An act with two descriptions of one kind looks just like two events of a series.
        if first.unexplained & second.unexplained or first.may_begin_with_act or second.may_begin_with_act:
            return TitleLikeness.SIMILAR
        return TitleLikeness.LIKELY
    if _is_imitation(first, second) or (both_say_more and not both_lead):
        return TitleLikeness.SIMILAR
    is_festival_alone = any(
        side.title.names[-1] in known.FESTIVALS and not side.own_names for side in (first, second) if side.title.names
    )
    if is_festival_alone and not (first.unexplained | second.unexplained) <= {PartRole.SERIES, PartRole.ASIDE}:
        return TitleLikeness.SIMILAR
    if is_common or not both_lead or any(part.role is PartRole.COMPANY for part in first.mixed + second.mixed):
        return TitleLikeness.LIKELY
    return TitleLikeness.SAME_NAME


def _likeness_within_a_part(short: _ComparedTitle, long: _ComparedTitle, is_common: bool) -> TitleLikeness:
    """Judge a name that runs on in the other title. "Moths Night Songs Tour" is "Moths", but "Killer Moths" is not."""
    part = long.mixed[0]
    extra = long.own(part.names)
    if is_common and known.OCCASIONS.issuperset(extra):
        return TitleLikeness.LIKELY
    # One word before a long name is a label, such as "Tickets".
    if extra == [part.names[0]] and len(part.names) > NAMES_OF_A_LONG_TITLE and not is_common:
        return TitleLikeness.CONTAINED
    # "Ibsen's Ghosts" is "Ghosts".
    if tuple(extra) == part.names[: len(extra)] and extra[-1] in long.title.owners and not is_common:
        return TitleLikeness.CONTAINED
    # A council's agenda may call the "Committee on Housing and Land" just "Housing".
    if part.names[0] == extra[0] and extra[0] in known.BODIES and part.names[1] in long.shared:
        return TitleLikeness.CONTAINED
    if part.names[0] in extra:
        return TitleLikeness.SIMILAR
    if short.is_cut and len(short.shared_names) > 1:
        return TitleLikeness.SAME_NAME
    name = part.names[: part.names.index(extra[0])]
    if is_common or not long.shared.isdisjoint(part.names[len(name) :]):
        return TitleLikeness.SIMILAR
    if says_tour(part.words):
        return TitleLikeness.SAME_NAME
    if extra[-1] in known.THEMES:
        return TitleLikeness.SIMILAR
    # Several words are an album's name, but a single one may say in an unknown language that it is an afterparty.
    is_sure_name = len(name) > 1 or len(name[0]) >= LETTERS_OF_A_SURE_NAME
    if (is_sure_name and len(extra) > 1) or part.role is PartRole.TOUR:
        return TitleLikeness.LIKELY
    if len("".join(name)) >= LETTERS_FOR_A_TYPO:
        return TitleLikeness.CONTAINED
    return TitleLikeness.SIMILAR


def _limit(side: _ComparedTitle, other: _ComparedTitle) -> TitleLikeness:
    """Give the most that two titles can be alike, in view of single words that only the first has."""
    numbers = _own_numbers(side)
    others = _own_numbers(other)
    years = {number for number in numbers if YEAR.fullmatch(number)}
    other_years = {number for number in others if YEAR.fullmatch(number)}
    if (years and other_years) or (numbers - years and others - other_years):
        return TitleLikeness.OPPOSED
    if any(_own_kinds(side, other, kinds) and _own_kinds(other, side, kinds) for kinds in known.ALTERNATIVES):
        return TitleLikeness.OPPOSED
    if _is_extra(side) and known.EXTRAS.isdisjoint(_with_phrases(other.title.words)):
        return TitleLikeness.OPPOSED
    side_events = _own_kinds(side, other, known.SIDE_EVENTS)
    if side_events == {"tribute"} and _describes_a_tribute(side):
        return TitleLikeness.SAME_NAME
    if side_events:
        return TitleLikeness.OPPOSED
    if _own_kinds(side, other, known.QUALIFIERS) or not numbers.isdisjoint(_sequel_numbers(side)):
        return TitleLikeness.SIMILAR
    if _names_an_audience(side, other):
        return TitleLikeness.SIMILAR
    return min(_limit_of_bodies(side, other), _limit_by_spelling(side, other))


def _limit_of_bodies(side: _ComparedTitle, other: _ComparedTitle) -> TitleLikeness:
    """Take each word of a committee's name seriously, since the next committee's may differ in just that."""
    if other.is_cut or not _names_a_body(side.shared):
        return TitleLikeness.EQUAL
    if side.mixed or PartRole.COMPANY in side.unexplained or _names_a_body(side.own_names):
        return TitleLikeness.SIMILAR
    if PartRole.NAME in side.unexplained:
        return TitleLikeness.CONTAINED
    return TitleLikeness.EQUAL


def _names_a_body(words: Iterable[str]) -> bool:
    return any(word.endswith(known.BODIES) for word in words)


def _limit_by_spelling(side: _ComparedTitle, other: _ComparedTitle) -> TitleLikeness:
    """Distrust a short name that is spelt differently. Letters are swapped by mistake, but "Hamnet" is not "Hamlet"."""
    name = "".join(side.shared_names)
    other_name = "".join(other.shared_names)
    # "Aliens" is not "Alien".
    if len(side.title.names) == len(other.title.names) == 1 and name == f"{other_name}s":
        return TitleLikeness.SIMILAR
    if len(name) >= LETTERS_OF_A_SURE_NAME or sound_of(name) == sound_of(other_name):
        return TitleLikeness.EQUAL
    if not set(side.shared_names).isdisjoint(other.title.words):
        return TitleLikeness.EQUAL
    if len(name) == len(other_name) and sorted(name) != sorted(other_name):
        return TitleLikeness.SIMILAR
    return TitleLikeness.LIKELY


def _own_numbers(side: _ComparedTitle) -> set[str]:
    return {word for part in _counted_parts(side) for word in part.words if is_number(word)} - side.shared


def _sequel_numbers(side: _ComparedTitle) -> Iterator[str]:
    for part in _counted_parts(side):
        last = part.words[-1]
        if not known.INSTALMENTS.isdisjoint(part.words):
            yield from part.words
        elif not last.isdigit() or int(last) < FIRST_EDITION:
            yield last


def _counted_parts(side: _ComparedTitle) -> Iterator[TitlePart]:
    """Give the parts whose numbers are those of the event, unlike that in "Fresh Voices 7: Moths"."""
    for part in side.main_parts:
        is_of_event = side.has_shared(part) or not side.own(part.names) or not known.INSTALMENTS.isdisjoint(part.words)
        if is_of_event and part.role is not PartRole.PLACE:
            yield part


def _names_an_audience(side: _ComparedTitle, other: _ComparedTitle) -> bool:
    """Return whether only this title says for whom the event is. "Baby Come Back" is an album."""
    for part in side.main_parts:
        own = side.own(part.names)
        kinds = _kinds_in(own, known.AUDIENCES)
        is_a_name = part not in side.mixed and sum(not is_common_word(word) for word in own) > 1
        if kinds and not is_a_name and not kinds <= _kinds_in(other.title.words, known.AUDIENCES):
            return True
    return False


def _is_extra(side: _ComparedTitle) -> bool:
    return not known.EXTRAS.isdisjoint(_with_phrases(side.own(side.title.words)))


def _describes_a_tribute(side: _ComparedTitle) -> bool:
    """Return whether a title names a band, and then whom it plays: "Mothlike, a tribute to Moths"."""
    name, *rest = side.title.parts
    tribute = known.SIDE_EVENTS["tribute"]
    if not name.names or not side.shared.issuperset(name.names) or not tribute.isdisjoint(name.words):
        return False
    described = [part for part in rest if not tribute.isdisjoint(part.words) and not side.has_shared(part)]
    return any(not are_common([word for word in part.names if word not in tribute]) for part in described)


def _own_kinds(side: _ComparedTitle, other: _ComparedTitle, kinds: Mapping[str, frozenset[str]]) -> set[str]:
    own = _kinds_in(side.own_words, kinds)
    if not own:
        return own
    return own - _kinds_in(other.title.words, kinds)


def _kinds_in(words: Collection[str], kinds: Mapping[str, frozenset[str]]) -> set[str]:
    phrases = _with_phrases(words)
    return {kind for kind, its_words in kinds.items() if not its_words.isdisjoint(phrases)}


def _with_phrases(words: Collection[str]) -> list[str]:
    """Add each two words as one, and what may be the first or the last word of a compound."""
    phrases = [*words, *map("".join, pairwise(words))]
    for word in words:
        for size in range(_SHORTEST_ENDING, len(word) - SHORTEST_IN_A_COMPOUND):
            phrases += (word[:size], word[-size:])
    return phrases
