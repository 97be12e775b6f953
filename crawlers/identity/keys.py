"""Digests and words, by which texts are compared."""

import hashlib
import json
import re
from functools import lru_cache

from crawlers.formats import Row
from crawlers.patterns.shapes import is_word, tokens

COMPARED_LENGTH = 1500

# A number counts without its leading zeros.
_ASCII_WORD = re.compile(r"[a-z]+|[1-9][0-9]*|0(?![0-9])")


def content_key(row: Row) -> str:
    """Equal for rows whose text and link are equal."""
    return _content_key(tuple(row.parts.items()), row.link)


# A run asks several times for each row.
@lru_cache(maxsize=512)
def _content_key(parts: tuple[tuple[str, str], ...], link: str | None) -> str:
    return digest(json.dumps([sorted(parts), link]))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def words(text: str, longest: int | None = COMPARED_LENGTH) -> set[str]:
    text = text[:longest].casefold()
    if text.isascii():
        return set(_ASCII_WORD.findall(text))
    return {token.lstrip("0") or "0" for token in tokens(text) if token.isalnum() or is_word(token)}
