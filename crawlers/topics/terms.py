"""Text to terms: stems, and pairs of characters in scripts that have no spaces."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from crawlers.search.stemming import COMMON_WORDS, UNSPACED, guess_language, stem

# A story has shown its subject by then.
MAX_CHARACTERS = 5000
MAX_WORD_LENGTH = 40
# Enough for one sample, which is read again after each tick.
CACHED_TEXTS = 2500


@cache
def _patterns() -> tuple[Any, Any]:
    # The standard library's \w leaves out the vowel signs of Indic scripts, and so cuts their words apart.
    import regex

    letter = r"[\p{L}\p{M}]"
    return regex.compile(f"(?V1)[{letter}&&{UNSPACED}]+"), regex.compile(r"\p{L}[\p{L}\p{M}\d]*")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


def _split(text: str) -> tuple[list[str], list[str]]:
    """The words, and the runs of characters without spaces."""
    run, word = _patterns()
    text = folded(text[:MAX_CHARACTERS])
    runs = [] if text.isascii() else run.findall(text)
    return word.findall(run.sub(" ", text) if runs else text), runs


@lru_cache(maxsize=CACHED_TEXTS)
def language_in(text: str) -> str | None:
    return guess_language(_split(text[:1000])[0])


_stem = lru_cache(maxsize=100_000)(stem)


def _counted(text: str, usual_language: str) -> Iterator[tuple[str, str, int]]:
    """Each term, with a word that it stands for and how often that occurs."""
    words, runs = _split(text)
    language = language_in(text) or usual_language
    for word, count in Counter(words).items():
        if 1 < len(word) <= MAX_WORD_LENGTH and word not in COMMON_WORDS[language]:
            yield _stem(word, language), word, count
    for run in runs:
        # A single ideograph is often a word; a single letter of Thai or of kana is not.
        ideographs = (character for character in run if "\u3400" <= character <= "\u9fff")
        for term in (*map("".join, pairwise(run)), *ideographs):
            yield term, term, 1


@lru_cache(maxsize=CACHED_TEXTS)
def terms_of(text: str, usual_language: str) -> Mapping[str, int]:
    counts: dict[str, int] = {}
    for term, _, count in _counted(text, usual_language):
        counts[term] = counts.get(term, 0) + count
    return counts


def spellings_of(text: str, usual_language: str) -> dict[str, str]:
    """How the text first writes each term."""
    return {term: word for term, word, _ in reversed(list(_counted(text, usual_language)))}


def unit_vector(counts: Mapping[str, int], rarities: Mapping[str, float], unknown: float) -> dict[str, float]:
    """TF-IDF. Unknown terms add to the length, so that one known word in a foreign text counts for little."""
    vector = {term: (1 + math.log(count)) * rarities.get(term, unknown) for term, count in counts.items()}
    length = math.hypot(*vector.values())
    return {term: value / length for term, value in vector.items() if term in rarities}
