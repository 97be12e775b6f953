"""Where in a row a field stands. A cell is a stretch of text from which the pattern graph then cuts the fields.

A cell is found in two steps. Its way down from the row leads to some spots, and of those the one is chosen that has the
marked label, or else is most like the marked spot and least like its rivals.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.html.parsing import BLOCKS, column_span
from crawlers.pages import unseen
from crawlers.pages.markup import (
    Kind,
    TextShape,
    are_akin,
    has_text,
    kind_of,
    language_of,
    likeness,
)
from crawlers.pages.signs import signs_of
from crawlers.pages.styled_words import is_badge, is_styled_word, is_subtitle
from crawlers.pages.ways import CellStep, descend, encloses, search, way_down
from crawlers.patterns.marks import Mark
from crawlers.patterns.tokens import mask_numbers
from crawlers.values.amounts import is_multiplied

LONGEST_LABEL = 30
MOST_RIVALS = 12
MOST_SPOTS = 60

# What a spot costs for having other classes, for being found by search, for joining links, and for its other shape.
CLASS_WEIGHT = 4.0
SEARCH_COST = 1.0
JOINING_COST = 1.0
SHAPE_WEIGHT = 0.5
# What it adds to the distance between two spots if they have other numbers of look-alikes before them, and after.
OTHER_BEFORE_COST = 0.6
OTHER_AFTER_COST = 0.3
# And if they have other signs.
OTHER_NAME_COST = 1.5
OTHER_WRAPPING_COST = 0.5
# Where the marked row had no look-alikes, a later spot must suit this much better than the first.
FIRST_SPOT_LEAD = 0.5
# A table cell that spans columns is no field that it suits this much less than another.
MOST_SHARING_COST = 0.4
# With a look-alike missing, a spot's shape must be this much nearer to the marked one than to any rival.
CLEAR_LEAD = 0.3

_WORDS_AFTER_AMOUNT = re.compile(r" ?([^\W\d_][^\d\n]{0,20})")


class Spot(NamedTuple):
    """A stretch of the page's text that may be a row's cell."""

    start: int
    end: int
    # How far its way down strays from the marked one.
    cost: float = 0.0
    doubtful: bool = False
    # Its element's classes, if they are not the marked one's.
    variant: frozenset[str] | None = None
    # In a table cell that spans more columns than the marked one: the column that it was found for.
    spanned: int | None = None
    # Its field is for struck text, such as an old price.
    wants_struck: bool = False

    @property
    def place(self) -> tuple[int, int]:
        return self.start, self.end

    def overlaps(self, other: "Spot") -> bool:
        return self.start < other.end and other.start < self.end

    def moved_to(self, place: tuple[int, int]) -> "Spot":
        start, end = place
        return self._replace(start=start, end=end)

    def clashes(self, better: "Spot") -> bool:
        """Tell whether it has to give way to another cell's spot. Two columns may share what spans them."""
        if self.spanned is None or better.spanned in (None, self.spanned):
            return self.overlaps(better)
        return self.overlaps(better) and self.cost > better.cost + MOST_SHARING_COST


# By part.
Spots = dict[str, Spot]


@dataclass(frozen=True, slots=True)
class SpotTraits:
    """What tells one spot from the others that the same way leads to in a row."""

    look: TextShape
    # How many of those stand before it, and after it.
    before: int
    after: int
    # It held another of the record's fields.
    is_field: bool = False
    # As in `Signs`. Both are blank where they tell no spot of the marked row from another.
    name: str = ""
    wrapping: str = ""

    @property
    def count(self) -> int:
        """How many spots the way led to."""
        return self.before + 1 + self.after

    def unlikeness(self, other: "SpotTraits") -> float:
        """Give their distance, wherever the two stand."""
        distance = self.look.distance(other.look)
        if self.wrapping and other.wrapping:
            distance += OTHER_NAME_COST * (self.name != other.name)
            distance += OTHER_WRAPPING_COST * (self.wrapping != other.wrapping)
        return distance

    def distance(self, other: "SpotTraits") -> float:
        distance = self.unlikeness(other)
        if self.before != other.before:
            distance += OTHER_BEFORE_COST
        if self.after != other.after:
            distance += OTHER_AFTER_COST
        return distance


@dataclass(frozen=True, slots=True)
class CellRule:
    """Where one marked row had a cell."""

    way: tuple[CellStep, ...] = field(metadata={"stored_as": "turns"})
    # The kinds of child elements that lay outside the cell, and inside it.
    outside: frozenset[Kind]
    inside: frozenset[Kind]
    traits: SpotTraits = field(metadata={"stored_as": "trace"})
    # The other spots that the way led to in that row.
    rivals: tuple[SpotTraits, ...] = ()
    # The text before the first mark, of which the last `lead` characters were in the cell. Blank unless it recurs.
    label: str = ""
    lead: int = 0
    # Which text it takes, of those that `unseen` names.
    reads: str = unseen.FLATTENED
    # In other rows its label told it from look-alikes, so a spot without the label is one of those.
    needs_label: bool = False
    # No multiplier followed the marked amount, so one that follows another row's belongs to it.
    takes_multiplier: bool = False

    @classmethod
    def around(cls, page: Page, row: Element, mark: Mark, others: Sequence[Mark] = ()) -> tuple[Self, Spot]:
        """Learn the cell that holds a mark, and give its spot too. `others` are the rest of its record's marks."""
        way, element = way_down(page, row, mark)
        outside, inside = _sort_children(page, element, mark, others)
        reads = unseen.what_is_read(page, row, mark)
        cell = cls(way, outside, inside, SpotTraits(TextShape.of(""), 0, 0), reads=reads)

        if page.text[mark.end - 1].isdecimal() and _end_of_amount(page, row, mark) == mark.end:
            cell = replace(cell, takes_multiplier=True)

        spots = cell.spots(page, row)
        own = next((spot for spot in spots if encloses(spot, mark)), None)
        if own is None:
            own = Spot(element.start, element.end)
            spots = [own]
        has_signs = len({signs_of(page, *spot.place) for spot in spots}) > 1
        rivals = [
            replace(traits, is_field=any(spot.start <= other.start < spot.end for other in others))
            for spot, traits in zip(spots, _traits_of(page, spots, has_signs), strict=True)
        ]
        traits = rivals.pop(spots.index(own))

        # Another field's value is no label, however many rows share it.
        values_end = max((other.end for other in others if other.end <= mark.start), default=0)
        label = _label_in(page.text[max(row.start, values_end, mark.start - LONGEST_LABEL) : mark.start])
        if rivals and own is spots[0] and _is_above_list(page, label, spots, rivals):
            label = ""
        # "Now:" stands only where a value has been replaced.
        if label and not rivals and unseen.follows_struck_value(page, row, mark):
            label = ""
        lead = mark.start - own.start
        return replace(cell, traits=traits, rivals=tuple(rivals[:MOST_RIVALS]), label=label, lead=lead), own

    def spots(self, page: Page, row: Element) -> list[Spot]:
        """Give every stretch of the row that the way down leads to."""
        cost = 0.0
        elements = descend([row], self.way, is_top=True)
        if not elements:
            cost = SEARCH_COST
            elements = search(row, self.way)
        if elements and self.way:
            cost += CLASS_WEIGHT * (1 - likeness(elements[0].classes, self.way[-1].step.classes))
        elements = list(filter(has_text, elements))
        if self._has_multiplied(elements):
            return self._as_seen(page, row, [Spot(elements[0].start, elements[-1].end, cost + JOINING_COST)])
        spots = []
        for element in elements:
            for start, end in self._stretches(page, element):
                if self.takes_multiplier:
                    end = _end_of_amount(page, row, Spot(start, end))
                spots.append(Spot(start, end, cost, False, self._variant(element), self._spanned(element)))
        return self._as_seen(page, row, spots[:MOST_SPOTS])

    def is_hidden_in(self, page: Page, row: Element) -> bool:
        """Tell whether the row has the cell, but does not show it."""
        if self.reads != unseen.CURRENT or not unseen.has_looks(page, row, row):
            return False
        return not self.spots(page, row) and bool(replace(self, reads=unseen.HIDDEN).spots(page, row))

    def choose(self, page: Page, row: Element, spots: Sequence[Spot]) -> Spot | None:
        """Choose the cell among its spots in a row. None if the row lacks it."""
        if self.label:
            labelled = [spot for spot in spots if self.has_label(page, row, spot)]
            if len(labelled) == 1:
                return labelled[0]
            if not labelled and self.has_colon_label:
                return None
            # An icon or an attribute is a label too.
            if not labelled and (self.rivals or self.needs_label) and not self.traits.name:
                return self._with_like_label(page, row, spots)
        if len(spots) == 1 and not self.rivals and spots[0].spanned is None:
            return spots[0]
        ranked = []
        for spot, traits in zip(spots, _traits_of(page, spots, bool(self.traits.wrapping)), strict=True):
            distance = traits.distance(self.traits)
            if traits.before and not self.rivals:
                distance += FIRST_SPOT_LEAD
            if all(distance <= traits.distance(rival) for rival in self.rivals):
                ranked.append((distance, spot, traits))
        if not ranked:
            return None
        distance, spot, traits = min(ranked, key=lambda entry: entry[0])
        return spot._replace(cost=spot.cost + SHAPE_WEIGHT * distance, doubtful=self._may_have_shifted(traits))

    def like_marked(self, page: Page, row: Element, spots: Sequence[Spot]) -> list[Spot]:
        """Give the spots that have its label, or are more like the marked one than its rivals, wherever they stand."""
        if self.label:
            return [spot for spot in spots if self.has_label(page, row, spot)]
        alike = []
        for spot, traits in zip(spots, _traits_of(page, spots, bool(self.traits.wrapping)), strict=True):
            if all(traits.unlikeness(self.traits) < traits.unlikeness(rival) for rival in self.rivals):
                alike.append(spot)
        return alike

    def avoiding(self, page: Page, row: Element, right: Spot | None) -> Self:
        """Take what it would wrongly choose in a marked row as a rival. `right` is that row's cell, if it has one."""
        spots = self.spots(page, row)
        chosen = self.choose(page, row, spots)
        if chosen is None or (right and right.overlaps(chosen)):
            return self
        index = [spot.place for spot in spots].index(chosen.place)
        return replace(self, rivals=(*self.rivals, _traits_of(page, spots, bool(self.traits.wrapping))[index]))

    @property
    def has_colon_label(self) -> bool:
        return self.label.endswith((":", "："))

    def without_label(self) -> Self:
        return replace(self, label="")

    def has_label(self, page: Page, row: Element, spot: Spot) -> bool:
        """Tell whether the label stands in the spot or just before it, as it did in the marked row."""
        if self.lead:
            before_spot = max(0, len(self.label) + 1 - self.lead)
            return self.label in mask_numbers(page.text[max(row.start, spot.start - before_spot) : spot.end])
        before = mask_numbers(page.text[max(row.start, spot.start - LONGEST_LABEL) : spot.start])
        return before.rstrip().endswith(self.label)

    def _as_seen(self, page: Page, row: Element, spots: list[Spot]) -> list[Spot]:
        """Leave out the spots that are not what the cell reads, and put its successor in a struck value's place."""
        if self.reads == unseen.FLATTENED or not spots:
            return spots
        if self.reads == unseen.STRUCK:
            return [spot._replace(wants_struck=True) for spot in spots if unseen.is_struck(page, row, spot)]
        if not unseen.has_looks(page, row, spots[0]):
            return spots
        if self.reads == unseen.CURRENT:
            if unseen.is_spare_value(page, row):
                return []
            spots = [spot for spot in spots if not unseen.is_hidden(page, row, spot)]
        spots = [spot.moved_to(unseen.seen_part(page, spot.start, spot.end)) for spot in spots]
        current = [spot for spot in spots if not unseen.is_struck(page, row, spot)]
        if len(current) == len(spots):
            return spots
        if len(current) > len(self.rivals) and not unseen.is_mostly_struck(page, row):
            return current
        return [spot if spot in current else self._successor(page, row, spot, current) for spot in spots]

    def _successor(self, page: Page, row: Element, struck: Spot, current: list[Spot]) -> Spot:
        """Give the spot that has replaced a struck one, or else that one itself."""
        siblings = {classes for step in self.way[-2:] for classes in step.others if classes}
        found = [struck.moved_to(place) for place in unseen.successors(page, row, struck, siblings)]
        found = [spot for spot in found if not any(map(spot.overlaps, current))]
        if not found:
            return struck
        return found[0]._replace(cost=struck.cost + SEARCH_COST, doubtful=len(found) > 1, variant=None)

    def _with_like_label(self, page: Page, row: Element, spots: Sequence[Spot]) -> Spot | None:
        """Give the spot in the marked place if its label is a variant, as "Hearing Room" is of "Meeting Room"."""
        if self.needs_label or len(spots) != self.traits.count:
            return None
        spot = spots[self.traits.before]
        start = spot.start + self.lead
        label = _label_in(page.text[max(row.start, start - LONGEST_LABEL) : start])
        if set(label.split()).isdisjoint(self.label.split()):
            return None
        return spot

    def _spanned(self, element: Element) -> int | None:
        for marked in reversed(self.way):
            if marked.span:
                cell = next((above for above in element.ancestors() if above.column is not None), None)
                if cell and "colspan" in cell.attributes and column_span(cell) > marked.span:
                    return marked.step.column
                break
        return None

    def _has_multiplied(self, elements: list[Element]) -> bool:
        """Tell whether one name in a link has become several, as in "<a>Copper</a>, <a>Tin</a>"."""
        if len(elements) < 2 or self.rivals:
            return False
        return self.way[-1].is_wrapper and elements[0].parent is elements[-1].parent

    def _may_have_shifted(self, traits: SpotTraits) -> bool:
        """With a look-alike sibling missing, only the text's shape can say which of them is left."""
        marked = self.traits
        if traits.before + traits.after >= marked.before + marked.after:
            return False
        # A first field stays first when unmarked text after it is missing.
        rivals = [rival for rival in self.rivals if rival.before != marked.before and (rival.is_field or marked.before)]
        own_distance = traits.unlikeness(marked)
        return any(traits.unlikeness(rival) < own_distance + CLEAR_LEAD for rival in rivals)

    def _variant(self, element: Element) -> frozenset[str] | None:
        if len(self.way) < 2 or element.classes == self.way[-1].step.classes:
            return None
        marked = self.way[-1].step.classes
        # "age--new" for "age--old" is the same thing in another state.
        has_other_modifier = marked - element.classes and all("--" in name for name in marked ^ element.classes)
        return None if has_other_modifier else element.classes

    def _stretches(self, page: Page, element: Element) -> Iterator[tuple[int, int]]:
        """Give the element's text, broken up by the children that do not belong to the cell."""
        cuts = [child for child in element.children if child.start < child.end and self._is_outside(page, child)]
        if not cuts:
            yield _trimmed(page, element.start, element.end)
            return
        starts = [element.start, *(child.end for child in cuts)]
        ends = [*(child.start for child in cuts), element.end]
        is_found = False
        for start, end in zip(starts, ends, strict=True):
            if any(map(str.isalnum, page.text[start:end])) and self._is_read(page, element, start, end):
                is_found = True
                yield _trimmed(page, start, end)
        # If additions are all that it holds, they are the value.
        if not is_found and not any(kind_of(child) in self.outside for child in cuts):
            yield element.start, element.end

    def _is_read(self, page: Page, element: Element, start: int, end: int) -> bool:
        return self.reads != unseen.CURRENT or not unseen.is_hidden(page, element, Spot(start, end))

    def _is_outside(self, page: Page, child: Element) -> bool:
        if kind_of(child) in self.outside:
            return True
        # A badge or a block that the marked cell did not have is more likely an addition than a part of the value.
        is_addition = not self.inside and (bool(child.classes) or child.tag in BLOCKS) and child.tag != "a"
        if self.reads != unseen.FLATTENED and not self.inside and is_subtitle(child):
            return True
        if self.reads == unseen.FLATTENED or not (is_addition or child.classes):
            return is_addition
        # Whether such text counts is decided when the cell is read.
        if appearance_of(page).looks.get(child) not in (None, Look.FOLDED):
            return False
        if is_addition:
            return not is_styled_word(page, child)
        is_new_kind = not any(are_akin(child.classes, classes) for _, classes in self.inside)
        return is_new_kind and child.tag != "a" and is_badge(page, child)


def _trimmed(page: Page, start: int, end: int) -> tuple[int, int]:
    text = page.text[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip())


def _end_of_amount(page: Page, row: Element, amount: Spot | Mark) -> int:
    """Give where an amount ends, with any multiplier that follows it in other markup, as in "<b>72</b> Lakh"."""
    word = _WORDS_AFTER_AMOUNT.match(page.text, amount.end, row.end)
    if word is None or not page.text[amount.end - 1].isdecimal():
        return amount.end
    end = min(word.end(), page.around(word.start(1), word.start(1) + 1).end)
    if is_multiplied(page.text[amount.start : end], language_of(page)):
        return end
    return amount.end


def _sort_children(
    page: Page, element: Element, mark: Mark, others: Sequence[Mark]
) -> tuple[frozenset[Kind], frozenset[Kind]]:
    """Give the kinds of an element's children that lie outside a mark, and those inside it."""
    looks = appearance_of(page).looks
    outside = set()
    inside = set()
    for child in filter(has_text, element.children):
        if child.start < mark.end and mark.start < child.end:
            inside.add(kind_of(child))
        # In another row, the same markup may be on a value that nothing has replaced, or on cents.
        elif looks.get(child) not in (Look.STRUCK, Look.RAISED) or any(encloses(child, other) for other in others):
            outside.add(kind_of(child))
    return frozenset(outside - inside), frozenset(inside)


def _is_above_list(page: Page, label: str, spots: Sequence[Spot], rivals: Sequence[SpotTraits]) -> bool:
    """Tell whether a text only happens to stand above some look-alikes, unless it is a caption for them all."""
    start = spots[0].start
    if label.endswith((":", "：")) or page.around(start, spots[-1].end).start < start:
        return False
    above = page.text[max(0, start - LONGEST_LABEL) : start]
    if not above.endswith(f"{label}\n"):
        return False
    is_whole_line = above.endswith(f"\n{label}\n")
    return not is_whole_line or any(rival.is_field for rival in rivals)


def _label_in(before: str) -> str:
    """Take as a label the whole line before a mark if it has two words at most, and otherwise its last word."""
    line = mask_numbers(before).rstrip().rpartition("\n")[2]
    words = line.split(" ")
    label = line if len(words) <= 2 else words[-1]
    if not any(map(str.isalpha, label)):
        return ""
    return label


def _traits_of(page: Page, spots: Sequence[Spot], with_signs: bool) -> list[SpotTraits]:
    found = []
    for number, spot in enumerate(spots):
        look = TextShape.of(page.text[spot.start : spot.end])
        after = len(spots) - 1 - number
        if with_signs:
            signs = signs_of(page, spot.start, spot.end)
            found.append(SpotTraits(look, number, after, name=signs.name, wrapping=signs.wrapping))
        else:
            found.append(SpotTraits(look, number, after))
    return found
