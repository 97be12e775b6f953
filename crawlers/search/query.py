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
_PIECE = re.compile(rf"(?:(?<!\S)(?P<minus>[-−–]))?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+))")

WORDS = 40
WORDS_BEFORE = 8
# Of each phrase. The best stretch is as a rule among the first, and a book must not hold up a page of results.
MOST_OCCURRENCES = 100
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
    """Read a search. An empty one asks for everything. Punctuation only parts words, so "R&B" is the phrase "r b"."""
    pieces = _pieces_of(typed)
    groups: list[tuple[Phrase, ...]] = []
    excluded = []
    is_alternative = is_negated = False
    for piece in pieces:
        written = piece[0]
        # An operator with nothing to work on is an ordinary word.
        is_last = piece is pieces[-1]
        if written in ("OR", "AND") and groups and not is_last:
            is_alternative = written == "OR"
            continue
        if written == "NOT" and not is_last:
            is_negated = True
            continue
        phrase = tuple(words_of(written))
        if piece["minus"] or is_negated:
            excluded.append(phrase)
        elif is_alternative:
            groups[-1] += (phrase,)
        else:
            groups.append((phrase,))
        is_alternative = is_negated = False
    return Query(tuple(dict.fromkeys(groups)), tuple(excluded))


def _pieces_of(typed: str) -> list[re.Match[str]]:
    """Cut a search into its words, quotations and operators, or refuse it."""
    if len(typed) > MAX_LENGTH:
        raise FieldmarkError(f"A search can have up to {MAX_LENGTH} characters. Leave some out.")
    pieces = [piece for piece in _PIECE.finditer(composed(typed)) if words_of(piece[0])]
    if typed.strip() and not pieces:
        raise FieldmarkError("A search needs a letter or a digit. Punctuation and symbols cannot be found.")
    if sum(len(words_of(piece[0])) for piece in pieces) > MAX_WORDS:
        raise FieldmarkError(f"A search can have up to {MAX_WORDS} words. Leave some out.")
    return pieces


def all_words(text: str) -> Query:
    """Make a query that asks for every word of a text, with no operators."""
    return Query(tuple(((word,),) for word in words_of(composed(text))[:MAX_WORDS]))


def in_terms(phrases: Iterable[Phrase], languages: Sequence[str]) -> list[str]:
    """Write each phrase in terms, as the documents of each language have it."""
    return list(dict.fromkeys(terms_of(phrase, language) for phrase in phrases for language in languages))


class SnippetPiece(NamedTuple):
    text: str
    is_hit: bool


class _PhraseOccurrence(NamedTuple):
    # In words.
    start: int
    end: int
    phrase: str


def snippet(text: str, terms: str, phrases: Sequence[str], whole: bool = False) -> list[SnippetPiece]:
    """Return the stretch of a text that shows best why it was found, or the whole text, with the phrases set apart.

    `terms` are those of `text`, and `phrases` are in terms too.
    """
    occurrences = sorted(each for phrase in phrases for each in _occurrences_of(terms, phrase))
    first, last = (0, len(text)) if whole else _window(occurrences)
    spans = [word.span() for word in islice(word_pattern().finditer(text), first, last + 1)]
    pieces = []
    position = 0
    if first:
        pieces.append(SnippetPiece("… ", False))
        position, _ = spans[0]
    for each in occurrences:
        if each.start < first or each.end > last:
            continue
        _, end = spans[each.end - 1 - first]
        if end > position:
            start = max(position, spans[each.start - first][0])
            pieces += [SnippetPiece(text[position:start], False), SnippetPiece(text[start:end], True)]
            position = end
    has_more_words = len(spans) > last - first
    if has_more_words:
        _, end = spans[-2]
        pieces.append(SnippetPiece(f"{text[position:end]} …", False))
    else:
        pieces.append(SnippetPiece(text[position:], False))
    return [SnippetPiece(_shortened(piece.text), piece.is_hit) for piece in pieces if piece.text]


def plain(pieces: Sequence[SnippetPiece]) -> str:
    """Join the pieces of a snippet, with nothing to set the phrases apart."""
    return "".join(piece.text for piece in pieces)


def _occurrences_of(terms: str, phrase: str) -> list[_PhraseOccurrence]:
    occurrences: list[_PhraseOccurrence] = []
    length = phrase.count(" ") - 1
    words_before = counted_to = 0
    found = terms.find(phrase)
    while found >= 0 and len(occurrences) < MOST_OCCURRENCES:
        words_before += terms.count(" ", counted_to, found)
        counted_to = found
        occurrences.append(_PhraseOccurrence(words_before, words_before + length, phrase))
        found = terms.find(phrase, found + 1)
    return occurrences


def _window(occurrences: Sequence[_PhraseOccurrence]) -> tuple[int, int]:
    """Return the numbers of the words between which the snippet lies. It does not end inside a phrase."""
    first = max(0, _best_start(occurrences) - WORDS_BEFORE)
    last = first + WORDS
    ends = [each.end for each in occurrences if first <= each.start < last]
    return first, max([last, *ends])


def _best_start(occurrences: Sequence[_PhraseOccurrence]) -> int:
    """Return the earliest word from which the most different phrases are in view."""
    if not occurrences:
        return 0

    def variety(number: int) -> int:
        horizon = occurrences[number].start + WORDS - WORDS_BEFORE
        return len({each.phrase for each in occurrences[number : number + WORDS] if each.start < horizon})

    return occurrences[max(range(len(occurrences)), key=variety)].start


def _shortened(text: str) -> str:
    text = _SPACES.sub(" ", text)
    if len(text) <= LONGEST_PIECE + 10:
        return text
    half = LONGEST_PIECE // 2
    return f"{text[:half]} … {text[-half:]}"
