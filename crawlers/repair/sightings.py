"""Finds where a known record stands in a new document, as the marks that a person would make.

The search starts from the record's rarest value, its anchor, and takes the nearest place of each other value.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import median
from typing import NamedTuple

from crawlers.extractor import Extractor
from crawlers.facts import Facts
from crawlers.formats import Document, Row
from crawlers.formats.document import Change
from crawlers.list_fields import split_items
from crawlers.patterns.marks import Mark
from crawlers.repair.attributes import AttributeIndex, AttributePlace
from crawlers.repair.list_items import ItemFinder, with_one_item_each
from crawlers.repair.meanings import Meanings, Stretch
from crawlers.repair.searched_text import SearchedText
from crawlers.training.training_set import Markable, TrainingExample, markable_in

# How many places of the anchor are tried, and how many of each other value on either side of it.
MOST_ANCHORS = 12
MOST_NEIGHBOURS = 6
# How far from the anchor a date is looked for that is spelt in a new way, or in pieces.
REACH = 400
MOST_PIECES = 4
# A field is spelt in a new way if this share of its values can be found only by their meaning.
RESPELT_SHARE = 0.1
# A field that so many records share with a neighbour is a heading.
HEADING_SHARE = 0.15
# A value lies in another record's row if it is this many times further off than is usual, and this much more.
FAR_FACTOR = 5
FAR_SLACK = 200

# Between the texts of a feed: a word that no value runs across.
_BREAK = "\n\u01bb\n"
# Two parts of a feed's row are further apart than any two places in one part.
_PART_DISTANCE = 1e6


@dataclass(frozen=True, slots=True)
class Sighting:
    """One place where a known record stands."""

    marks: tuple[Mark, ...]
    # The row or page that the marks count in, and its number among those that were searched.
    marked_on: Markable = field(compare=False)
    where: int
    # Whether all the record's fields were found.
    is_whole: bool
    # How far each mark is from the anchor.
    distances: tuple[float, ...] = field(compare=False)

    @property
    def example(self) -> TrainingExample:
        return TrainingExample(self.marked_on, self.marks)


class _SearchedPart(NamedTuple):
    """One of the texts that are joined for searching."""

    start: int
    where: int
    name: str


class RecordFinder:
    """Looks for known records in one document. `first` is the number that its first row, or the page, goes by."""

    def __init__(
        self,
        document: Document,
        meanings: Meanings,
        index: AttributeIndex,
        extractor: Extractor,
        first: int = 0,
        is_detail: bool = False,
    ) -> None:
        """`extractor` is the one with which the records were read."""
        self._document = document
        self._meanings = meanings
        self._index = index
        self._searched = dict(enumerate(markable_in(document, is_detail), first))
        self._parts, text = _join_parts(self._searched)
        self._part_starts = [part.start for part in self._parts]
        self._starts_by_part = {(part.where, part.name): part.start for part in self._parts}
        self._text = SearchedText(text, document.page, self._changes(), meanings, _reads_unseen(extractor))
        self._items = ItemFinder(self._text, document.page, meanings)
        self._places_by_text: dict[str, list[Stretch]] = {}
        self._respelt_fields: set[str] = set()
        # Pairs of fields of which the first usually comes first.
        self._order: set[tuple[str, str]] = set()

    def _changes(self) -> list[Change]:
        """Give the places in the joined text where a feed's rows are seen otherwise than they are flattened."""
        changes = []
        for part in self._parts:
            row = self._searched[part.where]
            if isinstance(row, Row):
                own = row.changes.get(part.name, ())
                changes += [Change(part.start + start, part.start + end, text) for start, end, text in own]
        return changes

    def find_all(self, records: Sequence[Facts], headings: Collection[str] = ()) -> list[list[Sighting]]:
        """List each record's sightings, the likeliest first. One can stand twice, as in a teaser and in the list.

        `headings` has the fields that stood above the rows before.
        """
        singles = [with_one_item_each(known, self._meanings, self._index.fields) for known in records]
        self._respelt_fields = {name for name in self._meanings.types if self._is_respelt(name, singles)}
        # A value between two rows could be either's. The order that most records show decides, in a second pass.
        self._order = _usual_order([self._find_record(known) for known in singles])
        sightings = [self._find_record(known) for known in singles]
        if self._document.page:
            sightings = _without_borrowed_values(sightings, headings)
        if not self._meanings.many:
            return sightings
        return [
            [self._with_items(one, known) for one in found] for known, found in zip(records, sightings, strict=True)
        ]

    def spellings(self, name: str, records: Sequence[Facts], found: Sequence[list[Sighting]]) -> list[tuple[str, str]]:
        """Pair how a field is written now with the value that it is known to have, for each record that was found."""
        pairs = []
        for known, sightings in zip(records, found, strict=True):
            if not sightings or name not in known.values:
                continue
            example = sightings[0].example
            text = example.texts.get(name)
            if name in self._meanings.many:
                pairs += self._item_spellings(name, known, example)
            elif text:
                pairs.append((text, known.values[name]))
        return pairs

    def _item_spellings(self, name: str, known: Facts, example: TrainingExample) -> list[tuple[str, str]]:
        texts = [mark.text(example.row) for mark in example.marks if mark.field == name]
        values = split_items(known.values[name])
        if len(texts) != len(values):
            return []
        return list(zip(texts, values, strict=True))

    def _with_items(self, sighting: Sighting, known: Facts) -> Sighting:
        """Add the items that stand beside the one by which each list was found."""
        distances = dict(zip(sighting.marks, sighting.distances, strict=True))
        listed = [mark for mark in sighting.marks if mark.field in self._meanings.many and not mark.is_on_attribute]
        beside = {mark: self._items_beside(mark, sighting, known) for mark in listed}
        lengths = {mark: len(split_items(known.text[mark.field])) for mark in listed}
        typed = [mark for mark in listed if mark.field in self._meanings.types]
        for mark, items in beside.items():
            # Where a date is gone, so is its time, and the next time like it belongs to another date.
            side_by_side = [other for other in typed if mark in typed and lengths[other] == lengths[mark]]
            count = min((len(beside[other]) for other in side_by_side), default=len(items))
            for item in items[:count]:
                if not any(map(item.overlaps, distances)):
                    distances[item] = distances[mark]
        marks = sorted(distances, key=lambda mark: mark.start) if self._document.page else list(distances)
        return replace(sighting, marks=tuple(marks), distances=tuple(distances[mark] for mark in marks))

    def _items_beside(self, mark: Mark, sighting: Sighting, known: Facts) -> list[Mark]:
        offset = self._starts_by_part[sighting.where, mark.part]
        within = offset, offset + len(sighting.marked_on.parts[mark.part])
        found = self._items.beside(known, mark.field, (offset + mark.start, offset + mark.end), within)
        return [replace(mark, start=start - offset, end=end - offset) for start, end in found]

    def _find_record(self, known: Facts) -> list[Sighting]:
        """Find a record by its text, and then its links and attributes near that."""
        in_markup = known.only(self._index.fields)
        if not in_markup.text:
            return self._find_in_text(known)
        in_text = known.only(known.text.keys() - self._index.fields)
        sightings = self._find_in_text(in_text) if in_text.text else self._blank_sightings(in_markup)
        found = [self._with_attributes(sighting, in_markup) for sighting in sightings]
        return sorted(found, key=lambda sighting: not sighting.is_whole)

    def _blank_sightings(self, known: Facts) -> list[Sighting]:
        """Begin a record that has no text at each place of its rarest value."""
        each = [self._attribute_places(name, split_items(text)[0]) for name, text in known.text.items()]
        name, places = min(zip(known.text, each, strict=True), key=lambda pair: (not pair[1], len(pair[1])))
        marks = [(place.where, Mark(name, place.part, place.start, place.end)) for place in places[:MOST_ANCHORS]]
        return [Sighting((mark,), self._searched[where], where, True, (0.0,)) for where, mark in marks]

    def _with_attributes(self, sighting: Sighting, known: Facts) -> Sighting:
        marks = dict(zip(sighting.marks, sighting.distances, strict=True))
        _, anchor = min(zip(sighting.distances, sighting.example.stretches, strict=True), key=lambda pair: pair[0])
        offset = self._starts_by_part[sighting.where, anchor.part]

        def distance(place: AttributePlace) -> float:
            start = self._starts_by_part[place.where, place.text_part]
            stretch = start + place.start, start + max(place.end, place.start + 1)
            return self._distance(stretch, (offset + anchor.start, offset + anchor.end))

        is_whole = sighting.is_whole
        for name, text in known.text.items():
            for item in split_items(text):
                places = [place for place in self._attribute_places(name, item) if place.where == sighting.where]
                after = bisect_left(places, anchor.start, key=lambda place: place.start) if self._document.page else 0
                nearest = min(places[max(0, after - MOST_ANCHORS) : after + MOST_ANCHORS], key=distance, default=None)
                if nearest is None:
                    is_whole = False
                else:
                    marks.setdefault(Mark(name, nearest.part, nearest.start, nearest.end), distance(nearest))
        ordered = sorted(marks, key=lambda mark: mark.start) if self._document.page else list(marks)
        distances = tuple(marks[mark] for mark in ordered)
        return replace(sighting, marks=tuple(ordered), is_whole=is_whole, distances=distances)

    def _attribute_places(self, name: str, value: str) -> list[AttributePlace]:
        return [place for place in self._index.find(name, value) if place.where in self._searched]

    def _find_in_text(self, known: Facts) -> list[Sighting]:
        places = {name: self._find_field(known, name) for name in known.text}
        present = [name for name in places if places[name]]
        if not present:
            return []

        def commonness(name: str) -> tuple[int, int]:
            """Free text goes before a typed value with as many places, and a long text before a short one."""
            count = len(places[name])
            if name in known.values:
                count += 1
            return count, -len(known.text[name])

        anchor_field = min(present, key=commonness)
        anchors = sorted(places[anchor_field], key=lambda place: self._count_flaws(known.text[anchor_field], place))
        ranks: dict[Sighting, tuple[int, int, float]] = {}
        for anchor in anchors[:MOST_ANCHORS]:
            chosen = self._choose_places(known, anchor_field, anchor, places)
            sighting = self._to_sighting(known, chosen, anchor)
            flaws = sum(self._count_flaws(known.text[name], place) for name, place in chosen)
            field_count = len({name for name, _ in chosen})
            rank = (-field_count, flaws, sum(sighting.distances))
            # Two anchors can lead to the same marks.
            if sighting not in ranks or rank < ranks[sighting]:
                ranks.pop(sighting, None)
                ranks[sighting] = rank
        return sorted(ranks, key=ranks.__getitem__)

    def _choose_places(
        self, known: Facts, anchor_field: str, anchor: Stretch, places: Mapping[str, list[Stretch]]
    ) -> list[tuple[str, Stretch]]:
        """Choose for each field its place near the anchor, and give them in reading order. Long texts choose first."""
        chosen = [(anchor_field, anchor)]
        for name in sorted(known.text, key=lambda name: -len(known.text[name])):
            if name == anchor_field:
                continue
            text = known.text[name]
            taken = [place for other, place in chosen if not self._may_share_a_value(name, other)]
            on_usual_side = self._on_usual_side(name, anchor_field, anchor, places[name])
            near = self._nearest(text, on_usual_side, anchor, taken) or self._nearest(text, places[name], anchor, taken)
            if near is None or not _is_within_reach(near, anchor):
                candidates = [place for place in self._find_meaning(known, name) if _is_within_reach(place, anchor)]
                if near:
                    candidates.append(near)
                near = self._nearest("", sorted(candidates), anchor, taken)
            if near:
                chosen.append((name, near))
            else:
                chosen += [(name, piece) for piece in self._find_pieces(text, anchor, taken)]
        return sorted(chosen, key=lambda pair: pair[1])

    def _may_share_a_value(self, one: str, other: str) -> bool:
        """In data, one moment gives both a date and a time."""
        types = {self._meanings.types.get(name) for name in (one, other)}
        return bool(self._document.list_path) and types == {"date", "time"}

    def _to_sighting(self, known: Facts, chosen: list[tuple[str, Stretch]], anchor: Stretch) -> Sighting:
        marks = []
        distances = []
        for name, place in chosen:
            start, end = place
            part = self._part_at(start)
            marks.append(Mark(name, part.name, start - part.start, end - part.start))
            distances.append(0.0 if place == anchor else self._distance(place, anchor))
        is_whole = {mark.field for mark in marks} == known.text.keys()
        where = self._part_at(anchor[0]).where
        return Sighting(tuple(marks), self._searched[where], where, is_whole, tuple(distances))

    # Finding one value

    def _find_field(self, known: Facts, name: str) -> list[Stretch]:
        """In a respelt field the old text may be a mere part of the new, as 13 Feb is of Sat 13 Feb."""
        if name in self._respelt_fields:
            return self._find_meaning(known, name) or self._find_text(known.text[name])
        if name in self._meanings.many:
            return self._items.find_text(known.text[name])
        # An element's text may run into the next one's, where only a style sheet sets them apart.
        return self._find_text(known.text[name]) or self._items.find_text(known.text[name])

    def _find_text(self, text: str) -> list[Stretch]:
        if text not in self._places_by_text:
            self._places_by_text[text] = self._text.find_text(text)
        return self._places_by_text[text]

    def _find_meaning(self, known: Facts, name: str) -> list[Stretch]:
        if name not in known.values:
            return []
        return self._text.find_meaning(name, known.values[name])

    def _find_pieces(self, text: str, anchor: Stretch, taken: list[Stretch]) -> list[Stretch]:
        """Find a value that was marked in several pieces, and so has them joined by spaces. All must be there."""
        words = text.split(" ")
        if len(words) > MOST_PIECES:
            return []
        pieces: list[Stretch] = []
        while words:
            for count in range(len(words), 0, -1):
                piece = self._nearest("", self._find_text(" ".join(words[:count])), anchor, [*taken, *pieces])
                if piece:
                    break
            if piece is None or not _is_within_reach(piece, anchor):
                return []
            pieces.append(piece)
            del words[:count]
        return pieces

    def _is_respelt(self, name: str, records: Sequence[Facts]) -> bool:
        if self._document.list_path and self._meanings.is_moment(name):
            return True
        having = [known for known in records if name in known.values]
        lost = [known for known in having if not self._find_text(known.text[name])]
        respelt = [known for known in lost if self._find_meaning(known, name)]
        return len(respelt) > RESPELT_SHARE * len(having)

    # Choosing between its places

    def _on_usual_side(self, name: str, anchor_field: str, anchor: Stretch, places: list[Stretch]) -> list[Stretch]:
        index = bisect_left(places, anchor)
        if (name, anchor_field) in self._order:
            return places[:index]
        if (anchor_field, name) in self._order:
            return places[index:]
        return places

    def _nearest(self, text: str, places: Sequence[Stretch], anchor: Stretch, taken: list[Stretch]) -> Stretch | None:
        """Choose the nearest free place in the anchor's row. One with flaws counts as further away."""
        index = bisect_left(places, anchor)
        count = MOST_NEIGHBOURS + len(taken)
        where = self._part_at(anchor[0]).where
        free = []
        for start, end in places[max(0, index - count) : index + count]:
            is_taken = any(start < taken_end and taken_start < end for taken_start, taken_end in taken)
            if not is_taken and self._part_at(start).where == where:
                free.append((start, end))

        def cost(place: Stretch) -> float:
            return self._distance(place, anchor) * (1 + self._count_flaws(text, place))

        return min(free, key=cost, default=None)

    def _count_flaws(self, text: str, place: Stretch) -> int:
        """A value that is spelt otherwise, or runs on into other words, is more likely a mention than the field."""
        whole = self._text.text
        start, end = place
        left_edge = 0
        right_edge = len(whole)
        if self._document.page:
            element = self._document.page.around(start, end)
            left_edge = element.start
            right_edge = element.end
        before = whole[max(start - 2, left_edge) : start].rstrip(" ")
        after = whole[end : min(end + 2, right_edge)].lstrip(" ")
        flaws = 0
        if self._text.text_at(place).split() != text.split():
            flaws += 2
        if self._text.is_unseen(place):
            flaws += 2
        if before[-1:].isalnum() or after[:1].isalnum():
            flaws += 1
        return flaws

    def _distance(self, place: Stretch, anchor: Stretch) -> float:
        """Measure mostly by structure, since the end of one row is close to the start of the next."""
        start = min(place[0], anchor[0])
        end = max(place[1], anchor[1])
        page = self._document.page
        if page is None:
            if self._part_at(start) != self._part_at(end - 1):
                return end - start + _PART_DISTANCE
            return end - start
        element = page.around(start, end)
        lines = page.text.count("\n", start, end)
        # Far from a record, only what stands above it can be its heading.
        if place[0] > anchor[0]:
            lines *= 2
        # The number of characters between them only breaks ties.
        return element.end - element.start + lines + (end - start) / 1000

    def _part_at(self, position: int) -> _SearchedPart:
        return self._parts[bisect_right(self._part_starts, position) - 1]


def _reads_unseen(extractor: Extractor) -> bool:
    if extractor.layout:
        return extractor.layout.reads_unseen
    return not extractor.cuts_as_seen


def _join_parts(searched: Mapping[int, Markable]) -> tuple[list[_SearchedPart], str]:
    """Give all of a document as one text, and where each part begins in it."""
    parts = []
    texts = []
    start = 0
    for number, markable in searched.items():
        for name, text in markable.parts.items():
            parts.append(_SearchedPart(start, number, name))
            texts.append(text)
            start += len(text) + len(_BREAK)
    return parts, _BREAK.join(texts)


def _is_within_reach(place: Stretch, anchor: Stretch) -> bool:
    return abs(place[0] - anchor[0]) <= REACH


def _usual_order(found: Sequence[list[Sighting]]) -> set[tuple[str, str]]:
    """Find the pairs of fields that stand in this order more than twice as often as in the other."""
    votes: Counter[tuple[str, str]] = Counter()
    for sightings in found:
        if sightings:
            votes.update(combinations([mark.field for mark in sightings[0].marks], 2))
    return {(first, second) for (first, second), count in votes.items() if count > 2 * votes[second, first]}


def _without_borrowed_values(found: Sequence[list[Sighting]], headings: Collection[str]) -> list[list[Sighting]]:
    """Take from each sighting on a page the values that lie in another record's row. Its own have been edited."""
    distances_by_mark = defaultdict(list)
    distances_by_field = defaultdict(list)
    for best in {sightings[0] for sightings in found if sightings and sightings[0].is_whole}:
        for mark, distance in zip(best.marks, best.distances, strict=True):
            distances_by_mark[mark].append(distance)
            distances_by_field[mark.field].append(distance)
    shared_counts: Counter[str] = Counter()
    for mark, distances in distances_by_mark.items():
        shared_counts[mark.field] += len(distances) - 1
    limits = {}
    for name, distances in distances_by_field.items():
        is_heading = name in headings or shared_counts[name] >= max(2, HEADING_SHARE * len(distances))
        if not is_heading:
            limits[name] = FAR_FACTOR * median(distances) + FAR_SLACK

    def is_borrowed(mark: Mark, distance: float) -> bool:
        """Whether the mark is unusually far off, or nearer to another record."""
        return mark.field in limits and distance > min([limits[mark.field], *distances_by_mark.get(mark, ())])

    def without_borrowed(sighting: Sighting) -> Sighting:
        pairs = zip(sighting.marks, sighting.distances, strict=True)
        kept = {mark: distance for mark, distance in pairs if not is_borrowed(mark, distance)}
        if len(kept) == len(sighting.marks):
            return sighting
        return replace(sighting, marks=tuple(kept), distances=tuple(kept.values()), is_whole=False)

    return [sorted(map(without_borrowed, sightings), key=lambda one: not one.is_whole) for sightings in found]
