"""Whether struck text has been replaced, and by what.

A price or a date that has a successor is out of date. One without is still what its row says, as with a cancelled show.
"""

import re
from functools import lru_cache

from crawlers.notices.finding import mentions_status
from crawlers.values import find_values, fits

# A value is short, and so is what stands between it and its successor.
LONGEST_VALUE = 80
NUMBER = "number"
PRICE = "price"

_WORD_FOLLOWS = re.compile(r"[\s→⇒➔>]*+[^\W\d_]")
_WORD_PRECEDES = re.compile(r"[^\W\d_]\s*+\Z")
_FEW_LETTERS = re.compile(r"\W*+(?:[^\W\d_]{0,4}\W*+)(?:\d++\W*+)++(?:[^\W\d_]{0,4}\W*+)")


def is_replaced(before: str, struck: str, after: str, language: str | None) -> bool:
    """Tell whether something in the current text on either side has taken the struck text's place."""
    before = before[-LONGEST_VALUE:]
    after = after[:LONGEST_VALUE]
    kinds = value_types_in(struck, language)
    if kinds:
        if any(has_like_value(side, kinds, language) for side in (after, before)):
            return True
        # "Free" is a price too.
        return PRICE in kinds and bool(_WORD_FOLLOWS.match(after)) and not is_notice(after)
    if _WORD_FOLLOWS.match(after):
        return not is_notice(after)
    return bool(_WORD_PRECEDES.search(before)) and not is_notice(before)


def has_like_value(text: str, kinds: frozenset[str], language: str | None) -> bool:
    """Tell whether a text has a value of one of these kinds. An amount may come without its currency."""
    if not any(map(str.isdecimal, text)):
        return False
    own = value_types_in(text, language)
    if NUMBER in kinds or (PRICE in kinds and NUMBER in own):
        return True
    return not kinds.isdisjoint(own)


@lru_cache(maxsize=4096)
def value_types_in(text: str, language: str | None) -> frozenset[str]:
    """Give the types of the values in a short text. Bare digits are a number."""
    if len(text) > LONGEST_VALUE or not any(map(str.isdecimal, text)):
        return frozenset()
    kinds = frozenset(value.type for value in find_values(text, language))
    if not kinds and _FEW_LETTERS.fullmatch(text):
        return frozenset([NUMBER])
    return kinds


def is_one_value(text: str, language: str | None) -> bool:
    return bool(_FEW_LETTERS.fullmatch(text)) or any(
        fits(text, kind, language) for kind in value_types_in(text, language)
    )


def is_notice(text: str) -> bool:
    """Tell whether it says what has become of the struck thing, instead of replacing it."""
    return mentions_status(text)
