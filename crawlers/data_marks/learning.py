"""Learns patterns for rows of data. A field that was marked on whole values takes them whole, and the rest is cut."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.data_marks.views import PartView, viewed
from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import JUDGED_ROWS
from crawlers.formats.document import REPEATED
from crawlers.patterns.learn import check_examples
from crawlers.patterns.list_learning import learn_list_patterns
from crawlers.patterns.marks import Example, Mark, in_reading_order
from crawlers.patterns.model import Patterns

# Nothing is cut out of a whole value, so its opening tells the graph enough.
_LONGEST_EVIDENCE = 100
_FLAGS = frozenset(("true", "false"))


def learn_data_patterns(
    rows: Sequence[Row],
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    many: Collection[str],
) -> tuple[Patterns, dict[str, PartView]]:
    """Give the patterns, and the views of the parts that they do not read as those stand."""
    check_examples(examples)
    plan = _Plan(rows, examples, many)
    whole_parts = {}
    for (field, _), name in plan.whole_names.items():
        if plan.views[name].is_list:
            name += REPEATED
        whole_parts[name] = field

    evidence = []
    for row in rows:
        view, origins = viewed(row, plan.views)
        openings = {part: view.parts[part][:_LONGEST_EVIDENCE] for part in origins if family_of(part) in plan.wholes}
        evidence.append(Row(view.parts | openings))
    patterns = learn_list_patterns(evidence, list(map(plan.on_view, examples)), types, language, many)

    # A row is cut as it stands wherever that is the same.
    views = plan.views
    if all(view == PartView((name,)) for name, view in views.items()) and not (patterns.dismissed or many):
        views = {}
    return replace(patterns, whole_parts=whole_parts), views


class _Plan:
    """Decides under which name the graph sees each marked part."""

    def __init__(self, rows: Sequence[Row], examples: Sequence[Example], many: Collection[str]) -> None:
        self._examples = [example for example in examples if example.marks]
        self._many = many
        all_rows = [*rows, *(example.row for example in examples)]
        self._lists = {family_of(part) for row in all_rows for part in row.parts if REPEATED in part}
        self._has_false_for_none = _has_false_for_none(all_rows)
        self.views: dict[str, PartView] = {}
        # By field and the row's own part or list: the name of its view.
        self.whole_names: dict[tuple[str, str], str] = {}
        self._piece_names: dict[str, str] = {}

        marks: dict[str, list[tuple[Example, Mark]]] = {}
        for example in self._examples:
            for mark in in_reading_order(example.row, example.marks):
                marks.setdefault(mark.field, []).append((example, mark))
        groups = {field: self._whole_sources(field, own) for field, own in marks.items()}
        pieces = [mark for field, own in marks.items() if not groups[field] for _, mark in own]
        # A field's pieces are joined in the order of the views, which must so be that of the rows.
        every_part = Row({part: "" for example in self._examples for part in example.row.parts})
        self._add_piece_views(in_reading_order(every_part, pieces))
        for field, own_groups in groups.items():
            for sources in own_groups:
                self._add_whole_view(field, sources)
        self.wholes = set(self.whole_names.values())

    def _whole_sources(self, field: str, marks: list[tuple[Example, Mark]]) -> list[tuple[str, ...]]:
        """Give the sources of each value that a field takes whole. There are none if it has to be cut out."""
        if not all(mark.is_whole(example.row) for example, mark in marks):
            return []
        if field in self._many:
            families = tuple(dict.fromkeys(family_of(mark.part) for _, mark in marks))
            # A text that is no list's item may hold several, with commas between them.
            if len(families) == 1 and self._lists.isdisjoint(families):
                return []
            return [families]
        parts = list(dict.fromkeys(mark.part for _, mark in marks))
        by_example = [[mark.part for one, mark in marks if one is example] for example in self._examples]
        fullest = max(by_example, key=len)
        if len(fullest) > 1:
            # Such as a first and a last name, which are joined.
            return [(part,) for part in dict.fromkeys([*fullest, *parts])]
        return self._in_order_of_choice(parts, [(example.row, mark.part) for example, mark in marks])

    def _in_order_of_choice(self, parts: list[str], choices: list[tuple[Row, str]]) -> list[tuple[str, ...]]:
        """Put a part that was marked only for lack of another after that one. Nothing if no order explains it."""
        order = []
        while parts:
            never_passed_over = [
                part
                for part in parts
                if all(row.parts.get(part) in (None, row.parts[chosen]) for row, chosen in choices if chosen in parts)
            ]
            if not never_passed_over:
                return []
            order.append(never_passed_over[0])
            parts = [part for part in parts if part != order[-1]]
        return [tuple(order)]

    def _add_piece_views(self, marks: list[Mark]) -> None:
        single = {family_of(mark.part) for mark in marks if mark.field not in self._many}
        families = {family_of(mark.part) for mark in marks if mark.field in self._many}
        lists = families - (single - self._lists)
        for mark in marks:
            family = family_of(mark.part)
            if family in lists:
                self.views[family] = PartView((family,), is_list=True)
                self._piece_names[mark.part] = family
            else:
                self.views[_plain_name(mark.part)] = PartView((mark.part,))
                self._piece_names[mark.part] = _plain_name(mark.part)

    def _add_whole_view(self, field: str, sources: tuple[str, ...]) -> None:
        name = _plain_name(sources[0])
        if name in self.views:
            name = f"{name} ({field})"
        is_list = field in self._many
        self.views[name] = PartView(sources, is_list, () if is_list else self._blanks(field, sources))
        self.whole_names.update(((field, source), name) for source in sources)

    def _blanks(self, field: str, sources: tuple[str, ...]) -> tuple[str, ...]:
        marked = set()
        unmarked: set[str] = set()
        for example in self._examples:
            own = [mark.text(example.row) for mark in example.marks if mark.field == field]
            marked.update(own)
            if not own and field not in example.unknown:
                unmarked.update(example.row.parts[part] for part in sources if part in example.row.parts)
        if self._has_false_for_none and _FLAGS.isdisjoint(marked):
            unmarked.add("false")
        return tuple(sorted(unmarked - marked))

    def on_view(self, example: Example) -> Example:
        view, origins = viewed(example.row, self.views)
        shown = {(family_of(name), part): name for name, part in origins.items()}
        marks = []
        for mark in example.marks:
            source = family_of(mark.part) if mark.field in self._many else mark.part
            name = self.whole_names.get((mark.field, source)) or self._piece_names[mark.part]
            # A view of several parts shows the first, which has the same text.
            marks.append(replace(mark, part=shown.get((name, mark.part), name)))
        return replace(example, row=view, marks=tuple(marks))


def _has_false_for_none(rows: Sequence[Row]) -> bool:
    """Tell whether the source writes `false` where it has no text, as WordPress does."""
    with_false = {part for row in rows for part, text in row.parts.items() if text == "false"}
    return any(row.parts.get(part, "false") not in _FLAGS for part in with_false for row in rows[:JUDGED_ROWS])


def _plain_name(part: str) -> str:
    """Name one certain item so that it is not taken for any item of a list."""
    return part.replace(REPEATED, " no. ")


def with_addresses_as_values(example: Example) -> Example:
    """Turn a mark on an address that is a whole value into a mark on that value, which its key finds in every row."""
    if not (example.row.is_data and any(mark.is_on_attribute for mark in example.marks)):
        return example
    row = with_attribute_values(example.row)
    marks = []
    for mark in example.marks:
        value = row.attributes.get(mark.part)
        if value and value.place and len(value.way) == 1 and value.way[0] in row.parts:
            on_text = Mark(mark.field, *value.place)
            if on_text.is_whole(row):
                mark = on_text
        marks.append(mark)
    return replace(example, marks=tuple(marks))


def is_own_value(row: Row, mark: Mark) -> bool:
    """Tell whether a mark takes a whole value that has no HTML, and so no link but the address that it may be."""
    return row.is_data and mark.is_whole(row) and mark.part not in row.html_parts
