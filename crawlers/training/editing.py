"""How one mark more changes a record, how a marked record changes the others, and what an edit did to the fields."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from crawlers.formats import Row
from crawlers.patterns.marks import Mark, can_share_a_value, in_reading_order
from crawlers.training.training_set import Snapshot, TrainingExample, TrainingSet
from crawlers.values.exact import exact_type

# The fields that are on offer before anything is marked, with their types.
OFFERED = {"title": "text", "date": "date", "time": "time", "location": "text"}
SEPARATORS = " \n-–—|,;:@·•/"


def add_mark(row: Row, marks: Iterable[Mark], new: Mark, as_piece: bool = False) -> list[Mark]:
    """Add a mark in place of its field's old one, unless it is a further piece. Marks that it overlaps give way."""
    kept = [new]
    for mark in marks:
        if mark.field == new.field and (mark.overlaps(new) or not as_piece):
            continue
        if not mark.overlaps(new) or is_day_and_time(row, mark, new):
            kept.append(mark)
            continue
        before = _without_separators(row, replace(mark, end=new.start))
        after = _without_separators(row, replace(mark, start=new.end))
        longest = max(before, after, key=lambda rest: rest.end - rest.start)
        if any(map(str.isalnum, longest.text(row))):
            kept.append(longest)
    return kept


def has_room_for(row: Row, new: Mark, marks: Iterable[Mark]) -> bool:
    return all(not mark.overlaps(new) or is_day_and_time(row, mark, new) for mark in marks)


def is_day_and_time(row: Row, one: Mark, other: Mark) -> bool:
    """Tell whether two fields take one whole moment of data, as its day and as its time."""
    is_same_value = can_share_a_value(row, one, other) and (one.part, one.start, one.end) == (
        other.part,
        other.start,
        other.end,
    )
    return is_same_value and exact_type(one.text(row), may_be_epoch=True) in ("date", "datetime")


def _without_separators(row: Row, mark: Mark) -> Mark:
    text = mark.text(row)
    start = mark.start + len(text) - len(text.lstrip(SEPARATORS + ")]"))
    end = mark.start + len(text.rstrip(SEPARATORS + "(["))
    return replace(mark, start=start, end=end)


def with_edited_example(
    training_set: TrainingSet, edited: TrainingExample, replacing: TrainingExample | None
) -> TrainingSet:
    """Store a record that a person has marked. The others say nothing about a field that it is the first to have."""
    known = {name for example in training_set.examples_of(edited.is_detail) for name in example.fields}
    added = edited.fields - known

    def widen(example: TrainingExample) -> TrainingExample:
        if example.is_detail != edited.is_detail:
            return example
        return replace(example, unknown=example.unknown | added)

    return training_set.with_example(edited, replacing).with_each_example(widen)


def with_list(training_set: TrainingSet, name: str) -> TrainingSet:
    """Make a field a list. Records of a page that differed only in lists were its items, and so become one."""
    if name in training_set.many:
        return training_set
    many = (*training_set.many, name)
    joined: dict[Hashable, TrainingExample] = {}
    for number, example in enumerate(training_set.examples):
        single = tuple(mark for mark in example.marks if mark.field not in many)
        is_on_page = isinstance(example.marked_on, Snapshot)
        key = (example.marked_on, single) if single and is_on_page else number
        first = joined.setdefault(key, example)
        if first is not example:
            marks = tuple(in_reading_order(example.row, {*first.marks, *example.marks}))
            joined[key] = replace(first, marks=marks, unknown=first.unknown & example.unknown)
    return replace(training_set, many=many, examples=tuple(joined.values()))


def without_list(training_set: TrainingSet, name: str) -> TrainingSet:
    """Make a list a single value, which is its first item."""
    if name not in training_set.many:
        return training_set

    def keep_first(example: TrainingExample) -> TrainingExample:
        further = [mark for mark in example.marks if mark.field == name][1:]
        return replace(example, marks=tuple(mark for mark in example.marks if mark not in further))

    many = tuple(other for other in training_set.many if other != name)
    return replace(training_set.with_each_example(keep_first), many=many)


def renamed_fields(old: TrainingSet, new: TrainingSet) -> dict[str, str]:
    """Find the fields that have gone from a training set while their marks or template live on under a new name."""
    names = _renamed_marked_fields(old, new)
    added = {link: name for name, link in new.built_links.items() if name not in old.built_links}
    for name, link in old.built_links.items():
        for old_name, new_name in names.items():
            link = link.renamed(old_name, new_name)
        if name not in new.built_links and link in added:
            names[name] = added[link]
    return names


def _renamed_marked_fields(old: TrainingSet, new: TrainingSet) -> dict[str, str]:
    gone = old.marked_fields - new.marked_fields
    added = new.marked_fields - old.marked_fields
    if not (gone and added):
        return {}
    after = _fields_by_stretch(new)
    old_names = {}
    for stretch, name in _fields_by_stretch(old).items():
        if name in gone and after.get(stretch) in added:
            old_names[after[stretch]] = name
    return {name: new_name for new_name, name in old_names.items()}


def _fields_by_stretch(training_set: TrainingSet) -> dict[tuple[int, str], str]:
    fields = {}
    for example in training_set.examples:
        for mark in example.marks:
            fields[mark.start, mark.text(example.row)] = mark.field
    return fields
