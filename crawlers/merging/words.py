"""Brings the words of titles and places into one spelling, and tells which words two texts have in common."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii
from rapidfuzz.distance import OSA

from crawlers.values.locales import UNSPACED

# A word needs so many letters for one slip of the keys, and for two. A shorter one may only have two letters swapped.
LETTERS_FOR_A_TYPO = 5
LETTERS_FOR_TWO_TYPOS = 10
LETTERS_FOR_A_SWAP = 4
MOST_ADDED_LETTERS = 3

_SPACED_SCRIPT = re.compile(f"[^\x00-\x7f{UNSPACED}]")
# In a script without spaces, each character stands for a word.
_WORD = re.compile(f"[a-z0-9]+|(?!・)[{UNSPACED}]")
# "R.E.M." is "REM", and "Guns N' Roses" is "Guns N Roses".
_WITHIN_A_WORD = re.compile(r"(?<!\b[dl])['`]|(?<=\b[a-z])\.(?=[a-z]\b)")
_SIGN_FOR_A_LETTER = re.compile(r"(?<=[a-z])[!$](?=[a-z])")
_LETTERS_FOR_SIGNS = {"!": "i", "$": "s"}
_LETTERS_SPELT_OUT = re.compile(r"(?<=[aou])e|(?<=k)h|([a-z])(?=\1)")
_SAME_SOUND = str.maketrans("yjw", "iiv")


def in_latin(text: str) -> str:
    """Write a text in small ASCII letters. Scripts without spaces stay, as too many of their words sound alike."""
    if text.isascii():
        return text.lower()
    return _SPACED_SCRIPT.sub(lambda found: _latin_for(found[0]), unicodedata.normalize("NFKC", text)).lower()


@lru_cache(maxsize=4096)
def _latin_for(character: str) -> str:
    if character in "–—―•·。":
        return " - "
    if unicodedata.category(character) == "So":
        return " "
    return anyascii(character)


def words_in(latin: str) -> list[str]:
    latin = _SIGN_FOR_A_LETTER.sub(lambda sign: _LETTERS_FOR_SIGNS[sign[0]], latin)
    return _WORD.findall(_WITHIN_A_WORD.sub("", latin))


def word_set(text: str) -> frozenset[str]:
    """Make a vocabulary of words with spaces between them."""
    return frozenset("".join(words_in(written)) for written in in_latin(text).split())


@lru_cache(maxsize=65536)
def sound_of(word: str) -> str:
    """Give a spelling that "Müller" shares with "Mueller", and one transcription with another."""
    return _LETTERS_SPELT_OUT.sub("", word.replace("ph", "f").translate(_SAME_SOUND))


def words_found(words: Sequence[str], among: Sequence[str]) -> set[str]:
    """Give those of some words that another text has too, perhaps misspelt, or with a space more or less."""
    found = set(words).intersection(among)
    missing = [word for word in words if word not in found]
    spare = [word for word in among if word not in found]
    if not missing or not spare:
        return found
    for pair in pairwise(words):
        if "".join(pair) in spare:
            found.update(pair)
    joined = {first + second for first, second in pairwise(among)}
    found.update(word for word in missing if word in joined or any(_is_respelt(word, other) for other in spare))
    return found


def _is_respelt(one: str, other: str) -> bool:
    length = max(len(one), len(other))
    if length < LETTERS_FOR_A_SWAP or abs(len(one) - len(other)) > MOST_ADDED_LETTERS or not (one + other).isalpha():
        return False
    if sound_of(one) == sound_of(other):
        return True
    edits = min(OSA.distance(one, other), OSA.distance(sound_of(one), sound_of(other)))
    if min(len(one), len(other)) >= LETTERS_FOR_TWO_TYPOS:
        return edits <= 2
    # "Clive" is not "live".
    if length > LETTERS_FOR_A_TYPO or (length == LETTERS_FOR_A_TYPO and one[0] == other[0]):
        return edits == 1
    return edits == 1 and sorted(one) == sorted(other)
