"""Finds a newer field in rows that were marked before it existed. Those rows are no proof that it is absent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.patterns.corpus import mask_numbers
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.marks import Example, Mark, in_reading_order
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.patterns.tokens import visible_tokens

COMPARED_ROWS = 60
# Each costs a learning.
MOST_SET_ASIDE = 8

Learn = Callable[[Sequence[Example]], Patterns]


def learn_with_newer_fields(rows: Sequence[Row], examples: Sequence[Example], learn: Learn) -> Patterns:
    """Learns from examples of which some say nothing about some fields."""
    fields = dict.fromkeys(mark.field for example in examples for mark in example.marks)
    examples = [replace(example, unknown=example.unknown.intersection(fields)) for example in examples]
    # Fields that were added together are unknown in the same rows, and are looked for together.
    groups: dict[frozenset[int], set[str]] = {}
    for field in fields:
        if unaware := frozenset(n for n, example in enumerate(examples) if field in example.unknown):
            groups.setdefault(unaware, set()).add(field)
    for unaware in sorted(groups, key=len):
        examples = _completed(examples, groups[unaware], learn)
    return _without_harmful(rows[:: len(rows) // COMPARED_ROWS + 1], examples, learn)


def _completed(examples: list[Example], fields: set[str], learn: Learn) -> list[Example]:
    """Each example that gains the fields can show where they stand in another."""
    while True:
        aware = [example for example in examples if example.marks and not fields <= example.unknown]
        is_shown = any(mark.field in fields for example in aware for mark in example.marks)
        if not is_shown or not any(fields <= example.unknown for example in examples):
            return examples
        finder = _Finder(aware, fields, learn)
        completed = [finder.complete(example) for example in examples]
        if completed == examples:
            return examples
        examples = completed


class _Surroundings:
    """What stands right beside each field where it was marked. A value with other neighbours may be any number."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._seen = {side for one in examples for mark in one.marks for side in _sides(one.row, one.marks, mark)}

    def are_usual(self, row: Row, marks: Sequence[Mark], mark: Mark) -> bool:
        return not self._seen.isdisjoint(_sides(row, marks, mark))


def _sides(row: Row, marks: Sequence[Mark], mark: Mark) -> list[tuple[str, ...]]:
    """The word or sign on either side of a mark. There is none at the end of the text, or next to another mark."""
    others = [other for other in marks if other.part == mark.part]
    start = max((other.end for other in others if other.end <= mark.start), default=0)
    end = min((other.start for other in others if other.start >= mark.end), default=None)
    text = row.parts[mark.part]
    before = visible_tokens(mask_numbers(text[start : mark.start]))[-1:]
    after = visible_tokens(mask_numbers(text[mark.end : end]))[:1]
    return [(mark.field, "before", *before), (mark.field, "after", *after)]


class _Finder:
    """Looks for some fields with the help of the examples that know them."""

    def __init__(self, aware: Sequence[Example], fields: set[str], learn: Learn) -> None:
        self._aware, self._fields = aware, fields
        self._whole = Cutter(learn(aware))
        self._surroundings = _Surroundings(aware)
        only = [replace(one, marks=tuple(m for m in one.marks if m.field in fields)) for one in aware]
        self._alone = Cutter(learn([example for example in only if example.marks]))

    def complete(self, example: Example) -> Example:
        if not self._fields <= example.unknown:
            return example
        for cut in self._readings(example):
            new = [mark for mark in cut.marks if mark.field in self._fields]
            is_free = not any(mark.overlaps(old) for mark in new for old in example.marks)
            if not new or not is_free or cut.doubt:
                continue
            marks = tuple(in_reading_order(example.row, [*example.marks, *new]))
            if all(self._surroundings.are_usual(example.row, marks, mark) for mark in new):
                return Example(example.row, marks, example.unknown - {mark.field for mark in new})
        return example

    def _readings(self, example: Example) -> Iterator[Cut]:
        yield from self._whole.cut([example.row]).values()
        # A row is often marked because one of its values is unusual. With a usual one in its place, the rest reads.
        for other in self._aware[:COMPARED_ROWS]:
            if not self._fields.isdisjoint(mark.field for mark in other.marks):
                yield _read_with_values_of(other, example, self._whole)
        yield self._alone.guess(example.row)


def _read_with_values_of(other: Example, example: Example, cutter: Cutter) -> Cut:
    """Reads the row with the other's values in place of its marked ones. Gives the marks that lie between those."""
    values = {slot: mark.text(other.row) for slot, mark in other.slots()}
    parts = dict(example.row.parts)
    stand_ins: list[tuple[Mark, int]] = []
    for slot, mark in example.slots():
        shift = sum(growth for earlier, growth in stand_ins if earlier.part == mark.part)
        value, text = values.get(slot, mark.text(example.row)), parts[mark.part]
        start = mark.start + shift
        parts[mark.part] = text[:start] + value + text[mark.end + shift :]
        stand_ins.append((replace(mark, start=start, end=start + len(value)), len(value) - (mark.end - mark.start)))

    cut = cutter.guess(replace(example.row, parts=parts))
    between = []
    for mark in cut.marks:
        if not any(mark.overlaps(stand_in) for stand_in, _ in stand_ins):
            shift = sum(growth for one, growth in stand_ins if one.part == mark.part and one.end <= mark.start)
            between.append(replace(mark, start=mark.start - shift, end=mark.end - shift))
    return Cut(tuple(between), cut.doubt)


def _without_harmful(rows: Sequence[Row], examples: list[Example], learn: Learn) -> Patterns:
    """An example that still lacks a newer field teaches a way past it, which other rows may take.

    Where they do, the example is kept out of the graph. It still comes out as it was marked.
    """
    patterns = learn(examples)
    unaware = [example for example in examples if example.unknown]
    newer = {field for example in unaware for field in example.unknown}
    if not newer:
        return patterns
    aware_fields = {mark.field for example in examples if not example.unknown for mark in example.marks}
    # A field that only it shows would be lost with it.
    spare = [example for example in unaware if {mark.field for mark in example.marks} <= aware_fields]
    if not spare:
        return patterns
    surroundings = _Surroundings(examples)

    def filled(tried: Patterns) -> set[tuple[int, str]]:
        """The newer fields that are surely read, each with the number of its row."""
        return {
            (number, mark.field)
            for number, cut in Cutter(tried).cut(rows).items()
            for mark in cut.marks
            if not cut.doubt and mark.field in newer and surroundings.are_usual(rows[number], cut.marks, mark)
        }

    taught = [example for example in examples if example not in spare]
    best = learn(taught)
    pinned = {fingerprint(example.row, patterns.parts): example.marks for example in spare}
    if set(best.parts) != set(patterns.parts):
        return patterns
    possible = filled(replace(best, pinned=pinned | best.pinned))
    if possible <= filled(patterns):
        return patterns
    for example in spare[:MOST_SET_ASIDE]:
        tried = learn([*taught, example])
        if possible <= filled(replace(tried, pinned=pinned | tried.pinned)):
            taught, best = [*taught, example], tried
    return replace(best, pinned=pinned | best.pinned)
