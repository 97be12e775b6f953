"""The alphabet of the pattern graph.

Every word of the graph is a branch, then connectors with slots between them:

    Branch  connector Weight  Slot  connector Weight  ...  Slot  connector Weight

A connector is a string of characters, which match themselves, and wildcards. Wildcards are control characters, which a
row's text never holds. The weight that closes a connector is a node too, so the graph alone says what can be matched
and at what cost, and minimising merges only states that agree on both.
"""

from typing import Any, NamedTuple, TypeAlias

DIGITS = "\x01"  # any run of digits
GAP = "\x02"  # any text, or none
SKIP = "\x03"  # text within a line, up to the first place where the next characters stand
WILDCARDS = {DIGITS: "digits", GAP: "anything", SKIP: "skip"}


class Slot(NamedTuple):
    """Takes a stretch of text for a field. A field that is marked in pieces has slots 1, 2, ..."""

    field: str
    piece: int = 0


class Branch(NamedTuple):
    """Opens the node-lists that are tried together on one part of a row.

    Fields behind a label have a branch to themselves, so that labelled lines can come in any order.
    """

    part: str
    label: str = ""

    @property
    def name(self) -> str:
        """The words of the label."""
        return self.label.partition(SKIP)[0].strip()


class Weight(NamedTuple):
    """Closes a connector. It matches nothing, and says what taking that connector costs and implies."""

    cost: float = 0.0
    # The connector is just what a marked row had.
    is_exact: bool = False
    # Nearly all rows have a more specific connector here, so this one is tried only if those fail.
    is_fallback: bool = False
    has_long_gap: bool = False
    # Text that the gap held in no marked row.
    unexpected: tuple[str, ...] = ()
    # Fields that are passed over, although no marked row lacked them here.
    omits: tuple[Slot, ...] = ()
    # One of those fields could lie unnoticed inside a neighbour.
    may_hide_field: bool = False
    # It allows text where no marked row had any.
    allows_extra_text: bool = False
    # It does without the words that usually introduce the next field.
    lacks_label: bool = False

    @property
    def departures(self) -> int:
        """In how many ways the connector departs from the marked rows."""
        return len(self.omits) + sum([self.allows_extra_text, self.lacks_label])

    @property
    def is_as_marked(self) -> bool:
        return self.is_exact and not self.omits


Node: TypeAlias = str | Slot | Branch | Weight


def node_to_data(node: Node) -> Any:
    if isinstance(node, str):
        return node
    if isinstance(node, Weight):
        return {name: value for name, value in node._asdict().items() if value or name == "cost"}
    return node._asdict()


def node_from_data(data: Any) -> Node:
    if isinstance(data, str):
        return data
    if "field" in data:
        return Slot(**data)
    if "part" in data:
        return Branch(**data)
    unexpected = tuple(data.get("unexpected", ()))
    omits = tuple(Slot(*slot) for slot in data.get("omits", ()))
    return Weight(**{**data, "unexpected": unexpected, "omits": omits})
