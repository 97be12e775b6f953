"""Shows patterns to people: as chips, and as a Graphviz drawing of the graph that runs."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import graphviz

from crawlers.errors import FieldmarkError
from crawlers.patterns.dafsa import DIGITS, GAP, SKIP, WILDCARDS, Branch, Dafsa, Node, Slot, Weight
from crawlers.patterns.marks import Example

# A larger graph takes Graphviz too long to lay out, and nobody could read it.
MOST_DRAWN_EDGES = 600
# Longer text is shown by its two ends, which are what stands next to the fields.
LONGEST_CHIP = 60

_SIGNS = {" ": "␣", "\n": "↵", DIGITS: "‹digits›", GAP: "‹anything›", SKIP: "‹skip›"}
# Graphviz keeps global state while it lays a graph out.
_layout_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Chip:
    # One of: part, text, wildcard, field.
    kind: str
    text: str
    field: str = ""


class FoldedEdge(NamedTuple):
    source: int
    nodes: list[Node]
    target: int


def literal_node_lists(example: Example) -> list[list[Node]]:
    """Spell a marked row before any generalising: a node for each unmarked character and one for each mark."""
    node_lists = []
    for part in dict.fromkeys(mark.part for _, mark in example.slots()):
        text = example.row.parts[part]
        nodes: list[Node] = [Branch(part)]
        position = 0
        for slot, mark in example.slots():
            if mark.part == part:
                nodes += [*text[position : mark.start], slot]
                position = mark.end
        node_lists.append([*nodes, *text[position:]])
    return node_lists


def chips(nodes: Iterable[Node]) -> list[Chip]:
    """Show a node-list as chips: one for each run of characters, and one for each other node that matches text."""
    found = []
    for is_text, run in groupby(nodes, key=lambda node: isinstance(node, str) and node not in WILDCARDS):
        if is_text:
            found.append(_text_chip("".join(map(str, run))))
        else:
            found += [_chip(node) for node in run if not isinstance(node, Weight)]
    return found


def to_svg(graph: Dafsa[Node], colours: Mapping[str, str]) -> bytes:
    """Draw the graph without its costs, which say nothing to a person who marks rows."""
    if len(folded_edges(graph)) > MOST_DRAWN_EDGES:
        raise FieldmarkError(f"The graph has more than {MOST_DRAWN_EDGES} edges, too many to draw. Download it as DOT.")
    try:
        import pygraphviz
    except ImportError as error:
        raise FieldmarkError(f"The graph cannot be drawn here ({error}). Download it as DOT.") from None
    with _layout_lock:
        return bytes(pygraphviz.AGraph(string=to_dot(graph, colours, shows_costs=False)).draw(format="svg", prog="dot"))


def to_dot(graph: Dafsa[Node], colours: Mapping[str, str], shows_costs: bool = True) -> str:
    """Write the graph in DOT, with the numbers that its states are stored under. `colours` is by field."""
    font = {"fontname": "Helvetica", "fontsize": "11"}
    drawing = graphviz.Digraph(
        "patterns",
        graph_attr={"rankdir": "LR", "nodesep": "0.15", "ranksep": "0.25", "pad": "0.2"},
        node_attr={"shape": "circle", "fixedsize": "true", "width": "0.36", "color": "#555555", **font},
        edge_attr={"color": "#888888", "arrowsize": "0.6", **font},
    )
    edges = folded_edges(graph)
    for state in sorted({0, *(edge.target for edge in edges)}):
        drawing.node(str(state), shape="doublecircle" if state in graph.finals else None)
    for source, nodes, target in edges:
        shown = [node for node in nodes if shows_costs or not isinstance(node, Weight)]
        # Graphviz reads entities and backslashes even in a quoted label.
        label = graphviz.escape("".join(map(_label, shown)).strip().replace("&", "&amp;"))
        drawing.edge(str(source), str(target), label, **_edge_style(nodes[-1], colours))
    return str(drawing.source)


def folded_edges(graph: Dafsa[Node]) -> list[FoldedEdge]:
    """List the edges, with each unbranching run of characters, and the weight that closes it, as one."""
    entering = Counter(target for edges in graph.edges for target in edges.values())

    def is_inside_run(state: int) -> bool:
        return entering[state] == len(graph.edges[state]) == 1 and state not in graph.finals

    folded = []
    hidden_states = set()
    for source, edges in enumerate(graph.edges):
        if source in hidden_states:
            continue
        for node, target in edges.items():
            nodes = [node]
            while isinstance(nodes[-1], str) and is_inside_run(target):
                hidden_states.add(target)
                [(node, target)] = graph.edges[target].items()
                nodes.append(node)
            folded.append(FoldedEdge(source, nodes, target))
    return folded


def _text_chip(text: str) -> Chip:
    if len(text) > LONGEST_CHIP:
        half = LONGEST_CHIP // 2
        text = f"{text[:half]} … {text[-half:]}"
    return Chip("text", text.replace("\n", "↵"))


def _chip(node: str | Slot | Branch) -> Chip:
    if isinstance(node, Branch):
        return Chip("part", _part_name(node))
    if isinstance(node, Slot):
        return Chip("field", _slot_name(node), node.field)
    return Chip("wildcard", WILDCARDS[node])


def _label(node: Node) -> str:
    if isinstance(node, Branch):
        return f"in {_part_name(node)}"
    if isinstance(node, Slot):
        return f"[{_slot_name(node)}]"
    if isinstance(node, Weight):
        return f" / {node.cost:g}"
    return _SIGNS.get(node, node)


def _edge_style(node: Node, colours: Mapping[str, str]) -> dict[str, str]:
    if isinstance(node, Slot):
        colour = colours.get(node.field, "#000000")
        return {"color": colour, "fontcolor": colour, "penwidth": "2"}
    if isinstance(node, Weight) and (node.is_fallback or node.departures):
        return {"style": "dashed"}
    return {}


def _slot_name(slot: Slot) -> str:
    if slot.piece:
        return f"{slot.field} ({slot.piece})"
    return slot.field


def _part_name(branch: Branch) -> str:
    """Name a part for people. Those of a page's rows are cells, which are called after a field, with an "@"."""
    if branch.part.startswith("@"):
        return f"the {branch.part.strip('@')} cell"
    return branch.part
