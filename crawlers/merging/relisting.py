"""Recognises a show that its source has moved by dropping it and listing it anew, under another link.

The crawler then has two records. They are one show if the first left well before its day, and the second came in its
place with the same title.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from crawlers.exports.records import timestamp
from crawlers.merging.places import PlaceLikeness, compare_places
from crawlers.merging.profiles import Profile
from crawlers.merging.title_parts import are_common, read_title

SECONDS_OF_A_DAY = 24 * 60 * 60


def find_relistings(profiles: Sequence[Profile]) -> Iterator[tuple[Profile, Profile]]:
    """Pair each record that was dropped with those that may have taken its place."""
    dropped = defaultdict(list)
    for profile in profiles:
        for key in _keys_of_leaving(profile):
            dropped[key].append(profile)
    if not dropped:
        return
    for new in profiles:
        for key in _keys_of_coming(new):
            yield from ((old, new) for old in dropped[key] if _takes_the_place_of(new, old))


def with_predecessors(profiles: Sequence[Profile]) -> list[Profile]:
    """Let each profile remember what those said whose place it took, as if its source had edited it."""
    moved: dict[str, Profile] = {}
    for old, new in sorted(find_relistings(profiles), key=lambda pair: pair[1].came_at):
        former = (*new.former, old, *moved.get(old.id, old).former)
        moved_at = max(new.moved_at, timestamp(datetime.fromtimestamp(new.came_at, UTC)))
        moved[new.id] = replace(new, former=former, moved_at=moved_at)
    return [moved.get(profile.id, profile) for profile in profiles]


def relisting_keys(profile: Profile, of_partners: bool = False) -> set[str]:
    """Give the keys by which a profile is found, or by which it finds others.

    The two differ, so that the many dates of a series, which come together, do not all find each other.
    """
    coming = "came"
    leaving = "left"
    if of_partners:
        coming, leaving = leaving, coming
    keys = {f"{coming} {key}" for key in _keys_of_coming(profile)}
    return keys | {f"{leaving} {key}" for key in _keys_of_leaving(profile)}


def _keys_of_coming(profile: Profile) -> list[str]:
    return _keys(profile, [profile.came_at])


def _keys_of_leaving(profile: Profile) -> list[str]:
    if not profile.dropped:
        return []
    return _keys(profile, [profile.dropped.found_at + days * SECONDS_OF_A_DAY for days in (-1, 0, 1)])


def _keys(profile: Profile, moments: Sequence[float]) -> list[str]:
    if profile.story or not profile.showings:
        return []
    title = " ".join(read_title(profile.title).words)
    return [f"{profile.source} {moment // SECONDS_OF_A_DAY} {title}" for moment in moments if title]


def _takes_the_place_of(new: Profile, old: Profile) -> bool:
    assert old.dropped
    # A run takes a while, so the new one came with whichever run is nearer.
    is_from_later_run = new.came_at > (old.dropped.last_seen + old.dropped.found_at) / 2
    is_in_time = new.came_at <= old.dropped.found_at + SECONDS_OF_A_DAY
    if not (is_from_later_run and is_in_time) or new.id == old.id:
        return False
    has_same_day = new.day == old.day
    # With one link or none, the crawler or a person has already told a move from the next date of a series.
    if new.link == old.link and not has_same_day:
        return False
    has_same_venue = compare_places(new.read_place(), old.read_place()) > PlaceLikeness.OTHER_VENUE
    # An open mic has many days and many venues, and a tour has another venue on each day.
    if are_common(read_title(new.title).words):
        return has_same_day and has_same_venue
    return has_same_day or has_same_venue
