"""Learns which of a row's attribute values is each field's, from the marked rows and the unmarked ones.

A marked row may have had an agenda and nothing else. What the minutes look like is then learned from the rows that
have both.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple, TypeVar

from crawlers.attributes.choice import AttributeField, AttributeFields, Contrast, Fit, digest_of
from crawlers.attributes.traits import (
    MOST_NAMING_WORDS,
    NAMING,
    Traits,
    aspect_of,
    bare,
    is_in_same_place,
    of_aspects,
    purposes_in,
    purposes_of,
    traits_of,
    wording_of,
    words_in,
)
from crawlers.formats import Row
from crawlers.formats.attributes import AttributeValue
from crawlers.patterns.link_places import LinkPlaces
from crawlers.patterns.marks import Example
from crawlers.values import fits

MOST_EVIDENCE_ROWS = 120
MOST_CONTRASTS = 40
# Of a page that is one record, only so many of the other links are studied: those most like the marked one.
MOST_RIVALS = 12
# A trait is usual if this share of a field's values have it.
USUAL_SHARE = 0.9
# A piece of an address tells a field's value from the others if this share of them have it, or this of the others.
OWN_SHARE = 0.6
OTHER_SHARE = 0.3
# A word is part of the site's design if this share of the rows have it.
RECURRING_SHARE = 0.5
# Among words that are mostly about their record, one names a link if this share of rows have it, and this many.
NAME_SHARE = 0.25
LEAST_NAMED = 3
# Fewer rows than this do not show whether links have titles or names.
FEW_ROWS = 4
# Values that only their order tells apart are two fields if this share of the rows have both.
PAIRED_SHARE = 0.3
# From this share of such rows, a link under another name is taken for another kind of link.
SHARED_PLACE_SHARE = 0.1

Item = TypeVar("Item")
# The values of one row.
RowValues = Sequence[AttributeValue]


def learn_attribute_fields(
    rows: Sequence[Row], examples: Sequence[Example], lists: Collection[str] = ()
) -> AttributeFields:
    """Learn from the examples' marks on attribute values. All rows come with the values that they have."""
    names = dict.fromkeys(mark.field for example in examples for mark in example.marks if mark.is_on_attribute)
    if not names:
        return AttributeFields()
    records = [example for example in examples if example.marks]
    marked_rows = [_values_of(example.row) for example in records]
    unmarked = [values for values in map(_values_of, evidence_among(rows)) if values not in marked_rows]
    several = {name for name in names if name in lists or any(len(_marked(one, name)) > 1 for one in records)}
    fields = {name: _FieldStudy(name, records, unmarked, name in several).learn() for name in names}
    return AttributeFields(fields, frozenset(several))


def evidence_among(rows: Sequence[Item]) -> Sequence[Item]:
    """Choose rows evenly from the whole list. More of them would show little more."""
    return rows[:: ceil(len(rows) / MOST_EVIDENCE_ROWS) or 1]


def with_marks_on_links(example: Example, link_fields: Collection[str]) -> Example:
    """Move the marks of link fields from words to the links that those words are in."""
    links = LinkPlaces(example.row)
    marks = [links.move_to_link(mark) if mark.field in link_fields else mark for mark in example.marks]
    return replace(example, marks=tuple(dict.fromkeys(marks)))


def _values_of(row: Row) -> list[AttributeValue]:
    return [replace(value, place=None) for value in row.attributes.values()]


def _marked(example: Example, name: str) -> list[AttributeValue]:
    parts = [mark.part for mark in example.marks if mark.field == name and mark.is_on_attribute]
    return [replace(example.row.attributes[part], place=None) for part in parts]


@dataclass(frozen=True)
class _Place:
    """The values that rows have in one place of their markup. Rows without any are left out."""

    rows: list[list[AttributeValue]]

    @cached_property
    def paired_share(self) -> float:
        """The share of the rows that have several."""
        return sum(len(set(map(_identity, row))) > 1 for row in self.rows) / max(1, len(self.rows))

    @cached_property
    def is_a_grid(self) -> bool:
        """Whether every row has as many cells, so that a missing link leaves its cell empty."""
        return len({value.cell.partition(" of ")[2] for row in self.rows for value in row}) == 1

    @cached_property
    def has_labels(self) -> bool:
        """Whether links that stand side by side each have a label. The text before the first alone is its record's."""
        later = [bool(words_in(value.label)) for row in self.rows for value in row[1:]]
        return self.paired_share >= SHARED_PLACE_SHARE and sum(later) > RECURRING_SHARE * len(later)

    @cached_property
    def words_of_several(self) -> set[str]:
        """The words that two links of one row have, such as "PDF" or its day, and that so name neither."""
        shared: set[str] = set()
        for row in self.rows:
            by_link: dict[str, set[str]] = defaultdict(set)
            for value in row:
                by_link[_identity(value)] |= bare(of_aspects(traits_of(value), NAMING))
            counts = Counter(word for words in by_link.values() for word in words)
            shared.update(word for word, count in counts.items() if count > 1)
        return shared

    @cached_property
    def wordings(self) -> Counter[tuple[str, ...]]:
        return Counter(wording for row in self.rows for wording in set(map(_wording, row)))

    @cached_property
    def has_own_hints(self) -> bool:
        """Whether most are described in words of their own, as links on posters are."""
        hints = [tuple(words_in(value.hints)) for row in self.rows for value in row]
        return len(set(hints)) > RECURRING_SHARE * len(hints)

    @cached_property
    def has_titles(self) -> bool:
        """Whether most have words of their own, as titles do, and do not say what they are for."""
        values = [value for row in self.rows for value in row]
        is_varied = len(self.rows) >= FEW_ROWS and len(self.wordings) > RECURRING_SHARE * len(values)
        return is_varied and sum(bool(purposes_in(value.words)) for value in values) <= RECURRING_SHARE * len(values)


class _Telling(NamedTuple):
    """The traits of addresses that speak for a field's value, and those that speak for another."""

    own: set[str]
    other: set[str]

    def applied_to(self, contrast: Contrast) -> Contrast:
        own = contrast.own - (of_aspects(contrast.own, ["address"]) - self.own)
        other = contrast.other - (of_aspects(contrast.other, ["address"]) - self.other)
        # Where links lead to all sorts of sites, a frequent one is chance.
        hosts = {trait for trait in own | other if trait.startswith("address://")}
        if hosts.isdisjoint(own) or hosts.isdisjoint(other):
            return Contrast(own - hosts, other - hosts)
        return Contrast(own, other)


class _FieldStudy:
    """The learning of one field."""

    def __init__(self, name: str, records: Sequence[Example], unmarked: Sequence[RowValues], is_list: bool) -> None:
        self._name = name
        self._is_list = is_list
        self._records = records
        self._marked = tuple(dict.fromkeys(value for example in records for value in _marked(example, name)))
        self._attributes = {value.attribute for value in self._marked}
        self._unmarked = [self._relevant(values) for values in unmarked]
        self._rows = [*(self._relevant(_values_of(example.row)) for example in records), *self._unmarked]
        self._rows_with = Counter(trait for row in self._rows for trait in frozenset().union(*map(traits_of, row)))
        self._steady: dict[AttributeValue, Traits] = {}
        self._places: dict[Hashable, _Place] = {}
        self._place = self._place_of(self._marked[0])

    def learn(self) -> AttributeField:
        shares_place = self._place.paired_share >= SHARED_PLACE_SHARE
        markers = of_aspects(frozenset().union(*map(self._steady_traits, self._marked)), ["marker"])
        known = AttributeField(self._marked, self._names(shares_place), shares_place=shares_place, markers=markers)
        contrasts = self._marked_contrasts(known)
        # Until other rows are known, an address tells something only where the rival has something else instead.
        telling = _Telling(set(), set())
        for contrast in contrasts:
            if of_aspects(contrast.own, ["address"]) and of_aspects(contrast.other, ["address"]):
                telling.own.update(contrast.own)
                telling.other.update(contrast.other)
        found = self._find_in_unmarked(replace(known, contrasts=self._sound(contrasts, telling)))
        if not self._is_list:
            contrasts += [self._contrast(value, rival) for value, row in found for rival in self._rivals(value, row)]
        known = replace(known, contrasts=self._sound(contrasts, self._telling_address_traits(found)))
        values = [value for value, _ in self._find_in_unmarked(known)]
        known = replace(known, shape=self._usual_shape(values), wording=self._usual_wording(values))
        return replace(known, refused=self._find_refused(known))

    def _relevant(self, values: Iterable[AttributeValue]) -> list[AttributeValue]:
        return [value for value in values if value.attribute in self._attributes]

    def _place_of(self, value: AttributeValue) -> _Place:
        key = _place_key(value)
        if key not in self._places:
            beside = [[other for other in row if _place_key(other) == key] for row in self._rows]
            self._places[key] = _Place([row for row in beside if row])
        return self._places[key]

    # What a value says of itself

    def _names(self, shares_place: bool) -> frozenset[str]:
        """Find the words by which the marked values say what they are.

        Two wordings show that none matter, unless other links stand in the same place.
        """
        each = [bare(of_aspects(self._steady_traits(value), NAMING)) for value in self._marked]
        each = [words - self._place.words_of_several or words for words in each]
        shared = frozenset(each[0].intersection(*each))
        if self._is_list:
            return shared if len(self._marked) > 1 else frozenset()
        purposes = [purposes_of(value) for value in self._marked]
        needs_names = shares_place and len(self._rows) >= FEW_ROWS
        if not shared and all(each) and (needs_names or purposes[0].intersection(*purposes)):
            return frozenset().union(*each)
        return shared

    def _steady_traits(self, value: AttributeValue) -> Traits:
        """Give a value's traits without those that are about its record, such as the words of a title."""
        if value not in self._steady:
            place = self._place_of(value)
            self._steady[value] = frozenset(one for one in traits_of(value) if self._is_steady(one, value, place))
        return self._steady[value]

    def _is_steady(self, trait: str, value: AttributeValue, place: _Place) -> bool:
        aspect = aspect_of(trait)
        recurs = self._rows_with[trait] > 1 or len(self._rows) == 1
        if trait.startswith("marker:cell ") and not place.is_a_grid:
            return False
        if aspect == "marker":
            return self._rows_with[trait] >= max(LEAST_NAMED, NAME_SHARE * len(place.rows))
        if aspect not in NAMING:
            return recurs or aspect != "address"
        if aspect == "label":
            return recurs and (place.has_labels or value.label.endswith((":", "：")) or bool(purposes_in(value.label)))
        if value.way[-1].partition(" ")[0] == "img" or not value.address:
            # Its words and its description are about its record.
            is_usual = self._rows_with[trait] > RECURRING_SHARE * len(self._rows)
            return aspect == "hints" and is_usual and not value.address
        if aspect == "words" and _is_number_or_date(value.words):
            return False
        if place.paired_share < SHARED_PLACE_SHARE:
            return self._names_lone_link(trait, value, place)
        # Links that stand side by side have to say which is which, unless they are several titles.
        if aspect == "words" and place.has_titles:
            is_in_several = not place.words_of_several.isdisjoint(bare([trait]))
            return not is_in_several and self._rows_with[trait] >= max(LEAST_NAMED, NAME_SHARE * len(place.rows))
        return recurs

    def _names_lone_link(self, trait: str, value: AttributeValue, place: _Place) -> bool:
        """Tell whether a word says what a link is, which has its place to itself and so may well be a title."""
        rows_with_it = self._rows_with[trait]
        is_hint = aspect_of(trait) == "hints"
        text = value.hints if is_hint else value.words
        is_short = len(words_in(text)) <= MOST_NAMING_WORDS
        if purposes_in(text) and not place.has_titles:
            return rows_with_it > 1 or is_short
        if is_hint:
            is_usual = rows_with_it > max(1, RECURRING_SHARE * len(place.rows))
            return is_usual or (rows_with_it > 1 and not value.words and not place.has_own_hints)
        return is_short and not place.has_titles and place.wordings[_wording(value)] > 1

    def _usual_shape(self, found: Sequence[AttributeValue]) -> frozenset[str]:
        values = [*self._marked, *found]
        counts = Counter(trait for value in values for trait in of_aspects(traits_of(value), ["address"]))
        usual = frozenset(trait for trait, count in counts.items() if count >= USUAL_SHARE * len(values))
        return usual.intersection(*map(self._steady_traits, self._marked))

    def _usual_wording(self, found: Sequence[AttributeValue]) -> frozenset[str]:
        """Find the words that all the field's links have. Those of a title differ, and a month's name soon will."""
        links = [*self._marked, *found]
        are_links = all(value.address and value.way[-1].partition(" ")[0] != "img" for value in self._marked)
        is_shown = len(links) >= FEW_ROWS or (len(links) > 1 and len(set(map(_wording, links))) == 1)
        if self._is_list or not are_links or not is_shown or self._place.has_titles:
            return frozenset()
        if any(_is_number_or_date(value.words) for value in self._marked):
            return frozenset()
        shared = frozenset.intersection(*map(wording_of, links))
        return frozenset(word for word in shared if not fits(f"13 {word} 2020", "date"))

    # How it differs from the values beside it

    def _marked_contrasts(self, known: AttributeField) -> list[Contrast]:
        contrasts = []
        for example in self._records:
            own = _marked(example, self._name)
            if not own and self._name in example.unknown:
                continue
            row = self._relevant(_values_of(example.row))
            taken = {_identity(value) for value in own}
            for value in own or self._marked[:1]:
                rivals = [rival for rival in self._rivals(value, row) if _identity(rival) not in taken]
                if self._is_list:
                    # Marking two items of a list says nothing against a third.
                    rivals = [rival for rival in rivals if not own or self._is_other_field(rival, example, known)]
                contrasts += [self._contrast(value, rival) for rival in rivals]
        return contrasts

    def _is_other_field(self, rival: AttributeValue, example: Example, known: AttributeField) -> bool:
        is_marked = any(rival in _marked(example, mark.field) for mark in example.marks)
        if is_marked or self._is_in_every_row(rival):
            return True
        return not any(is_in_same_place(rival, value) for value in known.marked)

    def _is_in_every_row(self, rival: AttributeValue) -> bool:
        """A link such as "Read more" is no item of a list whose items have words of their own."""
        rows = len(self._place.rows)
        wordings = self._place.wordings
        are_items_own = all(wordings[_wording(value)] <= RECURRING_SHARE * rows for value in self._marked)
        return rows >= FEW_ROWS and are_items_own and wordings[_wording(rival)] >= USUAL_SHARE * rows

    def _find_in_unmarked(self, known: AttributeField) -> list[tuple[AttributeValue, RowValues]]:
        found: list[tuple[AttributeValue, RowValues]] = []
        for row in self._unmarked:
            fitting = [value for value in row if known.judge(value) is Fit.YES]
            if known.names:
                fitting = [value for value in fitting if known.names & bare(of_aspects(traits_of(value), NAMING))]
            if fitting:
                found.append((max(fitting, key=known.likeness), row))
        return found

    def _rivals(self, value: AttributeValue, row: RowValues) -> list[AttributeValue]:
        rivals = [other for other in row if other.attribute == value.attribute and _identity(other) != _identity(value)]
        if len(rivals) > MOST_RIVALS:
            rivals.sort(key=lambda other: -len(traits_of(other) & traits_of(value)))
        return rivals[:MOST_RIVALS]

    def _contrast(self, value: AttributeValue, rival: AttributeValue) -> Contrast:
        own = self._steady_traits(value) - traits_of(rival)
        other = self._steady_traits(rival) - traits_of(value)
        # Markers are weak signs, which count only where each has its own and little else tells the two apart.
        markers = of_aspects(own | other, ["marker"])
        look_alike = {aspect_of(trait) for trait in own | other} <= {"marker", "position", "address"}
        if look_alike and own & markers and other & markers:
            return Contrast(own, other)
        return Contrast(own - markers, other - markers)

    def _telling_address_traits(self, found: Sequence[tuple[AttributeValue, RowValues]]) -> _Telling:
        """Compare the field's addresses with those beside them. Most of a file's name is about its record."""
        marked = [(value, _values_of(one.row)) for one in self._records for value in _marked(one, self._name)]
        own: Counter[str] = Counter()
        others: Counter[str] = Counter()
        contests = 0
        for value, row in [*marked, *found]:
            rivals = self._rivals(value, row)
            if rivals:
                contests += 1
                own.update(traits_of(value))
                others.update(frozenset().union(*map(traits_of, rivals)))
        return _Telling(
            own={trait for trait, count in own.items() if count >= OWN_SHARE * contests},
            other={trait for trait, count in others.items() if count >= max(OTHER_SHARE * contests, 2 * own[trait])},
        )

    def _sound(self, contrasts: Sequence[Contrast], telling: _Telling) -> tuple[Contrast, ...]:
        """Keep the commonest contrasts by which every marked value is the field's."""
        sound: list[Contrast] = []
        for contrast, _ in Counter(map(telling.applied_to, contrasts)).most_common():
            is_by_order = {aspect_of(trait) for trait in contrast.own | contrast.other} <= {"position"}
            if is_by_order and self._place.paired_share < PAIRED_SHARE:
                continue
            if not self._favours_marked(contrast):
                # What the marked values do not agree on goes. The rest may still tell the other value.
                marked = [traits_of(value) for value in self._marked]
                contrast = Contrast(contrast.own.intersection(*marked), contrast.other.difference(*marked))
            if self._favours_marked(contrast) and contrast not in sound:
                sound.append(contrast)
        return tuple(sound[:MOST_CONTRASTS])

    def _favours_marked(self, contrast: Contrast) -> bool:
        return all(contrast.vote(traits_of(value)) > 0 for value in self._marked)

    def _find_refused(self, known: AttributeField) -> frozenset[str]:
        refused = set()
        for example in self._records:
            own = _marked(example, self._name)
            if self._name in example.unknown or (own and self._is_list):
                continue
            passing = [value for value in _values_of(example.row) if known.judge(value) is not Fit.NO]
            refused |= {digest_of(value) for value in passing if value not in own}
        return frozenset(refused)


def _place_key(value: AttributeValue) -> Hashable:
    """The first step of a way is the row itself, whose classes tell its state or its stripe."""
    return value.way[1:], value.column, value.attribute


def _is_number_or_date(words: str) -> bool:
    """The letters in "55,951-KA" and "4 May" recur, and yet are about the record."""
    digits = sum(map(str.isdecimal, words))
    return digits > 0 and (digits >= sum(map(str.isalpha, words)) or fits(words, "date"))


def _wording(value: AttributeValue) -> tuple[str, ...]:
    return tuple(words_in(value.words))


def _identity(value: AttributeValue) -> str:
    return value.address or value.text
