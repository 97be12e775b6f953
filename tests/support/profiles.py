"""Profiles for the tests of merging, made from a few words."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from crawlers.exports.records import ExportedRecord
from crawlers.merging.grouping import Grouping, PairAnswer, group_profiles
from crawlers.merging.matching import find_matches
from crawlers.merging.profiles import Profile, ProfileSource, profile_of, revised

NOW = datetime(2027, 1, 2, tzinfo=UTC)
_TYPES = {"date": "date", "time": "time", "doors": "time", "start": "datetime", "tickets": "link"}
_USUAL = {"date": "2027-01-16", "time": "20:00", "location": "Roxy"}


def profile(id: str, /, title: str | None = "The Lanterns", **fields: str | None) -> Profile:
    """Make a profile whose source is the first letter of its id. A field that is None is left out."""
    link = fields.pop("link", None)
    zone = fields.pop("zone", None) or "Europe/Amsterdam"
    state = fields.pop("state", None) or "listed"
    source = ProfileSource(ord(id[0]), fields.pop("source", None) or id[0], fields.pop("url", None) or "")
    text = {name: value for name, value in ({"title": title} | _USUAL | fields).items() if value is not None}
    types = {name: _TYPES.get(name, "text") for name in text}
    many = [name for name, value in text.items() if "\n" in value]
    return profile_of(ExportedRecord(id, link, None, state, NOW, NOW, NOW, text, text, types, zone, many=many), source)


def changed(old: Profile, new: Profile, at: datetime = NOW) -> Profile:
    return revised(old, replace(new, id=old.id, source=old.source), at)


def grouped(profiles: Iterable[Profile], *answers: PairAnswer) -> Grouping:
    profiles = list(profiles)
    return group_profiles(profiles, find_matches(profiles, profiles), answers)


def verdict(one: Profile, other: Profile) -> str:
    grouping = grouped([one, other])
    if len(grouping.groups) == 1:
        return "same"
    if grouping.doubts:
        return "doubt"
    return "apart"
