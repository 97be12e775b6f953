"""Finds the words and phrases that a person gave in a text: whole, in their order, and in any inflection.

Words are compared as the search compares them, so case and accents do not matter.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from crawlers.search.terms import COMMON_WORDS, STEMMERS, composed, term_of, word_pattern

CACHED_TEXTS = 2500

_CODES = {name: code for code, name in STEMMERS.items()}
# No phrase runs across the end of a sentence or of a headline. A short word before a full stop may be an abbreviation.
_SENTENCE_END = re.compile(r"(?<=[^\WA-Z]{3})\.\s|[!?;。]|\n(?![a-z])")
# So that "Covid19" is "Covid-19".
_LETTER_TO_DIGIT = re.compile(r"(?<=[^\W\d])(?=\d)")
_BREAK = "."


class Bar(NamedTuple):
    """A required word that a text lacks, or an excluded one that it has."""

    word: str
    is_missing: bool


@dataclass(frozen=True, slots=True)
class WordLimits:
    """The words that a text must all have, and those of which it must have none."""

    required: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)

    def bar_in(self, text: str, language: str) -> Bar | None:
        for phrase in self.required:
            if not places_of(phrase, text, language):
                return Bar(phrase, is_missing=True)
        for phrase in self.excluded:
            if places_of(phrase, text, language):
                return Bar(phrase, is_missing=False)
        return None


def places_of(phrase: str, text: str, language: str) -> list[int]:
    """Return how many words come before each occurrence of a phrase."""
    wanted = _stems(phrase, language).replace(f" {_BREAK} ", " ")
    stems = _stems(text, language)
    if wanted not in stems or not wanted.strip():
        return []
    # The WHO is not "who".
    if phrase.isupper() and phrase.lower() in COMMON_WORDS[language]:
        wanted = f" {phrase} "
        stems = f" {' '.join(_words(text))} "
    places = []
    count = 0
    for before in re.split(f"(?={re.escape(wanted)})", stems)[:-1]:
        count += before.count(" ")
        places.append(count)
    return places


def has_words(phrase: str) -> bool:
    return bool(word_pattern().search(phrase))


def _words(text: str) -> list[str]:
    words = []
    for sentence in _SENTENCE_END.split(_LETTER_TO_DIGIT.sub(" ", composed(text))):
        words += [*word_pattern().findall(sentence), _BREAK]
    return words[:-1]


@lru_cache(maxsize=CACHED_TEXTS)
def _stems(text: str, language: str) -> str:
    """Join a text's stems, with a space on both sides of each, so that a phrase is a substring."""
    code = _CODES[language]
    return f" {' '.join(word if word == _BREAK else term_of(word, code) for word in _words(text))} "
