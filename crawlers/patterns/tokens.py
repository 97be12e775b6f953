"""What a text looks like when its particular letters and digits are ignored."""

import re
import unicodedata
from collections.abc import Iterable

UPPER, LOWER, UNSPACED, DIGIT = "A", "a", "z", "9"
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts in which a value can end at any character.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
OPENING, CLOSING = "([{（【「『《«", ")]}）】」』》»"

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_TOKEN = re.compile(r"[Aa]+|9+|.", re.DOTALL)
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[^ ]")
_BRACKET = re.compile(f'["{re.escape(OPENING + CLOSING)}]')
_DOUBLES = [(kind * 2, kind) for kind in (LOWER, DIGIT, UNSPACED)]


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            kind = DIGIT
        elif unicodedata.category(character)[0] not in "LM":
            kind = character
        elif _UNSPACED.match(character):
            kind = UNSPACED
        else:
            kind = UPPER if character.isupper() else LOWER
        self[code] = kind
        return kind


_KINDS = _Kinds()


def kinds(text: str) -> str:
    """One character for each of the text's: "Hall 12!" gives "Aaaa 99!"."""
    return text.translate(_KINDS)


def outline(text_kinds: str) -> str:
    """Kinds with each word and number as one character: "Aaaa 99!" gives "a 9!"."""
    shape = text_kinds.replace(UPPER, LOWER)
    # Halving every run is several times quicker than a regular expression.
    for double, single in _DOUBLES:
        while double in shape:
            shape = shape.replace(double, single)
    return shape


def tokenise(text: str) -> list[str]:
    """Words, numbers and single other characters, which together make up the text."""
    return [text[match.start() : match.end()] for match in _TOKEN.finditer(kinds(text))]


def visible_tokens(text: str) -> list[str]:
    return _ASCII_TOKEN.findall(text) if text.isascii() else [token for token in tokenise(text) if token != " "]


def token_class(token: str) -> str:
    """Capitalised, upper-case or other word; short, middling or long number; or the punctuation itself."""
    token_kinds = kinds(token[:5])
    if token_kinds[0] == DIGIT:
        return token_kinds if len(token) > 2 else DIGIT
    return token_kinds[:2] if token_kinds[0] == UPPER else token_kinds[0]


def is_word(token: str) -> bool:
    return kinds(token[:1]) in (UPPER, LOWER, UNSPACED)


def splits_token(text: str, position: int) -> bool:
    """Whether the position lies inside a word or a number."""
    return position > 0 and kinds(text[position - 1 : position + 1]).lower() in ("aa", "99")


def is_balanced(text: str) -> bool:
    if _BRACKET.search(text) is None:
        return True
    return text.count('"') % 2 == 0 and all(
        text.count(opening) == text.count(closing) for opening, closing in zip(OPENING, CLOSING, strict=True)
    )


def distinct_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W\d_]{2,}", text.casefold())}
