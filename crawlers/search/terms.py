"""Text to the terms that the database indexes.

Stemming is done here, because SQLite stems only English. A term is the code of the document's language followed by a
word's stem, so a query is stemmed once for each language, and one language's stem never finds another's word.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from crawlers.search.stemming import STEMMERS, UNSPACED, guess_language, stem

USUAL_LANGUAGE = "en"
MAX_WORD_LENGTH = 40
# PostgreSQL refuses a document whose distinct terms, with their positions, take a megabyte.
MAX_VOCABULARY_BYTES = 800_000
BYTES_A_TERM = 6

_CODES = {name: code for code, name in STEMMERS.items()}
# Letters that people type without their stroke, and that Unicode does not take apart.
_PLAINER = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"})
# Accents go before stemming, so that it does not matter whether they are typed. The stemmers know these endings only
# by them, so they are put back, or replaced by what follows ">".
_ENDINGS = {
    "cs": "ách ám ové ých ým ými ého ému ích ím ími",
    "fr": "ée ées èrent",
    "pl": "ów",
    "pt": "ão ção ções>ção ões>ão",
    "ro": "ație ații>ație ația>ație ației>ație ațiile>ație ațiilor>ație",
}
SHORTEST_STEM = 3


@cache
def word_pattern() -> Any:
    """Where a script has no spaces, each character is a word, and so a word of it is found as a phrase."""
    import regex

    letter = r"[\p{L}\p{M}\p{N}]"
    spaced = f"[{letter}--{UNSPACED}]"
    # Soft hyphens and joiners stand inside words.
    return regex.compile(rf"(?V1){spaced}+(?:[\xad\u200c\u200d\u2060]+{spaced}+)*|{letter}")


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def words_of(text: str) -> list[str]:
    return list(word_pattern().findall(text))


def language_for(words: Sequence[str], declared: str | None) -> str:
    """The words count for more than the declaration, which many sites leave at their template's."""
    told = _CODES.get(guess_language(word.lower() for word in words[:400]) or "")
    code = (declared or "").lower().replace("_", "-").partition("-")[0]
    code = "no" if code in ("nb", "nn") else code
    return told or (code if code in STEMMERS else USUAL_LANGUAGE)


@lru_cache(maxsize=100_000)
def term_of(word: str, language: str) -> str:
    plain = _plain(word)[:MAX_WORD_LENGTH]
    spelled = _in_harmony(plain) if language == "tr" else _with_ending(plain, language)
    return language + _plain(stem(spelled, STEMMERS[language]))


def _in_harmony(plain: str) -> str:
    """The Turkish stemmer takes off only endings whose vowels agree with the word's, in dots too."""
    is_front = plain.rfind("e") > plain.rfind("a")
    return plain.replace("o", "ö").replace("u", "ü") if is_front else plain.replace("i", "ı")


def _with_ending(plain: str, language: str) -> str:
    for ending, spelled in _endings(language):
        if plain.endswith(ending) and len(plain) >= len(ending) + SHORTEST_STEM:
            return plain.removesuffix(ending) + spelled
    return plain


@cache
def _endings(language: str) -> list[tuple[str, str]]:
    pairs = (each.partition(">") for each in _ENDINGS.get(language, "").split())
    return sorted(((_plain(written), put or written) for written, _, put in pairs), key=lambda pair: -len(pair[0]))


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKC", word).casefold()
    # Cyrillic begins here. From there on, marks make other letters.
    letters = "".join(unicodedata.normalize("NFD", each)[0] if each < "\u0400" else each for each in letters)
    return "".join(filter(_is_spelled, letters.translate(_PLAINER)))


def _is_spelled(character: str) -> bool:
    is_accent = "\u0300" <= character <= "\u036f" or "\u0591" <= character <= "\u05c7"
    is_arabic_vowel = "\u064b" <= character <= "\u0652"
    return unicodedata.category(character)[0] in "LMN" and not (is_accent or is_arabic_vowel)


def terms_of(words: Iterable[str], language: str) -> str:
    """One for each word, with a space on both sides of each, so that a phrase can be found as a substring."""
    terms = [term_of(word, language) for word in words]
    if len(terms) * (4 * MAX_WORD_LENGTH + BYTES_A_TERM) > MAX_VOCABULARY_BYTES:
        terms = terms[: _fitting(terms)]
    return f" {' '.join(terms)} "


def _fitting(terms: list[str]) -> int:
    room = MAX_VOCABULARY_BYTES
    for term in dict.fromkeys(terms):
        if (room := room - len(term.encode()) - BYTES_A_TERM) < 0:
            return terms.index(term)
    return len(terms)
