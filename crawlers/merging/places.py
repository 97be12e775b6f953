"""Tells whether two profiles name one place, however much of hall, venue, street and town each gives."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from types import MappingProxyType

from crawlers.merging import vocabulary as known
from crawlers.merging.words import LETTERS_FOR_A_TYPO, in_latin, sound_of, words_found, words_in

LONGEST_PLACE = 300
# A shorter name would be found inside too many hosts.
SHORTEST_NAME_IN_A_HOST = 4
MOST_WORDS_RUN_TOGETHER = 6
MOST_WORDS_OF_A_TOWN = 2

_SEPARATOR = re.compile(r"[,;:|/()\[\]@\n]|\s-|-\s")
_HOUSE_NUMBER = re.compile(r"\d{1,5}[a-z]?")
_SPELLINGS = (
    known.SYNONYMS
    | known.STREET_SPELLINGS
    | {word: kind for kind, words in (known.VENUE_KINDS | known.HALL_SIZES).items() for word in words}
)
_KINDS = known.VENUE_KINDS.keys() | known.HALLS
_OF_A_HALL = known.HALLS | known.HALL_WORDS | known.HALL_SIZES.keys()

_Name = tuple[str, ...]
# Whether people have said that two places are one, by their `pair_of_names`.
PlaceAnswers = Mapping[frozenset[_Name], bool]
NO_PLACE_ANSWERS: PlaceAnswers = MappingProxyType({})


class PlaceLikeness(IntEnum):
    # Or a person has said that they are different.
    OTHER_TOWN = auto()
    OTHER_VENUE = auto()
    OTHER_HALL = auto()
    # Neither names a place.
    UNNAMED = auto()
    # Nothing speaks against it, as with an address and a venue's name.
    POSSIBLE = auto()
    # One name has a word more: "Roxy Leeds" is the Roxy, but "Old Roxy" may not be.
    AKIN = auto()
    SAME = auto()


@dataclass(frozen=True, slots=True)
class Place:
    # The venue, and then what is named after it, which may be its town or the building that it is in.
    names: tuple[_Name, ...]
    hall: frozenset[str]
    street: _Name
    house_numbers: frozenset[str]
    town: _Name
    # All of its words, in one spelling and as a title would have them.
    words: frozenset[str]
    written: frozenset[str]

    @property
    def venue(self) -> _Name:
        return next(iter(self.names), ())

    @property
    def proper_name(self) -> _Name:
        return _proper(self.venue)

    @property
    def surroundings(self) -> list[_Name]:
        return [name for name in (*self.names[1:], self.town) if name]

    @property
    def outer_words(self) -> set[str]:
        return {word for name in (*self.surroundings, self.street) for word in name if word not in _KINDS}


def compare_places(
    one: Place, other: Place, hints: Iterable[str] = (), other_hints: Iterable[str] = ()
) -> PlaceLikeness:
    """Compare two places. Hints are other texts that may name a profile's venue, such as its source's name."""
    if not one.words and not other.words:
        return PlaceLikeness.UNNAMED
    likeness = _compare_venues(one, other)
    if PlaceLikeness.OTHER_TOWN < likeness < PlaceLikeness.SAME:
        by_hints = max(_by_hints(one, other, hints), _by_hints(other, one, other_hints))
        if likeness is not PlaceLikeness.OTHER_VENUE:
            likeness = max(likeness, by_hints)
        elif by_hints >= PlaceLikeness.AKIN:
            # A venue's site names a hall of its own, or another venue at which it has a show.
            likeness = PlaceLikeness.AKIN
    if _are_other_halls(one, other):
        return min(likeness, PlaceLikeness.OTHER_HALL)
    return likeness


def pair_of_names(one: Place, other: Place) -> frozenset[_Name]:
    """Give what an answer about two places holds for: their venues if only those differ, and else all their words."""
    if one.venue and other.venue and one.venue != other.venue and not _are_other_halls(one, other):
        return frozenset((one.venue, other.venue))
    return frozenset(tuple(sorted(place.words)) for place in (one, other))


def _are_other_halls(one: Place, other: Place) -> bool:
    return not (one.hall <= other.hall or other.hall <= one.hall)


def _compare_venues(one: Place, other: Place) -> PlaceLikeness:
    if one.words == other.words and all(place.venue or place.street or place.hall for place in (one, other)):
        return PlaceLikeness.SAME
    both_have_streets = bool(one.street and other.street)
    is_same_street = both_have_streets and (
        _is_within(one.street, other.street) or _is_within(other.street, one.street)
    )
    is_same_address = is_same_street and not one.house_numbers.isdisjoint(other.house_numbers)
    is_other_town = bool(one.town and other.town) and not words_found(one.town, other.town)
    by_name = _compare_names(one.venue, other.venue, one.outer_words | other.outer_words)
    if is_same_address and by_name is PlaceLikeness.OTHER_VENUE:
        return PlaceLikeness.POSSIBLE
    if is_same_address:
        return PlaceLikeness.SAME
    if by_name >= PlaceLikeness.AKIN:
        # It may be a chain, or the town may have two names.
        if is_other_town or (both_have_streets and not is_same_street) or _are_in_other_towns(one, other):
            return PlaceLikeness.OTHER_VENUE
        return by_name
    if is_other_town:
        return PlaceLikeness.OTHER_TOWN
    if both_have_streets:
        return PlaceLikeness.OTHER_VENUE
    outer_venues = [outer.venue for outer, inner in ((one, other), (other, one)) if _surrounds(outer, inner)]
    # Without a word such as "theatre", what surrounds a venue may be just its town.
    if any(not _KINDS.isdisjoint(venue) for venue in outer_venues):
        return PlaceLikeness.SAME
    # A room that stands alone may be in any venue.
    if outer_venues or (by_name is PlaceLikeness.OTHER_VENUE and _is_a_room(one.venue) != _is_a_room(other.venue)):
        return PlaceLikeness.POSSIBLE
    return by_name


def _compare_names(one: _Name, other: _Name, towns: Collection[str] = ()) -> PlaceLikeness:
    """Compare the names of two venues. Either may have words of `towns` that the other lacks."""
    if not one or not other:
        return PlaceLikeness.POSSIBLE
    if "".join(one) == "".join(other) or _is_shortened(one, other) or _is_shortened(other, one):
        return PlaceLikeness.SAME
    if _is_shortened(one, other[:-1]) or _is_shortened(other, one[:-1]):
        return PlaceLikeness.AKIN
    found = words_found(one, other)
    other_found = words_found(other, one)
    own = set(one).difference(found, towns)
    other_own = set(other).difference(other_found, towns)
    if not found or (found.difference(towns) <= _KINDS and (own or other_own)):
        return PlaceLikeness.OTHER_VENUE
    # "Red Lion" is not "White Lion", but "Poppodium Roxy" may be "Roxy Leeds".
    differ_at_one_end = (one[0] in found) == (other[0] in other_found)
    if (own & _KINDS and other_own & _KINDS) or (own - _KINDS and other_own - _KINDS and differ_at_one_end):
        return PlaceLikeness.OTHER_VENUE
    # "St Mary's" is not "St Mark's".
    stems = {sound_of(word).removesuffix("s") for word in found} ^ {
        sound_of(word).removesuffix("s") for word in other_found
    }
    if len(found) == len(other_found) and any(len(stem) < LETTERS_FOR_A_TYPO for stem in stems):
        return PlaceLikeness.OTHER_VENUE
    if (own | other_own) - _KINDS:
        return PlaceLikeness.AKIN
    return PlaceLikeness.SAME


def _proper(name: _Name) -> _Name:
    return tuple(word for word in name if word not in _KINDS) or name


def _is_shortened(short: _Name, long: _Name) -> bool:
    """Return whether a name of one word is the initials of another, or all of it with its small words."""
    if len(short) > 1 or len(long) < 2:
        return False
    return short[0] == "".join(word[0] for word in long) or _is_run_together(long, short[0])


def _is_run_together(name: _Name, text: str) -> bool:
    """Return whether a text without spaces has a name in it, as "wildatheart" has "wild heart"."""
    sounds = [sound_of(word) for word in name]
    text = sound_of(text)
    if len("".join(sounds)) < SHORTEST_NAME_IN_A_HOST or len(name) > MOST_WORDS_RUN_TOGETHER or sounds[0] not in text:
        return False
    return re.search(".{0,3}".join(sounds), text) is not None or sound_of("".join(name)) in text


def _is_within(name: _Name, words: Sequence[str]) -> bool:
    return bool(name) and words_found(name, words) == set(name)


def _surrounds(outer: Place, inner: Place) -> bool:
    """Return whether one place is what the other names as its building or its town."""
    return any(_is_within(outer.venue, name) for name in inner.surroundings)


def _are_in_other_towns(one: Place, other: Place) -> bool:
    """Return whether each venue is followed by a name that may be that of a town, and that the other lacks."""
    for place, against in ((one, other), (other, one)):
        towns = [name for name in place.surroundings if len(name) <= MOST_WORDS_OF_A_TOWN and _KINDS.isdisjoint(name)]
        if not towns or words_found(towns[0], sorted(against.words)):
            return False
    return True


def _by_hints(place: Place, other: Place, hints: Iterable[str]) -> PlaceLikeness:
    """Tell how well the hints of one profile name the venue of another."""
    if not other.venue or _surrounds(other, place) or _compare_names(place.venue, other.venue) is PlaceLikeness.SAME:
        return PlaceLikeness.POSSIBLE
    return max((_by_hint(other.venue, hint) for hint in hints), default=PlaceLikeness.POSSIBLE)


@lru_cache(maxsize=16384)
def _by_hint(venue: _Name, hint: str) -> PlaceLikeness:
    """A host runs its words together. A town's guide has the town's name, just as "Leeds Library" has."""
    words = [word for word in _words_of(hint) if word not in known.SITE_WORDS]
    said = sound_of("".join(words))
    name = sound_of("".join(_proper(venue)))
    if said == name or _is_within(venue, words) or _is_run_together(venue, "".join(words)):
        return PlaceLikeness.SAME
    if len(said) >= SHORTEST_NAME_IN_A_HOST and name.startswith(said):
        return PlaceLikeness.AKIN
    return PlaceLikeness.POSSIBLE


@lru_cache(maxsize=4096)
def read_place(location: str, hall: str = "", address: str = "", town: str = "") -> Place:
    names = []
    halls = set(_words_of(hall))
    street: _Name = ()
    numbers: frozenset[str] = frozenset()
    pieces = [(piece, False) for piece in _pieces_of(location)] + [(piece, True) for piece in _pieces_of(address)]
    for written, is_address in pieces:
        words = _respelt(written)
        has_number = any(map(_HOUSE_NUMBER.fullmatch, written))
        if not street and has_number and (is_address or _names_a_street(written)):
            venue, street, numbers = _split_address(written)
            # What follows a bare address is its town, and no venue.
            names.append(venue)
        elif not known.FLOORS.isdisjoint(words) and len(words) <= 2:
            continue
        elif _names_a_hall(words):
            halls.update(words)
        elif not known.ONLINE.isdisjoint(words):
            names.append(("online",))
        elif not known.NOWHERE.issuperset(words):
            names.append(words)
    if len(names) > 1 and _is_a_room(names[0]) and not _KINDS.isdisjoint(names[1]):
        halls.update(names.pop(0))
    if names:
        names[0] = _without_hall(names[0], halls)
    town_words = _words_of(town)
    if names and names[0] == town_words:
        names[0] = ()
    every_word = frozenset(word for words in (*names, halls, street, numbers, town_words) for word in words)
    as_written = frozenset(words_in(in_latin(f"{location} {hall} {town}")))
    return Place(tuple(names), _telling_of_hall(halls), street, numbers, town_words, every_word, as_written)


def _pieces_of(text: str) -> list[list[str]]:
    return [words for words in map(words_in, _SEPARATOR.split(in_latin(text[:LONGEST_PLACE]))) if words]


def _words_of(text: str) -> _Name:
    return _respelt(words_in(in_latin(text[:LONGEST_PLACE])))


def _respelt(words: Iterable[str]) -> _Name:
    written = list(words)
    # A last letter is a label, as in "Hall A".
    kept = [word for word in written[:-1] if word not in known.SMALL_WORDS] + written[-1:]
    return tuple(_SPELLINGS.get(word, word).replace("strasse", "str") for word in kept)


def _names_a_hall(words: _Name) -> bool:
    if len(words) == 1 and words[0].endswith(known.HALL_ENDINGS):
        return True
    return all(word in _OF_A_HALL or _is_label(word) for word in words) and not known.HALLS.isdisjoint(words)


def _without_hall(venue: _Name, halls: set[str]) -> _Name:
    """Move "Main Hall" from either end of a venue's name to `halls`."""
    for hall, rest in ((venue[-2:], venue[:-2]), (venue[:2], venue[2:])):
        if rest and hall[0] in known.HALL_SIZES and hall[1] in known.HALLS:
            halls.update(hall)
            return rest
    return venue


def _is_a_room(name: _Name) -> bool:
    words = [word for word in name if not _is_label(word)]
    return bool(words) and (words[-1] in known.ROOMS or words[-1].endswith(known.HALL_ENDINGS))


def _is_label(word: str) -> bool:
    return word.isascii() and (len(word) == 1 or word[0].isdigit())


def _telling_of_hall(words: Collection[str]) -> frozenset[str]:
    """Leave out the word for a hall, which differs by language, unless that is all that there is."""
    return frozenset(word for word in words if word not in known.HALLS) or frozenset(words)


def _names_a_street(words: Sequence[str]) -> bool:
    return any(word in known.STREETS or word.endswith(known.STREET_ENDINGS) for word in words)


def _split_address(words: Sequence[str]) -> tuple[_Name, _Name, frozenset[str]]:
    """Give any venue that stands before the house number, the street's name, and the number."""
    place = next(place for place, word in enumerate(words) if _HOUSE_NUMBER.fullmatch(word))
    venue: Sequence[str] = ()
    street = words[:place]
    if _names_a_street(words[place + 1 :]) or not street:
        venue = words[:place]
        street = words[place + 1 :]
    plain = [_without_ending(word) for word in street if word not in known.STREETS and word not in known.DIRECTIONS]
    return _respelt(venue), _respelt(filter(None, plain)), frozenset([words[place]])


def _without_ending(word: str) -> str:
    return word.removesuffix("strasse").removesuffix("str")
