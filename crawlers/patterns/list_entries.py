"""Learns lists whose items have other text beside them, as in "Ann (violin), Ben (cello)" or in a line for each date.

One slot takes all the entries. They are split apart, and the graph then cuts the items out of each.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from crawlers.formats.document import REPEATED
from crawlers.patterns.brackets import CLOSING, OPENING
from crawlers.patterns.items import ItemSplit, entry_signs
from crawlers.patterns.list_cutting import one_item, with_rest_of_run
from crawlers.patterns.list_separators import LABEL_BEFORE, MarkedItems, find_stretches, marked_lists
from crawlers.patterns.marks import MAX_NAME_LENGTH, Example, Mark, in_reading_order

# Between entries, the first of these that stands between all the marked ones.
ENTRY_SEPARATORS = ("\n", "; ", " | ", " · ", " • ", " / ", ", ", "、")

_REMARK = re.compile(rf" ?[{re.escape(OPENING)}][^\n]{{1,60}}?[{re.escape(CLOSING)}]")


def learn_entry_splits(
    examples: Sequence[Example], splits: Mapping[str, ItemSplit], language: str | None
) -> dict[str, ItemSplit]:
    """Find the lists that are made of entries. Lists that share their entries go by the first of them."""
    entry_splits = {}
    taken: set[str] = set()
    for field, split in splits.items():
        lists = list(marked_lists(examples, field))
        separator = _entry_separator(lists, split)
        if field in taken or not separator:
            continue
        entries = [(marked, entry) for marked in lists for entry in _entries(marked, separator, splits)]
        texts = [entry.text(marked.row) for marked, entry in entries]
        taken.update(mark.field for marked, entry in entries for mark in marked.others if mark.overlaps(entry))
        signs = set.intersection(*map(entry_signs, texts))
        entry_splits[_entries_name(field)] = ItemSplit(
            (separator,), language=language, longest=max(map(len, texts)), signs="".join(sorted(signs)), of_list=field
        )
    return entry_splits


def _entries_name(field: str) -> str:
    """Name the slot that takes all the entries of a list."""
    return f"all {field}"[: MAX_NAME_LENGTH - 1] + "…"


def _entry_separator(lists: list[MarkedItems], split: ItemSplit) -> str:
    betweens = []
    for marked in lists:
        stretches = find_stretches(marked, split)
        betweens += [marked.text[one.end : other.start] for one, other in pairwise(stretches)]
    if betweens:
        return next((sign for sign in ENTRY_SEPARATORS if all(sign in text for text in betweens)), "")
    # With one marked item, a remark in brackets shows it, or a next line that opens with a like value.
    for marked in lists:
        [stretch] = find_stretches(marked, split)
        remark = _REMARK.match(marked.text, stretch.end)
        for sign in ENTRY_SEPARATORS:
            if remark and marked.text.startswith(sign, remark.end()):
                following = marked.text[remark.end() + len(sign) :].partition(sign)[0]
                if _REMARK.search(following) and not LABEL_BEFORE.match(following):
                    return sign
        words = marked.text[stretch.end :].partition("\n")[2].partition("\n")[0].split(" ")
        opening = " ".join(words[: stretch.text(marked.row).count(" ") + 1]).rstrip(",:")
        if split.type != "text" and split.is_like_items(opening):
            return "\n"
    return ""


def _entries(marked: MarkedItems, separator: str, splits: Collection[str]) -> list[Mark]:
    """Give the text around each marked item, from separator to separator and clear of any single field."""
    text = marked.text
    single = [mark for mark in marked.others if mark.field not in splits]
    entries = []
    for item in marked.items:
        earliest = max((mark.end for mark in single if mark.end <= item.start), default=0)
        latest = min((mark.start for mark in single if mark.start >= item.end), default=len(text))
        starts = [earliest]
        ends = [latest]
        for sign in dict.fromkeys([separator, "\n", " | "]):
            if sign in text[earliest : item.start]:
                starts.append(text.rindex(sign, earliest, item.start) + len(sign))
            if sign in text[item.end : latest]:
                ends.append(text.index(sign, item.end, latest))
        start = max(starts)
        label = LABEL_BEFORE.match(text, start, item.start)
        if label and text.count(label[0]) == 1:
            start = label.end()
        start += len(text[start : item.start]) - len(text[start : item.start].lstrip(" -–—|,;:·•"))
        end = item.end + len(text[item.end : min(ends)].rstrip(" -–—|,;:·•@"))
        entries.append(Mark(_entries_name(item.field), item.part, start, end))
    return list(dict.fromkeys(entries))


def with_entries_apart(
    example: Example, entry_splits: Mapping[str, ItemSplit], many: Collection[str]
) -> Iterator[Example]:
    """Give each marked entry as an example of its own, and the row with one mark over all its entries."""
    row = example.row
    marks = list(example.marks)
    for split in entry_splits.values():
        part = split.of_list + REPEATED
        for marked in marked_lists([example], split.of_list):
            entries = _entries(marked, split.separators[0], many)
            whole = replace(entries[0], end=entries[-1].end)
            in_entries = {mark.field for mark in marks if mark.overlaps(whole)}
            for entry in entries:
                inside = [mark for mark in marks if mark.overlaps(entry)]
                moved = [Mark(mark.field, part, mark.start - entry.start, mark.end - entry.start) for mark in inside]
                yield Example(one_item(part, entry.text(row)), tuple(moved), example.unknown | in_entries)
            marks = [mark for mark in marks if not mark.overlaps(whole)]
            marks.append(with_rest_of_run(row, whole, tuple(marks), split))
    yield replace(example, marks=tuple(in_reading_order(row, marks)))
