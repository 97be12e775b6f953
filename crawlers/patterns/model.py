"""Everything that is learned from marked rows. It can always be rebuilt from them."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

from crawlers.formats import Row
from crawlers.patterns.dafsa import Dafsa
from crawlers.patterns.graph import Graph
from crawlers.patterns.joints import Terms
from crawlers.patterns.marks import Mark
from crawlers.patterns.nodes import Branch, Slot, node_from_json, node_to_json
from crawlers.patterns.scoring import FieldModel
from crawlers.serialization import from_data


@dataclass(frozen=True, slots=True)
class Patterns:
    graph: Graph
    fields: dict[Slot, FieldModel]
    # The language in which values were seen to fit their types.
    language: str | None
    # Strands that some marked record did without.
    optional: frozenset[Branch]
    # The marks of each marked record, by a fingerprint of the parts that the patterns read.
    pinned: dict[str, tuple[Mark, ...]]
    # For each row that is not a record, by a fingerprint of all its parts: the words that set it apart.
    dismissed: dict[str, list[str]]

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(node.part for node in self.graph.dafsa.edges[0] if isinstance(node, Branch)))

    @property
    def strands(self) -> dict[Branch, list[Slot]]:
        slots: dict[Branch, dict[Slot, None]] = {}
        for strand, _, _, slot in self.graph.terms:
            if slot:
                slots.setdefault(strand, {})[slot] = None
        return {strand: list(found) for strand, found in slots.items()}

    def to_data(self) -> dict[str, Any]:
        dafsa = self.graph.dafsa
        return {
            "states": [[[node_to_json(node), target] for node, target in edges.items()] for edges in dafsa.edges],
            "finals": sorted(dafsa.finals),
            "terms": [[[*map(node_to_json, link)], asdict(terms)] for link, terms in self.graph.terms.items()],
            "fields": [[node_to_json(slot), asdict(model)] for slot, model in self.fields.items()],
            "values_language": self.language,
            "optional": [node_to_json(strand) for strand in sorted(self.optional)],
            "pinned": {key: [asdict(mark) for mark in marks] for key, marks in self.pinned.items()},
            "dismissed": self.dismissed,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        edges = [{node_from_json(node): target for node, target in state} for state in data["states"]]
        terms: dict[Any, Terms] = {
            tuple(map(node_from_json, link)): from_data(Terms, found) for link, found in data["terms"]
        }
        return cls(
            graph=Graph(Dafsa.of_states(edges, data["finals"]), terms),
            fields={node_from_json(slot): from_data(FieldModel, model) for slot, model in data["fields"]},
            language=data["values_language"],
            optional=frozenset(map(node_from_json, data["optional"])),
            pinned={key: tuple(Mark(**mark) for mark in marks) for key, marks in data["pinned"].items()},
            dismissed=data["dismissed"],
        )


def fingerprint(row: Row, parts: Iterable[str]) -> str:
    text = "\0".join([f"{part}\0{row.parts.get(part, '')}" for part in sorted(parts)])
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()
