"""Compares listings in pairs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from crawlers.merging.listings import Listing


@dataclass(frozen=True, slots=True)
class Match:
    """Two listings that are the same thing, or may be."""

    one: str
    other: str
    # Why it is not certain. Blank if it is.
    doubt: str = ""


def keys_of(listing: Listing) -> set[str]:
    """Give the keys by which a listing is found. Two listings are compared only if they share one."""
    return {f"{each.start} {each.title}" for each in (listing, *listing.former)}


def find_matches(listings: Iterable[Listing], among: Iterable[Listing]) -> set[Match]:
    """Compare each of `listings` with those of `among`, which may include them. The lower id comes first."""
    by_key = defaultdict(list)
    for listing in among:
        for key in keys_of(listing):
            by_key[key].append(listing)
    matches = set()
    for listing in listings:
        for key in keys_of(listing):
            for other in by_key[key]:
                if other.source != listing.source:
                    doubt = "" if listing.place == other.place else "They name different places."
                    matches.add(Match(min(listing.id, other.id), max(listing.id, other.id), doubt))
    return matches
