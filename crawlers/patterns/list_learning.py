"""Learns patterns for rows that have lists, by turning their examples into ones without.

A part that a row has once for each item becomes an example of its own. The items that stand in one text become one
mark, which also takes in those that the person did not bother to mark.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from crawlers.formats import Row
from crawlers.formats.document import REPEATED
from crawlers.formats.limits import spread
from crawlers.patterns.cutting import Cutter
from crawlers.patterns.items import ItemSplit, is_repeated
from crawlers.patterns.learn import MOST_EVIDENCE_ROWS, learn_patterns
from crawlers.patterns.list_cutting import one_item, separator_after
from crawlers.patterns.list_entries import learn_entry_splits, with_entries_apart
from crawlers.patterns.list_separators import find_stretches, learn_splits, marked_lists, with_habits_of
from crawlers.patterns.marks import Example, check_example, in_reading_order
from crawlers.patterns.model import Patterns
from crawlers.patterns.tokens import is_punctuation

# So many different texts must all have a phrase to show that it is no item.
LEAST_EVIDENCE_TEXTS = 4

# Between a list and the other fields of its text: a sign that no field would hold, and perhaps a label.
_SETS_OFF = re.compile(r" ?[-–—|·•/(\[\])\n] ?(?:[^\W\d_]{1,20}: )?|: ")


def learn_list_patterns(
    rows: Sequence[Row],
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    many: Collection[str],
) -> Patterns:
    """Learn patterns as `learn_patterns` does. Each mark of a field in `many` is an item."""
    if not any(mark.field in many for example in examples for mark in example.marks):
        return learn_patterns(rows, examples, types, language)
    for example in examples:
        check_example(example)
    names = list(dict.fromkeys(mark.field for example in examples for _, mark in example.slots()))
    rows = spread(rows, MOST_EVIDENCE_ROWS)
    in_markup = _fields_repeated_by_markup(examples, rows)
    examples = [one for example in examples for one in _with_repeated_parts_apart(_trimmed(example))]
    rows += _repetitions(rows)

    splits = learn_splits(examples, types, language, many, in_markup)
    entry_splits = learn_entry_splits(examples, splits, language)
    if entry_splits:
        examples = [one for example in examples for one in with_entries_apart(example, entry_splits, many)]
        in_entries = {mark.field for example in examples if _is_item(example) for mark in example.marks}
        splits = learn_splits(examples, types, language, many, in_markup | in_entries)
    splits = {name: _with_exclusions(split, name, examples, rows) for name, split in splits.items()}
    examples = [_with_stretches(example, splits) for example in examples]

    all_splits = {name: _with_followers(split, name, examples) for name, split in (splits | entry_splits).items()}
    examples += _without_their_lists(examples, all_splits)

    patterns = learn_patterns(rows, examples, types, language, all_splits)
    patterns = _with_fields_in_order(patterns, names)
    return replace(_with_habits(patterns, rows), whole_items=_whole_items(examples, splits))


def _with_fields_in_order(patterns: Patterns, names: list[str]) -> Patterns:
    """Put the lists back among the other fields, where they were marked."""
    places = {name: number for number, name in enumerate(names)}
    slots = sorted(patterns.fields, key=lambda slot: places.get(slot.field, len(places)))
    return replace(patterns, fields={slot: patterns.fields[slot] for slot in slots})


def _trimmed(example: Example) -> Example:
    row = example.row
    marks = [mark.without_outer_space(row.parts[mark.part]) for mark in in_reading_order(row, example.marks)]
    return replace(example, marks=tuple(marks))


def _is_item(example: Example) -> bool:
    return bool(example.marks) and is_repeated(example.marks[0].part)


# Parts that a row has once for each item


def _with_repeated_parts_apart(example: Example) -> Iterator[Example]:
    plain = tuple(mark for mark in example.marks if not is_repeated(mark.part))
    if plain or not example.marks:
        yield replace(example, marks=plain)
    # A time that is marked beside only one of the dates may well stand beside the others too.
    unknown = example.unknown | {mark.field for mark in example.marks if is_repeated(mark.part)}
    for part, marks in groupby(example.marks, key=lambda mark: mark.part):
        if is_repeated(part):
            item = one_item(part, example.row.parts[part])
            [name] = item.parts
            yield Example(item, tuple(replace(mark, part=name) for mark in marks), unknown)


def _repetitions(rows: Sequence[Row]) -> list[Row]:
    found = [(part, text) for row in rows for part, text in row.parts.items() if is_repeated(part)]
    distinct = list({(*item.parts.items(),): item for item in (one_item(*pair) for pair in found)}.values())
    return spread(distinct, MOST_EVIDENCE_ROWS)


def _fields_repeated_by_markup(examples: Sequence[Example], rows: Sequence[Row]) -> set[str]:
    """Find the lists whose items are known to be elements of their own. A comma in one is then no separator."""
    repeated: set[str] = set()
    for row in [*rows, *(example.row for example in examples)]:
        counts = Counter(part.rpartition(REPEATED)[0] for part in row.parts if is_repeated(part))
        repeated.update(name for name, count in counts.items() if count > 1)
    marks = [mark for example in examples for mark in example.marks]
    return {mark.field for mark in marks if mark.part.rpartition(REPEATED)[0] in repeated}


def _whole_items(examples: Sequence[Example], splits: Mapping[str, ItemSplit]) -> dict[str, str]:
    """Find the repeated parts that are nothing but an item wherever they were marked, each with its field."""
    fields: dict[str, set[str]] = {}
    for example in filter(_is_item, examples):
        mark = example.marks[0]
        is_whole = mark.text(example.row) == example.row.parts[mark.part].strip() and mark.field in splits
        fields.setdefault(mark.part, set()).add(mark.field if is_whole else "")
    return {part: min(names) for part, names in fields.items() if len(names) == 1 and all(names)}


def _with_habits(patterns: Patterns, rows: Sequence[Row]) -> Patterns:
    """Look at the lists that the other rows have, to learn whether their "and" parts items or belongs to one."""
    slots = [slot for slot, model in patterns.fields.items() if model.items and _has_open_conjunctions(model.items)]
    if not slots:
        return patterns
    cuts = Cutter(patterns).cut(rows)
    fields = dict(patterns.fields)
    for slot in slots:
        split = fields[slot].items
        assert split
        texts = [mark.text(rows[row]) for row, cut in cuts.items() for mark in cut.marks if mark.field == slot.field]
        fields[slot] = replace(fields[slot], items=with_habits_of(texts, split))
    return replace(patterns, fields=fields)


def _has_open_conjunctions(split: ItemSplit) -> bool:
    return split.type == "text" and bool(split.conjunctions or split.rare_conjunctions)


# From items to stretches


def _with_exclusions(split: ItemSplit, field: str, examples: Sequence[Example], rows: Sequence[Row]) -> ItemSplit:
    """Find what passes for a marked list's last item, but stands in every row, like "Tickets at the door"."""
    excluded = []
    for marked in marked_lists(examples, field):
        part = marked.items[0].part
        texts = {row.parts[part] for row in rows if part in row.parts}
        stretch = find_stretches(marked, split)[-1]
        for start, end in reversed(split.spans(stretch.text(marked.row))):
            item = marked.text[stretch.start + start : stretch.start + end]
            is_unmarked = stretch.start + start >= marked.items[-1].end
            if not (is_unmarked and len(texts) >= LEAST_EVIDENCE_TEXTS and all(item in text for text in texts)):
                break
            excluded.append(item)
    return replace(split, excluded=tuple(dict.fromkeys(excluded)))


def _with_stretches(example: Example, splits: Mapping[str, ItemSplit]) -> Example:
    marks = [mark for mark in example.marks if mark.field not in splits]
    for field, split in splits.items():
        others = [replace(example, marks=tuple(in_reading_order(example.row, {*example.marks, *marks})))]
        for marked in marked_lists(others, field):
            marks += find_stretches(marked, split)
    return replace(example, marks=tuple(in_reading_order(example.row, marks)))


def _with_followers(split: ItemSplit, field: str, examples: Sequence[Example]) -> ItemSplit:
    stretches = [(example, mark) for example in examples for mark in example.marks if mark.field == field]
    followers = {separator_after(example.row, mark, example.marks, split) for example, mark in stretches}
    return replace(split, followers=tuple(sorted(followers - {""})))


def _without_their_lists(examples: Sequence[Example], splits: Mapping[str, ItemSplit]) -> list[Example]:
    """Make up for each list a row that has no items, since the graph would else doubt one that lacks them."""
    made_up = {}
    for name, split in splits.items():
        for example in examples:
            shorter = _without_list(example, name, split)
            if shorter and not any(_reads_alike(shorter, other) for other in examples):
                made_up[name] = shorter
                break
    return list(made_up.values())


def _reads_alike(one: Example, other: Example) -> bool:
    return all(one.row.parts[mark.part] == other.row.parts.get(mark.part) for mark in one.marks)


def _without_list(example: Example, field: str, split: ItemSplit) -> Example | None:
    """Take a list out of a text that it opens or closes, if a sign or a label of its own sets it off from the rest."""
    marked = next(marked_lists([example], field), None)
    if marked is None or len(marked.items) > 1 or not marked.others or _is_item(example):
        return None
    [stretch] = marked.items
    text = marked.text
    if stretch.start >= marked.others[-1].end:
        start = marked.others[-1].end
        end = len(text)
        between = text[start : stretch.start]
        outer = text[stretch.end :]
    elif stretch.end <= marked.others[0].start:
        start = 0
        end = marked.others[0].start
        between = text[stretch.end : end]
        outer = text[: stretch.start]
    else:
        return None
    # Where the same sign parts the items, only their type could tell the first of them from the other field.
    is_unclear = split.parts_items(between) and split.type == "text"
    if is_unclear or not (_SETS_OFF.fullmatch(between) and is_punctuation(outer)):
        return None
    marks = []
    for mark in example.marks:
        if mark.part == stretch.part and mark.start >= end:
            marks.append(replace(mark, start=mark.start - end, end=mark.end - end))
        elif mark != stretch:
            marks.append(mark)
    row = replace(example.row, parts=example.row.parts | {stretch.part: text[:start] + text[end:]})
    return Example(row, tuple(marks), example.unknown)
