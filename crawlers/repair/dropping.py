"""Tells from where the known records were found which of their fields a redesign has dropped."""

from collections import defaultdict
from collections.abc import Sequence

from crawlers.facts import Facts
from crawlers.patterns.marks import Mark
from crawlers.repair.claims import Sighting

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
