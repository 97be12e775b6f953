"""What someone typed: words, "phrases", -exclusions, NOT and OR."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crawlers.errors import FieldmarkError
from crawlers.search.terms import composed, terms_of, words_of

MAX_LENGTH = 500
MAX_WORDS = 60

# One word, or several that follow each other.
Phrase = tuple[str, ...]

_QUOTES = '"“”„‟«»＂「」'
# Phones and word processors turn a typed hyphen into a dash. A quotation that is left open runs to the end.
_PIECE = re.compile(rf"(?:(?<!\S)([-−–]))?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+))")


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
