"""Which of a row's attribute values is a field's.

A value must first fit: it says what the marked ones said, or stands where they stood. It must then be more like them
than like each kind of value that stood beside them. So a row that lacks its agenda does not give its minutes instead.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from crawlers.attributes.traits import (
    NAMING,
    WEIGHTS,
    Traits,
    aspect_of,
    bare,
    has_own_markup,
    is_in_same_place,
    of_aspects,
    purposes_of,
    traits_of,
    wording_of,
)
from crawlers.digests import digest
from crawlers.formats import Row
from crawlers.formats.attributes import AttributeValue
from crawlers.list_fields import join_items
from crawlers.patterns.checks import Doubt
from crawlers.patterns.marks import Mark, quote

# A value that stands elsewhere, and has no name to go by, needs this share of the usual shape of the address.
SAME_SHAPE_SHARE = 0.99
# So many traits of an address are a shape: a host and an extension alone are not.
LEAST_SHAPE = 3
# A folder, class or marker that is neither the field's nor the other value's shows a third kind of link.
THIRD_KIND_VOTE = -0.4


class Fit(Enum):
    NO = auto()
    UNSURE = auto()
    YES = auto()


@dataclass(frozen=True)
class Contrast:
    """How a field's value differed from another value beside it."""

    own: frozenset[str]
    other: frozenset[str]

    @cached_property
    def _by_aspect(self) -> list[tuple[str, Traits, Traits]]:
        sides = [(aspect, of_aspects(self.own, [aspect]), of_aspects(self.other, [aspect])) for aspect in WEIGHTS]
        return [(aspect, own, other) for aspect, own, other in sides if own or other]

    def vote(self, traits: Traits) -> float:
        """Give a number above 0 for traits that are more like the field's, and below 0 for more like the other's."""
        total = 0.0
        for aspect, own, other in self._by_aspect:
            if not other:
                lead = _share(own, traits) - 0.5
            elif not own:
                lead = 0.5 - _share(other, traits)
            elif traits.isdisjoint(own | other) and _shows_kinds(aspect, traits, own):
                lead = THIRD_KIND_VOTE
            else:
                lead = _share(own, traits) - _share(other, traits)
            total += WEIGHTS[aspect] * lead
        return round(total, 6)


@dataclass(frozen=True)
class AttributeField:
    """What is known of one field."""

    marked: tuple[AttributeValue, ...]
    # The words by which the marked values say what they are, if they do. A title's link has none.
    names: frozenset[str] = frozenset()
    # What the addresses of nearly all its values have in common.
    shape: frozenset[str] = frozenset()
    # Whether rows have other links in the same place.
    shares_place: bool = False
    contrasts: tuple[Contrast, ...] = ()
    # The digests of the values that a marked row had and did not give to this field, though they would pass.
    refused: frozenset[str] = frozenset()
    # The words that every one of its links had, where enough rows showed that.
    wording: frozenset[str] = frozenset()
    # The markers of the marked values that recur in other rows.
    markers: frozenset[str] = frozenset()

    @cached_property
    def attributes(self) -> frozenset[str]:
        return frozenset(value.attribute for value in self.marked)

    @cached_property
    def purposes(self) -> frozenset[str]:
        """What the marked links are for. Empty unless each of them says so."""
        each = [purposes_of(value) for value in self.marked]
        if not all(each):
            return frozenset()
        return frozenset().union(*each)

    @cached_property
    def _naming_traits(self) -> Traits:
        """A link may say in its title what another says in its words."""
        return frozenset(f"{aspect}:{name}" for aspect in NAMING for name in self.names)

    def judge(self, value: AttributeValue) -> Fit:
        if value.attribute not in self.attributes:
            return Fit.NO
        if is_pinned(value, self.marked):
            return Fit.YES
        if self.refused and digest_of(value) in self.refused:
            return Fit.NO
        fit = self.fit(value)
        if fit is Fit.YES and self._is_reworded(value):
            fit = Fit.UNSURE
        if fit is Fit.NO or not self.contrasts:
            return fit
        lead = min(contrast.vote(traits_of(value)) for contrast in self.contrasts)
        if lead < 0:
            return Fit.NO
        if lead == 0:
            return Fit.UNSURE
        return fit

    def fit(self, value: AttributeValue) -> Fit:
        """Judge a value by its likeness to the marked ones alone."""
        if value.attribute not in self.attributes:
            return Fit.NO
        purposes = purposes_of(value)
        if self.names and self.purposes and purposes and not purposes <= self.purposes:
            return Fit.NO
        if all(value.column != marked.column for marked in self.marked):
            return Fit.YES if self.names and self.purposes & purposes else Fit.NO
        traits = traits_of(value)
        is_named = bool(self.names) and not (
            self._naming_traits.isdisjoint(traits) and purposes.isdisjoint(self.purposes)
        )
        has_shape = _share(self.shape, traits) >= SAME_SHAPE_SHARE
        if not any(is_in_same_place(value, marked) for marked in self.marked):
            return Fit.YES if self._fits_elsewhere(value, is_named, has_shape) else Fit.NO
        if is_named or not self.names:
            return Fit.YES
        return self._fit_under_other_name(value, has_shape)

    def _is_reworded(self, value: AttributeValue) -> bool:
        """Tell whether a link has other words in place of the usual ones, and nothing else says what it is."""
        if not self.wording or self.wording <= wording_of(value) or wording_of(value) <= self.wording:
            return False
        if self.purposes == {"tickets"} or self.purposes & purposes_of(value):
            return False
        return not (self.wording & bare(self.shape) and self.shape <= traits_of(value))

    def _fit_under_other_name(self, value: AttributeValue, has_shape: bool) -> Fit:
        """Judge a link that stands in the field's place. "Buy" may be the tickets, and "Notice" is not the agenda."""
        # Where the addresses say what the words do, they decide.
        if self.names & bare(self.shape):
            return Fit.YES if has_shape else Fit.NO
        if self.shares_place:
            return Fit.NO
        has_own_place = any(has_own_markup(value, marked) for marked in self.marked)
        if self.purposes == {"tickets"} and has_own_place:
            return Fit.YES
        is_known_by_place = has_own_place and not self.purposes
        if is_known_by_place and has_shape:
            return Fit.YES
        if is_known_by_place or has_shape:
            return Fit.UNSURE
        return Fit.NO

    def likeness(self, value: AttributeValue) -> float:
        """Rank a value among others that fit."""
        traits = self._ranking_traits(value)
        nearest = max(_overlap(traits, self._ranking_traits(marked)) for marked in self.marked)
        return nearest + WEIGHTS["purpose"] * is_pinned(value, self.marked)

    def _ranking_traits(self, value: AttributeValue) -> Traits:
        """Of its words only names count, and whether it has any. Its position counts from the first."""
        traits = traits_of(value) - {f"position:{value.after} after"}
        traits -= of_aspects(traits, NAMING) - self._naming_traits
        traits -= of_aspects(traits, ["marker"]) - self.markers
        if value.words:
            return traits | {"words:"}
        return traits

    def _fits_elsewhere(self, value: AttributeValue, is_named: bool, has_shape: bool) -> bool:
        if self.names and self.purposes & purposes_of(value):
            return True
        if not value.address:
            # The name of such an attribute says what it is, unless it is one that any element can have.
            return is_named or value.attribute.startswith("data") or value.attribute == "datetime"
        if self.names:
            return is_named and has_shape
        return has_shape and len(self.shape) >= LEAST_SHAPE


class AttributeChoice(NamedTuple):
    marks: tuple[Mark, ...]
    doubt: Doubt | None


@dataclass(frozen=True)
class AttributeFields:
    """The fields of an extractor that are attribute values."""

    fields: dict[str, AttributeField] = field(default_factory=dict)
    # Those that take every value that fits, and not only the best.
    lists: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.fields)

    @cached_property
    def attributes(self) -> list[str]:
        return sorted({attribute for known in self.fields.values() for attribute in known.attributes})

    def has_addresses(self, name: str) -> bool:
        return name in self.fields and all(value.address for value in self.fields[name].marked)

    def read(self, row: Row) -> dict[str, str]:
        """Give each field's address, or else its value. A list has one a line."""
        found = defaultdict(list)
        for mark in self.choose(row.attributes).marks:
            value = row.attributes[mark.part]
            found[mark.field].append(value.address or value.text)
        return {name: join_items(items) for name, items in found.items()}

    def choose(self, values: Mapping[str, AttributeValue]) -> AttributeChoice:
        """Mark the values of one row that are fields."""
        fits = {
            name: {part: known.judge(value) for part, value in values.items()} for name, known in self.fields.items()
        }
        taken = {part for by_part in fits.values() for part, fit in by_part.items() if fit is Fit.YES}
        marks = []
        doubt = None
        for name, known in self.fields.items():
            sure = [part for part, fit in fits[name].items() if fit is Fit.YES]
            unsure = [part for part, fit in fits[name].items() if fit is Fit.UNSURE and part not in taken]
            chosen = _one_for_each_value(values, sure)
            takes_all = name in self.lists and sure and len(chosen) == len(sure)
            if not takes_all:
                chosen = _one_for_each_value(values, _best_first(known, values, sure or unsure))
            if name not in self.lists:
                del chosen[1:]
            if chosen and not sure:
                guess = values[chosen[0]]
                doubt = doubt or Doubt("ambiguous", f"{quote(guess.words or guess.text)} may not be the {name}.", name)
                taken.update(chosen)
            wanted = set(chosen)
            marks += [mark_of(name, part, value) for part, value in values.items() if part in wanted]
        return AttributeChoice(tuple(marks), doubt)


def mark_of(name: str, part: str, value: AttributeValue) -> Mark:
    _, start, end = value.place or ("", 0, 0)
    return Mark(name, part, start, end)


def digest_of(value: AttributeValue) -> str:
    return digest(repr(astuple(replace(value, place=None))))


def is_pinned(value: AttributeValue, marked: Sequence[AttributeValue]) -> bool:
    """Tell whether it is one of the very values that were marked."""
    for other in marked:
        if value.address == other.address and value.text == other.text and replace(value, place=None) == other:
            return True
    return False


def _best_first(known: AttributeField, values: Mapping[str, AttributeValue], parts: list[str]) -> list[str]:
    if len(parts) < 2:
        return parts
    return sorted(parts, key=lambda part: -known.likeness(values[part]))


def _one_for_each_value(values: Mapping[str, AttributeValue], parts: list[str]) -> list[str]:
    """An icon and the words beside it often lead to one document."""
    by_value: dict[str, str] = {}
    for part in parts:
        by_value.setdefault(values[part].address or values[part].text, part)
    return list(by_value.values())


def _shows_kinds(aspect: str, traits: Traits, own: Traits) -> bool:
    """Tell whether a value that differs in this aspect is of another kind. Cells compare only among as many cells."""
    if aspect != "marker":
        return aspect in ("address", "class")
    cell_counts = {marker.partition(" of ")[2] for marker in own}
    return any(marker.partition(" of ")[2] in cell_counts for marker in of_aspects(traits, ["marker"]))


def _share(wanted: Traits, traits: Traits) -> float:
    if not wanted:
        return 1.0
    return len(wanted & traits) / len(wanted)


def _overlap(one: Traits, other: Traits) -> float:
    """Sum, over the aspects, the share of their traits that two values have in common."""
    shared: dict[str, int] = defaultdict(int)
    totals: dict[str, int] = defaultdict(int)
    for trait in one | other:
        totals[aspect_of(trait)] += 1
        shared[aspect_of(trait)] += trait in one and trait in other
    return sum(
        weight * shared[aspect] / totals[aspect] if totals[aspect] else weight for aspect, weight in WEIGHTS.items()
    )
