"""Finds the words and phrases that a person gave in a text: whole, in their order, and in any inflection.

Words are compared as the search compares them, so case and accents do not matter.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple, Self

from crawlers.search.terms import STEMMERS, UNSPACED, composed, term_of, word_pattern
from crawlers.topics.function_words import is_function_word
from crawlers.topics.terms import APOSTROPHE, CACHED_TEXTS, language_in

# A mention after this many words is half as early as one in the first place.
LEAD_WORDS = 30

_CODES = {name: code for code, name in STEMMERS.items()}
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐‑](?=[^\W\d])")


class BarringWord(NamedTuple):
    """A required word that a text lacks, or an excluded one that it has."""

    word: str
    is_missing: bool


class Mentions(NamedTuple):
    """What a text has of a topic's starting words, as numbers to weigh. All are zero if it has none."""

    presence: float = 0
    repetition: float = 0
    earliness: float = 0


class Spelling(NamedTuple):
    """One way to write a phrase."""

    stems: str
    # The words that count only in capitals, by their place in the phrase. The WHO is not "who".
    capitals: dict[int, str]


@dataclass(frozen=True, slots=True)
class TopicWords:
    """The words that a topic starts from, those that a text must all have, and those that it must not have.

    The language that the methods take is for a text that does not show its own.
    """

    starting: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)

    def with_a_start(self) -> Self:
        """Start from the required words if there are no others."""
        return replace(self, starting=self.starting or self.required)

    def point_to(self, text: str, language: str) -> bool:
        """Say whether a text has a starting word, and is not barred."""
        return bool(self.mentions_in(text, language).presence) and not self.bar_in(text, language)

    def mentions_in(self, text: str, language: str) -> Mentions:
        places = {place.start for phrase in self.starting for place in _places(phrase, text, language)}
        if not places:
            return Mentions()
        return Mentions(1, math.log(len(places)), LEAD_WORDS / (LEAD_WORDS + min(places)))

    def bar_in(self, text: str, language: str) -> BarringWord | None:
        for phrase in self.required:
            if not _places(phrase, text, language):
                return BarringWord(phrase, is_missing=True)
        for phrase in self.excluded:
            if _places(phrase, text, language):
                return BarringWord(phrase, is_missing=False)
        return None


def as_written(phrases: Iterable[str], text: str, language: str) -> list[str]:
    """Return those of the phrases that a text has, as it first writes them."""
    found = []
    for phrase in phrases:
        for place in _places(phrase, text, language)[:1]:
            tokens = list(islice(_token_pattern().finditer(composed(text)), place.start, place.stop))
            written = tokens[0].string[tokens[0].start() : tokens[-1].end(1)]
            found.append(" ".join(written.split()))
    return found


def has_words(phrase: str) -> bool:
    return bool(word_pattern().search(phrase))


def _places(phrase: str, text: str, language: str) -> list[range]:
    """Return the numbers of the tokens of each occurrence of a phrase."""
    language = language_in(text) or language
    stems = _stems(text, language)
    places = []
    for spelling in _spellings(phrase, language):
        if spelling.stems not in stems:
            continue
        tokens = _tokens(text) if spelling.capitals else []
        start = 0
        for before in re.split(f"(?={re.escape(spelling.stems)})", stems)[:-1]:
            start += before.count(" ")
            if all(tokens[start + offset] == word for offset, word in spelling.capitals.items()):
                places.append(range(start, start + len(spelling.stems.split())))
    return places


@lru_cache(maxsize=1000)
def _spellings(phrase: str, language: str) -> list[Spelling]:
    """Return the ways in which a text may write a phrase: with or without its full stops, and without its hyphens."""
    typed = _tokens(phrase)
    words = list(filter(None, typed))
    if not words:
        return []
    ways = [words, list(filter(None, _tokens(_INNER_HYPHEN.sub("", phrase))))]
    if typed[0] and typed[-1]:
        ways.append(typed)
    is_all_capitals = len(words) > 1 and phrase.isupper()
    spellings = {}
    for tokens in ways:
        capitals = {
            offset: word
            for offset, word in enumerate(tokens)
            if len(word) > 1 and word.isupper() and is_function_word(word, language) and not is_all_capitals
        }
        stems = _joined(tokens, language)
        spellings[stems] = Spelling(stems, capitals)
    return list(spellings.values())


@lru_cache(maxsize=CACHED_TEXTS)
def _stems(text: str, language: str) -> str:
    return _joined(_tokens(text), language)


def _joined(tokens: Iterable[str], language: str) -> str:
    """Join the stems with a space on both sides of each, so that a phrase is a substring."""
    code = _CODES[language]
    return f" {' '.join(term_of(token, code) for token in tokens)} "


def _tokens(text: str) -> list[str]:
    """Return the words, with an empty one for the end of each sentence, so that no phrase runs across it."""
    tokens = _token_pattern().findall(composed(text))
    # "U.S." is "US".
    return [token.replace(".", "").upper() if "." in token else token for token in tokens]


@cache
def _token_pattern() -> Any:
    import regex

    letter = r"[\p{L}\p{M}]"
    spaced = f"[{letter}--{UNSPACED}]"
    # Digits stand apart, so that "Covid19" is "Covid-19". Without spaces, each character is a word.
    word = rf"{spaced}+(?:[\xad\u200c\u200d\u2060]+{spaced}+)*|\p{{N}}+|{letter}"
    initials = r"[\p{Lu}\p{Ll}](?:\.[\p{Lu}\p{Ll}])+\b"
    # "Won't" is not "won", while a possessive is only an ending.
    negation = rf"(?:(?<=[nN]){APOSTROPHE}[tT]\b)?"
    possessive = rf"(?:{APOSTROPHE}[sS]\b)?"
    # A short word before a full stop may be an abbreviation, and a line may be broken within a sentence.
    sentence_end = r"(?<=[\p{Ll}\p{Lo}\d]{3})\.(?=\s)|[!?;。！？；，、]|\n(?!\p{Ll})"
    return regex.compile(f"(?V1)({initials}|(?:{word}){negation}){possessive}|{sentence_end}")
