"""What someone typed (words, "phrases", -exclusions, NOT and OR), and the snippet that shows why a text matches it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from crawlers.errors import FieldmarkError
from crawlers.search.terms import composed, terms_of, word_pattern, words_of

MAX_LENGTH = 500
MAX_WORDS = 60

# One word, or several that follow each other.
Phrase = tuple[str, ...]

_QUOTES = '"“”„‟«»＂「」'
# Phones and word processors turn a typed hyphen into a dash. A quotation that is left open runs to the end.
_PIECE = re.compile(rf"(?:(?<!\S)([-−–]))?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+))")

WORDS = 40
WORDS_BEFORE = 8
# Of each phrase. The best stretch is as a rule among the first, and a book must not hold up a page of results.
MOST_PLACES = 100
LONGEST_PIECE = 400

_SPACES = re.compile(r"\s+")


@dataclass(frozen=True, slots=True)
class Query:
    # A hit has one phrase of each group, and none of the excluded.
    groups: tuple[tuple[Phrase, ...], ...] = ()
    excluded: tuple[Phrase, ...] = ()

    @property
    def sought(self) -> list[Phrase]:
        return [phrase for group in self.groups for phrase in group]


def parse_query(typed: str) -> Query:
    """Nothing typed asks for everything. Punctuation only parts words, so "R&B" is the phrase "r b"."""
    if len(typed) > MAX_LENGTH:
        raise FieldmarkError(f"A search can have up to {MAX_LENGTH} characters. Leave some out.")
    pieces = [piece for piece in _PIECE.finditer(composed(typed)) if words_of(piece[0])]
    if typed.strip() and not pieces:
        raise FieldmarkError("A search needs a letter or a digit. Punctuation and symbols cannot be found.")
    if sum(len(words_of(piece[0])) for piece in pieces) > MAX_WORDS:
        raise FieldmarkError(f"A search can have up to {MAX_WORDS} words. Leave some out.")
    groups: list[tuple[Phrase, ...]] = []
    excluded, is_alternative, is_negated = [], False, False
    for number, piece in enumerate(pieces):
        phrase, is_between = tuple(words_of(piece[0])), bool(groups) and number < len(pieces) - 1
        if piece[0] in ("OR", "AND") and is_between:
            is_alternative = piece[0] == "OR"
            continue
        if piece[0] == "NOT" and number < len(pieces) - 1:
            is_negated = True
            continue
        if piece[1] or is_negated:
            excluded.append(phrase)
        else:
            groups.append((*groups.pop(), phrase) if is_alternative else (phrase,))
        is_alternative = is_negated = False
    return Query(tuple(dict.fromkeys(groups)), tuple(excluded))


def all_words(text: str) -> Query:
    return Query(tuple(((word,),) for word in words_of(composed(text))[:MAX_WORDS]))


def in_terms(phrases: Iterable[Phrase], languages: Sequence[str]) -> list[str]:
    """Each phrase as each language's documents have it."""
    return list(dict.fromkeys(terms_of(phrase, language) for phrase in phrases for language in languages))


class SnippetPiece(NamedTuple):
    text: str
    is_hit: bool


class _Place(NamedTuple):
    # In words.
    start: int
    end: int
    phrase: str


def snippet(text: str, terms: str, phrases: Sequence[str], whole: bool = False) -> list[SnippetPiece]:
    """`terms` are those of `text`, and `phrases` are in terms too."""
    places = sorted(place for phrase in phrases for place in _places(terms, phrase))
    first, last = (0, len(text)) if whole else _window(places)
    spans = [word.span() for word in islice(word_pattern().finditer(text), first, last + 1)]
    is_cut = len(spans) > last - first
    position, pieces = (spans[0][0], [SnippetPiece("… ", False)]) if first else (0, [])
    for place in places:
        if first <= place.start and place.end <= last and (end := spans[place.end - 1 - first][1]) > position:
            start = max(position, spans[place.start - first][0])
            pieces += [SnippetPiece(text[position:start], False), SnippetPiece(text[start:end], True)]
            position = end
    pieces.append(SnippetPiece(f"{text[position : spans[-2][1]]} …" if is_cut else text[position:], False))
    return [SnippetPiece(_shortened(piece.text), piece.is_hit) for piece in pieces if piece.text]


def plain(pieces: Sequence[SnippetPiece]) -> str:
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
