"""Builds the pattern graph: the minimal DAFSA of all node-lists that the marked rows give rise to."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from crawlers.patterns.branches import Chain
from crawlers.patterns.connectors import behind_label, connectors, to_end_of_line
from crawlers.patterns.corpus import Corpus
from crawlers.patterns.dafsa import Dafsa
from crawlers.patterns.joints import Joint, Layout, Neighbour, Terms
from crawlers.patterns.nodes import GAP, WILDCARDS, Branch, Node, Slot
from crawlers.patterns.omissions import omissions

OMISSION_COST = 3.0
LONGEST_LANDMARK = 20

Link = tuple[Branch, Slot | None, str, Slot | None]


@dataclass(frozen=True, slots=True)
class Graph:
    dafsa: Dafsa[Node]
    # Kept beside the automaton, because costs on its edges would keep equal states from merging.
    terms: dict[Link, Terms]


def build_graph(
    strands: Mapping[Branch, Sequence[Chain]], fields: Mapping[Slot, Neighbour], corpora: Mapping[str, Corpus]
) -> Graph:
    terms: dict[Link, Terms] = {}
    steps: list[tuple[Hashable, list[Node], Hashable]] = []
    for strand, chains in strands.items():
        for number, layout in enumerate(_layouts(chains)):
            steps.append(("start", [strand], (strand, number, None)))
            for (left, right), connector, found in _links(layout, strand.label, fields, corpora[strand.part]):
                link = (strand, left, connector, right)
                terms[link] = terms[link].merge(found) if link in terms else found
                nodes: list[Node] = [*connector, right] if right else [*connector]
                steps.append(((strand, number, left), nodes, (strand, number, right) if right else "end"))
    return Graph(Dafsa.of_paths(steps, "start", "end"), terms)


def _layouts(chains: Sequence[Chain]) -> list[Layout]:
    """Rows share a layout, and so can swap connectors, unless they put fields in opposite orders."""
    layouts: list[Layout] = []
    for chain in [*chains, *_exchanged(chains)]:
        if not chain.slots:
            continue
        joints: list[Joint] = list(pairwise([None, *chain.slots, None]))
        layout = next((layout for layout in layouts if _is_ordered([*layout, *joints])), None)
        if layout is None:
            layouts.append(layout := {})
        for joint, between in zip(joints, chain.betweens, strict=True):
            if between not in layout.setdefault(joint, []):
                layout[joint].append(between)
    return layouts


def _exchanged(chains: Sequence[Chain]) -> Iterator[Chain]:
    """Two fields that can each take the other's place alone may also come together in either order."""
    orders = {chain.slots for chain in chains}
    for chain in chains:
        for index, (one, other) in enumerate(pairwise(chain.slots)):
            before, after = chain.slots[:index], chain.slots[index + 2 :]
            if {(*before, one, *after), (*before, other, *after)} <= orders:
                yield Chain((*before, other, one, *after), chain.betweens)


def _is_ordered(joints: list[Joint]) -> bool:
    order = TopologicalSorter[Slot]()
    for left, right in joints:
        if left and right:
            order.add(right, left)
    try:
        order.prepare()
    except CycleError:
        return False
    return True


def _links(
    layout: Layout, label: str, fields: Mapping[Slot, Neighbour], corpus: Corpus
) -> Iterator[tuple[Joint, str, Terms]]:
    seen = [(joint, between, (), False) for joint, betweens in layout.items() for between in betweens]
    landmarks = dict.fromkeys(between for joint, between, _, _ in seen if all(joint) and _is_landmark(between))
    for (left, right), between, omitted, may_hide in [*seen, *omissions(layout, fields, keep_first=bool(label))]:
        before, after = fields[left] if left else None, fields[right] if right else None
        if label and before is None:
            found = behind_label(label, after, corpus)
        elif label and before and after is None:
            found = to_end_of_line(between, label, before, corpus)
        else:
            found = connectors(between, before, after, corpus)
        for connector, terms in found:
            if omitted and terms.extra:
                continue
            if GAP in connector and not terms.long_gap:
                # A gap that holds what parts two other fields has probably swallowed them.
                strange = [text for text in landmarks if text not in between and text not in terms.shuns]
                terms = replace(terms, shuns=(*terms.shuns, *strange))
            cost = round(terms.cost + OMISSION_COST * len(omitted) - corpus.worth(connector), 2)
            yield (left, right), connector, replace(terms, cost=cost, omits=omitted, may_hide=may_hide)


def _is_landmark(between: str) -> bool:
    return len(between.strip()) > 0 and 2 < len(between) <= LONGEST_LANDMARK and WILDCARDS.keys().isdisjoint(between)
