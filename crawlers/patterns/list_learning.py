"""Learns patterns for rows that have lists, by turning their examples into ones without.

A part that a row has once for each item becomes an example of its own. The items that stand in one text become one
mark, which also takes in those that the person did not bother to mark.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from crawlers.formats import Row
from crawlers.patterns.brackets import CLOSING, OPENING
from crawlers.patterns.cutting import Cutter
from crawlers.patterns.items import REPEATED, ItemSplit, entry_signs, is_repeated
from crawlers.patterns.learn import MOST_EVIDENCE_ROWS, learn_patterns
from crawlers.patterns.list_cutting import one_item, separator_after, with_rest_of_run
from crawlers.patterns.marks import MAX_NAME_LENGTH, Example, Mark, check_example, in_reading_order
from crawlers.patterns.model import Patterns
from crawlers.patterns.tokens import is_punctuation
from crawlers.values import detect_language, fits
from crawlers.values.shared_parts import with_shared_parts

# Where no marked row shows a separator, any of these is one.
USUAL_SEPARATORS = (", ", "; ", " | ", " · ", " • ", " / ", " + ", "、", "，", "،")
# Between entries, the first of these that stands between all the marked ones.
ENTRY_SEPARATORS = ("\n", "; ", " | ", " · ", " • ", " / ", ", ", "、")
# By language. Several are ordinary words in other languages.
CONJUNCTIONS = {
    "en": "and", "de": "und", "fr": "et", "nl": "en", "es": "y", "pt": "e", "it": "e", "ca": "i", "pl": "i", "hr": "i",
    "cs": "a", "sk": "a", "sl": "in", "sv": "och", "da": "og", "no": "og", "nb": "og", "nn": "og", "is": "og",
    "fi": "ja", "et": "ja", "hu": "és", "ro": "și", "tr": "ve", "el": "και", "ru": "и", "bg": "и", "uk": "та",
    "id": "dan", "vi": "và", "lt": "ir", "lv": "un",
}  # fmt: skip
# A source writes "and" before a list's last item if this share of its lists with commas have it.
CONJUNCTION_SHARE = 0.5
MOST_KNOWN_ITEMS = 200
# A longer text between two items is no mere separator.
LONGEST_SEPARATOR = 12

# A feed's reader joins these parts itself, always with commas.
_JOINED_PARTS = ("categories", "author")
_ITEM_TYPES = ("date", "datetime", "time", "price")
_ANY_CONJUNCTION = tuple(dict.fromkeys(f" {word} " for word in [*CONJUNCTIONS.values(), "&"]))
_WORD_BETWEEN = re.compile(r",? [^\W\d_]+[./]? ")
_LABEL_BEFORE = re.compile(r".*[^\W\d][:：]\s*", re.DOTALL)
_SETS_OFF = re.compile(r" ?[-–—|·•/(\[\])\n] ?(?:[^\W\d_]{1,20}: )?|: ")
_REMARK = re.compile(rf" ?[{re.escape(OPENING)}][^\n]{{1,60}}?[{re.escape(CLOSING)}]")


@dataclass(frozen=True, slots=True)
class _MarkedList:
    """The marks that one list has in one part of a row."""

    row: Row
    items: list[Mark]
    # The marks of the other fields in that part.
    others: list[Mark]

    @property
    def text(self) -> str:
        return self.row.parts[self.items[0].part]

    @property
    def betweens(self) -> list[str]:
        """The texts between neighbouring items that have no other field between them."""
        pairs = pairwise(self.items)
        return [self.text[one.end : other.start] for one, other in pairs if not self.has_mark(one.end, other.start)]

    def has_mark(self, start: int, end: int) -> bool:
        return any(start <= mark.start < end for mark in self.others)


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
    rows = list(rows[:: len(rows) // MOST_EVIDENCE_ROWS + 1])
    in_markup = _fields_repeated_by_markup(examples, rows)
    examples = [one for example in examples for one in _with_repeated_parts_apart(_trimmed(example))]
    rows += _repetitions(rows)

    splits = _learn_splits(examples, types, language, many, in_markup)
    entry_splits = _learn_entry_splits(examples, splits, language)
    if entry_splits:
        examples = [one for example in examples for one in _with_entries_apart(example, entry_splits)]
        in_entries = {mark.field for example in examples if _is_item(example) for mark in example.marks}
        splits = _learn_splits(examples, types, language, many, in_markup | in_entries)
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


def _marked_lists(examples: Sequence[Example], field: str) -> Iterator[_MarkedList]:
    for example in examples:
        for _, in_part in groupby(example.marks, key=lambda mark: mark.part):
            marks = list(in_part)
            items = [mark for mark in marks if mark.field == field]
            if items:
                yield _MarkedList(example.row, items, [mark for mark in marks if mark.field != field])


# Parts that a row has once for each item


def _with_repeated_parts_apart(example: Example) -> Iterator[Example]:
    plain = tuple(mark for mark in example.marks if not is_repeated(mark.part))
    if plain or not example.marks:
        yield replace(example, marks=plain)
    for part, marks in groupby(example.marks, key=lambda mark: mark.part):
        if is_repeated(part):
            item = one_item(part, example.row.parts[part])
            [name] = item.parts
            yield Example(item, tuple(replace(mark, part=name) for mark in marks), example.unknown)


def _repetitions(rows: Sequence[Row]) -> list[Row]:
    found = [(part, text) for row in rows for part, text in row.parts.items() if is_repeated(part)]
    distinct = list({(*item.parts.items(),): item for item in (one_item(*pair) for pair in found)}.values())
    return distinct[:: len(distinct) // MOST_EVIDENCE_ROWS + 1]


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


# Separators


def _learn_splits(
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    many: Collection[str],
    in_markup: Collection[str],
) -> dict[str, ItemSplit]:
    splits = {}
    for field in many:
        lists = list(_marked_lists(examples, field))
        if not lists:
            continue
        declared = types.get(field, "text")
        if declared == "text":
            typed = (_learn_split(lists, type, language, field in in_markup) for type in _ITEM_TYPES)
            evident = (split for split in typed if _fits_all(lists, split))
            splits[field] = next(evident, None) or _learn_split(lists, "text", language, field in in_markup)
        else:
            splits[field] = _learn_split(lists, declared, language, field in in_markup)
    return splits


def _fits_all(lists: list[_MarkedList], split: ItemSplit) -> bool:
    for marked in lists:
        items = [value for stretch in _stretches(marked, split) for value in split.values(stretch.text(marked.row))]
        if not all(
            fits(item, split.type, split.language) for item in with_shared_parts(items, split.type, split.language)
        ):
            return False
    return True


def _learn_split(lists: list[_MarkedList], type: str, language: str | None, is_in_markup: bool) -> ItemSplit:
    texts = [mark.text(marked.row) for marked in lists for mark in marked.items]
    seen = [between for marked in lists for between in marked.betweens if _is_separator(between)]
    seen += [word for marked in lists for word in _conjunctions_after(marked)]
    conjunctions = [text.removeprefix(",") for text in seen if text.removeprefix(",") in _ANY_CONJUNCTION]
    separators = [text for text in seen if text.removeprefix(",") not in _ANY_CONJUNCTION]
    rare_conjunctions: Sequence[str] = ()

    is_joined = all(marked.items[0].part in _JOINED_PARTS for marked in lists)
    if type in ("date", "datetime"):
        language = language or detect_language(texts)
    if type != "text":
        separators += USUAL_SEPARATORS
        conjunctions += _ANY_CONJUNCTION
    elif is_joined:
        separators.append(", ")
    elif seen or not is_in_markup:
        separators = separators or _usual_separators(lists, texts)
        if ", " in separators or "," in separators:
            rare_conjunctions = [word for word in _conjunctions_of(language) if word not in conjunctions]
    if not is_in_markup and not seen and all(map(_fills_its_line, lists)):
        separators.append("\n")

    split = ItemSplit(
        separators=tuple(dict.fromkeys(separators)),
        conjunctions=tuple(dict.fromkeys(conjunctions)),
        rare_conjunctions=tuple(rare_conjunctions),
        breaks_categories=any(map(_is_within_category, lists)),
        type=type,
        language=language,
        longest=max(map(len, texts)),
        is_capitalised=not any(text[0].islower() for text in texts),
    )
    eager = replace(split, conjunctions=(*split.conjunctions, *rare_conjunctions))
    return replace(split, unbroken=tuple(text for text in dict.fromkeys(texts) if len(eager.spans(text)) > 1))


def _is_within_category(marked: _MarkedList) -> bool:
    items = [mark.text(marked.row) for mark in marked.items]
    return any(item in category.split(", ") for category in marked.row.unbroken for item in items)


def _is_separator(between: str) -> bool:
    if not between or len(between) > LONGEST_SEPARATOR:
        return False
    return is_punctuation(between) or bool(_WORD_BETWEEN.fullmatch(between))


def _conjunctions_after(marked: _MarkedList) -> list[str]:
    """A mark that stops before an "and" shows that the word parts two items. Short words mean too much else."""
    words = [word for word in _ANY_CONJUNCTION if len(word) > len(" en ") or word in (" & ", " et ")]
    return [word for word in words if marked.text.startswith((word, f",{word}"), marked.items[-1].end)]


def _conjunctions_of(language: str | None) -> list[str]:
    code = (language or "en").lower().replace("_", "-").partition("-")[0]
    return [f" {CONJUNCTIONS.get(code, 'and')} ", " & "]


def _usual_separators(lists: list[_MarkedList], texts: list[str]) -> list[str]:
    """Take the one that follows a marked item. Failing that, all that neither stand in one nor part other fields."""
    following = []
    for marked in lists:
        end = marked.items[-1].end
        for sign in (*USUAL_SEPARATORS, "/", ",", "|"):
            if marked.text.startswith(sign, end) and not marked.has_mark(end, end + len(sign) + 1):
                following.append(sign)
                break
    # A comma is the likeliest, and any other sign may well be the one that ends the list.
    if ", " in following:
        return [", "]
    if following:
        return [*following, *([", "] if not any(", " in text for text in texts) else [])]
    between_fields = [_around(marked) for marked in lists if marked.others]
    return [
        sign
        for sign in USUAL_SEPARATORS
        if not any(sign in text for text in texts)
        and (sign == ", " or not any(sign in text for text in between_fields))
    ]


def _around(marked: _MarkedList) -> str:
    """Give the text of the part that is in no item."""
    return marked.text[: marked.items[0].start] + "\n" + marked.text[marked.items[-1].end :]


def _fills_its_line(marked: _MarkedList) -> bool:
    text = f"\n{marked.text}\n"
    return all(text[mark.start] == "\n" == text[mark.end + 1] for mark in marked.items)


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
        fields[slot] = replace(fields[slot], items=_with_habits_of(texts, split))
    return replace(patterns, fields=fields)


def _has_open_conjunctions(split: ItemSplit) -> bool:
    return split.type == "text" and bool(split.conjunctions or split.rare_conjunctions)


def _with_habits_of(stretches: list[str], split: ItemSplit) -> ItemSplit:
    words = (*split.conjunctions, *split.rare_conjunctions)
    lists = [replace(split, conjunctions=()).values(text) for text in dict.fromkeys(stretches)]
    # Only the last separator can be a conjunction, so one that stands earlier is part of an item.
    unbroken = [item for items in lists for item in items[:-1] if any(word in item for word in words)]
    last_items = [items[-1] for items in lists if len(items) > 1 and items[-1] not in (*unbroken, *split.unbroken)]
    usual = []
    for word in split.rare_conjunctions:
        count = sum(word in item for item in last_items)
        if count and count >= CONJUNCTION_SHARE * len(last_items):
            usual.append(word)
    known = Counter(item for items in lists for item in items if not any(word in item for word in words))
    return replace(
        split,
        conjunctions=(*split.conjunctions, *usual),
        rare_conjunctions=tuple(word for word in split.rare_conjunctions if word not in usual),
        known=frozenset(item for item, _ in known.most_common(MOST_KNOWN_ITEMS)),
        unbroken=tuple(dict.fromkeys([*split.unbroken, *unbroken]))[:MOST_KNOWN_ITEMS],
    )


# From items to stretches


def _with_stretches(example: Example, splits: Mapping[str, ItemSplit]) -> Example:
    marks = [mark for mark in example.marks if mark.field not in splits]
    for field, split in splits.items():
        others = [replace(example, marks=tuple(in_reading_order(example.row, {*example.marks, *marks})))]
        for marked in _marked_lists(others, field):
            marks += _stretches(marked, split)
    return replace(example, marks=tuple(in_reading_order(example.row, marks)))


def _stretches(marked: _MarkedList, split: ItemSplit) -> list[Mark]:
    """Join the marked items and the like ones beside them. There are several stretches only if other text intrudes."""
    stretches: list[Mark] = []
    for mark in marked.items:
        if stretches and _continues(marked, stretches[-1], mark, split):
            mark = replace(stretches.pop(), end=mark.end)
        elif not stretches:
            mark = replace(mark, start=_start_of_run(marked, split))
        stretches.append(mark)
    everything = (*marked.others, *stretches)
    return [with_rest_of_run(marked.row, stretch, everything, split) for stretch in stretches]


def _continues(marked: _MarkedList, stretch: Mark, mark: Mark, split: ItemSplit) -> bool:
    if marked.has_mark(stretch.end, mark.start):
        return False
    between = marked.text[stretch.end : mark.start]
    return _is_separator(between) or split.end_of_run(marked.text, stretch.start, stretch.end, mark.end) == mark.end


def _start_of_run(marked: _MarkedList, split: ItemSplit) -> int:
    """Go back over like items only to a label, or to the start of a part that holds nothing but the list."""
    first = marked.items[0]
    earliest = max((mark.end for mark in marked.others if mark.end <= first.start), default=0)
    label = _LABEL_BEFORE.match(marked.text, earliest, first.start)
    if label:
        start = label.end()
    elif not marked.others and (first.part in _JOINED_PARTS or is_repeated(first.part) or split.type != "text"):
        start = 0
    else:
        return first.start
    [(_, end), *_] = split.spans(marked.text[start : first.end])
    opening = split.values(marked.text[start : first.end])[0]
    if split.is_like_items(opening) and split.end_of_run(marked.text, start, start + end, first.end) == first.end:
        return start
    return first.start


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
    marked = next(_marked_lists([example], field), None)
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
    if not (_SETS_OFF.fullmatch(between) and is_punctuation(outer)) or split.parts_items(between):
        return None
    marks = []
    for mark in example.marks:
        if mark.part == stretch.part and mark.start >= end:
            marks.append(replace(mark, start=mark.start - end, end=mark.end - end))
        elif mark != stretch:
            marks.append(mark)
    row = replace(example.row, parts=example.row.parts | {stretch.part: text[:start] + text[end:]})
    return Example(row, tuple(marks), example.unknown)


# Entries: items with other text beside each, as in "Ann (violin), Ben (cello)"


def _learn_entry_splits(
    examples: Sequence[Example], splits: Mapping[str, ItemSplit], language: str | None
) -> dict[str, ItemSplit]:
    """Find the lists that are made of entries. Lists that share their entries go by the first of them."""
    entry_splits = {}
    taken: set[str] = set()
    for field, split in splits.items():
        lists = list(_marked_lists(examples, field))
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


def _entry_separator(lists: list[_MarkedList], split: ItemSplit) -> str:
    betweens = []
    for marked in lists:
        stretches = _stretches(marked, split)
        betweens += [marked.text[one.end : other.start] for one, other in pairwise(stretches)]
    if betweens:
        return next((sign for sign in ENTRY_SEPARATORS if all(sign in text for text in betweens)), "")
    # With one marked item, a remark in brackets shows it, or a next line that opens with a like value.
    for marked in lists:
        [stretch] = _stretches(marked, split)
        remark = _REMARK.match(marked.text, stretch.end)
        for sign in ENTRY_SEPARATORS:
            if remark and marked.text.startswith(sign, remark.end()):
                following = marked.text[remark.end() + len(sign) :].partition(sign)[0]
                if _REMARK.search(following) and not _LABEL_BEFORE.match(following):
                    return sign
        words = marked.text[stretch.end :].partition("\n")[2].partition("\n")[0].split(" ")
        opening = " ".join(words[: stretch.text(marked.row).count(" ") + 1]).rstrip(",:")
        if split.type != "text" and split.is_like_items(opening):
            return "\n"
    return ""


def _entries(marked: _MarkedList, separator: str, splits: Collection[str]) -> list[Mark]:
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
        label = _LABEL_BEFORE.match(text, start, item.start)
        if label and text.count(label[0]) == 1:
            start = label.end()
        start += len(text[start : item.start]) - len(text[start : item.start].lstrip(" -–—|,;:·•"))
        end = item.end + len(text[item.end : min(ends)].rstrip(" -–—|,;:·•@"))
        entries.append(Mark(_entries_name(item.field), item.part, start, end))
    return list(dict.fromkeys(entries))


def _with_entries_apart(example: Example, entry_splits: Mapping[str, ItemSplit]) -> Iterator[Example]:
    """Give each marked entry as an example of its own, and the row with one mark over all its entries."""
    row = example.row
    marks = list(example.marks)
    lists = {mark.field for mark in marks if sum(other.field == mark.field for other in marks) > 1}
    for split in entry_splits.values():
        part = split.of_list + REPEATED
        for marked in _marked_lists([example], split.of_list):
            entries = _entries(marked, split.separators[0], lists)
            whole = replace(entries[0], end=entries[-1].end)
            for entry in entries:
                inside = [mark for mark in marks if mark.overlaps(entry)]
                moved = [Mark(mark.field, part, mark.start - entry.start, mark.end - entry.start) for mark in inside]
                yield Example(one_item(part, entry.text(row)), tuple(moved), example.unknown)
            marks = [mark for mark in marks if not mark.overlaps(whole)]
            marks.append(with_rest_of_run(row, whole, tuple(marks), split))
    yield replace(example, marks=tuple(in_reading_order(row, marks)))
