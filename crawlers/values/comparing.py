"""Sorting and filtering a field's values by their normal forms: dates as dates, amounts as numbers, texts as words."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from crawlers.date_wording import normal_form_in_words
from crawlers.list_fields import split_items
from crawlers.values.context import strip_offset

AMOUNTS = ("number", "price")
MOMENTS = ("date", "time", "datetime")
# Two long texts are told apart well before this.
SORTED_CHARACTERS = 200

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_PLAINER = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_OPENING_SIGNS = re.compile(r"\W*")
_DIGITS = re.compile(r"[0-9]+")
_AMOUNT = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)(?: \S+)?")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}")
_CLOCK = re.compile(r"[0-9]{2}:[0-9]{2}")

# A number, or a date or time as a text that sorts in the order of time.
Point = Any
# The lowest and the highest point of a value, which differ only for a range.
Extent = tuple[Point, Point]


@dataclass(frozen=True, slots=True)
class FieldFilter:
    """What a field must be like. All that is given must hold; in a list, each for at least one item."""

    field: str
    contains: str = ""
    equals: str = ""
    # In a list, no item may be this.
    is_not: str = ""
    is_empty: bool | None = None
    # Normal forms. Both are included, and a range needs only to reach between them.
    lowest: str = ""
    highest: str = ""


@dataclass(frozen=True, slots=True)
class ValueOrder:
    """How the values of one type compare. Moments with an offset are compared by the clock of `zone`."""

    type: str
    zone: tzinfo

    @property
    def has_ranges(self) -> bool:
        return self.type in (*AMOUNTS, *MOMENTS)

    def sort_key(self, text: str, form: str) -> str | Extent | None:
        """Give what a value is sorted by, which for a list is its first item. None comes last."""
        if self.has_ranges:
            return next(iter(self._extents(form)), None)
        words = comparable(text[:SORTED_CHARACTERS])
        words = _OPENING_SIGNS.sub("", words, count=1) or words
        # With its length before each number, "Hall 2" comes before "Hall 10".
        return _DIGITS.sub(_with_length, words) or None

    def test_for(self, wanted: FieldFilter) -> Callable[[str, str], bool]:
        """Make the test of a value's text and normal form."""
        words = comparable(wanted.contains)
        is_wanted = self._equality_test(wanted.equals)
        is_unwanted = self._equality_test(wanted.is_not)
        lowest = self._point(wanted.lowest)
        highest = self._point(wanted.highest)
        spans = [(lowest, highest)]
        if self.type == "time" and lowest and highest and lowest > highest:
            # As from 22:00 to 02:00.
            spans = [(lowest, None), (None, highest)]

        def passes(text: str, form: str) -> bool:
            if wanted.is_empty is not None and wanted.is_empty == bool(text):
                return False
            if words and not any(words in comparable(spelling) for spelling in {text, *self._spellings(form)}):
                return False
            if wanted.equals and not is_wanted(text, form):
                return False
            if wanted.is_not and is_unwanted(text, form):
                return False
            if wanted.lowest or wanted.highest:
                return any(_reaches(extent, *span) for extent in self._extents(form) for span in spans)
            return True

        return passes

    def _equality_test(self, given: str) -> Callable[[str, str], bool]:
        whole = comparable(given)
        extents = self._extents(given)

        def is_equal(text: str, form: str) -> bool:
            has_same_words = whole in map(comparable, [text, *split_items(text), *self._spellings(form)])
            return has_same_words or any(extent in extents for extent in self._extents(form))

        return is_equal

    def _spellings(self, form: str) -> list[str]:
        """Give the items of a normal form as exports write them, and as screens do."""
        items = split_items(form)
        if self.has_ranges:
            return [*items, *map(normal_form_in_words, items)]
        return items

    def _extents(self, form: str) -> list[Extent]:
        extents = []
        for item in split_items(form):
            ends: list[Point] = [self._point(end) for end in item.split("/")]
            if None not in ends:
                # A range of times may end after midnight.
                extents.append((ends[0], max(ends)))
        return extents

    def _point(self, form: str) -> Point | None:
        """Give None for what is not of this type, as in a record from before its field's type was changed."""
        if self.type in AMOUNTS:
            amount = _AMOUNT.fullmatch(form)
            return float(amount[1]) if amount else None
        if self.type == "time":
            return strip_offset(form) if _CLOCK.match(form) else None
        if not (self.has_ranges and _DAY.match(form)):
            return None
        if strip_offset(form) == form:
            return form
        try:
            return strip_offset(datetime.fromisoformat(form).astimezone(self.zone).isoformat())
        except (ValueError, OverflowError):
            return strip_offset(form)


def comparable(text: str) -> str:
    """Put a text into small letters on one line, without accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    # Most texts are plain by now, and are spared the slowest step.
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAINER)
    return " ".join(text.lower().split())


def _with_length(number: re.Match[str]) -> str:
    digits = number[0].lstrip("0")
    return f"{len(digits):03}{digits}"


def _reaches(extent: Extent, lowest: Point | None, highest: Point | None) -> bool:
    start, end = extent
    if lowest is not None and _is_before(end, lowest):
        return False
    return highest is None or not _is_before(highest, start)


def _is_before(one: Point, other: Point) -> bool:
    """A day is neither before nor after one of its hours."""
    if isinstance(one, str) and other.startswith(one):
        return False
    return bool(one < other)
