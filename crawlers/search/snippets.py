"""The stretch of a text that shows best why it was found."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from crawlers.search.terms import word_pattern

WORDS = 40
WORDS_BEFORE = 8
# Of each phrase. The best stretch is as a rule among the first, and a book must not hold up a page of results.
MOST_PLACES = 100
LONGEST_PIECE = 400

_SPACES = re.compile(r"\s+")


class Piece(NamedTuple):
    text: str
    is_hit: bool


class _Place(NamedTuple):
    # In words.
    start: int
    end: int
    phrase: str


def snippet(text: str, terms: str, phrases: Sequence[str], whole: bool = False) -> list[Piece]:
    """`terms` are those of `text`, and `phrases` are in terms too."""
    places = sorted(place for phrase in phrases for place in _places(terms, phrase))
    first, last = (0, len(text)) if whole else _window(places)
    spans = [word.span() for word in islice(word_pattern().finditer(text), first, last + 1)]
    is_cut = len(spans) > last - first
    position, pieces = (spans[0][0], [Piece("… ", False)]) if first else (0, [])
    for place in places:
        if first <= place.start and place.end <= last and (end := spans[place.end - 1 - first][1]) > position:
            start = max(position, spans[place.start - first][0])
            pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
            position = end
    pieces.append(Piece(f"{text[position : spans[-2][1]]} …" if is_cut else text[position:], False))
    return [Piece(_shortened(piece.text), piece.is_hit) for piece in pieces if piece.text]


def plain(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _places(terms: str, phrase: str) -> list[_Place]:
    places: list[_Place] = []
    at, number, length = 0, 0, phrase.count(" ") - 1
    while len(places) < MOST_PLACES and (found := terms.find(phrase, at + bool(places))) >= 0:
        at, number = found, number + terms.count(" ", at, found)
        places.append(_Place(number, number + length, phrase))
    return places


def _window(places: Sequence[_Place]) -> tuple[int, int]:
    first = max(0, _best_start(places) - WORDS_BEFORE)
    return first, max([first + WORDS, *(place.end for place in places if first <= place.start < first + WORDS)])


def _best_start(places: Sequence[_Place]) -> int:
    """The earliest from which the most different phrases are in view."""

    def variety(number: int) -> int:
        horizon = places[number].start + WORDS - WORDS_BEFORE
        return len({place.phrase for place in places[number : number + WORDS] if place.start < horizon})

    return places[max(range(len(places)), key=variety)].start if places else 0


def _shortened(text: str) -> str:
    text, half = _SPACES.sub(" ", text), LONGEST_PIECE // 2
    return f"{text[:half]} … {text[-half:]}" if len(text) > LONGEST_PIECE + 10 else text
