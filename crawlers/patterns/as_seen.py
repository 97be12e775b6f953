"""Lets patterns be learned from, and run on, a feed's rows as they are seen. Marks count in the flattened parts."""

from collections.abc import Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.marks import Example
from crawlers.visible.descriptions import visible_parts, visible_row, with_looks


def visible_examples(examples: Sequence[Example]) -> list[Example] | None:
    """Give the examples on their rows as they are seen. None if a mark is on what is hidden or struck."""
    seen = []
    for example in examples:
        row = with_looks(example.row)
        parts = visible_parts(row)
        marks = []
        for mark in example.marks:
            if mark.part in parts:
                start, end = parts[mark.part].from_page(mark.start, mark.end)
                if start == end:
                    return None
                mark = replace(mark, start=start, end=end)
            marks.append(mark)
        seen.append(replace(example, row=visible_row(row), marks=tuple(marks)))
    return seen


def cut_as_seen(cutter: Cutter, rows: Sequence[Row]) -> dict[int, Cut]:
    cuts = cutter.cut([visible_row(row) for row in rows])
    for number, cut in cuts.items():
        if not rows[number].changes:
            continue
        parts = visible_parts(rows[number])
        marks = []
        for mark in cut.marks:
            if mark.part in parts:
                start, end = parts[mark.part].to_page(mark.start, mark.end)
                mark = replace(mark, start=start, end=end)
            marks.append(mark)
        cuts[number] = replace(cut, marks=tuple(marks))
    return cuts
