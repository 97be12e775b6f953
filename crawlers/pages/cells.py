"""Where in a row a field stands. A cell is a stretch of text from which the pattern graph then cuts the fields."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.steps import Look, Step, are_akin, likeness
from crawlers.patterns.corpus import mask_numbers
from crawlers.patterns.marks import Mark

LONGEST_LABEL = 30
MOST_RIVALS = 12
MOST_CANDIDATES = 60
CLEAR_LEAD = 0.3
CLASS_WEIGHT = 4.0
JOINING_COST = 1.0

_DRESSING = frozenset(["a", "b", "big", "em", "font", "i", "nobr", "small", "span", "strong", "u"])
_ANY_CLASS = frozenset(["a", "h1", "h2", "h3", "h4", "h5", "h6", "td", "th", "time"])

Kind = tuple[str, frozenset[str]]


class Spot(NamedTuple):
    start: int
    end: int
    # How far its way down strays from the marked one.
    cost: float = 0.0
    doubtful: bool = False
    # Its element's classes, if they are not the marked one's.
    variant: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """A step within a row."""

    step: Step
    # The classes of its siblings with the same tag, which an element must resemble less.
    others: tuple[frozenset[str], ...]
    # It held all of its parent's text, like a link in a heading, so a row can do without it.
    is_wrapper: bool
    # No other element of the row was of its kind.
    is_unique: bool


@dataclass(frozen=True, slots=True)
class Trace:
    """One of the stretches that the same way leads to in a row."""

    look: Look
    before: int
    after: int
    is_field: bool = False

    def distance(self, other: "Trace") -> float:
        return self.look.distance(other.look) + 0.6 * (self.before != other.before) + 0.3 * (self.after != other.after)


@dataclass(frozen=True, slots=True)
class Cell:
    """Where one marked row had it."""

    turns: tuple[Turn, ...]
    # The kinds of child elements that lay outside the cell, and inside it.
    outside: frozenset[Kind]
    inside: frozenset[Kind]
    trace: Trace
    rivals: tuple[Trace, ...]
    # The text before the first mark, of which the last `lead` characters were in the cell. Blank unless it recurs.
    label: str
    lead: int

    @classmethod
    def around(cls, page: Page, row: Element, mark: Mark, others: Sequence[Mark] = ()) -> tuple[Self, Spot]:
        """The cell that holds a mark. `others` are the rest of its record's."""
        start, end = mark.start, mark.end
        turns, element, kinds = [], row, Counter(map(_kind, row.descendants()))
        while inner := next((c for c in element.children if c.start <= start and end <= c.end), None):
            alike = {c.classes: None for c in element.children if c.tag == inner.tag and c.classes != inner.classes}
            is_wrapper = element is not row and (inner.start, inner.end) == (element.start, element.end)
            turns.append(
                Turn(Step.of(inner), tuple(alike), is_wrapper and inner.tag in _DRESSING, kinds[_kind(inner)] == 1)
            )
            element = inner
        children = [child for child in element.children if child.start < child.end]
        inside = frozenset(_kind(child) for child in children if child.start < end and start < child.end)
        cell = cls(tuple(turns), frozenset(map(_kind, children)) - inside, inside, Trace(Look.of(""), 0, 0), (), "", 0)
        spots = cell.spots(page, row)
        spot = next((s for s in spots if s.start <= start and end <= s.end), None)
        if spot is None:
            spots = [spot := Spot(element.start, element.end)]
        traces = [
            replace(trace, is_field=any(s.start <= other.start < s.end for other in others))
            for s, trace in zip(spots, _traces(page, spots), strict=True)
        ]
        trace = traces.pop(spots.index(spot))
        # Another field's value is no label, however many rows share it.
        values_end = max((other.end for other in others if other.end <= start), default=0)
        label = _label(page.text[max(row.start, values_end, start - LONGEST_LABEL) : start])
        return replace(
            cell, trace=trace, rivals=tuple(traces[:MOST_RIVALS]), label=label, lead=start - spot.start
        ), spot

    def spots(self, page: Page, row: Element) -> list[Spot]:
        """Every stretch of the row that the way down leads to."""
        elements, cost = _descend([row], self.turns, is_top=True), 0.0
        if not elements:
            elements, cost = _search(row, self.turns), 1.0
        if elements and self.turns:
            cost += CLASS_WEIGHT * (1 - likeness(elements[0].classes, self.turns[-1].step.classes))
        if (
            len(elements) > 1
            and self.turns[-1].is_wrapper
            and not self.rivals
            and elements[0].parent is elements[-1].parent
        ):
            # One name in a link has become several, as in "<a>Copper</a>, <a>Tin</a>".
            return [Spot(elements[0].start, elements[-1].end, cost + JOINING_COST)]
        spots = [Spot(*found, cost, False, self._variant(e)) for e in elements for found in self._stretches(page, e)]
        return spots[:MOST_CANDIDATES]

    def choose(self, page: Page, row: Element, spots: Sequence[Spot]) -> Spot | None:
        if self.label:
            labelled = [spot for spot in spots if self.has_label(page, row, spot)]
            if len(labelled) == 1:
                return labelled[0]
            if not labelled and (self.rivals or self.label.endswith((":", "："))):
                return None
        if len(spots) == 1 and not self.rivals:
            return spots[0]
        ranked = []
        for spot, trace in zip(spots, _traces(page, spots), strict=True):
            distance = trace.distance(self.trace)
            if all(distance <= trace.distance(rival) for rival in self.rivals):
                ranked.append((distance, spot, trace))
        if not ranked:
            return None
        distance, spot, trace = min(ranked, key=lambda entry: entry[0])
        return spot._replace(cost=spot.cost + distance / 2, doubtful=self._may_have_shifted(trace))

    def without_label(self) -> Self:
        return replace(self, label="")

    def avoiding(self, page: Page, row: Element, right: Spot | None) -> Self:
        """Takes what it would wrongly choose in a marked row as a rival."""
        spots = self.spots(page, row)
        chosen = self.choose(page, row, spots)
        if chosen is None or (right and right.start < chosen.end and chosen.start < right.end):
            return self
        index = next(n for n, spot in enumerate(spots) if spot[:2] == chosen[:2])
        return replace(self, rivals=(*self.rivals, _traces(page, spots)[index]))

    def has_label(self, page: Page, row: Element, spot: Spot) -> bool:
        start = spot.start - (LONGEST_LABEL if not self.lead else max(0, len(self.label) + 1 - self.lead))
        text = mask_numbers(page.text[max(row.start, start) : spot.end if self.lead else spot.start])
        return self.label in text if self.lead else text.rstrip().endswith(self.label)

    def _may_have_shifted(self, trace: Trace) -> bool:
        """With a look-alike sibling missing, only the text's shape can say which of them is left."""
        if trace.before + trace.after >= self.trace.before + self.trace.after:
            return False
        own = trace.look.distance(self.trace.look)
        # A first field stays first when unmarked text after it is missing.
        rivals = [
            rival
            for rival in self.rivals
            if rival.before != self.trace.before and (rival.is_field or self.trace.before)
        ]
        return any(trace.look.distance(rival.look) < own + CLEAR_LEAD for rival in rivals)

    def _variant(self, element: Element) -> frozenset[str] | None:
        return element.classes if len(self.turns) > 1 and element.classes != self.turns[-1].step.classes else None

    def _stretches(self, page: Page, element: Element) -> Iterator[tuple[int, int]]:
        """The element's text, broken up by the children that do not belong to the cell."""
        if element.start == element.end:
            return
        cuts = [child for child in element.children if child.start < child.end and self._is_outside(child)]
        edges = [element.start, *(edge for child in cuts for edge in (child.start, child.end)), element.end]
        is_found = False
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            text = page.text[start:end]
            if not cuts or any(map(str.isalnum, text)):
                is_found = True
                yield end - len(text.lstrip()), start + len(text.rstrip())
        if not is_found and not any(_kind(child) in self.outside for child in cuts):
            yield element.start, element.end

    def _is_outside(self, child: Element) -> bool:
        if _kind(child) in self.outside:
            return True
        # A badge or a block that the marked cell did not have is more likely an addition than a part of the value.
        return not self.inside and (bool(child.classes) or child.tag in BLOCKS) and child.tag != "a"


def _kind(element: Element) -> Kind:
    return element.tag, element.classes


def _label(before: str) -> str:
    words = mask_numbers(before).rstrip().rpartition("\n")[2].split(" ")
    label = " ".join(words[-2:] if len(words) <= 2 else words[-1:])
    return label if any(map(str.isalpha, label)) else ""


def _traces(page: Page, spots: Sequence[Spot]) -> list[Trace]:
    return [Trace(Look.of(page.text[s.start : s.end]), n, len(spots) - 1 - n) for n, s in enumerate(spots)]


def _descend(elements: list[Element], turns: Sequence[Turn], is_top: bool = False) -> list[Element]:
    for turn in turns:
        elements = [found for element in elements for found in _take(element, turn, is_top)]
        is_top = False
    return elements


def _take(element: Element, turn: Turn, is_top: bool, depth: int = 0) -> list[Element]:
    step = turn.step
    same_tag = [child for child in element.children if child.tag == step.tag and child.column == step.column]
    # A row of one element has been judged already.
    if is_top and len(element.children) == 1 and not turn.others:
        return same_tag
    found = [child for child in same_tag if child.classes == step.classes]
    found = found or [child for child in same_tag if _passes_for(child, turn)]
    if found or depth > 2:
        return found
    found = [
        inner for child in element.children if child.tag in _DRESSING for inner in _take(child, turn, False, depth + 1)
    ]
    return found or [element] * (turn.is_wrapper and not depth)


def _passes_for(element: Element, turn: Turn) -> bool:
    own = likeness(element.classes, turn.step.classes)
    if element.column is None and any(likeness(element.classes, other) > own for other in turn.others):
        return False
    return element.tag in _ANY_CLASS or are_akin(element.classes, turn.step.classes)


def _search(row: Element, turns: Sequence[Turn]) -> list[Element]:
    """Where the wrappers differ, the innermost element with classes of its own may still be there."""
    index = max((n for n, turn in enumerate(turns) if turn.step.classes and n), default=None)
    if index is None or not turns[index].is_unique or turns[index].step.column is not None:
        return []
    kind = turns[index].step.tag, turns[index].step.classes
    found = [element for element in row.descendants() if (element.tag, element.classes) == kind]
    return _descend(found, turns[index + 1 :]) if len(found) == 1 else []
