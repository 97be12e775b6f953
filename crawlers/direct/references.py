"""Puts into a record what it refers to elsewhere in its answer, such as the venue that has its `venue_id`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from crawlers.formats.data.trees import ListPath, Tree

DEEPEST = 3

_REFERENCE = re.compile(r"(.{3,}?)(?:[_-]?(?:id|uuid|key|ref))?s?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SideTables:
    # By the beginning that a table's name shares with the keys that refer to it, and then by id.
    tables: dict[str, dict[str, Tree]]

    @classmethod
    def beside(cls, tree: Tree, path: ListPath) -> "SideTables":
        """Collect the lists and maps that stand along the way to the records."""
        tables: dict[str, dict[str, Tree]] = {}
        for step in path:
            if not isinstance(tree, dict):
                break
            for name, table in tree.items():
                if name != step and isinstance(table, dict):
                    tables.setdefault(_stem(name), {}).update(table)
                elif name != step and isinstance(table, list):
                    for record in table:
                        if isinstance(record, dict) and "id" in record:
                            # JSON:API has one list for all types.
                            own = record.get("type") if name == "included" else name
                            tables.setdefault(_stem(str(own)), {})[str(record["id"])] = record
            tree = tree.get(step)
        return cls(tables)

    def resolved(self, tree: Tree, name: str = "", depth: int = DEEPEST) -> Tree:
        if not self.tables or depth < 0:
            return tree
        if isinstance(tree, list):
            return [self.resolved(item, name, depth) for item in tree]
        if not isinstance(tree, dict):
            found = self._find(name, tree)
            if found is None:
                return tree
            return {"": tree, "in table": found}
        if tree.keys() == {"type", "id"}:
            return self._find(str(tree["type"]), tree["id"]) or tree
        return {key: self.resolved(below, key, depth - 1) for key, below in tree.items()}

    def _find(self, name: str, value: Tree) -> Tree:
        return self.tables.get(_stem(name), {}).get(str(value))


@lru_cache(maxsize=1024)
def _stem(name: str) -> str:
    """Give "venu" for "venues", "venueId" and "venue_ids", and "categor" for "category" and "categories"."""
    match = _REFERENCE.fullmatch(name)
    return (match[1] if match else name).lower().rstrip("iesy")
