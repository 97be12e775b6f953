"""Finds the two cheapest readings of a text, and tells how they compare."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from crawlers.patterns.graph import Graph
from crawlers.patterns.hops import Exits, Hop, Walk, fold
from crawlers.patterns.nodes import Branch, Slot
from crawlers.patterns.scoring import FieldModel, Scores
from crawlers.patterns.search import OutOfEffort, Path, Search

# Two readings closer than this are a matter for a person.
MARGIN = 1.0
# The same where they differ only in how they share out free text, which its look says little about.
WIDE_MARGIN = 2.0


class Span(NamedTuple):
    slot: Slot
    start: int
    end: int
    # 1 is as odd as the field's values may be.
    oddness: float


class Reading(NamedTuple):
    cost: float
    spans: tuple[Span, ...]
    # Before, between and after the spans.
    hops: tuple[Hop, ...]


class Outcome(NamedTuple):
    best: Reading | None
    # The next best reading, if it is at all close.
    rival: Reading | None
    # False if the effort ran out.
    complete: bool = True


class Matcher:
    def __init__(self, graph: Graph, models: Mapping[Slot, FieldModel], language: str | None) -> None:
        self._graph, self._models = graph, models
        self._scores = {slot: Scores(model, language) for slot, model in models.items()}
        self._openings: dict[tuple[Branch, Walk], Exits] = {}

    def match(self, strand: Branch, text: str, walk: Walk) -> Outcome:
        if (strand, walk) not in self._openings:
            self._openings[strand, walk] = fold(self._graph, strand, self._models, self._scores, walk)
        try:
            paths = Search(text, admits_odd=walk is not Walk.CAREFUL).run(self._openings[strand, walk])
        except OutOfEffort:
            return Outcome(None, None, complete=False)
        return Outcome(_reading(paths[0]) if paths else None, _reading(paths[1]) if len(paths) > 1 else None)

    def is_near(self, text: str, best: Reading, rival: Reading) -> bool:
        """Whether two readings are too close to choose between."""
        free = {(span.start, span.end): span.slot for span in best.spans if not self._models[span.slot].profile.rigid}
        renames = any(free.get((span.start, span.end), span.slot) != span.slot for span in rival.spans)
        ends = {span.end for span in rival.spans}
        shifts = any(not text[end:start].strip() and end not in ends for (_, end), (start, _) in pairwise(free))
        return rival.cost - best.cost < (WIDE_MARGIN if renames or shifts else MARGIN)

    def find_swap(self, text: str, reading: Reading, least_gain: float) -> tuple[Span, Span] | None:
        """Two fields whose values would suit each other's place better, as when a source changes their order."""
        free = [span for span in reading.spans if not self._models[span.slot].profile.rigid]
        for first, second in pairwise(free):
            ones, others = self._scores[first.slot], self._scores[second.slot]
            one, other = text[first.start : first.end], text[second.start : second.end]
            if one in ones.known or other in others.known:
                continue
            if ones[one][0] + others[other][0] - ones[other][0] - others[one][0] > least_gain:
                return first, second
        return None

    def forget(self) -> None:
        """Drops the remembered scores of values, which would otherwise grow with every document."""
        for scores in self._scores.values():
            scores.clear()


def _reading(path: Path) -> Reading:
    cost, hop, rest = path
    spans, hops = [], [hop]
    while rest:
        slot, start, end, oddness, hop, rest = rest
        spans.append(Span(slot, start - 1, end - 1, oddness))
        hops.append(hop)
    return Reading(cost, tuple(spans), tuple(hops))
