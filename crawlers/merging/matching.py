"""Compares profiles in pairs: which to compare, and what their titles, times, places and links say together."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from crawlers.merging.places import (
    NO_PLACE_ANSWERS,
    PlaceAnswers,
    PlaceLikeness,
    compare_places,
    pair_of_names,
    read_place,
)
from crawlers.merging.profiles import Profile
from crawlers.merging.relisting import find_relistings
from crawlers.merging.stories import keyed_headline_words, story_keys, story_likeness
from crawlers.merging.times import EVENING_BEGINS, TimeLikeness, compare_times, in_words
from crawlers.merging.title_parts import Title, is_common_word, read_title
from crawlers.merging.titles import TitleComparison, TitleLikeness, compare_titles
from crawlers.merging.vocabulary import MATINEES, OCCASIONS
from crawlers.merging.words import in_latin, sound_of, words_in

KEY_LETTERS = 4
MOST_KEYED_WORDS = 6
MOST_KEYED_PARTS = 3
MOST_KEYED_DATES = 6
# A key that more profiles have says too little, and they are compared only if they have more in common.
CROWD = 24
CROWD_OF_STORIES = 200
# Without a date, or of common words and without a place, only a title with so many names is worth a question.
NAMES_OF_A_TELLING_TITLE = 3

_PLACES_IN_DOUBT = (PlaceLikeness.OTHER_VENUE, PlaceLikeness.OTHER_HALL, PlaceLikeness.AKIN)


class Witness(Enum):
    ANY = auto()
    NAMING_BOTH_PLACES = auto()


@dataclass(frozen=True, slots=True)
class Match:
    """Two profiles that are the same thing, or may be."""

    one: str
    other: str
    # Why it is not certain, as a sentence. Blank if it is.
    doubt: str = ""
    # Of two matches that exclude each other, the stronger counts.
    strength: tuple[float, ...] = ()
    # Whether it rests on what a source no longer says.
    is_former: bool = False
    # Whether one has no time, and so may fit other showings of that day as well.
    lacks_time: bool = False
    # What third profile would settle the doubt, by being the same as both.
    needs: Witness | None = None


def find_matches(
    profiles: Iterable[Profile], among: Iterable[Profile], places: PlaceAnswers = NO_PLACE_ANSWERS
) -> set[Match]:
    """Compare each of `profiles` with those of `among`, which may include them. The lower id comes first."""
    own = {profile.id: profile for profile in profiles}
    everything = {profile.id: profile for profile in among} | own
    by_key = defaultdict(list)
    for profile in everything.values():
        for key in keys_of(profile):
            by_key[key].append(profile)
    compared = set()
    matches = set()
    for sharing in by_key.values():
        if len(sharing) < 2 or not any(profile.id in own for profile in sharing):
            continue
        for one, other in _pairs_among(sharing):
            pair = (one.id, other.id)
            if pair not in compared and (one.id in own or other.id in own):
                compared.add(pair)
                matches.add(match_of(one, other, places))
    for old, new in find_relistings(list(everything.values())):
        if old.id in own or new.id in own:
            matches.add(_match_of_relisting(old, new))
    return {match for match in matches if match}


def _match_of_relisting(old: Profile, new: Profile) -> Match:
    """It is weaker than any other, and the first to come goes first. Only those of one run are rivals."""
    assert old.dropped
    one, other = sorted((old.id, new.id))
    delay = max(new.came_at - old.dropped.found_at, 0)
    return Match(one, other, strength=(-math.inf, -delay, old.dropped.found_at), is_former=True)


# A batch asks for them to load its neighbours, and again in each round of comparing.
@lru_cache(maxsize=2048)
def keys_of(profile: Profile) -> set[str]:
    """Give the keys by which a profile is found. Two profiles are compared only if they share one."""
    keys = {f"reference {reference}" for reference in profile.references}
    if profile.story:
        return keys | story_keys(profile.story)
    for statement in (profile, *profile.former):
        title = read_title(statement.title)
        if not statement.showings:
            if len(title.names) >= NAMES_OF_A_TELLING_TITLE:
                keys.add(" ".join(sorted(title.words)))
            continue
        words = _key_words(title)
        if statement.subtitle:
            words.update(word[:KEY_LETTERS] for word in map(sound_of, read_title(statement.subtitle).names[:1]))
        # At one venue, titles are compared however they are misspelt.
        words.update(f"at {sound_of(word)}" for word in statement.read_place().proper_name[:1])
        # Two lists of dates end alike more often than they begin alike.
        showings = (statement.showings[0], *statement.showings[-MOST_KEYED_DATES:])
        days = {day for showing in showings for day in showing.key_days}
        keys.update(f"{day} {word}" for day in days for word in words)
    return keys


def _key_words(title: Title) -> set[str]:
    """Give the beginnings of a title's names."""
    if not title.words:
        return set()
    telling = [word for word in title.names if not is_common_word(word)][:MOST_KEYED_WORDS]
    keys = {sound_of(word)[:KEY_LETTERS] for word in telling}
    for part in [part for part in title.parts if part.names][:MOST_KEYED_PARTS] or title.parts[:1]:
        names = part.names or part.words
        # These find a name that is written without its spaces, or with a typing error at one end.
        run_together = sound_of("".join(names))
        keys.update((run_together[:KEY_LETTERS], f"-{run_together[-KEY_LETTERS:]}"))
        if len(run_together) < 2 * KEY_LETTERS:
            keys.add("".join(sorted(run_together)))
        if all(map(is_common_word, names)):
            keys.add(sound_of("".join(sorted(set(names) - OCCASIONS))))
    keys.add(sound_of("".join(title.words))[:KEY_LETTERS])
    return keys


def _pairs_among(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    """Pair the profiles of different sources that share a key."""
    for block in _uncrowded(profiles):
        by_source = defaultdict(list)
        for profile in block:
            by_source[profile.source].append(profile)
        earlier: list[Profile] = []
        for of_source in by_source.values():
            for one, other in product(earlier, of_source):
                if one.id < other.id:
                    yield one, other
                else:
                    yield other, one
            earlier += of_source


def _uncrowded(profiles: Sequence[Profile]) -> Iterable[Sequence[Profile]]:
    """Divide a crowd by all else that its profiles say, so that the pairs are not the square of their number."""
    are_stories = all(profile.story for profile in profiles)
    if len(profiles) <= (CROWD_OF_STORIES if are_stories else CROWD):
        return [profiles]
    by_word = defaultdict(list)
    if are_stories:
        for profile in profiles:
            for word in keyed_headline_words(profile.story):
                by_word[word].append(profile)
        return by_word.values()
    by_all = defaultdict(list)
    for profile in profiles:
        words = set(words_in(in_latin(" ".join(profile.hints))))
        for statement in (profile, *profile.former):
            title = read_title(statement.title)
            place = statement.read_place().words
            words.update(place, title.words, ["".join(title.names)], [f"{word} {statement.start}" for word in place])
        for word in words:
            by_word[word].append(profile)
        title = read_title(profile.title)
        where = profile.read_place().venue or profile.place
        if not where and all(map(is_common_word, title.words)):
            continue
        by_all[title.words, profile.start, where].append(profile)
    return [block for block in by_word.values() if 1 < len(block) <= CROWD] + list(by_all.values())


def match_of(one: Profile, other: Profile, places: PlaceAnswers = NO_PLACE_ANSWERS) -> Match | None:
    """Compare what two profiles say, and if that does not make them the same, what they said before."""
    if one.story or other.story:
        return _match_of_stories(one, other)
    present = _match_of_statements(one, other, places)
    if (present and not present.doubt) or not (one.former or other.former):
        return present
    formers = []
    for (age, mine), (other_age, theirs) in product(*(enumerate((each, *each.former)) for each in (one, other))):
        match = _match_of_statements(mine, theirs, places)
        if match and not match.doubt:
            formers.append(replace(match, strength=(-age - other_age, *match.strength), is_former=True))
    return max(formers, key=lambda match: match.strength, default=present)


def _match_of_stories(one: Profile, other: Profile) -> Match | None:
    """Compare two profiles of which at least one is a story. Any other record is the same only by its link."""
    likeness = 0.0
    is_linked = not set(one.references).isdisjoint(other.references)
    if is_linked and _compare_titles(one, other).likeness is TitleLikeness.EQUAL:
        likeness = 1
    elif one.story and other.story:
        likeness = story_likeness(one.story, other.story)
    if not likeness:
        return None
    return Match(one.id, other.id, strength=(likeness,))


class _Evidence(NamedTuple):
    title: TitleLikeness
    is_common: bool
    time: TimeLikeness
    place: PlaceLikeness
    is_linked: bool


def _match_of_statements(one: Profile, other: Profile, places: PlaceAnswers) -> Match | None:
    is_linked = not set(one.references).isdisjoint(other.references)
    if not one.showings or not other.showings:
        return _match_without_dates(one, other, is_linked, _compare_places(one, other, places))
    time = compare_times(one.showings, other.showings)
    if time is TimeLikeness.APART:
        return None
    title = _compare_titles(one, other)
    if title.likeness is TitleLikeness.OPPOSED or (title.likeness is TitleLikeness.UNLIKE and not is_linked):
        return None
    if _is_matinee_of(one, other) or _is_matinee_of(other, one):
        return None
    place = _compare_places(one, other, places)
    is_common = title.is_common
    # With no place to go by, "The Night Café + support" is taken for a band.
    if place is PlaceLikeness.UNNAMED and any(read_title(each.title).bills_an_act for each in (one, other)):
        is_common = False
    evidence = _Evidence(title.likeness, is_common, time, place, is_linked)
    doubts = list(_doubts(evidence, one, other))
    if doubts and not _is_worth_asking(evidence, len(doubts), read_title(one.title)):
        return None
    is_like_place = evidence.place >= PlaceLikeness.AKIN
    strength = (
        is_like_place or is_linked,
        time,
        is_linked,
        evidence.place,
        title.likeness,
        one.is_listed + other.is_listed,
    )
    match = Match(one.id, other.id, " ".join(doubts), strength, lacks_time=time is TimeLikeness.ONE_UNTIMED)
    if match.doubt in (_NO_PLACE, _TITLE_NEEDS_PLACE) or (match.doubt == _LIKE_TITLES and is_like_place):
        return replace(match, needs=Witness.ANY)
    if match.doubt == _OTHER_PLACES:
        return replace(match, needs=Witness.NAMING_BOTH_PLACES)
    return match


def names_both_places(witness: Profile, one: Profile, other: Profile) -> bool:
    """Return whether a profile has both of two venues' names in its place, as "Roxy, Oak Lounge" may."""
    words = witness.read_place().words
    names = [each.read_place().proper_name for each in (one, other)]
    return names[0] != names[1] and all(name and words.issuperset(name) for name in names)


_LIKE_TITLES = "The titles are alike, but each may name something else."
_OTHER_PLACES = "They name different places."
_OTHER_HALLS = "They name different halls."
_TITLE_NEEDS_PLACE = "One title says more than the other or is spelt differently, and the place does not settle it."
_NO_PLACE = "Many places have an event of this name, and it is not clear that these are at the same one."


def _doubts(evidence: _Evidence, one: Profile, other: Profile) -> Iterator[str]:
    """Give a sentence for each thing that keeps two profiles from being certainly the same."""
    title, is_common, time, place, is_linked = evidence
    is_same_place = place is PlaceLikeness.SAME or (is_linked and place >= PlaceLikeness.UNNAMED)
    is_like_place = is_same_place or place is PlaceLikeness.AKIN
    is_same_start = time is TimeLikeness.EXACT

    if title <= TitleLikeness.SIMILAR and not (is_linked and is_same_start and title is TitleLikeness.UNLIKE):
        if is_linked:
            yield "They have the same link, but different titles."
        else:
            yield _LIKE_TITLES
    elif title is TitleLikeness.LIKELY and not is_like_place:
        yield _TITLE_NEEDS_PLACE
    elif title is TitleLikeness.CONTAINED and not (is_like_place and time >= TimeLikeness.GAP_BY_NIGHT):
        yield _LIKE_TITLES

    if time is TimeLikeness.SOME_DAYS:
        yield "They have only some of their days in common."
    elif time is TimeLikeness.OTHER_RECKONING and not is_like_place:
        yield "They agree only if one counts the night to the day before, or has the wrong time zone."
    elif time is TimeLikeness.HOURS_APART or (time is TimeLikeness.GAP_BY_DAY and is_common and not is_linked):
        starts = sorted(in_words(each.showings[0]) for each in (one, other))
        yield f"One starts at {starts[0]} and the other at {starts[1]}, so they may be two showings."

    if place is PlaceLikeness.OTHER_HALL and not (is_linked and is_same_start):
        yield _OTHER_HALLS
    elif place <= PlaceLikeness.OTHER_VENUE:
        yield _OTHER_PLACES
    elif is_common and place >= PlaceLikeness.UNNAMED and not is_same_place:
        yield _NO_PLACE


def _is_worth_asking(evidence: _Evidence, doubts: int, wording: Title) -> bool:
    """Leave out the doubts that a person would nearly always answer with "no"."""
    title, is_common, time, place, is_linked = evidence
    if doubts > 1 or place is PlaceLikeness.OTHER_TOWN:
        return False
    if is_linked:
        return True
    if is_common and place is PlaceLikeness.UNNAMED:
        is_long = len(set(wording.names) - OCCASIONS) >= NAMES_OF_A_TELLING_TITLE
        return is_long and title is TitleLikeness.EQUAL and time >= TimeLikeness.SAME_DAYS
    if is_common and place < PlaceLikeness.UNNAMED:
        return False
    if place is PlaceLikeness.OTHER_VENUE:
        return time >= TimeLikeness.ONE_UNTIMED
    if title is TitleLikeness.SIMILAR:
        return time >= TimeLikeness.GAP_BY_NIGHT or (time is TimeLikeness.ONE_UNTIMED and place is PlaceLikeness.SAME)
    return True


def _match_without_dates(one: Profile, other: Profile, is_linked: bool, place: PlaceLikeness) -> Match | None:
    title = _compare_titles(one, other)
    if title.likeness is TitleLikeness.OPPOSED or place <= PlaceLikeness.OTHER_VENUE:
        return None
    strength = (False, 0, is_linked, 0, title.likeness, one.is_listed + other.is_listed)
    if is_linked and title.likeness >= TitleLikeness.LIKELY:
        return Match(one.id, other.id, strength=strength)
    if is_linked and title.likeness is TitleLikeness.SIMILAR:
        return Match(one.id, other.id, "They have the same link or number, but different titles.", strength)
    if title.likeness is TitleLikeness.EQUAL and not title.is_common and not (one.showings or other.showings):
        return Match(one.id, other.id, "They have the same title, but no date or link that would confirm it.", strength)
    return None


def _compare_titles(one: Profile, other: Profile) -> TitleComparison:
    """Compare the titles, and if that settles nothing, each with its subtitle."""
    place_words = one.read_place().written | other.read_place().written
    best = compare_titles(read_title(one.title), read_title(other.title), place_words)
    if best.likeness is TitleLikeness.OPPOSED or (best.likeness >= TitleLikeness.SAME_NAME and not best.is_common):
        return best
    if not one.subtitle and not other.subtitle:
        return best
    fuller = [read_title(f"{each.title} | {each.subtitle}") for each in (one, other)]
    with_subtitles = compare_titles(fuller[0], fuller[1], place_words)
    return max(best, with_subtitles, key=lambda each: (each.likeness, not each.is_common))


def _compare_places(one: Profile, other: Profile, answers: PlaceAnswers) -> PlaceLikeness:
    places = []
    hints = []
    for profile, against in ((one, other), (other, one)):
        title = read_title(profile.title)
        other_words = set(read_title(against.title).words)
        place = profile.read_place()
        # What both have after "at" is part of the name, as in "Murder at the Vicarage".
        names_its_venue = not other_words.issuperset(title.place)
        if not place.venue and names_its_venue and not all(map(is_common_word, title.place)):
            place = read_place(" ".join(title.place), profile.hall, profile.address, profile.town)
        places.append(place)
        own_words = [word for word in title.words if word not in other_words]
        hints.append([*profile.hints, " ".join(own_words), " ".join(title.place)])
    likeness = compare_places(places[0], places[1], hints[0], hints[1])
    if likeness not in _PLACES_IN_DOUBT or pair_of_names(*places) not in answers:
        return likeness
    if answers[pair_of_names(*places)]:
        return PlaceLikeness.SAME
    return PlaceLikeness.OTHER_TOWN


def name_other_places(one: Profile, other: Profile) -> bool:
    """Return whether two profiles are in doubt only for their places, of which a person might say that they are one."""
    match = match_of(one, other)
    if not match or match.doubt not in (_OTHER_PLACES, _OTHER_HALLS, _NO_PLACE):
        return False
    return bool(one.place and other.place) and _compare_places(one, other, NO_PLACE_ANSWERS) in _PLACES_IN_DOUBT


def _is_matinee_of(untimed: Profile, other: Profile) -> bool:
    if untimed.showings[0].start is not None or (other.showings[0].start or 0) < EVENING_BEGINS:
        return False
    words = set(read_title(untimed.title).words).difference(read_title(other.title).words)
    return not words.isdisjoint(MATINEES)
