"""Folds the graph's edges between two slots into text searches that cannot backtrack."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from crawlers.patterns.graph import Graph
from crawlers.patterns.joints import Terms
from crawlers.patterns.nodes import DIGITS, GAP, SKIP, Branch, Slot
from crawlers.patterns.profiles import Profile
from crawlers.patterns.scoring import FieldModel, Scores
from crawlers.patterns.tokens import UNSPACED_SCRIPTS

LONGEST_SKIP = 300

_LETTER = rf"[^\W\d_{UNSPACED_SCRIPTS}]"
_BETWEEN_TOKENS = rf"(?!(?<=\d)\d|(?<={_LETTER}){_LETTER})"
_OUTSIDE_NUMBER = r"(?!(?<=\d)[.,:]\d|(?<=\d[.,:])\d)"


class Walk(Enum):
    """How much a walk over the graph considers. Each takes longer than the one before."""

    CAREFUL = auto()
    # Also connectors in reserve, and values too odd to publish.
    THOROUGH = auto()
    # Also connectors that take liberties.
    BOLD = auto()


@dataclass(slots=True, eq=False)
class Hop:
    connector: str
    terms: Terms
    # What follows the gap, if the connector has one.
    tail: re.Pattern[str] | None
    # None at the end of a node-list.
    target: "Stop | None"


# Hops by the text that they begin with, which is then searched for only once, and whether they all lead
# straight to a field with a form of its own.
Exits = list[tuple[re.Pattern[str], list[Hop], bool]]


@dataclass(slots=True, eq=False)
class Stop:
    """A slot's edge together with the state that it leads to."""

    slot: Slot
    profile: Profile
    scores: Scores
    reach: int
    exits: Exits = field(default_factory=list)


def fold(
    graph: Graph, strand: Branch, models: Mapping[Slot, FieldModel], scores: Mapping[Slot, Scores], walk: Walk
) -> Exits:
    """The hops that open a strand. The text that they search has a line break added at each end."""
    stops: dict[tuple[Slot, int], Stop] = {}

    def profile(slot: Slot | None) -> Profile | None:
        return models[slot].profile if slot else None

    def exits(left: Slot | None, state: int) -> Exits:
        hops: dict[str, list[Hop]] = {}
        for connector, right, target in connectors_from(graph, state):
            terms = graph.terms[strand, left, connector, right]
            if walk is Walk.BOLD or not (terms.liberties or (terms.in_reserve and walk is Walk.CAREFUL)):
                head, tail = _expressions(connector, profile(left), profile(right))
                hop = Hop(
                    connector, terms, None if tail is None else re.compile(tail), stop(right, target) if right else None
                )
                hops.setdefault(head, []).append(hop)
        return [(re.compile(head), group, all(map(_is_checkable, group))) for head, group in hops.items()]

    def stop(slot: Slot, state: int) -> Stop:
        if (slot, state) not in stops:
            stops[slot, state] = Stop(
                slot, models[slot].profile, scores[slot], models[slot].profile.reach, exits(slot, state)
            )
        return stops[slot, state]

    return exits(None, graph.dafsa.edges[0][strand])


def _is_checkable(hop: Hop) -> bool:
    return hop.tail is None and hop.target is not None and hop.target.profile.rigid


def connectors_from(graph: Graph, start: int) -> Iterator[tuple[str, Slot | None, int]]:
    """Each way from a state to the next slot, or to the end: (connector, slot, the state reached)."""
    stack = [(start, "")]
    while stack:
        state, connector = stack.pop()
        if state in graph.dafsa.finals:
            yield connector, None, state
        for node, target in graph.dafsa.edges[state].items():
            if isinstance(node, str):
                stack.append((target, connector + node))
            elif isinstance(node, Slot):
                yield connector, node, target


def _expressions(connector: str, left: Profile | None, right: Profile | None) -> tuple[str, str | None]:
    head, gap, tail = connector.partition(GAP)
    if not gap:
        opening = _guard(left, head[:1]) if left else "\n"
        return opening + _expression(head) + (_guard(right, head[-1:]) if right else r"\n\Z"), None
    # Next to a gap, a space also stands for the edge of a line.
    first = _guard(left, head[:1], beside_gap=True) + _expression(head.removesuffix(" ")) if left else ""
    first += r"\s" if head.endswith(" ") else ""
    last = r"\s" if tail.startswith(" ") else _BETWEEN_TOKENS if tail[:1].isalpha() or tail[:1] == DIGITS else ""
    last += _expression(tail.removeprefix(" ")) + _guard(right, tail[-1:], beside_gap=True) if right else ""
    return first, last


def _expression(nodes: str) -> str:
    first, *skipped = (re.escape(run).replace(DIGITS, r"\d{1,40}+") for run in nodes.split(SKIP))
    return first + "".join(f"(?>.{{0,{LONGEST_SKIP}}}?{run})" for run in skipped)


def _guard(profile: Profile, neighbour: str, beside_gap: bool = False) -> str:
    """Keeps a field from ending inside a word or a number, unless a marked row did that too."""
    if profile.widths:
        return ""
    guard = _BETWEEN_TOKENS if neighbour in ("", DIGITS, SKIP) or neighbour.isalpha() else ""
    return guard + (_OUTSIDE_NUMBER if beside_gap and profile.rigid and neighbour in ".,:" else "")
