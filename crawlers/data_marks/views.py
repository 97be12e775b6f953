"""How the pattern graph sees a row of data.

The graph reads one field from one stretch of a part, and knows a list's items by numbered names. So a row is shown to
it with a part for each field that takes a whole value, and with its lists numbered from 0. Marks then go back.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.document import REPEATED
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.dafsa import Node
from crawlers.patterns.marks import shared_mark


@dataclass(frozen=True, slots=True)
class PartView:
    """A part as the graph sees it."""

    # The row's parts that it shows. The first that the row has counts, or for a list all items of them all.
    sources: tuple[str, ...]
    is_list: bool = False
    # Values that a person left unmarked, such as "TBA", and that so stand for none.
    blanks: tuple[str, ...] = ()


def viewed(row: Row, views: Mapping[str, PartView]) -> tuple[Row, dict[str, str]]:
    """Give the row as the graph sees it, and the row's own part for each that is shown."""
    origins = _origins(row.parts, views)
    parts = {part: text for part, text in row.parts.items() if part not in views and REPEATED not in part}
    for shown, part in origins.items():
        parts[shown] = row.parts[part]
    return Row(parts, doubt=row.doubt, is_data=True), origins


def _origins(parts: Mapping[str, str], views: Mapping[str, PartView]) -> dict[str, str]:
    origins = {}
    for name, view in views.items():
        if view.is_list:
            items = (part for part in parts if family_of(part) in view.sources)
            for number, part in enumerate(items):
                if parts[part] not in view.blanks:
                    origins[f"{name}{REPEATED}{number}"] = part
            continue
        for part in view.sources:
            if part in parts and parts[part] not in view.blanks:
                origins[name] = part
                break
    return origins


class ViewCutter(Cutter):
    """Cuts rows of data with a cutter that was learned on their views."""

    def __init__(self, cutter: Cutter, views: Mapping[str, PartView], many: Collection[str]) -> None:
        super().__init__(cutter.patterns)
        self._cutter = cutter
        self._views = views
        self._many = many

    def cut(self, rows: Sequence[Row]) -> dict[int, Cut]:
        # This makes it forget the scores of an earlier document's values.
        self._cutter.cut([])
        return super().cut(rows)

    def guess(self, row: Row) -> Cut:
        view, origins = viewed(row, self._views)
        return self._on_row(self._cutter.guess(view), origins)

    def cut_row(self, row: Row) -> Cut | None:
        view, origins = viewed(row, self._views)
        cut = self._cutter.cut_row(view)
        return cut and self._on_row(cut, origins)

    def node_lists(self, row: Row) -> list[tuple[Node, ...]]:
        view, _ = viewed(row, self._views)
        return self._cutter.node_lists(view)

    def is_marked(self, row: Row) -> bool:
        view, _ = viewed(row, self._views)
        return self._cutter.is_marked(view)

    def _on_row(self, cut: Cut, origins: Mapping[str, str]) -> Cut:
        """Move the marks to the row's own parts. A single field that is cut out of a list's items takes the first."""
        marks = []
        first_parts: dict[tuple[str, str], str] = {}
        for mark in cut.marks:
            part = mark.part
            is_one_of_items = REPEATED in part and mark.field not in self._many
            if not is_one_of_items or part == first_parts.setdefault((mark.field, family_of(part)), part):
                marks.append(shared_mark(mark.field, origins.get(part, part), mark.start, mark.end))
        return Cut(tuple(marks), cut.doubt)
