"""Finds where a known record stands in a new document, as the marks that a person would make."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, starmap

from crawlers.facts import Facts, Haystack
from crawlers.formats import Document, Page, Row
from crawlers.patterns.marks import Mark, texts_by_field
from crawlers.patterns.quotes import PAGE
from crawlers.repair.evidence import Sighting, without_borrowed
from crawlers.repair.meanings import Meanings, Stretch, ValueIndex

MOST_ANCHORS = 12
NEIGHBOURS = 6
# How far from a record's rarest value a date is looked for that is spelt in a new way, or in pieces.
REACH = 400
MOST_PIECES = 4
# A field is spelt in a new way if this share of its values can be found only by their meaning.
RESPELT_SHARE = 0.1
# Between the texts of a feed: a word that no value runs across.
_BREAK = "\n\u01bb\n"


@dataclass
class RecordFinder:
    document: Document
    meanings: Meanings
    # Which of the searched pages the document is.
    page: int = 0
    # Pairs of fields of which the first usually comes first.
    _order: set[tuple[str, str]] = field(default_factory=set)
    _respelt_fields: set[str] = field(default_factory=set)
    _places: dict[str, list[Stretch]] = field(default_factory=dict)

    def find_all(self, records: Sequence[Facts], headings: Collection[str] = ()) -> list[list[Sighting]]:
        """For each record its likeliest sighting first. One can stand twice, as in a teaser and in the list."""
        self._respelt_fields = {name for name in self.meanings.types if self._is_respelt(name, records)}
        # A value between two rows could be either's. The order that most records show decides, in a second pass.
        firsts = [found[0] for known in records if (found := self._sightings(known))]
        votes = Counter((one.field, other.field) for first in firsts for one, other in combinations(first.marks, 2))
        self._order = {pair for pair, count in votes.items() if count > 2 * votes[pair[::-1]]}
        sightings = [self._sightings(known) for known in records]
        return without_borrowed(sightings, headings) if self.document.page else sightings

    def _is_respelt(self, name: str, records: Sequence[Facts]) -> bool:
        having = [known for known in records if name in known.values]
        respelt = sum(not self._find(known.text[name]) and bool(self._by_meaning(known, name)) for known in having)
        return respelt > RESPELT_SHARE * len(having)

    def _places_of(self, known: Facts, name: str) -> list[Stretch]:
        """In a respelt field the old text may be a mere part of the new, as 13 Feb is of Sat 13 Feb."""
        by_meaning = self._by_meaning(known, name) if name in self._respelt_fields else []
        return by_meaning or self._find(known.text[name])

    def _by_meaning(self, known: Facts, name: str) -> list[Stretch]:
        return self._values.find(name, known.values[name]) if name in known.values else []

    @cached_property
    def _values(self) -> ValueIndex:
        return ValueIndex(self._haystack.text, self.meanings)

    def _sightings(self, known: Facts) -> list[Sighting]:
        places = {name: self._places_of(known, name) for name in known.text}
        present = [name for name in places if places[name]]
        if not present:
            return []
        anchor = min(present, key=lambda name: (len(places[name]) + (name in known.values), -len(known.text[name])))
        anchors = sorted(places[anchor], key=lambda at: self._flaws(known.text[anchor], at))[:MOST_ANCHORS]
        found = [self._around(known, anchor, at, places) for at in anchors]
        ranked = sorted(found, key=lambda pair: (-len({mark.field for mark in pair[1].marks}), pair[0]))
        return list(dict.fromkeys(sighting for _, sighting in ranked))

    def _flaws(self, value: str, at: Stretch) -> int:
        """A value that is spelt otherwise, or runs on into other words, is more likely a mention than the field."""
        text, (start, end), page = self._haystack.text, at, self.document.page
        around = page.around(start, end) if page else None
        before = text[max(start - 2, around.start if around else 0) : start].rstrip(" ")[-1:]
        after = text[end : min(end + 2, around.end if around else len(text))].lstrip(" ")[:1]
        return 2 * (text[start:end].split() != value.split()) + (before.isalnum() or after.isalnum())

    @cached_property
    def _parts(self) -> list[tuple[int, int | None, str]]:
        """Where each text begins in the haystack, with its row and part."""
        if self.document.page:
            return [(0, None, PAGE)]
        parts: list[tuple[int, int | None, str]] = []
        start = 0
        for number, row in enumerate(self.document.rows):
            for part, text in row.parts.items():
                parts.append((start, number, part))
                start += len(text) + len(_BREAK)
        return parts

    @cached_property
    def _haystack(self) -> Haystack:
        page, rows = self.document.page, self.document.rows
        return Haystack(page.text if page else _BREAK.join(text for row in rows for text in row.parts.values()))

    def _find(self, value: str) -> list[Stretch]:
        if value not in self._places:
            self._places[value] = list(self._haystack.find(value))
        return self._places[value]

    def _part_at(self, place: int) -> tuple[int, int | None, str]:
        return self._parts[bisect_left(self._parts, place + 1, key=lambda part: part[0]) - 1]

    def _around(
        self, known: Facts, anchor: str, at: Stretch, places: Mapping[str, list[Stretch]]
    ) -> tuple[tuple[int, float], Sighting]:
        chosen = [(anchor, at)]
        for name in sorted((name for name in known.text if name != anchor), key=lambda name: -len(known.text[name])):
            taken = [stretch for _, stretch in chosen]
            near = self._nearest(known.text[name], self._on_its_side(name, anchor, at, places[name]), at, taken)
            near = near or self._nearest(known.text[name], places[name], at, taken)
            if near is None or abs(near[0] - at[0]) > REACH:
                respelt = [place for place in self._by_meaning(known, name) if abs(place[0] - at[0]) <= REACH]
                near = self._nearest("", sorted([*respelt, *filter(None, [near])]), at, taken)
            pieces = [near] if near else self._pieces(known.text[name], at, taken)
            chosen += [(name, piece) for piece in pieces]
        chosen.sort(key=lambda pair: pair[1])
        distances = tuple(self._distance(stretch, at) if stretch != at else 0.0 for _, stretch in chosen)
        flaws = sum(self._flaws(known.text[name], stretch) for name, stretch in chosen)
        marks, is_whole = tuple(starmap(self._mark, chosen)), dict(chosen).keys() == known.text.keys()
        return (flaws, sum(distances)), Sighting(marks, self._part_at(at[0])[1], is_whole, distances, self.page)

    def spellings(self, name: str, records: Sequence[Facts], found: Sequence[list[Sighting]]) -> list[tuple[str, str]]:
        """How a field is written now, with the value that it is known to have, for each record that was found."""
        pairs = []
        for known, sightings in zip(records, found, strict=True):
            if sightings and name in known.values:
                number = sightings[0].row
                row = Row({PAGE: self._haystack.text}) if number is None else self.document.rows[number]
                if text := texts_by_field(row, sightings[0].marks).get(name):
                    pairs.append((text, known.values[name]))
        return pairs

    def _mark(self, name: str, stretch: Stretch) -> Mark:
        offset, _, part = self._part_at(stretch[0])
        return Mark(name, part, stretch[0] - offset, stretch[1] - offset)

    def _on_its_side(self, name: str, anchor: str, at: Stretch, places: list[Stretch]) -> list[Stretch]:
        index = bisect_left(places, at)
        if (name, anchor) in self._order:
            return places[:index]
        return places[index:] if (anchor, name) in self._order else places

    def _nearest(self, value: str, places: Sequence[Stretch], at: Stretch, taken: list[Stretch]) -> Stretch | None:
        index, reach = bisect_left(places, at), NEIGHBOURS + len(taken)
        free = [
            place
            for place in places[max(0, index - reach) : index + reach]
            if self._part_at(place[0])[1] == self._part_at(at[0])[1]
            and not any(place[0] < end and start < place[1] for start, end in taken)
        ]
        return min(free, key=lambda place: self._distance(place, at) * (1 + self._flaws(value, place)), default=None)

    def _distance(self, place: Stretch, at: Stretch) -> float:
        """Mostly by structure, since the end of one row is close to the start of the next."""
        start, end = min(place[0], at[0]), max(place[1], at[1])
        gap = end - start
        if self.document.page is None:
            return gap + 1e6 * (self._part_at(start) != self._part_at(end - 1))
        return _page_distance(self.document.page, start, end, place[0] > at[0])

    def _pieces(self, value: str, at: Stretch, taken: list[Stretch]) -> list[Stretch]:
        """A value that was marked in several pieces has them joined by spaces."""
        rest, pieces = value.split(" "), list[Stretch]()
        while rest and len(pieces) < MOST_PIECES >= len(rest):
            for count in range(len(rest), 0, -1):
                if piece := self._nearest("", self._find(" ".join(rest[:count])), at, [*taken, *pieces]):
                    break
            if piece is None or abs(piece[0] - at[0]) > REACH:
                return []
            rest, pieces = rest[count:], [*pieces, piece]
        return [] if rest else pieces


def _page_distance(page: Page, start: int, end: int, is_after: bool) -> float:
    around = page.around(start, end)
    lines = page.text.count("\n", start, end)
    # Far from a record, only what stands above it can be its heading.
    return (around.end - around.start) + lines * (1 + is_after) + (end - start) / 1000
