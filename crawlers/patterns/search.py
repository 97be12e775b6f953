"""The walk over the pattern graph: dynamic programming over (slot, place in the text), from the end backwards."""

import math
import re
from operator import itemgetter
from typing import TypeAlias

from crawlers.patterns.hops import Exits, Hop, Stop
from crawlers.patterns.joints import Terms
from crawlers.patterns.nodes import Slot

# A reading this much dearer than the best is no rival to it.
CLEAR_MARGIN = 3.0
SHUNNED_COST = 3.0
SHORT_GAP_SLOPE = 1.0
LONG_GAP_SLOPE = 0.3
LONGEST_SHORT_GAP = 250
OPENING_LENGTH = 14
# A field stops growing once this many ends in a row have each been this much worse than the best so far.
PATIENCE = 2
WORSE = 7.0
# Work is counted in characters looked at, and capped in proportion to the text: matching is linear at worst.
STEP_EFFORT = 30
BASE_EFFORT = 150_000
EFFORT_PER_CHARACTER = 300
# Scored values are remembered, so work is memory too. A very long text gets enough for a few passes only.
MOST_EFFORT = 3_000_000
PASSES = 10

# A linked list, so that readings share their ends: (slot, start, end, oddness, the hop after it, the rest).
Spans: TypeAlias = "tuple[Slot, int, int, float, Hop, Spans] | None"
# (cost, the hop that leads to the first span, the spans)
Path: TypeAlias = tuple[float, Hop, Spans]
# At most two, the cheapest first.
_Fillings: TypeAlias = list[tuple[float, Spans]]

_COST = itemgetter(0)
_UNSEARCHED = math.inf, None


class OutOfEffort(Exception):
    pass


class Search:
    __slots__ = ("_admits_odd", "_effort", "_filled", "_found", "_text")

    def __init__(self, text: str, admits_odd: bool) -> None:
        # So that the edges of the text count as edges of lines. Places in a path are one higher for it.
        self._text = f"\n{text}\n"
        self._admits_odd = admits_odd
        self._effort = BASE_EFFORT + min(EFFORT_PER_CHARACTER * len(text), MOST_EFFORT + PASSES * len(text))
        self._filled: dict[tuple[Stop, int], _Fillings] = {}
        self._found: dict[str, tuple[float, re.Match[str] | None]] = {}

    def run(self, openings: Exits) -> list[Path]:
        paths = [
            (cost, hop, spans)
            for head, hops, _ in openings
            if (match := head.match(self._text))
            for hop in hops
            for cost, spans in self._cross(hop, match.end())
        ]
        if len(paths) < 2:
            return paths
        best = _best_two([(cost, spans) for cost, _, spans in paths])
        return [next(path for path in paths if path[0] == cost and path[2] is spans) for cost, spans in best]

    def _cross(self, hop: Hop, position: int) -> _Fillings:
        """The readings of the rest of the text, from the end of a connector's head."""
        terms, target, text = hop.terms, hop.target, self._text
        if hop.tail is None:
            if target is None:
                return [(terms.cost, None)]
            return [(terms.cost + cost, spans) for cost, spans in self._fill(target, position)]
        if target is None:
            return [(self._gap_cost(terms, position, len(text) - 1), None)]
        found: _Fillings = []
        limit, following = len(text) if terms.long_gap else min(len(text), position + LONGEST_SHORT_GAP), position
        while following < limit and (match := hop.tail.search(text, following)) and match.start() < limit:
            start, end = match.span()
            following = start + 1
            self._effort -= STEP_EFFORT
            may_start = not self._admits_odd or target.profile.may_start(text[end : end + OPENING_LENGTH])
            if may_start and (fillings := self._fill(target, end)):
                gap = self._gap_cost(terms, position, start)
                found += [(gap + cost, spans) for cost, spans in fillings]
        self._effort -= (len(text) - position) // 20
        if self._effort < 0:
            raise OutOfEffort
        return _best_two(found) if len(found) > 1 else found

    def _leads_on(self, hops: list[Hop], position: int) -> bool:
        for hop in hops:  # noqa: SIM110 (this is the innermost loop, and a generator doubles its cost)
            if hop.target and self._fill(hop.target, position):
                return True
        return False

    def _next(self, separator: re.Pattern[str], position: int) -> re.Match[str] | None:
        """The last answer often still holds, and spares another look through a long text."""
        since, match = self._found.get(separator.pattern, _UNSEARCHED)
        if since > position or (match and match.start() < position):
            self._found[separator.pattern] = position, (match := separator.search(self._text, position))
        return match

    def _gap_cost(self, terms: Terms, start: int, end: int) -> float:
        cost = terms.cost + (LONG_GAP_SLOPE if terms.long_gap else SHORT_GAP_SLOPE) * math.log1p(
            max(0, end - start) / 4
        )
        for text in terms.shuns:
            if (place := self._text.find(text, start, end)) >= 0:
                cost += SHUNNED_COST
            self._effort -= ((end if place < 0 else place) - start) // 20
        return cost

    def _fill(self, stop: Stop, start: int) -> _Fillings:
        """The readings of the rest of the text, given that a field begins at `start`."""
        found = self._filled.get((stop, start))
        if found is not None:
            return found
        if self._effort < 0:
            raise OutOfEffort
        found, text, scores = [], self._text, stop.scores
        first = start + text[start : start + 1].isspace()
        is_strict = stop.profile.rigid and not self._admits_odd
        if is_strict and not stop.profile.may_start(text[first : first + OPENING_LENGTH]):
            return found
        limit = min(len(text), first + stop.reach)
        most_odd = 1.0 if is_strict else math.inf
        for head, hops, is_checkable in stop.exits:
            position, least, misses = first + 1, math.inf, 0
            while misses < PATIENCE and position < limit and (match := self._next(head, position)):
                position = match.start() + 1
                if position > limit:
                    break
                self._effort -= position - first + STEP_EFFORT
                if self._effort < 0:
                    raise OutOfEffort
                value, after = text[first : position - 1].rstrip(), match.end()
                # Scoring is the dear part, and a field with a form of its own soon shows that it cannot follow.
                if not value or (is_checkable and not self._leads_on(hops, after)):
                    continue
                cost, oddness = scores[value]
                if oddness > most_odd:
                    continue
                if cost > least + WORSE:
                    misses += 1
                    continue
                misses, end = 0, first + len(value)
                for hop in hops:
                    for rest_cost, spans in self._cross(hop, after):
                        found.append((cost + rest_cost, (stop.slot, first, end, oddness, hop, spans)))
                        least = min(least, cost + rest_cost if rest_cost > 0 else cost)
        self._effort -= len(stop.exits) * (len(text) - first) // 20
        found = self._filled[stop, start] = _best_two(found) if len(found) > 1 else found
        return found


def _best_two(fillings: _Fillings) -> _Fillings:
    fillings.sort(key=_COST)
    best = fillings[0]
    for other in fillings[1:]:
        if other[0] >= best[0] + CLEAR_MARGIN:
            break
        if not _cut_alike(best[1], other[1]):
            return [best, other]
    return [best]


def _cut_alike(one: Spans, other: Spans) -> bool:
    while one is not other:
        if one is None or other is None or one[1:3] != other[1:3] or one[0] != other[0]:
            return False
        one, other = one[5], other[5]
    return True
