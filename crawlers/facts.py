"""What a record says, and where a text says the same in other punctuation or case."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Self

from crawlers.extractor import Record
from crawlers.formats import Row
from crawlers.formats.document import WHOLE
from crawlers.patterns.tokens import is_word, splits_token, tokenise

_JOINT = re.compile(r"\d[.,:]\d")
_ASCII_SIGNS = re.compile("[^a-z0-9]+")
_ASCII_GAP = re.compile("(?<=[0-9])[^a-z0-9]+(?=[0-9])")


@dataclass(frozen=True, slots=True)
class Facts:
    text: dict[str, str]
    # The normal forms of typed fields.
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record, types: Mapping[str, str]) -> Self:
        return cls(record.text, {name: value for name, value in record.values.items() if types[name] != "text"})

    def only(self, names: Collection[str]) -> Self:
        if all(map(names.__contains__, (*self.text, *self.values))):
            return self
        return type(self)(*({n: v for n, v in side.items() if n in names} for side in (self.text, self.values)))

    def agrees(self, other: "Facts", name: str) -> bool:
        if name not in self.text or name not in other.text:
            return False
        return _spelling(self.text[name]) == _spelling(other.text[name]) or (
            name in self.values and comparable(self.values[name]) == comparable(other.values.get(name, ""))
        )

    def signatures(self) -> tuple[Hashable, Hashable]:
        """By spelling, and by normal form. Records that say the same share one of the two."""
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
        """Each stretch of whole words that spells the value, with the signs that the value has at its ends."""
        # Where each letter stands is dear to work out, and as a rule the value is not there.
        if not (needle := letters(value)) or needle not in self._letters:
            return
        folded, places, (opening, closing) = self._letters, self._places, _ends(value)
        at = folded.find(needle)
        while at >= 0:
            start, end = places[at], places[at + len(needle) - 1] + 1
            if not self._is_inside(start) and not self._is_inside(end):
                start -= len(opening) * self.text.endswith(opening, 0, start)
                yield start, end + len(closing) * self.text.startswith(closing, end)
            at = folded.find(needle, at + 1)

    def _is_inside(self, place: int) -> bool:
        """Of a word or a number, so that 9 is not found in 9.50."""
        joints = (_JOINT.match(self.text, start) for start in (place - 2, place - 1) if start >= 0)
        return splits_token(self.text, place) or any(joints)

    def has(self, value: str) -> bool:
        return any(self.find(value)) or not letters(value)

    def count(self, value: str) -> int:
        return sum(1 for _ in self.find(value))


def whole_text(row: Row) -> Haystack:
    """The cells of a page's row only repeat its text."""
    return Haystack(row.parts[WHOLE] if row.place else "\n".join(row.parts.values()))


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
        if character.isdecimal() and last_digit is not None and last_digit < place - 1:
            yield place, " "
        last_digit = place if character.isdecimal() else None
        yield place, character.casefold()


def _is_letter(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character)[0] == "M"


def _ends(value: str) -> tuple[str, str]:
    inner = [place for place, character in enumerate(value) if _is_letter(character)]
    return (value[: inner[0]], value[inner[-1] + 1 :]) if inner else (value, "")


@lru_cache(maxsize=4096)
def _spelling(value: str) -> tuple[str, ...]:
    return letters(value), *("".join(end.split()) for end in _ends(value))


def last_day(facts: Facts, types: Mapping[str, str]) -> date | None:
    """By its first date. When it was published says nothing about that."""
    for name, type in types.items():
        if type in ("date", "datetime") and name != "published" and name in facts.values:
            return date.fromisoformat(facts.values[name].rpartition("/")[2][:10])
    return None


_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0+(?!\d)|(?<=\.\d)0+(?!\d)")
_ZERO_SECONDS = re.compile(r"(?<=\d\d:\d\d):00")


def comparable(value: str) -> str:
    """A normal form without the zeros that add nothing, so that 9.00 EUR is 9 EUR."""
    return _ZERO_SECONDS.sub("", _ZERO_DECIMALS.sub("", value))


COMPARED_LENGTH = 1500

# A number counts without its leading zeros.
_ASCII_WORD = re.compile(r"[a-z]+|[1-9][0-9]*|0(?![0-9])")


def words(text: str, longest: int | None = COMPARED_LENGTH) -> set[str]:
    text = text[:longest].casefold()
    if text.isascii():
        return set(_ASCII_WORD.findall(text))
    return {token.lstrip("0") or "0" for token in tokenise(text) if token.isalnum() or is_word(token)}
