"""Shows patterns to people: as chips, and as a Graphviz drawing of the automaton."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

import graphviz

from crawlers.errors import FieldmarkError
from crawlers.patterns.dafsa import Dafsa
from crawlers.patterns.marks import Example
from crawlers.patterns.nodes import DIGITS, GAP, SKIP, WILDCARDS, Branch, Node, Slot

MOST_DRAWN_EDGES = 600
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


def literal_node_lists(example: Example) -> list[list[Node]]:
    """A marked row before any generalising: a node for each unmarked character and one for each mark."""
    node_lists = []
    for part, slots in groupby(example.slots(), key=lambda pair: pair[1].part):
        text, position = example.row.parts[part], 0
        nodes: list[Node] = [Branch(part)]
        for slot, mark in slots:
            nodes += [*text[position : mark.start], slot]
            position = mark.end
        node_lists.append([*nodes, *text[position:]])
    return node_lists


def chips(nodes: Iterable[Node]) -> list[Chip]:
    found = []
    for is_text, run in groupby(nodes, key=lambda node: isinstance(node, str) and node not in WILDCARDS):
        if is_text:
            text = "".join(map(str, run)).replace("\n", "↵")
            half = LONGEST_CHIP // 2
            found.append(Chip("text", text if len(text) <= LONGEST_CHIP else f"{text[:half]} … {text[-half:]}"))
        else:
            found += map(_chip, run)
    return found


def _chip(node: Node) -> Chip:
    if isinstance(node, Branch):
        return Chip("part", _part_name(node))
    if isinstance(node, Slot):
        return Chip("field", f"{node.field} ({node.piece})" if node.piece else node.field, node.field)
    return Chip("wildcard", WILDCARDS[node])


def _part_name(strand: Branch) -> str:
    """The parts of a page's rows are cells, named after a field with an "@"."""
    return f"the {strand.part.strip('@')} cell" if strand.part.startswith("@") else strand.part


def folded_edges(dafsa: Dafsa[Node]) -> list[tuple[int, Node, int]]:
    """The edges, with each unbranching run of characters as one."""
    entering = Counter(target for edges in dafsa.edges for target in edges.values())

    def is_inside_run(state: int) -> bool:
        nodes = list(dafsa.edges[state])
        return entering[state] == len(nodes) == 1 and isinstance(nodes[0], str) and state not in dafsa.finals

    folded, inside = [], set()
    for state, edges in enumerate(dafsa.edges):
        for node, target in () if state in inside else edges.items():
            while isinstance(node, str) and is_inside_run(target):
                inside.add(target)
                [(following, target)] = dafsa.edges[target].items()
                node += str(following)
            folded.append((state, node, target))
    return folded


def to_dot(dafsa: Dafsa[Node], colours: Mapping[str, str]) -> str:
    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(
        "patterns",
        graph_attr={"rankdir": "LR", "nodesep": "0.15", "ranksep": "0.25", "pad": "0.2"},
        node_attr={"shape": "circle", "fixedsize": "true", "width": "0.36", "color": "#555555", **font},
        edge_attr={"color": "#888888", "arrowsize": "0.6", **font},
    )
    edges = folded_edges(dafsa)
    for state in sorted({0, *(target for _, _, target in edges)}):
        graph.node(str(state), shape="doublecircle" if state in dafsa.finals else None)
    for source, node, target in edges:
        colour = colours.get(node.field, "#000000") if isinstance(node, Slot) else None
        # Graphviz reads entities and backslashes even in a quoted label.
        label = graphviz.escape(_label(node).replace("&", "&amp;"))
        graph.edge(str(source), str(target), label, color=colour, fontcolor=colour, penwidth=colour and "2")
    return str(graph.source)


def _label(node: Node) -> str:
    if isinstance(node, str):
        return "".join(_SIGNS.get(character, character) for character in node)
    return f"in {_part_name(node)}" if isinstance(node, Branch) else f"[{_chip(node).text}]"


def to_svg(dafsa: Dafsa[Node], colours: Mapping[str, str]) -> bytes:
    if len(folded_edges(dafsa)) > MOST_DRAWN_EDGES:
        raise FieldmarkError(f"The graph has more than {MOST_DRAWN_EDGES} edges, too many to draw. Download it as DOT.")
    try:
        import pygraphviz
    except ImportError as error:
        raise FieldmarkError(f"The graph cannot be drawn here ({error}). Download it as DOT.") from None
    with _layout_lock:
        return bytes(pygraphviz.AGraph(string=to_dot(dafsa, colours)).draw(format="svg", prog="dot"))
