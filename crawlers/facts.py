"""What a record says, and where a text says the same in other punctuation or case."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import field
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import Self

from crawlers.formats import Row
from crawlers.formats.document import WHOLE
from crawlers.immutable import immutable
from crawlers.list_fields import split_items
from crawlers.patterns.tokens import is_word, splits_token, tokenise
from crawlers.results import Record
from crawlers.visible.descriptions import visible_row

COMPARED_LENGTH = 1500

_JOINT = re.compile(r"\d[.,:]\d")
_ASCII_SIGNS = re.compile("[^a-z0-9]+")
_ASCII_GAP = re.compile("(?<=[0-9])[^a-z0-9]+(?=[0-9])")
# A number counts without its leading zeros.
_ASCII_WORD = re.compile(r"[a-z]+|[1-9][0-9]*|0(?![0-9])")
_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0+(?!\d)|(?<=\.\d)0+(?!\d)")
_WITH_OFFSET = re.compile(r"[12]\d{3}-\d\d-\d\dT[012]\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)")
_ZERO_SECONDS = re.compile(r"(?<=\d\d:\d\d):00")


@immutable
class Facts:
    """What a record says."""

    text: dict[str, str]
    # The normal forms of typed fields.
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record, types: Mapping[str, str]) -> Self:
        return cls(record.text, {name: value for name, value in record.forms.items() if types[name] != "text"})

    def only(self, names: Collection[str]) -> Self:
        if all(map(names.__contains__, (*self.text, *self.values))):
            return self
        text = {name: written for name, written in self.text.items() if name in names}
        return type(self)(text, {name: value for name, value in self.values.items() if name in names})

    def agrees(self, other: "Facts", name: str) -> bool:
        """Whether both have this field, with the same spelling or the same normal form."""
        if name not in self.text or name not in other.text:
            return False
        if _spelling(self.text[name]) == _spelling(other.text[name]):
            return True
        if name not in self.values or name not in other.values:
            return False
        own = self.values[name]
        others = other.values[name]
        moment = _moment_with_offset(own)
        return comparable(own) == comparable(others) or (moment is not None and moment == _moment_with_offset(others))

    def on_the_clock(self, zone: tzinfo) -> Self:
        """Give its moments without their offsets, which one form of a source states and another leaves out."""
        return type(self)(self.text, {name: on_the_clock(value, zone) for name, value in self.values.items()})

    def signatures(self) -> tuple[Hashable, Hashable]:
        """Return a key by spelling and one by normal form. Records that say the same share one of the two."""
        spelt = {name: _spelling(text) for name, text in self.text.items()}
        values = {name: comparable(value) for name, value in self.values.items()}
        return frozenset(spelt.items()), (frozenset((spelt | values).items()),)

    def is_same(self, other: "Facts") -> bool:
        return self.text.keys() == other.text.keys() and all(self.agrees(other, name) for name in self.text)


class Haystack:
    """A text in which values are looked for by their letters and digits alone."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _letters(self) -> str:
        return _letters_of(self.text)

    @cached_property
    def _places(self) -> list[int]:
        return [place for place, piece in _fold(self.text) for _ in piece]

    def find(self, value: str) -> Iterator[tuple[int, int]]:
        """Yield each stretch of whole words that spells the value, with the signs that the value has at its ends."""
        needle = letters(value)
        # Where each letter stands is dear to work out, and as a rule the value is not there.
        if not needle or needle not in self._letters:
            return
        opening, closing = _ends(value)
        at = self._letters.find(needle)
        while at >= 0:
            start = self._places[at]
            end = self._places[at + len(needle) - 1] + 1
            if not self._is_inside(start) and not self._is_inside(end):
                if self.text.endswith(opening, 0, start):
                    start -= len(opening)
                if self.text.startswith(closing, end):
                    end += len(closing)
                yield start, end
            at = self._letters.find(needle, at + 1)

    def _is_inside(self, place: int) -> bool:
        """Whether the place is inside a word or a number, so that 9 is not found in 9.50."""
        joints = (_JOINT.match(self.text, start) for start in (place - 2, place - 1) if start >= 0)
        return splits_token(self.text, place) or any(joints)

    def has(self, value: str) -> bool:
        return any(self.find(value)) or not letters(value)

    def count(self, value: str) -> int:
        return sum(1 for _ in self.find(value))


def whole_text(row: Row) -> Haystack:
    """Return all that a row says. The cells of a page's row only repeat its text."""
    if row.place:
        return Haystack(row.parts[WHOLE])
    return Haystack("\n".join(visible_row(row).parts.values()))


def _letters_of(text: str) -> str:
    if text.isascii():
        return " ".join(_ASCII_SIGNS.sub("", piece) for piece in _ASCII_GAP.split(text.lower()))
    return "".join(piece for _, piece in _fold(text))


letters = lru_cache(maxsize=4096)(_letters_of)


def _fold(text: str) -> Iterator[tuple[int, str]]:
    last_digit = None
    for place, character in enumerate(text):
        if not _is_letter(character):
            continue
        # 1.12 is not 11.2.
        if character.isdecimal():
            if last_digit is not None and last_digit < place - 1:
                yield place, " "
            last_digit = place
        else:
            last_digit = None
        yield place, character.casefold()


def _is_letter(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character)[0] == "M"


def _ends(value: str) -> tuple[str, str]:
    """Return the signs before a value's first letter and after its last."""
    inner = [place for place, character in enumerate(value) if _is_letter(character)]
    if not inner:
        return value, ""
    return value[: inner[0]], value[inner[-1] + 1 :]


@lru_cache(maxsize=4096)
def _spelling(value: str) -> tuple[str, ...]:
    return letters(value), *("".join(end.split()) for end in _ends(value))


def last_day(facts: Facts | None, types: Mapping[str, str]) -> date | None:
    """Return the day on which a record ends, going by its first date. When it was published does not count."""
    return max(_end_days(facts, types), default=None)


def next_day(facts: Facts | None, types: Mapping[str, str], today: date) -> date | None:
    """Return the last day of a record, or for a list of dates that of the first which is not over."""
    coming = [day for day in _end_days(facts, types) if day >= today]
    return min(coming, default=last_day(facts, types))


def _end_days(facts: Facts | None, types: Mapping[str, str]) -> list[date]:
    if facts is None:
        return []
    for name, type in types.items():
        if type in ("date", "datetime") and name != "published" and name in facts.values:
            return [date.fromisoformat(value.rpartition("/")[2][:10]) for value in split_items(facts.values[name])]
    return []


def comparable(value: str) -> str:
    """Return a normal form without the zeros that add nothing, so that 9.00 EUR is 9 EUR."""
    return _ZERO_SECONDS.sub("", _ZERO_DECIMALS.sub("", value))


def on_the_clock(value: str, zone: tzinfo) -> str:
    """Return the time that a clock shows at a moment: at its own offset, or in `zone` if it is given in UTC."""
    if "\n" in value:
        return "\n".join(on_the_clock(item, zone) for item in split_items(value))
    moment = _moment_with_offset(value)
    if moment is None:
        return value
    if moment.utcoffset() == timedelta(0):
        moment = moment.astimezone(zone)
    return moment.replace(tzinfo=None).isoformat()


def _moment_with_offset(value: str) -> datetime | None:
    if not _WITH_OFFSET.fullmatch(value):
        return None
    return datetime.fromisoformat(value)


def words(text: str, longest: int | None = COMPARED_LENGTH) -> set[str]:
    """Return the words and numbers at the start of a text, in lower case."""
    text = text[:longest].casefold()
    if text.isascii():
        return set(_ASCII_WORD.findall(text))
    return {token.lstrip("0") or "0" for token in tokenise(text) if token.isalnum() or is_word(token)}
