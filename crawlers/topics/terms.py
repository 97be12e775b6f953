"""The terms that a topic weighs, and the words of a text that they stand for.

Terms are stems, and pairs of characters in scripts that have no spaces.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from crawlers.search.terms import COMMON_WORDS, UNSPACED, composed, guess_language, stem
from crawlers.topics.function_words import is_function_word

# A story has shown its subject by then.
MAX_CHARACTERS = 5000
MAX_WORD_LENGTH = 40
# Enough for one sample and its examples, which are read again after each answer.
CACHED_TEXTS = 3000

_APOSTROPHES = "'’‘ʼ`´"
APOSTROPHE = f"[{_APOSTROPHES}]"
# What an apostrophe joins to a word without being a part of it.
_USUAL_CLITIC = re.compile(rf".*n{APOSTROPHE}t$|{APOSTROPHE}(?:s|ll|ve|re|d|m)$", re.IGNORECASE)
_ELISION = re.compile(rf"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest){APOSTROPHE}", re.IGNORECASE)
_CLITICS = {"catalan": _ELISION, "french": _ELISION, "italian": _ELISION, "turkish": re.compile(f"{APOSTROPHE}.*")}

Terms = Mapping[str, int]


@lru_cache(maxsize=CACHED_TEXTS)
def terms_of(text: str, usual_language: str) -> Terms:
    """Count a text's terms. `usual_language` is for a text that does not show its own."""
    counts: dict[str, int] = {}
    for term, _, count in _counted(text, usual_language):
        counts[term] = counts.get(term, 0) + count
    return counts


def spellings_of(text: str, usual_language: str) -> dict[str, str]:
    """Return the whole word in which the text first has each term, but for words that say nothing of a subject."""
    language = language_in(text) or usual_language
    spellings: dict[str, str] = {}
    for term, word, _ in _counted(text, usual_language):
        is_scrap = word[0].isdigit() or (len(word) < 3 and word.islower())
        if not is_scrap and not is_function_word(word, language):
            spellings.setdefault(term, word)
    return spellings


@lru_cache(maxsize=CACHED_TEXTS)
def language_in(text: str) -> str | None:
    *_, letters = _patterns()
    return guess_language(letters.findall(_folded(text[:1000])))


def unit_vector(counts: Terms, rarities: Mapping[str, float], unknown: float) -> dict[str, float]:
    """Weigh terms by TF-IDF.

    Unknown terms add to the length, so that one known word in a foreign text counts for little.
    """
    vector = {term: (1 + math.log(count)) * rarities.get(term, unknown) for term, count in counts.items()}
    length = math.hypot(*vector.values())
    return {term: value / length for term, value in vector.items() if term in rarities}


def _counted(text: str, usual_language: str) -> Iterator[tuple[str, str, int]]:
    """Yield each term, with a word that it stands for and how often that occurs."""
    unspaced, whole_word, _ = _patterns()
    language = language_in(text) or usual_language
    text = composed(text[:MAX_CHARACTERS])
    runs = [] if text.isascii() else unspaced.findall(text)
    if runs:
        text = unspaced.sub(" ", text)
    for written, count in Counter(whole_word.findall(text)).items():
        word, terms = _read_word(written, language)
        for term in terms:
            yield term, word, count
    for run in runs:
        # A single ideograph is often a word; a single letter of Thai or of kana is not.
        ideographs = (character for character in run if "\u3400" <= character <= "\u9fff")
        for piece in (*map("".join, pairwise(run)), *ideographs):
            yield _folded(piece), piece, 1


@lru_cache(maxsize=100_000)
def _read_word(written: str, language: str) -> tuple[str, list[str]]:
    """Return a word without its clitics, and the stems of its parts."""
    *_, letters = _patterns()
    word = _CLITICS.get(language, _USUAL_CLITIC).sub("", written)
    parts = letters.findall(_folded(word))
    common = COMMON_WORDS[language]
    return word, [stem(part, language) for part in parts if 1 < len(part) <= MAX_WORD_LENGTH and part not in common]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("İ", "i").replace("\xad", "").lower()


@cache
def _patterns() -> tuple[Any, Any, Any]:
    """Return the patterns of a run in a script without spaces, of a whole word, and of a part of a word."""
    # The standard library's \w leaves out the vowel signs of Indic scripts, and so cuts their words apart.
    import regex

    part = rf"[\p{{L}}\p{{M}}\d]{{1,{2 * MAX_WORD_LENGTH}}}"
    return (
        regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]&&{UNSPACED}]+"),
        regex.compile(rf"{part}(?:[-‐‑\xad\u200c\u200d{_APOSTROPHES}]{part}){{0,5}}"),
        regex.compile(r"\p{L}[\p{L}\p{M}\d]*"),
    )
