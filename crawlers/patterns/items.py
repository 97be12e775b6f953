"""How a stretch of text that holds a whole list falls apart into items, and how far such a stretch runs.

The graph has no loops. It takes a list in a text as one value, which is split here afterwards.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from crawlers.formats.document import REPEATED
from crawlers.patterns.brackets import CLOSING, OPENING
from crawlers.values import find_values, fits
from crawlers.values.shared_parts import is_dated, with_shared_parts

# The text after a list is taken for a further item only up to this many times the longest marked one, or this long.
LENGTH_FACTOR = 2
USUAL_LENGTH = 30
# A weekday, or a day without its month, is no value alone. So many of them in a row may still lead up to one.
MOST_INCOMPLETE = 31
LONGEST_INCOMPLETE = 16

_BRACKET = re.compile(f"[{re.escape(OPENING + CLOSING)}]")
_END_OF_LIST = re.compile(
    rf"\n| [^\w\s&]{{1,3}} |[;|。；]|\s*[{re.escape(OPENING + CLOSING)}]|(?<=\w{{4}})[.!](?=\s|\Z)"
)
_END_OF_ENTRIES = re.compile(r"\n| [|•·] ")
_LABEL = re.compile(r"[^\W\d][:：](?:\s|\Z)")
_DIGIT = re.compile(r"\d")
_OPENS_WITH_YEAR = re.compile(r"\d{4}(?![\d./年-])")
_SMALL_WORDS_AT_END = re.compile(r"(?: [a-zà-ÿ@]{1,4})+\Z")

# From the first character to just past the last.
Span = tuple[int, int]


@dataclass(frozen=True)
class ItemSplit:
    # The texts between items, with the spaces that they had. With none, a stretch is one item.
    separators: tuple[str, ...] = ()
    # Words such as "and", which part only the last two items.
    conjunctions: tuple[str, ...] = ()
    # Words that do so only between two of the known items.
    rare_conjunctions: tuple[str, ...] = ()
    known: frozenset[str] = frozenset()
    # Items that hold a separator or a conjunction.
    unbroken: tuple[str, ...] = ()
    # Whether the source puts several items into one category, so that what a row calls unbroken is not.
    breaks_categories: bool = False
    # Texts that stand after the list in nearly every row, and so are no items.
    excluded: tuple[str, ...] = ()
    # The separators that also stood between a marked list and other text.
    followers: tuple[str, ...] = ()

    # What the marked items are like.
    type: str = "text"
    language: str | None = None
    longest: int = 0
    is_capitalised: bool = False

    # For a stretch of entries such as "Ann (violin)": the list whose items are then cut out of each, and the
    # `entry_signs` that all the marked ones had.
    of_list: str = ""
    signs: str = ""

    def spans(self, text: str, unbroken: Sequence[str] = ()) -> list[Span]:
        """Find the items of a stretch. `unbroken` has further ones that are known not to be several."""
        kept_whole = _places_of(self.unbroken, text)
        if not self.breaks_categories:
            kept_whole += _places_of(unbroken, text)
        breaks = list(_breaks(self._separator, text, 0, kept_whole))
        last_start = breaks[-1][1] if breaks else 0
        if self.type == "text":
            breaks += self._last_breaks(text, last_start, kept_whole, has_others=bool(breaks))
        else:
            breaks = sorted([*breaks, *_breaks(self._conjunction, text, 0, kept_whole)])
        starts = [0, *(end for _, end in breaks)]
        ends = [*(start for start, _ in breaks), len(text)]
        spans = [(start, end) for start, end in zip(starts, ends, strict=True) if text[start:end].strip()]
        if self.type in ("date", "datetime"):
            spans = self._with_dates_mended(text, spans)
        return spans or [(0, len(text))]

    def values(self, text: str) -> list[str]:
        """Give the items of a stretch, each with what it shares with the others."""
        return with_shared_parts([text[start:end] for start, end in self.spans(text)], self.type, self.language)

    def is_ambiguous(self, text: str) -> bool:
        """Tell whether more than one "and" could be the last separator, as in "Jazz, Rock and Roll and Soul"."""
        if self.type != "text":
            return False
        kept_whole = _places_of(self.unbroken, text)
        breaks = list(_breaks(self._separator, text, 0, kept_whole))
        return bool(breaks) and len(list(_breaks(self._conjunction, text, breaks[-1][1], kept_whole))) > 1

    def parts_items(self, sign: str) -> bool:
        return any(sign.strip(" ") == one.strip(" ") for one in (*self.separators, *self.conjunctions))

    def end_of_run(self, text: str, start: int, end: int, limit: int) -> int:
        """Follow a list from the end of an item for as long as like items follow, and not beyond the limit."""
        stop = self._stop(text, end, limit)
        position = end
        incomplete = 0
        while incomplete <= MOST_INCOMPLETE:
            between = self._any_break.match(text, position, stop)
            if between is None:
                break
            following = next(_breaks(self._any_break, text[:stop], between.end(), []), (stop, stop))
            piece = text[between.end() : following[0]].rstrip()
            position = between.end() + len(piece)
            if "\n" in between[0] and self.type == "text" and text.startswith((".", "!"), position):
                # A sentence has begun.
                break
            length = self._length_of_item(
                piece, text[start:position], runs_into_field=following[0] == limit < len(text)
            )
            if length:
                end = between.end() + length
                incomplete = 0
            elif self.type != "text" and 0 < len(piece) <= LONGEST_INCOMPLETE:
                incomplete += 1
            else:
                break
            if length and length < len(piece):
                break
        return end

    def separator_at(self, text: str, position: int) -> str:
        """Give the separator that stands at a position within a line, if one does."""
        between = self._any_break.match(text, position)
        if between is None or "\n" in between[0] or not text[between.end() : between.end() + 1].isalnum():
            return ""
        return between[0]

    def is_like_items(self, piece: str) -> bool:
        """Tell whether a text that nobody has marked can pass for one more item."""
        if not any(map(str.isalnum, piece)) or len(piece) > max(USUAL_LENGTH, LENGTH_FACTOR * self.longest):
            return False
        if piece in self.excluded:
            return False
        if self.of_list:
            return entry_signs(piece).issuperset(self.signs) and (":" in self.signs or not _LABEL.search(piece))
        if self.type != "text":
            return fits(piece, self.type, self.language)
        if _LABEL.search(piece) or (self.is_capitalised and piece[0].islower() and " " in piece):
            return False
        return not (_DIGIT.search(piece) and (piece.isdigit() or find_values(piece, self.language)))

    def _length_of_item(self, piece: str, run: str, runs_into_field: bool) -> int:
        """Give how much of a piece is an item. `run` is the list up to the piece's end."""
        if self.type == "text":
            if runs_into_field:
                piece = piece.rstrip(":：")
            if runs_into_field and self.is_capitalised:
                # The "at" of "Jazz and Funk at the Roundhouse" leads to the next field.
                piece = _SMALL_WORDS_AT_END.sub("", piece)
            return len(piece) if self.is_like_items(piece) else 0
        if piece and (self.is_like_items(piece) or self.is_like_items(self.values(run)[-1])):
            return len(piece)
        ends = [space.start() for space in re.finditer(r"[.:]? |[.:]\Z", piece[:USUAL_LENGTH])]
        return next((end for end in reversed(ends) if self.is_like_items(piece[:end])), 0)

    def _stop(self, text: str, start: int, limit: int) -> int:
        """Find the first sign that ends any list and is no separator of this one."""
        endings = _END_OF_ENTRIES if self.of_list else _END_OF_LIST
        for ending in endings.finditer(text, start, limit):
            if not self.parts_items(ending[0]):
                return ending.start()
        return limit

    def _last_breaks(self, text: str, start: int, kept_whole: list[Span], has_others: bool) -> list[Span]:
        breaks = list(_breaks(self._conjunction, text, start, kept_whole))
        if breaks:
            return breaks[-1:] if has_others else breaks
        for first, last in _breaks(self._rare_conjunction, text, start, kept_whole):
            if text[start:first] in self.known and text[last:] in self.known:
                return [(first, last)]
        return []

    def _with_dates_mended(self, text: str, spans: list[Span]) -> list[Span]:
        """Join what commas have parted in "Sat, May 3, 2027, 8 pm"."""
        mended = spans[:1]
        for start, end in spans[1:]:
            earlier_start, earlier_end = mended[-1]
            if "\n" not in text[earlier_end:start] and self._belong_together(
                text[earlier_start:earlier_end], text[start:end]
            ):
                mended[-1] = (earlier_start, end)
            else:
                mended.append((start, end))
        return mended

    def _belong_together(self, first: str, second: str) -> bool:
        if not _DIGIT.search(first):
            is_whole = is_dated(second, self.language)
            return not is_whole or is_dated(f"{first} {second}", self.language)
        if _OPENS_WITH_YEAR.match(second):
            return True
        if not fits(second, "time", self.language) or fits(second, "date", self.language):
            return False
        return not any(found.type == "time" for found in find_values(first, self.language))

    @cached_property
    def _separator(self) -> re.Pattern[str]:
        # The "and" of "Jazz, Soul, and Funk" is no part of the last item.
        words = "|".join(re.escape(word.strip()) for word in (*self.conjunctions, *self.rare_conjunctions))
        return re.compile(f"(?:{_expression(self.separators)})+(?:(?:{words or '(?!)'}) )?")

    @cached_property
    def _conjunction(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![,;])(?:{_expression(self.conjunctions)})")

    @cached_property
    def _rare_conjunction(self) -> re.Pattern[str]:
        return re.compile(_expression(self.rare_conjunctions))

    @cached_property
    def _any_break(self) -> re.Pattern[str]:
        return re.compile(f"{self._separator.pattern}|{self._conjunction.pattern}")


def entry_signs(text: str) -> set[str]:
    """Tell what an entry has: "9" for a number, ":" for a label and "(" for a bracket."""
    patterns = {"9": _DIGIT, ":": _LABEL, "(": _BRACKET}
    return {sign for sign, pattern in patterns.items() if pattern.search(text)}


def is_repeated(part: str) -> bool:
    """Tell whether a part is one of several alike."""
    _, found, number = part.rpartition(REPEATED)
    return bool(found) and (not number or number.isdecimal())


def without_number(part: str) -> str:
    """Give the name by which the graph knows all the repetitions of a part."""
    return part.rpartition(REPEATED)[0] + REPEATED


def _expression(separators: Sequence[str]) -> str:
    return "|".join(map(_expression_of, sorted(separators, key=len, reverse=True))) or "(?!)"


def _expression_of(separator: str) -> str:
    """A sign that had a space on both sides needs them, so that "AC/DC" stays whole beside " / "."""
    sign = re.escape(separator.strip(" "))
    if not sign:
        return " "
    if separator.startswith(" ") and separator.endswith(" "):
        return f" {sign} "
    if separator.endswith(" "):
        return rf" ?(?!(?<=\d){sign}\d){sign} ?"
    return f" ?{sign} ?"


def _breaks(separator: re.Pattern[str], text: str, start: int, kept_whole: list[Span]) -> Iterator[Span]:
    """Find the separators that stand neither within brackets nor within an item that is known."""
    depth = 0
    position = start
    for match in separator.finditer(text, start):
        for bracket in _BRACKET.findall(text, position, match.start()):
            depth = max(0, depth + (1 if bracket in OPENING else -1))
        position = match.start()
        is_within_item = any(first < match.end() and match.start() < last for first, last in kept_whole)
        if not is_within_item and (not depth or "\n" in match[0]):
            yield match.span()


def _places_of(items: Sequence[str], text: str) -> list[Span]:
    places = []
    for item in items:
        if item in text:
            places += [match.span() for match in re.finditer(rf"(?<!\w){re.escape(item)}(?!\w)", text)]
    return places
