"""Splits texts at their labels, as in `Place: Town Hall`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from crawlers.column_types import type_meant_by
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.formats.data.roles import word_set
from crawlers.suggestions.cutting.masks import MASKS, OTHER
from crawlers.suggestions.cutting.pieces import (
    BEFORE,
    FEW,
    FEWEST_TEXTS,
    HALF,
    LONGEST_LINE,
    MOST,
    NEARLY_ALL,
    SOME,
    PieceKey,
    Span,
    Split,
    is_prose,
    share_with,
    trimmed,
    typical_length,
)

LONGEST_LABEL = 40
MOST_LABEL_WORDS = 5
MOST_LABELS = 30
QUALIFIERS = word_set("start end opening closing first last minimum maximum min max")

_COLON = re.compile(r" ?(?::(?!//)(?:(?<!\d:)|(?!\d))|：)\s*|(?<=\w)=(?=\S)")
# A label begins after one of these at the latest.
_BOUNDARY = re.compile(rf".*(?:[\n:：=|｜·•;,，、。!?{MASKS}]| [-–—/] |[a-z]{{3}}\. ) *", re.DOTALL)
_STRONG_SIGNS = "\n|｜·•"
# The words that begin a line and stand before its value or above it, or an emoji.
_BARE_LABEL = re.compile(
    rf"^([^\W\d_][^\d\n{MASKS}]{{1,{LONGEST_LABEL}}}?)(?:\n| [-–—] | (?=[-+]?\d|[{MASKS}]))"
    r"|([\u23f0\U0001f300-\U0001faff])\ufe0f? ?",
    re.MULTILINE,
)
_ADDRESS = re.compile(OTHER)
_CLOSED_ASIDE = re.compile(r"[^()\n]*\)(?<!\d\))")
_WORD_START = re.compile(r"(?<!\S)[^\W\d_]")


class _Label(NamedTuple):
    words: str
    start: int
    value_start: int
    # Whether it begins a line or follows a bar, so that it cannot have the end of a value in it.
    stands_apart: bool


# Gives, for each place in a text, the ways in which the words there may be a label, the longest first.
Finder = Callable[[str], Iterator[list[_Label]]]


def split_at_labels(texts: Sequence[str]) -> Split | None:
    """Give each label that recurs a piece. Labels may come in any order, on lines of their own or on one."""
    has_lines = sum("\n" in text for text in texts) >= SOME * len(texts)
    finder: Finder = _before_colons
    labels = _recurring_labels(finder, texts, SOME)
    if not labels:
        # Without a colon, only its constancy tells a label from a value.
        finder = _without_colons
        labels = _recurring_labels(finder, texts, NEARLY_ALL)
        if len(labels) < 2 or len(texts) < FEWEST_TEXTS:
            return None
    if is_prose(texts):
        labels = _labels_of_values(finder, texts, labels)
    found = [list(_labels_in(finder, text, labels)) for text in texts]
    labelled = sum(map(bool, found))
    least = SOME if len(labels) > 1 and labelled >= FEWEST_TEXTS else HALF
    # Words that only ever begin a text, such as "Review:" and "Interview:", are values of one column.
    only_begin = not has_lines and not any(label.start for own in found for label in own)
    if only_begin or labelled < least * len(texts):
        return None
    in_order = dict.fromkeys(label.words for own in sorted(found, key=len, reverse=True) for label in own)
    pieces = {words: PieceKey(2 * place, words, is_named=True) for place, words in enumerate(in_order, 1)}
    return partial(_labelled_pieces, finder, pieces)


def _recurring_labels(finder: Finder, texts: Sequence[str], share: float) -> set[str]:
    """Find the labels that a share of the texts have. Beside several of those, rare ones with a colon count too."""
    places = [(number, possible) for number, text in enumerate(texts) for possible in finder(text)]
    counts = Counter(label.words for _, possible in places for label in possible)
    in_texts = dict.fromkeys((number, _likeliest(possible, counts)) for number, possible in places)
    commonest = Counter(words for _, words in in_texts).most_common(MOST_LABELS)
    if finder is _before_colons and sum(count >= MOST * len(texts) for _, count in commonest) > 1:
        share = FEW
    return {words for words, count in commonest if count >= max(2, share * len(texts))}


def _labels_of_values(finder: Finder, texts: Sequence[str], labels: set[str]) -> set[str]:
    """Prose has colons too: before what someone says, over a section, and in the links and adverts at its foot."""
    following = defaultdict(list)
    for text in texts:
        found = list(_labels_in(finder, text, labels))
        for label, limit in zip(found, [*(label.start for label in found), len(text)][1:], strict=True):
            is_in_sentence = label.words[0].islower() and not label.stands_apart
            value = text[label.value_start : limit].partition("\n")[0]
            is_one_line = f"{text}\n".startswith("\n", label.value_start + len(value))
            has_only_that = is_one_line and limit - label.value_start <= len(value) + 1
            is_heading = text[label.value_start - 1] == "\n" and not has_only_that
            if _is_usual(label.words) or not (is_in_sentence or is_heading):
                following[label.words].append(value)
    kept = {words: values for words, values in following.items() if len(values) >= max(2, FEW * len(texts))}
    for values in kept.values():
        is_short = typical_length(values) <= LONGEST_LINE
        if is_short and len(set(values)) > 1 and share_with(_ADDRESS, values) < HALF:
            return set(kept)
    return set()


def _is_usual(label: str) -> bool:
    return any(meaning in PLACE_MEANINGS or type_meant_by(meaning) for meaning in meanings_of(label))


def _likeliest(possible: list[_Label], counts: Counter[str]) -> str:
    """Take all the words since a line's start or a sign, or else the most that nearly always stand together."""
    if possible[0].stands_apart and counts[possible[0].words] > 1:
        return possible[0].words
    least = NEARLY_ALL * counts[possible[-1].words]
    # "Date" may end both "Start date" and "End date".
    together = [
        label.words for label in possible if counts[label.words] >= least or _is_one_phrase(label.words, counts)
    ]
    return together[0]


def _is_one_phrase(words: str, counts: Counter[str]) -> bool:
    first, _, rest = words.partition(" ")
    is_qualified = first.lower() in QUALIFIERS and " " not in rest
    return counts[words] > 1 and ((first[0].isupper() and rest.islower()) or is_qualified)


def _before_colons(text: str) -> Iterator[list[_Label]]:
    previous_end = -1
    for colon in _COLON.finditer(text):
        earliest = max(0, colon.start() - LONGEST_LABEL)
        boundary = _BOUNDARY.match(text, earliest, colon.start())
        if boundary:
            earliest = boundary.end()
        starts = [word.start() for word in _WORD_START.finditer(text, earliest, colon.start())]
        if boundary and text[earliest].isalpha() and earliest not in starts:
            starts.insert(0, earliest)
        # The first word after a label is its value.
        follows_label = starts[:1] == [previous_end] and text[previous_end - 1] != "\n"
        if follows_label and starts[1:]:
            del starts[0]
        is_apart = not follows_label and f"\n{text[max(0, earliest - 2) : earliest]}".rstrip(" ")[-1] in _STRONG_SIGNS
        previous_end = colon.end()
        if starts:
            yield [
                _Label(text[start : colon.start()], start, colon.end(), is_apart)
                for start in starts[-MOST_LABEL_WORDS:]
            ]


def _without_colons(text: str) -> Iterator[list[_Label]]:
    for match in _BARE_LABEL.finditer(text):
        yield [_Label(match[1] or match[2], match.start(), match.end(), stands_apart=True)]


def _labels_in(finder: Finder, text: str, labels: Collection[str]) -> Iterator[_Label]:
    for possible in finder(text):
        known = [label for label in possible if label.words in labels]
        yield from known[:1]


def _labelled_pieces(finder: Finder, pieces: dict[str, PieceKey], text: str) -> dict[PieceKey, Span]:
    """A value ends with its line, or at the next label. What stands before, between and after them makes pieces too."""
    labels = list(_labels_in(finder, text, pieces))
    starts = [*(label.start for label in labels), len(text)]
    spans = {BEFORE: trimmed(text, 0, starts[0])}
    for label, limit in zip(labels, starts[1:], strict=True):
        piece = pieces[label.words]
        end = label.value_start + len(text[label.value_start : limit].partition("\n")[0])
        aside = _CLOSED_ASIDE.match(text, label.value_start, end)
        _, stop = trimmed(text, label.value_start, aside.end() - 1 if aside else end)
        if aside:
            end = aside.end()
        spans.setdefault(piece, (label.value_start, stop))
        follows = 2 * len(pieces) if limit == len(text) else piece.order
        spans.setdefault(PieceKey(follows + 1), trimmed(text, end, limit))
    return spans
