"""Splits text into tokens, and tells what it looks like when its particular letters and digits are ignored."""

import re
import unicodedata
from collections.abc import Iterable

from crawlers.patterns.nodes import DIGITS, GAP

# The kinds of character. Any other character is its own kind.
UPPER = "A"
LOWER = "a"
UNSPACED = "z"
DIGIT = "9"
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts in which a value can end at any character.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
OPENING = "([{（【「『《«"
CLOSING = ")]}）】」』》»"

# A longer run of punctuation is a ruled line, whose length varies.
LONGEST_PUNCTUATION = 12

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_TOKEN = re.compile(r"[Aa]+|9+|.", re.DOTALL)
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[^ ]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_BRACKET = re.compile(f'["{re.escape(OPENING + CLOSING)}]')
_DOUBLES = [(kind * 2, kind) for kind in (LOWER, DIGIT, UNSPACED)]


def tokenise(text: str) -> list[str]:
    """Split a text into words, numbers and single other characters, which together make it up."""
    return [text[match.start() : match.end()] for match in _TOKEN.finditer(kinds(text))]


def visible_tokens(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return [token for token in tokenise(text) if token != " "]


def distinct_words(texts: Iterable[str]) -> set[str]:
    """Collect the words of two or more letters, without regard to case."""
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def kinds(text: str) -> str:
    """Replace each character by its kind: "Hall 12!" gives "Aaaa 99!"."""
    return text.translate(_KINDS)


def outline(text_kinds: str) -> str:
    """Shorten each word and number to one character: "Aaaa 99!" gives "a 9!"."""
    shape = text_kinds.replace(UPPER, LOWER)
    # Halving every run is several times quicker than a regular expression.
    for double, single in _DOUBLES:
        while double in shape:
            shape = shape.replace(double, single)
    return shape


def token_class(token: str) -> str:
    """Class a token as a capitalised, upper-case or other word, as a number by its length, or as itself."""
    token_kinds = kinds(token[:5])
    if token_kinds[0] == DIGIT and len(token) > 2:
        return token_kinds
    if token_kinds[0] == UPPER:
        return token_kinds[:2]
    return token_kinds[0]


def is_word(token: str) -> bool:
    return kinds(token[:1]) in (UPPER, LOWER, UNSPACED)


def splits_token(text: str, position: int) -> bool:
    """Whether the position lies inside a word or a number."""
    return position > 0 and kinds(text[position - 1 : position + 1]).lower() in ("aa", "99")


def is_balanced(text: str) -> bool:
    """Whether brackets and double quotes come in pairs."""
    if _BRACKET.search(text) is None:
        return True
    pairs = zip(OPENING, CLOSING, strict=True)
    return text.count('"') % 2 == 0 and all(text.count(opening) == text.count(closing) for opening, closing in pairs)


def is_punctuation(text: str) -> bool:
    """Whether the text has only punctuation and space."""
    return not any(map(_is_content, tokenise(text)))


def leading_separator(text: str) -> str:
    """Find the punctuation and space that a text begins with, up to a line break or a space after a sign."""
    separator = ""
    for token in tokenise(text[:LONGEST_PUNCTUATION]):
        if _is_content(token):
            break
        separator += token
        if token == "\n" or (token == " " and separator.strip()):
            break
    return separator


def trailing_separator(text: str) -> str:
    backwards = text[-LONGEST_PUNCTUATION:][::-1]
    return leading_separator(backwards)[::-1]


def _is_content(token: str) -> bool:
    return is_word(token) or token in (DIGITS, GAP) or _is_emoji(token)


def _is_emoji(token: str) -> bool:
    """Emoji vary from row to row, as words do, so they are no separators."""
    return token >= "\U0001f000" or "\u2600" <= token < "\u2700"


class _KindTable(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            kind = DIGIT
        elif unicodedata.category(character)[0] not in "LM":
            kind = character
        elif _UNSPACED.match(character):
            kind = UNSPACED
        elif character.isupper():
            kind = UPPER
        else:
            kind = LOWER
        self[code] = kind
        return kind


_KINDS = _KindTable()
