"""Finds the two cheapest paths through the graph for one text, by dynamic programming over (slot, place in the text).

This is the inner loop of extraction, so paths are plain tuples.
"""

import math
import re
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, TypeAlias, TypeVar

from crawlers.patterns.dafsa import Slot, Weight
from crawlers.patterns.profiles import ValueProfile
from crawlers.patterns.score import ValueScores

# A parse this much dearer than the best is no rival to it, and is dropped.
CLEAR_MARGIN = 3.0
# A gap that holds its own anchor has probably run past the field.
UNEXPECTED_COST = 3.0
# Of two places for a field the nearer is likelier, so a gap costs by the logarithm of its length.
SHORT_GAP_SLOPE = 1.0
# In prose, distance says less.
LONG_GAP_SLOPE = 0.3
# What stood a few words away in the marked row is not looked for paragraphs away.
LONGEST_SHORT_GAP = 250
# A value stops growing once this many ends in a row have each been hopeless. Trying all would take quadratic time.
MOST_HOPELESS_ENDS = 2
# An end is hopeless if it costs this much more than the best so far.
HOPELESS_MARGIN = 7.0

# Work is counted in characters looked at, and capped in proportion to the text, so matching is linear at worst.
EFFORT_PER_CHARACTER = 300
# A short text with many fields needs more than its length allows.
BASE_EFFORT = 150_000
# Scored values are remembered, so work is memory too. Beyond this, a text gets only a few more passes.
MOST_EFFORT = 3_000_000

# The units of effort: those passes, the work of one step, and how much quicker searching is than scoring.
_PASSES = 10
_STEP_EFFORT = 30
_SEARCH_SPEED = 20
# The unit in which a gap is measured.
_WORD_LENGTH = 4
# Enough to see the digits of a date behind its weekday.
_OPENING_LENGTH = 14


@dataclass(slots=True, eq=False)
class Transition:
    """The edges from one slot to the next, taken as one step."""

    connector: str
    weight: Weight
    # Finds what follows the gap, if the connector has one.
    tail: re.Pattern[str] | None
    # None at the end of a node-list.
    target: "SlotState | None"


class TransitionGroup(NamedTuple):
    """Transitions that begin with the same text, which is then searched for only once."""

    head: re.Pattern[str]
    transitions: list[Transition]
    # Whether all lead straight to a rigid field, which soon shows if it cannot follow.
    is_quick_to_check: bool


@dataclass(slots=True, eq=False)
class SlotState:
    """A slot's edge, together with the state of the graph that it leads to."""

    slot: Slot
    profile: ValueProfile
    scores: ValueScores
    reach: int
    groups: list[TransitionGroup]


# A linked list, so that paths share their ends: (slot, start, end, oddness, the transition after it, the rest).
Values: TypeAlias = "tuple[Slot, int, int, float, Transition, Values] | None"
# (cost, the values, the transition that leads to the first of them)
GraphPath: TypeAlias = tuple[float, Values, Transition]
# The ways to read the rest of a text, each with its cost: at most two, the cheapest first.
_Endings: TypeAlias = list[tuple[float, Values]]
_Costed = TypeVar("_Costed", GraphPath, tuple[float, Values])

_BY_COST = itemgetter(0)
_NOT_SEARCHED = (math.inf, None)


class OutOfEffort(Exception):
    """The text can be cut in too many ways."""


class PathSearch:
    """One search in one text. With `admits_odd`, a rigid field may take a value that is too odd to publish."""

    __slots__ = ("_admits_odd", "_effort", "_endings", "_last_matches", "_text")

    def __init__(self, text: str, admits_odd: bool) -> None:
        # So that the edges of the text count as edges of lines. Places in a path are one higher for it.
        self._text = f"\n{text}\n"
        self._admits_odd = admits_odd
        self._effort = BASE_EFFORT + min(EFFORT_PER_CHARACTER * len(text), MOST_EFFORT + _PASSES * len(text))
        self._endings: dict[tuple[SlotState, int], _Endings] = {}
        self._last_matches: dict[str, tuple[float, re.Match[str] | None]] = {}

    def run(self, openings: list[TransitionGroup]) -> list[GraphPath]:
        """Give the cheapest path, and the next that cuts the text otherwise if it is close."""
        paths = []
        for head, transitions, _ in openings:
            match = head.match(self._text)
            if match is None:
                continue
            for transition in transitions:
                for cost, values in self._follow(transition, match.end()):
                    paths.append((cost, values, transition))
        if len(paths) < 2:
            return paths
        return _best_two(paths)

    def _follow(self, transition: Transition, position: int) -> _Endings:
        """Read the rest of the text, from the end of a connector's head."""
        weight = transition.weight
        target = transition.target
        text = self._text
        if transition.tail is None:
            if target is None:
                return [(weight.cost, None)]
            return [(weight.cost + cost, values) for cost, values in self._read_field(target, position)]
        if target is None:
            return [(self._gap_cost(weight, position, len(text) - 1), None)]

        limit = len(text)
        if not weight.has_long_gap:
            limit = min(limit, position + LONGEST_SHORT_GAP)
        found: _Endings = []
        search_from = position
        while search_from < limit:
            match = transition.tail.search(text, search_from)
            if match is None or match.start() >= limit:
                break
            gap_end, field_start = match.span()
            search_from = gap_end + 1
            self._effort -= _STEP_EFFORT
            if self._admits_odd and not target.profile.may_start(text[field_start : field_start + _OPENING_LENGTH]):
                continue
            endings = self._read_field(target, field_start)
            if endings:
                gap_cost = self._gap_cost(weight, position, gap_end)
                found += [(gap_cost + cost, values) for cost, values in endings]
        self._effort -= (len(text) - position) // _SEARCH_SPEED
        if self._effort < 0:
            raise OutOfEffort
        if len(found) > 1:
            return _best_two(found)
        return found

    def _read_field(self, state: SlotState, position: int) -> _Endings:
        """Read the rest of the text, given that a field begins at the position."""
        found = self._endings.get((state, position))
        if found is not None:
            return found
        if self._effort < 0:
            raise OutOfEffort
        text = self._text
        start = position
        if text[position : position + 1].isspace():
            start += 1
        most_oddness = math.inf
        if state.profile.rigid and not self._admits_odd:
            if not state.profile.may_start(text[start : start + _OPENING_LENGTH]):
                return []
            most_oddness = 1.0

        found = []
        limit = min(len(text), start + state.reach)
        for head, transitions, is_quick_to_check in state.groups:
            end = start
            least_cost = math.inf
            hopeless_ends = 0
            while hopeless_ends < MOST_HOPELESS_ENDS and end + 1 < limit:
                match = self._search(head, end + 1)
                if match is None:
                    break
                end, head_end = match.span()
                if end >= limit:
                    break
                self._effort -= end + 1 - start + _STEP_EFFORT
                if self._effort < 0:
                    raise OutOfEffort
                value = text[start:end].rstrip()
                # Scoring is the dear part, so it comes last.
                if not value or (is_quick_to_check and not self._can_continue(transitions, head_end)):
                    continue
                cost, oddness = state.scores[value]
                if oddness > most_oddness:
                    continue
                if cost > least_cost + HOPELESS_MARGIN:
                    hopeless_ends += 1
                    continue
                hopeless_ends = 0
                for transition in transitions:
                    for rest_cost, rest in self._follow(transition, head_end):
                        values = (state.slot, start, start + len(value), oddness, transition, rest)
                        found.append((cost + rest_cost, values))
                        least_cost = min(least_cost, cost + max(rest_cost, 0.0))
        self._effort -= len(state.groups) * (len(text) - start) // _SEARCH_SPEED
        if len(found) > 1:
            found = _best_two(found)
        self._endings[state, position] = found
        return found

    def _can_continue(self, transitions: list[Transition], position: int) -> bool:
        for transition in transitions:  # noqa: SIM110 (this is the innermost loop, and a generator doubles its cost)
            if transition.target and self._read_field(transition.target, position):
                return True
        return False

    def _search(self, head: re.Pattern[str], position: int) -> re.Match[str] | None:
        """Find the next match. The last answer often still holds, and spares another look through a long text."""
        searched_from, match = self._last_matches.get(head.pattern, _NOT_SEARCHED)
        if searched_from > position or (match and match.start() < position):
            match = head.search(self._text, position)
            self._last_matches[head.pattern] = (position, match)
        return match

    def _gap_cost(self, weight: Weight, start: int, end: int) -> float:
        slope = LONG_GAP_SLOPE if weight.has_long_gap else SHORT_GAP_SLOPE
        cost = weight.cost + slope * math.log1p(max(0, end - start) / _WORD_LENGTH)
        for text in weight.unexpected:
            searched_to = self._text.find(text, start, end)
            if searched_to >= 0:
                cost += UNEXPECTED_COST
            else:
                searched_to = end
            self._effort -= (searched_to - start) // _SEARCH_SPEED
        return cost


def _best_two(paths: list[_Costed]) -> list[_Costed]:
    """Keep the cheapest, and the next that cuts the text otherwise if it is close."""
    paths.sort(key=_BY_COST)
    best = paths[0]
    best_cost, best_values = best[:2]
    for path in paths[1:]:
        cost, values = path[:2]
        if cost >= best_cost + CLEAR_MARGIN:
            break
        if not _cut_alike(best_values, values):
            return [best, path]
    return [best]


def _cut_alike(one: Values, other: Values) -> bool:
    """Whether two paths give the same text to the same fields, whatever their connectors."""
    while one is not other:
        if one is None or other is None:
            return False
        slot, start, end, _, _, one = one
        other_slot, other_start, other_end, _, _, other = other
        if start != other_start or end != other_end or slot != other_slot:
            return False
    return True
