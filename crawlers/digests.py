"""Digests, by which texts and rows are compared and found again."""

import hashlib
import json
from functools import lru_cache

from crawlers.formats import Row


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def key_or_blank(identifier: str | None) -> str:
    """Return the digest of a link or a guid, or nothing for a row that has none."""
    if not identifier:
        return ""
    return digest(identifier)


# A run asks several times for each row.
@lru_cache(maxsize=512)
def _content_key(parts: tuple[tuple[str, str], ...], link: str | None) -> str:
    return digest(json.dumps([sorted(parts), link]))


def content_key(row: Row) -> str:
    """Give a key that is equal for rows whose text and link are equal."""
    return _content_key(tuple(row.parts.items()), row.link)
