"""Draws the unlabelled texts that a topic is learned among, where there are too many to take them all."""

import heapq
import zlib
from collections.abc import Container, Iterable, Sequence
from typing import TypeVar

SAMPLE_SIZE = 2000
# A sample by chance alone may hold no member of a rare topic, so up to this share is for texts with its words.
SHARE_WITH_WORDS = 0.25

Key = TypeVar("Key", str, int)


def draw_sample(keys: Sequence[Key], with_words: Container[Key]) -> list[Key]:
    """Draw from texts, or from numbers that stand for them, and keep their order.

    The draw goes by each key's hash, so a few more or fewer keys leave the rest of the sample as it was.
    """
    if len(keys) <= SAMPLE_SIZE:
        return list(keys)
    drawn = _draw((key for key in keys if key in with_words), int(SHARE_WITH_WORDS * SAMPLE_SIZE))
    drawn |= _draw((key for key in keys if key not in drawn), SAMPLE_SIZE - len(drawn))
    return list(dict.fromkeys(key for key in keys if key in drawn))


def _draw(keys: Iterable[Key], count: int) -> set[Key]:
    return set(heapq.nsmallest(count, keys, key=hash_of))


def hash_of(key: str | int) -> int:
    return zlib.crc32(str(key).encode(errors="replace"))
