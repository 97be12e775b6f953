"""Learns from marked items what parts the items of a list in a text, and how far each marked list runs."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from crawlers.formats import Row
from crawlers.patterns.brackets import OPENING
from crawlers.patterns.items import ItemSplit, is_repeated
from crawlers.patterns.list_cutting import with_rest_of_run
from crawlers.patterns.marks import Example, Mark
from crawlers.patterns.tokens import is_punctuation
from crawlers.values import detect_language, fits
from crawlers.values.shared_parts import with_shared_parts

# Where no marked row shows a separator, any of these is one.
USUAL_SEPARATORS = (", ", "; ", " | ", " · ", " • ", " / ", " + ", "、", "，", "،")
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
_BEFORE_LIST = OPENING + ' "“„#*•·-–—'
_ITEM_TYPES = ("date", "datetime", "time", "price")
_ANY_CONJUNCTION = tuple(dict.fromkeys(f" {word} " for word in [*CONJUNCTIONS.values(), "&"]))
_WORD_BETWEEN = re.compile(r",? [^\W\d_]+[./]? ")
LABEL_BEFORE = re.compile(r".*[^\W\d][:：]\s*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class MarkedItems:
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


def learn_splits(
    examples: Sequence[Example],
    types: Mapping[str, str],
    language: str | None,
    many: Collection[str],
    in_markup: Collection[str],
) -> dict[str, ItemSplit]:
    splits = {}
    for field in many:
        lists = list(marked_lists(examples, field))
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


def _fits_all(lists: list[MarkedItems], split: ItemSplit) -> bool:
    for marked in lists:
        items = [value for stretch in find_stretches(marked, split) for value in split.values(stretch.text(marked.row))]
        if not all(
            fits(item, split.type, split.language) for item in with_shared_parts(items, split.type, split.language)
        ):
            return False
    return True


def _learn_split(lists: list[MarkedItems], type: str, language: str | None, is_in_markup: bool) -> ItemSplit:
    texts = [mark.text(marked.row) for marked in lists for mark in marked.items]
    seen = [between for marked in lists for between in marked.betweens if _is_separator(between)]
    seen += [word for marked in lists for word in _conjunctions_after(marked)]
    conjunctions = [text.removeprefix(",") for text in seen if text.removeprefix(",") in _ANY_CONJUNCTION]
    separators = [text for text in seen if text.removeprefix(",") not in _ANY_CONJUNCTION]
    rare_conjunctions: Sequence[str] = ()
    # With no sign of another item anywhere, a mark with separators in it was dragged over the whole list.
    may_be_whole = not (seen or is_in_markup or _following_signs(lists)) and all(len(one.items) == 1 for one in lists)

    is_joined = all(marked.items[0].part in _JOINED_PARTS for marked in lists)
    if type in ("date", "datetime"):
        language = language or detect_language(texts)
    if type != "text":
        separators += USUAL_SEPARATORS
        conjunctions += _ANY_CONJUNCTION
    elif is_joined:
        separators.append(", ")
    elif seen or not is_in_markup:
        separators = separators or _usual_separators(lists, [] if may_be_whole else texts)
        if ", " in separators or "," in separators:
            rare_conjunctions = [word for word in _conjunctions_of(language) if word not in conjunctions]
    has_long_items = type != "text" and any("\n" in text and fits(text, type, language) for text in texts)
    if not (is_in_markup or seen or has_long_items) and all(map(_fills_its_line, lists)):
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
    if type != "text":
        texts = [text for text in texts if fits(text, type, language)]
    elif may_be_whole and not is_joined:
        return split
    eager = replace(split, conjunctions=(*split.conjunctions, *rare_conjunctions))
    return replace(split, unbroken=tuple(text for text in dict.fromkeys(texts) if len(eager.spans(text)) > 1))


def _is_within_category(marked: MarkedItems) -> bool:
    items = [mark.text(marked.row) for mark in marked.items]
    return any(item in category.split(", ") for category in marked.row.unbroken for item in items)


def _is_separator(between: str) -> bool:
    if not between or len(between) > LONGEST_SEPARATOR:
        return False
    return is_punctuation(between) or bool(_WORD_BETWEEN.fullmatch(between))


def _conjunctions_after(marked: MarkedItems) -> list[str]:
    """A mark that stops before an "and" shows that the word parts two items. Short words mean too much else."""
    words = [word for word in _ANY_CONJUNCTION if len(word) > len(" en ") or word in (" & ", " et ")]
    return [word for word in words if marked.text.startswith((word, f",{word}"), marked.items[-1].end)]


def _conjunctions_of(language: str | None) -> list[str]:
    code = (language or "en").lower().replace("_", "-").partition("-")[0]
    return [f" {CONJUNCTIONS.get(code, 'and')} ", " & "]


def _following_signs(lists: list[MarkedItems]) -> list[str]:
    """Give the separators that follow the marked items and do not lead straight to another field."""
    following = []
    for marked in lists:
        end = marked.items[-1].end
        for sign in (*USUAL_SEPARATORS, "/", ",", "|"):
            if marked.text.startswith(sign, end) and not marked.has_mark(end, end + len(sign) + 1):
                following.append(sign)
                break
    return following


def _usual_separators(lists: list[MarkedItems], texts: list[str]) -> list[str]:
    """Take the one that follows a marked item. Failing that, all that neither stand in one nor part other fields."""
    following = _following_signs(lists)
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


def _around(marked: MarkedItems) -> str:
    """Give the text of the part that is in no item."""
    return marked.text[: marked.items[0].start] + "\n" + marked.text[marked.items[-1].end :]


def _fills_its_line(marked: MarkedItems) -> bool:
    text = f"\n{marked.text}\n"
    return all(text[mark.start] == "\n" == text[mark.end + 1] for mark in marked.items)


def with_habits_of(stretches: list[str], split: ItemSplit) -> ItemSplit:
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


# Marked items and their stretches


def marked_lists(examples: Sequence[Example], field: str) -> Iterator[MarkedItems]:
    for example in examples:
        for _, in_part in groupby(example.marks, key=lambda mark: mark.part):
            marks = list(in_part)
            items = [mark for mark in marks if mark.field == field]
            if items:
                yield MarkedItems(example.row, items, [mark for mark in marks if mark.field != field])


def find_stretches(marked: MarkedItems, split: ItemSplit) -> list[Mark]:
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


def _continues(marked: MarkedItems, stretch: Mark, mark: Mark, split: ItemSplit) -> bool:
    if marked.has_mark(stretch.end, mark.start):
        return False
    between = marked.text[stretch.end : mark.start]
    return _is_separator(between) or split.end_of_run(marked.text, stretch.start, stretch.end, mark.end) == mark.end


def _start_of_run(marked: MarkedItems, split: ItemSplit) -> int:
    """Go back over like items only to a label, or to the start of a part that holds nothing but the list."""
    first = marked.items[0]
    earliest = max((mark.end for mark in marked.others if mark.end <= first.start), default=0)
    label = LABEL_BEFORE.match(marked.text, earliest, first.start)
    if label:
        start = label.end()
    elif not marked.others and (first.part in _JOINED_PARTS or is_repeated(first.part) or split.type != "text"):
        start = 0
    else:
        return first.start
    start += len(marked.text[start : first.start]) - len(marked.text[start : first.start].lstrip(_BEFORE_LIST))
    [(_, end), *others] = split.spans(marked.text[start : first.end])
    if not others:
        return first.start
    opening = split.values(marked.text[start : first.end])[0]
    if split.is_like_items(opening) and split.end_of_run(marked.text, start, start + end, first.end) == first.end:
        return start
    return first.start
