"""Takes from a record the values that were found in another record's row. Its own have been edited."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from crawlers.facts import Facts
from crawlers.patterns.marks import Mark

# A field that so many records share with a neighbour is a heading.
HEADING_SHARE = 0.15
FAR, SLACK = 5, 200


@dataclass(frozen=True, slots=True)
class Sighting:
    marks: tuple[Mark, ...]
    # The row of a feed, or None on a page.
    row: int | None
    is_whole: bool
    # How far each mark is from the record's rarest value.
    distances: tuple[float, ...] = field(compare=False)
    # Which of the searched pages it is on.
    page: int = 0


def without_borrowed(found: Sequence[list[Sighting]], headings: Collection[str]) -> list[list[Sighting]]:
    """`found` has the sightings of each record on one page. `headings` has the fields that were headings before."""
    claims, distances = defaultdict(list), defaultdict(list)
    for first in {sightings[0] for sightings in found if sightings and sightings[0].is_whole}:
        for mark, distance in zip(first.marks, first.distances, strict=True):
            claims[mark].append(distance)
            distances[mark.field].append(distance)
    sharing = Counter(mark.field for mark, claimed in claims.items() for _ in claimed[1:])
    own = {
        name: FAR * median(known) + SLACK
        for name, known in distances.items()
        if name not in headings and sharing[name] < max(2, HEADING_SHARE * len(known))
    }

    def checked(sighting: Sighting) -> Sighting:
        kept = [
            (mark, distance)
            for mark, distance in zip(sighting.marks, sighting.distances, strict=True)
            if mark.field not in own or distance <= min([own[mark.field], *claims.get(mark, ())])
        ]
        if len(kept) == len(sighting.marks):
            return sighting
        return replace(sighting, marks=tuple(m for m, _ in kept), distances=tuple(d for _, d in kept), is_whole=False)

    return [sorted(map(checked, sightings), key=lambda sighting: not sighting.is_whole) for sightings in found]


LEAST_RECORDS = 2


class FieldEvidence:
    def __init__(self, known: Sequence[Facts], sightings: Sequence[list[Sighting]]) -> None:
        # By field, for each record that has it and still stands in the document: where it was found, if it was.
        self._places: dict[str, list[tuple[int | None, Mark] | None]] = defaultdict(list)
        for facts, found in zip(known, sightings, strict=True):
            if found and _is_standing(facts, found[0], known):
                places = {mark.field: (found[0].row, mark) for mark in found[0].marks}
                for name in facts.text:
                    self._places[name].append(places.get(name))

    @property
    def missing(self) -> set[str]:
        """The fields that most records no longer show."""
        return {
            name
            for name, places in self._places.items()
            if len(places) >= LEAST_RECORDS and 2 * places.count(None) > len(places)
        }

    @property
    def borrowed(self) -> set[str]:
        """The fields that were found in one spot only, such as the page's title, and for other records nowhere."""
        return {
            name
            for name, places in self._places.items()
            if places.count(None) >= LEAST_RECORDS and len(set(places) - {None}) == 1
        }

    @property
    def shared(self) -> set[str]:
        """The fields for which several records point at the same words."""
        shared = set()
        for name, places in self._places.items():
            found = [place for place in places if place]
            if len(set(found)) < len(found):
                shared.add(name)
        return shared


def _is_standing(facts: Facts, sighting: Sighting, known: Sequence[Facts]) -> bool:
    """Whether it is the record that was found, and not just a hall or an hour that it has in common with others."""
    found = facts.only({mark.field for mark in sighting.marks}).text
    has_namesake = any(found.items() <= other.text.items() and other.text != facts.text for other in known)
    return 2 * len(found) >= len(facts.text) and not has_namesake
