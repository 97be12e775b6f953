"""Everything that is learned from marked rows, and its stored form. It can always be rebuilt from those rows."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.data.volatile import lasting_parts
from crawlers.patterns.dafsa import Branch, Dafsa, Node, Slot, Weight, node_from_data, node_to_data
from crawlers.patterns.marks import Mark
from crawlers.patterns.score import FieldModel
from crawlers.serialization import from_data, to_data


@dataclass(frozen=True)
class Patterns:
    # What can be matched, and at what cost. It is stored, drawn and run.
    graph: Dafsa[Node]
    fields: dict[Slot, FieldModel]
    # The language in which values were seen to fit their types.
    language: str | None
    # Branches that some marked record did without.
    optional: frozenset[Branch]
    # The marks of each marked record, by a fingerprint of the parts that the patterns read.
    pinned: dict[str, tuple[Mark, ...]]
    # For each row that is not a record, by a fingerprint of all its parts: the words that set it apart.
    dismissed: dict[str, list[str]]
    # The repeated parts that are nothing but an item of a list, each with its field.
    whole_items: dict[str, str] = field(default_factory=dict)
    # The parts of a row of data that are a field's value whatever they hold, each with that field.
    whole_parts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def branches(self) -> dict[Branch, list[Slot]]:
        """Each branch of the graph, with the slots that can be reached from it."""
        branches = {}
        for branch, state in self.graph.edges[0].items():
            assert isinstance(branch, Branch)
            nodes = self.graph.symbols_from(state)
            branches[branch] = [slot for slot in self.fields if slot in nodes]
        return branches

    @cached_property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(branch.part for branch in self.branches))

    def to_data(self) -> dict[str, Any]:
        states = []
        for edges in self.graph.edges:
            states.append([[node_to_data(node), target] for node, target in edges.items()])
        return {
            "states": states,
            "finals": sorted(self.graph.finals),
            "fields": [[node_to_data(slot), to_data(model)] for slot, model in self.fields.items()],
            "values_language": self.language,
            "optional": [node_to_data(branch) for branch in sorted(self.optional)],
            "pinned": {key: list(map(asdict, marks)) for key, marks in self.pinned.items()},
            "dismissed": self.dismissed,
            "whole_items": self.whole_items,
            "whole_parts": list(map(list, self.whole_parts.items())),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], format: int) -> Self:
        """Restore patterns from their part of an extractor's JSON, which has the given format number."""
        edges = []
        for state in data["states"]:
            edges.append({node_from_data(node): target for node, target in state})
        graph = Dafsa.from_states(edges, data["finals"])
        if format == 1:
            graph = _add_weights(graph, data["terms"])
        return cls(
            graph=graph,
            fields={Slot(**slot): from_data(FieldModel, model) for slot, model in data["fields"]},
            language=data["values_language"],
            optional=frozenset(Branch(**branch) for branch in data["optional"]),
            pinned=from_data(dict[str, tuple[Mark, ...]], data["pinned"]),
            dismissed=data["dismissed"],
            whole_items=data.get("whole_items", {}),
            whole_parts=dict(data.get("whole_parts", ())),
        )


def fingerprint(row: Row, parts: Iterable[str]) -> str:
    """Give a key that is the same for rows with the same text in these parts."""
    text = "\0".join([f"{part}\0{row.parts.get(part, '')}" for part in sorted(parts)])
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def whole_fingerprint(row: Row, read: Iterable[str]) -> str:
    """Give the key of a row that is not a record. In data it leaves out what changes at each fetch."""
    if row.is_data:
        return fingerprint(row, lasting_parts(row, set(map(family_of, read))))
    return fingerprint(row, row.parts)


def _add_weights(graph: Dafsa[Node], table: list[Any]) -> Dafsa[Node]:
    """Upgrade a graph of format 1, whose weights stood in a table by (branch, left slot, connector, right slot)."""
    weights: dict[tuple[Node | None, ...], Weight] = {}
    for key, terms in table:
        branch, left, connector, right = key
        weights[Branch(**branch), left and Slot(**left), connector, right and Slot(**right)] = Weight(
            cost=terms["cost"],
            is_exact=terms["exact"],
            is_fallback=terms["in_reserve"],
            has_long_gap=terms["long_gap"],
            unexpected=tuple(terms["shuns"]),
            omits=tuple(Slot(**slot) for slot in terms["omits"]),
            may_hide_field=terms["may_hide"],
            allows_extra_text=terms["extra"],
            lacks_label=terms["unlabelled"],
        )

    # A place is a state of the old graph, with all that its weights depend on: (branch, left slot, connector, state).
    steps: list[tuple[Hashable, list[Node], Hashable]] = []
    pending: list[tuple[Node, Node | None, str, int]] = []
    for branch, state in graph.edges[0].items():
        pending.append((branch, None, "", state))
        steps.append(("start", [branch], pending[-1]))
    seen = set(pending)
    while pending:
        place = pending.pop()
        branch, left, connector, state = place
        if state in graph.finals:
            steps.append((place, [weights[branch, left, connector, None]], "end"))
        for node, target in graph.edges[state].items():
            if isinstance(node, str):
                next_place = (branch, left, connector + node, target)
                steps.append((place, [node], next_place))
            else:
                next_place = (branch, node, "", target)
                steps.append((place, [weights[branch, left, connector, node], node], next_place))
            if next_place not in seen:
                seen.add(next_place)
                pending.append(next_place)
    return Dafsa.from_paths(steps, "start", "end")
