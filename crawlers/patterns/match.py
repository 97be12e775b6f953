"""Matches a text by walking the pattern graph, and gives its two cheapest parses.

The edges between two slots are compiled, as they are walked, into text searches that cannot backtrack. `search` then
finds the cheapest way to chain those.
"""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from crawlers.patterns.dafsa import DIGITS, GAP, SKIP, Branch, Dafsa, Node, Slot, Weight
from crawlers.patterns.profiles import ValueProfile
from crawlers.patterns.score import FieldModel
from crawlers.patterns.search import GraphPath, OutOfEffort, PathSearch, SlotState, Transition, TransitionGroup
from crawlers.patterns.tokens import UNSPACED_SCRIPTS
from crawlers.values.amounts import multiplier_after

# Two parses that are closer than this are a matter for a person.
MARGIN = 1.0
# The same where they differ only in how they share out new free text, which its look says little about.
FREE_TEXT_MARGIN = 2.0
# A column is short. Without a bound, each skip could scan a whole line from every place in it.
LONGEST_SKIP = 300

_LETTER = rf"[^\W\d_{UNSPACED_SCRIPTS}]"
# A field does not begin or end inside a word or a number.
_BETWEEN_TOKENS = rf"(?!(?<=\d)\d|(?<={_LETTER}){_LETTER})"
# Nor does a gap leave it half of "20:30" or "1,500".
_OUTSIDE_NUMBER = r"(?!(?<=\d)[.,:]\d|(?<=\d[.,:])\d)"


class Breadth(Enum):
    """How much of the graph a match considers. Each takes longer than the one before."""

    USUAL = auto()
    # Also fallback connectors, and values that are too odd to publish.
    WITH_FALLBACKS = auto()
    # Also connectors that depart from the marked rows.
    FULL = auto()

    def admits(self, weight: Weight) -> bool:
        if weight.departures:
            return self is Breadth.FULL
        return not weight.is_fallback or self is not Breadth.USUAL


class FieldSpan(NamedTuple):
    slot: Slot
    start: int
    end: int
    # 1 is as odd as the field's values may be.
    oddness: float

    def value(self, text: str) -> str:
        return text[self.start : self.end]


class Parse(NamedTuple):
    """One way to cut a text into fields."""

    cost: float
    spans: tuple[FieldSpan, ...]
    # Before, between and after the spans.
    transitions: tuple[Transition, ...]

    def spans_beside(self, index: int) -> tuple[FieldSpan, ...]:
        """Give the one or two spans that a transition touches."""
        return self.spans[max(0, index - 1) : index + 1]

    def text_of_transition(self, index: int, text: str) -> str:
        starts = [0, *(span.end for span in self.spans)]
        ends = [*(span.start for span in self.spans), len(text)]
        return text[starts[index] : ends[index]]


class BestParses(NamedTuple):
    best: Parse | None = None
    # The next best, if it is at all close.
    rival: Parse | None = None
    ran_out_of_effort: bool = False


class Matcher:
    def __init__(self, graph: Dafsa[Node], models: Mapping[Slot, FieldModel], language: str | None) -> None:
        self._graph = graph
        self._models = models
        self._language = language
        self._scores = {slot: model.scores(language) for slot, model in models.items()}
        self._openings: dict[tuple[Branch, Breadth], list[TransitionGroup]] = {}
        self._slot_states: dict[tuple[Slot, int, Breadth], SlotState] = {}

    def match(self, branch: Branch, text: str, breadth: Breadth) -> BestParses:
        openings = self._openings.get((branch, breadth))
        if openings is None:
            openings = self._compile_transitions(None, self._graph.edges[0][branch], breadth)
            self._openings[branch, breadth] = openings
        try:
            paths = PathSearch(text, admits_odd=breadth is not Breadth.USUAL).run(openings)
        except OutOfEffort:
            return BestParses(ran_out_of_effort=True)
        parses = [self._with_multipliers(text, _to_parse(path)) for path in paths[:2]]
        if len(parses) > 1:
            return BestParses(parses[0], parses[1])
        if parses:
            return BestParses(parses[0])
        return BestParses()

    def is_too_close(self, text: str, best: Parse, rival: Parse) -> bool:
        """Whether two parses are too close to choose between."""
        if self._without_list_ends(best) == self._without_list_ends(rival):
            return False
        free = self._free_spans(best)
        slots_by_place = {(span.start, span.end): span.slot for span in free}
        renames = any(slots_by_place.get((span.start, span.end), span.slot) != span.slot for span in rival.spans)
        rival_ends = {span.end for span in rival.spans}
        moves_boundary = False
        for left, right in pairwise(free):
            is_moved = left.end not in rival_ends and not text[left.end : right.start].strip()
            if is_moved and self._count_known(text, best) <= self._count_known(text, rival):
                moves_boundary = True
        if renames or moves_boundary:
            return rival.cost - best.cost < FREE_TEXT_MARGIN
        return rival.cost - best.cost < MARGIN

    def find_swap(self, text: str, parse: Parse, least_gain: float) -> tuple[FieldSpan, FieldSpan] | None:
        """Find two fields whose values would suit each other's place better, as when a source changes their order."""
        for first, second in pairwise(self._free_spans(parse)):
            as_first = self._scores[first.slot].cost
            as_second = self._scores[second.slot].cost
            one = first.value(text)
            other = second.value(text)
            cost = as_first(one) + as_second(other)
            swapped_cost = as_first(other) + as_second(one)
            if cost - swapped_cost > least_gain:
                return first, second
        return None

    def forget_scores(self) -> None:
        """Drop the remembered scores of values, which would otherwise grow with every document."""
        for scores in self._scores.values():
            scores.clear()

    def _with_multipliers(self, text: str, parse: Parse) -> Parse:
        """Let an amount take in the "million" after it, unless the marked rows had that word beside theirs."""
        for index, span in enumerate(parse.spans):
            model = self._models[span.slot]
            if model.profile.type not in ("number", "price") or model.items:
                continue
            following = parse.text_of_transition(index + 1, text)
            multiplier = multiplier_after(span.value(text), following, self._language)
            if multiplier and multiplier.strip(" .") not in parse.transitions[index + 1].connector:
                longer = span._replace(end=span.end + len(multiplier))
                parse = parse._replace(spans=(*parse.spans[:index], longer, *parse.spans[index + 1 :]))
        return parse

    def _count_known(self, text: str, parse: Parse) -> int:
        return sum(span.value(text) in self._models[span.slot].likelihood.known for span in parse.spans)

    def _without_list_ends(self, parse: Parse) -> list[tuple[Slot, int, int]]:
        """Where a list ends is no matter of doubt, since it is afterwards followed for as long as like items come."""
        return [(span.slot, span.start, 0 if self._models[span.slot].items else span.end) for span in parse.spans]

    def _free_spans(self, parse: Parse) -> list[FieldSpan]:
        return [span for span in parse.spans if not self._models[span.slot].profile.rigid]

    def _compile_transitions(self, left: ValueProfile | None, state: int, breadth: Breadth) -> list[TransitionGroup]:
        """Compile each way from a state of the graph to the next slot, or to the end."""
        by_head: dict[str, list[Transition]] = {}
        for connector, weight, slot, next_state in _walk_to_slots(self._graph, state):
            if not breadth.admits(weight):
                continue
            target = right = None
            if slot:
                target = self._compile_slot(slot, next_state, breadth)
                right = target.profile
            if GAP in connector:
                before, _, after = connector.partition(GAP)
                head = _expression_before_gap(before, left)
                tail = re.compile(_expression_after_gap(after, right))
            else:
                head = _expression_without_gap(connector, left, right)
                tail = None
            by_head.setdefault(head, []).append(Transition(connector, weight, tail, target))
        return [
            TransitionGroup(re.compile(head), transitions, all(map(_leads_straight_to_rigid_field, transitions)))
            for head, transitions in by_head.items()
        ]

    def _compile_slot(self, slot: Slot, state: int, breadth: Breadth) -> SlotState:
        key = (slot, state, breadth)
        if key not in self._slot_states:
            profile = self._models[slot].profile
            groups = self._compile_transitions(profile, state, breadth)
            self._slot_states[key] = SlotState(slot, profile, self._scores[slot], self._models[slot].reach, groups)
        return self._slot_states[key]


def _walk_to_slots(graph: Dafsa[Node], start: int) -> Iterator[tuple[str, Weight, Slot | None, int]]:
    """Follow each path from a state to a slot or a final state: (connector, weight, slot, the state reached)."""
    stack = [(start, "")]
    while stack:
        state, connector = stack.pop()
        for node, target in graph.edges[state].items():
            if isinstance(node, str):
                stack.append((target, connector + node))
            elif isinstance(node, Weight):
                if target in graph.finals:
                    yield connector, node, None, target
                for slot, next_state in graph.edges[target].items():
                    assert isinstance(slot, Slot)
                    yield connector, node, slot, next_state


def _leads_straight_to_rigid_field(transition: Transition) -> bool:
    return transition.tail is None and transition.target is not None and transition.target.profile.rigid


def _to_parse(path: GraphPath) -> Parse:
    cost, values, opening = path
    spans = []
    transitions = [opening]
    while values:
        slot, start, end, oddness, transition, values = values
        spans.append(FieldSpan(slot, start - 1, end - 1, oddness))
        transitions.append(transition)
    return Parse(cost, tuple(spans), tuple(transitions))


# The text that these expressions search has a line break added at each end. `left` and `right` are None there.


def _expression_without_gap(connector: str, left: ValueProfile | None, right: ValueProfile | None) -> str:
    opening = "\n"
    closing = r"\n\Z"
    if left:
        opening = _boundary(left, connector[:1])
    if right:
        closing = _boundary(right, connector[-1:])
    return opening + _expression(connector) + closing


def _expression_before_gap(nodes: str, left: ValueProfile | None) -> str:
    expression = ""
    if left:
        expression = _boundary(left, nodes[:1], is_beside_gap=True) + _expression(nodes.removesuffix(" "))
    # Next to a gap, a space also stands for the edge of a line.
    if nodes.endswith(" "):
        expression += r"\s"
    return expression


def _expression_after_gap(nodes: str, right: ValueProfile | None) -> str:
    expression = ""
    if nodes.startswith(" "):
        expression = r"\s"
    elif nodes[:1].isalpha() or nodes.startswith(DIGITS):
        expression = _BETWEEN_TOKENS
    if right:
        expression += _expression(nodes.removeprefix(" ")) + _boundary(right, nodes[-1:], is_beside_gap=True)
    return expression


def _expression(nodes: str) -> str:
    first, *after_skips = (re.escape(run).replace(DIGITS, r"\d{1,40}+") for run in nodes.split(SKIP))
    return first + "".join(f"(?>.{{0,{LONGEST_SKIP}}}?{run})" for run in after_skips)


def _boundary(profile: ValueProfile, next_node: str, is_beside_gap: bool = False) -> str:
    """Keep a field from ending inside a word or a number, unless a marked row did that too."""
    if profile.widths:
        return ""
    expression = ""
    if next_node in ("", DIGITS, SKIP) or next_node.isalpha():
        expression += _BETWEEN_TOKENS
    if is_beside_gap and profile.rigid and next_node in ("", ".", ",", ":"):
        expression += _OUTSIDE_NUMBER
    return expression
