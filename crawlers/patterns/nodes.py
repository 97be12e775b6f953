"""The alphabet of the pattern graph.

A node is a character that matches itself, a wildcard, a field's slot, or the strand that opens a node-list.
Wildcards are control characters, which a row's text never holds, so what stands between two slots is one string.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

DIGITS = "\x01"  # any run of digits
GAP = "\x02"  # any text, or none
SKIP = "\x03"  # text within a line, up to the first place where the next characters stand
WILDCARDS = {DIGITS: "digits", GAP: "anything", SKIP: "skip"}


@dataclass(frozen=True, slots=True, order=True)
class Slot:
    """A category node: takes a stretch of text for a field. A field marked in pieces has slots 1, 2, ..."""

    field: str
    piece: int = 0


@dataclass(frozen=True, slots=True, order=True)
class Branch:
    """Opens the node-lists that are tried together on one part.

    Fields behind a label of their own have a strand to themselves, so that they can come in any order.
    """

    part: str
    label: str = ""

    @property
    def name(self) -> str:
        """The words of the label."""
        return self.label.partition(SKIP)[0].strip()


Node: TypeAlias = str | Slot | Branch


def node_to_json(node: Node | None) -> Any:
    if isinstance(node, Slot):
        return {"field": node.field, "piece": node.piece}
    if isinstance(node, Branch):
        return {"part": node.part, "label": node.label}
    return node


def node_from_json(data: Any) -> Any:
    if isinstance(data, dict):
        return Slot(**data) if "field" in data else Branch(**data)
    return data
