"""Shows patterns to people: as chips, and as a Graphviz drawing of the graph that runs."""

import threading
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import graphviz
from lxml import etree

from crawlers.errors import FieldmarkError
from crawlers.patterns.dafsa import DIGITS, GAP, SKIP, WILDCARDS, Branch, Dafsa, Node, Slot, Weight
from crawlers.patterns.marks import Example

# A larger graph takes Graphviz too long to lay out, and nobody could read it.
MOST_DRAWN_EDGES = 600
LONGEST_CHIP = 60
LONGEST_LABEL = 36
# In points. A wider drawing has too small a print once it is fitted to a screen.
WIDEST_DRAWING = 1300
WIDEST_ON_A_PHONE = 350
WIDEST_EDGE = 2

_SIGNS = {" ": "␣", "\n": "↵", DIGITS: "‹digits›", GAP: "‹anything›", SKIP: "‹skip›"}
# Graphviz keeps global state while it lays a graph out.
_layout_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Chip:
    # One of: part, text, wildcard, field.
    kind: str
    text: str
    field: str = ""


# A state, and a node that leaves it.
Edge = tuple[int, Node]


class FoldedEdge(NamedTuple):
    source: int
    nodes: list[Node]
    target: int

    @property
    def first(self) -> Edge:
        return self.source, self.nodes[0]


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


def chips(nodes: Iterable[Node], part_names: Mapping[str, str]) -> list[Chip]:
    """Show a node-list as chips: one for each run of characters, and one for each other node that matches text."""
    found = []
    for is_text, run in groupby(nodes, key=lambda node: isinstance(node, str) and node not in WILDCARDS):
        if is_text:
            found.append(Chip("text", _shortened("".join(map(str, run)), LONGEST_CHIP).replace("\n", "↵")))
        else:
            found += [_chip(node, part_names) for node in run if not isinstance(node, Weight)]
    return found


def edges_of(graph: Dafsa[Node], node_list: Iterable[Node]) -> list[Edge]:
    """Give the edges along which a word of the graph is spelled."""
    edges = []
    state = 0
    for node in node_list:
        edges.append((state, node))
        state = graph.edges[state][node]
    return edges


def folded_edges(graph: Dafsa[Node], only: Container[Edge] | None = None) -> list[FoldedEdge]:
    """List the edges, with each unbranching run of characters, and the weight that closes it, as one.

    With `only`, the others are left out, and an empty connector is one with the edge beside it.
    """
    leaving = [
        {node: target for node, target in edges.items() if only is None or (source, node) in only}
        for source, edges in enumerate(graph.edges)
    ]
    entering = Counter(target for edges in leaving for target in edges.values())

    def goes_on(nodes: list[Node], state: int) -> bool:
        if entering[state] != 1 or len(leaving[state]) != 1 or state in graph.finals:
            return False
        if isinstance(nodes[-1], str):
            return True
        is_empty_connector = isinstance(next(iter(leaving[state])), Weight)
        return only is not None and (is_empty_connector or all(isinstance(node, Weight) for node in nodes))

    folded = []
    hidden_states = set()
    for source, edges in enumerate(leaving):
        if source in hidden_states:
            continue
        for node, target in edges.items():
            nodes = [node]
            while goes_on(nodes, target):
                hidden_states.add(target)
                [(node, target)] = leaving[target].items()
                nodes.append(node)
            folded.append(FoldedEdge(source, nodes, target))
    return folded


def to_dot(graph: Dafsa[Node], colours: Mapping[str, str]) -> str:
    """Write the whole graph in DOT, with its costs and the numbers of its states. `colours` is by field."""
    edges = folded_edges(graph)
    drawing = _with_states(graph, edges)
    for source, nodes, target in edges:
        drawing.edge(str(source), str(target), _escaped(_label(nodes, {})), **_edge_style(nodes, colours))
    return str(drawing.source)


def to_svg(
    graph: Dafsa[Node],
    edges: Sequence[FoldedEdge],
    colours: Mapping[str, str],
    counts: Mapping[Edge, int],
    part_names: Mapping[str, str],
    widest: int = WIDEST_DRAWING,
) -> bytes:
    """Draw edges without their costs, which say nothing to a person, and with how many rows take each.

    An edge's id is "edge-" and its position in `edges`.
    """
    if len(edges) > MOST_DRAWN_EDGES:
        raise FieldmarkError(f"The graph has more than {MOST_DRAWN_EDGES} edges, too many to draw. Download it as DOT.")
    drawing = _with_states(graph, edges)
    most_rows = max(counts.values(), default=1)
    for number, edge in enumerate(edges):
        style = _edge_style(edge.nodes, colours)
        without_costs = [node for node in edge.nodes if not isinstance(node, Weight)]
        label = _shortened(_label(without_costs, part_names), LONGEST_LABEL)
        lines = [_escaped(label)] if label else []
        count = counts.get(edge.first, 0)
        if count:
            lines.append(f"{count:,}")
            style |= {"class": "taken", "penwidth": f"{1 + WIDEST_EDGE * count / most_rows:.1f}"}
        drawing.edge(
            str(edge.source), str(edge.target), graphviz.nohtml("\\n".join(lines)), id=f"edge-{number}", **style
        )
    return _lay_out(drawing.source, widest)


def _lay_out(dot: str, widest: int) -> bytes:
    """Draw from left to right, or from the top down if that is too wide to read and this is narrower."""
    try:
        import pygraphviz
    except ImportError as error:
        raise FieldmarkError(f"The graph cannot be drawn here ({error}). Download it as DOT.") from None
    with _layout_lock:
        graph = pygraphviz.AGraph(string=dot)
        across = bytes(graph.draw(format="svg", prog="dot"))
        if _width_of(across) <= widest:
            return across
        graph.graph_attr.update(rankdir="TB", nodesep="0.4")
        return min(across, bytes(graph.draw(format="svg", prog="dot")), key=_width_of)


def _width_of(svg: bytes) -> float:
    return float(etree.fromstring(svg).get("width", "").removesuffix("pt"))


def _with_states(graph: Dafsa[Node], edges: Iterable[FoldedEdge]) -> graphviz.Digraph:
    font = {"fontname": "Helvetica", "fontsize": "11"}
    drawing = graphviz.Digraph(
        "patterns",
        graph_attr={"rankdir": "LR", "nodesep": "0.25", "ranksep": "0.25", "pad": "0.2"},
        node_attr={"shape": "circle", "fixedsize": "true", "width": "0.36", "color": "#555555", **font},
        edge_attr={"color": "#888888", "arrowsize": "0.6", **font},
    )
    for state in sorted({0, *(edge.target for edge in edges)}):
        drawing.node(str(state), shape="doublecircle" if state in graph.finals else None)
    return drawing


def _escaped(label: str) -> str:
    """Graphviz reads entities and backslashes even in a quoted label."""
    return str(graphviz.escape(label.replace("&", "&amp;")))


def _shortened(text: str, longest: int) -> str:
    """Show a long text by its two ends, which are what stands next to the fields."""
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]} … {text[-longest // 2 :]}"


def _chip(node: str | Slot | Branch, part_names: Mapping[str, str]) -> Chip:
    if isinstance(node, Branch):
        return Chip("part", _part_name(node, part_names))
    if isinstance(node, Slot):
        return Chip("field", _slot_name(node), node.field)
    return Chip("wildcard", WILDCARDS[node])


def _label(nodes: Iterable[Node], part_names: Mapping[str, str]) -> str:
    words = []
    for node in nodes:
        if isinstance(node, Branch):
            words.append(f"in {_part_name(node, part_names)}")
        elif isinstance(node, Slot):
            words.append(f"[{_slot_name(node)}]")
        elif isinstance(node, Weight):
            words.append(f" / {node.cost:g}")
        else:
            words.append(_SIGNS.get(node, node))
    return "".join(words).strip()


def _edge_style(nodes: Sequence[Node], colours: Mapping[str, str]) -> dict[str, str]:
    style: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, Slot):
            colour = colours.get(node.field, "#000000")
            style |= {"color": colour, "fontcolor": colour, "penwidth": "2"}
        elif isinstance(node, Weight) and (node.is_fallback or node.departures):
            style["style"] = "dashed"
    return style


def _slot_name(slot: Slot) -> str:
    if slot.piece:
        return f"{slot.field} ({slot.piece})"
    return slot.field


def _part_name(branch: Branch, part_names: Mapping[str, str]) -> str:
    """Name a part for people. Those of a page's rows are cells, which are called after a field, with an "@"."""
    if branch.part.startswith("@"):
        return f"the {' '.join(branch.part.strip('@').split())} cell"
    return part_names.get(branch.part, branch.part)
